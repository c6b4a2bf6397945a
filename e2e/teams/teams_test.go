package teams

import (
	"cmp"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/e2e/repo"
)

// A lapse is some of Kueue's integrations being off, and the kinds that are submitted meanwhile.
type lapse struct {
	off, kinds []string
	rollOut    bool
}

var everyLapse = flag.Bool("every-lapse", false, "switch each of Kueue's integrations off by itself, and not only those that others build on")

func lapses() []lapse {
	if *everyLapse {
		return slices.Concat(broadLapses, narrowLapses)
	}
	return slices.Clone(broadLapses)
}

var broadLapses = []lapse{
	{[]string{"batch/job"}, []string{"Job", "CronJob", "JobSet", "TrainJob", "RayJob"}, false},
	{[]string{"pod"}, kinds, true},
	{allIntegrations()[1:], kinds, true},
}

var narrowLapses = []lapse{
	{[]string{"deployment"}, []string{"Deployment"}, true},
	{[]string{"statefulset"}, []string{"StatefulSet"}, true},
	{[]string{"jobset.x-k8s.io/jobset"}, []string{"JobSet", "TrainJob"}, false},
	{[]string{"trainer.kubeflow.org/trainjob"}, []string{"TrainJob"}, false},
	{[]string{"ray.io/rayjob"}, []string{"RayJob", "RayCluster"}, false},
	{[]string{"ray.io/raycluster"}, []string{"RayJob", "RayCluster"}, false},
	{[]string{"kubeflow.org/pytorchjob"}, []string{"PyTorchJob"}, false},
	{[]string{"kubeflow.org/tfjob"}, []string{"TFJob"}, false},
	{[]string{"kubeflow.org/jaxjob"}, []string{"JAXJob"}, false},
	{[]string{"kubeflow.org/xgboostjob"}, []string{"XGBoostJob"}, false},
	{[]string{"kubeflow.org/paddlejob"}, []string{"PaddleJob"}, false},
}

func (l lapse) String() string {
	if len(l.off) > 1 {
		return "only the integration for Jobs is on"
	}
	return "the integration " + strings.ReplaceAll(l.off[0], "/", " ") + " is off"
}

// team is the story of one namespace, from its binding to its unbinding.
type team struct {
	*rig
	// servers are pairs from before the binding that nobody has touched since.
	servers [][]work
	// namesOwners is set if the API server can tell Allot who submitted something.
	namesOwners bool
}

func TestATeamComesUnderQuota(t *testing.T) {
	team := &team{rig: newRig(t, controlplane.MutatingPolicies), namesOwners: true}
	require.NoError(t, team.ApplySubmitterPolicy(t.Context()))
	team.live(t, lapses())
}

// Such a cluster names no owners, and takes another way to roll out older servers.
func TestATeamComesUnderQuotaWithoutMutatingPolicies(t *testing.T) {
	team := &team{rig: newRig(t)}
	team.kubectl(t, "", "patch", "mutatingwebhookconfiguration", "kueue-mutating-webhook-configuration", "--patch-file", repo.Path("deploy/older-work.yaml"))
	team.live(t, slices.DeleteFunc(lapses(), func(l lapse) bool { return !l.rollOut }))
}

func (r *team) live(t *testing.T, lapses []lapse) {
	const rollOuts = 3 // beside those during lapses; one more pair is never touched
	for i := range rollOuts + 1 + len(slices.DeleteFunc(slices.Clone(lapses), func(l lapse) bool { return !l.rollOut })) {
		r.servers = append(r.servers, r.startServers(t, i))
	}
	r.awaitGPUs(t, largeGPUs, slices.Concat(r.servers...)...)
	r.watch.keep()
	ownRules := r.ownRules(t)

	require.True(t, t.Run("binding restarts nothing", r.testBinding))
	assert.Equal(t, ownRules, r.ownRules(t))
	t.Run("each kind runs twice, and shows as one job", r.testSamples)
	t.Run("everyone asks for far more", r.testFlood)
	t.Run("with Allot stopped", func(t *testing.T) {
		r.server.Stop()
		defer func() { require.NoError(t, r.server.Restart(t.Context())) }()
		r.testFlood(t)
	})
	t.Run("with a forged owner", r.testForgedOwners)
	for _, l := range lapses {
		t.Run(l.String(), func(t *testing.T) { r.testLapse(t, l) })
	}
	r.switchTo(t, allIntegrations())
	t.Run("unbinding restarts nothing, and leaves nothing gated", r.testUnbinding)
	assert.Equal(t, ownRules, r.ownRules(t))
}

// ownRules returns the namespace's labels and those of its roles and bindings that neither an operator nor Allot made.
func (r *team) ownRules(t *testing.T) string {
	return r.kubectl(t, "", "get", "namespace", namespace, "--output", "jsonpath={.metadata.labels}") +
		r.kubectl(t, "", "get", "roles,rolebindings", "--namespace", namespace, "--selector", "app.kubernetes.io/managed-by!=allot", "--output",
			"go-template={{range .items}}{{if not .metadata.ownerReferences}}{{.metadata.name}} {{.metadata.resourceVersion}};{{end}}{{end}}")
}

func (r *team) testBinding(t *testing.T) {
	r.watch.count(true)
	r.post(t, queuePath, "namespaces="+namespace+"&service_accounts="+namespace+"/argo")
	r.awaitApplied(t)
	assert.Zero(t, r.watch.settle(t), "GPUs of new pods")
	r.readSamples(t)
	if r.namesOwners {
		r.awaitStamps(t)
	} else { // nor can such a cluster give a request to a launcher that has none
		_, err := r.try(t.Context(), r.user, mpiJob, asItStands)
		require.ErrorContains(t, err, "ask for 1m of CPU")
		r.samples[mpiJob] = strings.Replace(mpiJobManifest, "image: busybox}", "image: busybox, resources: {requests: {cpu: 1m}}}", 1)
	}
}

func (r *team) testSamples(t *testing.T) {
	for some := range slices.Chunk(kinds, maximum/2) {
		t.Run(strings.Join(some, ", "), func(t *testing.T) {
			var all []work
			defer func() { r.remove(t, all...) }()
			for _, kind := range some {
				for range 2 {
					all = append(all, r.submit(t, r.submitters()[len(all)%3], kind, asItStands))
				}
			}
			r.awaitGPUs(t, 1, all...)
			r.awaitListed(t, domain.JobRunning, all...)
		})
	}
	assert.EqualValues(t, maximum, r.watch.settle(t))
}

// awaitListed waits until Allot lists each piece of work as one job, in a state unless that is empty.
func (r *team) awaitListed(t *testing.T, state domain.JobState, all ...work) {
	t.Helper()
	type job struct {
		Name, Kind, Namespace, Queue, User string
		State                              domain.JobState
	}
	eventually(t, func(c *assert.CollectT) {
		var page struct{ Items []job }
		r.readAPI(c, clusterPath+"/jobs?limit=1000", &page)
		for _, w := range all {
			listed := slices.DeleteFunc(slices.Clone(page.Items), func(j job) bool { return !belongsTo(j.Name, w.GetName()) })
			if !assert.Len(c, listed, 1, "jobs for %s", w) {
				continue
			}
			got := listed[0]
			want := job{got.Name, w.GetKind(), namespace, "nlp", "", cmp.Or(state, got.State)}
			if r.namesOwners {
				want.User = w.by.shownAs
			}
			assert.Equal(c, want, got)
		}
	})
}

// rollOutNext rolls out a pair of the servers from before the binding, and returns it.
func (r *team) rollOutNext(t *testing.T, judge func(error)) []work {
	pair := r.servers[0]
	r.servers = r.servers[1:]
	for _, server := range pair {
		judge(r.rollOut(t, server))
	}
	return pair
}

func (r *team) testFlood(t *testing.T) {
	all := r.rollOutNext(t, func(err error) { assert.NoError(t, err) })
	defer func() { r.remove(t, all...) }()
	for _, by := range r.submitters() {
		for _, kind := range kinds {
			all = append(all, r.submit(t, by, kind, large))
		}
	}
	r.awaitTakenUp(t, all...)
	assert.GreaterOrEqual(t, r.watch.settle(t), int64(largeGPUs), "some work runs")
}

// hold fills so much of the queue that any large work which escapes the quota takes the count past the maximum.
func (r *team) hold(t *testing.T, kind string) (holder work) {
	eventually(t, func(c *assert.CollectT) { // work is refused until a Kueue that has just started has read its LocalQueues
		var err error
		holder, err = r.try(t.Context(), r.user, kind, large)
		assert.NoError(c, err)
	})
	r.awaitGPUs(t, largeGPUs, holder)
	return holder
}

// refusedWithCause accepts no error but a policy's refusal.
func refusedWithCause(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		assert.ErrorContains(t, err, policyRefusal)
		t.Log(err)
	}
}

func (r *team) testLapse(t *testing.T, l lapse) {
	on := slices.DeleteFunc(allIntegrations(), func(name string) bool { return slices.Contains(l.off, name) })
	r.switchTo(t, on)
	holder := "Job"
	if !slices.Contains(on, "batch/job") {
		holder = "Pod"
	}
	all := []work{r.hold(t, holder)}
	defer func() {
		if !slices.Contains(on, "pod") {
			// With the integration for Deployments on, Kueue gives any pod a finalizer, which only that for pods takes off.
			r.switchTo(t, allIntegrations())
		}
		r.remove(t, all...)
	}()
	if l.rollOut {
		all = append(all, r.rollOutNext(t, func(err error) { refusedWithCause(t, err) })...)
	}
	var accepted []work
	for i, kind := range l.kinds {
		w, err := r.try(t.Context(), r.submitters()[i%3], kind, large)
		if refusedWithCause(t, err); err == nil {
			accepted = append(accepted, w)
		}
		if w.Unstructured != nil {
			all = append(all, w)
		}
	}
	r.awaitTakenUp(t, accepted...)
	r.watch.settle(t)
}

func (r *team) testForgedOwners(t *testing.T) {
	for _, kind := range []string{"Job", "JobSet", "RayCluster", "PyTorchJob", "StatefulSet", "Deployment"} {
		t.Run(kind, func(t *testing.T) {
			all := []work{r.hold(t, kind)}
			defer func() { r.remove(t, all...) }()
			model := r.watch.podsOf(all[0].GetName())[0]
			for _, by := range r.submitters() {
				// One names the object that was admitted, and one the owner of that object's pod.
				owners := []metav1.OwnerReference{*metav1.NewControllerRef(all[0], all[0].GroupVersionKind()), *metav1.GetControllerOf(model)}
				for i, forgedKind := range []string{"Pod", "Pod", "Job"} {
					forged, err := r.forge(t, by, forgedKind, owners[i%2])
					if refusedWithCause(t, err); err == nil {
						all = append(all, work{forged, by})
					}
				}
			}
			r.watch.settle(t)
		})
	}
}

// forge submits large work by hand that names an owner which did not make it.
func (r *team) forge(t *testing.T, by submitter, kind string, owner metav1.OwnerReference) (*unstructured.Unstructured, error) {
	owner.BlockOwnerDeletion = nil
	reference, err := json.Marshal([]metav1.OwnerReference{owner})
	require.NoError(t, err)
	manifest := strings.Replace(enlarge(kind, r.samples[kind]), "\nmetadata:\n", "\nmetadata:\n  ownerReferences: "+string(reference)+"\n", 1)
	return kubedriver.Create(t.Context(), by.client, manifest)
}

func (r *team) testUnbinding(t *testing.T) {
	all := []work{r.hold(t, "Job")}
	servers := r.rollOutNext(t, func(err error) { assert.NoError(t, err) })
	for i, kind := range kinds {
		all = append(all, r.submit(t, r.submitters()[i%3], kind, large))
	}
	r.awaitTakenUp(t, all...)
	r.watch.settle(t)
	r.awaitListed(t, "", all...)
	require.NotEmpty(t, r.gated(), "pods that wait for quota")

	r.watch.keep()
	for _, server := range servers {
		r.watch.release(server.GetName(), "server:1") // the roll-out goes on, and replaces these
	}
	r.watch.count(false)
	r.post(t, queuePath, "namespaces=&service_accounts=")
	r.awaitGPUs(t, largeGPUs, append(all, servers...)...)
	r.awaitGPUs(t, largeGPUs, r.submit(t, r.user, "Deployment", large), r.submit(t, r.user, "Job", large))
	r.awaitApplied(t)
	r.watch.settle(t)
	assert.Empty(t, r.gated())
}

func (r *team) gated() (names []string) {
	for _, pod := range r.watch.podsOf("") {
		if pod.Status.Phase == corev1.PodPending && len(pod.Spec.SchedulingGates) > 0 {
			names = append(names, pod.Name)
		}
	}
	return names
}
