package report

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// StarvingAfter is how long a job may wait for capacity before its queue counts as starving.
const StarvingAfter = 10 * time.Minute

// maxSampled bounds an amount in its sampled unit, so that its sum over all the minutes kept fits 64 bits.
const maxSampled domain.Amount = 1 << 40

// Sample is a cluster's state, taken to hold for the whole of a bucket.
type Sample struct {
	Bucket
	// Zone is the cluster's, whose days the history has from then on.
	Zone string
	// Sums yields each series once, queue by queue. A large cluster has too many to hold at a time.
	Sums iter.Seq2[Series, Sums]
}

// NewSample measures the state. A series that is all zeros is left out.
func NewSample(s *domain.State, bucket Bucket) Sample {
	return Sample{bucket, s.Plan.Billed().Zone, func(yield func(Series, Sums) bool) {
		m := sampler{
			State: s, bucket: bucket, minutes: domain.Amount(bucket.Step / time.Minute),
			placement: newPlacement(s.Plan, s.Jobs), cards: newCardIndex(s.Capacity.Pools), sums: map[Series]Sums{},
		}
		for _, h := range append([]domain.Holder{domain.TenantHolder(domain.RootTenant)}, s.Plan.Holders()...) {
			m.holder(h)
			for series, sums := range m.sums {
				if sums.Minutes = m.minutes; !yield(series, sums) {
					return
				}
			}
			clear(m.sums)
		}
	}}
}

// WithTotals yields the sample's sums, and then those of their Series.Totals.
func (s Sample) WithTotals(yield func(Series, Sums) bool) {
	totals := map[Series]Sums{}
	for series, sums := range s.Sums {
		if !yield(series, sums) {
			return
		}
		for _, total := range series.Totals() {
			totals[total] = totals[total].Plus(sums)
		}
	}
	maps.All(totals)(yield)
}

type sampler struct {
	*domain.State
	bucket    Bucket
	minutes   domain.Amount
	placement placement
	cards     cardIndex
	sums      map[Series]Sums
}

func (m sampler) holder(h domain.Holder) {
	for _, a := range m.Capacity.AllotmentsOf(h) {
		m.allotment(a)
		if h.IsQueue() {
			m.policies(a)
		}
	}
	if h.IsQueue() {
		m.users(h.Name)
		m.waits(h.Name)
	}
}

func (m sampler) add(series Series, sums Sums) {
	if sums != (Sums{}) {
		m.sums[series] = m.sums[series].Plus(sums)
	}
}

// held is an amount that is held for the whole bucket.
func (m sampler) held(r domain.Resource, amount domain.Amount) domain.Amount {
	return min(amount/sampledUnit(r), maxSampled) * m.minutes
}

func (m sampler) allotment(a *domain.Allotment) {
	series := Series{Kind: SeriesAllotment, Tenant: m.Plan.PathOf(a.Holder), Pool: a.Pool}
	var asked, starving domain.Amounts
	if a.Holder.IsQueue() {
		series.Queue = a.Holder.Name
		asked, starving = m.demand(a)
	}
	use := m.Uses.In(a.Pool, a.Holder).Used
	for r, f := range a.Figures.All() {
		if a.Parent == nil { // the root has the whole pool; what it has promised says more
			f.Guaranteed = domain.Sum(a.OfChildren(r, domain.Guaranteed))
		}
		pods := m.placement[placementKey{a.Pool, a.Holder, r}]
		sums := Sums{
			Used: m.held(r, pods.onNodes), Unplaced: m.held(r, pods.unplaced),
			Guaranteed: m.held(r, f.Guaranteed), Reachable: m.held(r, f.Reachable),
			Idle: m.held(r, f.Guaranteed.Minus(use[r]).Minus(asked[r])),
		}
		if starving[r] > 0 {
			sums.Starved, sums.Needed = m.minutes, m.held(r, min(use[r].Plus(starving[r]), f.Reachable))
		}
		series.Resource = r
		m.add(series, sums)
	}
}

// demand adds up the waiting jobs that could run in a queue's allotment: all that
// they ask for, and the main resource of those that starve.
func (m sampler) demand(a *domain.Allotment) (asked, starving domain.Amounts) {
	asked, starving = domain.Amounts{}, domain.Amounts{}
	held := m.Plan.IsHeld(a.Holder.Name)
	for _, job := range m.Uses.Jobs(a.Holder.Name) {
		if job.Admitted() || job.Paused || job.Pools != nil && !slices.Contains(job.Pools, a.Pool) {
			continue
		}
		asked.Add(job.Requests)
		if !held && m.bucket.Start.Sub(job.Submitted) >= StarvingAfter && m.entitled(a, *job) {
			r := mainResource(*job)
			starving[r] = starving[r].Plus(job.Requests[r])
		}
	}
	return asked, starving
}

// entitled reports whether the queue's and the user's own limits would let a job start.
func (m sampler) entitled(a *domain.Allotment, job domain.Job) bool {
	queue := m.Plan.Queues[job.Queue]
	policy, _ := a.Allocation.PolicyFor(job.User)
	ofQueue, ofUser := m.Uses.In(a.Pool, a.Holder), domain.Use{}
	if !policy.IsNeutral() { // adding up a queue's users takes memory
		ofUser = m.Uses.OfUser(a.Pool, job.Queue, job.User)
	}
	for r, amount := range job.Requests {
		if ofQueue.Used[r].Plus(amount) > a.Figures.Of(r).Reachable || !policy.Max[r].Allows(ofUser.Used[r].Plus(amount)) {
			return false
		}
	}
	return !queue.HoldsJob(job) && queue.MaxApplications.Allows(domain.Amount(m.Uses.Of(a.Holder).Admitted+1)) &&
		policy.MaxApplications.Allows(domain.Amount(ofUser.Admitted+1))
}

func (m sampler) policies(a *domain.Allotment) {
	series := Series{Kind: SeriesUser, Tenant: m.Plan.PathOf(a.Holder), Queue: a.Holder.Name, Pool: a.Pool}
	for _, user := range m.Plan.Queues[series.Queue].Members {
		policy, _ := a.Allocation.PolicyFor(user)
		for r, limit := range policy.Max.All() {
			series.User, series.Resource = user, r
			m.add(series, Sums{Withheld: m.held(r, a.Figures.Of(r).Reachable.Minus(limit))})
		}
	}
}

// users charges each user for their pods on nodes, and notes apart the quota that they hold without any.
func (m sampler) users(queue string) {
	// Amounts are added up before they are rounded to their sampled unit.
	type holding struct {
		user, pool, node string
		resource         domain.Resource
		onNode           bool
	}
	holdings := map[holding]domain.Amount{}
	hold := func(h holding, amounts domain.Amounts) {
		for r, amount := range amounts {
			key := h
			if key.resource = r; !r.IsGPU() { // only cards differ from node to node
				key.node = ""
			}
			holdings[key] = holdings[key].Plus(amount)
		}
	}
	for _, job := range m.Uses.Jobs(queue) {
		for _, placed := range job.Placed {
			hold(holding{user: job.User, pool: placed.Pool, node: placed.Node, onNode: true}, placed.Requests)
		}
		for pool, amounts := range unplaced(*job) {
			hold(holding{user: job.User, pool: pool}, amounts)
		}
	}

	path := m.Plan.PathOf(domain.QueueHolder(queue))
	for h, amount := range holdings {
		sums := func(held domain.Amount) Sums {
			if h.onNode {
				return Sums{Used: held}
			}
			return Sums{Unplaced: held}
		}
		series := Series{Kind: SeriesUser, Tenant: path, Queue: queue, User: h.user, Pool: h.pool, Resource: h.resource}
		m.add(series, sums(m.held(h.resource, amount)))
		mix := m.cards.behind(h.pool, h.node, h.resource)
		for model, millionths := range mix.split(h.resource, amount) {
			series.Kind, series.Resource, series.Model, series.Estimated = SeriesCards, "", model, len(mix[h.resource]) > 1
			m.add(series, sums(m.held(domain.GPU, millionths)))
		}
	}
}

// waits counts a start in the bucket after the one that it fell in, so that no two samples count it.
func (m sampler) waits(queue string) {
	series := Series{Kind: SeriesWaits, Tenant: m.Plan.PathOf(domain.QueueHolder(queue)), Queue: queue}
	for _, work := range m.Uses.Work(queue) {
		if series.User = work.User; slices.ContainsFunc(work.Parts, (*domain.Job).Waits) {
			m.add(series, Sums{Waiting: m.minutes})
		}
	}
	for _, job := range m.Uses.Jobs(queue) {
		series.User = job.User
		if ended := job.WaitEnded(); ended.Truncate(m.bucket.Step).Add(m.bucket.Step).Equal(m.bucket.Start) {
			waited := domain.Amount(max(ended.Sub(job.Submitted), 0) / time.Second)
			m.add(series, Sums{Starts: 1, Waited: waited, LongestWait: waited})
		}
	}
}

// mainResource is the kind of GPU that the job asks for or, failing that, CPU.
func mainResource(j domain.Job) domain.Resource {
	main := domain.CPU
	for r, amount := range j.Requests {
		if r.IsGPU() && amount > 0 && (main == domain.CPU || domain.CompareResources(r, main) < 0) {
			main = r
		}
	}
	return main
}
