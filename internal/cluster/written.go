package cluster

import (
	"maps"
	"reflect"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// Written is what Allot wrote into a cluster, read back. A scheduler does not keep all of a plan,
// so it comes with what a state's own plan would read back as: only where the two differ is there news.
type Written struct {
	Found Imported
	// Planned is empty if the state's plan cannot be written or read back.
	Planned Imported
	// Records is empty for a scheduler that keeps none.
	Records Records
}

// Over returns what was found, with as much of the present plan as the cluster does not contradict.
// The present plan is the state's, without its temporary values.
func (w Written) Over(present domain.Plan, state *domain.State) Imported {
	id := state.Cluster.Identity
	found, planned := w.Found.InAllotsNames(id), w.Records.of(state.Plan).correct(w.Planned.InAllotsNames(id).Plan).Tidy()
	plan, present := w.Records.correct(found.Plan).Tidy(), present.Clone()
	overlay(plan.Pools, planned.Pools, present.Pools, overlayPool)
	overlay(plan.Tenants, planned.Tenants, present.Tenants, overlayTenant)
	overlay(plan.Queues, planned.Queues, present.Queues, overlayQueue)
	for kind, settings := range present.Unmodelled {
		plan.Unmodelled[kind] = domain.Union(plan.Unmodelled[kind], settings)
	}
	for _, h := range plan.Holders() {
		for _, pool := range domain.SortedNames(plan.AllocationsOf(h)) {
			if !plan.HasPool(pool) && !present.HasPool(pool) {
				delete(plan.AllocationsOf(h), pool)
				found.Losses = append(found.Losses, Loss{Subject: "Pool " + domain.Quote(pool), Reason: "It cannot be read back, so " + h.String() + " loses its allocation there."})
			}
		}
	}
	if w.Records.haveOtherNames(id) {
		found.Losses = append(found.Losses, Loss{
			Subject: "Names on the cluster",
			Reason:  "People have other names there than Settings gives them, and would lose their access. To keep it, correct those settings first.",
		})
	}
	found.Plan = plan
	return found
}

// overlay replaces each found part that the present plan has too.
func overlay[T any](found, planned, present map[string]T, merge func(found, planned, present T) T) {
	for name, part := range found {
		if known, exists := present[name]; exists {
			found[name] = merge(part, planned[name], known)
		}
	}
}

// news returns what was found if that is not as planned, and otherwise the present value.
func news[T any](found, planned, present T) T {
	if reflect.DeepEqual(found, planned) {
		return present
	}
	return found
}

func overlayPool(found, planned, present domain.Pool) domain.Pool {
	halfLife := news(found.HalfLife, planned.HalfLife, present.HalfLife)
	found.HalfLife = planned.HalfLife
	pool := news(found, planned, present)
	pool.Remarks, pool.DedicatedTo, pool.HalfLife = present.Remarks, present.DedicatedTo, halfLife
	return pool
}

func overlayTenant(found, planned, t domain.Tenant) domain.Tenant {
	t.Parent = found.Parent
	t.MaxApplications = news(found.MaxApplications, planned.MaxApplications, t.MaxApplications)
	t.Namespaces = news(found.Namespaces, planned.Namespaces, t.Namespaces)
	t.Budgets = news(found.Budgets, planned.Budgets, t.Budgets)
	t.Allocations = news(found.Allocations, planned.Allocations, t.Allocations)
	return t
}

func overlayQueue(found, planned, q domain.Queue) domain.Queue {
	present := q.Allocations
	// An import may read a maximum as a quota, so an old figure in the one could undo a new figure in the other.
	if !reflect.DeepEqual(found.Quota, planned.Quota) || !reflect.DeepEqual(withPolicies(found.Allocations, nil), withPolicies(planned.Allocations, nil)) {
		q.Quota, q.Allocations, q.PoolOrder = found.Quota, maps.Clone(found.Allocations), found.PoolOrder
	}
	for pool, allocation := range q.Allocations {
		allocation.Policies = news(found.Allocations[pool].Policies, planned.Allocations[pool].Policies, present[pool].Policies)
		q.Allocations[pool] = allocation
	}
	q.PoolOrder = news(found.PoolOrder, planned.PoolOrder, q.PoolOrder)
	q.Tenant = found.Tenant
	q.OtherAccelerators = news(found.OtherAccelerators, planned.OtherAccelerators, q.OtherAccelerators)
	q.Members = news(found.Members, planned.Members, q.Members)
	q.Groups = news(found.Groups, planned.Groups, q.Groups)
	q.ServiceAccounts = news(found.ServiceAccounts, planned.ServiceAccounts, q.ServiceAccounts)
	q.Namespaces = news(found.Namespaces, planned.Namespaces, q.Namespaces)
	q.DefaultIn = news(found.DefaultIn, planned.DefaultIn, q.DefaultIn)
	q.MaxApplications = news(found.MaxApplications, planned.MaxApplications, q.MaxApplications)
	q.MaxRunTime = news(found.MaxRunTime, planned.MaxRunTime, q.MaxRunTime)
	q.Priority = news(found.Priority, planned.Priority, q.Priority)
	q.StopIdle = news(found.StopIdle, planned.StopIdle, q.StopIdle)
	q.Ordering = news(found.Ordering, planned.Ordering, q.Ordering)
	q.State = news(found.State, planned.State, q.State)
	q.Budgets = news(found.Budgets, planned.Budgets, q.Budgets)
	for _, allocation := range q.Allocations {
		maps.DeleteFunc(allocation.Policies, func(user string, _ domain.UserPolicy) bool { return user != domain.DefaultUser && !q.HasMember(user) })
	}
	return q
}

// ReadBack imports the files that were found, and the manifests of the state's plan.
func ReadBack(importer Importer, state *domain.State, found []textfile.File, records Records, manifests []byte) (w Written, err error) {
	w.Records = records
	w.Planned, _ = importer.Import([]textfile.File{{Name: "manifests.yaml", Content: manifests}}, state.Inventory)
	w.Found, err = importer.Import(found, state.Inventory)
	return w, err
}

// Member is the item for a queue's member whom the cluster knows by a name of its own.
func Member(id domain.ClusterIdentity, queue, onCluster string) domain.Item {
	name, known := id.UserOf(onCluster)
	if !known {
		name = onCluster
	}
	return domain.Item{Kind: domain.ItemMember, Name: name, Queue: queue}
}
