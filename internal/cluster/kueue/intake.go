package kueue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	// intakeTimeout is how long a round waits for Kueue. The next one waits for the same writes.
	intakeTimeout = 10 * time.Second
	intakePoll    = 15 * time.Millisecond
	parallelPolls = 16
)

var errKueueLate = errors.New("it waits for Kueue, which has not taken in Allot's last change; check that Kueue's controller runs")

// intake knows which of Allot's writes Kueue may not have taken in yet.
//
// Kueue hears of Cohorts and of ClusterQueues by separate ways, and either may
// overtake the other. So the order of two writes means nothing to it, unless it
// has taken in the first before the second is made.
type intake struct {
	client dynamic.Interface

	resumed   sync.Once
	rehearsed rehearsed

	mu sync.Mutex
	// cohorts is set if any Cohort is awaited; one answer serves them all.
	cohorts       bool
	clusterQueues map[owned.Key]bool
	// refused is set if the cluster did not let Allot ask Kueue the last time.
	refused bool
}

func newIntake(client dynamic.Interface) *intake {
	return &intake{client: client, clusterQueues: map[owned.Key]bool{}}
}

// resume expects, on its first call, whatever an earlier Allot may have left unheard.
func (in *intake) resume(existing owned.Copies) {
	in.resumed.Do(func() {
		for k, live := range existing {
			if holdsQuota(k) && (k.Kind == cohortKind || !isObserved(live.Unpack())) {
				in.expect(k)
			}
		}
	})
}

// expect notes that a Cohort or ClusterQueue has been written or deleted.
func (in *intake) expect(k owned.Key) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if k.Kind == cohortKind {
		in.cohorts = true
	} else {
		in.clusterQueues[k] = true
	}
}

// await returns nil only once Kueue has taken in all that was expected.
func (in *intake) await(ctx context.Context) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	patient, cancel := context.WithTimeout(ctx, intakeTimeout)
	defer cancel()

	var ways errgroup.Group
	if in.cohorts {
		ways.Go(func() error {
			err := in.probe(patient)
			in.cohorts = err != nil
			return err
		})
	}
	ways.Go(func() error { return in.awaitClusterQueues(patient) })
	err := ways.Wait()
	in.refused = err != nil && patient.Err() == nil && !passes(err)
	switch {
	case err == nil:
		return nil
	case patient.Err() != nil:
		return errKueueLate
	default:
		return fmt.Errorf("asking whether Kueue has heard of Allot's last change: %w", err)
	}
}

// awaitClusterQueues forgets each that Kueue has taken in, even if others outlast ctx.
func (in *intake) awaitClusterQueues(ctx context.Context) error {
	awaited := slices.Collect(maps.Keys(in.clusterQueues))
	heard := make([]bool, len(awaited))
	polls, ctx := errgroup.WithContext(ctx)
	polls.SetLimit(parallelPolls)
	for i, k := range awaited {
		polls.Go(func() error {
			err := in.until(ctx, k, isObserved)
			heard[i] = err == nil
			return err
		})
	}
	err := polls.Wait()
	for i, k := range awaited {
		if heard[i] {
			delete(in.clusterQueues, k)
		}
	}
	return err
}

// isObserved reports whether Kueue has written the status of a ClusterQueue as it now is, or will write none again.
func isObserved(clusterQueue *unstructured.Unstructured) bool {
	active := meta.FindStatusCondition(statusOf(clusterQueue).Conditions, activeCondition)
	return active != nil && active.ObservedGeneration == clusterQueue.GetGeneration() || clusterQueue.GetDeletionTimestamp() != nil
}

// probeKey names an empty Cohort outside the tree, which Kueue looks at only when Allot changes it.
var probeKey = owned.Key{Kind: cohortKind, Name: probeName}

func probeObject(annotations map[string]string) *owned.Object {
	return &owned.Object{Key: probeKey, Annotations: annotations, Body: owned.WithSpec[cohortSpec]{}, Essential: true}
}

// probe waits until Kueue has taken in every Cohort written so far. A Cohort's status does not
// tell, but Kueue takes changed Cohorts in turn, and corrects a wrong status on its way.
func (in *intake) probe(ctx context.Context) error {
	const wrongShare = 1 // a Cohort without a parent has none
	patch := func(body []byte, subresource ...string) (*unstructured.Unstructured, error) {
		options := metav1.PatchOptions{FieldManager: owned.FieldManager}
		return in.client.Resource(cohortKind.Resource).Patch(ctx, probeName, types.MergePatchType, body, options, subresource...)
	}
	marked, err := patch(fmt.Appendf(nil, `{"status":{"fairSharing":{"weightedShare":%d}}}`, wrongShare), "status")
	if err != nil {
		return err
	}
	// Only a new spec counts as a change.
	if _, err := patch(fmt.Appendf(nil, `{"spec":{"fairSharing":{"weight":%d}}}`, marked.GetGeneration())); err != nil {
		return err
	}
	return in.until(ctx, probeKey, func(probe *unstructured.Unstructured) bool {
		share, _, _ := unstructured.NestedInt64(probe.Object, "status", "fairSharing", "weightedShare")
		return share != wrongShare
	})
}

// until waits for an object to be done, or gone.
func (in *intake) until(ctx context.Context, k owned.Key, done func(*unstructured.Unstructured) bool) error {
	return wait.PollUntilContextCancel(ctx, intakePoll, true, func(ctx context.Context) (bool, error) {
		live, err := in.client.Resource(k.Kind.Resource).Get(ctx, k.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return err == nil && done(live), err
	})
}
