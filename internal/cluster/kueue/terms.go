package kueue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/control"
)

const cannotHoldPods = "Kueue can take quota back from a single pod only by deleting it, so this cannot be held once it has started. Stop it instead."

// Terms tells apart the kinds that Kueue admits as a whole from those whose pods it admits one by one.
func (Dialect) Terms(verb domain.JobVerb, work domain.Work) cluster.Terms {
	if !slices.ContainsFunc(work.Parts, func(part *domain.Job) bool { return part.UID != "" }) {
		return cluster.Terms{Obstacle: "It has not reached Kueue, so Allot cannot act on it. Mend or delete it with kubectl."}
	}
	byPod := slices.ContainsFunc(work.Parts, isOfPods)
	makesPods := byPod && work.Kind != podKind && work.Kind != podGroupKind
	switch verb {
	case domain.StopJob:
		if work.Kind == workloadKind.Name {
			return cluster.Terms{Obstacle: "It is a Workload that belongs to no job. Delete it with kubectl."}
		}
		return cluster.Terms{Consequence: control.StopConsequence(work.Kind)}
	case domain.HoldJob:
		return holdTerms(work, byPod, makesPods)
	case domain.ReleaseJob:
		if !slices.ContainsFunc(work.Parts, func(part *domain.Job) bool { return part.Paused && part.Obstacle == "" }) && work.Obstacle != "" {
			return cluster.Terms{Obstacle: work.Obstacle}
		}
		return cluster.Terms{Consequence: "It waits in its queue again, and starts when its turn comes."}
	default:
		consequence := "It starts before jobs of its queue that have a lower priority, and may evict those. Those with a higher one may evict it."
		if makesPods || work.Kind == "CronJob" {
			consequence += fmt.Sprintf(" What the %s makes later has the priority in its template.", work.Kind)
		}
		return cluster.Terms{Consequence: consequence}
	}
}

// isOfPods is standsForPods without the Workload, which Kueue names after the kind of its owner.
func isOfPods(job *domain.Job) bool {
	return job.Kind == podGroupKind || strings.HasPrefix(keyOf(*job).Name, "pod-")
}

func holdTerms(work domain.Work, byPod, makesPods bool) cluster.Terms {
	switch {
	case slices.Contains([]string{"Deployment", "ReplicaSet", "ReplicationController", "DaemonSet"}, work.Kind):
		return cluster.Terms{Obstacle: fmt.Sprintf("A %s replaces any pod that is taken from it, so it cannot be held. Stop it, or scale it down with kubectl.", work.Kind)}
	case byPod && slices.ContainsFunc(work.Parts, (*domain.Job).Admitted):
		return cluster.Terms{Obstacle: cannotHoldPods}
	case makesPods:
		return cluster.Terms{Consequence: fmt.Sprintf("The pods that wait now do not start until they are released. Any that the %s makes later are not held.", work.Kind)}
	}
	consequence := "It does not start until it is released."
	if slices.ContainsFunc(work.Parts, (*domain.Job).Admitted) {
		consequence = "Its pods are deleted with their logs, and it gives up its quota. Once released, it starts anew, from its own checkpoint if it has one."
	}
	if work.Kind == "CronJob" {
		consequence += " Later runs of the CronJob are not held."
	}
	return cluster.Terms{Consequence: consequence}
}
