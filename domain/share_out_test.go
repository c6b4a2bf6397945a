package domain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	. "github.com/allot-project/allot/internal/scenario"
)

// proposed returns the state with a proposal typed in.
func proposed(state *domain.State, r domain.Resource, p domain.Proposal) *domain.State {
	plan := state.Plan.Clone()
	for column, amounts := range map[domain.Column]map[domain.Holder]domain.Amount{domain.ColumnMin: p.Min, domain.ColumnReserved: p.Reserved} {
		for h, amount := range amounts {
			plan.AllocationsOf(h)[domain.DefaultPool].Column(column)[r] = domain.Share{Amount: amount}
		}
	}
	return state.With(plan, state.Inventory)
}

// minimums reads as "t=8 a=50% b=4/2", with a reserve after the slash.
func minimums(state *domain.State, r domain.Resource) string {
	var words []string
	for a := range state.Capacity.Pool(domain.DefaultPool).Root.All() {
		if share, stated := a.Allocation.Min[r]; stated {
			word := a.Holder.Name + "=" + r.Input(share)
			if reserve, stated := a.Allocation.Reserved[r]; stated {
				word += "/" + r.Input(reserve)
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func TestShareOut(t *testing.T) {
	three := Steps{Queue("a", ""), Queue("b", ""), Queue("c", "")}
	for name, tt := range map[string]struct {
		given   Steps
		r       domain.Resource
		weights map[string]domain.Amount
		want    string
	}{
		"the remainder goes to the first":    {three, domain.GPU, nil, "a=6 b=5 c=5"},
		"cores stay whole":                   {three, domain.CPU, nil, "a=54 b=53 c=53"},
		"by weight":                          {three, domain.GPU, map[string]domain.Amount{"a": 30, "b": 10}, "a=12 b=4"},
		"a maximum passes the rest on":       {append(Steps{Queue("0", "max.gpu=1")}, three...), domain.GPU, nil, "0=1 a=5 b=5 c=5"},
		"a quota does too":                   {Steps{Queue("a", "quota.gpu=2"), Queue("b", "")}, domain.GPU, nil, "a=2 b=14"},
		"a quota is shared with other pools": {Steps{SecondPool, Queue("a", "quota.gpu=6 min.gpu=1 pool=second min.gpu=4"), Queue("b", "")}, domain.GPU, nil, "a=2 b=6"},
		"a reserve is kept":                  {Steps{Queue("a", "min.gpu=12 reserved.gpu=12"), Queue("b", ""), Queue("c", "")}, domain.GPU, nil, "a=12/12 b=2 c=2"},
		"what nobody can take is left":       {Steps{Queue("a", "max.gpu=2"), Queue("b", "max.gpu=3")}, domain.GPU, nil, "a=2 b=3"},
		"a percentage that is right stays":   {Steps{Queue("a", "min.gpu=50%"), Queue("b", "min.gpu=25%")}, domain.GPU, nil, "a=50% b=8"},
		"level by level": {
			Steps{Tenant("t", ""), Queue("a", "tenant=t"), Queue("b", "tenant=t"), Queue("c", "")}, domain.GPU, nil, "t=8 a=4 b=4 c=8",
		},
		"a tenant gets no more than its queues can have": {
			Steps{Tenant("t", ""), Queue("a", "tenant=t max.gpu=3"), Queue("c", "")}, domain.GPU, nil, "t=3 a=3 c=13",
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := Given(tt.given...)
			root := state.Capacity.Pool(domain.DefaultPool).Root
			weight := func(a *domain.Allotment) domain.Amount {
				if tt.weights == nil {
					return 1
				}
				return tt.weights[a.Holder.Name]
			}
			after := proposed(state, tt.r, domain.ShareOut{Resource: tt.r, Weight: weight}.Under(root, root.Figures.Of(tt.r).Min))
			assert.Equal(t, tt.want, minimums(after, tt.r))
			assert.NoError(t, domain.Check(state, after.Plan, nil))
		})
	}
}

func TestShareOutIsExactAndWithinTheRules(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := OneOf(t, "resource", domain.GPU, domain.CPU, domain.Memory)
		steps, weights := Steps{Tenant("t", "min."+string(r)+"=8"), Tenant("u", "parent=t min."+string(r)+"=4"), Queue("open", "")}, map[string]domain.Amount{}
		for i := range rapid.IntRange(1, 4).Draw(t, "queues") {
			fields := OneOf(t, "bounds", "", "max.R=3", "max.R=33%", "min.R=1 reserved.R=1", "min.R=25%", "min.R=1 reserved.R=1 max.R=2", "quota.R=2")
			name := fmt.Sprint("q", i)
			steps = append(steps, Queue(name, "tenant="+OneOf(t, "tenant", "root", "t", "u")+" "+strings.ReplaceAll(fields, "R", string(r))))
			weights[name] = domain.Amount(rapid.Int64Range(0, 1<<40).Draw(t, "weight"))
		}
		weights["open"], weights["t"], weights["u"] = 1<<20, OneOf[domain.Amount](t, "t", 0, 1<<30), 1<<30
		state := Given(steps...)
		root := state.Capacity.Pool(domain.DefaultPool).Root
		share := domain.ShareOut{Resource: r, Weight: func(a *domain.Allotment) domain.Amount { return weights[a.Holder.Name] }}
		after := proposed(state, r, share.Under(root, root.Figures.Of(r).Min))

		require.NoError(t, domain.Check(state, after.Plan, nil))
		require.Equal(t, root.Figures.Of(r).Min, after.Capacity.Pool(domain.DefaultPool).Root.Claimed(r))
	})
}

func TestMove(t *testing.T) {
	tenants := Steps{Tenant("t", "min.gpu=8"), Tenant("u", "min.gpu=50%")}
	for name, tt := range map[string]struct {
		given Steps
		want  string
	}{
		"between siblings": {Steps{Queue("a", "tenant=t min.gpu=4"), Queue("b", "tenant=t"), Queue("c", "tenant=t min.gpu=50%")}, "t=8 a=2 b=2 c=50% u=50%"},
		"across tenants":   {Steps{Queue("a", "tenant=t min.gpu=4"), Queue("b", "tenant=u min.gpu=8")}, "t=6 a=2 u=10 b=10"},
		"bystanders keep their amounts": {
			Steps{Queue("a", "tenant=t min.gpu=50%"), Queue("c", "tenant=t min.gpu=50% reserved.gpu=25%"), Queue("b", "tenant=u"), Queue("d", "tenant=u min.gpu=100%")},
			"t=6 a=2 c=4/2 u=10 b=2 d=8",
		},
		"out of a nested tenant": {
			Steps{Tenant("v", "parent=t min.gpu=4"), Queue("a", "tenant=v min.gpu=4"), Queue("b", "tenant=t")}, "t=8 v=2 a=2 b=2 u=50%",
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := Given(append(tenants[:2:2], tt.given...)...)
			after := proposed(state, domain.GPU, domain.Move(AllotmentOf(state, "a"), AllotmentOf(state, "b"), domain.GPU, 2))
			assert.Equal(t, tt.want, minimums(after, domain.GPU))
			assert.NoError(t, domain.Check(state, after.Plan, nil))
		})
	}
}

func TestMovingAllOfAnImpliedMinimumWritesItsZero(t *testing.T) {
	state := Given(Queue("a", "min.gpu=4"), Queue("b", ""))
	from := AllotmentOf(state, "a")
	implied := from.Figures.Of(domain.CPU).Min
	assert.Positive(t, implied)
	assert.Equal(t, map[domain.Holder]domain.Amount{from.Holder: 0, domain.QueueHolder("b"): implied}, domain.Move(from, AllotmentOf(state, "b"), domain.CPU, implied).Min)
}
