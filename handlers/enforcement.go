package handlers

import (
	"bytes"
	"errors"
	"net/http"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/views"
)

const (
	// manifestsShown is how many bytes of the manifests the page holds.
	manifestsShown = 128 << 10
	// partsShown bounds the plans whose manifests are on the page at all. Each part costs about a millisecond.
	partsShown = 50
)

// ShowEnforcement shows what Allot writes into a cluster, and how that went.
func ShowEnforcement(c *Call) error { return c.enforcementPage(http.StatusOK, nil) }

func (c *Call) enforcementPage(status int, problems domain.Problems) (err error) {
	d := views.EnforcementData{Problems: problems, Statuses: c.QueueStatuses()}
	if d.Repairs, err = c.App.Repairs(c.ctx(), c.Scope, ""); err != nil {
		return err
	}
	if !c.Cluster.Enforcing && isShort(c.Plan) { // they are there to be read beforehand
		manifests, err := c.Dialect.Manifests(c.ctx(), c.State)
		if err != nil {
			return err
		}
		if d.Cut = len(manifests) > manifestsShown; d.Cut {
			manifests = manifests[:bytes.LastIndexByte(manifests[:manifestsShown], '\n')+1]
		}
		d.Manifests = string(manifests)
	}
	return c.render(status, views.Enforcement(c.shell(), d))
}

// isShort counts the parts of a plan that a scheduler may need objects for.
func isShort(plan domain.Plan) bool {
	parts := len(plan.Pools) + len(plan.Tenants)
	for _, queue := range plan.Queues {
		parts += (len(queue.Allocations) + len(queue.Namespaces)) * (1 + len(queue.Members))
	}
	return parts <= partsShown
}

// SetEnforcement switches enforcement on or off.
func SetEnforcement(c *Call) error {
	choice := c.posted().Get("enforce")
	if choice != "on" && choice != "off" {
		return c.enforcementPage(http.StatusUnprocessableEntity, domain.Problems{{Field: "enforce", Message: "The field `enforce` must be `on` or `off`."}})
	}
	err := c.App.SetEnforcing(c.ctx(), c.Scope, choice == "on", c.asked())
	if errors.Is(err, domain.ErrStale) {
		if err := c.reload(); err != nil {
			return err
		}
		return c.enforcementPage(http.StatusConflict, domain.Problems{{
			Message: "The cluster, its settings or its plan changed after you opened the page. Nothing was done; this page is current.",
		}})
	}
	switch problems, err := problemsIn(err); {
	case err != nil:
		return err
	case len(problems) > 0:
		return c.enforcementPage(statusFor(problems), problems)
	}
	return c.done(c.at().Page("enforcement"), "Enforcement is "+choice+".")
}

// DownloadManifests sends what Allot writes, or would write, into a cluster.
func DownloadManifests(c *Call) error {
	manifests, err := c.Dialect.Manifests(c.ctx(), c.State)
	if err != nil {
		return err
	}
	file := c.Dialect.ManifestFile()
	httpd.Attach(c.w, c.Cluster.Name+"-"+file.Name, file.MediaType)
	_, _ = c.w.Write(manifests) // a reader who has left is nothing to act on
	return nil
}
