package yarn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/faultproxy"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/yarn"
)

const prefix = "yarn.scheduler.capacity."

// unused is a ResourceManager that takes no work yet, so that Allot has nothing to ask about.
var unused = hadoop.Properties{
	prefix + "resource-calculator":   "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	prefix + "root.queues":           "default",
	prefix + "root.default.capacity": "100",
	prefix + "root.default.state":    "STOPPED",
}

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Run(t, &driver{t: t, apps: map[string]application{}, yarn: hadoop.New(t, hadoop.Options{
		Scheduler: unused.XML(), Mutable: true,
		Core: hadoop.Properties{"hadoop.user.group.static.mapping.overrides": conformance.GroupMember + "=" + conformance.Group},
	})})
}

// driver is a YARN cluster as the conformance suite sees it. A job is an application with a container for each pod.
type driver struct {
	t    *testing.T
	yarn *hadoop.Cluster
	// address is the one that Allot has for the ResourceManager.
	address string
	turn    int

	mu sync.Mutex
	// apps has each job's application, by the job's name.
	apps map[string]application
}

type application struct {
	id         string
	containers int
	// nodes are those of the containers that run.
	nodes []string
}

func (*driver) Dialect() cluster.Dialect { return yarn.Dialect{} }

func (*driver) PoolLabel() string { return yarn.PartitionLabel }

// Shortfalls has the rows in which one application holds up others, a lent node is full, or running work would have to give way.
func (*driver) Shortfalls() map[string]domain.Feature {
	return map[string]domain.Feature{
		"a job passes those that wait at a quota":      domain.FeatureQuota,
		"quotas of CPU and memory":                     domain.FeatureQuota,
		"users of weight 1 and 3 under a maximum of 8": domain.FeatureUserWeight,
		"priority":                    domain.FeaturePriority,
		"a quota of 8 over two pools": domain.FeatureQuota, // 8 run, but the masters behind them wait with no cause that Allot sees
		"a minimum is kept against a weight of 100":    domain.FeatureMinimum, // it is kept, but the rest goes to whoever asks in time
		"a minimum is kept while borrowing 90 CPUs":    domain.FeatureMinimum,
		"weights of 1 and 3":                           domain.FeatureWeight,
		"weights of 1 and 3 beside an idle 4":          domain.FeatureWeight,
		"a user's cap of 8 vCores and a default of 12": domain.FeatureUserLimits,
	}
}

// resourcesOf rounds up to YARN's units.
func resourcesOf(amounts domain.Amounts) hadoop.Resources {
	return hadoop.Resources{
		hadoop.Memory: int64(domain.DivideUp(amounts[domain.Memory], domain.MiB)),
		hadoop.VCores: int64(domain.DivideUp(amounts[domain.CPU], domain.Core)),
		hadoop.GPU:    int64(amounts[domain.GPU]),
	}
}

func (d *driver) AddNodes(ctx context.Context, nodes []conformance.Node) error {
	managers := make([]hadoop.Node, len(nodes))
	for i, node := range nodes {
		managers[i] = hadoop.Node{Name: node.Name, Label: node.Labels[conformance.PoolLabel], Offers: resourcesOf(node.Offers)}
	}
	return d.yarn.AddNodes(ctx, managers...)
}

func (d *driver) Link(t *testing.T) (conformance.Link, string) {
	proxy := faultproxy.New(t, faultproxy.Config{Target: d.yarn.URL, IsWrite: func(r *http.Request) bool { return r.Method == http.MethodPut }})
	d.address = proxy.URL()
	return proxy, "cannot reach the ResourceManager"
}

func (d *driver) Connect(ctx context.Context, admin *allottest.Client, name string) error {
	return admin.PostMultipart(ctx, "/clusters", url.Values{
		"name": {name}, "scheduler": {string(yarn.Kind)}, "scheduler_url": {d.address}, "scheduler_user": {hadoop.Admin},
	})
}

func (d *driver) stored(ctx context.Context) (hadoop.Properties, error) {
	text, err := d.yarn.Get(ctx, "/scheduler-conf")
	if err != nil {
		return nil, err
	}
	var reply struct {
		Property []struct{ Name, Value string }
	}
	err = json.Unmarshal(text, &reply)
	stored := hadoop.Properties{}
	for _, property := range reply.Property {
		stored[property.Name] = property.Value
	}
	return stored, err
}

func (d *driver) Written(ctx context.Context) ([]string, error) {
	stored, err := d.stored(ctx)
	return domain.Keep(domain.SortedNames(stored), func(name string) bool { return stored[name] != unused[name] }), err
}

// Submit gives a queue's node labels their turns, because an application names one.
func (d *driver) Submit(ctx context.Context, job conformance.Job) error {
	stored, err := d.stored(ctx)
	if err != nil {
		return err
	}
	app := hadoop.App{
		Name: job.Name, User: job.User, Queue: job.Queue,
		Containers: job.Pods, Container: resourcesOf(job.Pod), LifetimeSeconds: int64(job.MaxRunTime),
	}
	for name, value := range stored {
		if labels := strings.Split(strings.TrimSpace(value), ","); strings.HasSuffix(name, "."+job.Queue+".accessible-node-labels") && labels[0] != "" {
			d.turn++
			// YARN would count an unmanaged master against the default partition, of which the queue has nothing.
			app.Label, app.Master = labels[d.turn%len(labels)], hadoop.Resources{hadoop.Memory: 1, hadoop.VCores: 1}
		}
	}
	d.mu.Lock() // its first event has to wait until it is known
	defer d.mu.Unlock()
	id, err := d.yarn.Submit(ctx, app)
	if errors.Is(err, hadoop.ErrRefused) {
		return fmt.Errorf("%w: %w", conformance.ErrRefused, err)
	}
	if err == nil {
		d.apps[job.Name] = application{id: id, containers: job.Pods}
	}
	return err
}

func (d *driver) application(job conformance.Job) (application, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	app, known := d.apps[job.Name]
	return app, known
}

func (d *driver) Remove(ctx context.Context, job conformance.Job) error {
	if app, known := d.application(job); known {
		return d.yarn.Kill(ctx, app.id)
	}
	return nil
}

func (d *driver) NodesOf(_ context.Context, job conformance.Job) ([]string, error) {
	app, _ := d.application(job)
	return app.nodes, nil
}

func (d *driver) Diagnose(ctx context.Context, jobs []conformance.Job) string {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		app, _ := d.application(job)
		ids[i] = app.id
	}
	return d.yarn.Diagnose(ctx, ids...)
}

func (d *driver) Follow(ctx context.Context, report func(string, conformance.State)) error {
	var following sync.WaitGroup
	d.t.Cleanup(following.Wait)
	following.Go(func() {
		for seen := 0; ctx.Err() == nil; time.Sleep(conformance.Tick) {
			events, _ := d.yarn.Events(ctx, seen) // without them the jobs never settle
			for _, event := range events {
				report(event.Name, d.note(event))
			}
			seen += len(events)
		}
	})
	return nil
}

// note counts a job as running while the processes of all its containers run.
func (d *driver) note(event hadoop.Event) conformance.State {
	d.mu.Lock()
	defer d.mu.Unlock()
	app := d.apps[event.Name]
	app.nodes = event.Nodes
	d.apps[event.Name] = app
	switch {
	case event.Ended:
		return conformance.Gone
	case len(app.nodes) == app.containers:
		return conformance.Running
	default:
		return conformance.Waiting
	}
}
