package worker

import (
	"context"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// findAhead must come before any write to the cluster, with the very state that is to be written.
// It returns the cluster's stamp, and a finding if that was left by another database.
func (s *syncer) findAhead(ctx context.Context, state *domain.State) (domain.Stamp, *domain.Ahead, error) {
	found, err := s.scheduler.Stamp(ctx)
	if err != nil {
		return "", nil, err
	}
	if found != "" {
		if known, err := s.Store.KnowsStamp(ctx, state.Cluster, found); known || err != nil {
			return found, nil, err
		}
		if found.Digest() == state.Digest() { // the database has caught up, as by a plan file
			return found, nil, s.Store.AddStamp(ctx, state.Cluster, found)
		}
	}

	items, err := s.scheduler.Items(ctx, state)
	if err != nil {
		return "", nil, err
	}
	ahead := domain.NewAhead(found, state.WouldDelete(items, time.Now()), state.Cluster.Revision)
	if found == "" {
		if ours, err := s.Store.AccountsFor(ctx, state.Cluster, ahead.Deletes); ours || err != nil {
			return "", nil, err
		}
	}
	return found, ahead, nil
}

// apply writes the state, unless the cluster is ahead. The stamp goes first into the database,
// then into the cluster, and only then is the plan written. So a crash at any point leaves
// a stamp that this database knows, and no older copy of it does.
func (s *syncer) apply(ctx context.Context, state *domain.State) (domain.ApplyReport, error) {
	found, ahead, err := s.findAhead(ctx, state)
	if err != nil || ahead != nil {
		return domain.ApplyReport{Ahead: ahead}, err
	}
	digest := state.Digest()
	if found.Digest() == digest {
		s.applied = found
		return s.scheduler.Apply(ctx, state), nil
	}
	if s.issued.Digest() != digest {
		s.issued = domain.NewStamp(digest)
	}
	if err := s.Store.AddStamp(ctx, state.Cluster, s.issued); err != nil {
		return domain.ApplyReport{}, err
	}
	if err := s.scheduler.SetStamp(ctx, s.issued); err != nil {
		return domain.ApplyReport{}, err
	}
	s.applied = s.issued
	report := s.scheduler.Apply(ctx, state)
	return report, s.scheduler.SetStamp(ctx, s.issued) // Apply may have only now made what carries it
}

// part leaves the scheduler able to work by itself, unless someone else has written to it since the last apply.
func (s *syncer) part(ctx context.Context) error {
	parter, parts := s.scheduler.(cluster.Parter)
	if !parts || s.applied == "" {
		return nil
	}
	found, err := s.scheduler.Stamp(ctx)
	if err == nil && found == s.applied {
		err = parter.Part(ctx)
	}
	if err == nil {
		s.applied = ""
	}
	return err
}
