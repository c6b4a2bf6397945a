package owned

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Key identifies an object in a cluster.
type Key struct {
	Kind            *Kind
	Namespace, Name string
}

// Objects is a copy of some of a cluster's objects.
type Objects = map[Key]*unstructured.Unstructured

// WithSpec is the body of most objects.
type WithSpec[Spec any] struct {
	Spec Spec `json:"spec"`
}

// String reads as "ClusterQueue allot-queue-vision".
func (k Key) String() string { return k.Kind.Name + " " + path.Join(k.Namespace, k.Name) }

// Home is the namespace that the object is, or is in.
func (k Key) Home() string {
	if k.Kind == NamespaceKind {
		return k.Name
	}
	return k.Namespace
}

// Object is something that Allot wants a cluster to have.
type Object struct {
	Key
	Labels, Annotations map[string]string
	// Initial names those labels and annotations that Allot sets when it creates the object, and then leaves as they are.
	Initial []string
	// Adopts is set if an object of this name that has no owner is to become Allot's.
	Adopts bool
	// Body is a struct with the fields that follow the metadata.
	Body any
	// WholeFields makes each field that Body has in its spec Allot's alone: an entry that someone adds to it is drift.
	WholeFields bool

	// Needs lists what must exist, and be Allot's, before this is written.
	Needs []Key
	// Queues are those that do not work without the object.
	Queues []string
	// Essential is set if no queue works without it.
	Essential bool
}

// Render returns the object as it is written, marked as the owner's. The
// members' role is not marked, because the cluster's admins may extend it.
func (o *Object) Render(owner string) (*unstructured.Unstructured, error) {
	body, fingerprint, err := o.encode()
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(body, &u.Object); err != nil {
		return nil, fmt.Errorf("rendering %s: %w", o.Key, err)
	}
	u.SetAPIVersion(o.Kind.Resource.GroupVersion().String())
	u.SetKind(o.Kind.Name)
	u.SetNamespace(o.Namespace)
	u.SetName(o.Name)
	if o.Kind == RoleKind {
		return u, nil
	}

	labels := map[string]string{"app.kubernetes.io/managed-by": "allot", OwnerLabel: owner}
	maps.Copy(labels, o.Labels)
	annotations := map[string]string{FingerprintAnnotation: fingerprint}
	maps.Copy(annotations, o.Annotations)
	u.SetLabels(labels)
	u.SetAnnotations(annotations)
	return u, nil
}

// encode returns the body, and a hash of all that Render takes from the object but its name.
func (o *Object) encode() (body []byte, fingerprint string, err error) {
	if body, err = json.Marshal(o.Body); err != nil {
		return nil, "", fmt.Errorf("rendering %s: %w", o.Key, err)
	}
	if o.Labels == nil && o.Annotations == nil {
		return body, hash(body), nil
	}
	return body, hash(fmt.Append(body, o.Labels, o.Annotations)), nil
}

func fingerprintOf(u *unstructured.Unstructured) string {
	value, _, _ := unstructured.NestedString(u.Object, "metadata", "annotations", FingerprintAnnotation)
	return value
}
