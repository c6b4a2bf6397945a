package yarn

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// absoluteSizer writes one pool as amounts. It counts in YARN's units: MB, vCores and cards.
//
// YARN ignores amounts without memory, refuses a tree in which only some queues have
// amounts, and runs one application at a time in a queue without a vCore. So every
// queue gets a token of both, and where the plan promises nothing, a share by weight.
type absoluteSizer struct {
	*exporter
	found sizes
	pool  *domain.PoolCapacity
	// guarantees and ceilings are the divisions that minimums and maximums are read from.
	guarantees, ceilings *domain.Capacity
	// needs has the tokens of each queue, and their sums for each tenant.
	needs map[domain.Holder]domain.Amounts
}

// sizeAbsolutely goes by the nodes that work if Allot writes again when they change, and
// otherwise by all of them. YARN's own scaling would round down, and move cards that are not lost.
func (ex *exporter) sizeAbsolutely() sizes {
	s := absoluteSizer{exporter: ex, found: sizes{}, guarantees: ex.Capacity}
	s.ceilings = ex.Capacity.Resized(ex.Plan, func(pool *domain.PoolCapacity) domain.Amounts {
		if !ex.Cluster.Live() {
			return pool.Installed
		}
		working := domain.Amounts{}
		working.Add(pool.Schedulable)
		working.Add(pool.Stranded) // or YARN would preempt what runs above the lower maximum
		return working
	})
	if !ex.Cluster.Live() {
		s.guarantees = s.ceilings
	}
	root := domain.TenantHolder(domain.RootTenant)
	for _, s.pool = range ex.Capacity.Pools {
		s.needs = map[domain.Holder]domain.Amounts{}
		s.countNeeds(root)
		room := domain.Amounts{}
		for r, figures := range s.guarantees.Allotment(s.pool.Name, root).Figures.All() {
			room[r] = figures.Guaranteed / unitOf(r)
		}
		room[domain.Memory] = max(room[domain.Memory], s.needs[root][domain.Memory])
		s.divide(root, room)
	}
	return s.found
}

func (s absoluteSizer) countNeeds(h domain.Holder) domain.Amounts {
	need := domain.Amounts{}
	if h.IsQueue() {
		stated := s.Plan.AllocationsOf(h)[s.pool.Name].Min
		cores, has := stated[domain.CPU]
		need[domain.Memory] = 1
		if wantsNone := has && cores == (domain.Share{}) && stated[domain.Memory] != (domain.Share{}); !wantsNone {
			need[domain.CPU] = 1
		}
	} else {
		for _, child := range s.children[h.Name] {
			need.Add(s.countNeeds(child))
		}
	}
	need[domain.Memory], need[domain.CPU] = max(need[domain.Memory], 1), min(need[domain.CPU], s.ceiling(h, domain.CPU))
	s.needs[h] = need
	return need
}

func (s absoluteSizer) figures(division *domain.Capacity, h domain.Holder, r domain.Resource) domain.Figures {
	if allotment := division.Allotment(s.pool.Name, h); allotment != nil {
		return allotment.Figures.Of(r)
	}
	return domain.Figures{}
}

func (s absoluteSizer) ceiling(h domain.Holder, r domain.Resource) domain.Amount {
	return s.figures(s.ceilings, h, r).Reachable / unitOf(r)
}

// divide sizes a tenant's children, whose minimums add up to no more than its own.
func (s absoluteSizer) divide(tenant domain.Holder, room domain.Amounts) {
	siblings := s.children[tenant.Name]
	minimums := make([]domain.Amounts, len(siblings))
	for i := range siblings {
		minimums[i] = domain.Amounts{}
	}
	for _, r := range countable(s.pool) {
		if s.pool.Installed[r] > 0 || r == domain.CPU || r == domain.Memory { // YARN may not know the name of another
			for i, amount := range s.minimums(siblings, r, room[r]) {
				minimums[i][r] = amount
			}
		}
	}
	for i, h := range siblings {
		s.found.put(h, s.pool.Name, s.size(h, tenant, minimums[i]))
		if !h.IsQueue() {
			s.divide(h, minimums[i])
		}
	}
}

func (s absoluteSizer) minimums(siblings []domain.Holder, r domain.Resource, room domain.Amount) []domain.Amount {
	wants, needs, weights := make([]domain.Amount, len(siblings)), make([]domain.Amount, len(siblings)), make([]domain.Amount, len(siblings))
	var promised bool
	for i, h := range siblings {
		wants[i], needs[i] = s.figures(s.guarantees, h, r).Guaranteed, s.needs[h][r]
		if allotment := s.Capacity.Allotment(s.pool.Name, h); allotment != nil {
			promised = promised || len(allotment.Allocation.Min) > 0
			if allotment.Forfeit == nil {
				weights[i] = domain.Amount(allotment.Weight)
			}
		}
	}
	wants = domain.Fit(room, inUnits(wants, unitOf(r)))
	if !promised && (r == domain.CPU || r == domain.Memory) && room >= domain.Sum(needs) {
		wants = s.byWeight(siblings, r, min(room, s.mostWithoutCards(r)), needs, weights)
	}
	for i, h := range siblings {
		wants[i] = min(wants[i], s.ceiling(h, r))
	}
	spare := room - domain.Sum(wants)
	if r == domain.Memory {
		return withTokens(wants, needs, spare, room)
	}
	const atMostOneIn = 10 // many queues must not eat up a few cores' guarantees
	return withTokens(wants, needs, spare, domain.DivideUp(domain.Sum(wants), atMostOneIn))
}

// mostWithoutCards bounds the CPU or memory of a capacity that has no accelerators. That capacity is also a user's limit
// until the queue uses a larger part of the pool, but YARN holds a user to it by parts of the whole cluster. So in a pool
// that has more than its part of an accelerator, a capacity above one card's part would leave cards idle.
func (s absoluteSizer) mostWithoutCards(r domain.Resource) domain.Amount {
	partOfCluster := func(r domain.Resource) float64 {
		var all domain.Amount
		for _, pool := range s.Capacity.Pools {
			all += pool.Installed[r]
		}
		return float64(s.pool.Installed[r]) / float64(max(all, 1))
	}
	cards := domain.Amount(1)
	for _, other := range countable(s.pool) {
		if partOfCluster(other) > max(partOfCluster(domain.CPU), partOfCluster(domain.Memory)) {
			cards = max(cards, s.pool.Installed[other])
		}
	}
	if cards == 1 {
		return domain.MaxAmount
	}
	return s.pool.Installed[r] / unitOf(r) / cards
}

// byWeight divides room, but gives none a larger part of the pool than its tightest limit. YARN serves first
// who uses least of their capacity, and a queue that it serves in vain at a limit holds up all that come after it.
func (s absoluteSizer) byWeight(siblings []domain.Holder, r domain.Resource, room domain.Amount, needs, weights []domain.Amount) []domain.Amount {
	parts, most := slices.Clone(needs), make([]domain.Amount, len(siblings))
	root := domain.TenantHolder(domain.RootTenant)
	for i, h := range siblings {
		most[i] = s.ceiling(h, r)
		for _, other := range countable(s.pool) {
			if limit := s.ceiling(h, other); limit > 0 {
				most[i] = min(most[i], s.ceiling(root, r).Scale(limit, s.ceiling(root, other)))
			}
		}
	}
	for room > domain.Sum(parts) && domain.Sum(weights) > 0 {
		for i, extra := range domain.Apportion(room-domain.Sum(parts), weights) {
			if parts[i] += extra; parts[i] >= most[i] {
				parts[i], weights[i] = max(most[i], needs[i]), 0
			}
		}
	}
	return parts
}

// inUnits rounds amounts so that they add up to their sum, rounded down.
func inUnits(amounts []domain.Amount, unit domain.Amount) []domain.Amount {
	whole, remainders := make([]domain.Amount, len(amounts)), make([]domain.Amount, len(amounts))
	for i, amount := range amounts {
		whole[i], remainders[i] = amount/unit, amount%unit
	}
	for i, extra := range domain.Apportion(domain.Sum(remainders)/unit, remainders) {
		whole[i] += extra
	}
	return whole
}

// withTokens raises each want to its need: from what is spare, and then from the others, up to a limit.
func withTokens(wants, needs []domain.Amount, spare, limit domain.Amount) []domain.Amount {
	lacks, surplus := make([]domain.Amount, len(wants)), make([]domain.Amount, len(wants))
	for i := range wants {
		lacks[i], surplus[i] = needs[i].Minus(wants[i]), wants[i].Minus(needs[i])
	}
	taken := domain.Fit(min(domain.Sum(lacks).Minus(spare), limit), surplus)
	given := domain.Fit(spare+domain.Sum(taken), lacks)
	parts := slices.Clone(wants)
	for i := range parts {
		parts[i] += given[i] - taken[i]
	}
	return parts
}

func (s absoluteSizer) size(h, parent domain.Holder, minimum domain.Amounts) size {
	sized, maximum := size{capacity: formatAmounts(s.Plan, minimum)}, domain.Amounts{}
	isOpen := s.Capacity.Allotment(s.pool.Name, h) != nil
	var limited bool
	for r, least := range minimum {
		maximum[r] = max(s.ceiling(h, r), least)
		installed, figures := s.pool.Installed[r]/unitOf(r), s.figures(s.guarantees, h, r)
		if installed == 0 {
			continue
		}
		limited = limited || s.Cluster.Live() || figures.Max.IsSet() || s.ceiling(h, r) < s.ceiling(parent, r) ||
			h.IsQueue() && s.Plan.Queues[h.Name].QuotaOf(r).IsSet()
		sized.share = max(sized.share, float64(least)/float64(installed))
		if isOpen && least > 0 && (r == domain.CPU || r == domain.Memory) {
			sized.stretch = max(sized.stretch, float64(maximum[r])/float64(least))
			sized.token = sized.token || figures.Min < unitOf(r) || figures.Forfeited > 0
		}
	}
	if isOpen && limited || !isOpen && s.pool.Name == domain.DefaultPool { // the others are closed by their labels
		sized.maximum = formatAmounts(s.Plan, maximum)
	}
	return sized
}

// rootMaximum is above any pool. Without it, YARN puts the whole pool in place of a maximum
// that is larger in any one resource, so the loss of a node would lift the limits on GPUs.
func rootMaximum(plan domain.Plan, pool *domain.PoolCapacity) string {
	amounts := domain.Amounts{domain.Memory: unbounded, domain.CPU: unbounded}
	for _, r := range countable(pool) {
		if pool.Installed[r] > 0 {
			amounts[r] = unbounded
		}
	}
	return formatAmounts(plan, amounts)
}
