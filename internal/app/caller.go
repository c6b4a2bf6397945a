package app

import (
	"context"
	"slices"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
)

// Caller is a user who has been identified.
type Caller struct {
	User domain.User
	// Seats are the user's queues and tenants, in all clusters.
	Seats []domain.Seat
	// Manager is set for admins and tenant admins, and Member for those with a queue.
	Manager, Member bool
	// simulated names the simulated clusters that the user may know of.
	simulated []string
}

func newCaller(v db.Visitor) Caller {
	c := Caller{User: v.User, Seats: v.Seats}
	queues := len(c.Queues())
	c.Member, c.Manager = queues > 0, v.IsAdmin() || queues < len(c.Seats)
	c.simulated = domain.Keep(v.Simulated, c.knows)
	return c
}

func (a *App) caller(ctx context.Context, user domain.User) (_ Caller, err error) {
	v := db.Visitor{User: user}
	if v.Seats, err = a.store.Seats(ctx, user.Name); err == nil {
		v.Simulated, err = a.store.SimulatedClusters(ctx)
	}
	return newCaller(v), err
}

// knows reports whether a cluster exists for the caller.
func (c Caller) knows(cluster string) bool {
	return c.User.IsAdmin() || slices.ContainsFunc(c.Seats, func(seat domain.Seat) bool { return seat.Cluster == cluster })
}

// SimulatedIn names the simulated clusters that an answer may show: the scope's or, if it is about no one cluster, any.
func (c Caller) SimulatedIn(s Scope) []string {
	return domain.Keep(c.simulated, func(name string) bool { return s.State == nil || s.Cluster.Name == name })
}

// Queues returns the user's seats in queues.
func (c Caller) Queues() []domain.Seat {
	return domain.Keep(c.Seats, func(seat domain.Seat) bool { return seat.Holder.IsQueue() })
}

// Audience is who may use a page or an operation. Inside a cluster, use cases
// and the plan's rules narrow this to the tenants and queues that are the user's.
type Audience int

// The audiences.
const (
	Anyone   Audience = iota
	SignedIn          // in a cluster: with a seat in it
	Managers          // admins and tenant admins; in a cluster: of that cluster
	Admins
)

var errForManagers = domain.Refuse(domain.ErrForbidden, "This is for admins and tenant admins.")

// Admit checks the caller's role, and loads the cluster if one is named. The role comes first, so
// that a refusal says nothing of what exists. For those with no seat in it, a cluster does not exist.
func (a *App) Admit(ctx context.Context, c Caller, who Audience, cluster string) (Scope, error) {
	switch {
	case who == Admins && !c.User.IsAdmin():
		return Scope{}, domain.Refuse(domain.ErrForbidden, "This is for admins.")
	case who == Managers && !c.Manager:
		return Scope{}, errForManagers
	case cluster == "":
		return Scope{}, nil
	case !c.knows(cluster):
		return Scope{}, domain.NotFound("cluster", cluster)
	}
	s, err := a.scopeOf(ctx, c.User, cluster)
	if err == nil && who == Managers && !s.Access.IsManager() {
		err = errForManagers
	}
	return s, err
}
