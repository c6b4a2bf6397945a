package handlers

import (
	"errors"
	"net/http"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/views"
)

func (c *Call) prometheusForm() (*forms.Prometheus, error) {
	stored, err := c.App.Prometheus(c.ctx(), c.Scope)
	return forms.ReadPrometheus(stored, c.posted(), c.password("secret")), err
}

// ShowPrometheus shows where a cluster's GPU metrics are, and how they were last read.
func ShowPrometheus(c *Call) error {
	form, err := c.prometheusForm()
	if err != nil {
		return err
	}
	return c.show(views.PrometheusForm(c.shell(), form))
}

// SavePrometheus saves that.
func SavePrometheus(c *Call) error {
	form, err := c.prometheusForm()
	if err != nil {
		return err
	}
	switch err = c.App.SetPrometheus(c.ctx(), c.Scope, form.Change, app.Options{Expect: domain.ExpectVersion(form.Expected)}); {
	case err == nil:
		return c.done(c.at().Prometheus(), "Saved the cluster's Prometheus.")
	case errors.Is(err, domain.ErrStale):
		form.Expected = form.Stored.Version
		form.Problems.Add("", "%s Nothing was saved. The form now has their changes and yours, without a token or password; press OK again.", err)
		return c.render(http.StatusConflict, views.PrometheusForm(c.shell(), form))
	}
	if form.Problems, err = problemsIn(err); err != nil {
		return err
	}
	return c.render(statusFor(form.Problems), views.PrometheusForm(c.shell(), form))
}

// RemovePrometheus ends the reading of a cluster's GPU metrics.
func RemovePrometheus(c *Call) error {
	stored, err := c.App.Prometheus(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	return c.confirm(removal{
		Summary: "Removed the cluster's Prometheus", Next: c.at().Prometheus(), Subject: stored.Version,
		Confirmation: views.Confirmation{
			Title: "Remove the Prometheus of " + c.Cluster.Name + "?", Button: "Remove Prometheus", Back: c.at().Prometheus(),
			Consequence: "Allot forgets its address and secrets, cancels every notice, and stops no more idle jobs. The use that it has read stays.",
		},
		do: func(preview bool) error {
			switch {
			case !stored.IsSet():
				return domain.Refuse(domain.ErrInUse, "This cluster has no Prometheus.")
			case preview:
				return nil
			default:
				return c.App.RemovePrometheus(c.ctx(), c.Scope, app.Options{Expect: domain.ExpectVersion(stored.Version)})
			}
		},
	})
}
