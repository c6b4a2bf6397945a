package event

import (
	"fmt"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/budget"
)

type budgetData struct {
	Cluster   string              `json:"cluster"`
	Kind      domain.HolderKind   `json:"kind"`
	Name      string              `json:"name"`
	User      string              `json:"user,omitempty"`
	Percent   int                 `json:"percent"`
	GPUHours  float64             `json:"gpu_hours"`
	Used      float64             `json:"used"`
	Period    domain.BudgetPeriod `json:"period"`
	WhenSpent domain.Consequence  `json:"when_spent"`
	Renews    time.Time           `json:"renews"`
	RunsOut   time.Time           `json:"runs_out,omitzero"`
}

// BudgetMessages announces the thresholds that budgets have passed.
func BudgetMessages(state *domain.State, alerts []budget.Alert) (messages []Message) {
	for _, a := range alerts {
		topic, news, next := TopicBudgetLow, fmt.Sprintf("has passed %d%%", a.Percent), a.Outlook()
		if a.Percent == budget.SpentAt {
			topic, news, next = TopicBudgetSpent, "is spent", a.ConsequenceIn(state).Effect()
		}
		messages = append(messages, Message{
			Topic: topic, Text: fmt.Sprintf("In cluster %s, the budget of %s %s: %s %s", domain.Quote(state.Cluster.Name), a.Owner, news, a.Figures(), next),
			Data: budgetData{
				Cluster: state.Cluster.Name, Kind: a.Owner.Holder.Kind, Name: a.Owner.Holder.Name, User: a.Owner.User, Percent: a.Percent,
				GPUHours: a.Allowed().Decimal().InexactFloat64(), Used: a.Used.GPUHours().Decimal().InexactFloat64(),
				Period: a.Budget.Period, WhenSpent: a.ConsequenceIn(state), Renews: a.Period.Until.UTC(), RunsOut: a.RunsOut().UTC().Truncate(time.Second),
			},
		})
	}
	return messages
}
