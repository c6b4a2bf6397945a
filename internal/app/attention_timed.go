package app

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
	"github.com/allot-project/allot/internal/paths"
)

func blockedTimePlans(s situation) Concern {
	return about(s.blocked, domain.Count(len(s.blocked), "time plan is", "time plans are")+" blocked.", Link{"List the time plans", s.at().TimePlans()},
		func(b timed.Blockage) Case {
			return Case{Link: Link{b.TimePlan.Name, paths.Edit(s.at().TimePlan(b.TimePlan.ID))}, Text: b.Describe(s.Access)}
		})
}

func pendingRequests(s situation) Concern {
	requests := domain.Keep(s.requests, func(r timed.Request) bool { return timed.Decides(s.Access, r) })
	return about(requests, domain.Count(len(requests), "request waits", "requests wait")+" for a decision.",
		Link{"List the pending requests", paths.With(paths.Requests, "status", string(timed.RequestPending))}, func(r timed.Request) Case {
			return Case{Link: Link{r.User, paths.Request(r.ID)}, Text: "Asked for " + r.Wish() + " " + s.since(r.Created) + " ago."}
		})
}
