package app

import (
	"context"
	"errors"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// Scope is one cluster, as one user may see it.
type Scope struct {
	*domain.State
	Access  domain.Access
	Dialect cluster.Dialect
}

func newScope(user domain.User, state *domain.State) Scope {
	return Scope{State: state, Access: domain.NewAccess(user, state.Plan), Dialect: schedulers.Dialect(state.Cluster.Scheduler.Kind)}
}

func (a *App) scopeOf(ctx context.Context, user domain.User, cluster string) (Scope, error) {
	state, err := a.store.State(ctx, cluster)
	if err != nil {
		return Scope{}, err
	}
	return newScope(user, state), nil
}

// Reload returns the scope with the cluster as it is now.
func (a *App) Reload(ctx context.Context, s Scope) (Scope, error) {
	return a.scopeOf(ctx, s.Access.User(), s.Cluster.Name)
}

// ManagedClusterNames names the clusters in which the caller manages something, in order.
func (a *App) ManagedClusterNames(ctx context.Context, c Caller) (names []string, err error) {
	administered := map[string]bool{}
	for _, seat := range c.Seats {
		administered[seat.Cluster] = administered[seat.Cluster] || !seat.Holder.IsQueue()
	}
	clusters, err := a.store.Clusters(ctx)
	for _, cluster := range clusters {
		if c.User.IsAdmin() || administered[cluster.Name] {
			names = append(names, cluster.Name)
		}
	}
	return names, err
}

// ManagedClusters returns the clusters in which the caller manages something, by name.
func (a *App) ManagedClusters(ctx context.Context, c Caller) ([]Scope, error) {
	names, err := a.ManagedClusterNames(ctx, c)
	if err != nil {
		return nil, err
	}
	return a.scopesOf(ctx, c.User, names)
}

// SeatedClusters returns the clusters in which the caller has a seat, by name.
func (a *App) SeatedClusters(ctx context.Context, c Caller) ([]Scope, error) {
	var names []string
	for _, seat := range c.Seats {
		names = append(names, seat.Cluster)
	}
	return a.scopesOf(ctx, c.User, domain.SortedSet(names))
}

func (a *App) scopesOf(ctx context.Context, user domain.User, names []string) (scopes []Scope, err error) {
	for _, name := range names {
		switch s, err := a.scopeOf(ctx, user, name); {
		case errors.Is(err, domain.ErrNotFound): // removed this moment
		case err != nil:
			return nil, err
		default:
			scopes = append(scopes, s)
		}
	}
	return scopes, nil
}

var queueNames = domain.PlanMemo(func(plan domain.Plan) []string { return domain.SortedNames(plan.Queues) })

// VisibleQueues names the queues that the user may see, in order.
func (s Scope) VisibleQueues() []string {
	if !s.Access.IsManager() {
		return s.OwnQueues()
	}
	return s.queuesBy(s.Access.Sees)
}

// ManagedQueues names the queues that the user may change, in order.
func (s Scope) ManagedQueues() []string { return s.queuesBy(s.Access.Manages) }

// queuesBy names the queues for which the user has a right that admins have for all.
func (s Scope) queuesBy(right func(domain.Holder) bool) []string {
	if s.isAdmin() {
		return slices.Clone(queueNames(s.State))
	}
	return domain.Keep(queueNames(s.State), func(name string) bool { return right(domain.QueueHolder(name)) })
}

// membersOf has the members of each of queueNames.
var membersOf = domain.PlanMemo(func(plan domain.Plan) (members [][]string) {
	for _, name := range domain.SortedNames(plan.Queues) {
		members = append(members, plan.Queues[name].Members)
	}
	return members
})

// OwnQueues names the queues that the user is a member of, in order.
func (s Scope) OwnQueues() (own []string) {
	names, user := queueNames(s.State), s.Access.User().Name
	for i, members := range membersOf(s.State) {
		if slices.Contains(members, user) {
			own = append(own, names[i])
		}
	}
	return own
}

// VisiblePools returns the pools that the user may know of.
func (s Scope) VisiblePools() []*domain.PoolCapacity {
	return domain.Keep(s.Capacity.Pools, func(pool *domain.PoolCapacity) bool { return s.Access.SeesPool(pool.Name) })
}
