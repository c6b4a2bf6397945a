package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// cell is one figure of one run. Its text is empty if it was not measured.
type cell struct{ name, text string }

func when(measured bool, format string, values ...any) string {
	if !measured {
		return ""
	}
	return fmt.Sprintf(format, values...)
}

// cells has every figure but the pages' own, always in the same order.
func (f figures) cells() []cell {
	cells := []cell{
		{"Jobs: running, waiting", when(f.jobs != nil, "%d, %d", f.jobs[domain.JobRunning], f.jobs[domain.JobWaiting])},
		{"Effective capacity of the whole plan", readable(f.capacity)},
		{"Save until the cluster has it: median, p95", f.saves.medianAndP95()},
		{"Save until Kueue has admitted a job: median, p95", f.admissions.medianAndP95()},
		{"One user: any page, p95", f.crowd.alone.spread()},
		{"Many users: any page, p95", f.crowd.together.spread()},
		{"Many users: errors", when(f.crowd.requests > 0, "%d of %d", f.crowd.errors, f.crowd.requests)},
		{"Idle: writes to the cluster", when(f.idle.length > 0, "%d", f.idle.writes)},
		{"Idle: rows for a sample of usage", when(f.idle.samples > 0, "%.0f", f.idle.rowsPerSample())},
		{"Idle: memory, resident and live", when(f.idleMiB > 0, "%d MiB, %d MiB", f.idleMiB, f.idleHeapMiB)},
		{"Busy: changes of jobs a second", when(f.busy.length > 0, "%.1f", float64(f.busy.changes)/f.busy.length.Seconds())},
		{"Busy: rows for a sample of usage", when(f.busy.samples > 0, "%.0f", f.busy.rowsPerSample())},
		{"Busy: other rows for a change of a job", when(f.busy.changes > 0, "%.1f", float64(f.busy.rows.in("")-f.busy.rows.in("usage"))/float64(f.busy.changes))},
		{"Busy: most resident memory", when(f.busy.length > 0 || len(f.admissions) > 0, "%d MiB", f.busyMiB)},
	}
	return append(cells, f.soak.cells()...)
}

func (s soakFigures) cells() []cell {
	return []cell{
		{"Soak: any page, p95", readable(s.p95)},
		{"Soak: errors", when(s.requests > 0, "%d of %d", s.errors, s.requests)},
		{"Soak: a scrape of the metrics", readable(s.scrapes.median())},
		{"Soak: rows for a sample of usage", when(s.samples > 0, "%.0f", s.rowsPerSample())},
		{"Soak: most resident memory", when(s.peakMiB > 0, "%d MiB", s.peakMiB)},
		{"Soak: live heap, least and most", when(len(s.heapsMiB) > 0, "%d MiB, %d MiB", percentile(s.heapsMiB, 1), percentile(s.heapsMiB, 100))},
	}
}

// details are too many for the tables, and explain their figures.
func (f figures) details() []cell {
	cells := []cell{{"Idle: rows by table", f.idle.byTable()}, {"Busy: rows by table", f.busy.byTable()}, {"Soak: rows by table", f.soak.byTable()}}
	for _, p := range f.pages {
		cells = append(cells,
			cell{p.name + ", cold", readable(p.cold)}, cell{p.name + ", p95", p.p95s.spread()}, cell{p.name + ", first view", p.firstViews.spread()},
			cell{p.name + ", list of one page, p95", p.listP95s.spread()}, cell{p.name + ", full list", p.fullLists.spread()})
	}
	return cells
}

func (w window) byTable() string {
	var tables []string
	for _, table := range slices.Sorted(maps.Keys(w.rows)) {
		tables = append(tables, fmt.Sprint(table, " ", w.rows[table]))
	}
	return when(w.length > 0, "%s (%s, %d samples)", strings.Join(tables, ", "), w.length.Round(time.Second), w.samples)
}

// printNew writes the figures that have not been printed yet.
func printNew(w io.Writer, f figures, printed map[string]bool) {
	for _, c := range append(f.cells(), f.details()...) {
		if c.text != "" && !printed[c.name] {
			fmt.Fprintf(w, "%d queues: %-52s %s\n", f.size, c.name, c.text)
			printed[c.name] = true
		}
	}
}

// table writes Markdown.
type table struct{ io.Writer }

func (t table) row(cells ...string) { fmt.Fprintf(t, "| %s |\n", strings.Join(cells, " | ")) }

func (t table) begin(headings ...string) {
	fmt.Fprintln(t)
	t.row(headings...)
	fmt.Fprintf(t, "|---|%s\n", strings.Repeat("--:|", len(headings)-1))
}

func printTables(w io.Writer, r results) {
	t := table{w}
	t.begin("Figure", "Measured", "Target", "Result")
	for _, target := range r.targets() {
		t.row(target.figure, target.measured, target.wanted, string(target.result))
	}

	t.begin("Page", "Tenth, p95", "Full, p95", "Slower by", "Tenth, first view", "Full, first view", "Full, cold")
	for _, full := range r.full.pages {
		tenth := r.tenth.pageNamed(full.name)
		t.row(full.name, tenth.p95s.spread(), full.p95s.spread(), ratioOf(full.p95s.median(), tenth.p95s.median()).String(),
			readable(tenth.firstViews.median()), readable(full.firstViews.median()), readable(full.cold))
	}

	heading := func(run string, f figures) string { return run + when(f.size > 0, ", %d queues", f.size) }
	t.begin("Figure", heading("Tenth", r.tenth), heading("Full", r.full), heading("With Kueue", r.kueue))
	tenth, kueue := r.tenth.cells(), r.kueue.cells()
	for i, full := range r.full.cells() {
		t.row(full.name, tenth[i].text, full.text, kueue[i].text)
	}
}

// spread is the median, with the least and the most.
func (t times) spread() string {
	if len(t) < 2 {
		return readable(t.median())
	}
	unit, _ := unitFor(t.median())
	return fmt.Sprintf("%s (%s–%s)", readable(t.median()), inUnits(slices.Min(t), unit), inUnits(slices.Max(t), unit))
}

func (t times) medianAndP95() string {
	return when(len(t) > 0, "%s, %s", readable(t.median()), readable(t.p95()))
}

func readable(d time.Duration) string {
	unit, name := unitFor(d)
	return when(d > 0, "%s %s", inUnits(d, unit), name)
}

func unitFor(d time.Duration) (unit time.Duration, name string) {
	if d < time.Second {
		return time.Millisecond, "ms"
	}
	return time.Second, "s"
}

func inUnits(d, unit time.Duration) string {
	if d < 10*unit {
		return fmt.Sprintf("%.1f", float64(d)/float64(unit))
	}
	return fmt.Sprintf("%.0f", float64(d)/float64(unit))
}
