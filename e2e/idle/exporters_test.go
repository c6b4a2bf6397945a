package idle

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/e2e/conformance"
	reader "github.com/allot-project/allot/internal/prometheus"
	"github.com/allot-project/allot/internal/scenario"
)

func serving(lines ...string) func() string { return func() string { return strings.Join(lines, "") } }

func TestEachExportersCardsAreFoundAsTheirJobs(t *testing.T) {
	t.Parallel()
	const util, engine, here = "DEV_GPU_UTIL", "PROF_GR_ENGINE_ACTIVE", "cluster: here, "
	on := func(node, pod string) string { return fmt.Sprintf("hostname=%q,%s", node, podLabels("ns", pod)) }
	slice := func(id int, pod string) string {
		return fmt.Sprintf(`GPU_I_PROFILE="1g.10gb",GPU_I_ID="%d",%s`, id, on("mig", pod))
	}
	p := startPrometheus(t,
		exporter{labels: here + serviceMonitor, metrics: serving(
			dcgm(util, 0, 80, on("nv", "trainer")), dcgm(util, 1, 0, on("nv", "shell")), dcgm(util, 2, 0, `hostname="nv"`),
			dcgm(util, 3, 0, on("nv", "bursts")), dcgm(engine, 3, 0.25, on("nv", "bursts")),
			dcgm(util, 4, 0, on("nv", "video")), dcgm("DEV_ENC_UTIL", 4, 40, on("nv", "video")),
			dcgm(util, 5, 2147483634, on("nv", "blank")),
			dcgm(engine, 6, 0.5, slice(7, "mig-busy")), dcgm(engine, 6, 0.000012, slice(8, "mig-idle")),
		)},
		exporter{labels: here + serviceMonitor, metrics: serving(
			dcgm(util, 0, 70, `hostname="shared"`), dcgm(util, 0, 0, on("shared", "sharer")+`,vgpu="0"`), dcgm(util, 0, 70, on("shared", "neighbour")+`,vgpu="1"`),
		)},
		exporter{labels: here, metrics: serving(
			dcgm(util, 0, 30, `Hostname="old",`+podLabels("ns", "older")), dcgm(util, 1, 0, `Hostname="old",container_name="main",pod_name="oldest",pod_namespace="ns"`),
			dcgm(util, 0, 55, `Hostname="hpc.example.com",hpc_job="101"`),
		)},
		exporter{labels: "cluster: elsewhere", metrics: serving(dcgm(util, 7, 0, on("nv", "namesake")))},
		exporter{labels: here + serviceMonitor, honor: true, metrics: serving(
			amd("amd_gpu_gfx_activity", "amd", 0, "spx", "amd-busy", "", 64, ""), amd("amd_gpu_gfx_activity", "amd", 1, "spx", "amd-idle", "", 0, ""),
			amd("amd_gpu_gfx_activity", "amd", 2, "spx", "", "", 0, ""),
		)},
		exporter{labels: here + serviceMonitor, metrics: serving(
			amd("gpu_gfx_activity", "cpx", 0, "cpx", "cpx-idle", "", 12, ""), // the whole card's, on its first partition
			amd("gpu_gfx_busy_instantaneous", "cpx", 0, "cpx", "cpx-idle", "", 0, `,xcc_index="0"`),
			amd("gpu_gfx_busy_instantaneous", "cpx", 1, "cpx", "cpx-busy", "", 96, `,xcc_index="0"`),
		)},
		exporter{labels: here, metrics: serving(amd("gpu_gfx_activity", "hpc2", 0, "none", "", "102", 0, ""))},
	)

	const mig, cpx = "nvidia.com/mig-1g.10gb", "amd.com/cpx_nps1"
	jobs := []struct{ name, node, resource, want string }{
		{"trainer", "nv", "gpu", "80%"}, {"shell", "nv", "gpu", "idle"}, {"bursts", "nv", "gpu", "25%"}, {"video", "nv", "gpu", "40%"},
		{"blank", "nv", "gpu", "no-metrics"}, {"namesake", "nv", "gpu", "no-metrics"}, {"exporter-x7k2p", "nv", "gpu", "no-metrics"},
		{"mig-busy", "mig", mig, "50%"}, {"mig-idle", "mig", mig, "idle"},
		{"sharer", "shared", "shared_gpu", "shared"}, {"neighbour", "shared", "shared_gpu", "shared"},
		{"older", "old", "gpu", "30%"}, {"oldest", "old", "gpu", "idle"}, {"101", "hpc", "gpu", "55%"}, {"102", "hpc2", "gpu", "idle"},
		{"amd-busy", "amd", "gpu", "64%"}, {"amd-idle", "amd", "gpu", "idle"}, {"cpx-idle", "cpx", cpx, "idle"}, {"cpx-busy", "cpx", cpx, "96%"},
	}
	steps := []scenario.Step{
		scenario.Queue("q", ""), scenario.Node("nv", ""), scenario.Node("old", ""), scenario.Node("hpc", ""), scenario.Node("hpc2", ""), scenario.Node("amd", ""),
		partsOfOneCard("mig", domain.MIG, mig, 7), partsOfOneCard("cpx", domain.Partitioned, cpx, 8), partsOfOneCard("shared", domain.TimeSlicing, domain.SharedGPU, 4*domain.SharedGiB),
	}
	pods, want := map[string][]string{}, map[string]string{}
	for _, job := range jobs {
		steps = append(steps, scenario.Running("q", ""), scenario.PodsOn(1, job.node), func(s *scenario.Scenario) {
			last, one := &s.Jobs[len(s.Jobs)-1], domain.Amounts{domain.Resource(job.resource): 1}
			last.ID, last.Name, last.Requests, last.Placed[0].Requests = job.name, job.name, one, one
		})
		if want[job.name] = job.want; !strings.HasPrefix(job.node, "hpc") {
			pods[job.name] = []string{"ns/" + job.name}
		}
	}
	state := scenario.Given(steps...)

	source := idle.Source{URL: p.url, Matchers: `cluster="here"`, Auth: idle.AuthPassword, User: prometheusUser}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		series, err := reader.Read(t.Context(), source, idle.Secrets{Secret: prometheusPassword, CA: p.ca}, idle.Overlap)
		require.NoError(c, err)
		got := map[string]string{}
		for _, watch := range (idle.Round{State: state, Pods: pods, Series: series, Now: time.Now()}).Judge(nil).Watches {
			switch percent, known := watch.Cards.Percent(); {
			case !known:
				got[watch.Job.Name] = string(watch.Doubt)
			case !watch.Since.IsZero():
				got[watch.Job.Name] = "idle"
			default:
				got[watch.Job.Name] = fmt.Sprint(percent, "%")
			}
		}
		assert.Equal(c, want, got)
	}, conformance.Timeout, time.Second)

	_, err := reader.Read(t.Context(), source, idle.Secrets{Secret: "wrong", CA: p.ca}, idle.Overlap)
	assert.EqualError(t, err, "It answered 401. Check the token or password.")
}

func partsOfOneCard(name string, sharing domain.Sharing, r domain.Resource, parts domain.Amount) scenario.Step {
	return func(s *scenario.Scenario) {
		scenario.Node(name, "")(s)
		for i := range s.Inventory.Nodes {
			if node := &s.Inventory.Nodes[i]; node.Name == name {
				node.GPU, node.Installed, node.Healthy = domain.GPUs{Cards: 1, Sharing: sharing}, domain.Amounts{r: parts}, domain.Amounts{r: parts}
			}
		}
	}
}
