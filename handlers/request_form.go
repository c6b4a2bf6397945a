package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// openRequest reads the form, and adds what the user may know of the queue that it names.
func (c *Call) openRequest(values url.Values) (d views.RequestFormData, err error) {
	form := forms.ReadRequest(values)
	// The form may name any cluster, so today is that of the zone which is furthest behind.
	d = views.RequestFormData{Form: form, Today: time.Now().UTC().Add(-12 * time.Hour), Queues: c.Queues()}
	if form.Cluster == "" && len(c.Seats) > 0 { // an empty form does not tell the cluster's name to those who have no seat in it
		if form.Cluster, err = c.App.OnlyCluster(c.ctx()); err != nil {
			return d, err
		}
	}
	if form.ForQuota() {
		d.Allotments, err = c.App.OwnAllotments(c.ctx(), c.Caller, form.Cluster, form.Queue)
		form.Offer(d.Allotments)
	}
	return d, err
}

// ShowRequestForm shows the form. The query can fill in fields.
func ShowRequestForm(c *Call) error {
	d, err := c.openRequest(c.filled())
	if err != nil {
		return err
	}
	if d.Form.ForQuota() && len(d.Allotments) == 0 {
		return c.show(views.ChooseQuotaQueue(c.shell(), d.Queues))
	}
	return c.show(views.RequestForm(c.shell(), d))
}

// Ask makes a request.
func Ask(c *Call) error {
	d, err := c.openRequest(c.posted())
	if err != nil {
		return err
	}
	r, unreadable := d.Form.Parse()
	r, err = c.App.Ask(c.ctx(), c.Caller, r, unreadable)
	if errors.Is(err, domain.ErrTooMany) {
		d.Form.Problems = domain.Problems{{Message: err.Error()}}
		return c.render(http.StatusTooManyRequests, views.RequestForm(c.shell(), d))
	}
	if problems, refused := errors.AsType[domain.Problems](err); refused {
		d.Form.Problems = problems
		return c.render(statusFor(problems), views.RequestForm(c.shell(), d))
	} else if err != nil {
		return err
	}
	return c.done(paths.Request(r.ID), fmt.Sprintf("Sent request %d. The decision will appear here.", r.ID))
}
