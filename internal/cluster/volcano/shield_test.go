package volcano

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/internal/scenario"
)

func TestOutsidersAreShieldedFromAJobUnderAFullTenant(t *testing.T) {
	full, owed := scenario.Running("inside", "gpu=4"), scenario.Waiting("owner", "gpu=2")
	for name, c := range map[string]struct {
		steps    scenario.Steps
		shielded []string
	}{
		"it is owed its minimum":     {scenario.Steps{full, owed}, []string{"allot-queue-outside"}},
		"it needs more than is left": {scenario.Steps{scenario.Running("inside", "gpu=3"), owed}, []string{"allot-queue-outside"}},
		"the tenant has room":        {scenario.Steps{scenario.Running("inside", "gpu=2"), owed}, nil},
		"it would only borrow":       {scenario.Steps{full, scenario.Waiting("owner", "gpu=3")}, nil},
		"another is owed a minimum":  {scenario.Steps{full, owed, scenario.Waiting("other", "gpu=1")}, nil},
	} {
		state := scenario.Given(append(scenario.Steps{
			scenario.Tenant("team", "min.gpu=4 max.gpu=4"), scenario.Queue("owner", "tenant=team min.gpu=2"), scenario.Queue("inside", "tenant=team"),
			scenario.Queue("outside", ""), scenario.Queue("other", "min.gpu=1"), scenario.Running("outside", "gpu=12"),
		}, c.steps...)...)
		objects := queueObjects(state)
		shield(state, objects)
		var shielded []string
		for _, o := range objects {
			if !specOf(o).Reclaimable {
				shielded = append(shielded, o.Name)
			}
		}
		assert.Equal(t, c.shielded, shielded, name)
	}
}
