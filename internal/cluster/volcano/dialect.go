package volcano

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/textfile"
)

// Kind names Volcano in flags, files and the database.
const Kind domain.SchedulerKind = "volcano"

// Dialect is what Allot knows about Volcano.
type Dialect struct{}

var _ cluster.Dialect = Dialect{}

// Info declares how Volcano is reached and how it behaves.
func (Dialect) Info() domain.SchedulerInfo {
	return domain.SchedulerInfo{
		Kind: Kind, Name: "Volcano", Connection: domain.ThroughKubernetes, ForfeitEvicts: true, APIGroup: "scheduling.volcano.sh",
		AdmitsByNamespace: true, CannotHoldMembers: true,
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
	source, scheduler, err := Connect(config, name, known)
	if err != nil {
		return nil, nil, err
	}
	return source, scheduler, nil
}

// ManifestFile is YAML for kubectl.
func (Dialect) ManifestFile() cluster.FileKind {
	return cluster.FileKind{Name: "manifests.yaml", MediaType: "application/yaml"}
}

// ReadNodes reads what kubectl writes.
func (Dialect) ReadNodes(file textfile.File) (domain.Inventory, error) {
	return kube.ReadNodeList(file.Content)
}

// Support declares how well Volcano enforces a feature.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

var support = domain.Supports{
	domain.FeatureQuota: enforced(
		"A queue in several pools has its quota split over them, as its page shows. No CPU or memory is written as one millicore or byte, since Volcano reads zero as no limit."),
	domain.FeatureExclusiveGPU: enforced(
		"In a pool with cards of several vendors, each vendor gets a proportional part of a limit. Cards that a pod claims through DRA are not counted."),
	domain.FeatureSharedGPU: approximated(
		"Exact for pods with one Volcano vGPU. Volcano counts a pod's GPU memory once, however many cards it asks for. A time-slicing or MPS replica counts as its part of the pool's largest card."),
	domain.FeatureMaxApplications: cannot(
		"A Volcano Queue limits neither jobs nor pods."),
	domain.FeatureMaxRunTime: approximated(
		"The API server refuses a Volcano Job unless each task's `activeDeadlineSeconds` is within it. A pod that is made again gets the time anew, and other kinds of work have no limit."),
	domain.FeatureMembers: enforced(
		"The API server refuses a job from anyone else. Jobs that a former member has already submitted still start."),
	domain.FeatureGroups: approximated(
		"In the queue's namespaces, the API server lets their people name it. Anyone else there can still add a pod to one of their PodGroups."),
	domain.FeatureServiceAccounts: approximated(
		"In the queue's namespaces, the API server lets them name it. Anyone else there can still add a pod to one of their PodGroups."),
	domain.FeatureNamespaces: approximated(
		"Work there may use the queue, but must have Volcano as its scheduler and name the Queue. A Volcano Job that does not is refused; other pods are not charged. Jobs there show no user."),
	domain.FeaturePriority: approximated(
		"A queue gets free capacity before every queue of lower priority, in any tenant. It evicts no job for that."),
	domain.FeatureStopIdle: cluster.StopsIdle,
	domain.FeatureOrdering: cannot(
		"Volcano always passes over a job that does not fit."),
	domain.FeatureBudgetBorrow: {Fidelity: domain.NotEnforceable, How: "It would evict jobs that already run, so the spent budget only tells."},
	domain.FeatureBudgetHold: enforced(
		"Running pods go on, and no further pod starts."),
	domain.FeatureMemberHold: {Fidelity: domain.NotEnforceable, How: "It has no limits for users, so a member's spent budget only tells."},
	domain.FeatureState: enforced(
		"A held queue starts no pod, and the API server refuses new jobs for a draining one."),
	domain.FeaturePools: enforced(
		"Each pool is a node group, and a queue has one Volcano Queue for each of its pools."),
	domain.FeaturePoolOrder: cannot(
		"A job chooses its pool by the Volcano Queue that it names."),
	domain.FeatureTolerations: approximated(
		"They decide which nodes count. Volcano adds none to a job, so each job must carry them, as the sample job does."),
	domain.FeatureTopology: enforced(
		"Allot writes a HyperNode for each rack or zone, unless the cluster has its own. A job that asks for one waits for room there, and evicts no one."),
	domain.FeatureAutoscale: approximated(
		"Limits go by the full size. But Volcano makes pods only for jobs that the nodes which are up could hold, and a new node takes work once it has the pool's node group label."),
	domain.FeatureWeight: approximated(
		"Siblings without a minimum get free capacity by weight, and no job is evicted for it. Those with one get it in proportion to their minimums, and pass those only when no sibling without one waits."),
	domain.FeatureFairOverTime: {Fidelity: domain.NotEnforceable, How: "It ranks queues by what they use now."},
	domain.FeatureMinimum: approximated(
		"Volcano evicts borrowers to free a node, with no regard to a tenant's maximum: under a full tenant, the job may wait. Once Allot sees it, no one outside that tenant is evicted for it, unless another job is owed a minimum meanwhile. It judges a minimum of several resources by any one of them."),
	domain.FeatureMaximum: enforced(
		"Lowering it stops no job that already runs."),
	domain.FeatureReserved: approximated(
		"No one sibling can use it. Several together can, until Volcano evicts them for the owner's jobs."),
	domain.FeatureUserWeight: cannot(
		"Volcano does not tell a Queue's users apart."),
	domain.FeatureUserLimits: cannot(
		"Volcano does not tell a Queue's users apart."),
	domain.FeatureJobPriority: cannot(
		"Allot writes no priority classes for Volcano. Those of the site act as its configuration says."),
	domain.FeatureProtected: cannot(
		"Allot sets no part of a Queue apart, so any job of a Queue that borrows may be evicted."),
}

func enforced(how string) domain.Support { return domain.Support{Fidelity: domain.Enforced, How: how} }

func approximated(how string) domain.Support {
	return domain.Support{Fidelity: domain.Approximated, How: how}
}

func cannot(why string) domain.Support {
	return domain.Support{Fidelity: domain.NotEnforceable, How: why}
}
