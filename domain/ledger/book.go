package ledger

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
)

const (
	// settleAfter lets the usual news of a job arrive before its time is added up, which is done by the hour.
	settleAfter = 5 * time.Minute
	// CloseAfter is how long after its end a month still takes late news.
	CloseAfter = time.Hour
	// Probation is how long Allot must have watched before it closes a month: after it is first connected, so that prices
	// can be entered, and after it was away for as long, so that neither late news nor a wrong clock is sealed in.
	Probation = 24 * time.Hour
	// exitsPatience is how long a month waits for a cluster that does not tell of its exits.
	exitsPatience = 7 * 24 * time.Hour
	// pricesPatience is how long a new ledger waits for the first prices before it closes a month without any.
	pricesPatience = 31 * 24 * time.Hour
)

// Book says how far a cluster's ledger has got.
type Book struct {
	// Calendar is the plan's, and SettledIn the zone of the days that are stored.
	Calendar  domain.Calendar
	SettledIn string
	// Began is when the records began, Seen when the jobs were last known to be current, and Watched since when they have been with no long break.
	Began, Seen, Watched time.Time
	// Told is how far the cluster has told of all exits.
	Told time.Time
	// Closed is the first day of the last month that has closed, and Opens that month's end. Until one has, Opens is the earliest that is on record.
	Closed domain.Date
	Opens  time.Time
	// Settled is how far the stored days reach. Amended, unless it is zero, is the earliest news since that they lack.
	Settled, Amended time.Time
	// Edition changes with the stored days.
	Edition int64
}

// FirstOpen is the first day of the earliest month that has not closed.
func (b Book) FirstOpen() domain.Date {
	if b.Closed != "" {
		return b.Closed.Plus(1, 0)
	}
	return b.Calendar.Date(b.Opens).FirstOfMonth()
}

// Start is when an open day begins. The first takes over where the closed month ended, in whatever zone that was.
func (b Book) Start(day domain.Date) time.Time {
	switch start := b.Calendar.Start(day); {
	case b.Closed == "":
		return start
	case day <= b.FirstOpen():
		return b.Opens
	default:
		return domain.Later(start, b.Opens)
	}
}

// Date is the open day that a moment lies in.
func (b Book) Date(moment time.Time) domain.Date { return max(b.Calendar.Date(moment), b.FirstOpen()) }

// End is how far anything can be added up now. Jobs count as running only while someone watches.
func (b Book) End(now time.Time) time.Time {
	return journal.NewMoment(b.Seen, now).Since.Truncate(time.Second)
}

// Stored says which of the stored days can be trusted: those before a day, which reach up to a moment.
func (b Book) Stored() (before domain.Date, until time.Time) {
	first := b.FirstOpen()
	until = b.Settled
	for _, doubt := range []time.Time{b.Amended, b.Seen} { // Seen is earlier only if the clock has gone back
		if !doubt.IsZero() && doubt.Before(b.Settled) {
			until = domain.Earlier(until, b.Start(b.Date(doubt)))
		}
	}
	if b.SettledIn != b.Calendar.String() || !until.After(b.Start(first)) {
		return first, b.Start(first)
	}
	return b.Date(until.Add(-time.Second)).Plus(0, 1), until
}

// Due is how far the stored days should reach.
func (b Book) Due() time.Time { return b.Seen.Add(-settleAfter).Truncate(time.Hour) }

// Closes reports whether the first open month is ready to close.
func (b Book) Closes(priced bool) bool {
	_, stored := b.Stored()
	end := b.Start(b.FirstOpen().Plus(1, 0))
	return !stored.Before(end) && b.Seen.Sub(end) >= CloseAfter && b.Seen.Sub(b.Watched) >= Probation &&
		(!b.Told.Before(end) || b.Seen.Sub(end) >= exitsPatience) && (priced || b.Seen.Sub(b.Began) >= pricesPatience)
}

// Months are those that have a statement, each by its first day.
type Months struct {
	// All is in order. FirstOpen is empty unless a month before it has closed.
	All       []domain.Date
	FirstOpen domain.Date
}
