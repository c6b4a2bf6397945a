package kueue

import (
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// treeObjects leaves out the branches that rest.
func (m *mapping) treeObjects(root *branch) []*owned.Object {
	var objects []*owned.Object
	mark := m.identity.Mark()
	for b := range root.all() {
		if b.rests {
			continue
		}
		o := &owned.Object{Key: b.Key, Queues: b.queues(), Essential: b == root, Annotations: map[string]string{}}
		parent := ""
		if b != root {
			parent, o.Needs = b.parent.Name, []owned.Key{b.parent.Key}
		}
		if b.Kind == cohortKind {
			o.Body = owned.WithSpec[cohortSpec]{Spec: cohortSpec{ParentName: parent, ResourceGroups: b.storedGroups()}}
		} else {
			o.Body = owned.WithSpec[clusterQueueSpec]{Spec: m.clusterQueueSpec(b)}
			o.Annotations[queueAnnotation] = b.holder.Name
			if limit := m.plan.Queues[b.holder.Name].MaxRunTime; limit > 0 {
				o.Annotations[runTimeAnnotation] = limit.Input()
			}
			if b.waitsItsTurn() && !b.keepsOrder {
				o.Annotations[turnAnnotation] = "true"
			}
		}
		if b != root && b.role == roleHolder {
			o.Annotations[owned.RecordAnnotation] = cluster.EncodeRecord(m.plan, mark, b.holder)
		}
		objects = append(objects, o)
	}
	return objects
}

// queues names the queues at or below the branch.
func (b *branch) queues() []string {
	if b.holder.IsQueue() {
		return []string{b.holder.Name}
	}
	var queues []string
	for _, child := range b.children {
		queues = append(queues, child.queues()...)
	}
	return queues
}

func (m *mapping) clusterQueueSpec(b *branch) clusterQueueSpec {
	spec := clusterQueueSpec{
		CohortName:        b.parent.Name,
		NamespaceSelector: m.namespacesOf(b),
		QueueingStrategy:  "BestEffortFIFO",
		// A queue is held at its LocalQueues: what a stopped ClusterQueue has borrowed cannot be taken back.
		StopPolicy: stopNone,
		Preemption: b.preemption(),
		// Borrowing is no reason to pass over a preferred pool, but having to evict is.
		FlavorFungibility: flavorFungibility{WhenCanBorrow: "MayStopSearch", WhenCanPreempt: "TryNextFlavor"},
	}
	if b.role == roleRetired {
		spec.ResourceGroups = b.storedGroups()
		return spec
	}
	spec.ResourceGroups = b.admittingGroups()
	if m.plan.Queues[b.holder.Name].Ordering == domain.StrictFIFO {
		spec.QueueingStrategy = "StrictFIFO"
	}
	return spec
}

// admittingGroups arranges a ClusterQueue's quotas so that a job gets everything from one pool.
func (b *branch) admittingGroups() []resourceGroup {
	var hosts, modes []string
	for _, p := range b.lane.pools {
		hosts = append(hosts, p.host.name)
		if p.isMixed() {
			for _, f := range p.modes {
				modes = append(modes, f.name)
			}
		}
	}
	return b.groups(hosts, modes)
}

// storedGroups arranges the quotas of a branch that admits no jobs itself.
func (b *branch) storedGroups() []resourceGroup {
	flavors := map[string]bool{}
	for s := range b.quotas {
		flavors[s.flavor] = true
	}
	return b.groups(domain.SortedNames(flavors))
}

// groups makes a group of each list of flavors in which the branch has quotas.
// Kueue allows a resource in only one group, and wants it from each of that
// group's flavors; one that lacks it gets none.
func (b *branch) groups(flavorLists ...[]string) []resourceGroup {
	var groups []resourceGroup
	grouped := map[string]bool{}
	for _, flavors := range flavorLists {
		covered := map[string]bool{}
		for s := range b.quotas {
			if !grouped[s.resource] && slices.Contains(flavors, s.flavor) {
				covered[s.resource] = true
			}
		}
		if len(covered) == 0 {
			continue
		}
		maps.Copy(grouped, covered)
		group := resourceGroup{CoveredResources: domain.SortedNames(covered)}
		for _, name := range flavors {
			quotas := flavorQuotas{Name: name}
			for _, r := range group.CoveredResources {
				quota := b.quotas[slot{name, r}]
				quota.Name = r
				quotas.Resources = append(quotas.Resources, quota)
			}
			group.Flavors = append(group.Flavors, quotas)
		}
		groups = append(groups, group)
	}
	return groups
}
