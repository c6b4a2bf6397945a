package web_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

const usagePath = "/clusters/lab/usage"

// usageDay is a whole day that is still kept by the hour.
var usageDay = time.Now().UTC().Truncate(report.Day).Add(-5 * report.Day)

// onUsageDay is the query for usageDay, with further parameters.
func onUsageDay(more string) string {
	return fmt.Sprintf("?from=%s&to=%[1]s&%s", usageDay.Format(time.DateOnly), more)
}

// sampleHours records that the jobs were there for some hours of usageDay.
func (c *console) sampleHours(from, to int, jobs ...domain.Job) {
	c.t.Helper()
	for i := range jobs {
		jobs[i].Submitted = usageDay.Add(-time.Hour)
	}
	state := c.state().WithJobs(jobs)
	for hour := from; hour < to; hour++ {
		sample := report.NewSample(state, report.Bucket{Start: usageDay.Add(time.Duration(hour) * time.Hour), Step: time.Hour})
		require.NoError(c.t, c.store.RecordUsage(c.t.Context(), state.Cluster, sample))
	}
}

// usageCSV returns the chosen columns of each row of usageDay's download.
func (c *client) usageCSV(query string, columns ...string) []string {
	c.t.Helper()
	records, err := csv.NewReader(strings.NewReader(c.page(usagePath + ".csv" + onUsageDay(query)).body)).ReadAll()
	require.NoError(c.t, err)
	var rows []string
	for _, record := range records[1:] {
		byName := map[string]string{}
		for i, name := range records[0] {
			byName[name] = record[i]
		}
		var cells []string
		for _, column := range columns {
			cells = append(cells, byName[column])
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows
}

func TestGPUHoursAddUpAndAGapIsNoZero(t *testing.T) {
	c := newTeams(t)
	assert.Contains(t, c.admin.page(usagePath).text(".empty"), "planning only")
	assert.Equal(t, []string{"|0"}, c.admin.usageCSV("", "gpu_hours", "percent_sampled"))

	jobs := []domain.Job{runningJob("a", "ours", "ann", 4), runningJob("b", "theirs", "bob", 1)}
	c.sampleHours(0, 6, jobs...)
	c.sampleHours(12, 18, jobs...)
	c.sampleHours(18, 24)

	assert.Equal(t, []string{"team|ours|48|75|sampled", "rivals|theirs|12|75|sampled"}, c.admin.usageCSV("by=queue", "tenant", "queue", "gpu_hours", "percent_sampled", "data"))
	assert.Equal(t, []string{"root|0|60", "team|48|0", "rivals|12|0"}, c.admin.usageCSV("by=tenant", "tenant", "gpu_hours", "gpu_hours_of_subtenants"))
	assert.Equal(t, []string{"ann|48", "bob|12"}, c.admin.usageCSV("by=user", "user", "gpu_hours"))
	assert.Equal(t, []string{"A100|60"}, c.admin.usageCSV("by=model", "gpu_model", "gpu_hours"))

	page := c.admin.page(usagePath + onUsageDay(""))
	assert.Contains(t, page.text(".tiles"), "3.33 guarantee 8, limit 16", "the average leaves the gap out")
	assert.Contains(t, page.text(".tiles"), "75% 6h unknown")
	assert.Contains(t, page.text(".usage-figures tbody tr:nth-child(6)"), "06:00 100% 5 8 16")
	assert.Contains(t, page.text(".usage-figures tbody tr:nth-child(7)"), "07:00 Not sampled")
	assert.Contains(t, page.text(".usage-figures tbody tr:nth-child(19)"), "19:00 100% 0 8 16")
	gap := page.Find("#use rect.gap")
	assert.Equal(t, []string{"25.00%", "25.00%"}, []string{gap.AttrOr("x", ""), gap.AttrOr("width", "")})
	assert.Equal(t, 2, strings.Count(page.Find("#use path.limit").AttrOr("d", ""), "M"), "no line crosses the gap")
}

func TestUsageKeepsToTheRoles(t *testing.T) {
	c := newTeams(t)
	c.addUsers("cy")
	c.admin.post(queuesPath+"/ours", "users=ann", "users=cy").wantSaved()
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=6", "policies.0.max_gpu=4").wantSaved()
	c.sampleHours(0, 2, runningJob("a", "ours", "ann", 3), runningJob("c", "ours", "cy", 1), runningJob("b", "theirs", "bob", 9), waitingJob("w", "ours", "cy", 1))

	ann, lead := c.signIn("ann"), c.signIn("lead")
	assert.Equal(t, []string{"|ours|ann|6"}, ann.usageCSV("by=all", "tenant", "queue", "user", "gpu_hours"))
	assert.Equal(t, []string{"team|8"}, lead.usageCSV("by=tenant", "tenant", "gpu_hours"))
	assert.Equal(t, []string{"0"}, ann.usageCSV("user=cy", "gpu_hours"))
	for _, by := range []string{"tenant", "queue", "user", "model", "all"} {
		assert.NotRegexp(t, `\b(theirs|rivals|bob|cy|team|root)\b`, ann.page(usagePath+onUsageDay("by="+by)).body)
		assert.NotRegexp(t, `\b(theirs|rivals|bob|root)\b`, lead.page(usagePath+onUsageDay("by="+by)).body)
	}
	for _, query := range []string{"queue=theirs", "tenant=rivals", "tenant=root", "queue=nowhere"} {
		ann.get(usagePath + onUsageDay(query)).want(http.StatusNotFound)
		lead.get(usagePath + ".csv" + onUsageDay(query)).want(http.StatusNotFound)
	}

	// Used, guarantee, limit and jobs waiting in the first hour.
	for _, view := range []struct {
		reader       *client
		query, wants string
	}{
		{c.admin, "pool=default", "13 8 16 1"}, {c.admin, "tenant=team", "4 8 16 1"}, {lead, "", "4 8 16 1"}, {lead, "user=cy", "1 6 4 1"},
		{ann, "", "4 6 16 0"}, {ann, "user=ann", "3 6 4 0"}, {ann, "user=cy", "0 0 0 0"}, {ann, "resource=cpu", "8 60 160 0"},
	} {
		assert.Contains(t, view.reader.page(usagePath+onUsageDay(view.query)).text(".usage-figures tbody tr:first-child"), "100% "+view.wants, view.query)
	}
	link, _ := ann.page("/my/queues").Find("a:contains('Usage')").Attr("href")
	assert.Equal(t, usagePath+"?queue=ours", link)
}

func TestHistoryStaysWithTheTenantOfADeletedQueue(t *testing.T) {
	c := newTeams(t)
	c.sampleHours(0, 2, runningJob("b", "theirs", "bob", 7))
	c.admin.post(queuesPath + "/theirs/delete").wantSaved()
	c.admin.post("/users/bob/delete").wantSaved()
	c.addQueue("theirs", "tenant=team", "users=ann")
	c.sampleHours(2, 3, runningJob("a", "theirs", "ann", 1))

	columns := []string{"tenant", "user", "gpu_hours", "moved_or_deleted"}
	old, today := "rivals|bob|14|true", "team|ann|1|false"
	assert.Equal(t, []string{old, today}, c.admin.usageCSV("by=all", columns...))
	assert.Equal(t, []string{today}, c.admin.usageCSV("by=all&queue=theirs", columns...))
	assert.Equal(t, []string{old}, c.admin.usageCSV("by=all&queue=theirs&tenant=rivals", columns...))
	assert.Equal(t, []string{today}, c.signIn("lead").usageCSV("by=all&queue=theirs", columns...))
	assert.Contains(t, c.signIn("ann").page(usagePath+onUsageDay("queue=theirs")).text(".usage-figures tbody tr:first-child"), "100% 0 0 0")
}

func TestFindingsLeadToAFormThatSaves(t *testing.T) {
	c := newTeams(t)
	c.addQueue("sleepy", "tenant=team")
	c.admin.post(defaultPool+"/queues/sleepy", "min.gpu=6", "reserved.gpu=2").wantSaved()
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=1").wantSaved()
	c.sampleHours(0, 2, runningJob("a", "ours", "ann", 1), waitingJob("w", "ours", "ann", 4), runningJob("b", "theirs", "bob", 13))
	assert.Zero(t, c.signIn("ann").page(usagePath+onUsageDay("")).Find("[data-finding]").Length())

	lead := c.signIn("lead")
	assert.Contains(t, lead.page(usagePath+onUsageDay("")).text("[data-finding='starved ours']"), "needed 5 GPUs; its minimum is 1. Its tenant has only 1 unclaimed. Raise the minimum to 2")
	for _, step := range [][2]string{{"idle sleepy", "/queues/sleepy?min.gpu=0&reserved.gpu=0"}, {"starved ours", "/queues/ours?min.gpu=5"}} {
		link := lead.page(usagePath+onUsageDay("")).Find("[data-finding='"+step[0]+"'] .button").AttrOr("href", "")
		require.Equal(t, defaultPool+step[1], link)
		form, _, _ := strings.Cut(link, "?")
		lead.post(form, lead.page(link).fields()...).wantSaved()
	}
	assert.Zero(t, lead.page(usagePath+onUsageDay("")).Find("[data-finding^=idle]").Length(), "what is mended is no longer pointed out")
}

func TestNoRaiseIsProposedWhenNothingIsUnclaimed(t *testing.T) {
	c := newTeams(t)
	c.addQueue("sleepy", "tenant=team")
	c.admin.post(defaultPool+"/queues/sleepy", "min.gpu=7").wantSaved()
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=1").wantSaved()
	c.sampleHours(0, 2, runningJob("a", "ours", "ann", 1), waitingJob("w", "ours", "ann", 4), runningJob("b", "theirs", "bob", 13))

	page := c.signIn("lead").page(usagePath + onUsageDay(""))
	assert.Contains(t, page.text("[data-finding='starved ours']"), "lower another queue's first. Modify the allocation")
	assert.Regexp(t, `/queues/ours\??$`, page.Find("[data-finding='starved ours'] .button").AttrOr("href", ""))
}

func TestABadPeriodIsRefusedAndKept(t *testing.T) {
	c := newTeams(t)
	for _, path := range []string{usagePath, usagePath + ".csv"} {
		page := c.admin.get(path+"?from=soon&to=%3Cb%3E&queue=ours").wantProblem("from", "must be a date").wantProblem("to", "must be a date")
		assert.Equal(t, "<b>", page.Find("#to").AttrOr("value", ""))
		assert.Equal(t, "ours", page.text("#queue [selected]"))
		c.admin.get(path+"?period=%00").wantProblem("period", "no period named")
	}
}

func TestUsageCSVHoldsNoFormula(t *testing.T) {
	c := newTeams(t)
	sums := map[report.Series]report.Sums{}
	sample := report.Sample{Bucket: report.Bucket{Start: usageDay, Step: time.Hour}, Sums: maps.All(sums)}
	for _, model := range []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", `"A", 100`} {
		sums[report.Series{Kind: report.SeriesCards, Tenant: "root/", Queue: "q", Model: model}] = report.Sums{Used: 1}
	}
	require.NoError(t, c.store.SeedUsage(t.Context(), c.state().Cluster, []report.Sample{sample}))
	assert.ElementsMatch(t, []string{"'=1+1", "'+1", "'-1", "'@SUM(A1)", "'=1", "a,=1", `"A", 100`}, c.admin.usageCSV("by=model", "gpu_model"))
	assert.Equal(t, []string{"demo (made up)"}, c.admin.usageCSV("", "data"))
}

func TestThinningOutKeepsTotalsExactAndStorageBounded(t *testing.T) {
	c := newTeams(t)
	state, random := c.state(), rand.New(rand.NewPCG(4, 9))
	began := time.Date(2024, time.February, 27, 23, 47, 0, 0, time.UTC)
	at, sampled, cardMinutes := began, domain.Amount(0), domain.Amount(0)
	check := func() {
		ask := db.UsageQuery{By: domain.User{Role: domain.RoleAdmin}, Period: report.PeriodChoice{From: "2024-02-27"}}
		usage, err := c.store.UsageReport(t.Context(), state, ask, at)
		require.NoError(t, err)
		require.Equal(t, []domain.Amount{sampled, cardMinutes, cardMinutes * 1e6},
			[]domain.Amount{usage.Total.Sampled(), usage.Total.Used, domain.Amount(usage.CardTime())}, "at %v", at)
	}
	for _, pause := range []time.Duration{0, 7 * time.Minute, 3 * time.Hour, 50 * time.Hour, 40 * report.Day} {
		at = at.Add(pause)
		require.NoError(t, c.store.CloseUsage(t.Context(), state.Cluster, at.Truncate(report.Day)))
		check()
		for range 17 {
			cards := domain.Amount(random.IntN(16))
			sample := report.NewSample(state.WithJobs([]domain.Job{runningJob("a", "ours", "ann", cards)}), report.Bucket{Start: at, Step: time.Minute})
			var replicas sync.WaitGroup
			for range 2 {
				replicas.Go(func() { assert.NoError(t, c.store.RecordUsage(t.Context(), state.Cluster, sample)) })
			}
			replicas.Wait()
			at, sampled, cardMinutes = at.Add(time.Minute), sampled+1, cardMinutes+cards
		}
		check()
	}
	// After a long gap, pruning waits a week, in case the clock is wrong.
	closeAWeek := func(from time.Time) {
		for day := range 9 {
			require.NoError(t, c.store.CloseUsage(t.Context(), state.Cluster, from.AddDate(0, 0, day).Truncate(report.Day)))
		}
	}
	closeAWeek(at)
	assert.Equal(t, "1", c.sql(`SELECT max(lines)::text FROM (SELECT count(*) AS lines FROM usage_lines
		WHERE since < '2024-03-05' GROUP BY series_id, date_trunc('day', since, 'UTC')) days`), "of old times, only days are left")

	closeAWeek(at.Add(report.Retention + 10*report.Day))
	const rows = `SELECT ((SELECT count(*) FROM usage_lines) + (SELECT count(*) FROM usage_spans) + (SELECT count(*) FROM usage_series))::text`
	assert.Equal(t, "0", c.sql(rows))

	require.NoError(t, c.store.RecordUsage(t.Context(), state.Cluster, report.NewSample(state, report.Bucket{Start: began.AddDate(3, 0, 0), Step: time.Minute})))
	require.NotEqual(t, "0", c.sql(rows))
	c.admin.post("/clusters/lab/delete").wantSaved()
	assert.Equal(t, "0", c.sql(rows), "history goes with its cluster")
}
