package app

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/cluster/simulated"
)

const (
	readingTimeout   = 30 * time.Second
	uninstallTimeout = 3 * time.Minute
)

var errPlanningOnly = domain.Refuse(domain.ErrInUse, "This cluster is for planning only, so Allot has no connection to it.")

// Existing is a scheduler's configuration as a plan.
type Existing struct {
	cluster.Imported
	// Stamp is set if the cluster is ahead of the database. Saving the plan with it lets Allot write there.
	Stamp domain.Stamp
}

// ExistingPlan asks the cluster for its scheduler's configuration, and reads that as a plan.
// Of a cluster that is ahead of the database, it reads what Allot wrote.
func (a *App) ExistingPlan(ctx context.Context, s Scope) (existing Existing, err error) {
	adopter, err := a.adopter(ctx, s)
	if err != nil {
		return existing, err
	}
	reading, cancel := context.WithTimeout(ctx, readingTimeout)
	defer cancel()
	// The stamp is read first, so that it vouches for nothing that is written after the rest was read.
	if existing.Stamp, err = a.unknownStamp(reading, s, adopter); err != nil {
		return existing, err
	}
	if s.Cluster.SyncedAt.IsZero() {
		return existing, domain.Refuse(domain.ErrInUse, "Allot has yet to read the cluster's nodes, which it makes the pools of. Try again in a moment.")
	}
	if existing.Stamp != "" {
		existing.Imported, err = a.readWritten(reading, s, adopter)
	} else {
		existing.Imported, err = readExisting(reading, s, adopter)
	}
	if err != nil {
		return existing, err
	}
	existing.Plan = existing.Plan.Tidy()
	for i, loss := range existing.Losses { // nobody sees the files, so their lines would mean nothing
		existing.Losses[i] = cluster.Loss{Subject: loss.Subject, Reason: strings.Join(strings.Fields(loss.Reason), " ")}
	}
	return existing, nil
}

const unreadable = "Allot could not read the scheduler's configuration."

// unknownStamp returns the stamp that stops Allot from writing, or would if enforcement were on.
func (a *App) unknownStamp(ctx context.Context, s Scope, adopter cluster.Adopter) (domain.Stamp, error) {
	stamp, err := adopter.Stamp(ctx)
	if err != nil {
		return "", clusterFailure(unreadable, err)
	}
	if ahead := s.Cluster.Ahead(); stamp == "" && ahead != nil {
		stamp = ahead.Stamp
	}
	if known, err := a.store.KnowsStamp(ctx, s.Cluster, stamp); known || err != nil {
		return "", err
	}
	return stamp, nil
}

func readExisting(ctx context.Context, s Scope, adopter cluster.Adopter) (cluster.Imported, error) {
	files, err := adopter.Existing(ctx)
	if err != nil {
		return cluster.Imported{}, clusterFailure(unreadable, err)
	}
	imported, err := s.Dialect.Import(files, s.Inventory)
	return imported.InAllotsNames(s.Cluster.Identity), clusterFailure("Allot could not make a plan of the scheduler's configuration.", err)
}

func (a *App) readWritten(ctx context.Context, s Scope, adopter cluster.Adopter) (cluster.Imported, error) {
	written, err := adopter.Written(ctx, s.State)
	if errors.Is(err, domain.ErrNotFound) { // the other database's plan was empty
		return readExisting(ctx, s, adopter)
	} else if err != nil {
		return cluster.Imported{}, clusterFailure(unreadable, err)
	}
	for _, cordon := range s.WouldDelete(nil, time.Now()) {
		written.Found.Losses = append(written.Found.Losses, cluster.Loss{
			Subject: "Node " + cordon.Name, Reason: "Allot knows of no maintenance for it, and will lift its cordon. To keep that, order its maintenance first.",
		})
	}
	lasting, err := a.store.LastingPlan(ctx, s.Cluster)
	return written.Over(lasting, s.State), err
}

// Uninstall removes what Allot wrote into a cluster, and switches enforcement off. A caller who leaves does not stop it halfway.
func (a *App) Uninstall(ctx context.Context, s Scope, preview bool) error {
	if s.Cluster.Ahead() != nil {
		return errUnseen
	}
	if s.Cluster.Simulated() {
		return domain.Refuse(domain.ErrInUse, "A simulated cluster runs by its plan, so there is nothing to uninstall.")
	}
	if preview && s.Cluster.Live() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), uninstallTimeout)
	defer cancel()
	return a.store.Uninstall(ctx, s.Cluster, func(ctx context.Context) error {
		adopter, err := a.adopter(ctx, s)
		if err != nil {
			return err
		}
		if err := a.refuseUnseen(ctx, s, adopter); err != nil {
			return err
		}
		return clusterFailure("Allot could not uninstall all that it wrote. It keeps the cluster, with enforcement as it was.", adopter.Uninstall(ctx))
	})
}

var errUnseen = domain.Refuse(domain.ErrInUse, "The cluster has changes that Allot's database does not know, so Allot uninstalls nothing. "+
	"Adopt or overwrite them first. The Enforcement page offers both while enforcement is on, and Allot writes nothing until you choose.")

// refuseUnseen keeps an uninstall from deleting what another database wrote.
func (a *App) refuseUnseen(ctx context.Context, s Scope, adopter cluster.Adopter) error {
	stamp, err := adopter.Stamp(ctx)
	if err != nil {
		return clusterFailure(unreadable, err)
	}
	known := stamp.Digest() == s.Digest()
	switch {
	case stamp == "":
		known, err = a.accountsForQueues(ctx, s, adopter)
	case !known:
		known, err = a.store.KnowsStamp(ctx, s.Cluster, stamp)
	}
	if err == nil && !known {
		return errUnseen
	}
	return err
}

// accountsForQueues judges a cluster without a stamp by the queues that can be read back.
func (a *App) accountsForQueues(ctx context.Context, s Scope, adopter cluster.Adopter) (bool, error) {
	written, _ := adopter.Written(ctx, s.State) // what an earlier uninstall left may make no plan, and must still go
	var queues []domain.Item
	for _, name := range domain.SortedNames(written.Found.Plan.Queues) {
		queues = append(queues, domain.Item{Kind: domain.ItemQueue, Name: name})
	}
	return a.store.AccountsFor(ctx, s.Cluster, s.WouldDelete(queues, time.Now()))
}

// adopter opens a connection of its own, since the worker's may be in another process.
func (a *App) adopter(ctx context.Context, s Scope) (adopter cluster.Adopter, err error) {
	if !s.Cluster.Live() {
		return nil, errPlanningOnly
	}
	if s.Cluster.Simulated() {
		return simulated.Adopter{}, nil
	}
	origin, err := a.store.Origin(ctx, s.Cluster.Name)
	if err == nil {
		_, adopter, err = schedulers.Connect(s.Cluster.Name, origin)
	}
	return adopter, clusterFailure("Allot could not connect to the cluster.", err)
}

// clusterFailure words an error for an admin, who may know the cause. A refusal is worded already.
func clusterFailure(what string, err error) error {
	if _, refused := errors.AsType[*domain.Refusal](err); refused || err == nil {
		return err
	}
	return domain.Refuse(domain.ErrCluster, "%s Cause: %s.", what, strings.TrimSuffix(err.Error(), "."))
}
