// Package slurm manages a Slurm cluster through its own commands: scontrol,
// squeue, sacct, scancel and sacctmgr. Each pool is a tree of accounts whose
// members may use one partition. Allot never changes slurm.conf, a partition,
// or an account that it did not make.
package slurm

import (
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/explain"
	"github.com/allot-project/allot/internal/cluster"
)

// Kind names Slurm in flags, files and the database.
const Kind domain.SchedulerKind = "slurm"

// Dialect is what Allot knows about Slurm.
type Dialect struct{}

var _ cluster.Dialect = Dialect{}

// Info declares how Slurm is reached and how it behaves.
func (Dialect) Info() domain.SchedulerInfo {
	return domain.SchedulerInfo{
		Kind: Kind, Name: "Slurm", Connection: domain.ThroughCommands, GPUSharing: "Slurm's shards",
		WholeCores: true, NeverReclaims: true,
		RunTimeChange: "A job that waits, and asks for more time, does not start until its owner lowers that.",
	}
}

// Help speaks of Slurm's commands and partitions.
func (Dialect) Help() cluster.Help {
	return cluster.Help{
		NodeList: "`scontrol show nodes`",
		Selector: "Such as `partition.slurm/gpu=true` for the partition `gpu`.",
	}
}

// Connect runs Slurm's commands with the origin's slurm.conf.
func (Dialect) Connect(name string, origin domain.Origin, _ domain.SchedulerList) (cluster.Source, cluster.Scheduler, error) {
	return NewSource(origin.Settings.ConfigFile), Connect(origin.Settings.ConfigFile, name), nil
}

// Support declares how well Slurm enforces a feature.
func (Dialect) Support(feature domain.Feature) domain.Support { return support.Of(feature) }

var support = domain.Supports{
	domain.FeatureQuota: {Fidelity: domain.Enforced,
		How: "It is the account's `GrpTRES`, in whole CPUs. A queue in several pools has its quota split over them, as its page shows."},
	domain.FeatureExclusiveGPU: {Fidelity: domain.Enforced,
		How: "Cards are `gres/gpu`, under which Slurm counts running MIG slices too. Slices with a quota of their own start beyond that limit, through a QOS that admits no card."},
	domain.FeatureSharedGPU: {Fidelity: domain.Approximated,
		How: "It becomes a number of `gres/shard`. A shard is a slot on a card, and nothing holds a job to its part of the memory."},
	domain.FeatureMaxApplications: {Fidelity: domain.Approximated,
		How: "It is `GrpJobs`. For a queue or tenant in several pools, Allot divides it among them by their jobs, so a job may wait while a part is unused."},
	domain.FeatureMaxRunTime: {Fidelity: domain.Enforced,
		How: "It is the `MaxWall` of the queue's QOS, rounded up to minutes. A job without `--time` gets it, and one that asks for more does not start."},
	domain.FeatureMembers: {Fidelity: domain.Enforced,
		How: "Each has an association, under their Unix name. One who is removed can submit no more, and their running jobs finish."},
	domain.FeatureGroups: {Fidelity: domain.Approximated,
		How: "An association is for one user, so Allot gives one to each user of that Unix group, as its server lists them. A change takes up to a minute, and an exported file has none."},
	domain.FeatureServiceAccounts: {Fidelity: domain.NotEnforceable,
		How: "It has none. Make the user that a service runs as a member."},
	domain.FeatureNamespaces: {Fidelity: domain.NotEnforceable,
		How: "It has none."},
	domain.FeaturePriority: {Fidelity: domain.Approximated,
		How: "It is the priority of the queue's QOS, one of the factors that order waiting jobs. No running job gives way to it, since Slurm would not stop at the other queue's minimum."},
	domain.FeatureStopIdle:     cluster.StopsIdle,
	domain.FeatureOrdering:     {Fidelity: domain.NotEnforceable, How: "It has one line for a whole partition. `assoc_limit_stop` would let a job at its queue's limit hold up every other queue too."},
	domain.FeatureBudgetBorrow: {Fidelity: domain.Approximated, How: "The reserve is given up, and no new protected work starts. Other jobs start as before and are not evicted, since they share a QOS with those that already ran."},
	domain.FeatureBudgetHold:   {Fidelity: domain.Enforced, How: "Running jobs go on, and `GrpJobs=0` keeps new ones waiting."},
	domain.FeatureMemberHold:   {Fidelity: domain.Enforced, How: "Running jobs go on, and `GrpJobs=0` on the member's association keeps new ones waiting."},
	domain.FeatureState: {Fidelity: domain.Enforced,
		How: "A held queue has `GrpJobs=0`, and a draining one `GrpSubmitJobs=0`."},
	domain.FeaturePools: {Fidelity: domain.Approximated,
		How: "A pool's jobs go to one partition, all of whose nodes are in the pool. It must be in `slurm.conf`, which Allot does not edit: Slurm forgets any other at a restart, and kills its jobs."},
	domain.FeaturePoolOrder: {Fidelity: domain.NotEnforceable, How: "A job names one pool's account and partition, and waits there."},
	domain.FeatureTolerations: {Fidelity: domain.NotEnforceable,
		How: "Its nodes have no taints."},
	domain.FeatureTopology: {Fidelity: domain.NotEnforceable,
		How: "It reads switches from `topology.conf`, which Allot does not write. A node that lacks one of the labels still counts for nothing."},
	domain.FeatureAutoscale: {Fidelity: domain.Approximated,
		How: "Limits go by the full size. Slurm starts only the nodes that `slurm.conf` gives it, and the pool takes jobs once it has a partition."},
	domain.FeatureWeight: {Fidelity: domain.Approximated,
		How: "It is `Fairshare`, which evens out use over time by ordering waiting jobs. Nothing is taken back."},
	domain.FeatureFairOverTime: {Fidelity: domain.Approximated,
		How: "It always weighs recent use, with the one `PriorityDecayHalfLife` of `slurm.conf`. Allot does not edit that, and warns while it differs."},
	domain.FeatureMinimum: {Fidelity: domain.Approximated,
		How: "Only protected work takes it back, and only from queues that no minimum covers, since Slurm preempts by QOS and not by amount. That needs `PreemptType=preempt/qos`, which Allot checks. While the queue's other jobs hold part of the minimum, Allot must be running for it to take back the rest. An exported file has no minimums."},
	domain.FeatureMaximum: {Fidelity: domain.Enforced, How: "It is the account's `GrpTRES`, in whole CPUs."},
	domain.FeatureReserved: {Fidelity: domain.Approximated,
		How: "It lowers each sibling's `GrpTRES`. Several siblings together can still use it up. A reservation would not do: before Slurm 23.11 it holds cores or whole nodes, and no number of cards."},
	domain.FeatureUserWeight: {Fidelity: domain.Approximated,
		How: "It is the member's `Fairshare`, which orders waiting jobs. Nothing is taken back."},
	domain.FeatureUserLimits: {Fidelity: domain.Enforced, How: "They are `GrpTRES` and `GrpJobs` of the member's association."},
	domain.FeatureJobPriority: {Fidelity: domain.NotEnforceable,
		How: "A job cannot ask for one by name, since a QOS would rank it against every queue, and evicts nothing at the queue's limit. It is low with `--nice`, and Allot can change its priority while it waits."},
	domain.FeatureProtected: {Fidelity: domain.Enforced,
		How: "It asks for the QOS that the queue's page shows, whose `MaxTRESPerAccount` is the minimum, and which no other preempts. An exported file has no such QOS."},
}

// Forecast counts on no preemption, which only protected work has.
func (Dialect) Forecast(state *domain.State) explain.Forecast {
	return cluster.PlainForecast{State: state, Address: func(queue, pool string) explain.Route {
		return explain.Route{Queue: names(state.Cluster.Name).account(pool, domain.QueueHolder(queue))}
	}}
}
