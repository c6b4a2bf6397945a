package slurm

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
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

	choice qosChoice
	// qos is that of its jobs, and has no limits if the files lack it.
	qos *sharedQOS
	// replaced has the Grp limits that a QOS sets aside for every queue under it, and for itself if it is one.
	replaced bounds
}

// isQueue reports whether jobs can be submitted to the account itself.
func (a *account) isQueue() bool { return len(a.users) > 0 || len(a.children) == 0 && a.parent != nil }

// inherited is what an account hands down.
type inherited struct {
	tenant string
	// total bounds everything under the account together, and eachUser each user. barring has the Grp limits that let no job run.
	total, barring, eachUser bounds
	wall                     domain.Duration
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
			if q := im.qos[name]; !im.isPartitionQOS(name) {
				s := newStatement(q.file, q.line, kindQOS, name)
				s.set(qosList, name)
				root.children = append(root.children, &account{statement: s, parent: root})
			}
		}
	}
	im.findQOS(root, qosChoice{})
	if err := im.addAccount(root, inherited{}); err != nil {
		return err
	}
	im.loseOfQOS()
	return nil
}

// findQOS goes first, since which limits of an account count depends on the QOS of those under it.
func (im *importer) findQOS(a *account, above qosChoice) {
	a.choice = im.takeQOSChoice(a.statement, above)
	a.qos = cmp.Or(im.qos[a.choice.name()], &sharedQOS{})
	for _, child := range a.children {
		im.findQOS(child, a.choice)
	}
	if a.isQueue() {
		a.replaced = a.qos.replaces
	} else if len(a.children) > 0 {
		a.replaced = a.children[0].replaced
	}
	for _, child := range a.children {
		a.replaced = a.replaced.alsoIn(child.replaced)
	}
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

// addAccount makes a tenant of an account that has others under it, and a queue of one that has none, or has users too.
func (im *importer) addAccount(a *account, above inherited) error {
	total, totalErr := im.takeBounds(a.statement, groupBounds)
	eachUser, eachUserErr := im.takeBounds(a.statement, eachUserBounds)
	weight, weightErr := im.takeWeight(a.statement)
	if err := cmp.Or(totalErr, eachUserErr, weightErr); err != nil {
		return err
	}
	if aside := total.alsoIn(a.replaced); len(aside) > 0 {
		im.lose(a.statement, "Slurm takes the Grp limit of its jobs' QOS instead, so its own for %s is left out.", domain.ListNames(domain.SortedNames(aside)))
	}
	own, barring := total.without(a.replaced).split()
	own = own.capped(above.total) // a plan refuses a limit above the parent's
	here := inherited{
		tenant: domain.RootTenant, total: own.within(above.total), barring: barring.before(above.barring),
		eachUser: eachUser.before(above.eachUser), wall: cmp.Or(takeWall(a.statement), above.wall),
	}
	remarks := im.takeRemarks(a)

	switch {
	case a.parent == nil:
		if here.total = nil; len(own) > 0 {
			im.lose(a.statement, "A plan has no limit for the whole cluster, so its Grp limits are left out.")
		}
	case len(a.children) == 0:
		here.tenant = above.tenant
		return im.addQueue(a, here, own, weight, remarks)
	default:
		here.tenant = im.tenants.Take(a.name, a.parent.name)
		im.Plan.PutTenant(here.tenant, domain.Tenant{Parent: above.tenant, Remarks: remarks, MaxApplications: own.jobs()})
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
		im.limitTenant(a, here.tenant, own.limits(im.shard))
	}
	return nil
}

func (im *importer) takeRemarks(a *account) string {
	remarks := a.take("Description")
	if remarks == a.name {
		return ""
	}
	if len([]rune(remarks)) > domain.MaxRemarksLength || domain.CheckText(remarks) != nil {
		im.lose(a.statement, "Its description is too long for remarks, or is not text.")
		return ""
	}
	return remarks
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
	name, queue, q := im.queues.Take(a.name, qualifier), domain.NewQueue(), a.qos
	q.queues = append(q.queues, name)
	if q.statement == nil && a.choice.name() != normalQOS {
		im.lose(a.statement, "Its QOS `%.70s` is not in the files, so any limits of that are left out.", a.choice.name())
	}
	if passed := here.total.alsoIn(q.replaces); len(passed) > 0 {
		im.lose(a.statement, "Its QOS `%.70s` lets it past the limit for %s of an account above it. In the plan that limit holds for it too.",
			q.name, domain.ListNames(domain.SortedNames(passed)))
	}
	own = own.within(q.total).within(q.perAccount).capped(here.total)

	queue.Tenant, queue.Remarks, queue.Quota, queue.MaxApplications = here.tenant, remarks, own.limits(im.shard), own.jobs()
	queue.Priority, queue.MaxRunTime = q.priority, cmp.Or(q.wall, here.wall)
	switch all := own.within(here.barring.without(q.replaces)).within(q.forEachUser(here.eachUser)); {
	case all.stopped():
		queue.State = domain.QueueHeld
	case all.closed():
		queue.State = domain.QueueDraining
	}
	if err := im.addMembers(&queue, a, here); err != nil {
		return err
	}
	im.limitByPercent(&queue, a)
	im.Plan.PutQueue(name, queue)
	im.note(domain.QueueHolder(name), a, weight)
	return nil
}

// limitByPercent gives a queue the limits of a relative QOS, as its maximums.
func (im *importer) limitByPercent(queue *domain.Queue, a *account) {
	if len(a.qos.percent) == 0 {
		return
	}
	for pool, allocation := range queue.Allocations {
		allocation.Max = domain.Shares{}
		for name, n := range a.qos.percent {
			if r, _, known := resourceOf(name, im.shard); known {
				allocation.Max[r] = domain.Share{Percent: domain.Percent(min(n, 100)) * domain.Whole / 100}
			}
		}
		queue.Allocations[pool] = allocation
	}
	if queue.Tenant != domain.RootTenant || len(im.Plan.Pools) > 1 {
		im.lose(a.statement, "The limits of its QOS `%.70s` are percentages of the whole cluster. In the plan they are of what its tenant has in each pool.", a.qos.name)
	}
}

// addMembers gives the queue an allocation in each pool that any of its users reaches.
func (im *importer) addMembers(queue *domain.Queue, a *account, here inherited) error {
	queue.Allocations = domain.Allocations{}
	each := a.qos.forEachUser(here.eachUser)
	standard := domain.UserPolicy{Weight: 1, Max: each.limits(im.shard), MaxApplications: each.jobs()}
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
	reached, order := map[string][]string{}, orderOf(a.users)
	for _, s := range a.users {
		policy, isMember, err := im.takePolicy(s, a, here, order)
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
		if len(pools) == 0 && partition != "" {
			im.lose(s, "Its partition `%.70s` does not admit its account or QOS, so this line makes no member.", partition)
			continue
		}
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

// orderOf finds the largest fair share of an account's users, by which all of theirs are lowered alike.
func orderOf(users []*statement) (order siteOrder) {
	for _, s := range users {
		if share, _ := strconv.Atoi(s.options["fairshare"].value); share != math.MaxInt32 { // which is "parent"
			order.topShare = max(order.topShare, share)
		}
	}
	return order
}

func (im *importer) takePolicy(s *statement, a *account, here inherited, order siteOrder) (policy domain.UserPolicy, isMember bool, err error) {
	s.take("DefaultAccount") // Allot's accounts are others, and it leaves the default as it is
	group, groupErr := im.takeBounds(s, groupBounds)
	each, eachErr := im.takeBounds(s, eachUserBounds)
	share, weightErr := im.takeWeight(s)
	if err := cmp.Or(groupErr, eachErr, weightErr); err != nil {
		return policy, false, err
	}
	if qos := im.takeQOSChoice(s, a.choice).name(); qos != a.choice.name() {
		im.lose(s, "Its own QOS `%.70s` is left out: in a plan it has that of its account.", qos)
	}
	if err := domain.CheckUsername(s.name); err != nil {
		im.lose(s, "It cannot be a member: a user's name %v.", err)
		return policy, false, nil
	}
	group = group.without(a.qos.replaces)
	all, standard := group.within(a.qos.forEachUser(each.before(here.eachUser))), a.qos.forEachUser(here.eachUser)
	switch {
	case group.bars() || all.bars() && !standard.bars():
		im.lose(s, "A limit of 0 lets it run nothing, so this line makes no member.")
		return policy, false, nil
	case standard.bars() && !all.bars():
		im.lose(s, "Its own limit may let it past its account's limit of 0. In the plan the queue is closed to every member.")
	}
	weight := order.weight(int(share))
	if weight != int(share) {
		im.lose(s, "Its fair share of %d becomes a weight of %d, since weights are from 1 to %d.", share, weight, domain.MaxWeight)
	}
	return domain.UserPolicy{Weight: weight, Max: all.limits(im.shard), MaxApplications: all.jobs()}, true, nil
}
