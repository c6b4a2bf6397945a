package slurm

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// checkSite warns of the settings in slurm.conf under which the plan does not hold.
func (l *layout) checkSite(b *books) {
	var weighted, protects, limitsMemory bool
	for _, e := range l.entries {
		weighted = weighted || !slices.Contains([]string{"", "1", parentShare}, e.settings[fairshare])
		protects = protects || e.settings[maxAccountTRES] != ""
		limitsMemory = limitsMemory || strings.Contains(e.settings[grpTRES], tresMemory+"=")
	}
	counts := func(weight string) bool {
		return b.config["PriorityType"] == "priority/multifactor" && b.config[weight] != "0"
	}
	if weighted && !counts("PriorityWeightFairShare") {
		l.warn("Weights have no effect until slurm.conf has `PriorityType=priority/multifactor` and a `PriorityWeightFairshare`.")
	}
	if l.topPriority > 0 && !counts("PriorityWeightQOS") {
		l.warn("Priorities have no effect until slurm.conf has `PriorityType=priority/multifactor` and a `PriorityWeightQOS`.")
	}
	if protects {
		l.checkPreemption(b)
	}
	l.checkOrder(b)
	if limitsMemory && !strings.Contains(strings.ToUpper(b.config["SelectTypeParameters"]), "MEMORY") {
		l.warn("Slurm does not allocate memory, so a job can pass a limit on it. Choose `SelectTypeParameters` such as `CR_Core_Memory`.")
	}
	for _, pool := range l.state.Capacity.Pools {
		halfLife, site := l.state.Plan.Pools[pool.Name].HalfLife, b.config["PriorityDecayHalfLife"]
		if halfLife > 0 && (!counts("PriorityWeightFairShare") || parseWall(site) != wholeMinutes(halfLife)) {
			l.warn("The half-life of pool `%s` has no effect until slurm.conf has `PriorityDecayHalfLife=%s`, `PriorityType=priority/multifactor` and a `PriorityWeightFairshare`.",
				pool.Name, formatWall(halfLife))
		}
		if len(pool.Root.Children) > 0 {
			l.checkPartition(b, pool)
		}
	}
}

func (l *layout) checkPreemption(b *books) {
	switch plugin, modes := b.config["PreemptType"], b.listed("PreemptMode"); {
	case plugin == "preempt/partition_prio":
		l.warn("With `PreemptType=preempt/partition_prio`, protected work takes no minimum back, and a partition of a higher tier can evict it. Set `PreemptType=preempt/qos` in slurm.conf.")
	case plugin != "preempt/qos" || !modes["requeue"] && !modes["cancel"]: // a suspended job keeps its cards
		l.warn("Protected work takes no minimum back until slurm.conf has `PreemptType=preempt/qos` and `PreemptMode=REQUEUE`.")
	}
}

// checkOrder warns where Allot's accounts and QOS stand otherwise among the site's than their figures say.
func (l *layout) checkOrder(b *books) {
	order, flags := l.target.order, b.listed("PriorityFlags")
	if top := slices.Max(append([]int{0}, order.priorities...)); top > 0 && l.topPriority > top && !flags["no_normal_qos"] && !flags["no_normal_all"] {
		l.warn("Slurm divides by the highest priority, so one of %d makes those of the site's own QOS, which reach %d, count for less.", l.topPriority, top)
	}
	for _, pool := range l.state.Capacity.Pools {
		k := key{account: l.names.account(pool.Name, pool.Root.Holder)}
		if s := b.entries[k]; order.topShare > 1 && s[parent] == rootAccount && s[fairshare] == "1" {
			l.warn("All of pool `%s` has a fair share of 1, beside accounts with up to %d. To let its queues compete with those, run `sacctmgr modify account %s set Fairshare=parent`.",
				pool.Name, order.topShare, k.account)
		}
	}
}

func (l *layout) checkPartition(b *books, pool *domain.PoolCapacity) {
	name := l.partitions[pool.Name].name
	p := b.partitions[name]
	if qos := b.entries[key{qos: p["QoS"]}]; qos[grpTRES]+qos[grpJobs]+qos[grpSubmitJobs] != "" {
		l.warn("Partition `%s` has the QOS `%s`, whose Grp limits replace Allot's of the same kind.", name, p["QoS"])
	}
	shut := func(list, entry string) bool {
		return p[list] != "" && p[list] != "ALL" && !slices.Contains(splitList(p[list]), entry)
	}
	for a := range pool.Root.All() {
		switch {
		case !a.Holder.IsQueue():
		case l.state.Plan.Queues[a.Holder.Name].MaxRunTime > 0 && b.entries[key{qos: p["QoS"]}][maxWall] != "":
			l.warn("Partition `%s` has the QOS `%s`, whose `MaxWall` replaces a queue's max run time.", name, p["QoS"])
		case shut("AllowAccounts", l.names.account(pool.Name, a.Holder)):
			l.warn("Partition `%s` admits only the accounts in its `AllowAccounts`, which does not name all of Allot's.", name)
		case slices.ContainsFunc(l.qos[a].names, func(qos string) bool { return shut("AllowQos", qos) }):
			l.warn("Partition `%s` admits only the QOS in its `AllowQos`, which does not name all of Allot's.", name)
		}
	}
}
