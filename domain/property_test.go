package domain_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	. "github.com/allot-project/allot/internal/scenario"
)

var someResources = []domain.Resource{domain.GPU, domain.CPU, domain.Memory, FPGA}

// forAllFigures checks a property of each resource of each allotment of random clusters.
func forAllFigures(t *testing.T, holds func(*domain.State, *domain.Allotment, domain.Resource) bool) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		state := DrawLayout(t).State()
		for _, p := range state.Capacity.Pools {
			for a := range p.Root.All() {
				for _, r := range p.Resources {
					if !holds(state, a, r) {
						t.Fatalf("%s of %s in %s: %+v\nplan: %+v", r, a.Holder, a.Pool, a.Figures.Of(r), state.Plan)
					}
				}
			}
		}
	})
}

func TestGuaranteesFitInTheParentAndThePool(t *testing.T) {
	forAllFigures(t, func(state *domain.State, a *domain.Allotment, r domain.Resource) bool {
		var guaranteed, reserved domain.Amount
		for _, child := range a.Children {
			guaranteed, reserved = guaranteed+child.Figures.Of(r).Guaranteed, reserved+child.Figures.Of(r).Reserved
		}
		f := a.Figures.Of(r)
		return guaranteed <= f.Guaranteed && reserved <= f.Reserved && f.Reachable <= state.Capacity.Pool(a.Pool).Schedulable[r]
	})
}

func TestFiguresAreInOrder(t *testing.T) {
	forAllFigures(t, func(_ *domain.State, a *domain.Allotment, r domain.Resource) bool {
		f := a.Figures.Of(r)
		return slices.IsSorted([]domain.Amount{0, f.Reserved, f.Guaranteed, f.Reachable}) &&
			f.Guaranteed <= f.Min && f.Max.Allows(f.Reachable) && (a.Parent == nil || f.Reachable <= a.Parent.Figures.Of(r).Reachable)
	})
}

func TestAQueueReachesNoMoreThanItsQuota(t *testing.T) {
	forAllFigures(t, func(state *domain.State, a *domain.Allotment, r domain.Resource) bool {
		var reachable domain.Amount
		for _, each := range state.Capacity.AllotmentsOf(a.Holder) {
			reachable += each.Figures.Of(r).Reachable
		}
		return !a.Holder.IsQueue() || state.Plan.Queues[a.Holder.Name].Quota[r].Allows(reachable)
	})
}

func TestEveryShortfallHasAReason(t *testing.T) {
	forAllFigures(t, func(state *domain.State, a *domain.Allotment, r domain.Resource) bool {
		f := a.Figures.Of(r)
		configured, limited := f.Max.Get()
		if !limited {
			configured = state.Capacity.Pool(a.Pool).Installed[r]
		}
		return (f.Guaranteed < f.Min) == (len(a.GuaranteedWhy(r)) > 0) && (f.Reachable == configured || len(a.ReachableWhy(r)) > 0)
	})
}

func TestNoReserveOrUsedGuaranteeIsLent(t *testing.T) {
	forAllFigures(t, func(state *domain.State, a *domain.Allotment, r domain.Resource) bool {
		f, use := a.Figures.Of(r), state.Uses.In(a.Pool, a.Holder)
		return use.Lent[r] <= f.Guaranteed.Minus(max(f.Reserved, use.Used[r]))
	})
}

// told is all that a reader is told about one queue.
func told(state *domain.State, queue string, sees domain.Sees) []string {
	var lines []string
	for _, a := range state.Capacity.AllotmentsOf(domain.QueueHolder(queue)) {
		use := state.Uses.In(a.Pool, a.Holder)
		for _, r := range someResources {
			f := a.Figures.Of(r)
			lines = append(lines, fmt.Sprintln(a.Pool, r, a.Weight, f.Reserved, f.Guaranteed, f.Reachable, use.Borrowed[r], use.Lent[r],
				InWords(a.GuaranteedWhy(r), sees), InWords(a.ReachableWhy(r), sees)))
		}
	}
	for _, job := range state.Uses.Jobs(queue) {
		if !job.Admitted() {
			lines = append(lines, fmt.Sprint(explain.WhyWaits(state, *job, Forecast{}, sees)))
		}
	}
	return append(lines, state.Warnings(domain.QueueHolder(queue))...)
}

func TestNoExplanationNamesAHiddenHolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := DrawLayout(t).State()
		for _, name := range domain.SortedNames(state.Plan.Queues) {
			sees := AccessOf("ann", Edited(state, Queue(name, "users=ann"))).Sees
			text := strings.Join(told(state, name, sees), "")
			for _, h := range state.Plan.Holders() {
				if h.Name != name && strings.Contains(text, h.Name) {
					t.Fatalf("a member of %s learns of %s:\n%s", name, h, text)
				}
			}
		}
	})
}

func TestOrderOfInputDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := DrawLayout(t)
		first := l.State()
		l.Pools, l.Queues = rapid.Permutation(l.Pools).Draw(t, "pools"), rapid.Permutation(l.Queues).Draw(t, "queues")
		second := domain.NewState(first.Cluster, l.State().Plan,
			domain.Inventory{Nodes: rapid.Permutation(first.Inventory.Nodes).Draw(t, "nodes")}, nil).WithSharedJobs(rapid.Permutation(first.Jobs).Draw(t, "jobs"))
		for _, name := range domain.SortedNames(first.Plan.Queues) {
			if diff := cmp.Diff(told(first, name, Everything), told(second, name, Everything)); diff != "" {
				t.Fatalf("%s differs:\n%s", name, diff)
			}
		}
	})
}

func TestNoClusterBlocksAnEditThatChangesNoAmount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := DrawLayout(t).State()
		after := Edited(state, Queue("q0", "state=held users=ann"), Queue("new", ""))
		if err := domain.Check(state, after, Roles); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAnyEditIsSavedOrRefusedWithAMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := DrawLayout(t).State()
		name := func() string {
			return OneOf(t, "name", "t0", "t1", "t2", "q0", "p1", "root", "default", "unknown", "", "\x00")
		}
		holder := func() domain.Holder { return OneOf(t, "kind", domain.TenantHolder, domain.QueueHolder)(name()) }
		after := state.Plan.Clone()
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			s := &Scenario{Plan: after}
			OneOf(t, "edit",
				func() { Tenant(name(), "parent="+name()+" "+DrawAllocation(t, name()))(s) },
				func() { Queue(name(), "tenant="+name()+" "+DrawAllocation(t, name()))(s) },
				func() { after.PutPool(name(), domain.Pool{Selector: "host", DedicatedTo: name()}) },
				func() {
					after.PutAllocation(holder(), name(), domain.Allocation{Min: domain.Shares{domain.Memory: {Amount: domain.MaxAmount}}})
				},
				func() { after.Remove(holder()) },
				func() { after.RemovePool(name()) },
				func() { after.RemoveAllocation(holder(), name()) },
			)()
		}

		next := state.With(after, state.Inventory)
		err := domain.Check(state, after, Roles)
		if problems, _ := errors.AsType[domain.Problems](err); len(problems) > 0 || errors.Is(err, domain.ErrInUse) {
			return
		}
		if err != nil {
			t.Fatalf("not a message for the user: %v", err)
		}
		for _, h := range after.Holders() {
			if len(next.Capacity.AllotmentsOf(h)) != len(after.AllocationsOf(h)) {
				t.Fatalf("saved, though an allocation of %s counts for nothing: %+v", h, after)
			}
		}
	})
}

func TestPartsAddUpExactly(t *testing.T) {
	anyAmount := rapid.Map(rapid.Int64Range(0, int64(domain.MaxAmount)), func(n int64) domain.Amount { return domain.Amount(n) })
	rapid.Check(t, func(t *rapid.T) {
		room, wants := anyAmount.Draw(t, "room"), rapid.SliceOfN(anyAmount, 0, 20).Draw(t, "wants")
		var wanted, got domain.Amount
		for i, part := range domain.Fit(room, wants) {
			if part > wants[i] {
				t.Fatalf("part %d is %d, more than was wanted", i, part)
			}
			wanted, got = wanted.Plus(wants[i]), got.Plus(part)
		}
		if got != min(room, wanted) {
			t.Fatalf("the parts add up to %d, want %d", got, min(room, wanted))
		}
	})
}

func TestPercentagesOfAWholeLeaveNothingOver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := DrawLayout(t).Nodes
		cuts := append(rapid.SliceOfN(rapid.Int64Range(0, int64(domain.Whole)), 0, 6).Draw(t, "cuts"), 0, int64(domain.Whole))
		slices.Sort(cuts)
		for i, cut := range cuts[1:] {
			all = append(all, Queue(fmt.Sprint("q", i), fmt.Sprint("min.gpu=", domain.Percent(cut-cuts[i]))))
		}
		p := Given(all...).Capacity.Pool(domain.DefaultPool)
		var configured, guaranteed domain.Amount
		for _, child := range p.Root.Children {
			configured += child.Figures.Of(domain.GPU).Min
			guaranteed += child.Figures.Of(domain.GPU).Guaranteed
		}
		if configured != p.Installed[domain.GPU] || guaranteed != p.Schedulable[domain.GPU] {
			t.Fatalf("%d of %d configured, %d of %d guaranteed", configured, p.Installed[domain.GPU], guaranteed, p.Schedulable[domain.GPU])
		}
	})
}

func TestInputReadsBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := OneOf(t, "resource", domain.GPU, domain.SharedGPU, domain.CPU, domain.Memory, FPGA)
		share := OneOf(t, "share",
			domain.Share{Amount: domain.Amount(rapid.Int64Range(0, int64(domain.MaxAmount)).Draw(t, "amount"))},
			domain.Share{Percent: domain.Percent(rapid.Int64Range(1, int64(domain.Whole)).Draw(t, "percent"))})
		if got, err := r.ParseShare(r.Input(share)); err != nil || got != share {
			t.Fatalf("%+v is written as %q and read as %+v, %v", share, r.Input(share), got, err)
		}
	})
}
