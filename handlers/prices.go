package handlers

import (
	"time"

	"github.com/a-h/templ"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

// ListPrices shows the time zone, and the prices of each date.
func ListPrices(c *Call) error {
	months, err := c.App.StatementMonths(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	return c.show(views.PriceList(c.shell(), months.FirstOpen))
}

// ZoneForm sets the cluster's time zone.
var ZoneForm = PlanForm[*forms.Zone]{
	create: func(c *Call) *forms.Zone { return forms.EditZone(c.Plan) },
	page:   func(c *Call, f *forms.Zone) (templ.Component, error) { return views.ZoneForm(c.shell(), f), nil },
}

// PricesForm adds the prices of a date or, where the address names one, edits them.
var PricesForm = PlanForm[*forms.Prices]{
	create: func(c *Call) *forms.Prices {
		if from := c.pricesDate(); from != "" {
			return forms.EditPrices(c.State, from)
		}
		return forms.NewPrices(c.State, c.Plan.Calendar().Date(time.Now()).FirstOfMonth())
	},
	page: func(c *Call, f *forms.Prices) (templ.Component, error) {
		months, err := c.App.StatementMonths(c.ctx(), c.Scope)
		return views.PricesForm(c.shell(), f, months.FirstOpen), err
	},
}

func (c *Call) pricesDate() domain.Date { return domain.Date(c.param("from")) }

// OnPrices refuses an address whose date has no prices.
func OnPrices(handle Func) Func {
	return func(c *Call) error {
		if err := c.Plan.ExpectPricesFrom(c.pricesDate()); err != nil {
			return err
		}
		return handle(c)
	}
}

// DeletePrices removes the prices of a date.
func DeletePrices(c *Call) error {
	change, review := domain.PricesChange{From: c.pricesDate()}, &forms.Base{Reason: c.posted().Get("reason")}
	version := c.Plan.Version(change.Part())
	question := views.Confirmation{
		Title: "Delete the prices from " + change.From.String() + "?", Button: "Delete prices", Back: c.at().Prices(), Review: review,
		Consequence: "The earlier prices hold in their place, in every month that is still open.",
	}
	return c.confirm(removal{Confirmation: question, Subject: version, Summary: change.Summary(), Next: question.Back, do: func(preview bool) error {
		options := app.Options{Reason: review.Reason, Preview: preview}
		if !preview {
			options.Expect = domain.ExpectVersion(version)
		}
		outcome, err := c.App.Edit(c.ctx(), c.Scope, change, options)
		if err == nil && preview {
			review.Preview, err = c.App.Explain(c.ctx(), c.Scope, outcome)
		}
		return err
	}})
}
