package idle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// Round is one look at a cluster's cards.
type Round struct {
	State *domain.State
	// Pods has the CardPods of each job, by its ID.
	Pods map[string][]string
	// Series reaches back to Overlap before From. It is empty if the metrics could not be read.
	Series []Series
	// From is the time of the previous round. It is zero after any time in which Allot did not watch.
	From, Now time.Time
	// Obstacle says why the scheduler cannot stop some work, if it cannot.
	Obstacle func(domain.Work) string
}

// Findings are what comes of a round.
type Findings struct {
	// Watches is by WatchKey, and replaces all earlier ones. So does Nodes.
	Watches map[string]Watch
	Nodes   map[string][]CardUse
	Entries []Entry
	News    []News
	Coverage
}

// Coverage says how much of the cluster the metrics tell of.
type Coverage struct {
	// Cards counts those with current readings, Stale those with others, and Foreign those on no node of the cluster.
	Cards   int `json:"cards"`
	Stale   int `json:"stale"`
	Foreign int `json:"foreign"`
	// Jobs counts those that hold cards, and Matched those of them whose cards were all found.
	Jobs    int `json:"jobs"`
	Matched int `json:"matched"`
}

type round struct {
	Round
	survey
	found Findings
}

// Judge carries the previous round's watches on.
func (in Round) Judge(before map[string]Watch) Findings {
	from := cmp.Or(in.From, in.Now)
	r := &round{Round: in, survey: newSurvey(in.State.Inventory, in.Series, from, in.Now)}
	r.found = Findings{Watches: map[string]Watch{}, Nodes: r.nodes(from), Coverage: Coverage{Stale: r.stale, Foreign: r.foreign}}
	for _, cards := range r.byNode {
		r.found.Cards += len(cards)
	}
	for _, queue := range domain.SortedNames(in.State.Plan.Queues) {
		for _, work := range in.State.Uses.Work(queue) {
			if !work.Requests.HasAccelerator() {
				continue
			}
			key := WatchKey(work)
			watch := r.watch(work, before[key], domain.Later(from, work.WaitEnded()))
			if r.notify(work, before[key], &watch); watch.Cards.Held > 0 {
				r.found.Watches[key] = watch
			}
		}
	}
	return r.found
}

func (r *round) watch(work domain.Work, was Watch, from time.Time) Watch {
	cards, doubt := r.cardsOf(work, from)
	w := Watch{Job: work.Ref(), User: work.User, Namespace: work.Namespace, Doubt: doubt, Cards: r.enter(work, cards, from)}
	if w.Cards.Held == 0 {
		return w
	}
	if r.found.Jobs++; doubt == "" || doubt == SharedCard {
		r.found.Matched++
	}
	if doubt != "" || slices.ContainsFunc(cards, func(h holding) bool { return !h.idleSince(from) }) {
		return w
	}
	w.Since, w.Run = r.Now, r.runOf(work, cards)
	w.Through = slices.MinFunc(cards, func(a, b holding) int { return a.known.Until.Compare(b.known.Until) }).known.Until
	breaks := func(h holding) bool { return h.known.From.After(was.Through) || !h.idleSince(was.Since) }
	if !r.From.IsZero() && w.Run == was.Run && !slices.ContainsFunc(cards, breaks) {
		w.Since = was.Since
	}
	return w
}

// enter adds the time since from to the findings, node by node, and returns the use of all the work's cards.
func (r *round) enter(work domain.Work, cards []holding, from time.Time) (total Cards) {
	byNode := map[string][]holding{}
	for _, h := range cards {
		byNode[h.node] = append(byNode[h.node], h)
	}
	for _, p := range work.Placed {
		here := byNode[p.Node]
		if len(here) == 0 { // the scheduler does not say which of its nodes have the cards
			here = cards
		}
		for model, held := range report.CardsOf(r.State, p) {
			use := useOf(held, here, from)
			if total = total.Plus(use); r.Now.After(from) {
				tenant := r.State.Plan.PathOf(domain.QueueHolder(work.Queue))
				r.found.Entries = append(r.found.Entries, Entry{*work.Job, tenant, p.Node, model, r.Now, Over(use, r.Now.Sub(from))})
			}
		}
	}
	return total
}

func (r *round) runOf(work domain.Work, cards []holding) string {
	var facts []string
	for _, part := range work.Parts {
		facts = append(facts, fmt.Sprint(part.Key(), part.Started.Unix(), part.RunningPods, r.Pods[part.ID]))
	}
	for _, c := range cards {
		facts = append(facts, fmt.Sprint(c.node, c.Card))
	}
	return domain.Fingerprint(domain.SortedSet(facts))
}

// notify gives, keeps or cancels the notice of a new watch.
func (r *round) notify(work domain.Work, was Watch, w *Watch) {
	rule, goesOn := r.State.Plan.Queues[work.Queue].StopIdle, !w.Since.IsZero() && w.Since.Equal(was.Since)
	if was.Notice != nil && was.Notice.Stopped {
		if goesOn {
			w.Notice = was.Notice
		}
		return
	}
	var reprieve string
	switch {
	case w.Cards.Held == 0:
		reprieve = "It no longer holds cards."
	case w.Doubt != "":
		reprieve = w.Doubt.Sentence()
	case w.Since.IsZero():
		reprieve = "It uses its cards again."
	case !goesOn:
		reprieve = "Allot cannot tell that it was idle all the time, and counts anew."
	case w.Through.Sub(w.Since) < rule.After.Std():
		reprieve = "Its queue now lets jobs be idle for longer."
	default:
		if reprieve = Spares(r.State, work); reprieve == "" {
			reprieve = r.Obstacle(work)
		}
	}
	switch {
	case reprieve == "" && was.Notice == nil:
		w.Notice = &Notice{At: r.Now, StopAt: r.Now.Add(rule.Grace.Std())}
		r.found.News = append(r.found.News, noticeNews(work, *w, rule))
	case reprieve == "":
		w.Notice = &Notice{At: was.Notice.At, StopAt: was.stopAt(rule), Failed: was.Notice.Failed}
	case was.Notice != nil:
		r.found.News = append(r.found.News, cancelNews(work, was, reprieve, r.Now))
	}
}
