package domain

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"
)

// SourceKind is where a cluster's nodes come from.
type SourceKind string

// The sources of nodes.
const (
	SourceFile       SourceKind = "file"
	SourceKubeconfig SourceKind = "kubeconfig"
	SourceInCluster  SourceKind = "in-cluster"
	// SourceCommands is the scheduler's own commands, on the machine of Allot's server.
	SourceCommands SourceKind = "commands"
	// SourceAddress is the scheduler's own API, at the URL of its settings.
	SourceAddress SourceKind = "address"
	// SourceSimulated is a model of a cluster, in the process of Allot's server.
	SourceSimulated SourceKind = "simulated"
)

// HasCredentials reports whether a source of this kind is stored with sealed secrets.
func (k SourceKind) HasCredentials() bool { return k == SourceKubeconfig || k == SourceAddress }

// Cluster is a source of nodes and the state of Allot's connection to it.
type Cluster struct {
	ID        int64
	Name      string
	Source    SourceKind
	Scheduler SchedulerInfo
	Settings  SchedulerSettings
	Identity  ClusterIdentity
	// OriginVersion changes with the source, its credentials, the scheduler and its settings.
	OriginVersion string
	// Revision numbers the current plan.
	Revision int64
	// Enforcing is set once an admin has let Allot write to the cluster.
	Enforcing bool
	// SyncedAt is when the inventory was last known to be current; zero if never.
	SyncedAt time.Time
	// SyncError is why the latest read failed, if it did.
	SyncError string
	// Report is the outcome of the latest apply.
	Report ApplyReport
}

// Live reports whether Allot connects to the cluster. The others are for planning only.
func (c Cluster) Live() bool { return c.Source != SourceFile }

// Simulated reports whether the cluster's nodes and jobs are made up.
func (c Cluster) Simulated() bool { return c.Source == SourceSimulated }

// EnforcementVersion stands for what an admin agrees to by switching enforcement on: what is written, and where.
// Switching it off needs only be about the same cluster.
func (c Cluster) EnforcementVersion(on bool) string {
	if !on {
		return Fingerprint(c.ID)
	}
	return Fingerprint([]any{c.ID, c.OriginVersion, c.Revision, c.Identity.Mark()})
}

// ApplyStatus is whether the scheduler enforces a queue as it is saved.
type ApplyStatus string

// The statuses of a queue.
const (
	StatusPlanned ApplyStatus = "planned" // planning only, or enforcement is off
	StatusPending ApplyStatus = "pending"
	StatusApplied ApplyStatus = "applied"
	StatusFailed  ApplyStatus = "failed"
)

// Unsent reports whether the plan, or the cluster's names for people, have changed since the latest apply.
func (c Cluster) Unsent() bool {
	return c.Report.Revision < c.Revision || c.Report.Identity != c.Identity.Mark()
}

// StatusOf returns a queue's status, with the cluster's message if there is one.
func (c Cluster) StatusOf(queue string) (ApplyStatus, string) {
	switch {
	case !c.Enforcing:
		return StatusPlanned, ""
	case c.Ahead() != nil:
		return StatusFailed, AheadMessage
	case c.Unsent():
		return StatusPending, cmp.Or(c.SyncError, c.Report.JobsUnread)
	case c.Report.Failed[queue] != "":
		return StatusFailed, c.Report.Failed[queue]
	case c.Report.Failure != "":
		return StatusFailed, c.Report.Failure
	case c.Report.Pending[queue] != "":
		return StatusPending, c.Report.Pending[queue]
	default:
		return StatusApplied, ""
	}
}

// Repair is a drift that Allot has put right.
type Repair struct {
	Drift
	Times int
	Last  time.Time
}

// SameOutcome reports whether two reports say the same of the same revision.
func (r ApplyReport) SameOutcome(other ApplyReport) bool {
	return r.Revision == other.Revision && r.Identity == other.Identity && r.Failure == other.Failure && r.JobsUnread == other.JobsUnread &&
		r.KnowsSubmitters == other.KnowsSubmitters && r.ReadyToBind == other.ReadyToBind && r.Unfinished == other.Unfinished && maps.Equal(r.Failed, other.Failed) &&
		maps.Equal(r.Pending, other.Pending) && slices.Equal(r.Warnings, other.Warnings) && reflect.DeepEqual(r.Ahead, other.Ahead)
}

// SyncHeartbeat is how often a worker confirms an inventory that has not changed.
const SyncHeartbeat = 30 * time.Second

// Stale reports whether a live cluster's worker has fallen silent.
func (c Cluster) Stale() bool {
	return c.Live() && !c.SyncedAt.IsZero() && time.Since(c.SyncedAt) > 4*SyncHeartbeat
}

// Observed reports whether the stored nodes and jobs are those of the cluster now.
func (c Cluster) Observed() bool {
	return c.Live() && !c.SyncedAt.IsZero() && c.SyncError == "" && !c.Stale() && c.Report.JobsUnread == ""
}

// CheckEnforcing refuses to switch enforcement on where there is nothing to write to.
func (c Cluster) CheckEnforcing(enforcing bool) error {
	if enforcing && !c.Live() {
		return Problems{{Field: "enforce", Message: "This cluster is for planning only. Connect it first."}}
	}
	return nil
}
