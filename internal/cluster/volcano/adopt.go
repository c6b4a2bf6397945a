package volcano

import (
	"context"
	"errors"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
	"github.com/allot-project/allot/internal/textfile"
)

// Existing returns the Queues that Allot has not written under this name. If
// those are only Volcano's built-in ones it returns its own, so that a cluster
// which was removed and added again gets its queues back.
func (s *Scheduler) Existing(ctx context.Context) ([]textfile.File, error) {
	own, objects, err := s.listQueues(ctx)
	if err != nil {
		return nil, err
	}
	admins := maps.Clone(objects)
	delete(admins, queueKey(rootQueue))
	delete(admins, queueKey(defaultQueue))
	if len(admins) == 0 && len(own) > 0 {
		objects = own
	}
	return s.asFiles(ctx, objects)
}

// asFiles adds what an import needs to know beside the Queues.
func (s *Scheduler) asFiles(ctx context.Context, objects owned.Objects) ([]textfile.File, error) {
	if len(objects) == 0 {
		return nil, domain.Refuse(domain.ErrNotFound, "The cluster has no Queue of Volcano's to import.")
	}

	// The namespaces that Allot made say who the members of its Queues are.
	namespaces, err := owned.List(ctx, s.client, metav1.ListOptions{LabelSelector: owned.OwnerLabel}, owned.NamespaceKind)
	if err != nil {
		return nil, err
	}
	maps.Copy(objects, namespaces)
	file, err := owned.AsFile("queues.yaml", objects, func(k *owned.Kind, u *unstructured.Unstructured) map[string]any {
		if k != queueKind {
			return nil
		}
		return map[string]any{"state": stateOf(u)}
	})
	return []textfile.File{file}, err
}

func (s *Scheduler) listQueues(ctx context.Context) (own, others owned.Objects, err error) {
	own, err = owned.List(ctx, s.client, metav1.ListOptions{}, queueKind)
	return own, s.takeOthers(own), err
}

// Uninstall deletes Allot's objects and takes its labels off the nodes. The
// members' namespaces stay, since they may hold data. It refuses while a job
// is in one of Allot's Queues: Volcano would lose track of it.
func (s *Scheduler) Uninstall(ctx context.Context) error {
	queues, others, err := s.listQueues(ctx)
	if err != nil {
		return err
	}
	if err := s.refuseJobs(ctx, queues); err != nil {
		return err
	}
	if err := owned.DeleteAll(ctx, s.client, owned.Marked(s.owner), owned.RoleBindingKind); err != nil {
		return err
	}
	if err := s.refuseJobs(ctx, queues); err != nil { // one may have come before the door shut
		return err
	}

	r := newReconciliation(s, nil, snapshot{copies: owned.PackAll(queues), own: queues})
	r.write(ctx)
	var report domain.ApplyReport
	if r.Report(&report); len(report.Warnings) > 0 {
		return errors.New(report.Warnings[0])
	}
	// An account that may not see HyperNodes has written none.
	if err := owned.DeleteAll(ctx, s.client, owned.Marked(s.owner), hyperNodeKind); err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	if err := owned.DeleteAll(ctx, s.client, owned.MarkedAndNamed(s.owner, membersName), owned.PolicyBindingKind, owned.PolicyKind); err != nil {
		return err
	}

	var stillNamed []string
	for _, queue := range others {
		stillNamed = append(stillNamed, nodeGroupsOf(queue)...)
	}
	return owned.RestoreLabel(ctx, s.client, NodeGroupLabel, formerGroupLabel, stillNamed)
}

func (s *Scheduler) refuseJobs(ctx context.Context, queues owned.Objects) error {
	groups, err := owned.List(ctx, s.client, metav1.ListOptions{}, podGroupKind)
	if err != nil {
		return err
	}
	var jobs []string
	for key, u := range groups {
		if group, isRead := readPodGroup(u); isRead && !group.completed && queues[queueKey(group.queue)] != nil {
			jobs = append(jobs, key.Namespace+"/"+group.jobName)
		}
	}
	return owned.RefuseJobs(jobs)
}
