package report

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// Era is a time from which the days of a history are those of a zone. Before the first, they are UTC's.
// What is stored keeps the days that it was rolled up in. The JSON form is stored.
type Era struct {
	Since time.Time `json:"since"`
	Zone  string    `json:"zone"`
}

// WithZone returns the history with its days in a zone from some time on. Later eras are those of a clock that ran ahead.
func (h History) WithZone(zone string, since time.Time) History {
	h.Eras = domain.Keep(h.Eras, func(e Era) bool { return e.Since.Before(since) })
	if current := append([]Era{{}}, h.Eras...); current[len(current)-1].Zone != zone {
		h.Eras = append(h.Eras, Era{since, zone})
	}
	return h
}

// Cell is the bucket of a tier that a moment lies in. Each midnight and each new era begins one in every tier,
// so a day is exact at any grain, also in a zone that is not a whole hour from UTC.
func (h History) Cell(step time.Duration, moment time.Time) Period {
	var era Era
	next := len(h.Eras)
	for i, e := range h.Eras {
		if moment.Before(e.Since) {
			next = i
			break
		}
		era = e
	}
	day := domain.CalendarOf(era.Zone).Day(moment)
	cell := Period{domain.Later(era.Since, day.From), day.Until}
	if next < len(h.Eras) {
		cell.To = domain.Earlier(h.Eras[next].Since, cell.To)
	}
	if step < Day {
		cell = Period{domain.Later(moment.Truncate(step), cell.From), domain.Earlier(moment.Truncate(step).Add(step), cell.To)}
	}
	return Period{cell.From.UTC(), cell.To.UTC()}
}

// Days returns the start of each of the widest buckets that a period touches.
func (h History) Days(p Period) (starts []time.Time) {
	for cell := h.Cell(Day, p.From); cell.From.Before(p.To); cell = h.Cell(Day, cell.To) {
		starts = append(starts, cell.From)
	}
	return starts
}

// Horizon is the time before which the grain of a tier is given up. It
// never cuts through a bucket of the next tier.
func (h History) Horizon(tier int, now time.Time) time.Time {
	tiers := Tiers()
	return h.Cell(tiers[min(tier+1, len(tiers)-1)].Step, now.Add(-tiers[tier].Keep)).From
}

// Grain is the finest step at which the usage of a moment is still known.
func (h History) Grain(moment, now time.Time) time.Duration {
	for i, tier := range Tiers() {
		if !moment.Before(h.Horizon(i, now)) {
			return tier.Step
		}
	}
	return Day
}

// Known is the nearest time up to a moment whose running totals are still known by now, or else the first that is.
func (h History) Known(moment, now time.Time) time.Time {
	if !moment.Before(now.Add(-Tiers()[0].Keep)) {
		return moment
	}
	return domain.Later(h.around(moment, now).From, h.Horizon(len(Tiers())-1, now))
}

// Grain is that of a history which is yet to be made up.
func Grain(moment, now time.Time) time.Duration { return History{}.Grain(moment, now) }

// around returns the nearest times, one on each side of a moment, at which stored buckets meet.
func (h History) around(moment, now time.Time) Period {
	cell := h.Cell(h.Grain(moment, now), moment)
	if cell.From.Equal(moment) {
		cell.To = cell.From
	}
	return cell
}

// nearest is the closer of those. Periods that meet at a moment still meet there, so no bucket is in both.
func (h History) nearest(moment, now time.Time) time.Time {
	p := h.around(moment, now)
	if moment.Sub(p.From) <= p.To.Sub(moment) {
		return p.From.In(moment.Location())
	}
	return p.To.In(moment.Location())
}

// points cuts a period where Split does, or else as near as what is stored allows.
func (h History) points(p Period, width time.Duration, now time.Time) (points []Period) {
	at := p.From
	for _, part := range p.Split(width) {
		if to := domain.Earlier(p.To, h.nearest(part.To, now)); to.After(at) {
			points, at = append(points, Period{at, to}), to
		}
	}
	return points
}
