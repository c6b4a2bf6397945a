//go:build yunikorn

package yunikorn

import (
	"context"
	"flag"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/process"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

var binary = flag.String("scheduler", "", "the absolute path of YuniKorn's scheduler, as built from pkg/cmd/shim of yunikorn-k8shim")

const (
	// restURL has the port that YuniKorn always takes, so these tests cannot run in parallel.
	restURL      = "http://127.0.0.1:" + yunikorn.ServicePort
	partitionURL = restURL + "/ws/v1/partition/default"

	closedFile = "partitions: [{name: default, queues: [{name: root}]}]"
)

// direct leads Allot straight to YuniKorn, since no Service may have an address on loopback.
var direct = domain.SchedulerSettings{URL: restURL}

// liveRig is a rig on which YuniKorn runs.
type liveRig struct {
	*rig
	scheduler *process.Process
}

// newLiveRig starts YuniKorn with a file that has no queues, and in which nobody may submit.
func newLiveRig(t *testing.T) *liveRig {
	t.Helper()
	require.NotEmpty(t, *binary, "name YuniKorn's binary with -scheduler")
	r := &liveRig{rig: newRig(t, controlplane.New(t))}
	r.Form.Set("scheduler_url", restURL)
	r.reset(t, closedFile)
	r.startYuniKorn(t)
	t.Cleanup(func() {
		if r.scheduler.Kill(); t.Failed() {
			t.Logf("The end of YuniKorn's log:\n%s", r.scheduler.LogTail())
		}
	})
	return r
}

func (r *liveRig) startYuniKorn(t *testing.T) {
	t.Helper()
	listener, err := net.Listen("tcp", ":"+yunikorn.ServicePort)
	require.NoError(t, err, "YuniKorn's port must be free, or the tests would talk to another program")
	require.NoError(t, listener.Close())

	cmd := exec.Command(*binary)
	// With reservations, a minimum is not always taken back. The manual says so.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+r.KubeconfigPath(), "NAMESPACE="+namespace, "DISABLE_RESERVATION=true")
	r.scheduler, err = process.Start(cmd, r.Dir)
	require.NoError(t, err)
	require.NoError(t, r.scheduler.WaitReady(t.Context(), http.DefaultClient, partitionURL+"/queues"))
}

func (r *rig) reset(t *testing.T, queues string) {
	t.Helper()
	require.NoError(t, r.put(t.Context(), yunikorn.ConfigMapName, map[string]string{yunikorn.ConfigKey: queues}))
}

// ask reads a path below YuniKorn's partition.
func ask(ctx context.Context, path string) (answer string, found bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, partitionURL+path, nil)
	if err != nil {
		return "", false, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", false, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), response.StatusCode == http.StatusOK, err
}
