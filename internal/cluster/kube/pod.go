package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/allot-project/allot/domain"
)

// JobOf returns a key for the job of a pod that is in one of Allot's queues, and "" for any other pod.
// The key is the job's ID wherever the pod tells that.
//
// It must go by the pod alone. If it asked another watch, a queue's new pod could pass
// for an outside one for a moment, which would lower quotas and evict.
type JobOf func(*corev1.Pod) string

// pod is the little that is kept of one.
type pod struct {
	Namespace, Name string
	UID             types.UID
	created         time.Time
	job             string
	origin          Origin
	role            domain.PodRole
	// node is empty while the pod has none, and once it has ended.
	node      string
	demand    *demand
	hasClaims bool
	scheduler unique.Handle[string]
	// systemPriority is set for the priority classes of Kubernetes itself.
	systemPriority bool

	// The rest is kept only of the queues' pods.
	podStatus
	gated    bool
	priority int32
	// scheduled is when the pod got its node.
	scheduled time.Time
	// ranOn is its node, also once it has ended. end is nil until something ends it.
	ranOn string
	end   *podEnd
}

func (jobOf JobOf) keep(whole *corev1.Pod) *pod {
	p := &pod{Namespace: whole.Namespace, Name: whole.Name, role: domain.PodOutside, origin: Origin{Owner: OwnerOf(whole)}}
	p.created, p.leaving = whole.CreationTimestamp.UTC(), whole.DeletionTimestamp != nil
	if _, isStatic := whole.Annotations[corev1.MirrorPodAnnotationKey]; isStatic {
		p.role = domain.PodStatic
	} else if p.origin.Kind == "DaemonSet" {
		p.role = domain.PodDaemon
	} else if p.job = jobOf(whole); p.job != "" {
		p.role, p.podStatus, p.UID = domain.PodQueued, readStatus(whole), whole.UID
		p.gated, p.origin.Stamp = len(whole.Spec.SchedulingGates) > 0, Printable(whole.Annotations[SubmitterAnnotation])
		p.scheduled = cmp.Or(condition(whole, corev1.PodScheduled).LastTransitionTime, whole.CreationTimestamp).UTC()
		p.origin.Object, p.ranOn, p.end = objectOf(whole, p.origin.Owner), whole.Spec.NodeName, readEnd(whole)
		if whole.Spec.Priority != nil {
			p.priority = *whole.Spec.Priority
		}
	}
	if p.job != "" || !HasEnded(whole) {
		p.demand = shareDemand(podDemand(&whole.Spec))
	}
	if !HasEnded(whole) {
		p.node = whole.Spec.NodeName
		p.hasClaims, p.scheduler = len(whole.Spec.ResourceClaims) > 0, unique.Make(whole.Spec.SchedulerName)
		p.systemPriority = strings.HasPrefix(whole.Spec.PriorityClassName, "system-")
	}
	ShareText(&p.origin.Kind, &p.origin.Stamp)
	return p
}

// knownDemands has what was read lately. A demand would be much of a pod's memory, and few differ.
var knownDemands = NewSharer[*demand]()

func shareDemand(d demand) *demand {
	return knownDemands.Share(fmt.Sprintf("%#v", d), &d) // which sorts a map
}

// sizes remembers what demands come to on kinds of cards, so that equal pods share one map.
type sizes map[sizeKey]domain.Amounts

type sizeKey struct {
	*demand
	gpus domain.GPUs
}

// of returns what a pod holds on a node with such cards, along with the devices that it has claimed.
func (s sizes) of(p *pod, gpus domain.GPUs, claimed domain.Amounts) domain.Amounts {
	key := sizeKey{p.demand, gpus}
	if s[key] == nil {
		s[key] = p.demand.on(gpus)
	}
	if len(claimed) == 0 {
		return s[key]
	}
	return sum(s[key], claimed)
}

// sum leaves its arguments as they are, since they may be shared.
func sum(a, b domain.Amounts) domain.Amounts {
	total := make(domain.Amounts, len(a))
	total.Add(a)
	total.Add(b)
	return total
}

func (p *pod) GetNamespace() string { return p.Namespace }

func (p *pod) key() string { return p.Namespace + "/" + p.Name }

// comparePods puts the queues' pods first, and the daemons last.
func comparePods(a, b *pod) int {
	rank := func(p *pod) int { return slices.Index(domain.PodRoles(), p.role) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
