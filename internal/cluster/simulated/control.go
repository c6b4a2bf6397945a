package simulated

import (
	"context"
	"errors"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/sim"
)

// Act implements cluster.JobControl.
func (c *Cluster) Act(_ context.Context, _ *domain.State, work domain.Work, action domain.JobAction) (err error) {
	defer c.lock()()
	c.version++
	for _, part := range work.Parts {
		switch _, exists := c.find(*part); {
		case !exists && action.Verb == domain.StopJob:
		case !exists:
			return domain.Refuse(domain.ErrNotFound, "The job has just ended.")
		case action.Verb == domain.StopJob:
			err = errors.Join(err, c.model.Stop(part.ID))
		case action.Verb == domain.HoldJob:
			err = errors.Join(err, c.model.Hold(part.ID))
		case action.Verb == domain.ReleaseJob:
			err = errors.Join(err, c.model.Release(part.ID))
		case action.Verb == domain.RankJob:
			err = errors.Join(err, c.model.SetPriority(part.ID, action.Priority))
		default:
			return domain.Refuse(domain.ErrInUse, "A simulated cluster has no action %s.", domain.Quote(string(action.Verb)))
		}
	}
	return err
}

// find returns the job as it is now, and never a later one with its ID.
func (c *Cluster) find(part domain.Job) (sim.Job, bool) {
	job, exists := c.model.Job(part.ID)
	return job, exists && job.UID == part.UID
}
