package slurm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
)

// attempt is a row of sacct's: a job from one submission or requeue to the next, or to its end.
type attempt struct {
	job
	// end is zero until the attempt is over. exitCode reads "code:signal", and canceller is a user ID.
	end                 time.Time
	exitCode, canceller string
	// followed is set if the job has a later attempt.
	followed bool
}

// attemptColumns are in every version since 22.05.
var attemptColumns = []string{
	"JobIDRaw", "JobID", "JobName", "Account", "QOS", "User", "UID", "State", "ExitCode", "AllocTRES", "ReqTRES", "NNodes", "NodeList", "Submit", "Start", "End", "WorkDir", "Timelimit",
}

func readAttempts(ctx context.Context, run runner, columns []string, filters ...string) ([]attempt, error) {
	mark := newMark()
	text, err := run(ctx, "sacct", append(filters, "--local", "--allusers", "--allocations", "--duplicates", "--noconvert",
		"--noheader", "--parsable", "--delimiter="+mark, "--format="+strings.Join(columns, ","))...)
	if err != nil {
		return nil, err
	}
	rows, err := markedRows("sacct", text, mark, columns)
	if err != nil {
		return nil, err
	}
	attempts := make([]attempt, len(rows))
	for i, row := range rows {
		a := attempt{end: parseTime(row["End"]), exitCode: row["ExitCode"], job: job{
			id: row["JobIDRaw"], label: row["JobID"], name: row["JobName"], account: row["Account"], qos: row["QOS"], user: row["User"], uid: row["UID"],
			submitted: parseTime(row["Submit"]), limit: parseWall(row["Timelimit"]), output: output{dir: row["WorkDir"], stdout: row["StdOut"], stderr: row["StdErr"]},
		}}
		a.first = a.submitted
		a.state, a.canceller, _ = strings.Cut(row["State"], " by ")
		asked := row["ReqTRES"]
		if row["AllocTRES"] != "" && row["NodeList"] != "None assigned" { // one that is cancelled while it waits has a Start too
			asked, a.hosts, a.started = row["AllocTRES"], row["NodeList"], parseTime(row["Start"])
		}
		a.tres, _ = parseTRES(asked) // one odd row must not stop the history for good
		a.nodes, _ = parseCount(row["NNodes"], false)
		attempts[i] = a
	}
	return attempts, nil
}

// attemptsOf returns all attempts of whichever jobs have had these IDs, by ID and the oldest first.
func attemptsOf(ctx context.Context, run runner, columns, ids []string) (map[string][]attempt, error) {
	found := map[string][]attempt{}
	for some := range slices.Chunk(domain.SortedSet(ids), idsPerCommand) {
		attempts, err := readAttempts(ctx, run, columns, "--jobs="+strings.Join(some, ","))
		if err != nil {
			return nil, err
		}
		for _, a := range attempts {
			if _, asked := slices.BinarySearch(some, a.id); asked { // an array's ID brings all its tasks
				found[a.id] = append(found[a.id], a)
			}
		}
	}
	for _, attempts := range found {
		link(attempts)
	}
	return found, nil
}

// link sorts the attempts that share an ID, and tells those of one job from those of a later one.
func link(attempts []attempt) {
	slices.SortStableFunc(attempts, func(a, b attempt) int { return a.submitted.Compare(b.submitted) })
	for i := 1; i < len(attempts); i++ {
		before, a := &attempts[i-1], &attempts[i]
		if !before.leadsTo(a.job) {
			continue
		}
		before.followed, a.first = true, before.first
		before.fillIn(a.job)
		a.fillIn(before.job)
		if before.state == "RESIZING" { // to squeue it is still the same run
			a.submitted, a.started = before.submitted, cmp.Or(before.started, a.started)
		}
	}
}

// longestCleanup is how long after an attempt's end Slurm may be taken to have put the job back in line.
const longestCleanup = 24 * time.Hour

// leadsTo reports whether next, which has the same ID and was submitted later, is the same job.
func (a attempt) leadsTo(next job) bool {
	sameOwner := a.uid == next.uid || (a.isBare() || next.isBare()) && a.account == next.account
	if a.end.IsZero() { // the next one's start can reach accounting before this one's end
		return sameOwner
	}
	return (a.interrupted() || a.state == "RESIZING") && sameOwner && next.submitted.Sub(a.end) < longestCleanup
}

// isBare reports whether slurmdbd may have made the row from the news of an end alone. That has the account, but no name or user ID.
func (j job) isBare() bool { return j.name == "allocation" }

// fillIn takes what a bare row lacks from another record of the same job.
func (a *attempt) fillIn(from job) {
	if a.isBare() && !from.isBare() {
		a.name, a.label, a.user, a.uid = from.name, from.label, from.user, from.uid
	}
}

// interrupted reports whether the attempt ended in a way after which Slurm may try the job again.
func (a attempt) interrupted() bool { return endings[a.state].cause != "" }

// endedBetween asks by state, since sacct otherwise leaves out a job that was held all its life.
func endedBetween(from, to time.Time) []string {
	// "uts" is a time in seconds, which has no zone and no hour that comes twice.
	return []string{fmt.Sprint("--starttime=uts", from.Unix()), fmt.Sprint("--endtime=uts", to.Unix()), "--state=" + strings.Join(domain.SortedNames(endings), ",")}
}
