package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestUseFadesTheSameInOneStepOrMany(t *testing.T) {
	assert.InDelta(t, 50, domain.Fade(100, 0, time.Hour, domain.Hour), 1e-9)
	assert.InDelta(t, 100, domain.Fade(100, 8, -time.Hour, domain.Hour), 1e-9, "when the clock is set back")
	use := 100.0
	for range 60 {
		use = domain.Fade(use, 8, time.Minute, domain.Hour)
	}
	assert.InEpsilon(t, domain.Fade(100, 8, time.Hour, domain.Hour), use, 1e-9)
}

func TestRecentUseIsOfPodsOnNodesAboveTheGuarantee(t *testing.T) {
	steps := Steps{
		Pool(domain.DefaultPool, domain.Pool{HalfLife: domain.MaxDuration}), Tenant("t", "min.gpu=4"), Queue("a", "tenant=t min.gpu=2"), Queue("b", ""),
		Running("a", "gpu=5"), Running("b", "gpu=8"), PodsOn(0),
	}
	recent := domain.RecentUse{At: Epoch}.Until(Epoch.Add(time.Second), Given(steps...))
	for h, want := range map[domain.Holder]float64{domain.QueueHolder("a"): 3, domain.TenantHolder("t"): 1, domain.QueueHolder("b"): 0} {
		assert.InDelta(t, want, recent.Of(domain.DefaultPool, h, domain.GPU), 1e-6, h)
	}
	assert.Zero(t, recent.Until(Epoch, Given(append(steps, Pool(domain.DefaultPool, domain.Pool{}))...)), "once the pool has no half-life")
}

func TestStandings(t *testing.T) {
	const busy = 16 * 3600
	for name, c := range map[string]struct {
		a, b      domain.Rival
		ratio     float64
		farBehind [2]bool
	}{
		"nobody has had any":    {domain.Rival{Weight: 1}, domain.Rival{Weight: 3}, 3, [2]bool{true, true}},
		"use follows weight":    {domain.Rival{Weight: 1, Use: busy}, domain.Rival{Weight: 3, Use: 3 * busy}, 3, [2]bool{}},
		"a small difference":    {domain.Rival{Weight: 1, Use: 1.1 * busy}, domain.Rival{Weight: 1, Use: busy}, 1, [2]bool{}},
		"one has had a moment":  {domain.Rival{Weight: 1, Use: 16}, domain.Rival{Weight: 1}, 1, [2]bool{false, true}},
		"one has had it all":    {domain.Rival{Weight: 1, Use: busy}, domain.Rival{Weight: 1}, 16, [2]bool{false, true}},
		"one has had half more": {domain.Rival{Weight: 1, Use: 1.5 * busy}, domain.Rival{Weight: 1, Use: busy}, 2, [2]bool{}},
	} {
		got := domain.Standings([]domain.Rival{c.a, c.b}, 16, domain.Hour)
		assert.InEpsilon(t, c.ratio, float64(got[1].Weight)/float64(got[0].Weight), 0.01, name)
		assert.Equal(t, c.farBehind, [2]bool{got[0].FarBehind, got[1].FarBehind}, name)
	}
}
