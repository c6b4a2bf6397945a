package app

// Step is one of those that lead from a new cluster to its first enforced queue.
type Step struct {
	// Link is the step in a few words, and where to take it.
	Link
	Hint string
	Done bool
}

// FirstSteps returns an admin's way to the cluster's first enforced queue, and nothing once that has been gone.
func (s Scope) FirstSteps() []Step {
	c, hasQueue := s.Cluster, len(s.Plan.Queues) > 0
	if !s.isAdmin() || hasQueue && c.WasEnforced() {
		return nil
	}
	scheduler, settings, enforcement := c.Scheduler.Name, s.at().Page("settings"), s.at().Page("enforcement")
	queue := Step{Link{"Create a queue", s.at().Page("new-queue")}, "It gives a group of users a quota of CPU, memory and GPUs.", hasQueue}
	connect := Step{Link{"Connect the cluster", settings}, "Allot is reading the cluster for the first time.", c.Live() && !c.SyncedAt.IsZero()}
	if !c.Live() {
		connect.Hint = "A node list is only for planning. The plan stays when you connect."
	} else if c.SyncError != "" {
		connect.Hint = "Allot has not been able to read it yet."
	}
	return []Step{
		connect,
		{Link{"Have " + scheduler + " in the cluster", settings}, "Allot notices it by itself. For another scheduler, change the settings.", connect.Done && s.WhyNoNewQueues() == ""},
		queue,
		{Link{"Switch enforcement on", enforcement}, "You can first read all that Allot will write.", c.Enforcing},
	}
}
