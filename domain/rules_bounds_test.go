package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

func TestACardThatIsWholeOrSharedIsPromisedOnce(t *testing.T) {
	state := scenario.Given(scenario.Node("n1", "has.shared_gpu=80Gi"), func(s *scenario.Scenario) { s.Inventory.Nodes[0].GPU.BothWays = 8 })
	check := func(whole, shared string) error {
		after := scenario.Edited(state, scenario.Queue("a", "quota.gpu= min.gpu="+whole), scenario.Queue("b", "quota.shared_gpu= min.shared_gpu="+shared))
		return domain.Check(state, after, nil)
	}
	assert.NoError(t, check("8", "80Gi"))
	assert.NoError(t, check("13", "30Gi"))
	assert.ErrorContains(t, check("13", "31Gi"), "would promise 1 card both whole and to share")
}
