package kueue

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	jobSet = `
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: training, labels: {kueue.x-k8s.io/queue-name: a}}
spec:
  replicatedJobs:`
	replicatedJob = `
    - name: %s
      template:
        spec:
          parallelism: %[2]d
          completions: %[2]d
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: busybox, resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 1}}}]`
)

// The first pool has room for the master alone, which is where Kueue puts it.
func TestAMasterAndItsWorkersGetOnePool(t *testing.T) {
	t.Parallel()
	r := newRig(t, conformance.GPUNode("east-1", nil), conformance.GPUNode("west-1", nil))
	require.NoError(t, r.StartOperators(t.Context(), controlplane.JobSet))
	require.NoError(t, r.Start(t.Context(), "", append([]string{"batch/job"}, controlplane.JobSet.Integrations...)...))
	r.connect(t)
	t.Cleanup(r.disconnect)
	r.propose(withPools(nil, queues{"a": onlyIn(domain.Allocations{"east": {Max: gpus(2)}, "west": {}}, "east", "west")}))
	r.awaitSettled(t)

	namespace := "--namespace=" + owned.Namespace(ann)
	r.kubectl(t, jobSet+fmt.Sprintf(replicatedJob, "master", 1)+fmt.Sprintf(replicatedJob, "workers", 4), "create", namespace, "--filename", "-")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		nodes, err := r.Kubectl(t.Context(), nil, "get", "pods", namespace, "--field-selector=status.phase=Running", "-o", "jsonpath={..nodeName}")
		require.NoError(c, err)
		r.mu.Lock()
		defer r.mu.Unlock()
		assert.Equal(c, strings.Fields(strings.Repeat("west-1 ", 5)), strings.Fields(nodes), "%+v, %+v", r.report, r.state.Jobs)
	}, conformance.Timeout, 10*conformance.Tick)
	assert.Contains(t, r.kubectl(t, "", "get", "workloads", namespace, "-o", "jsonpath={..annotations}"), "one-pool", "Kueue alone would have split it")
	assert.Contains(t, r.awaitEviction(t).Reason, "cards of several pools")
}
