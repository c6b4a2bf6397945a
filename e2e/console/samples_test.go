package console

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/e2e/browsertest"
)

func TestAMemberChoosesTheNamespaceAndKindOfTheSample(t *testing.T) {
	c := start(t, "--demo")
	c.post(t, "/users/student/password", url.Values{"password": {password}})
	c.post(t, "/clusters/demo/queues/vision", url.Values{"namespaces": {"team-vision"}})
	b := c.browseAs(t, "student", browsertest.WithJavaScript)
	b.Click("My queues")
	b.Click("Submit a job to vision")
	b.Click("team-vision")
	b.Click("StatefulSet")

	assert.Equal(t, []string{"team-vision", "StatefulSet"}, b.Texts("#submit a[aria-current]"))
	b.WaitForText("kind: StatefulSet")
	b.WaitForText(`namespace: "team-vision"`)
	checkEveryScreen(b)
	b.Screenshot("queue-samples")
}
