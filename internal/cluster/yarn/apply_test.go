package yarn

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/scenario"
)

// store is a ResourceManager that refuses any configuration that has a certain queue.
type store struct {
	sync.Mutex
	config  config
	refuses string
	version string
	// stopped has the queues that are. As in YARN, one without a state keeps the one that it has.
	stopped      map[string]bool
	writes       int
	applications []map[string]string
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	if r.Method == http.MethodPut {
		s.put(w, r)
		return
	}
	var properties []map[string]string
	if r.URL.Path == api+"/scheduler-conf" {
		for name, value := range s.config {
			properties = append(properties, map[string]string{"name": name, "value": value})
		}
	}
	reply := map[string]any{"clusterInfo": map[string]string{"resourceManagerVersion": s.version}, "apps": map[string]any{"app": s.applications}}
	if properties != nil {
		reply["property"] = properties
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *store) put(w http.ResponseWriter, r *http.Request) {
	var update struct {
		Entries []struct {
			Key   string `xml:"key"`
			Value string `xml:"value"`
		} `xml:"global-updates>entry"`
	}
	err := xml.NewDecoder(r.Body).Decode(&update)
	next := maps.Clone(s.config)
	for _, entry := range update.Entries {
		next[entry.Key] = entry.Value
	}
	if err != nil || next.byQueue()[s.refuses] != nil {
		http.Error(w, "not "+s.refuses, http.StatusBadRequest)
		return
	}
	s.config, s.writes = next, s.writes+1
	for _, path := range next.paths(rootPath) {
		if state := next.of(path, stateKey); state != "" {
			s.stopped[path] = isStopped(state)
		}
	}
}

func connected(t *testing.T) (*store, *scheduler) {
	rm := &store{config: config{prefix + "root.queues": "legacy", prefix + "root.legacy.capacity": "100"}, stopped: map[string]bool{}}
	return rm, newScheduler(managerAt(t, serve(t, rm.ServeHTTP)), "lab")
}

func live(steps ...scenario.Step) *domain.State {
	return scenario.Given(append(steps, scenario.OnCluster(domain.Cluster{Name: "lab", Source: domain.SourceAddress}))...)
}

func TestOnlyTheQueueThatHoldsUpAChangeIsStopped(t *testing.T) {
	rm, s := connected(t)
	require.Empty(t, s.Apply(t.Context(), live(scenario.Queue("lab", ""), scenario.Queue("a", ""))).Failure)
	rm.applications = []map[string]string{{"id": "application_1_1", "queue": "root.lab"}}
	moved := live(scenario.Tenant("lab", ""), scenario.Queue("a", "tenant=lab"))
	assert.Contains(t, s.Apply(t.Context(), moved).Failure, "until it is empty")
	assert.True(t, rm.stopped["root.lab"])
	assert.False(t, rm.stopped["root.a"], "its successor does not exist yet")

	rm.applications = nil
	require.Empty(t, s.Apply(t.Context(), moved).Failure)
	assert.Equal(t, []string{"root", "root.lab", "root.lab.a"}, rm.config.paths(rootPath))
}

func TestSomeoneElsesQueueIsTakenOverOnlyByAnImport(t *testing.T) {
	rm, s := connected(t)
	require.Empty(t, s.Apply(t.Context(), live(scenario.Queue("legacy", ""))).Failure)
	rm.config.set(rootPath, queuesKey, "guests,legacy")
	rm.config.set("root.guests", capacityKey, "1w")
	rm.config.set("root.guests", submittersKey, "bob")
	found := maps.Clone(rm.config)
	state := live(scenario.Queue("legacy", ""), scenario.Queue("guests", "users=ann"))
	assert.Contains(t, s.Apply(t.Context(), state).Failure, "Someone else has added the queue `root.guests`")
	assert.Equal(t, found, rm.config)

	files, err := s.Existing(t.Context())
	require.NoError(t, err)
	read, err := Dialect{}.Import(files, state.Inventory)
	require.NoError(t, err)
	require.Empty(t, s.Apply(t.Context(), live(func(s *scenario.Scenario) { s.Plan = read.Plan })).Failure)
	assert.True(t, rm.config.owns("root.guests"))

	require.NoError(t, s.Uninstall(t.Context()))
	assert.Equal(t, []string{"root", "root.guests", "root.legacy"}, rm.config.paths(rootPath), "it was the site's")
	assert.Equal(t, "bob", rm.config.of("root.guests", submittersKey))
}

func TestTheFirstApplyNamesEachSettingThatItWouldReplace(t *testing.T) {
	rm, s := connected(t)
	rm.config.set(rootPath, adminsKey, "ops")
	rm.config.set("root.legacy", submittersKey, "*")
	rm.config.set("root.legacy", "ordering-policy", "fair")
	rm.config.set("root.legacy", stateKey, "RUNNING")
	rm.config[prefix+"node-locality-delay"] = "7"
	deletes := func(state *domain.State) (names []string) {
		items, err := s.Items(t.Context(), state)
		require.NoError(t, err)
		for _, item := range state.WouldDelete(items, scenario.Epoch) {
			names = append(names, strings.TrimPrefix(item.Name, prefix))
		}
		return names
	}
	state := live(scenario.Queue("legacy", ""))
	assert.Equal(t, []string{
		"root.acl_administer_queue", "root.acl_submit_applications",
		"root.legacy.acl_submit_applications", "root.legacy.capacity", "root.legacy.ordering-policy",
	}, deletes(state))

	files, err := s.Existing(t.Context())
	require.NoError(t, err)
	read, err := Dialect{}.Import(files, state.Inventory)
	require.NoError(t, err)
	assert.Empty(t, deletes(live(func(s *scenario.Scenario) { s.Plan = read.Plan })), "once it is adopted")

	require.Empty(t, s.Apply(t.Context(), state).Failure)
	assert.Empty(t, deletes(state))
}

func TestAnOldHadoopIsToldWhatItLacks(t *testing.T) {
	for version, old := range map[string]bool{"2.10.2": true, "3.3.6": true, "3.4.2": false, "3.10.0": false} {
		rm, s := connected(t)
		rm.version = version
		assert.Equal(t, old, strings.Contains(fmt.Sprint(s.Apply(t.Context(), live()).Warnings), "need 3.4"), version)
	}
}

func TestASiteKeepsItsPaceOfPreemption(t *testing.T) {
	target, err := marked(live(scenario.Queue("a", "")), config{pacePrefix + "total_preemption_per_round": "0.3"})
	require.NoError(t, err)
	assert.Equal(t, "0.3", target[pacePrefix+"total_preemption_per_round"])
	assert.Equal(t, "1", target[pacePrefix+"natural_termination_factor"])
}

func TestARefusalLeavesNoQueueStopped(t *testing.T) {
	rm, s := connected(t)
	rm.refuses = "root.a"
	withQueue := func(name string) *domain.State { return live(scenario.Queue(name, "")) }

	assert.Contains(t, s.Apply(t.Context(), withQueue("a")).Failure, "not root.a")
	assert.False(t, rm.stopped["root.legacy"])
	assert.Empty(t, rm.config.of("root.legacy", stateKey))
	writes := rm.writes
	assert.Contains(t, s.Apply(t.Context(), withQueue("a")).Failure, "not root.a")
	assert.Equal(t, writes, rm.writes, "the same is not tried again at once")

	require.Empty(t, s.Apply(t.Context(), withQueue("b")).Failure)
	rm.refuses = "root.legacy"
	require.ErrorContains(t, s.Uninstall(t.Context()), "not root.legacy")
	assert.False(t, rm.stopped["root.b"])
}

func TestALowerLimitHasNothingPreemptedByItself(t *testing.T) {
	queue, running, waiting := scenario.Queue, scenario.Running, scenario.Waiting
	lowered := queue("a", "quota.gpu=2")
	for name, c := range map[string]struct {
		steps  scenario.Steps
		spared bool
	}{
		"within its limit":           {scenario.Steps{queue("a", "quota.gpu=12")}, false},
		"above its quota":            {scenario.Steps{lowered}, true},
		"above its tenant's maximum": {scenario.Steps{scenario.Tenant("lab", "max.gpu=2"), queue("a", "tenant=lab")}, true},
		"there is room for another":  {scenario.Steps{lowered, waiting("b", "gpu=4")}, true},
		"another wants only a loan":  {scenario.Steps{lowered, queue("b", "min.gpu=4"), running("b", "gpu=4"), waiting("b", "gpu=4")}, true},
		"another lacks its minimum":  {scenario.Steps{lowered, waiting("b", "gpu=8")}, false},
	} {
		state := scenario.Given(append(scenario.Steps{queue("a", ""), queue("b", "min.gpu=8"), running("a", "gpu=12")}, c.steps...)...)
		target, err := marked(state, config{})
		require.NoError(t, err)
		assert.Equal(t, c.spared, target.of(pathOf(state.Plan, domain.QueueHolder("a")), exemptKey) == "true", name)
		assert.Empty(t, target.of("root.b", exemptKey), name)
		files, err := target.files()
		require.NoError(t, err)
		assert.NotContains(t, string(files[0].Content), exemptKey, "an import must not keep it")
	}
}

func TestAGroupThatYARNCannotListIsNotSaved(t *testing.T) {
	state := scenario.Given(scenario.OnCluster(domain.Cluster{Source: domain.SourceFile, Scheduler: Dialect{}.Info()}), scenario.Queue("a", ""))
	check := func(group string) error {
		return domain.Check(state, scenario.Edited(state, scenario.EditQueue("a", func(q *domain.Queue) { q.Groups = []string{group} })), scenario.Roles)
	}
	require.NoError(t, check("Domain Users"))
	assert.Contains(t, fmt.Sprint(check("cn=ml,ou=groups")), "groups with a comma")
}

func TestAQueueAtALimitIsNarrowedWhileAnotherCouldStart(t *testing.T) {
	queue, running, waiting := scenario.Queue, scenario.Running, scenario.Waiting
	stopped, other := waiting("a", "gpu=1"), waiting("b", "gpu=1")
	for name, c := range map[string]struct {
		steps scenario.Steps
		cores domain.Amount // 0 if it is not narrowed
	}{
		"another waits":                {scenario.Steps{stopped, other}, 30},
		"at its tenant's maximum":      {scenario.Steps{scenario.Tenant("lab", "max.gpu=2"), queue("a", "tenant=lab"), stopped, other}, 30},
		"a job ahead keeps its room":   {scenario.Steps{waiting("a", "cpu=5"), stopped, waiting("a", "cpu=7"), other}, 35},
		"no other waits":               {scenario.Steps{waiting("a", "cpu=5"), stopped}, 0},
		"it asks for nothing":          {scenario.Steps{other}, 0},
		"the other is at a limit too":  {scenario.Steps{stopped, queue("b", "quota.gpu=0"), other}, 0},
		"the other would find no room": {scenario.Steps{stopped, running("b", "gpu=14"), other}, 0},
	} {
		state := live(append(scenario.Steps{queue("a", "quota.gpu=2"), queue("b", ""), running("a", "gpu=2 cpu=30")}, c.steps...)...)
		target, err := marked(state, config{})
		require.NoError(t, err)
		planned, err := marked(domain.NewState(state.Cluster, state.Plan, state.Inventory, nil), config{})
		require.NoError(t, err)
		assert.Empty(t, planned.differences(target.widened()), name)
		if c.cores == 0 {
			assert.Empty(t, planned.differences(target), name)
			continue
		}
		path := pathOf(state.Plan, domain.QueueHolder("a"))
		assert.Contains(t, target.of(path, maximumKey), fmt.Sprintf("vcores=%d,yarn.io/gpu=2]", c.cores), name)
		assert.Equal(t, "true", target.of(path, exemptKey), name)
	}
}

func TestANarrowedMaximumDoesNotLast(t *testing.T) {
	plan := scenario.Steps{scenario.Queue("a", "quota.gpu=2"), scenario.Queue("b", "")}
	busy := live(append(plan, scenario.Running("a", "gpu=2"), scenario.Waiting("a", "gpu=1"), scenario.Waiting("b", "gpu=1"))...)
	rm, s := connected(t)
	require.Empty(t, s.Apply(t.Context(), live(plan...)).Failure)
	planned := maps.Clone(rm.config)
	narrow := func() {
		require.Empty(t, s.Apply(t.Context(), busy).Repaired)
		require.NotEqual(t, planned.of("root.a", maximumKey), rm.config.of("root.a", maximumKey))
	}

	narrow()
	files, err := s.Existing(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(files[0].Content), planned.of("root.a", maximumKey), "an import has the plan's")
	assert.NotContains(t, string(files[0].Content), exemptKey)
	require.NoError(t, s.Part(t.Context()))
	assert.Empty(t, planned.differences(rm.config), "once Allot stops")
}
