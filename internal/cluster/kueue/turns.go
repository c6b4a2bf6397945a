package kueue

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// In a pool with a half-life, recent use decides who gets what becomes free, and never who is evicted.
//
// Kueue has nothing for that: its fair sharing goes by present use and takes minimums away, and its admission
// fair sharing orders the LocalQueues of one ClusterQueue. Nor can the shares follow recent use. A share is a
// right to evict, so two queues would evict each other whenever their ranks changed, and finish nothing.
//
// So no share is ever more than the weights alone give. Instead each queue gets a target, by its recent use, and
// borrows no more than that unless it is next in turn. That has to be written before a job ends, since Kueue
// hands out its room at once. A lower borrowing limit stops no job.

// turnAnnotation marks a ClusterQueue whose borrowing limit is lowered until its turn.
const turnAnnotation = owned.KeyPrefix + "waits-its-turn"

// patience is how long room may stand unused for those whose turn it is, before the next queue may take it.
const patience = 5 * time.Second

// turn is the part of a claim that follows from recent use.
type turn struct {
	// halfLife is zero where recent use does not count.
	halfLife domain.Duration
	recent   float64
	// least is what the smallest waiting job asks for, here or below, even if it has to wait for the branch's own to end.
	least domain.Amount

	standing domain.Standing
	// floor is the part of the share that is not spare, and target what the branch would have by its standing.
	floor, target domain.Amount
	// place is set for a ClusterQueue that is held to its target, and counts the queues before it.
	place int
}

// aim sets the targets below a claim whose share is its own target. It leaves the shares to be divided afresh.
func (c *claim) aim() {
	c.target, c.place = c.share, 0
	if len(c.children) == 0 {
		return
	}
	spare, ranked := c.guarantee(), c.ranked()
	for _, child := range ranked {
		child.floor, child.standing = child.share, domain.Standing{Weight: child.weight, FarBehind: true}
	}
	if !c.branch.holder.IsQueue() {
		judge(domain.Keep(ranked, func(child *claim) bool { return child.demand > child.floor }), spare)
	}
	fill(ranked, spare, demandOf, func(child *claim) domain.Amount { return child.standing.Weight })
	for _, child := range c.children {
		child.aim()
	}
}

// judge compares those of one priority with each other. They are ranked by that.
func judge(claims []*claim, spare domain.Amount) {
	for len(claims) > 0 {
		var rivals []domain.Rival
		for _, c := range claims {
			if c.priority == claims[0].priority {
				rivals = append(rivals, domain.Rival{Weight: c.weight, Use: c.recent})
			}
		}
		lower := claims[len(rivals):]
		outranks := slices.ContainsFunc(lower, func(c *claim) bool { return c.running > c.floor })
		for i, standing := range domain.Standings(rivals, spare, claims[0].halfLife) {
			standing.FarBehind = standing.FarBehind || outranks
			claims[i].standing = standing
		}
		claims = lower
	}
}

// withhold takes back the shares that would let a child evict, or keep its room, out of turn.
func (c *claim) withhold() {
	if c.branch.holder.IsQueue() || !slices.ContainsFunc(c.children, func(child *claim) bool { return child.demand > child.share }) {
		return
	}
	for _, child := range c.children {
		child.share = min(child.share, max(child.target, child.floor))
		if !child.standing.FarBehind && child.running.Plus(child.least) <= child.share { // one that no job fits need not be rewritten
			child.share = max(child.running, child.floor)
		}
	}
}

// inTurn adds the queues at or below a claim in the order of their turns: at each level, by priority and then the least use for its weight.
func (c *claim) inTurn(queues []*claim) []*claim {
	if c.branch.holder.IsQueue() {
		return append(queues, c)
	}
	for _, child := range slices.SortedStableFunc(slices.Values(c.children), func(a, b *claim) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.recent*float64(b.weight), b.recent*float64(a.weight)))
	}) {
		queues = child.inTurn(queues)
	}
	return queues
}

// giveTurns holds every ClusterQueue under the root to its target, but those of the first queue that waits for spare capacity.
// It returns that queue, or nil, and those that it holds, in order.
func (c *claim) giveTurns() (next *claim, held []*claim) {
	queues := c.inTurn(nil)
	first := slices.IndexFunc(queues, (*claim).waitsForSpare)
	if first < 0 {
		return nil, nil
	}
	for i, queue := range queues[first+1:] {
		for part := range queue.all() {
			if b := part.branch; b.Kind == clusterQueueKind && b.role != roleRetired && !b.lane.protected && part.wants() > part.limit() {
				part.place, held = i+1, append(held, part)
			}
		}
	}
	return queues[first], held
}

// wants is the demand, with a job that the ceiling keeps out of that for now.
func (c *claim) wants() domain.Amount { return max(c.demand, c.running.Plus(c.least)) }

func (c *claim) waitsForSpare() bool { return c.wants() > max(c.running, c.guaranteed) }

// noteWaiting counts a waiting job's request towards least.
func (c *claim) noteWaiting(asked domain.Amount) {
	if asked > 0 && asked <= c.ceiling && (c.least == 0 || asked < c.least) {
		c.least = asked
	}
}

// limit is the most that a ClusterQueue may have while it is held.
func (c *claim) limit() domain.Amount { return max(c.target, c.share) }

// takeTurns decides which of a pool's ClusterQueues are held. Room never stays unused for that:
// those that could use it are let through, one more each time that patience runs out.
func (m *mapping) takeTurns(p *pool, r domain.Resource, root *claim, lulls *lulls) {
	_, held := root.giveTurns()
	for _, c := range held {
		if slices.ContainsFunc(c.branch.jobs, c.branch.outranksSome()) { // or it would evict its way down to its target
			c.target = max(c.target, c.running)
		}
	}
	ready := domain.Keep(held, func(c *claim) bool {
		return slices.ContainsFunc(m.firstInLine(c.branch), func(job *domain.Job) bool {
			return c.branch.isIn(p, job) && c.running.Plus(job.Requests[r]) > c.limit() && (c.branch.hasRoomFor(p, job) || c.branch.isOwedAbove(p, job))
		})
	})
	for _, c := range ready[:lulls.passed(lull{p.Name, r}, len(ready))] {
		c.place = 0
	}
}

// isOwedAbove reports whether the share of a Cohort above a ClusterQueue, other than the root, has room for its job.
func (b *branch) isOwedAbove(p *pool, job *domain.Job) bool {
	above := b.parent
	return above.parent != nil && (above.isOwed(p, job) || above.isOwedAbove(p, job))
}

// waitsItsTurn reports whether a ClusterQueue is held in any pool.
func (b *branch) waitsItsTurn() bool {
	for _, claims := range b.claims {
		for _, c := range claims {
			if c.place > 0 {
				return true
			}
		}
	}
	return false
}

// lulls knows since when there has been room that only held queues would use.
type lulls struct {
	alarm *alarm
	since map[lull]time.Time
}

type lull struct {
	pool     string
	resource domain.Resource
}

// passed returns how many of the queues that are ready to use a lull's room may do so. Nil lets none.
func (l *lulls) passed(key lull, ready int) int {
	if l == nil {
		return 0
	}
	if ready == 0 {
		delete(l.since, key)
		return 0
	}
	if l.since[key].IsZero() {
		l.since[key] = time.Now()
	}
	lasted := time.Since(l.since[key])
	if int(lasted/patience) < ready {
		l.alarm.in(patience - lasted%patience)
	}
	return min(int(lasted/patience), ready)
}

// turnsIn returns where the queues that wait for spare capacity in a pool stand.
func (f *forecast) turnsIn(p *pool) map[string]explain.Turn {
	turns := map[string]explain.Turn{}
	if f.plan.Pools[p.Name].HalfLife == 0 {
		return turns
	}
	for _, root := range f.sharesOf(p, f.root, false) {
		if root.halfLife == 0 {
			continue
		}
		next, held := root.giveTurns()
		if next != nil && turns[next.branch.holder.Name] == explain.NoTurn {
			turns[next.branch.holder.Name] = explain.NextInTurn
		}
		for _, c := range held {
			turns[c.branch.holder.Name] = explain.LaterInTurn
		}
	}
	return turns
}
