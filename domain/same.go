package domain

import (
	"maps"
	"reflect"
	"slices"
)

// States share what they have in common, so the comparisons here first look whether two values are one.

func isOneMap[M ~map[K]V, K comparable, V any](a, b M) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

func sameMap[M ~map[K]V, K, V comparable](a, b M) bool {
	return len(a) == len(b) && (len(a) == 0 || isOneMap(a, b) || maps.Equal(a, b))
}

func sameMapFunc[M ~map[K]V, K comparable, V any](a, b M, same func(V, V) bool) bool {
	return len(a) == len(b) && (len(a) == 0 || isOneMap(a, b) || maps.EqualFunc(a, b, same))
}

// isOne reports whether both are the very same plan.
func (p Plan) isOne(other Plan) bool {
	return isOneMap(p.Pools, other.Pools) && isOneMap(p.Tenants, other.Tenants) && isOneMap(p.Queues, other.Queues) &&
		isOneMap(p.Unmodelled, other.Unmodelled) && p.Billing == other.Billing
}

// SameEntry reports whether both plans have a tenant or queue, with the same settings and allocations.
func (p Plan) SameEntry(other Plan, h Holder) bool {
	if h.IsQueue() {
		a, inOne := p.Queues[h.Name]
		b, inOther := other.Queues[h.Name]
		return inOne && inOther && a.same(b)
	}
	a, inOne := p.Tenants[h.Name]
	b, inOther := other.Tenants[h.Name]
	return inOne && inOther && a.same(b)
}

// Sharing returns an equal plan that has other's own queue wherever the two have the same. They then
// compare quickly, and neither may be edited.
func (p Plan) Sharing(other Plan) Plan {
	p.Queues = copyMap(p.Queues)
	for name, queue := range p.Queues {
		if was, had := other.Queues[name]; had && queue.same(was) {
			p.Queues[name] = was
		}
	}
	return p
}

func (q Queue) same(other Queue) bool {
	return q.Tenant == other.Tenant && q.Remarks == other.Remarks && q.OtherAccelerators == other.OtherAccelerators && q.MemoryUnit == other.MemoryUnit &&
		q.MaxApplications == other.MaxApplications && q.MaxRunTime == other.MaxRunTime && q.StopIdle == other.StopIdle &&
		q.Priority == other.Priority && q.Ordering == other.Ordering && q.State == other.State &&
		slices.Equal(q.Members, other.Members) && slices.Equal(q.Groups, other.Groups) && slices.Equal(q.ServiceAccounts, other.ServiceAccounts) &&
		slices.Equal(q.Namespaces, other.Namespaces) && slices.Equal(q.DefaultIn, other.DefaultIn) && slices.Equal(q.PoolOrder, other.PoolOrder) &&
		sameMap(q.Categories, other.Categories) && sameMap(q.Quota, other.Quota) &&
		q.Budgets.same(other.Budgets) && sameMapFunc(q.Allocations, other.Allocations, Allocation.same)
}

func (t Tenant) same(other Tenant) bool {
	return t.Parent == other.Parent && t.Remarks == other.Remarks && t.MaxApplications == other.MaxApplications &&
		slices.Equal(t.Admins, other.Admins) && slices.Equal(t.Namespaces, other.Namespaces) &&
		t.Budgets.same(other.Budgets) && sameMapFunc(t.Allocations, other.Allocations, Allocation.same)
}

func (a Allocation) same(other Allocation) bool {
	return a.Weight == other.Weight && sameMap(a.Min, other.Min) && sameMap(a.Max, other.Max) && sameMap(a.Reserved, other.Reserved) &&
		sameMapFunc(a.Policies, other.Policies, UserPolicy.Same)
}

func (b Budgets) same(other Budgets) bool {
	return b.Own == other.Own && sameMap(b.Members, other.Members) && sameMap(b.Raised, other.Raised) && sameMap(b.Spent, other.Spent)
}

// holdsSameNodes reports whether the two pools take the same nodes, and judge them alike.
func (p Pool) holdsSameNodes(other Pool) bool {
	return p.Selector == other.Selector && slices.Equal(p.Nodes, other.Nodes) && slices.Equal(p.Tolerations, other.Tolerations) &&
		slices.Equal(p.Topology, other.Topology) && reflect.DeepEqual(p.Autoscale, other.Autoscale)
}

// Same reports whether two nodes are equal.
func (n *Node) Same(other *Node) bool {
	return n.Pods == other.Pods && sameMap(n.Used, other.Used) && n.sameButUse(other)
}

// sameButUse reports whether two nodes differ at most in what the queues' pods hold on them.
func (n *Node) sameButUse(other *Node) bool {
	return n.Name == other.Name && n.Ready == other.Ready && n.Cordoned == other.Cordoned && n.OwnCordon == other.OwnCordon && n.Virtual == other.Virtual &&
		n.CordonFailure == other.CordonFailure && n.Cause == other.Cause && n.Barred == other.Barred && n.MaxPods == other.MaxPods && n.GPU == other.GPU &&
		n.ImpairedAt.Equal(other.ImpairedAt) && slices.Equal(n.Taints, other.Taints) && slices.Equal(n.Notes, other.Notes) &&
		sameMap(n.Labels, other.Labels) && sameMap(n.Installed, other.Installed) && sameMap(n.Healthy, other.Healthy) &&
		sameMap(n.Outside, other.Outside) && sameMap(n.Daemons, other.Daemons) &&
		(n.Maintenance == other.Maintenance || reflect.DeepEqual(n.Maintenance, other.Maintenance))
}
