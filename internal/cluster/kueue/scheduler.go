package kueue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var errNotInstalled = errors.New("the cluster does not serve " + kueueAPI.String() + ": install Kueue 0.17 or later")

// Scheduler is a connection to a cluster that runs Kueue, or will.
// Its Jobs, Exits and Apply must not be called at the same time.
type Scheduler struct {
	owned.Stamper
	client      dynamic.Interface
	clusterName string
	source      *kube.Source
	workloads   *owned.Mirror[*workload]
	// mirrors has Allot's own objects, and others the queues of anyone else.
	mirrors, others owned.Mirrors

	// These follow the mirrors, as of the latest catchUp.
	census  *census
	objects owned.Copies
	stamps  map[owned.Key]string
	// These spare a round what has not changed.
	book    *jobBook
	grove   grove
	resting *resting

	// inPlace has the objects that were last known to exist, so that a deletion is seen as one.
	inPlace   map[owned.Key]bool
	recent    owned.Recent
	intake    *intake
	retrier   *retrier
	recounter *recounter
	pause     pause
	alarm     *alarm
	reclaimer *reclaimer
	sweeper   *sweeper
	setup     *setup
	nodes     *owned.NodeLabeller
	lingerer  *lingerer
	lulls     *lulls
	history   *history
	jobRights *owned.JobRights

	integrations   *integrationCheck
	trainJobStamps *owned.Mirror[string]
	// held has the ClusterQueues that wait their turn.
	held map[owned.Key]hold
	// chargesClaims is set once Kueue has been seen to charge a DRA claim to a quota.
	chargesClaims bool
}

var (
	_ cluster.Scheduler = (*Scheduler)(nil)
	_ cluster.JobKeeper = (*Scheduler)(nil)
)

// Connect prepares the two connections to a cluster, which their Watch methods open. The scheduler
// reads pods through the source. Objects are marked with clusterName,
// and only those that carry it are ever changed.
func Connect(config *rest.Config, clusterName string, known domain.SchedulerList) (cluster.Source, *Scheduler, error) {
	nodes, err := kube.NewSource(config, jobOfPod, known)
	if err != nil {
		return nil, nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to Kueue: %w", err)
	}
	alarm, history := newAlarm(), newHistory()
	s := &Scheduler{
		alarm:       alarm,
		client:      client,
		source:      nodes,
		clusterName: clusterName,
		workloads:   owned.NewMirror(client, workloadKind, metav1.ListOptions{}, keepWorkload).WithHistory((*workload).isFinished, history.step).WithView(),
		census:      newCensus(),
		objects:     owned.Copies{},
		stamps:      map[owned.Key]string{},
		book:        newJobBook(),
		resting:     newResting(),
		inPlace:     map[owned.Key]bool{},
		history:     history,
		jobRights:   owned.NewJobRights(client, jobsRoleName, rightsFile),
		mirrors:     owned.Mirrors{},
		others:      owned.Mirrors{},
		recent:      owned.Recent{},
		intake:      newIntake(client),
		retrier:     &retrier{client: client},
		recounter:   &recounter{client: client, alarm: alarm},
		reclaimer:   &reclaimer{client: client, alarm: alarm, inVain: map[string]bool{}},
		sweeper:     &sweeper{client: client, swept: map[owned.Key]time.Time{}},
		setup:       &setup{client: client},
		nodes:       owned.NewNodeLabeller(client),
		lingerer:    newLingerer(),
		lulls:       &lulls{alarm: alarm, since: map[lull]time.Time{}},
	}
	s.Stamper = owned.Stamper{Client: client, Key: owned.Key{Kind: owned.PolicyBindingKind, Name: policyName}, Owner: owned.Owner(clusterName)}
	s.trainJobStamps = newTrainJobStamps(client).WithView()
	s.integrations = &integrationCheck{client: client}
	s.mirrors.AddMarked(client, owned.Owner(clusterName), priorityClassKind, topologyKind, flavorKind, cohortKind, clusterQueueKind, localQueueKind, owned.NamespaceKind, owned.RoleBindingKind)
	// Allot may read only these, by name, of their kinds.
	s.mirrors.AddNamed(client, memberRoleName, owned.RoleKind)
	s.mirrors.AddNamed(client, policyName, owned.PolicyKind, owned.PolicyBindingKind)
	s.mirrors.WithView()
	for _, k := range otherKinds {
		s.others[k] = owned.NewMirror(client, k, owned.Unmarked(owned.Owner(clusterName)), owned.Pack)
	}
	return &source{Source: nodes, mirrors: s.mirrors}, s, nil
}

// Watch follows the cluster's Workloads and Kueue's objects until ctx ends.
func (s *Scheduler) Watch(ctx context.Context, changed func()) {
	var group sync.WaitGroup
	group.Go(func() { s.workloads.Run(ctx, changed) })
	group.Go(func() { s.source.WatchPods(ctx, changed) })
	group.Go(func() { s.history.ledger.Watch(ctx, changed) })
	group.Go(func() { s.jobRights.Run(ctx, changed) })
	group.Go(func() { s.alarm.run(ctx, changed) })
	group.Go(func() { s.reclaimer.watch(ctx, s.workloads) })
	group.Go(func() { s.integrations.watch(ctx, changed) })
	group.Go(func() { s.trainJobStamps.Run(ctx, changed) })
	group.Go(func() { s.others.Run(ctx, changed) })
	s.mirrors.Run(ctx, changed)
	group.Wait()
}

// catchUp brings the views up to date. It fails if that cannot be done for the Workloads
// or for one of the needed kinds, and returns why any other kind is left out.
func (s *Scheduler) catchUp(needed ...*owned.Kind) (failures map[*owned.Kind]error, err error) {
	err = s.workloads.Update(s.census.all, s.noteWorkload)
	_ = s.trainJobStamps.Update(s.stamps, func(k owned.Key, _, _ string) { s.book.stir(k.Namespace) }) // a cluster need not serve them
	failures, objectsErr := s.mirrors.Update(s.objects, s.noteObject)
	if _, othersErr := s.others.Snapshot(); objectsErr != nil || othersErr != nil {
		return nil, cluster.ErrNotSynced
	}
	for _, k := range needed {
		err = cmp.Or(err, failures[k])
	}
	if apierrors.IsNotFound(err) {
		err = errNotInstalled
	}
	return failures, err
}

func (s *Scheduler) noteWorkload(k owned.Key, before, after *workload) {
	s.census.note(k, before, after)
	s.book.stir(k.Namespace)
}

func (s *Scheduler) noteObject(k owned.Key, before, after *owned.Packed) {
	s.resting.stir(k)
	if k.Home() != "" {
		s.book.stir(k.Home())
	} else if k.Kind == clusterQueueKind && s.census.admitted[k.Name] > 0 && before.Annotation(queueAnnotation) != after.Annotation(queueAnnotation) {
		s.book.all = true
	}
}
