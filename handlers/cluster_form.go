package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/forms"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/views"
)

// ShowNewCluster shows the form that adds a cluster.
func ShowNewCluster(c *Call) error {
	return c.show(views.NewCluster(c.shell(), clusterForm(domain.Cluster{}, c.posted())))
}

// CreateCluster adds a cluster from a node list, a kubeconfig or an address.
func CreateCluster(c *Call) error {
	form := clusterForm(domain.Cluster{}, c.posted())
	settings, options, err := c.postedSettings(form)
	if err == nil {
		_, err = c.App.AddCluster(c.ctx(), c.Caller, form.Name, settings, options)
	}
	switch form.Problems, err = problemsIn(err); {
	case err != nil:
		return err
	case len(form.Problems) > 0:
		return c.render(statusFor(form.Problems), views.NewCluster(c.shell(), form))
	}
	return c.done(paths.Cluster(form.Name).Overview(), "Added cluster `"+form.Name+"`.")
}

// ShowClusterSettings shows the forms for a cluster's source and its names for people.
func ShowClusterSettings(c *Call) error {
	return c.show(views.ClusterSettings(c.shell(), clusterForm(c.Cluster, c.posted())))
}

// SaveClusterSettings gives a cluster a new node list, kubeconfig or scheduler, or other names for people.
func SaveClusterSettings(c *Call) error {
	form := clusterForm(c.Cluster, c.posted())
	settings, options, err := c.postedSettings(form)
	if err != nil {
		return err
	}
	next, message := c.at().Overview(), "Replaced the cluster's source."
	if settings.Identity != nil && !settings.ReplacesSource(c.Cluster) {
		next, message = c.at().Page("settings"), "Saved the cluster's names for people."
		form.Renames, form.Seen = c.unconfirmedRenames(*settings.Identity)
		options.Preview = len(form.Renames) > 0
		err = c.App.EditIdentity(c.ctx(), c.Scope, *settings.Identity, options)
	} else {
		err = c.App.ReplaceSource(c.ctx(), c.Scope, settings, options)
	}
	if err != nil { // there is nothing to confirm yet
		form.Renames, form.Seen = nil, ""
	}
	if errors.Is(err, domain.ErrStale) {
		form.Identity.Version = c.Cluster.Identity.Version()
		form.Problems.Add("", "Someone changed these names after you opened the form. Nothing was saved. The form now has their changes and yours; save it again.")
		return c.render(http.StatusConflict, views.ClusterSettings(c.shell(), form))
	}
	switch form.Problems, err = problemsIn(err); {
	case err != nil:
		return err
	case len(form.Problems) > 0 || options.Preview:
		return c.render(statusFor(form.Problems), views.ClusterSettings(c.shell(), form))
	}
	return c.done(next, message)
}

// unconfirmedRenames returns whose access a change would rewrite at once, and the value of the field "seen"
// that confirms just that. A script, which sends no such field, is not asked.
func (c *Call) unconfirmedRenames(change domain.IdentityChange) (renames []domain.Rename, seen string) {
	if !c.Cluster.Enforcing || !c.posted().Has("seen") {
		return nil, ""
	}
	renames = change.Over(c.Cluster.Identity).Renames(c.Cluster.Identity, c.Plan)
	if seen = domain.Fingerprint(renames); seen == c.posted().Get("seen") {
		return nil, ""
	}
	return renames, seen
}

// clusterForm reads a post over the present settings. One that a script leaves out stays as it is.
func clusterForm(present domain.Cluster, posted url.Values) views.ClusterForm {
	stored := url.Values{
		"scheduler":     {string(cmp.Or(present.Scheduler.Kind, schedulers.All().Default().Kind))},
		"scheduler_url": {present.Settings.URL}, "scheduler_namespace": {present.Settings.Namespace}, "scheduler_user": {present.Settings.User},
	}
	fields := domain.Union(stored, forms.Refreshed(posted, stored))
	return views.ClusterForm{
		Name: fields.Get("name"), Scheduler: fields.Get("scheduler"), URL: fields.Get("scheduler_url"), Namespace: fields.Get("scheduler_namespace"),
		User: fields.Get("scheduler_user"), Shown: stored.Encode(), Identity: forms.EditIdentity(present.Identity, posted),
	}
}

func (c *Call) postedSettings(form views.ClusterForm) (in app.ClusterSettings, options app.Options, err error) {
	in = app.ClusterSettings{Scheduler: form.Scheduler, URL: domain.Some(form.URL), Namespace: domain.Some(form.Namespace), User: domain.Some(form.User)}
	if form.Identity.Posted() {
		identity, unreadable := form.Identity.Change()
		in.Identity, options = &identity, app.Options{Unreadable: unreadable, Expect: domain.ExpectVersion(c.posted().Get("version"))}
	}
	files := map[string]*[]byte{
		"nodes": &in.Nodes, "kubeconfig": &in.Kubeconfig, "scheduler_ca": &in.Login.CA, "keytab": &in.Login.Keytab, "krb5_conf": &in.Login.KerberosConfig,
	}
	for field, content := range files {
		if *content, _, err = c.upload(field); err != nil {
			break
		}
	}
	return in, options, err
}
