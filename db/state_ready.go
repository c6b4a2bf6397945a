package db

import (
	"time"

	"github.com/allot-project/allot/domain"
)

// readyFor is how long after a page was shown its reader is expected back. A page that is open redraws itself sooner.
const readyFor = 30 * time.Second

type preparation struct {
	prepare func(*domain.State)
	until   time.Time
}

// KeepReady has the cluster's next states prepared before any reader gets them, if this process stores their nodes
// or jobs. prepare fills memos that a page would otherwise wait for. It is dropped unless it is asked for again soon.
func (s *Store) KeepReady(cluster domain.Cluster, prepare func(*domain.State)) {
	s.preparations.Store(cluster.Name, preparation{prepare, time.Now().Add(readyFor)})
}

func (s *Store) prepare(state *domain.State) {
	stored, _ := s.preparations.Load(state.Cluster.Name)
	if p, ok := stored.(preparation); ok && time.Now().Before(p.until) {
		p.prepare(state)
	}
}
