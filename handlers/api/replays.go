package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/textfile"
)

func (r registry) replays() {
	const path = clusterPath + "/replays"
	r = r.under("Replay")
	add(r, operation{
		who: managers, route: "POST " + path, id: "start-replay", summary: "Replay past jobs, or have a plan suggested", status: http.StatusAccepted, maxBody: MaxUploadBytes,
		description: "It runs in the background, and saves nothing. Give at most one of `proposal`, `plan` and `pool`; without any, the present plan is tried.",
	}, startReplay)
	add(r, operation{who: managers, route: "GET " + path, id: "list-replays", summary: "List your replays"}, listReplays)
	add(r, operation{who: managers, route: "GET " + path + "/{id}", id: "get-replay", summary: "Read a replay's progress and answer"}, getReplay)
	add(r, operation{who: managers, route: "POST " + path + "/{id}/cancel", id: "cancel-replay", summary: "Cancel a replay"}, cancelReplay)
	add(r, operation{
		who: managers, route: "GET " + clusterPath + "/jobs.csv", id: "export-jobs", summary: "Export a period's jobs for `allot replay`", file: "text/csv",
	}, exportJobs)
}

// NewReplay asks for a replay.
type NewReplay struct {
	From     string              `json:"from,omitempty" doc:"The first day, such as 2026-03-01. By default 30 days before the last."`
	To       string              `json:"to,omitempty" doc:"The last day. By default today."`
	Proposal string              `json:"proposal,omitempty" doc:"From the answer to a dry run."`
	Plan     string              `json:"plan,omitempty" doc:"A plan file's text. For admins."`
	Pool     string              `json:"pool,omitempty" doc:"The pool to suggest minimums and weights for."`
	Nodes    []whatif.NodeChange `json:"nodes,omitempty" maxItems:"1000" doc:"How many nodes like a named one to add, or if negative to remove. For admins."`
}

// Replay is a run.
type Replay struct {
	ID int64 `json:"id"`
	whatif.Question
	Asked   time.Time          `json:"asked"`
	State   whatif.State       `json:"state" enum:"waiting,running,done,failed,cancelled"`
	Percent int                `json:"percent"`
	Failure string             `json:"failure,omitempty"`
	Answer  *whatif.Comparison `json:"answer,omitempty" doc:"Once it is done, and not in a list."`
}

func showReplay(run whatif.Run) Replay {
	return Replay{run.ID, run.Question, run.Asked.UTC(), run.State, run.Percent, run.Failure, run.Answer}
}

type startedReplay struct {
	Location string `header:"Location"`
	Body     Replay
}

func startReplay(c *call, in *struct{ Body NewReplay }) (*startedReplay, error) {
	b := in.Body
	request := app.ReplayRequest{From: b.From, To: b.To, Basis: whatif.Present, Proposal: b.Proposal, File: textfile.File{Content: []byte(b.Plan)}, Pool: b.Pool, Nodes: b.Nodes}
	for basis, given := range map[whatif.Basis]string{whatif.Previewed: b.Proposal, whatif.FromFile: b.Plan, whatif.Suggested: b.Pool} {
		if given == "" {
			continue
		}
		if request.Basis != whatif.Present {
			return nil, domain.Problems{{Message: "Give only one of `proposal`, `plan` and `pool`."}}
		}
		request.Basis = basis
	}
	id, err := c.App.StartReplay(c.ctx(), c.Scope, request)
	if err != nil {
		return nil, err
	}
	run, err := c.App.Replay(c.ctx(), c.Scope, id)
	return &startedReplay{Prefix + c.at().Replay(id), showReplay(run)}, err
}

func listReplays(c *call, in *Paging) (*reply[Page[Replay]], error) {
	runs, err := c.App.Replays(c.ctx(), c.Scope)
	if err != nil {
		return nil, err
	}
	return paged(c, *in, runs, showReplay)
}

func getReplay(c *call, _ *none) (*reply[Replay], error) {
	run, err := c.App.Replay(c.ctx(), c.Scope, c.id())
	return answer(showReplay(run)), err
}

func cancelReplay(c *call, in *none) (*reply[Replay], error) {
	if err := c.App.CancelReplay(c.ctx(), c.Scope, c.id()); err != nil {
		return nil, err
	}
	return getReplay(c, in)
}

func exportJobs(c *call, in *struct {
	From string `query:"from" doc:"The first day. By default 30 days before the last."`
	To   string `query:"to" doc:"The last day. By default today."`
},
) (*huma.StreamResponse, error) {
	write, err := c.App.ExportJobs(c.ctx(), c.Scope, in.From, in.To)
	return &huma.StreamResponse{Body: func(request huma.Context) {
		_, w := humachi.Unwrap(request)
		httpd.StreamFile(w, c.Log, c.Cluster.Name+"-jobs.csv", "text/csv; charset=utf-8", write)
	}}, err
}
