package yarn

import (
	"regexp"
	"strings"

	"github.com/allot-project/allot/domain"
)

// prefix starts the name of every property of the Capacity Scheduler.
const prefix = "yarn.scheduler.capacity."

// pacePrefix starts the names of the settings of preemption.
const pacePrefix = "yarn.resourcemanager.monitor.capacity.preemption."

// allotPrefix starts the names of Allot's own marks, which YARN ignores and an import leaves out.
const allotPrefix = prefix + "allot."

// Properties of a queue.
const (
	queuesKey        = "queues"
	capacityKey      = "capacity"
	maximumKey       = "maximum-capacity"
	labelsKey        = "accessible-node-labels"
	defaultLabelKey  = "default-node-label-expression"
	stateKey         = "state"
	lifetimeKey      = "maximum-application-lifetime"
	usualLifetimeKey = "default-application-lifetime"
	parallelKey      = "max-parallel-apps"
	submittersKey    = "acl_submit_applications"
	adminsKey        = "acl_administer_queue"
	priorityKey      = "priority"
	userLimitKey     = "user-limit-factor"
	userFloorKey     = "minimum-user-limit-percent"
	applicationsKey  = "maximum-applications"
	mastersKey       = "maximum-am-resource-percent"
	exemptKey        = "disable_preemption"
	orderingKey      = "ordering-policy"
)

const (
	calculatorKey      = prefix + "resource-calculator"
	dominantCalculator = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
	memoryCalculator   = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"

	// byPriority is the ordering policy under which the priorities of a parent's queues count.
	byPriority = "priority-utilization"

	// In an access list or a list of labels.
	everyone, nobody = "*", " "
)

// PartitionLabel is the label under which a node shows its YARN node label.
const PartitionLabel = "yarn.io/partition"

// The plan's unmodelled settings for YARN have three kinds of key:
//
//	yarn.scheduler.capacity.x   a property that belongs to no queue
//	queue/vision/x              a property of a queue or tenant, which follows it when it moves
//	name/queue/vision           how YARN spells a queue, a tenant or, as name/gpu, a resource
//
// An empty value says that the file did not set the property, and that an export must not either.
func keptKey(h domain.Holder, key string) string { return h.Key() + "/" + key }

func spellingKey(of string) string { return "name/" + of }

// plainName is safe in a property's name and in a shell.
var plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)

// nameOf returns the last part of a path. A queue and a tenant of one name may stand side by side in Allot, but not in YARN.
func nameOf(plan domain.Plan, h domain.Holder) string {
	twin := domain.TenantHolder(h.Name)
	switch spelt := plan.Unmodelled[Kind][spellingKey(h.Key())]; {
	case plainName.MatchString(spelt):
		return spelt
	case h.IsQueue() && plan.Has(twin) && plan.Parent(twin) == plan.Parent(h):
		return h.Name + "_queue"
	default:
		return h.Name
	}
}

// labelOf returns a pool's node label, which is empty for the default pool.
func labelOf(plan domain.Plan, pool string) string {
	label, selected := strings.CutPrefix(plan.Pools[pool].Selector, PartitionLabel+"=")
	switch {
	case pool == domain.DefaultPool:
		return ""
	case selected && plainName.MatchString(label):
		return label
	default:
		return pool
	}
}

// inPartition returns the name of a queue's property for one node label.
func inPartition(label, key string) string {
	if label == "" {
		return key
	}
	return labelsKey + "." + label + "." + key
}

// labelIn is the inverse of inPartition.
func labelIn(key string) (label string, ok bool) {
	parts := strings.Split(key, ".")
	if len(parts) < 3 || parts[0] != labelsKey {
		return "", false
	}
	return parts[1], true
}

const (
	gpuName = "yarn.io/gpu"
	// shortGPUName is a resource type that some installations define for their cards.
	shortGPUName = "gpu"
)

func resourceName(plan domain.Plan, r domain.Resource) string {
	switch {
	case r == domain.CPU:
		return "vcores"
	case r == domain.GPU && plan.Unmodelled[Kind][spellingKey(string(r))] != shortGPUName:
		return gpuName
	default:
		return string(r)
	}
}

func resourceNamed(name string) domain.Resource {
	switch name {
	case "memory", "memory-mb":
		return domain.Memory
	case "vcores":
		return domain.CPU
	case gpuName, shortGPUName:
		return domain.GPU
	default:
		return domain.Resource(name)
	}
}

// hasThirdResource reports whether there is any beside CPU and memory.
func hasThirdResource(amounts domain.Amounts) bool {
	for r, amount := range amounts {
		if amount > 0 && r != domain.CPU && r != domain.Memory && r != domain.SharedGPU {
			return true
		}
	}
	return false
}

// unitOf is how much of a resource YARN's bare number stands for.
func unitOf(r domain.Resource) domain.Amount {
	switch r {
	case domain.Memory:
		return domain.MiB
	case domain.CPU:
		return domain.Core
	default:
		return 1
	}
}
