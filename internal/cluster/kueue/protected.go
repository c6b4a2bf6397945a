package kueue

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Kueue evicts for another ClusterQueue only from one that is above its nominal quota. So protected work has a
// ClusterQueue that cannot borrow, and whose nominal quota is never less than what it runs. That ClusterQueue is
// there only while it has work, and takes only what that work needs from its queue's share.

const (
	protectedSuffix = "protected"
	protectedPrefix = "allot-protected-"
)

func isProtected(clusterQueue string) bool { return strings.HasPrefix(clusterQueue, protectedPrefix) }

// isProtected also knows a Workload whose lane has gone with its queue's minimum.
func (w *workload) isProtected(l lane) bool {
	if w.clusterQueue != "" {
		return isProtected(w.clusterQueue)
	}
	return l.protected || len(l.pools) == 0 && strings.HasSuffix(w.localQueue, "."+protectedSuffix)
}

// protectedLanes returns a twin of each lane in which the queue has a minimum.
func (m *mapping) protectedLanes(lanes []lane) (twins []lane) {
	for _, l := range lanes {
		allocations := m.plan.Queues[l.queue].Allocations
		if !slices.ContainsFunc(l.pools, func(p *pool) bool { return allocations[p.Name].HasMinimum() }) {
			continue
		}
		l.protected, l.tail = true, []string{protectedSuffix}
		if slices.ContainsFunc(lanes, func(other lane) bool { return other.localQueue() == l.localQueue() }) {
			l.tail = append(l.tail, "work") // a pool has the name
		}
		twins = append(twins, l)
	}
	return twins
}

// protector hands one queue's minimum to its protected work.
type protector struct {
	*mapping
	holder domain.Holder
	// taken is by pool.
	taken map[string]domain.Amounts
}

// protect gives the waiting jobs to their protected ClusterQueues, in their order and as far
// as the minimum goes. It returns the queue's parts without the protected ones that have no work.
func (m *mapping) protect(h domain.Holder, parts []*branch) []*branch {
	if !slices.ContainsFunc(parts, func(b *branch) bool { return b.lane.protected && len(b.jobs) > 0 }) {
		return slices.DeleteFunc(parts, func(b *branch) bool { return b.lane.protected })
	}
	pr := protector{m, h, map[string]domain.Amounts{}}
	homes := map[*domain.Job]*branch{}
	var waiting []*domain.Job
	for _, b := range parts {
		for name, p := range m.pools {
			pr.take(name, protectedIn(p, b.jobs))
		}
		b.jobs = slices.DeleteFunc(b.jobs, func(job *domain.Job) bool {
			if waits := b.lane.protected && !job.Admitted(); !waits {
				return false
			}
			homes[job], waiting = b, append(waiting, job)
			return true
		})
	}
	slices.SortStableFunc(waiting, func(a, b *domain.Job) int {
		if a.IsBehind(b) {
			return 1
		}
		return -1
	})
	for _, job := range waiting {
		pr.admit(homes[job], job, parts)
	}
	shareUserLimits(parts)
	return slices.DeleteFunc(parts, func(b *branch) bool { return b.lane.protected && len(b.jobs) == 0 })
}

func (pr protector) take(pool string, amounts domain.Amounts) {
	amounts.Add(pr.taken[pool])
	pr.taken[pool] = amounts
}

// admit promises a waiting job quota in the first pool where the minimum and its user's limits have room.
func (pr protector) admit(home *branch, job *domain.Job, parts []*branch) {
	for _, p := range home.lane.pools {
		if home.isIn(p, job) && p.hasNodeFor(job.Pod) && pr.fitsMinimum(p, job) && pr.fitsPolicy(p, job, home.user, parts) {
			promised := *job
			promised.Charged = map[string]domain.Amounts{p.Name: job.Requests}
			home.jobs, home.promised = append(home.jobs, job), append(home.promised, &promised)
			pr.take(p.Name, protectedIn(p, []*domain.Job{&promised}))
			return
		}
	}
}

func (pr protector) fitsMinimum(p *pool, job *domain.Job) bool {
	figures := pr.capacity.Allotment(p.Name, pr.holder).Figures
	for r, amount := range job.Requests {
		if amount > 0 && pr.taken[p.Name][r].Plus(p.shareFor(job, r, amount)) > figures.Of(r).Guaranteed {
			return false
		}
	}
	return true
}

func (pr protector) fitsPolicy(p *pool, job *domain.Job, user string, parts []*branch) bool {
	if user == "" {
		return true
	}
	var own []*domain.Job
	for _, b := range parts {
		if b.user == user && b.lane.hasPool(p.Name) {
			own = append(own, b.holders()...)
		}
	}
	policy, _ := pr.plan.Queues[pr.holder.Name].Allocations[p.Name].PolicyFor(user)
	used := runningIn(p, own)
	for r, amount := range job.Requests {
		if amount > 0 && !policy.Max[r].Allows(used[r].Plus(amount)) {
			return false
		}
	}
	return policy.MaxApplications.Allows(domain.Amount(len(own)) + 1)
}

// holders returns the jobs of a ClusterQueue that have quota or have been promised it.
func (b *branch) holders() []*domain.Job {
	running := slices.DeleteFunc(slices.Clone(b.jobs), func(job *domain.Job) bool { return !job.Admitted() })
	return append(running, b.promised...)
}

// shareUserLimits counts what a member holds in a lane towards their limits in its twin.
func shareUserLimits(parts []*branch) {
	for _, b := range parts {
		if !b.lane.protected || b.user == "" || len(b.jobs) == 0 {
			continue
		}
		for _, twin := range parts {
			if !twin.lane.protected && twin.user == b.user && slices.Equal(twin.lane.pools, b.lane.pools) {
				twin.elsewhere, b.elsewhere = append(twin.elsewhere, b.holders()...), append(b.elsewhere, twin.holders()...)
			}
		}
	}
}

// protectedIn returns the share of a pool that covers the protected ones among some jobs.
func protectedIn(p *pool, jobs []*domain.Job) domain.Amounts {
	share := domain.Amounts{}
	for _, job := range jobs {
		if !job.Protected {
			continue
		}
		for r, amount := range job.Charged[p.Name] {
			share[r] = share[r].Plus(p.shareFor(job, r, amount))
		}
	}
	return share
}

// shareFor returns the share that covers a job's request. That is more than
// the request where several meters each get a part of a share, as the job draws on one.
func (p *pool) shareFor(job *domain.Job, r domain.Resource, amount domain.Amount) domain.Amount {
	var total domain.Amount
	for _, m := range p.meters[r] {
		total = total.Plus(m.capacity)
	}
	isNamed := func(m *meter) bool { return m.name == job.GPUName || m.slots == job.GPUName && m.isHAMi() }
	namesOne, share := slices.ContainsFunc(p.meters[r], isNamed), inWholeUnits(amount, p.meters[r])
	for _, m := range p.meters[r] {
		if m.capacity > 0 && (isNamed(m) || !namesOne) {
			share = max(share, domain.Worth{Amount: total, Per: m.capacity}.Hold(m.unit.Hold(m.unit.UnitsFor(amount))))
		}
	}
	return share
}
