// Package cluster is the boundary between Allot and the systems that it
// manages. Each source of nodes and each scheduler is a package below this
// one, and the worker knows them only by these interfaces.
package cluster

import (
	"context"
	"errors"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/textfile"
)

// ErrNotSynced is what a watcher answers until its first complete read.
var ErrNotSynced = errors.New("the first read of the cluster has not finished")

// Watcher keeps a copy of some of a cluster's state up to date.
type Watcher interface {
	// Watch runs until ctx ends, reconnecting by itself. It calls changed,
	// which never blocks, whenever the copy or the health of the connection
	// may have changed.
	Watch(ctx context.Context, changed func())
}

// Source reads a live cluster's nodes, and takes them out of service.
type Source interface {
	Watcher
	// Inventory answers from the copy. While the copy is incomplete or the
	// cluster cannot be reached it returns an error, never a part.
	Inventory() (domain.Inventory, error)
	// Cordon keeps new work off a node or, if on is false, lets it back. It
	// leaves alone a cordon that is someone else's, and a node that has left.
	Cordon(ctx context.Context, node string, on bool) error
}

// Scheduler is a connection to the scheduler of a live cluster.
type Scheduler interface {
	Watcher
	Adopter
	Historian
	// Jobs returns the unfinished jobs in the plan's queues, sorted by ID,
	// from the copy. A cluster without the scheduler has none.
	Jobs(state *domain.State) ([]domain.Job, error)
	// Items lists what Allot has written, from whichever database. It may be called beside the other methods.
	Items(ctx context.Context, state *domain.State) ([]domain.Item, error)
	// SetStamp leaves a stamp on something that Apply writes, and does nothing until that exists.
	SetStamp(ctx context.Context, stamp domain.Stamp) error
	// Apply makes the scheduler enforce the state's plan. It writes only what
	// differs, so it is cheap to call after every change.
	Apply(ctx context.Context, state *domain.State) domain.ApplyReport
}

// JobKeeper is what a Scheduler can also be, if it keeps its jobs from round to round and reads only those that change.
type JobKeeper interface {
	// KeptJobs is Jobs, as [domain.State.Share] would return them. Nobody may modify them.
	KeptJobs(state *domain.State) ([]*domain.Job, error)
}

// Parter is what a Scheduler can also be, if it writes things that only a later Apply would take back.
type Parter interface {
	// Part takes them back, since no Apply may follow. It does nothing if there are none, and needs no Watch.
	Part(ctx context.Context) error
}

// Dialect is all that Allot knows about a kind of scheduler. Only Connect needs a live cluster.
type Dialect interface {
	Importer
	// Info has the scheduler's name, and the facts that the rules go by.
	Info() domain.SchedulerInfo
	// Help has what the pages say of this scheduler alone.
	Help() Help
	// Connect prepares the connections to a live cluster, which their Watch methods open. What the
	// scheduler writes is marked with name. The source reports each of known that it finds installed.
	Connect(name string, origin domain.Origin, known domain.SchedulerList) (Source, Scheduler, error)
	// Support declares how well the scheduler enforces a feature.
	Support(feature domain.Feature) domain.Support
	// Manifests returns the plan in the scheduler's own terms, as a file to apply without Allot.
	// Where that takes long, it gives up once ctx ends.
	Manifests(ctx context.Context, state *domain.State) ([]byte, error)
	// ManifestFile says what kind of file that is.
	ManifestFile() FileKind
	// ReadNodes reads a list of nodes as the scheduler's own tools save it. Its error is worded for a form.
	ReadNodes(file textfile.File) (domain.Inventory, error)
	// SampleJob returns a job that the member can submit to the queue as it stands.
	SampleJob(state *domain.State, queue, user string) (string, error)
	// Forecast tells what the scheduler would make of one more job in the state.
	Forecast(state *domain.State) explain.Forecast
}

// LoginChecker is the part of a Dialect that is reached by its address.
type LoginChecker interface {
	// CheckLogin finds what is wrong with an origin's files, without reaching the cluster.
	CheckLogin(origin domain.Origin) domain.Problems
}

// FileKind is the usual name of a file, such as "capacity-scheduler.xml", and its media type.
type FileKind struct{ Name, MediaType string }
