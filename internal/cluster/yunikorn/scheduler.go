package yunikorn

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	// pollPeriod is the least pause between two reads of the REST API.
	pollPeriod = time.Second
	// pollSlack makes the pause this many times as long as the read, so that a large cluster is asked less often.
	pollSlack = 5
)

// Scheduler is a connection to a cluster that runs YuniKorn, or will.
// Its Apply must not be called twice at the same time.
type Scheduler struct {
	owned.Stamper
	clusterName string
	client      dynamic.Interface
	source      *kube.Source
	api         api
	files       configMaps
	nodes       *owned.NodeLabeller
	history     *history
	leftovers   *kube.Leftovers

	// unplaced has the leftovers that have been found, until the placement rules could be read.
	unplaced map[string]*corev1.Pod
	// paths has where each holder was when the file last had the plan.
	paths map[domain.Holder]string
	// inForce is the last file whose queues YuniKorn was seen to have.
	inForce string

	mu  sync.Mutex
	now activity
	err error
	// isPresent is set once YuniKorn has answered, and outlasts a restart of it.
	isPresent       bool
	presenceChanged func()
}

var _ cluster.Scheduler = (*Scheduler)(nil)

// Connect prepares the two connections to a cluster, which their Watch methods open. The scheduler
// reads pods through the source. Queues are marked with clusterName,
// and only those that carry it or were imported are ever changed.
func Connect(config *rest.Config, clusterName string, settings domain.SchedulerSettings, known domain.SchedulerList) (cluster.Source, *Scheduler, error) {
	source, err := kube.NewSource(config, jobOf, known)
	if err != nil {
		return nil, nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	api, err := newAPI(config, settings)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to YuniKorn: %w", err)
	}
	leftovers, err := kube.NewLeftovers(config, schedulerName, jobOf)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	s := &Scheduler{
		clusterName: clusterName, client: client, source: source, api: api, files: newConfigMaps(client, namespaceOf(settings)),
		nodes: owned.NewNodeLabeller(client), history: newHistory(), leftovers: leftovers, unplaced: map[string]*corev1.Pod{},
		err: cluster.ErrNotSynced, presenceChanged: func() {},
	}
	source.FollowNotices(s.history.notices())
	configMap := owned.Key{Kind: owned.ConfigMapKind, Namespace: s.files.namespace, Name: ConfigMapName}
	s.Stamper = owned.Stamper{Client: client, Key: configMap, Owner: owned.Owner(clusterName), Shared: true}
	return revealing{source, s}, s, nil
}

// Watch reads YuniKorn's applications again and again until ctx ends.
func (s *Scheduler) Watch(ctx context.Context, changed func()) {
	var pods sync.WaitGroup
	defer pods.Wait()
	pods.Go(func() { s.source.WatchPods(ctx, changed) })
	pods.Go(func() { s.history.ledger.Watch(ctx, changed) })
	// After the first read, so that no application ends between the two lists.
	catchUp := sync.OnceFunc(func() { pods.Go(func() { s.history.catchUp(ctx, s.api) }) })
	for {
		began := time.Now()
		now, err := s.api.activity(ctx)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			s.history.see(now)
			catchUp()
		}
		if s.store(now, err) {
			changed()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(pollPeriod, pollSlack*time.Since(began)), requestTimeout)):
		}
	}
}

func (s *Scheduler) store(now activity, err error) (isNews bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isNews = fmt.Sprint(err) != fmt.Sprint(s.err) || !reflect.DeepEqual(now, s.now)
	isPresent := err == nil || s.isPresent && !errors.Is(err, errNotInstalled)
	if isPresent != s.isPresent || errors.Is(s.err, cluster.ErrNotSynced) {
		s.presenceChanged()
	}
	s.now, s.err, s.isPresent = now, err, isPresent
	return isNews
}

func (s *Scheduler) snapshot() (activity, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now, s.err
}
