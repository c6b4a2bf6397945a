package domain_test

import (
	"testing"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

func TestEachNodeIsInOnePool(t *testing.T) {
	v100 := domain.Pool{Selector: "model=V100"}
	tests := map[string]struct {
		given  Steps
		n1, n2 string
	}{
		"no pools":                    {nil, "default", "default"},
		"by selector":                 {Steps{Pool("p", v100)}, "p", "default"},
		"by a set of values":          {Steps{Pool("p", domain.Pool{Selector: "host in (n1, n2)"})}, "p", "p"},
		"by name":                     {Steps{SecondPool}, "default", "second"},
		"a name beats a selector":     {Steps{Pool("all", domain.Pool{Selector: "host"}), SecondPool}, "all", "second"},
		"the first selector wins":     {Steps{Pool("q", domain.Pool{Selector: "host"}), Pool("p", v100)}, "p", "q"},
		"a broken selector gets none": {Steps{Pool("p", domain.Pool{Selector: "model in ("})}, "default", "default"},
	}
	for name, tt := range tests {
		capacity := Given(append(tt.given, Node("n1", "model=V100"))...).Capacity
		Equal(t, name, []string{capacity.PoolOf("n1"), capacity.PoolOf("n2")}, []string{tt.n1, tt.n2})
	}
}

func TestNodesThatTakeNoWork(t *testing.T) {
	state := Given(Node("n2", "down"), Node("n3", "cordoned used.gpu=4"),
		Queue("a", ""), Queue("b", "min.gpu=8"), Running("a", "gpu=4"), Waiting("a", "gpu=8"))

	p := state.Capacity.Pool(domain.DefaultPool)
	Equal(t, "installed, schedulable, free, stranded",
		[]domain.Amount{p.Installed[domain.GPU], p.Schedulable[domain.GPU], p.Free[domain.GPU], p.Stranded[domain.GPU]}, []domain.Amount{24, 8, 8, 4})
	Equal(t, "used by a", state.Uses.Of(domain.QueueHolder("a")).Used[domain.GPU], 4)
	Equal(t, "lent by b", state.Uses.Of(domain.QueueHolder("b")).Lent[domain.GPU], 0)
	Equal(t, "why 8 more wait", explain.WhyWaits(state, *state.Jobs[1], Forecast{}, Everything)[0].Kind, explain.WaitScheduler)
}

func TestTotalByModel(t *testing.T) {
	state := Given(Node("n1", "model=A100"), Node("n2", "model=V100 unhealthy=1"), Node("n3", "model=V100 cordoned"), Node("n4", "has.gpu=0"))
	type row struct {
		Model                     string
		Cards, Working, Unhealthy domain.Amount
	}
	var got []row
	for _, m := range domain.TotalByModel(state.Inventory.Nodes) {
		got = append(got, row{m.Model, m.Cards, m.WorkingCards, m.UnhealthyCards})
	}
	Equal(t, "models", got, []row{{"V100", 16, 7, 1}, {"A100", 8, 8, 0}})
}
