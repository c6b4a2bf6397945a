package yarn

import (
	"context"
	"errors"

	"github.com/allot-project/allot/internal/cluster"
)

// scheduler is a connection to a live Capacity Scheduler. Its Jobs, Exits and Apply are called from one goroutine.
type scheduler struct {
	cluster.Poller[activity]
	rm *manager
	// name is the cluster's in Allot.
	name string

	history history
	site    site
	// inPlace is what YARN was last known to have as planned, so that a change to it is seen as someone else's.
	inPlace config
	refused refusedTransition
}

var (
	_ cluster.Scheduler = (*scheduler)(nil)
	_ cluster.Parter    = (*scheduler)(nil)
)

// activity is one reading of the scheduler.
type activity struct {
	// config is nil if the API for it is off.
	config       config
	applications []application
}

func newScheduler(rm *manager, name string) *scheduler {
	s := &scheduler{rm: rm, name: name}
	var containers containerCache
	s.Read = func(ctx context.Context) (now activity, err error) {
		if now.config, err = s.storedConfig(ctx); err != nil {
			return now, err
		}
		if now.applications, err = rm.unfinished(ctx); err == nil {
			containers.fill(ctx, rm, now.applications)
		}
		return now, err
	}
	return s
}

// storedConfig returns nil if the API is off, since Allot has then written nothing that counts.
func (s *scheduler) storedConfig(ctx context.Context) (config, error) {
	c, err := s.rm.config(ctx)
	if errors.Is(err, errReadOnly) {
		return nil, nil
	}
	return c, err
}
