package slurm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// ManifestFile is a list of commands for sacctmgr. A file for `sacctmgr load` can hold no QOS in Slurm 22.05.
func (Dialect) ManifestFile() cluster.FileKind {
	return cluster.FileKind{Name: "allot.sacctmgr", MediaType: "text/plain; charset=utf-8"}
}

// Manifests returns the commands that write the plan into a Slurm that has none of it.
func (Dialect) Manifests(_ context.Context, state *domain.State) ([]byte, error) {
	tracked := offeredTRES(state)
	l := newLayout(state, target{tracked: tracked})

	var file bytes.Buffer
	comment := func(text string) { fmt.Fprintln(&file, "#", strings.Join(strings.Fields(text), " ")) }
	comment("Run with: grep -v '^#' allot.sacctmgr | sacctmgr --immediate") // it skips a comment, but then exits with 1
	comment("Cluster= must be the ClusterName of slurm.conf, which Allot fills in when it writes to Slurm itself.")
	comment("slurm.conf needs: AccountingStorageEnforce=limits,qos")
	comment("slurm.conf needs: AccountingStorageTRES=" + strings.Join(domain.SortedNames(tracked), ","))
	for _, pool := range state.Capacity.Pools {
		if p := l.partitions[pool.Name]; p.nodes == 0 && len(pool.Root.Children) > 0 {
			comment(fmt.Sprintf("slurm.conf needs, for pool %s: %s", pool.Name, p.confLine(pool)))
		}
	}
	for _, warning := range domain.SortedNames(l.warnings) {
		comment(warning)
	}
	for _, queue := range domain.SortedNames(l.failed) {
		comment("Queue " + queue + ": " + l.failed[queue])
	}
	for _, c := range changesFor(l.entries, nil) {
		fmt.Fprintln(&file, strings.Join(c.words(state.Cluster.Name, l.names.owner()), " "))
	}
	fmt.Fprintln(&file, "exit")
	return file.Bytes(), nil
}

// offeredTRES returns all that Slurm has to account for, so that any limit holds.
func offeredTRES(state *domain.State) map[string]bool {
	offered := map[string]bool{tresCPU: true, tresMemory: true}
	for _, pool := range state.Capacity.Pools {
		for _, r := range pool.Resources {
			if name, _ := tresOf(r, pool.Nodes); offers(pool, r) {
				offered[name] = true
			}
		}
		if kinds := gpuKindsOf(pool); len(kinds.slices) > 0 {
			for _, card := range kinds.cards {
				offered[card] = true
			}
		}
	}
	maps.DeleteFunc(offered, func(name string, _ bool) bool { return !tresName.MatchString(name) })
	return offered
}
