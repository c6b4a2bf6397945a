package handlers

import (
	"github.com/allot-project/allot/internal/httpd"
	"github.com/allot-project/allot/internal/planfile"
)

// DownloadPlan sends the cluster's lasting plan as a plan file.
func DownloadPlan(c *Call) error {
	file, err := c.App.Export(c.ctx(), c.Scope)
	if err != nil {
		return err
	}
	return c.sendPlanFile(c.Cluster.Name+"-plan.yaml", file)
}

func (c *Call) sendPlanFile(name string, content []byte) error {
	httpd.Attach(c.w, name, planfile.MediaType)
	_, _ = c.w.Write(content) // a reader who has left is nothing to act on
	return nil
}

// DownloadPlanSchema sends the JSON Schema of a plan file, for editors.
func DownloadPlanSchema(c *Call) error {
	c.w.Header().Set("Content-Type", "application/schema+json")
	_, _ = c.w.Write(planfile.Schema()) // a reader who has left is nothing to act on
	return nil
}
