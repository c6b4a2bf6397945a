package sim

import (
	"cmp"
	"container/heap"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// Config is how a model begins.
type Config struct {
	Now  time.Time
	Plan domain.Plan
	// Nodes are never modified. Of their use, only that from Outside counts.
	Nodes []domain.Node
	// Jobs are there already, as Model.Jobs or a real cluster had them. Those that run go on where they are.
	Jobs []Job
	// Recent is the use that came before, in the pools that have a half-life.
	Recent domain.RecentUse
	// Report, unless nil, hears of every event in order. It must not call the model.
	Report func(Event)
}

// Model is one simulated cluster. It is for one goroutine at a time.
type Model struct {
	now       time.Time
	plan      domain.Plan
	inventory []domain.Node
	listener  func(Event)

	jobs    map[string]*job
	endings endings
	// protecting has the queues that have had protected work.
	protecting map[string]bool
	// recent is as of the last rebuild. The pools' tallies carry it on.
	recent domain.RecentUse
	// serial numbers submissions and admissions, and round the times that the model has settled.
	serial, round uint64

	// cluster is built again whenever it is outdated.
	*cluster
	outdated bool
}

// New starts a model, and admits what can start.
func New(config Config) (*Model, error) {
	m := &Model{now: config.Now, listener: config.Report, recent: config.Recent, jobs: map[string]*job{}, protecting: map[string]bool{}}
	jobs := slices.Clone(config.Jobs)
	slices.SortStableFunc(jobs, func(a, b Job) int { return a.Started.Compare(b.Started) })
	for _, given := range jobs {
		j, err := m.add(given)
		if err != nil {
			return nil, err
		}
		if j.admission = j.serial; !j.Admitted() || len(j.Charged) == 0 {
			j.forgetAdmission()
			continue
		}
		if len(j.Placed) > 0 {
			j.PlacedAt = j.WaitEnded()
		}
		m.scheduleEnd(j)
	}
	m.Configure(config.Plan, config.Nodes)
	return m, nil
}

// Now is the model's time.
func (m *Model) Now() time.Time { return m.now }

// Next returns when something next happens by itself, such as a job's end, and false if nothing will.
func (m *Model) Next() (at time.Time, due bool) {
	if due = len(m.endings) > 0; due {
		at = m.endings[0].ends
	}
	for _, p := range m.pools {
		if !p.revisit.IsZero() && (!due || p.revisit.Before(at)) {
			at, due = p.revisit, true
		}
	}
	return at, due
}

// Advance lets all happen that is due until a time. One in the past leaves the time as it is.
func (m *Model) Advance(until time.Time) {
	if until.Before(m.now) {
		until = m.now
	}
	for at, due := m.nextOrStep(); due && !at.After(until); at, due = m.nextOrStep() {
		m.now = at
		for len(m.endings) > 0 && m.endings[0].ends.Equal(at) {
			m.remove(m.endings[0], m.endings[0].ending)
		}
		for _, p := range m.pools {
			if p.revisit.Equal(at) {
				p.revisit = time.Time{}
				p.epoch++
			}
		}
		m.settle()
	}
	m.now = until
}

// Configure replaces the plan and the nodes, neither of which may be modified afterwards.
// It evicts the jobs whose nodes have left, and others only as the new shares call for.
func (m *Model) Configure(plan domain.Plan, nodes []domain.Node) {
	m.plan, m.outdated = plan, true
	m.inventory = slices.SortedFunc(slices.Values(nodes), func(a, b domain.Node) int { return cmp.Compare(a.Name, b.Name) })
	m.settle()
}

// Submit adds a job that waits. One that can never start, or whose queue does not have it, waits for ever.
// It gets its queue's MaxRunTime, unless it has a shorter one.
func (m *Model) Submit(given Job) error {
	j, err := m.add(given)
	if err != nil {
		return err
	}
	j.forgetAdmission()
	j.MaxRunTime = j.MaxRunTime.Within(m.plan.Queues[j.Queue].MaxRunTime)
	m.report(Event{Kind: Submitted, Job: &j.Job})
	j.shape = m.shapeOf(j)
	m.enqueue(j)
	m.settle()
	return nil
}

func (m *Model) add(given Job) (*job, error) {
	if err := given.complete(m.now); err != nil {
		return nil, err
	}
	if m.jobs[given.ID] != nil {
		return nil, fmt.Errorf("there is already a job %s", given.ID)
	}
	m.serial++
	j := &job{Job: given, serial: m.serial}
	m.jobs[j.ID] = j
	if j.Protected && !m.protecting[j.Queue] {
		m.protecting[j.Queue], m.outdated = true, true
	}
	return j, nil
}

// Stop ends a job, whether it runs or waits.
func (m *Model) Stop(id string) error {
	return m.change(id, func(j *job) { m.remove(j, Stopped) })
}

// Hold keeps a job from starting until it is released. One that runs is evicted.
func (m *Model) Hold(id string) error {
	return m.change(id, func(j *job) {
		if j.Paused = true; j.Admitted() {
			m.evict(j, domain.EvictedByHold, nil)
		}
		m.dequeue(j)
	})
}

// Release gives a held job its former place in line.
func (m *Model) Release(id string) error {
	return m.change(id, func(j *job) {
		if j.Paused = false; !j.Admitted() && j.line == nil {
			m.enqueue(j)
		}
	})
}

// SetPriority changes a job's place in line or, if it runs, among the victims of an eviction.
func (m *Model) SetPriority(id string, priority int) error {
	return m.change(id, func(j *job) {
		if j.Admitted() {
			j.account.strike(j)
			j.Priority = priority
			j.account.list(j)
			j.account.pool.epoch++
			return
		}
		m.dequeue(j)
		j.Priority = priority
		m.enqueue(j)
	})
}

func (m *Model) change(id string, do func(*job)) error {
	j := m.jobs[id]
	if j == nil {
		return domain.NotFound("job", id)
	}
	do(j)
	m.settle()
	return nil
}

// Job finds a job that has not ended.
func (m *Model) Job(id string) (Job, bool) {
	if j := m.jobs[id]; j != nil {
		return j.Job, true
	}
	return Job{}, false
}

// Jobs returns those that have not ended, sorted by ID.
func (m *Model) Jobs() []Job {
	jobs := make([]Job, 0, len(m.jobs))
	for _, id := range domain.SortedNames(m.jobs) {
		jobs = append(jobs, m.jobs[id].Job)
	}
	return jobs
}

// Nodes returns the nodes, sorted by name, with what the jobs use of them.
func (m *Model) Nodes() []domain.Node {
	nodes, byName := slices.Clone(m.inventory), make(map[string]*domain.Node, len(m.inventory))
	for i := range nodes {
		nodes[i].Used, nodes[i].Pods, byName[nodes[i].Name] = maps.Clone(nodes[i].Outside), 0, &nodes[i]
	}
	for _, j := range m.jobs {
		for _, placed := range j.Placed {
			if node := byName[placed.Node]; node != nil {
				if node.Pods += placed.Pods; node.Used == nil {
					node.Used = domain.Amounts{}
				}
				node.Used.Add(placed.Requests)
			}
		}
	}
	return nodes
}

func (m *Model) report(e Event) {
	if m.listener != nil {
		e.At = m.now
		m.listener(e)
	}
}

// scheduleEnd is for a job that has got quota or nodes. Kueue counts its time from the first.
func (m *Model) scheduleEnd(j *job) {
	if j.due > 0 {
		heap.Remove(&m.endings, j.due-1)
	}
	j.ends = time.Time{}
	if j.Duration != Forever && len(j.Placed) > 0 {
		j.ends, j.ending = j.PlacedAt.Add(j.Duration-j.Done), Finished
	}
	if limit := j.Started.Add(j.MaxRunTime.Std() - j.RanBefore); j.MaxRunTime > 0 && (j.ends.IsZero() || limit.Before(j.ends)) {
		j.ends, j.ending = limit, TimedOut
	}
	if j.ends.IsZero() {
		return
	}
	if j.ends.Before(m.now) {
		j.ends = m.now
	}
	heap.Push(&m.endings, j)
}
