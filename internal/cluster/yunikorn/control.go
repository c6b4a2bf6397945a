package yunikorn

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/control"
)

const (
	jobsRoleName = "allot-yunikorn-jobs"
	// userAnnotation is written by YuniKorn's admission controller, which lets nobody else name a user.
	userAnnotation = "yunikorn.apache.org/user.info"
)

var _ cluster.JobManager = Dialect{}

// Terms allows only a stop.
func (Dialect) Terms(verb domain.JobVerb, _ domain.Work) cluster.Terms {
	switch verb {
	case domain.StopJob:
		return cluster.Terms{Consequence: control.StopConsequence("")}
	case domain.RankJob:
		return cluster.Terms{Obstacle: "YuniKorn goes by the priority of each pod, which cannot change."}
	default:
		return cluster.Terms{Obstacle: "YuniKorn cannot hold an application. Stop it instead."}
	}
}

// Control reaches the cluster's API server, and YuniKorn's REST API.
func (Dialect) Control(_ string, origin domain.Origin) (cluster.JobControl, error) {
	config, err := kube.OriginConfig(origin)
	if err != nil {
		return nil, err
	}
	api, err := newAPI(config, origin.Settings)
	if err != nil {
		return nil, fmt.Errorf("connecting to YuniKorn: %w", err)
	}
	client, err := control.New(config, control.Rights{
		Role: jobsRoleName, Remedy: "An admin applies this release's `deploy/rbac-yunikorn.yaml`, and binds its ClusterRole " + jobsRoleName + " to Allot there.",
	})
	if err != nil {
		return nil, err
	}
	c := jobControl{api: api}
	c.Logbook = control.Logbook{Client: client, PodsOf: c.podsOf}
	return c, nil
}

type jobControl struct {
	control.Logbook
	api api
}

// Act stops whatever has made the application's pods.
func (c jobControl) Act(ctx context.Context, state *domain.State, work domain.Work, action domain.JobAction) error {
	if obstacle := (Dialect{}).Terms(action.Verb, work).Obstacle; obstacle != "" {
		return domain.Refuse(domain.ErrCluster, "%s", obstacle)
	}
	return control.Refusal(ctx, c.stop(ctx, state, *work.Job))
}

func (c jobControl) stop(ctx context.Context, state *domain.State, job domain.Job) error {
	n, err := c.Enter(ctx, job.Namespace)
	if err != nil {
		return err
	}
	live, err := c.livePods(ctx, job)
	if err != nil {
		return err
	}
	var objects []control.Ref
	for _, p := range live {
		pod := n.Pod(p.uid())
		if p.Tags.Namespace != n.Name || pod != nil && isAnothers(state, pod, job) {
			return domain.Refuse(domain.ErrCluster, "This application has pods of several users or namespaces, so Allot leaves it alone.")
		} else if pod == nil {
			continue
		}
		line, err := n.Lineage(ctx, control.RefTo(pod))
		if err != nil {
			return err
		}
		objects = append(objects, control.Submitted(line))
	}
	return n.Stop(ctx, objects, func(pod *corev1.Pod) bool {
		return jobOf(pod) == job.ID && !isAnothers(state, pod, job) || isAmong(pod, live)
	})
}

// livePods returns those that YuniKorn has in the very application. It has none once that has ended.
func (c jobControl) livePods(ctx context.Context, job domain.Job) ([]pod, error) {
	now, err := c.api.activity(ctx)
	for _, app := range now.applications {
		if app.ID == job.ID && podSpanOf(job).includes(app) {
			return slices.Concat(app.Placed, app.Waiting), nil
		}
	}
	return nil, err
}

// podsOf does not go by an application's ID alone, which anyone can give to a pod. One that YuniKorn no longer lists must be the user's.
func (c jobControl) podsOf(ctx context.Context, n *control.Namespace, state *domain.State, parts []domain.Job) (pods []*corev1.Pod, err error) {
	job := parts[0] // an application has no further parts
	live, err := c.livePods(ctx, job)
	for i := range n.Pods {
		pod := &n.Pods[i]
		hasRun := kube.HasEnded(pod) && jobOf(pod) == job.ID && job.User != "" && userOf(state, pod) == job.User &&
			pod.CreationTimestamp.After(job.Submitted.Add(-time.Minute)) // an earlier application may have had the ID
		if hasRun || isAmong(pod, live) && !isAnothers(state, pod, job) {
			pods = append(pods, pod)
		}
	}
	return pods, err
}

func isAmong(wanted *corev1.Pod, pods []pod) bool {
	return slices.ContainsFunc(pods, func(p pod) bool { return p.uid() == wanted.UID })
}

func isAnothers(state *domain.State, pod *corev1.Pod, job domain.Job) bool {
	user := userOf(state, pod)
	return user != "" && job.User != "" && user != job.User
}

func userOf(state *domain.State, pod *corev1.Pod) string {
	if user := submitterOf(pod).User; user != "" {
		return state.Cluster.Identity.Submitter(user)
	}
	return ""
}

// submitter has the cluster's names for a pod's user and their groups.
type submitter struct {
	User   string   `json:"user"`
	Groups []string `json:"groups"`
}

// submitterOf is empty if the pod names no user.
func submitterOf(pod *corev1.Pod) (who submitter) {
	if json.Unmarshal([]byte(pod.Annotations[userAnnotation]), &who) != nil {
		return submitter{}
	}
	return who
}

func (p pod) uid() types.UID { return types.UID(p.Key) }
