package api

import (
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) allocations() {
	r = r.under("Allocations")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/allocations", id: "list-allocations", summary: "List allocations, with their effective capacity",
		description: "Those of the caller's tenants and queues, pool by pool, each tenant before what it holds.",
	}, listAllocations)
	for kind, readers := range map[string]app.Audience{"queue": signedIn, "tenant": managers} {
		path, id := poolPath+"/"+kind+"s/{"+kind+"}", "-"+kind+"-allocation"
		add(r, operation{who: readers, route: "GET " + path, id: "get" + id, summary: "Get what a " + kind + " has in a pool"}, getAllocation)
		add(r, operation{
			who: managers, route: "PATCH " + path, id: "save" + id, summary: "Change what a " + kind + " has in a pool",
			description: "If it has no allocation there, this creates one, and answers 201.",
		}, saveAllocation)
		add(r, operation{who: managers, route: "DELETE " + path, id: "delete" + id, summary: "Take a " + kind + " out of a pool"}, deletePart)
	}
}

// AllocationSettings is what can be changed of an allocation. A share is an amount, or a percentage of the parent's.
type AllocationSettings struct {
	Weight   Optional[*int]       `json:"weight,omitzero" doc:"Null makes it follow the minimum."`
	Min      Optional[Quantities] `json:"min,omitzero" doc:"What it is guaranteed."`
	Max      Optional[Quantities] `json:"max,omitzero" doc:"0 forbids a resource, and null is no limit."`
	Reserved Optional[Quantities] `json:"reserved,omitzero" doc:"The part of the minimum that is never lent."`
}

func (s AllocationSettings) column(c domain.Column) Optional[Quantities] {
	return map[domain.Column]Optional[Quantities]{domain.ColumnMin: s.Min, domain.ColumnMax: s.Max, domain.ColumnReserved: s.Reserved}[c]
}

// Allocation is what one tenant or queue has in one pool.
type Allocation struct {
	Part
	Settings      AllocationSettings          `json:"settings"`
	Weight        int                         `json:"effective_weight"`
	WeightPercent *float64                    `json:"weight_percent,omitempty" doc:"Its part of its siblings' weights, for those who manage it."`
	Resources     map[domain.Resource]Figures `json:"resources"`
	JobCounts
}

// Figures is one resource of an allocation: what is configured, what that comes to now, and what is used.
type Figures struct {
	Min     domain.Amount  `json:"min" doc:"As configured, with a percentage worked out."`
	Max     *domain.Amount `json:"max" doc:"The same. Null is no limit."`
	Reserve domain.Amount  `json:"reserve" doc:"The same."`
	Effective
	Why      []Cause       `json:"why" doc:"Why it gets less than its minimum, its maximum, its reserve or its queue's quota."`
	Used     domain.Amount `json:"used"`
	Borrowed domain.Amount `json:"borrowed"`
	Lent     domain.Amount `json:"lent"`
	Recent   *RecentUse    `json:"recent,omitempty" doc:"Only for a resource that the pool divides by recent use."`
}

// RecentUse is what a tenant or queue has had above its guarantee, faded by the pool's half-life.
type RecentUse struct {
	Hours   float64  `json:"hours" doc:"Of one card, core or GiB."`
	Percent *float64 `json:"percent,omitempty" doc:"Its part of what it and its siblings have had, for those who manage it."`
}

// Cause is a reason, for a program and for people.
type Cause struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

func showReasons(reasons []domain.Reason, sees domain.Sees) []Cause {
	return each(reasons, func(why domain.Reason) Cause { return Cause{string(why.Kind), why.Explain(sees)} })
}

func (c *call) showAllocation(allotment *domain.Allotment) Allocation {
	a, use := allotment.Allocation, c.Uses.In(allotment.Pool, allotment.Holder)
	shown := Allocation{
		Part: showPart(allotment.Holder, allotment.Pool), Weight: allotment.Weight, JobCounts: countJobs(use), Resources: map[domain.Resource]Figures{},
		Settings: AllocationSettings{sent(when(a.Weight != 0, &a.Weight)), showShares(a.Min), showShares(a.Max), showShares(a.Reserved)},
	}
	if c.Access.Manages(allotment.Holder) {
		shown.WeightPercent = new(showPercent(allotment.Parent.WeightShares()[slices.Index(allotment.Parent.Children, allotment)]))
	}
	for r, f := range allotment.Figures.All() {
		why := allotment.Why(r)
		if f.Guaranteed == f.Min && f.Reserved == f.Reserve && f.Max == domain.LimitOf(f.Reachable) && f.Reachable > 0 {
			why = nil // the allocation is as configured, and the queue says why it is below its quota
		}
		shown.Resources[r] = Figures{
			Min: f.Min, Max: showLimit(f.Max), Reserve: f.Reserve, Effective: Effective{f.Guaranteed, f.Reserved, f.Reachable},
			Why:  showReasons(why, c.Access.Sees),
			Used: use.Used[r], Borrowed: use.Borrowed[r], Lent: use.Lent[r],
		}
	}
	for _, share := range c.RecentShares(allotment) {
		figures := shown.Resources[share.Resource]
		figures.Recent = &RecentUse{share.Hours, when(c.Access.Manages(allotment.Holder), new(showPercent(share.Part)))}
		shown.Resources[share.Resource] = figures
	}
	return shown
}

func listAllocations(c *call, in *struct {
	Paging
	Pool   string `query:"pool"`
	Tenant string `query:"tenant"`
	Queue  string `query:"queue"`
},
) (*reply[Page[Allocation]], error) {
	var allotments []*domain.Allotment
	for _, pool := range c.Capacity.Pools {
		allotments = slices.AppendSeq(allotments, pool.Root.All())
	}
	return paged(c, in.Paging, keep(allotments, func(a *domain.Allotment) bool {
		part := showPart(a.Holder, a.Pool)
		return a.Parent != nil && c.Access.Sees(a.Holder) && admits(in.Pool, part.Pool) && admits(in.Tenant, part.Tenant) && admits(in.Queue, part.Queue)
	}), c.showAllocation)
}

// visibleAllotment returns the allocation in the address, if there is one and the caller may know of it.
func (c *call) visibleAllotment() (*domain.Allotment, error) {
	h := c.part().Holder
	if err := c.Access.ExpectSees(h); err != nil {
		return nil, err
	}
	if a := c.Capacity.Allotment(c.param("pool"), h); a != nil {
		return a, nil
	}
	return nil, domain.Refuse(domain.ErrNotFound, "The %s has no allocation in such a pool.", h)
}

func getAllocation(c *call, _ *none) (*tagged[Allocation], error) {
	a, err := c.visibleAllotment()
	if err != nil {
		return nil, err
	}
	return &tagged[Allocation]{c.tagOf(domain.Part{Holder: a.Holder, Pool: a.Pool}), c.showAllocation(a)}, nil
}

func saveAllocation(c *call, in *patch[AllocationSettings]) (*changed, error) {
	var r reader
	part := c.part()
	change := domain.AllocationChange{Holder: part.Holder, Pool: part.Pool, Weight: asSent(in.Body.Weight), Shares: map[domain.Column]map[domain.Resource]*domain.Share{}}
	for _, column := range domain.Columns() {
		change.Shares[column] = r.shares(column, in.Body.column(column).Value, column.Field)
		if isNull(in.Body.column(column)) {
			change.Cleared = append(change.Cleared, column)
		}
	}
	return c.save(in.Editing, change, r, in.expect, inAllocation)
}

func inAllocation(field string) string {
	if field == "pool" {
		return inPath(field)
	}
	return renamed{}.locate(field)
}
