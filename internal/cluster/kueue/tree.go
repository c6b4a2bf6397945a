package kueue

import (
	"iter"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// branch is a Cohort or, at the end of the tree, a ClusterQueue.
type branch struct {
	owned.Key
	role     role
	parent   *branch
	children []*branch

	// holder is the tenant or queue that the branch stands for or belongs to.
	holder domain.Holder
	// lane is where a ClusterQueue's jobs come from, and user whose they are if it is one member's.
	lane lane
	user string
	// jobs are those that run in a ClusterQueue or wait for it.
	jobs []*domain.Job
	// elsewhere are the user's jobs that hold quota in a retired ClusterQueue, in a lane that has lost their pool, or in the lane's twin.
	elsewhere []*domain.Job
	// promised are copies of the protected jobs that wait, with the quota that they are to get.
	promised []*domain.Job
	// offMeter is what the jobs at and below it hold under former flavors, by pool.
	offMeter map[string]domain.Amounts
	// keepsOrder is set while no job is to displace another by its priority.
	keepsOrder bool

	// kept is what must not be evicted for a loss of nodes, and claims what the branch comes to, both by pool.
	kept   map[string]map[domain.Resource]kept
	claims map[string]map[domain.Resource]*claim
	quotas map[slot]resourceQuota
	// ceilings has those that its quotas may have to stay below until its turn.
	ceilings ceilings
	// stocked is set if it is under a maximum of applications.
	stocked bool
	// line is nil until lineOf has worked it out.
	line *line

	// growth is set on a queue's own branch if a grove keeps it.
	growth *growth
	// seen is the cluster's object if that was found right for the shares that it has now. While it rests, it gets no quotas.
	seen  *owned.Packed
	rests bool
}

// role says where a branch gets its bounds.
type role int

const (
	// roleHolder is a whole tenant or queue.
	roleHolder role = iota
	// rolePart is one lane of a queue, for one member or for all.
	rolePart
	// roleRetired is a ClusterQueue that the plan no longer needs. Kueue cannot
	// move a running job, so it stays, admitting nothing, until its last one ends.
	roleRetired
)

func newBranch(k *owned.Kind, name string, r role, holder domain.Holder) *branch {
	return &branch{Key: owned.Key{Kind: k, Name: name}, role: r, holder: holder}
}

func (b *branch) adopt(children ...*branch) {
	for _, child := range children {
		child.parent = b
	}
	b.children = append(b.children, children...)
}

// holds reports whether another branch is this one, or below it.
func (b *branch) holds(other *branch) bool {
	return other != nil && (other == b || b.holds(other.parent))
}

// all yields the branch and all below it, each parent before its children.
func (b *branch) all() iter.Seq[*branch] {
	return func(yield func(*branch) bool) { b.walk(yield) }
}

func (b *branch) walk(yield func(*branch) bool) bool {
	return yield(b) && !slices.ContainsFunc(b.children, func(child *branch) bool { return !child.walk(yield) })
}

// parents returns the parent of each Cohort below the branch, by name.
func (b *branch) parents() map[string]string {
	parents := map[string]string{}
	for below := range b.all() {
		if below.Kind == cohortKind && below != b {
			parents[below.Name] = below.parent.Name
		}
	}
	return parents
}

func jobsByQueue(state *domain.State) map[string][]*domain.Job {
	jobs := make(map[string][]*domain.Job, len(state.Plan.Queues))
	for queue := range state.Plan.Queues {
		jobs[queue] = state.Uses.Jobs(queue)
	}
	return jobs
}

func (m *mapping) growTree(now activity) *branch {
	occupied := map[string][]string{}
	for _, name := range domain.SortedNames(now.occupied) {
		occupied[now.occupied[name]] = append(occupied[now.occupied[name]], name)
	}
	children := m.plan.Children()

	var grow func(domain.Holder) *branch
	grow = func(h domain.Holder) *branch {
		if h.IsQueue() {
			return now.grove.growQueue(m, h, occupied[h.Name], now)
		}
		tenant := newBranch(cohortKind, tenantName(h.Name), roleHolder, h)
		for _, child := range children[h.Name] {
			tenant.adopt(grow(child))
		}
		return tenant
	}
	root := grow(domain.TenantHolder(domain.RootTenant))

	for _, name := range domain.SortedNames(now.occupied) {
		if queue := domain.QueueHolder(now.occupied[name]); !m.plan.Has(queue) {
			root.adopt(newBranch(clusterQueueKind, name, roleRetired, queue))
		}
	}
	root.gatherOffMeter(now.offMeter)
	m.measureLosses(root)
	return root
}

// growQueue returns a queue's one ClusterQueue, or a Cohort of them if it needs several.
func (m *mapping) growQueue(h domain.Holder, occupied []string, now activity) *branch {
	users := usersOf(m.plan.Queues[h.Name])
	var parts []*branch
	byName := map[string]*branch{}
	for _, l := range m.lanes[h.Name] {
		for _, user := range users {
			part := newBranch(clusterQueueKind, l.clusterQueue(user), rolePart, h)
			part.lane, part.user = l, user
			parts, byName[part.Name] = append(parts, part), part
		}
	}
	for _, name := range occupied {
		if byName[name] == nil {
			byName[name] = newBranch(clusterQueueKind, name, roleRetired, h)
			parts = append(parts, byName[name])
		}
	}
	m.placeJobs(h.Name, byName, now)
	if !now.protecting[h.Name] {
		parts = m.protect(h, parts)
	}

	if len(parts) == 1 && parts[0].role == rolePart && parts[0].user == "" {
		parts[0].role = roleHolder
		return parts[0]
	}
	queue := newBranch(cohortKind, queueName(h.Name), roleHolder, h)
	queue.adopt(parts...)
	return queue
}

// placeJobs gives each ClusterQueue the jobs that it runs or could start.
func (m *mapping) placeJobs(name string, clusterQueues map[string]*branch, now activity) {
	queue := m.plan.Queues[name]
	jobs, queueHeld := now.jobs[name], m.plan.IsHeld(name)
	for _, job := range jobs {
		user := chargedUser(queue, job, now)
		home := clusterQueues[m.laneOf(job).clusterQueue(user)]
		held := queueHeld || user != domain.DefaultUser && queue.HoldsJob(*job)
		admitter := clusterQueues[now.admittedBy[job.ID]]
		switch {
		case job.Admitted() && admitter != nil:
			admitter.jobs = append(admitter.jobs, job)
			pools := domain.SortedNames(job.Charged)
			hasLeft := slices.ContainsFunc(pools, admitter.hasLeft)
			if hasLeft {
				home = clusterQueues[m.laneOf(&domain.Job{Queue: name, Pools: pools, Protected: job.Protected}).clusterQueue(admitter.user)]
			}
			if home != nil && home != admitter && (hasLeft || admitter.role == roleRetired) {
				home.elsewhere = append(home.elsewhere, job)
			}
		case home == nil, job.Protected && !job.Admitted() && !home.lane.protected:
		case job.Admitted(), !job.Paused && !held && queue.Accepts(*job):
			home.jobs = append(home.jobs, job)
		}
	}
}

func (m *mapping) laneOf(job *domain.Job) lane {
	lanes := m.lanes[job.Queue]
	i := slices.IndexFunc(lanes, func(l lane) bool { return l.protected == job.Protected && slices.ContainsFunc(job.Pools, l.hasPool) })
	if i < 0 {
		i = slices.IndexFunc(lanes, func(l lane) bool { return l.protected == job.Protected })
	}
	return lanes[max(i, 0)]
}
