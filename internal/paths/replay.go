package paths

import "strconv"

// Replays starts replays, and lists the user's.
func (c Cluster) Replays() string { return c.Page("replays") }

// Replay is one run's page.
func (c Cluster) Replay(id int64) string { return c.Replays() + "/" + strconv.FormatInt(id, 10) }

// JobsFile has a period's jobs as CSV.
func (c Cluster) JobsFile() string { return c.Page("jobs.csv") }
