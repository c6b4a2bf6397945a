package db

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// readyFor is how long after a page was shown its reader is expected back. A page that is open redraws itself sooner.
const readyFor = 30 * time.Second

// Preparation fills memos of a state that a page would otherwise wait for.
type Preparation func(*domain.State)

type wantedPreparation struct {
	cluster string
	prepare *Preparation
}

// KeepReady has the cluster's next states prepared before any reader gets them, if this
// process stores their nodes or jobs. That ends unless it is asked for again soon.
func (s *Store) KeepReady(cluster domain.Cluster, prepare *Preparation) {
	s.preparations.Store(wantedPreparation{cluster.Name, prepare}, time.Now().Add(readyFor))
}

func (s *Store) prepare(state *domain.State) {
	for key, value := range s.preparations.Range {
		wanted, until := key.(wantedPreparation), value.(time.Time) //nolint:errcheck,forcetypeassert // as KeepReady stores them
		if time.Now().After(until) {
			s.preparations.CompareAndDelete(key, value)
		} else if wanted.cluster == state.Cluster.Name {
			(*wanted.prepare)(state)
		}
	}
}
