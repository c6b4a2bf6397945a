package kueue

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube/control"
)

var _ cluster.JobManager = Dialect{}

// Control reaches the cluster's API server.
func (Dialect) Control(_ string, origin domain.Origin) (cluster.JobControl, error) {
	client, err := control.NewBound(origin, jobsRoleName, rightsFile)
	if err != nil {
		return nil, err
	}
	return jobControl{control.Logbook{Client: client, PodsOf: podsOfParts}}, nil
}

type jobControl struct{ control.Logbook }

// Act goes by the work's Workloads as they are now.
func (c jobControl) Act(ctx context.Context, _ *domain.State, work domain.Work, action domain.JobAction) error {
	return control.Refusal(ctx, c.act(ctx, work, action))
}

func (c jobControl) act(ctx context.Context, work domain.Work, action domain.JobAction) error {
	if obstacle := (Dialect{}).Terms(action.Verb, work).Obstacle; obstacle != "" {
		return domain.Refuse(domain.ErrCluster, "%s", obstacle)
	}
	n, err := c.Enter(ctx, work.Namespace)
	if err != nil {
		return err
	}
	workloads, err := workloadsOf(ctx, n, domain.CopyJobs(work.Parts))
	if err != nil {
		return err
	}
	if action.Verb == domain.StopJob {
		return stop(ctx, n, work, workloads)
	}
	if workloads = slices.DeleteFunc(workloads, (*workload).isFinished); len(workloads) == 0 {
		return control.ErrGone
	}
	for _, seen := range workloads {
		err := changeWorkload(ctx, n.Dynamic, keyOf(domain.Job{ID: seen.id}), func(w *workload) (*workloadChange, error) {
			switch {
			case w.uid != seen.uid:
				return nil, control.ErrGone
			case action.Verb == domain.HoldJob:
				return w.hold()
			case action.Verb == domain.RankJob:
				return w.rank(ctx, n, action.Priority)
			case w.paused:
				return &workloadChange{spec: control.Fields{"active": true}}, nil
			default:
				return nil, nil
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// workloadsOf returns those of the parts that the cluster still has.
func workloadsOf(ctx context.Context, n *control.Namespace, parts []domain.Job) (workloads []*workload, err error) {
	list, err := n.Dynamic.Resource(workloadKind.Resource).Namespace(n.Name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for i := range list.Items {
		if !slices.ContainsFunc(parts, func(part domain.Job) bool { return part.UID == string(list.Items[i].GetUID()) }) {
			continue
		}
		if w, _ := readWorkload(&list.Items[i]); w != nil {
			workloads = append(workloads, w)
		}
	}
	return workloads, nil
}

// hold takes off the mark by which Allot would activate the Workload again.
func (w *workload) hold() (*workloadChange, error) {
	if w.standsForPods() && !w.started.IsZero() {
		return nil, domain.Refuse(domain.ErrStale, cannotHoldPods)
	}
	return &workloadChange{control.Fields{evictedAnnotation: nil}, control.Fields{"active": false}}, nil
}

// rank gives a Workload without a class the bare number, which Kueue leaves alone: it allows no class to be added to one that runs.
// Where there is a class, Kueue restores the number from it and the class from the job's label, so all three change.
func (w *workload) rank(ctx context.Context, n *control.Namespace, priority int) (*workloadChange, error) {
	if !slices.Contains(domain.JobPriorities(), priority) {
		return nil, fmt.Errorf("no class has the priority %d", priority)
	}
	change := &workloadChange{spec: control.Fields{"priority": priority}}
	if !w.hasClass {
		return change, nil
	}
	change.spec["priorityClassRef"] = control.Fields{"name": PriorityClass(priority)}
	if w.origin.Kind == "StatefulSet" { // whose label Kueue reads only once
		return change, nil
	}
	for _, owner := range w.owners {
		err := n.Patch(ctx, owner, control.Fields{"labels": control.Fields{PriorityLabel: PriorityClass(priority)}}, nil)
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return change, nil
}

// stop ends what was submitted, since anything less would be made again.
func stop(ctx context.Context, n *control.Namespace, work domain.Work, workloads []*workload) error {
	var objects []control.Ref
	var stamps []string    // of the pods that name something else as their owner, which any pod can
	queues := []string{""} // the pods of a job that was admitted as a whole need name none
	for _, w := range workloads {
		queues = append(queues, w.localQueue)
		for _, owner := range w.owners {
			if !w.standsForPods() {
				if owner.Kind != podKind {
					objects = append(objects, owner)
				}
				continue
			}
			line, err := n.Lineage(ctx, owner)
			if err != nil {
				return err
			}
			isNamed := func(ref control.Ref) bool { return ref.Kind == work.Kind && ref.Name == work.Name }
			switch i := slices.IndexFunc(line, isNamed); {
			case n.Pod(owner.UID) == nil:
			case i >= 0 || work.Kind == podGroupKind:
				if i > 0 && work.Kind != podKind {
					stamps = append(stamps, n.Pod(owner.UID).Annotations[stampAnnotation])
				}
				objects = append(objects, control.Submitted(line[:max(i, 0)+1]))
			default:
				return domain.Refuse(domain.ErrCluster, "Allot cannot tell what makes its pods. Delete it with kubectl.")
			}
		}
	}
	return n.Stop(ctx, objects, func(pod *corev1.Pod) bool {
		isAnothers := slices.ContainsFunc(stamps, func(stamp string) bool { return stamp != pod.Annotations[stampAnnotation] })
		return !isAnothers && (pod.Labels[managedLabel] == "" || slices.Contains(queues, pod.Labels[QueueLabel]))
	})
}

// podsOfParts takes only a Workload's own pods where Kueue admits those one by one: a workflow may have steps in other queues.
func podsOfParts(ctx context.Context, n *control.Namespace, _ *domain.State, parts []domain.Job) (pods []*corev1.Pod, err error) {
	workloads, err := workloadsOf(ctx, n, parts)
	if err != nil {
		return nil, err
	}
	var objects []types.UID
	for _, part := range parts {
		i := slices.IndexFunc(workloads, func(w *workload) bool { return w.uid == part.UID })
		switch {
		case i >= 0 && workloads[i].standsForPods():
			for _, owner := range workloads[i].owners {
				pods = append(pods, n.Pod(owner.UID))
			}
		case isOfPods(&part):
			pods = append(pods, n.Pod(types.UID(part.Object)))
		case part.Object != "":
			objects = append(objects, types.UID(part.Object))
		}
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod == nil })
	if len(objects) == 0 {
		return pods, nil
	}
	under, err := n.PodsUnder(ctx, objects...)
	return append(pods, under...), err
}
