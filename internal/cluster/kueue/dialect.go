package kueue

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/textfile"
)

// Kind names Kueue in flags, files and the database.
const Kind domain.SchedulerKind = "kueue"

// Dialect is what Allot knows about Kueue.
type Dialect struct{}

var _ cluster.Dialect = Dialect{}

// Info declares how Kueue is reached and how it behaves.
func (Dialect) Info() domain.SchedulerInfo {
	return domain.SchedulerInfo{
		Kind: Kind, Name: "Kueue", Connection: domain.ThroughKubernetes, APIGroup: "kueue.x-k8s.io",
		AdmitsByNamespace: true, RefusesUnlisted: true, TakesTurns: true, Limits: limits{}, RunTimeChange: runTimeChange,
	}
}

// Help explains what follows from LocalQueues in bound namespaces.
func (Dialect) Help() cluster.Help {
	return cluster.Help{
		Uninstall: "Where a bound namespace's work still names a LocalQueue, that stays and admits everything. " +
			"If it is the one named default, it goes on capturing new work. The manual's page on teams says how to remove them.",
		BoundPolicies: "In the queue's namespaces, a member's policy holds only for work that names their own LocalQueue. " +
			"All other work shares one `defaultUser` policy. With `deploy/submitters.yaml`, the API server tells members apart itself.",
		BoundPoliciesBySubmitter: "In the queue's namespaces, the API server puts a member's work under their policy. " +
			"The work of everyone else, such as a pipeline, shares one `defaultUser` policy.",
	}
}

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

// Support declares how well Kueue enforces a feature.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

var support = domain.Supports{
	domain.FeatureQuota: enforced(
		"A queue in several pools has its quota split over them, as its page shows."),
	domain.FeatureExclusiveGPU: enforced(
		"Whole cards are counted apart from shared ones. In a pool with cards of several vendors, each vendor gets a proportional part of a limit."),
	domain.FeatureSharedGPU: approximated(
		"Exact for HAMi, once Kueue is set to multiply GPU memory by cards. A time-slicing or MPS replica counts as its part of the pool's largest card, and a Volcano or Baidu share as a whole card."),
	domain.FeatureMaxApplications: approximated(
		"Kueue counts pods, which is exact for jobs of one pod. Allot makes room for larger jobs as their turn comes, and a job that arrives at that moment can slip in with them."),
	domain.FeatureMaxRunTime: enforced(
		"Kueue stops a job once its runs add up to that. The API server refuses work without the label `" + RunTimeLabel + "`, unless `deploy/submitters.yaml` is there to add it. Jobs keep the limit that they were submitted with."),
	domain.FeatureMembers: enforced(
		"The API server refuses a job from anyone else."),
	domain.FeatureGroups: enforced(
		"In the queue's namespaces, the API server lets their people name the queue."),
	domain.FeatureServiceAccounts: enforced(
		"In the queue's namespaces, the API server lets them name the queue."),
	domain.FeatureNamespaces: {Fidelity: domain.Enforced, Prerequisite: warnOlderWork,
		How: "Each gets a LocalQueue. Whoever its own RBAC lets in can run work in its default queue, with no label."},
	domain.FeaturePriority: approximated(
		"A queue gets spare capacity before its siblings of lower priority, as long as Allot runs. It has no rank against queues of other tenants."),
	domain.FeatureStopIdle: cluster.StopsIdle,
	domain.FeatureOrdering: approximated(
		"Exact, except that in a queue with user policies each member's jobs form a line of their own."),
	domain.FeatureState: enforced(
		"A held queue starts no job, and the API server refuses new jobs for a draining one."),
	domain.FeaturePools: enforced(
		"Allot labels each node with its pool, and Kueue adds that label to a job's node selector."),
	domain.FeaturePoolOrder: approximated(
		"A job starts in the first pool whose quota and nodes have room, borrowed or not. Kueue moves no running job. A pool that mixes GPU modes or can grow stands outside the order."),
	domain.FeatureTolerations: enforced(
		"The pool's flavor adds them to each job."),
	domain.FeatureTopology: enforced(
		"A job names one of the labels in the annotation `kueue.x-k8s.io/podset-required-topology` of its pod template. This does not work in a pool that mixes GPU modes, shares cards through HAMi or uses DRA."),
	domain.FeatureAutoscale: enforced(
		"Quotas go by the full size, so Kueue admits jobs and the autoscaler sees their pods. In a queue that also has fixed pools, a job reaches the pool as `QUEUE.POOL`."),
	domain.FeatureWeight: approximated(
		"Allot divides what no minimum claims by weight, again whenever demand changes. Idle minimums are lent first come, first served."),
	domain.FeatureFairOverTime: approximated(
		"Allot lowers the borrowing limits of those who have had more, which stops no job. If Allot crashes, a queue that was waiting its turn keeps its lower limit until Allot is back."),
	domain.FeatureMinimum: enforced(
		"Kueue evicts borrowers for a job that fits the minimum in every resource."),
	domain.FeatureMaximum: enforced(
		"Lowering it stops no job that already runs."),
	domain.FeatureReserved: enforced(
		"Kueue never lends it."),
	domain.FeatureUserWeight: approximated(
		"Allot divides the queue's share among its members by weight, again whenever demand changes."),
	domain.FeatureUserLimits: enforced(
		"Each member has a ClusterQueue with their limits. Their maximum of applications is the strictest over the queue's pools."),
	domain.FeatureJobPriority: approximated(
		"A job starts before, and evicts, jobs of its own queue that have a lower priority. In a queue with user policies, that holds among each member's own jobs."),
	domain.FeatureBudgetBorrow: approximated(
		"Jobs that already run keep their part of the guarantee until they end. Later ones run on spare capacity, and can be evicted like any borrower. If a later job has a higher priority, an earlier one may be evicted in its place. No new protected work starts."),
	domain.FeatureBudgetHold: enforced(
		"Running jobs go on, and new ones wait. So do a workflow's next step, a server's new pod, and a job that is evicted for another cause."),
	domain.FeatureMemberHold: approximated(
		"Running jobs go on, and new ones wait. In a bound namespace, that holds only for work that comes under the member's own user policy."),
	domain.FeatureProtected: enforced(
		"It runs within the queue's minimum, under a quota that never falls below what it holds. More of it starts only while Allot runs."),
}

func enforced(how string) domain.Support { return domain.Support{Fidelity: domain.Enforced, How: how} }

func approximated(how string) domain.Support {
	return domain.Support{Fidelity: domain.Approximated, How: how}
}
