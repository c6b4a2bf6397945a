package kueue

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Jobs returns the unfinished jobs in the plan's queues: one for each Workload, and some for work that has got none.
func (s *Scheduler) Jobs(state *domain.State) ([]domain.Job, error) {
	jobs, err := s.KeptJobs(state)
	return domain.CopyJobs(jobs), err
}

// KeptJobs is Jobs without the copies.
func (s *Scheduler) KeptJobs(state *domain.State) ([]*domain.Job, error) {
	r, pods, err := s.startReading(state)
	if errors.Is(err, errNotInstalled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.history.recall(state.Jobs)
	return s.book.update(state, r, s.census, pods, time.Now()), nil
}

// startReading returns a reader of the cluster as it is now, with its pods.
func (s *Scheduler) startReading(state *domain.State) (jobReader, *kube.Pods, error) {
	// Without the admission policy, no stamp is believed.
	if _, err := s.catchUp(owned.NamespaceKind, localQueueKind, clusterQueueKind, flavorKind); err != nil {
		return jobReader{}, nil, err
	}
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return jobReader{}, nil, err
	}
	r := newJobReader(state, s.objects)
	r.trainJobStamps = s.stamps
	return r, pods, nil
}

// namespaceJobs is what one namespace has, but for the jobs that its suspects may turn out to be.
type namespaceJobs struct {
	jobs     []domain.Job
	suspects []kube.Suspect
	// strange is set if a Workload is in none of the plan's queues.
	strange bool
	// restless is set if the answer also depends on the time, or on nodes that none of its pods are on.
	restless bool
}

func (r jobReader) readNamespace(namespace string, workloads []*workload, pods *kube.Pods, now time.Time) (found namespaceJobs) {
	var admitted []metav1.OwnerReference
	for _, w := range workloads {
		own := r.accountFor(w, pods)
		job, isOurs := r.read(w, pods)
		if isOurs {
			describePods(&job, w, own)
			found.jobs = append(found.jobs, job)
		}
		if !w.started.IsZero() {
			admitted = append(admitted, w.owners...)
		}
		found.strange, found.restless = found.strange || !isOurs, found.restless || w.hasClaims() || job.PodReason != ""
	}
	var refused []kube.Stalled
	if _, isBound := r.bindings[namespace]; isBound {
		refused = pods.Refused(namespace, admitted, now)
	}
	found.jobs, found.suspects = append(found.jobs, r.stalledJobs(refused)...), pods.Suspects()
	found.restless = found.restless || len(found.suspects)+len(refused) > 0
	return found
}

// jobReader turns Workloads into jobs, for one round.
type jobReader struct {
	entrances
	identity domain.ClusterIdentity
	flavors  map[string]*flavor
	// trainJobStamps may be nil.
	trainJobStamps map[owned.Key]string
	// Sizing a job is dear, so these remember: each lane's reach, sizes for a lane, and sizes for no node in particular.
	reaches    map[string]string
	sizes      map[likeness]*domain.Job
	plainSizes map[*podTemplate]*domain.Job
}

// likeness is all that a job's size follows from.
type likeness struct {
	*podTemplate
	reach   string
	running bool
}

func newJobReader(state *domain.State, objects owned.Copies) jobReader {
	r := jobReader{
		entrances: mappingOf(state).entrances(objects), identity: state.Cluster.Identity, flavors: map[string]*flavor{},
		reaches: reachesOf(state), sizes: map[likeness]*domain.Job{}, plainSizes: map[*podTemplate]*domain.Job{},
	}
	for _, p := range r.pools {
		for _, f := range p.flavors() {
			r.flavors[f.name] = f
		}
	}
	for _, f := range r.formerFlavors(objects) {
		r.flavors[f.name] = f
	}
	return r
}

// read reports false for a Workload that is in none of the plan's queues.
func (r jobReader) read(w *workload, pods podFinder) (domain.Job, bool) {
	e, isOurs := r.of(w)
	if !isOurs {
		return domain.Job{}, false
	}
	like := likeness{w.podTemplate, e.queue, !w.started.IsZero()}
	if len(e.pools) > 0 {
		like.reach = r.reaches[e.localQueue()]
	}
	if r.sizes[like] == nil {
		r.sizes[like] = r.sizeJob(e.lane, w, r.flavors)
	}
	job, origin := *r.sizes[like], w.originWith(pods)
	job.ID, job.Namespace, job.Name, job.Kind, job.Queue, job.Priority = w.id, w.namespace(), origin.Name, origin.Kind, e.queue, w.priority
	job.Submitted, job.Started, job.Paused, job.Message, job.Tiebreak = w.submitted, w.started, w.paused, w.message, w.uid
	job.UID, job.Object, job.Protected, job.MaxRunTime = w.uid, origin.Object, w.isProtected(e.lane), w.maxRunTime
	// The Workloads of a job that grows replace one another, and do not add up.
	job.Part = w.firstSlice == ""
	// Where the two differ, the job counts against the member whose LocalQueue it is in.
	job.User = cmp.Or(e.user, r.submitter(job.Namespace, r.stampOf(job.Namespace, origin)))
	if e.missing {
		job.Paused = true
		job.Obstacle = fmt.Sprintf("It names the queue %s, which its namespace does not have. Submit it again without the label `%s`.", domain.Quote(w.localQueue), QueueLabel)
	}
	return job, true
}

// reachesOf has the reachOf each lane, by its LocalQueue.
var reachesOf = domain.Memo(func(s *domain.State) map[string]string {
	m := mappingOf(s)
	reaches := make(map[string]string, 2*len(m.lanes))
	for _, lanes := range m.lanes {
		for _, l := range lanes {
			reaches[l.localQueue()] = m.reachOf(l)
		}
	}
	return reaches
})

// reachOf sums up all that sizeJob looks at in a lane.
func (m *mapping) reachOf(l lane) string {
	reach := strconv.AppendInt(make([]byte, 0, 256), int64(len(m.plan.Queues[l.queue].Allocations)), 10)
	for _, p := range l.pools {
		reach = append(append(reach, '\n'), p.Name...)
		for r, figures := range m.capacity.Allotment(p.Name, domain.QueueHolder(l.queue)).Figures.All() {
			if figures.Reachable > 0 {
				reach = append(append(reach, ' '), r...)
			}
		}
	}
	return string(reach)
}

// sizeJob returns a job with only what follows from a workload's pods.
func (m *mapping) sizeJob(l lane, w *workload, flavors map[string]*flavor) *domain.Job {
	job := &domain.Job{Requests: domain.Amounts{}, Pod: domain.Amounts{}, Pools: m.allowedPools(l, w), Selector: commonSelector(w.podSets)}
	for _, set := range w.podSets {
		job.Within, job.GPUName = cmp.Or(job.Within, set.within), cmp.Or(job.GPUName, kube.GPUName(&set.spec))
		if w.started.IsZero() {
			addPods(job, set.count, m.likelyRequests(l, set), "")
		} else {
			pool, gpus := set.grantedFrom(flavors)
			addPods(job, set.count, kube.PodRequests(&set.spec, gpus), pool)
		}
	}
	return job
}

// commonSelector returns the node labels that every pod asks for, but for the pool's.
func commonSelector(sets []podSet) (common map[string]string) {
	for i, set := range sets {
		if i == 0 {
			common = maps.Clone(set.spec.NodeSelector)
		}
		maps.DeleteFunc(common, func(key, value string) bool {
			asked, asks := set.spec.NodeSelector[key]
			return key == PoolLabel || !asks || asked != value
		})
	}
	if len(common) == 0 {
		return nil
	}
	return common
}

// addPods adds equal pods to a job, as charged from a pool unless that is empty.
func addPods(job *domain.Job, count domain.Amount, pod domain.Amounts, pool string) {
	if count == 0 {
		return
	}
	total := make(domain.Amounts, len(pod))
	for r, amount := range pod {
		total[r], job.Pod[r] = amount.Times(count), max(job.Pod[r], amount)
	}
	job.Pods = job.Pods.Plus(count)
	job.Requests.Add(total)
	if pool == "" {
		return
	}
	if job.Charged == nil {
		job.Charged = map[string]domain.Amounts{}
	}
	total.Add(job.Charged[pool])
	job.Charged[pool] = total
}

// grantedFrom returns the pool in which the pods were admitted, and the cards that they got.
func (set podSet) grantedFrom(flavors map[string]*flavor) (pool string, gpus domain.GPUs) {
	for _, name := range set.flavors {
		if f := flavors[name]; f != nil {
			pool, gpus = f.pool, cmp.Or(f.gpus, gpus)
		}
	}
	return pool, gpus
}

// likelyRequests sizes a waiting pod for the first kind of card that its queue
// may use: "one GPU" can be a whole card or a time slice.
func (m *mapping) likelyRequests(l lane, set podSet) domain.Amounts {
	for _, p := range l.pools {
		figures := m.capacity.Allotment(p.Name, domain.QueueHolder(l.queue)).Figures
		for _, f := range p.modes {
			if !f.admits(set.spec.NodeSelector) {
				continue
			}
			requests := kube.PodRequests(&set.spec, f.gpus)
			isDenied := func(r domain.Resource) bool { return figures.Of(r).Reachable == 0 }
			if !slices.ContainsFunc(domain.SortedResources(requests), isDenied) {
				return requests
			}
		}
	}
	return kube.PodRequests(&set.spec, domain.GPUs{})
}

// allowedPools returns the pools that a job's lane and node selectors leave, or nil for all of its queue's.
func (m *mapping) allowedPools(l lane, w *workload) []string {
	allowed := []string{}
	for _, p := range l.pools {
		isExcluded := func(set podSet) bool {
			return !slices.ContainsFunc(p.flavors(), func(f *flavor) bool { return f.admits(set.spec.NodeSelector) })
		}
		if !slices.ContainsFunc(w.podSets, isExcluded) {
			allowed = append(allowed, p.Name)
		}
	}
	if len(allowed) == len(m.plan.Queues[l.queue].Allocations) {
		return nil
	}
	return allowed
}
