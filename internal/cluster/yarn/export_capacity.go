package yarn

import (
	"slices"

	"github.com/allot-project/allot/domain"
)

// size is what a tenant or queue gets in one pool.
type size struct {
	// capacity and maximum are the properties' values. The maximum is empty if nothing limits it.
	capacity, maximum string
	// share is the part of the pool that the capacity comes to.
	share float64
	// stretch is how many times its capacity the holder may use. It is 0 without a capacity.
	stretch float64
	// token is set if the capacity has CPU or memory that the plan does not promise, so that YARN runs work.
	token bool
}

// sizes has each tenant's and queue's size, by pool.
type sizes map[domain.Holder]map[string]size

func (s sizes) put(h domain.Holder, pool string, sized size) {
	if s[h] == nil {
		s[h] = map[string]size{}
	}
	s[h][pool] = sized
}

// size works out the capacities. YARN lets no amount stand above or below a
// percentage or a weight, so one amount puts the whole tree in absolute mode.
func (ex *exporter) size() error {
	ex.written = ex.Plan.PoolNames()
	isImported := slices.ContainsFunc(ex.Plan.Holders(), ex.hasSiteLimits)
	if isImported || len(ex.Plan.Queues) == 0 { // percentages of 0 alone would have to become weights
		ex.written = slices.DeleteFunc(ex.written, func(pool string) bool { return len(ex.members(domain.RootTenant, pool)) == 0 })
	}
	if found, ok := ex.sizeRelatively(isImported); ok {
		ex.sizes = found
		return nil
	}
	if !ex.knowsNodes() {
		return domain.Problems{{Field: "nodes", Message: "YARN needs this plan in amounts, and those depend on the nodes. Give the cluster's nodes."}}
	}
	ex.sizes, ex.inAmounts, ex.written = ex.sizeAbsolutely(), true, ex.Plan.PoolNames()
	return nil
}

func (ex *exporter) knowsNodes() bool {
	return slices.ContainsFunc(ex.Capacity.Pools, func(pool *domain.PoolCapacity) bool { return len(pool.Nodes) > 0 || pool.Autoscale != nil })
}

// members returns the tenant's children that YARN lets into the pool. That is all of them for the default one.
func (ex *exporter) members(tenant, pool string) []domain.Holder {
	return slices.DeleteFunc(slices.Clone(ex.children[tenant]), func(h domain.Holder) bool {
		return pool != domain.DefaultPool && ex.Capacity.Allotment(pool, h) == nil
	})
}

// countable returns the pool's resources that YARN has a name for.
func countable(pool *domain.PoolCapacity) []domain.Resource {
	return slices.DeleteFunc(slices.Clone(pool.Resources), func(r domain.Resource) bool {
		return r == domain.SharedGPU || !amountPattern.MatchString(string(r)+"=0")
	})
}
