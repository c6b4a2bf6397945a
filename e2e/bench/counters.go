package main

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/allot-project/allot/domain/report"
)

// clusterWrites is how many writes the API server has answered, its own leases and Kueue's answers aside.
func (b *bench) clusterWrites(ctx context.Context) (writes int, err error) {
	text, err := b.cp.Client.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	metrics, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	for _, series := range metrics["apiserver_request_total"].GetMetric() {
		labels := map[string]string{}
		for _, label := range series.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if labels["resource"] != "leases" && slices.Contains([]string{"APPLY", "PATCH", "POST", "PUT", "DELETE"}, labels["verb"]) {
			writes += int(series.GetCounter().GetValue())
		}
	}
	return writes - int(b.answers.Load()), err
}

// rowCounts is by table.
type rowCounts map[string]int

// in adds up the tables whose names have a prefix.
func (r rowCounts) in(prefix string) (sum int) {
	for table, count := range r {
		if strings.HasPrefix(table, prefix) {
			sum += count
		}
	}
	return sum
}

// statisticsLag is longer than PostgreSQL takes to count a row.
const statisticsLag = 11 * time.Second

// rowsWritten is PostgreSQL's own count of inserts, updates and deletes.
func (b *bench) rowsWritten(ctx context.Context) (counts rowCounts, err error) {
	err = b.sql.QueryRow(ctx, "SELECT jsonb_object_agg(relname, n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables").Scan(&counts)
	return counts, err
}

// lastSample is when the latest sample of usage ended.
func (b *bench) lastSample(ctx context.Context) (time.Time, error) {
	clusters, err := b.store.Clusters(ctx)
	if err != nil {
		return time.Time{}, err
	}
	history, err := b.store.UsageHistory(ctx, clusters[0])
	return history.Closed, err
}

// tally is the counters at one moment.
type tally struct {
	at, sampled     time.Time
	rows            rowCounts
	writes, changes int
}

// tally waits until the rows of the latest sample have been counted.
func (b *bench) tally(ctx context.Context, lag time.Duration) (t tally, err error) {
	for {
		before, beforeErr := b.lastSample(ctx)
		sleep(ctx, lag)
		var rowsErr error
		t.rows, rowsErr = b.rowsWritten(ctx)
		t.sampled, err = b.lastSample(ctx)
		if err := errors.Join(beforeErr, rowsErr, err); err != nil {
			return t, err
		}
		if t.sampled.Equal(before) {
			t.at, t.changes = time.Now(), int(b.changes.Load())
			t.writes, err = b.clusterWrites(ctx)
			return t, err
		}
	}
}

// window is what happened between two tallies.
type window struct {
	length                   time.Duration
	samples, writes, changes int
	// rows has the tables that were written.
	rows rowCounts
}

func (t tally) since(before tally) window {
	w := window{
		length: t.at.Sub(before.at), samples: int(t.sampled.Sub(before.sampled) / report.SampleInterval),
		writes: t.writes - before.writes, changes: t.changes - before.changes, rows: maps.Clone(t.rows),
	}
	for table := range w.rows {
		if w.rows[table] -= before.rows[table]; w.rows[table] == 0 {
			delete(w.rows, table)
		}
	}
	return w
}

func (w window) rowsPerSample() float64 { return float64(w.rows.in("usage")) / float64(w.samples) }
