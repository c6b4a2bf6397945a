package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// search looks for the jobs to evict for one that waits. It takes them off quotas and nodes on trial, and puts all back.
type search struct {
	job *job
	*route
	// contested are the resources by which a ClusterQueue counts as a borrower.
	contested []ask
	// entitled is the lowest account above the job whose share has room for it.
	entitled *account
	// outranks is set if a job of a lower priority runs in its own ClusterQueue.
	outranks bool
	lenders  []lender
	removed  []*job
	effort   int
	// serial tells this search from earlier ones.
	serial uint64
}

// lender is a ClusterQueue whose jobs are candidates.
type lender struct {
	account *account
	// meets is where its way to the root meets the job's.
	meets *account
	// rank is the order of Kueue's three kinds of candidate.
	rank rank
	// left counts its running jobs that have not been looked at.
	left int
}

type rank int

const (
	// beyondShare is a borrower outside the level whose share has room for the job.
	beyondShare rank = iota
	// nearby is any other borrower. It is evicted only for a job that then fits its own ClusterQueue's share.
	nearby
	ownLine
)

// victims follows Kueue's classic preemption. It returns nil if that does not let the job start, and then whether Allot might.
func (s *search) victims(j *job, r *route, now time.Time) (victims []*job, allotMay bool) {
	if !s.prepare(j, r) {
		return nil, false
	}
	isHopeless := false
	victims = s.unlessResting(&r.kueueRests, now, func() []*job {
		if isHopeless = !s.mayFindNode(); isHopeless {
			return nil
		}
		if victims := s.attempt(true); victims != nil || !s.outranks {
			return victims
		}
		return s.attempt(false)
	})
	if isHopeless { // Allot would look at the same nodes
		r.allotRests = r.kueueRests
	}
	return victims, victims == nil && s.isOwedNodes()
}

// prepare begins a search, and reports false if the job has no right to evict anyone.
func (s *search) prepare(j *job, r *route) bool {
	home, asks := r.account, j.shape.asks
	home.pool.divide()
	s.job, s.route, s.entitled = j, r, home.entitlement(asks)
	s.outranks = !home.level.Protected && len(home.running) > 0 && home.running[len(home.running)-1].Priority < j.Priority
	if !s.outranks && (s.entitled.parent == nil || !home.hasRoom(asks, s.entitled) || !home.isAllowed(asks)) {
		return false
	}

	s.contested = s.contested[:0]
	for _, ask := range asks {
		if home.pool.seesNodes() || ask.total > home.available(ask.resource, nil) {
			s.contested = append(s.contested, ask)
		}
	}
	if s.findLenders(); len(s.lenders) == 0 {
		return false
	}
	s.room.holds() // from here on it is told of each change
	return true
}

// A long search that was in vain is not repeated at once, or the work for each event would grow with the cluster.
// It rests for restStep for every effortPerStep jobs and nodes that it looked at, so one in a small pool never does.
const (
	restStep      = 3 * time.Second
	effortPerStep = 16
)

func (s *search) unlessResting(until *time.Time, now time.Time, find func() []*job) []*job {
	if p := s.account.pool; now.Before(*until) {
		if p.revisit.IsZero() || until.Before(p.revisit) {
			p.revisit = *until
		}
		return nil
	}
	s.effort = 0
	victims := find()
	if victims == nil {
		*until = now.Add(restStep * time.Duration(s.effort/effortPerStep))
	}
	return victims
}

func (s *search) findLenders() {
	s.lenders = s.lenders[:0]
	rank := nearby
	for own := s.account; own.parent != nil; own = own.parent {
		if own == s.entitled {
			rank = beyondShare
		}
		for _, sibling := range own.parent.children {
			if sibling != own && (rank == beyondShare || s.outranks) {
				s.addLenders(sibling, own.parent, rank)
			}
		}
	}
	if s.outranks {
		s.lenders = append(s.lenders, lender{account: s.account, meets: s.account, rank: ownLine})
	}
	s.serial++
	for _, l := range s.lenders {
		l.account.lendsIn = s.serial
	}
}

func (s *search) addLenders(a, meets *account, rank rank) {
	if !a.borrows(s.contested) {
		return
	}
	if len(a.running) > 0 {
		s.lenders = append(s.lenders, lender{account: a, meets: meets, rank: rank})
	}
	for _, child := range a.children {
		s.addLenders(child, meets, rank)
	}
}

// stillBorrows reports whether the lender, and each Cohort up to where it meets the job, is above its share.
func (s *search) stillBorrows(l *lender) bool {
	for a := l.account; a != l.meets; a = a.parent {
		if !a.borrows(s.contested) {
			return false
		}
	}
	return true
}

// attempt takes candidates in their order until the job fits, and then puts back each that it can do without.
func (s *search) attempt(mayBorrow bool) (victims []*job) {
	for i := range s.lenders {
		if l := &s.lenders[i]; mayBorrow && l.rank == nearby {
			l.left = 0
		} else {
			l.left = len(l.account.running)
		}
	}
	for !s.fits(mayBorrow) {
		next := s.nextCandidate()
		if next == nil {
			s.restoreFrom(0)
			return nil
		}
		s.remove(next)
	}
	for _, candidate := range slices.Backward(s.removed) {
		if s.move(candidate, +1); !s.fits(mayBorrow) {
			s.move(candidate, -1)
			victims = append(victims, candidate)
		}
	}
	s.removed = append(s.removed[:0], victims...)
	s.restoreFrom(0)
	slices.Reverse(victims)
	return victims
}

func (s *search) fits(mayBorrow bool) bool {
	home, asks := s.account, s.job.shape.asks
	return (s.room.enough > 0 || !home.pool.seesNodes()) && home.isAllowed(asks) && home.hasRoom(asks, nil) &&
		(mayBorrow || home.fitsShareOf(home, asks))
}

// nextCandidate merges the lenders' jobs: by rank, then the lowest priority first, then the latest to start.
func (s *search) nextCandidate() *job {
	var best *lender
	last := func(l *lender) *job { return l.account.running[l.left-1] }
	for i := range s.lenders {
		l := &s.lenders[i]
		if l.left > 0 && !s.stillBorrows(l) {
			l.left = 0
		}
		for l.left > 0 && !s.mayTake(last(l)) {
			l.left--
		}
		if l.left > 0 && l.rank == ownLine && last(l).Priority >= s.job.Priority {
			l.left = 0
		}
		if l.left > 0 && (best == nil || cmp.Or(cmp.Compare(l.rank, best.rank), bySafety(last(best), last(l))) < 0) {
			best = l
		}
	}
	if best == nil {
		return nil
	}
	return last(best)
}

// mayTake reports whether a job is still there, is not protected, and holds any of what is contested.
func (s *search) mayTake(j *job) bool {
	isContested := func(held ask) bool {
		return slices.ContainsFunc(s.contested, func(wanted ask) bool { return wanted.resource == held.resource })
	}
	return !j.onTrial && !j.Protected && (s.account.pool.seesNodes() || !s.account.isAllowed(s.job.shape.asks) || slices.ContainsFunc(j.shape.asks, isContested))
}

// remove takes a job off on trial, and reports whether that made room for another replica.
func (s *search) remove(j *job) bool {
	s.removed, s.effort = append(s.removed, j), s.effort+1
	return s.move(j, -1) > 0
}

// restoreFrom puts back all but the first few of the removed jobs.
func (s *search) restoreFrom(kept int) {
	for _, j := range s.removed[kept:] {
		s.move(j, +1)
	}
	clear(s.removed[kept:])
	s.removed = s.removed[:kept]
}

// move puts a job back or, with a negative sign, takes it off. It returns how many more replicas fit.
func (s *search) move(j *job, sign domain.Amount) (gained int) {
	j.onTrial = sign < 0
	j.account.chargeAll(j.shape.asks, sign)
	for l := j.home; l != nil; l = l.parent {
		l.admitted += sign
	}
	for _, seat := range j.seats {
		seat.occupy(j.shape.asks, sign)
		gained += s.room.recount(seat.node)
	}
	return gained
}
