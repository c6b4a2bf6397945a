package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/ledger"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// termsRecorder is what the loop of the plan remembers of the terms that it stored last.
type termsRecorder struct {
	revision    int64
	checked     time.Time
	fingerprint string
}

// recordTerms follows the plan at once, and the nodes by the heartbeat.
func (s *syncer) recordTerms(ctx context.Context, state *domain.State) error {
	if s.terms.revision == state.Cluster.Revision && time.Since(s.terms.checked) < domain.SyncHeartbeat {
		return nil
	}
	reserves := schedulers.Dialect(state.Cluster.Scheduler.Kind).Support(domain.FeatureReserved)
	terms := ledger.TermsOf(state, state.Cluster.Enforcing && reserves.Fidelity != domain.NotEnforceable)
	now := termsRecorder{state.Cluster.Revision, time.Now(), domain.Fingerprint(terms)}
	if now.fingerprint != s.terms.fingerprint {
		if err := s.Store.RecordTerms(ctx, s.cluster, terms, now.checked); err != nil {
			s.terms = termsRecorder{} // it may have been committed all the same
			return err
		}
	}
	s.terms = now
	return nil
}

func (w Worker) ledgerChores() []chore {
	settle := func(ctx context.Context, _ time.Time) error {
		clusters, err := w.Store.Clusters(ctx)
		for _, c := range clusters {
			if failure := w.Store.SettleLedger(ctx, c); failure != nil {
				err = errors.Join(err, fmt.Errorf("cluster %s: %w", c.Name, failure))
			}
		}
		return err
	}
	return []chore{{name: "settle the ledger", pause: domain.SyncHeartbeat, do: settle}}
}
