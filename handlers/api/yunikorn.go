package api

import (
	"cmp"
	"slices"

	"github.com/allot-project/allot/domain"
)

// These operations answer as YuniKorn 1.7 and later does (pkg/webservice/dao/ugm_info.go), whatever the cluster's scheduler.
func (r registry) yunikorn() {
	const path = "/ws/v1/partition/{cluster}/usage"
	r = r.under("Usage")
	add(r, operation{
		who: signedIn, route: "GET " + path + "/users", id: "list-user-usage", summary: "List what each user runs now, in YuniKorn's shape",
		description: "The caller, and the users of the queues that they manage, by name and all at once.",
	}, listUserUsage)
	add(r, operation{
		who: signedIn, route: "GET " + path + "/user/{user}", id: "get-user-usage", summary: "Get what one user runs now, in YuniKorn's shape",
	}, getUserUsage)
}

// UserUsage is one user's part of the tree.
type UserUsage struct {
	UserName string       `json:"userName"`
	Queues   *BranchUsage `json:"queues"`
}

// BranchUsage is what a user runs in a queue, or in all below a tenant.
type BranchUsage struct {
	QueuePath           string         `json:"queuePath" doc:"Without the tenants that the caller may not know of."`
	ResourceUsage       domain.Amounts `json:"resourceUsage,omitempty" doc:"Of the pods on nodes. vcore is in millicores, and memory in bytes."`
	RunningApplications []string       `json:"runningApplications,omitempty" doc:"The ids of the jobs that have a pod running."`
	MaxResources        domain.Amounts `json:"maxResources,omitempty" doc:"The user's limits in a queue, added up over its pools."`
	MaxApplications     *domain.Amount `json:"maxApplications,omitempty" doc:"The same. 0 forbids."`
	Children            []*BranchUsage `json:"children,omitempty"`

	holder domain.Holder
}

// child finds or adds the branch. A tenant and a queue of one name stay apart.
func (b *BranchUsage) child(h domain.Holder) *BranchUsage {
	at, found := slices.BinarySearchFunc(b.Children, h, func(child *BranchUsage, h domain.Holder) int {
		return cmp.Or(cmp.Compare(child.holder.Name, h.Name), cmp.Compare(child.holder.Kind, h.Kind))
	})
	if !found {
		b.Children = slices.Insert(b.Children, at, &BranchUsage{QueuePath: b.QueuePath + "." + h.Name, ResourceUsage: domain.Amounts{}, holder: h})
	}
	return b.Children[at]
}

// resourceNames has YuniKorn's name for those resources that it calls otherwise.
type resourceNames map[domain.Resource]domain.Resource

// yunikornNames calls whole cards as pods do, unless the cluster has them under several names.
func yunikornNames(nodes []domain.Node) resourceNames {
	requestedAs := map[string]bool{}
	for _, node := range nodes {
		if node.Installed[domain.GPU] > 0 && node.GPU.RequestAs != "" {
			requestedAs[node.GPU.RequestAs] = true
		}
	}
	names := resourceNames{domain.CPU: "vcore"}
	if len(requestedAs) == 1 {
		names[domain.GPU] = domain.Resource(domain.SortedNames(requestedAs)[0])
	}
	return names
}

func (names resourceNames) of(r domain.Resource) domain.Resource { return cmp.Or(names[r], r) }

// usage adds up the jobs' pods on nodes. As in YuniKorn, an application runs once any of its pods does.
func (names resourceNames) usage(jobs []domain.Job) (used domain.Amounts, running []string) {
	used = domain.Amounts{}
	for _, job := range jobs {
		for _, placed := range job.Placed {
			for r, amount := range placed.Requests {
				used[names.of(r)] = used[names.of(r)].Plus(amount)
			}
		}
		if job.RunningPods > 0 {
			running = append(running, job.ID)
		}
	}
	return used, running
}

// userTrees returns a tree for each of the wanted users whom the caller may know of in some queue.
func (c *call) userTrees(wanted func(user string) bool) map[string]*BranchUsage {
	trees, names := map[string]*BranchUsage{}, yunikornNames(c.Inventory.Nodes)
	for _, queue := range c.VisibleQueues() {
		h := domain.QueueHolder(queue)
		manages, way := c.Access.Manages(h), c.wayTo(h)
		for user, jobs := range c.jobsByUser(queue) {
			if !wanted(user) || !manages && user != c.User.Name {
				continue
			}
			if trees[user] == nil {
				trees[user] = &BranchUsage{QueuePath: domain.RootTenant, ResourceUsage: domain.Amounts{}}
			}
			used, running := names.usage(jobs)
			trees[user].add(way, used, running).limit(c.Capacity.UserLimits(queue, user), names)
		}
	}
	return trees
}

// wayTo leads from below the root down to h, through the tenants that the caller may know of.
func (c *call) wayTo(h domain.Holder) []domain.Holder {
	way := []domain.Holder{h}
	for name := range c.Plan.Ancestors(h) {
		if tenant := domain.TenantHolder(name); name != domain.RootTenant && c.Access.Sees(tenant) {
			way = slices.Insert(way, 0, tenant)
		}
	}
	return way
}

// jobsByUser has a queue's admitted jobs, with an entry for each member, and for each former one who still has any.
func (c *call) jobsByUser(queue string) map[string][]domain.Job {
	jobs := map[string][]domain.Job{}
	for _, member := range c.Plan.Queues[queue].Members {
		jobs[member] = nil
	}
	for _, job := range c.Uses.Jobs(queue) {
		if job.Admitted() && job.User != "" {
			jobs[job.User] = append(jobs[job.User], *job)
		}
	}
	return jobs
}

// add counts jobs in b and at each step of the way, and returns the last.
func (b *BranchUsage) add(way []domain.Holder, used domain.Amounts, jobs []string) *BranchUsage {
	b.ResourceUsage.Add(used)
	b.RunningApplications = append(b.RunningApplications, jobs...)
	if len(way) == 0 {
		return b
	}
	return b.child(way[0]).add(way[1:], used, jobs)
}

func (b *BranchUsage) limit(limits domain.UserLimits, names resourceNames) {
	b.MaxResources, b.MaxApplications = domain.Amounts{}, showLimit(limits.MaxApplications)
	for r, amount := range limits.Max.All() {
		b.MaxResources[names.of(r)] = amount
	}
}

func listUserUsage(c *call, _ *none) (*reply[[]UserUsage], error) {
	trees := c.userTrees(func(string) bool { return true })
	return answer(each(domain.SortedNames(trees), func(user string) UserUsage { return UserUsage{user, trees[user]} })), nil
}

func getUserUsage(c *call, _ *none) (*reply[UserUsage], error) {
	name := c.param("user")
	tree := c.userTrees(func(user string) bool { return user == name })[name]
	if tree == nil {
		return nil, domain.NotFound("user", name)
	}
	return answer(UserUsage{name, tree}), nil
}
