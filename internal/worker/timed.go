package worker

import "time"

func (w Worker) timedChores() []chore {
	return []chore{
		{name: "switch time plans and end grants", pause: 5 * time.Second, do: w.Store.SwitchDue},
		{name: "review budgets", pause: 15 * time.Second, do: w.Store.ReviewBudgets},
		{name: "tidy requests", pause: time.Minute, do: w.Store.TidyRequests},
	}
}
