package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/scenario"
)

func TestARecentStatementIsItsReadersOwnAndFollowsTheMinuteAndThePlan(t *testing.T) {
	t.Parallel()
	b, now := newBooks(t), time.Now()
	read := func(user domain.User, at time.Time) ledger.Figures {
		state := b.state()
		return scenario.Must(b.store.RecentStatement(t.Context(), state, domain.NewAccess(user, state.Plan), b.month, ledger.Ask{By: ledger.ByQueue}, at)).Total
	}
	admin := domain.User{Name: "admin", Role: domain.RoleAdmin}
	b.ran(gpuJob("1", "b", "ann", 1, b.start), time.Hour)
	assert.EqualValues(t, 1_00, read(admin, now).GPU.Borrowed)

	b.ran(gpuJob("2", "b", "bob", 2, b.start), time.Hour)
	assert.EqualValues(t, 1_00, read(admin, now).GPU.Borrowed, "it is counted once a minute")
	now = now.Add(time.Minute)
	assert.EqualValues(t, 3_00, read(admin, now).GPU.Borrowed)
	assert.EqualValues(t, 2_00, read(domain.User{Name: "bob"}, now).GPU.Borrowed)

	b.edit(gpuPrice(b.month, "2"))
	assert.EqualValues(t, 6_00, read(admin, now).Cost.Borrowed)
}

func TestOneQueuesGPUTimeIsItsPartOfTheWhole(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.ran(gpuJob("1", "a", "ann", 1, b.start), 3*time.Hour)
	b.ran(gpuJob("2", "b", "ann", 2, b.start), 3*time.Hour)
	b.edit(func(s *scenario.Scenario) {
		queue := s.Plan.Queues["b"]
		queue.Tenant = "team"
		s.Plan.Queues["b"] = queue
	})
	b.terms(b.start.Add(time.Hour))
	ask := ledger.UseQuery{Period: domain.Calendar{}.Month(b.start), Account: ledger.Account{Queue: "b"}}
	want := []ledger.Use{
		{Account: ledger.Account{Tenant: "root/", Queue: "b", User: "ann"}, Time: 2 * domain.HeldHour},
		{Account: ledger.Account{Tenant: "root/team/", Queue: "b", User: "ann"}, Time: 4 * domain.HeldHour},
	}
	assert.ElementsMatch(t, want, scenario.Must(b.store.GPUTime(t.Context(), b.state(), ask, time.Now())), "from its steps")
	b.settle()
	assert.ElementsMatch(t, want, scenario.Must(b.store.GPUTime(t.Context(), b.state(), ask, time.Now())), "from its days")
}

func TestASearchTakesItsTextLiterally(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	for _, name := range []string{"a_b", "a%b", `a\b`, "axb"} {
		b.ran(gpuJob(name, "b", "ann", 1, b.start), time.Hour)
	}
	for text, want := range map[string]int{"A_B": 1, "%": 1, `\`: 1, "xb": 1, "b": 4, "": 4, "abx": 0} {
		_, total, err := b.store.SearchEndedJobs(t.Context(), b.state().Cluster, journal.Reach{Places: []domain.TenantPath{"root/"}}, journal.Search{Text: text, Limit: 10})
		assert.NoError(t, err)
		assert.Equal(t, want, total, text)
	}
}
