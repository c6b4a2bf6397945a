package app

import (
	"context"
	"slices"

	"github.com/allot-project/allot/domain"
)

// Fleet adds up the clusters in which a user manages something, as far as they may see them.
// Beside a real cluster, a simulated one is listed but not counted.
type Fleet struct {
	Clusters []ClusterSummary
	Hardware
	// Live is the part of the hardware whose use is known.
	Live Hardware
	Jobs JobTotals
}

// Hardware adds up the nodes of some pools.
type Hardware struct {
	Totals domain.Totals
	Models []domain.ModelTotals
}

func hardwareOf(pools []*domain.PoolCapacity) Hardware {
	totals, models := domain.TotalOfPools(pools)
	return Hardware{totals, models}
}

// Model returns the totals of one type of card, if there is any.
func (h Hardware) Model(card domain.CardType) (domain.ModelTotals, bool) {
	if i := slices.IndexFunc(h.Models, func(m domain.ModelTotals) bool { return m.CardType == card }); i >= 0 {
		return h.Models[i], true
	}
	return domain.ModelTotals{}, false
}

// JobTotals counts jobs. Waiting ones have no pod on a node, be it for want of quota or of a node.
type JobTotals struct{ Running, Waiting, Stuck int }

func (t *JobTotals) add(use domain.Use) {
	t.Running += use.Count(domain.JobRunning)
	t.Waiting += use.Count(domain.JobWaiting) + use.Count(domain.JobWaitingForNode)
	t.Stuck += use.Count(domain.JobStuck)
}

// ClusterSummary is one cluster of a Fleet.
type ClusterSummary struct {
	Cluster domain.Cluster
	Hardware
	Queues int
	// Jobs are those in the queues that the user manages.
	Jobs     JobTotals
	Concerns []Concern
}

// Fleet sums up the caller's clusters.
func (a *App) Fleet(ctx context.Context, c Caller) (f Fleet, err error) {
	scopes, err := a.ManagedClusters(ctx, c)
	if err != nil {
		return Fleet{}, err
	}
	var all, live []*domain.PoolCapacity
	anyReal := slices.ContainsFunc(scopes, func(s Scope) bool { return s.Cluster.Live() && !s.Cluster.Simulated() })
	for _, s := range scopes {
		pools := s.VisiblePools()
		summary := ClusterSummary{Cluster: s.Cluster, Hardware: hardwareOf(pools), Queues: len(s.VisibleQueues())}
		if summary.Concerns, err = a.Attention(ctx, s); err != nil {
			return Fleet{}, err
		}
		for _, queue := range s.ManagedQueues() {
			summary.Jobs.add(s.Uses.Held(domain.QueueHolder(queue)))
		}
		if f.Clusters = append(f.Clusters, summary); s.Cluster.Simulated() && anyReal {
			continue
		}
		all = append(all, pools...)
		f.Jobs = JobTotals{f.Jobs.Running + summary.Jobs.Running, f.Jobs.Waiting + summary.Jobs.Waiting, f.Jobs.Stuck + summary.Jobs.Stuck}
		if s.Cluster.Live() {
			live = append(live, pools...)
		}
	}
	f.Hardware, f.Live = hardwareOf(all), hardwareOf(live)
	return f, nil
}
