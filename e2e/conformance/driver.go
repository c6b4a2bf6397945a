// Package conformance checks that a real scheduler enforces what is posted to
// Allot's forms. A scheduler's tests implement [Driver] and call [Run].
package conformance

import (
	"context"
	"errors"
	"testing"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/internal/cluster"
)

// ErrRefused is what Submit wraps if the cluster does not take the job.
var ErrRefused = errors.New("the cluster refused the job")

// Driver is an empty cluster, as its users and its operator see it.
type Driver interface {
	// Dialect has the scheduler's declaration, which says which scenarios it must pass.
	Dialect() cluster.Dialect
	// Shortfalls names the scenarios that the scheduler misses, each with the approximated feature that is the cause.
	Shortfalls() map[string]domain.Feature

	// AddNodes makes healthy nodes join.
	AddNodes(ctx context.Context, nodes []Node) error
	// Connect adds the cluster to Allot under a name.
	Connect(ctx context.Context, admin *allottest.Client, name string) error
	// Written lists what Allot has put into the cluster.
	Written(ctx context.Context) ([]string, error)

	Jobs
}

// Linked is a Driver whose scheduler is real. Every Driver that is no Server must be one.
type Linked interface {
	// Link is called before Connect. It also returns words that the cluster's page must have while the link is cut.
	Link(t *testing.T) (link Link, unreachable string)
}

// Link is the way from Allot to the scheduler. A fault lasts until the test ends or mend is called, once or more.
// The suite neither submits nor removes a job meanwhile.
type Link interface {
	// Cut makes the scheduler unreachable for Allot.
	Cut(t *testing.T) (mend func())
	// HoldWrite lets the scheduler carry out Allot's nth write from now, then closes held, and keeps Allot waiting for the answer.
	HoldWrite(t *testing.T, nth int) (held <-chan struct{}, mend func())
}

// Namespaces is what a Driver must also be, if its scheduler binds queues to them.
type Namespaces interface {
	// AddNamespace creates one whose own rights let everyone submit.
	AddNamespace(ctx context.Context, name string) error
}

// PoolLabel is the label whose value is a node's pool.
const PoolLabel = "example.com/pool"

// OneLabel is a Driver whose nodes have one label at most.
type OneLabel interface {
	// PoolLabel is the name under which Allot shows the value of a node's [PoolLabel].
	PoolLabel() string
}

// Server is a running Allot. A Driver whose cluster is a model, which bin/allot cannot reach, is one itself.
type Server interface {
	SignIn(ctx context.Context, username, password string) (*allottest.Client, error)
	Stop()
	Restart(ctx context.Context) error
}

// Jobs is the part of a cluster that its users see.
type Jobs interface {
	// Submit submits a job as its user. It runs until it is removed.
	Submit(ctx context.Context, job Job) error
	// Remove ends a job, whether it runs or waits.
	Remove(ctx context.Context, job Job) error
	// Follow starts reporting each job's changes, in the order in which they happen, until ctx ends.
	Follow(ctx context.Context, report func(job string, state State)) error
}

// Placements is what Jobs can also be, if it knows where they run. A scheduler that enforces pools needs it.
type Placements interface {
	// NodesOf returns the node of each of a job's pods that runs.
	NodesOf(ctx context.Context, job Job) ([]string, error)
}

// Diagnostics is what Jobs can also be, if the scheduler says why a job waits.
type Diagnostics interface {
	// Diagnose returns the scheduler's own account of the jobs and their queues, for a test that has failed.
	Diagnose(ctx context.Context, jobs []Job) string
}

// Kubernetes is a Driver whose jobs are pods, on nodes that have other pods too. [RunOnNodes] needs one, and so does
// [Run] for a scheduler that enforces tolerations, topology or autoscaling.
type Kubernetes interface {
	Driver
	Placements

	// RemoveNode takes a node away, with its pods.
	RemoveNode(ctx context.Context, node string) error
	// SetReady makes a node NotReady, or Ready again. Its pods stay.
	SetReady(ctx context.Context, node string, ready bool) error
	// Autoscale adds a node like the template for each pending pod that it would suit, and removes those that are idle, until ctx ends.
	Autoscale(ctx context.Context, template Node) error

	// AddOutsidePod puts a pod that belongs to no queue on a node.
	AddOutsidePod(ctx context.Context, name, node string, requests domain.Amounts) error
	RemoveOutsidePod(ctx context.Context, name string) error
	// AddDaemonSet runs a pod on every node that has the labels, and returns once they all run.
	AddDaemonSet(ctx context.Context, name string, nodeLabels map[string]string, requests domain.Amounts) error
	// RefuseImage has the API server refuse every pod with the image.
	RefuseImage(ctx context.Context, image, message string) error

	// SubmitManifest creates a job, as a user, from a page's text.
	SubmitManifest(ctx context.Context, user, manifest string) (Job, error)
	// Writes counts the changes to the objects that hold the plan, for as long as none is deleted.
	Writes(ctx context.Context) (int64, error)
}

// Node is a machine. One that offers SharedGPU shares cards of SharedCardMemory.
type Node struct {
	Name   string
	Labels map[string]string
	Offers domain.Amounts
	Taints []domain.Taint
}

// SharedCardMemory is the size of every shared card.
const SharedCardMemory = 16 * domain.SharedGiB

// Job is a number of equal pods that start together.
type Job struct {
	Name, Queue, User string
	Pods              int
	// Pod is what each pod requests.
	Pod domain.Amounts
	// MaxRunTime is the limit that the job itself states, if any.
	MaxRunTime domain.Duration
	// Protected asks never to be evicted for another queue.
	Protected bool

	// The rest is for Kubernetes, and optional. Within is a node label, such as a rack's, whose value the pods must share.
	Within string
	// Namespace is one of AddNamespace's, in place of the user's own. A job there need not name a queue.
	Namespace string
	// Selector is the pods' node selector. If it is nil, the driver chooses one that suits Pod.
	Selector map[string]string
	Image    string
	// Labels are the job's own, beside the one that names its queue.
	Labels map[string]string
}

// GroupMember is a user whom the cluster knows to be in Group. A scheduler that enforces groups needs both.
const (
	Group       = "chemists"
	GroupMember = "ann"
)

// The images with which a pod does not come to run.
const (
	MissingImage  = "example.com/missing"
	CrashingImage = "example.com/crashing"
	// SlowImage takes for ever to pull on nodes that have SlowLabel.
	SlowImage = "example.com/slow"
)

// SlowLabel marks the nodes that do not have SlowImage yet.
const SlowLabel = "example.com/slow"

// State is where a job stands.
type State int

// The states of a job. One that is evicted goes back to Waiting.
const (
	Waiting State = iota
	Running
	Gone
)
