package db_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/secret"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func TestAProcessThatLooksNowAndThenSeesEveryChange(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), db.Config{URL: dbtest.URL(t), Key: secret.Generate(), Schedulers: schedulers.All()}
	open := func() *db.Store {
		store, err := db.Open(ctx, config)
		require.NoError(t, err)
		t.Cleanup(store.Close)
		return store
	}
	writers, reader := []*db.Store{open(), open()}, open()
	require.NoError(t, reader.CreateCluster(ctx, "lab", domain.Origin{Kind: domain.SourceInCluster}))
	state, err := reader.State(ctx, "lab")
	require.NoError(t, err)

	conn, err := pgx.Connect(ctx, config.URL)
	require.NoError(t, err)
	defer func() { require.NoError(t, conn.Close(ctx)) }()

	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		var inventory domain.Inventory
		var jobs []domain.Job
		for i := range 6 { // each is absent, or of one of two sizes
			if cards := (domain.Amounts{domain.GPU: domain.Amount(random.IntN(3))}); cards[domain.GPU] > 0 {
				inventory.Nodes = append(inventory.Nodes, domain.Node{Name: fmt.Sprint("node-", i), Installed: cards})
				jobs = append(jobs, domain.Job{ID: fmt.Sprint("job-", i), Requests: cards})
			}
		}
		writer := writers[random.IntN(2)]
		switch round % 20 {
		case 9: // the reader is too far behind
			_, err = conn.Exec(ctx, `DELETE FROM changes`)
			require.NoError(t, err)
		case 18:
			_, err = conn.Exec(ctx, `DROP TABLE IF EXISTS backup, backup_version;
				CREATE TABLE backup AS TABLE jobs; CREATE TABLE backup_version AS SELECT jobs_version FROM clusters`)
			require.NoError(t, err)
			jobs = append(jobs, domain.Job{ID: "lost"})
		case 19: // the backup is restored, and a new process goes past the version that was lost
			_, err = conn.Exec(ctx, `DELETE FROM changes WHERE kind = 'jobs' AND version > (TABLE backup_version);
				DELETE FROM jobs; INSERT INTO jobs TABLE backup; UPDATE clusters SET jobs_version = (TABLE backup_version)`)
			require.NoError(t, err)
			writer = open()
			require.NoError(t, writer.SaveJobs(ctx, state.Cluster, []domain.Job{{ID: "other"}}))
			jobs = append(jobs, domain.Job{ID: "restored"})
		}
		require.NoError(t, writer.SaveInventory(ctx, state.Cluster, domain.Inventory{}, inventory))
		if round%2 == 0 {
			require.NoError(t, writer.SaveJobs(ctx, state.Cluster, jobs))
		} else {
			require.NoError(t, writer.SaveSharedJobs(ctx, state.Cluster, state.WithJobs(jobs).Jobs))
		}
		if random.IntN(2) == 0 || round%20 >= 18 {
			state, err = reader.State(ctx, "lab")
			require.NoError(t, err)
			require.Equal(t, inventory.Nodes, slices.Concat(state.Inventory.Nodes), "round %d", round)
			require.Equal(t, jobs, domain.CopyJobs(state.Jobs), "round %d", round)
		}
	}
}

func TestReadersDoNotWaitWhileTheNextStateIsPreparedButSeeEverySave(t *testing.T) {
	books := newBooks(t)
	ctx, store, cluster := t.Context(), books.store, books.state().Cluster
	require.NoError(t, store.SaveInventory(ctx, cluster, domain.Inventory{}, domain.Inventory{Nodes: []domain.Node{{Name: "n1"}}, Components: books.state().Inventory.Components}))
	require.NoError(t, store.SetEnforcing(ctx, cluster.Name, true, ""))
	prepared := 0
	store.KeepReady(cluster, new(db.Preparation(func(next *domain.State) {
		prepared++
		require.Len(t, next.Jobs, 1)
		require.Empty(t, books.state().Jobs)

		maintenance := domain.Maintenance{By: "admin", Note: "fans", Since: time.Now(), Until: time.Now().Add(time.Hour)}
		require.NoError(t, store.BeginMaintenance(ctx, cluster.Name, []string{"n1"}, maintenance))
		require.NotNil(t, books.state().Inventory.Nodes[0].Maintenance)
	})))
	require.NoError(t, store.SaveJobs(ctx, cluster, []domain.Job{{ID: "a"}}))
	require.Equal(t, 1, prepared)
	require.Len(t, books.state().Jobs, 1)
	require.NotNil(t, books.state().Inventory.Nodes[0].Maintenance)
}
