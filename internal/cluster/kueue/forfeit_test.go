package kueue

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// spent is a budget that ran out after the jobs of running had started.
func spent(user string, c domain.Consequence) func(*domain.Queue) {
	return func(q *domain.Queue) {
		b := domain.Budget{Hours: domain.GPUHour, Period: domain.Monthly, WhenSpent: c}
		if q.Budgets = (domain.Budgets{Own: b, Spent: map[string]int64{user: 100}}); user != "" {
			q.Budgets.Own, q.Budgets.Members = domain.Budget{}, map[string]domain.Budget{user: b}
		}
	}
}

func TestAForfeitedGuaranteeGoesOnlyAsTheEarlierJobsEnd(t *testing.T) {
	plan := domain.Plan{Queues: queues{
		"a": queue(domain.Allocation{Weight: 1, Min: gpus(8)}, spent("", domain.SpentBorrow)), "b": queue(domain.Allocation{Weight: 100}),
	}}
	later := running(3, "a", "bob")
	for i := range later {
		later[i].Started = time.Unix(101, 0)
	}
	for _, earlier := range []int{12, 8, 5, 0} {
		objects := objectsOf(newState(plan, slices.Concat(running(earlier, "a", "ann"), later, waiting(16, "b", "bob"))))
		assert.EqualValues(t, min(earlier, 8), gpuQuota(t, objects, "allot-queue-a")[0], "with %d earlier jobs", earlier)
	}
}

func TestWithoutItsGuaranteeAJobWaitsForTheBudget(t *testing.T) {
	plan := domain.Plan{Queues: queues{
		"a": queue(domain.Allocation{Weight: 1, Min: gpus(8)}, spent("", domain.SpentBorrow)), "b": queue(domain.Allocation{Weight: 100}),
	}}
	for _, jobs := range [][]domain.Job{waiting(1, "a", "ann"), protected(waiting(1, "a", "ann"))} {
		assert.Equal(t, explain.WaitBudget, firstWait(newState(plan, slices.Concat(running(16, "b", "bob"), jobs)), jobs[0]).Kind)
	}
	objects := objectsOf(newState(plan, slices.Concat(protected(running(2, "a", "ann")), protected(waiting(1, "a", "ann")), waiting(16, "b", "bob"))))
	assert.Equal(t, [2]int64{2, 2}, gpuQuota(t, objects, protectedA), "protected work stays, and no more starts")
}

func TestASpentBudgetHoldsLocalQueuesOnly(t *testing.T) {
	for user, want := range map[string][]string{"": {"ann", "bob"}, "ann": {"ann"}} {
		plan := domain.Plan{Queues: queues{"a": queue(domain.Allocation{}, spent(user, domain.SpentHold))}}
		objects := objectsOf(newState(plan, running(2, "a", "ann")))
		var held []string
		for _, o := range objects {
			if body, ok := o.Body.(owned.WithSpec[localQueueSpec]); ok && body.Spec.StopPolicy == stopHold {
				held = append(held, o.Annotations[userAnnotation])
			}
		}
		assert.Equal(t, want, held)
		assert.EqualValues(t, stopNone, specOf[clusterQueueSpec](t, objects, clusterQueueKind, "allot-queue-a").StopPolicy)
		assert.NotContains(t, cluster.EncodeRecord(plan, "", domain.QueueHolder("a")), `"spent"`, "adoption would make it lasting")
	}
}
