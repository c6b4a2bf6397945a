package slurm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Slurm preempts by QOS, and a running job's QOS cannot change. So only a job that asks for
// a QOS within the minimum can take that back, and only from queues all of whose work is borrowed.
// No job has such a QOS unasked, so neither an upgrade nor a new minimum evicts one.

// addProtectedQOS adds the QOS for a queue's work within its minimum.
// A file has none, since it could not take a queue off the list of those that give way.
func (l *layout) addProtectedQOS(a *domain.Allotment) {
	if !a.Allocation.HasMinimum() || !l.target.live {
		return
	}
	guarantee, evicts := l.protectedRoom(a)
	// Unlike a Grp limit, one per account holds beside those of the accounts.
	within, untracked := l.tresLimits(a.PoolCapacity, guarantee)
	if len(untracked) > 0 {
		l.warn("Pool `%s` takes no protected work until `AccountingStorageTRES` has `%s`.", a.Pool, strings.Join(untracked, ","))
		return
	}
	var borrowers []string
	for other := range a.PoolCapacity.Root.All() {
		if evicts && other.Holder.IsQueue() && onlyBorrows(other, a) {
			borrowers = append(borrowers, l.qos[other].names...)
		}
	}
	l.addExtraQOS(a, l.names.protectedQOS(a.Pool, a.Holder.Name), settings{
		priority:       strconv.Itoa(max(l.topPriority, 1)), // a higher one would lower the weight of all others
		maxAccountTRES: within.String(), preempt: strings.Join(domain.SortedSet(borrowers), ","),
	})
}

// protectedRoom returns the most that a queue's protected work may hold, and whether it may evict for that.
// Slurm does not count the queue's other jobs against the QOS. So while those hold some of the minimum,
// protected work only takes what is free, until one of its jobs waits that fits in what they leave.
func (l *layout) protectedRoom(a *domain.Allotment) (most domain.Limits, evicts bool) {
	whole, left, jobs := domain.Limits{}, domain.Limits{}, l.state.Uses.Jobs(a.Holder.Name)
	ordinary, protected := domain.Amounts{}, domain.Amounts{}
	for _, job := range jobs {
		if job.Protected {
			protected.Add(job.Charged[a.Pool])
		} else {
			ordinary.Add(job.Charged[a.Pool])
		}
	}
	for r, f := range a.Figures.All() {
		whole[r], left[r] = domain.LimitOf(f.Guaranteed), domain.LimitOf(f.Guaranteed)
		if _, isStated := a.Allocation.Min[r]; isStated {
			left[r] = domain.LimitOf(f.Guaranteed.Minus(ordinary[r]))
		}
	}
	isOwed := func(job *domain.Job) bool {
		exceeds := func(r domain.Resource) bool { return !left[r].Allows(protected[r].Plus(job.Requests[r])) }
		return job.Protected && !job.Admitted() && !job.Paused && slices.Contains(job.Pools, a.Pool) &&
			!slices.ContainsFunc(domain.SortedResources(job.Requests), exceeds)
	}
	if maps.Equal(whole, left) || slices.ContainsFunc(jobs, isOwed) {
		return left, true
	}
	return whole, false
}

// onlyBorrows reports whether no minimum covers a queue's work against another queue: neither its own, nor that of a tenant between them.
func onlyBorrows(queue, against *domain.Allotment) bool {
	for ; !isUnder(against, queue); queue = queue.Parent {
		if queue.Allocation.HasMinimum() {
			return false
		}
	}
	return true
}

func isUnder(a, tenant *domain.Allotment) bool {
	return a.Parent != nil && (a.Parent == tenant || isUnder(a.Parent, tenant))
}
