package demo

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
)

// habit is a kind of job that one user keeps submitting to a queue.
type habit struct {
	name, queue, user string
	// like has all else that the jobs have in common.
	like domain.Job

	// In the past, perDay of them came on a weekday, most around peakHour, and each ran for about so many hours.
	perDay, hours   float64
	peakHour        int
	restsAtWeekends bool

	// At present, the user keeps least of them going, and most during a rush, which begins at rushFrom in each cycle.
	least, most int
	rushFrom    time.Duration
}

// gpuJob has pods of so many cards, with cores and memory in proportion.
func gpuJob(pods, cards, coresPerCard domain.Amount, pools ...string) domain.Job {
	cores := cards * coresPerCard
	job := domain.Job{Kind: "Job", Pods: pods, Pools: pools, Pod: domain.Amounts{gpu: cards, domain.CPU: cores * domain.Core, domain.Memory: 8 * cores * domain.GiB}}
	if pods > 1 {
		job.Kind = "PyTorchJob"
	}
	return job
}

// habits leave most of the guarantee of vision idle and starve speech, so the plan can be improved.
// At present, vision has a rush soon after the start, and takes its guarantee back.
func habits() []habit {
	const second = time.Second
	endpoint, sweep, hotfix := gpuJob(1, 1, 8), gpuJob(1, 8, 16), gpuJob(1, 4, 8)
	endpoint.Protected, sweep.Priority, hotfix.Priority = true, domain.PriorityLow, domain.PriorityUrgent
	notebook := domain.Job{
		Kind: "Job", Pods: 1, Selector: map[string]string{GroupLabel: "t4"},
		Pod: domain.Amounts{sharedGPU: 7 * domain.SharedGiB, domain.CPU: 2 * domain.Core, domain.Memory: 8 * domain.GiB},
	}
	return []habit{
		{"llm-pretrain", "pretraining", trainer, gpuJob(2, 8, 16), 3, 10, 17, false, 1, 2, 60 * second},
		{"llm-sweep", "pretraining", trainer, sweep, 6, 4, 11, true, 2, 3, 200 * second},
		{"checkpoint-probe", "pretraining", evaluator, gpuJob(1, 4, 16), 3, 2, 15, true, 0, 1, 100 * second},
		{"benchmark", "evaluation", evaluator, gpuJob(1, 2, 16, "h100"), 14, 4, 15, true, 2, 4, 150 * second},
		{"long-context", "evaluation", evaluator, gpuJob(1, 4, 8, "a100"), 11, 7, 14, true, 2, 3, 0},
		{"vit-finetune", "vision", trainer, gpuJob(1, 4, 8), 3, 3, 11, true, 0, 5, 5 * second},
		{"thesis-run", "vision", student, gpuJob(1, 1, 8), 5, 3, 16, true, 1, 3, 30 * second},
		{"asr-train", "speech", evaluator, gpuJob(1, 4, 8), 16, 6, 12, false, 6, 8, 180 * second},
		{"ranker-retrain", "ranking", server, gpuJob(1, 4, 8), 22, 6, 10, false, 5, 7, 0},
		{"ranker-hotfix", "ranking", server, hotfix, 1, 1, 13, true, 0, 1, 120 * second},
		{"endpoint", "inference", server, endpoint, 9, 18, 16, false, 6, 9, 90 * second},
		{"notebook", "notebooks", student, notebook, 18, 5, 13, true, 3, 7, 45 * second},
	}
}

// suits reports whether the habit's user can still run its jobs, after whatever edits.
func (h habit) suits(state *domain.State) bool {
	queue := state.Plan.Queues[h.queue]
	return queue.HasMember(h.user) && slices.ContainsFunc(state.Capacity.AllotmentsOf(domain.QueueHolder(h.queue)), func(a *domain.Allotment) bool {
		for r, amount := range h.like.Pod.Times(h.like.Pods) {
			if figures := a.Figures.Of(r); amount > figures.Reachable || h.like.Protected && amount > figures.Guaranteed {
				return false
			}
		}
		return h.like.Pools == nil || slices.Contains(h.like.Pools, a.Pool)
	})
}

// job makes up one more of the habit's jobs.
func (h habit) job(at time.Time, random *rand.Rand) domain.Job {
	job := h.like
	job.Name, job.Namespace, job.Queue, job.User = fmt.Sprintf("%s-%05x", h.name, random.IntN(1<<20)), "simulated", h.queue, h.user
	job.UID = strconv.FormatUint(random.Uint64(), 36)
	job.ID, job.Submitted, job.Requests = job.Namespace+"/"+job.Name+"-"+job.UID, at, job.Pod.Times(job.Pods)
	return job
}

// habitsOf returns those that suit a queue. One that has none, such as a queue
// that the user has created, gets small jobs of each member's, more than it can run.
func habitsOf(state *domain.State, name string) []habit {
	own := domain.Keep(habits(), func(h habit) bool { return h.queue == name && h.suits(state) })
	if len(own) > 0 {
		return own
	}
	queue, allotments := state.Plan.Queues[name], state.PreferredAllotments(name)
	members := queue.Members[:min(len(queue.Members), 3)]
	if len(members) == 0 {
		members = []string{""}
	}
	for _, r := range []domain.Resource{gpu, sharedGPU, domain.CPU} {
		i := slices.IndexFunc(allotments, func(a *domain.Allotment) bool { return a.Figures.Of(r).Reachable > 0 })
		if i < 0 {
			continue
		}
		pod, fit := podFor(allotments[i], r)
		for _, user := range members {
			most := (fit + 1 + len(members)) / len(members)
			own = append(own, habit{name: "trial", queue: name, user: user, like: domain.Job{Kind: "Job", Pods: 1, Pod: pod}, least: (most + 1) / 2, most: most})
		}
		break
	}
	return own
}

// podFor sizes a pod by its main resource, and says how many of them to reckon with.
func podFor(a *domain.Allotment, main domain.Resource) (pod domain.Amounts, fit int) {
	const mostJobs = 8
	pod = domain.Amounts{domain.CPU: 4 * domain.Core, domain.Memory: 16 * domain.GiB}
	pod[main] = cmp.Or(map[domain.Resource]domain.Amount{gpu: 1, sharedGPU: 4 * domain.SharedGiB}[main], pod[main])
	if main == gpu && a.Figures.Of(gpu).Reachable > mostJobs {
		pod[gpu] = 2
	}
	pod[main] = min(pod[main], a.Figures.Of(main).Reachable)
	count := min(a.Figures.Of(main).Reachable/pod[main], mostJobs)
	for r := range pod {
		pod[r] = min(pod[r], a.Figures.Of(r).Reachable/count)
	}
	return pod, int(count)
}

// luckOf is the same for a job whenever it is asked for.
func luckOf(job domain.Job) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(job.ID))
	return rand.New(rand.NewPCG(hash.Sum64(), 0))
}

// failureOf lets about one job in eight fail.
func failureOf(luck *rand.Rand) string {
	failures := []string{
		"Simulated: it ran out of GPU memory (exit code 1).",
		"Simulated: it was killed for using more memory than it asked for (exit code 137).",
		"Simulated: its loss became NaN (exit code 2).",
	}
	if i := luck.IntN(8 * len(failures)); i < len(failures) {
		return failures[i]
	}
	return ""
}
