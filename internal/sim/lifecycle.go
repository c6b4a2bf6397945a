package sim

import (
	"container/heap"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// accept evicts an offer's victims, and admits its job.
func (m *Model) accept(o offer) {
	j, home := o.job, o.account.level
	for _, victim := range o.victims {
		m.evict(victim, o.account.causeFor(j.shape.asks, victim.account), &j.Job)
		j.evictedIn = m.round
	}
	m.dequeue(j)
	m.serial++
	j.admission, j.admittedBy, j.Started, j.Charged = m.serial, home.Name, m.now, o.room.charged
	home.started++
	o.account.pool.epoch++ // its queue may now be one to evict from
	m.charge(j, home, o.account)
	m.report(Event{Kind: Admitted, Job: &j.Job})
	if p := o.account.pool; p.seesNodes() {
		m.place(j)
	} else {
		p.unplaced = append(p.unplaced, j)
		m.scheduleEnd(j)
	}
}

// placeWaiting finds nodes for the jobs that were admitted without.
func (m *Model) placeWaiting(p *pool) {
	p.unplaced = slices.DeleteFunc(p.unplaced, m.place)
}

// place starts an admitted job's pods, if the nodes have room.
func (m *Model) place(j *job) bool {
	if !j.shape.roomIn(j.account.pool).seat(j) {
		return false
	}
	j.PlacedAt, j.RunningPods = m.now, j.Pods
	for seats := j.seats; len(seats) > 0; {
		placed := domain.Placed{Node: seats[0].node.Name, Pool: j.account.pool.capacity.Name}
		for ; len(seats) > 0 && seats[0].node.Name == placed.Node; seats = seats[1:] {
			placed.Pods += domain.Amount(seats[0].pods)
		}
		placed.Requests = timesPods(j.Pod, placed.Pods)
		j.Placed = append(j.Placed, placed)
	}
	m.tally(j, +1)
	m.scheduleEnd(j)
	m.report(Event{Kind: Placed, Job: &j.Job})
	return true
}

func (m *Model) evict(j *job, cause domain.EvictionCause, by *Job) {
	m.report(Event{Kind: Evicted, Job: &j.Job, Cause: cause, By: by})
	m.vacate(j)
	m.enqueue(j)
}

// remove ends a job, which may wait or run.
func (m *Model) remove(j *job, how EventKind) {
	m.report(Event{Kind: how, Job: &j.Job})
	if j.Admitted() {
		m.vacate(j)
	}
	m.dequeue(j)
	j.shape.jobs--
	delete(m.jobs, j.ID)
}

// vacate gives back a job's quota and nodes.
func (m *Model) vacate(j *job) {
	p := j.account.pool
	if len(j.Placed) == 0 {
		p.unplaced = slices.DeleteFunc(p.unplaced, func(other *job) bool { return other == j })
	}
	m.tally(j, -1)
	j.account.strike(j)
	j.book(-1)
	j.unseat()
	p.epoch++
	m.outdated = m.outdated || j.straggles
	m.interrupt(j)
}

// interrupt stops a job's clock, and makes it one that waits.
func (m *Model) interrupt(j *job) {
	if j.due > 0 {
		heap.Remove(&m.endings, j.due-1)
	}
	j.RanBefore += m.now.Sub(j.Started)
	if j.Resumes && len(j.Placed) > 0 {
		j.Done += m.now.Sub(j.PlacedAt)
	}
	j.forgetAdmission()
}

func (j *job) forgetAdmission() {
	j.Started, j.PlacedAt, j.Charged, j.Placed, j.RunningPods = time.Time{}, time.Time{}, nil, nil, 0
	j.admittedBy, j.home, j.account, j.straggles = "", nil, nil, false
}

// charge gives a job its quota.
func (c *cluster) charge(j *job, home *level, a *account) {
	j.home, j.account = home, a
	a.list(j)
	j.book(+1)
}

// book counts a job's quota or, with a negative sign, takes it off.
func (j *job) book(sign domain.Amount) {
	a := j.account
	a.chargeAll(j.shape.asks, sign)
	if loss := a.pool.Loss; !loss.IsZero() && !j.Started.After(loss) {
		for _, ask := range j.shape.asks {
			a.quotas[ask.resource].earlier += sign * ask.total
		}
	}
	for l := j.home; l != nil; l = l.parent {
		if l.admitted += sign; sign < 0 && l.MaxApplications.IsSet() {
			l.vacated++
		}
	}
	if j.home != nil {
		j.home.touch()
	}
}
