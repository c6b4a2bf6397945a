package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
)

// Grouping is what a statement's lines are added up by.
type Grouping string

// The groupings.
const (
	ByTenant Grouping = "tenant"
	ByQueue  Grouping = "queue"
	ByUser   Grouping = "user"
	ByLine   Grouping = "line"
)

// Groupings lists those that tell the user something: a sub-user knows of no tenant and no other user.
func Groupings(a domain.Access) []Grouping {
	if !a.IsManager() {
		return []Grouping{ByQueue, ByLine}
	}
	return []Grouping{ByTenant, ByQueue, ByUser, ByLine}
}

// Shows reports whether the grouping's rows name what part is grouped by. A queue comes with its tenant.
func (g Grouping) Shows(part Grouping) bool {
	return g == part || g == ByLine || g == ByQueue && part == ByTenant
}

// Ask is a statement as someone wants it. An empty name means all that they may see.
type Ask struct {
	// Month reads as "2026-01", and is empty for the present one.
	Month string
	By    Grouping
	// Tenant takes in all below it.
	Tenant, Queue, User string
}

// MonthName is how addresses and files name a month: "2026-01".
func MonthName(first domain.Date) string { return first.Time().Format("2006-01") }

// MonthLabel reads as "January 2026".
func MonthLabel(first domain.Date) string { return first.Time().Format("January 2006") }

// HourDecimals is how many a statement's hours have.
const HourDecimals = 2

// Split is hundredths of an hour, or the smallest units of the currency, by what was held under.
type Split struct{ Guaranteed, Borrowed, Idle domain.Amount }

// Total adds up the three.
func (s Split) Total() domain.Amount { return s.Guaranteed.Plus(s.Borrowed).Plus(s.Idle) }

func (s Split) plus(o Split) Split {
	return Split{s.Guaranteed.Plus(o.Guaranteed), s.Borrowed.Plus(o.Borrowed), s.Idle.Plus(o.Idle)}
}

// split multiplies each time by a fraction, and rounds half up.
func split(t Times, numerator, denominator domain.Amount) Split {
	round := func(t domain.HeldTime) domain.Amount {
		quotient, remainder := domain.Amount(t).ScaleWithRemainder(numerator, denominator)
		return quotient.Plus(2 * remainder / denominator)
	}
	return Split{round(t.Guaranteed), round(t.Borrowed), round(t.Idle)}
}

// Hours reads hundredths of an hour.
func Hours(hundredths domain.Amount) decimal.Decimal {
	return decimal.New(int64(hundredths), -HourDecimals)
}

// Money reads the smallest units of the statement's currency.
func (s Statement) Money(units domain.Amount) decimal.Decimal {
	return decimal.New(int64(units), -s.Decimals)
}

// Figures is some lines, added up. Only lines are rounded, so every grouping and every reader gets the same sums.
type Figures struct {
	GPU, CPU, Memory, Other Split
	Cost                    Split
	// Priced is set if any of it has a price. Cost lacks what is Unpriced.
	Priced   bool
	Unpriced []domain.Billable
}

// Hours adds up all units, which is of use for a single line.
func (f Figures) Hours() Split { return f.GPU.plus(f.CPU).plus(f.Memory).plus(f.Other) }

func (f *Figures) add(b domain.Billable, hours, cost Split, priced bool) {
	sum := &f.Other
	switch {
	case b.IsGPU():
		sum = &f.GPU
	case b == domain.BillableCPU:
		sum = &f.CPU
	case b == domain.BillableMemory:
		sum = &f.Memory
	}
	*sum, f.Cost, f.Priced = sum.plus(hours), f.Cost.plus(cost), f.Priced || priced
	if i, listed := slices.BinarySearch(f.Unpriced, b); !priced && !listed {
		f.Unpriced = slices.Insert(f.Unpriced, i, b)
	}
}

// Subject is whom, and what, a row is about. Fields that do not apply are empty.
type Subject struct {
	// Tenant is the path from the reader's topmost tenant, such as "root/research". It is empty outside their tenants.
	Tenant      string
	Queue, User string
	Billable    domain.Billable
	Rate        Rate
}

// Row is one row of a View.
type Row struct {
	Subject
	Figures
	// Below is the cost of a tenant's sub-tenants. It is no part of Figures.
	Below domain.Amount
}

// View is what one reader has asked for, and may see, of a statement. That has no Lines and no Gone here.
type View struct {
	Statement
	Ask Ask
	// Rows has tenants in the order of the tree, and all else with the dearest first.
	Rows  []Row
	Total Figures
	Gaps  []Gap
	// Simulated is set if no real job ran.
	Simulated bool
}

// viewer picks the accounts of a view.
type viewer struct {
	access domain.Access
	ask    Ask
	places []domain.TenantPath
	// shared is set if the lines under the reader's name may be a namesake's too. A line has no days to split it by.
	shared bool
}

// subject gives managers all that was recorded below their tenants, and anyone their own lines.
func (v viewer) subject(a Account) (s Subject, shown bool) {
	s = Subject{Queue: a.Queue, User: a.User}
	switch i := slices.IndexFunc(v.places, a.Tenant.Within); {
	case i >= 0:
		s.Tenant = strings.TrimSuffix(string(a.Tenant[len(v.places[i].Parent()):]), "/")
	case a.User != v.access.User().Name || v.shared:
		return s, false
	case !v.access.Sees(domain.QueueHolder(a.Queue)):
		s.Queue = ""
	}
	return s, (v.ask.Tenant == "" || strings.Contains("/"+s.Tenant+"/", "/"+v.ask.Tenant+"/")) &&
		(v.ask.Queue == "" || v.ask.Queue == s.Queue) && (v.ask.User == "" || v.ask.User == s.User)
}

func (g Grouping) key(s Subject, line Line) Subject {
	switch g {
	case ByTenant:
		return Subject{Tenant: s.Tenant}
	case ByQueue:
		return Subject{Tenant: s.Tenant, Queue: s.Queue}
	case ByUser:
		return Subject{User: s.User}
	default:
		s.Billable, s.Rate = line.Billable, line.Rate
		return s
	}
}

// View adds up the lines that the reader may see.
func (s Statement) View(access domain.Access, ask Ask) View {
	view, viewer := View{Statement: s, Ask: ask}, viewer{access, ask, access.Places(), s.From.Before(access.User().OwnSince())}
	view.Lines, view.Gone = nil, nil
	index, unpriced := map[Subject]int{}, map[domain.Billable]domain.Amount{}
	row := func(key Subject) *Row {
		i, known := index[key]
		if !known {
			i, index[key], view.Rows = len(view.Rows), len(view.Rows), append(view.Rows, Row{Subject: key})
		}
		return &view.Rows[i]
	}
	// A price is in millionths of the currency, as a time is in millionths of a unit.
	perUnit := domain.Amount(domain.HeldHour) * domain.Amount(decimal.New(1, 6-s.Decimals).IntPart())
	for _, line := range s.Lines {
		subject, shown := viewer.subject(line.Account)
		if !shown {
			continue
		}
		hours, cost := split(line.Times, 100, domain.Amount(domain.HeldHour)), split(line.Times, domain.Amount(line.Price), perUnit)
		view.Total.add(line.Billable, hours, cost, line.Priced)
		row(ask.By.key(subject, line)).add(line.Billable, hours, cost, line.Priced)
		if !line.Priced {
			unpriced[line.Billable] += hours.Total()
		}
		for path := subject.Tenant; ask.By == ByTenant && ask.Queue == "" && strings.Contains(path, "/") && !strings.HasSuffix("/"+path, "/"+ask.Tenant); {
			path = path[:strings.LastIndex(path, "/")]
			above := row(Subject{Tenant: path})
			above.Below = above.Below.Plus(cost.Total())
		}
	}
	slices.SortFunc(view.Rows, ask.By.compare)
	gone := 0
	for _, g := range s.Gone {
		if _, shown := viewer.subject(g.Account); shown {
			gone += g.Jobs
		}
	}
	view.Gaps = s.gaps(gone, unpriced)
	if viewer.shared && !access.IsManager() {
		view.Gaps = append(view.Gaps, Gap{GapNamesake, "An earlier account had your name, so your lines begin with the first whole month of this one. An admin can see the rest."})
	}
	return view
}

func (g Grouping) compare(a, b Row) int {
	if g == ByTenant {
		return slices.Compare(strings.Split(a.Tenant, "/"), strings.Split(b.Tenant, "/"))
	}
	if order := cmp.Or(cmp.Compare(b.Cost.Total(), a.Cost.Total()), cmp.Compare(b.GPU.Total(), a.GPU.Total())); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.User, b.User), cmp.Compare(a.Billable, b.Billable),
		cmp.Compare(a.Rate.Price, b.Rate.Price), cmp.Compare(len(a.Unpriced), len(b.Unpriced)),
	)
}
