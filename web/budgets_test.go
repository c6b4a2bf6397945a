package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

const (
	ourBudget  = "/clusters/lab/queues/ours/budget"
	teamBudget = "/clusters/lab/tenants/team/budget"
)

// newBudgetLab is newTeams as a live cluster, in which ann has a job that waits.
func newBudgetLab(t *testing.T) *console {
	c := newTeams(t)
	c.admin.post("/clusters/lab/pools/default/queues/ours", "min.gpu=4", "reserved.gpu=2").wantSaved()
	c.goLive(domain.CopyJobs(scenario.Given(scenario.Waiting("ours", "user=ann gpu=1 cpu=1")).Jobs)...)
	return c
}

// spend books GPU-hours to ann in the queue "ours". They take one second, so that they lie in this month whenever the test runs.
func (c *console) spend(hours domain.Amount) {
	c.t.Helper()
	end, requests := time.Now().Truncate(time.Second).Add(-time.Second), domain.Amounts{domain.GPU: hours * 3600}
	name, start := fmt.Sprint("spent-", time.Now().UnixNano()), end.Add(-time.Second)
	require.NoError(c.t, c.store.RecordExits(c.t.Context(), c.state(), []domain.Exit{{At: end, Outcome: domain.Succeeded, Job: domain.Job{
		ID: name, Name: name, Queue: "ours", User: "ann", Pods: 1, Requests: requests, Submitted: start, Started: start,
		Placed: []domain.Placed{{Node: "gpu-1", Pool: domain.DefaultPool, Pods: 1, Requests: requests}},
	}}}))
	require.NoError(c.t, c.store.ConfirmJobs(c.t.Context(), c.state()))
	c.reviewBudgets(time.Now())
}

// reviewBudgets does what the workers of three replicas might.
func (c *console) reviewBudgets(now time.Time) {
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() { assert.NoError(c.t, c.store.ReviewBudgets(c.t.Context(), now)) })
	}
	replicas.Wait()
}

func (c *console) ourJobsAreHeld() bool { return c.state().Plan.IsHeld("ours") }

func TestABudgetTellsOnceHoldsAndLiftsByItself(t *testing.T) {
	c := newBudgetLab(t)
	c.addWebhook("budgets", "events=budget.low", "events=budget.spent")
	c.admin.post(ourBudget, "gpu_hours=10", "when_spent=hold").wantSaved()
	set, ann := c.revision(), c.signIn("ann")

	c.spend(8)
	assert.Contains(t, ann.page("/my/queues").text("tr.budget"), "8 of 10 this month")
	assert.Contains(t, c.admin.page("/clusters/lab").concerns(), "low-budgets")
	assert.False(t, c.ourJobsAreHeld())

	c.spend(2)
	c.spend(1)
	topics, data := c.outbox(1)
	require.Equal(t, "budget.low budget.spent", topics)
	assert.Contains(t, data[1], `"kind":"queue","name":"ours","percent":100,"gpu_hours":10,"used":10,"period":"month","when_spent":"hold"`)
	assert.True(t, c.ourJobsAreHeld())
	require.Equal(t, set+1, c.revision())
	revision := c.admin.page(fmt.Sprint("/clusters/lab/history/", set+1)).text("main")
	assert.Contains(t, revision, "10 of 10 GPU-hours are used this month.")
	assert.Contains(t, revision, "Start nothing new")
	assert.Contains(t, c.admin.page("/clusters/lab").concerns(), "spent-budgets")
	assert.Contains(t, ann.page("/clusters/lab/jobs").text("main"), "The queue has spent its budget")
	assert.Contains(t, ann.page(ourBudget).text(".usage-figures tbody tr:last-child"), " 0")

	c.admin.post(ourBudget, "gpu_hours=12").wantSaved()
	assert.False(t, c.ourJobsAreHeld(), "the save itself lifts it")
	c.spend(1)
	topics, _ = c.outbox(1)
	assert.Equal(t, "budget.low budget.spent budget.low budget.spent", topics)
	assert.True(t, c.ourJobsAreHeld())

	c.reviewBudgets(time.Now().AddDate(0, 2, 0))
	assert.False(t, c.ourJobsAreHeld(), "after downtime, in a later month")
}

func TestASpentBudgetNeverBecomesLasting(t *testing.T) {
	c := newBudgetLab(t)
	without := c.revision()
	c.spend(10)
	preview := c.admin.post(ourBudget, "gpu_hours=5", "when_spent=hold", "action=preview").want(http.StatusOK).text("#change-preview")
	assert.Contains(t, preview, "is spent at once: 10 of 5 GPU-hours are used this month.")
	c.admin.post(ourBudget, "gpu_hours=5", "when_spent=hold").wantSaved()
	spent := c.revision()

	c.admin.post("/clusters/lab/queues/ours", with(c.admin.page("/clusters/lab/queues/ours/edit").fields(), "remarks=Edited")...).wantSaved()
	assert.True(t, c.ourJobsAreHeld(), "the queue's form does not lift it")
	file := c.admin.page(planFile).body
	assert.Contains(t, file, "budget: {gpuHours: 5, period: month, whenSpent: hold}")
	assert.NotContains(t, file, "held")

	bare := c.state().Plan.Clone()
	bare.PutBudgets(domain.QueueHolder("ours"), domain.Budgets{})
	_, err := c.store.Import(t.Context(), db.Import{Cluster: "lab", By: domain.User{Name: "admin", Role: domain.RoleAdmin}, Plan: bare, Prune: true, KeepBilling: true})
	require.NoError(t, err)
	assert.True(t, c.ourJobsAreHeld(), "a scheduler's files have no budgets, and drop none")

	rollBack := func(revision int) {
		c.admin.post(fmt.Sprintf("/clusters/lab/history/%d/rollback", revision)).wantSaved()
	}
	rollBack(without)
	assert.Zero(t, c.state().Plan.Queues["ours"].Budgets)
	rollBack(spent)
	assert.True(t, c.ourJobsAreHeld())
	c.admin.post(ourBudget, "gpu_hours=").wantSaved()
	assert.Zero(t, c.state().Plan.Queues["ours"].Budgets)
	assert.Equal(t, domain.QueueOpen, c.state().Plan.Queues["ours"].State)
}

func TestOnlyThoseAboveRaiseATenantsBudget(t *testing.T) {
	c := newBudgetLab(t)
	without := c.revision()
	c.admin.post(teamBudget, "gpu_hours=10", "period=quarter", "when_spent=hold").wantSaved()
	c.spend(10)
	lead, ann := c.signIn("lead"), c.signIn("ann")
	for _, path := range []string{"/my/queues", "/clusters/lab/jobs", "/fit?gpu=1"} {
		page := ann.page(path)
		assert.Contains(t, page.text("main"), "A tenant above has spent its budget", path)
		assert.NotRegexp(t, `\bteam\b`, page.text("main"), path)
	}
	assert.Zero(t, ann.page("/clusters/lab/budgets").Find("tr.budget").Length())
	ann.post("/requests", "kind=budget", "tenant=team", "gpu_hours=5").wantProblem("tenant", "no such budget")
	ann.post("/requests", "kind=budget", "tenant=none", "gpu_hours=5").wantProblem("tenant", "no such budget")

	lead.post(teamBudget, "gpu_hours=99").want(http.StatusForbidden)
	lead.post(fmt.Sprintf("/clusters/lab/history/%d/rollback", without))
	form := lead.page(lead.page(teamBudget).Find("a[href^='/new-request']").AttrOr("href", ""))
	request := lead.ask(with(form.fields(), "gpu_hours=5")...)
	lead.post(request + "/approve").want(http.StatusForbidden)
	require.True(t, c.ourJobsAreHeld())

	assert.Contains(t, c.admin.page(request).text("main"), "5 GPU-hours more in the budget of tenant team")
	c.admin.post(request + "/approve").wantSaved()
	assert.False(t, c.ourJobsAreHeld())
	assert.Contains(t, lead.page("/clusters/lab/tenants/team").text("tr.budget"), "10 of 15 this quarter")
	assert.Contains(t, lead.page(request).text("main"), "Budget is raised by 5 GPU-hours.")
	assert.Contains(t, c.admin.page(planFile).body, "gpuHours: 10,")

	require.NoError(t, c.store.SwitchDue(t.Context(), time.Now().AddDate(0, 4, 0)))
	assert.Empty(t, c.state().Plan.Tenants["team"].Budgets.Raised)
	assert.Equal(t, "ended", lead.statusOf(request))
}

func TestAMembersBudgetIsTheirsAlone(t *testing.T) {
	c := newBudgetLab(t)
	lead, ann, bob := c.signIn("lead"), c.signIn("ann"), c.signIn("bob")
	c.admin.post("/clusters/lab/queues/ours", "users=ann", "users=bob").wantSaved()
	lead.post(ourBudget, "member=carl", "gpu_hours=1").wantProblem("member", "not a member")
	lead.post(ourBudget, "member=", "gpu_hours=1").wantProblem("member", "Enter")
	lead.post(ourBudget, "member=ann", "gpu_hours=1", "when_spent=borrow").wantProblem("when_spent", "no guarantee")
	for _, bad := range []string{"0", "-1", "0.001", "many", "100000001"} {
		lead.post(ourBudget, "gpu_hours="+bad).wantProblem("gpu_hours", "GPU-hours")
	}
	lead.post(ourBudget, "member=defaultUser", "gpu_hours=2.5", "when_spent=hold").wantSaved()
	c.spend(3)

	queue := c.state().Plan.Queues["ours"]
	assert.True(t, queue.HoldsMember("ann"))
	assert.False(t, queue.HoldsMember("bob") || c.ourJobsAreHeld())
	assert.Equal(t, "bob in ours", bob.page("/clusters/lab/budgets").text("tr.budget th"))
	bob.get(ourBudget + "?member=ann").want(http.StatusNotFound)

	request := ann.ask("kind=budget", "queue=ours", "personal=true", "gpu_hours=1")
	assert.Contains(t, lead.page("/requests").text("tbody"), "in the budget of ann in queue ours")
	lead.post(request + "/approve").wantSaved()
	assert.False(t, c.state().Plan.Queues["ours"].HoldsMember("ann"))
	assert.Contains(t, bob.page("/my/queues").text("tr.budget"), "0 of 2.5")
	ann.post(request + "/end").wantSaved()
	assert.True(t, c.state().Plan.Queues["ours"].HoldsMember("ann"))
}

func TestALostGuaranteeIsNoFaultOfTheNodes(t *testing.T) {
	c := newBudgetLab(t)
	c.addWebhook("guarantees", "events=guarantee.unmet")
	c.admin.post(teamBudget, "gpu_hours=1", "when_spent=borrow").wantSaved()
	c.spend(1)
	figures := func(queue string) domain.Figures {
		return c.state().Capacity.Allotment(domain.DefaultPool, domain.QueueHolder(queue)).Figures.Of(domain.GPU)
	}
	assert.Zero(t, figures("ours").Guaranteed+figures("ours").Reserved)
	assert.EqualValues(t, 16, figures("theirs").Reachable, "the reserve is free")
	topics, _ := c.outbox(1)
	assert.Empty(t, topics)
	assert.NotContains(t, c.admin.page("/clusters/lab").concerns(), "unmet-guarantees")
	c.admin.post("/clusters/lab/pools/default/tenants/rivals", "min.gpu=9").want(http.StatusUnprocessableEntity) // it must be there to come back
}

func TestBudgetsInTheAPI(t *testing.T) {
	c := newBudgetLab(t)
	send := func(method, path, body string) *response {
		return c.admin.send(method, "/api/v1"+path, strings.NewReader(body), "Content-Type", "application/json")
	}
	c.spend(3)
	assert.Contains(t, send(http.MethodPatch, ourBudget, `{"gpu_hours": 0.001}`).want(http.StatusUnprocessableEntity).body, "body.gpu_hours")
	assert.Contains(t, send(http.MethodPatch, ourBudget+"?dry_run=true", `{"gpu_hours": 2}`).want(http.StatusOK).body, "spent at once")
	send(http.MethodPatch, ourBudget+"?member=ann", `{"gpu_hours": 4.5, "when_spent": "hold"}`).want(http.StatusOK)
	assert.Contains(t, send(http.MethodGet, "/clusters/lab/budgets", "").body, `"used":3,"left":1.5,"spent":false`)
	assert.Contains(t, send(http.MethodGet, ourBudget+"?member=ann", "").body, `"left":1.5}]`)
	c.signIn("ann").send(http.MethodPost, "/api/v1/requests", strings.NewReader(`{"kind": "budget", "cluster": "lab", "queue": "ours", "personal": true, "gpu_hours": 2}`),
		"Content-Type", "application/json").want(http.StatusCreated)
	send(http.MethodDelete, ourBudget, "").want(http.StatusNotFound)
	send(http.MethodDelete, ourBudget+"?member=ann", "").want(http.StatusOK)
	send(http.MethodPost, "/requests/1/approve", "{}").want(http.StatusConflict)
}
