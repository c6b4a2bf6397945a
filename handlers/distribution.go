package handlers

import (
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// ChooseDistribution leads to the Resource Distribution Policy of the cluster
// and pool in the query or, failing those, of the first that the user has.
func ChooseDistribution(c *Call) error {
	query := c.query()
	clusters, err := c.App.ManagedClusterNames(c.ctx(), c.Caller)
	if err != nil {
		return err
	}
	if len(clusters) == 0 {
		return c.redirect(paths.Clusters)
	}
	s, err := c.App.Admit(c.ctx(), c.Caller, app.Managers, chooseAmong(clusters, query.Get("cluster")))
	if err != nil {
		return err
	}
	pools := s.Access.Pools()
	if len(pools) == 0 {
		return domain.Refuse(domain.ErrNotFound, "Your tenant has not been given any pool yet.")
	}
	address := paths.Cluster(s.Cluster.Name).Pool(chooseAmong(pools, query.Get("pool")))
	maps.DeleteFunc(query, func(key string, _ []string) bool { return key != "q" && key != "resource" || query.Get(key) == "" })
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	return c.redirect(address)
}

func chooseAmong(names []string, wanted string) string {
	return names[max(slices.Index(names, wanted), 0)]
}

// ShowDistribution shows a pool's Resource Distribution Policy.
func ShowDistribution(c *Call) error {
	pool := c.param("pool")
	err := c.Access.ExpectSeesPool(pool)
	if err != nil {
		return err
	}
	c.App.KeepReady(c.Scope, app.Loans)
	d := views.DistributionData{Pool: c.Capacity.Pool(pool)}
	if d.Clusters, err = c.App.ManagedClusterNames(c.ctx(), c.Caller); err != nil {
		return err
	}
	if d.Temporary, err = c.temporaryIn(pool); err != nil {
		return err
	}
	l := c.listing()
	d.Resource = forms.ChooseResource(d.Pool, l.Query.Get("resource"))
	d.Rows = pageOf(&l, domain.Keep(allocationRows(c.Access, d.Pool.Root, 0), func(row views.AllocationRow) bool {
		return searches(l, row.Holder.Name)
	}))
	d.Absent = domain.Keep(c.Plan.Holders(), func(h domain.Holder) bool { return c.Access.MayAdd(h, pool) })
	return c.show(views.Distribution(c.shell(), l, d))
}

// allocationRows lists the allotments below parent that lie in the user's part of the tree.
func allocationRows(access domain.Access, parent *domain.Allotment, depth int) []views.AllocationRow {
	var rows []views.AllocationRow
	shares := parent.WeightShares()
	for i, a := range parent.Children {
		below := depth
		if access.Oversees(a.Holder) {
			rows = append(rows, views.AllocationRow{Allotment: a, Depth: depth, WeightShare: shares[i]})
			below++
		}
		rows = append(rows, allocationRows(access, a, below)...)
	}
	return rows
}

// ChooseAllocation leads to the window of the tenant or queue in the query.
func ChooseAllocation(c *Call) error {
	kind, name, _ := strings.Cut(c.query().Get("holder"), "/")
	if name == "" || kind != string(domain.KindQueue) && kind != string(domain.KindTenant) {
		return c.redirect(c.at().Pool(c.param("pool")))
	}
	return c.redirect(c.at().Allocation(c.param("pool"), domain.Holder{Kind: domain.HolderKind(kind), Name: name}))
}
