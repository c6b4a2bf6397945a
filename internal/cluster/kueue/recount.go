package kueue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// When Kueue starts, or is given a ClusterQueue anew, it counts the running jobs on their nodes
// without taking a limit for the request. It then misses their GPUs, and 0.17.8 crashes on a pod that
// states no request at all, at every start. It counts nothing while a Topology is missing, and reads
// a Workload rightly when that changes. So Allot withholds the topologies until it has changed each.

// livenessInterval is how often Allot asks whether Kueue is there, while such jobs run.
const livenessInterval = 5 * time.Second

const parallelRereads = 16

// cohortWebhook is in the API server's message if Kueue does not answer for a Cohort.
const cohortWebhook = "cohort.kb.io"

var errKueueAway = errors.New("it is withheld until Kueue runs again, since Kueue can crash on it at its start")

// recounter sees Kueue through counting the running jobs again.
type recounter struct {
	client dynamic.Interface
	alarm  *alarm
	// answered is when Kueue last did.
	answered time.Time
	// reread has the Workloads that were changed since the topologies were last withheld.
	reread sync.Map
}

// isMisread reports whether Kueue would count the job wrongly.
func (w *workload) isMisread() bool {
	leansOnLimit := func(c corev1.Container) bool {
		for name := range c.Resources.Limits {
			if _, stated := c.Resources.Requests[name]; !stated {
				return true
			}
		}
		return len(c.Resources.Requests) == 0
	}
	return slices.ContainsFunc(w.podSets, func(set podSet) bool { return set.pinned && slices.ContainsFunc(set.spec.Containers, leansOnLimit) })
}

func misread(workloads map[owned.Key]*workload) map[owned.Key]*workload {
	found := map[owned.Key]*workload{}
	for k, w := range workloads {
		if w.isMisread() {
			found[k] = w
		}
	}
	return found
}

// isAway reports whether Kueue's webhook fails to answer for a write that changes nothing.
func (c *recounter) isAway(ctx context.Context) bool {
	if left := livenessInterval - time.Since(c.answered); left > 0 {
		c.alarm.in(left)
		return false
	}
	c.alarm.in(livenessInterval)
	options := metav1.PatchOptions{FieldManager: owned.FieldManager, DryRun: []string{metav1.DryRunAll}}
	_, err := c.client.Resource(cohortKind.Resource).Patch(ctx, probeName, types.MergePatchType, []byte("{}"), options)
	if err == nil {
		c.answered = time.Now()
	}
	return apierrors.IsInternalError(err) && strings.Contains(err.Error(), cohortWebhook)
}

// withholdTopologies deletes them if Kueue is about to count the running jobs again.
func (r reconciliation) withholdTopologies(ctx context.Context) {
	if len(r.misread) == 0 {
		return
	}
	recreates := false
	for _, w := range r.misread {
		recreates = recreates || r.WillCreate(owned.Key{Kind: clusterQueueKind, Name: w.clusterQueue})
	}
	if recreates || r.recounter.isAway(ctx) {
		r.recounter.reread.Clear()
		r.Discard(ctx, topologyKind, r.discard)
	}
}

// writeTopologies comes last. Until then, the ClusterQueues that need them start no job.
func (r reconciliation) writeTopologies(ctx context.Context) {
	if !r.AnyStale(topologyKind) {
		return
	}
	err := r.haveReread(ctx)
	r.Each(ctx, func(ctx context.Context, t *owned.Target) error {
		if err != nil {
			return err
		}
		return r.update(ctx, t)
	}, topologyKind)
}

// haveReread changes each Workload that Kueue may have misread, once it runs.
func (r reconciliation) haveReread(ctx context.Context) error {
	if len(r.misread) == 0 {
		return nil
	}
	if err := r.awaitKueue(ctx); err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, rereadAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
	var group errgroup.Group
	group.SetLimit(parallelRereads)
	for k := range r.misread {
		if _, done := r.recounter.reread.Load(k); done {
			continue // in a round that ran out of time
		}
		group.Go(func() error {
			_, err := r.Resource(k).Patch(ctx, k.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager})
			// One that cannot be changed must not keep every queue from starting jobs.
			if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) {
				return fmt.Errorf("having Kueue read %s again: %w", k, err)
			}
			r.recounter.reread.Store(k, true)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return r.awaitKueue(ctx) // which gives Kueue the time to hear of the last one
}

func (r reconciliation) awaitKueue(ctx context.Context) error {
	patient, cancel := context.WithTimeout(ctx, intakeTimeout)
	defer cancel()
	if r.intake.probe(patient) != nil {
		return errKueueAway
	}
	return nil
}
