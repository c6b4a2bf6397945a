package api

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) fit() {
	add(r.under("Jobs"), operation{
		who: signedIn, route: "GET " + Prefix + "/fit", id: "will-it-fit", summary: "Ask where a job would start",
		description: "It ranks the caller's queues in all clusters, the best first. Nothing is submitted.",
	}, willItFit)
}

// FitQuery is a job of equal replicas that start together.
type FitQuery struct {
	Paging
	Replicas  string `query:"replicas" default:"1"`
	CPU       string `query:"cpu" doc:"For each replica, such as 4 or 500m."`
	Memory    string `query:"memory" doc:"The same, such as 64Gi."`
	GPU       string `query:"gpu" doc:"The same, in whole cards."`
	SharedGPU string `query:"shared_gpu" doc:"Or the memory of a shared card."`
	Resource  string `query:"resource" doc:"One more resource that nodes offer, such as nvidia.com/mig-1g.10gb."`
	Amount    string `query:"amount" doc:"How much of that for each replica; 1 by default."`
	Within    string `query:"within" doc:"A label of a pool's topology, such as a rack's, whose value the replicas must share."`
	Model     string `query:"model" doc:"The GPU model, if it matters."`
	Queues    string `query:"queues" enum:"mine,managed" doc:"By default the caller's own, if they have any."`
}

// Fit is what would become of the job in one queue: in the best of its pools, and in the others.
type Fit struct {
	Cluster string `json:"cluster"`
	Queue   string `json:"queue"`
	Placement
	Headroom   domain.Amount `json:"headroom,omitempty" doc:"The most replicas that would start now, where the job does. The limit is then what one more would meet."`
	Selector   string        `json:"selector,omitempty" doc:"The node selector that the job needs, if it needs one to reach the pool."`
	Annotation string        `json:"annotation,omitempty" doc:"What the job needs in order to stay within one rack or zone."`
	Doubt      string        `json:"doubt,omitempty" doc:"Why the cluster might not do as this says."`
	Nodes      []NodeFit     `json:"nodes" doc:"The best three."`
	Others     []Placement   `json:"others"`
}

// Placement is what would become of the job in one pool.
type Placement struct {
	Pool     string          `json:"pool"`
	Verdict  explain.Verdict `json:"verdict" enum:"now,grows,reclaims,waits,never"`
	Limit    Cause           `json:"limit,omitzero"`
	Borrows  bool            `json:"borrows" doc:"Set if it would pass the queue's guarantee, so that it could be evicted."`
	SubmitTo string          `json:"submit_to,omitempty" doc:"The queue's name in the scheduler, for this pool."`
	Ahead    int             `json:"ahead" doc:"How many jobs wait in the same line."`
}

// NodeFit is a node that is large enough for a replica.
type NodeFit struct {
	Name     string         `json:"name"`
	Replicas domain.Amount  `json:"replicas" doc:"How many it has room for now."`
	Free     domain.Amounts `json:"free"`
	Taints   []string       `json:"taints" doc:"Those that the job must tolerate."`
}

func showPlacement(p explain.Placement) Placement {
	return Placement{p.Pool, p.Verdict, showWait(p.Limit), p.Borrows, p.Route.Queue, p.Route.Ahead}
}

func showFit(a app.FitAnswer) Fit {
	a = a.WithHeadroom()
	return Fit{
		Cluster: a.Scope.Cluster.Name, Queue: a.Queue, Placement: showPlacement(a.Placement), Others: each(a.Others, showPlacement),
		Headroom: a.Headroom, Selector: when(a.NeedsSelector, a.Route.Selector), Annotation: a.Annotation(), Doubt: a.Doubt(),
		Nodes: each(a.Nodes, func(n explain.NodeFit) NodeFit {
			return NodeFit{n.Node.Name, n.Replicas, showAmounts(n.Free), listOf(a.TaintsToTolerate(n))}
		}),
	}
}

func willItFit(c *call, in *FitQuery) (*reply[Page[Fit]], error) {
	fit, err := c.App.Fit(c.ctx(), c.Caller, in.Queues)
	if err != nil {
		return nil, err
	}
	tidy := domain.TidyText
	_, answers, problems := fit.Ask(explain.Question{
		Replicas: tidy(in.Replicas), CPU: tidy(in.CPU), Memory: tidy(in.Memory), GPU: tidy(in.GPU), SharedGPU: tidy(in.SharedGPU),
		Resource: tidy(in.Resource), Amount: tidy(in.Amount), Model: tidy(in.Model), Within: tidy(in.Within),
	})
	if len(problems) > 0 {
		return nil, located(problems, inQuery)
	}
	return paged(c, in.Paging, answers, showFit)
}
