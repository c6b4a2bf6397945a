// Package paths builds the console's addresses, so that pages and redirects agree on them.
package paths

import (
	"net/url"

	"github.com/allot-project/allot/domain"
)

// The addresses that take no name.
const (
	Login        = "/login"
	Logout       = "/logout"
	Account      = "/account"
	MyQueues     = "/my/queues"
	MyJobs       = "/my/jobs"
	Users        = "/users"
	NewUser      = "/new-user"
	Clusters     = "/clusters"
	NewCluster   = "/new-cluster"
	Distribution = "/distribution"
	Fit          = "/fit"
	Requests     = "/requests"
	Audit        = "/audit"
	KeptForms    = "/kept-forms"
)

// User is a user's page.
func User(name string) string { return Users + "/" + url.PathEscape(name) }

// Edit is the form that edits the thing at an address.
func Edit(path string) string { return path + "/edit" }

// Delete is the form that deletes the thing at an address.
func Delete(path string) string { return path + "/delete" }

// With adds a query parameter to an address that has none.
func With(path, key, value string) string { return path + "?" + url.Values{key: {value}}.Encode() }

// Cluster builds the addresses of the cluster with this name.
type Cluster string

// Overview is the cluster's first page.
func (c Cluster) Overview() string { return Clusters + "/" + url.PathEscape(string(c)) }

// Page is a page directly under the cluster, such as "nodes" or "new-queue".
func (c Cluster) Page(name string) string { return c.Overview() + "/" + name }

// Node is a node's page.
func (c Cluster) Node(name string) string { return c.Page("nodes/" + url.PathEscape(name)) }

// Job is the page of the job with this key.
func (c Cluster) Job(key string) string { return c.Page("jobs/" + url.PathEscape(key)) }

// JobHistory lists the jobs that have ended.
func (c Cluster) JobHistory() string { return c.Page("job-history") }

// Queue is a queue's page.
func (c Cluster) Queue(name string) string { return c.Holder(domain.QueueHolder(name)) }

// Holder is a tenant's or queue's page.
func (c Cluster) Holder(h domain.Holder) string { return c.Page(holder(h)) }

// Pool is a pool's Resource Distribution Policy.
func (c Cluster) Pool(name string) string { return c.Page("pools/" + url.PathEscape(name)) }

// Divide is the form that divides a pool.
func (c Cluster) Divide(pool string) string { return c.Pool(pool) + "/divide" }

// Allocation is the Modify Resource Allocation window.
func (c Cluster) Allocation(pool string, h domain.Holder) string {
	return c.Pool(pool) + "/" + holder(h)
}

func holder(h domain.Holder) string { return string(h.Kind) + "s/" + url.PathEscape(h.Name) }
