package console

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/browsertest"
)

const (
	resourceTab = "Resource Configuration Policy"
	userTab     = "User Policy"

	// In the demo, vision has a minimum of 24 GPUs here, and a policy for student but none for trainer.
	visionForm     = "/clusters/demo/pools/a100/queues/vision"
	visionPolicies = "User policies of vision in demo/a100"
)

func TestModifyResourceAllocation(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		b := demoAdmin(t, scripting)
		b.Click("Resource Distribution Policy")
		b.Choose("Resource Pool", "a100")
		b.Click("Show")
		b.Click("Modify vision")
		b.Fill("Weight", "70")
		b.Fill("Minimum Resource: GPU", "12")
		b.Fill("Maximum Resource: GPU", "50%")
		b.Fill("Reserved Resource: GPU", "6")

		b.Click(userTab)
		b.WaitForRow("User policies", "defaultUser(built-in)", "1", "No limit", "No limit", "No limit", "No limit", "Modify")
		b.Click("Modify defaultUser")
		b.Fill("Max GPUs of defaultUser", "0")
		b.Click("Clear student")
		b.Click("Add User Policy")
		b.Fill("Username", "trainer")
		b.Fill("Weight of the new policy", "3")
		b.Fill("Max vCores of the new policy", "48")
		b.Fill("Max Memory(MB) of the new policy", "2048")
		b.Fill("Max GPUs of the new policy", "8")
		b.Fill("Max applications of the new policy", "2")
		if scripting {
			checkEveryScreen(b)
			b.Screenshot("user-policy")
		}
		b.Click("OK")

		require.Equal(t, "/clusters/demo/pools/a100", b.Address(), problems(b))
		b.Click("vision")
		b.WaitForText("In pool a100 · weight 70")
		// The maximum is half of what the tenant can reach, and the demo has unhealthy cards.
		b.WaitForRow("Allocation of vision in demo/a100", "GPU", "12 (25%)", "12 (25%)", "32 (50%)", "31 (48.4%)", "6 (12.5%)", "6 (12.5%)")
		b.WaitForRow(visionPolicies, "trainer", "Personal", "3", "8", "48 cores", "2 GiB", "2")
		b.WaitForRow(visionPolicies, "Any other member", "defaultUser", "1", "None", "No limit", "No limit", "No limit")
		assert.NotContains(t, b.Text(), "student Personal")
	})
}

func TestNothingIsSavedBeforeOK(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		b := demoAdmin(t, scripting)
		b.Open(visionForm)
		b.Fill("Weight", "70")
		b.Click(userTab)
		b.Click("Clear student")
		b.WaitForText("Restore")
		b.Click("Cancel")
		b.Click("vision")
		b.WaitForText("In pool a100 · weight 60")
		b.WaitForRow(visionPolicies, "student", "Personal", "1", "4")

		// Enter means OK, though Modify and Clear come before it in the form.
		b.Open(visionForm)
		b.Click(userTab)
		b.Click("Clear student")
		b.Click("Restore student")
		b.Click("Modify student")
		b.Fill("Max GPUs of student", "6")
		b.Submit()
		b.Click("vision")
		b.WaitForRow(visionPolicies, "student", "Personal", "1", "6", "64 cores")
	})
}

func TestErrorSummaryLeadsToFieldsOnBothTabs(t *testing.T) {
	bothWays(t, func(t *testing.T, scripting browsertest.Scripting) {
		b := demoAdmin(t, scripting)
		b.Open(visionForm)
		b.Fill("Reserved Resource: GPU", "30")
		b.Click(userTab)
		b.Click("Add User Policy")
		b.Fill("Username", "evaluator") // not a member
		b.Click("OK")

		assert.Equal(t, http.StatusUnprocessableEntity, b.Status())
		require.Len(t, problems(b), 2)
		if scripting {
			checkEveryScreen(b)
			b.Screenshot("allocation-problems")
		}

		b.Click(problemAbout(t, b, "evaluator"))
		assert.Equal(t, "Username", b.Focused())
		assert.Equal(t, "evaluator", b.Value("Username"))
		b.Fill("Username", "trainer")

		b.Click(problemAbout(t, b, "reserve"))
		assert.Equal(t, "Reserved Resource: GPU", b.Focused())
		assert.Equal(t, "30", b.Value("Reserved Resource: GPU"))
		b.Fill("Reserved Resource: GPU", "24")

		if scripting {
			b.Click(userTab)
			b.WaitForNoText("Reserved Resource") // the link's target does not hold its tab open
		}
		b.Click("OK")
		b.Click("vision")
		b.WaitForRow(visionPolicies, "trainer", "Personal")
	})
}

func TestSharesAreSpeltBothWaysAndTheTabIsInTheAddress(t *testing.T) {
	b := demoAdmin(t, browsertest.WithJavaScript)
	b.Open(visionForm)
	for typed, beside := range map[string]string{"12": "25%", "50%": "≈ 24", "a dozen": ""} {
		b.Fill("Minimum Resource: GPU", typed)
		assert.Equal(t, []string{beside}, b.Texts(`output[for="min.gpu"]`), "beside %q", typed)
	}

	b.Click(userTab)
	b.Open(b.Address())
	assert.Equal(t, []string{userTab}, b.Chosen("Tabs"))
	b.Click(resourceTab)
	assert.Equal(t, "24", b.Value("Minimum Resource: GPU"))
}
