package volcano

import (
	"testing"

	"github.com/allot-project/allot/e2e/conformance"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, newDriver(t))
}

func TestConformanceOnNodes(t *testing.T) {
	conformance.RunOnNodes(t, newDriver(t))
}
