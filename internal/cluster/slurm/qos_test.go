package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
)

// written returns what Slurm has once the layout is applied over what it had.
func written(state *domain.State, present map[key]settings) map[key]settings {
	after := map[key]settings{}
	for _, e := range newLayout(state, target{tracked: map[string]bool{tresGPU: true}, present: present}).entries {
		after[e.key] = domain.Union(present[e.key], e.settings)
	}
	return after
}

func TestAMaxWallThatTheSiteSetIsKept(t *testing.T) {
	limited := func(d domain.Duration) *domain.State {
		return stateOf(planOf(func(q *domain.Queue) { q.MaxRunTime = d }), twoPartitions(t))
	}
	qos := key{qos: "lab.q"}
	for _, sites := range []string{"", "1-02:00:00"} {
		before := written(limited(0), nil)
		for _, s := range before {
			s[maxWall] = sites
		}
		assert.Equal(t, before, written(limited(0), before))
		assert.Zero(t, runTimeOf(before[qos]))

		during := written(limited(domain.Hour), written(limited(2*domain.Hour), before))
		assert.Equal(t, domain.Hour, runTimeOf(during[qos]))
		assert.Equal(t, before, written(limited(0), during))
	}
}
