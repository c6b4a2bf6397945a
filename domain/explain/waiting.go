package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
)

// WaitKind is a cause for a job to wait.
type WaitKind string

// The causes, from the one that waiting cannot mend to the one that passes by itself.
const (
	WaitNotMember       WaitKind = "not-member"
	WaitPaused          WaitKind = "paused"
	WaitNeverFits       WaitKind = "never-fits"
	WaitOtherPool       WaitKind = "other-pool"
	WaitDraining        WaitKind = "draining"
	WaitBarred          WaitKind = "barred"
	WaitNodesDown       WaitKind = "nodes-down"
	WaitOutsidePods     WaitKind = "outside-pods"
	WaitHeld            WaitKind = "held"
	WaitBudget          WaitKind = "budget"
	WaitMaxApplications WaitKind = "max-applications"
	WaitMinimum         WaitKind = "minimum"
	WaitUserCap         WaitKind = "user-cap"
	WaitQueueMaximum    WaitKind = "queue-maximum"
	WaitTenantMaximum   WaitKind = "tenant-maximum"
	WaitSiblingReserve  WaitKind = "sibling-reserve"
	WaitOtherResource   WaitKind = "other-resource"
	WaitPoolFull        WaitKind = "pool-full"
	WaitFragmented      WaitKind = "fragmented"
	WaitTurn            WaitKind = "turn"
	WaitGrowing         WaitKind = "growing"
	WaitReclaiming      WaitKind = "reclaiming"
	WaitDisplacing      WaitKind = "displacing"
	WaitBehind          WaitKind = "behind"
	WaitScheduler       WaitKind = "scheduler"
)

// Wait is why a job waits, in plain words with the figures.
type Wait struct {
	Kind WaitKind
	Text string
}

func wait(kind WaitKind, format string, args ...any) *Wait {
	return &Wait{Kind: kind, Text: fmt.Sprintf(format, args...)}
}

// WhyWaits explains a waiting job: one cause if it holds for the whole queue,
// and otherwise one for each pool where the job could run.
func WhyWaits(s *domain.State, job domain.Job, forecast Forecast, sees domain.Sees) []Wait {
	w := newWaiter(s, job, sees)
	switch {
	case !w.queue.Accepts(job):
		return []Wait{*wait(WaitNotMember, "%s is no longer a member of the queue, so the job will not start. Add them again, or delete the job.", domain.Quote(job.User))}
	case job.Obstacle != "":
		return []Wait{{Kind: WaitScheduler, Text: job.Obstacle}}
	case job.Paused:
		return []Wait{*wait(WaitPaused, "The job is held, and will not start until it is released.")}
	case job.Protected && !w.queue.HasMinimum():
		return []Wait{*wait(WaitMinimum, "Protected work must fit in the queue's minimum, and the queue has none. Give it one, or submit the job again without protection.")}
	}

	var open, closed []Placement // by whether the job, as it was submitted, can get there
	shape := shapeOf(job)
	for _, allotment := range s.PreferredAllotments(job.Queue) {
		placement := w.place(forecast, allotment, surveyOf(s, allotment.Pool, shape))
		if job.Pools == nil || slices.Contains(job.Pools, allotment.Pool) {
			open = append(open, placement)
		} else {
			closed = append(closed, placement)
		}
	}
	if len(open) == 0 {
		return append([]Wait{*wait(WaitNeverFits, "The job asks for none of the queue's pools.")}, elsewhere(closed)...)
	}
	switch best := bestOf(open); {
	case best.Verdict == NeverStarts:
		return append(causesOf(open), elsewhere(closed)...)
	case !best.Verdict.Starts():
		open = slices.DeleteFunc(open, func(p Placement) bool { return p.Limit.Kind == WaitNeverFits })
		return append(causesOf(open), w.turns(open)...)
	case best.Verdict != StartsAfterReclaiming:
		return []Wait{*w.withRoom()}
	case strays(best, open):
		return []Wait{best.Limit, *wait(WaitOtherPool, "The scheduler may try another pool instead. If the job goes on waiting, submit it again with %s.", domain.Quote(best.Route.Selector))}
	default:
		return []Wait{best.Limit}
	}
}

// causesOf returns each cause once.
func causesOf(placements []Placement) (causes []Wait) {
	for _, p := range placements {
		if !slices.Contains(causes, p.Limit) {
			causes = append(causes, p.Limit)
		}
	}
	return causes
}

// elsewhere points to the best of the pools that a job has not asked for, if one could take it.
func elsewhere(placements []Placement) []Wait {
	if len(placements) == 0 || bestOf(placements).Verdict == NeverStarts {
		return nil
	}
	best, selector := bestOf(placements), ""
	if best.Route.Selector != "" {
		selector = ", with " + domain.Quote(best.Route.Selector)
	}
	return []Wait{*wait(WaitOtherPool, "Pool %s can hold it. Submit it again to the queue name %s%s.", domain.Quote(best.Pool), domain.Quote(best.Route.Queue), selector)}
}

// withRoom explains a job that some pool has room for.
func (w waiter) withRoom() *Wait {
	if status, _ := w.Cluster.StatusOf(w.job.Queue); status != domain.StatusApplied {
		return wait(WaitScheduler, "The plan has room for it, but the scheduler does not have the current plan of this queue (%s).", status)
	}
	return wait(WaitScheduler, "The plan has room for it; the scheduler has not admitted it yet.")
}

// withoutNodes explains an admitted job of which no node in its pools could take even one pod, and is empty for any other.
func (w waiter) withoutNodes(forecast Forecast) (causes []Wait) {
	pod := shapeOf(w.job)
	pod.Replicas = 1
	var others []*domain.Allotment
	for _, allotment := range w.PreferredAllotments(w.job.Queue) {
		if w.job.Charged[allotment.Pool] == nil {
			others = append(others, allotment)
			continue
		}
		nodes := surveyOf(w.State, allotment.Pool, pod)
		cause := cmp.Or(nodes.tooSmall(), nodes.unavailable())
		if cause == nil {
			return nil
		}
		causes = append(causes, *cause)
	}
	if len(causes) == 0 {
		return nil
	}
	placements := make([]Placement, len(others))
	for i, allotment := range others {
		placements[i] = w.place(forecast, allotment, surveyOf(w.State, allotment.Pool, shapeOf(w.job)))
	}
	return append(causes, elsewhere(placements)...)
}
