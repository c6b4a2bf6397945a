package slurm

import "strings"

// reason is the meaning of those of Slurm's reason codes that start with a prefix.
type reason struct {
	prefix, text string
	// inPlan is set if Allot can work the cause out from the plan, with figures.
	inPlan bool
}

// reasons is searched in order.
var reasons = []reason{
	{"None", "Slurm has not looked at it yet.", true},
	{"Priority", "Jobs of higher priority are ahead of it.", true},
	{"Resources", "It is next, and waits for nodes to become free.", true},
	{"AssocGrpJobsLimit", "Its user, queue or tenant runs as many jobs as it may.", true},
	{"AssocGrpCpuLimit", "Its user, queue or tenant would pass its limit of CPUs.", true},
	{"AssocGrpMemLimit", "Its user, queue or tenant would pass its limit of memory.", true},
	{"AssocGrpGRESMin", "Its account has used up its GPU minutes.", false},
	{"AssocGrpGRESRun", "Its account's running jobs have booked all of its GPU minutes.", false},
	{"AssocGrpGRES", "Its user, queue or tenant would pass its limit of GPUs or another GRES.", true},
	{"Nodes required for job", "The nodes that it needs are down, drained or kept for another partition.", true},
	{"QOSMaxWall", "It asks for more time than its queue allows. Lower that with `scontrol update job ID TimeLimit=MINUTES`.", false},
	{"AssocMaxWall", "It asks for more time than a limit allows that was set outside Allot. Lower that with `scontrol update job ID TimeLimit=MINUTES`.", false},
	{"QOSMinGRES", "Its QOS is only for jobs that name a type of MIG slice. Submit it as the queue's page shows.", false},
	{"QOSGrpGRES", "Its QOS allows no more of the GPUs that it asks for. One for MIG slices allows no whole card.", false},
	{"MaxGRESPerAccount", "Its QOS allows its queue no more GPUs. For protected work, that is the minimum.", true},
	{"MaxCpuPerAccount", "Its QOS allows its queue no more CPUs. For protected work, that is the minimum.", true},
	{"MaxMemoryPerAccount", "Its QOS allows its queue no more memory. For protected work, that is the minimum.", true},
	{"Assoc", "It would pass a limit on its account that was set outside Allot.", false},
	{"QOS", "It would pass a limit of a QOS that was set outside Allot.", false},
	{"MaxPoweredUpNodes", "As many nodes are powered up as the cluster allows.", false},
	{"MaxMemPerLimit", "It asks for more memory for each CPU or node than its partition allows.", false},
	{"Max", "It would pass a limit of a QOS that was set outside Allot.", false},
	{"DependencyNeverSatisfied", "It depends on a job that ended otherwise than it asks, so it will never start. Cancel it.", false},
	{"Dependency", "It waits for a job that it depends on.", false},
	{"BeginTime", "Its earliest start time has not come.", false},
	{"JobHeldUser", "Its owner holds it, until `scontrol release`.", false},
	{"JobHeldAdmin", "An admin holds it, until `scontrol release`.", false},
	{"JobHoldMaxRequeue", "It was put back in line too often, and is held.", false},
	{"launch failed", "It could not be launched, and is held until `scontrol release`.", false},
	{"launch failure", "It failed to launch too often, and is held until `scontrol release`.", false},
	{"user env retrieval", "Its owner's environment could not be read, and it is held until `scontrol release`.", false},
	{"job requeued in", "It was put back in line, and is held until `scontrol release`.", false},
	{"Cleaning", "Slurm is still cleaning up after its last attempt.", false},
	{"SchedDefer", "Slurm has put off looking at it.", true},
	{"BurstBuffer", "It waits for its burst buffer.", false},
	{"MpiPortsBusy", "It waits for ports for MPI.", false},
	{"NvidiaImexChannels", "It waits for an IMEX channel.", false},
	{"FedJobLock", "Another cluster of the federation is trying to start it.", false},
	{"NodeDown", "A node that it needs is down.", false},
	{"Constraints", "No node with the features that it asks for is available now.", false},
	{"JobArrayTaskLimit", "As many tasks of its array run as it allows at once.", false},
	{"ReqNodeNotAvail", "A node that it needs is down, drained or reserved.", false},
	{"BadConstraints", "No node of the partition has what it asks for.", false},
	{"Reservation", "Its reservation is not available.", false},
	{"Licenses", "It waits for a license.", false},
	{"PartitionDown", "Its partition is down.", false},
	{"PartitionInactive", "Its partition is inactive.", false},
	{"PartitionTimeLimit", "It asks for more time than its partition allows.", false},
	{"PartitionNodeLimit", "It asks for a number of nodes that its partition does not allow.", false},
	{"PartitionConfig", "It asks for more than its partition has.", false},
	{"AccountNotAllowed", "Its partition does not admit the queue's account.", false},
	{"InvalidAccount", "Its account is gone, or no longer has its user.", false},
	{"InvalidQOS", "Its QOS is gone, or no longer open to its user.", false},
}

// describeReason puts a reason code into plain words. The obstacle is empty if the plan tells the cause.
func describeReason(code string) (message, obstacle string) {
	for _, r := range reasons {
		if !strings.HasPrefix(code, r.prefix) {
			continue
		}
		if !r.inPlan {
			obstacle = r.text
		}
		return strings.ReplaceAll(r.text, "`", "") + " (" + code + ")", obstacle
	}
	return code, ""
}
