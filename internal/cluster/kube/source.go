package kube

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	resourcev1client "k8s.io/client-go/kubernetes/typed/resource/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"k8s.io/utils/clock"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

const (
	probeInterval = 2 * time.Second
	probeTimeout  = 4 * time.Second
	// batchDelay gathers a burst of events into one new inventory.
	batchDelay = 25 * time.Millisecond
	// resyncPeriod is how often every node is read again from the caches, whatever the events have said.
	resyncPeriod = 10 * time.Minute
)

// Source follows a live cluster's nodes, pods and DRA devices. Its watch of pods also serves the scheduler.
//
// An open watch does not notice a server that hangs, or rights that are withdrawn,
// so the source also probes the API server. After a failure it starts over with
// empty caches: what it reports is never left over from before the failure.
type Source struct {
	host     string
	expiry   time.Time
	core     rest.Interface
	nodes    corev1client.NodeInterface
	resource rest.Interface
	client   *http.Client
	dialer   *connrotation.Dialer
	jobOf    JobOf
	known    domain.SchedulerList

	latest atomic.Pointer[reading]
	// synced is the mirror, from when it is complete until its connection fails.
	synced      atomic.Pointer[mirror]
	podsChanged signal
	unaccounted unaccounted
	departed    departed
	// notices may be nil.
	notices *Notices
	// sightings belongs to the goroutine of Watch.
	sightings map[string]*sighting
}

var _ cluster.Source = (*Source)(nil)

// reading is an inventory, or the reason why there is none.
type reading struct {
	inventory domain.Inventory
	err       error
}

// NewSource returns a source for the cluster, which looks there for the known schedulers. It connects in [Source.Watch].
func NewSource(config *rest.Config, jobOf JobOf, known domain.SchedulerList) (*Source, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON

	// With a dialer of its own the source shares no connection, and can close them all.
	dial := config.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: 30 * time.Second}).DialContext
	}
	dialer := connrotation.NewDialer(dial)
	config.Dial = dialer.DialContext

	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("setting up the connection: %w", err)
	}
	core, err := corev1client.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, fmt.Errorf("setting up the client for nodes: %w", err)
	}
	resource, err := resourcev1client.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, fmt.Errorf("setting up the client for ResourceSlices: %w", err)
	}
	s := &Source{
		core: core.RESTClient(), nodes: core.Nodes(), resource: resource.RESTClient(), client: client, dialer: dialer,
		expiry: Expiry(config), jobOf: jobOf, known: known, podsChanged: newSignal(), sightings: map[string]*sighting{},
	}
	s.host = s.core.Get().URL().Host // without any password in the URL
	s.latest.Store(&reading{err: cluster.ErrNotSynced})
	return s, nil
}

// Inventory returns the latest inventory. The maps and slices inside its nodes,
// and its pods, are shared between calls and must not be changed.
func (s *Source) Inventory() (domain.Inventory, error) {
	latest := s.latest.Load()
	return domain.Inventory{
		Nodes:      slices.Clone(latest.inventory.Nodes),
		Components: slices.Clone(latest.inventory.Components),
		Pods:       latest.inventory.Pods,
		Namespaces: latest.inventory.Namespaces,
	}, latest.err
}

// Watch keeps the inventory up to date until ctx ends. It calls changed only
// when [Source.Inventory] has a new answer.
func (s *Source) Watch(ctx context.Context, changed func()) {
	publish := func(next reading) {
		if ctx.Err() != nil {
			return // a cancelled request says nothing about the cluster
		}
		previous := s.latest.Swap(&next)
		if next.err == nil || previous.err == nil || next.err.Error() != previous.err.Error() {
			changed()
		}
		if fmt.Sprint(next.err) != fmt.Sprint(previous.err) {
			s.podsChanged.raise()
		}
	}
	// Reading a large cluster is dear, so attempts that keep failing are spaced out.
	backoff := wait.Backoff{Duration: time.Second / 2, Factor: 2, Steps: 6}.DelayWithReset(clock.RealClock{}, time.Minute)
	for ctx.Err() == nil {
		pause := time.Second
		if first := s.probe(ctx); first.err != nil {
			publish(reading{err: s.explain(first.err)})
		} else {
			s.follow(ctx, first, publish)
			pause = backoff()
		}
		s.disconnect()
		sleep(ctx, pause)
	}
}

// follow publishes each change until ctx ends or the connection fails.
func (s *Source) follow(ctx context.Context, health probeResult, publish func(reading)) {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	mirror := s.newMirror()
	defer s.podsChanged.raise()
	defer s.synced.Store(nil)
	for _, f := range mirror.feeds {
		workers.Go(func() { f.run(ctx) })
	}
	probes := make(chan probeResult)
	workers.Go(func() { s.keepProbing(ctx, probes) })
	resync := time.Tick(resyncPeriod)

	for outdated := true; ; {
		select {
		case <-ctx.Done():
			return
		case err := <-mirror.failed:
			publish(reading{err: s.explain(err)})
			return
		case <-mirror.touched:
			sleep(ctx, batchDelay)
		case <-resync:
			mirror.touchAll()
		case result := <-probes:
			outdated = outdated || result.err != nil || !slices.Equal(result.components, health.components)
			health = result
		}
		switch {
		case health.err != nil:
			publish(reading{err: s.explain(health.err)})
			// A server that is only slow keeps its watches: reading everything again would add to its load.
			if !isTimeout(health.err) {
				return
			}
		case mirror.synced():
			s.synced.Store(mirror)
			if mirror.refresh() || outdated {
				publish(reading{inventory: mirror.inventory(health.components)})
				outdated = false
			}
		}
	}
}

func (s *Source) keepProbing(ctx context.Context, results chan<- probeResult) {
	for sleep(ctx, probeInterval) {
		select {
		case results <- s.probe(ctx):
		case <-ctx.Done():
		}
	}
}

func (s *Source) disconnect() {
	utilnet.CloseIdleConnectionsFor(s.client.Transport) // also ends dials in progress
	s.dialer.CloseAll()
}

// sleep reports whether ctx outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
