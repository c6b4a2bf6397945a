package journal

import (
	"slices"
	"time"

	"github.com/allot-project/allot/domain"
)

// CountAhead is how many records beyond the first of a page a search counts.
const CountAhead = 1_000

// Search selects a page of the jobs that have ended. What is empty lets all pass.
type Search struct {
	// Text is a part of the name, ID, user, kind, namespace or exit reason, in any letter case.
	Text, Queue, User string
	Outcome           domain.Outcome
	// Evicted takes only jobs that were evicted at least once.
	Evicted bool
	// Ended is the period in which they ended. Either of its ends may be zero.
	Ended         domain.Interval
	Offset, Limit int
}

// Reach is Summary.VisibleTo in a form that a database can apply.
type Reach struct {
	// Places takes in all that was recorded in or below those tenants.
	Places []domain.TenantPath
	// User's own jobs in Queues are within reach from Since on, and so are all jobs of no person in Teams.
	User   string
	Since  time.Time
	Queues []string
	// Teams has the name of a queue and of one of its namespaces, with a slash between them.
	Teams []string
}

// ReachOf is all that a user may see or, if own is set, the jobs of theirs and their teams'.
func ReachOf(plan domain.Plan, a domain.Access, own bool) Reach {
	reach := Reach{User: a.User().Name, Since: a.User().OwnSince()}
	if !own {
		reach.Places = a.Places()
	}
	for name, queue := range plan.Queues {
		member := queue.HasMember(reach.User)
		if member || own && a.Manages(domain.QueueHolder(name)) {
			reach.Queues = append(reach.Queues, name)
		}
		for _, namespace := range queue.Namespaces {
			if member {
				reach.Teams = append(reach.Teams, name+"/"+namespace)
			}
		}
	}
	slices.Sort(reach.Queues)
	return reach
}
