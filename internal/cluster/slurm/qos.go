package slurm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// wallMark follows the owner in the description of a QOS whose MaxWall is Allot's.
// After it comes the MaxWall that the site had set there, if any.
const wallMark = "/maxwall/"

// siteLimits are those that Allot leaves to the site on a queue's own QOS, MaxWall aside.
var siteLimits = []string{
	minTRES, maxAccountTRES, "GrpTRESMins", "GrpTRESRunMins", "GrpWall", "MaxTRES", "MaxTRESPerNode", "MaxTRESMins",
	"MaxTRESPU", "MaxJobsPU", "MaxSubmitPU", "MaxJobsPA", "MaxSubmitPA",
}

// memberQOS is the QOS that a queue's members can name in a pool, and that of a job which names none.
type memberQOS struct {
	names    []string
	standard string
}

// addAllQOS adds each QOS after those that it preempts.
func (l *layout) addAllQOS() {
	var allotments []*domain.Allotment
	for _, name := range domain.SortedNames(l.state.Plan.Queues) {
		l.entries = append(l.entries, entry{key{qos: l.names.qos(name)}, l.ownQOS(name), domain.QueueHolder(name)})
		l.topPriority = max(l.topPriority, l.target.order.slurmPriority(l.state.Plan.Queues[name].Priority))
		for _, a := range l.state.Capacity.AllotmentsOf(domain.QueueHolder(name)) {
			allotments, l.qos[a] = append(allotments, a), &memberQOS{[]string{l.names.qos(name)}, l.names.qos(name)}
		}
	}
	for _, a := range allotments {
		l.addSliceQOS(a)
	}
	for _, a := range allotments {
		l.addProtectedQOS(a)
	}
}

// ownQOS returns the settings of the QOS that a queue has in every pool.
func (l *layout) ownQOS(name string) settings {
	queue := l.state.Plan.Queues[name]
	// A QOS's own Grp limits would replace those of the accounts, so it has none.
	s := settings{description: l.names.owner(), priority: strconv.Itoa(l.target.order.slurmPriority(queue.Priority)), grpTRES: "", grpJobs: "", grpSubmitJobs: ""}
	s.limitRunTime(queue.MaxRunTime, l.target.present[key{qos: l.names.qos(name)}])
	return s
}

// addExtraQOS gives a queue's members a QOS that differs from its own in some settings.
// It reports false if that would be a way around a limit of the site's.
func (l *layout) addExtraQOS(a *domain.Allotment, name string, differences settings) bool {
	own := key{qos: l.names.qos(a.Holder.Name)}
	present := l.target.present[own]
	if i := slices.IndexFunc(siteLimits, func(option string) bool { return present[option] != "" }); i >= 0 {
		l.warn("%s has a `%s` that was set outside Allot. Jobs could pass it through the QOS `%s`, so the queue does not get that.", own, siteLimits[i], name)
		return false
	}
	s := l.ownQOS(a.Holder.Name)
	s[description], s[maxWall] = l.names.owner(), domain.Union(present, s)[maxWall]
	maps.Copy(s, differences)
	l.entries = append(l.entries, entry{key{qos: name}, s, a.Holder})
	l.qos[a].names = domain.SortedSet(append(l.qos[a].names, name))
	return true
}

// limitRunTime leaves MaxWall to the site until a queue has a max run time, and gives it back afterwards.
// One command writes the limit and its mark, so neither is ever there alone.
func (s settings) limitRunTime(limit domain.Duration, present settings) {
	_, sites, marked := strings.Cut(present[description], wallMark)
	if !marked {
		sites = present[maxWall]
	}
	switch sites = formatWall(parseWall(sites)); {
	case limit > 0:
		s[maxWall], s[description] = formatWall(limit), s[description]+wallMark+sites
	case marked:
		s[maxWall] = sites
	}
}

// runTimeOf returns the max run time that Allot wrote into a QOS.
func runTimeOf(qos settings) domain.Duration {
	if !strings.Contains(qos[description], wallMark) {
		return 0
	}
	return min(parseWall(qos[maxWall]), domain.MaxDuration)
}
