package db_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/secret"
)

var usageSeeds = flag.Uint64("usage.seeds", 3, "how many random histories of usage to check")

// replica is another process on the same database.
func (b *books) replica() *db.Store {
	store := scenario.Must(db.Open(b.t.Context(), db.Config{URL: b.pool.Config().ConnString(), Key: secret.Generate(), Schedulers: schedulers.All()}))
	b.t.Cleanup(store.Close)
	return store
}

// usageWalk keeps every minute of every series whole, beside the stores.
type usageWalk struct {
	*books
	*rand.Rand
	stores      []*db.Store
	jobs        []domain.Job
	now, closed time.Time
	minutes     map[time.Time]map[report.Series]report.Sums
}

func (w *usageWalk) changeJobs() {
	job := gpuJob(fmt.Sprint(w.Uint64()), []string{"a", "b"}[w.IntN(2)], []string{"ann", "bob", ""}[w.IntN(3)], domain.Amount(1+w.IntN(3)), w.now.Add(-30*time.Second))
	job.Submitted = job.Started.Add(-time.Duration(w.IntN(3000)) * time.Second)
	switch w.IntN(4) {
	case 0:
		job.Started, job.Placed = time.Time{}, nil
	case 1:
		job.Placed, job.Charged = nil, map[string]domain.Amounts{domain.DefaultPool: job.Requests}
	}
	w.jobs = append(slices.DeleteFunc(slices.Clone(w.jobs), func(domain.Job) bool { return w.IntN(4) == 0 }), job)
}

func (w *usageWalk) sampledIn(from, to time.Time) (minutes []time.Time) {
	return domain.Keep(slices.Collect(maps.Keys(w.minutes)), func(at time.Time) bool { return !at.Before(from) && at.Before(to) })
}

// sample does what a worker does for some minutes.
func (w *usageWalk) sample(minutes int) {
	state := w.state()
	for range minutes {
		if w.IntN(3) == 0 {
			w.changeJobs()
		}
		store, sample := w.stores[w.IntN(4)/3], report.NewSample(state.WithJobs(w.jobs), report.Bucket{Start: w.now, Step: time.Minute})
		require.NoError(w.t, store.RewindUsage(w.t.Context(), state.Cluster, w.now))
		require.NoError(w.t, store.RecordUsage(w.t.Context(), state.Cluster, sample))
		if w.closed.Sub(w.now) > report.Day && len(w.sampledIn(w.now, w.now.Add(report.Day))) == 0 {
			w.closed = w.now
		}
		if w.minutes[w.now] == nil && !w.now.Before(w.closed) {
			w.minutes[w.now] = maps.Collect(sample.Sums)
		}
		w.now = w.now.Add(time.Minute)
		w.closed = domain.Later(w.closed, w.now)
	}
}

func (w *usageWalk) step() {
	switch w.IntN(10) {
	case 0, 5: // the cluster is away for days, and Allot perhaps for most of a year before that
		w.now = w.now.Add(time.Duration(w.IntN(2)) * 300 * report.Day)
		for range 1 + w.IntN(15) {
			w.now = w.now.Add(report.Day)
			require.NoError(w.t, w.store.CloseUsage(w.t.Context(), w.state().Cluster, w.now))
			w.closed = domain.Later(w.closed, w.now)
		}
	case 1: // the clock runs ahead, and is set right
		right := w.now
		w.now = w.now.Add([]time.Duration{26 * time.Hour, 70 * 365 * report.Day}[w.IntN(2)])
		w.sample(3)
		w.now = right
	case 2:
		w.stores[0] = w.replica()
		w.edit(zone([]string{"", "Asia/Kathmandu", "Europe/Berlin"}[w.IntN(3)]), gpuPrice(w.month, fmt.Sprint(1+w.IntN(1000))))
	case 3, 4:
		w.now = w.now.Add(time.Duration(w.IntN(1400)) * time.Minute)
	default:
		w.now = w.now.Add(time.Duration(w.IntN(70)) * time.Minute)
	}
	w.sample(1 + w.IntN(8))
}

func (w *usageWalk) sum(p report.Period, takes func(report.Series) bool) (total report.Sums) {
	minutes := w.sampledIn(p.From, p.To)
	for _, at := range minutes {
		for series, sums := range w.minutes[at] {
			if takes(series) {
				total = total.Plus(sums)
			}
		}
	}
	total.Minutes = domain.Amount(len(minutes))
	return total
}

func (w *usageWalk) check() {
	subjects := []struct {
		report.Filter
		path domain.TenantPath
	}{{report.Filter{}, "root/"}, {report.Filter{Tenant: "team"}, "root/team/"}, {report.Filter{Queue: "b"}, "root/"}}
	subject, presets := subjects[w.IntN(len(subjects))], report.PeriodPresets()
	subject.By = []report.Grouping{report.GroupByQueue, report.GroupByUser}[w.IntN(2)]
	choice := report.PeriodChoice{Preset: presets[w.IntN(len(presets))].Name}
	if w.IntN(4) == 0 {
		choice.From = w.now.Add(5*report.Day - report.Retention).Format(time.DateOnly)
	}
	usage, err := w.store.UsageReport(w.t.Context(), w.state(), db.UsageQuery{By: domain.User{Role: domain.RoleAdmin}, Filter: subject.Filter, Period: choice}, w.now)
	require.NoError(w.t, err)

	within := func(s report.Series) bool {
		return s.Tenant.Within(subject.path) && (subject.Queue == "" || s.Queue == subject.Queue)
	}
	figuresOf := func(path domain.TenantPath, queue string) func(report.Series) bool {
		return func(s report.Series) bool {
			return s.Kind == report.SeriesAllotment && s.Resource == domain.GPU && s.Tenant == path && s.Queue == queue ||
				s.Kind == report.SeriesWaits && within(s) && (queue == "" || s.Queue == queue)
		}
	}
	for _, point := range append(slices.Clone(usage.Points), usage.Total) {
		require.Equal(w.t, w.sum(point.Period, figuresOf(subject.path, subject.Queue)), point.Sums, "%v of %v at %v", point.Period, subject, w.now)
	}
	for _, queue := range usage.Queues {
		want := w.sum(usage.Total.Period, figuresOf(w.state().Plan.PathOf(domain.QueueHolder(queue.Queue)), queue.Queue))
		want.Minutes = queue.Minutes
		require.Equal(w.t, want, queue.Sums, queue.Queue)
	}
	cards := func(s report.Series) bool { return s.Kind == report.SeriesCards && within(s) }
	require.EqualValues(w.t, w.sum(usage.Total.Period, cards).Used, usage.CardTime())
	for _, row := range usage.Hours {
		want := w.sum(usage.Total.Period, func(s report.Series) bool {
			return cards(s) && (s.Queue == row.Queue || subject.By == report.GroupByUser && s.User == row.User)
		})
		require.Equal(w.t, []domain.Amount{want.Used, want.Unplaced}, []domain.Amount{domain.Amount(row.Time), domain.Amount(row.Unplaced)}, row.Subject)
	}
}

func TestUsageIsWhatItsMinutesAddUpTo(t *testing.T) {
	t.Parallel()
	for seed := range *usageSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b := newBooks(t)
			w := usageWalk{
				books: b, Rand: rand.New(rand.NewPCG(seed, 29)), stores: []*db.Store{b.store, b.replica()},
				now: scenario.InUTC("2026-03-10 22:50").UTC(), minutes: map[time.Time]map[report.Series]report.Sums{},
			}
			w.sample(1)
			for range 50 {
				w.step()
				w.check()
			}
		})
	}
}

func TestASampleWritesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	b, at := newBooks(t), scenario.InUTC("2026-03-10 23:40")
	jobs := []domain.Job{gpuJob("1", "a", "ann", 2, at.Add(-time.Hour))}
	// written counts the rows that a sample adds or changes.
	written := func(store *db.Store, after time.Duration) (rows int) {
		const versions = `SELECT xmin FROM usage_lines UNION ALL SELECT xmin FROM usage_series UNION ALL SELECT xmin FROM usage_spans
			UNION ALL SELECT xmin FROM usage_tracks UNION ALL SELECT xmin FROM usage_clocks`
		var before int64
		require.NoError(t, b.pool.QueryRow(t.Context(), `SELECT coalesce(max(xmin::text::bigint), 0) FROM (`+versions+`) v`).Scan(&before))
		at = at.Add(after)
		require.NoError(t, store.RecordUsage(t.Context(), b.state().Cluster, report.NewSample(b.state().WithJobs(jobs), report.Bucket{Start: at, Step: time.Minute})))
		require.NoError(t, b.pool.QueryRow(t.Context(), `SELECT count(*) FROM (`+versions+`) v WHERE xmin::text::bigint > $1`, before).Scan(&rows))
		return rows
	}
	assert.Greater(t, written(b.store, 0), 20)
	assert.Equal(t, 2, written(b.store, time.Minute), "the clock and the span")
	assert.Equal(t, 2, written(b.replica(), time.Minute), "after a restart")
	for _, after := range []time.Duration{8 * time.Minute, 10 * time.Minute, 3 * time.Hour, report.Day, report.Day} {
		assert.Equal(t, 3, written(b.store, after), "and the track, after a gap of %v that ends a bucket", after)
	}
	jobs = nil
	assert.Equal(t, 2+6, written(b.store, time.Minute), "the GPUs of ann, a, team and root, and the cards of ann and a")
}

func TestASeriesThatNeverChangesOutlastsTheRetention(t *testing.T) {
	t.Parallel()
	b, at := newBooks(t), scenario.InUTC("2024-01-01 00:00")
	state := b.state().WithJobs([]domain.Job{gpuJob("1", "a", "ann", 1, at.AddDate(0, 0, -3))})
	var samples []report.Sample
	for range 900 {
		samples, at = append(samples, report.NewSample(state, report.Bucket{Start: at, Step: report.Day})), at.Add(report.Day)
	}
	require.NoError(t, b.store.SeedUsage(t.Context(), state.Cluster, samples))
	for period, hours := range map[report.PeriodChoice]string{{Preset: "365d"}: "8760", {From: "2024-01-01", To: "2024-04-10"}: "24"} {
		usage := scenario.Must(b.store.UsageReport(t.Context(), state, db.UsageQuery{By: domain.User{Role: domain.RoleAdmin}, Period: period}, at))
		assert.Equal(t, hours, usage.CardTime().Hours().String(), period)
	}
}
