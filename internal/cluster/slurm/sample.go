package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// sampleLayout is that of a Slurm which is set up as Allot asks.
var sampleLayout = domain.Memo(func(state *domain.State) *layout { return newLayout(state, target{tracked: offeredTRES(state)}) })

// SampleJob returns an sbatch command for the queue's first pool.
func (Dialect) SampleJob(state *domain.State, queue, _ string) (string, error) {
	allotments := state.PreferredAllotments(queue)
	if len(allotments) == 0 {
		return "# The queue has no allocation in any pool, and so no account yet.\n", nil
	}
	a, l := allotments[0], sampleLayout(state)
	minutes, notes := domain.Duration(5), l.sliceNotes(a)
	if limit := wholeMinutes(state.Plan.Queues[queue].MaxRunTime); limit > 0 {
		minutes, notes = min(minutes, limit/domain.Minute), notes+"# --time can be at most "+formatWall(limit)+".\n"
	}
	if a.Allocation.HasMinimum() {
		notes += "# For protected work, within the queue's minimum, add --qos=" + l.names.protectedQOS(a.Pool, queue) + ".\n"
	}
	return notes + fmt.Sprintf("sbatch --account=%s --partition=%s \\\n  --cpus-per-task=1 --mem=1G%s --time=%d --wrap=hostname\n",
		l.names.account(a.Pool, a.Holder), l.partitions[a.Pool].name, l.sampleGRES(a), minutes), nil
}

// sampleGRES asks for one of the first kind of GPU that the queue can have.
func (l *layout) sampleGRES(a *domain.Allotment) string {
	for _, r := range append([]domain.Resource{domain.GPU, domain.SharedGPU}, l.gpus[a.Pool].slices...) {
		if a.Figures.Of(r).Reachable > 0 {
			return " " + gresOption(r, a.PoolCapacity)
		}
	}
	return ""
}

func gresOption(r domain.Resource, pool *domain.PoolCapacity) string {
	name, _ := tresOf(r, pool.Nodes)
	return "--gres=" + strings.TrimPrefix(name, gresPrefix) + ":1"
}

// sliceNotes names the QOS that a job has to ask for.
func (l *layout) sliceNotes(a *domain.Allotment) (notes string) {
	qos := l.qos[a]
	if own := l.names.qos(a.Holder.Name); qos.standard != own {
		notes = "# For a job without a slice, add --qos=" + own + ".\n"
	}
	for _, r := range l.gpus[a.Pool].slices {
		if name := l.names.sliceQOS(a.Pool, a.Holder.Name, r); name != qos.standard && slices.Contains(qos.names, name) {
			notes += "# With " + gresOption(r, a.PoolCapacity) + ", add --qos=" + name + ".\n"
		}
	}
	return notes
}
