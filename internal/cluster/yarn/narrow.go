package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
)

// narrow lowers the maximum of a queue that waits at a limit to what it uses, for as long as another has work that could start.
//
// YARN compares amounts by their largest part of the cluster. So it keeps offering containers to a queue that has CPU
// left but no GPU, refuses each when it comes to book it, and never gets to the queues that are next in its order.
func (c config) narrow(state *domain.State) {
	passing := config{}
	for _, pool := range state.Capacity.Pools {
		maps.Copy(passing, poolLimits{state, c, pool}.narrowed())
	}
	if len(passing) == 0 {
		return
	}
	lasting := config{}
	for name, value := range passing {
		lasting[name], c[name] = c[name], value
	}
	text, _ := json.Marshal(lasting) // strings always have an encoding
	c[narrowedMark] = string(text)
}

// widened returns the configuration as it was before narrow.
func (c config) widened() config {
	var lasting config
	if json.Unmarshal([]byte(c[narrowedMark]), &lasting) != nil {
		return c
	}
	wide := domain.Union(c, lasting)
	maps.DeleteFunc(wide, func(name, value string) bool { return value == "" || name == narrowedMark })
	return wide
}

// Part gives the narrowed queues their maximums back.
func (s *scheduler) Part(ctx context.Context) error {
	present, err := s.storedConfig(ctx)
	if err != nil || present[ownerMark] != s.name {
		return err
	}
	s.inPlace = s.inPlace.widened()
	return s.rm.put(ctx, present, present.widened())
}

// poolLimits compares the jobs in a pool with the amounts in a configuration.
type poolLimits struct {
	*domain.State
	config config
	pool   *domain.PoolCapacity
}

// narrowed returns the properties that take the queues at a limit out of the way, if they are in anyone's.
func (p poolLimits) narrowed() config {
	passing, waiting := config{}, map[string]bool{}
	free := p.pool.Schedulable.Without(p.used(domain.TenantHolder(domain.RootTenant)))
	lines := map[string][]*domain.Job{}
	for name := range p.Plan.Queues {
		ahead, atLimit := p.line(name)
		if atLimit {
			lines[name] = ahead
		}
		if slices.ContainsFunc(ahead, func(job *domain.Job) bool { return domain.Fits(p.nextContainer(job), free) }) {
			waiting[name] = true
		}
	}
	for name, ahead := range lines {
		if othersWait := len(waiting) > 1 || len(waiting) == 1 && !waiting[name]; othersWait {
			p.lower(name, askedFor(ahead, p.pool.Name), passing)
		}
	}
	return passing
}

// line returns a queue's jobs that ask for containers, in YARN's order, up to the first that a limit stops.
func (p poolLimits) line(queue string) (ahead []*domain.Job, atLimit bool) {
	jobs := domain.Keep(p.Uses.Jobs(queue), func(job *domain.Job) bool { return job.Obstacle == "" && len(p.nextContainer(job)) > 0 })
	if len(jobs) == 0 {
		return nil, false
	}
	slices.SortFunc(jobs, func(a, b *domain.Job) int {
		return cmp.Or(cmp.Compare(b.Priority, a.Priority), a.Submitted.Compare(b.Submitted), cmp.Compare(a.ID, b.ID))
	})
	room := p.room(queue)
	at := slices.IndexFunc(jobs, func(job *domain.Job) bool { return !domain.Fits(p.nextContainer(job), room) })
	if at < 0 {
		return jobs, false
	}
	return jobs[:at], true
}

// nextContainer is empty if the job asks for nothing in the pool.
func (p poolLimits) nextContainer(job *domain.Job) domain.Amounts {
	next := domain.Amounts{}
	for r, asked := range askedFor([]*domain.Job{job}, p.pool.Name) {
		if asked > 0 {
			next[r] = min(asked, job.Pod[r])
		}
	}
	return next
}

// room is what the maximums of a queue and its tenants leave. Root's is no limit, since a full pool stops all alike.
func (p poolLimits) room(queue string) domain.Amounts {
	room := domain.Amounts{}
	for _, r := range p.pool.Resources {
		room[r] = domain.MaxAmount
	}
	for h := domain.QueueHolder(queue); p.Plan.Parent(h) != ""; h = domain.TenantHolder(p.Plan.Parent(h)) {
		for r, most := range p.amounts(h, maximumKey) {
			if most < p.pool.Schedulable[r] {
				room[r] = min(room[r], most.Minus(p.used(h)[r]))
			}
		}
	}
	return room
}

// lower leaves a queue its capacity, or else what it uses and some more. It may grow before YARN has that, so it is
// exempt from preemption meanwhile, unless another lacks room for its guarantee.
func (p poolLimits) lower(queue string, more domain.Amounts, passing config) {
	h := domain.QueueHolder(queue)
	least, maximum := p.amounts(h, capacityKey), p.amounts(h, maximumKey)
	if maximum == nil {
		return
	}
	for r, most := range maximum {
		maximum[r] = min(most, max(least[r], p.used(h)[r].Plus(more[r]))) / unitOf(r)
	}
	path := pathOf(p.Plan, h)
	passing.set(path, p.key(maximumKey), formatAmounts(p.Plan, maximum))
	isOwed := func(pool *domain.PoolCapacity) bool { return isOwedToAnother(p.State, pool, queue) }
	if p.config.of(path, exemptKey) == "" && !slices.ContainsFunc(p.Capacity.Pools, isOwed) {
		passing.set(path, exemptKey, "true")
	}
}

func (p poolLimits) used(h domain.Holder) domain.Amounts { return p.Uses.In(p.pool.Name, h).Used }

func (p poolLimits) key(key string) string { return inPartition(labelOf(p.Plan, p.pool.Name), key) }

// amounts returns nil for a percentage, at which YARN does pass a queue over.
func (p poolLimits) amounts(h domain.Holder, key string) domain.Amounts {
	parsed, _ := parseCapacity(property{value: p.config.of(pathOf(p.Plan, h), p.key(key))}) // one that is not set has none
	return parsed.amounts
}
