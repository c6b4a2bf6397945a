package slurm

import (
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
	guarantee := domain.Limits{}
	for r, f := range a.Figures.All() {
		guarantee[r] = domain.LimitOf(f.Guaranteed)
	}
	// Unlike a Grp limit, one per account holds beside those of the accounts.
	within, untracked := l.tresLimits(a.PoolCapacity, guarantee)
	if len(untracked) > 0 {
		l.warn("Pool `%s` takes no protected work until `AccountingStorageTRES` has `%s`.", a.Pool, strings.Join(untracked, ","))
		return
	}
	var borrowers []string
	for other := range a.PoolCapacity.Root.All() {
		if other.Holder.IsQueue() && onlyBorrows(other, a) {
			borrowers = append(borrowers, l.qos[other].names...)
		}
	}
	l.addExtraQOS(a, l.names.protectedQOS(a.Pool, a.Holder.Name), settings{
		priority:       strconv.Itoa(max(l.topPriority, 1)), // a higher one would lower the weight of all others
		maxAccountTRES: within.String(), preempt: strings.Join(domain.SortedSet(borrowers), ","),
	})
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
