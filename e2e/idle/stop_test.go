package idle

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/browsertest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

const (
	lab       = "/clusters/lab"
	member    = "ann"
	protected = ".protected"
)

// The queue and the job that is stopped have long names, for their pages' sake.
var (
	queue     = "notebooks-" + strings.Repeat("q", 53-len(protected))
	forgotten = "forgotten-" + strings.Repeat("j", 53)
)

// rig is a real Kueue whose one node has a played dcgm-exporter, and an Allot that enforces one queue there.
type rig struct {
	kubedriver.Kueue
	t      *testing.T
	server *allottest.Server
	admin  *allottest.Client
	// awake has the job "sleeper" use its card.
	awake atomic.Bool

	mu sync.Mutex
	// told has the types of the webhook's messages, by job.
	told map[string][]string
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, server: allottest.New(t, "--card-interval=1s"), told: map[string][]string{}}
	r.Kueue = kubedriver.Kueue{Cluster: kubedriver.New(t, controlplane.New(t), kueue.Kind, "deploy/rbac.yaml")}
	require.NoError(t, r.Start(t.Context(), ""))
	require.NoError(t, r.AddNodes(t.Context(), []conformance.Node{conformance.GPUNode("gpu-1", nil)}))
	require.NoError(t, kubedriver.ServeLogs(t.Context(), r.Client))
	var err error
	r.admin, err = r.server.Admin(t.Context())
	require.NoError(t, err)
	require.NoError(t, r.Connect(t.Context(), r.admin, "lab"))
	r.awaitText(lab+"/nodes", "gpu-1")

	receiver := httptest.NewServer(http.HandlerFunc(r.receive))
	t.Cleanup(receiver.Close)
	var created *allottest.StatusError
	hook := url.Values{"name": {"chat"}, "url": {receiver.URL}, "events": {"idle.notice", "idle.cancelled", "idle.stopped"}}
	require.ErrorAs(t, r.admin.Post(t.Context(), "/webhooks", hook), &created)
	require.Equal(t, http.StatusCreated, created.Status, created.Text)
	r.post("/users", "role=user&username="+member+"&password="+allottest.AdminPassword)
	r.post(lab+"/queues", "cpu=80&memory=640&gpu=8&users="+member+"&name="+queue)
	r.post(lab+"/pools/default/queues/"+queue, "min.gpu=8&min.cpu=40&min.memory=100")
	r.post(lab+"/enforcement", "enforce=on")
	return r
}

func (r *rig) receive(_ http.ResponseWriter, request *http.Request) {
	var message struct {
		Type string
		Data struct{ Name string }
	}
	assert.NoError(r.t, json.NewDecoder(request.Body).Decode(&message))
	r.mu.Lock()
	defer r.mu.Unlock()
	r.told[message.Data.Name] = append(r.told[message.Data.Name], message.Type)
}

func (r *rig) toldOf(job string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.told[job])
}

func (r *rig) post(path, fields string) {
	r.t.Helper()
	form, err := url.ParseQuery(fields)
	require.NoError(r.t, err)
	require.NoError(r.t, r.admin.Post(r.t.Context(), path, form))
}

func (r *rig) eventually(check func(c *assert.CollectT)) {
	r.t.Helper()
	require.EventuallyWithT(r.t, check, 2*time.Minute, 250*time.Millisecond)
}

func (r *rig) awaitText(path, text string) {
	r.t.Helper()
	r.eventually(func(c *assert.CollectT) {
		page, err := r.admin.Page(r.t.Context(), path)
		require.NoError(c, err)
		assert.Contains(c, strings.Join(strings.Fields(page.Find("main").Text()), " "), text)
	})
}

// awaitLast waits for the webhook's latest word on a job.
func (r *rig) awaitLast(job, topic string) {
	r.t.Helper()
	r.eventually(func(c *assert.CollectT) {
		told := r.toldOf(job)
		require.NotEmpty(c, told)
		assert.Equal(c, topic, told[len(told)-1])
	})
}

func (r *rig) runningPods() (pods []corev1.Pod) {
	list, err := r.Client.CoreV1().Pods("").List(r.t.Context(), metav1.ListOptions{FieldSelector: "status.phase=Running"})
	if err != nil {
		return nil
	}
	return list.Items
}

// run submits jobs, and returns the metrics of their cards. One of the cards of the job "half-seen" has none.
func (r *rig) run(jobs ...conformance.Job) (metrics func() string) {
	var pods []corev1.Pod
	var wanted int
	for _, job := range jobs {
		wanted += job.Pods
		r.eventually(func(c *assert.CollectT) { assert.NoError(c, r.Submit(r.t.Context(), job)) }) // once the plan is applied
	}
	r.eventually(func(c *assert.CollectT) {
		pods = r.runningPods()
		assert.Len(c, pods, wanted)
	})
	unseen := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[batchv1.JobNameLabel] == "half-seen" })
	return func() (lines string) {
		for card, pod := range pods {
			var percent float64
			if job := pod.Labels[batchv1.JobNameLabel]; job == "busy" || job == "sleeper" && r.awake.Load() {
				percent = 87
			}
			if card != unseen {
				lines += dcgm("DEV_GPU_UTIL", card, percent, `hostname="gpu-1",`+podLabels(pod.Namespace, pod.Name))
			}
		}
		return lines
	}
}

func job(name string, pods int, lane string) conformance.Job {
	job := conformance.GPUJob(queue+lane, member)
	job.Name, job.Pods = name, pods
	return job
}

func check(b *browsertest.Browser, name string) {
	for i, screen := range []browsertest.Screen{browsertest.Phone, browsertest.Dark, browsertest.Light} {
		b.Use(screen)
		b.CheckAccessibility()
		b.CheckWidth()
		b.Screenshot(fmt.Sprint("idle-", name, []string{"-phone", "-dark", ""}[i]))
	}
}

func TestOnlyAJobKnownToBeIdleIsStopped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	metrics := r.run(job(forgotten, 2, ""), job("sleeper", 1, ""), job("busy", 1, ""), job("half-seen", 2, ""), job("kept", 1, protected))
	p := startPrometheus(t, exporter{labels: serviceMonitor, metrics: metrics})

	b := browsertest.New(t, r.server.URL, browsertest.WithJavaScript)
	b.SignIn(allottest.AdminName, allottest.AdminPassword)
	b.Open(lab + "/idle-cards")
	b.Click("Add Prometheus")
	b.Fill("Address", p.url)
	b.Tick("User name and password")
	b.Fill("User name", prometheusUser)
	b.Fill("Token or password", "wrong")
	b.Fill("CA certificate", p.ca)
	b.Click("OK")
	b.WaitForText("It answered 401")
	b.Fill("Token or password", prometheusPassword)
	b.Submit()
	r.awaitText(lab+"/prometheus", "All cards were found of 4 of 5 jobs")
	b.Reload()
	check(b, "prometheus")

	// The grace is long while the pages are looked at.
	b.Open(lab + "/queues/" + queue + "/edit")
	b.Fill("Idle time", "3s")
	b.Fill("Grace", "1h")
	b.Screenshot("idle-queue-form")
	b.Submit()
	r.awaitLast(forgotten, "idle.notice")
	r.awaitLast("sleeper", "idle.notice")
	r.awake.Store(true)
	r.awaitLast("sleeper", "idle.cancelled")
	for name, path := range map[string]string{"waste": "/idle-cards", "node": "/nodes/gpu-1", "queue": "/queues/" + queue} {
		b.Open(lab + path)
		check(b, name)
	}
	own := browsertest.New(t, r.server.URL, browsertest.WithJavaScript)
	own.SignIn(member, allottest.AdminPassword)
	own.WaitForText("Allot will stop " + forgotten)
	check(own, "my-jobs")
	own.Click(forgotten)
	own.WaitForText("Allot will stop this job")
	check(own, "job")
	record := own.Address()
	own.Open("/my/jobs") // the job's page would go on asking for its log

	// Without Prometheus the notice goes, and the next has all of its new grace.
	p.Kill()
	r.awaitLast(forgotten, "idle.cancelled")
	r.awaitText(lab, "Prometheus does not tell what the cards do.")
	r.post(lab+"/queues/"+queue, "idle_grace=3s")
	p.start(t)
	r.awaitLast(forgotten, "idle.stopped")
	r.eventually(func(c *assert.CollectT) {
		var left []string
		for _, pod := range r.runningPods() {
			left = append(left, pod.Labels[batchv1.JobNameLabel])
		}
		assert.Equal(c, []string{"busy", "half-seen", "kept", "sleeper"}, domain.SortedSet(left))
	})
	r.awaitText(record, "It was stopped. Allot stopped it after a notice, since its cards had been idle for")
	r.awaitText("/audit", "Stopped idle job "+forgotten)
	for _, spared := range []string{"busy", "half-seen", "kept"} {
		assert.Empty(t, r.toldOf(spared), spared)
	}
}
