package kueue

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var (
	kueueAPI = schema.GroupVersion{Group: "kueue.x-k8s.io", Version: "v1beta2"}

	topologyKind     = &owned.Kind{Name: "Topology", Resource: kueueAPI.WithResource("topologies")}
	flavorKind       = &owned.Kind{Name: "ResourceFlavor", Resource: kueueAPI.WithResource("resourceflavors")}
	cohortKind       = &owned.Kind{Name: "Cohort", Resource: kueueAPI.WithResource("cohorts")}
	clusterQueueKind = &owned.Kind{Name: "ClusterQueue", Resource: kueueAPI.WithResource("clusterqueues")}
	localQueueKind   = &owned.Kind{Name: "LocalQueue", Resource: kueueAPI.WithResource("localqueues")}
	workloadKind     = &owned.Kind{Name: "Workload", Resource: kueueAPI.WithResource("workloads")}
)

// The rest of this file is the part of Kueue's API that Allot uses. Importing
// Kueue's own types would bring in its whole dependency tree.

type flavorSpec struct {
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`
	scheduling
	TopologyName string `json:"topologyName,omitempty"`
}

type topologySpec struct {
	Levels []topologyLevel `json:"levels"`
}

type topologyLevel struct {
	NodeLabel string `json:"nodeLabel"`
}

type cohortSpec struct {
	ParentName     string          `json:"parentName,omitempty"`
	ResourceGroups []resourceGroup `json:"resourceGroups,omitempty"`
}

type clusterQueueSpec struct {
	CohortName        string               `json:"cohortName,omitempty"`
	NamespaceSelector metav1.LabelSelector `json:"namespaceSelector"`
	QueueingStrategy  string               `json:"queueingStrategy"`
	StopPolicy        string               `json:"stopPolicy"`
	Preemption        preemption           `json:"preemption"`
	FlavorFungibility flavorFungibility    `json:"flavorFungibility"`
	ResourceGroups    []resourceGroup      `json:"resourceGroups,omitempty"`
}

// flavorFungibility says when Kueue passes over a flavor for the next.
type flavorFungibility struct {
	WhenCanBorrow  string `json:"whenCanBorrow"`
	WhenCanPreempt string `json:"whenCanPreempt"`
}

type preemption struct {
	ReclaimWithinCohort string             `json:"reclaimWithinCohort"`
	WithinClusterQueue  string             `json:"withinClusterQueue"`
	BorrowWithinCohort  borrowWithinCohort `json:"borrowWithinCohort"`
}

type borrowWithinCohort struct {
	Policy               string `json:"policy"`
	MaxPriorityThreshold *int32 `json:"maxPriorityThreshold,omitempty"`
}

type localQueueSpec struct {
	ClusterQueue string `json:"clusterQueue"`
	StopPolicy   string `json:"stopPolicy"`
}

// Values of StopPolicy.
const (
	stopNone  = "None"
	stopHold  = "Hold"
	stopDrain = "HoldAndDrain"
)

// resourceGroup is a set of resources that a job gets from one flavor.
type resourceGroup struct {
	CoveredResources []string       `json:"coveredResources"`
	Flavors          []flavorQuotas `json:"flavors"`
}

type flavorQuotas struct {
	Name      string          `json:"name"`
	Resources []resourceQuota `json:"resources"`
}

// resourceQuota has no limit where a limit is nil.
type resourceQuota struct {
	Name           string             `json:"name"`
	NominalQuota   resource.Quantity  `json:"nominalQuota"`
	BorrowingLimit *resource.Quantity `json:"borrowingLimit,omitempty"`
	LendingLimit   *resource.Quantity `json:"lendingLimit,omitempty"`
}

// activeCondition says whether a queue admits jobs.
const activeCondition = "Active"

// queueStatus is the status of a ClusterQueue or a LocalQueue.
type queueStatus struct {
	Conditions         []metav1.Condition `json:"conditions"`
	ReservingWorkloads int64              `json:"reservingWorkloads"`
	PendingWorkloads   int64              `json:"pendingWorkloads"`
	// FairSharing is present on a ClusterQueue while Kueue has fair sharing on.
	FairSharing *struct{} `json:"fairSharing"`
}

type workloadObject struct {
	Spec struct {
		QueueName  string          `json:"queueName"`
		Priority   int             `json:"priority"`
		Active     *bool           `json:"active"`
		MaxRunTime domain.Duration `json:"maximumExecutionTimeSeconds"`
		// PriorityClassRef names the class that Priority was taken from, if any.
		PriorityClassRef struct {
			Kind string `json:"kind"`
		} `json:"priorityClassRef"`
		PodSets []struct {
			Name     string                 `json:"name"`
			Count    int64                  `json:"count"`
			Template corev1.PodTemplateSpec `json:"template"`
			// TopologyRequest is what Kueue has read from the pods' annotations.
			TopologyRequest struct {
				Required string `json:"required"`
			} `json:"topologyRequest"`
		} `json:"podSets"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
		Admission  admission          `json:"admission"`
		// PastSeconds is how long it was admitted before its last eviction, in all.
		PastSeconds     int64 `json:"accumulatedPastExecutionTimeSeconds"`
		ReclaimablePods []struct {
			Name  string `json:"name"`
			Count int64  `json:"count"`
		} `json:"reclaimablePods"`
		SchedulingStats struct {
			Evictions []struct {
				Count int `json:"count"`
			} `json:"evictions"`
		} `json:"schedulingStats"`
	} `json:"status"`
}

type admission struct {
	ClusterQueue      string `json:"clusterQueue"`
	PodSetAssignments []struct {
		Name    string            `json:"name"`
		Count   *int64            `json:"count"`
		Flavors map[string]string `json:"flavors"` // by resource
		// ResourceUsage is what the pods are charged in all.
		ResourceUsage corev1.ResourceList `json:"resourceUsage"`
		// TopologyAssignment is present if Kueue has chosen the pods' nodes.
		TopologyAssignment *struct{} `json:"topologyAssignment"`
	} `json:"podSetAssignments"`
}
