package explain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// Verdict is what becomes of a job, as the cluster stands.
type Verdict string

// The verdicts, from the best to the worst.
const (
	StartsNow             Verdict = "now"
	StartsAfterGrowing    Verdict = "grows"
	StartsAfterReclaiming Verdict = "reclaims"
	Waits                 Verdict = "waits"
	NeverStarts           Verdict = "never"
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{StartsNow, StartsAfterGrowing, StartsAfterReclaiming, Waits, NeverStarts}, v)
}

// Starts reports whether the job would start without waiting for another to end.
func (v Verdict) Starts() bool { return v.rank() < Waits.rank() }

// Placement is what becomes of a job in one pool of a queue.
type Placement struct {
	Pool    string
	Verdict Verdict
	// Limit is what binds. It is empty for a job that starts now; see Fitter.Headroom.
	Limit Wait
	Route Route
	// Borrows is set if the job would pass the queue's guarantee, so that it could be evicted.
	Borrows bool
	// Nodes are the best few of the working nodes that are large enough for a replica, in order. Only a Fitter sets them.
	Nodes []NodeFit

	// hasQuota is set if every limit has room, and mayReclaim if the job has a right to what others use.
	hasQuota, mayReclaim bool
}

// placer judges one job in one pool. Both the Jobs page and "Will it fit?" ask it, so that they agree.
type placer struct {
	waiter
	forecast  Forecast
	allotment *domain.Allotment
	nodes     *survey
	route     Route
}

func (w waiter) place(forecast Forecast, a *domain.Allotment, nodes *survey) Placement {
	p := placer{waiter: w, forecast: forecast, allotment: a, nodes: nodes, route: forecast.Route(w.job, a.Pool)}
	placement := Placement{Pool: a.Pool, Route: p.route}

	blocked, short := p.blocked(), cmp.Or(w.overQuota(), w.inPool(a))
	placement.hasQuota = blocked == nil && short == nil
	if blocked == nil && (short != nil || nodes.roomOnceGrown() < nodes.shape.Replicas) {
		placement.mayReclaim = forecast.Reclaims(w.job, a.Pool)
	}

	verdict, cause := p.alone()
	switch {
	case verdict == NeverStarts:
		placement.Verdict, placement.Limit = verdict, *cause
		return placement
	case cause == nil && p.route.Displaces:
		verdict, cause = StartsAfterReclaiming, wait(WaitDisplacing, "The scheduler evicts jobs of the same queue for it in pool %s, as their priority is lower.", domain.Quote(a.Pool))
	case cause != nil || blocked != nil:
		verdict, cause = Waits, cmp.Or(w.held(), cause, blocked)
	case placement.mayReclaim:
		verdict, cause = p.reclaim(short)
	case short != nil:
		verdict, cause = Waits, w.withoutGuarantee(a, p.withoutRight(short))
	default:
		verdict, cause = p.onNodes()
	}
	if placement.Verdict = verdict; cause != nil {
		placement.Limit = *cause
	}
	placement.Borrows = !w.job.Protected && slices.ContainsFunc(w.resources, func(r domain.Resource) bool { return w.passesGuarantee(a, r) })
	return placement
}

var (
	// whenIdle is the cluster without its jobs.
	whenIdle = domain.Memo(func(s *domain.State) *domain.State {
		return emptied(s, func(p *domain.PoolCapacity) domain.Amounts { return p.Schedulable })
	})
	// atBest is that with every node working, and running nothing but its daemons.
	atBest = domain.Memo(func(s *domain.State) *domain.State {
		return emptied(s, func(p *domain.PoolCapacity) domain.Amounts {
			daemons := domain.Amounts{}
			for _, node := range p.Nodes {
				daemons.Add(node.Daemons)
			}
			return p.Installed.Without(daemons)
		})
	})
)

func emptied(s *domain.State, schedulable func(*domain.PoolCapacity) domain.Amounts) *domain.State {
	capacity := s.Capacity.Resized(s.Plan, schedulable)
	for _, pool := range capacity.Pools {
		pool.Stranded = nil
	}
	return s.WithJobs(nil).WithCapacity(capacity)
}

// aloneIn finds what would keep the job out of the pool in a state without jobs.
func (p placer) aloneIn(s *domain.State) *Wait {
	return p.in(s).inPool(s.Capacity.Allotment(p.allotment.Pool, p.holder))
}

// alone judges the job as if it were the only one, and returns no cause if it would then start.
func (p placer) alone() (Verdict, *Wait) {
	idle := whenIdle(p.State)
	if cause := cmp.Or(p.draining(), p.in(idle).overQuota(), p.withoutTopology(), p.nodes.tooSmall()); cause != nil {
		return NeverStarts, cause
	}
	// Both must fail, because a pool's part of a quota grows while another pool is short of nodes.
	today := p.aloneIn(idle)
	if today == nil {
		return Waits, p.nodes.unavailable()
	}
	switch best := p.aloneIn(atBest(p.State)); {
	case best == nil:
		return Waits, cmp.Or(p.nodes.unavailable(), wait(WaitNodesDown, "The queue cannot get this much while %s.", p.shortfall()))
	case best.Kind == today.Kind: // today's figures are those on the queue's page
		return NeverStarts, today
	default:
		return NeverStarts, best
	}
}

func (p placer) draining() *Wait {
	if p.queue.State != domain.QueueDraining || p.nodes.shape.submitted {
		return nil
	}
	return wait(WaitDraining, "The queue is draining: it takes no new jobs.")
}

func (p placer) withoutTopology() *Wait {
	if p.job.Within == "" || p.route.Within != "" {
		return nil
	}
	return wait(WaitNeverFits, "The scheduler cannot keep a job within one %s in pool %s. That takes a pool whose topology names the label, and whose nodes it looks at.",
		domain.Quote(p.job.Within), domain.Quote(p.allotment.Pool))
}

// shortfall reads as "pool `a` is short: 1 node is not ready".
func (p placer) shortfall() string {
	pool, losses := p.allotment.PoolCapacity, ""
	best := atBest(p.State).Capacity.Pool(pool.Name)
	for _, r := range p.resources {
		if losses == "" && pool.Schedulable[r] < best.Schedulable[r] {
			losses = pool.DescribeLosses(r)
		}
	}
	return strings.TrimSuffix("pool "+domain.Quote(pool.Name)+" is short: "+losses, ": ")
}

// blocked finds a cause that no eviction mends.
func (p placer) blocked() *Wait {
	if cause := cmp.Or(p.held(), p.withoutPlace(), p.overMinimum(p.allotment), p.overPolicy(p.allotment)); cause != nil {
		return cause
	}
	if ahead := p.route.Ahead; ahead > 0 && p.queue.Ordering == domain.StrictFIFO {
		return wait(WaitBehind, "The queue starts jobs strictly in order, and %s ahead.", domain.Count(ahead, "job is", "jobs are"))
	}
	return nil
}

// onNodes judges a job that has its quota, and evicts nobody.
func (p placer) onNodes() (Verdict, *Wait) {
	switch {
	case p.nodes.holdsNow():
		return StartsNow, nil
	case p.nodes.roomOnceGrown() >= p.nodes.shape.Replicas:
		return StartsAfterGrowing, wait(WaitGrowing, "The nodes that are up in pool %s have no room for it, but the pool can add nodes that do.", domain.Quote(p.allotment.Pool))
	default:
		return Waits, p.nodes.fragmented(p.route)
	}
}

// overtaken reports whether the shortage is one from which the job's guarantee ought to protect it.
func overtaken(short *Wait) bool { return short != nil && short.Kind == WaitReclaiming }

// reclaim judges a job that has a right to what others use. short is nil if it lacks only nodes.
func (p placer) reclaim(short *Wait) (Verdict, *Wait) {
	pool, vacancy := domain.Quote(p.allotment.Pool), p.nodes.vacancy()
	evicts := p.forecast.Vacate(p.job, vacancy)
	switch {
	case evicts && !vacancy.Holds():
		return Waits, wait(WaitFragmented, "Others' jobs are evicted for its quota in pool %s, but the room that they leave lies in pieces that do not hold it. Smaller replicas may start.", pool)
	case !evicts && short == nil:
		return p.onNodes()
	case !evicts:
		return Waits, cmp.Or(p.onLostNodes(), wait(WaitFragmented,
			"The job has a right to quota that others use in pool %s, but evicting those that borrow would not free nodes for it. It waits for jobs to end; smaller replicas may start sooner.", pool))
	case short == nil:
		return StartsAfterReclaiming, wait(WaitReclaiming, "What is free in pool %s lies in pieces that do not hold the job. %s", pool, fitsShare)
	case overtaken(short):
		return StartsAfterReclaiming, wait(WaitReclaiming, "%s The scheduler evicts their jobs for it.", short.Text)
	case short.Kind == WaitOtherResource: // its words say that nothing can be taken back
		return StartsAfterReclaiming, wait(WaitReclaiming, "Pool %s is full. %s", pool, fitsShare)
	default:
		return StartsAfterReclaiming, wait(WaitReclaiming, "%s %s", short.Text, fitsShare)
	}
}

const fitsShare = "Others hold more than their share, so the scheduler evicts their jobs for it."

// withoutRight explains a job for which the scheduler takes nothing back.
func (p placer) withoutRight(short *Wait) *Wait {
	if !overtaken(short) {
		return short
	}
	if cause := p.onLostNodes(); cause != nil {
		return cause
	}
	if own := p.route.NoReclaim; own.Kind != "" {
		return wait(own.Kind, "%s %s", short.Text, own.Text)
	}
	if p.job.User != "" && len(p.allotment.Allocation.Policies) > 0 {
		return wait(WaitPoolFull, "Pool %s is full, and the job is larger than one member's part of the queue's guarantee.", domain.Quote(p.allotment.Pool))
	}
	return wait(WaitPoolFull, "%s The scheduler evicts none of their jobs for this one, so it waits for them to end.", short.Text)
}

// onLostNodes explains a share that jobs hold which started before the pool lost a node.
func (p placer) onLostNodes() *Wait {
	var loss time.Time
	for _, node := range p.allotment.PoolCapacity.Nodes {
		if node.ImpairedAt.After(loss) {
			loss = node.ImpairedAt
		}
	}
	ranBefore := func(job *domain.Job) bool { return job.Charged[p.allotment.Pool] != nil && !job.Started.After(loss) }
	if loss.IsZero() || !slices.ContainsFunc(p.Jobs, ranBefore) {
		return nil
	}
	return wait(WaitNodesDown, "The queue's share lies on nodes that were lost, as %s. Jobs that ran before the loss are left to finish, so this one starts when they end or the nodes are back.", p.shortfall())
}

// bestOf returns the first of the placements with the best verdict.
func bestOf(placements []Placement) Placement {
	return slices.MinFunc(placements, func(a, b Placement) int { return cmp.Compare(a.Verdict.rank(), b.Verdict.rank()) })
}

// strays reports whether a job without a selector might miss the best of its pools, or evict needlessly on the way.
// Among the pools of one route, a scheduler takes the first with quota before it looks at nodes or thinks of evicting.
func strays(best Placement, placements []Placement) bool {
	earlier := true
	for _, other := range placements {
		switch {
		case other.Pool == best.Pool:
			earlier = false
		case other.Route.Queue != best.Route.Queue || best.Verdict == NeverStarts:
		case other.hasQuota && other.Route.Blind && (earlier || !best.hasQuota):
			return true
		case !best.Verdict.Starts():
		case other.hasQuota && earlier && other.Verdict.Starts():
			return true
		case !best.hasQuota && (other.hasQuota && !earlier || other.mayReclaim):
			return true
		}
	}
	return false
}
