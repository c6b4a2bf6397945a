package explain

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// WaitPod is the cause that the cluster gives for a pod that does not run.
const WaitPod WaitKind = "pod"

// WhyNotRunning explains a job in any state. It is empty for one that runs, and for one whose pods need only time.
func WhyNotRunning(s *domain.State, job domain.Job, forecast Forecast, sees domain.Sees) []Wait {
	switch job.State() {
	case domain.JobRunning:
		return nil
	case domain.JobWaiting:
		return WhyWaits(s, job, forecast, sees)
	default:
		return whyPodsWait(s, job, forecast, sees)
	}
}

// whyPodsWait gives the pods' own reason. That tells only of now, so it adds if no node could ever take them.
func whyPodsWait(s *domain.State, job domain.Job, forecast Forecast, sees domain.Sees) (causes []Wait) {
	if job.PodReason != "" {
		causes = append(causes, Wait{Kind: WaitPod, Text: job.PodReason})
	}
	placed := job.DonePods
	for _, p := range job.Placed {
		placed = placed.Plus(p.Pods)
	}
	if placed < max(job.Pods, 1) {
		causes = append(causes, newWaiter(s, job, sees).withoutNodes(forecast)...)
	}
	return causes
}

// WhyNotAllRuns explains, for each state that some of the work's parts are in, the first of those parts.
func WhyNotAllRuns(s *domain.State, work domain.Work, forecast Forecast, sees domain.Sees) (causes []Wait) {
	explained := map[domain.JobState]bool{}
	for _, part := range work.Parts {
		if state := part.State(); !explained[state] {
			explained[state] = true
			causes = append(causes, slices.DeleteFunc(WhyNotRunning(s, *part, forecast, sees), func(w Wait) bool { return slices.Contains(causes, w) })...)
		}
	}
	return causes
}
