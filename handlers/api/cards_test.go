package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/idle"
)

func cardOperations() []operation {
	const c = "/clusters/{cluster}"
	return []operation{
		{"GET " + c + "/prometheus", admin}, {"PATCH " + c + "/prometheus", admin}, {"DELETE " + c + "/prometheus", admin},
		{"GET " + c + "/waste", member}, {"GET " + c + "/idle-jobs", member},
		{"GET " + c + "/queues/{queue}/card-use", member}, {"GET " + c + "/nodes/{node}/card-use", tenantAdmin},
	}
}

// No worker runs here, so nothing is read.
const prometheus = `{"url": "https://prometheus.invalid", "auth": "password", "user": "allot", "secret": "s3cret"}`

func TestAClusterIsGivenItsPrometheus(t *testing.T) {
	s := newLab(t)
	const path = lab + "/prometheus"
	none := s.admin.get(path).ok().header.Get("ETag")
	saved := s.admin.patch(path, prometheus, "If-Match", none).ok().has("settings.auth", `"password"`, "settings.user", `"allot"`)
	require.NotContains(t, saved.body, "s3cret")
	s.admin.patch(path, `{"matchers": "a=\"b\""}`, "If-Match", none).want(http.StatusPreconditionFailed)
	s.admin.patch(path, `{"url": "https://other.invalid"}`).wantProblem("body.secret", "Give the password again")
	s.admin.delete(path).want(http.StatusNoContent)
	s.admin.delete(path).want(http.StatusNotFound)
}

func TestAQueuesIdleRuleIsSetAndCleared(t *testing.T) {
	s := newTeams(t)
	const path = lab + "/queues/ours"
	s.admin.patch(path, `{"idle_after": "2h"}`).wantProblem("body.idle_grace", "give the grace")
	s.admin.patch(path, `{"idle_after": "2h", "idle_grace": "90m"}`).ok()
	s.as("ann").get(path).ok().has("settings.idle_after", `"2h"`, "settings.idle_grace", `"1h30m"`)
	s.admin.patch(path, `{"idle_after": null}`).ok()
	s.admin.get(path).ok().has("settings.idle_grace", "null")
}

func TestCardUseKeepsToTheRoles(t *testing.T) {
	s := newTeams(t)
	ours, theirs := running("a", "ours", "ann", 2), running("c", "theirs", "bob", 2)
	s.goLive(ours, theirs)
	s.admin.patch(lab+"/prometheus", prometheus).ok()
	now, state, found := time.Now(), s.state(), idle.Findings{Watches: map[string]idle.Watch{}}
	cards := idle.Cards{Held: 2 * domain.HeldUnit, Measured: 2 * domain.HeldUnit, Idle: 2 * domain.HeldUnit}
	for _, job := range []domain.Job{ours, theirs} {
		found.Entries = append(found.Entries, idle.Entry{Job: job, Tenant: state.Plan.PathOf(domain.QueueHolder(job.Queue)), Node: "gpu-1", At: now, Tally: idle.Over(cards, time.Hour)})
		found.Watches[job.Key()] = idle.Watch{Job: job.Ref(), User: job.User, Cards: cards, Since: now.Add(-time.Hour)}
	}
	source, err := s.store.Prometheus(t.Context(), state.Cluster)
	require.NoError(t, err)
	require.NoError(t, s.store.SaveCardRound(t.Context(), state, source.Version, idle.Read{At: now, Expires: now.Add(time.Hour)}, found))

	ann := s.as("ann")
	s.admin.get(lab+"/waste?limit=1&offset=1").ok().has("total", "2", "sum.idle_gpu_hours", "4", "items.0.idle_gpu_hours", "2")
	ann.get(lab+"/waste").ok().has("total", "1", "items.0.name", `"a"`, "sum.idle_gpu_hours", "2", "sum.idle_cost", "null")
	ann.get(lab+"/waste?by=node").wantProblem("query.by", "that you can choose")
	ann.get(lab+"/idle-jobs").ok().has("total", "1", "items.0.cards", "2")
	ann.get(lab+"/jobs/"+ours.Key()).ok().has("card_use.now.idle", "2", "card_use.past.use_percent", "0")
	ann.get(lab+"/queues/ours/card-use").ok().has("now.held", "2", "past.idle_gpu_hours", "2")
	ann.get(lab + "/queues/theirs/card-use").want(http.StatusNotFound)
	s.admin.get(lab+"/nodes/gpu-1/card-use").ok().has("past.idle_gpu_hours", "4")
}
