package volcano

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// podGroup is what Allot keeps of a PodGroup, which is Volcano's view of a job.
type podGroup struct {
	namespace, name, uid string
	queue, jobName, kind string
	completed            bool
	submitted            time.Time
	message              string
	owners               []metav1.OwnerReference
	// within names the tier of HyperNodes that its pods may not cross.
	within string
	// minMember pods that ask for minResources in all stand for the job until it has pods.
	minMember    int64
	minResources corev1.ResourceList
}

func readPodGroup(u *unstructured.Unstructured) (_ *podGroup, isRead bool) {
	object, err := decode[podGroupObject](u)
	if err != nil {
		return nil, false
	}
	group := &podGroup{
		namespace: u.GetNamespace(), name: u.GetName(), uid: string(u.GetUID()), completed: object.Status.Phase == "Completed",
		queue: object.Spec.Queue, jobName: u.GetName(), submitted: u.GetCreationTimestamp().UTC(),
		minMember: max(object.Spec.MinMember, 1), minResources: object.Spec.MinResources,
	}
	if topology := object.Spec.Topology; topology.Mode == "hard" {
		group.within = kube.Printable(topology.TierName)
	}
	if group.owners = u.GetOwnerReferences(); len(group.owners) > 0 {
		group.jobName, group.kind = group.owners[0].Name, group.owners[0].Kind
	}
	for _, condition := range object.Status.Conditions {
		if condition.Type == "Unschedulable" {
			group.message = condition.Message
		}
	}
	return group, true
}

// Jobs returns the unfinished jobs in the Queues of the plan's queues.
func (s *Scheduler) Jobs(state *domain.State) ([]domain.Job, error) {
	now, err := s.snapshot(queueKind, owned.NamespaceKind)
	if errors.Is(err, errNotInstalled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return nil, err
	}
	jobs := now.jobs(state, pods)
	s.history.see(jobs, state.Jobs)
	return jobs, nil
}

func (now snapshot) jobs(state *domain.State, pods *kube.Pods) []domain.Job {
	users, likely := owned.UsersByNamespace(now.copies), likelyCards(state.Capacity)

	var jobs []domain.Job
	for _, group := range now.groups {
		job, pool, isOurs := now.jobOf(state, group, users)
		if !isOurs {
			continue
		}
		// A PodGroup does not say where its pods are, or what those above its minimum ask for.
		own := pods.Of(job.ID)
		for _, p := range own.Staying(likely[pool]) {
			addPod(&job, p, pool)
		}
		if job.Pods == 0 {
			group.sizeByMinimum(&job, likely[pool])
		}
		own.Describe(&job, group.owners)
		if !job.Admitted() {
			if job.Stuck { // its pods are refused, so no quota would help it
				job.Obstacle = job.PodReason
			}
			job.Message, job.Placed, job.PodReason, job.Stuck = group.message, nil, "", false
		}
		jobs = append(jobs, job)
	}
	slices.SortFunc(jobs, func(a, b domain.Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}

// jobOf returns a job without a size, and its pool. It reports false for a PodGroup that is in none of the plan's queues.
func (now snapshot) jobOf(state *domain.State, group *podGroup, users map[string]string) (job domain.Job, pool string, isOurs bool) {
	live := now.own[queueKey(group.queue)]
	if live == nil {
		return job, "", false
	}
	queue, pool := live.GetAnnotations()[queueAnnotation], live.GetAnnotations()[poolAnnotation]
	job = domain.Job{
		ID: group.id(), UID: group.uid, Namespace: group.namespace, Name: group.jobName, Kind: group.kind, Queue: queue, User: users[group.namespace],
		Requests: domain.Amounts{}, Pod: domain.Amounts{}, Submitted: group.submitted, Within: group.within,
	}
	if len(group.owners) > 0 { // a Job that restarts gets a new PodGroup
		job.Object = kube.Printable(string(group.owners[0].UID))
	}
	if !slices.Equal(state.Plan.Queues[queue].Pools(), []string{pool}) {
		job.Pools = []string{pool}
	}
	return job, pool, state.Plan.Has(domain.QueueHolder(queue))
}

func (g *podGroup) id() string { return g.namespace + "/" + g.name }

func (g *podGroup) isCompleted() bool { return g.completed }

func (g *podGroup) sizeByMinimum(job *domain.Job, likely domain.GPUs) {
	job.Pods, job.Pod = domain.Amount(g.minMember), kube.PodRequests(g.averagePod(), likely)
	for r, amount := range job.Pod {
		job.Requests[r] = amount.Times(job.Pods)
	}
}

func addPod(job *domain.Job, p kube.Pod, pool string) {
	job.Pods++
	job.Requests.Add(p.Requests)
	for r, amount := range p.Requests {
		job.Pod[r] = max(job.Pod[r], amount)
	}
	job.Priority = max(job.Priority, p.Priority)
	if p.Scheduled.IsZero() {
		return
	}
	if !job.Admitted() {
		job.Started, job.Charged = p.Scheduled, map[string]domain.Amounts{pool: {}}
	} else if p.Scheduled.Before(job.Started) {
		job.Started = p.Scheduled
	}
	job.Charged[pool].Add(p.Requests)
}

func (g *podGroup) averagePod() *corev1.PodSpec {
	requests := corev1.ResourceList{}
	for name, total := range g.minResources {
		// The controller also lists each figure under the names that a ResourceQuota goes by.
		if !slices.ContainsFunc([]string{"requests.", "limits.", "count/"}, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }) {
			requests[name] = *resource.NewMilliQuantity(total.MilliValue()/g.minMember, total.Format)
		}
	}
	return &corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}}
}

// likelyCards returns the cards that each pool's waiting pods are sized for: shared ones,
// if the pool has no others. "One GPU" can be a whole card or a time slice.
func likelyCards(capacity *domain.Capacity) map[string]domain.GPUs {
	likely := map[string]domain.GPUs{}
	for _, pool := range capacity.Pools {
		for _, node := range pool.Nodes {
			switch {
			case node.GPU.Cards > 0 && pool.Installed[domain.GPU] == 0:
				likely[pool.Name] = node.GPU
			case node.GPU.MemoryUnit > 0:
				likely[pool.Name] = domain.GPUs{MemoryUnit: node.GPU.MemoryUnit}
			}
		}
	}
	return likely
}
