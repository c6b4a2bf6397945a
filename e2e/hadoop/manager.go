package hadoop

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

const schedulerFile = "capacity-scheduler.xml"

// StopManager stops the ResourceManager. The nodes and their containers stay.
func (c *Cluster) StopManager(ctx context.Context) error {
	return c.call(ctx, "/managers/stop", nil, nil)
}

// StartManager starts the ResourceManager again, and returns once it has all nodes.
func (c *Cluster) StartManager(ctx context.Context) error {
	return c.call(ctx, "/managers/start", nil, nil)
}

// Load starts a new ResourceManager from a capacity-scheduler.xml. After a refusal there is none until the next Load.
func (c *Cluster) Load(ctx context.Context, scheduler []byte) error {
	if err := c.StopManager(ctx); err != nil {
		return err
	}
	if err := c.writeConf(schedulerFile, scheduler); err != nil {
		return err
	}
	return c.StartManager(ctx)
}

// Refresh replaces capacity-scheduler.xml, and does what `yarn rmadmin -refreshQueues` does.
func (c *Cluster) Refresh(ctx context.Context, scheduler []byte) error {
	if err := c.writeConf(schedulerFile, scheduler); err != nil {
		return err
	}
	return c.call(ctx, "/managers/refresh", nil, nil)
}

// Get returns, as Admin sees it, the JSON of a path below /ws/v1/cluster, such as "/scheduler".
func (c *Cluster) Get(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+"/ws/v1/cluster"+path, nil)
	if err != nil {
		return nil, err
	}
	query := request.URL.Query()
	query.Set("user.name", Admin)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", path, response.Status, text)
	}
	return text, err
}
