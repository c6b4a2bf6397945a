package slurm

import (
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// wallMark follows the owner in the description of a QOS whose MaxWall is Allot's.
// After it comes the MaxWall that the site had set there, if any.
const wallMark = "/maxwall/"

func (l *layout) addQOS(name string) {
	k, queue := key{qos: l.names.qos(name)}, l.state.Plan.Queues[name]
	// A QOS's own Grp limits would replace those of the accounts, so it has none.
	s := settings{description: l.names.owner(), priority: strconv.Itoa(queue.Priority), grpTRES: "", grpJobs: "", grpSubmitJobs: ""}
	s.limitRunTime(queue.MaxRunTime, l.target.present[k])
	l.entries = append(l.entries, entry{k, s, domain.QueueHolder(name)})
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
