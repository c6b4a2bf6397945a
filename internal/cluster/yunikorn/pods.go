package yunikorn

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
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

// podKeys returns every key that jobOf may have given to the application's pods.
func (app application) podKeys() []string {
	keys := []string{app.ID}
	for _, p := range slices.Concat(app.Placed, app.Waiting) {
		keys = append(keys, p.Key) // the pod's UID
	}
	return keys
}
