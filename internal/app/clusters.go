package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/schedulers"
)

// The use cases here are for admins.

// ClusterSettings says where a cluster is, and what it calls people. What is left out stays as it is.
type ClusterSettings struct {
	// Scheduler is its name, in any letter case.
	Scheduler string
	// URL, Namespace and User are those of domain.SchedulerSettings.
	URL, Namespace, User domain.Optional[string]
	// A file that was not sent is nil.
	Nodes, Kubeconfig []byte
	Login             domain.Login
	Identity          *domain.IdentityChange
}

func (in ClusterSettings) upload(present domain.SchedulerSettings) schedulers.Upload {
	return schedulers.Upload{
		Scheduler: in.Scheduler, URL: in.URL.Or(present.URL), Namespace: in.Namespace.Or(present.Namespace), User: in.User.Or(present.User),
		Nodes: in.Nodes, Kubeconfig: in.Kubeconfig, Login: in.Login,
	}
}

// ReplacesSource reports whether the settings have a file, or name another scheduler or another place for it.
func (in ClusterSettings) ReplacesSource(c domain.Cluster) bool {
	return in.upload(c.Settings).Replaces(domain.Origin{Scheduler: c.Scheduler.Kind, Settings: c.Settings})
}

// AddCluster adds a cluster with an empty plan and enforcement off.
func (a *App) AddCluster(ctx context.Context, c Caller, name string, in ClusterSettings, o Options) (Scope, error) {
	origin, problems, err := a.readOrigin(ctx, in, domain.Origin{}, domain.ClusterIdentity{}, o)
	if err = cmp.Or(err, slices.Concat(a.store.CheckNewCluster(ctx, name), problems).Err()); err != nil {
		return Scope{}, err
	}
	if err := a.store.CreateCluster(ctx, name, origin); err != nil {
		return Scope{}, err
	}
	return a.scopeOf(ctx, c.User, name)
}

// ReplaceSource gives a cluster a new node list, kubeconfig or scheduler. Expect gets the version of its identity, if that changes too.
func (a *App) ReplaceSource(ctx context.Context, s Scope, in ClusterSettings, o Options) error {
	return a.store.EditOrigin(ctx, s.Cluster.Name, func(present domain.Origin) (domain.Origin, error) {
		origin, problems, err := a.readOrigin(ctx, in, present, s.Cluster.Identity, o)
		return origin, cmp.Or(err, problems.Err())
	})
}

// readOrigin finds the problems of the source and of the identity, so that all are reported at once.
func (a *App) readOrigin(ctx context.Context, in ClusterSettings, present domain.Origin, id domain.ClusterIdentity, o Options) (domain.Origin, domain.Problems, error) {
	origin, problems := in.upload(present.Settings).Origin(present)
	if in.Identity == nil {
		return origin, problems, nil
	}
	origin.Identity = identityEdit(*in.Identity, o)
	err := a.store.CheckIdentity(ctx, id, origin.Identity)
	if broken, ok := errors.AsType[domain.Problems](err); ok {
		return origin, append(problems, broken...), nil
	}
	return origin, problems, err
}

// EditIdentity changes what a cluster calls users and groups. Expect gets the version of that.
// A preview only finds out what stands in the way.
func (a *App) EditIdentity(ctx context.Context, s Scope, change domain.IdentityChange, o Options) error {
	if o.Preview {
		return a.store.CheckIdentity(ctx, s.Cluster.Identity, identityEdit(change, o))
	}
	return a.store.EditIdentity(ctx, s.Cluster.Name, identityEdit(change, o))
}

func identityEdit(change domain.IdentityChange, o Options) domain.IdentityEdit {
	return func(id *domain.ClusterIdentity) error {
		if err := o.expect(id.Version()); err != nil {
			return err
		}
		*id = change.Over(*id)
		return o.Unreadable.Err()
	}
}

// expiryWarning tells an admin when the cluster's credentials expire, if that is soon.
func (a *App) expiryWarning(ctx context.Context, s Scope) string {
	if !s.Access.User().IsAdmin() || s.Cluster.Source != domain.SourceKubeconfig {
		return ""
	}
	origin, err := a.store.Origin(ctx, s.Cluster.Name)
	if err != nil {
		return "" // the worker reports that
	}
	return schedulers.ExpiryWarning(origin)
}

// DeleteCluster makes Allot forget a cluster. What it wrote there stays.
func (a *App) DeleteCluster(ctx context.Context, s Scope) error {
	return a.store.DeleteCluster(ctx, s.Cluster.Name)
}
