package views

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/paths"
)

func jobStateFilters() []option {
	var filters []option
	for _, state := range domain.JobStates() {
		filters = append(filters, option{string(state), state.Label()})
	}
	return append(filters, option{domain.AnyAdmitted, domain.AnyAdmitted})
}

func jobTone(state domain.JobState) tone {
	switch state {
	case domain.JobRunning:
		return good
	case domain.JobStarting:
		return plain
	case domain.JobStuck:
		return bad
	default:
		return warn
	}
}

// jobStateText tells the two waits apart only on Kubernetes, since elsewhere a job gets quota and nodes at once.
func (s Scope) jobStateText(job domain.Work) string {
	if job.State() == domain.JobWaiting && job.Paused && job.Obstacle == "" {
		return "held"
	}
	return either(job.State() == domain.JobWaiting && job.Obstacle == "" && s.onKubernetes(), "waiting for quota", job.State().Label())
}

// jobOrigin says what was submitted and by whom. It names the namespace where that is a team's.
func (s Scope) jobOrigin(job domain.Job) []string {
	lines := []string{job.Kind, either(job.User == "", job.Namespace, job.User)}
	if slices.Contains(s.Plan.Queues[job.Queue].Namespaces, job.Namespace) {
		lines = []string{either(job.Kind == "", "", job.Kind+" ") + "in " + job.Namespace, either(job.User == "", "submitter unknown", job.User)}
	}
	if job.Priority != domain.PriorityNormal {
		lines = append(lines, "priority "+domain.PriorityName(job.Priority))
	}
	if job.Protected {
		lines = append(lines, "protected")
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// jobProgress adds to a job's state how many of its pods have come how far.
func (s Scope) jobProgress(job domain.Work) (lines []string) {
	if !job.Admitted() {
		return []string{"position " + number(s.Uses.Position(job))}
	}
	if len(job.Placed) > 0 && (job.State() != domain.JobRunning || job.RunningPods+job.DonePods < job.Pods) {
		lines = append(lines, number(job.RunningPods)+" of "+s.podCount(*job.Job))
	}
	if waiting := job.WaitingPods(); waiting > 0 {
		lines = append(lines, domain.Count(int(waiting), "waits", "wait")+" for quota")
	}
	return lines
}

func (s Scope) podCount(job domain.Job) string {
	pods := int(max(job.Pods, 1))
	return either(s.onKubernetes(), domain.Count(pods, "pod", "pods"), domain.Count(pods, "node", "nodes"))
}

// jobPlace says where an admitted job's pods are or, unless they all run, where it holds quota.
func jobPlace(job domain.Work) string {
	if job.State() == domain.JobRunning && len(job.Placed) > 0 {
		return "In pool " + domain.ListNames(domain.SortedNames(job.OnNodes())) + ", for " + age(job.WaitEnded()) + "."
	}
	return "It has held quota in pool " + domain.ListNames(domain.SortedNames(job.Charged)) + " for " + age(job.Started) + "."
}

func (s Shell) jobsSection() section { return either(s.Access.IsManager(), inJobs, inMyJobs) }

// jobCrumbs is the trail down to a page about jobs. For a sub-user, it starts where they land.
func (s Shell) jobCrumbs(more ...Link) []Link {
	if !s.Access.IsManager() {
		return []Link{{string(inMyJobs), paths.MyJobs}}
	}
	return s.crumbs(more...)
}

func (s Shell) jobsLink() Link { return Link{string(inJobs), s.At().Page("jobs")} }

var outcomeTones = map[domain.Outcome]tone{domain.Succeeded: good, domain.Failed: bad, domain.TimedOut: bad}

var verbLabels = map[domain.JobVerb]string{
	domain.StopJob: "Stop", domain.HoldJob: "Hold", domain.ReleaseJob: "Release", domain.RankJob: "Change priority",
}

func lasted(d time.Duration) string { return duration.HumanDuration(d) }

func gpuHours(t report.CardTime) string { return report.FormatMean(t.Hours()) }
