package kube

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/allot-project/allot/domain"
)

var auditStart = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

func TestAPodTellsItsOwner(t *testing.T) {
	for metadata, want := range map[string]Owner{
		``: {},
		`ownerReferences: [{kind: ReplicaSet, name: web-6d4cf56db6, @}], labels: {pod-template-hash: 6d4cf56db6}`: {"Deployment", "web"},
		`ownerReferences: [{kind: ReplicaSet, name: by-hand, @}]`:                                                 {"ReplicaSet", "by-hand"},
		`ownerReferences: [{kind: Job, name: nightly-29455384, @}]`:                                               {"CronJob", "nightly"},
		`ownerReferences: [{kind: Job, name: seed-42, @}]`:                                                        {"Job", "seed-42"},
		`ownerReferences: [{kind: TaskRun, name: ci-build, @}], labels: {tekton.dev/pipelineRun: ci}`:             {"PipelineRun", "ci"},
		`ownerReferences: [{kind: ConfigMap, name: c}, {kind: Workflow, name: etl, @}]`:                           {"Workflow", "etl"},
	} {
		var p corev1.Pod
		require.NoError(t, yaml.Unmarshal([]byte("metadata: {"+strings.ReplaceAll(metadata, "@", "controller: true")+"}"), &p))
		p.CreationTimestamp.Time = auditStart
		assert.Equal(t, want, OwnerOf(&p), metadata)
	}
	assert.NotContains(t, OwnerBehind(Owner{"Odd\x00", "odd\x00"}, nil, auditStart).Name, "\x00")
}

// idleSource has a mirror that the test fills. Each pod's job is its generateName.
func idleSource(t *testing.T) (*Source, *mirror) {
	t.Helper()
	s, err := NewSource(&rest.Config{}, (*corev1.Pod).GetGenerateName, nil)
	require.NoError(t, err)
	return s, s.newMirror()
}

func TestMarksDoNotHideAPodThatNoJobAccountsFor(t *testing.T) {
	s, m := idleSource(t)
	var all []*pod
	add := func(name, job, gpus string, change func(*corev1.Pod)) {
		p := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name, GenerateName: job, UID: types.UID(name), CreationTimestamp: metav1.Unix(int64(len(all)), 0)},
			Spec: corev1.PodSpec{NodeName: "n", Containers: []corev1.Container{{
				Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"nvidia.com/gpu": resource.MustParse(gpus)}},
			}}},
		}
		if change != nil {
			change(p)
		}
		all = append(all, s.jobOf.keep(p))
	}
	gated := func(p *corev1.Pod) {
		p.Spec.NodeName, p.Spec.SchedulingGates = "", []corev1.PodSchedulingGate{{Name: "g"}}
	}
	add("too-large", "train", "8", nil)
	add("own", "train", "1", nil)
	add("one-too-many", "train", "1", nil)
	add("of-no-job", "made-up", "1", nil)
	add("of-a-waiting-job", "waits", "1", nil)
	add("leaving", "deleted", "1", func(p *corev1.Pod) { p.DeletionTimestamp = &metav1.Time{} })
	add("in-line", "waits", "1", gated)
	add("forgotten", "lost", "1", gated)
	fill(t, m.pods, all...)

	round := func(after time.Duration, charged ...string) (uncharged []string, stalled []Stalled) {
		ps := &Pods{mirror: m, sizes: sizes{}, charged: map[string]bool{}, awaited: map[string]bool{}}
		for _, job := range charged {
			assert.Len(t, ps.Charge([]string{job}, 1, domain.Amounts{domain.GPU: 1}).unfinished, 1)
		}
		ps.Await([]string{"waits"})
		stalled = ps.Audit(auditStart.Add(after))
		for _, p := range all {
			if p.node != "" && m.unaccounted.roleOf(p) == domain.PodUncharged {
				uncharged = append(uncharged, p.Name)
			}
		}
		return uncharged, stalled
	}
	uncharged, stalled := round(0, "train")
	assert.Empty(t, uncharged, "a job may yet come by the other watch")
	assert.Empty(t, stalled)

	uncharged, stalled = round(auditGrace, "train")
	assert.Equal(t, []string{"too-large", "one-too-many", "of-no-job", "of-a-waiting-job"}, uncharged)
	require.Len(t, stalled, 1)
	assert.Equal(t, Owner{"Pod", "forgotten"}, stalled[0].Owner)
	assert.True(t, m.takeStale().Has("n"))

	uncharged, _ = round(2*auditGrace, "train", "made-up")
	assert.NotContains(t, uncharged, "of-no-job")
	assert.True(t, m.takeStale().Has("n"))
}

func TestWorkIsRefusedUntilItGetsAPod(t *testing.T) {
	s, m := idleSource(t)
	fill(t, m.failedCreates[0], keepFailedCreate(&corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: "team", Name: "e"},
		InvolvedObject: corev1.ObjectReference{Kind: "ReplicaSet", Name: "web-6d4cf56db6"},
		Message:        `Error creating: pods "web-6d4cf56db6-x" is forbidden: no`, LastTimestamp: metav1.NewTime(auditStart),
	}))
	ps := &Pods{mirror: m}
	refused := ps.Refused("team", nil, auditStart)
	require.Len(t, refused, 1)
	assert.Equal(t, Owner{"Deployment", "web"}, refused[0].Owner)
	assert.Equal(t, "The cluster refuses the job's pods: no", refused[0].Refusal)
	assert.Empty(t, ps.Refused("team", nil, auditStart.Add(time.Hour)))

	fill(t, m.pods, s.jobOf.keep(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "team", Name: "p", CreationTimestamp: metav1.NewTime(auditStart.Add(time.Second)), Labels: map[string]string{"pod-template-hash": "7f"},
		OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web-7f"}},
	}}))
	assert.Empty(t, ps.Refused("team", nil, auditStart))
}
