package db_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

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
		require.NoError(t, writer.SaveInventory(ctx, state.Cluster, domain.Inventory{}, inventory))
		if round%2 == 0 {
			require.NoError(t, writer.SaveJobs(ctx, state.Cluster, jobs))
		} else {
			require.NoError(t, writer.SaveSharedJobs(ctx, state.Cluster, state.WithJobs(jobs).Jobs))
		}
		if random.IntN(2) == 0 {
			state, err = reader.State(ctx, "lab")
			require.NoError(t, err)
			require.Equal(t, inventory.Nodes, slices.Concat(state.Inventory.Nodes), "round %d", round)
			require.Equal(t, jobs, domain.CopyJobs(state.Jobs), "round %d", round)
		}
	}
}
