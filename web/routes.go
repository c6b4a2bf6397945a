package web

import (
	"github.com/go-chi/chi/v5"

	"github.com/allot-project/allot/domain"
	h "github.com/allot-project/allot/handlers"
	"github.com/allot-project/allot/handlers/api"
	"github.com/allot-project/allot/internal/app"
	"github.com/allot-project/allot/internal/paths"
	"github.com/allot-project/allot/internal/textfile"
)

// The patterns that routes are built on. Addresses are a public interface.
const (
	userPath    = "/users/{user}"
	clusterPath = "/clusters/{cluster}"
	nodePath    = clusterPath + "/nodes/{node}"
	queuePath   = clusterPath + "/queues/{queue}"
	tenantPath  = clusterPath + "/tenants/{tenant}"
	poolPath    = clusterPath + "/pools/{pool}"
)

const (
	anyone   = app.Anyone
	signedIn = app.SignedIn
	managers = app.Managers
	admins   = app.Admins
)

// routes adds pages and forms to a router, each with its audience.
type routes struct {
	server
	router chi.Router
	// kept has, at the address of each post, the page that shows its form again after a sign-in.
	kept chi.Router
}

func (r routes) get(who app.Audience, pattern string, handle h.Func) {
	r.router.Get(pattern, r.serve(who, handle))
}

// accept is how every form of a signed-in user is added. show must save nothing.
func (r routes) accept(limit int64, who app.Audience, pattern string, handle, show h.Func) {
	r.router.Post(pattern, r.servePost(limit, who, h.Once(handle)))
	r.kept.Post(pattern, r.serve(who, h.Resumed(show)))
}

// post adds a post that has no preview. show is the page that has its form.
func (r routes) post(who app.Audience, pattern string, handle, show h.Func) {
	r.accept(MaxFormBytes, who, pattern, h.WithoutPreview(handle), show)
}

// form adds a post whose handler reads the field "action".
func (r routes) form(who app.Audience, pattern string, handle h.Func) {
	r.accept(MaxFormBytes, who, pattern, handle, h.AsPreview(handle))
}

// upload adds a post that may bring a node list, the largest of all files.
func (r routes) upload(pattern string, handle, show h.Func) {
	r.accept(textfile.MaxSize, admins, pattern, h.WithoutPreview(handle), show)
}

// importing adds a form that may bring files, or their text from a preview.
func (r routes) importing(pattern string, handle h.Func) {
	r.accept(MaxUploadBytes, admins, pattern, handle, h.AsPreview(handle))
}

// remove adds the question and the deletion, which share a handler.
func (r routes) remove(who app.Audience, pattern string, handle h.Func) {
	r.get(who, paths.Delete(pattern), handle)
	r.form(who, paths.Delete(pattern), handle)
}

func (r routes) all() {
	r.accounts()
	r.signOn()
	r.webhooks()
	r.clusters()
	r.jobs()
	r.plan()
	r.nodeCare()
	r.fit()
	r.history()
	r.replays()
	r.planFiles()
	r.adoption()
	r.timed()
	r.usage()
	r.cards()
	r.costs()
	r.budgets()
	r.api()
}

func (r routes) accounts() {
	r.get(anyone, paths.Login, h.ShowLogin)
	r.router.Post(paths.Login, r.servePost(MaxAnonymousBytes, anyone, h.WithoutPreview(h.Login)))
	r.router.Post(paths.Logout, r.servePost(MaxAnonymousBytes, anyone, h.WithoutPreview(h.Logout)))
	r.get(signedIn, paths.KeptForms+"/{id}", h.Resume(r.kept))
	r.get(signedIn, "/", h.Home)
	r.get(signedIn, paths.Account, h.ShowAccount)
	r.post(signedIn, paths.Account, h.ChangePassword, h.ShowAccount)
	r.get(signedIn, paths.MyQueues, h.MyQueues)

	r.get(admins, paths.Users, h.ListUsers)
	r.get(admins, paths.NewUser, h.ShowNewUser)
	r.post(admins, paths.Users, h.CreateUser, h.ShowNewUser)
	r.get(admins, userPath, h.ShowUser)
	r.post(admins, userPath+"/role", h.SetUserRole, h.ShowUser)
	r.post(admins, userPath+"/password", h.ResetUserPassword, h.ShowUser)
	r.remove(admins, userPath, h.DeleteUser)
}

func (r routes) clusters() {
	r.get(managers, paths.Clusters, h.ListClusters)
	r.get(admins, paths.NewCluster, h.ShowNewCluster)
	r.upload(paths.Clusters, h.CreateCluster, h.ShowNewCluster)
	r.get(managers, clusterPath, h.Overview)
	r.get(admins, clusterPath+"/settings", h.ShowClusterSettings)
	r.upload(clusterPath+"/settings", h.SaveClusterSettings, h.ShowClusterSettings)
	r.remove(admins, clusterPath, h.DeleteCluster)
	r.get(admins, clusterPath+"/enforcement", h.ShowEnforcement)
	r.post(admins, clusterPath+"/enforcement", h.SetEnforcement, h.ShowEnforcement)
	r.get(admins, clusterPath+"/uncovered-pods", h.ListUncoveredPods)
	r.get(admins, clusterPath+"/manifests.yaml", h.DownloadManifests)
	r.get(managers, clusterPath+"/nodes", h.ListNodes)
	r.get(managers, nodePath, h.ShowNode)
}

func (r routes) jobs() {
	const jobPath = clusterPath + "/jobs/{job}"
	r.get(signedIn, paths.MyJobs, h.MyJobs)
	r.get(signedIn, clusterPath+"/jobs", h.ListJobs)
	r.get(signedIn, clusterPath+"/job-history", h.ListEndedJobs)
	r.get(signedIn, jobPath, h.ShowJob)
	r.get(signedIn, jobPath+"/log", h.SendJobLog)
	for _, verb := range domain.JobVerbs() {
		r.get(signedIn, jobPath+"/"+string(verb), h.ActOnJob(verb))
		r.form(signedIn, jobPath+"/"+string(verb), h.ActOnJob(verb))
	}
}

func (r routes) plan() {
	r.get(managers, clusterPath+"/queues", h.ListQueues)
	r.get(managers, clusterPath+"/new-queue", h.QueueForm.Show)
	r.form(managers, clusterPath+"/queues", h.QueueForm.Submit)
	r.get(signedIn, queuePath, h.ShowQueue)
	r.get(managers, paths.Edit(queuePath), h.QueueForm.Show)
	r.form(managers, queuePath, h.QueueForm.Submit)
	r.remove(managers, queuePath, h.DeleteHolder)

	r.get(managers, clusterPath+"/tenants", h.ListTenants)
	r.get(managers, clusterPath+"/new-tenant", h.TenantForm.Show)
	r.form(managers, clusterPath+"/tenants", h.TenantForm.Submit)
	r.get(managers, tenantPath, h.ShowTenant)
	r.get(managers, paths.Edit(tenantPath), h.TenantForm.Show)
	r.form(managers, tenantPath, h.TenantForm.Submit)
	r.remove(managers, tenantPath, h.DeleteHolder)

	r.get(admins, clusterPath+"/pools", h.ListPools)
	r.get(admins, clusterPath+"/new-pool", h.PoolForm.Show)
	r.form(admins, clusterPath+"/pools", h.PoolForm.Submit)
	r.get(admins, paths.Edit(poolPath), h.PoolForm.Show)
	r.form(admins, poolPath, h.PoolForm.Submit)
	r.remove(admins, poolPath, h.DeletePool)

	r.get(managers, paths.Distribution, h.ChooseDistribution)
	r.get(managers, poolPath, h.ShowDistribution)
	r.get(managers, poolPath+"/divide", h.ShowDivision)
	r.form(managers, poolPath+"/divide", h.Divide)
	r.get(managers, poolPath+"/new-allocation", h.ChooseAllocation)
	for _, allocation := range []string{poolPath + "/queues/{queue}", poolPath + "/tenants/{tenant}"} {
		r.get(managers, allocation, h.AllocationForm.Show)
		r.form(managers, allocation, h.AllocationForm.Submit)
		r.remove(managers, allocation, h.DeleteAllocation)
	}
}

func (r routes) signOn() {
	r.get(anyone, paths.SignOn, h.BeginSignOn)
	r.get(anyone, paths.SignOnCallback, h.FinishSignOn)
	r.get(admins, userPath+"/hand-over", h.HandOverUser)
	r.form(admins, userPath+"/hand-over", h.HandOverUser)

	r.get(admins, paths.GroupMappings, h.ListGroupMappings)
	r.post(admins, paths.GroupMappings, h.AddGroupMapping, h.ListGroupMappings)
	r.remove(admins, paths.GroupMappings+"/{id}", h.DeleteGroupMapping)
}

func (r routes) webhooks() {
	const webhookPath = paths.Webhooks + "/{id}"
	r.get(admins, paths.Webhooks, h.ListWebhooks)
	r.get(admins, paths.NewWebhook, h.ShowNewWebhook)
	r.post(admins, paths.Webhooks, h.CreateWebhook, h.ShowNewWebhook)
	r.get(admins, webhookPath, h.OnWebhook(h.ShowWebhook))
	r.get(admins, paths.Edit(webhookPath), h.OnWebhook(h.EditWebhook))
	r.post(admins, webhookPath, h.OnWebhook(h.UpdateWebhook), h.OnWebhook(h.EditWebhook))
	r.post(admins, webhookPath+"/test", h.OnWebhook(h.TestWebhook), h.OnWebhook(h.ShowWebhook))
	r.post(admins, webhookPath+"/retry", h.OnWebhook(h.RetryDelivery), h.OnWebhook(h.ShowWebhook))
	r.get(admins, webhookPath+"/secret", h.OnWebhook(h.AskToReplaceSecret))
	r.post(admins, webhookPath+"/secret", h.OnWebhook(h.ReplaceSecret), h.OnWebhook(h.AskToReplaceSecret))
	r.remove(admins, webhookPath, h.OnWebhook(h.DeleteWebhook))
}

func (r routes) nodeCare() {
	r.get(managers, clusterPath+"/heat-map", h.ShowHeatMap)
	r.get(managers, clusterPath+"/maintenance", h.ListMaintenance)
	r.get(admins, clusterPath+"/new-maintenance", h.ShowNewMaintenance)
	r.form(admins, clusterPath+"/maintenance", h.BeginMaintenance)
	r.post(admins, clusterPath+"/maintenance/end", h.EndMaintenance, h.ListMaintenance)
}

func (r routes) fit() { r.get(signedIn, paths.Fit, h.WillItFit) }

func (r routes) history() {
	const revisionPath = clusterPath + "/history/{revision}"
	r.get(managers, clusterPath+"/history", h.ListHistory)
	r.get(managers, revisionPath, h.ShowRevision)
	r.get(managers, revisionPath+"/rollback", h.ShowRollback)
	r.form(managers, revisionPath+"/rollback", h.Rollback)
	r.get(admins, paths.Audit, h.ListAudit)
}

func (r routes) replays() {
	const replaysPath = clusterPath + "/replays"
	r.get(managers, replaysPath, h.ListReplays)
	r.accept(MaxUploadBytes, managers, replaysPath, h.StartReplay, h.AsPreview(h.StartReplay))
	r.get(managers, replaysPath+"/{id}", h.ShowReplay)
	r.post(managers, replaysPath+"/{id}/cancel", h.CancelReplay, h.ShowReplay)
	r.get(managers, clusterPath+"/jobs.csv", h.DownloadJobs)
}

func (r routes) planFiles() {
	r.get(anyone, paths.PlanSchema, h.DownloadPlanSchema)
	r.get(admins, clusterPath+"/plan.yaml", h.DownloadPlan)
	r.get(admins, clusterPath+"/import", h.ShowImport)
	r.importing(clusterPath+"/import", h.Import)
}

func (r routes) adoption() {
	r.form(admins, clusterPath+"/adopt", h.Adopt)
	r.get(admins, clusterPath+"/overwrite", h.Overwrite)
	r.form(admins, clusterPath+"/overwrite", h.Overwrite)
	r.get(admins, clusterPath+"/withdraw", h.Uninstall)
	r.form(admins, clusterPath+"/withdraw", h.Uninstall)
	r.get(admins, paths.ImportUsers, h.ShowRosterImport)
	r.importing(paths.ImportUsers, h.ImportRoster)
}

func (r routes) budgets() {
	r.get(signedIn, clusterPath+"/budgets", h.ListBudgets)
	r.get(signedIn, queuePath+"/budget", h.ShowBudget)
	r.get(managers, tenantPath+"/budget", h.ShowBudget)
	for _, budget := range []string{queuePath + "/budget", tenantPath + "/budget"} {
		r.get(managers, paths.Edit(budget), h.ShowBudgetForm)
		r.form(managers, budget, h.SaveBudget)
	}
}

func (r routes) timed() {
	const timePlanPath = clusterPath + "/time-plans/{id}"
	r.get(managers, clusterPath+"/time-plans", h.ListTimePlans)
	r.get(managers, clusterPath+"/new-time-plan", h.ShowTimePlanForm)
	r.form(managers, clusterPath+"/time-plans", h.SaveTimePlan)
	r.get(managers, paths.Edit(timePlanPath), h.ShowTimePlanForm)
	r.form(managers, timePlanPath, h.SaveTimePlan)
	r.remove(managers, timePlanPath, h.DeleteTimePlan)

	const requestPath = paths.Requests + "/{id}"
	r.get(signedIn, paths.Requests, h.ListRequests)
	r.get(signedIn, paths.NewRequest, h.ShowRequestForm)
	r.post(signedIn, paths.Requests, h.Ask, h.ShowRequestForm)
	r.get(signedIn, requestPath, h.ShowRequest)
	r.form(managers, requestPath+"/approve", h.ApproveRequest)
	r.post(managers, requestPath+"/decline", h.DeclineRequest, h.ShowRequest)
	r.post(signedIn, requestPath+"/withdraw", h.WithdrawRequest, h.ShowRequest)
	r.post(signedIn, requestPath+"/end", h.EndGrant, h.ShowRequest)
}

func (r routes) costs() {
	const pricesPath = clusterPath + "/prices/{from}"
	r.get(signedIn, clusterPath+"/statement", h.ShowStatement)
	r.get(signedIn, clusterPath+"/statement.csv", h.DownloadStatement)
	r.get(admins, clusterPath+"/time-zone", h.ZoneForm.Show)
	r.form(admins, clusterPath+"/time-zone", h.ZoneForm.Submit)
	r.get(admins, clusterPath+"/prices", h.ListPrices)
	r.get(admins, clusterPath+"/new-prices", h.PricesForm.Show)
	r.form(admins, clusterPath+"/prices", h.PricesForm.Submit)
	r.get(admins, paths.Edit(pricesPath), h.OnPrices(h.PricesForm.Show))
	r.form(admins, pricesPath, h.OnPrices(h.PricesForm.Submit))
	r.remove(admins, pricesPath, h.OnPrices(h.DeletePrices))
}

func (r routes) usage() {
	r.get(signedIn, clusterPath+"/usage", h.ShowUsage)
	r.get(signedIn, clusterPath+"/usage.csv", h.DownloadUsage)
}

func (r routes) cards() {
	const prometheusPath = clusterPath + "/prometheus"
	r.get(signedIn, clusterPath+"/idle-cards", h.ShowWaste)
	r.get(admins, prometheusPath, h.ShowPrometheus)
	r.post(admins, prometheusPath, h.SavePrometheus, h.ShowPrometheus)
	r.remove(admins, prometheusPath, h.RemovePrometheus)
}

func (r routes) api() {
	r.get(signedIn, paths.Tokens, h.ListTokens)
	r.post(signedIn, paths.Tokens, h.CreateToken, h.ListTokens)
	r.remove(signedIn, paths.Tokens+"/{id}", h.RevokeToken)
	document := api.Register(r.router, api.Services{App: r.App, Cookies: r.Cookies, Logins: r.Logins, Log: r.Log})
	r.get(anyone, paths.APIReference, h.APIReference(document, api.LeastRole))
}
