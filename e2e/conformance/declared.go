package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// needs are the features that a scenario rests on.
type needs []domain.Feature

// scenario is one test of the suite.
type scenario struct {
	// name is what a shortfall goes by. The test has the prefix too.
	prefix, name string
	// proves is the feature without which it would fail, if there is one. It rests on that, and on needs.
	proves domain.Feature
	needs  needs
	// exact is set if it asks for more than an approximation of that feature can give.
	exact bool
	// real is set if it needs what a model lacks: a process to kill, nodes that come and go, or an API server.
	real bool
	test func(*testing.T)
}

func (sc scenario) features() needs {
	if sc.proves == "" {
		return sc.needs
	}
	return append(needs{sc.proves}, sc.needs...)
}

// excuse returns the feature whose declaration tells Allot's users not to count on the scenario.
// A feature that is declared as enforced excuses nothing.
func (sc scenario) excuse(dialect cluster.Dialect, shortfalls map[string]domain.Feature) (domain.Feature, bool) {
	for _, feature := range sc.features() {
		fidelity := dialect.Support(feature).Fidelity
		fallsShort := shortfalls[sc.name] == feature || sc.exact && feature == sc.proves
		if fidelity == domain.NotEnforceable || fidelity == domain.Approximated && fallsShort {
			return feature, true
		}
	}
	return "", false
}

// unproven returns the features that a scheduler declares as enforced, and that no scenario which runs on it would miss.
func unproven(scenarios []scenario, dialect cluster.Dialect, shortfalls map[string]domain.Feature) []domain.Feature {
	return domain.Keep(domain.Features(), func(feature domain.Feature) bool {
		return dialect.Support(feature).Fidelity == domain.Enforced && !slices.ContainsFunc(scenarios, func(sc scenario) bool {
			_, excused := sc.excuse(dialect, shortfalls)
			return sc.proves == feature && !excused
		})
	})
}

func (s *suite) runAll(t *testing.T, scenarios []scenario) {
	for _, sc := range scenarios {
		t.Run(sc.prefix+sc.name, func(t *testing.T) { s.run(t, sc) })
	}
}

// run runs a scenario as far as the scheduler's declaration goes.
func (s *suite) run(t *testing.T, sc scenario) {
	dialect, shortfalls := s.driver.Dialect(), s.driver.Shortfalls()
	if feature, excused := sc.excuse(dialect, shortfalls); excused {
		support := dialect.Support(feature)
		t.Skipf("%s declares %s as %s: %s", dialect.Info().Name, feature, support.Fidelity, support.How)
	}
	require.NotContains(t, shortfalls, sc.name, "a shortfall must name an approximated feature that the scenario rests on")
	if _, isModel := s.driver.(Server); isModel && sc.real {
		t.Skip("It is for real clusters.")
	}
	sc.test(t)
}
