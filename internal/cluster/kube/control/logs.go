package control

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// Logbook is the logs of a [cluster.JobControl], given what finds the pods of a job's parts.
type Logbook struct {
	*Client
	PodsOf func(ctx context.Context, n *Namespace, state *domain.State, parts []domain.Job) ([]*corev1.Pod, error)
}

// source is one container of a pod.
type source struct {
	pod       *corev1.Pod
	container string
}

func (s source) name() string { return s.pod.Name + "/" + s.container }

// Logs names each container that has started, as POD/CONTAINER.
func (l Logbook) Logs(ctx context.Context, state *domain.State, parts []domain.Job) (names []string, err error) {
	sources, err := l.sources(ctx, state, parts)
	for _, s := range sources {
		names = append(names, s.name())
	}
	return names, Refusal(ctx, err)
}

// ReadLog opens one of those.
func (l Logbook) ReadLog(ctx context.Context, state *domain.State, parts []domain.Job, request cluster.LogRequest) (io.ReadCloser, error) {
	sources, err := l.sources(ctx, state, parts)
	if err != nil {
		return nil, Refusal(ctx, err)
	}
	i := slices.IndexFunc(sources, func(s source) bool { return s.name() == request.Name })
	if i < 0 {
		return nil, domain.NotFound("log", request.Name)
	}
	pod, options := sources[i].pod, &corev1.PodLogOptions{Container: sources[i].container, Follow: request.Follow}
	if request.Tail > 0 {
		options.TailLines = new(int64(request.Tail))
	}
	pods := l.core.Pods(pod.Namespace)
	log, err := pods.GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return nil, Refusal(ctx, err)
	}
	// A log is asked for by name alone, which may have passed to another pod.
	if now, err := pods.Get(ctx, pod.Name, metav1.GetOptions{}); err != nil || now.UID != pod.UID {
		_ = log.Close() // nothing was read
		return nil, Refusal(ctx, cmp.Or(err, ErrGone))
	}
	return log, nil
}

// leader matches the names that operators give to the pod which speaks for a job.
var leader = regexp.MustCompile(`-(master|chief|launcher|head|driver)(-|$)`)

func (l Logbook) sources(ctx context.Context, state *domain.State, parts []domain.Job) (sources []source, err error) {
	if len(parts) == 0 {
		return nil, nil
	}
	n, err := l.Enter(ctx, parts[0].Namespace)
	if err != nil {
		return nil, err
	}
	pods, err := l.PodsOf(ctx, n, state, parts)
	if err != nil {
		return nil, err
	}
	first := func(a, b bool) int { return cmp.Compare(rank(a), rank(b)) }
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		order := cmp.Or(first(!kube.HasEnded(a), !kube.HasEnded(b)), first(leader.MatchString(a.Name), leader.MatchString(b.Name)))
		if order == 0 && kube.HasEnded(a) { // the last attempt says most
			order = b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
		}
		return cmp.Or(order, strings.Compare(a.Name, b.Name))
	})
	for _, pod := range slices.Compact(pods) {
		sources = append(sources, sourcesOf(pod)...)
	}
	return sources, nil
}

func rank(isFirst bool) int {
	if isFirst {
		return 0
	}
	return 1
}

// sourcesOf starts with the container that kubectl would choose.
func sourcesOf(pod *corev1.Pod) (sources []source) {
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		hasStarted := func(c corev1.ContainerStatus) bool {
			return c.Name == container.Name && (c.State.Running != nil || c.State.Terminated != nil || c.LastTerminationState.Terminated != nil)
		}
		switch {
		case !slices.ContainsFunc(statuses, hasStarted):
		case container.Name == pod.Annotations["kubectl.kubernetes.io/default-container"]:
			sources = slices.Insert(sources, 0, source{pod, container.Name})
		default:
			sources = append(sources, source{pod, container.Name})
		}
	}
	return sources
}
