package kueue

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// orchard is a cluster that takes every write, and a grove that follows it.
type orchard struct {
	plan   domain.Plan
	nodes  []domain.Node
	recent domain.RecentUse
	// state keeps the pointers of the jobs that stay the same, as the store's does.
	state *domain.State

	grove   grove
	objects owned.Copies
	written map[owned.Key]*owned.Object
	serial  int
}

var orchardQueues = []string{"a", "b", "c", "d"}

func drawOrchardQueue(t *rapid.T) domain.Queue {
	amount := func(name string, least, most int) domain.Amount {
		return domain.Amount(rapid.IntRange(least, most).Draw(t, name))
	}
	allocation := domain.Allocation{Weight: int(amount("weight", 1, 2)), Min: gpus(amount("minimum", 0, 3)), Max: gpus(amount("maximum", 3, 12))}
	if rapid.Bool().Draw(t, "policies") {
		allocation.Policies = map[string]domain.UserPolicy{domain.DefaultUser: {Weight: 1, Max: domain.Limits{domain.GPU: domain.LimitOf(amount("cap", 1, 4))}}}
	}
	return queue(allocation, func(q *domain.Queue) {
		q.Tenant = rapid.SampledFrom([]string{domain.RootTenant, "t"}).Draw(t, "tenant")
		q.State = rapid.SampledFrom([]domain.QueueState{domain.QueueOpen, domain.QueueOpen, domain.QueueHeld}).Draw(t, "state")
	})
}

func drawOrchardTenant(t *rapid.T) domain.Tenant {
	most := domain.Amount(rapid.IntRange(4, 24).Draw(t, "tenant's maximum"))
	tenant := domain.Tenant{Parent: domain.RootTenant, Allocations: domain.Allocations{domain.DefaultPool: {Min: gpus(4), Max: gpus(most)}}}
	if most%4 == 0 {
		tenant.MaxApplications = domain.LimitOf(most / 2)
	}
	return tenant
}

// round compares the cluster after a round with what a tree that is grown from nothing calls for. It returns how many branches rested.
func (o *orchard) round(t *rapid.T) (rested int) {
	o.state = o.state.With(o.plan, domain.Inventory{Nodes: o.nodes}).WithRecent(o.recent)
	m := mappingToHandOut("lab", o.state)
	now := m.observe(o.state, newCensus(), o.objects)
	now.grove = &o.grove
	o.grove.prune(m, now, nil)
	root := m.growTree(now)
	m.divide(root, now)
	evictors, unsettled := m.evictors(root), markResting(root, o.objects, nil)
	m.record(root)
	hopeful := hopefulBelow(m, root)

	rested = len(o.objects) - len(unsettled)
	maps.DeleteFunc(o.written, func(k owned.Key, _ *owned.Object) bool { return unsettled[k] != nil })
	for _, object := range m.treeObjects(root) {
		o.written[object.Key] = object
	}
	maps.DeleteFunc(o.objects, func(k owned.Key, _ *owned.Packed) bool { return o.written[k] == nil })
	for k := range o.written {
		if o.objects[k] == nil {
			o.objects[k] = &owned.Packed{}
		}
	}
	settle(root, func(k owned.Key) *owned.Packed { return o.objects[k] }, map[owned.Key]bool{})

	m = mappingToHandOut("lab", o.state)
	fresh := m.dividedTree(m.observe(o.state, newCensus(), o.objects))
	wanted := m.treeObjects(fresh)
	require.Len(t, o.written, len(wanted))
	for _, object := range wanted {
		require.Equal(t, object, o.written[object.Key])
	}
	require.Equal(t, m.evictors(fresh), evictors)
	require.Equal(t, hopefulBelow(m, fresh), hopeful)
	o.checkForecast(t)
	return rested
}

// checkForecast compares the shares that a forecast has with one more job with those of a tree that is grown with it.
func (o *orchard) checkForecast(t *rapid.T) {
	job := waiting(1, rapid.SampledFrom(orchardQueues).Draw(t, "asker"), "ann")[0]
	job.ID, job.Submitted = "", time.Unix(1, 0)
	if o.plan.IsHeld(job.Queue) {
		return
	}
	f, resources := forecastOf(o.state), []domain.Resource{domain.GPU, domain.CPU}
	roots := f.sharesWith(job, f.home(job, domain.DefaultPool), f.pools[domain.DefaultPool], resources)

	m, now := mappingToHandOut("lab", o.state), activity{jobs: jobsByQueue(o.state)}
	now.jobs[job.Queue] = append(slices.Clip(now.jobs[job.Queue]), &job)
	fresh := m.dividedTree(now).claims[domain.DefaultPool]
	shares := func(root *claim) map[string]domain.Amount {
		all := map[string]domain.Amount{}
		for c := range root.all() {
			all[c.branch.Name] = c.share
		}
		return all
	}
	for i, r := range resources {
		if m.whole == nil { // after a loss, a forecast lets nobody keep more than they do now
			require.Equal(t, shares(fresh[r]), shares(roots[i]), r)
		}
	}
	for r, root := range m.dividedTree(activity{jobs: jobsByQueue(o.state)}).claims[domain.DefaultPool] {
		require.Equal(t, shares(root), shares(f.claims[domain.DefaultPool][r]), "the question has changed nothing of %s", r)
	}
}

func hopefulBelow(m *mapping, root *branch) (jobs []*domain.Job) {
	for b := range root.all() {
		jobs = append(jobs, m.lineOf(b).hopeful...)
	}
	return jobs
}

func (o *orchard) submit(t *rapid.T) {
	name, user := rapid.SampledFrom(orchardQueues).Draw(t, "queue"), rapid.SampledFrom([]string{"ann", "bob"}).Draw(t, "user")
	jobs := domain.CopyJobs(o.state.Jobs)
	for _, job := range rapid.SampledFrom([]func(int, string, string) []domain.Job{waiting, running}).Draw(t, "kind")(rapid.IntRange(1, 5).Draw(t, "jobs"), name, user) {
		o.serial++
		job.ID, job.Protected, job.Priority = fmt.Sprintf("%05d", o.serial), o.serial%7 == 0, o.serial%3
		jobs = append(jobs, job)
	}
	o.state = o.state.WithJobs(jobs)
}

func (o *orchard) changeNode(t *rapid.T) {
	i := rapid.IntRange(0, len(o.nodes)-1).Draw(t, "node")
	node := gpuNode(o.nodes[i].Name)
	switch rapid.IntRange(0, 3).Draw(t, "trouble") {
	case 1:
		node.Ready, node.ImpairedAt = false, time.Unix(int64(rapid.IntRange(0, 2).Draw(t, "since")), 1)
	case 2: // no job fits it any longer
		node.Outside = domain.Amounts{domain.CPU: 78 * domain.Core}
		node.Used = node.Outside
	}
	o.nodes = slices.Clone(o.nodes)
	o.nodes[i] = node
}

func TestAGroveChangesNoOutcome(t *testing.T) {
	rested := 0
	rapid.Check(t, func(t *rapid.T) {
		o := &orchard{
			plan:  domain.Plan{Pools: map[string]domain.Pool{}, Tenants: map[string]domain.Tenant{"t": drawOrchardTenant(t)}, Queues: queues{}},
			nodes: []domain.Node{gpuNode("gpu-1"), gpuNode("gpu-2")}, objects: owned.Copies{}, written: map[owned.Key]*owned.Object{},
		}
		for _, name := range orchardQueues {
			o.plan.Queues[name] = drawOrchardQueue(t)
		}
		o.state = newState(o.plan, nil, o.nodes...)
		edit := func(change func(*rapid.T)) func(*rapid.T) {
			return func(t *rapid.T) {
				o.plan = o.plan.Clone()
				change(t)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"":            func(t *rapid.T) { rested += o.round(t) },
			"submit":      o.submit,
			"submit more": o.submit,
			"node":        o.changeNode,
			"end": func(t *rapid.T) {
				every := rapid.IntRange(2, 9).Draw(t, "every")
				o.state = o.state.WithSharedJobs(domain.Keep(o.state.Jobs, func(job *domain.Job) bool { return int(job.ID[4])%every != 0 }))
			},
			"queue": edit(func(t *rapid.T) {
				o.plan.Queues[rapid.SampledFrom(orchardQueues).Draw(t, "queue")] = drawOrchardQueue(t)
			}),
			"tenant": edit(func(t *rapid.T) { o.plan.Tenants["t"] = drawOrchardTenant(t) }),
			"half-life": edit(func(t *rapid.T) {
				o.plan.Pools[domain.DefaultPool] = domain.Pool{HalfLife: domain.Duration(3600 * rapid.IntRange(0, 1).Draw(t, "hours"))}
			}),
			"time passes": func(*rapid.T) {
				o.recent = o.recent.Until(domain.Later(o.recent.At, time.Unix(10, 0)).Add(time.Hour), o.state)
			},
		})
	})
	require.Positive(t, rested)
}
