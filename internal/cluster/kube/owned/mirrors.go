package owned

import (
	"cmp"
	"context"
	"maps"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/internal/cluster"
)

// Mirrors is a copy of whole objects of several kinds.
type Mirrors map[*Kind]*Mirror[*Packed]

// AddMarked follows the objects of some kinds that carry the owner's mark.
func (ms Mirrors) AddMarked(client dynamic.Interface, owner string, kinds ...*Kind) {
	ms.add(client, metav1.ListOptions{LabelSelector: OwnerLabel + "=" + owner}, kinds)
}

// AddNamed follows the one object of each kind that has a name, which RBAC can grant alone.
func (ms Mirrors) AddNamed(client dynamic.Interface, name string, kinds ...*Kind) {
	ms.add(client, metav1.ListOptions{FieldSelector: "metadata.name=" + name}, kinds)
}

func (ms Mirrors) add(client dynamic.Interface, selector metav1.ListOptions, kinds []*Kind) {
	for _, k := range kinds {
		ms[k] = NewMirror(client, k, selector, Pack)
	}
}

// Run keeps the copies up to date until ctx ends.
func (ms Mirrors) Run(ctx context.Context, changed func()) {
	var group sync.WaitGroup
	for _, m := range ms {
		group.Go(func() { m.Run(ctx, changed) })
	}
	group.Wait()
}

// Snapshot returns the objects of some kinds, or why there is no current copy.
func (ms Mirrors) Snapshot(kinds ...*Kind) (Copies, error) {
	if ms.isStarting() {
		return nil, cluster.ErrNotSynced
	}
	objects := Copies{}
	var firstErr error
	for _, k := range kinds {
		items, err := ms[k].Snapshot()
		maps.Copy(objects, items)
		firstErr = cmp.Or(firstErr, err)
	}
	return objects, firstErr
}

// isStarting waits for every first answer, which spares the Apply that follows Jobs from failing at each start.
func (ms Mirrors) isStarting() bool {
	for _, m := range ms {
		if m.IsStarting() {
			return true
		}
	}
	return false
}
