package domain

import (
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// State is one cluster at one moment: what is planned, what is there, what
// runs, and what follows from these. It is shared between goroutines and must
// not be modified. A state that is made from another shares all that is the same in both.
type State struct {
	Cluster   Cluster
	Plan      Plan
	Inventory Inventory
	// Jobs are in the order in which they were given, which for the store is that of their IDs. States share them.
	Jobs   []*Job
	Recent RecentUse

	Capacity *Capacity
	Uses     *Uses

	memos, planMemos, lineMemos *sync.Map
	measured                    *atomic.Pointer[measuredPlan]
}

// NewState works out capacity and usage.
func NewState(cluster Cluster, plan Plan, inventory Inventory, jobs []Job) *State {
	return (&State{Cluster: cluster, Uses: &Uses{}, lineMemos: new(sync.Map), measured: new(atomic.Pointer[measuredPlan])}).With(plan, inventory).WithJobs(jobs)
}

// With returns the state that the same jobs make with another plan or inventory.
func (s *State) With(plan Plan, inventory Inventory) *State {
	next := *s
	if next.Plan = plan; s.planMemos == nil || !plan.isOne(s.Plan) {
		next.planMemos = new(sync.Map)
	}
	next.Capacity = newCapacity(plan, inventory.Nodes, s.Capacity)
	if next.Inventory = inventory; s.Capacity == nil || !s.Capacity.hasPoolsOf(plan, inventory.Nodes) {
		next.Inventory = inventory.barredBy(plan, next.Capacity)
		next.Capacity.nodes = next.Inventory.Nodes
	}
	next.Uses, next.memos = newUses(next.Capacity, s.Uses.byQueue, s.Uses), new(sync.Map)
	return &next
}

// CapacityOf returns what another plan would give on the same nodes.
func (s *State) CapacityOf(plan Plan) *Capacity {
	return newCapacity(plan, s.Inventory.Nodes, s.Capacity)
}

// WithNodes returns the state after some nodes have changed or come, and others have gone. Both lists are sorted.
func (s *State) WithNodes(changed []Node, gone []string) *State {
	changed, onlyUse := slices.Clone(changed), len(gone) == 0 && !s.Capacity.resized
	for i := range changed {
		was, found := s.Inventory.Node(changed[i].Name)
		changed[i].Barred = was.Barred
		onlyUse = onlyUse && found && was.sameButUse(&changed[i])
	}
	inventory := s.Inventory
	if inventory.Nodes = replaced(inventory.Nodes, changed, gone, nodeName); !onlyUse {
		return s.With(s.Plan, inventory)
	}
	next := s.WithCapacity(s.Capacity.withUse(inventory.Nodes, changed))
	next.Inventory = inventory
	return next
}

// WithCapacity returns the same state with its pools resized.
func (s *State) WithCapacity(capacity *Capacity) *State {
	next := *s
	next.Capacity, next.Uses, next.memos = capacity, newUses(capacity, s.Uses.byQueue, s.Uses), new(sync.Map)
	return &next
}

// WithJobs returns the same state with other jobs. That is quickest if both states' are sorted by ID.
func (s *State) WithJobs(jobs []Job) *State {
	list, known := make([]*Job, len(jobs)), s.Jobs
	for i := range jobs {
		for len(known) > 0 && known[0].ID < jobs[i].ID {
			known = known[1:]
		}
		if len(known) > 0 && known[0].Same(&jobs[i]) {
			list[i], known = known[0], known[1:]
		} else {
			list[i] = new(jobs[i])
		}
	}
	return s.WithSharedJobs(list)
}

// WithSharedJobs is WithJobs for jobs that nobody modifies. The state keeps the list, and takes a job for unchanged if it has the same pointer.
func (s *State) WithSharedJobs(jobs []*Job) *State {
	if len(jobs) == 0 {
		return s.withJobs(jobs, nil)
	}
	var left, came []*Job
	old := s.Jobs
	for _, job := range jobs {
		for ; len(old) > 0 && old[0] != job && old[0].ID <= job.ID; old = old[1:] {
			left = append(left, old[0])
		}
		if len(old) > 0 && old[0] == job {
			old = old[1:]
		} else {
			came = append(came, job)
		}
	}
	return s.withJobs(jobs, regroup(s.Uses.byQueue, append(left, old...), came))
}

// WithChangedJobs returns the state after some jobs have changed or come, and others have gone.
// Both lists are sorted by ID, and so must the state's jobs be.
func (s *State) WithChangedJobs(changed []*Job, gone []string) *State {
	return s.WithSharedJobs(replaced(s.Jobs, changed, gone, jobID))
}

// WithJobsOf returns the same state with another's jobs. If nothing else differs, the two share all that is worked out.
func (s *State) WithJobsOf(other *State) *State {
	next := s.withJobs(other.Jobs, other.Uses.byQueue)
	if s.Capacity == other.Capacity && reflect.DeepEqual(s.Recent, other.Recent) {
		next.Inventory, next.Uses, next.memos = other.Inventory, other.Uses, other.memos
	}
	return next
}

func (s *State) withJobs(list []*Job, byQueue map[string]*queueJobs) *State {
	next := *s
	next.Jobs, next.Uses, next.memos = list, newUses(s.Capacity, byQueue, s.Uses), new(sync.Map)
	return &next
}

// Job finds a job by its ID, or returns nil. The state's jobs must be sorted by that.
func (s *State) Job(id string) *Job {
	if i, found := search(s.Jobs, id, jobID); found {
		return s.Jobs[i]
	}
	return nil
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
