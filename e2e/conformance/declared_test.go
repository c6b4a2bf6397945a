package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// This also covers the schedulers that `make e2e` does not run.
func TestEveryEnforcedFeatureHasAScenario(t *testing.T) {
	for _, info := range schedulers.All() {
		assert.Empty(t, unproven(new(suite).scenarios(), schedulers.Dialect(info.Kind), nil), info.Name)
	}
}

func TestAFeatureIsUnprovenUnlessItsScenarioRuns(t *testing.T) {
	others := slices.DeleteFunc(new(suite).scenarios(), func(sc scenario) bool { return sc.proves == domain.FeatureState })
	state := scenario{name: "state", proves: domain.FeatureState, needs: needs{domain.FeatureWeight}}
	missing := []domain.Feature{domain.FeatureState}

	assert.Equal(t, missing, unproven(others, kueue.Dialect{}, nil))
	assert.Empty(t, unproven(append(others, state), kueue.Dialect{}, nil))
	assert.Equal(t, missing, unproven(append(others, state), kueue.Dialect{}, map[string]domain.Feature{"state": domain.FeatureWeight}))
}
