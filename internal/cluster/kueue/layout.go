package kueue

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// Layout is the tree that Allot writes for a state, opened up for a model of Kueue.
// It is built once, and its shares are then divided again as often as the load changes.
type Layout struct {
	// Levels has each parent before its children. Everything else refers to one by its index.
	Levels []Level

	mapping       *mapping
	root          *branch
	indices       map[*branch]int
	clusterQueues map[string]int
	// homes spares a job the hashing of its ClusterQueue's name.
	homes map[homeKey]int
}

type homeKey struct{ localQueue, user string }

// Level is a Cohort or a ClusterQueue.
type Level struct {
	// Parent is -1 for the root.
	Parent          int
	MaxApplications domain.Limit
	// Holder is set if the level stands for a whole tenant or queue.
	Holder domain.Holder

	// The rest is for a ClusterQueue. Name is empty for a Cohort.
	Name string
	// User is set if it takes the jobs of one member only.
	User string
	// Pools are those in which it admits jobs, the most preferred first. A retired one has none.
	Pools             []string
	Protected, Strict bool
}

// NewLayout lays out a state whose jobs are all admitted. admittedBy has the ClusterQueue of
// each by its ID, and gets those that it lacks. protecting has the queues with protected work.
func NewLayout(state *domain.State, admittedBy map[string]string, protecting map[string]bool) *Layout {
	m := mappingToHandOut(state.Cluster.Name, state)
	now := activity{jobs: map[string][]*domain.Job{}, admittedBy: admittedBy, occupied: map[string]string{}, protecting: protecting}
	for _, shared := range state.Jobs {
		job := *shared
		if queue, planned := m.plan.Queues[job.Queue]; planned {
			if admittedBy[job.ID] == "" {
				job.Pools = domain.SortedNames(job.Charged)
				admittedBy[job.ID] = m.laneOf(&job).clusterQueue(chargedUser(queue, &job, now))
			}
			now.jobs[job.Queue], now.occupied[admittedBy[job.ID]] = state.Uses.Jobs(job.Queue), job.Queue
		}
	}

	l := &Layout{mapping: m, root: m.growTree(now), indices: map[*branch]int{nil: -1}, clusterQueues: map[string]int{}, homes: map[homeKey]int{}}
	for b := range l.root.all() {
		l.indices[b] = len(l.Levels)
		level := Level{Parent: l.indices[b.parent], MaxApplications: m.maxApplications(b)}
		if b.role == roleHolder {
			level.Holder = b.holder
		}
		if b.Kind == clusterQueueKind {
			level.Name, level.User, level.Protected = b.Name, b.user, isProtected(b.Name)
			level.Strict = m.plan.Queues[b.holder.Name].Ordering == domain.StrictFIFO
			for _, p := range b.lane.pools {
				level.Pools = append(level.Pools, p.Name)
			}
			l.clusterQueues[b.Name], l.homes[homeKey{b.lane.localQueue(), b.user}] = len(l.Levels), len(l.Levels)
		}
		l.Levels = append(l.Levels, level)
	}
	return l
}

// ClusterQueue finds one by its name.
func (l *Layout) ClusterQueue(name string) (level int, found bool) {
	level, found = l.clusterQueues[name]
	return level, found
}

// Home returns the ClusterQueue that a job waits for. None does while the job cannot reach it, as in a held queue.
func (l *Layout) Home(job *domain.Job) (level int, found bool) {
	queue, planned := l.mapping.plan.Queues[job.Queue]
	if !planned || job.Paused || l.mapping.plan.IsHeld(job.Queue) || queue.HoldsJob(*job) || !queue.Accepts(*job) {
		return 0, false
	}
	way := l.mapping.laneOf(job)
	level, found = l.homes[homeKey{way.localQueue(), chargedUser(queue, job, activity{})}]
	return level, found && way.protected == job.Protected
}

// PoolLayout is one pool of a Layout.
type PoolLayout struct {
	// Topology has the labels that a job can stay within. It is empty if Kueue admits without looking at nodes.
	Topology []string
	// Loss is when the pool last lost a node that is still missing, or zero.
	Loss time.Time
	// Divisions has one for each resource that the pool has quota of.
	Divisions map[domain.Resource]*Division
}

// Pool lays out one of the state's pools.
func (l *Layout) Pool(name string) PoolLayout {
	m, p := l.mapping, l.mapping.pools[name]
	layout := PoolLayout{Loss: latestLoss(p.PoolCapacity), Divisions: map[domain.Resource]*Division{}}
	if p.seesNodes {
		layout.Topology = m.levelsOf(p)
	}
	for r, root := range m.claimsOn(p, l.root) {
		layout.Divisions[r] = l.divisionOf(root)
	}
	if !layout.Loss.IsZero() {
		for r, root := range m.whole.claimsOn(p, l.root) {
			layout.Divisions[r].whole = l.divisionOf(root)
		}
	}
	return layout
}

// Division is one resource of one pool, over the levels of a Layout.
type Division struct {
	// claims is by level, and nil where that has no part in the pool.
	claims []*claim
	loads  []Load
	// whole is the division that the pool would have without its loss of nodes.
	whole *Division
}

func (l *Layout) divisionOf(root *claim) *Division {
	d := &Division{claims: make([]*claim, len(l.Levels)), loads: make([]Load, len(l.Levels))}
	for c := range root.all() {
		d.claims[l.indices[c.branch]] = c
	}
	return d
}

// Bounds are what the plan says of a level. Reserved ≤ Guaranteed ≤ Ceiling.
type Bounds struct{ Reserved, Guaranteed, Ceiling domain.Amount }

// Bounds reports false for a level that has no part in the pool.
func (d *Division) Bounds(level int) (Bounds, bool) {
	c := d.claims[level]
	if c == nil {
		return Bounds{}, false
	}
	return Bounds{c.reserved, c.guaranteed, c.ceiling}, true
}

// Load is what a ClusterQueue has and wants of a resource.
type Load struct {
	// Demand is what runs, and what the waiting jobs could use that its ceilings leave room for.
	Running, Demand domain.Amount
	// Earlier is the part of Running that started before the pool's Loss.
	Earlier domain.Amount
}

// SetLoad takes effect with the next Divide. It reports whether the load is another than before.
func (d *Division) SetLoad(level int, load Load) (changed bool) {
	c := d.claims[level]
	changed, d.loads[level] = d.loads[level] != load, load
	if isProtected(c.branch.Name) {
		c.protected, c.ceiling = load.Demand, load.Demand
	}
	c.running, c.demand = load.Running, c.ceilingOf(load.Demand)
	if d.whole != nil {
		d.whole.SetLoad(level, load)
	}
	return changed
}

// Divide works out every level's share.
func (d *Division) Divide() {
	if d.whole != nil {
		d.whole.Divide()
		for level, c := range d.claims {
			if whole := d.whole.claims[level]; c != nil {
				c.kept = kept{share: min(d.loads[level].Earlier, whole.share), ceiling: whole.ceiling}
			}
		}
	}
	root := d.claims[0]
	root.recount()
	root.share = root.ceiling
	root.divide(false)
	if root.halfLife > 0 {
		root.giveTurns()
	}
}

// SetRecent gives a tenant's or queue's level its domain.RecentUse. It takes effect with the next Divide.
func (d *Division) SetRecent(level int, use float64) {
	if d.claims[level].recent = use; d.whole != nil {
		d.whole.SetRecent(level, use)
	}
}

// Turn is zero if a load is within a ClusterQueue's target. Otherwise it gets only room that all with a lower turn leave unused.
func (d *Division) Turn(level int, load domain.Amount) int {
	if c := d.claims[level]; load > c.limit() {
		return c.place + 1
	}
	return 0
}

// Share is the nominal quota of a level and all below it.
func (d *Division) Share(level int) domain.Amount { return d.claims[level].share }

// recount adds up the Cohorts again, after their ClusterQueues' claims have changed.
func (c *claim) recount() {
	if len(c.children) == 0 {
		return
	}
	c.running, c.demand, c.reservedBelow, c.protected = 0, 0, 0, 0
	for _, child := range c.children {
		child.recount()
		c.count(child)
	}
}
