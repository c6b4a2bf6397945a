package web_test

import (
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
)

func TestAJobsStateComesFromItsPods(t *testing.T) {
	c := newTeams(t)
	starting, stuck, tainted := runningJob("starting", "ours", "ann", 4), runningJob("stuck", "ours", "ann", 1), admittedJob("tainted", "ours", "ann", 1)
	starting.Pods, starting.RunningPods = 4, 2
	stuck.RunningPods, stuck.Stuck, stuck.PodReason = 0, true, "ImagePullBackOff: <b>no such image</b>"
	tainted.PodReason = "2 node(s) had untolerated taint"
	c.goLive(runningJob("runs", "ours", "ann", 1), starting, stuck, tainted, waitingJob("waits", "ours", "ann", 1))

	ann := c.signIn("ann")
	for _, path := range []string{"/clusters/lab/jobs", "/my/queues", queuesPath + "/ours"} {
		page := ann.page(path)
		for row, want := range map[string]string{
			"[data-job=runs][data-state=running]":                             "In pool default",
			"[data-job=starting][data-state=starting]":                        "2 of 4 pods",
			"[data-job=stuck][data-state=stuck] [data-wait=pod]":              stuck.PodReason,
			"[data-job=tainted][data-state=waiting-for-node] [data-wait=pod]": tainted.PodReason,
			"[data-job=waits][data-state=waiting]":                            "waiting for quota",
		} {
			assert.Contains(t, page.text(row), want, path)
		}
	}
	for state, want := range map[string][]string{
		"running": {"runs"}, "waiting": {"waits"}, "stuck": {"stuck"}, "starting": {"starting"}, "waiting-for-node": {"tainted"},
		"admitted": {"runs", "starting", "stuck", "tainted"}, "unheard-of": nil,
	} {
		rows := ann.page("/clusters/lab/jobs?state=" + state).Find("[data-job]")
		assert.ElementsMatch(t, want, rows.Map(func(_ int, row *goquery.Selection) string { return row.AttrOr("data-job", "") }), state)
	}
	assert.Equal(t, "waiting for a node", ann.page("/clusters/lab/jobs?state=waiting-for-node").text("[name=state] [value=waiting-for-node][selected]"))
	assert.Regexp(t, `1 running\s*1 starting\s*1 stuck\s*1 waiting for a node\s*1 waiting`, c.admin.page(queuesPath).text("tbody"))
}

func TestQuotaWithoutPodsIsNotChargedAndIsShownApart(t *testing.T) {
	c := newTeams(t)
	c.sampleHours(0, 24, runningJob("a", "ours", "ann", 1), admittedJob("b", "ours", "ann", 2), admittedJob("c", "theirs", "bob", 4))

	columns := []string{"queue", "gpu_hours", "gpu_hours_held_without_pods"}
	assert.Equal(t, []string{"ours|24|48", "theirs|0|96"}, c.admin.usageCSV("by=queue", columns...))
	assert.Equal(t, []string{"ours|24|48"}, c.signIn("ann").usageCSV("by=queue", columns...))
	assert.Regexp(t, `GPU-hours\s*24 .*144 more held without pods`, c.admin.page(usagePath+onUsageDay("")).text(".tiles"))
	for _, query := range []string{"", "user=ann"} {
		page := c.admin.page(usagePath + onUsageDay(query))
		assert.Equal(t, "2", page.text("[data-queue=ours] td:last-child"), query)
	}
}
