package sim

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kueue"
)

// level is a Cohort or a ClusterQueue, over all pools.
type level struct {
	kueue.Level
	index, height int
	parent        *level
	children      []*level
	// twin is the same member's other ClusterQueue, protected or not. The two share that member's limits.
	twin *level
	// accounts is by pool, and nil where it has no part. preferred has those of Pools.
	accounts, preferred []*account
	// admitted counts the jobs that hold quota, here or below, and vacated the places that they have left under a maximum.
	admitted domain.Amount
	vacated  uint64

	// lines are in the order of their first jobs. Those before tried could not start, as of epoch.
	lines     []*line
	tried     int
	epoch     uint64
	inBacklog bool
	// started counts the admissions of the round.
	started int
}

func (l *level) findTwin() {
	if !l.Protected || l.User == "" {
		return
	}
	for _, other := range l.parent.children {
		if !other.Protected && other.User == l.User && slices.Equal(other.Pools, l.Pools) {
			l.twin, other.twin = other, l
		}
	}
}

// places is how many more jobs the level's own maximum of applications allows.
func (l *level) places() domain.Amount {
	places := l.MaxApplications.Cap(domain.MaxAmount) - l.admitted
	if l.twin != nil {
		places -= l.twin.admitted
	}
	return places
}

func (l *level) hasPlace() bool { return l == nil || l.places() > 0 && l.parent.hasPlace() }

// line is a ClusterQueue's waiting jobs of one shape and priority, in order.
// If the first cannot start, none can, so the work of a round follows the lines and not the jobs.
type line struct {
	home     *level
	shape    *shape
	priority int
	jobs     []*job
	// routes are the pools that the jobs can start in, the most preferred first.
	routes []*route
}

type route struct {
	account *account
	room    *room
	// These are until when Kueue's search for victims rests, and Allot's.
	kueueRests, allotRests time.Time
	// hasQuota is as of the last offer.
	hasQuota bool
	// isFailed is set while it is among the cluster's failed.
	isFailed bool
}

// enqueue puts a waiting job in line, if it can reach a ClusterQueue.
func (c *cluster) enqueue(j *job) {
	i, found := c.layout.Home(&j.Job.Job)
	if !found {
		return
	}
	home := c.levels[i]
	if at := slices.IndexFunc(home.lines, func(l *line) bool { return l.shape == j.shape && l.priority == j.Priority }); at >= 0 {
		j.line = home.lines[at]
	} else {
		j.line = &line{home: home, shape: j.shape, priority: j.Priority, routes: j.shape.routesFrom(home)}
	}
	at, _ := slices.BinarySearchFunc(j.line.jobs, j, inLine)
	j.line.jobs = slices.Insert(j.line.jobs, at, j)
	j.line.count(+1, at == 0)
	if !home.inBacklog {
		home.inBacklog, home.started, c.backlog = true, 0, append(c.backlog, home)
	}
}

func (c *cluster) dequeue(j *job) {
	l := j.line
	if l == nil {
		return
	}
	isFirst := l.jobs[0] == j
	if isFirst {
		l.jobs[0], l.jobs = nil, l.jobs[1:]
	} else {
		at, _ := slices.BinarySearchFunc(l.jobs, j, inLine)
		l.jobs = slices.Delete(l.jobs, at, at+1)
	}
	j.line = nil
	l.count(-1, isFirst)
}

// count notes that a job has joined the line or left it, and moves a line that has another first job.
func (l *line) count(jobs domain.Amount, hasMoved bool) {
	for _, route := range l.routes {
		if a := route.account; route.room.hasNode {
			a.waiting += jobs
			for _, ask := range l.shape.asks {
				a.quotas[ask.resource].asked += jobs * ask.total
			}
			a.touch()
		}
	}
	if !hasMoved {
		return
	}
	home := l.home
	if at := slices.Index(home.lines, l); at >= 0 {
		if home.lines = slices.Delete(home.lines, at, at+1); at < home.tried {
			home.tried--
		}
	}
	if len(l.jobs) > 0 {
		at, _ := slices.BinarySearchFunc(home.lines, l.jobs[0], func(other *line, first *job) int { return inLine(other.jobs[0], first) })
		home.lines, home.tried = slices.Insert(home.lines, at, l), min(home.tried, at)
	}
}

// ahead counts the jobs that wait before the first of a line.
func (l *line) ahead() (jobs int) {
	for _, other := range l.home.lines {
		if other == l {
			break
		}
		before, _ := slices.BinarySearchFunc(other.jobs, l.jobs[0], inLine)
		jobs += before
	}
	return jobs
}
