package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
)

// newBilledLab is newTeams with a month, still open, in which ann held 2 GPUs and 4 cores for ten hours, and bob 1 GPU.
func newBilledLab(t *testing.T) (c *console, month domain.Date) {
	c, month = newTeams(t), domain.Calendar{}.Date(time.Now()).FirstOfMonth().Plus(-2, 0)
	c.goLive()
	start := month.Plus(0, 9).Time()
	require.NoError(t, c.store.RecordTerms(t.Context(), c.state().Cluster, ledger.TermsOf(c.state(), true), start))
	exit := func(queue, user string, requests domain.Amounts) domain.Exit {
		return domain.Exit{At: start.Add(10 * time.Hour), Outcome: domain.Succeeded, Job: domain.Job{
			ID: user, Name: user, Queue: queue, User: user, Pods: 1, Requests: requests, Submitted: start, Started: start,
			Placed: []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 1, Requests: requests}},
		}}
	}
	require.NoError(t, c.store.RecordExits(t.Context(), c.state(), []domain.Exit{
		exit("ours", "ann", domain.Amounts{domain.GPU: 2, domain.CPU: 4 * domain.Core}), exit("theirs", "bob", domain.Amounts{domain.GPU: 1}),
	}))
	return c, month
}

func TestAStatementIsPricedAndThenCloses(t *testing.T) {
	c, month := newBilledLab(t)
	statement, prices := "/clusters/lab/statement?month="+ledger.MonthName(month), "/clusters/lab/prices/"+string(month)
	assert.Equal(t, "Total 0.00 30.00 0.00 40.00 0.00 No price", c.admin.page(statement).text("tr.total"))

	c.admin.post("/clusters/lab/prices", "from="+string(month), "currency=eur", "price.gpu/A100=2.505").wantSaved()
	page := c.admin.page(statement)
	assert.Equal(t, "Total 0.00 30.00 0.00 40.00 0.00 75.15 incomplete", page.text("tr.total"))
	assert.Equal(t, "There is no price for 40.00 core-hours of CPU, so the cost leaves them out.", page.text("[data-gap=unpriced]"))
	assert.Contains(t, page.text("[data-gap=before-records]"), "The records began on 10 ")

	c.admin.post(prices, with(c.admin.page(prices+"/edit").fields(), "price.cpu=0.01")...).wantSaved()
	require.NoError(t, c.store.SettleLedger(t.Context(), c.state().Cluster))
	closed := c.admin.page("/clusters/lab/statement.csv?month=" + ledger.MonthName(month)).body
	assert.Contains(t, closed, "root/team,ours,0.00,20.00,0.00,0.00,40.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,0.00,50.50,0.00,50.50,EUR,,")
	assert.Contains(t, closed, ",closed,before-records,recorded\n")

	assert.Contains(t, c.admin.post(prices, "price.cpu=9", "action=preview").want(http.StatusOK).text("#change-preview"), "dated into a closed month")
	c.admin.post(prices, "price.cpu=9", "currency=JPY").wantSaved()
	c.admin.post("/clusters/lab/time-zone", "time_zone=Asia/Tokyo").wantSaved()
	assert.Contains(t, c.admin.page("/clusters/lab/prices").text("[data-prices] footer"), "lies in a closed month")
	c.admin.post(prices + "/delete").wantSaved()
	assert.Equal(t, closed, c.admin.page("/clusters/lab/statement.csv?month="+ledger.MonthName(month)).body)

	for _, user := range []string{"lead", "ann"} {
		page := c.signIn(user).page(statement + "&by=line")
		assert.Contains(t, page.text("tr.total"), "0.00 20.00 0.00 50.50", user)
		assert.NotRegexp(t, `\b(theirs|rivals|bob)\b`, page.body, user)
	}
	c.admin.get("/clusters/lab/statement?month=1999-01").want(http.StatusNotFound)
}

func TestBadPricesAndZonesAreRefusedByField(t *testing.T) {
	c := newLab(t)
	refused := c.admin.post("/clusters/lab/prices", "from=2026-02-30", "currency=euro", "price.cpu=0,5", "price.gpu/A100=1.0000001")
	refused.wantProblem("from", "must be a date").wantProblem("currency", "three capital letters")
	refused.wantProblem("price.cpu", "cannot have a comma").wantProblem("price.gpu/A100", "at most 6 decimals")
	assert.Contains(t, refused.fields(), "price.cpu=0,5")
	c.admin.post("/clusters/lab/time-zone", "time_zone=Mars/Olympus").wantProblem("time_zone", "IANA time zone")

	opened := c.admin.page("/clusters/lab/new-prices").fields()
	c.admin.post("/clusters/lab/prices", "from=2026-01-01", "currency=USD", "price.cpu=1").wantSaved()
	c.admin.post("/clusters/lab/prices", "from=2026-01-01", "price.cpu=2").wantProblem("from", "already")
	c.admin.post("/clusters/lab/prices", with(opened, "currency=EUR", "price.cpu=2")...).want(http.StatusConflict)
}

func TestPricesAndTheZoneHaveAHistoryThatOnlyAdminsSeeOrUndo(t *testing.T) {
	c := newTeams(t)
	before := c.state().PlanVersion()
	c.admin.post("/clusters/lab/prices", "from=2026-01-01", "currency=USD", "price.gpu/A100=2.5").wantSaved()
	c.admin.post("/clusters/lab/time-zone", "time_zone=Asia/Kolkata").wantSaved()
	history := c.admin.page("/clusters/lab/history").text("main")
	assert.Contains(t, history, "A100 from 1 Jan 2026 2.5 per GPU-hour")
	assert.Contains(t, history, "UTC → Asia/Kolkata")
	assert.NotContains(t, c.signIn("lead").page("/clusters/lab/history").body, "GPU-hour")
	assert.Contains(t, c.admin.page("/clusters/lab/plan.yaml").body, "timeZone: Asia/Kolkata\ncurrency: USD\nprices:\n  \"2026-01-01\":\n    gpu/A100: 2.5\n")

	c.signIn("lead").post("/clusters/lab/history/" + before + "/rollback")
	assert.Equal(t, "Asia/Kolkata", c.state().Plan.Billed().Zone)
	c.admin.post("/clusters/lab/history/" + before + "/rollback").wantSaved()
	assert.True(t, c.state().Plan.Billing.IsZero())
}

func TestGrantsAndJobHistoryFollowTheZone(t *testing.T) {
	c, month := newBilledLab(t)
	c.admin.post("/clusters/lab/time-zone", "time_zone=Pacific/Kiritimati").wantSaved() // 14 hours ahead, so the jobs ended at midnight
	ended := func(day domain.Date) int {
		return c.admin.page("/clusters/lab/job-history?from=" + string(day) + "&to=" + string(day)).Find("[data-ended-job]").Length()
	}
	assert.Equal(t, []int{0, 2}, []int{ended(month.Plus(0, 9)), ended(month.Plus(0, 10))})

	ann, last := c.signIn("ann"), month.Plus(4, 0)
	ann.post("/requests", "kind=access", "cluster=lab", "queue=theirs", "until="+string(last)).wantSaved()
	request, err := c.store.Request(t.Context(), domain.User{Name: "ann"}, 1)
	require.NoError(t, err)
	assert.Equal(t, last.Time().Add(10*time.Hour), request.Until.UTC())
	assert.Contains(t, ann.page("/requests/1").text("main"), last.String()+" (Pacific/Kiritimati)")
	assert.Contains(t, ann.page("/requests").text("main"), last.String())

	c.addUsers("stranger")
	stranger := c.signIn("stranger")
	stranger.post("/requests", "kind=access", "cluster=lab", "queue=theirs", "until="+string(last)).wantSaved()
	assert.NotContains(t, stranger.page("/requests/2").body, "Kiritimati", "that would tell that the cluster exists")
	assert.Contains(t, c.admin.page("/requests/2").text("main"), ", until 14:00")
}
