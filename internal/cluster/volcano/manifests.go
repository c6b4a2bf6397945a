package volcano

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const manifestsHeader = `# The plan of cluster %s for Volcano, written by Allot. Apply it with:
#
#   kubectl apply --server-side --filename FILE
#
# and then label the nodes with the commands at the end.
#
# The scheduler needs the plugins capacity and nodegroup, and the action reclaim,
# as the manual's page on Volcano shows. Where a figure has fallen since the last
# time, Volcano refuses a parent before its children: apply the file again.
`

// Manifests returns what Apply would write into a cluster without jobs.
func (Dialect) Manifests(ctx context.Context, state *domain.State) ([]byte, error) {
	if err := checkSelectors(state.Plan); err != nil {
		return nil, err
	}
	owner := owned.Owner(state.Cluster.Name)
	var file bytes.Buffer
	fmt.Fprintf(&file, manifestsHeader, owner)
	objects := slices.Concat(queueObjects(state), hyperNodeObjects(state), evictsNoneObjects(state.Plan), memberObjects(state, owner, nil))
	if err := owned.WriteManifests(ctx, &file, owner, objects); err != nil {
		return nil, err
	}
	owned.WriteNodeLabels(&file, nodeLabels(state.Capacity), NodeGroupLabel, formerGroupLabel)
	return file.Bytes(), nil
}
