package domain

// IdleRule has Allot stop a queue's jobs whose cards do nothing. The zero value stops none.
type IdleRule struct {
	// After is how long every card of a job must have been idle for a notice, and Grace how much longer for the stop.
	After Duration `json:"after"`
	Grace Duration `json:"grace"`
}

// IsSet reports whether the queue has opted in.
func (r IdleRule) IsSet() bool { return r.After > 0 }

// String words a rule that is set, for a list of settings.
func (r IdleRule) String() string {
	return "After " + r.After.String() + " and a notice of " + r.Grace.String()
}

// with lets the grace go with the time that it follows.
func (r IdleRule) with(after, grace Optional[Duration]) IdleRule {
	if r.IsSet() && after.Or(r.After) == 0 {
		return IdleRule{}
	}
	return IdleRule{after.Or(r.After), grace.Or(r.Grace)}
}

func (c *checker) checkIdleRule(r IdleRule) {
	c.problems.Check("idle_after", "Idle time", r.After.Check())
	c.problems.Check("idle_grace", "Grace", r.Grace.Check())
	switch {
	case r.After > 0 && r.Grace == 0:
		c.problems.Add("idle_grace", "To stop idle jobs, give the grace that follows the notice too, such as `30m`.")
	case r.After == 0 && r.Grace > 0:
		c.problems.Add("idle_after", "To stop idle jobs, give the idle time before the notice too, such as `2h`.")
	}
}
