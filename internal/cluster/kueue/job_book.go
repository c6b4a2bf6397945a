package kueue

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// jobBook keeps the jobs from round to round, and reads again only the namespaces in which something that they follow from has changed.
type jobBook struct {
	// jobs is sorted by ID, and so by namespace. Neither it nor any of them is modified.
	jobs []*domain.Job
	// stirred has the namespaces that are due, unless all are.
	stirred map[string]bool
	all     bool
	// strange has the namespaces with a Workload that is in none of the plan's queues.
	strange map[string]bool

	// These are as of the latest reading. See jobReader.terms.
	terms      string
	queueTerms map[string]string
	sizes      map[likeness]*domain.Job
}

func newJobBook() *jobBook {
	return &jobBook{stirred: map[string]bool{}, all: true, strange: map[string]bool{}}
}

func (b *jobBook) stir(namespace string) { b.stirred[namespace] = true }

// update returns the jobs as they are now. Those that are as in the state are the state's own.
func (b *jobBook) update(state *domain.State, r jobReader, workloads *census, pods *kube.Pods, now time.Time) []*domain.Job {
	due := b.takeDue(r, workloads, pods)
	maps.DeleteFunc(b.sizes, func(like likeness, _ *domain.Job) bool { return workloads.templates[like.podTemplate] == 0 })
	r.sizes = b.sizes
	var (
		read     = make(map[string][]*domain.Job, len(due))
		suspects []kube.Suspect
	)
	for namespace := range due {
		found := r.readNamespace(namespace, workloads.byNamespace[namespace], pods.In(namespace), now)
		read[namespace], suspects = state.Share(found.jobs), append(suspects, found.suspects...)
		if delete(b.strange, namespace); found.strange {
			b.strange[namespace] = true
		}
		if found.restless {
			b.stir(namespace)
		}
	}
	for _, job := range state.Share(r.stalledJobs(pods.Judge(suspects, now))) {
		read[job.Namespace] = append(read[job.Namespace], job)
	}
	b.replace(read)
	return b.jobs
}

func (b *jobBook) takeDue(r jobReader, workloads *census, pods *kube.Pods) map[string]bool {
	due, all := pods.TakeStirred()
	maps.Copy(due, b.stirred)
	terms, queueTerms := r.terms()
	switch {
	case all || b.all || terms != b.terms:
		for _, job := range b.jobs {
			due[job.Namespace] = true
		}
		for _, namespace := range slices.Concat(domain.SortedNames(workloads.byNamespace), domain.SortedNames(r.bindings), pods.Namespaces()) {
			due[namespace] = true
		}
		b.sizes = r.sizes
	case !maps.Equal(queueTerms, b.queueTerms):
		maps.Copy(due, b.strange)
		for _, job := range b.jobs {
			if queueTerms[job.Queue] != b.queueTerms[job.Queue] {
				due[job.Namespace] = true
			}
		}
		b.sizes = r.sizes
	}
	b.stirred, b.all, b.terms, b.queueTerms = map[string]bool{}, false, terms, queueTerms
	return due
}

// replace gives some namespaces other jobs.
func (b *jobBook) replace(read map[string][]*domain.Job) {
	if len(read) == 0 {
		return
	}
	next, rest := make([]*domain.Job, 0, len(b.jobs)+len(read)), b.jobs
	for _, namespace := range slices.SortedFunc(maps.Keys(read), func(a, b string) int { return strings.Compare(a+"/", b+"/") }) {
		from, to := spanOf(rest, namespace)
		slices.SortFunc(read[namespace], func(a, b *domain.Job) int { return strings.Compare(a.ID, b.ID) })
		next, rest = append(append(next, rest[:from]...), read[namespace]...), rest[to:]
	}
	next = append(next, rest...)
	b.jobs = next
}

// spanOf finds a namespace's jobs among some that are sorted by ID.
func spanOf(jobs []*domain.Job, namespace string) (from, to int) {
	prefix := namespace + "/"
	from = sort.Search(len(jobs), func(i int) bool { return jobs[i].ID >= prefix })
	for to = from; to < len(jobs) && strings.HasPrefix(jobs[to].ID, prefix); {
		to++
	}
	return from, to
}

// terms sums up all that the reader takes from the state and from objects outside a job's namespace: for all jobs, and for each queue's.
func (r jobReader) terms() (common string, byQueue map[string]string) {
	common = fmt.Sprintln(r.identity.Mark(), r.bindings, r.guarded)
	for _, name := range domain.SortedNames(r.flavors) {
		common += fmt.Sprintln(*r.flavors[name])
	}
	byQueue = make(map[string]string, len(r.lanes))
	for queue, lanes := range r.lanes {
		for _, l := range lanes {
			byQueue[queue] += l.localQueue() + " " + r.reaches[l.localQueue()] + "\n"
		}
	}
	return common, byQueue
}
