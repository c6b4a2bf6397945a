package views

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

func TestAPoolsBarDrawsWhatIsBorrowedWhereItIsTakenFrom(t *testing.T) {
	state := scenario.Given(
		scenario.Tenant("t", "min.gpu=8"), scenario.Queue("a", "tenant=t min.gpu=6 reserved.gpu=1"), scenario.Queue("b", "min.gpu=4"),
		scenario.Running("a", "gpu=2"), scenario.Running("b", "gpu=11"),
	)
	var lanes [][]string
	for _, lane := range poolLanes(state.Uses, state.Capacity.Pool(domain.DefaultPool).Root, domain.GPU) {
		var parts []string
		for _, p := range lane {
			parts = append(parts, fmt.Sprintf("%s %d-%d: %d used, %d borrowed", p.name, p.from, p.from+p.whole, p.used, p.borrowed))
		}
		lanes = append(lanes, parts)
	}
	assert.Equal(t, [][]string{
		{"t 0-8: 5 used, 3 borrowed", "b 8-12: 4 used, 0 borrowed", "unclaimed 12-16: 4 used, 4 borrowed"},
		{"a 0-6: 3 used, 1 borrowed", "unclaimed 6-8: 2 used, 2 borrowed"},
	}, lanes)
}
