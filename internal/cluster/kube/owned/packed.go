package owned

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Packed is one version of a cluster's object, as JSON. That takes a tenth of
// the memory of its maps, and a large cluster has three objects for each member.
type Packed struct {
	json        []byte
	annotations [][2]string
	deleted     *metav1.Time
	uid         types.UID
	generation  int64

	// verdict is set once a Reconciliation has found this version as wanted, so that the next need not look.
	verdict verdict
}

// verdict is the fingerprint of the wanted object, and why it is not in effect yet, if it is not.
type verdict struct{ fingerprint, waitsFor string }

// Copies is a mirror's copy of some of a cluster's objects.
type Copies map[Key]*Packed

// Pack keeps all of an object but its managed fields, and the lists in its
// status other than the conditions: a queue's usage by flavor is most of its size.
func Pack(u *unstructured.Unstructured) (*Packed, bool) {
	u.SetManagedFields(nil)
	status, _ := u.Object["status"].(map[string]any)
	maps.DeleteFunc(status, func(field string, value any) bool {
		_, isList := value.([]any)
		return isList && field != "conditions"
	})
	p := &Packed{deleted: u.GetDeletionTimestamp(), uid: u.GetUID(), generation: u.GetGeneration()}
	p.json, _ = json.Marshal(u.Object) // it came from JSON
	for name, value := range u.GetAnnotations() {
		if name != FingerprintAnnotation {
			p.annotations = append(p.annotations, [2]string{name, value})
		}
	}
	return p, true
}

// Unpack returns a copy of the object.
func (p *Packed) Unpack() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	_ = utiljson.Unmarshal(p.json, &u.Object) // Pack wrote it
	return u
}

// GetAnnotations is cheaper than Unpack.
func (p *Packed) GetAnnotations() map[string]string {
	annotations := make(map[string]string, len(p.annotations))
	for _, pair := range p.annotations {
		annotations[pair[0]] = pair[1]
	}
	return annotations
}

// GetDeletionTimestamp is nil unless the object is being deleted.
func (p *Packed) GetDeletionTimestamp() *metav1.Time { return p.deleted }

// Unpack returns the objects of some kinds.
func (c Copies) Unpack(kinds ...*Kind) Objects {
	objects := Objects{}
	for k, p := range c {
		if slices.Contains(kinds, k.Kind) {
			objects[k] = p.Unpack()
		}
	}
	return objects
}

// PackAll packs objects that were read without a mirror.
func PackAll(objects Objects) Copies {
	copies := make(Copies, len(objects))
	for k, u := range objects {
		copies[k], _ = Pack(u)
	}
	return copies
}
