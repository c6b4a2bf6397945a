package yarn

import "github.com/allot-project/allot/domain"

// Support declares how well YARN enforces a feature, once it has the file.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

const (
	needsACLs     = "They count only with `yarn.acl.enable`, which is false by default, and an imported access list of a queue above admits others too."
	inWholeCores  = "in whole vCores. Those do not count if an imported `resource-calculator` counts memory alone."
	alreadyLetIn  = "Those that YARN had already let through, and that wait for room, still start."
	overAllQueues = "YARN has one number for a user in all queues, so it holds only if each of the member's queues, and each queue that has groups, limits or holds them."
)

var support = domain.Supports{
	domain.FeatureQuota: {Fidelity: domain.Approximated,
		How: "It lowers `maximum-capacity`, " + inWholeCores + " A queue in several pools has its quota split over them, as its page shows. An application that waits at the limit holds up those behind it, and other queues too while Allot is not connected."},
	domain.FeatureExclusiveGPU: {Fidelity: domain.Enforced,
		How: "Cards are `yarn.io/gpu`, in `capacity` and `maximum-capacity`. That needs Hadoop 3.4."},
	domain.FeatureSharedGPU: {Fidelity: domain.NotEnforceable, How: "It hands out whole cards only."},
	domain.FeatureMaxApplications: {Fidelity: domain.Enforced,
		How: "It is `max-parallel-apps`."},
	domain.FeatureMaxRunTime: {Fidelity: domain.Approximated,
		How: "It is `maximum-application-lifetime`, which counts from an application's submission, so its wait counts too."},
	domain.FeatureMembers: {Fidelity: domain.Approximated,
		How: "They are `acl_submit_applications`. " + needsACLs},
	domain.FeatureGroups: {Fidelity: domain.Approximated,
		How: "They are on `acl_submit_applications`, and Hadoop's own group mapping says who is in them. " + needsACLs},
	domain.FeatureServiceAccounts: {Fidelity: domain.NotEnforceable,
		How: "It has none. Make the user that a service runs as a member."},
	domain.FeatureNamespaces: {Fidelity: domain.NotEnforceable,
		How: "It has none."},
	domain.FeaturePriority: {Fidelity: domain.Approximated,
		How: "It ranks a queue among its siblings, once all have their minimums."},
	domain.FeatureOrdering: {Fidelity: domain.NotEnforceable, How: "It passes over an application that fits on no node, but not one that waits at the queue's maximum, whatever the ordering policy."},
	domain.FeatureBudgetBorrow: {Fidelity: domain.Approximated,
		How: "The `capacity` falls to a token. With preemption on, what runs is then taken back like any loan."},
	domain.FeatureBudgetHold: {Fidelity: domain.Approximated,
		How: "Running applications go on, and `max-parallel-apps` of 0 keeps new ones waiting. " + alreadyLetIn},
	domain.FeatureMemberHold: {Fidelity: domain.Approximated,
		How: "It lowers the user's `max-parallel-apps`. " + overAllQueues},
	domain.FeatureState: {Fidelity: domain.Approximated,
		How: "A draining queue is STOPPED, and a held one may run 0 applications. " + alreadyLetIn},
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
		How: "Weight and minimum are one setting there. Weights count only among siblings that have no minimums, and then also guarantee a share."},
	domain.FeatureFairOverTime: {Fidelity: domain.NotEnforceable, How: "It ranks queues by what they use now."},
	domain.FeatureMinimum: {Fidelity: domain.Approximated,
		How: "It is `capacity`, in whole vCores, less a vCore and 1 MB for each sibling that would have none. Loans are taken back only if the ResourceManager has preemption on, and by default not from a queue less than a tenth above its own. A free card stays idle on a node whose vCores are lent. In a pool rich in GPUs, a minimum of CPU or memory without one of GPUs can keep a user from the last cards."},
	domain.FeatureMaximum: {Fidelity: domain.Approximated,
		How: "It is `maximum-capacity`, " + inWholeCores + " As an amount it names every resource, so a file must be exported again when nodes join."},
	domain.FeatureReserved: {Fidelity: domain.Approximated,
		How: "It lowers each sibling's `maximum-capacity`. Several siblings together can still borrow it."},
	domain.FeatureUserWeight: {Fidelity: domain.Approximated,
		How: "Users who wait for containers share the queue by the weights of its first pool. One whose containers fit nowhere can hold the others back."},
	domain.FeatureUserLimits: {Fidelity: domain.Approximated,
		How: "Max applications is the user's `max-parallel-apps`, and caps of resources are not enforced. " + overAllQueues},
	domain.FeatureJobPriority: {Fidelity: domain.NotEnforceable, How: "It has no priority below the usual one, and one above it needs `yarn.cluster.max-application-priority`. Those of the site act as its configuration says."},
	domain.FeatureProtected:   {Fidelity: domain.NotEnforceable, How: "Only a whole queue can be spared preemption, so any container of a queue that borrows may be taken."},
}
