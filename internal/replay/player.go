package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
	"github.com/allot-project/allot/domain/whatif"
	"github.com/allot-project/allot/internal/sim"
)

// A replay without an end stops once no job has ended for maxLull, since those that are left only evict each other.
const maxLull = 10 * 365 * 24 * time.Hour

// nobody submits the jobs of no known user to a queue that tells its users apart.
const nobody = "unknown-user"

// Setup is what jobs are replayed on.
type Setup struct {
	Plan domain.Plan
	// Revisions replace the plan as time passes. They are in order.
	Revisions []Revision
	// Nodes are sorted by name.
	Nodes []domain.Node
	// Period is zero to begin with the first job and go on until the last has ended.
	Period domain.Interval
	// Pace, unless nil, is called often with the model's time. Its error ends the replay.
	Pace func(now time.Time) error
}

// Revision is a plan that came into force. It is loaded when its time comes, since a period can have many.
type Revision struct {
	At   time.Time
	Load func() (domain.Plan, error)
}

// Play replays the jobs.
func Play(setup Setup, jobs Jobs) (whatif.Side, error) {
	p := newPlayer(setup, setup.Plan)
	if err := jobs(p.add); err != nil {
		return whatif.Side{}, err
	}
	return p.finish()
}

// player feeds jobs to one model.
type player struct {
	Setup
	tally *tally
	// cards tells which cards stand behind a request.
	cards *domain.State
	// model is nil until the period begins. present has the jobs that are there by then.
	model   *sim.Model
	present []sim.Job
	// alive has the jobs that are in the figures, by ID, and whether each has started.
	alive map[string]bool
	// withdrawals are in order of time.
	withdrawals []withdrawal
	// guests has the users whom a queue with user policies has to take in, and guestJobs counts the jobs of all who are no members.
	guests    map[string][]string
	guestJobs int
	lastEnd   time.Time
}

type withdrawal struct {
	at time.Time
	id string
}

func newPlayer(setup Setup, priced domain.Plan) *player {
	if setup.Pace == nil {
		setup.Pace = func(time.Time) error { return nil }
	}
	return &player{
		Setup: setup, tally: newTally(setup.Period, priced), alive: map[string]bool{}, guests: map[string][]string{},
		cards: domain.NewState(domain.Cluster{}, setup.Plan, domain.Inventory{Nodes: setup.Nodes}, nil),
	}
}

// covers reports whether a job was there at any time of the period.
func covers(period domain.Interval, job Job) bool {
	return period.Until.IsZero() || job.Submitted.Before(period.Until) && (job.Ended.IsZero() || job.Ended.After(period.From) || !job.Submitted.Before(period.From))
}

func (p *player) add(job Job) error {
	if !covers(p.Period, job) {
		return nil
	}
	wasThere := job.Submitted.Before(p.Period.From)
	if !wasThere {
		if err := p.advance(job.Submitted); err != nil {
			return err
		}
	}
	if !p.count(job) {
		return nil
	}
	p.letIn(&job)
	switch {
	case job.Withdrawn.IsZero():
	case wasThere && !job.Withdrawn.After(p.Period.From): // it has been held since before the period
		job.Paused = true
	default:
		at, _ := slices.BinarySearchFunc(p.withdrawals, job.Withdrawn, func(w withdrawal, at time.Time) int { return w.at.Compare(at) })
		p.withdrawals = slices.Insert(p.withdrawals, at, withdrawal{job.Withdrawn, job.ID})
	}
	if wasThere {
		p.present = append(p.present, p.carryIn(job))
		return nil
	}
	return p.model.Submit(job.Job)
}

// count puts a job into the figures, and reports whether the plan has its queue.
func (p *player) count(job Job) bool {
	planned := p.Plan.Has(domain.QueueHolder(job.Queue))
	if job.Hidden {
		return planned
	}
	q := p.tally.queue(job.Queue)
	if q.Jobs++; !planned {
		q.Unplanned++
		p.tally.giveUp(&job.Job.Job, time.Time{})
		return false
	}
	placed := job.firstPlaced()
	if p.alive[job.ID] = !placed.IsZero() && placed.Before(p.Period.From); p.alive[job.ID] {
		p.tally.start(&job.Job.Job, placed)
	}
	return true
}

// letIn treats whoever submitted a job as a member of its queue. People come and go, and their work still had to run.
func (p *player) letIn(job *Job) {
	queue := p.Plan.Queues[job.Queue]
	if slices.Contains(queue.Namespaces, job.Namespace) {
		return
	}
	if !job.Hidden && (!queue.Accepts(job.Job.Job) || slices.Contains(p.guests[job.Queue], job.User)) {
		p.guestJobs++
	}
	switch {
	case queue.HasMember(job.User):
	case !queue.HasUserPolicies():
		job.User = ""
	default:
		if job.User = cmp.Or(job.User, nobody); !queue.HasMember(job.User) {
			p.guests[job.Queue] = append(p.guests[job.Queue], job.User)
			p.configure(p.Plan)
		}
	}
}

func (p *player) configure(plan domain.Plan) {
	plan.Queues = maps.Clone(plan.Queues)
	for name, guests := range p.guests {
		if queue, planned := plan.Queues[name]; planned {
			queue.Members = domain.SortedSet(slices.Concat(queue.Members, guests))
			plan.Queues[name] = queue
		}
	}
	if p.Plan = plan; p.model != nil {
		p.model.Configure(plan, p.Nodes)
	}
}

// carryIn returns a job as the period finds it. If its nodes are not there, it waits for others with the time that it had left.
func (p *player) carryIn(recorded Job) sim.Job {
	job := recorded.asOf(p.Period.From)
	if !slices.ContainsFunc(job.Placed, func(on domain.Placed) bool {
		_, isThere := p.cards.Inventory.Node(on.Node)
		return !isThere
	}) {
		return job
	}
	if job.Duration != sim.Forever {
		job.Duration = max(job.Duration-p.Period.From.Sub(job.PlacedAt), job.Done)
	}
	job.Started, job.PlacedAt, job.Charged, job.Placed = time.Time{}, time.Time{}, nil, nil
	return job
}

// advance lets all happen that is due until a time.
func (p *player) advance(until time.Time) (err error) {
	if p.model == nil {
		p.model, err = sim.New(sim.Config{Now: cmp.Or(p.Period.From, until), Plan: p.Plan, Nodes: p.Nodes, Jobs: p.present, Report: p.note})
		if p.present = nil; err != nil {
			return err
		}
	}
	for {
		next := until
		if at, due := p.model.Next(); due {
			next = domain.Earlier(next, at)
		}
		if len(p.Revisions) > 0 {
			next = domain.Earlier(next, p.Revisions[0].At)
		}
		if len(p.withdrawals) > 0 {
			next = domain.Earlier(next, p.withdrawals[0].at)
		}
		if err := p.step(next); err != nil || !next.Before(until) {
			return err
		}
	}
}

func (p *player) step(to time.Time) error {
	p.model.Advance(to)
	for ; len(p.withdrawals) > 0 && !p.withdrawals[0].at.After(to); p.withdrawals = p.withdrawals[1:] {
		_ = p.model.Stop(p.withdrawals[0].id) // it may have reached its queue's longest run time
	}
	for ; len(p.Revisions) > 0 && !p.Revisions[0].At.After(to); p.Revisions = p.Revisions[1:] {
		plan, err := p.Revisions[0].Load()
		if err != nil {
			return err
		}
		p.configure(plan)
	}
	return p.Pace(to)
}

func (p *player) note(e sim.Event) {
	switch e.Kind {
	case sim.Submitted, sim.Admitted, sim.Placed:
	case sim.Evicted:
		// Nothing takes time in the model, so a job can start and lose its place in one instant. No real one would have run.
		if _, counts := p.alive[e.Job.ID]; counts && e.At.After(e.Job.Started) {
			p.tally.queue(e.Job.Queue).Evictions++
			p.endRun(&e.Job.Job, e.At)
		}
	default:
		p.lastEnd = e.At
		p.end(&e.Job.Job, e.At)
	}
}

func (p *player) endRun(job *domain.Job, at time.Time) {
	if len(job.Placed) > 0 && !p.alive[job.ID] {
		p.alive[job.ID] = true
		p.tally.start(job, job.PlacedAt)
	}
	for _, placed := range job.Placed {
		p.tally.hold(job.Queue, placed, report.CardsOf(p.cards, placed), domain.Interval{From: job.PlacedAt, Until: at})
	}
}

// end is for a job that leaves, or is left over. at is zero if it would wait for ever.
func (p *player) end(job *domain.Job, at time.Time) {
	if _, counts := p.alive[job.ID]; !counts {
		return
	}
	if p.endRun(job, p.now(at)); !p.alive[job.ID] {
		p.tally.giveUp(job, at)
	}
	delete(p.alive, job.ID)
}

func (p *player) now(at time.Time) time.Time {
	if at.IsZero() {
		return p.model.Now()
	}
	return at
}

func (p *player) finish() (whatif.Side, error) {
	if err := p.runOut(); err != nil {
		return whatif.Side{}, err
	}
	if p.model != nil {
		for _, job := range p.model.Jobs() {
			p.end(&job.Job, p.Period.Until)
		}
	}
	side := p.tally.side()
	if p.guestJobs > 0 {
		side.Notes = append(side.Notes, fmt.Sprintf("The users of %s are not members of their queues in this plan, and were treated as if they were.", domain.Count(p.guestJobs, "job", "jobs")))
	}
	return side, nil
}

func (p *player) runOut() error {
	if !p.Period.Until.IsZero() {
		return p.advance(p.Period.Until)
	}
	if p.model == nil {
		return nil
	}
	p.lastEnd = p.model.Now()
	for at, due := p.model.Next(); due && at.Sub(p.lastEnd) <= maxLull; at, due = p.model.Next() {
		if err := p.step(at); err != nil {
			return err
		}
	}
	return nil
}
