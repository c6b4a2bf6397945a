package hadoop

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Diagnose returns what the ResourceManager says of some applications, of its queues' limits, and of one round of scheduling.
func (c *Cluster) Diagnose(ctx context.Context, ids ...string) string {
	var out strings.Builder
	read := func(path string, reply any) {
		text, err := c.Get(ctx, path)
		if err == nil {
			err = json.Unmarshal(text, reply)
		}
		if err != nil {
			fmt.Fprintln(&out, err)
		}
	}
	for _, id := range ids {
		var reply struct {
			App struct {
				Name, Queue, State, Diagnostics string
				RunningContainers               int
				ResourceRequests                []struct{ NumContainers int }
			}
		}
		read("/apps/"+id, &reply)
		fmt.Fprintf(&out, "%s: %+v\n", id, reply.App)
	}

	var stored struct {
		Property []struct{ Name, Value string }
	}
	read("/scheduler-conf", &stored)
	for _, p := range stored.Property {
		if strings.HasSuffix(p.Name, "capacity") && p.Value != "0" || strings.HasSuffix(p.Name, "max-parallel-apps") {
			fmt.Fprintln(&out, p.Name, "=", p.Value)
		}
	}

	var nodes struct {
		Nodes struct{ Node []struct{ ID string } }
	}
	read("/nodes?states=RUNNING", &nodes)
	for _, node := range nodes.Nodes.Node {
		var round json.RawMessage
		path := "/scheduler/activities?nodeId=" + node.ID
		read(path, &round) // the first call has the node's next heartbeat recorded
		time.Sleep(time.Second)
		read(path, &round)
		fmt.Fprintf(&out, "%s\n", round)
	}
	return out.String()
}
