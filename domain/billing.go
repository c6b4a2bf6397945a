package domain

import (
	"cmp"
	"errors"
	"maps"
	"strings"
)

// Billing is the cluster's time zone and its prices.
type Billing struct {
	// Zone is an IANA name, and empty for UTC.
	Zone     string   `json:"zone,omitempty"`
	Currency Currency `json:"currency,omitempty"`
	Prices   Prices   `json:"prices,omitempty"`
}

// Billed returns the plan's billing, which is only to be read.
func (p Plan) Billed() Billing { return *cmp.Or(p.Billing, &Billing{}) }

// IsZero keeps the stored form, and so the digest, of a plan that has no billing.
func (b *Billing) IsZero() bool {
	return b == nil || b.Zone == "" && b.Currency == "" && len(b.Prices) == 0
}

// Equal takes no billing for the same as an empty one.
func (b *Billing) Equal(other *Billing) bool {
	return b.IsZero() && other.IsZero() || Fingerprint(b) == Fingerprint(other)
}

// clone leaves out dates without a price, so that billing has one stored form.
func (b Billing) clone() *Billing {
	b.Prices = cloneMap(b.Prices, copyMap)
	maps.DeleteFunc(b.Prices, func(_ Date, list PriceList) bool { return len(list) == 0 })
	return &b
}

// BillingPart is a part of Billing that changes as a whole.
type BillingPart string

// The parts of Billing.
const (
	BillingZone   BillingPart = "time zone"
	BillingPrices BillingPart = "prices" // with their currency
)

// only returns one part, and whether anything is set in it.
func (b Billing) only(part BillingPart) (Billing, bool) {
	var only Billing
	only.take(part, b)
	return only, !only.IsZero()
}

func (b *Billing) take(part BillingPart, from Billing) {
	if part == BillingZone {
		b.Zone = from.Zone
	} else {
		b.Currency, b.Prices = from.Currency, from.Prices
	}
}

func (d *Difference) compareBilling(a, b Billing) {
	if d.Part.Billing == BillingZone {
		d.Kind = Changed // a cluster always has one
		d.text("Time zone", cmp.Or(a.Zone, "UTC"), cmp.Or(b.Zone, "UTC"))
		return
	}
	d.text("Currency", string(a.Currency), string(b.Currency))
	format := func(list PriceList, b Billable) string {
		if price, has := list[b]; has {
			return price.String() + " per " + b.Unit()
		}
		return ""
	}
	for _, from := range Union(a.Prices, b.Prices).Dates() {
		for _, billable := range SortedBillables(Union(a.Prices[from], b.Prices[from])) {
			d.text(billable.Label()+" from "+from.String(), format(a.Prices[from], billable), format(b.Prices[from], billable))
		}
	}
}

// MaxPrices is how many prices a plan may have, over all dates.
const MaxPrices = 5000

// PriceField is the name of a price's field.
func PriceField(from Date, b Billable) string { return "prices." + string(from) + "." + string(b) }

func (c *checker) checkBilling(part BillingPart) {
	b := c.after.Billed()
	if part == BillingZone {
		if _, err := ParseZone(b.Zone); b.Zone != "" {
			c.problems.Check("time_zone", "The time zone", err)
		}
		return
	}
	if b.Currency != "" || len(b.Prices) > 0 {
		c.problems.Check("currency", "The currency", b.Currency.Check())
	}
	count := 0
	for _, from := range b.Prices.Dates() {
		_, err := ParseDate(string(from))
		c.problems.Check("prices."+string(from), Quote(string(from)), err)
		for _, billable := range SortedBillables(b.Prices[from]) {
			c.problems.Check(PriceField(from, billable), Quote(string(billable)), billable.Check())
			count++
		}
	}
	if count > MaxPrices {
		c.problems.Add("prices", "A plan can have at most %d prices; this has %d. Closed months keep theirs, so delete old ones.", MaxPrices, count)
	}
}

// Check refuses a name that no job could ever be charged for.
func (b Billable) Check() error {
	const maxLength = 200
	model, isModel := strings.CutPrefix(string(b), modelPrefix)
	switch r := Resource(b); {
	case isModel && (model == "" || len(model) > maxLength || model != strings.Join(strings.Fields(model), " ")):
		return errors.New("must name a model as the nodes do, such as `gpu/NVIDIA-H100-80GB-HBM3`")
	case isModel:
		return CheckText(model)
	case b == BillableGPU || r.IsBilled() && CheckResourceName(r) == nil && !strings.HasSuffix(string(b), ".com/gpu"):
		return nil
	default:
		return errors.New("cannot have a price: use `gpu/MODEL`, `gpu` for all other cards, `cpu`, `memory`, or the resource of another accelerator")
	}
}

// ZoneChange sets the cluster's time zone. A blank one is UTC.
type ZoneChange struct{ Zone string }

// Part implements Change.
func (ZoneChange) Part() Part { return Part{Billing: BillingZone} }

// Summary implements Change.
func (c ZoneChange) Summary() string { return "Set the time zone to " + Quote(cmp.Or(c.Zone, "UTC")) }

// CheckAccess implements Change.
func (c ZoneChange) CheckAccess(a Access) error { return a.ExpectManages(c.Part()) }

// Apply implements Change.
func (c ZoneChange) Apply(plan Plan, _ *State, _ Access) Problems {
	if plan.Billing.Zone = c.Zone; c.Zone == "UTC" {
		plan.Billing.Zone = ""
	}
	return nil
}

// PricesChange replaces the prices that begin on one date. Without any, it removes the date.
type PricesChange struct {
	From     Date
	Currency Optional[Currency]
	List     PriceList
}

// Part implements Change.
func (PricesChange) Part() Part { return Part{Billing: BillingPrices} }

// Summary implements Change.
func (c PricesChange) Summary() string {
	if len(c.List) == 0 {
		return "Removed the prices from " + c.From.String()
	}
	return "Set the prices from " + c.From.String()
}

// CheckAccess implements Change.
func (c PricesChange) CheckAccess(a Access) error { return a.ExpectManages(c.Part()) }

// Apply implements Change.
func (c PricesChange) Apply(plan Plan, _ *State, _ Access) Problems {
	plan.Billing.Currency = c.Currency.Or(plan.Billing.Currency)
	if plan.Billing.Prices[c.From] = copyMap(c.List); len(c.List) == 0 {
		delete(plan.Billing.Prices, c.From)
	}
	return nil
}

// Billables lists all that the nodes offer, and all that has a price on some date, in display order.
func (s *State) Billables() []Billable {
	all := map[Billable]bool{BillableGPU: true, BillableCPU: true, BillableMemory: true}
	for _, node := range s.Inventory.Nodes {
		all[BillableModel(node.GPU.Model)] = true
	}
	for _, r := range Keep(s.Capacity.Resources, Resource.IsBilled) {
		all[Billable(r)] = true
	}
	for _, list := range s.Plan.Billed().Prices {
		for b := range list {
			all[b] = true
		}
	}
	return SortedBillables(all)
}

// ExpectPricesFrom refuses a date on which no prices begin.
func (p Plan) ExpectPricesFrom(from Date) error {
	if len(p.Billed().Prices[from]) == 0 {
		return Refuse(ErrNotFound, "There are no prices from %s.", Quote(string(from)))
	}
	return nil
}
