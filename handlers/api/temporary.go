package api

import (
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/timed"
)

func (r registry) temporary() {
	add(r.under("Time plans"), operation{
		who: managers, route: "GET " + clusterPath + "/temporary-values", id: "list-temporary-values", summary: "List what time plans and grants have changed",
		description: "Every other operation shows and edits the value in force. One that is edited does not go back.",
	}, listTemporaryValues)
}

// Setting names one field of the plan.
type Setting struct {
	Part
	Kind     timed.SettingKind `json:"kind" enum:"weight,min,max,reserved,quota,cap,member,budget"`
	Resource domain.Resource   `json:"resource,omitempty"`
	User     string            `json:"user,omitempty"`
	Label    string            `json:"label"`
}

func showSetting(s timed.Setting) Setting {
	return Setting{showPart(s.Holder, s.Pool), s.Kind, s.Resource, s.User, s.Label()}
}

// TemporaryValue is a setting that is changed for a time.
type TemporaryValue struct {
	Setting
	Now   *Quantity         `json:"now" doc:"Null is blank. A membership is 1."`
	Usual *Quantity         `json:"usual" doc:"What it goes back to."`
	By    []TemporarySource `json:"by"`
}

// TemporarySource is a time plan or a request. It names neither if it is a time plan from a tenant above.
type TemporarySource struct {
	TimePlan int64     `json:"time_plan,omitempty"`
	Request  int64     `json:"request,omitempty"`
	Until    time.Time `json:"until"`
}

func listTemporaryValues(c *call, in *Paging) (*reply[Page[TemporaryValue]], error) {
	values, err := c.App.TemporaryValues(c.ctx(), c.Scope)
	if err != nil {
		return nil, err
	}
	return paged(c, *in, values, func(v timed.TemporaryValue) TemporaryValue {
		if v.Setting.Kind == timed.SettingMember {
			v.Now.Amount, v.Usual.Amount = 1, 1
		}
		return TemporaryValue{showSetting(v.Setting), showValue(v.Setting, v.Now), showValue(v.Setting, v.Usual), each(v.By, func(t timed.Temporary) TemporarySource {
			return TemporarySource{when(t.Name != "", t.Source.TimePlan), t.Source.Request, t.Until.UTC()}
		})}
	})
}
