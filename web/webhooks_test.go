package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
)

// No worker runs here, so messages stay in the outbox. Package webhook tests their delivery.

// addWebhook subscribes to the given events, or else to all.
func (c *console) addWebhook(name string, events ...string) *response {
	c.t.Helper()
	fields := append([]string{"name=" + name, "url=https://hooks.example/private-path"}, events...)
	return c.admin.post("/webhooks", with(c.admin.page("/new-webhook").fields(), fields...)...).want(http.StatusCreated)
}

// outbox returns a webhook's messages, the first first: their topics, and the data of each.
func (c *console) outbox(webhook int64) (topics string, data []string) {
	c.t.Helper()
	deliveries, _, err := c.store.Deliveries(c.t.Context(), event.Webhook{ID: webhook}, 0, 100)
	require.NoError(c.t, err)
	for _, d := range slices.Backward(deliveries) {
		var body struct {
			Type string
			Data json.RawMessage
		}
		require.NoError(c.t, json.Unmarshal([]byte(d.Body), &body))
		topics, data = strings.TrimSpace(topics+" "+body.Type), append(data, string(body.Data))
	}
	return topics, data
}

func TestEveryTurnOfARequestIsAnnounced(t *testing.T) {
	c := newTeams(t)
	c.addWebhook("all")
	c.addWebhook("approvals", "events=request.approved")
	ann := c.signIn("ann")
	ask := func(fields ...string) string {
		return ann.ask(append(fields, "queue=theirs", "reason=<b>Please</b>")...)
	}

	ann.post(ask() + "/withdraw").wantSaved()
	c.admin.post(ask()+"/decline", "answer=No").wantSaved()
	ask()
	require.NoError(t, c.store.TidyRequests(t.Context(), time.Now().AddDate(0, 0, 31)))
	granted := ask("until=" + time.Now().AddDate(0, 0, 2).Format(time.DateOnly))
	c.admin.page(granted) // its preview is no news
	c.admin.post(granted + "/approve").wantSaved()
	c.admin.post(granted + "/approve").wantSaved()
	require.NoError(t, c.store.SwitchDue(t.Context(), time.Now().AddDate(0, 0, 5)))

	topics, data := c.outbox(1)
	require.Equal(t, "request.made request.withdrawn request.made request.declined request.made request.lapsed request.made request.approved request.ended", topics)
	assert.JSONEq(t, `{"id": 2, "status": "declined", "user": "ann", "kind": "access", "cluster": "lab", "queue": "theirs",
		"reason": "<b>Please</b>", "decided_by": "admin", "answer": "No"}`, data[3])
	topics, _ = c.outbox(2)
	assert.Equal(t, "request.approved", topics)
}

func TestAGrantThatIsEndedEarlyIsAnnounced(t *testing.T) {
	c := newTeams(t)
	c.addWebhook("ends", "events=request.ended")
	granted := c.signIn("ann").ask("queue=theirs", "until="+time.Now().AddDate(0, 0, 2).Format(time.DateOnly))
	c.admin.post(granted + "/approve").wantSaved()
	c.admin.post(granted + "/end").wantSaved()
	topics, _ := c.outbox(1)
	assert.Equal(t, "request.ended", topics)
}

func TestAGuaranteeIsAnnouncedWhenItBreaksAndWhenItHolds(t *testing.T) {
	c := newLab(t)
	c.addQueue("big")
	c.admin.post(defaultPool+"/queues/big", "min.gpu=12").wantSaved()
	c.goLive()
	c.addWebhook("pager")
	state := c.state()
	keepNodes := func(n int) {
		inventory := state.Inventory
		inventory.Nodes = inventory.Nodes[:n]
		require.NoError(t, c.store.SaveInventory(t.Context(), state.Cluster, domain.Inventory{}, inventory))
	}

	keepNodes(1)
	c.addQueue("other")
	keepNodes(1)
	keepNodes(2)
	keepNodes(1)
	c.admin.post(defaultPool+"/queues/big", "min.gpu=8").wantSaved()

	topics, data := c.outbox(1)
	require.Equal(t, "guarantee.unmet guarantee.restored guarantee.unmet guarantee.restored", topics)
	const reason = "\"The minimums in pool `default` add up to 12 GPUs, but it has only 8, so each is lowered in proportion.\""
	assert.JSONEq(t, `{"cluster": "lab", "live": true, "allocations": [{"pool": "default", "kind": "queue", "name": "big",
		"minimum": {"gpu": 12}, "guaranteed": {"gpu": 8}, "reasons": [`+reason+`]}]}`, data[0])
	assert.JSONEq(t, `{"cluster": "lab", "live": true, "allocations": [{"pool": "default", "kind": "queue", "name": "big"}]}`, data[1])
}

func TestMaintenanceThatBreaksAGuaranteeIsAnnounced(t *testing.T) {
	c := newLab(t)
	c.addQueue("big")
	c.admin.post(defaultPool+"/queues/big", "min.gpu=12").wantSaved()
	c.addWebhook("pager")

	c.maintain().wantSaved()
	c.admin.post(maintenancePath+"/end", "nodes=gpu-1").wantSaved()
	topics, _ := c.outbox(1)
	assert.Equal(t, "guarantee.unmet guarantee.restored", topics)
}

func TestNoLaterPageShowsAWebhooksSecret(t *testing.T) {
	c := newConsole(t)
	for _, shown := range []*response{c.addWebhook("chat"), c.admin.post("/webhooks/1/secret").want(http.StatusOK)} {
		assert.Contains(t, shown.text("#secret"), "whsec_")
		assert.Equal(t, "no-store", shown.header.Get("Cache-Control"))
	}
	c.admin.post("/webhooks/1/test").wantSaved()
	for _, path := range []string{"/webhooks", "/webhooks/1", "/webhooks/1/edit", "/webhooks/1/secret", "/audit"} {
		assert.NotContains(t, c.admin.page(path).body, "whsec_", path)
	}
	log := c.admin.page("/audit?kind=webhook").text("tbody")
	assert.Contains(t, log, "Added webhook chat, which calls hooks.example")
	assert.NotContains(t, log, "private-path")
}

func TestTheWebhookFormNamesWhatIsWrongAndLosesNothing(t *testing.T) {
	c := newConsole(t)
	c.addWebhook("chat")
	c.addWebhook("pager")
	opened := c.admin.page("/webhooks/1/edit").fields()
	for posted, message := range map[string]string{
		"name=pager": "already", "name=": "required", "url=hooks.example": "must be an address",
		"events=": "at least one", "events=nope": "no event named", "state=off": "must be",
	} {
		field, _, _ := strings.Cut(posted, "=")
		c.admin.post("/webhooks/1", with(opened, posted)...).wantProblem(field, message)
	}

	c.admin.post("/webhooks/1", "state=paused").wantSaved()
	conflict := c.admin.post("/webhooks/1", with(opened, "name=mine")...).want(http.StatusConflict)
	c.admin.post("/webhooks/1", conflict.fields()...).wantSaved()
	assert.Contains(t, c.admin.page("/webhooks").text("tbody"), fmt.Sprintf("mine hooks.example %d of %[1]d paused", len(event.Topics())))

	c.admin.post("/webhooks/1/delete").wantSaved()
	c.admin.get("/webhooks/1").want(http.StatusNotFound)
}
