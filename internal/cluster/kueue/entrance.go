package kueue

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// entrance is the way by which a Workload came into a queue.
type entrance struct {
	lane
	// user is set if the way is one member's alone.
	user string
	// missing is set if the Workload names a LocalQueue that is not there.
	missing bool
}

// entrances tells which queue a Workload is in, from Allot's objects in the cluster.
type entrances struct {
	*mapping
	objects owned.Copies
	known   map[entranceKey]entrance
	guarded []string // in order
}

type entranceKey struct{ namespace, localQueue, clusterQueue string }

func (m *mapping) entrances(objects owned.Copies) entrances {
	return entrances{m, objects, map[entranceKey]entrance{}, listedByPolicy(objects, guardedAnnotation)}
}

// of reports false for a Workload that is in none of the plan's queues.
func (es entrances) of(w *workload) (entrance, bool) {
	if w.clusterQueue != "" && !isAllots(w.clusterQueue) { // it was admitted before Allot took over its LocalQueue
		return entrance{}, false
	}
	key := entranceKey{w.namespace(), w.localQueue, w.clusterQueue}
	e, known := es.known[key]
	if !known {
		e = es.find(key)
		es.known[key] = e
	}
	if binding, isBound := es.bindings[key.namespace]; e.queue == "" && isBound && w.lacksLocalQueue() {
		e = entrance{lane: es.lanes[binding.Default][0], missing: true}
	}
	return e, es.plan.Has(domain.QueueHolder(e.queue))
}

func (es entrances) find(key entranceKey) entrance {
	localQueue := es.objects[owned.Key{Kind: localQueueKind, Namespace: key.namespace, Name: key.localQueue}]
	queue, user := localQueue.Annotation(queueAnnotation), localQueue.Annotation(userAnnotation)
	namespace := es.objects[owned.Key{Kind: owned.NamespaceKind, Name: key.namespace}]
	if member := namespace.Annotation(userAnnotation); member != "" && owned.Namespace(member) == key.namespace {
		// The LocalQueue may be gone, or be from before they had annotations.
		named, _, _ := strings.Cut(key.localQueue, ".")
		queue, user = cmp.Or(queue, named), member
	}
	// A running job stays charged where it was admitted, whatever has become of its LocalQueue.
	queue = cmp.Or(es.objects[owned.Key{Kind: clusterQueueKind, Name: key.clusterQueue}].Annotation(queueAnnotation), queue)

	lanes := es.lanes[queue]
	i := slices.IndexFunc(lanes, func(l lane) bool { return l.localQueue() == key.localQueue })
	if i < 0 {
		leadsTo := key.clusterQueue
		if leadsTo == "" && localQueue != nil {
			leadsTo, _, _ = unstructured.NestedString(localQueue.Unpack().Object, "spec", "clusterQueue")
		}
		i = slices.IndexFunc(lanes, func(l lane) bool {
			return slices.Contains([]string{l.clusterQueue(""), l.clusterQueue(user), l.clusterQueue(domain.DefaultUser)}, leadsTo)
		})
	}
	if i < 0 { // the lane has gone, though its queue may not have
		return entrance{lane: lane{queue: queue}, user: user}
	}
	return entrance{lane: lanes[i], user: user}
}

// guardsStamps reports whether the admission policy, which refuses a false stamp, is in place for a bound namespace.
func (es entrances) guardsStamps(namespace string) bool {
	_, isBound := es.bindings[namespace]
	_, isGuarded := slices.BinarySearch(es.guarded, namespace)
	return isBound && isGuarded
}

func isAllots(clusterQueue string) bool { return strings.HasPrefix(clusterQueue, "allot-") }
