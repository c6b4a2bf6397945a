package yarn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// source reads the nodes of a live cluster.
type source struct {
	cluster.Poller[domain.Inventory]
	// known is what the last read came to. Reads take turns.
	known []knownNode
}

// registering is how long NodeManagers get to find a ResourceManager that has restarted or taken over.
const registering = time.Minute

type knownNode struct {
	nodeReply
	// missed is when a list first lacked it, or zero.
	missed time.Time
}

func newSource(rm *manager) *source {
	s := &source{}
	s.Read = func(ctx context.Context) (domain.Inventory, error) {
		var reply nodesReply[nodeReply]
		if err := rm.get(ctx, api+"/nodes", nil, &reply); err != nil {
			return domain.Inventory{}, err
		}
		return inventoryFrom(textfile.File{Name: api + "/nodes"}, s.withRegistering(reply.Nodes.List, time.Now()))
	}
	return s
}

// withRegistering adds the nodes that a list has just begun to lack. YARN lists one that it has lost as LOST, so these
// still run their containers, and maximums that were worked out without them would have that work preempted.
func (s *source) withRegistering(listed []nodeReply, now time.Time) []nodeReply {
	hosts, earlier := map[string]bool{}, s.known
	s.known = nil
	for _, node := range listed {
		hosts[node.Host] = true
		s.known = append(s.known, knownNode{nodeReply: node})
	}
	for _, node := range earlier {
		if node.missed.IsZero() {
			node.missed = now
		}
		if !hosts[node.Host] && now.Sub(node.missed) < registering {
			s.known, listed = append(s.known, node), append(listed, node.nodeReply)
		}
	}
	return listed
}

// Inventory returns the nodes as they were last read.
func (s *source) Inventory() (domain.Inventory, error) {
	inventory, err := s.Snapshot()
	inventory.Nodes = slices.Clone(inventory.Nodes) // the caller adds to them
	return inventory, err
}

// Cordon says how to do it by hand.
func (*source) Cordon(_ context.Context, _ string, on bool) error {
	if !on {
		return nil
	}
	return errors.New("YARN's API cannot drain a node: put it in the ResourceManager's exclude file, and run `yarn rmadmin -refreshNodes -g -server`")
}
