package yarnlive

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/hadoop"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/yarn"
	"github.com/allot-project/allot/internal/scenario"
)

const prefix = "yarn.scheduler.capacity."

// site is a YARN cluster with a queue of its own, and Allot's connection to it.
type site struct {
	*hadoop.Cluster
	source    cluster.Source
	scheduler cluster.Scheduler
}

var ownConfiguration = hadoop.Properties{
	prefix + "resource-calculator":                 "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	prefix + "node-locality-delay":                 "7",
	prefix + "root.queues":                         "legacy",
	prefix + "root.acl_submit_applications":        " ",
	prefix + "root.acl_administer_queue":           " ",
	prefix + "root.legacy.capacity":                "100",
	prefix + "root.legacy.acl_submit_applications": "ann",
}

func newSite(t *testing.T, options hadoop.Options) *site {
	options.Scheduler = ownConfiguration.XML()
	s := &site{Cluster: hadoop.New(t, options)}
	require.NoError(t, s.AddNodes(t.Context(), hadoop.Node{Name: "gpu-1", Offers: hadoop.Resources{hadoop.Memory: 65536, hadoop.VCores: 64, hadoop.GPU: 8}}))
	return s
}

func (s *site) origin() domain.Origin {
	return domain.Origin{Kind: domain.SourceAddress, Scheduler: yarn.Kind, Settings: domain.SchedulerSettings{URL: s.URL, User: hadoop.Admin}}
}

// connect makes a new connection, which watches until the test ends.
func (s *site) connect(t *testing.T) {
	source, scheduler, err := yarn.Dialect{}.Connect("lab", s.origin(), nil)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { source.Watch(ctx, func() {}) })
	watching.Go(func() { scheduler.Watch(ctx, func() {}) })
	t.Cleanup(func() { stop(); watching.Wait() })
	s.source, s.scheduler = source, scheduler
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, conformance.Timeout, 2*conformance.Tick)
}

func (s *site) state(t *testing.T, steps ...scenario.Step) *domain.State {
	t.Helper()
	var inventory domain.Inventory
	eventually(t, func(c *assert.CollectT) {
		var err error
		inventory, err = s.source.Inventory()
		assert.NoError(c, err)
	})
	lab := domain.Cluster{Name: "lab", Source: domain.SourceAddress, Scheduler: yarn.Dialect{}.Info()}
	return domain.NewState(lab, scenario.Given(steps...).Plan, inventory, nil)
}

func (s *site) apply(t *testing.T, steps ...scenario.Step) (*domain.State, domain.ApplyReport) {
	t.Helper()
	state := s.state(t, steps...)
	report := s.scheduler.Apply(t.Context(), state)
	require.Empty(t, report.Failure)
	return state, report
}

// configuration is what the ResourceManager has stored.
func (s *site) configuration(t *testing.T) hadoop.Properties {
	text, err := s.Get(t.Context(), "/scheduler-conf")
	require.NoError(t, err)
	var reply struct {
		Property []struct{ Name, Value string }
	}
	require.NoError(t, json.Unmarshal(text, &reply))
	properties := hadoop.Properties{}
	for _, p := range reply.Property {
		properties[p.Name] = p.Value
	}
	return properties
}

// edit changes the configuration as an admin would, behind Allot's back.
func (s *site) edit(t *testing.T, change string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, s.URL+"/ws/v1/cluster/scheduler-conf?user.name="+hadoop.Admin,
		strings.NewReader("<sched-conf>"+change+"</sched-conf>"))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/xml")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
}

func entry(key, value string) string {
	return "<entry><key>" + key + "</key><value>" + value + "</value></entry>"
}

func ofQueue(verb, path, entries string) string {
	return "<" + verb + "-queue><queue-name>" + path + "</queue-name><params>" + entries + "</params></" + verb + "-queue>"
}

func job(user, queue string, gpus int) hadoop.App {
	return hadoop.App{Name: "train <b>", User: user, Queue: queue, Containers: gpus, Container: hadoop.Resources{hadoop.Memory: 1024, hadoop.VCores: 1, hadoop.GPU: 1}}
}

// start submits an application, and waits until it runs on so many cards.
func (s *site) start(t *testing.T, app hadoop.App, gpus int) string {
	t.Helper()
	id, err := s.Submit(t.Context(), app)
	require.NoError(t, err)
	s.awaitRunning(t, id, gpus)
	return id
}

func (s *site) awaitRunning(t *testing.T, id string, containers int) {
	t.Helper()
	s.awaitRunningWhile(t, id, containers, func(*assert.CollectT) {})
}

// awaitRunningWhile takes a step before each look.
func (s *site) awaitRunningWhile(t *testing.T, id string, containers int, step func(*assert.CollectT)) {
	t.Helper()
	if !assert.EventuallyWithT(t, func(c *assert.CollectT) {
		step(c)
		running, err := s.Running(t.Context())
		require.NoError(c, err)
		assert.Len(c, running[id], containers)
	}, conformance.Timeout, 2*conformance.Tick) {
		t.Fatalf("YARN says:\n%s", s.Diagnose(t.Context(), id))
	}
}

func (s *site) refuses(t *testing.T, app hadoop.App, because string) {
	t.Helper()
	_, err := s.Submit(t.Context(), app)
	require.ErrorIs(t, err, hadoop.ErrRefused)
	assert.ErrorContains(t, err, because)
}

// awaitJob waits until Allot shows the application as the check wants it.
func (s *site) awaitJob(t *testing.T, state *domain.State, id string, check func(*assert.CollectT, domain.Job)) (found domain.Job) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		jobs, err := s.scheduler.Jobs(state)
		require.NoError(c, err)
		at := slices.IndexFunc(jobs, func(j domain.Job) bool { return j.ID == id })
		require.GreaterOrEqual(c, at, 0)
		found = jobs[at]
		check(c, found)
	})
	return found
}
