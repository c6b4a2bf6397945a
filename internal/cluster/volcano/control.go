package volcano

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/control"
)

const (
	jobsRoleName = "allot-volcano-jobs"
	rightsFile   = "deploy/rbac-volcano.yaml"
)

var _ cluster.JobManager = Dialect{}

// Terms allows only a stop.
func (Dialect) Terms(verb domain.JobVerb, work domain.Work) cluster.Terms {
	switch {
	case verb == domain.RankJob:
		return cluster.Terms{Obstacle: "Volcano takes a job's priority from its PriorityClass, and Allot writes none for it."}
	case verb != domain.StopJob:
		return cluster.Terms{Obstacle: "Volcano cannot hold a job in its queue: one that is aborted leaves it. Stop it instead."}
	case work.Object == "":
		return cluster.Terms{Obstacle: "Its PodGroup has no owner, so Allot cannot tell what makes its pods. Delete it with kubectl."}
	case work.Kind == "ReplicaSet":
		return cluster.Terms{Consequence: control.StopConsequence("Deployment or ReplicaSet")}
	case work.Kind == "Job": // which may be Volcano's kind or Kubernetes'
		return cluster.Terms{Consequence: "It ends for good. A Job of Volcano's is deleted, with its pods and their logs."}
	default:
		return cluster.Terms{Consequence: control.StopConsequence(work.Kind)}
	}
}

// Control reaches the cluster's API server.
func (Dialect) Control(_ string, origin domain.Origin) (cluster.JobControl, error) {
	config, err := kube.OriginConfig(origin)
	if err != nil {
		return nil, err
	}
	client, err := control.New(config, control.BoundByAllot(jobsRoleName, rightsFile))
	if err != nil {
		return nil, err
	}
	return jobControl{control.Logbook{Client: client, PodsOf: podsOfParts}}, nil
}

type jobControl struct{ control.Logbook }

// Act stops the owner of the job's PodGroup.
func (c jobControl) Act(ctx context.Context, _ *domain.State, work domain.Work, action domain.JobAction) error {
	if obstacle := (Dialect{}).Terms(action.Verb, work).Obstacle; obstacle != "" {
		return domain.Refuse(domain.ErrCluster, "%s", obstacle)
	}
	return control.Refusal(ctx, c.stop(ctx, *work.Job))
}

func (c jobControl) stop(ctx context.Context, job domain.Job) error {
	n, err := c.Enter(ctx, job.Namespace)
	if err != nil {
		return err
	}
	groups, err := n.Dynamic.Resource(podGroupKind.Resource).Namespace(n.Name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var objects []control.Ref
	queues := map[string]string{} // by the ID of a job
	for i := range groups.Items {
		group, isRead := readPodGroup(&groups.Items[i])
		if !isRead {
			continue
		}
		if queues[group.id()] = group.queue; group.id() != job.ID || len(group.owners) == 0 || string(group.owners[0].UID) != job.Object {
			continue
		}
		line, err := n.Lineage(ctx, group.owners[0])
		if err != nil {
			return err
		}
		if len(line) > 1 && line[1].Kind == "Deployment" {
			line = line[1:]
		}
		objects = append(objects, line[0])
	}
	return n.Stop(ctx, objects, func(pod *corev1.Pod) bool {
		queue, isQueued := queues[jobOf(pod)]
		return !isQueued || queue == queues[job.ID]
	})
}

// podsOfParts takes the pods that both belong to a PodGroup's owner and are in that group.
func podsOfParts(ctx context.Context, n *control.Namespace, _ *domain.State, parts []domain.Job) ([]*corev1.Pod, error) {
	var owners []types.UID
	for _, part := range parts {
		if part.Object != "" {
			owners = append(owners, types.UID(part.Object))
		}
	}
	pods, err := n.PodsUnder(ctx, owners...)
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(parts, func(part domain.Job) bool { return part.ID == jobOf(pod) })
	}), err
}
