package volcano

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// reconciliation is a pass over Volcano's objects.
type reconciliation struct {
	*owned.Reconciliation
	// before and after are the tree of Queues as it is and as it is to be.
	before, after parents
}

func newReconciliation(s *Scheduler, wanted []*owned.Object, now snapshot) reconciliation {
	r := reconciliation{owned.NewReconciliation(s.client, s.owner, wanted, now.copies, waitsFor), parents{}, parents{}}
	for k, live := range now.own {
		if k.Kind == queueKind {
			r.before[k.Name] = parentOf(live)
		}
	}
	for _, o := range wanted {
		if o.Kind == queueKind {
			r.after[o.Name] = specOf(o).Parent
		}
	}
	return r
}

// parents has the parent of each Queue.
type parents map[string]string

// depth counts the Queues from one up to the top. It ends even on a cycle.
func (p parents) depth(name string) (depth int) {
	for parent, known := p[name]; known && depth < len(p); parent, known = p[parent] {
		depth++
	}
	return depth
}

func (p parents) height() (height int) {
	for name := range p {
		height = max(height, p.depth(name))
	}
	return height
}

func (p parents) at(depth int) func(*owned.Target) bool {
	return func(t *owned.Target) bool { return t.Kind == queueKind && p.depth(t.Name) == depth }
}

// write brings the stale objects up to date and deletes the surplus ones.
//
// Volcano's webhook judges each Queue against its parent and children as they
// then are. So the tree shrinks from the leaves up, and then grows from the top down.
func (r reconciliation) write(ctx context.Context) {
	r.Each(ctx, r.Write, owned.RoleKind, owned.PolicyKind, owned.PolicyBindingKind)
	r.Prune(ctx, hyperNodeKind)
	r.Each(ctx, r.Write, hyperNodeKind)
	for depth := r.before.height(); depth > 0; depth-- {
		r.EachIf(ctx, r.shrink, r.before.at(depth))
		r.PruneIf(ctx, patiently(r.Delete), r.before.at(depth))
	}
	for depth := range r.after.height() {
		r.EachIf(ctx, patiently(r.Write), r.after.at(depth+1))
	}
	r.Each(ctx, r.Write, owned.NamespaceKind)
	r.Each(ctx, r.Write, owned.RoleBindingKind)
	r.Prune(ctx, owned.RoleBindingKind)
}

// shrink writes the part of a change that makes room for others, if there is one.
func (r reconciliation) shrink(ctx context.Context, t *owned.Target) error {
	if t.Live == nil {
		return nil
	}
	live, err := decode[owned.WithSpec[queueSpec]](t.Live)
	if err != nil {
		return err
	}
	if spec, needed := shrunk(specOf(t.Object), live.Spec); needed {
		step := queueObject(t.Name, t.Annotations, spec)
		// Where others have edited the tree, this step can be refused though the final one is not.
		_ = patiently(func(ctx context.Context, t *owned.Target) error { return r.WriteStep(ctx, t, step) })(ctx, t)
	}
	return nil
}

// shrunk returns the wanted spec with no figure above the live one, and whether
// that step is needed. A Queue that moves waits under the root, which bounds nothing.
func shrunk(want, live queueSpec) (spec queueSpec, needed bool) {
	spec = want
	if needed = live.Parent != want.Parent; needed {
		spec.Parent = rootQueue
	}
	// lesser takes an absent figure as zero, or as no limit if it is a ceiling.
	lesser := func(want, live corev1.ResourceList, isCeiling bool) corev1.ResourceList {
		list := corev1.ResourceList{}
		for name, had := range live {
			switch wanted, stays := want[name]; {
			case stays && wanted.Cmp(had) < 0:
				list[name], needed = wanted, true
			case stays || isCeiling:
				list[name] = had
			default:
				needed = true
			}
		}
		for name, wanted := range want {
			if _, had := live[name]; isCeiling && !had {
				list[name], needed = wanted, true
			}
		}
		return list
	}
	spec.Capability = lesser(want.Capability, live.Capability, true)
	spec.Deserved = lesser(want.Deserved, live.Deserved, false)
	spec.Guarantee.Resource = lesser(want.Guarantee.Resource, live.Guarantee.Resource, false)
	return spec, needed
}

// webhookLag allows for the webhook's copy of the other Queues, which may not have the last write yet.
var webhookLag = wait.Backoff{Duration: 25 * time.Millisecond, Factor: 3, Steps: 5}

func patiently(step func(context.Context, *owned.Target) error) func(context.Context, *owned.Target) error {
	return func(ctx context.Context, t *owned.Target) error {
		isDenial := func(err error) bool { return strings.Contains(err.Error(), "denied the request") } // it has no reason of its own
		return retry.OnError(webhookLag, isDenial, func() error { return step(ctx, t) })
	}
}
