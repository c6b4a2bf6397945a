package domain

import (
	"fmt"
	"strings"
)

// ReasonKind is a cause for an effective figure to be below the configured one.
type ReasonKind string

// The causes.
const (
	ReasonLostNodes      ReasonKind = "lost-nodes"
	ReasonOvercommitted  ReasonKind = "overcommitted"
	ReasonPoolSize       ReasonKind = "pool-size"
	ReasonMaximum        ReasonKind = "maximum"
	ReasonTenantMaximum  ReasonKind = "tenant-maximum"
	ReasonSiblingReserve ReasonKind = "sibling-reserve"
	ReasonQuota          ReasonKind = "quota"
	ReasonQuotaSplit     ReasonKind = "quota-split"
	ReasonFollowsGPU     ReasonKind = "follows-gpu"
	ReasonPercentage     ReasonKind = "percentage"
	ReasonReservesBelow  ReasonKind = "reserves-below"
	ReasonReserveShare   ReasonKind = "reserve-share"
	ReasonBudget         ReasonKind = "budget"
)

// Reason is one cause, with its figure. It is put into words only for a given
// reader, who may not be allowed to learn of other queues.
type Reason struct {
	Kind     ReasonKind
	Resource Resource
	Amount   Amount
	// Allotment is where in the tree the cause lies.
	Allotment *Allotment
}

// Sees reports whether a reader may learn of a tenant or queue.
type Sees func(Holder) bool

// SeesAll is the Sees of an admin.
func SeesAll(Holder) bool { return true }

// cause is a Reason as figures keep it. It points at no allotment, so that capacities can share figures.
type cause struct {
	kind   ReasonKind
	amount Amount
	// level is 1 for a cause that lies in the root, 2 in its child, and so on down to the figures' own allotment. It is 0 for none.
	level int
}

func (a *Allotment) cause(kind ReasonKind, amount Amount) cause {
	return cause{kind, amount, a.Depth() + 1}
}

// GuaranteedWhy says why less of r is guaranteed than the minimum.
func (a *Allotment) GuaranteedWhy(r Resource) []Reason {
	return a.reasons(r, a.Figures.Of(r).guaranteedWhy)
}

// ReachableWhy says why less of r can be reached than the maximum, or the pool.
func (a *Allotment) ReachableWhy(r Resource) []Reason {
	return a.reasons(r, a.Figures.Of(r).reachableWhy)
}

func (a *Allotment) reasons(r Resource, causes []cause) (reasons []Reason) {
	for _, c := range causes {
		at := a
		for range a.Depth() + 1 - c.level {
			at = at.Parent
		}
		reasons = append(reasons, Reason{Kind: c.kind, Resource: r, Amount: c.amount, Allotment: at})
	}
	return reasons
}

func poolSize(pool *PoolCapacity, r Resource) Reason {
	return Reason{Kind: ReasonPoolSize, Resource: r, Allotment: pool.Root, Amount: pool.Installed[r]}
}

// Explain returns the reason as a sentence.
func (why Reason) Explain(sees Sees) string {
	r, amount := why.Resource, why.Resource.Describe(why.Amount)
	switch why.Kind {
	case ReasonLostNodes:
		return fmt.Sprintf("Pool %s is short of %s: %s.", Quote(why.Allotment.Pool), amount, why.Allotment.PoolCapacity.DescribeLosses(r))
	case ReasonOvercommitted:
		return fmt.Sprintf("The minimums in %s add up to %s, but it has only %s, so each is lowered in proportion.",
			why.Allotment.Describe(sees), amount, r.Format(why.Allotment.Figures.Of(r).Min))
	case ReasonPoolSize:
		return fmt.Sprintf("Pool %s %s.", Quote(why.Allotment.Pool), why.Allotment.PoolCapacity.size(r))
	case ReasonPercentage:
		return fmt.Sprintf("The minimum is %s of what %s has to guarantee, which is now %s.",
			why.Allotment.Allocation.Min[r].Percent, why.Allotment.Parent.Describe(sees), amount)
	case ReasonBudget:
		return DescribeSpent(why.Allotment.Holder, SpentBorrow, sees)
	case ReasonReservesBelow:
		return "The reserve covers those of the queues below."
	case ReasonReserveShare:
		return "The reserve is a share of what can be guaranteed now."
	case ReasonMaximum:
		return fmt.Sprintf("The allocation's maximum is %s.", amount)
	case ReasonTenantMaximum:
		return fmt.Sprintf("The maximum of %s is %s.", why.Allotment.Describe(sees), amount)
	case ReasonSiblingReserve:
		return fmt.Sprintf("Reserved for %s: %s.", ListHolders(why.Allotment.reservingSiblings(r), sees), amount)
	case ReasonQuota:
		return fmt.Sprintf("The queue's %s quota is %s.", r.Noun(), r.FormatLimit(LimitOf(why.Amount)))
	case ReasonQuotaSplit:
		return fmt.Sprintf("The queue's quota of %s is split over its pools.", amount)
	default:
		return fmt.Sprintf("The implied %s follows the GPUs that can be guaranteed now.", r.Noun())
	}
}

// Describe reads as "pool `a100`" for the root, and otherwise names the holder if the reader may see it.
func (a *Allotment) Describe(sees Sees) string {
	if a.Parent == nil {
		return "pool " + Quote(a.Pool)
	}
	return sees.tenant(a.Holder)
}

// tenant names a tenant above the reader's subject, if they may see it.
func (sees Sees) tenant(h Holder) string {
	if sees(h) {
		return h.String()
	}
	return "a tenant above"
}

func (a *Allotment) reservingSiblings(r Resource) []Holder {
	var holders []Holder
	for _, sibling := range a.Parent.Children {
		if sibling != a && sibling.Figures.Of(r).Reserved > 0 {
			holders = append(holders, sibling.Holder)
		}
	}
	return holders
}

// size says how much of r the pool has, as the rest of a sentence about it.
func (p *PoolCapacity) size(r Resource) string {
	switch {
	case p.Autoscale != nil && p.Installed[r] > 0:
		return "can grow to " + r.Describe(p.Installed[r]) + " in all"
	case p.Autoscale == nil && p.Count == 0:
		return "has no nodes: they have left the cluster, or belong to other pools"
	case p.Installed[r] == 0:
		return "has no node that offers " + r.Noun()
	default:
		return "has " + r.Describe(p.Installed[r]) + " in all"
	}
}

// DescribeLosses says which of the pool's nodes do not give all their r.
func (p *PoolCapacity) DescribeLosses(r Resource) string {
	var cordoned, notReady, failing int
	barred := map[string]int{}
	for _, node := range p.Nodes {
		switch {
		case node.Installed[r] == 0, p.Autoscale != nil && !node.OwnCordon:
		case node.Cordoned:
			cordoned++
		case !node.Ready:
			notReady++
		case node.Barred != "":
			barred[node.Barred]++
		case node.Healthy[r] < node.Installed[r]:
			failing++
		}
	}
	var parts []string
	add := func(count int, one, many string) {
		if count > 0 {
			parts = append(parts, Count(count, one, many))
		}
	}
	add(cordoned, "node is cordoned", "nodes are cordoned")
	add(notReady, "node is not ready", "nodes are not ready")
	add(failing, "node has unhealthy devices", "nodes have unhealthy devices")
	for _, why := range SortedNames(barred) {
		add(barred[why], "node has "+why, "nodes have "+why)
	}
	if held := p.Outside[r]; held > 0 {
		parts = append(parts, "DaemonSets and other pods outside the queues hold "+r.Format(held))
	}
	return strings.Join(parts, ", ")
}

// ListHolders names the holders that the reader may see, and only hints at the rest.
func ListHolders(holders []Holder, sees Sees) string {
	var names []string
	for _, h := range holders {
		if sees(h) {
			names = append(names, h.Name)
		}
	}
	switch len(names) {
	case len(holders):
		return ListNames(names)
	case 0:
		return "other queues"
	default:
		return ListNames(names) + ", and other queues"
	}
}
