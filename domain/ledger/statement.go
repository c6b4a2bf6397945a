package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Statement is one month of a cluster. The JSON form is stored once it has closed, and needs nothing else to be read.
type Statement struct {
	// Month is its first day.
	Month domain.Date `json:"month"`
	domain.Interval
	Zone     string          `json:"zone"`
	Currency domain.Currency `json:"currency,omitempty"`
	// Decimals is how many its amounts of money have.
	Decimals int32 `json:"decimals"`
	// Counted is how far it reaches, and ClosedAt zero while it is open.
	Counted  time.Time `json:"counted"`
	ClosedAt time.Time `json:"closedAt,omitzero"`
	Lines    []Line    `json:"lines,omitempty"`

	// Began is when the cluster's records did.
	Began  time.Time         `json:"began"`
	Unseen []domain.Interval `json:"unseen,omitempty"`
	Gone   []Gone            `json:"gone,omitempty"`
}

// Line is a charge at one price.
type Line struct {
	Charge
	Rate
	Times
}

// Rate is a price, or the lack of one.
type Rate struct {
	Price  domain.Price `json:"price,omitempty"`
	Priced bool         `json:"priced,omitempty"`
}

// Gone counts the jobs of an account that ran, and left without a word on when they ended.
type Gone struct {
	Account
	Jobs int `json:"jobs"`
}

// Open returns an open month's statement as far as the book tells it: without lines, and without gaps but the last.
func (b Book) Open(month domain.Date, currency domain.Currency, now time.Time) Statement {
	s := Statement{
		Month: month, Interval: domain.Interval{From: b.Start(month), Until: b.Start(month.Plus(1, 0))},
		Zone: b.Calendar.String(), Currency: currency, Decimals: currency.Decimals(), Began: b.Began,
	}
	s.Counted = domain.Later(domain.Earlier(b.End(now), s.Until), s.From)
	if present := domain.Earlier(now.Truncate(time.Second), s.Until); s.Counted.Before(present) {
		s.Unseen = []domain.Interval{{From: s.Counted, Until: present}}
	}
	return s
}

// Closed reports whether the statement is final.
func (s Statement) Closed() bool { return !s.ClosedAt.IsZero() }

// Calendar is that of the statement's own zone.
func (s Statement) Calendar() domain.Calendar { return domain.CalendarOf(s.Zone) }

// Price adds entries up into lines, each at the price of its day.
func Price(prices domain.Prices, entries []Entry) []Line {
	type key struct {
		Charge
		Rate
	}
	lists, index := map[domain.Date]domain.PriceList{}, make(map[key]int, len(entries))
	lines := make([]Line, 0, len(entries))
	for _, e := range entries {
		if lists[e.Day] == nil {
			lists[e.Day] = prices.On(e.Day)
		}
		k := key{Charge: e.Charge}
		k.Price, k.Priced = lists[e.Day].Of(e.Billable)
		i, known := index[k]
		if !known {
			i, index[k], lines = len(lines), len(lines), append(lines, Line{Charge: k.Charge, Rate: k.Rate})
		}
		lines[i].Times = lines[i].Plus(e.Times)
	}
	return lines
}

// NoteUnseen adds the parts of some breaks that lie in the month, in order.
func (s *Statement) NoteUnseen(breaks []domain.Interval) {
	for _, b := range breaks {
		if b = (domain.Interval{From: domain.Later(b.From, s.From), Until: domain.Earlier(b.Until, s.Counted)}); b.From.Before(b.Until) {
			s.Unseen = append(s.Unseen, b)
		}
	}
	slices.SortFunc(s.Unseen, func(a, b domain.Interval) int { return cmp.Compare(a.From.Unix(), b.From.Unix()) })
}
