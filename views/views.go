// Package views holds the console's pages and the components that they are
// made of. It decides how things look; what to show is the handlers' choice.
package views

import (
	"context"

	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/paths"
)

// Shell is what surrounds every page.
type Shell struct {
	app.Caller
	// Address is that of the page, with its query.
	Address string
	// Scope is the cluster that the page is about, if any.
	Scope
}

// Visit is what any page carries for the one time that it is shown.
type Visit struct {
	// Faults are what is wrong with Allot itself.
	Faults []string
	// Flash says what the last post did, and Notice why this one did nothing.
	Flash, Notice string
	// Ticket goes into the page's forms.
	Ticket string
	// Kept goes into them too, if the page stems from a form that was kept through a sign-in.
	Kept string
}

type visitKey struct{}

// WithVisit gives v to the page that is rendered with the context.
func WithVisit(ctx context.Context, v Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, v)
}

func visit(ctx context.Context) Visit {
	v, _ := ctx.Value(visitKey{}).(Visit)
	return v
}

// Scope is one cluster, as one user may see it.
type Scope struct{ app.Scope }

// At builds the cluster's addresses.
func (s Scope) At() paths.Cluster { return paths.Cluster(s.Cluster.Name) }

// Link is a labelled address.
type Link struct{ Label, URL string }

// section is an entry of the menu.
type section string

const (
	inNowhere      section = ""
	inClusters     section = "Clusters"
	inMyJobs       section = "My jobs"
	inMyQueues     section = "My queues"
	inUsers        section = "Users"
	inSignOn       section = "Single sign-on"
	inWebhooks     section = "Webhooks"
	inOverview     section = "Overview"
	inNodes        section = "Nodes"
	inQueues       section = "Queue Management"
	inJobs         section = "Jobs"
	inEnforcement  section = "Enforcement"
	inDistribution section = "Resource Distribution Policy"
	inTenants      section = "Tenants"
	inPools        section = "Pools"
	inFit          section = "Will it fit?"
	inRequests     section = "Requests"
	inAudit        section = "Audit log"
	inHeatMap      section = "Heat map"
	inUsage        section = "Usage"
	inWaste        section = "Idle cards"
	inStatement    section = "Statement"
	inBudgets      section = "Budgets"
	inTimePlans    section = "Time plans"
	inReplay       section = "Replay"
	inHistory      section = "History"
	inImport       section = "Import and export"
)

type menuGroup struct {
	title string
	links []Link
}

func (s Shell) menu() []menuGroup {
	var top, inCluster, resources []Link
	add := func(links *[]Link, shown bool, label section, url string) {
		if shown {
			*links = append(*links, Link{string(label), url})
		}
	}
	admin := s.User.IsAdmin()
	add(&top, s.Manager, inClusters, paths.Clusters)
	add(&top, s.Member || !s.Manager, inMyJobs, paths.MyJobs)
	add(&top, s.Member || !s.Manager, inMyQueues, paths.MyQueues)
	add(&top, true, inFit, paths.Fit)
	add(&top, true, inRequests, paths.Requests)
	add(&top, admin, inUsers, paths.Users)
	add(&top, admin, inSignOn, paths.GroupMappings)
	add(&top, admin, inWebhooks, paths.Webhooks)
	add(&top, admin, inAudit, paths.Audit)
	if s.State == nil || !s.Access.IsManager() {
		add(&resources, s.Manager, inDistribution, paths.Distribution)
		return []menuGroup{{"", top}, {"Tenant Resources", resources}}
	}

	at := s.At()
	add(&inCluster, true, inOverview, at.Overview())
	add(&inCluster, true, inNodes, at.Page("nodes"))
	add(&inCluster, true, inHeatMap, at.Page("heat-map"))
	add(&inCluster, true, inQueues, at.Page("queues"))
	add(&inCluster, s.Cluster.Live(), inJobs, at.Page("jobs"))
	add(&inCluster, true, inUsage, at.Page("usage"))
	add(&inCluster, s.Cluster.Live(), inWaste, at.Waste())
	add(&inCluster, true, inStatement, at.Statement())
	add(&inCluster, admin, inEnforcement, at.Page("enforcement"))
	add(&resources, true, inDistribution, paths.With(paths.Distribution, "cluster", s.Cluster.Name))
	add(&resources, true, inTenants, at.Page("tenants"))
	add(&resources, admin, inPools, at.Page("pools"))
	add(&resources, true, inBudgets, at.Budgets())
	add(&resources, true, inTimePlans, at.Page("time-plans"))
	add(&resources, s.Cluster.Live(), inReplay, at.Replays())
	add(&resources, true, inHistory, at.Page("history"))
	add(&resources, admin, inImport, at.Import())
	return []menuGroup{{"", top}, {"Cluster " + s.Cluster.Name, inCluster}, {"Tenant Resources", resources}}
}

// crumbs is the trail down to a page of the cluster.
func (s Shell) crumbs(more ...Link) []Link {
	if !s.Access.IsManager() {
		return []Link{{string(inMyQueues), paths.MyQueues}}
	}
	return append([]Link{{string(inClusters), paths.Clusters}, {s.Cluster.Name, s.At().Overview()}}, more...)
}

func (s Shell) queuesLink() Link  { return Link{string(inQueues), s.At().Page("queues")} }
func (s Shell) tenantsLink() Link { return Link{string(inTenants), s.At().Page("tenants")} }
func (s Shell) poolsLink() Link   { return Link{string(inPools), s.At().Page("pools")} }
