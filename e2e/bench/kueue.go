package main

import (
	"context"
	"errors"
	"log"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/e2e/kubedriver"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// kueueSettings are the feature gates that the manual asks for.
const kueueSettings = "  TASHandleOverlappingFlavors: true\n  TASReplaceNodeDueToNotReadyOverFixedTime: false\n"

// startKueue installs Kueue's own kinds. Unless it is Kueue that is measured, its controller does not run, since it
// would take the processors. The bench then writes each object's status in its place.
func (b *bench) startKueue(ctx context.Context) error {
	if b.realKueue {
		return b.cp.StartKueue(ctx, kueueSettings)
	}
	if err := b.cp.InstallKueueKinds(ctx); err != nil {
		return err
	}
	// The API server would cache every object in the older version too, which nothing reads.
	_, err := b.cp.Kubectl(ctx, nil, "patch", "crd", "workloads.kueue.x-k8s.io", "localqueues.kueue.x-k8s.io", "--type", "json",
		"--patch", `[{"op": "test", "path": "/spec/versions/0/name", "value": "v1beta1"}, {"op": "remove", "path": "/spec/versions/0"}]`)
	if err != nil {
		return err
	}
	return b.answerChanges(ctx)
}

func activeStatus(queue *unstructured.Unstructured) object {
	active := condition("Active", metav1.ConditionTrue, time.Now(), "Can admit new workloads")
	active["observedGeneration"] = queue.GetGeneration()
	return object{"conditions": []any{active}}
}

// answerChanges writes the status of each ClusterQueue and Cohort whose spec has changed, which Allot waits for.
func (b *bench) answerChanges(ctx context.Context) error {
	client, err := dynamic.NewForConfig(kubedriver.CountingWrites(b.cp.Config, &b.answers))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	b.stops = append(b.stops, func() error {
		cancel()
		return nil
	})
	answer := func(resource string, statusOf func(*unstructured.Unstructured) object) error {
		objects, generations := client.Resource(kueueKind(resource)), map[string]int64{}
		return kubedriver.FollowUnstructured(ctx, objects, func(u *unstructured.Unstructured, gone bool) {
			changed := generations[u.GetName()] != u.GetGeneration()
			generations[u.GetName()] = u.GetGeneration()
			if status := statusOf(u); changed && !gone && status != nil {
				if _, err := setStatus(ctx, objects, u.GetName(), status); err != nil && ctx.Err() == nil {
					log.Print(err)
				}
			}
		})
	}
	return errors.Join(answer("clusterqueues", activeStatus), answer("cohorts", withoutFairSharing))
}

func withoutFairSharing(cohort *unstructured.Unstructured) object {
	if _, found, _ := unstructured.NestedMap(cohort.Object, "status", "fairSharing"); found {
		return object{"fairSharing": nil}
	}
	return nil
}

// activateQueues notes where jobs are admitted and, in Kueue's place, marks every LocalQueue as taken up.
func (b *bench) activateQueues(ctx context.Context) error {
	b.clusterQueueOf, b.flavorOf = map[string]string{}, map[string]string{}
	client := b.cp.Dynamic.Resource(kueueKind("localqueues"))
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, u := range list.Items {
		if name, _, _ := unstructured.NestedString(u.Object, "spec", "clusterQueue"); !strings.HasPrefix(name, "allot-protected-") {
			b.clusterQueueOf[strings.TrimPrefix(u.GetNamespace(), owned.NamespacePrefix)] = name
		}
	}
	flavors, err := b.cp.Dynamic.Resource(kueueKind("resourceflavors")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, u := range flavors.Items {
		pool, _, _ := unstructured.NestedString(u.Object, "spec", "nodeLabels", owned.PoolLabel)
		b.flavorOf[pool] = u.GetName()
	}
	if b.realKueue {
		return nil
	}
	return each(ctx, list.Items, func(ctx context.Context, u unstructured.Unstructured) error {
		_, err := setStatus(ctx, client.Namespace(u.GetNamespace()), u.GetName(), activeStatus(&u))
		return err
	})
}
