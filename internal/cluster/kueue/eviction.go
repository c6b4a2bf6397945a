package kueue

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
)

// eviction is what a Workload tells of its latest one. Kueue keeps the message when it admits the job again, but not the reason.
type eviction struct {
	message string
	// lasts is set until the job is admitted again.
	lasts bool
	// released is when it gave up its quota, if it has and Kueue still knows.
	released time.Time
	// runs counts those that evictions have ended, and ran is how long they lasted, in all.
	runs int
	ran  time.Duration
	// allots is the evictedRunAnnotation.
	allots string
}

func readEviction(workload metav1.Object, object *workloadObject) *eviction {
	evicted := meta.FindStatusCondition(object.Status.Conditions, "Evicted")
	if evicted == nil {
		return nil
	}
	e := &eviction{
		message: strings.TrimPrefix(evicted.Message, "Previously: "), lasts: evicted.Status == metav1.ConditionTrue,
		ran: time.Duration(object.Status.PastSeconds) * time.Second, allots: workload.GetAnnotations()[evictedRunAnnotation],
	}
	if admitted := meta.FindStatusCondition(object.Status.Conditions, "Admitted"); admitted != nil && admitted.Status == metav1.ConditionFalse {
		e.released = admitted.LastTransitionTime.UTC()
	}
	for _, some := range object.Status.SchedulingStats.Evictions {
		e.runs += some.Count
	}
	switch requeued := meta.FindStatusCondition(object.Status.Conditions, "Requeued"); {
	case !e.released.IsZero():
	case e.lasts: // it is counted, and has yet to end its run
		e.runs--
	case e.runs == 1 && requeued != nil && requeued.Reason == "Preempted": // which keeps the time of the first
		e.released = requeued.LastTransitionTime.UTC()
	}
	return e
}

// endOf is when a run ended that nobody saw end, but that was last seen at some time. Kueue tells only a total over all
// runs, so that is all that is known unless just one has ended since the earlier eviction, which is nil if none is known.
func (e *eviction) endOf(started, seen time.Time, earlier *eviction) time.Time {
	end := seen
	switch earlier = cmp.Or(earlier, &eviction{}); {
	case e.runs != earlier.runs+1:
	case !e.released.IsZero():
		end = e.released
	case e.ran > earlier.ran:
		end = started.Add(e.ran - earlier.ran)
	}
	return slices.MaxFunc([]time.Time{started, end}, time.Time.Compare)
}

// preemptionMessage has the UID of the Workload that needed the room, the cause, and the path of its ClusterQueue.
var preemptionMessage = regexp.MustCompile(`^Preempted to accommodate a workload \(UID: ([^,]*),[^)]*\) due to ([^;]*)(?:; preemptor path: ([^;]*))?`)

// verdict is an eviction's cause, as far as the Workload alone tells.
type verdict struct {
	cause  domain.EvictionCause
	reason string
	// displacer is the UID of the Workload that needed the room, and clusterQueue that one's. Either may be empty.
	displacer, clusterQueue string
}

// verdict is for the run that started at a time, which is zero if unknown. Any share that was taken back counts as a fair one here.
func (e *eviction) verdict(started time.Time) verdict {
	if match := preemptionMessage.FindStringSubmatch(e.message); match != nil {
		v := verdict{cause: domain.EvictedForFairShare, displacer: match[1], clusterQueue: path.Base(match[3])}
		if strings.HasPrefix(match[2], "prioritization") {
			v.cause = domain.EvictedForPriority
		}
		return v
	}
	run, displacer, _ := strings.Cut(e.allots, " ")
	isDeactivated, isAllots := strings.HasPrefix(e.message, "The workload is deactivated"), run == started.Format(time.RFC3339) || started.IsZero() && run != ""
	switch {
	case isDeactivated && isAllots && displacer != "":
		return verdict{cause: domain.EvictedForFairShare, displacer: displacer}
	case isDeactivated && isAllots:
		return verdict{cause: domain.EvictedOtherwise, reason: "It had got cards of several pools, so Allot had it wait again for one."}
	case strings.Contains(e.message, timeIsUp):
		return verdict{cause: domain.EvictedOtherwise, reason: "It reached its max run time, and someone started it again."}
	case isDeactivated && strings.Contains(e.message, " due to "):
		return verdict{cause: domain.EvictedOtherwise, reason: "Kueue gave up on starting it, and holds it."}
	case isDeactivated:
		return verdict{cause: domain.EvictedByHold}
	case strings.HasSuffix(e.message, "Queue is stopped"):
		return verdict{cause: domain.EvictedWithQueue}
	case strings.Contains(e.message, "PodsReady"):
		return verdict{cause: domain.EvictedOtherwise, reason: "Its pods were not ready in time."}
	case strings.Contains(e.message, "unhealthy node"), strings.Contains(e.message, "node failure"):
		return verdict{cause: domain.EvictedWithNode}
	default:
		return verdict{cause: domain.EvictedOtherwise}
	}
}
