// Package demo is a made-up cluster with a plan and users, to try the console on.
package demo

import (
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"time"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/event"
	"github.com/allot-project/allot/internal/secret"
)

// Cluster is the name of the demo's cluster.
const Cluster = "demo"

// firstSummary is that of the demo's first revision, in every release.
const firstSummary = "Loaded the demo plan"

// Login is one of the demo's users.
type Login struct {
	User, Role string
	// Password is empty if someone has chosen another.
	Password string
}

func logins() []Login {
	return []Login{
		{User: db.FirstAdmin, Role: "admin"},
		{User: researchLead, Role: "admin of the tenant research"},
		{User: trainer, Role: "sub-user in pretraining and vision"},
		{User: evaluator, Role: "sub-user in evaluation, pretraining and speech"},
		{User: server, Role: "sub-user in inference and ranking"},
		{User: student, Role: "sub-user in notebooks and vision"},
	}
}

// Password is a demo user's password. It comes from the secret key, so that it
// differs between installations and can be printed at every start without being stored.
func Password(key secret.Key, user string) string {
	return hex.EncodeToString(key.Derive("demo password of " + user)[:8])
}

// Load adds what is missing of the demo to a store that has its first admin,
// and leaves alone what is there, edits included. So a load that was cut short
// is finished by the next. The cluster is for planning only until Enliven.
func Load(ctx context.Context, store *db.Store, key secret.Key) ([]Login, error) {
	ctx = asAuthor(ctx)
	state, err := store.State(ctx, Cluster)
	if errors.Is(err, domain.ErrNotFound) {
		state, err = createCluster(ctx, store)
	}
	if err != nil {
		return nil, err
	}
	if state.Cluster.Revision == 0 && hasDemoNodes(state) {
		if err := createPlan(ctx, store, key); err != nil {
			return nil, err
		}
	}

	var existing []Login
	for _, login := range logins() {
		if _, err := store.User(ctx, login.User); errors.Is(err, domain.ErrNotFound) {
			continue
		}
		if password := Password(key, login.User); store.CheckPassword(ctx, login.User, password) == nil {
			login.Password = password
		}
		existing = append(existing, login)
	}
	return existing, nil
}

func asAuthor(ctx context.Context) context.Context {
	return event.WithActor(ctx, event.Actor{Name: author().Name, Source: "demo data"})
}

func createCluster(ctx context.Context, store *db.Store) (*domain.State, error) {
	inventory, err := Inventory()
	if err != nil {
		return nil, err
	}
	if err := store.CreateCluster(ctx, Cluster, domain.Origin{Kind: domain.SourceFile, Inventory: inventory}); err != nil {
		return nil, err
	}
	return store.State(ctx, Cluster)
}

func createPlan(ctx context.Context, store *db.Store, key secret.Key) error {
	for _, login := range logins()[1:] {
		_, err := store.User(ctx, login.User)
		if errors.Is(err, domain.ErrNotFound) {
			_, err = store.CreateUser(ctx, login.User, Password(key, login.User), domain.RoleUser)
		}
		if err != nil {
			return err
		}
	}
	_, err := store.Change(ctx, db.Edit{
		Cluster: Cluster, By: author(), Summary: firstSummary,
		Apply: func(plan domain.Plan, _ *domain.State) error {
			maps.Copy(plan.Pools, pools())
			maps.Copy(plan.Tenants, tenants())
			for name, queue := range queues() {
				plan.PutQueue(name, queue)
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	return errors.Join(loadHistory(ctx, store), loadNodeCare(ctx, store), loadTimed(ctx, store), loadBudgets(ctx, store), loadUsage(ctx, store))
}

// stateOfThePast has the demo's first plan, so that neither an edit nor the time plan of the hour changes what has been.
func stateOfThePast(ctx context.Context, store *db.Store) (*domain.State, error) {
	state, err := store.State(ctx, Cluster)
	if err != nil {
		return nil, err
	}
	plan, err := store.PlanAt(ctx, state.Cluster, 1)
	cluster := state.Cluster
	cluster.Source, cluster.Enforcing = domain.SourceSimulated, true
	return domain.NewState(cluster, plan, state.Inventory, nil), err
}

func loadUsage(ctx context.Context, store *db.Store) error {
	state, err := stateOfThePast(ctx, store)
	if err != nil {
		return err
	}
	samples, err := pastUsage(state, time.Now())
	if err != nil {
		return err
	}
	return store.SeedUsage(ctx, state.Cluster, samples)
}
