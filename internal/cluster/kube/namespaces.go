package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// namespaceFeed follows the names of the namespaces that can take work.
type namespaceFeed struct {
	*feed[string]
	// names is in order, and empty if the namespaces cannot be listed. It belongs to the goroutine of refresh.
	names []string
}

func newNamespaceFeed(m *mirror, core rest.Interface) *namespaceFeed {
	active := fields.OneTermEqualSelector("status.phase", string(corev1.NamespaceActive))
	return &namespaceFeed{feed: newFeed(m, (*corev1.Namespace).GetName, feedSpec[string]{
		name: "namespaces", optional: true, inInventory: true,
		source: cache.NewListWatchFromClient(core, "namespaces", metav1.NamespaceAll, active),
	})}
}

// refresh reads the names again and reports whether they differ.
func (f *namespaceFeed) refresh() (changed bool) {
	if !f.touched.Swap(false) {
		return false
	}
	var names []string
	if !f.missing() {
		for _, name := range f.cache.All() {
			names = append(names, name)
		}
		slices.Sort(names)
	}
	changed, f.names = !slices.Equal(names, f.names), names
	return changed
}
