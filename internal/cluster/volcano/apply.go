package volcano

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// writtenKinds are the kinds of object that Allot writes.
var writtenKinds = []*owned.Kind{queueKind, owned.NamespaceKind, owned.RoleKind, owned.RoleBindingKind, owned.PolicyKind, owned.PolicyBindingKind}

// Apply makes the cluster's objects and node labels match the state's plan.
func (s *Scheduler) Apply(ctx context.Context, state *domain.State) domain.ApplyReport {
	report := domain.ApplyReport{Revision: state.Cluster.Revision}
	now, err := s.snapshot(writtenKinds...)
	if err == nil {
		err = checkSelectors(state.Plan)
	}
	if err != nil {
		report.Failure = err.Error()
		return report
	}

	queues := queueObjects(state)
	queues = append(queues, now.retiredQueues(queues)...)
	shield(state, queues)
	grant, lackedRights := s.jobRights.Grant(ctx)
	ownBindings := grant.Bindings(owned.JobNamespaces(state), now.copies)
	racks, unwrittenRacks := s.hyperNodes(state, now.copies)
	r := newReconciliation(s, slices.Concat(memberObjects(state, s.owner, owned.UsersWithNamespace(now.copies)), queues, racks, ownBindings), now)
	r.Compare(ctx, s.inPlace)
	if r.CanProceed() {
		s.reopen(ctx, queues, now.own, &report)
		r.write(ctx)
		s.nodes.Label(ctx, state.Inventory, nodeLabels(state.Capacity), &report)
	}
	s.inPlace = r.InPlace()
	r.Report(&report)
	report.Warnings = slices.Concat(report.Warnings, lackedRights, unwrittenRacks, s.configWarnings(state), now.warnings(state))
	return report
}

// retiredQueues returns the Queues that are not wanted and still have jobs. Volcano would lose track of those.
func (now snapshot) retiredQueues(wanted []*owned.Object) []*owned.Object {
	inUse := now.inUse()
	for _, o := range wanted {
		delete(inUse, o.Name)
	}
	var retired []*owned.Object
	for _, name := range domain.SortedNames(inUse) {
		if live := now.own[queueKey(name)]; live != nil {
			retired = append(retired, retiredQueue(name, live.GetAnnotations()[queueAnnotation], live.GetAnnotations()[poolAnnotation]))
		}
	}
	return retired
}

// reopen opens the Queues that someone has closed, parents first. It sets their
// status, since the right to send Volcano a Command is also the right to abort any job.
func (s *Scheduler) reopen(ctx context.Context, queues []*owned.Object, existing owned.Objects, report *domain.ApplyReport) {
	for _, o := range queues {
		live := existing[o.Key]
		if live == nil || stateOf(live) == "" || stateOf(live) == stateOpen {
			continue
		}
		patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"status":{"state":%q}}`, live.GetResourceVersion(), stateOpen)
		_, err := s.client.Resource(queueKind.Resource).Patch(ctx, o.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: owned.FieldManager}, "status")
		switch {
		case err == nil:
			report.Repaired = append(report.Repaired, domain.Drift{Object: o.String(), Queue: o.Annotations[queueAnnotation], Change: "closed"})
		case !apierrors.IsConflict(err) && !apierrors.IsNotFound(err): // those mean that the copy is behind
			report.Warnings = append(report.Warnings, fmt.Sprintf("opening %s: %v", o.Key, err))
		}
	}
}

// waitsFor says why an object that has been written is not in effect, or returns "".
func waitsFor(t *owned.Target) string {
	switch state := stateOf(t.Live); {
	case t.Kind != queueKind || state == stateOpen:
		return ""
	case state == "":
		return fmt.Sprintf("Volcano has not taken up %s yet.", t.Key)
	default:
		return fmt.Sprintf("%s is %s.", t.Key, state)
	}
}
