package ledger_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	. "github.com/allot-project/allot/internal/scenario"
)

func hour(n int) time.Time { return Epoch.Add(time.Duration(n) * time.Hour) }

func termsOf(s *domain.State, from, until int) (dated []ledger.DatedTerms) {
	for _, terms := range ledger.TermsOf(s, true) {
		dated = append(dated, ledger.DatedTerms{Interval: domain.Interval{From: hour(from), Until: hour(until)}, Terms: terms})
	}
	return dated
}

// tally holds some GPUs in the queue a for ten hours, and tells the GPU-hours as "guaranteed borrowed idle".
func tally(t ledger.Tally, gpus int64) map[string]string {
	holding := ledger.Holding{Account: ledger.Account{Tenant: "root/last/", Queue: "a", User: "ann"}, Pool: "default", Resource: domain.GPU, Billable: "gpu"}
	t.At, t.Held = Epoch, map[ledger.Holding]int64{holding: gpus * int64(domain.HeldUnit)}
	hours := map[string]string{}
	for c, times := range t.Advance(hour(10), nil) {
		if c.Billable.IsGPU() {
			hours[fmt.Sprint(c.Tenant, c.Queue, " ", c.User, c.Billable[3:])] = fmt.Sprint(times.Guaranteed.Hours(2), times.Borrowed.Hours(2), times.Idle.Hours(2))
		}
	}
	return hours
}

func TestWhatAReserveIsChargedFor(t *testing.T) {
	team := Given(Tenant("team", "min.gpu=8 reserved.gpu=8"), Queue("a", "tenant=team min.gpu=2 reserved.gpu=2"), Queue("b", "tenant=team min.gpu=1 reserved.gpu=1"))
	assert.Equal(t, map[string]string{"root/team/a ann": "20 20 0", "root/team/b ": "0 0 10", "root/team/ ": "0 0 30"},
		tally(ledger.Tally{Terms: termsOf(team, 0, 10)}, 4), "a tenant's reserve is used by whoever borrows within it")
	assert.Equal(t, map[string]string{"root/team/a ann": "20 20 0", "root/team/b ": "0 0 6", "root/team/ ": "0 0 18"},
		tally(ledger.Tally{Terms: termsOf(team, 0, 10), Unseen: []domain.Interval{{From: hour(1), Until: hour(5)}}}, 4), "nothing is idle while nobody watches")

	mixed := Given(Node("n1", "model=H100"), Node("n2", "model=T4 used.gpu=8"), Queue("a", "min.gpu=4 reserved.gpu=4"))
	assert.Equal(t, map[string]string{"root/a ann": "10 0 0", "root/a /H100": "0 0 15", "root/a /T4": "0 0 15"},
		tally(ledger.Tally{Terms: termsOf(mixed, 0, 10)}, 1), "the models of a pool share it as they are installed")
	assert.Empty(t, ledger.TermsOf(mixed, false)["queue/a"].Promises[0].Reserved, "a reserve that nothing keeps is not charged")
}

func TestHoursStayWhereTheQueueStoodThen(t *testing.T) {
	before, after := Given(Queue("a", "min.gpu=4")), Given(Tenant("last", "min.gpu=1"), Queue("a", "tenant=last min.gpu=1"))
	assert.Equal(t, map[string]string{"root/a ann": "8 0 0", "root/last/a ann": "6 6 0"},
		tally(ledger.Tally{Terms: append(termsOf(before, 0, 4), termsOf(after, 4, 10)...)}, 2))
}

func accessOf(name string) domain.Access {
	plan := Given(Tenant("top", ""), Tenant("team", "parent=top admins=bob"), Queue("ours", "tenant=team users=ann")).Plan
	return domain.NewAccess(domain.User{Name: name, Role: Roles[name]}, plan)
}

func readCSV(t *testing.T, v ledger.View) (rows []map[string]string) {
	var file strings.Builder
	require.NoError(t, v.WriteCSV(&file))
	records := Must(csv.NewReader(strings.NewReader(file.String())).ReadAll())
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEveryGroupingAddsUpToTheSameTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 2))
	someTime := func() domain.HeldTime { return domain.HeldTime(random.Int64N(int64(3 * domain.HeldHour))) }
	var entries []ledger.Entry
	for range 500 {
		account := ledger.Account{
			Tenant: []domain.TenantPath{"root/", "root/top/", "root/top/team/"}[random.IntN(3)], Queue: fmt.Sprint("q", random.IntN(7)), User: fmt.Sprint("u", random.IntN(9)),
		}
		entries = append(entries, ledger.Entry{
			Day: domain.Date("2026-01-01").Plus(0, random.IntN(31)), Times: ledger.Times{Guaranteed: someTime(), Borrowed: someTime(), Idle: someTime()},
			Charge: ledger.Charge{Account: account, Billable: []domain.Billable{"gpu/H100", "gpu/T4", "cpu", "memory"}[random.IntN(4)]},
		})
	}
	s := ledger.Statement{Decimals: 2, Lines: ledger.Price(domain.Prices{"2026-01-03": {"gpu": 2_333_333, "cpu": 31_611}, "2026-01-20": {"gpu/T4": 1}}, entries)}
	for _, by := range ledger.Groupings(accessOf("admin")) {
		v := s.View(accessOf("admin"), ledger.Ask{By: by})
		for column, want := range map[string]decimal.Decimal{
			"cost": v.Money(v.Total.Cost.Total()), "cost_borrowed": v.Money(v.Total.Cost.Borrowed), "gpu_hours_guaranteed": ledger.Hours(v.Total.GPU.Guaranteed),
			"gpu_hours_reserved_idle": ledger.Hours(v.Total.GPU.Idle), "gib_hours_borrowed": ledger.Hours(v.Total.Memory.Borrowed),
		} {
			var sum decimal.Decimal
			for _, row := range readCSV(t, v) {
				sum = sum.Add(decimal.RequireFromString("0" + row[column]))
			}
			assert.True(t, want.IsPositive() && want.Equal(sum), "%s by %s: %s, not %s", column, by, sum, want)
		}
		if by == ledger.ByTenant {
			assert.Equal(t, v.Total.Cost.Total(), v.Rows[0].Cost.Total()+v.Rows[0].Below, "the root with its sub-tenants")
		}
	}
}

func TestEachReaderGetsTheirOwnLines(t *testing.T) {
	line := func(tenant domain.TenantPath, queue, user string, b domain.Billable, rate ledger.Rate) ledger.Line {
		return ledger.Line{
			Charge: ledger.Charge{Account: ledger.Account{Tenant: tenant, Queue: queue, User: user}, Billable: b}, Rate: rate, Times: ledger.Times{Borrowed: domain.HeldHour / 2},
		}
	}
	s := ledger.Statement{Decimals: 2, Gone: []ledger.Gone{{Account: ledger.Account{Tenant: "root/", Queue: "theirs", User: "eve"}, Jobs: 2}}, Lines: []ledger.Line{
		line("root/top/team/", "ours", "ann", "gpu/H100", ledger.Rate{Price: 2_010_000, Priced: true}),
		line("root/top/team/", "ours", "=1+1;cmd", "gpu/H100", ledger.Rate{Priced: true}),
		line("root/", "theirs", "ann", "gpu/T4", ledger.Rate{}),
	}}
	for reader, want := range map[string][]string{
		"admin": {"root/top/team|ours|ann|1.01|gone, unpriced", "root/top/team|ours|'=1+1,cmd|0.00|gone, unpriced", "root|theirs|ann||gone, unpriced"},
		"bob":   {"team|ours|ann|1.01|", "team|ours|'=1+1,cmd|0.00|"},
		"ann":   {"|ours|ann|1.01|unpriced", "||ann||unpriced"},
	} {
		var got []string
		for _, row := range readCSV(t, s.View(accessOf(reader), ledger.Ask{By: ledger.ByLine})) {
			got = append(got, strings.Join([]string{row["tenant"], row["queue"], row["user"], row["cost"], row["gaps"]}, "|"))
		}
		assert.Equal(t, want, got, reader)
	}
	assert.Empty(t, s.View(accessOf("bob"), ledger.Ask{By: ledger.ByLine, Tenant: "top"}).Rows, "a filter tells nothing of the tenants above")
	assert.Empty(t, s.View(accessOf("ann"), ledger.Ask{By: ledger.ByLine, Queue: "theirs"}).Rows, "nor of a queue that the reader cannot see")
}

func TestWhenAMonthCloses(t *testing.T) {
	end := InUTC("2026-02-01 00:00")
	closes := func(seen, watched time.Duration) bool {
		return ledger.Book{SettledIn: "UTC", Opens: Epoch, Settled: end, Seen: end.Add(seen), Told: end, Watched: end.Add(watched)}.Closes(true)
	}
	assert.False(t, closes(59*time.Minute, -48*time.Hour), "late news may still come")
	assert.True(t, closes(time.Hour, -48*time.Hour))
	assert.False(t, closes(100*time.Hour, 99*time.Hour), "Allot has only just come back, or its clock has leapt")

	book := ledger.Book{SettledIn: "UTC", Opens: Epoch, Settled: end, Seen: end.Add(time.Hour), Told: end, Began: end.Add(-48 * time.Hour)}
	assert.Equal(t, []bool{true, false}, []bool{book.Closes(true), book.Closes(false)}, "a new ledger waits for its prices")
	book.Told = end.Add(-time.Minute)
	assert.False(t, book.Closes(true), "the cluster has not told of all its exits")
}
