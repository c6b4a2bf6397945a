package db

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

const linesPerBatch = 4000

// usageWriter stores a new line for each series that a sample changes. It needs the lock of the cluster's clock.
type usageWriter struct {
	cluster int64
	// span is the last of the track that it writes.
	span query.UsageSpan
	// rising has the series whose rate is not zero. Their hashes take a tenth of the memory that they would.
	rising  map[uint64]*risingSeries
	changes []seriesChange
}

type risingSeries struct {
	// id is zero until the series' first change is stored.
	id   int64
	rate uint64
	// seen is the track's minutes with the last sample that had the series.
	seen domain.Amount
}

type seriesChange struct {
	*risingSeries
	// series is needed only to find the id.
	series           report.Series
	at               time.Time
	sampled, minutes domain.Amount
	sums             report.Sums
}

var usageSeed = maphash.MakeSeed()

func hashOf[T comparable](value T) uint64 { return maphash.Comparable(usageSeed, value) }

// sampledBy counts the minutes that a track has before a moment, given its last span to begin by then, or else its first.
func sampledBy(span query.UsageSpan, moment time.Time) domain.Amount {
	return domain.Amount(span.Sampled) + max(report.Period{From: span.Since, To: domain.Earlier(span.Until, moment)}.Minutes(), 0)
}

func (w *usageWriter) write(ctx context.Context, q *query.Queries, samples []report.Sample) error {
	if err := w.resume(ctx, q, samples[0].Start); err != nil {
		return err
	}
	for i, sample := range samples {
		if !w.span.Until.Equal(sample.Start) {
			w.span.Since, w.span.Sampled = sample.Start, int64(sampledBy(w.span, sample.Start))
		}
		w.span.Until = sample.End()
		if err := w.compare(ctx, q, sample); err != nil {
			return err
		}
		if i+1 == len(samples) || !samples[i+1].Start.Equal(sample.End()) {
			if err := q.PutUsageSpan(ctx, query.PutUsageSpanParams(w.span)); err != nil {
				return err
			}
		}
	}
	err := w.flush(ctx, q)
	w.changes = nil
	return err
}

// resume catches up with what others have written to the latest track, or begins one if that lies ahead.
func (w *usageWriter) resume(ctx context.Context, q *query.Queries, from time.Time) error {
	last, err := q.GetLastUsageSpan(ctx, w.cluster)
	if unlessGone(err) != nil {
		return err
	}
	span, known := last.UsageSpan, w.span
	if err != nil || from.Before(domain.Later(span.Until, last.TidiedAt)) {
		w.span, w.rising = query.UsageSpan{Since: from, Until: from}, map[uint64]*risingSeries{}
		w.span.TrackID, err = q.AddUsageTrack(ctx, query.AddUsageTrackParams{ClusterID: w.cluster, TidiedAt: from})
		return err
	}
	params := query.ListUsageRatesParams{ClusterID: w.cluster, TrackID: span.TrackID, Since: known.Until, Page: linesPerBatch}
	switch w.span = span; {
	case known.TrackID != span.TrackID || span.Until.Before(known.Until) || span.Until.Sub(known.Until) > time.Hour:
		w.rising, params.AllSeries = map[uint64]*risingSeries{}, true
	case known.Until.Equal(span.Until):
		return nil
	}
	return w.readRates(ctx, q, params)
}

func (w *usageWriter) readRates(ctx context.Context, q *query.Queries, params query.ListUsageRatesParams) error {
	if err := q.PlanForEachCall(ctx); err != nil {
		return err
	}
	for {
		rows, err := q.ListUsageRates(ctx, params)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			key := hashOf(toSeries(row.UsageSeries))
			if params.After = row.UsageSeries.ID; len(row.Rate) == 0 {
				delete(w.rising, key)
			} else {
				w.rising[key] = &risingSeries{id: row.UsageSeries.ID, rate: hashOf(report.VectorOf(row.Rate))}
			}
		}
	}
}

// compare notes the series that a sample has taken off their lines.
func (w *usageWriter) compare(ctx context.Context, q *query.Queries, sample report.Sample) error {
	before, after := sampledBy(w.span, sample.Start), sampledBy(w.span, sample.End())
	note := func(known *risingSeries, series report.Series, sums report.Sums) error {
		if w.changes = append(w.changes, seriesChange{known, series, sample.Start, before, after - before, sums}); len(w.changes) < linesPerBatch {
			return nil
		}
		return w.flush(ctx, q)
	}
	for series, sums := range sample.WithTotals {
		key := hashOf(series)
		if w.rising[key] == nil {
			w.rising[key] = new(risingSeries)
		}
		rate, isAll := sums.Rate(after - before)
		known, was := w.rising[key], w.rising[key].rate
		if known.rate, known.seen = hashOf(rate), after; known.rate == was && isAll {
			continue
		}
		if err := note(known, series, sums); err != nil {
			return err
		}
	}
	for key, known := range w.rising {
		if known.seen == after {
			continue
		}
		delete(w.rising, key)
		if err := note(known, report.Series{}, report.Sums{}); err != nil {
			return err
		}
	}
	return nil
}

// flush stores the changes, each as a line that runs on from its series' last.
func (w *usageWriter) flush(ctx context.Context, q *query.Queries) error {
	if len(w.changes) == 0 {
		return nil
	}
	if err := w.identify(ctx, q); err != nil {
		return err
	}
	ids := make([]int64, len(w.changes))
	for i, c := range w.changes {
		ids[i] = c.id
	}
	lines, err := readLines(ctx, q, w.span.TrackID, ids, w.span.Until)
	if err != nil {
		return err
	}
	rows := make([]query.AddUsageLinesParams, len(w.changes))
	for i, c := range w.changes {
		line := lines[c.id].Then(c.sampled, c.minutes, c.sums)
		lines[c.id], rows[i] = line, query.AddUsageLinesParams{
			SeriesID: c.id, TrackID: w.span.TrackID, Since: c.at, LongestWait: int64(c.sums.LongestWait), Base: line.Base.Trimmed(), Rate: line.Rate.Trimmed(),
		}
	}
	w.changes = w.changes[:0]
	_, err = q.AddUsageLines(ctx, rows)
	return err
}

// identify gives the changed series their IDs, after adding those that are new.
func (w *usageWriter) identify(ctx context.Context, q *query.Queries) error {
	missing, err := w.findIDs(ctx, q)
	if err != nil || len(missing) == 0 {
		return err
	}
	var rows []query.AddUsageSeriesParams
	for s := range missing {
		rows = append(rows, query.AddUsageSeriesParams{
			ClusterID: w.cluster, Kind: string(s.Kind), TenantPath: string(s.Tenant), Queue: s.Queue, UserName: s.User,
			Pool: s.Pool, Resource: string(s.Resource), Model: s.Model, Estimated: s.Estimated,
		})
	}
	if _, err := q.AddUsageSeries(ctx, rows); err != nil {
		return err
	}
	_, err = w.findIDs(ctx, q)
	return err
}

func (w *usageWriter) findIDs(ctx context.Context, q *query.Queries) (missing map[report.Series][]*risingSeries, err error) {
	missing, params := map[report.Series][]*risingSeries{}, query.ListUsageSeriesOfParams{ClusterID: w.cluster}
	for _, c := range w.changes {
		if c.id == 0 && c.series.Kind != "" {
			missing[c.series] = append(missing[c.series], c.risingSeries)
			params.Users, params.Queues = append(params.Users, c.series.User), append(params.Queues, c.series.Queue)
		}
	}
	if len(missing) == 0 {
		return missing, nil
	}
	rows, err := q.ListUsageSeriesOf(ctx, params)
	for _, row := range rows {
		for _, known := range missing[toSeries(row)] {
			known.id = row.ID
		}
		delete(missing, toSeries(row))
	}
	return missing, err
}
