package kueue

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Every round divides the whole tree, which is quick. To work out a queue's claims from its jobs is not, and neither is
// to turn shares into objects. So a queue's branches are kept until its settings, figures or jobs change, and a branch
// rests, with no quotas and no object, while its shares are those with which the cluster's object was found right.

// grove keeps the queues' branches from round to round. A nil one keeps nothing.
type grove struct {
	queues map[string]*growth
	// terms and plan are those of the latest round.
	terms string
	plan  domain.Plan
	// fits has each answer about the nodes that went into the branches.
	fits map[nodeQuestion]nodeAnswer
}

// growth is a queue's branch, and what it grew from.
type growth struct {
	top *branch

	jobs     []*domain.Job
	occupied []string
	held     bool
	figures  []domain.Amount

	// claims are those of top.
	claims map[claimsKey]map[domain.Resource]*claim
}

// claimsKey has whole set for a pool with its lost nodes put back.
type claimsKey struct {
	pool  string
	whole bool
}

// mostAnswers bounds what a grove remembers of sizes that no job has any longer.
const mostAnswers = 4096

type nodeQuestion struct{ pool, size string }

type nodeAnswer struct {
	pod  domain.Amounts
	fits bool
}

// prune forgets the queues that a new round cannot use as they are, as far as growQueue does not find that out.
// turnover has the ClusterQueues that Workloads have entered or left since the last.
func (g *grove) prune(m *mapping, now activity, turnover map[string]bool) {
	terms := m.terms()
	nodesDiffer := false
	for q, answer := range g.fits {
		nodesDiffer = nodesDiffer || m.pools[q.pool] == nil || m.pools[q.pool].HasNodeFor(answer.pod) != answer.fits
	}
	if len(now.uncounted) > 0 {
		terms = ""
	}
	if terms == "" || terms != g.terms || nodesDiffer || len(g.fits) > mostAnswers {
		g.queues, g.fits = map[string]*growth{}, map[nodeQuestion]nodeAnswer{}
	}
	isEdited := !reflect.DeepEqual(m.plan.Queues, g.plan.Queues)
	maps.DeleteFunc(g.queues, func(name string, grown *growth) bool {
		queue, stays := m.plan.Queues[name]
		hasTurnover := func(clusterQueue string) bool { return turnover[clusterQueue] }
		// Where members share a namespace, its LocalQueues say whose a job is.
		return !stays || isEdited && !reflect.DeepEqual(m.plan.Queues[name], g.plan.Queues[name]) || slices.ContainsFunc(grown.occupied, hasTurnover) ||
			len(queue.Namespaces) > 0 && queue.HasUserPolicies()
	})
	g.terms, g.plan = terms, m.plan
	for _, p := range m.pools {
		p.fits = g.fits
	}
}

// terms sums up all that lanes, claims and quotas take from the pools and the cluster's names.
func (m *mapping) terms() string {
	terms := fmt.Sprintln(m.owner, m.identity.Mark())
	for _, name := range domain.SortedNames(m.pools) {
		p := m.pools[name]
		terms += fmt.Sprintln(name, p.Autoscale != nil, p.weighed, m.plan.Pools[name].HalfLife, m.whole != nil && !latestLoss(p.PoolCapacity).IsZero())
		for _, f := range p.flavors() {
			terms += fmt.Sprintln(f.name)
		}
		for _, r := range domain.SortedResources(p.meters) {
			for _, meter := range p.meters[r] {
				terms += fmt.Sprintln(meter.request, meter.flavor.name, meter.capacity > 0)
				if len(p.meters[r]) > 1 { // one alone gets all, whatever its size
					terms += fmt.Sprintln(meter.capacity)
				}
			}
		}
	}
	return terms
}

// growQueue is the mapping's, unless an earlier round has grown the same.
func (g *grove) growQueue(m *mapping, h domain.Holder, occupied []string, now activity) *branch {
	if g == nil {
		return m.growQueue(h, occupied, now)
	}
	is := &growth{jobs: now.jobs[h.Name], occupied: occupied, held: m.plan.IsHeld(h.Name), figures: m.figuresOf(h)}
	was := g.queues[h.Name]
	if was == nil || !slices.Equal(is.jobs, was.jobs) || !slices.Equal(occupied, was.occupied) || is.held != was.held || !slices.Equal(is.figures, was.figures) {
		is.top, is.claims = m.growQueue(h, occupied, now), map[claimsKey]map[domain.Resource]*claim{}
		is.top.growth, g.queues[h.Name] = is, is
		return is.top
	}
	for b := range was.top.all() {
		b.kept = nil
		for _, l := range m.lanes[h.Name] { // whose pools have the nodes as they are now
			if b.lane.queue != "" && l.protected == b.lane.protected && slices.Equal(l.suffix, b.lane.suffix) {
				b.lane = l
			}
		}
	}
	return was.top
}

// figuresOf lists all that a queue's claims take from its allotments.
func (m *mapping) figuresOf(h domain.Holder) []domain.Amount {
	figures := make([]domain.Amount, 0, 20*len(m.pools))
	if m.whole != nil {
		figures = append(figures, m.whole.figuresOf(h)...)
	}
	for _, a := range m.capacity.AllotmentsOf(h) {
		figures = append(figures, domain.Amount(a.Weight), domain.Amount(slices.Index(m.capacity.Pools, m.capacity.Pool(a.Pool))))
		if a.Forfeit != nil {
			figures = append(figures, domain.Amount(a.Forfeit.Since.Unix()))
		}
		for _, f := range a.Figures.All() {
			figures = append(figures, f.Reserved, f.Guaranteed, f.Reachable, f.Forfeited)
		}
	}
	return figures
}

// keptClaims is claimsOn for a queue's branch that a grove keeps.
func (m *mapping) keptClaims(p *pool, top *branch) map[domain.Resource]*claim {
	key := claimsKey{p.Name, m.isWhole}
	claims, known := top.growth.claims[key]
	if !known {
		claims = m.newClaims(p, top)
		top.growth.claims[key] = claims
	} else if len(p.weighed) > 0 || m.whole != nil {
		for r, own := range claims {
			for c := range own.all() {
				m.noteHistory(c, p, r)
			}
		}
	}
	return claims
}

// outcome is all that a claim's quota takes from a division.
type outcome struct {
	share, parentCeiling, limit domain.Amount
	place                       int
}

// noteOutcomes finds the branches whose quotas come out differently than in the last round.
func (c *claim) noteOutcomes() {
	for _, child := range c.children {
		if is := (outcome{child.share, c.ceiling, child.limit(), child.place}); is != child.recorded {
			child.recorded, child.branch.seen, c.branch.seen = is, nil, nil
		}
		child.noteOutcomes()
	}
}

// markResting marks the branches of a divided tree that need no look, and returns the objects without theirs.
func markResting(root *branch, existing owned.Copies, evictors map[owned.Key]bool) owned.Copies {
	others := maps.Clone(existing)
	for b := range root.all() {
		if b.rests = b.seen != nil && b.seen == existing[b.Key] && !b.stocked && !evictors[b.Key]; b.rests {
			delete(others, b.Key)
		}
	}
	return others
}

// settle ends a round. found returns the cluster's object if the round found that right as it was.
func settle(root *branch, found func(owned.Key) *owned.Packed, inPlace map[owned.Key]bool) {
	for b := range root.all() {
		switch {
		case b.rests:
			inPlace[b.Key] = true
		case b.stocked:
			b.seen = nil
		default:
			b.seen = found(b.Key)
		}
		b.quotas, b.stocked = nil, false
	}
}
