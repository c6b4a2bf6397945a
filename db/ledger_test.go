package db_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/scenario"
	"github.com/allot-project/allot/internal/secret"
)

// books is a cluster with the queues a and b, whose ledger is on probation until the test lets it close months.
type books struct {
	t     testing.TB
	store *db.Store
	pool  *pgxpool.Pool
	// month is three months back, and start its beginning in UTC.
	month domain.Date
	start time.Time
}

func newBooks(t testing.TB) *books {
	t.Helper()
	url := dbtest.URL(t)
	b := &books{t: t, month: domain.Calendar{}.Date(time.Now()).FirstOfMonth().Plus(-3, 0)}
	b.start, b.pool = b.month.Time(), scenario.Must(pgxpool.New(t.Context(), url))
	b.store = scenario.Must(db.Open(t.Context(), db.Config{URL: url, Key: secret.Generate(), Schedulers: schedulers.All()}))
	t.Cleanup(b.pool.Close)
	t.Cleanup(b.store.Close)
	require.NoError(t, b.store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceInCluster}))
	inventory := scenario.Given(scenario.Node("n1", "model=H100"), scenario.Node("n2", "model=H100")).Inventory
	inventory.Components = append(inventory.Components, domain.Component{Kind: domain.JobScheduler, Name: b.state().Cluster.Scheduler.Name})
	require.NoError(t, b.store.SaveInventory(t.Context(), b.state().Cluster, domain.Inventory{}, inventory))
	b.edit(scenario.Tenant("team", "min.gpu=4"), scenario.Queue("a", "tenant=team min.gpu=4 reserved.gpu=2"), scenario.Queue("b", ""))
	b.terms(b.start)
	b.exec(`UPDATE ledgers SET began = now()`)
	require.NoError(t, b.store.ConfirmJobs(t.Context(), b.state()))
	return b
}

func (b *books) state() *domain.State { return scenario.Must(b.store.State(b.t.Context(), "lab")) }

func (b *books) exec(sql string, args ...any) {
	_, err := b.pool.Exec(b.t.Context(), sql, args...)
	require.NoError(b.t, err)
}

func (b *books) edit(steps ...scenario.Step) {
	_, err := b.store.Change(b.t.Context(), db.Edit{Cluster: "lab", By: domain.User{Name: "admin", Role: domain.RoleAdmin}, Summary: "Edit",
		Apply: func(plan domain.Plan, _ *domain.State) error {
			for _, step := range steps {
				step(&scenario.Scenario{Plan: plan})
			}
			return nil
		}})
	require.NoError(b.t, err)
}

func zone(name string) scenario.Step {
	return func(s *scenario.Scenario) { s.Plan.Billing.Zone = name }
}

func gpuPrice(from domain.Date, price string) scenario.Step {
	return func(s *scenario.Scenario) {
		s.Plan.Billing.Currency, s.Plan.Billing.Prices[from] = "EUR", domain.PriceList{"gpu/H100": scenario.Must(domain.ParsePrice(price))}
	}
}

func (b *books) terms(at time.Time) {
	require.NoError(b.t, b.store.RecordTerms(b.t.Context(), b.state().Cluster, ledger.TermsOf(b.state(), true), at))
}

func (b *books) settle() {
	require.NoError(b.t, b.store.SettleLedger(b.t.Context(), b.state().Cluster))
}

// close ends the probation, and settles.
func (b *books) close() {
	b.exec(`UPDATE ledgers SET began = $1`, b.start)
	b.settle()
}

func gpuJob(id, queue, user string, gpus domain.Amount, from time.Time) domain.Job {
	requests := domain.Amounts{domain.GPU: gpus}
	return domain.Job{
		ID: id, Name: id, Queue: queue, User: user, Pods: 1, Requests: requests, Submitted: from, Started: from,
		Placed: []domain.Placed{{Node: "n1", Pool: domain.DefaultPool, Pods: 1, Requests: requests}},
	}
}

func (b *books) ran(job domain.Job, length time.Duration) {
	exit := domain.Exit{Job: job, At: job.Started.Add(length), Outcome: domain.Succeeded}
	require.NoError(b.t, b.store.RecordExits(b.t.Context(), b.state(), []domain.Exit{exit}))
}

func (b *books) statement(month domain.Date) ledger.Statement {
	return scenario.Must(b.store.Statement(b.t.Context(), b.state(), month, time.Now()))
}

// gpuHours reads as "guaranteed borrowed idle", by "queue/user".
func gpuHours(s ledger.Statement) map[string]string {
	sums, hours := map[string]ledger.Times{}, map[string]string{}
	for _, line := range s.Lines {
		if who := line.Queue + "/" + line.User; line.Billable.IsGPU() {
			sums[who] = sums[who].Plus(line.Times)
			hours[who] = fmt.Sprint(sums[who].Guaranteed.Hours(4), sums[who].Borrowed.Hours(4), sums[who].Idle.Hours(4))
		}
	}
	return hours
}

// used adds up all statements, and expects budgets to be told the same of each month.
func (b *books) used() (total domain.HeldTime) {
	state, now := b.state(), time.Now()
	months, err := b.store.StatementMonths(b.t.Context(), state, now)
	require.NoError(b.t, err)
	var reached time.Time
	for _, month := range months.All {
		s := scenario.Must(b.store.Statement(b.t.Context(), state, month, now))
		require.True(b.t, reached.IsZero() || reached.Equal(s.From), "%s begins where the month before it ended", month)
		reached = s.Until
		stated, budgeted := map[ledger.Account]domain.HeldTime{}, map[ledger.Account]domain.HeldTime{}
		for _, line := range s.Lines {
			if line.Used() > 0 {
				stated[line.Account] += line.Used()
				total += line.Used()
			}
		}
		calendar := state.Plan.Calendar()
		for _, use := range scenario.Must(b.store.GPUTime(b.t.Context(), state, ledger.UseQuery{Period: calendar.Month(calendar.Start(month)), ByDay: true}, now)) {
			budgeted[use.Account] += use.Time
		}
		require.Equal(b.t, stated, budgeted, month)
	}
	return total
}

func TestAStatementTellsTheKindsOfHoursApart(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.ran(gpuJob("1", "a", "ann", 6, b.start), 10*time.Hour)
	b.ran(gpuJob("2", "a", "bob", 2, b.start.Add(5*time.Hour)), 10*time.Hour)
	b.ran(gpuJob("3", "b", "bob", 1, b.start), 90*time.Minute)
	b.edit(scenario.Queue("a", "reserved.gpu=0"))
	b.terms(b.start.Add(20 * time.Hour))

	want := map[string]string{"a/ann": "35 25 0", "a/bob": "15 5 0", "a/": "0 0 10", "b/bob": "0 1.5 0"}
	assert.Equal(t, want, gpuHours(b.statement(b.month)), "from the steps")
	b.settle()
	assert.Equal(t, want, gpuHours(b.statement(b.month)), "from the stored days")
	b.close()
	assert.Equal(t, want, gpuHours(b.statement(b.month)), "once it has closed")
}

func TestAClosedMonthNeverChanges(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.edit(gpuPrice(b.month, "2"), gpuPrice(b.month.Plus(0, 1), "3"))
	b.ran(gpuJob("1", "b", "ann", 1, b.start.Add(23*time.Hour)), 3*time.Hour)
	b.settle()
	require.False(t, b.statement(b.month).Closed(), "a new cluster is on probation")
	b.close()
	closed := b.statement(b.month)
	require.True(t, closed.Closed())
	byPrice := map[string]string{}
	for _, line := range domain.Keep(closed.Lines, func(l ledger.Line) bool { return l.User == "ann" }) {
		byPrice[line.Price.String()] = line.Used().Hours(2).String()
	}
	assert.Equal(t, map[string]string{"2": "1", "3": "2"}, byPrice)
	used := b.used()

	b.edit(gpuPrice(b.month, "9"), zone("Pacific/Kiritimati"), scenario.Queue("b", "tenant=team"))
	b.ran(gpuJob("late", "b", "bob", 8, b.start), time.Hour)
	b.settle()
	require.NoError(t, b.store.PruneJobRecords(t.Context(), b.state().Cluster, time.Now()))
	other := scenario.Must(db.Open(t.Context(), db.Config{URL: b.pool.Config().ConnString(), Key: secret.Generate(), Schedulers: schedulers.All()}))
	defer other.Close()
	assert.Equal(t, closed, scenario.Must(other.Statement(t.Context(), b.state(), b.month, time.Now())))
	assert.Equal(t, used, b.used())
}

// Jobs are told of in any order and amended, while the zone changes and days are stored and months close.
func TestNoHourIsLostOrCountedTwice(t *testing.T) {
	t.Parallel()
	b, random := newBooks(t), rand.New(rand.NewPCG(15, 1))
	zones := []string{"", "Pacific/Kiritimati", "Etc/GMT+12", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"}
	var want domain.HeldTime
	open := b.start
	for round := range 24 {
		for i := range 3 {
			gpus, room := domain.Amount(1+random.IntN(8)), time.Since(open).Truncate(time.Second)
			from := open.Add(time.Duration(random.Int64N(int64(room / 2))).Truncate(time.Second))
			if i == 0 { // where a change of zone moves the most
				from = open
			}
			job, length := gpuJob(fmt.Sprint(round, "-", i), "a", fmt.Sprint("user", i), gpus, from), time.Duration(random.Int64N(int64(room/2))).Truncate(time.Second)
			b.ran(job, length/3)
			if i == 1 {
				b.settle()
			}
			b.ran(job, length)
			want += domain.HeldFor(gpus*domain.HeldUnit, length)
		}
		b.edit(zone(zones[random.IntN(len(zones))]))
		require.Equal(t, want, b.used(), "round %d, before it is settled", round)
		if round == 11 {
			b.close()
			months, err := b.store.StatementMonths(t.Context(), b.state(), time.Now())
			require.NoError(t, err)
			open = b.statement(months.FirstOpen.Plus(-1, 0)).Until
			b.exec(`UPDATE ledgers SET began = now()`)
		}
		b.settle()
		require.Equal(t, want, b.used(), "round %d", round)
	}
}

func TestARunningJobCountsWhileSomeoneWatches(t *testing.T) {
	t.Parallel()
	b, now := newBooks(t), time.Now().Truncate(time.Second)
	require.NoError(t, b.store.SaveJobs(t.Context(), b.state().Cluster, []domain.Job{gpuJob("1", "a", "ann", 2, now.Add(-10*time.Hour))}))
	b.settle()
	hours := func(account ledger.Account, at time.Time) string {
		var sum domain.HeldTime
		period := domain.Interval{From: b.start, Until: domain.Calendar{}.Month(at).Until}
		for _, use := range scenario.Must(b.store.GPUTime(t.Context(), b.state(), ledger.UseQuery{Period: period, Account: account}, at)) {
			sum += use.Time
		}
		return sum.Hours(1).String()
	}
	assert.Equal(t, "20", hours(ledger.Account{Tenant: "root/team/", User: "ann"}, now))
	assert.Equal(t, "0", hours(ledger.Account{Queue: "b"}, now))
	assert.Equal(t, "20", hours(ledger.Account{}, now.Add(5*time.Hour)), "nobody has seen it since")

	// Allot was away for the last four hours, in which the job left.
	away := now.Add(-4 * time.Hour)
	b.exec(`UPDATE job_clocks SET confirmed_at = $1`, away)
	require.NoError(t, b.store.SaveJobs(t.Context(), b.state().Cluster, nil))
	b.settle()
	assert.Equal(t, "12", hours(ledger.Account{}, time.Now()))
	s := b.statement(domain.Calendar{}.Date(away).FirstOfMonth())
	assert.Equal(t, []ledger.Gone{{Account: ledger.Account{Tenant: "root/team/", Queue: "a", User: "ann"}, Jobs: 1}}, s.Gone)
	require.Len(t, s.Unseen, 1)
	assert.True(t, away.Equal(s.Unseen[0].From))
}

func TestRecordsFromBeforeTheLedgerAreBookedOnce(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.ran(gpuJob("1", "b", "ann", 2, b.start), time.Hour)
	b.exec(`DELETE FROM ledgers; UPDATE job_parts SET booked = false`)
	b.settle()
	b.settle()
	assert.Equal(t, 2*domain.HeldHour, b.used())
}
