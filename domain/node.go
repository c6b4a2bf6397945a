package domain

import (
	"strings"
	"time"
)

// Node is one machine's inventory.
type Node struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
	Taints []Taint           `json:"taints,omitempty"`

	Ready    bool `json:"ready"`
	Cordoned bool `json:"cordoned,omitempty"`
	// OwnCordon is set if the cordon is Allot's alone, and so Allot's to lift.
	OwnCordon bool `json:"ownCordon,omitempty"`
	// CordonFailure is why the cluster refused Allot's latest try to cordon the node, or to lift that.
	CordonFailure string `json:"cordonFailure,omitempty"`
	// Maintenance is what an admin has asked for, if anything. It is stored apart from the node.
	Maintenance *Maintenance `json:"-"`
	// Cause is the cluster's own explanation of why the node is not ready.
	Cause string `json:"cause,omitempty"`
	// ImpairedAt is when the node was seen to stop giving all that it has, if that is known.
	ImpairedAt time.Time `json:"impairedAt,omitzero"`
	// Virtual is set for a node that stands for a service and not for a machine. It adds no capacity.
	Virtual bool `json:"virtual,omitempty"`
	// Barred is what the node has that keeps its pool's work off it, such as "no label `example.com/rack`".
	// It follows from the plan, so only the nodes of a State or a Capacity have it.
	Barred string `json:"-"`

	// Installed is what the node offers to jobs when all of it is healthy.
	// A card counts once: under GPU, or its memory under SharedGPU, or its
	// partitions under their own names. See GPUs.BothWays for the exception.
	Installed Amounts `json:"installed"`
	// Healthy is Installed without the devices that have failed.
	Healthy Amounts `json:"healthy"`
	// Used is what the pods on the node request, in the same terms.
	Used Amounts `json:"used,omitempty"`
	// Outside is the part of Used that pods of no queue hold, and Daemons the part of
	// that which stays as long as the node does: DaemonSets' pods and static ones.
	Outside Amounts `json:"outside,omitempty"`
	Daemons Amounts `json:"daemons,omitempty"`
	// MaxPods is how many pods the node takes, or 0 if that is not known, and Pods how many it has.
	MaxPods Amount `json:"maxPods,omitempty"`
	Pods    Amount `json:"pods,omitempty"`

	GPU GPUs `json:"gpu,omitzero"`
	// Notes name what could not be read of the node, and what was assumed instead.
	Notes []string `json:"notes,omitempty"`
}

// GPUs describes the physical cards of a node.
type GPUs struct {
	Vendor string `json:"vendor,omitempty"`
	Model  string `json:"model,omitempty"`
	// Cards counts physical cards, the Unhealthy ones included.
	Cards     Amount `json:"cards,omitempty"`
	Unhealthy Amount `json:"unhealthy,omitempty"`
	// MemoryPerCard is in MiB, and 0 if the node does not say.
	MemoryPerCard Amount  `json:"memoryPerCard,omitempty"`
	Sharing       Sharing `json:"sharing,omitempty"`
	// SlotsPerCard is how many jobs may share one card, and 0 if that is not fixed.
	SlotsPerCard Amount `json:"slotsPerCard,omitempty"`
	// BothWays counts the cards behind SharedGPU that a job can also have whole or as partitions. They
	// count under those too, and the node's Used has under each what the other's jobs have made unavailable.
	BothWays Amount `json:"bothWays,omitempty"`
	// RequestAs is the resource that a pod names to get one of these cards or
	// slots, such as "amd.com/gpu". It is empty for cards offered only through DRA.
	RequestAs string `json:"requestAs,omitempty"`
	// MemoryAs and CoresAs are a site's own names for a sharing component's resources, if the node shows any.
	MemoryAs string `json:"memoryAs,omitempty"`
	CoresAs  string `json:"coresAs,omitempty"`
	// Partition is the resource that one RequestAs stands for, on a node that
	// offers its partitions under the name of a whole card.
	Partition Resource `json:"partition,omitempty"`
	// MemoryUnit is how many MiB one unit of the sharing component's own memory
	// resource is, where that is a setting of the component.
	MemoryUnit Amount `json:"memoryUnit,omitempty"`
	// DRA is set if the cards are published in ResourceSlices.
	DRA bool `json:"dra,omitempty"`
}

// Sharing is how a node divides its cards among jobs.
type Sharing string

// The sharing modes. MIG and Partitioned cut cards into fixed parts, which are
// resources of their own; the others share a card's memory. A source may add modes of its own.
const (
	Exclusive   Sharing = ""
	TimeSlicing Sharing = "time-slicing"
	MPS         Sharing = "MPS"
	MIG         Sharing = "MIG"
	Partitioned Sharing = "partitioned"
	HAMi        Sharing = "HAMi"
	Aliyun      Sharing = "Aliyun GPU share"
	Baidu       Sharing = "Baidu cGPU"
)

// Label is the mode's name as people read it.
func (s Sharing) Label() string {
	if s == Exclusive {
		return "exclusive"
	}
	return string(s)
}

// SharesMemory reports whether cards in this mode count as SharedGPU.
func (s Sharing) SharesMemory() bool { return s != Exclusive && s != MIG && s != Partitioned }

// NodeState sums up a node in one word.
type NodeState string

// The states of a node.
const (
	NodeIdle        NodeState = "idle"
	NodeBusy        NodeState = "busy"
	NodeMaintenance NodeState = "maintenance"
	NodeUnhealthy   NodeState = "unhealthy"
	NodeBarred      NodeState = "barred" // by its pool's settings
)

// NodeStates lists the states in display order.
func NodeStates() []NodeState {
	return []NodeState{NodeIdle, NodeBusy, NodeMaintenance, NodeUnhealthy, NodeBarred}
}

// State sums up the node. A node with a failed card is unhealthy, though its
// other cards take work.
func (n Node) State() NodeState {
	switch {
	case n.Cordoned:
		return NodeMaintenance
	case !n.Ready || n.GPU.Unhealthy > 0:
		return NodeUnhealthy
	case n.Barred != "":
		return NodeBarred
	case n.busy():
		return NodeBusy
	default:
		return NodeIdle
	}
}

// Why says why the node is in maintenance, unhealthy or barred, and is empty otherwise.
func (n Node) Why() string {
	var causes []string
	switch {
	case n.OwnCordon:
		causes = append(causes, "Cordoned for maintenance")
	case n.Cordoned:
		causes = append(causes, "Cordoned outside Allot")
	}
	if !n.Ready {
		causes = append(causes, strings.TrimSuffix("Not ready: "+n.Cause, ": "))
	}
	if n.GPU.Unhealthy > 0 {
		causes = append(causes, Count(int(n.GPU.Unhealthy), "unhealthy card", "unhealthy cards"))
	}
	if n.Barred != "" {
		causes = append(causes, "Has "+strings.ReplaceAll(n.Barred, "`", ""))
	}
	return strings.Join(causes, "; ")
}

// busy looks at the cards alone where there are any, because every node runs
// daemons that take a little CPU.
func (n Node) busy() bool {
	for r, used := range n.Used {
		if used > 0 && (r.IsGPU() || n.GPU.Cards == 0) {
			return true
		}
	}
	return false
}

// TakesWork reports whether a new job may start on the node.
func (n Node) TakesWork() bool { return n.Ready && !n.Cordoned && !n.Virtual && n.Barred == "" }

// Schedulable is what the node adds to its pool's capacity now. It must not be modified.
func (n Node) Schedulable() Amounts {
	if !n.TakesWork() {
		return nil
	}
	return n.Healthy.Without(n.Outside)
}

// Queued is how much of r the queues' pods hold on the node.
func (n Node) Queued(r Resource) Amount { return n.Used[r].Minus(n.Outside[r]) }

// Free is how much of r a new job could get on the node.
func (n Node) Free(r Resource) Amount {
	if !n.TakesWork() {
		return 0
	}
	return n.Healthy[r].Minus(n.Used[r])
}

// ComponentKind is a role that software on the cluster plays.
type ComponentKind string

// The kinds of component that Allot looks for.
const (
	JobScheduler     ComponentKind = "job scheduler"
	TrainingOperator ComponentKind = "training operator"
	GPUManager       ComponentKind = "GPU manager"
	GPUSharing       ComponentKind = "GPU sharing"
)

// Component is software that was found on a cluster.
type Component struct {
	Kind ComponentKind `json:"kind"`
	Name string        `json:"name"`
}

// Inventory is what a cluster has.
type Inventory struct {
	Nodes      []Node // sorted by name
	Components []Component
	// Namespaces is sorted, and empty where they are not known, as from a list of nodes.
	Namespaces []string
	// Pods has each node's pods, in display order. Only a source's inventory has them: they are stored apart, and no State carries them.
	Pods map[string][]Pod
}

// Node finds a node by name.
func (inv Inventory) Node(name string) (Node, bool) {
	i, found := search(inv.Nodes, name, nodeName)
	if !found {
		return Node{}, false
	}
	return inv.Nodes[i], true
}

// Found returns the names of the components of one kind.
func (inv Inventory) Found(kind ComponentKind) []string {
	var names []string
	for _, component := range inv.Components {
		if component.Kind == kind {
			names = append(names, component.Name)
		}
	}
	return names
}

// Has reports whether a component of the kind was found.
func (inv Inventory) Has(kind ComponentKind) bool { return len(inv.Found(kind)) > 0 }
