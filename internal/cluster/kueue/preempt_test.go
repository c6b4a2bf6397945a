package kueue

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// tenancy is a job of one pod, written as its queue, its node and its GPUs. Each needs a core for each GPU.
type tenancy struct {
	queue string
	node  int
	gpus  domain.Amount
}

func podOf(queue string, gpus domain.Amount) domain.Job {
	requests := domain.Amounts{domain.GPU: gpus, domain.CPU: gpus * domain.Core}
	return domain.Job{Queue: queue, User: "ann", Pods: 1, Pod: requests, Requests: requests}
}

// occupied starts jobs in order on two nodes of 8 GPUs. Their IDs count from 0.
func occupied(all queues, started []tenancy) *domain.State {
	nodes := []domain.Node{gpuNode("gpu-1"), gpuNode("gpu-2")}
	nodes[0].Used, nodes[1].Used = domain.Amounts{}, domain.Amounts{}
	var jobs []domain.Job
	for i, t := range started {
		job, node := podOf(t.queue, t.gpus), &nodes[t.node-1]
		job.ID, job.Started, job.Charged = fmt.Sprint(i), time.Unix(int64(1+i), 0), map[string]domain.Amounts{domain.DefaultPool: job.Requests}
		job.Placed = []domain.Placed{{Node: node.Name, Pool: domain.DefaultPool, Pods: 1, Requests: job.Requests}}
		node.Used.Add(job.Requests)
		jobs = append(jobs, job)
	}
	return newState(domain.Plan{Queues: all}, jobs, nodes...)
}

func TestVictimsAreThoseThatKueueWouldEvict(t *testing.T) {
	owed := func(a, b domain.Amount) queues {
		return queues{"a": queue(domain.Allocation{Min: gpus(a)}), "b": queue(domain.Allocation{Min: gpus(b)}), "c": queue(domain.Allocation{})}
	}
	tests := map[string]struct {
		queues        queues
		started       []tenancy
		asked         domain.Amount
		seeing, blind []string
	}{
		"nobody, with room":        {owed(8, 0), []tenancy{{"b", 1, 8}}, 8, nil, nil},
		"the latest":               {owed(8, 0), []tenancy{{"b", 1, 8}, {"b", 2, 4}, {"b", 2, 4}}, 4, []string{"2"}, []string{"2"}},
		"none that it can spare":   {owed(8, 0), []tenancy{{"b", 1, 8}, {"b", 2, 6}, {"b", 2, 2}}, 6, []string{"1"}, []string{"1"}},
		"none within its minimum":  {owed(8, 8), []tenancy{{"c", 1, 8}, {"b", 2, 8}}, 8, []string{"0"}, []string{"0"}},
		"beyond the job's minimum": {owed(4, 12), []tenancy{{"b", 1, 8}, {"b", 2, 8}}, 8, nil, nil},
		"those on one node":        {owed(8, 0), []tenancy{{"b", 1, 4}, {"c", 2, 4}, {"b", 2, 2}, {"b", 1, 2}, {"b", 2, 2}, {"b", 1, 2}}, 4, []string{"3", "5"}, []string{"4", "5"}},
		"the latest free no node":  {owed(8, 8), []tenancy{{"b", 1, 4}, {"b", 2, 4}, {"b", 1, 4}, {"b", 2, 4}}, 8, []string{"0", "2"}, []string{"2", "3"}},
		"quota, but pieces":        {owed(8, 8), []tenancy{{"b", 1, 4}, {"b", 2, 4}}, 8, nil, nil},
	}
	for name, tt := range tests {
		for seesNodes, want := range map[bool][]string{true: tt.seeing, false: tt.blind} {
			f := newForecast(occupied(tt.queues, tt.started))
			f.pools[domain.DefaultPool].seesNodes = seesNodes
			var got []string
			for _, job := range victimsOf(f, podOf("a", tt.asked)) {
				got = append(got, job.ID)
			}
			assert.ElementsMatch(t, want, got, "%s, seeing nodes: %t", name, seesNodes)
		}
	}
}

func victimsOf(f *forecast, job domain.Job) []domain.Job {
	victims, _ := f.victims(job, explain.NewVacancy(f.state, job, domain.DefaultPool))
	return victims
}

func TestAWaitingJobHasTheVictimsThatItWasPromised(t *testing.T) {
	state := occupied(queues{"a": queue(domain.Allocation{}), "b": queue(domain.Allocation{})}, []tenancy{{"b", 1, 8}, {"b", 2, 4}, {"b", 2, 4}})
	job := podOf("a", 4)
	promised := victimsOf(newForecast(state), job)
	job.ID = "new"
	assert.Len(t, promised, 1)
	assert.Equal(t, promised, victimsOf(newForecast(state.WithSharedJobs(append(slices.Clone(state.Jobs), &job))), job))
}

func TestAWaitingJobIsBehindOnlyItsOwnLine(t *testing.T) {
	jobs := slices.Concat(waiting(2, "a", "bob"), waiting(2, "a", "ann"))
	for i := range jobs {
		jobs[i].Submitted = time.Unix(int64(i), 0)
	}
	state := newState(domain.Plan{Queues: queues{"a": queue(
		domain.Allocation{Policies: map[string]domain.UserPolicy{"ann": {Weight: 2}}}, func(q *domain.Queue) { q.Ordering = domain.StrictFIFO },
	)}}, jobs)
	why := func(job domain.Job) string {
		return explain.WhyWaits(state, job, Dialect{}.Forecast(state), func(domain.Holder) bool { return true })[0].Text
	}
	assert.Contains(t, why(jobs[2]), "has room")
	assert.Contains(t, why(jobs[3]), "1 job is ahead")
}

func TestAPoolThatGrowsIsReachedByItsOwnNameAndLabels(t *testing.T) {
	burst := domain.Pool{Selector: "nodepool=burst", Autoscale: &domain.Autoscale{MaxNodes: 2, Node: domain.Amounts{domain.GPU: 16, domain.CPU: 64 * domain.Core}}}
	state := newState(domain.Plan{
		Pools:  map[string]domain.Pool{"burst": burst},
		Queues: queues{"a": queue(domain.Allocation{}, func(q *domain.Queue) { q.Allocations["burst"] = domain.Allocation{} })},
	}, nil)
	ask := func(gpus domain.Amount, within string) explain.QueueFit {
		shape := explain.Shape{Replicas: 1, Replica: domain.Amounts{domain.GPU: gpus}, Within: within}
		return explain.NewFitter(state, Dialect{}.Forecast(state), domain.NewAccess(domain.User{Name: "ann"}, state.Plan), shape).Fit("a")
	}
	fit := ask(16, "")
	assert.Equal(t, []any{explain.StartsAfterGrowing, "a.burst", "nodepool: burst"}, []any{fit.Verdict, fit.Route.Queue, fit.Route.Selector})
	assert.Equal(t, explain.NeverStarts, ask(17, "").Verdict)
	assert.Equal(t, explain.NeverStarts, ask(16, "rack").Verdict)
}
