package kueue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var _ cluster.Sampler = Dialect{}

// sample is what a template in samples.tmpl is filled with.
type sample struct {
	sampleKind
	Namespace string
	// Queue is the LocalQueue, or empty for the namespace's default.
	Queue, Mode string
	Resources   map[string]string
	// Seconds is the queue's max run time, if it has one.
	Seconds int64
}

// WithoutGPU returns the resources of a pod that only coordinates others.
func (s sample) WithoutGPU() map[string]string {
	resources := maps.Clone(s.Resources)
	maps.DeleteFunc(resources, func(name, _ string) bool { return name != string(domain.CPU) && name != string(domain.Memory) })
	return resources
}

// SampleJob returns a Job for the member's own namespace.
func (d Dialect) SampleJob(state *domain.State, queue, user string) (string, error) {
	if !state.Plan.Queues[queue].HasMember(user) {
		return "", fmt.Errorf("%s is not a member of queue %s", user, queue)
	}
	samples, err := d.Samples(state, queue, user)
	if err != nil {
		return "", err
	}
	return samples[0].Text, nil
}

// Samples returns a small workload of each kind that the cluster serves, for the member's
// own namespace and each bound one. They are within the member's limits, with a GPU if they can have one.
func (Dialect) Samples(state *domain.State, queue, member string) ([]cluster.Sample, error) {
	m, bindings := mappingOf(state), state.Plan.Bindings()
	namespaces := state.Plan.Queues[queue].Namespaces
	if member != "" {
		namespaces = slices.Concat([]string{owned.Namespace(member)}, namespaces)
	}
	var samples []cluster.Sample
	for _, namespace := range namespaces {
		binding, shared := bindings[namespace]
		for _, kind := range sampleKinds {
			if !kind.isServed(state.Inventory) || !shared && !kind.isForMembers() {
				continue
			}
			job := m.sampleOf(kind, queue, member)
			if job.Namespace = namespace; job.Queue == binding.Default {
				job.Queue = ""
			}
			var text strings.Builder
			if err := sampleTemplates.ExecuteTemplate(&text, kind.template, job); err != nil {
				return nil, err
			}
			samples = append(samples, cluster.Sample{Kind: kind.Kind, Namespace: namespace, Shared: shared, Text: text.String()})
		}
	}
	return samples, nil
}

func (m *mapping) sampleOf(kind sampleKind, queue, user string) sample {
	job := sample{sampleKind: kind, Queue: queue, Resources: map[string]string{string(domain.CPU): "1"}, Seconds: int64(m.plan.Queues[queue].MaxRunTime)}
	for _, l := range m.lanes[queue] {
		for _, p := range l.pools {
			// The pool that offers the most kinds of thing is one with a GPU, if any is.
			if resources, mode := m.sampleRequest(p, queue, user, kind.memory()); len(resources) > len(job.Resources) {
				job.Queue, job.Resources, job.Mode = l.localQueue(), resources, mode
			}
		}
	}
	return job
}

// sampleRequest returns a little of what a member can get in a pool, and the mode of the GPU in it.
func (m *mapping) sampleRequest(p *pool, queue, user string, memory domain.Amount) (limits map[string]string, mode string) {
	allotment := m.capacity.Allotment(p.Name, domain.QueueHolder(queue))
	policy, _ := allotment.Allocation.PolicyFor(user)
	allowed := func(r domain.Resource) domain.Amount { return policy.Max[r].Cap(allotment.Figures.Of(r).Reachable) }

	limits = map[string]string{}
	ask := func(name string, amount domain.Amount) {
		if q := quantity(name, amount); amount > 0 {
			limits[name] = q.String()
		}
	}
	ask(string(domain.CPU), min(domain.Core, allowed(domain.CPU)))
	ask(string(domain.Memory), min(memory, allowed(domain.Memory)))

	for _, gpu := range slices.Concat(p.meters[domain.GPU], p.meters[domain.SharedGPU]) {
		if gpu.capacity == 0 || gpu.unit.UnitsIn(allowed(gpu.resource)) == 0 {
			continue
		}
		if gpu.isHAMi() {
			ask(gpu.slots, 1)
			ask(gpu.name, min(domain.SharedGiB, allowed(domain.SharedGPU)))
		} else {
			ask(gpu.name, 1)
		}
		return limits, gpu.flavor.nodeLabels[ModeLabel]
	}
	return limits, ""
}
