package owned

import (
	"context"
	"fmt"
	"maps"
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

// Grant is the role that Allot gives itself during one round. The zero value gives none.
type Grant struct {
	role string
	// account is the API server's name for Allot, or empty if it needs no role or cannot have one.
	account string
	// unknown is set while Allot cannot tell which.
	unknown bool
}

// Grant returns a warning if Allot cannot have its role.
func (j *JobRights) Grant(ctx context.Context) (_ Grant, warnings []string) {
	roles, err := j.Snapshot()
	if err == nil && len(roles) > 0 && j.self == "" {
		j.self, err = j.whoAmI(ctx)
	}
	switch {
	case apierrors.IsForbidden(err):
		return Grant{role: j.role, unknown: true}, []string{fmt.Sprintf("Allot may not stop, hold or reorder jobs, or read their logs; apply `%s` again.", j.file)}
	case err != nil || len(roles) == 0: // credentials that may look for the role and need none are an admin's
		return Grant{role: j.role, unknown: err != nil}, nil
	default:
		return Grant{role: j.role, account: j.self}, nil
	}
}

// Bindings returns the role bindings for some namespaces, which may repeat.
// While Allot cannot tell which it needs, it takes those that exist out of the copies, so that they are left alone.
func (g Grant) Bindings(namespaces []string, existing Copies) (bindings []*Object) {
	if g.unknown {
		maps.DeleteFunc(existing, func(k Key, _ *Packed) bool { return k.Kind == RoleBindingKind && k.Name == g.role })
	}
	for _, namespace := range domain.SortedSet(namespaces) {
		bindings = append(bindings, g.In(namespace)...)
	}
	return bindings
}

// In returns the role binding for one namespace, if Allot needs any.
func (g Grant) In(namespace string) []*Object {
	if g.account == "" {
		return nil
	}
	return []*Object{{
		Key: Key{Kind: RoleBindingKind, Namespace: namespace, Name: g.role},
		Body: roleBindingBody{
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: RoleKind.Name, Name: g.role},
			Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: g.account}},
		},
		Needs: []Key{{Kind: NamespaceKind, Name: namespace}},
	}}
}

// JobNamespaces are those in which Allot needs its role. They include a former
// member's for as long as they have a job in a queue, which someone may have to stop.
func JobNamespaces(state *domain.State) []string {
	namespaces := BoundNamespaces(state)
	for _, queue := range state.Plan.Queues {
		for _, member := range queue.Members {
			namespaces = append(namespaces, Namespace(member))
		}
	}
	for _, job := range state.Jobs {
		if IsMemberNamespace(job.Namespace) {
			namespaces = append(namespaces, job.Namespace)
		}
	}
	return namespaces
}

// BoundNamespaces are the teams' own among the JobNamespaces.
func BoundNamespaces(state *domain.State) (namespaces []string) {
	existing := state.Inventory.Namespaces
	for _, queue := range state.Plan.Queues {
		for _, bound := range queue.Namespaces {
			if _, exists := slices.BinarySearch(existing, bound); exists || len(existing) == 0 {
				namespaces = append(namespaces, bound)
			}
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
