package handlers

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// DeleteCluster makes Allot forget a cluster. What it wrote there stays, unless the form says otherwise.
func DeleteCluster(c *Call) error {
	name, choice := c.Cluster.Name, c.posted().Get("withdraw")
	if choice != "" && choice != "on" && choice != "off" {
		return domain.Refuse(domain.ErrUnreadable, "The field `withdraw` must be `on` or `off`. Nothing was removed.")
	}
	r := removal{Summary: "Removed cluster `" + name + "`", Next: paths.Clusters, Confirmation: views.Confirmation{
		Title: "Remove cluster " + name + "?", Button: "Remove cluster", Back: c.at().Overview(),
		Consequence: "Allot forgets the cluster for good, with its plan of " + domain.Count(len(c.Plan.Queues), "queue", "queues") + " and its history. The audit log stays.",
	}}
	if c.Cluster.Live() && !c.Cluster.Simulated() {
		r.Options = views.UninstallChoice(c.Cluster, choice)
	}
	if choice == "on" {
		r.Summary += ", and uninstalled what Allot wrote there"
	}
	r.do = func(preview bool) error {
		if preview {
			return nil
		}
		if choice == "on" {
			if err := c.App.Uninstall(c.ctx(), c.Scope, false); err != nil {
				return err
			}
		}
		return c.App.DeleteCluster(c.ctx(), c.Scope)
	}
	return c.confirm(r)
}

// Uninstall takes what Allot wrote out of a cluster, and keeps the cluster and its plan.
func Uninstall(c *Call) error {
	enforcement := c.at().Page("enforcement")
	return c.confirm(removal{
		Summary: "Uninstalled what Allot wrote. Enforcement is off", Next: enforcement,
		Confirmation: views.Confirmation{
			Title: "Uninstall the plan from cluster " + c.Cluster.Name + "?", Button: "Uninstall", Back: enforcement,
			Consequence: views.UninstallConsequence(c.Cluster) + " The plan is kept, and switching enforcement on writes it again.",
		},
		do: func(preview bool) error { return c.App.Uninstall(c.ctx(), c.Scope, preview) },
	})
}
