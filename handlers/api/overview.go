package api

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) overviews() {
	r = r.under("Clusters")
	add(r, operation{
		who: managers, route: "GET " + clusterPath + "/overview", id: "get-overview", summary: "Say what needs attention, and who uses what",
		description: "A tenant admin gets what concerns their own tenants and pools.",
	}, getOverview)
	add(r, operation{
		who: managers, route: "GET " + Prefix + "/overview", id: "get-fleet", summary: "Add up all clusters",
		description: "Those in which the caller manages something: the pools that they see, and the jobs of the queues that they manage.",
	}, getFleet)
}

// Briefing is what a cluster's overview leads with.
type Briefing struct {
	Attention   []Concern  `json:"attention" doc:"One for each kind of trouble, the gravest first."`
	FirstSteps  []Step     `json:"first_steps" doc:"For admins, until the cluster's first queue is enforced."`
	Standings   []Standing `json:"standings" doc:"The 12 queues that use the most, each after its tenants."`
	OtherQueues int        `json:"other_queues" doc:"How many queues the standings leave out."`
}

// ConcernSummary is one kind of trouble.
type ConcernSummary struct {
	Kind    string      `json:"kind" doc:"Such as stuck-jobs or apply-failed. Later versions add kinds."`
	Gravity app.Gravity `json:"gravity" enum:"critical,warning,notice"`
	Summary string      `json:"summary"`
}

// Concern is one kind of trouble, with its gravest cases.
type Concern struct {
	ConcernSummary
	Detail string        `json:"detail,omitempty"`
	Cause  string        `json:"cause,omitempty" doc:"The cluster's own word, for admins."`
	Page   string        `json:"page,omitempty" doc:"The address in the console at which the caller can act on it."`
	Total  int           `json:"total,omitempty" doc:"How many cases there are."`
	Cases  []ConcernCase `json:"cases" doc:"Up to three."`
}

// ConcernCase is a job, a node or another thing that a concern is about.
type ConcernCase struct {
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
	Page string `json:"page,omitempty"`
}

// Step leads towards a cluster's first enforced queue.
type Step struct {
	Text string `json:"text"`
	Page string `json:"page"`
	Done bool   `json:"done"`
}

// Standing is what a tenant or queue uses against its guarantee, over all its pools.
type Standing struct {
	Kind       string          `json:"kind" enum:"tenant,queue"`
	Name       string          `json:"name"`
	Depth      int             `json:"depth" doc:"How many of its tenants are listed."`
	Resource   domain.Resource `json:"resource" doc:"The first that it uses or is guaranteed. GPUs come first."`
	Used       domain.Amount   `json:"used"`
	Guaranteed domain.Amount   `json:"guaranteed"`
}

func summarise(c app.Concern) ConcernSummary { return ConcernSummary{c.Kind, c.Gravity, c.Summary} }

func getOverview(c *call, _ *none) (*reply[Briefing], error) {
	concerns, err := c.App.Attention(c.ctx(), c.Scope)
	if err != nil {
		return nil, err
	}
	standings, others := c.Standings()
	return answer(Briefing{
		Attention: each(concerns, func(c app.Concern) Concern {
			cases := each(c.Cases(), func(c app.Case) ConcernCase { return ConcernCase{c.Label, c.Text, c.Path} })
			return Concern{summarise(c), c.Detail, c.Cause, c.Fix.Path, c.Total, cases}
		}),
		FirstSteps: each(c.FirstSteps(), func(s app.Step) Step { return Step{s.Label, s.Path, s.Done} }),
		Standings: each(standings, func(s app.Standing) Standing {
			return Standing{string(s.Holder.Kind), s.Holder.Name, s.Depth, s.Resource, s.Used, s.Guaranteed}
		}),
		OtherQueues: others,
	}), nil
}

// Fleet adds up clusters. Its used and free are those of the connected ones.
type Fleet struct {
	Totals
	Models   []Model        `json:"models"`
	Jobs     JobTotals      `json:"jobs"`
	Clusters []FleetCluster `json:"clusters"`
}

// FleetCluster is one cluster's part of a Fleet.
type FleetCluster struct {
	Name string `json:"name"`
	Totals
	Jobs      JobTotals        `json:"jobs"`
	Attention []ConcernSummary `json:"attention"`
}

// JobTotals counts jobs.
type JobTotals struct {
	Running int `json:"running"`
	Waiting int `json:"waiting" doc:"For quota or for a node."`
	Stuck   int `json:"stuck"`
}

// showKnownUse takes the use from the part of the nodes that is live.
func showKnownUse(all, live domain.Totals) Totals {
	return Totals{
		Nodes: all.Count, Cards: all.Cards, Installed: showAmounts(all.Installed), Schedulable: showAmounts(all.Schedulable),
		Used: when(live.Count > 0, showAmounts(live.Used)), Free: when(live.Count > 0, showAmounts(live.Free)),
	}
}

func getFleet(c *call, _ *none) (*reply[Fleet], error) {
	fleet, err := c.App.Fleet(c.ctx(), c.Caller)
	if err != nil {
		return nil, err
	}
	return answer(Fleet{
		Totals: showKnownUse(fleet.Totals, fleet.Live.Totals), Jobs: JobTotals(fleet.Jobs),
		Models: each(fleet.Models, func(m domain.ModelTotals) Model {
			live, _ := fleet.Live.Model(m.CardType)
			return Model{CardType(m.CardType), showKnownUse(m.Totals, live.Totals), m.WorkingCards, m.UnhealthyCards}
		}),
		Clusters: each(fleet.Clusters, func(s app.ClusterSummary) FleetCluster {
			return FleetCluster{s.Cluster.Name, showTotals(s.Cluster, s.Totals), JobTotals(s.Jobs), each(s.Concerns, summarise)}
		}),
	}), nil
}
