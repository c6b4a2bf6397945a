package simulated

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// withKueue adds what the cluster needs to run its jobs, which a list of nodes does not show.
func withKueue(found []domain.Component) []domain.Component {
	components := slices.Clone(found)
	for _, needed := range []domain.Component{kueue.Dialect{}.Info().Component(), {Kind: domain.TrainingOperator, Name: kube.TrainingOperator}} {
		if !slices.Contains(components, needed) {
			components = append(components, needed)
		}
	}
	return components
}

// asReported takes from stored nodes what Allot has added to them.
func asReported(stored []domain.Node) []domain.Node {
	nodes := slices.Clone(stored)
	for i := range nodes {
		nodes[i].Maintenance, nodes[i].Barred, nodes[i].CordonFailure = nil, "", ""
	}
	return nodes
}

// Inventory implements cluster.Source.
func (c *Cluster) Inventory() (domain.Inventory, error) {
	defer c.lock()()
	inventory := domain.Inventory{Nodes: c.model.Nodes(), Components: c.components, Pods: map[string][]domain.Pod{}}
	for _, job := range c.model.Jobs() {
		index := 0
		for _, placed := range job.Placed {
			for range placed.Pods {
				inventory.Pods[placed.Node] = append(inventory.Pods[placed.Node], domain.Pod{
					Namespace: job.Namespace, Name: podName(job.Job, index), OwnerKind: job.Kind, OwnerName: job.Name,
					Role: domain.PodQueued, Job: job.ID, Requests: job.Pod,
				})
				index++
			}
		}
	}
	return inventory, nil
}

func podName(job domain.Job, index int) string { return fmt.Sprint(job.Name, "-", index) }

// Cordon implements cluster.Source.
func (c *Cluster) Cordon(_ context.Context, name string, on bool) error {
	defer c.lock()()
	nodes := c.model.Nodes()
	i := slices.IndexFunc(nodes, func(node domain.Node) bool { return node.Name == name })
	if i < 0 || on && nodes[i].Cordoned || !on && !nodes[i].OwnCordon {
		return nil
	}
	nodes[i].Cordoned, nodes[i].OwnCordon, nodes[i].ImpairedAt = on, on, time.Time{}
	if on {
		nodes[i].ImpairedAt = c.model.Now()
	}
	c.configure(nodes)
	return nil
}

// AddNodes makes nodes join.
func (c *Cluster) AddNodes(nodes ...domain.Node) {
	defer c.lock()()
	c.configure(append(c.model.Nodes(), nodes...))
}

func (c *Cluster) configure(nodes []domain.Node) {
	c.model.Configure(c.plan, nodes)
	c.version++
}
