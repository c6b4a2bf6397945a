package hadoop

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/allot-project/allot/e2e/process"
)

// The resource types that every cluster has.
const (
	Memory = "memory-mb"
	VCores = "vcores"
	GPU    = "yarn.io/gpu"
	FPGA   = "example.com/fpga"
)

// Resources are amounts by the names that YARN has for them.
type Resources map[string]int64

// Node is a NodeManager. Its name is its host's.
type Node struct {
	Name string
	// Label is the node's partition, if it has one. A label that the cluster lacks is added as an exclusive one.
	Label  string
	Offers Resources
}

// AddLabel adds a node label to the cluster.
func (c *Cluster) AddLabel(ctx context.Context, name string, exclusive bool) error {
	return c.call(ctx, "/labels/add", map[string]any{"Name": name, "Exclusive": exclusive}, nil)
}

// AddNodes starts NodeManagers, and returns once the scheduler counts them.
func (c *Cluster) AddNodes(ctx context.Context, nodes ...Node) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	orders := make([]map[string]any, len(nodes))
	for i, node := range nodes {
		settings, err := node.settings()
		if err != nil {
			return err
		}
		orders[i] = map[string]any{"Name": node.Name, "Label": node.Label, "Settings": settings}
		if !slices.Contains(c.hosts, node.Name) {
			c.hosts = append(c.hosts, node.Name)
		}
	}
	if err := c.writeHosts(); err != nil {
		return err
	}
	return c.call(ctx, "/nodes/add", orders, nil)
}

// KillNode ends a NodeManager with its containers, and returns once the ResourceManager has it as LOST.
func (c *Cluster) KillNode(ctx context.Context, name string) error {
	return c.call(ctx, "/nodes/kill", name, nil)
}

func (n Node) settings() (Properties, error) {
	ports, err := process.FreePorts(2)
	if err != nil {
		return nil, err
	}
	settings := Properties{
		"yarn.nodemanager.bind-host":         n.Name,
		"yarn.nodemanager.address":           fmt.Sprint(n.Name, ":", ports[0]),
		"yarn.nodemanager.localizer.address": fmt.Sprint(n.Name, ":", ports[1]),
	}
	for resource, amount := range n.Offers {
		name := "resource-type." + resource
		switch resource {
		case Memory:
			name = "resource.memory-mb"
		case VCores:
			name = "resource.cpu-vcores"
		}
		settings["yarn.nodemanager."+name] = strconv.FormatInt(amount, 10)
	}
	return settings, nil
}

// writeHosts writes all the names that the JVM can resolve. It asks no name server.
func (c *Cluster) writeHosts() error {
	machine, err := os.Hostname()
	if err != nil {
		return err
	}
	text := fmt.Appendf(nil, "127.0.0.1 localhost %s\n", machine)
	for i, host := range c.hosts {
		text = fmt.Appendf(text, "127.1.%d.%d %s\n", i/250, i%250+1, host)
	}
	if err := os.WriteFile(c.path("hosts.new"), text, 0o600); err != nil {
		return err
	}
	return os.Rename(c.path("hosts.new"), c.path("hosts"))
}
