package kueue

import (
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
)

// line is what a round asks of a ClusterQueue's jobs. It lasts as long as the branch.
type line struct {
	// waits is set if any job does, and outranks if one does with a higher priority than one that runs.
	waits, outranks bool
	// hopeful are those of firstInLine that the ClusterQueue's own maximums leave room for. No other can start, or evict to do so.
	hopeful []*domain.Job
	// spanning are those that run in several pools.
	spanning []*domain.Job
}

// lineOf needs a tree that has been divided, and that no other goroutine sees.
func (m *mapping) lineOf(b *branch) *line {
	if b.line == nil {
		b.line = &line{
			waits:    slices.ContainsFunc(b.jobs, func(job *domain.Job) bool { return !job.Admitted() }),
			outranks: slices.ContainsFunc(b.jobs, b.outranksSome()),
			hopeful:  firstOfEachSize(domain.Keep(m.contenders(b), b.isWithinCeilings)),
			spanning: domain.Keep(b.jobs, func(job *domain.Job) bool { return len(job.Charged) > 1 }),
		}
	}
	return b.line
}

func (b *branch) isWithinCeilings(job *domain.Job) bool {
	return slices.ContainsFunc(b.lane.pools, func(p *pool) bool {
		for r, asked := range job.Requests {
			if c := b.claims[p.Name][r]; c == nil || c.running.Plus(asked) > max(c.ceiling, c.kept.ceiling) {
				return false
			}
		}
		return true
	})
}

// firstInLine returns the first of each size among a ClusterQueue's jobs that could start next.
func (m *mapping) firstInLine(b *branch) []*domain.Job { return firstOfEachSize(m.contenders(b)) }

func firstOfEachSize(jobs []*domain.Job) (first []*domain.Job) {
	for _, job := range jobs {
		if !job.Admitted() && !slices.ContainsFunc(first, func(other *domain.Job) bool { return other.Pods == job.Pods && maps.Equal(other.Pod, job.Pod) }) {
			first = append(first, job)
		}
	}
	return first
}
