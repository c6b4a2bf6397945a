package kueue

import (
	"cmp"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// A job's priority displaces work of its own ClusterQueue only. Between ClusterQueues Kueue goes by nominal
// quotas first, so there priority decides no more than which borrower starts first, and which is evicted last.

// PriorityLabel is the label by which a job names its WorkloadPriorityClass.
const PriorityLabel = "kueue.x-k8s.io/priority-class"

const warnNoPriorities = "Allot may not write Kueue's priority classes, so a job that asks to be low, normal or urgent does not start; apply `deploy/rbac.yaml` again."

var priorityClassKind = &owned.Kind{Name: "WorkloadPriorityClass", Resource: kueueAPI.WithResource("workloadpriorityclasses")}

type priorityClassBody struct {
	Value int `json:"value"`
}

// PriorityClass names the WorkloadPriorityClass of one of domain.JobPriorities.
func PriorityClass(priority int) string { return "allot-" + domain.PriorityName(priority) }

func (m *mapping) priorityClassObjects() (objects []*owned.Object) {
	if m.lacksPriorities {
		return nil
	}
	for _, priority := range domain.JobPriorities() {
		objects = append(objects, &owned.Object{Key: owned.Key{Kind: priorityClassKind, Name: PriorityClass(priority)}, Body: priorityClassBody{priority}})
	}
	return objects
}

const (
	preemptNever = "Never"
	preemptLower = "LowerPriority"
)

// preemption says whom the jobs of a ClusterQueue may evict.
func (b *branch) preemption() preemption {
	p := preemption{ReclaimWithinCohort: "Any", WithinClusterQueue: preemptNever, BorrowWithinCohort: borrowWithinCohort{Policy: preemptNever}}
	if b.role == roleRetired || b.lane.protected || b.keepsOrder {
		return p
	}
	outranks := slices.ContainsFunc(b.jobs, b.outranksSome())
	if b.waitsItsTurn() && !outranks { // a job that came would evict until the queue is down to its target
		return p
	}
	p.WithinClusterQueue = preemptLower
	// Kueue looks for victims for a job above its nominal quota only if it may evict other borrowers too. The threshold
	// leaves it none of those. The search is dear, and made for every job that waits, so it is on only while it can succeed.
	if outranks {
		p.BorrowWithinCohort = borrowWithinCohort{Policy: preemptLower, MaxPriorityThreshold: new(int32(math.MinInt32))}
	}
	return p
}

// outranksSome returns a test for whether a job waits with a higher priority than one that runs in the ClusterQueue.
func (b *branch) outranksSome() func(*domain.Job) bool {
	lowest := math.MaxInt
	for _, job := range b.jobs {
		if job.Admitted() && !job.Protected {
			lowest = min(lowest, job.Priority)
		}
	}
	return func(job *domain.Job) bool { return !job.Admitted() && !job.Protected && job.Priority > lowest }
}

// keepOrder spares a ClusterQueue in which priorities have not displaced so far, for as long as a
// job waits there that would evict at once because of its pods' PriorityClass. An upgrade evicts nothing.
func (m *mapping) keepOrder(root *branch, existing owned.Copies) {
	for b := range root.all() {
		if b.keepsOrder = false; !m.lineOf(b).outranks {
			continue
		}
		outranks := b.outranksSome()
		wouldEvict := func(job *domain.Job) bool { return outranks(job) && job.Priority != domain.PriorityUrgent }
		if live := existing[b.Key]; live != nil && live.Annotation(turnAnnotation) == "" && slices.ContainsFunc(b.jobs, wouldEvict) {
			policy, _, _ := unstructured.NestedString(live.Unpack().Object, "spec", "preemption", "withinClusterQueue")
			b.keepsOrder = cmp.Or(live.Annotation(disarmedAnnotation), policy) != preemptLower
		}
	}
}

// displaces reports whether Kueue would start the job by evicting lower ones of its own ClusterQueue.
func (f *forecast) displaces(job domain.Job, pool string) bool {
	home := f.home(job, pool)
	if !home.outranksSome()(&job) {
		return false
	}
	s := f.contestFor(job, pool)
	if s == nil {
		return false
	}
	var others, own []candidate
	for _, c := range f.candidates[pool]() {
		if c.branch != home {
			others = append(others, c)
		} else if c.job.Priority < job.Priority {
			own = append(own, c)
		}
	}
	victims := s.evict(append(others, own...), explain.NewVacancy(f.state, job, pool), true)
	return slices.ContainsFunc(own, func(c candidate) bool {
		return slices.ContainsFunc(victims, func(victim domain.Job) bool { return victim.ID == c.job.ID })
	})
}
