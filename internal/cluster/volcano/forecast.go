package volcano

import (
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster"
)

// Forecast tells what Volcano would make of one more job in the state.
func (Dialect) Forecast(state *domain.State) explain.Forecast {
	return forecast{cluster.PlainForecast{State: state, Address: func(queue, pool string) explain.Route {
		return explain.Route{Queue: QueueName(queue, pool)}
	}}}
}

type forecast struct{ cluster.PlainForecast }

// Route adds how a job stays within a rack, and why it takes nothing back.
func (f forecast) Route(job domain.Job, pool string) explain.Route {
	route := f.PlainForecast.Route(job, pool)
	if slices.Contains(f.State.Plan.Pools[pool].Topology, job.Within) {
		route.Within = fmt.Sprintf("{priorityClassName: %s, networkTopology: {mode: hard, highestTierName: %s}}", evictsNoneClass, job.Within)
		route.WithinSpec = true
	}
	route.NoReclaim = f.noReclaim(job, pool)
	return route
}

// Reclaims reports whether Volcano evicts borrowers for the job, and then starts it.
func (f forecast) Reclaims(job domain.Job, pool string) bool {
	return f.noReclaim(job, pool) == explain.Wait{}
}

// Vacate spares what is within a minimum of the whole pool.
func (f forecast) Vacate(job domain.Job, nodes *explain.Vacancy) bool {
	return cluster.PlainForecast{State: asVolcanoShares(f.State)}.Vacate(job, nodes)
}

var asVolcanoShares = domain.Memo(func(state *domain.State) *domain.State {
	if whole := beforeLosses(state); whole != state.Capacity {
		return state.WithCapacity(whole)
	}
	return state
})

// noReclaim is empty for a job that fits a minimum, its queue's or a tenant's, in every resource that the minimum names, and under every ceiling.
func (f forecast) noReclaim(job domain.Job, pool string) explain.Wait {
	capacity, fitsMinimum := f.State.Capacity.Pool(pool), false
	for a := f.State.Capacity.Allotment(pool, domain.QueueHolder(job.Queue)); a != nil && a.Parent != nil; a = a.Parent {
		used, named, fits := f.State.Uses.In(pool, a.Holder).Used, false, true
		for _, r := range domain.SortedResources(job.Requests) {
			figures, after := a.Figures.Of(r), used[r].Plus(job.Requests[r])
			if after > figures.Reachable && (figures.Reachable < capacity.Schedulable[r] || a.Holder.IsQueue()) {
				return atCeiling(a.Holder, r.Describe(figures.Reachable))
			}
			if states(a, r, domain.ColumnMin, domain.ColumnReserved) {
				named, fits = true, fits && after <= figures.Guaranteed
			}
		}
		fitsMinimum = fitsMinimum || named && fits
	}
	switch {
	case !fitsMinimum:
		return explain.Wait{Kind: explain.WaitPoolFull, Text: "Volcano takes back only a minimum that is set, not the CPU and memory that Allot derives from one, so the job waits for others to end."}
	case job.Within != "":
		return explain.Wait{Kind: explain.WaitPoolFull, Text: "Volcano evicts no one for a job that stays within one " + domain.Quote(job.Within) + ", so it waits for others to end."}
	}
	return explain.Wait{}
}

func atCeiling(h domain.Holder, limit string) explain.Wait {
	kind, who := explain.WaitTenantMaximum, "A tenant above the queue"
	if h.IsQueue() {
		kind, who = explain.WaitQueueMaximum, "The queue"
	}
	return explain.Wait{Kind: kind, Text: who + " is at its limit of " + limit +
		". Volcano evicts only to free a node, not to make room under a limit, so the job may wait for others there to end."}
}
