package kueue

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// slot is where a quota stands in a Cohort or ClusterQueue.
type slot struct{ flavor, resource string }

// plenty is the quota of a resource that is covered but not limited.
const plenty = domain.MaxAmount

// record turns a divided claim, and those below it, into quotas. Where one
// resource has several meters, each gets a part in proportion to its capacity.
func (c *claim) record(meters []*meter, parent *claim) {
	for _, child := range c.children {
		child.record(meters, c)
	}
	if c.branch.rests {
		return
	}
	capacities := make([]domain.Amount, len(meters))
	var total domain.Amount
	for i, m := range meters {
		capacities[i], total = m.capacity, total.Plus(m.capacity)
	}
	if total == 0 { // jobs can outlast the last of their nodes
		capacities[0], total = 1, 1
	}
	for i, ceiling := range domain.Apportion(c.ceiling, capacities) {
		m := meters[i]
		// Rounding down keeps the children's sum within their parent's.
		units := func(amount domain.Amount) domain.Amount { return m.unit.UnitsIn(amount.Scale(capacities[i], total)) }
		c.branch.setQuota(m, c.quota(m, units, m.unit.UnitsIn(ceiling), parent), m.unit.UnitsIn(ceiling) > 0)
		if c.halfLife > 0 {
			c.branch.noteCeiling(m, m.unit.UnitsIn(ceiling))
		}
	}
}

// quota expresses the claim in Kueue's terms. A Cohort's nominal quota is only
// what its children do not hold, but its limits count from the sum of both.
func (c *claim) quota(m *meter, units func(domain.Amount) domain.Amount, ceiling domain.Amount, parent *claim) resourceQuota {
	name, share, reserved := m.name, units(c.share), units(c.reserved)
	own, reservedBelow := share, domain.Amount(0)
	for _, child := range c.children {
		if !child.branch.hasLeft(m.flavor.pool) { // or the Cohort holds its share for it
			own, reservedBelow = own.Minus(units(child.share)), reservedBelow.Plus(units(child.reserved))
		}
	}
	quota := resourceQuota{Name: name, NominalQuota: quantity(name, own)}
	if c.branch.parent == nil {
		return quota
	}
	// A Cohort without limits needs no rewriting when shares move below it.
	if c.branch.Kind == clusterQueueKind || parent == nil || c.ceiling < parent.ceiling {
		quota.BorrowingLimit = new(quantity(name, ceiling.Minus(share)))
	}
	if c.place > 0 {
		quota.BorrowingLimit = new(quantity(name, min(ceiling, units(c.limit())).Minus(share)))
	}
	if isProtected(c.branch.Name) {
		quota.BorrowingLimit = new(quantity(name, 0))
	}
	if reserved > reservedBelow {
		quota.LendingLimit = new(quantity(name, share.Minus(reserved)))
	}
	return quota
}

// setQuota stores a meter's quota and, if a job could get any, covers what is requested along with it.
func (b *branch) setQuota(m *meter, quota resourceQuota, usable bool) {
	for _, name := range m.names() {
		quota.Name = name
		b.put(slot{m.flavor.name, name}, quota)
	}
	if usable && b.Kind == clusterQueueKind {
		for _, name := range m.companions {
			b.put(slot{m.flavor.name, name}, unlimited(name))
		}
	}
}

func (b *branch) put(s slot, quota resourceQuota) {
	if b.quotas == nil {
		b.quotas = map[slot]resourceQuota{}
	}
	b.quotas[s] = quota
}

// names are those that Kueue may count the meter by. HAMi's memory has a second, for when Kueue multiplies it by the cards.
func (m *meter) names() []string {
	if m.isHAMi() {
		return []string{m.name, kube.TotalGPUMemory}
	}
	return []string{m.name}
}

// unlimited is a ClusterQueue's own, because a job that borrows any resource takes nothing back.
func unlimited(name string) resourceQuota {
	return resourceQuota{Name: name, NominalQuota: quantity(name, plenty), LendingLimit: new(quantity(name, 0))}
}

// quantity is in the form in which Kueue writes it back, so that the two compare equal.
func quantity(name string, amount domain.Amount) resource.Quantity {
	r := domain.Resource(name)
	switch {
	case r == domain.CPU:
		return *resource.NewMilliQuantity(int64(amount), resource.DecimalSI)
	case amount == plenty, r.InBytes() && amount%1024 == 0:
		return *resource.NewQuantity(int64(amount), resource.BinarySI)
	default:
		return *resource.NewQuantity(int64(amount), resource.DecimalSI)
	}
}
