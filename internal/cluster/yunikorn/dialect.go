package yunikorn

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/textfile"
)

// Kind names YuniKorn in flags, files and the database.
const Kind domain.SchedulerKind = "yunikorn"

// Dialect is what Allot knows about YuniKorn.
type Dialect struct{}

var _ cluster.Dialect = Dialect{}

// Info declares how YuniKorn is reached and how it behaves.
func (Dialect) Info() domain.SchedulerInfo {
	return domain.SchedulerInfo{
		Kind: Kind, Name: "YuniKorn", Connection: domain.ThroughKubernetes, ForfeitEvicts: true, PodScheduler: "yunikorn",
		Relocatable: true, Limits: limits{},
	}
}

// Help is empty: the usual wording for Kubernetes holds.
func (Dialect) Help() cluster.Help { return cluster.Help{} }

// Connect reaches the cluster's API server.
func (Dialect) Connect(name string, origin domain.Origin, known domain.SchedulerList) (cluster.Source, cluster.Scheduler, error) {
	config, err := kube.OriginConfig(origin)
	if err != nil {
		return nil, nil, err
	}
	source, scheduler, err := Connect(config, name, origin.Settings, known)
	if err != nil {
		return nil, nil, err
	}
	return source, scheduler, nil
}

// ManifestFile is YAML for kubectl.
func (Dialect) ManifestFile() cluster.FileKind {
	return cluster.FileKind{Name: ConfigMapName + ".yaml", MediaType: "application/yaml"}
}

// ReadNodes reads what kubectl writes.
func (Dialect) ReadNodes(file textfile.File) (domain.Inventory, error) {
	return kube.ReadNodeList(file.Content)
}

// Support declares how well YuniKorn enforces a feature.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

var support = domain.Supports{
	domain.FeatureQuota: {Fidelity: domain.Enforced,
		How: "It is the queue's `max`, over all pools."},
	domain.FeatureExclusiveGPU: {Fidelity: domain.Enforced,
		How: "With cards of several vendors, each vendor gets a proportional part of a limit."},
	domain.FeatureSharedGPU: {Fidelity: domain.Approximated,
		How: "A replica counts as its part of the largest card, and a HAMi, Volcano or Baidu share as a whole card. Shares that have the resource name of the cluster's whole cards count as exclusive GPUs instead."},
	domain.FeatureMaxApplications: {Fidelity: domain.Approximated,
		How: "Pods with one `yunikorn.apache.org/app-id` are one application. One that gets a new pod within 30 seconds of losing its last starts again, even above the limit."},
	domain.FeatureMaxRunTime: {Fidelity: domain.NotEnforceable, How: "Its queues have no limit of time. A pod can set its own `activeDeadlineSeconds`."},
	domain.FeatureMembers: {Fidelity: domain.Approximated,
		How: "They are the queue's `submitacl`. YuniKorn also lets in whoever an ACL above the queue names, and needs its admission controller to know who submits. An ACL takes no name with `:` or `/`, so no prefix such as `oidc:`."},
	domain.FeatureGroups: {Fidelity: domain.Approximated,
		How: "They are on the queue's `submitacl`, and hold as members do. An ACL takes only letters, digits, `_` and `-` in a group's name, so no prefix such as `oidc:`."},
	domain.FeatureServiceAccounts: {Fidelity: domain.NotEnforceable,
		How: "An ACL ignores a name with a colon, as each of theirs has."},
	domain.FeatureNamespaces: {Fidelity: domain.NotEnforceable,
		How: "An ACL cannot admit a namespace, and a placement rule can send one to a queue only by an annotation on it, which Allot does not write."},
	domain.FeaturePriority: {Fidelity: domain.Approximated,
		How: "A queue's jobs start before those of queues with a lower priority, and are not evicted for them. Priority alone evicts nothing."},
	domain.FeatureStopIdle: cluster.StopsIdle,
	domain.FeatureOrdering: {Fidelity: domain.NotEnforceable,
		How: "YuniKorn always passes over a job that does not fit, whatever the sort policy. It tries the oldest first."},
	domain.FeatureBudgetBorrow: {Fidelity: domain.NotEnforceable, How: "It would evict jobs that already run, so the spent budget only tells."},
	domain.FeatureBudgetHold: {Fidelity: domain.Approximated,
		How: "Running pods go on, unless you turn on YuniKorn's quota preemption. No further pod starts, not even of an application that runs."},
	domain.FeatureMemberHold: {Fidelity: domain.Approximated,
		How: "The member's running pods go on. No further pod of theirs starts, not even of an application that runs."},
	domain.FeatureState: {Fidelity: domain.Approximated,
		How: "A held queue starts no pod, not even of an application that runs. A draining queue has no members, but whoever else an ACL on it or above it names still gets in."},
	domain.FeaturePools: {Fidelity: domain.Approximated,
		How: "A queue gets no more than its pools have, but YuniKorn does not keep it to their nodes: jobs need a node selector. Figures for several pools are added up."},
	domain.FeaturePoolOrder: {Fidelity: domain.NotEnforceable,
		How: "YuniKorn chooses among all nodes."},
	domain.FeatureTolerations: {Fidelity: domain.Approximated,
		How: "They decide which nodes count. YuniKorn adds none to a job, so each job must carry them, as the sample job does."},
	domain.FeatureTopology: {Fidelity: domain.NotEnforceable,
		How: "A job must ask with pod affinity of its own. A node that lacks one of the labels still counts for nothing."},
	domain.FeatureAutoscale: {Fidelity: domain.Approximated,
		How: "Limits go by the full size. A job must select the pool's own labels, as the sample job does, for the autoscaler to add a node there."},
	domain.FeatureWeight: {Fidelity: domain.NotEnforceable,
		How: "YuniKorn has no weights. Free capacity goes to the queue that uses the least of its minimum, and is not taken back."},
	domain.FeatureFairOverTime: {Fidelity: domain.NotEnforceable, How: "It ranks queues by what they use now."},
	domain.FeatureMinimum: {Fidelity: domain.Approximated,
		How: "YuniKorn evicts borrowers once a pod has waited for 30 seconds, but none of a higher priority. Unless it runs with `DISABLE_RESERVATION=true`, a borrower's waiting pods can reserve the nodes and stop that."},
	domain.FeatureMaximum: {Fidelity: domain.Enforced,
		How: "Lowering it stops no job that already runs, unless you turn on YuniKorn's quota preemption."},
	domain.FeatureReserved: {Fidelity: domain.Approximated,
		How: "Each sibling's maximum is lowered by it. Several siblings together can still borrow it, and it is then taken back like any minimum."},
	domain.FeatureUserWeight: {Fidelity: domain.NotEnforceable,
		How: "YuniKorn does not share a queue among its users by weight."},
	domain.FeatureUserLimits: {Fidelity: domain.Enforced,
		How: "They are the queue's `limits`. Over several pools a user's caps are added up, and their maximum of applications is the strictest, and holds as the queue's does."},
	domain.FeatureJobPriority: {Fidelity: domain.NotEnforceable, How: "Allot writes no priority classes for YuniKorn. Those of the site count only within a queue, unless it was imported."},
	domain.FeatureProtected:   {Fidelity: domain.NotEnforceable, How: "Allot sets no part of a queue apart, so any job of a queue that borrows may be evicted."},
}
