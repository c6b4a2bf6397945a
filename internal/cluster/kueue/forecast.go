package kueue

import (
	"slices"
	"strings"
	"sync"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// requiredTopology is the annotation by which a pod template keeps its pods within one rack or zone.
const requiredTopology = "kueue.x-k8s.io/podset-required-topology"

// forecast works out what would happen to one more job: Allot would divide
// the pool again with its demand, and Kueue would take back what then is its share.
type forecast struct {
	*mapping
	state *domain.State
	snapshot
	// branches has each queue's own branch, and clusterQueues every leaf by its name.
	branches, clusterQueues map[string]*branch
	// These are by pool, and worked out on demand.
	candidates map[string]func() []candidate
	turns      map[string]func() map[string]explain.Turn
}

// Forecast tells what Kueue would make of one more job in the state.
func (Dialect) Forecast(state *domain.State) explain.Forecast { return forecastOf(state) }

var forecastOf = domain.Memo(newForecast)

func newForecast(state *domain.State) *forecast {
	m := mappingToHandOut(state.Cluster.Name, state)
	f := &forecast{
		mapping: m, state: state, snapshot: sharedGroveOf(state).snapshot(m, state),
		branches: make(map[string]*branch, len(m.lanes)), clusterQueues: make(map[string]*branch, len(m.lanes)),
		candidates: map[string]func() []candidate{}, turns: map[string]func() map[string]explain.Turn{},
	}
	for name, p := range m.pools {
		f.candidates[name] = sync.OnceValue(func() []candidate { return f.candidatesIn(p) })
		f.turns[name] = sync.OnceValue(func() map[string]explain.Turn { return f.turnsIn(p) })
	}
	for b := range f.root.all() {
		if b.role == roleHolder && b.holder.IsQueue() {
			f.branches[b.holder.Name] = b
		}
		if b.Kind == clusterQueueKind {
			f.clusterQueues[b.Name] = b
		}
	}
	return f
}

// home returns the ClusterQueue that a job would enter, making one up for a user who is no member.
func (f *forecast) home(job domain.Job, pool string) *branch {
	job.Pools = []string{pool}
	l, user := f.laneOf(&job), ""
	if f.plan.Queues[job.Queue].HasUserPolicies() {
		user = job.User
	}
	if b := f.clusterQueues[l.clusterQueue(user)]; b != nil {
		return b
	}
	b := newBranch(clusterQueueKind, l.clusterQueue(user), rolePart, domain.QueueHolder(job.Queue))
	b.lane, b.user, b.parent = l, user, f.branches[job.Queue]
	return b
}

// Route counts the jobs that wait for the same ClusterQueue.
func (f *forecast) Route(job domain.Job, pool string) explain.Route {
	p, home := f.pools[pool], f.home(job, pool)
	route := explain.Route{Queue: home.lane.localQueue(), Blind: !p.seesNodes, Tolerates: true, Turn: f.turns[pool]()[job.Queue]}
	route.Selector, route.AlwaysSelect = p.selectorFor(job)
	if p.seesNodes && slices.Contains(f.levelsOf(p), job.Within) {
		route.Within = requiredTopology + ": " + job.Within
	}
	if f.plan.IsHeld(job.Queue) { // none has reached its ClusterQueue
		for _, other := range f.state.Uses.Jobs(job.Queue) {
			if job.IsBehind(other) && f.laneOf(other).localQueue() == route.Queue && (home.user == "" || other.User == home.user) {
				route.Ahead++
			}
		}
		return route
	}
	for _, other := range home.jobs {
		if job.IsBehind(other) {
			route.Ahead++
		}
	}
	isItsTurn := route.Ahead == 0 || f.plan.Queues[job.Queue].Ordering != domain.StrictFIFO
	route.Displaces = isItsTurn && f.displaces(job, pool)
	return route
}

// selectorFor returns the node selector that ties a job to the pool, and whether the
// job needs it even in the pool's own lane, where a request for a GPU has several meanings.
func (p *pool) selectorFor(job domain.Job) (selector string, needed bool) {
	for _, r := range domain.SortedResources(job.Requests) {
		if meters := p.meters[r]; job.Requests[r] > 0 && len(meters) > 0 && meters[0].flavor != p.host {
			return ModeLabel + ": " + meters[0].flavor.mode, true
		}
	}
	if p.Autoscale == nil {
		return PoolLabel + ": " + p.Name, false
	}
	var own []string
	for _, label := range domain.SortedNames(p.host.nodeLabels) {
		own = append(own, label+": "+p.host.nodeLabels[label])
	}
	return strings.Join(own, ", "), false
}

// sharesWith returns the root's claims on some of a pool's resources, divided as
// they would be while the job waits in home. It returns nil if the pool lacks one.
func (f *forecast) sharesWith(job domain.Job, home *branch, p *pool, resources []domain.Resource) []*claim {
	var roots []*claim
	for _, r := range resources {
		if p.meters[r] == nil || f.allotmentIn(p, home) == nil {
			return nil
		}
		roots = append(roots, f.claims[p.Name][r])
	}
	if job.ID != "" && slices.ContainsFunc(home.jobs, func(other *domain.Job) bool { return other.ID == job.ID }) {
		return roots
	}

	waiting := new(*home)
	waiting.jobs = append(slices.Clip(home.jobs), &job)
	own := f.claimsOn(p, waiting)
	for i, r := range resources {
		root := roots[i].with(home, own[r])
		if roots[i] = root; root.halfLife == 0 && root.kept.ceiling == 0 {
			root.redivide(home)
			continue
		}
		// Turns and what is kept reach across the tree.
		root.copyAll()
		if root.kept.ceiling > 0 { // with more demand, the others would have had less of the whole pool too
			whole := f.wholeClaims[p.Name][r].with(home, f.whole.claimsOn(p, waiting)[r])
			whole.copyAll()
			whole.kept, whole.share = kept{}, whole.ceiling
			whole.divide(false)
			root.keepWithin(whole)
		}
		root.share = root.ceiling
		root.divide(false)
	}
	return roots
}

// with returns a copy of a claim above a ClusterQueue, in which that has another claim. It shares all that is not on the way there.
func (c *claim) with(home *branch, own *claim) *claim {
	if c.branch == home {
		copied := *own
		copied.branch = home
		return &copied
	}
	copied := *c
	copied.children, copied.running, copied.demand, copied.reservedBelow, copied.protected = make([]*claim, 0, len(c.children)+1), 0, 0, 0, 0
	for _, child := range c.children {
		if child.branch.holds(home) {
			child = child.with(home, own)
		}
		copied.adopt(child)
	}
	if c.branch == home.parent && !slices.Contains(c.branch.children, home) {
		copied.adopt((&claim{branch: home}).with(home, own))
	}
	return &copied
}

// redivide divides a copy of a divided claim again, on the way to home and wherever else a share comes out differently.
func (c *claim) redivide(home *branch) {
	before := c.children
	c.copyChildren()
	c.divideOwn(false)
	for i, child := range c.children {
		if child.share != before[i].share || child.branch.holds(home) {
			child.redivide(home)
		}
	}
}

func (c *claim) copyAll() {
	c.copyChildren()
	for _, child := range c.children {
		child.copyAll()
	}
}

// keepWithin lowers what each claim keeps to its share in a tree of the same form.
func (c *claim) keepWithin(whole *claim) {
	c.kept.share = min(c.kept.share, whole.share)
	for i, child := range c.children {
		child.keepWithin(whole.children[i])
	}
}
