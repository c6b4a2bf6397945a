package kueue

import (
	"testing"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, ownKueue(t))
}

func TestConformanceOnNodes(t *testing.T) {
	conformance.RunOnNodes(t, ownKueue(t))
}

func TestBudgets(t *testing.T) {
	conformance.RunBudgets(t, ownKueue(t))
}

func TestFairOverTime(t *testing.T) {
	conformance.RunFairOverTime(t, ownKueue(t))
}

func TestAlibabaTrace(t *testing.T) {
	conformance.RunTrace(t, ownKueue(t))
}

func TestReplayAccuracy(t *testing.T) {
	t.Parallel()
	conformance.RunAccuracy(t, func(t *testing.T) conformance.Driver { return ownKueue(t) })
}

// ownKueue starts a cluster for a test that mostly waits, and so runs beside the others.
func ownKueue(t *testing.T) *driver {
	t.Parallel()
	d := newDriver(t)
	d.start(t, controlplane.KueueHAMiSettings)
	return d
}

func (*driver) Dialect() cluster.Dialect { return kueue.Dialect{} }

func (*driver) Shortfalls() map[string]domain.Feature { return nil }
