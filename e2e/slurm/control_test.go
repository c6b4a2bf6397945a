//go:build linux

package slurm

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

// desk is a site with two queues, and all that its connection has told of their jobs.
type desk struct {
	*site
	planned *domain.State
	control cluster.JobControl
	since   time.Time
	exits   []domain.Exit
}

// newJobRig has a directory `home` of ann's, and a partition `top` whose jobs preempt all others.
func newJobRig(t *testing.T) *rig {
	r := newRig(t)
	r.settings = []string{
		"PreemptType=preempt/partition_prio", "PreemptMode=REQUEUE", "PartitionName=top Nodes=ALL PriorityTier=9",
		// Only backfill starts a heterogeneous job.
		"SchedulerType=sched/backfill", "SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0,bf_interval=1",
	}
	r.addNodes(conformance.GPUNode("gpu-1", nil), conformance.GPUNode("gpu-2", nil))
	require.NoError(t, os.Mkdir(r.path("home"), 0o700))
	require.NoError(t, os.Chown(r.path("home"), uidOf("ann"), -1))
	return r
}

func uidOf(user string) int { return firstUID + slices.Index(users, user) }

// batch submits a script of ann's to the queue `a`, and returns its ID.
func (r *rig) batch(t *testing.T, name, script string, options ...string) string {
	t.Helper()
	id, err := run(t.Context(), "ann", "sbatch", slices.Concat([]string{
		"--parsable", "--job-name=" + name, "--account=" + inA.account, "--partition=main", "--mem=1", "--chdir=" + r.path("home"),
	}, options, []string{"--wrap=" + script})...)
	require.NoError(t, err)
	return id
}

// lasting runs until the test's process has gone.
func lasting() string { return "exec tail --follow /dev/null --pid=" + strconv.Itoa(os.Getpid()) }

func (r *rig) awaitState(t *testing.T, id, want string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		states, _ := run(t.Context(), "", "squeue", "--noheader", "--states=all", "--format=%T %r", "--jobs="+id)
		assert.Regexp(c, want, states)
	})
}

func TestJobControl(t *testing.T) {
	t.Setenv("TZ", "Asia/Kathmandu")
	r := newJobRig(t)
	d := &desk{site: &site{rig: r, source: slurm.NewSource(r.conf), scheduler: slurm.Connect(r.conf, "lab")}, since: time.Now()}
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { d.source.Watch(ctx, func() {}) })
	watching.Go(func() { d.scheduler.Watch(ctx, func() {}) })
	t.Cleanup(func() { stop(); watching.Wait() })
	d.planned = d.apply(t, queues{"a": queueOf("ann"), "b": queueOf("ann")})
	var origin domain.Origin
	origin.Settings.ConfigFile = r.conf
	var err error
	d.control, err = slurm.Dialect{}.Control("lab", origin)
	require.NoError(t, err)

	t.Run("an array is one piece of work, and each part has an exit", d.testArray)
	t.Run("a heterogeneous job is acted on whole or not at all", d.testHeterogeneous)
	t.Run("an administrator's word stands", d.testAdministrator)
	t.Run("only the same job in the same queue is touched", d.testSameJob)
	t.Run("only the owner's own file is read", d.testOutputs)
}

// look does what the worker does in a round.
func (d *desk) look(t require.TestingT) []domain.Job {
	jobs, err := d.scheduler.Jobs(d.planned)
	require.NoError(t, err)
	err = d.scheduler.Exits(context.Background(), d.planned, d.since, func(exits []domain.Exit) error {
		d.exits = append(d.exits, exits...)
		return nil
	})
	if !errors.Is(err, cluster.ErrNotSynced) {
		require.NoError(t, err)
	}
	return jobs
}

// onHold stands for a job that waits and is paused.
const onHold domain.JobState = "held"

// work waits until the jobs of a name are in these states.
func (d *desk) work(t *testing.T, name string, states ...domain.JobState) (work domain.Work) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		parts := domain.Keep(d.look(c), func(job domain.Job) bool { return job.Name == name })
		var got []domain.JobState
		for _, part := range parts {
			if part.Paused {
				got = append(got, onHold)
			} else {
				got = append(got, part.State())
			}
		}
		require.ElementsMatch(c, states, got)
		work = domain.Work{Job: &parts[0]}
		for i := range parts {
			work.Parts = append(work.Parts, &parts[i])
		}
	})
	return work
}

func (d *desk) act(work domain.Work, verb domain.JobVerb) error {
	return d.control.Act(context.Background(), d.planned, work, domain.JobAction{Verb: verb})
}

// exit waits for the exit of a job's run, as the records would match it.
func (d *desk) exit(t *testing.T, job domain.Job) (exit domain.Exit) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		d.look(c)
		i := slices.IndexFunc(d.exits, func(e domain.Exit) bool { return e.Job.Key() == job.Key() && e.Job.Started.Equal(job.Started) })
		require.GreaterOrEqual(c, i, 0, "%+v is not among %+v", job, d.exits)
		exit = d.exits[i]
	})
	assert.Equal(t, []string{job.Name, job.Object}, []string{exit.Job.Name, exit.Job.Object})
	assert.Equal(t, job.Placed, exit.Job.Placed)
	return exit
}

func (d *desk) log(work domain.Work, name string) (string, error) {
	log, err := d.control.ReadLog(context.Background(), d.planned, domain.CopyJobs(work.Parts), cluster.LogRequest{Name: name})
	if err != nil {
		return "", err
	}
	defer log.Close()
	text, err := io.ReadAll(log)
	return string(text), err
}

func (d *desk) testArray(t *testing.T) {
	const name = "sweep |a,b\nc"
	id := d.batch(t, name, "echo task $SLURM_ARRAY_TASK_ID; "+lasting(), "--array=1-5", "--gres=gpu:1", "--hold")
	whole := d.work(t, name, onHold)
	require.NoError(t, d.act(whole, domain.ReleaseJob))
	running := d.work(t, name, domain.JobRunning, domain.JobRunning, domain.JobWaiting)
	assert.Len(t, d.planned.WithSharedJobs(running.Parts).Uses.Work("a"), 1)
	eventually(t, func(c *assert.CollectT) {
		text, err := d.log(running, id+"_2.out")
		require.NoError(c, err)
		assert.Equal(c, "task 2\n", text)
	})
	logs, err := d.control.Logs(t.Context(), d.planned, domain.CopyJobs(running.Parts))
	require.NoError(t, err)
	assert.Equal(t, []string{id + "_1.out", id + "_2.out"}, logs, "errors go to the same file")
	require.NoError(t, d.control.Act(t.Context(), d.planned, running, domain.JobAction{Verb: domain.RankJob, Priority: domain.PriorityLow}))

	require.NoError(t, d.act(whole, domain.HoldJob), "the tasks have left the range since it was read")
	for _, part := range domain.Keep(running.Parts, (*domain.Job).Admitted) {
		exit := d.exit(t, *part)
		assert.Equal(t, &domain.Eviction{Cause: domain.EvictedByHold}, exit.Eviction)
		assert.Empty(t, exit.Outcome)
	}
	require.NoError(t, d.act(whole, domain.StopJob))
	require.NoError(t, d.act(whole, domain.StopJob))
	for _, part := range domain.CopyJobs(append(running.Parts, whole.Parts...)) {
		part.Started, part.Placed = time.Time{}, nil
		assert.Equal(t, domain.Stopped, d.exit(t, part).Outcome)
	}
}

func (d *desk) testHeterogeneous(t *testing.T) {
	second := func(name, account string) []string {
		return []string{":", "--job-name=" + name, "--account=" + account, "--partition=main", "--mem=1"}
	}
	id := d.batch(t, "split", lasting(), append([]string{"--hold"}, second("split", "lab.default.b")...)...)
	split := d.work(t, "split", onHold, onHold)
	require.ErrorContains(t, d.act(domain.Work{Job: split.Job, Parts: split.Parts[:1]}, domain.StopJob), "as a whole")
	d.must("scancel", id)

	d.batch(t, "pair", lasting(), append([]string{"--hold"}, second("pair", inA.account)...)...)
	pair := d.work(t, "pair", onHold, onHold)
	assert.Len(t, d.planned.WithSharedJobs(pair.Parts).Uses.Work("a"), 1)
	require.NoError(t, d.act(pair, domain.ReleaseJob))
	running := d.work(t, "pair", domain.JobRunning, domain.JobRunning)
	require.NoError(t, d.act(pair, domain.HoldJob))
	for _, part := range running.Parts {
		assert.Equal(t, &domain.Eviction{Cause: domain.EvictedByHold}, d.exit(t, *part).Eviction)
	}
	require.NoError(t, d.act(pair, domain.StopJob))
	for _, part := range pair.Parts {
		assert.Equal(t, domain.Stopped, d.exit(t, *part).Outcome)
	}
}

func (d *desk) testAdministrator(t *testing.T) {
	id := d.batch(t, "watched", lasting())
	running := d.work(t, "watched", domain.JobRunning)
	require.NoError(t, d.act(running, domain.HoldJob))
	held := d.work(t, "watched", onHold)
	assert.Equal(t, running.Key(), held.Key())
	d.awaitState(t, id, "PENDING JobHeldUser")
	d.must("scontrol", "hold", id)
	require.NoError(t, d.act(held, domain.HoldJob))
	require.ErrorContains(t, d.act(held, domain.ReleaseJob), "An administrator holds")
	d.awaitState(t, id, "PENDING JobHeldAdmin")

	id = d.batch(t, "fixed", lasting(), "--begin=now+1hour")
	d.must("scontrol", "update", "JobId="+id, "Priority=7")
	urgent := domain.JobAction{Verb: domain.RankJob, Priority: domain.PriorityUrgent}
	require.ErrorContains(t, d.control.Act(t.Context(), d.planned, d.work(t, "fixed", domain.JobWaiting), urgent), "has fixed")
}

func (d *desk) testSameJob(t *testing.T) {
	id := d.batch(t, "once", lasting(), "--no-requeue")
	work := d.work(t, "once", domain.JobRunning)
	require.ErrorContains(t, d.act(work, domain.HoldJob), "--no-requeue")
	earlier := *work.Job
	earlier.UID = "1700000000"
	require.ErrorIs(t, d.act(domain.Work{Job: &earlier, Parts: []*domain.Job{&earlier}}, domain.StopJob), domain.ErrNotFound)
	d.awaitState(t, id, "RUNNING None")

	id = d.batch(t, "moved", lasting(), "--hold")
	work = d.work(t, "moved", onHold)
	d.must("scontrol", "update", "JobId="+id, "Account=lab.default.b", "QOS=lab.b")
	require.ErrorIs(t, d.act(work, domain.StopJob), domain.ErrNotFound)
	d.awaitState(t, id, "PENDING")
}

func (d *desk) testOutputs(t *testing.T) {
	id := d.batch(t, "writer", "echo out; echo err >&2; "+lasting(), "--output=%x-%j.log", "--error=errors")
	work := d.work(t, "writer", domain.JobRunning)
	logs, err := d.control.Logs(t.Context(), d.planned, domain.CopyJobs(work.Parts))
	require.NoError(t, err)
	require.Equal(t, []string{id + ".out", id + ".err"}, logs)
	eventually(t, func(c *assert.CollectT) {
		out, _ := d.log(work, logs[0])
		errs, _ := d.log(work, logs[1])
		assert.Equal(c, "out\nerr\n", out+errs)
	})
	_, err = d.log(work, "../passwd")
	require.ErrorIs(t, err, domain.ErrNotFound)

	output, bobs, shutIn := d.path("home/errors"), d.path("bobs"), d.path("shut/anns")
	require.NoError(t, os.Mkdir(d.path("shut"), 0o700))
	for path, owner := range map[string]string{bobs: "bob", shutIn: "ann"} {
		require.NoError(t, os.WriteFile(path, []byte("private"), 0o600))
		require.NoError(t, os.Chown(path, uidOf(owner), -1))
	}
	for name, replace := range map[string]func() error{
		"a link to another user's file":    func() error { return os.Symlink(bobs, output) },
		"a hard link to it":                func() error { return os.Link(bobs, output) },
		"her file in a directory not hers": func() error { return os.Symlink(shutIn, output) },
		"a FIFO":                           func() error { return errors.Join(syscall.Mkfifo(output, 0o600), os.Chown(output, uidOf("ann"), -1)) },
	} {
		require.NoError(t, os.Remove(output))
		require.NoError(t, replace())
		_, err := d.log(work, logs[1])
		assert.ErrorContains(t, err, "cannot read", name)
	}
}
