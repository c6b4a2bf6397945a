package yunikorn

import (
	"cmp"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// unknownUser is YuniKorn's name for whoever submits a pod that names no user.
const unknownUser = "nobody"

// Jobs returns the applications in the plan's queues.
func (s *Scheduler) Jobs(state *domain.State) ([]domain.Job, error) {
	now, err := s.snapshot()
	if errors.Is(err, errNotInstalled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	pods, err := s.source.Pods(state.Capacity)
	if err != nil {
		return nil, err
	}
	now = s.history.trace(now, state)
	jobs := now.jobs(state)
	for i := range jobs {
		if job := &jobs[i]; job.Admitted() {
			at, _ := slices.BinarySearchFunc(now.applications, job.ID, func(app application, id string) int { return cmp.Compare(app.ID, id) })
			own := pods.Of(now.applications[at].podKeys()...)
			own.AddClaims(job, nil, nil)
			own.Describe(job, nil)
		}
	}
	s.history.keepRuns(jobs, state.Jobs, time.Now().UTC())
	s.history.recall(state.Jobs, now)
	if forgotten := now.forgotten(state.Jobs, pods); len(forgotten) > 0 {
		jobs = append(jobs, forgotten...)
		slices.SortFunc(jobs, func(a, b domain.Job) int { return cmp.Compare(a.ID, b.ID) })
	}
	return jobs, nil
}

// forgotten returns the stored jobs that have pods but no application. After
// a restart, YuniKorn answers before it has made those again from their pods.
func (now activity) forgotten(stored []*domain.Job, pods *kube.Pods) []domain.Job {
	return domain.CopyJobs(domain.Keep(stored, func(job *domain.Job) bool {
		_, isListed := now.find(job.ID)
		return !isListed && hasPods(pods, job.ID)
	}))
}

func hasPods(pods *kube.Pods, keys ...string) bool {
	return len(pods.Of(keys...).Staying(domain.GPUs{})) > 0
}

// site is the pool that a node is in, and its cards.
type site struct {
	pool string
	gpus domain.GPUs
}

func (now activity) jobs(state *domain.State) []domain.Job {
	sites := map[string]site{}
	for _, pool := range state.Capacity.Pools {
		for _, node := range pool.Nodes {
			sites[node.Name] = site{pool.Name, node.GPU}
		}
	}
	queues, likely := now.queuesByPath(state), map[string]domain.GPUs{}
	var jobs []domain.Job
	for _, app := range now.applications {
		queue, ok := queues[app.Path]
		if !ok {
			continue
		}
		if _, known := likely[queue]; !known {
			likely[queue] = likelyCards(state, queue)
		}
		job := app.job(sites, likely[queue])
		job.Queue, job.User = queue, state.Cluster.Identity.Submitter(app.User)
		// Allot would say that a non-member's job cannot start, but YuniKorn has let it in.
		if app.User == unknownUser || !job.Admitted() && !state.Plan.Queues[queue].Accepts(job) {
			job.User = ""
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// job runs from when its first pod has a node, and holds only what such pods ask for.
func (app application) job(sites map[string]site, likely domain.GPUs) domain.Job {
	pods := slices.Concat(app.Placed, app.Waiting)
	job := domain.Job{
		ID: app.ID, UID: app.uid(), Tiebreak: app.tiebreak(), Name: app.ID, Namespace: pods[0].Tags.Namespace, Priority: pods[0].Priority,
		Requests: domain.Amounts{}, Pod: domain.Amounts{}, Pods: domain.Amount(len(pods)), Submitted: time.Unix(0, app.Submitted).UTC(),
	}
	add := func(requests domain.Amounts) {
		job.Requests.Add(requests)
		for r, amount := range requests {
			job.Pod[r] = max(job.Pod[r], amount)
		}
	}
	for _, p := range app.Waiting {
		add(p.on(likely))
		if len(p.Log) > 0 {
			job.Message = p.Log[len(p.Log)-1].Message
		}
	}
	if len(app.Placed) == 0 {
		return job
	}

	job.Started, job.Charged = app.start(), map[string]domain.Amounts{}
	for _, p := range app.Placed {
		at, known := sites[p.Node]
		if !known {
			at.pool = domain.DefaultPool
		}
		requests := p.on(at.gpus)
		add(requests)
		requests.Add(job.Charged[at.pool])
		job.Charged[at.pool] = requests
	}
	return job
}

// start is for an application that has had a pod on a node. A gang's placeholders have no start.
func (app application) start() time.Time {
	return slices.MaxFunc([]time.Time{time.Unix(0, app.Submitted), time.UnixMilli(app.Started)}, time.Time.Compare).UTC()
}

// on returns what the pod asks for, on a node with such cards.
func (p pod) on(gpus domain.GPUs) domain.Amounts {
	list := corev1.ResourceList{}
	for name, amount := range p.Requests {
		if name == vcore {
			list[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(amount), resource.DecimalSI)
		} else {
			list[corev1.ResourceName(name)] = *resource.NewQuantity(int64(amount), resource.DecimalSI)
		}
	}
	return kube.Requests(list, gpus)
}

// likelyCards sizes a waiting pod, whose "one GPU" can be a whole card or a share. Where a queue has both, it is a card.
func likelyCards(state *domain.State, queue string) (likely domain.GPUs) {
	var hasWholeCards bool
	for _, allotment := range state.PreferredAllotments(queue) {
		for _, node := range state.Capacity.Pool(allotment.Pool).Nodes {
			hasWholeCards = hasWholeCards || node.Installed[domain.GPU] > 0
			if likely.RequestAs == "" && node.Installed[domain.GPU] == 0 {
				likely = node.GPU
			}
		}
	}
	if hasWholeCards && likely.RequestAs == nvidiaGPU {
		return domain.GPUs{}
	}
	return likely
}
