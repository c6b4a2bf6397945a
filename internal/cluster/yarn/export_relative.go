package yarn

import (
	"maps"
	"slices"

	"github.com/allot-project/allot/domain"
)

// relativeSizer writes percentages and weights, which follow the nodes by themselves.
type relativeSizer struct {
	*exporter
	found sizes
	// percentages may be written only where an import had them. A refresh from weights to
	// percentages leaves each queue its old share, if that was larger.
	percentages bool
}

// span is a tenant's capacity and maximum, as parts of a pool.
type span struct {
	share, ceiling float64
	// own is set if its capacity is above 0, whatever that of its parent is.
	own bool
}

// sizeRelatively reports whether percentages and weights can say it all.
func (ex *exporter) sizeRelatively(isImported bool) (sizes, bool) {
	s, whole := relativeSizer{ex, sizes{}, isImported}, map[string]span{}
	for _, pool := range ex.written {
		whole[pool] = span{share: 1, ceiling: 1, own: true}
	}
	return s.found, s.divide(domain.RootTenant, whole, false)
}

// divide sizes the children of a tenant, whose own capacity may be a weight.
func (s relativeSizer) divide(tenant string, above map[string]span, hasWeight bool) bool {
	proportions, asWeights := map[string][]domain.Amount{}, !s.percentages
	for pool, parent := range above {
		parts, areWeights, ok := s.proportions(s.members(tenant, pool), pool, parent.own)
		if !ok {
			return false
		}
		// Under a percentage of 0 YARN wants percentages of 0, and under any other a sum of 100. It takes weights anywhere.
		refused := !hasWeight && parent.own != (domain.Sum(parts) > 0)
		proportions[pool], asWeights = parts, asWeights || areWeights || refused
	}
	below := map[domain.Holder]map[string]span{}
	for _, h := range s.children[tenant] {
		below[h] = map[string]span{}
	}
	for pool, parts := range proportions {
		total := float64(max(domain.Sum(parts), 1))
		for i, h := range s.members(tenant, pool) {
			maximum, ok := s.maximumPercent(h, s.Capacity.Pool(pool))
			got := span{above[pool].share * float64(parts[i]) / total, above[pool].ceiling * float64(maximum) / float64(domain.Whole), parts[i] > 0}
			if !ok || !s.suits(h, s.Capacity.Pool(pool), got) {
				return false
			}
			below[h][pool] = got
			s.found.put(h, pool, got.size(domain.Percent(parts[i]), maximum, asWeights))
		}
	}
	return !slices.ContainsFunc(s.children[tenant], func(h domain.Holder) bool { return !h.IsQueue() && !s.divide(h.Name, below[h], asWeights) })
}

func (s span) size(part, maximum domain.Percent, isWeight bool) size {
	sized := size{capacity: formatPercent(part), maximum: formatPercent(maximum), share: s.share}
	if isWeight {
		sized.capacity += "w"
	}
	if s.share > 0 {
		sized.stretch = s.ceiling / s.share
	}
	return sized
}

// suits reports whether YARN would do with these parts of a pool what the plan says.
func (s relativeSizer) suits(h domain.Holder, pool *domain.PoolCapacity, got span) bool {
	const slack = 1e-9
	allotment := s.Capacity.Allotment(pool.Name, h)
	switch {
	case allotment == nil:
		return true
	case allotment.Forfeit != nil || len(allotment.Allocation.Reserved) > 0:
		return false
	case len(pool.Installed) == 0:
		return true
	case got.share > got.ceiling+slack && !allotment.Allocation.HasMinimum():
		return false // a weight would guarantee more than the maximum
	default: // with less than a vCore, a queue runs one application at a time
		return !h.IsQueue() || s.hasSiteLimits(h) || got.share*float64(pool.Installed[domain.CPU])+slack >= float64(domain.Core)
	}
}

// proportions returns the siblings' percentages or weights, both in hundredths.
func (s relativeSizer) proportions(siblings []domain.Holder, pool string, parentHasCapacity bool) (parts []domain.Amount, areWeights, ok bool) {
	percents, stated, effective := make([]domain.Amount, len(siblings)), make([]domain.Amount, len(siblings)), make([]domain.Amount, len(siblings))
	var blank bool
	for i, h := range siblings {
		allotment := s.Capacity.Allotment(pool, h)
		if allotment == nil {
			continue
		}
		percent, ok := samePercent(allotment.Allocation.Min)
		if !ok {
			return nil, false, false
		}
		percents[i], stated[i], effective[i] = domain.Amount(percent), domain.Amount(100*allotment.Allocation.Weight), domain.Amount(100*allotment.Weight)
		blank = blank || len(allotment.Allocation.Min) == 0
	}
	switch total := domain.Sum(percents); {
	case total == 0 && (!blank || !parentHasCapacity && domain.Sum(stated) == 0):
		return percents, false, true
	case total == 0:
		return effective, true, true
	case slices.EqualFunc(percents, domain.Apportion(domain.Amount(domain.Whole), stated), isRoundingOf):
		return stated, true, true
	default:
		return percents, domain.Sum(stated) > 0, total == domain.Amount(domain.Whole)
	}
}

// isRoundingOf allows for a hundredth that went to another of equal siblings.
func isRoundingOf(a, b domain.Amount) bool { return a.Minus(b)+b.Minus(a) <= 1 }

// samePercent returns the one percentage that all shares have.
func samePercent(shares domain.Shares) (percent domain.Percent, ok bool) {
	distinct := slices.Compact(slices.Collect(maps.Values(shares)))
	if len(distinct) == 0 {
		return 0, true
	}
	return distinct[0].Percent, len(distinct) == 1 && distinct[0].Amount == 0
}

// maximumPercent returns the maximum, if it is one percentage of all that the pool has.
func (s relativeSizer) maximumPercent(h domain.Holder, pool *domain.PoolCapacity) (percent domain.Percent, ok bool) {
	allotment := s.Capacity.Allotment(pool.Name, h)
	if allotment == nil {
		return 0, true
	}
	percent, ok = samePercent(allotment.Allocation.Max)
	for _, r := range countable(pool) {
		_, limited := allotment.Allocation.Max[r]
		matters := pool.Installed[r] > 0 || !s.knowsNodes()
		if matters && (h.IsQueue() && s.Plan.Queues[h.Name].QuotaOf(r).IsSet() || limited != (percent > 0)) {
			return 0, false
		}
	}
	if len(allotment.Allocation.Max) == 0 {
		return domain.Whole, true
	}
	return percent, ok
}
