package api

import (
	"net/http"
	"strings"
	"time"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/internal/textfile"
)

func (r registry) clusters() {
	r = r.under("Clusters")
	add(r, operation{
		who: signedIn, route: "GET " + clustersPath, id: "list-clusters", summary: "List clusters",
		description: "Those in which the caller has a queue or a tenant, by name. An admin gets all.",
	}, listClusters)
	add(r, operation{
		who: admins, route: "POST " + clustersPath, id: "create-cluster", summary: "Add a cluster", status: http.StatusCreated, maxBody: textfile.MaxSize,
		description: "It starts with an empty plan, and with enforcement off.",
	}, createCluster)
	add(r, operation{who: signedIn, route: "GET " + clusterPath, id: "get-cluster", summary: "Get a cluster"}, getCluster)
	add(r, operation{
		who: admins, route: "PATCH " + clusterPath + "/source", id: "replace-source", summary: "Replace a cluster's source", maxBody: textfile.MaxSize,
		description: "The plan stays. Enforcement goes off, since the credentials may be another cluster's.",
	}, replaceSource)
	add(r, operation{who: admins, route: "GET " + clusterPath + "/identity", id: "get-identity", summary: "Get a cluster's names for people"}, getIdentity)
	add(r, operation{
		who: admins, route: "PATCH " + clusterPath + "/identity", id: "update-identity", summary: "Change a cluster's names for people",
		description: "Enforcement stays as it is. Queues are pending until the cluster has the new names.",
	}, updateIdentity)
	add(r, operation{
		who: admins, route: "DELETE " + clusterPath, id: "delete-cluster", summary: "Remove a cluster",
		description: "Allot forgets it, with its plan and history. Nothing in the cluster is changed: to take back what Allot wrote, call `withdraw` first.",
	}, deleteCluster)
}

// Cluster is a cluster, as far as the caller may know it.
type Cluster struct {
	Name      string               `json:"name"`
	Scheduler domain.SchedulerKind `json:"scheduler"`
	Live      bool                 `json:"live" doc:"Unset for one that is for planning only."`
	Simulated bool                 `json:"simulated" doc:"Set if its nodes, jobs and usage are made up. Every answer that may show such a cluster names it in the header Allot-Simulated."`
	Enforcing bool                 `json:"enforcing"`
	Synced    time.Time            `json:"synced,omitzero" doc:"When its nodes were last known to be current."`
	Outdated  bool                 `json:"outdated" doc:"Set while Allot cannot read its nodes or jobs, so that the figures may be old."`
	SyncError string               `json:"sync_error,omitempty" doc:"Why, for admins."`
	Source    *Source              `json:"source,omitempty" doc:"For admins."`
	Overview  *Overview            `json:"overview,omitempty" doc:"For admins, and for tenant admins of their pools."`
}

// Source is where a cluster's nodes come from. Credentials are never shown.
type Source struct {
	Kind      domain.SourceKind `json:"kind" enum:"file,kubeconfig,in-cluster,commands,address,simulated"`
	URL       string            `json:"scheduler_url,omitempty"`
	Namespace string            `json:"scheduler_namespace,omitempty"`
	User      string            `json:"scheduler_user,omitempty"`
}

// Overview sums up a cluster.
type Overview struct {
	Revision int64 `json:"revision" doc:"The plan's."`
	Queues   int   `json:"queues"`
	Totals
	FullSize   *FullSize          `json:"full_size,omitempty" doc:"What the cluster can grow to, if a pool declares a size."`
	Models     []Model            `json:"models"`
	Components []domain.Component `json:"components"`
}

// Totals adds up some nodes.
type Totals struct {
	Nodes       int            `json:"nodes"`
	Cards       domain.Amount  `json:"cards" doc:"Physical cards, however they are shared."`
	Installed   domain.Amounts `json:"installed"`
	Schedulable domain.Amounts `json:"schedulable" doc:"The healthy part of the nodes that take work."`
	Used        domain.Amounts `json:"used,omitzero" doc:"Absent where the cluster is for planning only."`
	Free        domain.Amounts `json:"free,omitzero" doc:"The same."`
}

// Model adds up the nodes with one type of card.
type Model struct {
	CardType
	Totals
	WorkingCards   domain.Amount `json:"working_cards"`
	UnhealthyCards domain.Amount `json:"unhealthy_cards"`
}

// CardType is what makes the cards of two nodes interchangeable.
type CardType struct {
	Model         string         `json:"model,omitempty"`
	MemoryPerCard domain.Amount  `json:"memory_per_card,omitempty" doc:"In MiB."`
	Sharing       domain.Sharing `json:"sharing,omitempty" doc:"Absent for cards that are not shared."`
}

func showTotals(cluster domain.Cluster, t domain.Totals) Totals {
	return Totals{
		Nodes: t.Count, Cards: t.Cards, Installed: showAmounts(t.Installed), Schedulable: showAmounts(t.Schedulable),
		Used: when(cluster.Live(), showAmounts(t.Used)), Free: when(cluster.Live(), showAmounts(t.Free)),
	}
}

func showCluster(s app.Scope) Cluster {
	cluster, admin := s.Cluster, s.Access.User().IsAdmin()
	cause := strings.TrimSpace(cluster.SyncError + " " + cluster.Report.JobsUnread)
	shown := Cluster{
		Name: cluster.Name, Scheduler: cluster.Scheduler.Kind, Live: cluster.Live(), Simulated: cluster.Simulated(), Enforcing: cluster.Enforcing,
		Synced: cluster.SyncedAt.UTC(), Outdated: cause != "" || cluster.Stale(), SyncError: when(admin, cause),
		Source: when(admin, &Source{cluster.Source, cluster.Settings.URL, cluster.Settings.Namespace, cluster.Settings.User}),
	}
	if s.Access.IsManager() {
		nodes := s.VisibleNodes()
		shown.Overview = &Overview{
			Revision: cluster.Revision, Queues: len(s.VisibleQueues()), Totals: showTotals(cluster, domain.Total(nodes)),
			FullSize: showFullSize(s.VisiblePools()...), Components: listOf(s.Inventory.Components),
			Models: each(domain.TotalByModel(nodes), func(m domain.ModelTotals) Model {
				return Model{CardType(m.CardType), showTotals(cluster, m.Totals), m.WorkingCards, m.UnhealthyCards}
			}),
		}
	}
	return shown
}

func listClusters(c *call, in *Paging) (*reply[Page[Cluster]], error) {
	list := c.App.SeatedClusters
	if c.User.IsAdmin() {
		list = c.App.ManagedClusters
	}
	scopes, err := list(c.ctx(), c.Caller)
	if err != nil {
		return nil, err
	}
	return paged(c, *in, scopes, showCluster)
}

func getCluster(c *call, _ *none) (*reply[Cluster], error) { return answer(showCluster(c.Scope)), nil }

// SourceSettings says where a cluster is. It takes a kubeconfig or a node list, as text, or else an address and a user.
type SourceSettings struct {
	Scheduler  string           `json:"scheduler,omitempty"`
	URL        Optional[string] `json:"scheduler_url,omitzero"`
	Namespace  Optional[string] `json:"scheduler_namespace,omitzero"`
	User       Optional[string] `json:"scheduler_user,omitzero"`
	CA         *string          `json:"scheduler_ca,omitempty" doc:"Certificates in PEM, trusted for the address beside the system's."`
	Keytab     []byte           `json:"keytab,omitempty" doc:"The user's, in base64, for Kerberos. It is kept until the user, the address or krb5.conf changes."`
	Krb5Conf   *string          `json:"krb5_conf,omitempty" doc:"Goes with the keytab."`
	Kubeconfig *string          `json:"kubeconfig,omitempty" doc:"Connects the cluster."`
	Nodes      *string          `json:"nodes,omitempty" doc:"A node list, for planning only."`
}

// NewCluster asks for a cluster.
type NewCluster struct {
	Name string `json:"name"`
	SourceSettings
	ClusterIdentity
}

func (s SourceSettings) settings() app.ClusterSettings {
	file := func(text *string) []byte { return when(text != nil, []byte(valueOf(text))) }
	return app.ClusterSettings{
		Scheduler: s.Scheduler, URL: text(s.URL), Namespace: text(s.Namespace), User: text(s.User), Nodes: file(s.Nodes), Kubeconfig: file(s.Kubeconfig),
		Login: domain.Login{CA: file(s.CA), Keytab: s.Keytab, KerberosConfig: file(s.Krb5Conf)},
	}
}

func createCluster(c *call, in *struct{ Body NewCluster }) (*created[Cluster], error) {
	settings := in.Body.settings()
	settings.Identity = new(in.Body.change())
	s, err := c.App.AddCluster(c.ctx(), c.Caller, strings.TrimSpace(in.Body.Name), settings, app.Options{})
	if err != nil {
		return nil, err
	}
	return &created[Cluster]{Prefix + paths.Cluster(s.Cluster.Name).Overview(), showCluster(s)}, nil
}

func replaceSource(c *call, in *struct{ Body SourceSettings }) (*reply[Cluster], error) {
	if err := c.App.ReplaceSource(c.ctx(), c.Scope, in.Body.settings(), app.Options{}); err != nil {
		return nil, err
	}
	if err := c.reload(); err != nil {
		return nil, err
	}
	return getCluster(c, nil)
}

func deleteCluster(c *call, _ *none) (*none, error) {
	return nil, c.App.DeleteCluster(c.ctx(), c.Scope)
}
