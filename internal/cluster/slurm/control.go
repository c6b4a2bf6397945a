package slurm

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// control acts on jobs with Allot's own rights in Slurm, which reach every job. So it looks each up first.
type control struct {
	run   runner
	names names
}

var _ cluster.JobManager = Dialect{}

// Control runs Slurm's commands with the origin's slurm.conf.
func (Dialect) Control(name string, origin domain.Origin) (cluster.JobControl, error) {
	return control{commandsWith(origin.Settings.ConfigFile), names(name)}, nil
}

// Terms says what Slurm's commands do to a job.
func (Dialect) Terms(verb domain.JobVerb, work domain.Work) cluster.Terms {
	runs := slices.ContainsFunc(work.Parts, (*domain.Job).Admitted)
	switch {
	case verb == domain.StopJob:
		return cluster.Terms{Consequence: "Slurm cancels it for good. Its processes get SIGTERM, and then SIGKILL."}
	case verb == domain.HoldJob && runs:
		return cluster.Terms{Consequence: "Slurm ends its processes, and runs its script from the start once it is released. " +
			"It cannot do that to an interactive job, or to one that was submitted with --no-requeue."}
	case verb == domain.HoldJob:
		return cluster.Terms{Consequence: "It does not start until it is released, which its owner can also do with scontrol."}
	case verb == domain.ReleaseJob:
		return cluster.Terms{Consequence: "It waits for its turn again. A hold that an administrator has set in Slurm stays."}
	case work.WaitingPods() == 0:
		return cluster.Terms{Obstacle: "In Slurm, priority only orders the jobs that wait, and this one has started."}
	default:
		return cluster.Terms{Consequence: "Low gives it Slurm's lowest priority, behind every job that has a higher one, in any queue. " +
			"Urgent puts it ahead of the jobs that now wait in its queue, and is refused if it would pass another queue's job on the way. No running job gives way."}
	}
}

// Act does nothing to a part that is already as it should be.
func (c control) Act(ctx context.Context, state *domain.State, work domain.Work, action domain.JobAction) error {
	if families := familiesOf(domain.CopyJobs(work.Parts)); len(families) != 1 {
		return fmt.Errorf("the work is not one of Slurm's jobs, but %v", families)
	}
	jobs, others, err := c.find(ctx, state, domain.CopyJobs(work.Parts))
	if err != nil {
		return err
	}
	if len(jobs) == 0 {
		return domain.Refuse(domain.ErrNotFound, "Slurm no longer has this job in its queue.")
	}
	if jobs = slices.DeleteFunc(jobs, job.ended); len(jobs) == 0 {
		if action.Verb == domain.StopJob {
			return nil
		}
		return domain.Refuse(domain.ErrStale, "The job has ended.")
	}
	if _, kind := jobs[0].family(); kind == kindHeterogeneous && slices.ContainsFunc(others, func(j job) bool { return !j.ended() }) {
		return domain.Refuse(domain.ErrForbidden, "Slurm acts on a heterogeneous job as a whole, and this one has components under another name or in another queue.")
	}
	switch action.Verb {
	case domain.StopJob:
		return c.each(ctx, jobs, "scancel ")
	case domain.HoldJob:
		return c.hold(ctx, jobs)
	case domain.ReleaseJob:
		return c.release(ctx, jobs)
	case domain.RankJob:
		return c.rank(ctx, domain.Keep(jobs, job.waits), action.Priority)
	default:
		return fmt.Errorf("there is no action %q", action.Verb)
	}
}

// hold sets a user's hold, which release can tell from an administrator's. It avoids `scontrol requeuehold`,
// whose reason stays the same when an administrator adds their own hold.
func (c control) hold(ctx context.Context, jobs []job) error {
	running := domain.Keep(jobs, func(j job) bool { return !j.waits() && j.state != "COMPLETING" })
	if slices.ContainsFunc(running, func(j job) bool { return !j.requeues }) {
		return domain.Refuse(domain.ErrInUse, "Slurm cannot put this job back in line: it is interactive, or was submitted with --no-requeue. It can only be stopped.")
	}
	// On a job that is held already, uhold would turn an administrator's hold into a user's.
	if err := c.each(ctx, domain.Keep(jobs, func(j job) bool { return !j.held() }), "scontrol uhold "); err != nil {
		return err
	}
	return c.each(ctx, running, "scontrol requeue ")
}

func (c control) release(ctx context.Context, jobs []job) error {
	held := domain.Keep(jobs, job.held)
	for _, j := range held {
		switch j.reason {
		case "JobHeldUser":
		case "JobHeldAdmin":
			return domain.Refuse(domain.ErrForbidden, "An administrator holds this job in Slurm, and must release it there.")
		default:
			return domain.Refuse(domain.ErrForbidden, "This hold was set outside Allot, and may be an administrator's. Lift it with `scontrol release`.")
		}
	}
	return c.each(ctx, held, "scontrol release ")
}

var jobNumber = regexp.MustCompile(`^[1-9]\d{0,9}$`)

// familiesOf returns the IDs to ask Slurm for.
func familiesOf(parts []domain.Job) []string {
	var families []string
	for _, part := range parts {
		family := part.ID
		if part.Part {
			family, _, _ = strings.Cut(part.Object, "@")
		}
		if jobNumber.MatchString(family) {
			families = append(families, family)
		}
	}
	return domain.SortedSet(families)
}

// find returns what slurmctld has of the parts, and the rest of their families.
func (c control) find(ctx context.Context, state *domain.State, parts []domain.Job) (jobs, others []job, err error) {
	all, err := findJobs(ctx, c.run, familiesOf(parts))
	if err == nil {
		all, err = new(origins).trace(ctx, c.run, c.names, all, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	isGiven := among(state, parts)
	for _, j := range all {
		if isGiven(j) {
			jobs = append(jobs, j)
		} else {
			others = append(others, j)
		}
	}
	return jobs, others, nil
}

// among returns a test for the parts, which is also passed by a task that has left their range since they were read.
func among(state *domain.State, parts []domain.Job) func(job) bool {
	type array struct{ queue, name, object, user string }
	keys, arrays := map[string]bool{}, map[array]bool{}
	for _, part := range parts {
		if keys[part.Key()] = true; part.Kind == kindArray {
			arrays[array{part.Queue, part.Name, part.Object, part.User}] = true
		}
	}
	return func(j job) bool {
		now, isOurs := j.in(state)
		return isOurs && (keys[now.Key()] || arrays[array{now.Queue, now.Name, now.Object, now.User}])
	}
}

// each runs a command, and adds the jobs' address to its last word.
func (c control) each(ctx context.Context, jobs []job, command string) error {
	for _, address := range addresses(jobs) {
		words := strings.Fields(command + address)
		if _, err := c.run(ctx, words[0], words[1:]...); err != nil {
			return domain.Refuse(domain.ErrCluster, "Slurm did not do it: %s", err)
		}
	}
	return nil
}

// addresses names some jobs of one family. Tasks go by their index, since the last one's ID means the whole array.
func addresses(jobs []job) []string {
	if len(jobs) == 0 {
		return nil
	}
	family, kind := jobs[0].family()
	if kind != kindArray {
		return []string{family}
	}
	var tasks []int
	for _, j := range jobs {
		if task, err := strconv.Atoi(strings.TrimPrefix(j.label, family+"_")); err == nil {
			tasks = append(tasks, task)
		}
	}
	slices.Sort(tasks)
	var ranges, lists []string
	for i := 0; i < len(tasks); i++ {
		from := tasks[i]
		for i+1 < len(tasks) && tasks[i+1] == tasks[i]+1 {
			i++
		}
		ranges = append(ranges, fmt.Sprintf("%d-%d", from, tasks[i]))
	}
	for some := range slices.Chunk(ranges, idsPerCommand) {
		lists = append(lists, family+"_["+strings.Join(some, ",")+"]")
	}
	return lists
}
