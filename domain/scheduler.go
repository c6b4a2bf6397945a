package domain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// SchedulerKind is a scheduler's name in lowercase, as flags, files and the database have it.
type SchedulerKind string

// SchedulerInfo is what a scheduler's own package declares about it.
type SchedulerInfo struct {
	Kind SchedulerKind
	// Name is how its makers spell it, and how a job scheduler component reports it.
	Name       string
	Connection Connection
	// Relocatable is set if it takes the URL and the Namespace of SchedulerSettings.
	Relocatable bool

	// APIGroup is the Kubernetes API by which it shows that it is installed.
	APIGroup string
	// PodScheduler is the schedulerName of its pods, for one that has no API to be known by.
	PodScheduler string
	// GPUSharing names its own way of sharing a card, if it does not leave that to another component.
	GPUSharing string

	// AdmitsByNamespace is set if the way into a queue is a namespace, and not a list of people that it keeps.
	AdmitsByNamespace bool
	// RefusesUnlisted is set if a queue gets none of a resource that its configuration does not name.
	RefusesUnlisted bool
	// WholeCores is set if it counts only whole cores and MiB.
	WholeCores bool
	// ForfeitEvicts is set if a queue that lost its guarantee would lose running jobs with it, so that a budget must not take it.
	ForfeitEvicts bool
	// NeverReclaims is set if it evicts no job to give a queue its guarantee.
	NeverReclaims bool
	// CannotHoldMembers is set if it cannot keep one member's jobs from starting.
	CannotHoldMembers bool
	// TakesTurns is set if Allot has it hand out spare capacity by State.Recent.
	TakesTurns bool
	// RunTimeChange says what a lower max run time does to work other than running jobs. It is empty if the scheduler has none.
	RunTimeChange string
	// Limits is nil if it takes a plan of any size.
	Limits SchedulerLimits
}

// Connection is how Allot reaches a scheduler.
type Connection int

// The ways to a scheduler.
const (
	ThroughKubernetes Connection = iota
	// ThroughCommands runs the scheduler's own commands on the machine of Allot's server.
	ThroughCommands
	// ThroughAddress calls the scheduler's own API, as a user of its own.
	ThroughAddress
	// NoConnection is for a scheduler that this release does not know.
	NoConnection
)

// OnKubernetes reports whether the scheduler is reached through a Kubernetes API server.
func (s SchedulerInfo) OnKubernetes() bool { return s.Connection == ThroughKubernetes }

// Component is the scheduler as an inventory lists it.
func (s SchedulerInfo) Component() Component { return Component{Kind: JobScheduler, Name: s.Name} }

// SchedulerList is some schedulers in display order.
type SchedulerList []SchedulerInfo

// Default is the scheduler of a cluster that names none.
func (l SchedulerList) Default() SchedulerInfo { return l[0] }

// Get returns the scheduler of a kind. One that is not in the list, such as
// a later release may have stored, has only a name and cannot be reached.
func (l SchedulerList) Get(kind SchedulerKind) SchedulerInfo {
	for _, s := range l {
		if s.Kind == kind {
			return s
		}
	}
	return SchedulerInfo{Kind: kind, Name: string(kind), Connection: NoConnection}
}

// Parse reads a scheduler's name, in any case. Its error finishes a sentence that starts with the field's label.
func (l SchedulerList) Parse(text string) (SchedulerKind, error) {
	kind := SchedulerKind(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(l.Kinds(), kind) {
		return "", fmt.Errorf("must be %s, not %s", l.Choices(), Quote(text))
	}
	return kind, nil
}

// Addressed returns those that are reached by their address alone.
func (l SchedulerList) Addressed() SchedulerList {
	return slices.DeleteFunc(slices.Clone(l), func(s SchedulerInfo) bool { return s.Connection != ThroughAddress })
}

// Relocatable returns those that take an address and a namespace.
func (l SchedulerList) Relocatable() SchedulerList {
	return slices.DeleteFunc(slices.Clone(l), func(s SchedulerInfo) bool { return !s.Relocatable })
}

// Kinds returns the kind of each.
func (l SchedulerList) Kinds() []SchedulerKind {
	kinds := make([]SchedulerKind, len(l))
	for i, s := range l {
		kinds[i] = s.Kind
	}
	return kinds
}

// Choices words the kinds, as "a, b or c".
func (l SchedulerList) Choices() string {
	return l.Either(func(s SchedulerInfo) string { return string(s.Kind) })
}

// Names words the names, as "A, B or C".
func (l SchedulerList) Names() string {
	return l.Either(func(s SchedulerInfo) string { return s.Name })
}

// Either joins a word for each scheduler with commas and "or".
func (l SchedulerList) Either(word func(SchedulerInfo) string) string {
	words := make([]string, len(l))
	for i, s := range l {
		words[i] = word(s)
	}
	return english.WordSeries(words, "or")
}
