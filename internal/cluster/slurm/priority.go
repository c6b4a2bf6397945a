package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// Slurm has one line for a whole partition, and subtracts a job's nice value from its place in it.

// lowNice outweighs the factors of any usual site.
const lowNice = 1_000_000_000

func priorityOf(nice int) int {
	switch {
	case nice > 0:
		return domain.PriorityLow
	case nice < 0:
		return domain.PriorityUrgent
	default:
		return domain.PriorityNormal
	}
}

// rank gives waiting jobs of one family a priority.
func (c control) rank(ctx context.Context, jobs []job, priority int) error {
	if len(jobs) == 0 {
		return domain.Refuse(domain.ErrStale, "The job has started, and in Slurm priority only orders the jobs that wait.")
	}
	if jobs = only(jobs, func(j job) bool { return priorityOf(j.nice) != priority }); len(jobs) == 0 {
		return nil
	}
	switch priority {
	case domain.PriorityLow:
		return c.setNice(ctx, jobs, lowNice)
	case domain.PriorityNormal:
		return c.setNice(ctx, jobs, 0)
	case domain.PriorityUrgent:
		return c.raise(ctx, jobs)
	default:
		return fmt.Errorf("there is no priority %d", priority)
	}
}

func (c control) raise(ctx context.Context, jobs []job) (err error) {
	if slices.ContainsFunc(jobs, job.held) {
		return domain.Refuse(domain.ErrInUse, "A held job has no place in line. Release it first.")
	}
	if low := only(jobs, func(j job) bool { return j.nice > 0 }); len(low) > 0 { // its own place cannot be read until then
		if err := c.setNice(ctx, low, 0); err != nil {
			return err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, c.setNice(context.WithoutCancel(ctx), low, low[0].nice))
			}
		}()
	}
	line, err := readJobs(ctx, c.run, "--states=PENDING")
	if err != nil {
		return err
	}
	family, _ := jobs[0].family()
	lead, err := leadFor(family, jobs[0].account, line)
	if err != nil {
		return err
	}
	return c.setNice(ctx, jobs, -lead)
}

// leadFor returns by how much a family's priority must rise to be first in its account, unless that would cost another its turn.
func leadFor(family, account string, line []job) (int, error) {
	isOwn := func(j job) bool { id, _ := j.family(); return id == family }
	order := func(a, b job) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), a.submitted.Compare(b.submitted), cmp.Compare(len(a.id), len(b.id)), cmp.Compare(a.id, b.id))
	}
	line = only(line, func(j job) bool { return !j.held() })
	own := only(line, isOwn)
	if len(own) == 0 {
		return 0, domain.Refuse(domain.ErrStale, "The job no longer waits.")
	}
	last := slices.MaxFunc(own, order)
	lead := 1
	for _, j := range line {
		if j.account == account && !isOwn(j) {
			lead = max(lead, j.priority+1-last.priority)
		}
	}
	if last.priority == 1 { // which is what Slurm makes of 0
		lead++
	}
	first := slices.MinFunc(own, order)
	for _, j := range line {
		if j.account != account && j.sharesPartition(last) && j.waitsForNodes() && order(j, last) < 0 && j.priority <= first.priority+lead {
			return 0, domain.Refuse(domain.ErrForbidden,
				"Slurm has one line for all queues, and this job would pass another queue's. Give the jobs ahead of it in its own queue low priority instead.")
		}
	}
	return lead, nil
}

func (j job) sharesPartition(other job) bool {
	return slices.ContainsFunc(splitList(j.partition), func(name string) bool { return slices.Contains(splitList(other.partition), name) })
}

// waitsForNodes reports whether nothing but its turn keeps the job from starting.
func (j job) waitsForNodes() bool {
	return !slices.ContainsFunc([]string{"Assoc", "QOS", "Max", "Dependency", "BeginTime", "JobArrayTaskLimit"}, func(prefix string) bool {
		return strings.HasPrefix(j.reason, prefix)
	})
}

// setNice checks the result, since Slurm silently ignores it for a job whose priority an administrator has fixed.
func (c control) setNice(ctx context.Context, jobs []job, nice int) error {
	if err := c.each(ctx, jobs, fmt.Sprintf("scontrol update Nice=%d JobId=", nice)); err != nil {
		return err
	}
	family, _ := jobs[0].family()
	after, err := findJobs(ctx, c.run, []string{family})
	changed := map[string]bool{}
	for _, j := range jobs {
		changed[j.label] = true
	}
	if slices.ContainsFunc(after, func(j job) bool { return changed[j.label] && j.nice != nice }) {
		return domain.Refuse(domain.ErrForbidden, "An administrator has fixed this job's priority in Slurm.")
	}
	return err
}
