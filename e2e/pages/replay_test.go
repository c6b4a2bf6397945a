package pages

import (
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/worker"
)

func (s scene) addReplay() {
	state, now := s.state(), time.Now()
	question := whatif.Question{
		Period: domain.Interval{From: now.Add(-6 * time.Hour), Until: now}, Basis: whatif.Previewed,
		Changes: []string{domain.QueueHolder(queue).String()}, Nodes: []whatif.NodeChange{{Like: busy, Change: 1}},
	}
	s.must(s.store.AddReplay(s.t.Context(), state.Cluster, domain.NewAccess(s.user(admin), state.Plan), question, state.Plan))
	require.NoError(s.t, worker.Worker{Store: s.store}.RunNextReplay(s.t.Context()))
}
