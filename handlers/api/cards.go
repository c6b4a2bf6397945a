package api

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/internal/app"
)

func (r registry) cards() {
	const recent = "`past` covers today and the six days before it."
	r = r.under("Idle cards")
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/waste", id: "rank-waste", summary: "Rank the time in which cards were held and did nothing",
		description: "Of the jobs whose records the caller may see. Only admins rank nodes.",
	}, rankWaste)
	add(r, operation{
		who: signedIn, route: "GET " + clusterPath + "/idle-jobs", id: "list-idle-jobs", summary: "List the jobs whose cards are all idle now",
		description: "Those with a notice first, and then those that have been idle longest.",
	}, listIdleJobs)
	add(r, operation{who: signedIn, route: "GET " + queuePath + "/card-use", id: "get-queue-card-use", summary: "Read what a queue's cards do", description: recent}, getQueueCardUse)
	add(r, operation{
		who: managers, route: "GET " + clusterPath + "/nodes/{node}/card-use", id: "get-node-card-use", summary: "Read what a node's cards do",
		description: recent + " Only admins get the hours, which are those of every tenant.",
	}, getNodeCardUse)
}

// CardHours sets use beside allocation, in GPU-hours.
type CardHours struct {
	Held     float64  `json:"held_gpu_hours" doc:"While Allot watched."`
	Unknown  float64  `json:"unknown_gpu_hours" doc:"The part of that which the metrics do not cover."`
	Idle     float64  `json:"idle_gpu_hours"`
	Percent  *float64 `json:"use_percent" doc:"The average reading. Null if there was none."`
	Cost     *string  `json:"idle_cost" doc:"An exact decimal, for the cards alone. Null without prices."`
	Currency string   `json:"currency,omitempty"`
	Unpriced float64  `json:"unpriced_idle_gpu_hours" doc:"What idle_cost leaves out."`
}

func (c *call) showCardHours(w idle.Waste) CardHours {
	percent, known := w.Percent()
	currency := c.Plan.Billed().Currency
	return CardHours{
		Held: showHours(w.Held), Unknown: showHours(w.Unknown()), Idle: showHours(w.Idle), Percent: when(known, &percent), Unpriced: showHours(w.Unpriced),
		Cost: when(currency != "" && w.Priced(), new(w.Cost.StringFixed(currency.Decimals()))), Currency: string(currency),
	}
}

// CardsNow sets use beside allocation, in cards.
type CardsNow struct {
	Held    float64  `json:"held"`
	Unknown float64  `json:"unknown"`
	Idle    float64  `json:"idle"`
	Percent *float64 `json:"use_percent"`
}

func showCardsNow(now idle.Cards) CardsNow {
	cards := func(millionths domain.Amount) float64 { return millionths.In(domain.HeldUnit, 4).InexactFloat64() }
	percent, known := now.Percent()
	return CardsNow{cards(now.Held), cards(now.Unknown()), cards(now.Idle), when(known, &percent)}
}

// CardUse is what some cards do, and have done.
type CardUse struct {
	Now  *CardsNow `json:"now,omitempty" doc:"Absent unless Allot has looked lately."`
	Past CardHours `json:"past"`
}

func (c *call) showCardUse(use app.CardUse) CardUse {
	return CardUse{when(use.Current, new(showCardsNow(use.Now))), c.showCardHours(use.Past)}
}

// IdleState is how long a job has been idle, and what will come of that.
type IdleState struct {
	IdleSince time.Time `json:"idle_since,omitzero" doc:"Set while every card is idle."`
	StopAt    time.Time `json:"stop_at,omitzero" doc:"Set while it has a notice. It is not stopped before then."`
}

func showIdleState(w idle.Watch) (state IdleState) {
	if state.IdleSince = w.Since.UTC(); w.Noticed() {
		state.StopAt = w.Notice.StopAt.UTC()
	}
	return state
}

// JobCardUse has all of a job's time as its past.
type JobCardUse struct {
	CardUse
	IdleState
	Doubt idle.Doubt `json:"unknown_because,omitempty" enum:"no-metrics,partial,shared"`
}

func (c *call) showJobCardUse(use app.CardUse) JobCardUse {
	use.Current = use.Now.Held > 0
	return JobCardUse{c.showCardUse(use), showIdleState(use.Watch), use.Watch.Doubt}
}

func getQueueCardUse(c *call, _ *none) (*reply[CardUse], error) {
	use, err := c.App.QueueCardUse(c.ctx(), c.Scope, c.param("queue"))
	return answer(c.showCardUse(use)), err
}

// NodeCardUse is what a node's cards do, and what the queues' jobs have done with them.
type NodeCardUse struct {
	Cards []NodeCard `json:"cards" doc:"Those with current readings, held or not."`
	Past  CardHours  `json:"past"`
}

// NodeCard is a card or a slice.
type NodeCard struct {
	Index   string  `json:"index"`
	Percent float64 `json:"use_percent"`
	Idle    bool    `json:"idle"`
}

func getNodeCardUse(c *call, _ *none) (*reply[NodeCardUse], error) {
	use, err := c.App.NodeCardUse(c.ctx(), c.Scope, c.param("node"))
	return answer(NodeCardUse{each(use.Cards, func(card idle.CardUse) NodeCard { return NodeCard(card) }), c.showCardHours(use.Past)}), err
}

// IdleJob is one whose cards are all idle.
type IdleJob struct {
	Key   string  `json:"key"`
	Name  string  `json:"name"`
	Queue string  `json:"queue"`
	User  string  `json:"user,omitempty"`
	Cards float64 `json:"cards"`
	IdleState
}

func listIdleJobs(c *call, in *struct {
	Paging
	Queue string `query:"queue"`
},
) (*reply[Page[IdleJob]], error) {
	watches, err := c.App.IdleJobs(c.ctx(), c.Scope, in.Queue, time.Now())
	if err != nil {
		return nil, err
	}
	return paged(c, in.Paging, watches, func(w idle.Watch) IdleJob {
		return IdleJob{w.Job.Key, w.Job.Name, w.Job.Queue, w.User, showCardsNow(w.Cards).Held, showIdleState(w)}
	})
}

// WasteQuery chooses a ranking.
type WasteQuery struct {
	Paging
	By    string `query:"by" enum:"job,queue,user,node" default:"job"`
	Days  int    `query:"days" minimum:"1" maximum:"90" default:"7" doc:"How many days, today included, in the cluster's time zone."`
	Queue string `query:"queue"`
	Rank  string `query:"rank" enum:"hours,cost" default:"hours"`
}

// WasteRow is a job, a queue, a user or a node.
type WasteRow struct {
	Key   string `json:"key" doc:"A job's key, and otherwise the name."`
	Name  string `json:"name"`
	Queue string `json:"queue,omitempty"`
	User  string `json:"user,omitempty"`
	CardHours
}

// WasteRanking has the most wasteful first.
type WasteRanking struct {
	Page[WasteRow]
	Sum CardHours `json:"sum" doc:"Over all pages."`
}

func rankWaste(c *call, in *WasteQuery) (*reply[WasteRanking], error) {
	var sum idle.Waste
	page, err := searched(c, in.Paging, func(offset, limit int) ([]idle.Ranked, int, error) {
		ranking, err := c.App.RankWaste(c.ctx(), c.Scope, idle.Question{
			By: idle.Grouping(in.By), Days: in.Days, Queue: in.Queue, ByCost: in.Rank == "cost", Offset: offset, Limit: limit,
		})
		sum = ranking.Sum
		return ranking.Rows, ranking.Total, err
	}, func(r idle.Ranked) WasteRow {
		return WasteRow{r.Key, r.Name, r.Queue, r.User, c.showCardHours(r.Waste)}
	})
	if err != nil {
		return nil, located(err, inQuery)
	}
	return answer(WasteRanking{page.Body, c.showCardHours(sum)}), nil
}
