package main

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
)

// savedPool is where maximums are changed.
const savedPool = "a100"

func allocationPath(queue int) string {
	return clusterPath + "/pools/" + savedPool + "/queues/" + queueName(queue)
}

// savedQueue is one without user policies, which therefore has a single ClusterQueue.
func (s size) savedQueue(i int) int { return 2 * (i % (int(s) / 2)) }

func (b *bench) postMaximum(ctx context.Context, queue int, cards domain.Amount) error {
	return b.admin.Post(ctx, allocationPath(queue), url.Values{"max.gpu": {fmt.Sprint(int64(cards))}})
}

// measureSaves raises the maximum of one queue after another by a card, and puts it back untimed.
func (b *bench) measureSaves(ctx context.Context, f *figures) error {
	random, used := seeded(0), b.size.used()
	for i := range b.saves {
		queue := b.size.savedQueue(i)
		cards := used[holding{queueName(queue), savedPool}]
		took, err := b.save(ctx, queue, cards+1)
		if err != nil {
			return err
		}
		f.saves = append(f.saves, took)
		if _, err := b.save(ctx, queue, cards); err != nil {
			return err
		}
		sleep(ctx, time.Duration(random.Int64N(int64(time.Second)))) // or each would meet the worker at the same point of its round
	}
	return nil
}

// save returns how long a new maximum took to reach the ClusterQueue, once Allot has reported on it too.
func (b *bench) save(ctx context.Context, queue int, cards domain.Amount) (time.Duration, error) {
	which := metav1.ListOptions{FieldSelector: "metadata.name=" + b.clusterQueueOf[b.size.userName(queue, 0)]}
	took, err := timeUntil(ctx, b.cp.Dynamic.Resource(kueueKind("clusterqueues")), which,
		func() error { return b.postMaximum(ctx, queue, cards) },
		func(q clusterQueue) bool { return q.ceiling(b.flavorOf[savedPool]) == int64(cards) })
	if err != nil {
		return 0, err
	}
	return took, b.until(ctx, func(c domain.Cluster) bool { return c.Report.Revision == c.Revision })
}

// measureAdmissions times the same raise until Kueue has admitted one of the queue's waiting jobs, which is then deleted.
func (b *bench) measureAdmissions(ctx context.Context, f *figures) error {
	used, waits := b.size.used(), map[string]bool{}
	for _, j := range b.size.allJobs() {
		waits[j.workloadName()] = j.node == ""
	}
	for i := range b.saves {
		queue := b.size.savedQueue(i)
		cards := used[holding{queueName(queue), savedPool}]
		var admitted metav1.ObjectMeta
		took, err := timeUntil(ctx, b.cp.Dynamic.Resource(workloads), metav1.ListOptions{LabelSelector: queueLabel + "=" + queueName(queue)},
			func() error { return b.postMaximum(ctx, queue, cards+1) },
			func(w conditioned) bool {
				admitted = w.Metadata
				return waits[w.Metadata.Name] && meta.IsStatusConditionTrue(w.Status.Conditions, "Admitted")
			})
		if err != nil {
			return err
		}
		f.admissions, waits[admitted.Name] = append(f.admissions, took), false
		log.Printf("Kueue admitted %s after %s", admitted.Name, readable(took))
		if _, err := b.save(ctx, queue, cards); err != nil {
			return err
		}
		if err := b.cp.Dynamic.Resource(workloads).Namespace(admitted.Namespace).Delete(ctx, admitted.Name, metav1.DeleteOptions{}); err != nil {
			return err
		}
		sleep(ctx, 2*time.Second)
	}
	return nil
}

// timeUntil is the time from the start of an action until one of some objects, read as a T, is as wanted.
func timeUntil[T any](ctx context.Context, objects dynamic.ResourceInterface, which metav1.ListOptions, act func() error, wanted func(T) bool) (time.Duration, error) {
	which.ResourceVersion, which.TimeoutSeconds = "0", new(int64(300))
	changes, err := objects.Watch(ctx, which)
	if err != nil {
		return 0, err
	}
	defer changes.Stop()
	return timed(func() error {
		if err := act(); err != nil {
			return err
		}
		for event := range changes.ResultChan() {
			if u, ok := event.Object.(*unstructured.Unstructured); ok {
				var now T
				if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &now); err != nil || wanted(now) {
					return err
				}
			}
		}
		return fmt.Errorf("the watch of %s%s ended before the change came", which.FieldSelector, which.LabelSelector)
	})
}

type conditioned struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Status   struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type clusterQueue struct {
	Spec struct {
		ResourceGroups []struct {
			Flavors []struct {
				Name      string `json:"name"`
				Resources []struct {
					Name           string            `json:"name"`
					NominalQuota   resource.Quantity `json:"nominalQuota"`
					BorrowingLimit resource.Quantity `json:"borrowingLimit"`
				} `json:"resources"`
			} `json:"flavors"`
		} `json:"resourceGroups"`
	} `json:"spec"`
}

// ceiling is how many of a flavor's cards the queue may have. Its two parts move whenever demand does, but only a save changes their sum.
func (q clusterQueue) ceiling(flavor string) (cards int64) {
	for _, group := range q.Spec.ResourceGroups {
		for _, f := range group.Flavors {
			for _, r := range f.Resources {
				if f.Name == flavor && r.Name == gpuResource {
					cards += r.NominalQuota.Value() + r.BorrowingLimit.Value()
				}
			}
		}
	}
	return cards
}
