package conformance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func (s *nodeSuite) testJobStates(t *testing.T) {
	const refusedImage, refusal = "example.com/refused", "this image is not signed"
	pool := s.newPool(t)
	nodes := nodesFor(pool, 3, 4)
	nodes[0].Labels["example.com/wide"], nodes[1].Labels["example.com/wide"], nodes[1].Labels[SlowLabel] = "yes", "yes", "yes"
	s.join(t, nodes)
	s.queueIn(t, pool, "with-pods")
	s.queueIn(t, pool, "without-pods")
	require.NoError(t, s.cluster.RefuseImage(t.Context(), refusedImage, refusal))

	wide := plainJob("with-pods", 2)
	wide.Pods, wide.Image, wide.Selector["example.com/wide"] = 4, SlowImage, "yes"
	wide = s.ledger.Submit(t, 1, wide)[0]
	s.reads(t, wide, domain.JobStarting, "2 of 4 pods")

	submit := func(queue, image string) Job {
		job := plainJob(queue, 1)
		job.Image = image
		return s.ledger.Submit(t, 1, job)[0]
	}
	// A scheduler of pods holds nothing for a job that has none, so one more job runs there.
	_, admitsJobs := s.cluster.(TopologyAware)
	if refused := submit("without-pods", refusedImage); admitsJobs {
		s.reads(t, refused, domain.JobStuck, refusal)
	} else {
		s.reads(t, refused, domain.JobWaiting, refusal)
		s.reads(t, submit("with-pods", ""), domain.JobRunning)
	}
	s.reads(t, submit("with-pods", MissingImage), domain.JobStuck, MissingImage)
	s.reads(t, submit("with-pods", CrashingImage), domain.JobStuck, "CrashLoopBackOff")
	s.reads(t, submit("with-pods", ""), domain.JobRunning)
	s.reads(t, submit("with-pods", ""), domain.JobWaiting)
	eventually(t, s.showsRunning)

	type usage struct {
		Hours       float64 `json:"gpu_hours"`
		WithoutPods float64 `json:"gpu_hours_held_without_pods"`
	}
	var with, without usage
	require.EventuallyWithT(t, func(c *assert.CollectT) { // use is sampled once a minute
		s.readAPI(c, apiPath+"/usage?period=1h&queue=without-pods", &without)
		s.readAPI(c, apiPath+"/usage?period=1h&queue=with-pods", &with)
		assert.Equal(c, admitsJobs, without.WithoutPods > 0, "GPUs are held without pods")
		assert.Positive(c, with.Hours)
	}, time.Minute+Timeout, time.Second)
	assert.Zero(t, without.Hours, "GPU-hours of a job whose pod was refused")
}
