package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/planfile"
)

func TestExportThenApplyChangesNothing(t *testing.T) {
	s := newDemo(t)
	exported := s.ok("export")
	assert.Contains(t, exported, "\n  pretraining:\n")
	s.write("plan.yaml", exported)
	assert.Regexp(t, `^No changes\. The plan is at revision \d+\.\n$`, s.ok("apply -f plan.yaml --prune"))
	s.ok("apply -f plan.yaml --prune --dry-run --exit-code")
	assert.Equal(t, exported, s.ok("export"))
}

func TestADryRunShowsTheDiffAndTheCapacityAndSavesNothing(t *testing.T) {
	s := newLab(t)
	edited := strings.NewReplacer("gpu: 12", "gpu: 10", "gpu: 8", "gpu: 6", "[ann]", "[bob]").Replace(labPlan)
	s.write("plan.yaml", edited)
	reader := s.as(db.FirstAdmin, true)

	shown := squeezed(reader.ok("apply -f plan.yaml --create-users --dry-run"))
	for _, want := range []string{
		"~ queue `vision`\nGPU quota: 12 -> 10\nMembers: +bob -ann\n~ queue `vision` in pool `default`\nMinimum GPU: 8 -> 6\n",
		"vision default GPU 8 -> 6 0 12 -> 10 0\n", "New users, without a password:\nbob\n",
		"Dry run on revision 1: 0 to add, 2 to change, 0 to remove. Nothing was saved.\n",
	} {
		assert.Contains(t, shown, want)
	}
	stdout, _ := reader.run(exitDiffers, "apply -f plan.yaml --create-users --dry-run --exit-code -o json")
	assert.Len(t, parsed[api.PlanChange](t, stdout).Differences, 2)
	assert.Contains(t, reader.fails(exitNotAsked, "apply -f plan.yaml --create-users"), "read-only")
	assert.Contains(t, s.fails(exitWrongFlag, "apply -f plan.yaml --exit-code"), "--exit-code needs --dry-run")
	assert.Contains(t, s.fails(exitStale, "apply -f plan.yaml --create-users --if-revision 0"), "no longer at that revision")
	assert.Equal(t, labPlan, s.ok("export"))

	assert.Contains(t, s.ok("apply -f plan.yaml --create-users --if-revision 1"), "Saved revision 2: 0 added, 2 changed, 0 removed.")
	assert.Equal(t, edited, s.ok("export"))
}

func TestOnlyThePruneFlagDeletes(t *testing.T) {
	s := newLab(t)
	without := strings.Replace(labPlan, "  speech:\n    quota: {shared_gpu: 0}\n", "", 1)
	assert.Contains(t, s.with("ALLOT_PRUNE=true").reading(without).ok("apply -f -"), "kept without --prune:\n  queue `speech`\n")
	assert.Equal(t, labPlan, s.ok("export"))
	assert.Contains(t, s.reading(without).ok("apply -f - --prune"), "- queue `speech`\n")
	assert.Equal(t, without, s.ok("export"))
}

func TestApplyAndCheckRefuseAFileAlike(t *testing.T) {
	s := newLab(t)
	bomb := "version: 1\na: &a [" + strings.Repeat("x,", 99) + "x]\n"
	for _, name := range "bcde" {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 99) + "x]\n"
	}
	for want, content := range map[string]string{
		"plan.yaml, line 6: `queues.vision.member` is an unknown key":                         strings.Replace(labPlan, "members", "member", 1),
		"plan.yaml, line 10: Queue `vision` in pool `default`: Minimum GPU can be at most 16": strings.NewReplacer("gpu: 8", "gpu: 17", "gpu: 12", "gpu: 20").Replace(labPlan),
		"plan.yaml: The file is empty":                                                        "",
		"plan.yaml: The file is larger than 16 MiB":                                           labPlan + strings.Repeat("#", planfile.MaxSize),
		"plan.yaml, line 1: The file is nested more than 100":                                 strings.Repeat("[", 500) + strings.Repeat("]", 500),
		"plan.yaml, line 4: The YAML aliases expand to more than":                             bomb,
	} {
		s.write("plan.yaml", content)
		message := s.fails(exitRefused, "apply -f plan.yaml --prune")
		assert.Contains(t, message, want)
		assert.Equal(t, message, s.fails(exitRefused, "check -f plan.yaml --nodes nodes.json"))
	}
	assert.Contains(t, s.fails(exitRefused, "apply -f missing.yaml"), "missing.yaml")
	assert.Equal(t, labPlan, s.ok("export"))
}

func TestNoVerdictIsToldFromARefusal(t *testing.T) {
	s := newLab(t)
	s.write("plan.yaml", labPlan)
	serve := func(handler http.Handler) *httptest.Server {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server
	}
	loginPage := serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) }))
	silent := serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	for variable, want := range map[string]string{
		"ALLOT_TOKEN=wrong":             "unknown, expired or revoked",
		"ALLOT_CLUSTER=other":           "no cluster named `other`",
		"ALLOT_SERVER=allot":            "must be like https://",
		"ALLOT_SERVER=" + loginPage.URL: "not as Allot's API does",
		"ALLOT_SERVER=" + serve(http.RedirectHandler(loginPage.URL, http.StatusMovedPermanently)).URL: "redirects to " + loginPage.URL,
	} {
		assert.Contains(t, s.with(variable).fails(exitNotAsked, "apply -f plan.yaml"), want)
		assert.Contains(t, s.with(variable).fails(exitNotAsked, "export"), want)
	}
	assert.Contains(t, s.with("ALLOT_SERVER="+silent.URL).fails(exitNotAsked, "export --timeout 50ms"), "no answer within the timeout")
	s.as("ann", false).fails(exitNotAsked, "export")
}

func TestTextCannotSteerTheTerminal(t *testing.T) {
	s := newLab(t)
	shown := s.reading(labPlan + `unmodelled: {yarn: {key: "a\e[2J\n::error::b"}}`).ok("apply -f - --dry-run")
	assert.Contains(t, shown, "    key: a\uFFFD[2J ::error::b\n")
}
