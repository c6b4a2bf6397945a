package console

import (
	"net/url"
	"testing"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
)

func TestABudgetIsSetAndRaisedByARequest(t *testing.T) {
	c := startAsGiven(t, "--demo")
	c.post(t, "/users/student/password", url.Values{"password": {password}})
	admin, student := c.browseAs(t, allottest.AdminName, browsertest.WithJavaScript), c.browseAs(t, "student", browsertest.WithoutJavaScript)
	check := func(page string) {
		checkEveryScreen(admin)
		admin.Screenshot("budget-" + page)
	}

	admin.Open("/clusters/demo/queues/notebooks")
	admin.Click("Set a budget")
	admin.Fill("GPU-hours", "700")
	check("form")
	admin.Click("OK")
	admin.WaitForText("of 700 this month")
	check("queue")

	student.Open("/my/queues")
	student.Screenshot("budget-my-queues")
	student.Click("queue notebooks")
	student.Click("Request more hours")
	student.Fill("More GPU-hours", "50")
	student.Screenshot("budget-request")
	student.Click("Send request")

	admin.Open(student.Address())
	check("approval")
	admin.Click("Approve")
	admin.Open("/clusters/demo/budgets")
	admin.WaitForText("of 750 this month")
	check("list")
	admin.Click("queue speech")
	check("burn-down")
}
