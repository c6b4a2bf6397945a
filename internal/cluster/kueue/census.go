package kueue

import (
	"slices"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// census is the unfinished Workloads, with what rounds ask of them kept up as they change.
type census struct {
	all         map[owned.Key]*workload
	byNamespace map[string][]*workload
	// notable has the few that some check looks for, and those outside the members' namespaces.
	notable map[owned.Key]*workload

	// admittedBy has the ClusterQueue of each that holds quota, by its ID, and admitted counts those.
	admittedBy map[string]string
	admitted   map[string]int // by ClusterQueue
	// templates counts all.
	templates map[*podTemplate]int
	// turnover has the ClusterQueues that a Workload has entered or left, until the grove takes them.
	turnover map[string]bool
}

func newCensus() *census {
	return &census{
		all: map[owned.Key]*workload{}, byNamespace: map[string][]*workload{}, notable: map[owned.Key]*workload{},
		admittedBy: map[string]string{}, admitted: map[string]int{}, templates: map[*podTemplate]int{}, turnover: map[string]bool{},
	}
}

// note follows a change of all. Either Workload may be nil.
func (c *census) note(k owned.Key, before, after *workload) {
	if before != nil {
		c.remove(k, before)
	}
	if after != nil {
		c.add(k, after)
	}
}

func (c *census) add(k owned.Key, w *workload) {
	c.byNamespace[k.Namespace] = append(c.byNamespace[k.Namespace], w)
	if w.leaving || w.setAside || w.hasClaims() || w.isMisread() || w.countsHAMiPerPod() || w.clusterQueue == passThroughName || !owned.IsMemberNamespace(k.Namespace) {
		c.notable[k] = w
	}
	if w.clusterQueue != "" {
		c.admittedBy[w.id] = w.clusterQueue
	}
	c.count(w, 1)
}

func (c *census) remove(k owned.Key, w *workload) {
	c.byNamespace[k.Namespace] = slices.DeleteFunc(c.byNamespace[k.Namespace], func(other *workload) bool { return other == w })
	if len(c.byNamespace[k.Namespace]) == 0 {
		delete(c.byNamespace, k.Namespace)
	}
	delete(c.notable, k)
	delete(c.admittedBy, w.id)
	c.count(w, -1)
}

func (c *census) count(w *workload, by int) {
	if w.clusterQueue != "" {
		c.turnover[w.clusterQueue] = true
		tally(c.admitted, w.clusterQueue, by)
	}
	tally(c.templates, w.podTemplate, by)
}

func tally[K comparable](counts map[K]int, key K, by int) {
	if counts[key] += by; counts[key] == 0 {
		delete(counts, key)
	}
}
