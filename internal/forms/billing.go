package forms

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Zone is the form that sets the cluster's time zone.
type Zone struct {
	Base
	Zone string `schema:"time_zone"`
}

// EditZone opens the form.
func EditZone(plan domain.Plan) *Zone {
	return &Zone{Base: editing(plan, domain.ZoneChange{}.Part()), Zone: plan.Calendar().String()}
}

// Read takes in the posted fields.
func (f *Zone) Read(values url.Values) { decode(f, values) }

// Change implements Form.
func (f *Zone) Change() (domain.Change, domain.Problems) { return domain.ZoneChange{Zone: f.Zone}, nil }

// Lines lists the fields as people read them.
func (f *Zone) Lines() []Line { return []Line{{"Time zone", f.Zone}} }

// Prices is the form for the prices that begin on one date.
type Prices struct {
	Base
	From     string `schema:"from"`
	Currency string `schema:"currency"`
	// Texts has an entry for each billable that the form has a field for.
	Texts map[domain.Billable]string `schema:"-"`

	stored domain.Prices
}

const pricePrefix = "price."

// PriceField is the name of a price's field. It is an ID too, so it has no space.
func PriceField(b domain.Billable) string {
	return pricePrefix + strings.NewReplacer("%", "%25", " ", "%20").Replace(string(b))
}

// NewPrices opens the form for a further date, with a field for all that the cluster has or has had a price for.
func NewPrices(s *domain.State, from domain.Date) *Prices {
	billing := s.Plan.Billed()
	f := &Prices{
		Base: editing(s.Plan, domain.PricesChange{}.Part()), From: string(from), Currency: string(billing.Currency),
		Texts: map[domain.Billable]string{}, stored: billing.Prices,
	}
	for _, b := range s.Billables() {
		f.Texts[b] = ""
	}
	f.New = true
	return f
}

// EditPrices opens the form for a date that has prices.
func EditPrices(s *domain.State, from domain.Date) *Prices {
	f := NewPrices(s, from)
	for b, price := range f.stored[from] {
		f.Texts[b] = price.String()
	}
	f.New = false
	return f
}

// Read takes in the posted fields.
func (f *Prices) Read(values url.Values) {
	from := f.From
	if decode(f, values); !f.New {
		f.From = from
	}
	f.Currency = strings.ToUpper(f.Currency)
	for field := range values {
		if name, isPrice := strings.CutPrefix(field, pricePrefix); isPrice && len(f.Texts) < domain.MaxPrices {
			unescaped, _ := url.PathUnescape(name) // failing that, it is the name itself
			f.Texts[domain.Billable(cmp.Or(unescaped, name))] = values.Get(field)
		}
	}
}

// Change implements Form.
func (f *Prices) Change() (domain.Change, domain.Problems) {
	var problems domain.Problems
	change := domain.PricesChange{Currency: domain.Some(domain.Currency(f.Currency)), List: domain.PriceList{}}
	from, err := domain.ParseDate(f.From)
	if problems.Check("from", "The date", err) && f.New && len(f.stored[from]) > 0 {
		problems.Add("from", "There are prices from this date already. Edit those, or choose another date.")
	}
	problems.Check("currency", "The currency", change.Currency.Value.Check())
	for _, b := range domain.SortedBillables(f.Texts) {
		if f.Texts[b] != "" && problems.Check(PriceField(b), domain.Quote(string(b)), b.Check()) {
			price, err := domain.ParsePrice(f.Texts[b])
			problems.Check(PriceField(b), "The price of "+domain.Quote(b.Label()), err)
			change.List[b] = price
		}
	}
	if len(change.List) == 0 {
		problems.Add("", "Enter at least one price.")
	}
	if change.From = from; from == "" {
		change.List = nil
	}
	return change, problems
}

// Lines lists the fields as people read them.
func (f *Prices) Lines() []Line {
	lines := []Line{{"Currency", f.Currency}}
	for _, b := range domain.SortedBillables(f.Texts) {
		lines = append(lines, Line{b.Label(), f.Texts[b]})
	}
	return lines
}
