package owned

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
)

const parallelRequests = 8

// Reconciliation is one pass of making a cluster's objects match the wanted ones.
type Reconciliation struct {
	client dynamic.Interface
	owner  string
	// pending says why an object that exists is not in effect yet, or returns "". It may look at nothing but the target.
	pending func(*Target) string
	// targets are the wanted objects, each after what it needs.
	targets []*Target
	byKey   map[Key]*Target
	// surplus are Allot's objects that are no longer wanted.
	surplus []*Target
}

// Target is one object on its way from what it is to what it should be.
type Target struct {
	*Object
	// Want and Live are there for a step. Live is nil while the cluster lacks the object.
	Want, Live *unstructured.Unstructured
	// mirrored is the mirror's copy, if it has one.
	mirrored *Packed
	// settled is set once the cluster has the object as wanted. Want and Live are then let go.
	settled *verdict
	// asMirrored is set if it was settled by the mirror's copy.
	asMirrored bool
	// stale is set while Live differs from Want.
	stale bool
	// written is the cluster's answer to this pass's last write.
	written *Packed
	// drift says what someone else did to the object.
	drift string
	err   error
}

// NewReconciliation starts a pass. The existing objects are those that carry the owner's mark.
func NewReconciliation(client dynamic.Interface, owner string, wanted []*Object, existing Copies, pending func(*Target) string) *Reconciliation {
	r := &Reconciliation{client: client, owner: owner, pending: pending, byKey: make(map[Key]*Target, len(wanted))}
	for _, o := range wanted {
		t := &Target{Object: o, mirrored: existing[o.Key]}
		r.targets, r.byKey[o.Key] = append(r.targets, t), t
	}
	for k, live := range existing {
		if r.byKey[k] == nil && k.Kind != NamespaceKind && live.GetDeletionTimestamp() == nil {
			r.surplus = append(r.surplus, &Target{Object: &Object{Key: k}, Live: live.Unpack()})
		}
	}
	return r
}

// Compare finds the stale objects. The mirrors may lag behind Allot's own
// writes, and hold no one else's objects, so whatever looks stale is read again.
func (r *Reconciliation) Compare(ctx context.Context, wasInPlace map[Key]bool) {
	inParallel(r.targets, func(t *Target) {
		if t.err = r.compareWithMirror(t); t.err == nil && t.settled == nil {
			t.err = r.compareWithCluster(ctx, t, wasInPlace[t.Key])
		}
	})
	for _, t := range r.targets {
		r.checkNeeds(t)
	}
}

func (r *Reconciliation) compareWithMirror(t *Target) error {
	if t.mirrored == nil {
		return nil
	}
	_, fingerprint, err := t.encode()
	if err != nil {
		return err
	}
	if t.mirrored.verdict.fingerprint == fingerprint {
		t.settled, t.asMirrored = &t.mirrored.verdict, true
		return nil
	}
	t.Live = t.mirrored.Unpack()
	if err := r.render(t); err != nil || !t.isCurrent() {
		return err
	}
	r.settle(t)
	t.mirrored.verdict, t.asMirrored = verdict{fingerprint, t.settled.waitsFor}, true
	return nil
}

func (r *Reconciliation) compareWithCluster(ctx context.Context, t *Target, wasInPlace bool) error {
	live, err := r.Resource(t.Key).Get(ctx, t.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		t.Live = nil
	case err != nil:
		return fmt.Errorf("reading %s: %w", t.Key, err)
	case t.Kind != RoleKind && live.GetLabels()[OwnerLabel] != r.owner && (!t.Adopts || live.GetLabels()[OwnerLabel] != ""):
		t.Live = nil
		return fmt.Errorf("name clash: %s exists and is not Allot's; rename or delete it", t.Key)
	default:
		live.SetManagedFields(nil)
		t.Live = live
		if err := r.render(t); err != nil {
			return err
		}
	}
	t.stale = !t.isCurrent()
	t.drift = t.findDrift(wasInPlace)
	if !t.stale {
		r.settle(t)
	}
	return nil
}

func (r *Reconciliation) render(t *Target) (err error) {
	if t.Want == nil {
		t.Want, err = t.Render(r.owner)
	}
	if err == nil && len(t.Initial) > 0 && t.Live != nil && t.Live.GetLabels()[OwnerLabel] == r.owner {
		t.Want.SetLabels(withLive(t.Initial, t.Want.GetLabels(), t.Live.GetLabels()))
		t.Want.SetAnnotations(withLive(t.Initial, t.Want.GetAnnotations(), t.Live.GetAnnotations()))
	}
	return err
}

// withLive gives some keys of want the values that they have in live, or none.
func withLive(keys []string, want, live map[string]string) map[string]string {
	for _, key := range keys {
		delete(want, key)
		if value, has := live[key]; has {
			want[key] = value
		}
	}
	return want
}

func (r *Reconciliation) settle(t *Target) {
	t.settled = &verdict{waitsFor: r.waitsFor(t)}
	t.Want, t.Live = nil, nil
}

func (t *Target) exists() bool { return t.settled != nil || t.Live != nil }

// checkNeeds fails a target if something that it needs has failed and does not exist as Allot's.
func (r *Reconciliation) checkNeeds(t *Target) {
	for _, k := range t.Needs {
		if need := r.byKey[k]; t.err == nil && need != nil && need.err != nil && !need.exists() {
			t.err = need.err
		}
	}
}

// CanProceed is false if something that every queue needs is not Allot's, as
// when the same cluster has been added under two names.
func (r *Reconciliation) CanProceed() bool {
	return !slices.ContainsFunc(r.targets, func(t *Target) bool { return t.Essential && t.err != nil })
}

func (t *Target) isCurrent() bool {
	return t.Live != nil && (t.Kind == RoleKind || !t.IsTerminating() && t.difference() == "")
}

// IsTerminating reports whether the object is being deleted.
func (t *Target) IsTerminating() bool { return t.Live != nil && t.Live.GetDeletionTimestamp() != nil }

func (t *Target) findDrift(wasInPlace bool) string {
	switch gone := t.Live == nil || t.IsTerminating(); {
	case gone && wasInPlace:
		return "deleted"
	case !gone && t.stale && fingerprintOf(t.Live) == fingerprintOf(t.Want):
		return t.difference() + " was changed"
	default:
		return ""
	}
}

func (t *Target) difference() string { return difference(t.claimed(t.Want), t.Live.Object) }

// claimed returns what Allot insists on in the live object, as a merge patch.
func (t *Target) claimed(want *unstructured.Unstructured) map[string]any {
	if !t.WholeFields {
		return want.Object
	}
	spec, _ := want.Object["spec"].(map[string]any)
	live, _ := t.Live.Object["spec"].(map[string]any)
	patch := maps.Clone(want.Object)
	patch["spec"] = withRemovals(spec, live)
	return patch
}

// withRemovals gives each map within want a nil for every entry that only live has there.
func withRemovals(want, live map[string]any) map[string]any {
	patch := maps.Clone(want)
	for field, value := range want {
		wanted, isMap := value.(map[string]any)
		if !isMap {
			continue
		}
		found, _ := live[field].(map[string]any)
		whole := withRemovals(wanted, found)
		for entry := range found {
			if _, stays := wanted[entry]; !stays {
				whole[entry] = nil
			}
		}
		patch[field] = whole
	}
	return patch
}

// difference returns the path of a field that live does not have as wanted, or
// "". Fields that Allot does not set are others' to set, but a list is all Allot's.
func difference(want, live map[string]any) string {
	for _, field := range domain.SortedNames(want) {
		if wanted, isMap := want[field].(map[string]any); isMap {
			found, _ := live[field].(map[string]any)
			if path := difference(wanted, found); path != "" {
				return field + "." + path
			}
		} else if !reflect.DeepEqual(want[field], live[field]) {
			return field
		}
	}
	return ""
}

// Resource is the client for an object.
func (r *Reconciliation) Resource(k Key) dynamic.ResourceInterface {
	return r.client.Resource(k.Kind.Resource).Namespace(k.Namespace)
}

func matching(targets []*Target, keep func(*Target) bool) []*Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool { return !keep(t) })
}

func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait() // each item keeps its own error
}
