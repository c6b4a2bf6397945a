package api_test

import (
	"testing"
	"time"
)

func TestTheOverviewIsThatOfTheConsole(t *testing.T) {
	s := newTeams(t)
	old := waiting("old", "theirs", "bob", 99)
	old.Submitted = time.Now().Add(-2 * time.Hour)
	s.goLive(running("train", "ours", "ann", 2), old)

	s.admin.get(lab+"/overview").has(
		"attention.*.kind", `["enforcement-off","long-waits"]`, "attention.1.cases.0.name", `"old"`, "attention.0.page", `"/clusters/lab/enforcement"`,
		"first_steps.*.done", "[true,true,true,false]", "standings.*.name", `["team","ours","rivals","theirs"]`, "standings.1.used", "2",
	)
	s.as("lead").get(lab+"/overview").has("attention.*.kind", `["enforcement-off"]`, "attention.0.page", "", "first_steps", "[]", "standings.*.name", `["team","ours"]`)

	s.admin.get("/overview").has("cards", "16", "jobs.waiting", "1", "models.0.cards", "16", "clusters.0.attention.1.gravity", `"warning"`)
	s.as("lead").get("/overview").has("jobs.waiting", "0", "jobs.running", "1")
}
