package owned

import (
	"context"
	"fmt"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/domain"
)

// BoundAnnotation is on Allot's admission policy, and lists the bound namespaces that it covers. The
// RBAC files let Allot bind its role for jobs in those, in its members' namespaces, and nowhere else.
const BoundAnnotation = KeyPrefix + "namespaces"

// JobRights gives Allot's own account its role for actions and logs in the namespaces of its queues.
type JobRights struct {
	client     dynamic.Interface
	role, file string
	// Mirror has the role, if the cluster does.
	*Mirror[bool]
	// self is the API server's name for Allot, once that is known.
	self string
}

// NewJobRights is for a role that one of the repository's RBAC files defines.
func NewJobRights(client dynamic.Interface, role, file string) *JobRights {
	exists := func(*unstructured.Unstructured) (bool, bool) { return true, true }
	return &JobRights{client: client, role: role, file: file, Mirror: NewMirror(client, RoleKind, metav1.ListOptions{FieldSelector: "metadata.name=" + role}, exists)}
}

// Bindings returns the role bindings that the state calls for, or a warning if Allot cannot have them.
// While it cannot tell which, it takes those that exist out of the copies, so that they are left alone.
func (j *JobRights) Bindings(ctx context.Context, state *domain.State, existing Copies) (bindings []*Object, warnings []string) {
	roles, err := j.Snapshot()
	if err == nil && len(roles) > 0 && j.self == "" {
		j.self, err = j.whoAmI(ctx)
	}
	if err != nil {
		for k := range existing {
			if k.Kind == RoleBindingKind && k.Name == j.role {
				delete(existing, k)
			}
		}
	}
	switch {
	case apierrors.IsForbidden(err):
		return nil, []string{fmt.Sprintf("Allot may not stop, hold or reorder jobs, or read their logs; apply `%s` again.", j.file)}
	case err != nil || len(roles) == 0: // credentials that may look for the role and need none are an admin's
		return nil, nil
	}
	for _, namespace := range domain.SortedNames(jobNamespaces(state)) {
		bindings = append(bindings, &Object{
			Key: Key{Kind: RoleBindingKind, Namespace: namespace, Name: j.role},
			Body: roleBindingBody{
				RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: RoleKind.Name, Name: j.role},
				Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: j.self}},
			},
			Needs: []Key{{Kind: NamespaceKind, Name: namespace}},
		})
	}
	return bindings, nil
}

// jobNamespaces include a former member's for as long as they have a job in a queue, which someone may have to stop.
func jobNamespaces(state *domain.State) map[string]bool {
	namespaces, existing := map[string]bool{}, state.Inventory.Namespaces
	for _, queue := range state.Plan.Queues {
		for _, member := range queue.Members {
			namespaces[Namespace(member)] = true
		}
		for _, bound := range queue.Namespaces {
			if _, exists := slices.BinarySearch(existing, bound); exists || len(existing) == 0 {
				namespaces[bound] = true
			}
		}
	}
	for _, job := range state.Jobs {
		if IsMemberNamespace(job.Namespace) {
			namespaces[job.Namespace] = true
		}
	}
	return namespaces
}

func (j *JobRights) whoAmI(ctx context.Context) (string, error) {
	api, review := authenticationv1.SchemeGroupVersion, &unstructured.Unstructured{}
	review.SetGroupVersionKind(api.WithKind("SelfSubjectReview"))
	review, err := j.client.Resource(api.WithResource("selfsubjectreviews")).Create(ctx, review, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return "", err
	}
	name, _, err := unstructured.NestedString(review.Object, "status", "userInfo", "username")
	return name, err
}
