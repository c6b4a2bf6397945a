package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// unsupported lists the features that the plan relies on, and that the scheduler has with one of the fidelities.
func unsupported(plan domain.Plan, to Format, fidelities ...domain.Fidelity) (losses []cluster.Loss) {
	uses := map[domain.Holder]map[domain.Feature]bool{}
	for _, h := range plan.Holders() {
		uses[h] = plan.FeaturesOf(h)
	}
	verdicts := map[domain.Fidelity]string{domain.NotEnforceable: "cannot enforce this", domain.Approximated: "approximates this"}
	for _, fidelity := range fidelities {
		for _, feature := range domain.Features() {
			support := to.dialect().Support(feature)
			subjects := cmp.Or(listHolders(holdersWith(plan, func(h domain.Holder) bool { return uses[h][feature] })), listPoolsWith(plan, feature))
			if support.Fidelity == fidelity && subjects != "" {
				losses = append(losses, cluster.Loss{
					Subject: string(feature) + " of " + subjects, Reason: fmt.Sprintf("%s %s. %s", to.dialect().Info().Name, verdicts[fidelity], support.How),
				})
			}
		}
	}
	return losses
}

// listPoolsWith names the pools whose own settings rely on a feature, as "pools `a` and `b`".
func listPoolsWith(plan domain.Plan, feature domain.Feature) string {
	names := slices.DeleteFunc(plan.PoolNames(), func(name string) bool { return !plan.Pools[name].Features()[feature] })
	if len(names) == 0 {
		return ""
	}
	return english.PluralWord(len(names), "pool", "") + " " + listAll(names)
}

// rounded lists the figures that are finer than the scheduler counts.
func rounded(state *domain.State, to Format) []cluster.Loss {
	holders := holdersWith(state.Plan, func(h domain.Holder) bool { return hasFractions(state, h) })
	if len(holders) == 0 || !to.dialect().Info().WholeCores {
		return nil
	}
	return []cluster.Loss{{
		Subject: "CPU or memory of " + listHolders(holders),
		Reason:  to.dialect().Info().Name + " counts whole cores and MiB, so the figures are rounded. Less than one core can become none.",
	}}
}

// leftBehind lists what only Allot, or only another scheduler, has a use for.
func leftBehind(plan domain.Plan, to Format) (losses []cluster.Loss) {
	note := func(setting string, has func(domain.Holder) bool) {
		if holders := holdersWith(plan, has); len(holders) > 0 {
			losses = append(losses, cluster.Loss{Subject: setting + " of " + listHolders(holders), Reason: "Only Allot acts on these."})
		}
	}
	note("Admins", func(h domain.Holder) bool { return !h.IsQueue() && len(plan.UsersOf(h)) > 0 })
	note("Budgets", func(h domain.Holder) bool { return !plan.BudgetsOf(h).IsZero() })
	note("Namespaces", func(h domain.Holder) bool { return !h.IsQueue() && len(plan.Tenants[h.Name].Namespaces) > 0 })
	note("Remarks and categories", func(h domain.Holder) bool {
		if queue := plan.Queues[h.Name]; h.IsQueue() {
			return queue.Remarks != "" || len(queue.Categories) > 0
		}
		return plan.Tenants[h.Name].Remarks != ""
	})
	if !plan.Billing.IsZero() {
		losses = append(losses, cluster.Loss{Subject: "Time zone and prices", Reason: "Only Allot acts on these."})
	}
	for _, other := range schedulers.All() {
		if settings := plan.Unmodelled[other.Kind]; len(settings) > 0 && Format(other.Kind) != to {
			losses = append(losses, cluster.Loss{
				Subject: "Other settings of " + other.Name,
				Reason:  fmt.Sprintf("They are kept for %s alone, so the file lacks %s.", other.Name, listAll(domain.SortedNames(settings))),
			})
		}
	}
	return losses
}

// closedQueues points out queues that serve nobody. Most schedulers' files name none, and are open to all.
func closedQueues(plan domain.Plan, to Format) []cluster.Loss {
	queues := holdersWith(plan, func(h domain.Holder) bool { return h.IsQueue() && plan.Queues[h.Name].ServesNobody() })
	_, keepsOwnAccess := plan.Unmodelled[to.Scheduler()]
	if len(queues) == 0 || keepsOwnAccess || to.dialect().Support(domain.FeatureMembers).Fidelity == domain.NotEnforceable {
		return nil
	}
	return []cluster.Loss{{
		Subject: "Members of " + listHolders(queues),
		Reason:  "There are none, so nobody can submit jobs. Add them to the plan file, and convert that.",
	}}
}

func emptyPools(state *domain.State) (caveats []cluster.Loss) {
	for _, pool := range state.Capacity.Pools {
		if len(pool.Nodes) == 0 && pool.Autoscale == nil && len(pool.Root.Children) > 0 {
			caveats = append(caveats, cluster.Loss{Subject: poolSubject(pool.Name), Reason: "None of the nodes is in it, so its allocations come to nothing."})
		}
	}
	return caveats
}

func ruleCaveats(source Source, violations domain.Violations) (caveats []cluster.Loss) {
	for _, fault := range source.Locate(violations) {
		caveats = append(caveats, cluster.Loss{File: fault.File, Line: fault.Line, Subject: "Allot would refuse the plan", Reason: fault.Message})
	}
	return caveats
}

func poolSubject(name string) string { return "Pool " + listAll([]string{name}) }

func holdersWith(plan domain.Plan, has func(domain.Holder) bool) []domain.Holder {
	return slices.DeleteFunc(plan.Holders(), func(h domain.Holder) bool { return !has(h) })
}

// listHolders reads as "tenant `a`, and queues `b` and `c`".
func listHolders(holders []domain.Holder) string {
	names := map[domain.HolderKind][]string{}
	for _, h := range holders {
		names[h.Kind] = append(names[h.Kind], h.Name)
	}
	var lists []string
	for _, kind := range []domain.HolderKind{domain.KindTenant, domain.KindQueue} {
		if n := len(names[kind]); n > 0 {
			lists = append(lists, english.PluralWord(n, string(kind), "")+" "+listAll(names[kind]))
		}
	}
	return strings.Join(lists, ", and ")
}

// listAll is domain.ListNames for a report, which leaves no name out.
func listAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = domain.Quote(name)
	}
	return english.WordSeries(quoted, "and")
}
