package yunikorn

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

func TestANoticeNamesTheDisplacer(t *testing.T) {
	now, queues := activity{applications: []application{{ID: "needy", Path: "root.b", Submitted: 7}}}, map[string]string{"root.b": "b"}
	for notice, want := range map[string]domain.Eviction{
		"Preempted by 1f from application needy in root.b":    {Cause: domain.EvictedForGuarantee, By: domain.Job{ID: "needy", UID: "7", Name: "needy", Queue: "b"}.Ref()},
		"Preempted by 1f from application gone in root.b":     {Cause: domain.EvictedForGuarantee, By: domain.JobRef{Name: "gone", Queue: "b"}},
		"Preempted by 1f from application agent in root.else": {Cause: domain.EvictedOtherwise},
		"Preempted by someone":                                {Cause: domain.EvictedOtherwise},
	} {
		assert.Equal(t, &want, now.eviction(notice, queues), notice)
	}
}

func TestAJobThatIsBackOnNodesBeginsARun(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 1, 2, 3, minute, 0, 0, time.UTC) }
	h := newHistory()
	var stored []*domain.Job
	see := func(placed int) time.Time {
		jobs := []domain.Job{{ID: "a", UID: "7", Started: at(1), PlacedAt: at(placed)}}
		h.keepRuns(jobs, stored, at(59))
		stored = []*domain.Job{&jobs[0]}
		return jobs[0].Started
	}
	assert.Equal(t, at(1), see(1))
	assert.Equal(t, at(1), see(2), "its oldest pod has ended")
	h.runs.Add(appKey{"a", "7"}, run{at(1), at(5)})
	assert.Equal(t, at(1), see(2), "its pod is still leaving")
	assert.Equal(t, at(6), see(6))
	h = newHistory()
	assert.Equal(t, at(6), see(7), "Allot has restarted")
	stored[0].Started = time.Time{}
	assert.Equal(t, at(9), see(9), "it has waited")
}
