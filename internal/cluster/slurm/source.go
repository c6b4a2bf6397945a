package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// Source reads and drains the nodes of a live Slurm cluster.
type Source struct {
	cluster.Poller[domain.Inventory]
	run runner
}

var _ cluster.Source = (*Source)(nil)

// NewSource prepares to ask the cluster that a slurm.conf describes.
func NewSource(conf string) *Source {
	s := &Source{run: commandsWith(conf)}
	s.Read = func(ctx context.Context) (domain.Inventory, error) {
		machines, err := s.machines(ctx)
		if err != nil {
			return domain.Inventory{}, err
		}
		return inventoryOf(scontrolOutput, machines)
	}
	return s
}

var scontrolOutput = textfile.File{Name: "scontrol show nodes"}

func (s *Source) machines(ctx context.Context, only ...string) ([]machine, error) {
	text, err := s.run(ctx, "scontrol", append([]string{"--all", "--details", "show", "nodes"}, only...)...)
	if err != nil {
		return nil, err
	}
	return machinesOfText(scontrolOutput, text)
}

// Inventory returns the nodes as they were last read.
func (s *Source) Inventory() (domain.Inventory, error) {
	inventory, err := s.Snapshot()
	inventory.Nodes = slices.Clone(inventory.Nodes) // the caller adds to them
	return inventory, err
}

// Cordon drains a node, or undoes Allot's drain. A node that is down stays down.
func (s *Source) Cordon(ctx context.Context, node string, on bool) error {
	if !plainName.MatchString(node) || strings.EqualFold(node, "ALL") {
		return fmt.Errorf("scontrol would not take %q for the name of one node", node)
	}
	machines, err := s.machines(ctx, node)
	if err != nil && !strings.HasSuffix(err.Error(), " not found") {
		return err
	}
	if len(machines) != 1 || machines[0].Name != node {
		return nil
	}
	update := []string{"update", "NodeName=" + node}
	switch m := machines[0]; {
	case on && !m.drained():
		reason := drainReason
		if m.Reason != "" {
			reason += "; before that: " + m.Reason
		}
		update = append(update, "State=DRAIN", "Reason="+reason)
	case !on && m.drainedByAllot():
		update = append(update, "State=UNDRAIN")
	default:
		return nil
	}
	if _, err := s.run(ctx, "scontrol", update...); err != nil {
		return err
	}
	s.Refresh(ctx)
	return nil
}
