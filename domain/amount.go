package domain

import (
	"encoding/json"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Amount is an exact, non-negative quantity in the unit of its Resource.
type Amount int64

// Units, for building amounts.
const (
	Core Amount = 1000    // of CPU
	MiB  Amount = 1 << 20 // of Memory
	GiB  Amount = 1 << 30 // of Memory

	SharedGiB Amount = 1 << 10 // of SharedGPU
)

// MaxAmount is the largest amount that input may hold (1 EiB of memory).
const MaxAmount Amount = 1 << 60

// Plus adds b, stopping at the largest int64 instead of wrapping around.
func (a Amount) Plus(b Amount) Amount {
	if a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// Minus subtracts b, stopping at zero.
func (a Amount) Minus(b Amount) Amount { return max(a-b, 0) }

// Times multiplies by n, stopping at the largest int64.
func (a Amount) Times(n Amount) Amount { return a.Scale(n, 1) }

// DivideUp returns a ÷ b rounded up, or 0 if b is 0.
func DivideUp(a, b Amount) Amount { return a.Plus(b.Minus(1)).Scale(1, b) }

// Scale returns a × numerator ÷ denominator, rounded down, or 0 if the denominator is 0.
func (a Amount) Scale(numerator, denominator Amount) Amount {
	quotient, _ := a.ScaleWithRemainder(numerator, denominator)
	return quotient
}

// ScaleWithRemainder is Scale with what the division leaves. It multiplies in 128 bits, because bytes times bytes passes 64.
func (a Amount) ScaleWithRemainder(numerator, denominator Amount) (quotient, remainder Amount) {
	if denominator == 0 {
		return 0, 0
	}
	high, low := bits.Mul64(uint64(a), uint64(numerator))
	if high >= uint64(denominator) {
		return math.MaxInt64, 0
	}
	q, r := bits.Div64(high, low, uint64(denominator))
	return Amount(min(q, math.MaxInt64)), Amount(r)
}

// Amounts is how much there is of each resource. An absent resource is zero.
type Amounts map[Resource]Amount

// Add adds other to a, which must not be nil.
func (a Amounts) Add(other Amounts) {
	for r, amount := range other {
		a[r] = a[r].Plus(amount)
	}
}

// Without returns what is left of a once other is taken. If other is empty, that is a itself.
func (a Amounts) Without(other Amounts) Amounts {
	if len(other) == 0 {
		return a
	}
	left := make(Amounts, len(a))
	for r, amount := range a {
		left[r] = amount.Minus(other[r])
	}
	return left
}

// Times returns n times as much.
func (a Amounts) Times(n Amount) Amounts {
	total := make(Amounts, len(a))
	for r, amount := range a {
		total[r] = amount.Times(n)
	}
	return total
}

// Limit is a ceiling that may be absent. The zero value is no limit, whereas
// LimitOf(0) forbids. In JSON they are null and 0.
type Limit struct {
	amount Amount
	set    bool
}

// LimitOf returns the limit that allows at most amount.
func LimitOf(amount Amount) Limit { return Limit{amount: amount, set: true} }

// Get returns the ceiling, and whether there is one.
func (l Limit) Get() (Amount, bool) { return l.amount, l.set }

// Amount is the ceiling of a limit that is known to have one.
func (l Limit) Amount() Amount { return l.amount }

// IsSet reports whether there is a ceiling.
func (l Limit) IsSet() bool { return l.set }

// Allows reports whether amount is within the limit.
func (l Limit) Allows(amount Amount) bool { return !l.set || amount <= l.amount }

// Forbids reports whether the limit is zero.
func (l Limit) Forbids() bool { return !l.Allows(1) }

// Cap returns amount, lowered to the limit if it is above.
func (l Limit) Cap(amount Amount) Amount {
	if l.Allows(amount) {
		return amount
	}
	return l.amount
}

// Equal reports whether both limits allow the same.
func (l Limit) Equal(other Limit) bool { return l == other }

// MarshalJSON writes no limit as null.
func (l Limit) MarshalJSON() ([]byte, error) {
	if !l.set {
		return []byte("null"), nil
	}
	return json.Marshal(l.amount)
}

// UnmarshalJSON reads null as no limit.
func (l *Limit) UnmarshalJSON(data []byte) error {
	var amount *Amount
	if err := json.Unmarshal(data, &amount); err != nil {
		return err
	}
	*l = Limit{}
	if amount != nil {
		*l = LimitOf(*amount)
	}
	return nil
}

// Limits is a ceiling for each resource. An absent resource has no limit.
type Limits map[Resource]Limit

// All yields the ceilings that there are, in no order. Unlike a range over the
// map, it cannot take an entry that says "no limit" for a zero.
func (l Limits) All() iter.Seq2[Resource, Amount] {
	return func(yield func(Resource, Amount) bool) {
		for r, limit := range l {
			if limit.set && !yield(r, limit.amount) {
				return
			}
		}
	}
}

// Clone leaves out entries that say "no limit", so that this has one stored form.
func (l Limits) Clone() Limits {
	out := make(Limits, len(l))
	for r, amount := range l.All() {
		out[r] = LimitOf(amount)
	}
	return out
}

// Set stores the limit for r, leaving no entry where there is no limit.
func (l Limits) Set(r Resource, limit Limit) {
	if limit.set {
		l[r] = limit
	} else {
		delete(l, r)
	}
}

// Fits reports whether there is room for every resource of the request.
func Fits(request, room Amounts) bool {
	for r, amount := range request {
		if amount > room[r] {
			return false
		}
	}
	return true
}

// HasAccelerator reports whether any of the amounts is of a GPU or the like.
func (a Amounts) HasAccelerator() bool {
	for r, amount := range a {
		if amount > 0 && r.IsAccelerator() {
			return true
		}
	}
	return false
}

// Key is the same for equal amounts, and only for those.
func (a Amounts) Key() string {
	resources := make([]Resource, 0, 8)
	for r := range a {
		resources = append(resources, r)
	}
	slices.Sort(resources)
	key := make([]byte, 0, 128)
	for _, r := range resources {
		key = append(strconv.AppendInt(append(append(key, r...), '='), int64(a[r]), 10), 0)
	}
	return string(key)
}
