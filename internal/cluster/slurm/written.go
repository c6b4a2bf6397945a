package slurm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// Items lists what Allot's accounts stand for.
func (s *Scheduler) Items(ctx context.Context, state *domain.State) ([]domain.Item, error) {
	written, err := s.Written(ctx, state)
	items := written.Found.Plan.Items()
	for i, item := range items {
		if item.Kind == domain.ItemMember {
			items[i] = cluster.Member(state.Cluster.Identity, item.Queue, item.Name)
		}
	}
	return items, err
}

// Written reads Allot's own accounts, which an import leaves out. It uses none of the copies that Apply keeps.
func (s *Scheduler) Written(ctx context.Context, state *domain.State) (cluster.Written, error) {
	b, err := readBooks(ctx, s.run)
	if err != nil {
		return cluster.Written{}, err
	}
	var groups unixGroups
	groups.refresh(ctx, s.run, groupsIn(state))
	l := newLayout(state, target{tracked: b.listed("AccountingStorageTRES"), live: true, groups: groups.byName, order: b.siteOrder()})
	planned := map[key]settings{}
	for _, e := range l.entries {
		planned[e.key] = e.settings
	}
	maps.DeleteFunc(b.entries, func(k key, _ settings) bool { return !s.owns(b, k) })
	return cluster.Written{Found: l.readBack(b.entries, b), Planned: l.readBack(planned, b)}, nil
}

// reader is the reverse of a layout.
type reader struct {
	cluster.Imported
	*layout
	found map[key]settings
	// below and users have the accounts and the users under each account.
	below, users map[string][]key
	// holders has the plan's by account, since a shortened name cannot be read.
	holders map[string]domain.Holder
	shard   domain.Amount
}

func (l *layout) readBack(found map[key]settings, b *books) cluster.Imported {
	r := reader{
		Imported: cluster.Imported{Plan: domain.Plan{}.Clone(), ClusterNames: true}, layout: l, found: found,
		below: map[string][]key{}, users: map[string][]key{}, holders: map[string]domain.Holder{}, shard: largestShard(l.state.Inventory.Nodes),
	}
	for _, e := range l.entries {
		r.holders[e.key.account] = e.holder
	}
	var tops []key
	for _, k := range slices.SortedFunc(maps.Keys(found), key.compare) {
		switch above := found[k][parent]; {
		case k.user != "":
			r.users[k.account] = append(r.users[k.account], k)
		case k.qos != "":
		case found[key{account: above}] == nil:
			tops = append(tops, k)
		default:
			r.below[above] = append(r.below[above], k)
		}
	}
	for _, top := range tops {
		pool := r.addPool(top.account, b)
		for _, k := range r.below[top.account] {
			r.addHolder(k, pool, domain.RootTenant)
		}
	}
	for name, queue := range r.Plan.Queues {
		if len(queue.Allocations) == 1 { // a queue's one ceiling is its quota
			pool := queue.Pools()[0]
			allocation := queue.Allocations[pool]
			for resource, share := range allocation.Max {
				queue.Quota[resource] = domain.LimitOf(share.Amount)
			}
			allocation.Max = nil
			queue.Allocations[pool] = allocation
		}
		if queue.State == domain.QueueHeld { // the hold hides its limit
			queue.MaxApplications = l.state.Plan.Queues[name].MaxApplications
		}
		queue.Members = domain.SortedSet(queue.Members)
		r.Plan.Queues[name] = queue
	}
	return r.Imported
}

// nameIn returns a part of an account's name, or the last if it was shortened before that.
func (r *reader) nameIn(account string, part int) string {
	parts := strings.Split(account, ".")
	name := parts[min(part, len(parts)-1)]
	if strings.Contains(name, "_") {
		name = strings.TrimLeft(strings.ReplaceAll(name, "_", "-"), "-")
		r.Losses = append(r.Losses, cluster.Loss{Subject: "Account " + account, Reason: "Its name was shortened, so it becomes " + domain.Quote(name) + "."})
	}
	return name
}

// addPool gives a pool that the plan lacks the nodes of its users' partition.
func (r *reader) addPool(account string, b *books) string {
	for _, name := range r.state.Plan.PoolNames() {
		if r.names.account(name, domain.TenantHolder(domain.RootTenant)) == account {
			if pool, stated := r.state.Plan.Pools[name]; stated {
				r.Plan.Pools[name] = pool.Clone()
			}
			return name
		}
	}
	name, pool := r.nameIn(account, 1), domain.Pool{}
	for k := range r.found {
		for partition := range b.partitions {
			if strings.HasPrefix(k.account, account+".") && strings.EqualFold(k.partition, partition) {
				pool.Selector = partitionSelector(partition)
			}
		}
	}
	r.Plan.Pools[name] = pool
	r.Losses = append(r.Losses, cluster.Loss{Subject: "Account " + account, Reason: "Slurm does not know how the pool chose its nodes. It gets those of its users' partition."})
	return name
}

func (r *reader) addHolder(k key, pool, above string) {
	h, known := r.holders[k.account]
	if !known {
		h = domain.QueueHolder(r.nameIn(k.account, 2))
		if len(r.below[k.account]) > 0 || strings.Count(k.account, ".") > 2 {
			h.Kind = domain.KindTenant
		}
	}
	s := r.found[k]
	bounds := r.policy(pool, s)
	if above == domain.RootTenant {
		share, _ := strconv.Atoi(s[fairshare])
		bounds.Weight = r.target.order.weight(share)
	}
	allocation := domain.Allocation{Weight: bounds.Weight, Max: domain.Shares{}, Policies: map[string]domain.UserPolicy{}}
	for resource, amount := range bounds.Max.All() {
		allocation.Max[resource] = domain.Share{Amount: amount}
	}
	if !h.IsQueue() {
		earlier := r.Plan.Tenants[h.Name]
		r.Plan.Tenants[h.Name] = domain.Tenant{
			Parent: above, MaxApplications: addJobs(earlier.MaxApplications, bounds.MaxApplications),
			Allocations: domain.Union(earlier.Allocations, domain.Allocations{pool: allocation}),
		}
		for _, child := range r.below[k.account] {
			r.addHolder(child, pool, h.Name)
		}
		return
	}

	earlier, queue := r.Plan.Queues[h.Name], domain.NewQueue()
	queue.Tenant, queue.Quota, queue.Members = above, domain.Limits{}, earlier.Members
	queue.MaxApplications = addJobs(earlier.MaxApplications, bounds.MaxApplications)
	queue.MaxRunTime = runTimeOf(r.found[key{qos: r.names.qos(h.Name)}])
	rank, _ := strconv.Atoi(r.found[key{qos: r.names.qos(h.Name)}][priority])
	queue.Priority = r.target.order.planPriority(rank)
	if s[grpJobs] == "0" && !queue.MaxApplications.IsSet() { // one pool's part of a limit can be 0 too
		queue.State = domain.QueueHeld
	} else if s[grpSubmitJobs] == "0" {
		queue.State = domain.QueueDraining
	}
	for _, member := range r.users[k.account] {
		policy := r.policy(pool, r.found[member])
		switch {
		case r.found[member][grpSubmitJobs] == "0": // barred, and about to be deleted
			continue
		case r.onlyByGroup(h.Name, member.user):
			member.user = domain.DefaultUser
		default:
			queue.Members = append(queue.Members, member.user)
		}
		if !policy.IsNeutral() {
			allocation.Policies[member.user] = policy
		}
	}
	queue.Allocations = domain.Union(earlier.Allocations, domain.Allocations{pool: allocation})
	r.Plan.Queues[h.Name] = queue
}

// addJobs puts together a limit that was divided among pools.
func addJobs(sum, part domain.Limit) domain.Limit {
	jobs, limited := part.Get()
	if !limited {
		return sum
	}
	others, _ := sum.Get()
	return domain.LimitOf(others + jobs)
}

// onlyByGroup reports whether the plan lets a Unix user submit without their being a member.
func (r *reader) onlyByGroup(name, user string) bool {
	queue, id := r.state.Plan.Queues[name], r.state.Cluster.Identity
	return !queue.HasMember(cluster.Member(id, name, user).Name) &&
		slices.ContainsFunc(queue.Groups, func(group string) bool { return slices.Contains(r.target.groups[id.Group(group)].users, user) })
}

// policy reads the limits of an account or a user. Both the books and a layout have checked them.
func (r *reader) policy(pool string, s settings) domain.UserPolicy {
	weight, _ := strconv.Atoi(s[fairshare])
	policy := domain.UserPolicy{Weight: min(cmp.Or(weight, 1), domain.MaxWeight), Max: domain.Limits{}}
	if jobs, _ := strconv.Atoi(s[grpJobs]); jobs > 0 {
		policy.MaxApplications = domain.LimitOf(domain.Amount(jobs))
	}
	limits, _ := parseTRES(s[grpTRES])
	for name, amount := range limits {
		if resource, unit, known := resourceOf(name, r.shard); known {
			policy.Max[resource] = domain.LimitOf(amount.Times(unit))
		}
	}
	if gpus, limited := policy.Max[domain.GPU].Get(); limited && r.state.Capacity.Pool(pool) != nil {
		policy.Max[domain.GPU] = domain.LimitOf(gpus.Minus(r.roomForSlices(r.state.Capacity.Pool(pool), policy.Max)))
	}
	return policy
}
