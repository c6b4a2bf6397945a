package kueue

import (
	"context"
	"encoding/json"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"

	"github.com/allot-project/allot/internal/cluster/kube/control"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// workloadChange is what to merge into a Workload.
type workloadChange struct{ annotations, spec control.Fields }

// changeWorkload has decide judge a Workload as it is now, and writes the change, if there is one, only to that version.
// So a hold and Allot's own evictions never undo each other. It passes over a Workload that has finished or gone.
func changeWorkload(ctx context.Context, client dynamic.Interface, k owned.Key, decide func(*workload) (*workloadChange, error)) error {
	workloads := client.Resource(k.Kind.Resource).Namespace(k.Namespace)
	return retry.RetryOnConflict(wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.5, Steps: 10}, func() error {
		// Allot may list Workloads, but not get one.
		found, err := workloads.List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", k.Name).String()})
		if err != nil || len(found.Items) == 0 {
			return err
		}
		w, unfinished := readWorkload(&found.Items[0])
		if !unfinished {
			return nil
		}
		change, err := decide(w)
		if change == nil {
			return err
		}
		metadata := control.Fields{"uid": w.uid, "resourceVersion": found.Items[0].GetResourceVersion()}
		if change.annotations != nil {
			metadata["annotations"] = change.annotations
		}
		patch, _ := json.Marshal(control.Fields{"metadata": metadata, "spec": change.spec}) // it holds only plain values
		if _, err := workloads.Patch(ctx, k.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager}); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}
