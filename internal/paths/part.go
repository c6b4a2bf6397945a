package paths

import "github.com/allot-project/allot/domain"

// PartOf returns the part of a plan that an address names. Each name may be empty.
func PartOf(pool, tenant, queue string) domain.Part {
	switch {
	case queue != "":
		return domain.Part{Pool: pool, Holder: domain.QueueHolder(queue)}
	case tenant != "":
		return domain.Part{Pool: pool, Holder: domain.TenantHolder(tenant)}
	default:
		return domain.Part{Pool: pool}
	}
}

// Part is the address of a pool, a tenant, a queue, an allocation, or the prices.
func (c Cluster) Part(part domain.Part) string {
	switch {
	case part.Billing != "":
		return c.Prices()
	case part.Pool == "":
		return c.Holder(part.Holder)
	case part.Holder == domain.Holder{}:
		return c.Pool(part.Pool)
	default:
		return c.Allocation(part.Pool, part.Holder)
	}
}
