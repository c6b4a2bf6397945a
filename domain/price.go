package domain

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"
)

// Billable is something that has a price by the hour: a card of one model, such as "gpu/NVIDIA-H100",
// a core, a GiB of memory, or one of another accelerator, by its resource's name.
type Billable string

// The billables that every cluster has.
const (
	// BillableGPU is a card of no known model. Its price also holds for the models that have none.
	BillableGPU    = Billable(GPU)
	BillableCPU    = Billable(CPU)
	BillableMemory = Billable(Memory)
)

const modelPrefix = "gpu/"

// BillableModel is a card of the model, which may be empty.
func BillableModel(model string) Billable {
	if model == "" {
		return BillableGPU
	}
	return Billable(modelPrefix + model)
}

// IsGPU reports whether b is a card.
func (b Billable) IsGPU() bool { return b == BillableGPU || strings.HasPrefix(string(b), modelPrefix) }

// Model is the inverse of BillableModel.
func (b Billable) Model() string {
	if model, has := strings.CutPrefix(string(b), modelPrefix); has {
		return model
	}
	return ""
}

// Label reads as "NVIDIA-H100", "CPU" or "Other GPUs".
func (b Billable) Label() string {
	if b == BillableGPU {
		return "Other GPUs"
	}
	return Resource(strings.TrimPrefix(string(b), modelPrefix)).Label()
}

// Unit is what b's price is for.
func (b Billable) Unit() string {
	switch {
	case b.IsGPU():
		return "GPU-hour"
	case b == BillableCPU:
		return "core-hour"
	case b == BillableMemory:
		return "GiB-hour"
	default:
		return "device-hour"
	}
}

// CompareBillables orders for display: the models, other GPUs, CPU, memory, and the rest.
func CompareBillables(a, b Billable) int {
	if isModel := func(b Billable) bool { return b.IsGPU() && b != BillableGPU }; isModel(a) != isModel(b) {
		return map[bool]int{true: -1, false: 1}[isModel(a)]
	}
	return CompareResources(Resource(a), Resource(b))
}

// SortedBillables returns the keys of m in display order.
func SortedBillables[M ~map[Billable]V, V any](m M) []Billable {
	return slices.SortedFunc(maps.Keys(m), CompareBillables)
}

// IsBilled reports whether r has a price under its own name. GPUs have theirs by the card.
func (r Resource) IsBilled() bool { return r == CPU || r == Memory || r.IsAccelerator() && !r.IsGPU() }

// Held is how much is held of each billable, in millionths of a card, a core, a GiB or a device.
type Held map[Billable]Amount

// HeldUnit is one card, core, GiB or device in a Held.
const HeldUnit Amount = 1_000_000

// NewHeld takes millionths of a card by model, as report.CardsOf gives them, and all but the GPUs of some requests.
func NewHeld(cards map[string]Amount, requests Amounts) Held {
	held := Held{}
	for model, millionths := range cards {
		held[BillableModel(model)] = millionths
	}
	for r, amount := range requests {
		if r.IsBilled() {
			held[Billable(r)] = amount.Scale(HeldUnit, r.Unit())
		}
	}
	maps.DeleteFunc(held, func(_ Billable, amount Amount) bool { return amount == 0 })
	return held
}

// HeldTime is millionths of a card, a core, a GiB or a device, times seconds.
type HeldTime Amount

// HeldHour is one GPU-hour, core-hour or GiB-hour.
const HeldHour = HeldTime(HeldUnit * 3600)

// HeldFor is some millionths that are held for a time.
func HeldFor(millionths Amount, length time.Duration) HeldTime {
	return HeldTime(millionths.Scale(Amount(max(length, 0)), Amount(time.Second)))
}

// Hours rounds half up to some decimals.
func (t HeldTime) Hours(places int32) decimal.Decimal { return Amount(t).In(Amount(HeldHour), places) }

// Price is millionths of the currency for an hour of one billable.
type Price Amount

const (
	priceDecimals       = 6
	maxPrice      Price = 1e9 * 1e6
)

// ParsePrice reads a price exactly, or refuses it.
func ParsePrice(text string) (Price, error) {
	number, err := parseNumber(text)
	switch millionths := number.Shift(priceDecimals); {
	case err != nil:
		return 0, err
	case !millionths.IsInteger():
		return 0, fmt.Errorf("can have at most %d decimals", priceDecimals)
	case number.GreaterThan(maxPrice.Decimal()):
		return 0, fmt.Errorf("can be at most %s", GroupDigits(maxPrice.Decimal()))
	default:
		return Price(millionths.IntPart()), nil
	}
}

// Decimal is the price in the currency.
func (p Price) Decimal() decimal.Decimal { return decimal.New(int64(p), -priceDecimals) }

// String is what ParsePrice reads the same from.
func (p Price) String() string { return p.Decimal().String() }

// Cost is the price of some time, rounded half up to some decimals.
func (p Price) Cost(t HeldTime, places int32) decimal.Decimal {
	return p.Decimal().Mul(decimal.NewFromInt(int64(t))).DivRound(decimal.NewFromInt(int64(HeldHour)), places)
}

// PriceList has the prices of some billables. One that is absent has no price, whereas 0 is free.
type PriceList map[Billable]Price

// Of returns b's price, and whether it has one.
func (l PriceList) Of(b Billable) (Price, bool) {
	price, has := l[b]
	if !has && b.IsGPU() {
		price, has = l[BillableGPU]
	}
	return price, has
}

// Cost is what it costs to hold something for a time, before any rounding that matters. It leaves out,
// and lists, what has no price. Currency.Format shows it.
func (l PriceList) Cost(held Held, length time.Duration) (cost decimal.Decimal, unpriced []Billable) {
	const places = 12
	for _, b := range SortedBillables(held) {
		if price, has := l.Of(b); has {
			cost = cost.Add(price.Cost(HeldFor(held[b], length), places))
		} else {
			unpriced = append(unpriced, b)
		}
	}
	return cost, unpriced
}

// Prices has the prices that begin on each date. Each holds until a later date has another for its billable.
type Prices map[Date]PriceList

// Dates lists the dates in order.
func (p Prices) Dates() []Date { return slices.Sorted(maps.Keys(p)) }

// On returns the prices that hold on a day.
func (p Prices) On(day Date) PriceList {
	list := PriceList{}
	for _, from := range p.Dates() {
		if from <= day {
			maps.Copy(list, p[from])
		}
	}
	return list
}

// PricesAt returns the prices that hold at a moment.
func (p Plan) PricesAt(moment time.Time) PriceList {
	return p.Billed().Prices.On(p.Calendar().Date(moment))
}

// Currency is a code of ISO 4217, such as "EUR".
type Currency string

// Check takes any three capitals, since new currencies come faster than tables of them.
func (c Currency) Check() error {
	if len(c) != 3 || strings.ContainsFunc(string(c), func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return errors.New("must be a code of three capital letters, such as `EUR` or `USD`")
	}
	return nil
}

// Decimals is how many the currency's amounts have.
func (c Currency) Decimals() int32 {
	unit, err := currency.ParseISO(string(c))
	if err != nil {
		return 2
	}
	decimals, _ := currency.Standard.Rounding(unit)
	return int32(decimals) //nolint:gosec // at most 4
}

// Format reads as "1,234.50 EUR".
func (c Currency) Format(amount decimal.Decimal) string {
	return FormatFixed(amount, c.Decimals()) + " " + string(c)
}

// FormatFixed reads as "1,234.50".
func FormatFixed(value decimal.Decimal, places int32) string {
	value = value.Round(places)
	_, fraction, has := strings.Cut(value.StringFixed(places), ".")
	if has {
		fraction = "." + fraction
	}
	return GroupDigits(value.Truncate(0)) + fraction
}
