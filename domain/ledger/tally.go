package ledger

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Times is how long something was held, by what it was held under.
type Times struct {
	// Guaranteed lay within the queue's minimum, and Borrowed above it.
	Guaranteed domain.HeldTime `json:"guaranteed,omitempty"`
	Borrowed   domain.HeldTime `json:"borrowed,omitempty"`
	// Idle was reserved, and had no pod on it.
	Idle domain.HeldTime `json:"idle,omitempty"`
}

// Plus adds both up.
func (t Times) Plus(o Times) Times {
	plus := func(a, b domain.HeldTime) domain.HeldTime {
		return domain.HeldTime(domain.Amount(a).Plus(domain.Amount(b)))
	}
	return Times{plus(t.Guaranteed, o.Guaranteed), plus(t.Borrowed, o.Borrowed), plus(t.Idle, o.Idle)}
}

// Used is the time that pods held.
func (t Times) Used() domain.HeldTime { return t.Guaranteed + t.Borrowed }

// Charge is what an account is charged for.
type Charge struct {
	Account
	Billable domain.Billable `json:"billable"`
}

// Entry is a charge on one day.
type Entry struct {
	Day domain.Date
	Charge
	Times
}

// Movement is one of some Steps.
type Movement struct {
	Step
	By int64
}

// Tally goes forward through time, and adds up what is held.
type Tally struct {
	// At is how far it has got, and Held what is held then, in millionths.
	At   time.Time
	Held map[Holding]int64
	// Terms and Unseen have at least those of the time to come. No reserve counts as idle while nobody saw the jobs.
	Terms  []DatedTerms
	Unseen []domain.Interval
}

// Advance goes on to a time, and returns what was held on the way. movements are those after At and up to then, in order.
func (t *Tally) Advance(until time.Time, movements []Movement) map[Charge]Times {
	sums := map[Charge]*Times{}
	for _, end := range t.cuts(until) {
		s := t.open(sums)
		for ; len(movements) > 0 && !movements[0].At.After(end); movements = movements[1:] {
			m := movements[0]
			s.move(m)
			if t.Held[m.Holding] += m.By; t.Held[m.Holding] == 0 {
				delete(t.Held, m.Holding)
			}
		}
		for _, p := range s.places {
			s.accrue(p, end)
		}
		t.At = end
	}
	times := make(map[Charge]Times, len(sums))
	for charge, sum := range sums {
		if *sum != (Times{}) {
			times[charge] = *sum
		}
	}
	return times
}

// cuts returns the ends of the stretches in which no terms change.
func (t *Tally) cuts(until time.Time) []time.Time {
	cuts := []time.Time{until}
	cut := func(i domain.Interval) {
		for _, at := range []time.Time{i.From, i.Until} {
			if at.After(t.At) && at.Before(until) {
				cuts = append(cuts, at)
			}
		}
	}
	for _, terms := range t.Terms {
		cut(terms.Interval)
	}
	for _, unseen := range t.Unseen {
		cut(unseen)
	}
	slices.SortFunc(cuts, time.Time.Compare)
	return slices.CompactFunc(cuts, time.Time.Equal)
}

// stretch is a time in which no terms change.
type stretch struct {
	from    time.Time
	sums    map[Charge]*Times
	tenants map[string]domain.TenantPath
	places  map[placeKey]*place
}

type placeKey struct {
	Account  // without a user
	pool     string
	resource domain.Resource
}

// place is one resource of a queue or a tenant in one pool.
type place struct {
	key   placeKey
	above *place
	since time.Time

	guaranteed, reserve domain.Amount
	reserved            domain.Held
	// used is what a queue's pods hold. For a tenant, it is what those below it use beyond their own reserves.
	used   domain.Amount
	shares map[Charge]*share
}

// share is one user's part of what a queue uses.
type share struct {
	held domain.Amount
	sum  *Times
}

func (t *Tally) open(sums map[Charge]*Times) *stretch {
	s := &stretch{from: t.At, sums: sums, tenants: map[string]domain.TenantPath{}, places: map[placeKey]*place{}}
	seen := !slices.ContainsFunc(t.Unseen, func(i domain.Interval) bool { return i.Covers(t.At) })
	for _, terms := range t.Terms {
		if !terms.Covers(t.At) {
			continue
		}
		if terms.Queue != "" {
			s.tenants[terms.Queue] = terms.Tenant
		}
		for _, promise := range terms.Promises {
			p := s.place(placeKey{Account{Tenant: terms.Tenant, Queue: terms.Queue}, promise.Pool, promise.Resource})
			if p.guaranteed = promise.Guaranteed; seen {
				p.reserved, p.reserve = promise.Reserved, total(promise.Reserved)
			}
		}
	}
	for holding, held := range t.Held {
		s.move(Movement{Step{t.At, holding}, held})
	}
	return s
}

func (s *stretch) place(key placeKey) *place {
	p := s.places[key]
	if p != nil {
		return p
	}
	p = &place{key: key, since: s.from}
	s.places[key] = p
	if key.Queue == "" {
		key.Tenant = key.Tenant.Parent()
	}
	if key.Queue = ""; key.Tenant != "" {
		p.above = s.place(key)
	}
	return p
}

func (s *stretch) sum(charge Charge) *Times {
	if s.sums[charge] == nil {
		s.sums[charge] = new(Times)
	}
	return s.sums[charge]
}

func (s *stretch) move(m Movement) {
	if tenant, known := s.tenants[m.Queue]; known { // the record has only the last one
		m.Tenant = tenant
	}
	queue := s.place(placeKey{Account{Tenant: m.Tenant, Queue: m.Queue}, m.Pool, m.Resource})
	for p, by := queue, domain.Amount(m.By); p != nil && by != 0; p = p.above {
		s.accrue(p, m.At)
		beyond := p.used.Minus(p.reserve)
		p.used += by
		by = p.used.Minus(p.reserve) - beyond
	}
	charge := Charge{m.Account, m.Billable}
	if queue.shares == nil {
		queue.shares = map[Charge]*share{}
	}
	if queue.shares[charge] == nil {
		queue.shares[charge] = &share{sum: s.sum(charge)}
	}
	if queue.shares[charge].held += domain.Amount(m.By); queue.shares[charge].held == 0 {
		delete(queue.shares, charge)
	}
}

// accrue charges a place up to a time. Each user has the same part guaranteed as the whole queue has.
func (s *stretch) accrue(p *place, until time.Time) {
	length := until.Sub(p.since)
	if length <= 0 {
		return
	}
	p.since = until
	part := func(t domain.HeldTime, part, whole domain.Amount) domain.HeldTime {
		return domain.HeldTime(domain.Amount(t).Scale(part, whole))
	}
	for _, share := range p.shares {
		used := domain.HeldFor(share.held, length)
		guaranteed := part(used, min(p.guaranteed, p.used), p.used)
		*share.sum = share.sum.Plus(Times{Guaranteed: guaranteed, Borrowed: used - guaranteed})
	}
	if idle := p.reserve.Minus(p.used); idle > 0 {
		for billable, reserved := range p.reserved {
			sum := s.sum(Charge{p.key.Account, billable})
			*sum = sum.Plus(Times{Idle: part(domain.HeldFor(reserved, length), idle, p.reserve)})
		}
	}
}
