package yunikorn

import (
	"maps"
	"strconv"

	"github.com/allot-project/allot/domain"
)

// mapping lays a plan out in YuniKorn's terms. YuniKorn knows nothing of
// pools, so each figure is the sum over a holder's pools.
type mapping struct {
	*domain.State
	units                  units
	installed, schedulable domain.Amounts
}

// layOut returns the plan's tree with the settings of each branch.
func layOut(state *domain.State) tree {
	m := mapping{State: state, units: newUnits(domain.Inventory{Nodes: state.Capacity.NodesAtFullSize()}), installed: state.Capacity.Installed(), schedulable: domain.Amounts{}}
	for _, pool := range state.Capacity.Pools {
		m.schedulable.Add(pool.Schedulable)
	}
	t := newTree(state.Plan)
	m.fill(t[rootHolder], m.schedulable, nil)
	return t
}

// fill decides the settings below a parent that can get so much, under such a ceiling.
func (m mapping) fill(parent *branch, room domain.Amounts, ceiling quantities) {
	rooms := make([]domain.Amounts, len(parent.children))
	for i, b := range parent.children {
		var maximums domain.Amounts
		maximums, rooms[i] = m.maximums(b.holder, room)
		b.want.max = m.units.quantities(maximums).within(ceiling)
		b.want.guaranteed = m.units.quantities(m.minimums(b.holder))
		b.want.applications, _ = m.Plan.MaxApplicationsOf(b.holder).Get()
		if b.holder.IsQueue() {
			m.fillQueue(b)
		}
		b.want.guaranteed = b.want.guaranteed.within(b.want.max.and(ceiling))
	}
	for name, most := range parent.want.guaranteed.and(ceiling) {
		fitGuarantees(parent.children, name, most)
	}
	for i, b := range parent.children {
		m.fill(b, rooms[i], b.want.max.and(ceiling))
	}
}

// fitGuarantees lowers the guarantees of siblings, which rounding or a lost node may have left above their parent's.
func fitGuarantees(siblings []*branch, name string, most domain.Amount) {
	wants := make([]domain.Amount, len(siblings))
	for i, b := range siblings {
		wants[i] = b.want.guaranteed[name]
	}
	for i, amount := range domain.Fit(most, wants) {
		if amount < wants[i] {
			siblings[i].want.guaranteed[name] = amount
		}
	}
}

// minimums leaves out those that are only implied. YuniKorn judges a guarantee by the resources
// that it names, so CPU beside GPUs would only let it evict from a queue that keeps to its GPUs.
func (m mapping) minimums(h domain.Holder) domain.Amounts {
	minimums := domain.Amounts{}
	for _, allotment := range m.Capacity.AllotmentsOf(h) {
		for r := range allotment.Allocation.Min {
			amount := allotment.Figures.Of(r).Guaranteed
			if m.installed[r] == 0 { // the nodes are unknown, or yet to come
				amount = allotment.Figures.Of(r).Min
			}
			minimums[r] = minimums[r].Plus(amount)
		}
	}
	return minimums
}

// maximums returns the ceilings to write, and what the holder can get under them. A figure is
// written if the plan states it, or if pools or reserves leave less than the parent's room.
func (m mapping) maximums(h domain.Holder, above domain.Amounts) (maximums, room domain.Amounts) {
	maximums, room = domain.Amounts{}, domain.Amounts{}
	if h.IsQueue() {
		maps.Insert(maximums, m.Plan.Queues[h.Name].Quotas(m.Capacity.Resources).All())
	}
	allotments := m.Capacity.AllotmentsOf(h)
	lower := func(r domain.Resource, amount domain.Amount) {
		if most, ok := maximums[r]; !ok || amount < most {
			maximums[r] = amount
		}
	}
	for _, r := range m.Capacity.Resources {
		var stated domain.Amount
		everywhere := true
		for _, allotment := range allotments {
			amount, ok := allotment.Figures.Of(r).Max.Get()
			stated, everywhere = stated.Plus(amount), everywhere && ok
			room[r] = room[r].Plus(allotment.Figures.Of(r).Reachable)
		}
		if everywhere {
			lower(r, stated)
		}
		if room[r] < above[r] {
			lower(r, room[r])
		}
	}
	return maximums, room
}

func (m mapping) fillQueue(b *branch) {
	q := m.Plan.Queues[b.holder.Name]
	b.pools = domain.SortedNames(q.Allocations)
	if q.State != domain.QueueDraining {
		b.want.members = onCluster(q.Members, m.Cluster.Identity.User, isMemberName)
		b.want.groups = onCluster(q.Groups, m.Cluster.Identity.Group, groupInACL.MatchString)
	}
	if q.Priority != 0 {
		b.want.priority = strconv.Itoa(q.Priority)
	}
	b.want.users = m.userLimits(b.holder)
	for _, member := range domain.SortedNames(q.Budgets.Spent) {
		if name := m.Cluster.Identity.User(member); q.HoldsMember(member) && userInLimit.MatchString(name) {
			own := m.userLimit(m.Capacity.AllotmentsOf(b.holder), member)
			b.want.users[name] = limit{own.max.and(quantities{pods: 0}), own.applications}
		}
	}
	if m.Plan.IsHeld(b.holder.Name) {
		hold(&b.want)
	}
}

// hold lets no pod start. The users' limits say so too, because YuniKorn
// evicts others for a pod that only its queue's maximum keeps waiting.
func hold(s *settings) {
	none := quantities{pods: 0}
	s.max = s.max.and(none)
	if _, ok := s.users[wildcard]; !ok {
		s.users[wildcard] = limit{}
	}
	for user, own := range s.users {
		s.users[user] = limit{own.max.and(none), own.applications}
	}
}

func (m mapping) userLimits(h domain.Holder) map[string]limit {
	allotments, limits := m.Capacity.AllotmentsOf(h), map[string]limit{}
	others := m.userLimit(allotments, domain.DefaultUser)
	if !others.equal(limit{}) {
		limits[wildcard] = others
	}
	for _, allotment := range allotments {
		for user := range allotment.Allocation.Policies {
			own, name := m.userLimit(allotments, user), m.Cluster.Identity.User(user)
			switch {
			case user == domain.DefaultUser || !userInLimit.MatchString(name):
			case !own.equal(limit{}):
				limits[name] = own
			case !others.equal(own): // an entry that limits nothing frees them from the wildcard's
				limits[name] = limit{max: quantities{filler: 1}}
			}
		}
	}
	return limits
}

// userLimit counts a pool in which the user has no cap for all that the queue can get there.
func (m mapping) userLimit(allotments []*domain.Allotment, user string) limit {
	var applications domain.Amount
	caps := domain.Amounts{}
	for _, allotment := range allotments {
		policy, _ := allotment.Allocation.PolicyFor(user)
		for r := range policy.Max.All() {
			caps[r] = 0
		}
		most, _ := policy.MaxApplications.Get()
		applications = fewer(applications, most)
	}
	for _, allotment := range allotments {
		policy, _ := allotment.Allocation.PolicyFor(user)
		for r := range caps {
			amount, capped := policy.Max[r].Get()
			if !capped {
				amount = allotment.Figures.Of(r).Reachable
			}
			caps[r] = caps[r].Plus(amount)
		}
	}
	return limit{m.units.quantities(caps), applications}
}
