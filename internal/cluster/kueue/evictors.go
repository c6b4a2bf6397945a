package kueue

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// fewQueues is how many ClusterQueues a move disarms in case a job comes, or another's end gives them room. Each costs two writes.
const fewQueues = 16

// evictors returns the ClusterQueues that could evict while quota moves. That is all of them, since a job may come
// to any. If they are many, it is those in which a job waits or, if those are too, those that have a right to evict for one.
func (m *mapping) evictors(root *branch) map[owned.Key]bool {
	all, waiting, entitled := map[owned.Key]bool{}, map[owned.Key]bool{}, map[owned.Key]bool{}
	for b := range root.all() {
		if b.Kind == clusterQueueKind && b.role != roleRetired {
			all[b.Key] = true
		}
		if line := m.lineOf(b); line.waits {
			waiting[b.Key] = true
			if line.outranks || slices.ContainsFunc(line.hopeful, b.mayReclaimFor) {
				entitled[b.Key] = true
			}
		}
	}
	switch {
	case len(all) <= fewQueues:
		return all
	case len(waiting) <= fewQueues:
		return waiting
	default:
		return entitled
	}
}

// mayReclaimFor reports whether the share of a ClusterQueue, or of a Cohort above it other than the root, has room for its job.
func (b *branch) mayReclaimFor(job *domain.Job) bool {
	for level := b; level.parent != nil; level = level.parent {
		if slices.ContainsFunc(b.lane.pools, func(p *pool) bool { return b.isIn(p, job) && level.isOwed(p, job) }) {
			return true
		}
	}
	return false
}
