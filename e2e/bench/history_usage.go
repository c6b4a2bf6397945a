package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// pastSeries is a series as far as the year has got.
type pastSeries struct {
	id int64
	// each is what a minute adds, and line is not stored yet.
	each, event report.Sums
	line        report.Line
	since       time.Time
}

// pastUsage follows the sweeps, and keeps the lines that Allot would still have of them: the last in each bucket.
type pastUsage struct {
	past
	track, lastID int64
	series        map[report.Series]*pastSeries
	lines         [][]any
	// now is the minute that it has reached, and bucket the start of what is kept of that.
	now, bucket time.Time
}

// sweepStep is a minute in which a sweep began (1) or ceased (-1) to wait or to run.
type sweepStep struct {
	*sweep
	at          time.Time
	waits, runs domain.Amount
}

func (p past) fillUsage(ctx context.Context) error {
	u := pastUsage{past: p, series: map[report.Series]*pastSeries{}, now: p.From, bucket: p.From}
	if err := u.begin(ctx); err != nil {
		return err
	}
	for series, sums := range report.NewSample(p.WithJobs(nil), report.Bucket{Start: p.From, Step: time.Minute}).Sums {
		u.change(series, func(s *pastSeries) { s.each = sums })
	}
	var steps []sweepStep
	for i := range p.sweeps {
		w := &p.sweeps[i]
		steps = append(steps, sweepStep{w, w.submitted, 1, 0}, sweepStep{w, w.started, -1, 1}, sweepStep{w, w.ended, 0, -1})
	}
	slices.SortFunc(steps, func(a, b sweepStep) int { return a.at.Compare(b.at) })
	for some := range slices.Chunk(steps, 10_000) {
		for _, step := range some {
			u.take(step)
		}
		if err := u.flush(ctx); err != nil {
			return err
		}
	}
	return u.finish(ctx)
}

func (u *pastUsage) begin(ctx context.Context) error {
	if _, err := u.pool.Exec(ctx, "TRUNCATE usage_clocks CASCADE"); err != nil {
		return err
	}
	return u.pool.QueryRow(ctx, `WITH clock AS (INSERT INTO usage_clocks (cluster_id, began_at, closed_at) VALUES ($1, $2, $3)),
		track AS (INSERT INTO usage_tracks (cluster_id, tidied_at) VALUES ($1, $3) RETURNING id)
		INSERT INTO usage_spans (track_id, since, until, sampled) SELECT id, $2, $3, 0 FROM track RETURNING track_id`,
		u.Cluster.ID, u.From, u.Until).Scan(&u.track)
}

func (u *pastUsage) take(step sweepStep) {
	if !step.at.Equal(u.now) {
		u.now, u.bucket = step.at, step.at.Truncate(report.Grain(step.at, u.Until))
	}
	own := report.Series{Kind: report.SeriesWaits, Tenant: step.tenant, Queue: step.queue, User: step.user}
	if step.waits != 0 {
		u.change(own, func(s *pastSeries) {
			if s.each.Waiting += step.waits * jobsPerSweep; step.runs > 0 {
				waited := domain.Amount(step.started.Sub(step.submitted) / time.Second)
				s.event.Starts, s.event.Waited, s.event.LongestWait = jobsPerSweep, jobsPerSweep*waited, max(s.event.LongestWait, waited)
			}
		})
	}
	if step.runs == 0 {
		return
	}
	use := func(series report.Series, amount domain.Amount) {
		u.change(series, func(s *pastSeries) {
			if s.each.Used += step.runs * jobsPerSweep * amount; series.Queue != "" {
				s.each.Idle = s.each.Guaranteed.Minus(s.each.Used)
			}
		})
	}
	own.Kind, own.Pool, own.Model = report.SeriesCards, step.pool, step.model
	use(own, domain.Amount(step.cards)*domain.HeldUnit)
	for r, amount := range step.requests() {
		if r.InBytes() {
			amount /= domain.MiB
		}
		use(report.Series{Kind: report.SeriesUser, Tenant: step.tenant, Queue: step.queue, User: step.user, Pool: step.pool, Resource: r}, amount)
		use(report.Series{Kind: report.SeriesAllotment, Tenant: step.tenant, Queue: step.queue, Pool: step.pool, Resource: r}, amount)
		for path := step.tenant; path != ""; path = path.Parent() {
			use(report.Series{Kind: report.SeriesAllotment, Tenant: path, Pool: step.pool, Resource: r}, amount)
		}
	}
}

// change edits a series and its totals from now on.
func (u *pastUsage) change(series report.Series, edit func(*pastSeries)) {
	for _, series := range append(series.Totals(), series) {
		s := u.series[series]
		if s == nil {
			u.lastID++
			s = &pastSeries{id: u.lastID}
			u.series[series] = s
		} else if s.since.Before(u.bucket) {
			u.store(s)
		}
		s.event.Starts, s.event.Waited = 0, 0
		edit(s)
		s.each.Minutes = min(1, cmp.Or(s.each.Used, s.each.Waiting, s.each.Guaranteed, s.each.Reachable, s.each.Withheld))
		s.line, s.since = s.line.Then(report.Period{From: u.From, To: u.now}.Minutes(), 1, s.each.Plus(s.event)), u.now
	}
}

func (u *pastUsage) store(s *pastSeries) {
	u.lines = append(u.lines, []any{s.id, u.track, s.since, int64(s.event.LongestWait), s.line.Base.Trimmed(), s.line.Rate.Trimmed()})
	s.event = report.Sums{}
}

func (u *pastUsage) flush(ctx context.Context) error {
	lines := u.lines
	u.lines = nil
	return u.copy(ctx, "usage_lines", "series_id track_id since longest_wait base rate", lines)
}

func (u *pastUsage) finish(ctx context.Context) error {
	rows := make([][]any, len(u.series))
	for s, state := range u.series {
		u.store(state)
		rows[state.id-1] = []any{state.id, u.Cluster.ID, string(s.Kind), string(s.Tenant), s.Queue, s.User, s.Pool, string(s.Resource), s.Model, s.Estimated}
	}
	if err := u.flush(ctx); err != nil {
		return err
	}
	if err := u.copy(ctx, "usage_series", "id cluster_id kind tenant_path queue user_name pool resource model estimated", rows); err != nil {
		return err
	}
	_, err := u.pool.Exec(ctx, "SELECT setval(pg_get_serial_sequence('usage_series', 'id'), $1)", u.lastID)
	return err
}
