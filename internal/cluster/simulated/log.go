package simulated

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// linePause is the time between the lines of a made-up log.
const linePause = 2 * time.Second

// Logs implements cluster.JobControl. Each pod of the latest run has one.
func (c *Cluster) Logs(_ context.Context, _ *domain.State, parts []domain.Job) (names []string, err error) {
	for _, part := range parts {
		if run, hasRun := c.latestRun(part); hasRun {
			for i := range int(run.Job.Pods) {
				names = append(names, podName(part, i))
			}
		}
	}
	return names, nil
}

// latestRun returns a job's time on nodes as an exit, which has no Eviction and no Outcome while it lasts.
func (c *Cluster) latestRun(part domain.Job) (domain.Exit, bool) {
	defer c.lock()()
	if job, exists := c.find(part); exists && len(job.Placed) > 0 {
		return domain.Exit{Job: job.Job, At: c.model.Now()}, true
	}
	for _, exit := range slices.Backward(c.ended) {
		if exit.Job.ID == part.ID && exit.Job.UID == part.UID {
			return exit, true
		}
	}
	return domain.Exit{}, false
}

// ReadLog implements cluster.JobControl.
func (c *Cluster) ReadLog(ctx context.Context, state *domain.State, parts []domain.Job, request cluster.LogRequest) (io.ReadCloser, error) {
	for _, part := range parts {
		if names, _ := c.Logs(ctx, state, []domain.Job{part}); slices.Contains(names, request.Name) {
			run, _ := c.latestRun(part)
			log := &logReader{ctx: ctx, cluster: c, run: run, follow: request.Follow}
			if request.Tail > 0 {
				log.next = max(lineCount(run)-request.Tail, 0)
			}
			return io.NopCloser(log), nil
		}
	}
	return nil, domain.Refuse(domain.ErrNotFound, "The job has no log %s.", domain.Quote(request.Name))
}

// logReader makes up lines as they are read.
type logReader struct {
	ctx     context.Context //nolint:containedctx // Read takes none
	cluster *Cluster
	run     domain.Exit
	follow  bool
	next    int
	unread  bytes.Buffer
}

func (r *logReader) Read(p []byte) (int, error) {
	for r.next >= lineCount(r.run) && r.unread.Len() == 0 && r.follow && !isOver(r.run) {
		select {
		case <-r.ctx.Done():
			return 0, r.ctx.Err()
		case <-time.After(linePause / 4):
		}
		latest, _ := r.cluster.latestRun(r.run.Job)
		if r.follow = latest.Job.PlacedAt.Equal(r.run.Job.PlacedAt); r.follow {
			r.run = latest
		}
	}
	for ; r.next < lineCount(r.run) && r.unread.Len() < len(p); r.next++ {
		r.unread.WriteString(logLine(r.run, r.next))
	}
	return r.unread.Read(p)
}

func isOver(run domain.Exit) bool { return run.Eviction != nil || run.Outcome != "" }

func lineCount(run domain.Exit) int {
	lines := 1 + int(run.At.Sub(run.Job.PlacedAt)/linePause)
	if isOver(run) {
		lines++
	}
	return lines
}

// logLine marks every line, since a reader may see only the last few.
func logLine(run domain.Exit, i int) string {
	at := run.Job.PlacedAt.Add(time.Duration(i) * linePause)
	var text string
	switch isLast := isOver(run) && i == lineCount(run)-1; {
	case i == 0:
		text = "This log is made up. No program runs."
	case !isLast:
		step := float64(i)
		text = fmt.Sprintf("step %d  loss %.4f  %.0f samples/s", 50*i, 0.4+4/math.Sqrt(step+1)+0.02*math.Sin(7*step), 1800+90*math.Sin(step))
	case run.Outcome == domain.Succeeded:
		at, text = run.At, "Done."
	case run.Outcome == domain.Failed:
		at, text = run.At, run.Reason
	default:
		at, text = run.At, "Received SIGTERM."
	}
	return fmt.Sprintf("%s [simulated] %s\n", at.Format(time.RFC3339), text)
}
