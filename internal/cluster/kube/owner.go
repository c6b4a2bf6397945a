package kube

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/internal/textfile"
)

// SubmitterAnnotation has the API server's name for whoever submitted an object, if a policy stamps it. Otherwise anyone can write it.
const SubmitterAnnotation = "allot-project.github.io/submitter"

const (
	jobSetLabel      = "jobset.sigs.k8s.io/jobset-name"
	pipelineRunLabel = "tekton.dev/pipelineRun"
)

// Owner is the object that someone submitted, and that pods are made for. Allot may not read
// what stands between the two, so it goes by the names and labels that controllers give.
type Owner struct{ Kind, Name string }

// OwnerOf returns a pod's owner, which is zero for a bare pod.
func OwnerOf(pod metav1.Object) Owner {
	parent := parentOf(pod)
	if parent == nil {
		return Owner{}
	}
	return OwnerBehind(Owner{parent.Kind, parent.Name}, pod.GetLabels(), pod.GetCreationTimestamp().Time)
}

// parentOf returns an object's controller or else its first owner, or nil.
func parentOf(object metav1.Object) *metav1.OwnerReference {
	parent := metav1.GetControllerOfNoCopy(object)
	if all := object.GetOwnerReferences(); parent == nil && len(all) > 0 {
		return &all[0]
	}
	return parent
}

// OwnerBehind returns the owner of pods that their parent has made, with such labels and at about that time.
func OwnerBehind(parent Owner, labels map[string]string, made time.Time) Owner {
	parent = Owner{Printable(parent.Kind), Printable(parent.Name)}
	stem, suffix := parent.Name, ""
	if i := strings.LastIndexByte(stem, '-'); i > 0 {
		stem, suffix = stem[:i], stem[i+1:]
	}
	switch {
	case parent.Kind == "ReplicaSet" && suffix != "" && suffix == labels[appsv1.DefaultDeploymentUniqueLabelKey]:
		return Owner{"Deployment", stem}
	case parent.Kind == "Job" && labels[jobSetLabel] != "":
		return Owner{"JobSet", labels[jobSetLabel]}
	case parent.Kind == "Job" && isScheduledTime(suffix, made):
		return Owner{"CronJob", stem}
	case parent.Kind == "TaskRun" && labels[pipelineRunLabel] != "":
		return Owner{"PipelineRun", labels[pipelineRunLabel]}
	default:
		return parent
	}
}

// isScheduledTime recognises how a CronJob numbers its runs: by the minutes since 1970. A run can make pods long after.
func isScheduledTime(suffix string, made time.Time) bool {
	minutes, err := strconv.ParseInt(suffix, 10, 32)
	late := made.Sub(time.Unix(minutes*60, 0))
	return err == nil && late > -time.Hour && late < 30*24*time.Hour
}

// templateHash ends the name of a Deployment's ReplicaSet. It has no vowels.
var templateHash = regexp.MustCompile(`-([bcdfghjklmnpqrstvwxz2456789]{6,10})$`)

// ownerWithoutPods is OwnerBehind for a parent that has made none.
func ownerWithoutPods(parent Owner, at time.Time) Owner {
	labels := map[string]string{}
	if match := templateHash.FindStringSubmatch(parent.Name); match != nil {
		labels[appsv1.DefaultDeploymentUniqueLabelKey] = match[1]
	}
	return OwnerBehind(parent, labels, at)
}

// Printable bounds a name that the API server does not check, and makes it fit to store.
func Printable(name string) string {
	if printable := fmt.Sprintf("%.253s", textfile.Storable(name)); printable != name {
		return printable
	}
	return name // and not a second copy
}

// Origin is what a pod tells of where it came from.
type Origin struct {
	Owner
	// Stamp is its SubmitterAnnotation.
	Stamp string
	// Object is the UID of the owner, or of a CronJob's run, or of a bare pod. It is empty if the pod does not tell.
	Object string
}

// objectOf returns the Origin.Object of a pod.
func objectOf(pod metav1.Object, owner Owner) string {
	switch parent := parentOf(pod); {
	case parent == nil:
		return string(pod.GetUID())
	case parent.Kind == owner.Kind || owner.Kind == "CronJob":
		return Printable(string(parent.UID))
	default:
		return pod.GetLabels()[uidLabels[owner.Kind]]
	}
}

// uidLabels has, by kind, the label in which its controller gives its pods its UID.
var uidLabels = map[string]string{"JobSet": "jobset.sigs.k8s.io/jobset-uid", "PipelineRun": "tekton.dev/pipelineRunUID"}

// OriginOf finds a pod, even one that has lately gone, and reports whether it runs outside the queues.
func (ps *Pods) OriginOf(namespace string, ref metav1.OwnerReference) (_ Origin, runsOutside bool) {
	p, found := ps.mirror.pods.get(namespace, ref.Name)
	if gone := ps.mirror.departed.get(ref.UID); gone != nil {
		return gone.origin, false
	} else if !found {
		return Origin{}, false
	}
	return p.origin, p.job == "" && p.node != "" && !p.leaving
}
