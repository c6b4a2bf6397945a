package replay

import (
	"io"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/jobfile"
	"github.com/allot-project/allot/internal/sim"
)

// FromFile returns the jobs of a file. Names may repeat in one.
func FromFile(reader jobfile.Reader, file io.ReadSeeker) Jobs {
	return func(visit func(Job) error) error {
		count := 0
		return reader.InOrder(file, func(row jobfile.Row) error {
			count++
			return visit(Job{Job: sim.Job{Duration: row.Duration, Job: domain.Job{
				ID: strconv.Itoa(count), Name: row.Name, Queue: row.Queue, User: row.User, Submitted: row.Submitted,
				Priority: row.Priority, Pods: row.Replicas, Pod: row.Pod, Requests: row.Total,
				Paused: row.NeverRan, // it is counted, but takes nobody's place
			}}})
		})
	}
}

// Row is the job as a file has it. One whose length is not known gets the time for which it has run.
func (j Job) Row(now time.Time) jobfile.Row {
	row := jobfile.Row{
		Name: j.Name, Queue: j.Queue, User: j.User, Submitted: j.Submitted, Duration: j.Duration,
		Size: jobfile.Size{Replicas: j.Pods, Pod: j.Pod, Total: j.Requests},
	}
	if j.Duration == sim.Forever {
		row.Duration, row.NeverRan = j.RanUntil(now), j.firstPlaced().IsZero()
	}
	return row
}
