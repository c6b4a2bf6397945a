// Package control stops the jobs of a Kubernetes cluster and reads their logs, one request at a time.
//
// It finds a job's objects by the UIDs in owner references, and every write names the UID that it is meant for.
package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/domain"
)

// ErrGone refuses an action on a job that has ended meanwhile.
var ErrGone = domain.Refuse(domain.ErrNotFound, "The cluster no longer has this job.")

// Rights names where Allot's rights over jobs come from, for the messages that say they are missing.
type Rights struct {
	Role string
	// Remedy is a sentence on how Allot comes to have the role in a namespace.
	Remedy string
}

// BoundByAllot is the Rights of a role that Allot binds to itself, from one of the repository's files.
func BoundByAllot(role, file string) Rights {
	return Rights{role, "It gets those rights in the namespaces of its queues once an admin has applied this release's `" + file + "` and enforcement is on."}
}

// Client reaches one cluster.
type Client struct {
	Dynamic  dynamic.Interface
	metadata metadata.Interface
	core     corev1client.CoreV1Interface
	reviews  authorizationv1client.SelfSubjectAccessReviewInterface
	rights   Rights
}

// New does not reach the cluster yet.
func New(config *rest.Config, rights Rights) (*Client, error) {
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("setting up the connection: %w", err)
	}
	objects, objectsErr := dynamic.NewForConfigAndClient(config, connection)
	names, namesErr := metadata.NewForConfigAndClient(config, connection)
	core, coreErr := corev1client.NewForConfigAndClient(config, connection)
	authorization, authorizationErr := authorizationv1client.NewForConfigAndClient(config, connection)
	if err := errors.Join(objectsErr, namesErr, coreErr, authorizationErr); err != nil {
		return nil, fmt.Errorf("setting up the clients: %w", err)
	}
	return &Client{objects, names, core, authorization.SelfSubjectAccessReviews(), rights}, nil
}

// Namespace is one in which Allot has its rights over jobs, with the pods that it had when it was entered.
type Namespace struct {
	*Client
	Name string
	Pods []corev1.Pod
	// parents has the controllers of the objects of each kind that has been listed.
	parents map[schema.GroupVersionKind]map[types.UID]*metav1.OwnerReference
}

// Enter refuses a namespace in which Allot lacks its rights.
func (c *Client) Enter(ctx context.Context, name string) (*Namespace, error) {
	if name == "" { // which would stand for all
		return nil, ErrGone
	}
	review, err := c.reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: name, Verb: "get", Resource: "pods", Subresource: "log"},
	}}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	if !review.Status.Allowed {
		return nil, domain.Refuse(domain.ErrCluster, "Allot may not act on jobs or read logs in the namespace %s. %s", domain.Quote(name), c.rights.Remedy)
	}
	pods, err := c.core.Pods(name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return &Namespace{c, name, pods.Items, map[schema.GroupVersionKind]map[types.UID]*metav1.OwnerReference{}}, nil
}

// Refusal words an error for anyone who sees the job. The cluster's own text may name its addresses or other queues, so it is only logged.
func Refusal(ctx context.Context, err error) error {
	if _, isRefusal := errors.AsType[*domain.Refusal](err); err == nil || isRefusal {
		return err
	}
	slog.WarnContext(ctx, "a request about a job failed", "error", err)
	status, isAnswer := errors.AsType[*apierrors.StatusError](err)
	switch {
	case apierrors.IsNotFound(err):
		return ErrGone
	case apierrors.IsConflict(err):
		return domain.Refuse(domain.ErrStale, "The job changed meanwhile. Try again.")
	case isAnswer:
		return domain.Refuse(domain.ErrCluster, "The cluster refused this, with status %d. Allot's own log has its answer.", status.ErrStatus.Code)
	default:
		return domain.Refuse(domain.ErrCluster, "The cluster cannot be reached. Allot's own log has the cause.")
	}
}
