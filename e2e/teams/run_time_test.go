package teams

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// markedReplicaSet passes its pods off as a StatefulSet's, which have no limit of their own.
const markedReplicaSet = `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: marked, namespace: team-nlp}, spec: {selector: {matchLabels: {app: marked}},
  template: {metadata: {labels: {app: marked, kueue.x-k8s.io/queue-name: nlp, kueue.x-k8s.io/managed: "true"}, annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}},
    spec: {containers: [{name: main, image: busybox, resources: {requests: {cpu: 1}}}]}}}}`

// testMaxRunTime submits samples from before the queue had a limit, so they state none.
func (r *rig) testMaxRunTime(t *testing.T) {
	const seconds = "15"
	r.setMaximum(t, 100)
	earlier := r.run(t, task{name: "earlier", seconds: "infinity"})
	r.awaitGPUs(t, 1, earlier)
	r.post(t, queuePath, "max_run_time="+seconds+"s")
	defer r.post(t, queuePath, "max_run_time=")
	r.awaitApplied(t)

	limitOf := func(namespace, labels string) (string, error) {
		manifest := strings.Replace(task{name: "probe", seconds: "1", labels: labels}.manifest(), "team-nlp", namespace, 1)
		return r.Kubectl(t.Context(), []byte(manifest), "create", "--dry-run=server", "--as", "oidc:"+member, "--filename", "-",
			"--output", `go-template={{index .metadata.labels "`+kueue.RunTimeLabel+`"}}`)
	}
	for _, in := range []string{namespace, owned.Namespace(member)} {
		labelled := func(limit string) string {
			return fmt.Sprintf("%s: nlp, %s: %q", kueue.QueueLabel, kueue.RunTimeLabel, limit)
		}
		eventually(t, func(c *assert.CollectT) {
			limit, err := limitOf(in, kueue.QueueLabel+": nlp")
			require.NoError(c, err)
			assert.Equal(c, seconds, limit, "in %s", in)
			_, err = limitOf(in, labelled("16"))
			assert.ErrorContains(c, err, `to at most "`+seconds+`"`)
		})
		limit, err := limitOf(in, labelled("7"))
		require.NoError(t, err)
		assert.Equal(t, "7", limit)
	}

	for _, kind := range []string{"CronJob", "Deployment"} {
		made, err := r.Kubectl(t.Context(), []byte(r.samples[kind]), "create", "--dry-run=server", "--output", "yaml", "--as", "oidc:"+member, "--filename", "-")
		require.NoError(t, err)
		assert.NotContains(t, made, kueue.RunTimeLabel, "a %s would keep the limit after the queue has dropped it", kind)
	}

	r.kubectl(t, markedReplicaSet, "create", "--as", "oidc:"+member, "--filename", "-")
	eventually(t, func(c *assert.CollectT) {
		require.NotEmpty(c, r.watch.podsOf("marked"))
		assert.Equal(c, seconds, r.watch.podsOf("marked")[0].Labels[kueue.RunTimeLabel])
	})
	r.kubectl(t, markedReplicaSet, "delete", "--filename", "-")

	var ending, replaced []work
	var first []*corev1.Pod
	for i, kind := range kinds {
		w := r.submit(t, r.submitters()[i%3], kind, large)
		if kind != "Deployment" && kind != mpiJob {
			ending = append(ending, w)
			continue
		}
		eventually(t, func(c *assert.CollectT) { assert.Positive(c, r.watch.gpusOf(w.GetName()), "GPUs of %s", w) })
		replaced = append(replaced, w)
		first = append(first, domain.Keep(r.watch.podsOf(w.GetName()), func(pod *corev1.Pod) bool { return gpusOnNode(pod) > 0 })...)
	}
	for _, w := range ending {
		r.awaitEnd(t, w.GetName(), domain.TimedOut, "max run time of 15 seconds")
	}
	r.awaitGPUs(t, 0, ending...)
	eventually(t, func(c *assert.CollectT) {
		for _, pod := range r.watch.podsOf("") {
			isFirst := slices.ContainsFunc(first, func(other *corev1.Pod) bool { return other.UID == pod.UID })
			assert.False(c, isFirst && gpusOnNode(pod) > 0, "pod %s runs on", pod.Name)
		}
	})
	assert.EqualValues(t, 1, r.watch.gpusOf(earlier.GetName()), "a job from before the limit")

	job := ending[0]
	workload := r.kubectl(t, "", "get", "workloads", "--namespace", namespace, "--selector", "kueue.x-k8s.io/job-uid="+string(job.GetUID()), "--output", "name")
	_, err := r.Kubectl(t.Context(), nil, "patch", strings.TrimSpace(workload), "--namespace", namespace, "--type", "merge", "--patch", `{"spec": {"active": true}}`,
		"--as", "oidc:"+member)
	assert.Error(t, err, "starting it again")
	ending = domain.Keep(ending, func(w work) bool { return w.GetKind() != "Pod" }) // Kueue has deleted that
	r.remove(t, slices.Concat(ending, replaced, []work{earlier})...)
}
