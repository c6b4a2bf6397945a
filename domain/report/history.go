package report

import "time"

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

// Tiers lists the grains from the finest. As usage ages, it is thinned out from each to the next.
func Tiers() []Tier {
	return []Tier{
		{SampleInterval, 2 * time.Hour}, {10 * time.Minute, 2 * Day}, {time.Hour, 35 * Day}, {Day, Retention},
	}
}

// Bucket is the time that a sample stands for.
type Bucket struct {
	Start time.Time
	Step  time.Duration
}

// End is the first moment after the bucket.
func (b Bucket) End() time.Time { return b.Start.Add(b.Step) }

// History says what there is of a cluster's usage. It is zero before the first sample.
type History struct {
	Began time.Time
	// Closed is the time before which nothing is added any more.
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
