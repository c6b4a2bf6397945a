package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
)

// SeriesKind is what a series measures.
type SeriesKind string

// The kinds of series.
const (
	// SeriesAllotment is one resource of a tenant or queue in a pool. The root tenant's is the pool's own.
	SeriesAllotment SeriesKind = "grant"
	// SeriesUser is one user's part of a queue's SeriesAllotment.
	SeriesUser SeriesKind = "user"
	// SeriesCards is the cards of one model that a user holds in a queue and pool, in millionths.
	SeriesCards SeriesKind = "cards"
	// SeriesWaits is the waiting of one user's jobs in a queue.
	SeriesWaits SeriesKind = "waits"

	// SeriesQueueCards and SeriesQueueWaits add up a queue's users, and SeriesTenantWaits
	// all that lies below a tenant. No sample has them: see Series.Totals.
	SeriesQueueCards  SeriesKind = "queue cards"
	SeriesQueueWaits  SeriesKind = "queue waits"
	SeriesTenantWaits SeriesKind = "tenant waits"
)

// Series names one thing that is measured over time. Fields that do not apply to its kind are empty.
type Series struct {
	Kind              SeriesKind
	Tenant            domain.TenantPath
	Queue, User, Pool string
	Resource          domain.Resource
	Model             string
	// Estimated is set if the node is not known, and the pool had other models.
	Estimated bool
}

// Totals lists the series that this one is added to when it is stored, so that a report need not read every user's.
func (s Series) Totals() []Series {
	switch s.User = ""; s.Kind {
	case SeriesCards:
		s.Kind = SeriesQueueCards
		return []Series{s}
	case SeriesWaits:
		s.Kind = SeriesQueueWaits
		totals := []Series{s}
		for path := s.Tenant; path != ""; path = path.Parent() {
			totals = append(totals, Series{Kind: SeriesTenantWaits, Tenant: path})
		}
		return totals
	default:
		return nil
	}
}

// Sums is a series over some time. All but LongestWait add up.
// Amounts are in the resource's sampled unit, summed over the minutes.
type Sums struct {
	// Minutes is for how long the series was sampled.
	Minutes                     domain.Amount
	Used, Guaranteed, Reachable domain.Amount
	// Unplaced is the quota that jobs held without pods on nodes. It is no part of Used.
	Unplaced domain.Amount
	// Withheld is the part of the queue's Reachable that a user's policy denies them.
	Withheld domain.Amount
	// Idle is the part of Guaranteed that no job used or waited for.
	Idle domain.Amount
	// Starved counts the minutes in which the queue starved, and Needed sums what it then used and starved for.
	Starved, Needed domain.Amount
	// Waiting is the number of jobs that wait for quota or for a node, summed over the minutes.
	Waiting domain.Amount
	// Starts counts the jobs whose first pod got a node. Waited and LongestWait are their waits, in seconds.
	Starts, Waited, LongestWait domain.Amount
}

// Plus returns the sums over both.
func (s Sums) Plus(o Sums) Sums {
	return Sums{
		Minutes: s.Minutes.Plus(o.Minutes), Used: s.Used.Plus(o.Used), Guaranteed: s.Guaranteed.Plus(o.Guaranteed),
		Reachable: s.Reachable.Plus(o.Reachable), Withheld: s.Withheld.Plus(o.Withheld), Idle: s.Idle.Plus(o.Idle),
		Unplaced: s.Unplaced.Plus(o.Unplaced), Starved: s.Starved.Plus(o.Starved), Needed: s.Needed.Plus(o.Needed), Waiting: s.Waiting.Plus(o.Waiting),
		Starts: s.Starts.Plus(o.Starts), Waited: s.Waited.Plus(o.Waited), LongestWait: max(s.LongestWait, o.LongestWait),
	}
}

// MeanWait is how long the jobs that started had waited, on average.
func (s Sums) MeanWait() time.Duration {
	return time.Duration(s.Waited.Scale(1, s.Starts)) * time.Second
}

// MaxWait is how long the most patient of them had waited.
func (s Sums) MaxWait() time.Duration { return time.Duration(s.LongestWait) * time.Second }

// sampledUnit keeps bytes as MiB, because years of byte-minutes pass 64 bits.
func sampledUnit(r domain.Resource) domain.Amount {
	if r.InBytes() {
		return domain.MiB
	}
	return 1
}

// Mean turns a sum over some minutes into an average, in the unit that UnitLabel names.
func Mean(r domain.Resource, sum, minutes domain.Amount) decimal.Decimal {
	if minutes == 0 {
		return decimal.Zero
	}
	return sum.In(minutes.Times(r.Unit()/sampledUnit(r)), 6)
}

// wholeCard is one card in a SeriesCards.
const wholeCard domain.Amount = 1_000_000

// CardTime is time on GPUs, in millionths of a card for a minute.
type CardTime domain.Amount

// Hours is the time in GPU-hours.
func (t CardTime) Hours() decimal.Decimal { return domain.Amount(t).In(60*wholeCard, 4) }

// FormatMean writes an average or a number of hours, with decimals only where they matter.
// A page has thousands, so it rounds in integers.
func FormatMean(value decimal.Decimal) string {
	thousandths, step := value.Shift(3).IntPart(), int64(1000)
	switch {
	case thousandths < 5 && value.IsPositive():
		return "<0.01"
	case thousandths < 10*1000:
		step = 10
	case thousandths < 1000*1000:
		step = 100
	}
	rounded := (thousandths + step/2) / step * step
	decimals := strconv.FormatInt(1000+rounded%1000, 10)[1:]
	return humanize.Comma(rounded/1000) + strings.TrimRight("."+decimals, ".0")
}
