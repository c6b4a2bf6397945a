package slurm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// account is a branch of the tree in a dump.
type account struct {
	*statement
	parent   *account
	depth    int
	children []*account
	users    []*statement
}

// sharedQOS is a QOS, which several accounts may have.
type sharedQOS struct {
	*statement
	total, perUser bounds
	closed         bool
	priority       int
	wall           domain.Duration
	queues         []string
}

// inherited is what an account hands down.
type inherited struct {
	tenant string
	// total bounds everything under the account together, and perUser each user.
	total, perUser bounds
	closed         bool
	qos            string
	wall           domain.Duration
}

func (im *importer) addAccounts(statements []*statement) error {
	root, err := im.growTree(statements)
	if err == nil {
		err = im.readQOS(statements)
	}
	if err != nil {
		return err
	}
	if len(root.children)+len(root.users) == 0 && root.line == 0 {
		for _, name := range domain.SortedNames(im.qos) {
			q := im.qos[name]
			s := newStatement(q.file, q.line, kindQOS, name)
			s.set(defaultQOS, name)
			root.children = append(root.children, &account{statement: s, parent: root})
		}
	}
	if err := im.addAccount(root, inherited{}); err != nil {
		return err
	}
	for _, q := range im.qos {
		switch shared := len(q.total.limits) > 0 || q.total.jobs.IsSet(); {
		case len(q.queues) == 0 && (shared || len(q.perUser.limits) > 0 || q.perUser.jobs.IsSet() || q.priority > 0 || q.wall > 0 || q.total.stopped || q.perUser.stopped || q.closed):
			im.lose(q.statement, "It is no account's default QOS, so its limits and its priority are left out.")
		case len(q.queues) > 1 && shared:
			im.lose(q.statement, "Its Grp limits hold for %s together. In the plan each has them to itself.", domain.ListNames(q.queues))
		}
	}
	return nil
}

// growTree leaves out the accounts that Allot wrote.
func (im *importer) growTree(statements []*statement) (*account, error) {
	root := &account{statement: &statement{kind: kindAccount, name: rootAccount, options: map[string]option{}}}
	accounts, current := map[string]*account{rootAccount: root}, root
	allots := map[*account]bool{}
	for _, s := range statements {
		switch s.kind {
		case kindCluster:
			if root.line > 0 {
				return nil, s.errorf("The files have a second cluster. Import one dump at a time.")
			}
			root.statement = &statement{file: s.file, line: s.line, kind: s.kind, name: rootAccount, options: s.options}
			s.take(fairshare)
		case kindParent:
			if current = accounts[s.name]; current == nil {
				return nil, s.errorf("No line before this one makes that account.")
			}
		case kindAccount:
			a := &account{statement: s, parent: current, depth: current.depth + 1}
			switch {
			case accounts[s.name] != nil:
				return nil, s.errorf("It is there twice.")
			case strings.HasPrefix(s.take("Organization"), names("").owner()) || allots[current]:
				allots[a] = true
				clear(s.options)
				if !allots[current] {
					im.lose(s, "Allot wrote it, so it is left out with all that is under it.")
				}
			case current.depth > domain.MaxDepth:
				return nil, s.errorf("A plan can have %d levels of tenants, and it is under more.", domain.MaxDepth)
			default:
				current.children = append(current.children, a)
			}
			accounts[s.name] = a
		case kindUser:
			if allots[current] || current == root && s.name == "root" {
				clear(s.options)
			} else {
				current.users = append(current.users, s)
			}
		}
	}
	return root, nil
}

func (im *importer) readQOS(statements []*statement) error {
	for _, s := range statements {
		if s.kind != kindQOS {
			continue
		}
		if strings.HasPrefix(s.take("Description"), names("").owner()) {
			clear(s.options)
			continue
		}
		if im.qos[s.name] != nil {
			return s.errorf("It is there twice.")
		}
		total, totalErr := im.takeBounds(s, grpTRES, grpJobs)
		perUser, perUserErr := im.takeBounds(s, "MaxTRESPerUser", "MaxJobsPerUser")
		rank, rankErr := takeNumber(s, priority)
		if err := cmp.Or(totalErr, perUserErr, rankErr); err != nil {
			return err
		}
		n, _ := rank.Get()
		if n > domain.MaxPriority {
			im.lose(s, "Its priority of %d becomes %d, the highest in a plan.", n, domain.MaxPriority)
		}
		im.qos[s.name] = &sharedQOS{statement: s, total: total, perUser: perUser, closed: takeClosed(s, grpSubmitJobs, "MaxSubmitJobsPerUser"), priority: int(min(n, domain.MaxPriority)), wall: takeWall(s)}
	}
	return nil
}

// takeQOS returns the QOS that jobs get which name none, if the association says.
func takeQOS(s *statement) string {
	name := strings.ToLower(s.take(defaultQOS))
	if list := qosOf(s.options["qos"].value); len(list) == 1 && !strings.ContainsAny(s.options["qos"].value[:1], "+-") && cmp.Or(name, list[0].qos) == list[0].qos {
		return strings.ToLower(s.take(qosList))
	}
	return name
}

// addAccount makes a tenant of an account that has others under it, and a queue of one that has none, or has users too.
func (im *importer) addAccount(a *account, above inherited) error {
	total, totalErr := im.takeBounds(a.statement, grpTRES, grpJobs)
	perUser, perUserErr := im.takeBounds(a.statement, "", "MaxJobs")
	weight, weightErr := im.takeWeight(a.statement)
	if err := cmp.Or(totalErr, perUserErr, weightErr); err != nil {
		return err
	}
	here := inherited{
		tenant: domain.RootTenant, total: total.within(above.total), perUser: above.perUser,
		closed: takeClosed(a.statement, grpSubmitJobs, "MaxSubmitJobs") || above.closed, qos: cmp.Or(takeQOS(a.statement), above.qos),
		wall: cmp.Or(takeWall(a.statement), above.wall),
	}
	if perUser.jobs.IsSet() || perUser.stopped { // the nearest counts, not the lowest
		here.perUser = perUser
	}
	own := total
	for r := range own.limits { // a plan refuses a limit above the parent's
		own.limits[r] = here.total.limits[r]
	}
	if own.jobs.IsSet() {
		own.jobs = here.total.jobs
	}
	remarks := a.take("Description")
	if runes := []rune(remarks); remarks == a.name || len(runes) > domain.MaxRemarksLength || domain.CheckText(remarks) != nil {
		if remarks != a.name {
			im.lose(a.statement, "Its description is too long for remarks, or is not text.")
		}
		remarks = ""
	}

	switch {
	case a.parent == nil:
		if here.total = (bounds{stopped: total.stopped}); len(total.limits) > 0 || total.jobs.IsSet() {
			im.lose(a.statement, "A plan has no limit for the whole cluster, so its Grp limits are left out.")
		}
	case len(a.children) == 0:
		here.tenant = above.tenant
		return im.addQueue(a, here, own, weight, remarks)
	default:
		here.tenant = im.tenants.Take(a.name, a.parent.name)
		im.Plan.PutTenant(here.tenant, domain.Tenant{Parent: above.tenant, Remarks: remarks, MaxApplications: own.jobs})
		im.note(domain.TenantHolder(here.tenant), a, weight)
	}
	for _, child := range a.children {
		if err := im.addAccount(child, here); err != nil {
			return err
		}
	}
	if len(a.users) > 0 {
		im.lose(a.users[0], "Only a queue has members, so the users of `%.70s` get one beside its accounts.", a.name)
		if err := im.addQueue(a, here, bounds{}, 1, ""); err != nil {
			return err
		}
	}
	if a.parent != nil {
		im.limitTenant(a, here.tenant, own.limits)
	}
	return nil
}

func (im *importer) note(h domain.Holder, a *account, weight domain.Amount) {
	im.origins[h], im.weights[h] = a.statement, weight
	if h.Name != a.name {
		im.lose(a.statement, "It is %s in Allot.", h)
	}
}

func (im *importer) limitTenant(a *account, name string, limits domain.Limits) {
	allocations := im.Plan.Tenants[name].Allocations
	if len(limits) == 0 {
		return
	}
	if len(allocations) != 1 {
		im.lose(a.statement, "Its `GrpTRES` holds over all partitions. In the plan it has that much in each of its %d pools.", len(allocations))
	}
	for pool, allocation := range allocations {
		allocation.Max = domain.Shares{}
		for r, amount := range limits.All() {
			allocation.Max[r] = domain.Share{Amount: amount}
		}
		allocations[pool] = allocation
	}
}

func (im *importer) addQueue(a *account, here inherited, own bounds, weight domain.Amount, remarks string) error {
	qualifier := ""
	if a.parent != nil {
		qualifier = a.parent.name
	}
	name, queue := im.queues.Take(a.name, qualifier), domain.NewQueue()
	if q, known := im.qos[here.qos]; known {
		q.queues = append(q.queues, name)
		own, here.perUser, here.closed, queue.Priority = own.within(q.total), here.perUser.within(q.perUser), here.closed || q.closed, q.priority
		here.wall = cmp.Or(q.wall, here.wall)
	} else if here.qos != "" && here.qos != "normal" {
		im.lose(a.statement, "Its QOS `%.70s` is not in the files, so any limits of that are left out.", here.qos)
	}
	queue.Tenant, queue.Remarks, queue.Quota, queue.MaxApplications = here.tenant, remarks, own.limits, own.jobs
	queue.MaxRunTime = here.wall
	if n, limited := own.jobs.Get(); limited {
		queue.MaxApplications = domain.LimitOf(here.total.jobs.Cap(n))
	}
	switch {
	case here.total.stopped || own.stopped || here.perUser.stopped:
		queue.State = domain.QueueHeld
	case here.closed:
		queue.State = domain.QueueDraining
	}
	if err := im.addMembers(&queue, a, here); err != nil {
		return err
	}
	im.Plan.PutQueue(name, queue)
	im.note(domain.QueueHolder(name), a, weight)
	return nil
}

// addMembers gives the queue an allocation in each pool that any of its users reaches.
func (im *importer) addMembers(queue *domain.Queue, a *account, here inherited) error {
	queue.Allocations = domain.Allocations{}
	standard := domain.UserPolicy{Weight: 1, Max: here.perUser.limits, MaxApplications: here.perUser.jobs}
	open := func(pools []string) {
		for _, pool := range pools {
			if _, has := queue.Allocations[pool]; !has {
				queue.Allocations[pool] = domain.Allocation{Policies: map[string]domain.UserPolicy{}}
				if !standard.IsNeutral() {
					queue.Allocations[pool].Policies[domain.DefaultUser] = standard
				}
			}
		}
	}
	reached := map[string][]string{}
	for _, s := range a.users {
		policy, isMember, err := im.takePolicy(s, here)
		if err != nil {
			return err
		}
		partition := s.take("Partition")
		if !isMember {
			continue
		}
		if _, known := im.partitions[strings.ToLower(partition)]; !known && partition != "" {
			im.lose(s, "Its partition `%.70s` is not in the files, so it counts as the pool `default`. Import slurm.conf too.", partition)
		}
		pools := im.poolsFor(a, partition)
		open(pools)
		reached[s.name] = append(reached[s.name], pools...)
		if policy.Weight == 1 && policy.MaxApplications == standard.MaxApplications && maps.Equal(policy.Max, standard.Max) {
			continue
		}
		for _, pool := range pools {
			if _, has := queue.Allocations[pool].Policies[s.name]; !has || partition != "" { // the more particular association counts
				queue.Allocations[pool].Policies[s.name] = policy
			}
		}
	}
	if len(reached) == 0 {
		open(im.poolsFor(a, ""))
	}
	queue.Members = domain.SortedNames(reached)
	for _, user := range queue.Members {
		if len(domain.SortedSet(reached[user])) < len(queue.Allocations) {
			im.lose(a.statement, "Some of its users have fewer partitions than others. In the plan every member reaches all of the queue's pools.")
		}
	}
	limitsUsers := func(allocation domain.Allocation) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(allocation.Policies)), func(p domain.UserPolicy) bool { return len(p.Max) > 0 || p.MaxApplications.IsSet() })
	}
	if len(queue.Allocations) > 1 && slices.ContainsFunc(slices.Collect(maps.Values(queue.Allocations)), limitsUsers) {
		im.lose(a.statement, "In the plan a user's limits count in each of its %d pools separately.", len(queue.Allocations))
	}
	return nil
}

func (im *importer) takePolicy(s *statement, here inherited) (policy domain.UserPolicy, isMember bool, err error) {
	s.take("DefaultAccount") // Allot's accounts are others, and it leaves the default as it is
	overrides := here.perUser.stopped && s.options["maxjobs"].value != "" || here.closed && s.options["maxsubmitjobs"].value != ""
	own, ownErr := im.takeBounds(s, grpTRES, grpJobs, "MaxJobs")
	weight, weightErr := im.takeWeight(s)
	if err := cmp.Or(ownErr, weightErr); err != nil {
		return policy, false, err
	}
	if qos := takeQOS(s); qos != "" && qos != here.qos {
		im.lose(s, "Its own QOS `%.70s` is left out: in a plan it has that of its account.", qos)
	}
	if err := domain.CheckUsername(s.name); err != nil {
		im.lose(s, "It cannot be a member: a user's name %v.", err)
		return policy, false, nil
	}
	if takeClosed(s, grpSubmitJobs, "MaxSubmitJobs") || own.stopped {
		im.lose(s, "A limit of 0 lets it run nothing, so this line makes no member.")
		return policy, false, nil
	}
	if overrides {
		im.lose(s, "Its own limit may let it past its account's limit of 0. In the plan the queue is closed to every member.")
	}
	if weight < 1 || weight > domain.MaxWeight {
		im.lose(s, "Its fair share of %d becomes the nearest weight from 1 to %d.", weight, domain.MaxWeight)
	}
	jobs := cmp.Or(own.jobs, here.perUser.jobs)
	return domain.UserPolicy{Weight: int(min(max(weight, 1), domain.MaxWeight)), Max: own.within(here.perUser).limits, MaxApplications: jobs}, true, nil
}
