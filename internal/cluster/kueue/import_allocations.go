package kueue

import (
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// place is where in the plan a holder goes.
type place struct {
	tenant string
	depth  int
	// ceilings are those of the holder's parent, and pools those that are open to it.
	ceilings map[quotaKey]ceiling
	pools    []string
}

// addHolders turns the trees into tenants and queues.
func (im *importer) addHolders(roots []*foundHolder) {
	var tenants, queues []string
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		if h := pending[0]; h.queue() != "" {
			queues = append(queues, h.queue())
		} else {
			tenants, pending = append(tenants, h.tenant()), append(pending, h.children...)
		}
	}
	tenantNames, queueNames := newNamer(domain.RootTenant, tenants), newNamer("", queues)

	// add returns the minimums of what it has added, by pool.
	var add func(*foundHolder, place) map[string]domain.Amounts
	add = func(h *foundHolder, at place) map[string]domain.Amounts {
		ceilings := h.ceilings(at.ceilings)
		if h.queue() != "" {
			return cluster.Minimums(im.addQueue(h, queueNames.name(h.Object, h.queue()), at, ceilings))
		}
		below := place{tenant: at.tenant, depth: at.depth, ceilings: ceilings, pools: at.pools}
		var allocations domain.Allocations
		switch {
		case h.isRootTenant():
			h.Note("%s", ownObjectsNote(h.Owner))
		case at.depth == domain.MaxDepth:
			h.Note("Tenants nest at most %d deep, so it is left out with its quotas. What it holds goes to tenant `%s`.", domain.MaxDepth, at.tenant)
		default:
			allocations = im.allocate(h, at.pools, ceilings)
			below.tenant, below.depth, below.pools = tenantNames.name(h.Object, h.tenant()), at.depth+1, domain.SortedNames(allocations)
			im.holders[domain.TenantHolder(below.tenant)] = h
			im.plan.Tenants[below.tenant] = domain.Tenant{Parent: at.tenant, Allocations: allocations, MaxApplications: h.maxApplications(ceilings)}
		}
		minimums := cluster.Minimums(allocations)
		for _, child := range h.children {
			for pool, amounts := range add(child, below) {
				amounts.Add(minimums[pool])
				minimums[pool] = amounts
			}
		}
		for pool, allocation := range allocations {
			for r, amount := range minimums[pool] {
				allocation.Min[r] = domain.Share{Amount: min(amount, domain.MaxAmount)}
			}
		}
		return minimums
	}
	for _, root := range roots {
		add(root, place{tenant: domain.RootTenant, pools: im.plan.PoolNames()})
	}
}

// span returns the pools in which a quota of the holder's counts.
func (h *foundHolder) span(key quotaKey) []string {
	switch {
	case key == applications:
		return nil
	case key.flavor.anyNode:
		return h.pools
	default:
		return key.flavor.pools
	}
}

// maximums returns the holder's ceiling on each resource that it covers, by pool.
func (h *foundHolder) maximums(ceilings map[quotaKey]ceiling) map[string]map[domain.Resource]ceiling {
	maximums := map[string]map[domain.Resource]ceiling{}
	for _, pool := range h.pools {
		maximums[pool] = map[domain.Resource]ceiling{}
	}
	for key, c := range ceilings {
		for _, pool := range h.span(key) {
			sum := maximums[pool][key.resource]
			sum = ceiling{amount: sum.amount.Plus(c.amount), stated: sum.stated || c.stated}
			maximums[pool][key.resource] = sum
		}
	}
	return maximums
}

// limitsOf keeps the ceilings that the holder has of its own.
func limitsOf(ceilings map[domain.Resource]ceiling) domain.Limits {
	limits := domain.Limits{}
	for r, c := range ceilings {
		if c.stated && c.amount < plenty {
			limits[r] = domain.LimitOf(c.amount)
		}
	}
	return limits
}

func letsNothingRun(limits domain.Limits) bool {
	return limits[domain.CPU].Forbids() && limits[domain.Memory].Forbids()
}

// allocate returns the holder's allocations. A tenant's minimums still lack those of its children.
func (im *importer) allocate(h *foundHolder, open []string, ceilings map[quotaKey]ceiling) domain.Allocations {
	allocations, maximums := domain.Allocations{}, h.maximums(ceilings)
	for _, pool := range h.pools {
		limits := limitsOf(maximums[pool])
		if letsNothingRun(limits) || !slices.Contains(open, pool) {
			h.Note("It can get neither CPU nor memory in pool `%s`, so it has no allocation there.", pool)
			continue
		}
		allocations[pool] = domain.Allocation{}.Clone()
		for r, amount := range limits.All() {
			allocations[pool].Max[r] = domain.Share{Amount: amount}
		}
	}
	for key, b := range h.bounds {
		span := h.span(key)
		if len(span) > 1 && h.queue() != "" {
			im.noteSpan(key.flavor)
		}
		nominal := h.quotas[key].nominal
		if h.queue() != "" {
			nominal = b.min
		}
		if nominal < plenty {
			im.spread(allocations, domain.ColumnMin, span, key.resource, nominal)
		}
		if b.min < plenty && (b.reserved > b.reservedBelow || h.queue() != "") {
			im.spread(allocations, domain.ColumnReserved, span, key.resource, b.reserved)
		}
	}
	return allocations
}

func (im *importer) noteSpan(f *foundFlavor) {
	if !f.spans {
		f.spans = true
		f.Note("It covers nodes of several pools. Its minimums are divided among them by what they offer, and its ceilings become the queues' quotas over all pools.")
	}
}

// spread adds an amount to a column of the allocations, in proportion to what their pools offer.
func (im *importer) spread(allocations domain.Allocations, column domain.Column, pools []string, r domain.Resource, amount domain.Amount) {
	weights := make([]domain.Amount, len(pools))
	for i, pool := range pools {
		weights[i] = im.offers[pool][r]
	}
	if len(pools) > 0 && slices.Max(weights) == 0 {
		weights[max(slices.Index(pools, domain.DefaultPool), 0)] = 1
	}
	for i, part := range domain.Apportion(amount, weights) {
		if shares := allocations[pools[i]].Column(column); shares != nil && part > 0 {
			shares[r] = domain.Share{Amount: min(shares[r].Amount.Plus(part), domain.MaxAmount)}
		}
	}
}

func (h *foundHolder) maxApplications(ceilings map[quotaKey]ceiling) domain.Limit {
	switch c := ceilings[applications]; {
	case !c.stated || c.amount > domain.MaxApplications:
		return domain.Limit{}
	case c.amount == 0:
		h.Note("Its quota of 0 pods becomes 1 application, the least that a plan can say. Hold the queue to stop its jobs.")
		return domain.LimitOf(1)
	default:
		return domain.LimitOf(c.amount)
	}
}

func (im *importer) addQueue(h *foundHolder, name string, at place, ceilings map[quotaKey]ceiling) domain.Allocations {
	queue := domain.NewQueue()
	queue.Tenant, queue.MaxApplications = at.tenant, h.maxApplications(ceilings)
	queue.Allocations = im.allocate(h, at.pools, ceilings)
	for _, part := range h.parts() {
		queue.Members = append(queue.Members, part.members...)
		if part.Kind == clusterQueueKind.Name {
			queue.Ordering, queue.State = part.ordering, part.state
			queue.MaxRunTime = queue.MaxRunTime.Within(annotatedDuration(part.Object, runTimeAnnotation))
		}
		if part != h {
			part.addPolicy(queue, part.ceilings(ceilings))
		}
	}
	if len(queue.Allocations) == 0 {
		h.Note("It has no quota that lets a job run, so it becomes a held queue without limits. Set some before you open it.")
		queue.State, queue.Allocations[domain.DefaultPool] = domain.QueueHeld, domain.Allocation{}
	} else {
		im.limit(h, queue, ceilings)
	}
	if len(queue.Allocations) > 1 {
		queue.PoolOrder = slices.DeleteFunc(slices.Clone(h.pools), func(pool string) bool { return queue.Allocations[pool].Min == nil })
	}
	im.holders[domain.QueueHolder(name)] = h
	im.plan.PutQueue(name, queue)
	return queue.Allocations
}

// limit sets the queue's quota, and forbids what the ClusterQueue does not cover, as Kueue does.
func (im *importer) limit(h *foundHolder, queue domain.Queue, ceilings map[quotaKey]ceiling) {
	totals, maximums := map[domain.Resource]ceiling{}, h.maximums(ceilings)
	for key, c := range ceilings {
		if key == applications {
			continue
		}
		sum, seen := totals[key.resource]
		// What is bounded in each pool is bounded over all. So is what no pool's maximum can bound.
		bounded := len(h.span(key)) > 1 || c.amount == 0 && key.resource.IsGPU() ||
			!slices.ContainsFunc(h.span(key), func(pool string) bool { return !maximums[pool][key.resource].stated })
		totals[key.resource] = ceiling{amount: sum.amount.Plus(c.amount), stated: bounded && (sum.stated || !seen)}
	}
	quota := limitsOf(totals)
	if letsNothingRun(quota) {
		delete(quota, domain.Memory) // a plan may not say that, and no CPU says as much
	}
	for _, r := range domain.SortedResources(totals) { // GPUs first, which slices follow
		queue.SetQuota(r, quota[r])
	}

	for pool, allocation := range queue.Allocations {
		for _, r := range slices.Concat(slices.Collect(maps.Keys(totals)), slices.Collect(maps.Keys(im.offers[pool]))) {
			if _, covered := maximums[pool][r]; !covered && r != domain.CPU && r != domain.Memory && !queue.QuotaOf(r).Forbids() {
				allocation.Max[r] = domain.Share{}
			}
		}
	}
	if unheard := im.unoffered(totals); len(unheard) > 0 && im.knowsNodes() {
		h.Note("No node offers %s. Allot's queues start no job that requests what no node offers.", domain.ListNames(unheard))
	} else if len(unheard) > 0 {
		h.Note("Allot's queues start no job that requests what no node offers. Make sure that some node offers %s.", domain.ListNames(unheard))
	}
}

// unoffered names those of the resources that no node is known to have. Where none is known, it trusts the usual ones.
func (im *importer) unoffered(resources map[domain.Resource]ceiling) (names []string) {
	for _, r := range domain.SortedResources(resources) {
		offered := !im.knowsNodes() && (r.IsGPU() || r == domain.CPU || r == domain.Memory)
		for _, offers := range im.offers {
			offered = offered || offers[r] > 0
		}
		if !offered {
			names = append(names, string(r))
		}
	}
	return names
}

// addPolicy turns the ClusterQueue that Allot wrote for one member, or for the rest of a namespace, back into a user policy.
func (h *foundHolder) addPolicy(queue domain.Queue, ceilings map[quotaKey]ceiling) {
	users := h.members
	if len(users) == 0 && len(h.localQueues) > 0 && strings.HasPrefix(h.Name, memberQueuePrefix) {
		users = []string{domain.DefaultUser}
	}
	if len(users) != 1 || h.Name == queueName(h.Annotations[queueAnnotation]) {
		return
	}
	for pool, maximums := range h.maximums(ceilings) {
		policy := domain.UserPolicy{Weight: 1, Max: limitsOf(maximums), MaxApplications: h.maxApplications(ceilings)}
		if allocation, has := queue.Allocations[pool]; has && !policy.IsNeutral() && !letsNothingRun(policy.Max) {
			allocation.Policies[users[0]] = policy
		}
	}
}

func ownObjectsNote(owner string) string {
	return "Allot wrote these objects, for its cluster " + domain.Quote(owner) + ", and their quotas do not tell a minimum from a share by weight: " +
		"each nominal quota becomes a minimum. Only a cluster of that name takes them over; under another they clash."
}
