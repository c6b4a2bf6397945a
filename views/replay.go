package views

import (
	"fmt"
	"math"
	"net/url"
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/domain/whatif"
)

// longestProposalLink keeps an address within what proxies pass on. A longer proposal is posted.
const longestProposalLink = 4000

// ReplaysData is the form that starts a replay, and the user's runs.
type ReplaysData struct {
	Fields   url.Values
	Basis    whatif.Basis
	Problems domain.Problems
	// Differences are those of the proposal among the fields.
	Differences []domain.Difference
	Runs        []whatif.Run
}

func (d ReplaysData) field(name, label, hint string) field {
	return newField(d.Problems, name, label, d.Fields.Get(name), hint)
}

func (d ReplaysData) bases(admin bool) (bases []option) {
	if d.Fields.Get("proposal") != "" {
		bases = append(bases, option{string(whatif.Previewed), "The previewed change"})
	}
	bases = append(bases, option{string(whatif.Present), "The plan as it is now"}, option{string(whatif.Suggested), "Suggest minimums and weights for a pool"})
	if admin {
		bases = append(bases, option{string(whatif.FromFile), "A plan file"})
	}
	return bases
}

// ReplayData is a run, with one page of its queues.
type ReplayData struct {
	whatif.Run
	List   Listing
	Queues []string
}

var replayTones = map[whatif.State]tone{whatif.Done: good, whatif.Running: warn, whatif.Failed: bad}

func (s Scope) spanText(span domain.Interval) string {
	return periodText(report.Period{From: span.From.In(s.zone()), To: span.Until.In(s.zone())})
}

func secondsText(seconds float64) string {
	return lengthText(time.Duration(seconds * float64(time.Second)).Round(time.Second))
}

func meanOf(value float64) string { return report.FormatMean(decimal.NewFromFloat(value)) }

// replayFigure is one column of the table of queues.
type replayFigure struct {
	label string
	text  func(whatif.Side, whatif.QueueFigures) string
}

func replayFigures() []replayFigure {
	wait := func(q whatif.QueueFigures, seconds float64) string {
		return either(q.Waits == 0, "—", secondsText(seconds))
	}
	return []replayFigure{
		{"Started", func(_ whatif.Side, q whatif.QueueFigures) string { return number(q.Started) }},
		{"Median wait", func(_ whatif.Side, q whatif.QueueFigures) string { return wait(q, q.WaitMedian) }},
		{"p95 wait", func(_ whatif.Side, q whatif.QueueFigures) string { return wait(q, q.WaitP95) }},
		{"Evictions", func(_ whatif.Side, q whatif.QueueFigures) string { return number(q.Evictions) }},
		{"GPU-hours", func(_ whatif.Side, q whatif.QueueFigures) string { return meanOf(q.GPUHours) }},
		{"Cost", func(side whatif.Side, q whatif.QueueFigures) string {
			cost, err := decimal.NewFromString(q.Cost)
			if err != nil {
				return "No price"
			}
			return either(q.Unpriced, "≥ ", "") + side.Currency.Format(cost)
		}},
	}
}

// missText says by how much the model is off the record.
func missText(model, recorded float64) string {
	if recorded == 0 {
		return ""
	}
	percent := math.Round(1000*(model-recorded)/recorded) / 10
	return either(percent == 0, "(±0%)", fmt.Sprintf("(%+.1f%%)", percent))
}

func unstartedTexts(side whatif.Side, queues []string) (texts []string) {
	for _, name := range queues {
		if q := side.Queues[name]; q.Started < q.Jobs {
			texts = append(texts, q.DescribeUnstarted(name))
		}
	}
	return texts
}

func worstWaitText(w whatif.QueueWait) string {
	return secondsText(w.Seconds) + either(w.Seconds == 0, "", " in queue "+domain.Quote(w.Queue))
}

// suggestedDivision opens the form that divides the pool, with the suggestion typed in.
func suggestedDivision(s Scope, suggestion *whatif.PlanSuggestion) string {
	fields := url.Values{"resource": {string(suggestion.Resource)}}
	for _, setting := range suggestion.Settings {
		fields.Set(setting.Field, setting.After)
	}
	return s.At().Divide(suggestion.Pool) + "?" + fields.Encode()
}

// replayedPools are those in which any side ran something.
func replayedPools(answer *whatif.Comparison) []string {
	return domain.NamesInEither(domain.Union(answer.Recorded.Pools, answer.Was.Pools), answer.Proposed.Pools)
}

// poolChart shows a pool's cards in use or, if no side used any, its cores.
func poolChart(s Scope, answer *whatif.Comparison, pool string) chart {
	uses := []whatif.PoolUse{answer.Recorded.Pools[pool], answer.Was.Pools[pool], answer.Proposed.Pools[pool]}
	steps, hasGPUs := 0, false
	for _, use := range uses {
		steps = max(steps, len(use.GPUs))
		for _, gpus := range use.GPUs {
			hasGPUs = hasGPUs || gpus > 0
		}
	}
	points, index := make([]report.Point, steps), map[time.Time]int{}
	from, width := answer.Period.From.In(s.zone()), answer.Period.Until.Sub(answer.Period.From)/time.Duration(steps)
	for i := range points {
		points[i].From, points[i].To = from.Add(time.Duration(i)*width), from.Add(time.Duration(i+1)*width)
		points[i].Sums.Minutes, index[points[i].From] = max(points[i].Period.Minutes(), 1), i // none is missing
	}
	value := func(use whatif.PoolUse) func(report.Point) decimal.Decimal {
		return func(p report.Point) decimal.Decimal {
			if values := either(hasGPUs, use.GPUs, use.Cores); values != nil {
				return decimal.NewFromFloat(values[index[p.From]])
			}
			return decimal.Zero
		}
	}
	return newChart("use-"+pool, either(hasGPUs, "GPUs", "Cores")+" in use in pool "+pool, points,
		curve{label: "Recorded", class: "used", area: true, value: value(uses[0])},
		curve{label: "As it was", class: "limit", value: value(uses[1])},
		curve{label: "Proposed", class: "guarantee", value: value(uses[2])},
	)
}
