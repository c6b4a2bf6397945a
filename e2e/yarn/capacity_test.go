package yarn

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster/yarn"
)

// span is the least and the most of a resource that a tenant or queue can count on.
type span struct{ Guaranteed, Reachable int64 }

// spans are by "pool/holder/resource", with YARN's name for the resource.
type spans map[string]span

func TestEffectiveCapacityIsTheResourceManagersOwn(t *testing.T) {
	t.Parallel()
	cluster := hadoop.New(t, hadoop.Options{Scheduler: unused.XML(), Mutable: true})
	node := func(name, label string) hadoop.Node {
		return hadoop.Node{Name: name, Label: label, Offers: hadoop.Resources{hadoop.Memory: 262144, hadoop.VCores: 48, hadoop.GPU: 8, hadoop.FPGA: 3}}
	}
	cardsOnly := node("n3", "") // so that its loss takes a different part of each resource
	delete(cardsOnly.Offers, hadoop.FPGA)
	require.NoError(t, cluster.AddNodes(t.Context(), node("n1", ""), node("n2", ""), cardsOnly, node("e1", "east"), node("e2", "east")))
	lab := console{signIn(t), "lab"}
	require.NoError(t, (&driver{address: cluster.URL}).Connect(t.Context(), lab.admin, lab.name))
	lab.says(t, "/nodes", "e2")
	postPlanInAmounts(t, lab)

	// agree first waits for the cluster's GPUs, so that it compares no figures from before a change.
	agree := func(gpus int) (shown spans) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			var root struct{ Reachable struct{ GPU int } }
			lab.readAPI(c, "/tenants/root", &root)
			require.Equal(c, gpus, root.Reachable.GPU)
			shown = lab.spans(c)
			own := ownSpans(c, cluster)
			for key, want := range shown {
				assert.Contains(c, own, key)
				assert.Equal(c, want, own[key], key)
			}
		})
		return shown
	}
	whole := agree(40)
	assert.Equal(t, span{9, 20}, whole["default/vision/"+hadoop.GPU])
	assert.Equal(t, span{3, 4}, whole["default/vision/"+hadoop.FPGA])

	require.NoError(t, cluster.KillNode(t.Context(), "n3"))
	require.NoError(t, cluster.KillNode(t.Context(), "e2"))
	less := agree(24)
	assert.Less(t, less["default/research/"+hadoop.GPU].Guaranteed, int64(14))
	assert.Equal(t, span{3, 4}, less["default/vision/"+hadoop.FPGA], "the node had none")

	require.NoError(t, cluster.KillNode(t.Context(), "n2"))
	assert.Less(t, agree(16)["default/vision/"+hadoop.FPGA].Guaranteed, int64(3))

	require.NoError(t, cluster.AddNodes(t.Context(), node("n2", ""), cardsOnly, node("e2", "east")))
	assert.Equal(t, whole, agree(40), "once the nodes are back")
}

// postPlanInAmounts has minimums that do not divide evenly, maximums, percentages, a quota and a reserve.
func postPlanInAmounts(t *testing.T, lab console) {
	const fpga, mayUse = hadoop.FPGA, "quota." + hadoop.FPGA + "_mode=unlimited"
	lab.post(t, "/pools", "name=east", "selector="+yarn.PartitionLabel+"=east")
	lab.post(t, "/tenants", "name=research", "parent=root", "pool=default")
	lab.post(t, "/pools/default/tenants/research", "min.gpu=14", "max.gpu=20", "min."+fpga+"=4")
	lab.createQueue(t, "vision", mayUse, "tenant=research")
	lab.post(t, "/pools/default/queues/vision", "min.gpu=9", "min."+fpga+"=3", "max."+fpga+"=4")
	lab.createQueue(t, "speech", mayUse, "tenant=research")
	lab.post(t, "/pools/default/queues/speech", "min.gpu=25%", "max.gpu=50%", "min."+fpga+"=1")
	lab.createQueue(t, "ads", mayUse, "gpu_mode=limit", "gpu=11")
	lab.post(t, "/pools/default/queues/ads", "min.gpu=7", "reserved.gpu=2", "min."+fpga+"=2")
	lab.createQueue(t, "spare", mayUse)
	lab.createQueue(t, "robots", mayUse, "pool=east")
	lab.post(t, "/pools/east/queues/robots", "min.gpu=11", "min."+fpga+"=5")
	lab.createQueue(t, "maps", mayUse, "pool=east")
	lab.post(t, "/pools/east/queues/maps", "min.gpu=5", "max.gpu=6", "min."+fpga+"=1", "max."+fpga+"=2")
	lab.post(t, "/enforcement", "enforce=on")
	lab.applied(t, "maps")
}

func (c console) spans(t require.TestingT) spans {
	var allocations struct {
		Items []struct {
			Pool, Tenant, Queue string
			Resources           map[domain.Resource]span
		}
	}
	c.readAPI(t, "/allocations", &allocations)
	shown := spans{}
	for _, item := range allocations.Items {
		holder := cmp.Or(item.Queue, item.Tenant)
		shown[path.Join(item.Pool, holder, hadoop.GPU)] = item.Resources[domain.GPU]
		shown[path.Join(item.Pool, holder, hadoop.FPGA)] = item.Resources[hadoop.FPGA]
	}
	return shown
}

// queueReply is the ResourceManager's account of a queue.
type queueReply struct {
	QueueName  string
	Queues     struct{ Queue []queueReply }
	Capacities struct {
		QueueCapacitiesByPartition []struct {
			PartitionName                              string
			EffectiveMinResource, EffectiveMaxResource resourceReply
		}
	}
}

type resourceReply struct {
	ResourceInformations struct {
		ResourceInformation []struct {
			Name  string
			Value int64
		}
	}
}

func (r resourceReply) of(name string) int64 {
	for _, entry := range r.ResourceInformations.ResourceInformation {
		if entry.Name == name {
			return entry.Value
		}
	}
	return 0
}

func ownSpans(t require.TestingT, cluster *hadoop.Cluster) spans {
	text, err := cluster.Get(context.Background(), "/scheduler")
	require.NoError(t, err)
	var reply struct {
		Scheduler struct{ SchedulerInfo queueReply }
	}
	require.NoError(t, json.Unmarshal(text, &reply))
	own := spans{}
	for line := reply.Scheduler.SchedulerInfo.Queues.Queue; len(line) > 0; line = append(line[1:], line[0].Queues.Queue...) {
		for _, p := range line[0].Capacities.QueueCapacitiesByPartition {
			for _, resource := range []string{hadoop.GPU, hadoop.FPGA} {
				key := path.Join(cmp.Or(p.PartitionName, domain.DefaultPool), line[0].QueueName, resource)
				own[key] = span{p.EffectiveMinResource.of(resource), p.EffectiveMaxResource.of(resource)}
			}
		}
	}
	return own
}
