package console

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/e2e/browsertest"
)

func (c console) browseAsDemoUser(t *testing.T, user string, scripting browsertest.Scripting) *browsertest.Browser {
	t.Helper()
	c.post(t, "/users/"+user+"/password", url.Values{"password": {password}})
	return c.browseAs(t, user, scripting)
}

func TestATenantAdminMakesATimePlan(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		const vision, speech = "Minimum GPU of queue vision in pool a100", "Minimum GPU of queue speech in pool a100"
		b := start(t, "--demo").browseAsDemoUser(t, "research-lead", scripting)
		b.Open("/clusters/demo/time-plans")
		b.WaitForText("No time plans yet")
		b.Click("Create time plan")
		b.Fill("Name", "deadline")
		b.Tick("Saturday")
		b.Tick("Sunday")
		// A window of eight hours on every day, which is open now.
		b.Fill("Time zone", "UTC")
		b.Fill("From", time.Now().UTC().Add(-4*time.Hour).Format("15:04"))
		b.Fill("To", time.Now().UTC().Add(4*time.Hour).Format("15:04"))
		for _, queue := range []string{"vision", "speech"} {
			b.Choose("Tenant or queue", "queue "+queue+" in pool a100")
			b.Click("Add allocation")
		}
		b.Fill(vision, "30")
		b.Click("OK")
		assert.Contains(t, problemAbout(t, b, "Minimum GPU"), "can be at most 24")

		b.Fill(speech, "2")
		b.Click("Preview")
		b.WaitForText("24 → 30")
		if scripting {
			checkEveryScreen(b)
		}
		b.Click("OK")
		b.WaitForText("Next switch: time plan deadline ends")
		b.WaitForRow("Temporary values in force", "vision queue in pool a100", "Minimum GPU", "30", "24")

		b.Click("Edit deadline")
		b.Choose("State", "Paused")
		b.Click("OK")
		b.WaitForNoText("Time plan deadline until")
		b.Click("Delete deadline")
		b.Click("Delete time plan")
		b.WaitForText("No time plans yet")
	})
}

func TestASubUserAsksAndATenantAdminDecides(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		c := start(t, "--demo")
		user, lead := c.browseAsDemoUser(t, "evaluator", scripting), c.browseAsDemoUser(t, "research-lead", scripting)

		user.Click("My queues")
		user.Click("Request access")
		user.Fill("Queue", "vision")
		user.Click("Send request")
		lead.Open(user.Address())
		lead.WaitForText("What would change")
		lead.Fill("Note", "Welcome")
		lead.Click("Approve")
		user.Open(user.Address())
		user.WaitForText("Welcome")

		user.Click("My queues")
		user.Click("Request more quota in vision")
		user.Fill("GPU", "4")
		user.Click("Send request")
		assert.Equal(t, []string{"Enter the last day on which you need more."}, problems(user))
		if scripting {
			checkEveryScreen(user)
		}
		user.Fill("Last day", time.Now().UTC().AddDate(0, 0, 3).Format(time.DateOnly))
		user.Click("Send request")
		lead.Open(user.Address())
		lead.WaitForText("evaluator can reach 52 GPUs in pool a100; now it is 48.")
		lead.Click("Approve")
		lead.WaitForText("GPU quota is raised by 4.")
		lead.Click("End the grant now")
		lead.WaitForText("Status ended")

		user.Open("/new-request")
		user.Fill("Queue", "no-such-queue")
		user.Click("Send request")
		user.Click("Withdraw")
		user.WaitForText("Status withdrawn")
	})
}
