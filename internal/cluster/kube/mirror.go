package kube

import (
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/cache"

	"github.com/allot-project/allot/domain"
)

// mirror is the copy of a cluster during one unbroken connection. Its feeds
// mark nodes as stale, and one goroutine reads those again with refresh.
type mirror struct {
	nodes             *feed[*corev1.Node]
	pods              *feed[*pod]
	slices            *feed[*resourcev1.ResourceSlice]
	claims, templates *feed[*claim]
	failedCreates     []*feed[*failedCreate]
	namespaces        *namespaceFeed
	notices           *feed[*notice] // may be nil
	// feeds has all of the above.
	feeds []anyFeed
	log   *slog.Logger

	touched     signal     // refresh has work
	podsChanged signal     // jobs may differ
	failed      chan error // holds the first error of a feed

	mu       sync.Mutex
	stale    sets.Set[string]
	allStale bool
	// stirred has the namespaces whose jobs are to be read again.
	stirred    map[string]bool
	allStirred bool
	// sites is as TakeStirred saw them last, and belongs to its caller.
	sites map[string]site

	// sightings has each node as it was read last. The next mirror takes it over.
	sightings   map[string]*sighting
	unaccounted *unaccounted
	departed    *departed
	podsOn      map[string][]domain.Pod
	schedulers  podSchedulers
}

type anyFeed interface {
	run(ctx context.Context)
	synced() bool
}

// signal wakes one listener, once for any number of times that it was raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s *Source) newMirror() *mirror {
	m := &mirror{
		log:         slog.With("server", s.host),
		touched:     newSignal(),
		podsChanged: s.podsChanged,
		failed:      make(chan error, 1),
		stale:       sets.New[string](),
		allStale:    true,
		stirred:     map[string]bool{},
		allStirred:  true,
		sightings:   s.sightings,
		unaccounted: &s.unaccounted,
		departed:    &s.departed,
		podsOn:      map[string][]domain.Pod{},
		schedulers:  newPodSchedulers(s.known),
	}
	core, resource := s.core, s.resource
	m.nodes = newFeed(m, keepNode, feedSpec[*corev1.Node]{
		name:   "nodes",
		source: cache.NewListWatchFromClient(core, "nodes", metav1.NamespaceAll, fields.Everything()),
		nodeOf: (*corev1.Node).GetName,
	})
	m.pods = newFeed(m, s.jobOf.keep, feedSpec[*pod]{
		name: "pods", optional: true, byNamespace: true,
		source: cache.NewListWatchFromClient(core, "pods", metav1.NamespaceAll, fields.Everything()),
		nodeOf: func(p *pod) string { return p.node }, groupOf: func(p *pod) string { return p.job }, stepped: s.departed.step,
	})
	m.slices = newFeed(m, keepSlice, feedSpec[*resourcev1.ResourceSlice]{
		name: "ResourceSlices", optional: true,
		source: cache.NewListWatchFromClient(resource, "resourceslices", metav1.NamespaceAll, fields.Everything()),
		nodeOf: sliceNode,
	})
	m.claims = newFeed(m, keepClaim, feedSpec[*claim]{
		name: "ResourceClaims", optional: true,
		source: cache.NewListWatchFromClient(resource, "resourceclaims", metav1.NamespaceAll, fields.Everything()),
		nodeOf: func(c *claim) string { return c.node }, groupOf: (*claim).GetNamespace,
	})
	m.templates = newFeed(m, keepTemplate, feedSpec[*claim]{
		name: "ResourceClaimTemplates", optional: true,
		source:  cache.NewListWatchFromClient(resource, "resourceclaimtemplates", metav1.NamespaceAll, fields.Everything()),
		groupOf: (*claim).GetNamespace,
	})
	m.namespaces = newNamespaceFeed(m, core)
	m.feeds = []anyFeed{m.namespaces, m.nodes, m.pods, m.slices, m.claims, m.templates}
	for _, reason := range failedCreateReasons {
		events := newFeed(m, keepFailedCreate, feedSpec[*failedCreate]{
			name: reason + " events", optional: true,
			source:  cache.NewListWatchFromClient(core, "events", metav1.NamespaceAll, fields.OneTermEqualSelector("reason", reason)),
			groupOf: (*failedCreate).GetNamespace,
		})
		m.failedCreates, m.feeds = append(m.failedCreates, events), append(m.feeds, events)
	}
	if s.notices != nil {
		m.notices = s.notices.feed(m, core)
		m.feeds = append(m.feeds, m.notices)
	}
	return m
}

func (m *mirror) synced() bool {
	return !slices.ContainsFunc(m.feeds, func(f anyFeed) bool { return !f.synced() })
}

func (m *mirror) touch(node string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stale.Insert(node)
	m.touched.raise()
}

func (m *mirror) touchAll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allStale, m.allStirred = true, true
	m.touched.raise()
	m.podsChanged.raise()
}

func (m *mirror) fail(err error) {
	select {
	case m.failed <- err:
	default:
	}
}

func (m *mirror) takeStale() sets.Set[string] {
	m.mu.Lock()
	defer m.mu.Unlock()
	stale := m.stale
	if m.allStale {
		stale.Insert(m.nodes.cache.IndexKeys(nodeIndex)...)
		stale = stale.Union(sets.KeySet(m.sightings)) // some may have left
	}
	m.stale, m.allStale = sets.New[string](), false
	return stale
}

// refresh reads the stale nodes again and reports whether the inventory differs.
func (m *mirror) refresh() (changed bool) {
	schedulers, sizes := m.schedulers.found(), sizes{}
	changed = m.namespaces.refresh()
	for name := range m.takeStale() {
		changed = m.refreshNode(name, sizes) || changed
	}
	return changed || !slices.Equal(m.schedulers.found(), schedulers)
}

func (m *mirror) refreshNode(name string, sizes sizes) (changed bool) {
	m.schedulers.forget(name)
	seen, podsBefore := m.sightings[name], m.podsOn[name]
	delete(m.podsOn, name)
	found := m.nodes.on(name)
	if len(found) == 0 {
		delete(m.sightings, name)
		return seen != nil
	}

	node := readNode(found[0], m.slices.on(name))
	if seen != nil {
		keepLostCards(&node, seen.last, found[0].Status)
	}
	pods, claimed := m.pods.on(name), m.claimedOn(name)
	slices.SortFunc(pods, comparePods)
	for _, p := range pods {
		held := domain.Pod{
			Namespace: p.Namespace, Name: p.Name, OwnerKind: p.origin.Kind, OwnerName: p.origin.Name,
			Role: m.unaccounted.roleOf(p), SystemPriority: p.systemPriority, Requests: sizes.of(p, node.GPU, claimed[p.key()]),
		}
		if held.Role == domain.PodQueued {
			held.Job = p.job
		}
		node.Hold(held)
		m.podsOn[name] = append(m.podsOn[name], held)
		m.schedulers.see(p)
	}
	if node.GPU.DRA && m.claims.missing() {
		node.Notes = append(node.Notes, "Allot may not list and watch ResourceClaims, so cards that pods have claimed count as free.")
	}

	if seen == nil {
		seen = &sighting{}
		m.sightings[name] = seen
	}
	before := seen.last
	return !reflect.DeepEqual(before, seen.see(node, time.Now())) || !reflect.DeepEqual(podsBefore, m.podsOn[name])
}

func (m *mirror) inventory(served []domain.Component) domain.Inventory {
	nodes := make([]domain.Node, 0, len(m.sightings))
	for _, name := range domain.SortedNames(m.sightings) { // which is cheaper than to sort the nodes
		nodes = append(nodes, m.sightings[name].last)
	}
	inventory := newInventory(nodes, slices.Concat(served, m.schedulers.found()))
	inventory.Pods, inventory.Namespaces = maps.Clone(m.podsOn), m.namespaces.names
	return inventory
}
