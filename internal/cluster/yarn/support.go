package yarn

import "github.com/allot-project/allot/domain"

// Support declares how well YARN enforces a feature, once it has the file.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

var support = domain.Supports{
	domain.FeatureQuota: {Fidelity: domain.Approximated,
		How: "It lowers `maximum-capacity`, in whole vCores. Those do not count if an imported `resource-calculator` counts memory alone. A queue in several pools has its quota split over them, as its page shows."},
	domain.FeatureExclusiveGPU: {Fidelity: domain.Enforced,
		How: "Cards are `yarn.io/gpu`. A file that limits them gets the DominantResourceCalculator, and needs a Hadoop that takes GPUs in absolute capacities."},
	domain.FeatureSharedGPU: {Fidelity: domain.NotEnforceable, How: "It hands out whole cards only."},
	domain.FeatureMaxApplications: {Fidelity: domain.Enforced,
		How: "It is `max-parallel-apps`."},
	domain.FeatureMaxRunTime: {Fidelity: domain.Approximated,
		How: "It is `maximum-application-lifetime`, which counts from an application's submission, so its wait counts too."},
	domain.FeatureMembers: {Fidelity: domain.Approximated,
		How: "They are `acl_submit_applications`, but an access list of a queue above admits others too."},
	domain.FeatureGroups: {Fidelity: domain.Approximated,
		How: "They are on `acl_submit_applications`, and Hadoop's own group mapping says who is in them. An access list of a queue above admits others too."},
	domain.FeatureServiceAccounts: {Fidelity: domain.NotEnforceable,
		How: "It has none. Make the user that a service runs as a member."},
	domain.FeatureNamespaces: {Fidelity: domain.NotEnforceable,
		How: "It has none."},
	domain.FeaturePriority: {Fidelity: domain.Approximated,
		How: "It ranks a queue among its siblings, once all have their minimums."},
	domain.FeatureOrdering:     {Fidelity: domain.NotEnforceable, How: "It always passes over an application that does not fit."},
	domain.FeatureBudgetBorrow: uncounted,
	domain.FeatureBudgetHold:   uncounted,
	domain.FeatureMemberHold:   uncounted,
	domain.FeatureState: {Fidelity: domain.Enforced,
		How: "A draining queue is STOPPED, and a held one may run 0 applications."},
	domain.FeaturePools: {Fidelity: domain.Approximated,
		How: "A pool is a node label. Allot cannot label YARN's nodes, so a pool is right only if it selects one label."},
	domain.FeaturePoolOrder: {Fidelity: domain.Approximated,
		How: "The first pool is where applications go that name no label. None moves on to the next."},
	domain.FeatureTolerations: {Fidelity: domain.NotEnforceable,
		How: "Its nodes have no taints."},
	domain.FeatureTopology: {Fidelity: domain.NotEnforceable,
		How: "An application must ask for racks itself. A node that lacks one of the labels still counts for nothing."},
	domain.FeatureAutoscale: {Fidelity: domain.Approximated,
		How: "Amounts are worked out from the full size, and YARN scales the guarantees down to the nodes that are up."},
	domain.FeatureWeight: {Fidelity: domain.Approximated,
		How: "Weight and minimum are one setting there. Weights count only where no amounts are set, and then also guarantee a share."},
	domain.FeatureFairOverTime: {Fidelity: domain.NotEnforceable, How: "It ranks queues by what they use now."},
	domain.FeatureMinimum: {Fidelity: domain.Enforced,
		How: "It is `capacity`, in whole vCores. Loans are taken back only if the ResourceManager has preemption on."},
	domain.FeatureMaximum: {Fidelity: domain.Approximated,
		How: "It is `maximum-capacity`, in whole vCores. Those do not count if an imported `resource-calculator` counts memory alone. As an amount it names every resource, so export again when nodes join."},
	domain.FeatureReserved: {Fidelity: domain.NotEnforceable, How: "It lends whatever is idle."},
	domain.FeatureUserWeight: {Fidelity: domain.Approximated,
		How: "It scales a user's limit in the queue, over all pools, and only under a `minimum-user-limit-percent` below 100."},
	domain.FeatureUserLimits:  {Fidelity: domain.NotEnforceable, How: "It has no limit for one user in one queue."},
	domain.FeatureJobPriority: {Fidelity: domain.NotEnforceable, How: "Allot sets no application priorities. Those of the site act as its configuration says."},
	domain.FeatureProtected:   {Fidelity: domain.NotEnforceable, How: "Allot sets no part of a queue apart, so any container of a queue that borrows may be preempted."},
}

var uncounted = domain.Support{Fidelity: domain.NotEnforceable, How: "Allot does not see its jobs, so no budget is ever spent."}
