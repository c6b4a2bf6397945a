package report_test

import (
	"maps"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	. "github.com/allot-project/allot/internal/scenario"
)

func sampleAt(state *domain.State, after time.Duration) map[report.Series]report.Sums {
	return maps.Collect(report.NewSample(state, report.Bucket{Start: Epoch.Add(after), Step: time.Minute}).Sums)
}

func gpuSeries(queue string) report.Series {
	return report.Series{Kind: report.SeriesAllotment, Tenant: "root/", Queue: queue, Pool: "default", Resource: domain.GPU}
}

func physicalCards(name string, cards domain.Amount) Step {
	return func(s *Scenario) {
		for i := range s.Inventory.Nodes {
			if s.Inventory.Nodes[i].Name == name {
				s.Inventory.Nodes[i].GPU.Cards = cards
			}
		}
	}
}

func TestASampleCountsEachCardOnce(t *testing.T) {
	const small, large = "nvidia.com/mig-1g.10gb", "nvidia.com/mig-3g.40gb"
	mig := Steps{Node("n3", "model=A100 has.gpu=1 has."+small+"=4 has."+large+"=1"), physicalCards("n3", 2)}
	tests := map[string]struct {
		nodes Steps
		job   domain.Amounts
		want  map[string]domain.Amount
	}{
		"whole cards": {Steps{Node("n1", "model=A100"), Node("n2", "model=A100")}, domain.Amounts{domain.GPU: 3}, map[string]domain.Amount{"A100": 3e6}},
		"mixed models, as they are used": {
			Steps{Node("n1", "model=A100 used.gpu=3"), Node("n2", "model=H100 used.gpu=1")}, domain.Amounts{domain.GPU: 2}, map[string]domain.Amount{"A100?": 1.5e6, "H100?": 0.5e6},
		},
		"mixed models, while the nodes read idle": {
			Steps{Node("n1", "model=A100"), Node("n2", "model=H100")}, domain.Amounts{domain.GPU: 1}, map[string]domain.Amount{"A100?": 0.5e6, "H100?": 0.5e6},
		},
		"a quarter of a shared card": {
			Steps{Node("n3", "model=T4 has.gpu=0 has.shared_gpu=32Gi"), physicalCards("n3", 2)}, domain.Amounts{domain.SharedGPU: 4 * domain.SharedGiB}, map[string]domain.Amount{"T4": 0.25e6},
		},
		"three sevenths of a card": {mig, domain.Amounts{large: 1}, map[string]domain.Amount{"A100": 428_571}},
		"all slices of a card":     {mig, domain.Amounts{large: 1, small: 4}, map[string]domain.Amount{"A100": 1e6}},
		"no GPU":                   {nil, domain.Amounts{domain.CPU: domain.Core}, nil},
	}
	for name, test := range tests {
		got := map[string]domain.Amount{}
		job := domain.Job{Queue: "q", Started: Epoch, Charged: map[string]domain.Amounts{"default": test.job}}
		job.Placed = []domain.Placed{{Pool: "default", Pods: 1, Requests: test.job}}
		for series, sums := range sampleAt(Given(append(test.nodes, Queue("q", ""))...).WithJobs([]domain.Job{job}), time.Hour) {
			if series.Kind == report.SeriesCards {
				got[series.Model+map[bool]string{true: "?"}[series.Estimated]] = sums.Used
			}
		}
		Equal(t, name, got, test.want)
	}
}

func TestOnlyWaitingForOthersIsStarving(t *testing.T) {
	tests := map[string]struct {
		change       Step
		after        time.Duration
		needed, idle domain.Amount
	}{
		"others hold the pool":    {Queue("q", ""), time.Hour, 5, 0},
		"it has only just come":   {Queue("q", ""), 5 * time.Minute, 0, 0},
		"the queue's maximum":     {Queue("q", "max.gpu=4"), time.Hour, 0, 0},
		"the user's cap":          {Policy("q", "ann", "max.gpu=4"), time.Hour, 0, 0},
		"the user's applications": {Policy("q", "ann", "max_applications=1"), time.Hour, 0, 0},
		"the queue is held":       {EditQueue("q", func(q *domain.Queue) { q.State = domain.QueueHeld }), time.Hour, 0, 0},
		"the job is paused":       {func(s *Scenario) { s.Jobs[1].Paused = true }, time.Hour, 0, 3},
	}
	for name, test := range tests {
		state := Given(Queue("q", "min.gpu=4 users=ann"), Running("q", "user=ann gpu=1"), Waiting("q", "user=ann gpu=4"), test.change)
		sums := sampleAt(state, test.after)[gpuSeries("q")]
		Equal(t, name, []domain.Amount{sums.Starved, sums.Needed, sums.Idle}, []domain.Amount{min(test.needed, 1), test.needed, test.idle})
	}
}

func TestAStartIsCountedByOneSample(t *testing.T) {
	state := Given(Queue("q", ""), Running("q", "user=ann gpu=1"), func(s *Scenario) { s.Jobs[0].Started = Epoch.Add(90 * time.Second) })
	var total report.Sums
	for minute := range 5 {
		total = total.Plus(sampleAt(state, time.Duration(minute)*time.Minute)[report.Series{Kind: report.SeriesWaits, Tenant: "root/", Queue: "q", User: "ann"}])
	}
	Equal(t, "sums", total, report.Sums{Minutes: 1, Starts: 1, Waited: 90, LongestWait: 90})
}

func TestOnlyAClusterInSyncIsObserved(t *testing.T) {
	live, now := domain.SourceKubeconfig, time.Now()
	Equal(t, "in sync", domain.Cluster{Source: live, SyncedAt: now}.Observed(), true)
	for name, cluster := range map[string]domain.Cluster{
		"planning only":   {Source: domain.SourceFile, SyncedAt: now},
		"never read":      {Source: live},
		"unreachable":     {Source: live, SyncedAt: now, SyncError: "refused"},
		"stale":           {Source: live, SyncedAt: now.Add(-time.Hour)},
		"jobs unreadable": {Source: live, SyncedAt: now, Report: domain.ApplyReport{JobsUnread: "forbidden"}},
	} {
		Equal(t, name, cluster.Observed(), false)
	}
}

func TestPeriods(t *testing.T) {
	now := time.Date(2026, time.March, 31, 12, 34, 56, 0, time.UTC)
	for choice, want := range map[report.PeriodChoice]string{
		{Preset: "1h"}:                         "03-31 11:34, 03-31 12:34",
		{Preset: "24h"}:                        "03-30 12:30, 03-31 12:34",
		{Preset: "month"}:                      "03-01 00:00, 03-31 12:34",
		{Preset: "last-month"}:                 "02-01 00:00, 03-01 00:00",
		{From: "2026-03-10", To: "2026-03-10"}: "03-10 00:00, 03-11 00:00",
		{From: "2026-03-10 09:15", To: "2026-03-10T09:45"}: "03-10 09:00, 03-10 10:00",
		{From: "2026-01-10 09:15", To: "9999-12-31"}:       "01-10 00:00, 03-31 12:34",
		{From: "2026-03-31 12:01"}:                         "03-31 12:01, 03-31 12:34",
		{From: "2026-04-01"}:                               "From must be in the past. It is now 2026-03-31 12:34 UTC.",
		{From: "2026-03-10", To: "2026-03-09"}:             "To must be after From.",
		{From: "0001-01-01"}:                               "A period can have at most 800 days, which is as long as usage is kept.",
		{From: "2026-02-30"}:                               "From must be a date such as 2026-03-31, or a time such as 2026-03-31 18:00.",
	} {
		p, err := choice.Period(report.History{}, domain.Calendar{}, now)
		got := p.From.Format("01-02 15:04, ") + p.To.Format("01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		Equal(t, choice.Preset+choice.From, got, want)
	}
}

func TestAnyPeriodIsCutOnlyWhereTotalsAreKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minutes := func(label string, least, most int) time.Duration {
			return time.Duration(rapid.IntRange(least, most).Draw(t, label)) * time.Minute
		}
		now := Epoch.Add(minutes("now", 0, 1440))
		from := now.Add(-minutes("age", 1, 799*1440))
		choice := report.PeriodChoice{From: from.Format("2006-01-02 15:04"), To: from.Add(minutes("length", 1, 799*1440)).Format("2006-01-02 15:04")}
		history := report.History{Closed: now}
		p := Must(choice.Period(history, domain.Calendar{}, now))
		width := p.PointWidth(history, now)
		parts := p.Split(width)
		for _, part := range parts {
			if !history.Known(part.From, now).Equal(part.From) || !history.Known(part.To, now).Equal(part.To) {
				t.Fatalf("the totals at the ends of %v are not kept", part)
			}
		}
		if p.From.After(from) || len(parts) > 201 {
			t.Fatalf("%v has %d points of %v", p, len(parts), width)
		}
	})
}

func TestOnlyPodsOnNodesAreCharged(t *testing.T) {
	type figures struct{ used, unplaced domain.Amount }
	tests := map[string]struct {
		pods  Step
		queue figures
		cards map[string]figures
	}{
		"each by its node's model": {PodsOn(2, "n1", "n2"), figures{4, 0}, map[string]figures{"A100": {2e6, 0}, "H100": {2e6, 0}}},
		"one of two has a node":    {PodsOn(0, "n2"), figures{2, 2}, map[string]figures{"H100": {2e6, 0}, "A100?": {0, 1e6}, "H100?": {0, 1e6}}},
		"none has a node":          {PodsOn(0), figures{0, 4}, map[string]figures{"A100?": {0, 2e6}, "H100?": {0, 2e6}}},
		"their node is gone":       {PodsOn(2, "gone", "gone"), figures{4, 0}, map[string]figures{"A100?": {2e6, 0}, "H100?": {2e6, 0}}},
		"their node is in another pool now": {
			func(s *Scenario) { s.Jobs[0].Placed[0].Node, s.Jobs[0].Placed[0].Pool = "n1", "other" }, figures{}, map[string]figures{"A100": {4e6, 0}},
		},
	}
	for name, test := range tests {
		sample := sampleAt(Given(Node("n1", "model=A100"), Node("n2", "model=H100"), Queue("q", ""), Running("q", "gpu=2 pods=2"), test.pods), time.Hour)
		cards := map[string]figures{}
		for series, sums := range sample {
			if series.Kind == report.SeriesCards {
				cards[series.Model+map[bool]string{true: "?"}[series.Estimated]] = figures{sums.Used, sums.Unplaced}
			}
		}
		assert.Equal(t, test.cards, cards, name)
		for _, series := range []report.Series{gpuSeries("q"), gpuSeries("")} {
			assert.Equal(t, test.queue, figures{sample[series].Used, sample[series].Unplaced}, name)
		}
	}
}

func TestAWaitLastsUntilAPodHasANode(t *testing.T) {
	waits := report.Series{Kind: report.SeriesWaits, Tenant: "root/", Queue: "q"}
	admitted := Steps{Queue("q", ""), Running("q", "gpu=1")}
	assert.Equal(t, report.Sums{Minutes: 1, Waiting: 1}, sampleAt(Given(append(admitted, PodsOn(0))...), time.Minute)[waits])

	placed := Given(append(admitted, func(s *Scenario) { s.Jobs[0].PlacedAt = Epoch.Add(150 * time.Second) })...)
	assert.Zero(t, sampleAt(placed, time.Minute)[waits], "its admission is no start")
	assert.Equal(t, report.Sums{Minutes: 1, Starts: 1, Waited: 150, LongestWait: 150}, sampleAt(placed, 3*time.Minute)[waits])
}

func TestAMeanHasDecimalsOnlyWhereTheyMatter(t *testing.T) {
	for value, want := range map[string]string{
		"0": "0", "0.000001": "<0.01", "0.004999": "<0.01", "0.005": "0.01", "0.1": "0.1", "3.334999": "3.33", "9.995": "10",
		"10.04": "10", "10.05": "10.1", "100": "100", "999.95": "1,000", "1000.499": "1,000", "1234567.5": "1,234,568",
	} {
		assert.Equal(t, want, report.FormatMean(decimal.RequireFromString(value)), value)
	}
}
