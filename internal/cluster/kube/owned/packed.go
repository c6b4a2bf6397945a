package owned

import (
	"encoding/json"
	"maps"
	"slices"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Packed is one version of a cluster's object, in a twentieth of the memory of its maps.
// A large cluster has five objects for each member, which differ in little but their names.
type Packed struct {
	namespace, name, version string
	uid                      types.UID
	generation               int64
	deleted                  *metav1.Time
	annotations              []annotation
	// rest is all else as JSON, which equal objects share.
	rest unique.Handle[string]

	// verdict is set once a Reconciliation has found this version as wanted, so that the next need not look.
	verdict verdict
}

type annotation struct {
	name  unique.Handle[string]
	value string
}

// verdict is the fingerprint of the wanted object, and why it is not in effect yet, if it is not.
type verdict struct{ fingerprint, waitsFor string }

// Copies is a mirror's copy of some of a cluster's objects.
type Copies map[Key]*Packed

// Pack leaves out an object's managed fields and its times but that of its deletion. Of the lists in
// its status it keeps only the conditions: a queue's usage by flavor is most of its size.
func Pack(u *unstructured.Unstructured) (*Packed, bool) {
	p := &Packed{
		namespace: u.GetNamespace(), name: u.GetName(), version: u.GetResourceVersion(),
		uid: u.GetUID(), generation: u.GetGeneration(), deleted: u.GetDeletionTimestamp(),
	}
	annotations := u.GetAnnotations()
	p.annotations = make([]annotation, 0, len(annotations))
	for name, value := range annotations {
		p.annotations = append(p.annotations, annotation{unique.Make(name), value})
	}

	rest := map[string]any{}
	maps.Copy(rest, u.Object)
	rest["metadata"] = without(rest["metadata"], "namespace", "name", "resourceVersion", "uid", "generation", "annotations", "managedFields", "creationTimestamp")
	if status := without(rest["status"]); status != nil {
		for field, value := range status {
			if _, isList := value.([]any); isList && field != "conditions" {
				delete(status, field)
			}
		}
		if conditions, _ := status["conditions"].([]any); conditions != nil {
			timeless := make([]any, len(conditions))
			for i, condition := range conditions {
				timeless[i] = without(condition, "lastTransitionTime")
			}
			status["conditions"] = timeless
		}
		rest["status"] = status
	}
	text, _ := json.Marshal(rest) // it came from JSON
	p.rest = unique.Make(string(text))
	return p, true
}

// without returns a copy of a JSON object that lacks some fields, or nil for any other value.
func without(object any, fields ...string) map[string]any {
	all, _ := object.(map[string]any)
	all = maps.Clone(all)
	for _, field := range fields {
		delete(all, field)
	}
	return all
}

// Unpack returns a copy of the object.
func (p *Packed) Unpack() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	_ = utiljson.Unmarshal([]byte(p.rest.Value()), &u.Object) // Pack wrote it
	u.SetNamespace(p.namespace)
	u.SetName(p.name)
	u.SetResourceVersion(p.version)
	u.SetUID(p.uid)
	u.SetGeneration(p.generation)
	if len(p.annotations) > 0 {
		u.SetAnnotations(p.GetAnnotations())
	}
	return u
}

// GetAnnotations is cheaper than Unpack.
func (p *Packed) GetAnnotations() map[string]string {
	annotations := make(map[string]string, len(p.annotations))
	for _, a := range p.annotations {
		annotations[a.name.Value()] = a.value
	}
	return annotations
}

// Annotation returns the value of one, or "". A missing object has none.
func (p *Packed) Annotation(name string) string {
	if p == nil {
		return ""
	}
	for _, a := range p.annotations {
		if a.name.Value() == name {
			return a.value
		}
	}
	return ""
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
