package slurm

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/allot-project/allot/domain"
)

// The ranks of partitions that share nodes, from the one that gets them first.
const (
	rankOrdinary = iota
	// rankJoining is of one such as "all", which only joins smaller ones, and would leave them no node.
	rankJoining
	// rankScavenging is of one whose jobs give way to those of another on the same nodes.
	rankScavenging
	// rankClosed is of one that starts no ordinary job.
	rankClosed
)

func (im *importer) rankPartitions(groups []*nodeGroup) map[*nodeGroup]int {
	ranks := map[*nodeGroup]int{}
	for _, g := range groups {
		if !strings.EqualFold(cmp.Or(g.options["state"].value, "UP"), "UP") || g.says("RootOnly") || g.says("ReqResv") {
			ranks[g] = rankClosed
		}
	}
	open := domain.Keep(groups, func(g *nodeGroup) bool { return ranks[g] == rankOrdinary })
	for g, under := range nodesBeaten(open, im.safety) {
		if 2*under > len(g.nodes) || im.yieldsToDefault(g, open) { // a few nodes of an urgent partition do not count
			ranks[g] = rankScavenging
		}
	}
	open = domain.Keep(open, func(g *nodeGroup) bool { return ranks[g] == rankOrdinary })
	for g, inSmaller := range nodesBeaten(open, func(g *nodeGroup) int { return -len(g.nodes) }) {
		if inSmaller > 0 && inSmaller == len(g.nodes) {
			ranks[g] = rankJoining
		}
	}
	return ranks
}

func (im *importer) yieldsToDefault(g *nodeGroup, groups []*nodeGroup) bool {
	i := slices.IndexFunc(groups, func(g *nodeGroup) bool { return g.isDefault })
	return i >= 0 && nodesBeaten([]*nodeGroup{g, groups[i]}, im.safety)[g] > 0
}

// nodesBeaten counts for each partition its nodes that are also in one with a higher score.
func nodesBeaten(groups []*nodeGroup, score func(*nodeGroup) int) map[*nodeGroup]int {
	best, beaten := map[string]int{}, map[*nodeGroup]int{}
	for _, g := range slices.SortedFunc(slices.Values(groups), func(a, b *nodeGroup) int { return cmp.Compare(score(b), score(a)) }) {
		own := score(g)
		for _, node := range g.nodes {
			if highest, has := best[node]; !has {
				best[node] = own
			} else if highest > own {
				beaten[g]++
			}
		}
	}
	return beaten
}

// safety is higher for a partition whose jobs give way to fewer others.
func (im *importer) safety(g *nodeGroup) int {
	mode := strings.ToUpper(cmp.Or(g.options["preemptmode"].value, im.settings["preemptmode"].value))
	if !strings.Contains(mode, "CANCEL") && !strings.Contains(mode, "REQUEUE") && !strings.Contains(mode, "SUSPEND") {
		return math.MaxInt
	}
	return g.tier()
}

func (g *nodeGroup) tier() int {
	tier, _ := strconv.ParseUint(cmp.Or(g.options["prioritytier"].value, g.options["priority"].value, "1"), 10, 16)
	return int(tier)
}

// precedence decides among partitions of one rank and size.
func (g *nodeGroup) precedence() int {
	if g.isDefault {
		return math.MaxInt
	}
	return g.tier()
}

func (g *nodeGroup) says(option string) bool {
	return strings.EqualFold(g.options[strings.ToLower(option)].value, "YES")
}
