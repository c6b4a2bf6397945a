package faults

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
)

// Either twin may use all that their tenant may, so only the sum over its Cohort and both ClusterQueues stops them.
var twinsPlan = [][2]string{
	{"/users", "username=ann&password=long+enough&role=user"},
	{clusterPath + "/tenants", "name=twins&parent=root&pool=default"},
	{clusterPath + "/pools/default/tenants/twins", "max.gpu=4"},
	{clusterPath + "/queues", "name=left&tenant=twins&" + roomy},
	{clusterPath + "/queues", "name=right&tenant=twins&" + roomy},
	{clusterPath + "/queues", "name=other&" + roomy},
	{clusterPath + "/tenants", "name=north&parent=root&pool=default"},
	{clusterPath + "/tenants", "name=south&parent=root&pool=default"},
	{clusterPath + "/pools/default/tenants/north", "max.gpu=4"},
	{clusterPath + "/pools/default/tenants/south", "max.gpu=4"},
	{clusterPath + "/queues", "name=one&tenant=north&" + roomy},
	{clusterPath + "/queues", "name=two&tenant=south&" + roomy},
	{clusterPath + "/enforcement", "enforce=on"},
}

// lateness is long enough for Kueue to retry a waiting job, and well within Allot's timeout.
const lateness = 3 * time.Second

// TestLateKueue moves quota while Kueue hears of one half of the move well after the other.
func TestLateKueue(t *testing.T) {
	cp := controlplane.New(t)
	kueue := startKueueBehindProxy(t, cp)
	require.NoError(t, kubedriver.RunPods(t.Context(), cp))
	l := emptyLab(t, cp)
	l.postAll(t, twinsPlan)
	eventually(t, func(c *assert.CollectT) {
		status, _ := statusOf(c, l.admin, "right")
		assert.Equal(c, domain.StatusApplied, status)
	})

	submit := func(t *testing.T) {
		l.jobs.OnStart(t, func(running []conformance.Job) { assert.Len(t, running, 1, "only one twin fits the maximum") })
		for _, queue := range []string{"left", "right"} {
			l.jobs.Submit(t, 1, jobOf(queue, 3))
		}
	}
	bothHave := func(t *testing.T, gpus int) {
		l.quotas.await(t, "queue-left", gpus)
		l.quotas.await(t, "queue-right", gpus)
	}
	oneRuns := func(t *testing.T) {
		bothHave(t, 2)
		l.jobs.Settles(t, conformance.ByUser, conformance.Counts{"ann": 1})
	}
	empty := func(t *testing.T) {
		l.jobs.Clear(t)
		l.quotas.await(t, "tenant-root", clusterGPUs)
	}
	// deafen keeps a resource from Kueue from the moment at which Allot first changes it.
	deafen := func(t *testing.T, resource string, moveQuota func(*testing.T)) (mend func()) {
		mends := make(chan func(), 1)
		begin := sync.OnceFunc(func() { mends <- kueue.delayWatch(t, resource) })
		l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if isRealPatch(r) && strings.Contains(r.URL.Path, "/"+resource+"/") && !strings.Contains(r.URL.Path, "allot-probe") {
				begin()
			}
			apiServer.ServeHTTP(w, r)
		})
		moveQuota(t)
		eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, mends) })
		return <-mends
	}

	t.Run("a Cohort falls and ClusterQueues rise, past Allot's patience and a restart", func(t *testing.T) {
		mend := deafen(t, cohorts, submit)
		l.says(t, "/enforcement", "it waits for Kueue")
		l.server.Kill()
		require.NoError(t, l.server.Restart(t.Context()))
		eventually(t, func(c *assert.CollectT) { assert.True(c, syncs(c, l.server)) })
		l.jobs.Settles(t, conformance.ByUser, conformance.Counts{"ann": 1})
		now, _ := l.quotas.replay()
		assert.Zero(t, now["queue-left"]+now["queue-right"])
		mend()
		oneRuns(t)
	})
	t.Run("ClusterQueues fall and a Cohort rises", func(t *testing.T) {
		time.AfterFunc(lateness, deafen(t, clusterQueues, l.jobs.Clear))
		bothHave(t, 0)
		submit(t)
		oneRuns(t)
	})
	t.Run("one rise is late, and no more is evicted for the other", func(t *testing.T) {
		empty(t)
		l.server.Kill() // so that both queues get their shares in one move
		l.jobs.Submit(t, 4, jobOf("other", 4))
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, conformance.Counts{"other": 4}, l.jobs.Running(conformance.ByQueue))
		})
		l.jobs.Submit(t, 1, jobOf("left", 4))
		_, before := l.jobs.Totals()
		delay := sync.OnceFunc(func() { time.Sleep(lateness) })
		l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if isRealPatch(r) && strings.HasSuffix(r.URL.Path, "allot-queue-other") {
				delay()
			}
			apiServer.ServeHTTP(w, r)
		})
		require.NoError(t, l.server.Restart(t.Context()))
		l.jobs.Settles(t, conformance.ByQueue, conformance.Counts{"other": 3, "left": 1})
		_, after := l.jobs.Totals()
		assert.Equal(t, 1, after-before, "evictions")
	})
	t.Run("a refused write costs no more jobs their place than are needed", func(t *testing.T) {
		empty(t)
		l.jobs.Submit(t, clusterGPUs, jobOf("other", 1))
		l.quotas.await(t, "queue-other", clusterGPUs)
		l.jobs.Settles(t, conformance.ByQueue, conformance.Counts{"other": clusterGPUs})
		_, before := l.jobs.Totals()
		refuse := func(queue string) (mend func()) {
			return l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
				if r.Method != http.MethodPatch || !strings.HasSuffix(r.URL.Path, "allot-queue-"+queue) {
					apiServer.ServeHTTP(w, r)
					return
				}
				answer(w, http.StatusForbidden, metav1.StatusReasonForbidden, queue+" is frozen")
			})
		}
		refuse("other")
		l.jobs.Submit(t, 1, jobOf("left", 4))
		l.says(t, "/queues/left", "other is frozen")
		l.quotas.await(t, "queue-other", clusterGPUs)

		mend := refuse("left")
		l.quotas.await(t, "tenant-root", 4)
		l.jobs.Submit(t, 1, jobOf("one", 1))
		l.jobs.Settles(t, conformance.ByQueue, conformance.Counts{"other": clusterGPUs - 1, "one": 1})
		_, after := l.jobs.Totals()
		assert.Equal(t, 1, after-before, "evictions")

		mend()
		l.jobs.Settles(t, conformance.ByQueue, conformance.Counts{"other": clusterGPUs - 5, "one": 1, "left": 1})
	})
	t.Run("two queues swap tenants", func(t *testing.T) {
		empty(t)
		_, before := l.jobs.Totals()
		for _, queue := range []string{"one", "two"} {
			l.jobs.Submit(t, 2, jobOf(queue, 3))
			l.quotas.await(t, "queue-"+queue, 3)
		}
		// Allot cannot read either queue until it has both changes.
		mend := l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if !strings.Contains(r.URL.Path, "/"+clusterQueues+"/") {
				apiServer.ServeHTTP(w, r)
				return
			}
			answer(w, http.StatusInternalServerError, metav1.StatusReasonInternalError, "etcdserver: leader changed")
		})
		l.postAll(t, [][2]string{{clusterPath + "/queues/one", "name=one&tenant=south&" + roomy}, {clusterPath + "/queues/two", "name=two&tenant=north&" + roomy}})
		l.says(t, "/queues/two", "leader changed")
		mend()
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, "allot-tenant-south allot-tenant-north",
				l.kubectl(t, "get", "clusterqueue", "allot-queue-one", "allot-queue-two", "-o", "jsonpath={.items[*].spec.cohortName}"))
		})
		l.jobs.Settles(t, conformance.ByQueue, conformance.Counts{"one": 1, "two": 1})
		_, after := l.jobs.Totals()
		assert.Equal(t, before, after, "evictions")
	})
	t.Run("Kueue cannot be asked", func(t *testing.T) {
		empty(t)
		mend := l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
			if !strings.HasSuffix(r.URL.Path, "/status") {
				apiServer.ServeHTTP(w, r)
				return
			}
			answer(w, http.StatusForbidden, metav1.StatusReasonForbidden, "cannot patch cohorts/status")
		})
		l.postAll(t, [][2]string{
			{clusterPath + "/pools/default/tenants/twins", "min.gpu=2&max.gpu=4"},
			{clusterPath + "/pools/default/queues/left", "min.gpu=2"},
		})
		l.says(t, "/queues/left", "cannot patch cohorts/status")
		now, _ := l.quotas.replay()
		assert.Zero(t, now["queue-left"])

		parentOfRight := func() string {
			return l.kubectl(t, "get", "clusterqueue", "allot-queue-right", "-o", "jsonpath={.spec.cohortName}")
		}
		require.NoError(t, post(t.Context(), l.admin, clusterPath+"/queues/right", "name=right&tenant=root&"+roomy))
		l.says(t, "/queues/right", "it cannot move")
		assert.Equal(t, "allot-tenant-twins", parentOfRight())

		mend()
		l.quotas.await(t, "queue-left", 2)
		assert.Equal(t, "allot-tenant-root", parentOfRight())
	})

	l.quotas.neverExceeded(t)
	for _, tenant := range []string{"twins", "north", "south"} {
		assert.EqualValues(t, 4, l.quotas.highestCeiling("tenant-"+tenant), tenant)
	}
}

func isRealPatch(r *http.Request) bool {
	return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun")
}

func jobOf(queue string, gpus int) conformance.Job {
	job := conformance.GPUJob(queue, "ann")
	job.Pods = gpus
	return job
}

func startKueueBehindProxy(t *testing.T, cp *controlplane.ControlPlane) *proxy {
	t.Helper()
	for _, command := range []string{
		"create serviceaccount kueue --namespace default",
		"create clusterrolebinding kueue --clusterrole cluster-admin --serviceaccount default:kueue",
	} {
		_, err := cp.Kubectl(t.Context(), nil, strings.Fields(command)...)
		require.NoError(t, err)
	}
	account, err := cp.ServiceAccount(t.Context(), "default", "kueue")
	require.NoError(t, err)
	p := newProxy(t, cp.Config)
	require.NoError(t, cp.StartKueueAs(t.Context(), p.before(account), ""))
	return p
}
