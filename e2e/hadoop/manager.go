package hadoop

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/allot-project/allot/e2e/process"
)

const schedulerFile = "capacity-scheduler.xml"

// placeManagers gives each service of each ResourceManager a port.
func (c *Cluster) placeManagers(site Properties, options Options) error {
	scheme, web := "http", "webapp.address"
	if options.TLS {
		scheme, web = "https", "webapp.https.address"
	}
	urls := map[string]*string{"": &c.URL}
	if options.Failover {
		urls = map[string]*string{".rm1": &c.URL, ".rm2": &c.SecondURL}
		site["yarn.resourcemanager.ha.enabled"], site["yarn.resourcemanager.ha.rm-ids"] = "true", "rm1,rm2"
		site["yarn.resourcemanager.ha.automatic-failover.enabled"], site["yarn.resourcemanager.cluster-id"] = "false", "rig"
	}
	services := []string{web, "address", "scheduler.address", "resource-tracker.address", "admin.address"}
	for id, url := range urls {
		ports, err := process.FreePorts(len(services))
		if err != nil {
			return err
		}
		site["yarn.resourcemanager.hostname"+id] = "localhost"
		for i, service := range services {
			site["yarn.resourcemanager."+service+id] = fmt.Sprint("localhost:", ports[i])
		}
		*url = fmt.Sprint(scheme, "://localhost:", ports[0])
	}
	return nil
}

// setUpStores says where the scheduler's configuration and the applications are kept.
func (c *Cluster) setUpStores(ctx context.Context, site Properties, options Options) error {
	settings, applications := "leveldb", "LeveldbRMStateStore"
	if options.Failover {
		settings, applications = "zk", "ZKRMStateStore"
		ports, err := process.FreePorts(1)
		if err != nil {
			return err
		}
		site["hadoop.zk.address"], site["hadoop.zk.timeout-ms"] = process.Loopback(ports[0]), "120000"
		if err := c.call(ctx, "/zookeeper/start", ports[0], nil); err != nil {
			return err
		}
	}
	if options.Mutable {
		site["yarn.scheduler.configuration.store.class"] = settings
		site["yarn.resourcemanager.recovery.enabled"] = "true"
		site["yarn.resourcemanager.store.class"] = "org.apache.hadoop.yarn.server.resourcemanager.recovery." + applications
	}
	return nil
}

// StopManager stops the ResourceManager. The nodes and their containers stay.
func (c *Cluster) StopManager(ctx context.Context) error {
	return c.call(ctx, "/managers/stop", nil, nil)
}

// StartManager starts the ResourceManager again, and returns once it has all nodes.
func (c *Cluster) StartManager(ctx context.Context) error {
	return c.changeManager(ctx, "/managers/start", nil)
}

// FailOver makes the other one of a pair active. The former one stands by, or is stopped.
func (c *Cluster) FailOver(ctx context.Context, stopFormer bool) error {
	return c.changeManager(ctx, "/managers/fail-over", stopFormer)
}

// Load starts the ResourceManager's scheduler anew from a capacity-scheduler.xml, without applications.
// After a refusal there is none until the next Load.
func (c *Cluster) Load(ctx context.Context, scheduler []byte) error {
	if err := c.writeConf(schedulerFile, scheduler); err != nil {
		return err
	}
	return c.changeManager(ctx, "/managers/reload", nil)
}

func (c *Cluster) changeManager(ctx context.Context, path string, order any) error {
	if err := c.call(ctx, path, order, nil); err != nil {
		return err
	}
	return c.call(ctx, "/nodes/await", nil, nil)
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
