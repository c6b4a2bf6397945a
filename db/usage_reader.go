package db

import (
	"context"
	"time"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// usageReader is the report.Reader of one snapshot. A sum is the difference of two running totals,
// so a year takes no longer to read than an hour.
type usageReader struct {
	ctx     context.Context
	q       *query.Queries
	history report.History
	tracks  []query.UsageTrack
}

// trackCuts is some moments as far as a track knows them, each with the minutes that it had sampled by then.
type trackCuts struct {
	track   int64
	at      []time.Time
	sampled []domain.Amount
}

// eachTrack visits the tracks that have samples between the first and the last of the cuts.
func (r usageReader) eachTrack(cuts []time.Time, visit func(trackCuts) error) error {
	for _, track := range r.tracks {
		c := trackCuts{track.ID, make([]time.Time, len(cuts)), make([]domain.Amount, len(cuts))}
		for i, cut := range cuts {
			c.at[i] = r.history.Known(domain.Earlier(cut, r.history.Closed), track.TidiedAt)
		}
		spans, err := r.q.ListUsageSpans(r.ctx, query.ListUsageSpansParams{TrackID: track.ID, Since: c.at[0], Until: c.at[len(cuts)-1]})
		if err != nil {
			return err
		}
		if len(spans) == 0 {
			continue
		}
		for i, at := range c.at {
			for len(spans) > 1 && !spans[1].Since.After(at) {
				spans = spans[1:]
			}
			c.sampled[i] = sampledBy(spans[0], at)
		}
		if err := visit(c); err != nil {
			return err
		}
	}
	return nil
}

// Sampled implements report.Reader.
func (r usageReader) Sampled(cuts []time.Time) ([]domain.Amount, error) {
	minutes := make([]domain.Amount, len(cuts)-1)
	return minutes, r.eachTrack(cuts, func(c trackCuts) error {
		for i := range minutes {
			minutes[i] += c.sampled[i+1] - c.sampled[i]
		}
		return nil
	})
}

// OverTime implements report.Reader.
func (r usageReader) OverTime(series []int64, cuts []time.Time) ([]report.Sums, error) {
	sums := make([]report.Sums, len(cuts)-1)
	if len(series) == 0 {
		return sums, nil
	}
	return sums, r.eachTrack(cuts, func(c trackCuts) error {
		rows, err := r.q.ListUsageLinesOverTime(r.ctx, query.ListUsageLinesOverTimeParams{TrackID: c.track, Series: series, Cuts: c.at})
		if err != nil {
			return err
		}
		totals := make([]report.Vector, len(cuts))
		for _, row := range rows {
			totals[row.Cut] = totals[row.Cut].Plus(toLine(row.Base, row.Rate).At(c.sampled[row.Cut]))
		}
		for i := range sums {
			sums[i] = sums[i].Plus(totals[i+1].Since(totals[i]))
		}
		waits, err := r.longestWaits(c, series)
		for _, wait := range waits {
			sums[wait.Cut] = sums[wait.Cut].Plus(report.Sums{LongestWait: domain.Amount(wait.LongestWait)})
		}
		return err
	})
}

// Totals implements report.Reader.
func (r usageReader) Totals(series []int64, period report.Period) (map[int64]report.Sums, error) {
	sums := make(map[int64]report.Sums, len(series))
	return sums, r.eachTrack([]time.Time{period.From, period.To}, func(c trackCuts) error {
		first, err := readLines(r.ctx, r.q, c.track, series, c.at[0])
		if err != nil {
			return err
		}
		last, err := readLines(r.ctx, r.q, c.track, series, c.at[1])
		if err != nil {
			return err
		}
		var started []int64
		for id, line := range last {
			gain := line.At(c.sampled[1]).Since(first[id].At(c.sampled[0]))
			if gain != (report.Sums{}) {
				sums[id] = sums[id].Plus(gain)
			}
			if gain.Starts > 0 {
				started = append(started, id)
			}
		}
		waits, err := r.longestWaits(c, started)
		for _, wait := range waits {
			sums[wait.SeriesID] = sums[wait.SeriesID].Plus(report.Sums{LongestWait: domain.Amount(wait.LongestWait)})
		}
		return err
	})
}

func (r usageReader) longestWaits(c trackCuts, series []int64) ([]query.ListLongestWaitsRow, error) {
	return r.q.ListLongestWaits(r.ctx, query.ListLongestWaitsParams{TrackID: c.track, Series: series, Cuts: c.at, Since: c.at[0], Until: c.at[len(c.at)-1]})
}

// readLines returns the line that each series was on just before a moment, if it had any.
func readLines(ctx context.Context, q *query.Queries, track int64, series []int64, before time.Time) (map[int64]report.Line, error) {
	rows, err := q.ListUsageLines(ctx, query.ListUsageLinesParams{TrackID: track, Series: series, Before: before})
	lines := make(map[int64]report.Line, len(rows))
	for _, row := range rows {
		lines[row.SeriesID] = toLine(row.Base, row.Rate)
	}
	return lines, err
}

func toLine(base, rate []int64) report.Line {
	return report.Line{Base: report.VectorOf(base), Rate: report.VectorOf(rate)}
}
