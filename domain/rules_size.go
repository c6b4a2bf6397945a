package domain

import (
	"encoding/json"
	"fmt"
	"unicode"

	"github.com/dustin/go-humanize"
)

// The most that a plan may hold. A plan file may hold as much, so whatever can be saved can be imported.
const (
	// MaxPlanParts is for its pools, its tenants and its queues, each.
	MaxPlanParts = 10_000
	// MaxPlanValues and MaxPlanBytes are for the JSON in which it is stored, which has more values than its file.
	MaxPlanValues = 500_000
	MaxPlanBytes  = 6 << 20
)

// MaxNodes is how many nodes a node list may have.
const MaxNodes = 20_000

// Measure is how much a plan has of something that is limited.
type Measure struct {
	// What is a plural, such as "queues".
	What        string
	Count, Most int
}

func (m Measure) refusal(subject string) string {
	return fmt.Sprintf("%s at most %s %s; this makes %s.", subject, humanize.Comma(int64(m.Most)), m.What, humanize.Comma(int64(m.Count)))
}

// SchedulerLimits are those past which a scheduler rejects its configuration.
type SchedulerLimits interface {
	// Measure returns the same measures, in the same order, for every plan.
	Measure(cluster Cluster, plan Plan, capacity *Capacity) []Measure
}

// CheckScheduler refuses a plan that the cluster's scheduler would reject as a whole.
func (s *State) CheckScheduler() (problems Problems) {
	scheduler := s.Cluster.Scheduler
	if scheduler.Limits == nil {
		return nil
	}
	for _, m := range scheduler.Limits.Measure(s.Cluster, s.Plan, s.Capacity) {
		if m.Count > m.Most {
			problems.Add("scheduler", "%s Cut the plan down first.", m.refusal(scheduler.Name+" takes"))
		}
	}
	return problems
}

// checkSize refuses only growth, so that a plan which is over a limit can still be edited and cut down.
func (c *checker) checkSize(capacity *Capacity) {
	if !c.isSurelySmall() {
		c.checkGrowth("A plan can have", c.after.measure(), c.before.measure)
	}
	if scheduler := c.state.Cluster.Scheduler; scheduler.Limits != nil {
		before := func() []Measure { return scheduler.Limits.Measure(c.state.Cluster, c.before, c.state.Capacity) }
		c.checkGrowth(scheduler.Name+" takes", scheduler.Limits.Measure(c.state.Cluster, c.after, capacity), before)
	}
	c.blame(Part{})
}

// measuredPlan is a plan that a state, or one that it was made from, once had.
type measuredPlan struct {
	plan     Plan
	measures []Measure
}

// isSurelySmall spares most changes the encoding of the whole plan: that is no larger than one measured earlier, and all that differs from it.
func (c *checker) isSurelySmall() bool {
	if c.state.measured == nil {
		return false
	}
	earlier := c.state.measured.Load()
	if earlier == nil {
		earlier = &measuredPlan{c.before, c.before.measure()}
		c.state.measured.Store(earlier)
	}
	rest := c.after
	rest.Queues = map[string]Queue{}
	for name, queue := range c.after.Queues {
		if !c.after.SameEntry(earlier.plan, QueueHolder(name)) {
			rest.Queues[name] = queue
		}
	}
	if len(rest.Queues) > len(c.after.Queues)/4 { // the next change measures anew
		c.state.measured.Store(nil)
	}
	for i, m := range rest.measure() {
		if m.Count+earlier.measures[i].Count > m.Most {
			return false
		}
	}
	return true
}

func (c *checker) checkGrowth(subject string, after []Measure, before func() []Measure) {
	for i, m := range after {
		if m.Count > m.Most && m.Count > before()[i].Count {
			c.problems.Add("", "%s", m.refusal(subject))
		}
	}
}

func (p Plan) measure() []Measure {
	stored, _ := json.Marshal(p) // strings, numbers and maps of them cannot fail
	return []Measure{
		{"pools", len(p.Pools), MaxPlanParts},
		{"tenants", len(p.Tenants), MaxPlanParts},
		{"queues", len(p.Queues), MaxPlanParts},
		{"names and values", CountValues(stored), MaxPlanValues},
		{"bytes", len(stored), MaxPlanBytes},
	}
}

// CountValues tells from its punctuation alone about how many keys and values a YAML or JSON text has, and so
// what parsing it would cost. It counts too many where the punctuation is part of a value.
func CountValues(text []byte) (n int) {
	// A hyphen or a colon before a letter or digit is part of a word, such as gpu-1 or 12:00.
	inWord := func(i int) bool {
		return i+1 < len(text) && text[i+1] <= unicode.MaxASCII && (unicode.IsLetter(rune(text[i+1])) || unicode.IsDigit(rune(text[i+1])))
	}
	for i, mark := range text {
		switch mark {
		case ',', '[', '{', '#', '\\':
			n++
		case '-':
			if !inWord(i) {
				n++
			}
		case ':', '?':
			if !inWord(i) || i > 0 && text[i-1] == '"' {
				n += 2
			}
		}
	}
	return n
}
