package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/textfile"
)

// job is one of Slurm's job records, as squeue or sacct shows it. The tasks of an array that still wait are one job.
// It has the array's ID, and becomes the last of them to start.
type job struct {
	// id is a number. label is what people know it by: that number, "12_3" for a task, or "12+1" for a component.
	id, label string

	name, account, qos, partition, user, uid, state, reason string

	tres           tres
	nodes          domain.Amount
	hosts          string
	priority, nice int
	limit          domain.Duration
	// requeued is set if it has been put back in line, and requeues if it can be.
	requeued, requeues bool
	// submitted starts anew with each requeue. first does not: see origins.
	first, submitted, started time.Time

	output output
}

var jobColumns = []string{
	"JobID", "JobArrayID", "Name", "Account", "QOS", "Partition", "UserName", "UserID", "State", "Reason", "tres-alloc", "NumNodes", "NodeList",
	"PriorityLong", "Nice", "RestartCnt", "Requeue", "SubmitTime", "StartTime", "BatchFlag", "BatchHost", "WorkDir", "StdOut", "StdErr", "TimeLimit",
}

// newMark returns a separator for one answer. A job's name can hold anything, line breaks too, but not that.
func newMark() string { return "|" + rand.Text() + "|" }

func readJobs(ctx context.Context, run runner, filters ...string) ([]job, error) {
	mark := newMark()
	text, err := run(ctx, "squeue", append(filters, "--all", "--noheader", "--Format="+strings.Join(jobColumns, ":"+mark+",")+":"+mark)...)
	if err != nil {
		return nil, err
	}
	return parseJobs(text, mark)
}

// findJobs returns what slurmctld still has of some jobs' families, ended or not, with each task by itself.
func findJobs(ctx context.Context, run runner, families []string) ([]job, error) {
	var found []job
	for some := range slices.Chunk(domain.SortedSet(families), idsPerCommand) {
		jobs, err := readJobs(ctx, run, "--array", "--states=all", "--jobs="+strings.Join(some, ","))
		if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
			return nil, err
		}
		found = append(found, jobs...)
	}
	return found, nil
}

// idsPerCommand keeps a list well below the 128 KiB that one argument can have.
const idsPerCommand = 2000

// markedRows reads an answer in which each cell ends with the mark.
func markedRows(program, text, mark string, columns []string) ([]map[string]string, error) {
	cells := strings.Split(text, mark)
	if len(cells)%len(columns) != 1 || strings.TrimSpace(cells[len(cells)-1]) != "" {
		return nil, fmt.Errorf("%s's answer is cut off, or has other columns than were asked for", program)
	}
	rows := make([]map[string]string, 0, len(cells)/len(columns))
	for cells := range slices.Chunk(cells[:len(cells)-1], len(columns)) {
		row := make(map[string]string, len(columns))
		for i, column := range columns {
			row[column] = textfile.Storable(strings.TrimSpace(cells[i]))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func parseJobs(text, mark string) ([]job, error) {
	rows, err := markedRows("squeue", text, mark, jobColumns)
	if err != nil {
		return nil, err
	}
	var jobs []job
	for _, row := range rows {
		if row["State"] == "REVOKED" { // another cluster of its federation runs it
			continue
		}
		j := job{
			id: row["JobID"], label: row["JobArrayID"], name: row["Name"], account: row["Account"], qos: row["QOS"], user: row["UserName"], uid: row["UserID"],
			partition: row["Partition"], state: row["State"], reason: row["Reason"], hosts: row["NodeList"], submitted: parseTime(row["SubmitTime"]), limit: parseWall(row["TimeLimit"]),
			requeued: row["RestartCnt"] != "0", requeues: row["Requeue"] == "1" && row["BatchFlag"] != "0",
			output: output{
				interactive: row["BatchFlag"] == "0", host: row["BatchHost"], dir: row["WorkDir"], restarts: row["RestartCnt"],
				stdout: patternOf(row["StdOut"]), stderr: patternOf(row["StdErr"]),
			},
		}
		if j.tres, err = parseTRES(row["tres-alloc"]); err != nil {
			return nil, fmt.Errorf("squeue: the TRES of job %s %w", j.id, err)
		}
		least, _, _ := strings.Cut(row["NumNodes"], "-")
		j.nodes, _ = parseCount(least, false)
		j.priority, _ = strconv.Atoi(row["PriorityLong"])
		j.nice, _ = strconv.Atoi(row["Nice"])
		if j.first = j.submitted; !j.waits() { // a job that waits has a guess here
			j.started = cmp.Or(parseTime(row["StartTime"]), j.submitted)
		}
		jobs = append(jobs, j)
	}
	slices.SortStableFunc(jobs, byID)
	return jobs, nil
}

// patternOf reads the name of an output file. From 24.05 on, squeue has "(null)" for one that the job did not set.
func patternOf(cell string) string {
	if cell == "(null)" {
		return ""
	}
	return cell
}

// keepStarts gives each job that is leaving its nodes after a requeue the start that it had
// in the answer before, or none. Its StartTime is already a guess at the next, and moves.
func keepStarts(jobs, before []job) {
	for i := range jobs {
		if j := &jobs[i]; j.requeued && j.state == "COMPLETING" {
			j.started = time.Time{}
			if at, was := slices.BinarySearchFunc(before, *j, byID); was {
				j.started = before[at].started
			}
		}
	}
}

func byID(a, b job) int { return cmp.Compare(a.id, b.id) }

// parseTime returns the zero time for "N/A" and its like.
func parseTime(seconds string) time.Time {
	n, err := strconv.ParseUint(seconds, 10, 32)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}

func (j job) waits() bool {
	return slices.Contains([]string{"PENDING", "EXPEDITING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"}, j.state)
}

// progress returns on how many of its nodes a job that has them runs, and why that is none.
func (j job) progress(nodes domain.Amount) (running domain.Amount, reason string) {
	switch j.state {
	case "CONFIGURING":
		return 0, "Its nodes are being made ready."
	case "SUSPENDED", "STOPPED":
		return 0, "Slurm has paused it (" + j.state + ")."
	default:
		return nodes, ""
	}
}

// ended reports whether Slurm only remembers the job.
func (j job) ended() bool { _, is := endings[j.state]; return is && !j.waits() }

// held reports whether the job has no priority, which is how Slurm holds one.
func (j job) held() bool { return j.priority == 0 }

// The kinds of work that have parts.
const (
	kindArray         = "Job array"
	kindHeterogeneous = "Heterogeneous job"
)

// family returns the ID of the array or heterogeneous job that this is a part of, or else its own and no kind.
func (j job) family() (id, kind string) {
	if id, _, is := strings.Cut(j.label, "_"); is {
		return id, kindArray
	}
	if id, _, is := strings.Cut(j.label, "+"); is {
		return id, kindHeterogeneous
	}
	return j.id, ""
}

// place is what one of the plan's accounts stands for.
type place struct {
	queue, pool, protectedQOS string
	shard                     domain.Amount
}

// placesOf has each queue in each pool, also where it has lost its allocation, and still has jobs.
var placesOf = domain.Memo(func(state *domain.State) map[string]place {
	places := map[string]place{}
	for _, pool := range state.Capacity.Pools {
		shard := largestShard(pool.Nodes)
		for queue := range state.Plan.Queues {
			places[names(state.Cluster.Name).account(pool.Name, domain.QueueHolder(queue))] = place{queue, pool.Name, names(state.Cluster.Name).protectedQOS(pool.Name, queue), shard}
		}
	}
	return places
})

// jobsIn returns the jobs that were submitted to the plan's accounts.
func jobsIn(state *domain.State, jobs []job) []domain.Job {
	var found []domain.Job
	for _, j := range jobs {
		if out, isOurs := j.in(state); isOurs {
			found = append(found, out)
		}
	}
	return found
}

// in returns the job as Allot knows it, if it was submitted to one of the plan's accounts.
func (j job) in(state *domain.State) (domain.Job, bool) {
	at, isOurs := placesOf(state)[j.account]
	if !isOurs {
		return domain.Job{}, false
	}
	out := domain.Job{
		ID: j.id, UID: strconv.FormatInt(j.first.Unix(), 10), Name: j.name, Queue: at.queue, User: state.Cluster.Identity.Submitter(j.user),
		Pools: []string{at.pool}, Requests: j.tres.amounts(at.shard), Pod: domain.Amounts{}, Pods: max(j.nodes, 1),
		Priority: priorityOf(j.nice), Protected: j.qos == at.protectedQOS, Submitted: j.submitted, Started: j.started, MaxRunTime: j.limit,
	}
	switch family, kind := j.family(); kind {
	case kindArray:
		out.Kind, out.Part, out.Object = kind, true, family+"@"+out.UID
	case kindHeterogeneous: // each component has a submit time of its own, which can be a second later
		out.Kind, out.Part, out.Object = kind, true, family+"@"+j.first.Format(time.DateOnly)
	}
	for r, amount := range out.Requests {
		out.Pod[r] = domain.DivideUp(amount, out.Pods)
	}
	if out.Admitted() {
		out.Charged, out.Placed = map[string]domain.Amounts{at.pool: out.Requests}, j.placed(at)
		out.RunningPods, out.PodReason = j.progress(out.Pods)
	} else {
		out.Rank, out.Paused = j.priority, j.held()
		out.Message, out.Obstacle = describeReason(j.reason)
	}
	return out, true
}

// placed spreads what the job has evenly over its nodes, since Slurm tells only the total.
func (j job) placed(at place) []domain.Placed {
	budget := int(max(j.nodes, 1))
	hosts, err := expandHosts(j.hosts, &budget)
	if err != nil || budget != 0 { // one that is completing lists only the nodes that it has not left
		return []domain.Placed{{Pool: at.pool, Pods: max(j.nodes, 1), Requests: j.tres.amounts(at.shard)}}
	}
	slices.Sort(hosts)
	placed, left := make([]domain.Placed, len(hosts)), j.tres.amounts(at.shard)
	for i, host := range hosts {
		placed[i] = domain.Placed{Node: host, Pool: at.pool, Pods: 1, Requests: domain.Amounts{}}
		for r, amount := range left {
			if part := domain.DivideUp(amount, domain.Amount(len(hosts)-i)); part > 0 {
				placed[i].Requests[r], left[r] = part, amount-part
			}
		}
	}
	return placed
}
