package demo

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/journal"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/simulated"
	"github.com/allot-project/allot/internal/sim"
)

// pastLength is how far back the demo's made-up past goes.
const pastLength = 35 * report.Day

// past is what the model makes of the demo's habits, under one plan. Two that end on the same day agree as far as both go.
type past struct {
	state  *domain.State
	habits []habit
	model  *sim.Model
	// arrivals are those yet to come, in order.
	arrivals []domain.Job
	// parts has each job's record by its ID, and unexplained since when a job waits whose record does not say why.
	parts       map[string]*journal.Part
	unexplained map[string]time.Time
}

func newPast(state *domain.State, now time.Time) (p *past, err error) {
	p = &past{
		state: state, habits: domain.Keep(habits(), func(h habit) bool { return h.suits(state) }),
		parts: map[string]*journal.Part{}, unexplained: map[string]time.Time{},
	}
	began := now.UTC().Add(-pastLength).Truncate(report.Day)
	for i, h := range p.habits {
		p.arrivals = append(p.arrivals, h.arrivals(began, now, rand.New(rand.NewPCG(uint64(i), 0)))...)
	}
	slices.SortStableFunc(p.arrivals, func(a, b domain.Job) int { return a.Submitted.Compare(b.Submitted) })
	p.model, err = sim.New(sim.Config{Now: began, Plan: state.Plan, Nodes: state.Inventory.Nodes, Report: p.note})
	return p, err
}

// arrivals draws the habit's jobs hour by hour. Their number is steady enough for every month to show the same faults of the plan.
func (h habit) arrivals(from, until time.Time, random *rand.Rand) (jobs []domain.Job) {
	due := 0.0
	for hour := from; hour.Before(until); hour = hour.Add(time.Hour) {
		rate := h.perDay / 24 * (1 + 0.8*math.Cos(float64(hour.Hour()-h.peakHour)*math.Pi/12))
		if day := hour.Weekday(); h.restsAtWeekends && (day == time.Saturday || day == time.Sunday) {
			rate /= 5
		}
		for due += 2 * rate * random.Float64(); due >= 1; due-- {
			jobs = append(jobs, h.job(hour.Add(time.Duration(random.IntN(3600))*time.Second), random))
		}
	}
	return jobs
}

// Fate gives a job between a quarter of its habit's hours and nearly twice as many.
func (p *past) Fate(job domain.Job) simulated.Fate {
	h := p.habits[slices.IndexFunc(p.habits, func(h habit) bool { return strings.HasPrefix(job.Name, h.name+"-") })]
	luck := luckOf(job)
	fate := simulated.Fate{Failure: failureOf(luck), Resumes: true}
	if fate.Duration = time.Duration(h.hours*3600*(0.25+1.7*luck.Float64())) * time.Second; fate.Failure != "" {
		fate.Duration /= 5
	}
	return fate
}

func (p *past) note(e sim.Event) {
	id := e.Job.ID
	switch e.Kind {
	case sim.Submitted:
		p.parts[id], p.unexplained[id] = &journal.Part{}, e.At
		p.parts[id].See(p.state, e.Job.Job, journal.Moment{Since: e.At, Now: e.At})
	case sim.Evicted:
		p.unexplained[id] = e.At
	default:
		delete(p.unexplained, id)
	}
	if exit, isOne := simulated.ExitOf(e, p); isOne {
		p.parts[id].Leave(p.state, exit)
	}
}

// runUntil submits the jobs that are due. after, unless nil, is called once each has had its effect.
func (p *past) runUntil(until time.Time, after func()) (err error) {
	for ; len(p.arrivals) > 0 && !p.arrivals[0].Submitted.After(until); p.arrivals = p.arrivals[1:] {
		job := p.arrivals[0]
		fate := p.Fate(job)
		p.model.Advance(job.Submitted)
		if err = errors.Join(err, p.model.Submit(sim.Job{Job: job, Duration: fate.Duration, Resumes: fate.Resumes})); after != nil {
			after()
		}
	}
	p.model.Advance(until)
	return err
}

func (p *past) jobs() (jobs []domain.Job) {
	for _, job := range p.model.Jobs() {
		jobs = append(jobs, job.Job)
	}
	return jobs
}

// explainWaits notes why jobs wait, as the worker would.
func (p *past) explainWaits() {
	if len(p.unexplained) == 0 {
		return
	}
	state := domain.NewState(p.state.Cluster, p.state.Plan, domain.Inventory{Nodes: p.model.Nodes()}, p.jobs()).WithRecent(p.model.Recent())
	for id, since := range p.unexplained {
		job, _ := p.model.Job(id)
		if wait, hasCause := journal.WaitOf(state, job.Job, kueue.Dialect{}.Forecast(state), since); hasCause {
			p.parts[id].Wait(wait)
		}
	}
	clear(p.unexplained)
}

// pastUsage samples the past as a worker would, but at the grain at which each time is kept. It has one gap, as if Allot had been down.
func pastUsage(state *domain.State, now time.Time) (samples []report.Sample, err error) {
	p, err := newPast(state, now)
	if err != nil {
		return nil, err
	}
	gapFrom := now.Add(-5 * report.Day).Truncate(report.Day).Add(4 * time.Hour)
	gapTo := gapFrom.Add(16 * time.Hour)
	for at := p.model.Now(); at.Before(now) && err == nil; {
		bucket := report.Bucket{Start: at, Step: report.Grain(at, now)}
		if err = p.runUntil(at, nil); at.Before(gapFrom) || !at.Before(gapTo) {
			samples = append(samples, report.NewSample(state.WithJobs(p.jobs()), bucket))
		}
		at = bucket.End()
	}
	return samples, err
}

// pastJobs returns the records of the past's jobs, and those of the jobs that have not ended.
func pastJobs(state *domain.State, now time.Time) (parts []journal.Part, lasting []domain.Job, err error) {
	p, err := newPast(state, now)
	if err == nil {
		err = p.runUntil(now.UTC(), p.explainWaits)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, id := range domain.SortedNames(p.parts) {
		parts = append(parts, *p.parts[id])
	}
	return parts, p.jobs(), nil
}
