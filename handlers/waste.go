package handlers

import (
	"cmp"
	"strconv"
	"time"

	"github.com/allot-project/allot/domain/idle"
	"github.com/allot-project/allot/views"
)

// ShowWaste lists the jobs that are idle now, and ranks the idle time of a period.
func ShowWaste(c *Call) (err error) {
	l := c.listing()
	days, _ := strconv.Atoi(cmp.Or(l.Query.Get("days"), strconv.Itoa(idle.RecentDays))) // what is no number is refused as 0
	page := views.WastePage{Queues: c.VisibleQueues(), Question: idle.Question{
		By: cmp.Or(idle.Grouping(l.Query.Get("by")), idle.ByJob), Days: days, Queue: l.Query.Get("queue"), ByCost: l.Query.Get("rank") == "cost",
		Offset: l.Offset(), Limit: views.PageSize,
	}}
	page.Ranking, err = c.App.RankWaste(c.ctx(), c.Scope, page.Question)
	if page.Problems, err = problemsIn(err); err != nil {
		return err
	}
	if page.Metering, err = c.App.Metering(c.ctx(), c.Scope); err != nil {
		return err
	}
	if page.Idle, err = c.App.IdleJobs(c.ctx(), c.Scope, page.Question.Queue, time.Now()); err != nil {
		return err
	}
	l.Total = page.Ranking.Total
	return c.render(statusFor(page.Problems), views.Waste(c.shell(), l, page))
}
