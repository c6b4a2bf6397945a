package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

func TestASurmisedExitIsNoSecondRecordOfAKnownJob(t *testing.T) {
	b, start := newBooks(t), time.Now().Add(-24*time.Hour).Truncate(time.Second)
	exit := func(id, uid string, hour int, surmised bool) domain.Exit {
		job := gpuJob(id, "a", "ann", 1, start.Add(time.Duration(hour)*time.Hour))
		job.UID = uid
		return domain.Exit{Job: job, At: job.Started.Add(2 * time.Hour), Outcome: domain.Succeeded, Surmised: surmised}
	}
	require.NoError(t, b.store.RecordExits(t.Context(), b.state(), []domain.Exit{exit("recorded", "1", 0, false)}))
	require.NoError(t, b.store.RecordExits(t.Context(), b.state().WithJobs([]domain.Job{exit("listed", "2", 0, false).Job}), []domain.Exit{
		exit("recorded", "again", 1, true), exit("recorded", "3", 5, true), exit("listed", "again", 1, true),
		exit("told", "again", 1, true), exit("told", "4", 0, false), exit("missed", "5", 0, true), exit("missed", "again", 1, true),
	}))
	var uids []string
	require.NoError(t, b.pool.QueryRow(t.Context(), `SELECT array_agg(part #>> '{job,uid}') FROM job_parts`).Scan(&uids))
	assert.ElementsMatch(t, []string{"1", "3", "4", "5"}, uids)
}
