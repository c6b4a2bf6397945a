package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// ending is the meaning of a state in which an attempt ends.
type ending struct {
	// outcome holds unless the job is tried again, which only one with a cause can be.
	outcome domain.Outcome
	cause   domain.EvictionCause
	reason  string
}

var endings = map[string]ending{
	"COMPLETED":     {outcome: domain.Succeeded},
	"FAILED":        {outcome: domain.Failed},
	"CANCELLED":     {outcome: domain.Stopped, reason: "It was cancelled."},
	"OUT_OF_MEMORY": {outcome: domain.Failed, reason: "It ran out of memory."},
	"TIMEOUT":       {outcome: domain.TimedOut, reason: "It reached its time limit."},
	"DEADLINE":      {outcome: domain.TimedOut, reason: "It could not end before its deadline."},
	"PREEMPTED":     {domain.Failed, domain.EvictedForPriority, "Slurm preempted it, and does not record for which job."},
	"NODE_FAIL":     {domain.Failed, domain.EvictedWithNode, "One of its nodes failed."},
	"BOOT_FAIL":     {domain.Failed, domain.EvictedWithNode, "One of its nodes did not start."},
	"REQUEUED":      {cause: domain.EvictedOtherwise, reason: "It was put back in line."},
}

// departure is an attempt that is over, with what its row does not say.
type departure struct {
	attempt
	// onHold is set if the job was found held afterwards.
	onHold bool
	// cancellerName is empty if Allot's server does not know them.
	cancellerName string
}

// explainEnds finds which job each attempt belongs to, and whether that goes on. It is too early to tell for the undecided.
func explainEnds(ctx context.Context, run runner, o *origins, ended []attempt) (departures []departure, undecided []attempt, err error) {
	var ids, families []string
	for _, a := range ended {
		if ids = append(ids, a.id); a.interrupted() {
			family, _ := a.family()
			families = append(families, family)
		}
	}
	// slurmctld is asked first: a job that it no longer runs by then has left its last attempt in accounting.
	jobs, err := findJobs(ctx, run, families)
	if err != nil {
		return nil, nil, err
	}
	remembered := map[string]job{}
	for _, j := range jobs {
		remembered[j.id] = j
	}
	linked, err := attemptsOf(ctx, run, attemptColumns, ids)
	if err != nil {
		return nil, nil, err
	}

	userNames := map[string]string{}
	for _, a := range ended {
		d := departure{attempt: a}
		for _, same := range linked[a.id] {
			if same.end.Equal(a.end) && same.state == a.state {
				d.attempt = same
			}
		}
		o.recall(&d.job)
		now, isRemembered := remembered[a.id]
		if isRemembered && a.leadsTo(now) {
			d.fillIn(now)
		}
		if isRemembered && !now.ended() && a.interrupted() {
			if now.submitted.Equal(d.submitted) {
				undecided = append(undecided, a)
				continue
			}
			goesOn := now.requeued && a.leadsTo(now)
			d.followed, d.onHold = d.followed || goesOn, goesOn && now.held()
		}
		if _, asked := userNames[d.canceller]; !asked && d.canceller != "" {
			entry, _ := run(ctx, "getent", "passwd", "--", d.canceller) // without a name, the number will do
			userNames[d.canceller], _, _ = strings.Cut(entry, ":")
		}
		d.cancellerName = userNames[d.canceller]
		departures = append(departures, d)
	}
	return departures, undecided, nil
}

// in returns the exit, if the job was submitted to one of the plan's accounts.
func (d departure) in(state *domain.State) (domain.Exit, bool) {
	was, isOurs := d.job.in(state)
	was.Paused = false // accounting has no priority to tell that by
	e := endings[d.state]
	exit := domain.Exit{Job: was, At: d.end, Reason: cmp.Or(d.cancellation(), e.reason, d.status()), Message: d.state + ", exit code " + d.exitCode}
	if !d.followed {
		exit.Outcome = e.outcome
	}
	if d.state == "REQUEUED" && d.onHold {
		e.cause, exit.Reason = domain.EvictedByHold, "It was put back in line, and held."
	}
	if e.cause != "" { // even without a start, which slurmctld reports some seconds late and then never
		exit.Eviction = &domain.Eviction{Cause: e.cause}
	}
	if exit.Outcome != "" && exit.Eviction != nil {
		exit.Reason += " It was not put back in line."
	}
	if _, kind := d.family(); kind != "" && exit.Reason != "" {
		exit.Reason = "Job " + d.label + ": " + exit.Reason
	}
	return exit, isOurs && (exit.Outcome != "" || exit.Eviction != nil)
}

func (d departure) cancellation() string {
	switch who := cmp.Or(d.cancellerName, "the user with the ID "+d.canceller); d.canceller {
	case "":
		return ""
	case d.uid:
		return "Its owner cancelled it."
	case strconv.Itoa(os.Getuid()):
		return "It was cancelled by " + who + ", the user that Allot runs as."
	default:
		return "It was cancelled by " + who + "."
	}
}

func (d departure) status() string {
	switch code, signal, _ := strings.Cut(d.exitCode, ":"); {
	case signal != "0" && signal != "":
		return fmt.Sprintf("It was ended by signal %s.", signal)
	case code != "0" && code != "":
		return fmt.Sprintf("It ended with exit code %s.", code)
	default:
		return ""
	}
}
