package main

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/cluster"
)

// obliging stands in for a cluster that does all that it is asked about a job. The real ones are tested end to end.
type obliging struct{}

func openObliging(string, domain.Origin) (cluster.JobControl, error) { return obliging{}, nil }

func (obliging) Act(context.Context, *domain.State, domain.Work, domain.JobAction) error { return nil }

func (obliging) Logs(context.Context, *domain.State, []domain.Job) ([]string, error) {
	return []string{"main"}, nil
}

func (obliging) ReadLog(_ context.Context, _ *domain.State, parts []domain.Job, _ cluster.LogRequest) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("log of " + parts[0].ID + "\n")), nil
}

// newBusyLab has ann's waiting job "train", two of hers named "twin", and her failed job "broken".
func newBusyLab(t *testing.T) site {
	t.Helper()
	s, ctx := newLab(t), t.Context()
	state, err := s.store.State(ctx, "lab")
	require.NoError(t, err)
	job := func(id, name string) domain.Job {
		return domain.Job{ID: id, UID: id, Name: name, Kind: "Job", Queue: "vision", User: "ann", Pods: 1, Requests: domain.Amounts{domain.GPU: 2}, Submitted: time.Now().Add(-time.Hour)}
	}
	require.NoError(t, s.store.SetOrigin(ctx, "lab", domain.Origin{Kind: domain.SourceInCluster}))
	require.NoError(t, s.store.SaveInventory(ctx, state.Cluster, domain.Inventory{}, state.Inventory))
	require.NoError(t, s.store.SetEnforcing(ctx, "lab", true, ""))
	require.NoError(t, s.store.SaveJobs(ctx, state.Cluster, []domain.Job{job("1", "train"), job("2", "twin"), job("3", "twin")}))
	require.NoError(t, s.store.RecordExits(ctx, state, []domain.Exit{{Job: job("4", "broken"), At: time.Now(), Outcome: domain.Failed, Reason: "Exit code 3.\x1b[2J"}}))
	return s
}

func TestJobsAreListedAndFoundByNameIDOrKey(t *testing.T) {
	ann := newBusyLab(t).as("ann", true)
	assert.Contains(t, squeezed(ann.ok("jobs")), " train vision ann waiting 60m 2 GPUs ")
	jobs := parsed[[]api.Job](t, ann.ok("jobs --search twin -o json"))
	require.Len(t, jobs, 2)
	assert.Contains(t, squeezed(ann.ok("jobs history --outcome failed")), " broken vision ann failed ")

	shown := ann.ok("jobs show broken")
	assert.Contains(t, shown, "It failed. Exit code 3.")
	assert.NotContains(t, shown, "\x1b")
	assert.Contains(t, ann.fails(exitRefused, "jobs log twin"), jobs[1].Key)
	assert.Contains(t, ann.fails(exitNotAsked, "jobs log "+jobs[1].Key), "no log until it has started")
	assert.Equal(t, "log of 4\n", ann.ok("jobs log 4 --follow"))
	assert.Contains(t, ann.fails(exitNotAsked, "jobs show nothing"), "There is no job named")
	assert.Contains(t, ann.fails(exitNotAsked, "jobs stop train --yes"), "read-only")
}

func TestAnActionOnAJobAsksFirst(t *testing.T) {
	ann := newBusyLab(t).as("ann", false)
	assert.Contains(t, ann.fails(exitRefused, "jobs stop train"), "Job train (of ann, in queue vision). ")
	ann.reading("no\n").fails(exitRefused, "jobs stop train")
	assert.Equal(t, "Held job train (of ann, in queue vision).\n", ann.reading("Y\n").ok("jobs hold train --reason lunch"))
	ann.ok("jobs priority train urgent -y")
	assert.Contains(t, ann.fails(exitRefused, "jobs stop broken -y"), "The job has ended.")

	var done []string
	for _, entry := range parsed[api.JobHistory](t, ann.ok("jobs show train -o json")).Timeline[1:] {
		done = append(done, entry.Text)
	}
	assert.Equal(t, []string{"`ann` held it. Their reason: lunch", "`ann` gave it urgent priority."}, done)
}
