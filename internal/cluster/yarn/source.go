package yarn

import (
	"context"
	"errors"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// source reads the nodes of a live cluster.
type source struct {
	cluster.Poller[domain.Inventory]
}

func newSource(rm *manager) *source {
	s := &source{}
	s.Read = func(ctx context.Context) (domain.Inventory, error) {
		var reply nodesReply[nodeReply]
		if err := rm.get(ctx, api+"/nodes", nil, &reply); err != nil {
			return domain.Inventory{}, err
		}
		return inventoryFrom(textfile.File{Name: api + "/nodes"}, reply.Nodes.List)
	}
	return s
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
