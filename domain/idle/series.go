package idle

import (
	"slices"
	"time"
)

const (
	// BusyPercent is the least reading that counts as work.
	BusyPercent = 1
	// MaxScrapeInterval is the most time between readings that still tells of a card.
	MaxScrapeInterval = time.Minute
	// delay allows for a scrape that is under way, and for clocks that differ a little.
	delay = 20 * time.Second
	// Overlap is how far before the previous round a round reads, so that it finds the readings at which that one ended.
	Overlap = 2*MaxScrapeInterval + 2*delay
)

// Series is one metric of one card, while it had one holder.
type Series struct {
	// Hosts has each name that may be that of the card's node.
	Hosts []string
	// Card tells it from the node's other cards. A slice of a card is a card of its own.
	Card Card
	Holder
	// Side is set for an engine, such as a video encoder, whose work counts but whose rest says nothing of the card.
	Side bool
	// Samples is in order of time.
	Samples []Sample
}

// Card names a card, or a slice of one.
type Card struct {
	// Index is its number on the node, such as "3", or "3/1" for a slice. Serial tells it from one on a namesake of the node.
	Index, Serial string
}

// Holder is whose a card is, by the exporter's word: a pod's as "namespace/name", a job's by its ID, or nobody's.
type Holder struct{ Pod, Job string }

// Sample is one reading.
type Sample struct {
	At      time.Time
	Percent float64
}

func (s Series) last() time.Time { return s.Samples[len(s.Samples)-1].At }

// unbrokenSince returns the time since which no scrape is missing, and false if the series is not current.
func (s Series) unbrokenSince(now time.Time) (time.Time, bool) {
	if len(s.Samples) < 2 {
		return time.Time{}, false
	}
	gaps := make([]time.Duration, len(s.Samples)-1)
	for i := range gaps {
		gaps[i] = s.Samples[i+1].At.Sub(s.Samples[i].At)
	}
	usual := slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	if age := now.Sub(s.last()); usual > MaxScrapeInterval+time.Second || age > usual+delay || age < -delay {
		return time.Time{}, false
	}
	first := len(gaps)
	for first > 0 && gaps[first-1] < usual*7/4 { // one scrape that is missed doubles the gap
		first--
	}
	return s.Samples[first].At, true
}

// lastBusy is zero if no reading shows work.
func (s Series) lastBusy() time.Time {
	for _, sample := range slices.Backward(s.Samples) {
		if sample.Percent >= BusyPercent {
			return sample.At
		}
	}
	return time.Time{}
}

// meanAfter is the average of the readings after a time, or the last reading if there is none.
func (s Series) meanAfter(t time.Time) float64 {
	first, sum := len(s.Samples)-1, 0.0
	for first > 0 && s.Samples[first-1].At.After(t) {
		first--
	}
	for _, sample := range s.Samples[first:] {
		sum += sample.Percent
	}
	return sum / float64(len(s.Samples)-first)
}
