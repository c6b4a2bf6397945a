package kueue

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

type queues = map[string]domain.Queue

func gpuNode(name string) domain.Node {
	offers := domain.Amounts{domain.GPU: 8, domain.CPU: 80 * domain.Core, domain.Memory: 640 * domain.GiB}
	return domain.Node{Name: name, Ready: true, Installed: offers, Healthy: offers, GPU: domain.GPUs{Cards: 8, RequestAs: nvidiaGPU}}
}

func sharingNode(name string, gpus domain.GPUs) domain.Node {
	gpus.Cards, gpus.MemoryPerCard = 2, 16*domain.SharedGiB
	offers := domain.Amounts{domain.SharedGPU: 32 * domain.SharedGiB, domain.CPU: 32 * domain.Core, domain.Memory: 128 * domain.GiB}
	return domain.Node{Name: name, Ready: true, Installed: offers, Healthy: offers, GPU: gpus}
}

func hamiNode(name string) domain.Node {
	return sharingNode(name, domain.GPUs{Sharing: domain.HAMi, RequestAs: nvidiaGPU, SlotsPerCard: 10})
}

// newState has 16 GPUs and 160 CPUs unless nodes are given.
func newState(plan domain.Plan, jobs []domain.Job, nodes ...domain.Node) *domain.State {
	if len(nodes) == 0 {
		nodes = []domain.Node{gpuNode("gpu-1"), gpuNode("gpu-2")}
	}
	return domain.NewState(domain.Cluster{Name: "lab"}, plan, domain.Inventory{Nodes: nodes}, jobs)
}

func queue(allocation domain.Allocation, edits ...func(*domain.Queue)) domain.Queue {
	q := domain.Queue{
		Tenant: domain.RootTenant, Members: []string{"ann", "bob"}, State: domain.QueueOpen,
		Allocations: domain.Allocations{domain.DefaultPool: allocation},
	}
	for _, edit := range edits {
		edit(&q)
	}
	return q
}

func gpus(n domain.Amount) domain.Shares { return domain.Shares{domain.GPU: {Amount: n}} }

// waiting returns jobs of 1 GPU and 4 CPUs.
func waiting(n int, queue, user string) []domain.Job {
	jobs := make([]domain.Job, n)
	for i := range jobs {
		requests := domain.Amounts{domain.GPU: 1, domain.CPU: 4 * domain.Core}
		jobs[i] = domain.Job{ID: fmt.Sprint(queue, user, i), Queue: queue, User: user, Pods: 1, Pod: requests, Requests: requests}
	}
	return jobs
}

func running(n int, queue, user string) []domain.Job {
	jobs := waiting(n, queue, user)
	for i, job := range jobs {
		jobs[i].ID += "r"
		jobs[i].Started, jobs[i].Charged = time.Unix(1, 0), map[string]domain.Amounts{domain.DefaultPool: job.Requests}
	}
	return jobs
}

func objectsOf(state *domain.State) []*owned.Object {
	m := mappingToHandOut(state.Cluster.Name, state)
	return m.objects(m.observe(state, newCensus(), nil))
}

func find(objects []*owned.Object, k *owned.Kind, name string) *owned.Object {
	for _, o := range objects {
		if o.Kind == k && o.Name == name {
			return o
		}
	}
	return nil
}

func specOf[Spec any](t *testing.T, objects []*owned.Object, k *owned.Kind, name string) Spec {
	t.Helper()
	o := find(objects, k, name)
	require.NotNil(t, o, name)
	body, ok := o.Body.(owned.WithSpec[Spec])
	require.True(t, ok, name)
	return body.Spec
}

// holderOf returns the parent and the quotas of a Cohort or ClusterQueue.
func holderOf(o *owned.Object) (parent string, groups []resourceGroup) {
	switch body := o.Body.(type) {
	case owned.WithSpec[cohortSpec]:
		return body.Spec.ParentName, body.Spec.ResourceGroups
	case owned.WithSpec[clusterQueueSpec]:
		return body.Spec.CohortName, body.Spec.ResourceGroups
	default:
		return "", nil
	}
}

func quotaOf(o *owned.Object, s slot) resourceQuota {
	_, groups := holderOf(o)
	for _, group := range groups {
		for _, f := range group.Flavors {
			for _, quota := range f.Resources {
				if (slot{f.Name, quota.Name}) == s {
					return quota
				}
			}
		}
	}
	return resourceQuota{}
}

var (
	gpuSlot = slot{"allot-pool-default--exclusive", nvidiaGPU}
	podSlot = slot{gpuSlot.flavor, pods}
)

func censusOf(workloads map[owned.Key]*workload) *census {
	c := newCensus()
	for k, w := range workloads {
		c.all[k] = w
		c.add(k, w)
	}
	return c
}
