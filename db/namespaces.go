package db

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/allot-project/allot/db/internal/query"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
)

// putNamespaces reports whether it changed any.
func putNamespaces(ctx context.Context, q *query.Queries, cluster int64, saved, inventory domain.Inventory) (bool, error) {
	if len(saved.Namespaces) > 0 && slices.Equal(saved.Namespaces, inventory.Namespaces) {
		return false, nil
	}
	added, err := q.AddNamespaces(ctx, query.AddNamespacesParams{ClusterID: cluster, Names: inventory.Namespaces})
	if err != nil {
		return false, err
	}
	deleted, err := q.DeleteOtherNamespaces(ctx, query.DeleteOtherNamespacesParams{ClusterID: cluster, Keep: inventory.Namespaces})
	return added+deleted > 0, err
}

// Preview says what an outcome means, as far as the reader may know. That includes what runs in
// the namespaces that the change binds or unbinds. namespaces is the scheduler's support for those.
func (s *Store) Preview(ctx context.Context, out Outcome, reader domain.User, namespaces domain.Support) (p *explain.Preview, err error) {
	p = explain.NewPreview(out.Before, out.After, reader)
	backdated, err := backdatingWarnings(ctx, s.queries, out)
	if err != nil {
		return nil, err
	}
	p.Differences, p.Warnings = out.Differences(reader), slices.Concat(p.Warnings, out.warnings(reader), backdated)
	p.Binding, err = previewBinding(ctx, s.queries, out.Before, out.After, reader, namespaces)
	return p, err
}

func previewBinding(ctx context.Context, q *query.Queries, before, after *domain.State, reader domain.User, support domain.Support) (explain.BindingPreview, error) {
	namespaces := explain.Rebound(before.Plan, after.Plan)
	if len(namespaces) == 0 {
		return explain.BindingPreview{}, nil
	}
	rows, err := q.ListNamespacePods(ctx, query.ListNamespacePodsParams{ClusterID: before.Cluster.ID, Namespaces: namespaces})
	if err != nil {
		return explain.BindingPreview{}, err
	}
	pods := make([]explain.NodePod, len(rows))
	for i, row := range rows {
		pods[i].Node = row.Node
		if err := json.Unmarshal(row.Pod, &pods[i].Pod); err != nil {
			return explain.BindingPreview{}, err
		}
	}
	return explain.NewBindingPreview(before, after, reader, support, pods), nil
}
