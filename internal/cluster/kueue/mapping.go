package kueue

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// mapping lays a plan out in Kueue's terms.
type mapping struct {
	// owner is the value of owned.OwnerLabel.
	owner    string
	plan     domain.Plan
	identity domain.ClusterIdentity
	bindings map[string]domain.Binding
	capacity *domain.Capacity
	recent   domain.RecentUse
	pools    map[string]*pool
	lanes    map[string][]lane // by queue
	// whole is the mapping with the nodes that have lately stopped working put back, or nil if there are none.
	whole    *mapping
	isWhole  bool
	visitors visitors
	// lacksPriorities is set if Allot may not write priority classes.
	lacksPriorities bool
}

// mappingOf is the mapping of a state's own capacity.
var mappingOf = domain.Memo(func(s *domain.State) *mapping {
	m := newMapping(s.Cluster.Name, s.Plan, overflowOf(s).state.Capacity)
	m.identity = s.Cluster.Identity
	return m
})

func newMapping(clusterName string, plan domain.Plan, capacity *domain.Capacity) *mapping {
	m := &mapping{
		owner: owned.Owner(clusterName), plan: plan, capacity: capacity, bindings: plan.Bindings(),
		pools: map[string]*pool{}, lanes: map[string][]lane{},
	}
	for _, p := range capacity.Pools {
		m.pools[p.Name] = poolOf(p, plan.Pools[p.Name])
		m.pools[p.Name].weighed = plan.Weighed(p)
	}
	for queue := range plan.Queues {
		m.lanes[queue] = m.lanesOf(queue)
	}
	m.spreadBlindness()
	return m
}

// activity is what goes on in a cluster. The zero value is an empty cluster.
type activity struct {
	// jobs has each queue's jobs: those that run, then those that wait, in their order.
	jobs map[string][]*domain.Job
	// admittedBy has the ClusterQueue of each running job, by the job's ID.
	admittedBy map[string]string
	// uncounted has the IDs of the running jobs whose pods are charged to a flavor that no pool has any longer.
	uncounted map[string]bool
	// offMeter has what else of theirs is, by ID and then by pool.
	offMeter map[string]map[string]domain.Amounts
	// siteTolerations are those that were added by hand to each pool's flavors.
	siteTolerations siteTolerations
	// occupied has the queue of each of Allot's ClusterQueues that runs a job.
	occupied map[string]string
	// users have a namespace, whether or not they are still members of a queue.
	users []string
	// found are the LocalQueues in other namespaces, and shared has the IDs of the jobs in those that are no member's own.
	found  foundQueues
	shared map[string]bool
	// otherClusterQueues are those that are not Allot's.
	otherClusterQueues map[string]bool
	// passing is set while work of an unbound namespace runs, and passedResources are what such work asks for.
	passing         bool
	passedResources []string
	// protecting has the queues that keep their protected ClusterQueues, with work or without. Only a Layout has any.
	protecting map[string]bool
	// These are nil unless Allot follows the cluster.
	lulls *lulls
	grove *grove
	// unattended is set if no Allot will follow demand, so every queue must be taken to be busy.
	// Otherwise an idle queue gets only its minimum: quota is out of reach while it moves, and
	// the first job would have the whole pool move.
	unattended bool
}

// objects returns all that the cluster needs, each after what it depends on.
func (m *mapping) objects(now activity) []*owned.Object {
	return m.objectsOf(m.dividedTree(now), m.members(), now)
}

func (m *mapping) dividedTree(now activity) *branch {
	root := m.growTree(now)
	m.divide(root, now)
	m.record(root)
	return root
}

func (m *mapping) objectsOf(root *branch, members map[string]member, now activity) []*owned.Object {
	localQueues, bound := m.bindingObjects(now.found)
	return slices.Concat(
		m.priorityClassObjects(), m.topologyObjects(), m.flavorObjects(now.siteTolerations), m.treeObjects(root),
		[]*owned.Object{probeObject(now.siteTolerations.annotations())}, m.policyObjects(bound), memberObjects(members, now.users),
		localQueues, m.passThroughObjects(now),
	)
}

// nodeLabels returns the labels that each node needs, by its name.
func (m *mapping) nodeLabels() map[string]map[string]string {
	labels := map[string]map[string]string{}
	for _, p := range m.pools {
		byMode := map[string]map[string]string{}
		for _, node := range p.Nodes {
			labels[node.Name] = p.labelsOf(node, p.seesNodes && m.visitors.fill(node), byMode)
		}
	}
	return labels
}
