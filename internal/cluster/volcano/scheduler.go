package volcano

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var errNotInstalled = errors.New("the cluster does not serve " + schedulingAPI.String() + ": install Volcano 1.15 or later")

// Scheduler is a connection to a cluster that runs Volcano, or will.
// Its Jobs and Apply must not be called at the same time.
type Scheduler struct {
	owned.Stamper
	client dynamic.Interface
	owner  string
	// mirrors has Allot's own objects, and everyone's Queues and HyperNodes.
	mirrors   owned.Mirrors
	groups    *owned.Mirror[*podGroup]
	source    *kube.Source
	configs   *owned.Mirror[string]
	history   *history
	leftovers *kube.Leftovers
	jobRights *owned.JobRights

	// inPlace has the objects that were last known to exist, so that a deletion is seen as one.
	inPlace map[owned.Key]bool
	nodes   *owned.NodeLabeller
}

var (
	_ cluster.Scheduler = (*Scheduler)(nil)
	_ cluster.Parter    = (*Scheduler)(nil)
)

// Connect prepares the two connections to a cluster, which their Watch methods open. The scheduler
// reads pods through the source. Objects are marked with clusterName,
// and only those that carry it are ever changed.
func Connect(config *rest.Config, clusterName string, known domain.SchedulerList) (*kube.Source, *Scheduler, error) {
	source, err := kube.NewSource(config, jobOf, known)
	if err != nil {
		return nil, nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to Volcano: %w", err)
	}
	leftovers, err := kube.NewLeftovers(config, schedulerName, jobOf)
	if err != nil {
		return nil, nil, fmt.Errorf("connecting to Volcano: %w", err)
	}
	history := newHistory()
	source.OnEviction(history.evicted)
	s := &Scheduler{
		history:   history,
		leftovers: leftovers,
		jobRights: owned.NewJobRights(client, jobsRoleName, rightsFile),
		client:    client,
		owner:     owned.Owner(clusterName),
		mirrors: owned.Mirrors{
			queueKind:     owned.NewMirror(client, queueKind, metav1.ListOptions{}, owned.Pack),
			hyperNodeKind: owned.NewMirror(client, hyperNodeKind, metav1.ListOptions{}, owned.Pack),
		},
		groups:  owned.NewMirror(client, podGroupKind, metav1.ListOptions{}, readPodGroup).WithHistory((*podGroup).isCompleted, history.step),
		source:  source,
		configs: owned.NewMirror(client, owned.ConfigMapKind, metav1.ListOptions{FieldSelector: "metadata.name=" + configMapName}, readConfig),
		nodes:   owned.NewNodeLabeller(client),
	}
	s.Stamper = owned.Stamper{Client: client, Key: owned.Key{Kind: owned.PolicyBindingKind, Name: membersName}, Owner: s.owner}
	s.mirrors.AddMarked(client, s.owner, owned.NamespaceKind, owned.RoleBindingKind)
	s.mirrors.AddNamed(client, membersName, owned.RoleKind, owned.PolicyKind, owned.PolicyBindingKind)
	return source, s, nil
}

// Watch follows the cluster's Queues, jobs and scheduler configuration, and Allot's own objects, until ctx ends.
func (s *Scheduler) Watch(ctx context.Context, changed func()) {
	var group sync.WaitGroup
	for _, run := range []func(context.Context, func()){s.mirrors.Run, s.groups.Run, s.source.WatchPods, s.configs.Run, s.jobRights.Run, s.history.ledger.Watch} {
		group.Go(func() { run(ctx, changed) })
	}
	group.Wait()
}

// snapshot is a copy of the cluster at one moment.
type snapshot struct {
	// copies has Allot's objects. Of the Queues, own has Allot's, and others the rest.
	copies      owned.Copies
	own, others owned.Objects
	groups      map[owned.Key]*podGroup
}

// snapshot has Allot's objects of some kinds only.
func (s *Scheduler) snapshot(kinds ...*owned.Kind) (snapshot, error) {
	objects, objectsErr := s.mirrors.Snapshot(kinds...)
	groups, groupsErr := s.groups.Snapshot()
	if s.configs.IsStarting() {
		return snapshot{}, cluster.ErrNotSynced
	}
	if err := cmp.Or(objectsErr, groupsErr); err != nil {
		return snapshot{}, orNotInstalled(err)
	}
	now := snapshot{copies: objects, own: objects.Unpack(queueKind), groups: groups}
	now.others = s.takeOthers(now.own)
	for k := range now.others {
		delete(now.copies, k)
	}
	return now, nil
}

// takeOthers removes the Queues that are not Allot's, and returns them.
func (s *Scheduler) takeOthers(objects owned.Objects) owned.Objects {
	others := owned.Objects{}
	for k, u := range objects {
		if k.Kind == queueKind && u.GetLabels()[owned.OwnerLabel] != s.owner {
			others[k] = u
			delete(objects, k)
		}
	}
	return others
}

func orNotInstalled(err error) error {
	if apierrors.IsNotFound(err) {
		return errNotInstalled
	}
	return err
}

// inUse returns the names of the Queues that have unfinished jobs.
func (now snapshot) inUse() map[string]bool {
	names := map[string]bool{}
	for _, group := range now.groups {
		names[group.queue] = true
	}
	return names
}
