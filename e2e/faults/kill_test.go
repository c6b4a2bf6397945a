package faults

import (
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
)

// killAllot has saves in flight at every kill. Every other one is timed to a write of an apply.
func (l *lab) killAllot(t *testing.T) {
	before := l.saves.count()
	for i := range 100 {
		mend := func() {}
		var due <-chan struct{}
		switch nth := 1 + i/2%3; i % 4 {
		case 1:
			due, mend = l.proxy.HoldWrite(t, nth)
		case 3:
			due, mend = l.proxy.LoseWrite(t, nth)
		}
		stop := l.saves.keepPosting(t, l.admin)
		if due == nil {
			time.Sleep(time.Duration(i) * 200 * time.Microsecond)
		} else {
			awaitHeld(t, due)
		}
		l.server.Kill()
		stop()
		mend()
		require.NoError(t, l.server.Restart(t.Context()))
	}
	t.Logf("%d saves were acknowledged.", l.saves.count()-before)
}

func awaitHeld(t *testing.T, held <-chan struct{}) {
	t.Helper()
	select {
	case <-held:
	case <-time.After(timeout):
		require.FailNow(t, "the write never came")
	}
}

// syncs reports whether a server says that it is the one that syncs the cluster.
func syncs(t require.TestingT, server *allottest.Server) bool {
	request, err := http.NewRequest(http.MethodGet, server.URL+"/metrics", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+metricsToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode)
	return strings.Contains(string(metrics), `allot_cluster_syncing{cluster="lab"} 1`)
}

// standby starts a second replica, which leaves the cluster to the first.
func (l *lab) standby(t *testing.T) *allottest.Server {
	t.Helper()
	second := l.serve(t)
	l.enforce(t, l.admin.At(second), high)
	require.True(t, syncs(t, l.server))
	require.False(t, syncs(t, second))
	return second
}

func (l *lab) killReplica(t *testing.T) {
	second := l.standby(t)
	held, mend := l.proxy.LoseWrite(t, 2)
	require.NoError(t, l.saves.post(t.Context(), l.admin, low))
	awaitHeld(t, held)
	l.server.Kill()
	mend()
	l.recovers(t, l.admin.At(second), low)
	assert.True(t, syncs(t, second))

	require.NoError(t, l.server.Restart(t.Context()))
	l.enforce(t, l.admin, high)
	assert.False(t, syncs(t, l.server))
	second.Stop()
}

// freezeReplica is a machine that is lost: it closes no connection, and it holds both the lease and the plan's lock.
func (l *lab) freezeReplica(t *testing.T) {
	second := l.standby(t)
	lock, err := l.connect(t).Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "SELECT FROM clusters FOR UPDATE")
	require.NoError(t, err)
	unanswered := make(chan error, 1)
	go func() { unanswered <- l.saves.post(t.Context(), l.admin, high) }()
	eventually(t, func(c *assert.CollectT) {
		var waiting bool
		require.NoError(c, lock.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)").Scan(&waiting))
		assert.True(c, waiting)
	})
	require.NoError(t, l.server.Signal(syscall.SIGSTOP))
	thaw := func() { assert.NoError(t, l.server.Signal(syscall.SIGCONT)) }
	t.Cleanup(thaw)
	require.NoError(t, lock.Rollback(t.Context()))

	l.enforce(t, l.admin.At(second), low)
	assert.True(t, syncs(t, second))

	thaw()
	<-unanswered // isUnharmed holds it to its answer
	eventually(t, func(c *assert.CollectT) { assert.False(c, syncs(c, l.server)) })
	l.enforce(t, l.admin, high)
	second.Stop()
}
