package volcano

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

var (
	schedulingAPI = schema.GroupVersion{Group: "scheduling.volcano.sh", Version: "v1beta1"}
	topologyAPI   = schema.GroupVersion{Group: "topology.volcano.sh", Version: "v1alpha1"}

	queueKind     = &owned.Kind{Name: "Queue", Resource: schedulingAPI.WithResource("queues")}
	hyperNodeKind = &owned.Kind{Name: "HyperNode", Resource: topologyAPI.WithResource("hypernodes")}
	podGroupKind  = &owned.Kind{Name: "PodGroup", Resource: schedulingAPI.WithResource("podgroups")}
)

// Volcano's own names.
const (
	// NodeGroupLabel holds the name of a node's group, which Allot sets to that of its pool.
	NodeGroupLabel = "volcano.sh/nodegroup-name"

	jobGroup      = "batch.volcano.sh"
	flowGroup     = "flow.volcano.sh"
	schedulerName = "volcano"
	rootQueue     = "root"
	defaultQueue  = "default"
	stateOpen     = "Open"

	podGroupAnnotation = "scheduling.k8s.io/group-name"
	preemptableKey     = "volcano.sh/preemptable"

	// The plugin drf has a tree of its own, in annotations such as "root/eng/prod" and "1/2/8".
	hierarchyAnnotation = "volcano.sh/hierarchy"
	weightsAnnotation   = "volcano.sh/hierarchy-weights"

	requiredField  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredField = "preferredDuringSchedulingIgnoredDuringExecution"

	vgpuCards  = "volcano.sh/vgpu-number"
	vgpuMemory = "volcano.sh/vgpu-memory"
)

// The rest of this file is the part of Volcano's API that Allot uses.

// queueSpec leaves out nothing that is empty, so that Allot notices when someone fills it in.
type queueSpec struct {
	Parent      string              `json:"parent"`
	Priority    int                 `json:"priority"`
	Reclaimable bool                `json:"reclaimable"`
	Capability  corev1.ResourceList `json:"capability"`
	Deserved    corev1.ResourceList `json:"deserved"`
	Guarantee   guarantee           `json:"guarantee"`
	Affinity    affinity            `json:"affinity"`
}

type guarantee struct {
	Resource corev1.ResourceList `json:"resource"`
}

type affinity struct {
	NodeGroups struct {
		Required []string `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	} `json:"nodeGroupAffinity"`
}

func onlyOn(nodeGroup string) (a affinity) {
	a.NodeGroups.Required = []string{nodeGroup}
	return a
}

type hyperNodeSpec struct {
	Tier     int      `json:"tier"`
	TierName string   `json:"tierName"`
	Members  []member `json:"members"`
}

type member struct {
	Type     string `json:"type"`
	Selector struct {
		ExactMatch struct {
			Name string `json:"name"`
		} `json:"exactMatch"`
	} `json:"selector"`
}

func memberNamed(kind *owned.Kind, name string) (m member) {
	m.Type, m.Selector.ExactMatch.Name = kind.Name, name
	return m
}

type podGroupObject struct {
	Spec struct {
		Queue        string              `json:"queue"`
		MinMember    int64               `json:"minMember"`
		MinResources corev1.ResourceList `json:"minResources"`
		Topology     struct {
			Mode     string `json:"mode"`
			TierName string `json:"highestTierName"`
		} `json:"networkTopology"`
	} `json:"spec"`
	Status struct {
		Phase      string `json:"phase"`
		Conditions []struct {
			Type    string `json:"type"`
			Message string `json:"message"`
		} `json:"conditions"`
	} `json:"status"`
}

func decode[T any](u *unstructured.Unstructured) (object T, err error) {
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &object)
	return object, err
}

func textAt(u *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(u.Object, path...)
	return text
}

func stateOf(queue *unstructured.Unstructured) string { return textAt(queue, "status", "state") }

func parentOf(queue *unstructured.Unstructured) string { return textAt(queue, "spec", "parent") }

// nodeGroupsOf returns every group that a Queue's affinity names.
func nodeGroupsOf(queue *unstructured.Unstructured) (groups []string) {
	for _, direction := range []string{"nodeGroupAffinity", "nodeGroupAntiAffinity"} {
		for _, field := range []string{requiredField, preferredField} {
			named, _, _ := unstructured.NestedStringSlice(queue.Object, "spec", "affinity", direction, field)
			groups = append(groups, named...)
		}
	}
	return groups
}
