package explain

import "github.com/allot-project/allot/domain"

// Forecast is what depends on the scheduler about a job that waits, or is yet to be submitted.
type Forecast interface {
	// Route returns the way by which the job gets into a pool of its queue.
	Route(job domain.Job, pool string) Route
	// Reclaims reports whether the job has a right to quota that others use in the pool.
	Reclaims(job domain.Job, pool string) bool
	// Vacate takes the jobs that the scheduler would evict for such a job off the nodes, and reports whether it would evict.
	Vacate(job domain.Job, nodes *Vacancy) bool
}

// Route is how a job gets into one pool.
type Route struct {
	// Queue is the name to submit to. The scheduler chooses among the pools that share one.
	Queue string
	// Selector is the node selector that leaves it no other choice. AlwaysSelect is set if the job cannot do without.
	Selector     string
	AlwaysSelect bool
	// Within is the annotation that keeps the job's pods within Job.Within. It is empty if the scheduler cannot do that.
	Within string
	// WithinSpec is set if Within is fields of the job's spec instead.
	WithinSpec bool
	// NoReclaim is the scheduler's own reason, if it has one, for taking nothing back for a job that fits its queue's guarantee.
	NoReclaim Wait
	// Ahead counts the jobs that wait before it in the same line.
	Ahead int
	// Turn is that of the job's queue.
	Turn Turn
	// Displaces is set if the scheduler starts the job by evicting others of its queue, for their lower priority.
	Displaces bool
	// Blind is set if the scheduler admits the job by the pool's totals, without a look at its nodes.
	Blind bool
	// Tolerates is set if the scheduler gives the job the pool's tolerations.
	Tolerates bool
}
