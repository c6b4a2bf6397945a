package teams

import (
	"bufio"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kube"
)

const jobsAPI = "/api/v1" + clusterPath + "/jobs/"

func (r *rig) keyOf(t *testing.T, w work) string {
	t.Helper()
	return r.record(t, w.GetName(), func(*assert.CollectT, jobHistory) {}).Key
}

func (r *rig) tryAction(t *testing.T, w work, verb domain.JobVerb, body string) error {
	t.Helper()
	_, err := r.admin.PostJSON(t.Context(), jobsAPI+r.keyOf(t, w)+"/"+string(verb), "{"+body+"}")
	return err
}

func (r *rig) act(t *testing.T, verb domain.JobVerb, body string, all ...work) {
	t.Helper()
	for _, w := range all {
		require.NoError(t, r.tryAction(t, w, verb, body), "%s %s", verb, w)
	}
}

// awaitNoPods waits until none of the work's pods is on a node, and sees that none comes back.
func (r *rig) awaitNoPods(t *testing.T, all ...work) {
	t.Helper()
	check := func(t assert.TestingT) {
		for _, w := range all {
			for _, pod := range r.watch.podsOf(w.GetName()) {
				assert.True(t, pod.Spec.NodeName == "" || kube.HasEnded(pod), "%s has the pod %s", w, pod.Name)
			}
		}
	}
	eventually(t, func(c *assert.CollectT) { check(c) })
	r.watch.settle(t)
	check(t)
}

func (r *rig) awaitPriority(t *testing.T, priority string, all ...work) {
	t.Helper()
	for _, w := range all {
		r.record(t, w.GetName(), func(c *assert.CollectT, job jobHistory) { assert.Equal(c, priority, job.Priority, w.String()) })
	}
}

func (r *rig) testActions(t *testing.T) {
	var all []work
	for _, kind := range kinds {
		all = append(all, r.submit(t, r.user, kind, large))
	}
	r.awaitGPUs(t, largeGPUs, all...)
	r.watch.settle(t)
	for _, w := range all {
		eventually(t, func(c *assert.CollectT) {
			log, err := r.admin.Get(t.Context(), jobsAPI+r.keyOf(t, w)+"/log?tail=1")
			require.NoError(c, err, w.String())
			assert.Contains(c, string(log), w.GetName())
		})
	}

	r.act(t, domain.RankJob, `"priority": "low"`, all...)
	r.awaitPriority(t, "low", all...)

	isByPod := func(w work) bool {
		return slices.Contains([]string{"Pod", "Deployment", mpiJob, workflow}, w.GetKind())
	}
	for _, w := range domain.Keep(all, isByPod) {
		assert.ErrorContains(t, r.tryAction(t, w, domain.HoldJob, ""), "cannot be held", w.String())
	}
	held := slices.DeleteFunc(slices.Clone(all), isByPod)
	r.act(t, domain.HoldJob, "", held...)
	r.awaitNoPods(t, held...)
	for _, w := range held {
		r.record(t, w.GetName(), func(c *assert.CollectT, job jobHistory) {
			require.Len(c, evictionsOf(job), 1, w.String())
			assert.Contains(c, evictionsOf(job)[0].Text, "since it was held")
		})
	}
	r.act(t, domain.ReleaseJob, "", held...)
	r.awaitGPUs(t, largeGPUs, all...)
	r.watch.settle(t)
	r.awaitPriority(t, "low", all...)

	r.act(t, domain.StopJob, "", all...)
	r.awaitNoPods(t, all...)
	for _, w := range all {
		r.awaitEnd(t, w.GetName(), domain.Stopped, "")
		assert.False(t, slices.ContainsFunc(r.watch.podsOf(w.GetName()), func(pod *corev1.Pod) bool { return !kube.HasEnded(pod) }), "%s has a pod that waits", w)
	}
	assert.NotEmpty(t, r.kubectl(t, "", "get", "cronjobs", "--namespace", namespace, "--output", "name"), "its schedule stays")
}

func (r *rig) testBorrowedOwner(t *testing.T) {
	flow := r.submit(t, r.pipeline, workflow, asItStands)
	r.awaitGPUs(t, 1, flow)
	stranger, err := kubedriver.StartStep(t.Context(), r.user.client, flow.Unstructured, kubedriver.Step{Name: "stranger", Seconds: "infinity", GPUs: 1})
	require.NoError(t, err)
	r.awaitGPUs(t, 2, flow)
	assert.ErrorContains(t, r.tryAction(t, flow, domain.StopJob, ""), "no part of this job")
	r.remove(t, work{stranger, r.user}, flow)
}

func (r *rig) testPriority(t *testing.T) {
	r.setMaximum(t, 1)
	holder := r.run(t, task{name: "first", seconds: "infinity"})
	r.awaitGPUs(t, 1, holder)
	pod := r.submit(t, r.user, "Pod", asItStands)
	r.act(t, domain.HoldJob, "", pod)
	older := r.run(t, task{name: "older", seconds: "infinity"})
	classed := r.run(t, task{name: "classed", seconds: "infinity", labels: "kueue.x-k8s.io/priority-class: allot-low"})
	newer := r.run(t, task{name: "newer", seconds: "infinity"})

	r.act(t, domain.RankJob, `"priority": "low"`, older)
	r.act(t, domain.StopJob, "", holder)
	r.awaitGPUs(t, 1, newer)
	r.awaitNoPods(t, pod, older, classed)

	r.act(t, domain.RankJob, `"priority": "urgent"`, classed)
	r.awaitGPUs(t, 1, classed)
	r.record(t, "newer", func(c *assert.CollectT, job jobHistory) {
		require.Len(c, evictionsOf(job), 1)
		assert.Contains(c, evictionsOf(job)[0].Text, "higher priority")
		assert.Equal(c, "classed", evictionsOf(job)[0].By.Name)
	})
	r.switchTo(t, allIntegrations()) // Kueue reconciles every job and every class at its start
	r.act(t, domain.StopJob, "", newer)
	r.awaitNoPods(t, newer)
	r.awaitPriority(t, "urgent", classed)
	r.awaitPriority(t, "low", older)

	r.act(t, domain.ReleaseJob, "", pod)
	r.act(t, domain.StopJob, "", classed)
	r.awaitGPUs(t, 1, pod)
	r.remove(t, pod, older)
}

func (r *rig) testLogs(t *testing.T) {
	job := r.run(t, task{name: "talker", seconds: "infinity"})
	r.awaitGPUs(t, 1, job)
	// Another's pod carries the labels by which kubectl would find the job's.
	lookalike, err := kubedriver.Create(t.Context(), r.groupMember.client, strings.Replace(r.samples["Pod"], "generateName: sample-",
		"name: lookalike\n  labels: {job-name: talker, batch.kubernetes.io/job-name: talker}", 1))
	require.NoError(t, err)
	r.awaitGPUs(t, 1, work{lookalike, r.groupMember})
	owner, err := r.server.SignIn(t.Context(), member, formPassword)
	require.NoError(t, err)
	path, name := jobsAPI+r.keyOf(t, job), r.watch.podsOf("talker")[0].Name+"/main"
	eventually(t, func(c *assert.CollectT) {
		names, err := owner.Get(t.Context(), path+"/logs")
		require.NoError(c, err)
		assert.Contains(c, string(names), `["`+name+`"]`)
	})
	_, err = owner.Get(t.Context(), path+"/log?name=lookalike/main")
	assert.ErrorContains(t, err, "There is no log named")

	log, err := owner.Open(t.Context(), path+"/log?follow=true&tail=1")
	require.NoError(t, err)
	defer log.Close()
	lines := bufio.NewScanner(log)
	for range 4 { // all but the first are written after the request
		require.True(t, lines.Scan())
		assert.Contains(t, lines.Text(), name+" line ")
	}
	_, err = owner.PostJSON(t.Context(), path+"/stop", "{}")
	require.NoError(t, err)
	for lines.Scan() { // until the pod has ended
		assert.Contains(t, lines.Text(), name)
	}
	r.awaitEnd(t, "talker", domain.Stopped, "")
	kept, err := owner.Get(t.Context(), path+"/log")
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(kept), name+" line 1\n"), "a stop leaves the log")
	r.remove(t, work{lookalike, r.groupMember})
}
