//go:build linux

package slurm

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/slurm"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, &driver{rig: newRig(t), ids: map[string]string{}})
}

// driver is the rig as the conformance suite sees it.
type driver struct {
	*rig
	turn int

	mu sync.Mutex
	// ids has the ID of each job that has not been seen to end, by name.
	ids map[string]string
}

// place is an account with its partition.
type place struct{ account, partition string }

func (*driver) Dialect() cluster.Dialect { return slurm.Dialect{} }

// Shortfalls has the rows in which running jobs would have to give way to others than protected work.
func (*driver) Shortfalls() map[string]domain.Feature {
	return map[string]domain.Feature{
		"a minimum is taken back from a weight of 100": domain.FeatureMinimum,
		"priority":                                     domain.FeaturePriority,
		"weights of 1 and 3":                           domain.FeatureWeight,
		"weights of 1 and 3 beside an idle 4":          domain.FeatureWeight,
		"users of weight 1 and 3 under a maximum of 8": domain.FeatureUserWeight,
	}
}

func (d *driver) AddNodes(_ context.Context, nodes []conformance.Node) error {
	d.addNodes(nodes...)
	return nil
}

func (d *driver) Connect(ctx context.Context, admin *allottest.Client, name string) error {
	return admin.AddClusterByCommand(ctx, name, "--slurm-conf", d.conf)
}

func (d *driver) Written(ctx context.Context) ([]string, error) {
	accounts, err := run(ctx, "", "sacctmgr", "--noheader", "--parsable2", "show", "account", "format=Account")
	if err != nil {
		return nil, err
	}
	qos, err := run(ctx, "", "sacctmgr", "--noheader", "--parsable2", "show", "qos", "format=Name")
	return slices.DeleteFunc(strings.Fields(accounts+" "+qos), func(name string) bool { return name == "root" || name == "normal" }), err
}

// Submit gives a queue's pools their turns, because a job names one.
func (d *driver) Submit(ctx context.Context, job conformance.Job) error {
	places, err := placesOf(ctx, job.Queue)
	if err != nil {
		return err
	}
	if len(places) == 0 {
		return fmt.Errorf("%w: the queue has no account with members", conformance.ErrRefused)
	}
	d.turn++
	id, err := submit(ctx, job, places[d.turn%len(places)])
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.ids[job.Name] = id
	}
	return err
}

// placesOf asks slurmctld where any member of the queue can submit.
func placesOf(ctx context.Context, queue string) ([]place, error) {
	text, err := run(ctx, "", "scontrol", "--oneliner", "show", "assoc_mgr", "flags=assoc")
	var places []place
	for line := range strings.Lines(text) {
		var p place
		var user string
		if _, err := fmt.Sscanf(line, "ClusterName="+slurmName+" Account=%s %s Partition=%s", &p.account, &user, &p.partition); err == nil &&
			user != "UserName=" && strings.HasSuffix(p.account, "."+queue) && !slices.Contains(places, p) {
			places = append(places, p)
		}
	}
	return places, err
}

// submit returns the ID of a job that runs until it is cancelled, or until the test's process has gone.
func submit(ctx context.Context, job conformance.Job, at place, options ...string) (string, error) {
	up := func(r domain.Resource, unit domain.Amount) domain.Amount { return (job.Pod[r] + unit - 1) / unit }
	args := []string{
		"--parsable", "--job-name=" + job.Name, "--account=" + at.account, "--partition=" + at.partition, "--output=/dev/null",
		fmt.Sprint("--ntasks=", max(job.Pods, 1)), fmt.Sprint("--cpus-per-task=", max(up(domain.CPU, domain.Core), 1)),
		fmt.Sprint("--mem=", max(up(domain.Memory, domain.MiB), 1)), fmt.Sprintf("--wrap=exec tail --pid=%d --follow /dev/null", os.Getpid()),
	}
	if cards := job.Pod[domain.GPU]; cards > 0 {
		args = append(args, fmt.Sprint("--gres=gpu:", cards))
	}
	if shards := up(domain.SharedGPU, conformance.SharedCardMemory/shardsPerCard); shards > 0 {
		args = append(args, fmt.Sprint("--gres=shard:", shards))
	}
	if job.Protected {
		args = append(args, "--qos="+at.account+".protected")
	}
	if job.MaxRunTime > 0 {
		args = append(args, fmt.Sprint("--time=0:", int64(job.MaxRunTime)))
	}
	id, err := run(ctx, job.User, "sbatch", append(args, options...)...)
	if err != nil && (strings.Contains(id, "Invalid account") || strings.Contains(id, "Invalid qos") || strings.Contains(id, "violates accounting/QOS policy")) {
		err = fmt.Errorf("%w: %w", conformance.ErrRefused, err)
	}
	return id, err
}

func (d *driver) Remove(ctx context.Context, job conformance.Job) error {
	d.mu.Lock()
	id, known := d.ids[job.Name]
	d.mu.Unlock()
	if !known {
		return nil
	}
	_, err := run(ctx, "", "scancel", "--quiet", id)
	return err
}

// Follow compares each list of jobs with the one before. It reports ends before starts, as they must have happened.
func (d *driver) Follow(ctx context.Context, report func(string, conformance.State)) error {
	var following sync.WaitGroup
	d.t.Cleanup(following.Wait)
	following.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(2 * conformance.Tick) {
			d.look(ctx, report)
		}
	})
	return nil
}

func (d *driver) look(ctx context.Context, report func(string, conformance.State)) {
	d.mu.Lock()
	submitted := maps.Clone(d.ids)
	d.mu.Unlock()
	if len(submitted) == 0 {
		return
	}
	text, err := run(ctx, "", "squeue", "--noheader", "--Format=Name:64,State,RestartCnt")
	if err != nil {
		return // the jobs then never settle
	}
	states := map[string]string{}
	for line := range strings.Lines(text) {
		job := strings.Fields(line)
		if states[job[0]] = job[1]; job[1] == "COMPLETING" && job[2] != "0" { // it was evicted, and will wait again
			states[job[0]] = "PENDING"
		}
	}
	for name := range submitted {
		switch states[name] {
		case "RUNNING":
		case "PENDING":
			report(name, conformance.Waiting)
		default: // one that is completing counts against no limit any more
			report(name, conformance.Gone)
			d.mu.Lock()
			delete(d.ids, name)
			d.mu.Unlock()
		}
	}
	for name := range submitted {
		if states[name] == "RUNNING" {
			report(name, conformance.Running)
		}
	}
}
