package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/replay"
)

type replayCommand struct {
	Plan checkCommand `embed:""`
	Jobs string       `required:"" env:"-" placeholder:"FILE" help:"The jobs, as CSV or from sacct, or - for standard input."`
	outputFlags
}

func (c replayCommand) Run(ctx context.Context) error {
	side, err := c.replay(ctx)
	if err != nil {
		return printableError(err)
	}
	return printAs(c.Output, side, describeReplay)
}

func (c replayCommand) replay(ctx context.Context) (whatif.Side, error) {
	checked, err := c.Plan.check()
	if err != nil {
		return whatif.Side{}, err
	}
	file, name, err := openTwiceReadable(c.Jobs)
	if err != nil {
		return whatif.Side{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read

	plan, nodes, _ := whatif.NodesForReplay(checked.State, nil)
	jobs := replay.FromFile(jobfile.Reader{Name: name, Zone: plan.Calendar().Zone(), Nodes: nodes}, file)
	side, err := replay.Play(replay.Setup{Plan: plan, Nodes: nodes, Pace: func(time.Time) error { return ctx.Err() }}, jobs)
	if err != nil {
		return side, err
	}
	for queue := range plan.Queues {
		if _, hasJobs := side.Queues[queue]; !hasJobs {
			side.Queues[queue] = whatif.QueueFigures{}
		}
	}
	side.Notes = append(side.Notes, replay.Caveats(checked.Cluster.Scheduler, checked.Plan)...)
	return side, nil
}

// openTwiceReadable opens a file, or standard input for "-". A pipe is copied to a temporary file that has no name.
func openTwiceReadable(path string) (file *os.File, name string, err error) {
	if file, name = os.Stdin, "standard input"; path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, "", err
		}
		name = path
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, name, nil
	}
	defer file.Close() //nolint:errcheck // it was only read
	spool, err := os.CreateTemp("", "allot-jobs-")
	if err != nil {
		return nil, "", err
	}
	removeErr := os.Remove(spool.Name())
	_, err = io.Copy(spool, file)
	return spool, name, errors.Join(removeErr, err)
}

func describeReplay(r *report, side whatif.Side) {
	rows := [][]string{{"QUEUE", "JOBS", "STARTED", "EVICTIONS", "GPU-HOURS", "MEDIAN WAIT", "P95 WAIT", "COST"}}
	var unstarted []string
	for _, name := range domain.SortedNames(side.Queues) {
		q, cost := side.Queues[name], "-"
		wait := func(seconds float64) string {
			if q.Waits == 0 {
				return "-"
			}
			return time.Duration(seconds * float64(time.Second)).String()
		}
		if q.Cost != "" {
			cost = q.Cost + " " + string(side.Currency)
		}
		rows = append(rows, []string{
			name, strconv.Itoa(q.Jobs), strconv.Itoa(q.Started), strconv.Itoa(q.Evictions), fmt.Sprintf("%.2f", q.GPUHours), wait(q.WaitMedian), wait(q.WaitP95), cost,
		})
		if q.Started < q.Jobs {
			unstarted = append(unstarted, q.DescribeUnstarted(name))
		}
	}
	r.table(rows)
	list(r, "Could never start:", unstarted)
	list(r, "Notes:", side.Notes)
}
