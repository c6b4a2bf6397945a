package handlers

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/views"
)

// ListClusters lists and adds up the clusters in which the user manages something.
func ListClusters(c *Call) error {
	fleet, err := c.App.Fleet(c.ctx(), c.Caller)
	if err != nil {
		return err
	}
	return c.show(views.ClusterList(c.shell(), fleet))
}

// Overview shows a cluster's first page.
func Overview(c *Call) error {
	concerns, err := c.App.Attention(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	d := views.OverviewData{Concerns: concerns, Steps: c.FirstSteps(), Pools: c.VisiblePools()}
	d.Standings, d.OtherQueues = c.Standings()
	d.Totals, d.Models = domain.TotalOfPools(d.Pools)
	return c.show(views.Overview(c.shell(), d))
}
