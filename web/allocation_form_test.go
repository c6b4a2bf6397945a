package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

const defaultPool = "/clusters/lab/pools/default"

func (c *console) allocation(queue string) domain.Allocation {
	c.t.Helper()
	return c.state().Plan.Queues[queue].Allocations["default"]
}

// cell reads one resource of a queue's row: minimum, maximum and reserve, each with what is effective if that differs.
func (c *console) cell(queue, resource string) string {
	c.t.Helper()
	return c.admin.page(defaultPool + "?resource=" + resource).text("[data-holder='queue/" + queue + "'] [data-resource]")
}

func TestModifySavesBothTabs(t *testing.T) {
	c := newLab(t)
	c.addUsers("a.b@example.com")
	c.addQueue("q", "users=ann", "users=a.b@example.com")
	c.admin.post(defaultPool+"/queues/q", "weight=5", "min.gpu=25%", "max.gpu= 12 ", "reserved.gpu=2", "max.memory=512", "max.cpu=100.5",
		"policies.0.username=defaultUser", "policies.0.max_vcores=12",
		"policies.1.username=a.b@example.com", "policies.1.weight=3", "policies.1.max_vcores=",
		"policies.1.max_memory_mb=2048", "policies.1.max_gpu=0", "policies.1.max_applications=2").wantSaved()

	assert.Equal(t, domain.Allocation{
		Weight: 5, Min: domain.Shares{domain.GPU: {Percent: 2500}}, Reserved: domain.Shares{domain.GPU: {Amount: 2}},
		Max: domain.Shares{domain.GPU: {Amount: 12}, domain.Memory: {Amount: 512 * domain.GiB}, domain.CPU: {Amount: 100500}},
		Policies: map[string]domain.UserPolicy{
			"defaultUser":     {Weight: 1, Max: domain.Limits{domain.CPU: domain.LimitOf(12000)}},
			"a.b@example.com": {Weight: 3, Max: domain.Limits{domain.Memory: domain.LimitOf(2 * domain.GiB), domain.GPU: domain.LimitOf(0)}, MaxApplications: domain.LimitOf(2)},
		},
	}, c.allocation("q"))
	assert.Equal(t, "4 (25%) 12 (75%) 2 (12.5%)", c.cell("q", "gpu"))
	assert.Contains(t, c.cell("q", "cpu"), "40 (implied)")

	revision := c.state().Cluster.Revision
	c.admin.post(defaultPool+"/queues/q", c.admin.page(defaultPool+"/queues/q").fields()...).wantSaved()
	assert.Equal(t, revision, c.state().Cluster.Revision, "saving the window as it stands changes nothing")
}

func TestModifyRefusesBadInputAndSavesNeitherTab(t *testing.T) {
	c := newLab(t)
	c.addUsers("1")
	c.addQueue("q", "users=ann", "users=1", "gpu=12")
	c.addQueue("other")
	c.admin.post(defaultPool+"/queues/other", "min.gpu=2").wantSaved()
	before := c.state().Cluster.Revision
	for _, tt := range []struct{ fields, field, message string }{
		{"weight=0", "weight", "1 to 1000"},
		{"weight=1.5", "weight", "whole number"},
		{"min.gpu=NaN", "min.gpu", "number"},
		{"min.gpu=1.5", "min.gpu", "whole number"},
		{"min.gpu=101%", "min.gpu", "at most 100%"},
		{"min.gpu=15", "min.gpu", "at most 14"},
		{"min.gpu=13", "min.gpu", "its quota is 12"},
		{"min.gpu=4&max.gpu=3", "min.gpu", "above its maximum"},
		{"min.gpu=4&reserved.gpu=5", "reserved.gpu", "above its minimum"},
		{"max.memory=12XB", "max.memory", "unit"},
		{"max.memory=1e999", "max.memory", "plain number"},
		{"max.cpu=1,000", "max.cpu", "comma"},
		{"max.cpu=0&max.memory=0&max.gpu=0", "max.cpu", "hold the queue"},
		{"max.example.com/none=1", "max.example.com/none", "No node of this cluster offers"},
		{"policies.1.username=bob", "policies.1.username", "not a member"},
		{"policies.1.username=x\x00", "policies.1.username", "not a member"},
		{"policies.1.username=&policies.1.max_gpu=1", "policies.1.username", "Choose the member"},
		{"policies.1.username=ann&policies.2.username=ann", "policies.2.username", "has a policy already"},
		{"policies.1.username=ann&policies.1.max_applications=0", "policies.1.max_applications", "above 0"},
		{"policies.1.username=ann&policies.1.max_vcores=0&policies.1.max_memory_mb=0&policies.1.max_gpu=0", "policies.1.max_vcores", "all zeros"},
		{"policies.1.username=ann&policies.1.weight=x&policies.2.username=1", "policies.1.weight", "number"},
		{"policies.0.max_memory_mb=1.5", "policies.0.max_memory_mb", "whole number"},
		{"policies.0.clear=true", "policies.0.username", "built in"},
	} {
		good := []string{"reserved.cpu=0", "policies.0.max_gpu=1"}
		c.admin.post(defaultPool+"/queues/q", with(good, strings.Split(tt.fields, "&")...)...).wantProblem(tt.field, tt.message)
	}
	for _, field := range []string{"mim.gpu=3", "policies.0.max_vcore=1", "policies.-1.weight=1", "policies.99999999999999999999.weight=1"} {
		c.admin.post(defaultPool+"/queues/q", field).want(http.StatusUnprocessableEntity)
	}
	assert.Equal(t, before, c.state().Cluster.Revision)
}

func TestRefusedWindowOpensTheTabWithTheProblem(t *testing.T) {
	c := newLab(t)
	c.addQueue("q", "users=ann")
	sent := []string{"min.gpu=4", "policies.1.username=ann", "policies.1.max_gpu=many"}
	page := c.admin.post(defaultPool+"/queues/q", sent...).wantProblem("policies.1.max_gpu", "number")
	assert.Subset(t, page.fields(), append(sent, "tab=users"))
}

func TestUserPolicyButtonsSaveNothingBeforeOK(t *testing.T) {
	c, window := newLab(t), defaultPool+"/queues/q"
	c.addQueue("q", "users=ann", "users=bob")
	c.admin.post(window, "policies.5.username=ann", "policies.5.max_gpu=2").wantSaved()
	before := c.allocation("q")

	page := c.admin.page(window)
	assert.Equal(t, "defaultUser(built-in) ann", page.text("#policies tbody th"))
	assert.Zero(t, page.Find("[value='clear_policy:0']").Length(), "defaultUser has no Clear")
	press := func(action string, typed ...string) {
		page = c.admin.post(window, with(page.fields(), append(typed, "action="+action)...)...).want(http.StatusOK)
	}
	press("clear_policy:1", "min.gpu=3")
	press("add_policy")
	press("modify_policy:0", "policies.2.username=bob", "policies.2.max_vcores=4")
	assert.Equal(t, 1, page.Find("input[type=text][name='policies.0.weight']").Length())
	assert.Equal(t, before, c.allocation("q"))

	c.admin.post(window, with(page.fields(), "policies.0.weight=2")...).wantSaved()
	assert.Equal(t, domain.Allocation{
		Min: domain.Shares{domain.GPU: {Amount: 3}},
		Policies: map[string]domain.UserPolicy{
			"defaultUser": {Weight: 2}, "bob": {Weight: 1, Max: domain.Limits{domain.CPU: domain.LimitOf(4000)}},
		},
	}, c.allocation("q"))
}

func TestCustomResourcesGetAColumnAndSurviveOtherEdits(t *testing.T) {
	c := newLab(t)
	fpga := node("fpga-1", "", `"cpu": "8", "memory": "32Gi", "example.com/fpga": "4"`)
	c.admin.upload("/clusters/lab/settings", "", "nodes", nodeList(gpuNode("gpu-1"), fpga)).wantSaved()
	c.addQueue("q", "users=ann", "quota.example.com/fpga_mode=unlimited")
	c.admin.post(defaultPool+"/queues/q", "min.example.com/fpga=2", "max.gpu=0", "policies.1.username=ann", "policies.1.max_gpu=1").wantSaved()
	want := c.allocation("q").Clone()

	c.admin.post(defaultPool+"/queues/q", "weight=9").wantSaved()
	want.Weight = 9
	assert.Equal(t, want, c.allocation("q").Clone())
	assert.Equal(t, "2 (50%) No limit → 4 None", c.cell("q", "example.com/fpga"))
	assert.Equal(t, "None None None", c.cell("q", "gpu"))
}

func TestLostNodesLowerEffectiveCapacityAndBlockNoHarmlessEdit(t *testing.T) {
	c := newLab(t)
	c.addQueue("q")
	c.admin.post(defaultPool+"/queues/q", "min.gpu=12").wantSaved()

	cordoned := strings.Replace(gpuNode("gpu-2"), `"status"`, `"spec": {"unschedulable": true}, "status"`, 1)
	c.admin.upload("/clusters/lab/settings", "", "nodes", nodeList(gpuNode("gpu-1"), cordoned)).wantSaved()
	assert.Contains(t, c.cell("q", "gpu"), "12 (75%) → 8")
	assert.Contains(t, c.admin.page(defaultPool).text(".reasons"), "short of 8 GPUs: 1 node is cordoned")

	c.admin.upload("/clusters/lab/settings", "", "nodes", nodeList(gpuNode("gpu-1"))).wantSaved()
	assert.Contains(t, c.admin.page(queuesPath+"/q").text(".reasons"), "add up to 12 GPUs, but it has only 8")
	c.admin.post(defaultPool+"/queues/q", "weight=2", "min.gpu=11").wantSaved()
	c.admin.post(defaultPool+"/queues/q", "min.gpu=12").wantProblem("min.gpu", "at most 8")
}

func TestChildrenFitInTheirParent(t *testing.T) {
	c := newTeams(t)
	c.addQueue("second", "tenant=team")
	c.admin.post(defaultPool+"/queues/ours", "min.gpu=5").wantSaved()
	c.admin.post(defaultPool+"/queues/second", "min.gpu=4").wantProblem("min.gpu", "went to ours. That is 1 GPU too many")
	c.admin.post(defaultPool+"/tenants/team", "min.gpu=4").wantProblem("min.gpu", "of ours add up to 5: 1 GPU too many")
}

func TestStaleWindowAnswersConflict(t *testing.T) {
	c, window := newLab(t), defaultPool+"/queues/q"
	c.addQueue("q")
	form := with(c.admin.page(window).fields(), "min.gpu=4")
	c.admin.post(window, form...).wantSaved()
	conflict := c.admin.post(window, with(form, "min.gpu=6")...).want(http.StatusConflict)
	assert.Equal(t, "Minimum GPU 4 6", conflict.text("[aria-label='Both versions'] tbody"))
}

func TestPolicyAboveItsQueueIsAllowedWithAWarning(t *testing.T) {
	c := newLab(t)
	c.addQueue("small", "gpu=4", "max_applications=3")
	c.admin.post(defaultPool+"/queues/small", "policies.0.max_gpu=5", "policies.0.max_vcores=8", "policies.0.max_applications=4").wantSaved()
	assert.Len(t, c.allocation("small").Policies, 1)
	assert.Contains(t, c.admin.page(queuesPath+"/small").text(".notice.warn"), "allows 5 GPUs and 4 applications, which is more than the queue")
}

func TestABodyThatIsNoFormIsRefused(t *testing.T) {
	c := newTeams(t)
	c.admin.send(http.MethodPost, defaultPool+"/queues/ours", strings.NewReader(`{"weight": 5}`), "Content-Type", "application/json").want(http.StatusBadRequest)
}

func TestANewPolicyKeepsTheDefaultLimitsThatItLeavesOut(t *testing.T) {
	c := newTeams(t)
	c.admin.post(ourWindow, "policies.0.max_gpu=2", "policies.0.max_vcores=8", "policies.0.max_applications=3").wantSaved()
	c.admin.post(ourWindow, "policies.1.username=ann", "policies.1.weight=5", "policies.1.max_vcores=").wantSaved()
	policies := c.allocation("ours").Policies
	assert.Equal(t, domain.UserPolicy{Weight: 5, Max: domain.Limits{domain.GPU: domain.LimitOf(2)}, MaxApplications: domain.LimitOf(3)}, policies["ann"])
	assert.Len(t, policies[domain.DefaultUser].Max, 2)
}
