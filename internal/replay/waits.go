package replay

import (
	"maps"
	"math"
	"slices"
	"time"
)

// exactWaits is how many different waits a queue keeps to the second. Further ones keep three digits, so that memory does not follow the jobs.
const exactWaits = 4096

// waits counts how often each wait came, in seconds.
type waits struct {
	counts map[int64]int
	count  int
	total  float64
}

func (w *waits) add(wait time.Duration) {
	wait = max(wait, 0)
	seconds := int64(wait.Round(time.Second) / time.Second)
	if len(w.counts) >= exactWaits {
		unit := int64(1)
		for seconds/unit >= 1000 {
			unit *= 10
		}
		seconds = (seconds + unit/2) / unit * unit
	}
	if w.counts == nil {
		w.counts = map[int64]int{}
	}
	w.counts[seconds]++
	w.count, w.total = w.count+1, w.total+wait.Seconds()
}

// summary is all zero without any wait. The p95 is the shortest wait that 95% did not exceed.
func (w *waits) summary() (mean, median, p95 float64) {
	if w.count == 0 {
		return 0, 0, 0
	}
	sorted := slices.Sorted(maps.Keys(w.counts))
	nth := func(rank int) float64 {
		at := 0
		for ; rank > w.counts[sorted[at]]; at++ {
			rank -= w.counts[sorted[at]]
		}
		return float64(sorted[at])
	}
	return rounded(w.total / float64(w.count)), (nth((w.count+1)/2) + nth(w.count/2+1)) / 2, nth((w.count*95 + 99) / 100)
}

// rounded drops the noise of adding up floats.
func rounded(value float64) float64 { return math.Round(value*1e6) / 1e6 }
