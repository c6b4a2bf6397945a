package volcano

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestSampleJob(t *testing.T) {
	state := newState(domain.Plan{Queues: queues{"whole": queueIn("east", domain.Allocation{}), "part": queueIn("shared", domain.Allocation{})}})
	for queue, lines := range map[string][]string{
		"whole": {"queue: allot-queue-whole--east", `nvidia.com/gpu: "1"`},
		"part":  {"queue: allot-queue-part--shared", `volcano.sh/vgpu-number: "1"`, `volcano.sh/vgpu-memory: "256"`},
	} {
		job, err := Dialect{}.SampleJob(state, queue, "ann")
		require.NoError(t, err)
		for _, line := range lines {
			assert.Contains(t, job, line)
		}
	}
	_, err := Dialect{}.SampleJob(state, "whole", "bob")
	assert.EqualError(t, err, "bob is not a member of queue whole")
}
