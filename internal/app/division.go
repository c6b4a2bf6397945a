package app

import (
	"context"
	"errors"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/report"
)

// LastMonthsUse returns how much of a resource each queue used in a pool, as far as the user may see, and in words when.
// If nothing is recorded for the last calendar month, it takes the last 30 days. The amounts are only good for comparing.
func (a *App) LastMonthsUse(ctx context.Context, s Scope, pool string, r domain.Resource) (used map[string]domain.Amount, period string, err error) {
	used = map[string]domain.Amount{}
	for _, preset := range []string{"last-month", "30d"} {
		usage, err := a.Usage(ctx, s, report.Filter{Pool: pool, Resource: r}, report.PeriodChoice{Preset: preset})
		if errors.Is(err, domain.ErrNotFound) { // the resource was never recorded
			break
		} else if err != nil {
			return nil, "", err
		}
		for _, queue := range usage.Queues {
			if queue.Used > 0 {
				used[queue.Queue] = used[queue.Queue].Plus(queue.Used)
			}
		}
		switch {
		case len(used) == 0:
		case period == "":
			return used, "in " + usage.Total.From.Format("January 2006"), nil
		default:
			return used, period, nil
		}
		period = "in the last 30 days, since none is recorded for last month"
	}
	return used, "", nil
}
