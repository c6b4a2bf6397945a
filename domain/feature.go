package domain

// Feature is a field of the plan that a scheduler may or may not enforce.
type Feature string

// The features that each scheduler declares.
const (
	FeatureQuota           Feature = "Queue quota"
	FeatureExclusiveGPU    Feature = "Exclusive GPU"
	FeatureSharedGPU       Feature = "Shared GPU"
	FeatureMaxApplications Feature = "Max applications"
	FeatureMaxRunTime      Feature = "Max run time"
	FeatureMembers         Feature = "Members"
	FeatureGroups          Feature = "Groups"
	FeatureServiceAccounts Feature = "Service accounts"
	FeatureNamespaces      Feature = "Namespaces"
	FeaturePriority        Feature = "Priority"
	FeatureOrdering        Feature = "Ordering"
	FeatureState           Feature = "State"
	FeaturePools           Feature = "Pools"
	FeaturePoolOrder       Feature = "Pool order"
	FeatureTolerations     Feature = "Tolerations"
	FeatureTopology        Feature = "Topology"
	FeatureAutoscale       Feature = "Autoscaling"
	FeatureWeight          Feature = "Weight"
	FeatureFairOverTime    Feature = "Fair over time"
	FeatureMinimum         Feature = "Minimum"
	FeatureMaximum         Feature = "Maximum"
	FeatureReserved        Feature = "Reserved"
	FeatureUserWeight      Feature = "User weight"
	FeatureUserLimits      Feature = "User limits"
	FeatureJobPriority     Feature = "Job priority"
	FeatureProtected       Feature = "Protected work"
	FeatureStopIdle        Feature = "Stopping idle jobs"
	FeatureBudgetHold      Feature = "Budget hold"
	FeatureBudgetBorrow    Feature = "Budget forfeit"
	FeatureMemberHold      Feature = "Member budget hold"
)

// Features returns every feature in display order.
func Features() []Feature {
	return []Feature{
		FeatureQuota, FeatureExclusiveGPU, FeatureSharedGPU, FeatureMaxApplications, FeatureMaxRunTime, FeatureMembers,
		FeatureGroups, FeatureServiceAccounts, FeatureNamespaces,
		FeaturePriority, FeatureOrdering, FeatureState, FeaturePools, FeaturePoolOrder,
		FeatureTolerations, FeatureTopology, FeatureAutoscale,
		FeatureWeight, FeatureFairOverTime, FeatureMinimum, FeatureMaximum, FeatureReserved, FeatureUserWeight, FeatureUserLimits,
		FeatureJobPriority, FeatureProtected, FeatureStopIdle,
		FeatureBudgetBorrow, FeatureBudgetHold, FeatureMemberHold,
	}
}

// Fidelity is how well a scheduler enforces a feature.
type Fidelity string

// The degrees of fidelity.
const (
	Enforced       Fidelity = "enforced"
	Approximated   Fidelity = "approximated"
	NotEnforceable Fidelity = "not enforceable"
)

// Support is a scheduler's declaration about one feature.
type Support struct {
	Fidelity Fidelity
	// How is a sentence or two for the forms and the Enforcement page.
	How string
	// Prerequisite says what an admin must set up in the cluster first, and what goes wrong otherwise.
	Prerequisite string
}

// Supports is what one scheduler declares.
type Supports map[Feature]Support

// Of returns the declaration about a feature. One that is not declared is not enforced, and the forms say so.
func (s Supports) Of(feature Feature) Support {
	if support, declared := s[feature]; declared {
		return support
	}
	return Support{Fidelity: NotEnforceable, How: "Allot does not write it into this scheduler."}
}

// FeaturesOf returns the features that a tenant's or queue's settings rely on.
// A setting that is left as a new queue has it relies on none.
func (p Plan) FeaturesOf(h Holder) map[Feature]bool {
	resources := p.ResourcesOf(h)
	_, limitsGPUs := resources[GPU] // a limit of 0 has to be enforced too
	uses := map[Feature]bool{
		FeatureExclusiveGPU: limitsGPUs, FeatureSharedGPU: resources[SharedGPU],
		FeatureMaxApplications: p.MaxApplicationsOf(h).IsSet(),
	}
	use := func(feature Feature, used bool) { uses[feature] = uses[feature] || used }
	budgets := p.BudgetsOf(h)
	use(FeatureBudgetBorrow, budgets.Own.WhenSpent == SpentBorrow)
	use(FeatureBudgetHold, budgets.Own.WhenSpent == SpentHold)
	for _, b := range budgets.Members {
		use(FeatureMemberHold, b.WhenSpent == SpentHold)
	}
	if h.IsQueue() {
		queue := p.Queues[h.Name]
		use(FeatureQuota, hasQuota(queue))
		use(FeatureMaxRunTime, queue.MaxRunTime > 0)
		use(FeatureMembers, len(queue.Members) > 0)
		use(FeatureGroups, len(queue.Groups) > 0)
		use(FeatureServiceAccounts, len(queue.ServiceAccounts) > 0)
		use(FeatureNamespaces, len(queue.Namespaces) > 0)
		use(FeaturePriority, queue.Priority > 0)
		use(FeatureOrdering, queue.Ordering == StrictFIFO)
		use(FeatureState, queue.State != QueueOpen)
		use(FeatureStopIdle, queue.StopIdle.IsSet())
		use(FeaturePoolOrder, len(queue.PoolOrder) > 0)
	}
	for pool, allocation := range p.AllocationsOf(h) {
		use(FeaturePools, pool != DefaultPool)
		use(FeatureWeight, allocation.Weight > 0)
		use(FeatureMinimum, givesAny(allocation.Min))
		use(FeatureMaximum, len(allocation.Max) > 0)
		use(FeatureReserved, givesAny(allocation.Reserved))
		for _, policy := range allocation.Policies {
			use(FeatureUserWeight, policy.Weight != 1)
			use(FeatureUserLimits, len(policy.Max) > 0 || policy.MaxApplications.IsSet())
		}
	}
	return uses
}

// Features returns the features that the pool's settings rely on.
func (p Pool) Features() map[Feature]bool {
	return map[Feature]bool{
		FeatureTolerations: len(p.Tolerations) > 0, FeatureTopology: len(p.Topology) > 0, FeatureAutoscale: p.Autoscale != nil,
		FeatureFairOverTime: p.HalfLife > 0,
	}
}

// hasQuota passes over a quota of no shared GPUs, which a queue has by default.
func hasQuota(queue Queue) bool {
	for r, amount := range queue.Quota.All() {
		if r != SharedGPU || amount > 0 {
			return true
		}
	}
	return false
}

func givesAny(shares Shares) bool {
	for _, share := range shares {
		if share != (Share{}) {
			return true
		}
	}
	return false
}
