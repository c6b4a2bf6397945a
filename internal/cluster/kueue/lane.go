package kueue

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// lane is a way into a queue: a LocalQueue name, and the pools among which
// Kueue chooses for its jobs, the most preferred first.
//
// Most queues have one. A mixed pool needs its own, because Kueue picks the
// flavors for GPUs and for CPU separately, and could pick them from two pools.
// So does an autoscaling pool beside fixed ones, because Kueue looks at nodes in
// all of a ClusterQueue's flavors or in none, and nodes that are yet to come are not there to see.
type lane struct {
	queue string
	pools []*pool
	// suffix is empty for the lane that goes by the queue's own name.
	suffix []string
	// protected is set for the twin of a lane that takes its protected work (protected.go), and tail ends its name.
	protected bool
	tail      []string
}

// lanesOf returns at least one lane.
func (m *mapping) lanesOf(queue string) []lane {
	var uniform []*pool
	var lanes []lane
	allotments := m.capacity.AllotmentsOf(domain.QueueHolder(queue))
	hasFixed := slices.ContainsFunc(allotments, func(allotment *domain.Allotment) bool { return m.pools[allotment.Pool].Autoscale == nil })
	for _, allotment := range allotments {
		if p := m.pools[allotment.Pool]; p.isMixed() || hasFixed && p.Autoscale != nil {
			lanes = append(lanes, lane{queue: queue, pools: []*pool{p}, suffix: []string{p.Name}})
		} else {
			uniform = append(uniform, p)
		}
	}
	// Only flavors follow the order. Lanes keep theirs, since the first has the queue's plain name.
	order := m.plan.Queues[queue].Pools()
	slices.SortFunc(uniform, func(a, b *pool) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) })
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(a.rank(), b.rank()) })
	if len(uniform) > 0 || len(lanes) == 0 {
		lanes = slices.Insert(lanes, 0, lane{queue: queue, pools: uniform})
	}
	lanes[0].suffix = nil
	return append(lanes, m.protectedLanes(lanes)...)
}

// rank puts a lane of fixed nodes before one that grows, so that the latter takes no name from a queue's running jobs.
func (l lane) rank() int {
	if l.pools[0].Autoscale != nil {
		return 1
	}
	return 0
}

// localQueue is what a job gives as its queue: "vision" or "vision.POOL", and either with ".protected".
func (l lane) localQueue() string {
	if len(l.suffix)+len(l.tail) == 0 {
		return l.queue
	}
	parts := slices.Concat([]string{l.queue}, l.suffix, l.tail)
	if name := strings.Join(parts, "."); len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return owned.WithHash(l.queue, ".", parts)
}

// clusterQueue names the lane's ClusterQueue for a user, or for everyone if user is empty.
func (l lane) clusterQueue(user string) string {
	switch {
	case l.protected && user == "":
		return owned.GenerateName(protectedPrefix+"queue-", append([]string{l.queue}, l.suffix...)...)
	case l.protected:
		return owned.GenerateName(protectedPrefix+"member-", append([]string{l.queue, user}, l.suffix...)...)
	case user == "":
		return queueName(l.queue, l.suffix...)
	default:
		return memberQueueName(l.queue, user, l.suffix...)
	}
}

func (l lane) hasPool(name string) bool {
	return slices.ContainsFunc(l.pools, func(p *pool) bool { return p.Name == name })
}
