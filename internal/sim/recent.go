package sim

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// tallies count recent use. As in Allot, the division follows them only in steps.
type tallies struct {
	all  []*tally
	step time.Duration
	due  time.Time
}

// tally is one tenant's or queue's recent use of one resource of a pool, as of at.
type tally struct {
	account  *account
	resource int
	halfLife domain.Duration
	onNodes  domain.Amount
	use      float64
	at       time.Time
}

func (t *tally) until(now time.Time) float64 {
	return domain.Fade(t.use, t.onNodes.Minus(t.account.quotas[t.resource].guaranteed), now.Sub(t.at), t.halfLife)
}

// Recent returns the recent use as it is now.
func (m *Model) Recent() domain.RecentUse {
	if m.cluster == nil {
		return m.recent
	}
	if m.tallies == nil {
		return domain.RecentUse{}
	}
	recent := domain.RecentUse{At: m.now}
	for _, t := range m.tallies.all {
		recent.Put(t.account.pool.capacity.Name, t.account.level.Holder, m.resources[t.resource], t.until(m.now))
	}
	return recent
}

// openTallies carries the recent use over into a cluster that has just been built.
func (m *Model) openTallies(jobs []*job) {
	step := m.plan.RecentUseStep()
	if step == 0 {
		return
	}
	m.tallies = &tallies{step: step}
	for _, p := range m.pools {
		name := p.capacity.Name
		for _, resource := range m.plan.Weighed(p.capacity) {
			r := slices.Index(m.resources, resource)
			if p.divisions[r] == nil {
				continue
			}
			p.weighed = append(p.weighed, r)
			for _, a := range p.accounts[1:] {
				if h := a.level.Holder; h != (domain.Holder{}) {
					a.quotas[r].tally = &tally{account: a, resource: r, halfLife: m.plan.Pools[name].HalfLife, use: m.recent.Of(name, h, resource), at: m.now}
					m.tallies.all = append(m.tallies.all, a.quotas[r].tally)
				}
			}
		}
	}
	for _, j := range jobs {
		m.tally(j, +1)
	}
}

// tally counts a job's pods on nodes from now on or, with a negative sign, no longer.
func (m *Model) tally(j *job, sign domain.Amount) {
	if m.tallies == nil || len(j.Placed) == 0 {
		return
	}
	for _, ask := range j.shape.asks {
		for a := j.account; a != nil; a = a.parent {
			if t := a.quotas[ask.resource].tally; t != nil {
				t.use, t.at, t.onNodes = t.until(m.now), m.now, t.onNodes+sign*ask.total
			}
		}
	}
}

// weigh hands the recent use to the divisions, if a step is due.
func (m *Model) weigh() {
	if m.tallies == nil || m.now.Before(m.tallies.due) {
		return
	}
	m.tallies.due = m.now.Add(m.tallies.step)
	for _, t := range m.tallies.all {
		p := t.account.pool
		p.divisions[t.resource].SetRecent(t.account.level.index, t.until(m.now))
		p.undivided[t.resource] = true
	}
}

// nextOrStep is Next, or the next step of recent use if that is sooner and jobs wait. Next leaves those out, since they never end.
func (m *Model) nextOrStep() (at time.Time, due bool) {
	at, due = m.Next()
	if m.tallies == nil || len(m.backlog) == 0 || due && !m.tallies.due.Before(at) {
		return at, due
	}
	return m.tallies.due, true
}

// turn is zero for an offer that recent use does not hold back, and otherwise the higher, the later its turn.
func (o offer) turn() (turn int) {
	a := o.account
	for _, ask := range o.job.shape.asks {
		if slices.Contains(a.pool.weighed, ask.resource) {
			a.pool.divide()
			turn = max(turn, a.pool.divisions[ask.resource].Turn(a.level.index, a.quotas[ask.resource].load+ask.total))
		}
	}
	return turn
}
