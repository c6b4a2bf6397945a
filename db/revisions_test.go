package db_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/scenario"
)

var revisionHours = flag.Int("revisions.hours", 365*24, "for how many hours BenchmarkRevisions switches time plans")

func (b *books) number(sql string) (n int) {
	require.NoError(b.t, b.pool.QueryRow(b.t.Context(), sql).Scan(&n))
	return n
}

func TestEveryRevisionReadsWholeThoughFewAreStoredSo(t *testing.T) {
	books := newBooks(t)
	edited := books.state().Plan.Clone()
	saved := map[int64]string{}
	for i := range 110 {
		name := fmt.Sprint("q", i/3)
		step := [...]scenario.Step{
			scenario.Queue(name, "tenant=team"), scenario.Queue("b", fmt.Sprint("quota.cpu=", i)), func(s *scenario.Scenario) { delete(s.Plan.Queues, name) },
		}[i%3]
		if i == 70 {
			step = zone("Asia/Tokyo") // which is no entry of the plan
		}
		books.edit(step)
		step(&scenario.Scenario{Plan: edited})
		saved[books.state().Cluster.Revision] = string(scenario.Must(json.Marshal(edited)))
	}
	require.Len(t, saved, 110)
	cluster := books.state().Cluster
	for number, want := range saved {
		assert.JSONEq(t, want, string(scenario.Must(json.Marshal(scenario.Must(books.store.PlanAt(t.Context(), cluster, number))))), "revision %d", number)
	}
	assert.Equal(t, 4, books.number(`SELECT count(plan) FROM revisions`))
	_, err := books.store.PlanAt(t.Context(), cluster, cluster.Revision+1)
	assert.ErrorIs(t, err, domain.ErrNotFound)
}

// BenchmarkRevisions has 1,000 queues, and time plans that change ten of them at every hour. It reports what their revisions take.
func BenchmarkRevisions(b *testing.B) {
	books, now := newBooks(b), scenario.InUTC("2026-01-05 00:00")
	var steps []scenario.Step
	for i := range 1000 {
		tenant := fmt.Sprint("tenant-", i/10)
		steps = append(steps, scenario.Tenant(tenant, ""), scenario.Queue(fmt.Sprint("queue-", i), fmt.Sprintf("tenant=%s quota.cpu=%d max.gpu=8 weight=%d", tenant, 100+i, 1+i%7)))
	}
	books.edit(steps...)
	for turn := range 12 {
		p := timed.TimePlan{Name: fmt.Sprint("turn-", turn), Schedule: timed.Schedule{Zone: time.UTC, Days: timed.Weekdays()}}
		p.Schedule.Start, p.Schedule.End = timed.TimeOfDay(120*turn), timed.TimeOfDay(120*turn+60)
		for i := range 10 {
			part := domain.Part{Holder: domain.QueueHolder(fmt.Sprint("queue-", 10*turn+i)), Pool: domain.DefaultPool}
			p.Overrides = append(p.Overrides, timed.Override{
				Setting: timed.ColumnSetting(domain.ColumnMax, part, domain.GPU), Value: timed.SettingValue{Share: domain.Share{Amount: 4}, Set: true},
			})
		}
		scenario.Must(books.store.SaveTimePlan(b.Context(), db.TimePlanEdit{Cluster: "lab", By: domain.User{Name: "admin", Role: domain.RoleAdmin}, TimePlan: p}, now))
	}
	for b.Loop() {
		for range *revisionHours {
			now = now.Add(time.Hour)
			require.NoError(b, books.store.SwitchDue(b.Context(), now))
		}
	}
	require.Greater(b, books.number(`SELECT count(*) FROM revisions`), *revisionHours)
	b.ReportMetric(float64(books.number(`SELECT pg_total_relation_size('revisions')`))/1e6, "MB")
}
