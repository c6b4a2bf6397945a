package idle

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Doubt is why it is not known what a job's cards do.
type Doubt string

// The doubts.
const (
	NoMetrics Doubt = "no-metrics"
	Partial   Doubt = "partial"
	// SharedCard is for a card that is busy, since no exporter says reliably for whom.
	SharedCard Doubt = "shared"
)

// Sentence words the doubt.
func (d Doubt) Sentence() string {
	return map[Doubt]string{
		NoMetrics:  "There are no current metrics of its cards.",
		Partial:    "The metrics do not cover each of its cards all the time.",
		SharedCard: "It shares a card that is busy, and the metrics do not say for whom.",
	}[d]
}

// cardsOf returns the cards of a piece of work, if each is known since from.
func (r *round) cardsOf(work domain.Work, from time.Time) (all []holding, doubt Doubt) {
	complete := true
	for _, part := range work.Parts {
		own, isComplete := r.cardsOfPart(*part)
		all, complete = append(all, own...), complete && isComplete
	}
	switch {
	case len(all) == 0:
		return nil, NoMetrics
	case !complete || slices.ContainsFunc(all, func(h holding) bool { return h.known.From.After(from) }):
		return nil, Partial
	case slices.ContainsFunc(all, func(h holding) bool { return r.isShared(h) && !h.idleSince(from) }):
		return nil, SharedCard
	default:
		return all, ""
	}
}

// cardsOfPart takes only cards on the job's own nodes: another cluster may have a pod of the same name.
func (r *round) cardsOfPart(job domain.Job) (own []holding, complete bool) {
	nodes, seen := map[string]bool{}, map[*card]bool{}
	for _, p := range job.Placed {
		nodes[p.Node] = true
	}
	take := func(held []holding) (found bool) {
		for _, h := range held {
			if nodes[h.node] || nodes[""] {
				if found = true; !seen[h.card] {
					own, seen[h.card] = append(own, h), true
				}
			}
		}
		return found
	}
	complete = true
	for _, pod := range r.Pods[job.ID] {
		complete = take(r.byPod[pod]) && complete
	}
	take(r.byJob[job.ID])
	return own, complete && r.covers(job, own)
}

// covers reports whether the cards are just those that the job holds.
func (r *round) covers(job domain.Job, own []holding) bool {
	var whole domain.Amount
	var shares bool
	for _, p := range job.Placed {
		for resource, amount := range p.Requests {
			switch {
			case amount == 0 || !resource.IsAccelerator():
			case resource == domain.GPU || resource.IsSlice():
				whole = whole.Plus(amount)
			case resource == domain.SharedGPU && r.othersWork(p.Node, own):
				return false // it may be on that card too, under a neighbour's label
			case resource == domain.SharedGPU && r.reportsAll(p.Node) && slices.ContainsFunc(own, func(h holding) bool { return h.node == p.Node }):
				shares = true // its request does not say how many cards it is on, but none of the node's is missing
			default:
				return false
			}
		}
	}
	return domain.Amount(len(own)) == whole || shares && domain.Amount(len(own)) > whole
}

// othersWork reports whether a card of the node that is not among own has worked in this round.
func (r *round) othersWork(node string, own []holding) bool {
	return slices.ContainsFunc(r.byNode[node], func(c *card) bool {
		return !c.idleSince(domain.Later(r.From, r.Now.Add(-Overlap))) && !slices.ContainsFunc(own, func(h holding) bool { return h.card == c })
	})
}

func (r *round) reportsAll(name string) bool {
	node, exists := r.State.Inventory.Node(name)
	return exists && domain.Amount(len(r.byNode[name])) >= node.GPU.Cards
}

// isShared goes by the node too, since an exporter may name only one of a card's holders.
func (r *round) isShared(h holding) bool {
	for other, known := range h.holders {
		if other != h.holder && !known.Until.Before(h.known.From) {
			return true
		}
	}
	node, _ := r.State.Inventory.Node(h.node)
	return node.GPU.Sharing.SharesMemory()
}
