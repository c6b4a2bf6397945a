package kueue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/control"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Kueue chooses a flavor for each of a job's pod sets in turn, so a master can get the last card of one pool and
// its workers those of another. Its groups of pod sets take annotations in the manifest, and only two sets.
// So Allot takes such an admission back, and has the Workload wait again with a node selector for one pool.

const (
	// gatheredAnnotation names the pool to which Allot ties a Workload's GPU pods.
	gatheredAnnotation = owned.KeyPrefix + "one-pool"
	// gatherWindow is for how long after its start a job has done too little to be worth keeping in two pools.
	gatherWindow = time.Minute
)

// gather evicts each job that has just started with cards of several pools, if one pool can hold them all.
func (r *reclaimer) gather(ctx context.Context, m *mapping, root *branch, workloads map[owned.Key]*workload, now time.Time) error {
	for b := range root.all() {
		for _, job := range m.lineOf(b).spanning {
			if now.Sub(job.Started) > gatherWindow {
				continue
			}
			k := keyOf(*job)
			w := workloads[k]
			if w == nil || w.gatheredIn != "" || !w.spansPools(b.lane.pools) {
				continue
			}
			if p := b.poolForAll(job); p != nil {
				if err := r.setAside(ctx, k, "to start in one pool", nil, control.Fields{gatheredAnnotation: p.Name}); err != nil {
					return fmt.Errorf("moving %s into one pool: %w", k, err)
				}
			}
		}
	}
	return nil
}

// spansPools reports whether the pod sets that have cards were admitted in more than one of some pools.
func (w *workload) spansPools(pools []*pool) bool {
	spanned := map[*pool]bool{}
	for _, set := range w.podSets {
		if i := slices.IndexFunc(pools, func(p *pool) bool { return p.host.name == set.flavors[pods] }); i >= 0 && set.hasCards() {
			spanned[pools[i]] = true
		}
	}
	return len(spanned) > 1
}

func (set podSet) hasCards() bool {
	for r, amount := range kube.PodRequests(&set.spec, domain.GPUs{}) {
		if amount > 0 && r != domain.CPU && r != domain.Memory {
			return set.count > 0
		}
	}
	return false
}

// poolForAll returns the first pool with room for all of a running job or, failing that, the first that can ever hold it.
func (b *branch) poolForAll(job *domain.Job) (later *pool) {
	for _, p := range b.lane.pools {
		ever, now := (job.Pools == nil || slices.Contains(job.Pools, p.Name)) && p.HasNodeFor(job.Pod), true
		for r, asked := range job.Requests {
			c := b.claims[p.Name][r]
			ever = ever && c != nil && asked <= c.ceiling
			now = now && ever && asked <= b.roomFor(p, r).Plus(job.Charged[p.Name][r])
		}
		if ever && now {
			return p
		}
		if ever && later == nil {
			later = p
		}
	}
	return later
}

// tie gives the pod sets that have cards the labels of the pool, if there is one. Kueue allows that only while the Workload holds no quota.
func (r *reclaimer) tie(ctx context.Context, k owned.Key, w *workload, p *pool) error {
	var operations []map[string]any
	for i, set := range w.podSets {
		if p != nil && set.hasCards() {
			path := fmt.Sprintf("/spec/podSets/%d/template/spec/nodeSelector", i)
			operations = append(operations, map[string]any{"op": "add", "path": path, "value": labels.Merge(set.spec.NodeSelector, p.host.nodeLabels)})
		}
	}
	if len(operations) == 0 {
		return nil
	}
	patch, _ := json.Marshal(operations) // it holds only text
	_, err := r.client.Resource(k.Kind.Resource).Namespace(k.Namespace).Patch(ctx, k.Name, types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("tying %s to pool %s: %w", k, p.Name, err)
	}
	return nil
}
