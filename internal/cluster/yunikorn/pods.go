package yunikorn

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

const schedulerName = "yunikorn"

// jobOf is YuniKorn's [kube.JobOf]. Placement rules choose a pod's queue, which
// the pod does not show, so all that YuniKorn schedules count as the queues'.
func jobOf(pod *corev1.Pod) string {
	if pod.Spec.SchedulerName != schedulerName {
		return ""
	}
	return cmp.Or(pod.Labels[ApplicationLabel], pod.Annotations[ApplicationLabel], pod.Labels["applicationId"], pod.Labels["spark-app-selector"], string(pod.UID))
}

// applicationOf makes up an ended application from its oldest pod, in the queue that the pod asked for.
func applicationOf(id string, pod *corev1.Pod) application {
	path := strings.ToLower(cmp.Or(pod.Labels[QueueLabel], pod.Annotations[QueueLabel], pod.Labels["queue"]))
	if !strings.HasPrefix(path, domain.RootTenant+".") {
		path = domain.RootTenant + "." + path
	}
	return application{ID: kube.Printable(id), Path: path, User: cmp.Or(kube.Printable(submitterOf(pod)), unknownUser), Submitted: pod.CreationTimestamp.UnixNano()}
}

// podKeys returns every key that jobOf may have given to the application's pods.
func (app application) podKeys() []string {
	keys := []string{app.ID}
	for _, p := range slices.Concat(app.Placed, app.Waiting) {
		keys = append(keys, p.Key) // the pod's UID
	}
	return keys
}
