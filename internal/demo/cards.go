package demo

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/domain/journal"
)

// idleRule is short enough for a job of the present to be stopped.
var idleRule = domain.IdleRule{After: 30 * domain.Second, Grace: domain.Minute}

// forgottenShares has, by habit, the part of its jobs whose owners leave their cards idle. Others have a few such jobs too.
var forgottenShares = map[string]float64{"thesis-run": 0.6, "notebook": 0.6, "llm-sweep": 0.3, "long-context": 0.25, "endpoint": 0.2}

// percentOf is how busy a job keeps its cards, and 0 for one that is forgotten.
func percentOf(job domain.Job) float64 {
	job.ID += " cards" // apart from the luck of its fate
	luck, habit := luckOf(job), job.Name[:max(strings.LastIndex(job.Name, "-"), 0)]
	if luck.Float64() < max(forgottenShares[habit], 0.04) {
		return 0
	}
	return 45 + 50*luck.Float64()
}

// pastCardUse is what the past's jobs did with their cards. A forgotten one worked for the
// first part of its time and, in a queue that stops idle jobs, for nearly all of it.
func pastCardUse(plan domain.Plan, parts []journal.Part) (entries []idle.Entry) {
	for _, part := range parts {
		percent, idleShare := domain.Amount(percentOf(part.Job)), domain.Amount(0)
		if percent == 0 && plan.Queues[part.Job.Queue].StopIdle.IsSet() {
			percent, idleShare = 60, 1
		} else if percent == 0 {
			percent, idleShare = 20, 70
		}
		for _, run := range part.Runs {
			for _, stay := range run.Stays {
				span := run.Span(stay, run.Until)
				for model, held := range stay.Cards {
					use := idle.Cards{Held: held, Measured: held, Busy: held.Scale(percent, 100), Idle: held.Scale(idleShare, 100)}
					entries = append(entries, idle.Entry{
						Job: part.Job, Tenant: part.Tenant, Node: stay.Node, Model: model, At: span.Until, Tally: idle.Over(use, span.Until.Sub(span.From)),
					})
				}
			}
		}
	}
	return entries
}

// meter plays the exporters of a simulated cluster. Only the worker's watch of the cards calls it.
type meter struct {
	// seats has the ID of the job on each whole card of each node, so that a job keeps its cards.
	seats map[string][]string
}

const scrapeInterval = 2 * time.Second

// Meter implements worker.Meter.
func (m *meter) Meter(state *domain.State, past time.Duration) (all []idle.Series) {
	now, onNode := time.Now().UTC(), map[string][]domain.Job{}
	for _, job := range state.Jobs {
		for _, p := range job.Placed {
			for range max(p.Requests[gpu], min(p.Requests[sharedGPU], 1)) {
				onNode[p.Node] = append(onNode[p.Node], *job)
			}
		}
	}
	seats := map[string][]string{}
	for _, node := range state.Inventory.Nodes {
		byCard := make([][]domain.Job, node.GPU.Cards)
		if node.GPU.Sharing.SharesMemory() && len(byCard) > 0 {
			for _, job := range onNode[node.Name] {
				card := luckOf(job).IntN(len(byCard))
				byCard[card] = append(byCard[card], job)
			}
		} else {
			seats[node.Name] = seat(byCard, m.seats[node.Name], onNode[node.Name])
		}
		for card, jobs := range byCard {
			if len(jobs) == 0 {
				all = append(all, readings(node.Name, card, domain.Job{}, 0, now.Add(-2*scrapeInterval), now))
			}
			for _, job := range jobs {
				from := slices.MaxFunc([]time.Time{job.WaitEnded(), now.Add(-past)}, time.Time.Compare)
				all = append(all, readings(node.Name, card, job, percentOf(job), from, now))
			}
		}
	}
	m.seats = seats
	return all
}

// seat gives each of the jobs a card: the one that it had, or else a free one. A job with several is there several times.
func seat(byCard [][]domain.Job, before []string, jobs []domain.Job) []string {
	seats := make([]string, len(byCard))
	for card, id := range before[:min(len(before), len(seats))] {
		if i := slices.IndexFunc(jobs, func(job domain.Job) bool { return job.ID == id }); i >= 0 {
			seats[card], byCard[card] = id, []domain.Job{jobs[i]}
			jobs = slices.Delete(jobs, i, i+1)
		}
	}
	for _, job := range jobs {
		if card := slices.Index(seats, ""); card >= 0 {
			seats[card], byCard[card] = job.ID, []domain.Job{job}
		}
	}
	return seats
}

func readings(node string, card int, job domain.Job, percent float64, from, until time.Time) idle.Series {
	series := idle.Series{Hosts: []string{node}, Card: idle.Card{Index: strconv.Itoa(card)}, Holder: idle.Holder{Job: job.ID}}
	for at := from.Truncate(scrapeInterval); !at.After(until); at = at.Add(scrapeInterval) {
		series.Samples = append(series.Samples, idle.Sample{At: at, Percent: percent * (1 + 0.05*math.Sin(float64(at.Unix())/7+float64(card)))})
	}
	return series
}
