package main

import (
	"fmt"
	"slices"
	"time"
)

// soakTarget is how long memory has to stay flat.
const soakTarget = 30 * time.Minute

type result string

const (
	met        result = "met"
	missed     result = "**missed**"
	unmeasured result = "not measured"
)

// target is a figure, and whether it is as wanted.
type target struct {
	figure, measured, wanted string
	result                   result
}

// judge takes an empty text for a figure that was not measured.
func judge(figure, measured, wanted string, holds bool) target {
	t := target{figure, measured, wanted, missed}
	if measured == "" {
		t.result = unmeasured
	} else if holds {
		t.result = met
	}
	return t
}

// ratio is zero unless both of its parts were measured.
type ratio float64

func ratioOf(a, b time.Duration) ratio {
	if b == 0 {
		return 0
	}
	return ratio(a) / ratio(b)
}

func (r ratio) String() string { return when(r > 0, "%.2f×", float64(r)) }

func atMost(figure string, a, b time.Duration, limit ratio) target {
	r := ratioOf(a, b)
	return judge(figure, when(r > 0, "%s / %s = %s", readable(a), readable(b), r), fmt.Sprintf("at most %.0f×", float64(limit)), r <= limit)
}

func (r results) targets() []target {
	full := r.full
	return slices.Concat(r.listTargets(), r.growthTargets(), r.reportTargets(), []target{
		atMost("Many users against one, p95", full.crowd.together.median(), full.crowd.alone.median(), 5),
		atMost("Save against a tenth, p95", full.saves.p95(), r.tenth.saves.p95(), 2),
		judge("Save, p95", readable(full.saves.p95()), "under 1 s", full.saves.p95() < time.Second),
		rowTarget("Rows for a sample, idle", full.idle, r.tenth.idle),
		rowTarget("Rows for a sample, busy", full.busy, r.tenth.busy),
	}, full.memoryTargets(), []target{
		judge("Revisions of a year", when(r.revisionsMB > 0, "%.1f MB", r.revisionsMB), "under 50 MB", r.revisionsMB < 50),
	})
}

func (r results) listTargets() (targets []target) {
	for _, p := range pagesToTime("") {
		if p.list == "" {
			continue
		}
		f := r.full.pageNamed(p.name)
		p95, list := f.p95s.median(), f.fullLists.median()
		lead := ratioOf(list, p95)
		targets = append(targets,
			atMost(p.name+" against the list of one page, p95", p95, f.listP95s.median(), 1),
			judge(p.name+", faster than the full list", when(lead > 0, "%s / %s = %.0f×", readable(list), readable(p95), float64(lead)), "at least 50×", lead >= 50))
	}
	return targets
}

// growthTargets has the heat map, the page that has slowed most of the rest, and how many of those have slowed too much.
func (r results) growthTargets() []target {
	const limit = 2
	var (
		worst                      ratio
		slowest                    string
		compared, tooSlow, skipped int
	)
	for _, p := range r.full.pages {
		switch growth := ratioOf(p.p95s.median(), r.tenth.pageNamed(p.name).p95s.median()); {
		case p.name == heatMapPage:
		case growth == 0:
			skipped++
		default:
			if compared++; growth > limit {
				tooSlow++
			}
			if growth > worst {
				worst, slowest = growth, p.name
			}
		}
	}
	measured := when(compared > 0 && (skipped == 0 || tooSlow > 0), "%s (%s); %d of %d over", worst, slowest, tooSlow, compared)
	return []target{
		judge("Any page against a tenth, p95", measured, "at most 2×", tooSlow == 0),
		atMost("Heat map against a tenth, p95", r.full.pageNamed(heatMapPage).p95s.median(), r.tenth.pageNamed(heatMapPage).p95s.median(), 5),
	}
}

func (r results) reportTargets() (targets []target) {
	queues := r.full.pageNamed(queuesPage).p95s.median()
	for _, p := range pagesToTime("") {
		if p.isReport {
			targets = append(targets, atMost(p.name+" against the queue list, p95", r.full.pageNamed(p.name).p95s.median(), queues, 5))
		}
	}
	return targets
}

// rowTarget goes by both sizes having the same changes: rows that follow those, and not the size, are about as many at each.
func rowTarget(figure string, full, tenth window) target {
	measured := when(full.samples > 0 && tenth.samples > 0, "%.0f; at a tenth %.0f", full.rowsPerSample(), tenth.rowsPerSample())
	return judge(figure, measured, "at most 2× a tenth's", full.rowsPerSample() <= 2*tenth.rowsPerSample())
}

func (f figures) memoryTargets() []target {
	busy := max(f.busyMiB, f.soak.peakMiB)
	first, last := f.soak.thirds()
	return []target{
		judge("Resident memory, idle", when(f.idleMiB > 0, "%d MiB", f.idleMiB), "under 300 MiB", f.idleMiB < 300),
		judge("Resident memory, busy", when(f.crowd.requests > 0, "%d MiB", busy), "under 450 MiB", busy < 450),
		judge("Live heap over 30 minutes, first and last third", when(f.soak.length >= soakTarget && len(f.soak.heapsMiB) == heapProfiles, "%d MiB, %d MiB", first, last),
			"at most a tenth more", 10*last <= 11*first),
	}
}
