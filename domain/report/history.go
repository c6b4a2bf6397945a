package report

import (
	"cmp"
	"time"

	"github.com/allot-project/allot/domain"
)

const (
	// SampleInterval is the time that one sample stands for.
	SampleInterval = time.Minute
	// Day is the widest bucket. A stored one is a day of its Era, which may be longer or shorter.
	Day = 24 * time.Hour
	// Retention is how long any usage is kept.
	Retention = 800 * Day
)

// Tier is one grain at which usage is stored.
type Tier struct{ Step, Keep time.Duration }

// Tiers lists the grains from the finest. Each is rolled up into the next.
func Tiers() []Tier {
	return []Tier{
		{SampleInterval, 2 * time.Hour}, {10 * time.Minute, 2 * Day}, {time.Hour, 35 * Day}, {Day, Retention},
	}
}

// Bucket is an interval that has one stored row for each series.
type Bucket struct {
	Start time.Time
	Step  time.Duration
	// Cut is its end, if it is not as long as its Step.
	Cut time.Time
}

// End is the first moment after the bucket.
func (b Bucket) End() time.Time { return cmp.Or(b.Cut, b.Start.Add(b.Step)) }

// History says what there is of a cluster's usage. It is zero before the first sample.
type History struct {
	Began time.Time
	// Closed is the time before which nothing is added any more, and all is rolled up.
	Closed time.Time
	// DemoUntil is the end of the part that is made up, if any is.
	DemoUntil time.Time
	// Eras is in order.
	Eras []Era
}

// end is where a report up to now ends: the current minute belongs to it once it has its sample.
func (h History) end(now time.Time) time.Time {
	end := now.UTC().Truncate(SampleInterval)
	if h.Closed.After(end) {
		return end.Add(SampleInterval)
	}
	return end
}

// Buckets covers the closed part of a period, each minute of it once, with the
// fewest buckets that are no wider than widest.
func (h History) Buckets(p Period, widest time.Duration) []Bucket {
	end, tiers := domain.Earlier(h.Closed, p.To), Tiers()
	var buckets []Bucket
	for at := p.From; at.Before(end); {
		bucket := Bucket{Start: at, Step: SampleInterval}
		for _, tier := range tiers[1:] {
			if cell := h.Cell(tier.Step, at); tier.Step <= widest && cell.From.Equal(at) && !cell.To.After(end) {
				bucket.Step, bucket.Cut = tier.Step, cell.To
			}
		}
		buckets, at = append(buckets, bucket), bucket.End()
	}
	return buckets
}
