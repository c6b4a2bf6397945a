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
	root  *branch
	// branches has each queue's own branch, and clusterQueues every leaf by its name.
	branches, clusterQueues map[string]*branch
	// These are by pool, and worked out on demand: the root's claims, those if it had lost no node, and its jobs.
	claims, wholeClaims map[string]func() map[domain.Resource]*claim
	candidates          map[string]func() []candidate
	turns               map[string]func() map[string]explain.Turn
}

// Forecast tells what Kueue would make of one more job in the state.
func (Dialect) Forecast(state *domain.State) explain.Forecast { return forecastOf(state) }

var forecastOf = domain.Memo(newForecast)

func newForecast(state *domain.State) *forecast {
	now := activity{jobs: map[string][]*domain.Job{}}
	for queue := range state.Plan.Queues {
		now.jobs[queue] = state.Uses.Jobs(queue)
	}
	m := mappingToHandOut(state.Cluster.Name, state)
	f := &forecast{
		mapping: m, state: state, root: m.growTree(now), branches: map[string]*branch{}, clusterQueues: map[string]*branch{},
		claims: map[string]func() map[domain.Resource]*claim{}, wholeClaims: map[string]func() map[domain.Resource]*claim{},
		candidates: map[string]func() []candidate{}, turns: map[string]func() map[string]explain.Turn{},
	}
	for name, p := range m.pools {
		f.claims[name] = sync.OnceValue(func() map[domain.Resource]*claim { return m.claimsOn(p, f.root) })
		f.wholeClaims[name] = sync.OnceValue(func() map[domain.Resource]*claim { return m.whole.claimsOn(p, f.root) })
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
	waiting := new(*home)
	if job.ID == "" || !slices.ContainsFunc(home.jobs, func(other *domain.Job) bool { return other.ID == job.ID }) {
		waiting.jobs = append(slices.Clip(home.jobs), &job)
	}
	own := f.claimsOn(p, waiting)
	var roots []*claim
	for _, r := range resources {
		if own[r] == nil {
			return nil
		}
		root := f.claims[p.Name]()[r].with(home, own[r])
		if root.kept.ceiling > 0 { // with more demand, the others would have had less of the whole pool too
			whole := f.wholeClaims[p.Name]()[r].with(home, f.whole.claimsOn(p, waiting)[r])
			whole.kept, whole.share = kept{}, whole.ceiling
			whole.divide(false)
			root.keepWithin(whole)
		}
		root.share = root.ceiling
		root.divide(false)
		roots = append(roots, root)
	}
	return roots
}

// with returns a copy of the claim and all below it, in which a ClusterQueue has another claim.
func (c *claim) with(home *branch, own *claim) *claim {
	if c.branch == home {
		copied := *own
		copied.branch = home
		return &copied
	}
	copied := *c
	if c.branch.Kind == clusterQueueKind {
		return &copied
	}
	copied.children, copied.running, copied.demand, copied.reservedBelow, copied.protected = make([]*claim, 0, len(c.children)+1), 0, 0, 0, 0
	for _, child := range c.children {
		copied.adopt(child.with(home, own))
	}
	if c.branch == home.parent && !slices.Contains(c.branch.children, home) {
		copied.adopt((&claim{branch: home}).with(home, own))
	}
	return &copied
}

// keepWithin lowers what each claim keeps to its share in a tree of the same form.
func (c *claim) keepWithin(whole *claim) {
	c.kept.share = min(c.kept.share, whole.share)
	for i, child := range c.children {
		child.keepWithin(whole.children[i])
	}
}
