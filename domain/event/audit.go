package event

import "time"

// Kind sorts the entries of the audit log.
type Kind string

// The kinds of event.
const (
	KindPlan         Kind = "plan"
	KindCluster      Kind = "cluster"
	KindEnforcement  Kind = "enforcement"
	KindNode         Kind = "node"
	KindJob          Kind = "job"
	KindTimePlan     Kind = "time plan"
	KindRequest      Kind = "request"
	KindUser         Kind = "user"
	KindToken        Kind = "token"
	KindGroupMapping Kind = "group mapping"
	KindWebhook      Kind = "webhook"
	KindSignIn       Kind = "sign-in"
	KindFailedSignIn Kind = "failed sign-in"
	KindSignOut      Kind = "sign-out"
)

// Kinds returns the kinds in display order.
func Kinds() []Kind {
	return []Kind{
		KindPlan, KindCluster, KindEnforcement, KindNode, KindJob, KindTimePlan, KindRequest,
		KindUser, KindToken, KindGroupMapping, KindWebhook, KindSignIn, KindFailedSignIn, KindSignOut,
	}
}

// Event is something that was done. It holds names, so that it outlives what they name.
type Event struct {
	Kind Kind
	// Actor is who did it. If empty, it is whoever the context names, or else Allot itself.
	Actor   string
	Cluster string
	// Revision is the one that the event made, if any.
	Revision int64
	// Summary says what was done, with names in backquotes, and Reason why.
	Summary, Reason string
}

// AuditEntry is an Event as the audit log has it.
type AuditEntry struct {
	Event
	At time.Time
	// Source is the network address that it came from, or the command line.
	Source string
	// Times is above 1 where failed sign-ins share an entry. At and Source are the last one's.
	Times int64
	// ClusterExists is unset once the cluster is removed, even if another has its name now.
	ClusterExists bool
}
