package kube

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
)

// failedCreateReasons are those under which controllers report a refused pod. The second is Kubeflow's.
var failedCreateReasons = []string{"FailedCreate", "FailedCreatePod"}

// failedCreate is the event that is the only trace of a pod that the API server refused.
type failedCreate struct {
	metav1.ObjectMeta
	controller corev1.ObjectReference
	message    string
	last       time.Time
}

// refusedPod names the pod, which is another at each try.
var refusedPod = regexp.MustCompile(`^(\(combined from similar events\): )?Error creating: (pods "[^"]*" is forbidden: )?`)

func keepFailedCreate(event *corev1.Event) *failedCreate {
	f := &failedCreate{
		ObjectMeta: identity(event), controller: event.InvolvedObject,
		message: refusedPod.ReplaceAllString(event.Message, ""), last: event.LastTimestamp.Time,
	}
	f.CreationTimestamp = event.CreationTimestamp
	if event.Series != nil {
		f.last = event.Series.LastObservedTime.Time
	} else if f.last.IsZero() {
		f.last = event.EventTime.Time
	}
	return f
}

// concerns reports whether the pod was the owner's. An operator, such as
// JobSet's, has its pods made by Jobs that it names after their owner.
func (f *failedCreate) concerns(owner metav1.OwnerReference) bool {
	isOperators := owner.Kind != "Job" && owner.Kind != "Pod"
	return f.controller.UID == owner.UID || isOperators && f.controller.Kind == "Job" && strings.HasPrefix(f.controller.Name, owner.Name+"-")
}

func (f *failedCreate) reason() string {
	return quoting("The cluster refuses the job's pods", f.message)
}

// refusalLasts is longer than any controller waits before it tries again.
const refusalLasts = 20 * time.Minute

// Refused returns the work in a namespace whose latest pod was refused, but for that of the given owners.
func (ps *Pods) Refused(namespace string, except []metav1.OwnerReference, now time.Time) (refused []Stalled) {
	latest := map[Owner]*failedCreate{}
	for _, events := range ps.mirror.failedCreates {
		for _, event := range events.inGroup(namespace) {
			if now.Sub(event.last) > refusalLasts || slices.ContainsFunc(except, event.concerns) {
				continue
			}
			owner := ownerWithoutPods(Owner{event.controller.Kind, event.controller.Name}, event.last)
			if other := latest[owner]; other == nil || event.last.After(other.last) || event.last.Equal(other.last) && event.Name > other.Name {
				latest[owner] = event
			}
		}
	}
	if len(latest) == 0 {
		return nil
	}
	for _, p := range ps.mirror.pods.cache.All() {
		if p.Namespace == namespace {
			if event := latest[p.origin.Owner]; event != nil && p.created.After(event.last) {
				delete(latest, p.origin.Owner)
			}
		}
	}
	for owner, event := range latest {
		refused = append(refused, Stalled{
			ID: "refused:" + owner.Kind + ":" + owner.Name, Namespace: namespace, Origin: Origin{Owner: owner},
			Since: event.CreationTimestamp.UTC(), Requests: domain.Amounts{}, Refusal: event.reason(),
		})
	}
	return refused
}
