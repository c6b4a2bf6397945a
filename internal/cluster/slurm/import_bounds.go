package slurm

import (
	"cmp"
	"maps"
	"strings"

	"github.com/allot-project/allot/domain"
)

// bounds has limits of an association or a QOS in Slurm's own units: each TRES by its name, and the two counts of jobs.
type bounds map[string]domain.Amount

// No TRES can have these names.
const (
	runningJobs   = "running jobs"
	submittedJobs = "submitted jobs"
)

// boundOptions names the options of one scope: that for TRES, if it has one, and those for running and submitted jobs.
type boundOptions struct{ tres, running, submitted string }

var (
	groupBounds      = boundOptions{grpTRES, grpJobs, grpSubmitJobs}
	eachUserBounds   = boundOptions{"", "MaxJobs", "MaxSubmitJobs"}
	perUserBounds    = boundOptions{"MaxTRESPerUser", "MaxJobsPerUser", "MaxSubmitJobsPerUser"}
	perAccountBounds = boundOptions{"MaxTRESPerAccount", "MaxJobsPerAccount", "MaxSubmitJobsPerAccount"}
)

// takeBounds reads the limits of one scope, and lists as lost those that a plan cannot hold.
func (im *importer) takeBounds(s *statement, options boundOptions) (bounds, error) {
	t, err := parseTRES(s.take(options.tres))
	if err != nil {
		return nil, s.errorf("`%s` %v.", options.tres, err)
	}
	b := bounds(t)
	for name, n := range b {
		if _, _, known := resourceOf(name, im.shard); !known && !(bounds{name: n}).stopped() {
			im.lose(s, "Allot does not count `%.60s`, so its limit of %d in `%s` is left out.", name, n, options.tres)
		}
	}
	running, runningErr := takeNumber(s, options.running)
	submitted, submittedErr := takeNumber(s, options.submitted)
	for name, jobs := range map[string]domain.Limit{runningJobs: running, submittedJobs: submitted} {
		if n, limited := jobs.Get(); limited {
			b[name] = n
		}
	}
	if n := b[submittedJobs]; n > 0 {
		im.lose(s, "A plan does not limit the jobs that wait, so `%s=%d` is left out.", options.submitted, n)
	}
	return b, cmp.Or(runningErr, submittedErr)
}

// within returns the lower of each limit.
func (b bounds) within(other bounds) bounds {
	both := b.before(other)
	for name, n := range other {
		both[name] = min(both[name], n)
	}
	return both
}

// before returns each limit of the first that has it, which is how Slurm chooses among a QOS and associations.
func (b bounds) before(other bounds) bounds {
	both := bounds{}
	maps.Copy(both, other)
	maps.Copy(both, b)
	return both
}

// without leaves out the limits that the other has.
func (b bounds) without(other bounds) bounds {
	rest := maps.Clone(b)
	maps.DeleteFunc(rest, func(name string, _ domain.Amount) bool { return other.has(name) })
	return rest
}

// alsoIn keeps the limits that the other has too.
func (b bounds) alsoIn(other bounds) bounds { return b.without(b.without(other)) }

// capped lowers each limit to the other's, and adds none.
func (b bounds) capped(other bounds) bounds { return b.within(other.alsoIn(b)) }

func (b bounds) has(name string) bool { _, has := b[name]; return has }

func (b bounds) forbids(name string) bool { return b.has(name) && b[name] == 0 }

// stopped reports a limit of 0 on what every job needs. Allot says that in other ways than by a limit.
func (b bounds) stopped() bool {
	return b.forbids(runningJobs) || b.forbids(tresCPU) || b.forbids(tresMemory) || b.forbids("node")
}

// closed reports whether no job can be submitted.
func (b bounds) closed() bool { return b.forbids(submittedJobs) }

// bars reports whether no new job can run.
func (b bounds) bars() bool { return b.stopped() || b.closed() }

// split returns the limits that a plan has as limits, and those that it has as a queue's state.
func (b bounds) split() (limiting, barring bounds) {
	barring = maps.Clone(b)
	maps.DeleteFunc(barring, func(name string, n domain.Amount) bool { return !(bounds{name: n}).bars() })
	return b.without(barring), barring
}

// jobs returns the limit on running jobs, unless that stops them all.
func (b bounds) jobs() domain.Limit {
	if b[runningJobs] == 0 {
		return domain.Limit{}
	}
	return domain.LimitOf(min(b[runningJobs], domain.MaxApplications))
}

// limits returns those on Allot's resources, but for any that stop all jobs.
func (b bounds) limits(shard domain.Amount) domain.Limits {
	limits := domain.Limits{}
	for name, n := range b {
		if r, unit, known := resourceOf(name, shard); known && !(bounds{name: n}).stopped() {
			limits[r] = domain.LimitOf(limits[r].Cap(min(n.Times(unit), domain.MaxAmount)))
		}
	}
	return limits
}

func takeNumber(s *statement, option string) (domain.Limit, error) {
	text := s.take(option)
	if text == "" || text == unlimited {
		return domain.Limit{}, nil
	}
	n, ok := parseCount(text, false)
	if !ok || strings.Contains(text, ".") {
		return domain.Limit{}, s.errorf("`%s` must be a whole number, not `%.30s`.", option, text)
	}
	return domain.LimitOf(n), nil
}
