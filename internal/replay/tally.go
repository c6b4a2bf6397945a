package replay

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/whatif"
)

const (
	// steps is into how many parts a period is cut for the pools' use.
	steps = 120
	// namedJobs is how many of a queue's jobs that did not start are named.
	namedJobs = 3
)

// tally adds up one side of a comparison, for the record and for the model alike.
type tally struct {
	// period has no end if the jobs are to run until the last has ended.
	period domain.Interval
	// eras are in order, and the first has no beginning.
	eras     []era
	currency domain.Currency
	queues   map[string]*queueTally
	pools    map[string]whatif.PoolUse
}

// era is a time with one list of prices.
type era struct {
	from   time.Time
	prices domain.PriceList
}

type queueTally struct {
	whatif.QueueFigures
	waits waits
	// hours has what was held, by era.
	hours []map[domain.Billable]float64
}

func newTally(period domain.Interval, priced domain.Plan) *tally {
	billing := priced.Billed()
	t := &tally{period: period, eras: []era{{}}, currency: billing.Currency, queues: map[string]*queueTally{}, pools: map[string]whatif.PoolUse{}}
	for _, date := range billing.Prices.Dates() {
		t.eras = append(t.eras, era{priced.Calendar().Start(date), billing.Prices.On(date)})
	}
	return t
}

func (t *tally) queue(name string) *queueTally {
	if t.queues[name] == nil {
		t.queues[name] = &queueTally{hours: make([]map[domain.Billable]float64, len(t.eras))}
	}
	return t.queues[name]
}

// start counts a job's first start. Only the part of a wait that lies in the period counts.
func (t *tally) start(job *domain.Job, at time.Time) {
	q := t.queue(job.Queue)
	if q.Started++; !at.Before(t.period.From) {
		q.waits.add(at.Sub(domain.Later(job.Submitted, t.period.From)))
	}
}

// giveUp counts a job that never started. Its wait so far counts if that has an end, or a plan that starves a queue would look good.
func (t *tally) giveUp(job *domain.Job, at time.Time) {
	q := t.queue(job.Queue)
	if len(q.Unstarted) < namedJobs {
		q.Unstarted = append(q.Unstarted, job.Name)
	}
	if !at.IsZero() && !job.Paused {
		q.waits.add(at.Sub(domain.Later(job.Submitted, t.period.From)))
	}
}

// hold counts some pods' time on a node. cards is in millionths, by model.
func (t *tally) hold(queue string, placed domain.Placed, cards map[string]domain.Amount, span domain.Interval) {
	if span.From = domain.Later(span.From, t.period.From); !t.period.Until.IsZero() {
		span.Until = domain.Earlier(span.Until, t.period.Until)
	}
	if !span.From.Before(span.Until) {
		return
	}
	q, gpus := t.queue(queue), 0.0
	for _, millionths := range cards {
		gpus += float64(millionths) / float64(domain.HeldUnit)
	}
	q.GPUHours += gpus * span.Until.Sub(span.From).Hours()
	t.chart(placed, gpus, span)

	if len(t.eras) == 1 {
		return
	}
	held := domain.NewHeld(cards, placed.Requests)
	for i := len(t.eras) - 1; i >= 0 && span.From.Before(span.Until); i-- {
		from := domain.Later(span.From, t.eras[i].from)
		if !from.Before(span.Until) {
			continue
		}
		if q.hours[i] == nil {
			q.hours[i] = map[domain.Billable]float64{}
		}
		for billable, millionths := range held {
			q.hours[i][billable] += float64(millionths) / float64(domain.HeldUnit) * span.Until.Sub(from).Hours()
		}
		span.Until = from
	}
}

func (t *tally) chart(placed domain.Placed, gpus float64, span domain.Interval) {
	if t.period.Until.IsZero() {
		return
	}
	use, known := t.pools[placed.Pool]
	if !known {
		use = whatif.PoolUse{GPUs: make([]float64, steps), Cores: make([]float64, steps)}
		t.pools[placed.Pool] = use
	}
	inSteps := func(at time.Time) float64 {
		return steps * at.Sub(t.period.From).Seconds() / t.period.Until.Sub(t.period.From).Seconds()
	}
	from, until := inSteps(span.From), inSteps(span.Until)
	for i := int(from); i < steps && float64(i) < until; i++ {
		part := min(until, float64(i+1)) - max(from, float64(i))
		use.GPUs[i] += part * gpus
		use.Cores[i] += part * float64(placed.Requests[domain.CPU]) / float64(domain.Core)
	}
}

// record counts what really became of a job.
func (t *tally) record(job Job) {
	q, end := t.queue(job.Queue), t.period.Until
	q.Jobs++
	switch placed := job.firstPlaced(); {
	case !placed.IsZero() && placed.Before(end):
		t.start(&job.Job.Job, placed)
	case job.Ended.IsZero():
		t.giveUp(&job.Job.Job, end)
	default:
		t.giveUp(&job.Job.Job, domain.Earlier(job.Ended, end))
	}
	for _, run := range job.Runs {
		if run.Eviction != nil && run.Eviction.Cause != domain.EvictedByHold && t.period.Covers(run.Until) {
			q.Evictions++
		}
		for _, stay := range run.Stays {
			t.hold(job.Queue, stay.Placed, stay.Cards, run.Span(stay, end))
		}
	}
}

func (t *tally) side() whatif.Side {
	side := whatif.Side{Queues: map[string]whatif.QueueFigures{}, Pools: t.pools, Currency: t.currency}
	for name, q := range t.queues {
		figures := q.QueueFigures
		figures.GPUHours, figures.Waits = rounded(q.GPUHours), q.waits.count
		figures.WaitMean, figures.WaitMedian, figures.WaitP95 = q.waits.summary()
		figures.Cost, figures.Unpriced = t.cost(q)
		side.Queues[name] = figures
	}
	for _, use := range t.pools {
		for i := range steps {
			use.GPUs[i], use.Cores[i] = rounded(use.GPUs[i]), rounded(use.Cores[i])
		}
	}
	return side
}

func (t *tally) cost(q *queueTally) (text string, unpriced bool) {
	var cost decimal.Decimal
	var priced bool
	for i, hours := range q.hours {
		for billable, held := range hours {
			price, has := t.eras[i].prices.Of(billable)
			cost, priced, unpriced = cost.Add(price.Decimal().Mul(decimal.NewFromFloat(rounded(held)))), priced || has, unpriced || !has
		}
	}
	if priced || len(t.eras) > 1 && !unpriced { // to hold nothing is free
		text = cost.StringFixed(t.currency.Decimals())
	}
	return text, unpriced
}
