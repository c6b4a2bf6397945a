package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/paths"
)

func (r registry) requests() {
	const path = Prefix + paths.Requests
	r = r.under("Requests")
	add(r, operation{
		who: signedIn, route: "GET " + path, id: "list-requests", summary: "List requests",
		description: "The caller's own, and those that they may decide: the pending ones first, then the latest.",
	}, listRequests)
	add(r, operation{
		who: signedIn, route: "POST " + path, id: "create-request", summary: "Ask for access, more quota or more of a budget", status: http.StatusCreated,
		description: "That is for sub-users. If the same request is pending already, the answer is that one.",
	}, createRequest)
	add(r, operation{who: signedIn, route: "GET " + path + "/{id}", id: "get-request", summary: "Get a request"}, getRequest)
	add(r, operation{who: managers, route: "POST " + path + "/{id}/approve", id: "approve-request", summary: "Approve a request"}, approveRequest)
	add(r, operation{who: managers, route: "POST " + path + "/{id}/decline", id: "decline-request", summary: "Decline a request"}, declineRequest)
	add(r, operation{who: signedIn, route: "POST " + path + "/{id}/withdraw", id: "withdraw-request", summary: "Withdraw one's own request"},
		func(c *call, _ *none) (*reply[RequestCase], error) { return c.decide(c.App.Withdraw, Approving{}) })
	add(r, operation{who: signedIn, route: "POST " + path + "/{id}/end", id: "end-grant", summary: "End a request's grant before its time"},
		func(c *call, _ *none) (*reply[RequestCase], error) { return c.decide(c.App.EndGrant, Approving{}) })
}

// Request is something that a sub-user asks of those who manage a queue.
type Request struct {
	ID      int64                `json:"id"`
	Status  timed.RequestStatus  `json:"status" enum:"pending,approved,ended,declined,withdrawn,lapsed"`
	User    string               `json:"user"`
	Kind    timed.RequestKind    `json:"kind" enum:"access,quota,budget"`
	Cluster string               `json:"cluster"`
	Queue   string               `json:"queue"`
	Pool    string               `json:"pool,omitempty"`
	Extra   Optional[Quantities] `json:"extra,omitzero"`
	BudgetWish
	Until     time.Time `json:"until,omitzero" doc:"When the grant ends. Absent for access without an end."`
	Reason    string    `json:"reason,omitempty"`
	Created   time.Time `json:"created"`
	Lapses    time.Time `json:"lapses,omitzero" doc:"If it is still pending then."`
	Decided   time.Time `json:"decided,omitzero"`
	DecidedBy string    `json:"decided_by,omitempty"`
	Answer    string    `json:"answer,omitempty"`
}

// BudgetWish is what only a request for a budget has.
type BudgetWish struct {
	GPUHours float64 `json:"gpu_hours,omitempty" doc:"For a budget: how many more, until its period ends."`
	Personal bool    `json:"personal,omitempty" doc:"For a budget: set if it is the user's own in the queue."`
	Tenant   string  `json:"tenant,omitempty" doc:"For a tenant's budget, in place of a queue."`
}

// RequestCase is a request with what has come of it.
type RequestCase struct {
	Request
	Decides  bool     `json:"decides" doc:"Set if the caller may approve and decline it."`
	InForce  bool     `json:"in_force" doc:"Set while a grant that has an end is in force."`
	Raises   []Raise  `json:"raises" doc:"What that grant has changed."`
	Refusals []string `json:"refusals,omitempty" doc:"Why the rules refuse to end it, for those who decide."`
}

// Raise is one setting that a grant changes.
type Raise struct {
	Setting
	By domain.Amount `json:"by,omitempty" doc:"Absent for a membership. For a budget, it is in hundredths of a GPU-hour."`
}

func showRequest(r timed.Request) Request {
	extra := domain.Shares{}
	for resource, amount := range r.Extra {
		extra[resource] = domain.Share{Amount: amount}
	}
	return Request{
		ID: r.ID, Status: r.Status, User: r.User, Kind: r.Kind, Cluster: r.Cluster, Queue: r.Queue, Pool: r.Pool,
		Extra: when(len(extra) > 0, showShares(extra)), Until: r.Until.UTC(), Reason: r.Reason, Created: r.Created.UTC(),
		BudgetWish: BudgetWish{showGPUHours(r.Hours), r.Personal, r.Tenant},
		Lapses:     when(r.Status == timed.RequestPending, r.LapsesAt().UTC()), Decided: r.Decided.UTC(), DecidedBy: r.DecidedBy, Answer: r.Answer,
	}
}

func listRequests(c *call, in *struct {
	Paging
	Search string `query:"q" doc:"A part of the user, cluster, queue or reason."`
	Status string `query:"status" enum:"pending,approved,ended,declined,withdrawn,lapsed"`
},
) (*reply[Page[Request]], error) {
	return searched(c, in.Paging, func(offset, limit int) ([]timed.Request, int, error) {
		return c.App.Requests(c.ctx(), timed.RequestSearch{Reader: c.User, Text: in.Search, Status: timed.RequestStatus(in.Status), Offset: offset, Limit: limit})
	}, showRequest)
}

func getRequest(c *call, _ *none) (*reply[RequestCase], error) {
	r, err := c.App.Request(c.ctx(), c.Caller, c.id())
	if err != nil {
		return nil, err
	}
	grant, inForce := r.Overlay.Find(r.Source())
	return answer(RequestCase{
		Request: showRequest(r.Request), Decides: r.Decides, InForce: inForce, Refusals: when(r.Decides, showRefusals(r.Overlay.RefusalsOf(r.Source()))),
		Raises: each(grant.Overrides, func(o timed.Override) Raise { return Raise{showSetting(o.Setting), o.Extra} }),
	}), nil
}

// NewRequest asks for access to a queue, or for more in one.
type NewRequest struct {
	Kind    string `json:"kind" enum:"access,quota,budget"`
	Cluster string `json:"cluster"`
	Queue   string `json:"queue,omitempty"`
	BudgetWish
	Pool    string     `json:"pool,omitempty" doc:"For quota, if the queue has several."`
	Extra   Quantities `json:"extra,omitempty" doc:"For quota: how much more."`
	LastDay string     `json:"last_day,omitempty" doc:"Of the grant, in the cluster's time zone. Quota needs one."`
	Reason  string     `json:"reason,omitempty"`
}

func createRequest(c *call, in *struct{ Body NewRequest }) (*created[Request], error) {
	var problems domain.Problems
	b, tidy := in.Body, domain.TidyText
	r := timed.Request{
		Kind: timed.RequestKind(b.Kind), Cluster: tidy(b.Cluster), Queue: tidy(b.Queue), Reason: tidy(b.Reason), Until: timed.ParseLastDay(tidy(b.LastDay), &problems),
	}
	if r.Kind == timed.RequestQuota {
		extra := map[domain.Resource]string{}
		for resource, quantity := range b.Extra {
			extra[resource] = quantity.text()
		}
		r.Pool, r.Extra = tidy(b.Pool), timed.ParseExtra(extra, &problems)
	} else if b.Pool != "" || len(b.Extra) > 0 {
		problems.Add("kind", "Only a request for `quota` takes `pool` and `extra`.")
	}
	switch {
	case r.Kind == timed.RequestBudget && b.LastDay != "":
		problems.Add("until", "A budget is raised until its period ends, so leave `last_day` out.")
	case r.Kind == timed.RequestBudget:
		r.Hours, r.Personal, r.Tenant = readGPUHours(&problems, b.GPUHours), b.Personal, tidy(b.Tenant)
	case b.BudgetWish != BudgetWish{}:
		problems.Add("kind", "Only a request for a `budget` takes `gpu_hours`, `personal` and `tenant`.")
	}
	r, err := c.App.Ask(c.ctx(), c.Caller, r, problems)
	if err != nil {
		return nil, located(err, func(field string) string { return inBody(strings.Replace(field, "until", "last_day", 1)) })
	}
	return &created[Request]{Prefix + paths.Request(r.ID), showRequest(r)}, nil
}

// Answering is what comes with a decision.
type Answering struct {
	Answer string `json:"answer,omitempty" doc:"A note to the requester."`
}

// Approving is what comes with an approval.
type Approving struct {
	Answering
	Reviewed string `json:"reviewed,omitempty" doc:"The version from a dry run. If the offer is no longer that, the answer is 409."`
}

// Approval is the request as it now stands and, for a dry run, what approving it would do.
type Approval struct {
	DryRun  bool        `json:"dry_run"`
	Request RequestCase `json:"request"`
	Offer   *Offer      `json:"offer,omitempty"`
}

// Offer is what approving a request would do.
type Offer struct {
	Version string `json:"version"`
	Gains   []Gain `json:"gains"`
	Preview
}

// Gain is the most of one resource that the requester can reach, without the grant and with it.
type Gain struct {
	Resource domain.Resource `json:"resource"`
	Before   domain.Amount   `json:"before"`
	After    domain.Amount   `json:"after"`
	Short    []Cause         `json:"short" doc:"Why that is less than was asked for, if it is."`
}

func showOffer(a timed.Approval, reader domain.User) *Offer {
	sees := domain.NewAccess(reader, a.Before.Plan).Sees
	return &Offer{
		Version: a.Offer.Version(), Preview: showPreview(a.Preview(reader)),
		Gains: each(a.Offer.Gains, func(g timed.OfferGain) Gain { return Gain{g.Resource, g.Before, g.After, showReasons(g.Short, sees)} }),
	}
}

// decide makes a decision on the request in the address, and answers with the request as it then stands.
func (c *call) decide(do func(context.Context, timed.Decision) error, with Approving) (*reply[RequestCase], error) {
	note := strings.TrimSpace(with.Answer)
	if err := do(c.ctx(), timed.Decision{Request: c.id(), By: c.User, Answer: note, Version: with.Reviewed}); err != nil {
		return nil, obstacleBut(err, "answer", inBody)
	}
	return getRequest(c, nil)
}

func approveRequest(c *call, in *struct {
	Trial
	Body *Approving
},
) (*reply[Approval], error) {
	approval, approve := Approval{DryRun: in.DryRun}, c.App.Approve
	if in.DryRun {
		approve = func(ctx context.Context, d timed.Decision) error {
			preview, err := c.App.PreviewApproval(ctx, d)
			if err == nil {
				approval.Offer = showOffer(preview, c.User)
			}
			return err
		}
	}
	request, err := c.decide(approve, valueOf(in.Body))
	if err != nil {
		return nil, err
	}
	approval.Request = request.Body
	return answer(approval), nil
}

func declineRequest(c *call, in *struct{ Body *Answering }) (*reply[RequestCase], error) {
	return c.decide(c.App.Decline, Approving{Answering: valueOf(in.Body)})
}
