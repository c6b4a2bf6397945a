package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	parallelCordons = 8
	cordonTimeout   = 30 * time.Second
)

func (w Worker) nodeCareChores() []chore {
	return []chore{
		{name: "end maintenance", pause: 2 * time.Second, do: w.Store.EndDueMaintenance},
		{name: "forget departed nodes", pause: time.Hour, do: w.Store.ForgetDepartedNodes},
	}
}

// syncCordons cordons the nodes that are in maintenance, and lifts Allot's cordon from the rest.
func (s *syncer) syncCordons(ctx context.Context) error {
	if !s.inventoryRead.Load() {
		return nil
	}
	state, err := s.Store.State(ctx, s.cluster.Name)
	if err != nil {
		return err
	}
	mayWrite := sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(ctx, cordonTimeout)
		defer cancel()
		_, ahead, err := s.findAhead(ctx, state)
		if ahead != nil || errors.Is(err, cluster.ErrNotSynced) {
			return errUnsettled
		}
		return err
	})
	var writes errgroup.Group
	writes.SetLimit(parallelCordons)
	for i := range state.Inventory.Nodes {
		node := &state.Inventory.Nodes[i]
		step := node.CordonStep(time.Now())
		if step == domain.LeaveNode || !state.Cluster.Enforcing {
			s.setCordonFailure(node.Name, nil)
			continue
		}
		writes.Go(func() error {
			err := mayWrite()
			if err == nil {
				ctx, cancel := context.WithTimeout(ctx, cordonTimeout)
				defer cancel()
				err = s.source.Cordon(ctx, node.Name, step == domain.CordonNode)
			}
			if !errors.Is(err, errUnsettled) {
				s.setCordonFailure(node.Name, err)
			}
			return err
		})
	}
	return writes.Wait()
}

// setCordonFailure hands the outcome of a cordon to the loop that stores the nodes.
func (s *syncer) setCordonFailure(node string, err error) {
	if err == nil {
		if _, had := s.cordonFailures.LoadAndDelete(node); had {
			s.nodes.wake()
		}
	} else if previous, _ := s.cordonFailures.Swap(node, err.Error()); previous != err.Error() {
		s.nodes.wake()
	}
}

func (s *syncer) noteCordonFailures(nodes []domain.Node) {
	for i := range nodes {
		if failure, failed := s.cordonFailures.Load(nodes[i].Name); failed {
			nodes[i].CordonFailure, _ = failure.(string)
		}
	}
}
