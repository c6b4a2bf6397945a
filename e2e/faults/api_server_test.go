package faults

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/repo"
)

// outlast saves a change during a fault, which the console has to name. The change must arrive once the fault is mended.
func (l *lab) outlast(t *testing.T, symptom string, mend func()) {
	t.Helper()
	l.says(t, "", symptom)
	require.NoError(t, l.saves.post(t.Context(), l.admin, high))
	status, alarms := statusOf(t, l.admin, "seesaw")
	assert.NotEqual(t, domain.StatusApplied, status)
	assert.Contains(t, alarms, "Allot cannot read this cluster.")
	l.says(t, "/nodes", "gpu-2")
	l.says(t, "/jobs", l.waiting.Name)
	mend()
	l.recovers(t, l.admin, high)
}

func (l *lab) stallAPIServer(t *testing.T) {
	l.outlast(t, "does not answer in time", l.proxy.stall(t, passOn))
}

func (l *lab) throttle(t *testing.T) {
	l.outlast(t, "is overloaded", l.proxy.Inject(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "1")
		answer(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, "Too many requests, please try again later.")
	}))
}

// refuseHalf fails the read or the write of the object that is to give GPUs up. The other must not get them meanwhile.
func (l *lab) refuseHalf(t *testing.T) {
	for _, method := range []string{http.MethodPatch, http.MethodGet} {
		for _, move := range []struct {
			giver   string
			minimum int
		}{{"allot-tenant-research", high}, {"allot-queue-seesaw", low}} {
			mend := l.proxy.Inject(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
				if r.Method != method || !strings.HasSuffix(r.URL.Path, move.giver) {
					apiServer.ServeHTTP(w, r)
					return
				}
				answer(w, http.StatusInternalServerError, metav1.StatusReasonInternalError, "etcdserver: leader changed")
			})
			require.NoError(t, l.saves.post(t.Context(), l.admin, move.minimum))
			l.says(t, "/queues/seesaw", "etcdserver: leader changed")
			mend()
			l.recovers(t, l.admin, move.minimum)
		}
	}
}

// delayWatch undoes a change that Allot has yet to hear of, so its copy of the queue looks right and is not.
func (l *lab) delayWatch(t *testing.T) {
	defer l.proxy.delayWatch(t, clusterQueues)()
	l.enforce(t, l.admin, high)
	l.enforce(t, l.admin, low)
}

// expireWatches changes the cluster while Allot has no watch. Each then resumes from a version that the API server has dropped.
func (l *lab) expireWatches(t *testing.T) {
	var resumed sync.Map
	var expired atomic.Int32
	mend := l.proxy.stall(t, func(w http.ResponseWriter, r *http.Request, apiServer http.Handler) {
		if query := r.URL.Query(); isWatch(r) && !query.Has("sendInitialEvents") {
			if _, again := resumed.LoadOrStore(r.URL.Path+query.Get("labelSelector"), nil); !again {
				expired.Add(1)
				query.Set("resourceVersion", "1")
				r.URL.RawQuery = query.Encode()
			}
		}
		apiServer.ServeHTTP(w, r)
	})
	l.proxy.endWatches()
	l.kubectl(t, "label", "node", "gpu-1", "rack=missed-it")
	l.kubectl(t, "patch", "clusterqueue", "allot-queue-east", "--type", "merge", "--patch", `{"spec":{"queueingStrategy":"StrictFIFO"}}`)
	mend()

	l.says(t, "/nodes/gpu-1", "missed-it")
	l.says(t, "/enforcement", "spec.queueingStrategy was changed")
	assert.Equal(t, "BestEffortFIFO", l.kubectl(t, "get", "clusterqueue", "allot-queue-east", "--output", "jsonpath={.spec.queueingStrategy}"))
	assert.Positive(t, expired.Load())
}

func (l *lab) revokeRights(t *testing.T) {
	l.kubectl(t, "delete", "clusterrolebinding", "allot")
	l.outlast(t, "does not let these credentials", func() { l.kubectl(t, "apply", "--validate=false", "--filename", repo.Path("deploy/rbac.yaml")) })
}

// deleteAccount is the one fault that needs an admin, since the token is void for good.
func (l *lab) deleteAccount(t *testing.T) {
	l.kubectl(t, "delete", "serviceaccount", "allot", "--namespace", "allot-system")
	l.outlast(t, "refuses the credentials", func() {
		account, err := l.cluster.AllotAccount(t.Context())
		require.NoError(t, err)
		kubeconfig, err := controlplane.Kubeconfig(l.proxy.before(account))
		require.NoError(t, err)
		require.NoError(t, l.admin.Upload(t.Context(), clusterPath+"/settings", "kubeconfig", kubeconfig, nil))
		require.NoError(t, post(t.Context(), l.admin, clusterPath+"/enforcement", "enforce=on"))
	})
}
