package report

import "github.com/allot-project/allot/domain"

// unplaced is the quota that the job holds in each pool without pods on nodes.
// A pod whose node has moved to another pool still takes up its quota.
func unplaced(j domain.Job) map[string]domain.Amounts {
	left := domain.Amounts{}
	for _, charged := range j.Charged {
		left.Add(charged)
	}
	for _, placed := range j.Placed {
		left = left.Without(placed.Requests)
	}
	pools, onNodes := map[string]domain.Amounts{}, j.OnNodes()
	for _, pool := range domain.SortedNames(j.Charged) {
		pools[pool] = domain.Amounts{}
		for r, charged := range j.Charged[pool] {
			if part := min(left[r], charged.Minus(onNodes[pool][r])); part > 0 {
				pools[pool][r], left[r] = part, left[r]-part
			}
		}
	}
	return pools
}

// placement adds up what is on nodes and what is held without pods, for each holder in each pool.
type placement map[placementKey]struct{ onNodes, unplaced domain.Amount }

type placementKey struct {
	pool     string
	holder   domain.Holder
	resource domain.Resource
}

func newPlacement(plan domain.Plan, jobs []*domain.Job) placement {
	ofQueues, all := placement{}, placement{}
	for _, job := range jobs {
		h := domain.QueueHolder(job.Queue)
		for _, placed := range job.Placed {
			for r, amount := range placed.Requests {
				ofQueues.add(placementKey{placed.Pool, h, r}, amount, 0)
			}
		}
		for pool, amounts := range unplaced(*job) {
			for r, amount := range amounts {
				ofQueues.add(placementKey{pool, h, r}, 0, amount)
			}
		}
	}
	for key, sum := range ofQueues {
		all[key] = sum
		for tenant := range plan.Ancestors(key.holder) {
			all.add(placementKey{key.pool, domain.TenantHolder(tenant), key.resource}, sum.onNodes, sum.unplaced)
		}
	}
	return all
}

func (p placement) add(key placementKey, onNodes, unplaced domain.Amount) {
	sum := p[key]
	sum.onNodes, sum.unplaced = sum.onNodes.Plus(onNodes), sum.unplaced.Plus(unplaced)
	p[key] = sum
}
