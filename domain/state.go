package domain

import (
	"slices"
	"strconv"
	"sync"
)

// State is one cluster at one moment: what is planned, what is there, what
// runs, and what follows from these. It is shared between goroutines and must
// not be modified.
type State struct {
	Cluster   Cluster
	Plan      Plan
	Inventory Inventory
	Jobs      []Job
	Recent    RecentUse

	Capacity *Capacity
	Uses     *Uses

	memos *sync.Map
}

// NewState works out capacity and usage.
func NewState(cluster Cluster, plan Plan, inventory Inventory, jobs []Job) *State {
	capacity := NewCapacity(plan, inventory)
	return &State{cluster, plan, inventory.barredBy(plan, capacity), jobs, RecentUse{}, capacity, newUses(plan, capacity, jobsByQueue(jobs)), new(sync.Map)}
}

// With returns the state that the same jobs make with another plan or inventory.
func (s *State) With(plan Plan, inventory Inventory) *State {
	capacity := NewCapacity(plan, inventory)
	return &State{s.Cluster, plan, inventory.barredBy(plan, capacity), s.Jobs, s.Recent, capacity, newUses(plan, capacity, s.Uses.byQueue), new(sync.Map)}
}

// WithCapacity returns the same state with its pools resized.
func (s *State) WithCapacity(capacity *Capacity) *State {
	return &State{s.Cluster, s.Plan, s.Inventory, s.Jobs, s.Recent, capacity, newUses(s.Plan, capacity, s.Uses.byQueue), new(sync.Map)}
}

// WithJobs returns the same state with other jobs.
func (s *State) WithJobs(jobs []Job) *State {
	return &State{s.Cluster, s.Plan, s.Inventory, jobs, s.Recent, s.Capacity, newUses(s.Plan, s.Capacity, jobsByQueue(jobs)), new(sync.Map)}
}

// WithRecent returns the same state with another recent use.
func (s *State) WithRecent(recent RecentUse) *State {
	next := *s
	next.Recent, next.memos = recent, new(sync.Map)
	return &next
}

// CheckOffered reports whether a resource is a standard one, or one that the cluster has.
// Otherwise it adds a problem: a limit of a misspelt resource would limit nothing.
func (s *State) CheckOffered(problems *Problems, field string, r Resource) bool {
	offered := r.IsStandard() || slices.Contains(s.Capacity.Resources, r)
	if !offered {
		problems.Add(field, "No node of this cluster offers a resource named %s.", Quote(string(r)))
	}
	return offered
}

// PlanVersion is the version of the whole plan.
func (s *State) PlanVersion() string { return strconv.FormatInt(s.Cluster.Revision, 10) }
