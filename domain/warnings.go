package domain

import (
	"fmt"
	"slices"
	"strings"
)

// Warnings lists what is allowed about a tenant or queue, but is unlikely to do what was meant.
func (s *State) Warnings(h Holder) []string {
	var warnings []string
	if queue, ok := s.Plan.Queues[h.Name]; ok && h.IsQueue() {
		installed := s.Capacity.Installed()
		for _, r := range SortedResources(queue.Quota) {
			if queue.Quota[r].amount > installed[r] {
				warnings = append(warnings, fmt.Sprintf("The %s quota, %s, is more than the cluster has: %s.",
					r.Noun(), queue.FormatQuota(r), r.Format(installed[r])))
			}
		}
		warnings = slices.Concat(warnings, s.objectWarnings(queue), queue.budgetWarnings())
	}
	for _, allotment := range s.Capacity.AllotmentsOf(h) {
		warnings = slices.Concat(warnings, allotment.Warnings(), s.idlePolicies(allotment))
	}
	if s.limitsToPartOfACore(h) && s.Cluster.Scheduler.WholeCores {
		warnings = append(warnings, s.Cluster.Scheduler.Name+" counts whole cores, so a CPU limit of less than one lets no job start.")
	}
	return warnings
}

func (s *State) objectWarnings(queue Queue) (warnings []string) {
	if len(queue.Groups)+len(queue.ServiceAccounts) > 0 && len(queue.Namespaces) == 0 && s.Cluster.Scheduler.AdmitsByNamespace {
		warnings = append(warnings, "The queue's groups and service accounts have no namespace to submit in, since Allot makes one only for each member. Bind one of theirs.")
	}
	for _, namespace := range queue.Namespaces {
		if s.Inventory.Lacks(namespace) {
			warnings = append(warnings, "Namespace "+Quote(namespace)+" is no longer in the cluster. It is bound again if it comes back.")
		}
	}
	for _, group := range queue.Groups {
		if prefix := s.Cluster.Identity.GroupPrefix; prefix != "" && strings.HasPrefix(group, prefix) {
			warnings = append(warnings, "Allot adds the cluster's prefix, so group "+Quote(group)+" stands for "+Quote(prefix+group)+". Leave the prefix out.")
		}
	}
	return warnings
}

func (s *State) limitsToPartOfACore(h Holder) bool {
	var limits []Limit
	if h.IsQueue() {
		limits = append(limits, s.Plan.Queues[h.Name].Quota[CPU])
	}
	for _, allotment := range s.Capacity.AllotmentsOf(h) {
		limits = append(limits, allotment.Figures.Of(CPU).Max)
		for _, policy := range allotment.Allocation.Policies {
			limits = append(limits, policy.Max[CPU])
		}
	}
	return slices.ContainsFunc(limits, func(l Limit) bool { return l.amount > 0 && l.amount < Core })
}

// WarningsSince lists the warnings of the whole plan that the earlier state did not have, each with whose it is.
func (s *State) WarningsSince(before *State) []string {
	warnings := s.PoolWarningsSince(before)
	for _, h := range s.Plan.Holders() {
		for _, warning := range Without(s.Warnings(h), before.Warnings(h)) {
			warnings = append(warnings, about(h.String(), warning))
		}
	}
	return warnings
}

// PoolWarningsSince returns the warnings about pools that the earlier state did not have.
func (s *State) PoolWarningsSince(before *State) []string {
	var warnings []string
	for _, pool := range s.Capacity.Pools {
		var known []string
		if was := before.Capacity.Pool(pool.Name); was != nil {
			known = was.Warnings()
		}
		for _, warning := range Without(pool.Warnings(), known) {
			warnings = append(warnings, "In pool "+Quote(pool.Name)+", "+warning)
		}
	}
	return warnings
}

// idlePolicies points out users' limits that are above the queue's own, and so never bind.
func (s *State) idlePolicies(a *Allotment) []string {
	var warnings []string
	queue := s.Plan.Queues[a.Holder.Name]
	for _, user := range SortedNames(a.Allocation.Policies) {
		policy := a.Allocation.Policies[user]
		var above []string
		for _, r := range SortedResources(policy.Max) {
			if limit := policy.Max[r].amount; !queue.QuotaOf(r).Allows(limit) || !a.Figures.Of(r).Max.Allows(limit) {
				above = append(above, r.Describe(limit))
			}
		}
		if limit := policy.MaxApplications.amount; !queue.MaxApplications.Allows(limit) {
			above = append(above, Count(int(limit), "application", "applications"))
		}
		if len(above) > 0 {
			warnings = append(warnings, fmt.Sprintf("The policy of %s in pool %s allows %s, which is more than the queue itself may have.",
				Quote(user), Quote(a.Pool), strings.Join(above, " and ")))
		}
	}
	return warnings
}

// Warnings points out percentages that come to less than one device, and GPU
// minimums that are left without the CPU or memory to be of use.
func (a *Allotment) Warnings() []string {
	var warnings []string
	for _, r := range a.PoolCapacity.Resources {
		for _, column := range Columns() {
			share := a.Allocation.Column(column)[r]
			if base := a.Base(column, r); share.IsPercent() && r.Unit() == 1 && base > 0 && share.Of(base) == 0 {
				warnings = append(warnings, fmt.Sprintf("%s %s of %s in pool %s is %s of %s, which is under one card or device; it counts as %d.",
					column.Label(), r.Noun(), a.Holder, Quote(a.Pool), share.Percent, r.Format(base), a.Configured(column, r)))
			}
		}
		gpus := a.alongside(r, a.PoolCapacity.Installed, func(f Figures) Amount { return f.Min })
		if (r == CPU || r == Memory) && a.Parent != nil && gpus > 0 && a.Figures.Of(r).Min == 0 {
			warnings = append(warnings, fmt.Sprintf("%s has a GPU minimum in pool %s but is guaranteed no %s, so its jobs cannot take lent GPUs back.",
				Capitalise(a.Holder.String()), Quote(a.Pool), r.Noun()))
		}
	}
	return warnings
}
