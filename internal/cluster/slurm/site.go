package slurm

import (
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// checkSite warns of the settings in slurm.conf under which the plan does not hold.
func (l *layout) checkSite(b *books) {
	var weighted, ranked, limitsMemory bool
	for _, e := range l.entries {
		weighted = weighted || e.settings[fairshare] != "" && e.settings[fairshare] != "1"
		ranked = ranked || e.settings[priority] != "" && e.settings[priority] != "0"
		limitsMemory = limitsMemory || strings.Contains(e.settings[grpTRES], tresMemory+"=")
	}
	counts := func(weight string) bool {
		return b.config["PriorityType"] == "priority/multifactor" && b.config[weight] != "0"
	}
	if weighted && !counts("PriorityWeightFairShare") {
		l.warn("Weights have no effect until slurm.conf has `PriorityType=priority/multifactor` and a `PriorityWeightFairshare`.")
	}
	if ranked && !counts("PriorityWeightQOS") {
		l.warn("Priorities have no effect until slurm.conf has `PriorityType=priority/multifactor` and a `PriorityWeightQOS`.")
	}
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
		case shut("AllowQos", l.names.qos(a.Holder.Name)):
			l.warn("Partition `%s` admits only the QOS in its `AllowQos`, which does not name all of Allot's.", name)
		}
	}
}
