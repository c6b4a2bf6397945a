package owned

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
)

// inventoryLag is how long the inventory may take to show labels that have been written.
const inventoryLag = 10 * time.Second

// NodeLabeller keeps each node labelled as the scheduler needs it.
type NodeLabeller struct {
	client dynamic.ResourceInterface
	known  map[string]nodeRecord
}

// nodeRecord is the labels that a node was last seen with or, if written is set, given.
type nodeRecord struct {
	labels  map[string]string
	written time.Time
}

type relabelling struct {
	node    string
	drifted bool
	err     error
}

// NewNodeLabeller returns a labeller that has seen no node yet.
func NewNodeLabeller(client dynamic.Interface) *NodeLabeller {
	return &NodeLabeller{client: client.Resource(NodeKind.Resource)}
}

// Label gives the inventory's nodes the labels that are wanted for them by name, and reports the outcome.
func (n *NodeLabeller) Label(ctx context.Context, inventory domain.Inventory, wanted map[string]map[string]string, report *domain.ApplyReport) {
	known := make(map[string]nodeRecord, len(inventory.Nodes))
	var due []*relabelling
	for _, node := range inventory.Nodes {
		want, last := wanted[node.Name], n.known[node.Name]
		unchanged := maps.Equal(last.labels, want)
		hasLabels := labels.ValidatedSetSelector(want).Matches(labels.Set(node.Labels))
		recent := time.Since(last.written) < inventoryLag
		switch {
		case hasLabels && (unchanged || !recent):
			known[node.Name] = nodeRecord{labels: want}
		case unchanged && recent:
			known[node.Name] = last
		default:
			due = append(due, &relabelling{node: node.Name, drifted: unchanged && last.written.IsZero()})
		}
	}

	inParallel(due, func(r *relabelling) { r.err = patchLabels(ctx, n.client, r.node, wanted[r.node]) })
	for _, r := range due {
		switch {
		case r.err == nil:
			known[r.node] = nodeRecord{labels: wanted[r.node], written: time.Now()}
			if r.drifted {
				report.Repaired = append(report.Repaired, domain.Drift{Object: "Node " + r.node, Change: "metadata.labels was changed"})
			}
		case !apierrors.IsNotFound(r.err) && report.Failure == "":
			report.Failure = fmt.Sprintf("labelling node %s: %v", r.node, r.err)
		}
	}
	n.known = known
}

// patchLabels merges, because a server-side apply would create a node that has just left. A nil value removes a label.
func patchLabels[V any](ctx context.Context, nodes dynamic.ResourceInterface, node string, labels map[string]V) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"labels": labels}})
	if err != nil {
		return err
	}
	_, err = nodes.Patch(ctx, node, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	return err
}

// PoolLabels gives each node a label with its pool. That lets a job name even the default pool, which has no selector.
func PoolLabels(capacity *domain.Capacity) map[string]map[string]string {
	labels := map[string]map[string]string{}
	for _, pool := range capacity.Pools {
		for _, node := range pool.Nodes {
			labels[node.Name] = map[string]string{PoolLabel: pool.Name}
		}
	}
	return labels
}
