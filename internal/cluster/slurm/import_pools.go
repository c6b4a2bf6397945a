package slurm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
)

// maxPartitions bounds the work of comparing each with each.
const maxPartitions = 1000

// labelName is what can follow the slash in a label's key.
var labelName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?$`)

// nodeGroup is a partition with its nodes.
type nodeGroup struct {
	*statement
	nodes     []string
	isDefault bool
	// allowed and denied are its lists of accounts, and allowedQOS and deniedQOS those of QOS.
	allowed, denied, allowedQOS, deniedQOS []string
	// qos is its own, whose limits come before all others.
	qos string
	// pools has its own pool or, if it has none, those that have its nodes.
	pools []string
}

// addPools makes a pool of each partition, as far as they do not overlap.
func (im *importer) addPools(statements []*statement) error {
	groups, err := im.readPartitions(statements)
	if err != nil {
		return err
	}
	ranks := im.rankPartitions(groups)
	slices.SortStableFunc(groups, func(a, b *nodeGroup) int {
		return cmp.Or(cmp.Compare(ranks[a], ranks[b]), cmp.Compare(len(b.nodes), len(a.nodes)), cmp.Compare(b.precedence(), a.precedence()))
	})

	names, poolOf := cluster.Names{domain.DefaultPool: true}, map[string]string{}
	for _, g := range groups {
		if im.partitions[strings.ToLower(g.name)] != nil {
			return g.errorf("It is there twice.")
		}
		im.partitions[strings.ToLower(g.name)] = g
		others := map[string]bool{}
		for _, node := range g.nodes {
			if pool, taken := poolOf[node]; taken {
				others[pool] = true
			}
		}
		switch g.pools = domain.SortedNames(others); {
		case len(g.pools) > 0:
			im.lose(g.statement, "It shares nodes with %s, and a node is in one pool. Allot's accounts will not use it.", domain.ListNames(g.pools))
		case !labelName.MatchString(g.name):
			g.pools = []string{domain.DefaultPool}
			im.lose(g.statement, "No selector can hold its name, so its nodes are in the pool `default`.")
		default:
			pool := names.Take(g.name, "partition")
			g.pools = []string{pool}
			im.Plan.PutPool(pool, domain.Pool{Selector: partitionSelector(g.name)})
			for _, node := range g.nodes {
				poolOf[node] = pool
			}
		}
	}
	return nil
}

func (im *importer) isPartitionQOS(name string) bool {
	for _, g := range im.partitions {
		if g.qos == name {
			return true
		}
	}
	return false
}

func (im *importer) readPartitions(statements []*statement) ([]*nodeGroup, error) {
	budget := maxHosts
	sets, defaults := map[string][]string{}, map[string]option{}
	var groups []*nodeGroup
	for _, s := range statements {
		var err error
		switch isDefaults := strings.EqualFold(s.name, "DEFAULT"); {
		case s.kind == kindNodes && !isDefaults:
			var hosts []string
			hosts, err = expandHosts(s.name, &budget)
			sets["ALL"] = append(sets["ALL"], hosts...)
			for _, feature := range splitList(cmp.Or(s.take("Features"), s.take("Feature"))) {
				if budget -= len(hosts); budget > 0 {
					sets[featureLabel+feature] = append(sets[featureLabel+feature], hosts...)
				}
			}
		case s.kind == kindNodeSet:
			sets[s.name], err = expandHosts(s.take("Nodes"), &budget)
			if featured := sets[featureLabel+s.take("Feature")]; len(featured) < budget {
				sets[s.name], budget = append(sets[s.name], featured...), budget-len(featured)
			}
		case s.kind == kindPartition && isDefaults:
			maps.Copy(defaults, s.options)
			clear(s.options)
		case s.kind == kindPartition && len(groups) == maxPartitions:
			return nil, s.errorf("Allot reads at most %d partitions.", maxPartitions)
		case s.kind == kindPartition:
			own := s.options
			s.options = maps.Clone(defaults)
			maps.Copy(s.options, own)
			groups = append(groups, &nodeGroup{statement: s})
		}
		if err != nil {
			return nil, s.errorf("The list of nodes %v.", err)
		}
	}
	for _, g := range groups {
		if err := im.fillPartition(g, sets, &budget); err != nil {
			return nil, g.errorf("The list of nodes %v.", err)
		}
	}
	return groups, nil
}

func (im *importer) fillPartition(g *nodeGroup, sets map[string][]string, budget *int) error {
	g.isDefault = strings.EqualFold(g.take("Default"), "YES")
	g.allowed, g.denied = splitList(strings.ToLower(g.take("AllowAccounts"))), splitList(strings.ToLower(g.take("DenyAccounts")))
	g.allowedQOS, g.deniedQOS = splitList(strings.ToLower(g.take("AllowQos"))), splitList(strings.ToLower(g.take("DenyQos")))
	if g.qos = strings.ToLower(strings.Join(splitList(g.take("QOS")), ",")); g.qos != "" {
		im.lose(g.statement, "The plan lacks the limits of its QOS `%.70s`, which in Slurm come before those of accounts and of other QOS.", g.qos)
	}
	for _, derived := range []string{"TotalCPUs", "TotalNodes", "TRES", "NodeSets"} {
		g.take(derived)
	}
	hosts, err := expandHosts(strings.TrimPrefix(g.take("Nodes"), "(null)"), budget)
	for _, host := range hosts {
		members, isSet := sets[host]
		if !isSet {
			members = []string{host}
		}
		if *budget -= len(members); *budget < 0 {
			return errTooManyHosts
		}
		g.nodes = append(g.nodes, members...)
	}
	// The nodes know best, also where their lines are in a file that was left out.
	var labelled []string
	for _, node := range im.inventory.Nodes {
		if node.Labels[partitionLabel+g.name] != "" {
			labelled = append(labelled, node.Name)
		}
	}
	if len(labelled) > 0 {
		g.nodes = labelled
	}
	slices.Sort(g.nodes)
	g.nodes = slices.Compact(g.nodes)
	return err
}

// admits reports whether the partition's lists let the account in, by its own name or by one above it, and with one of its QOS.
func (g *nodeGroup) admits(a *account) bool {
	admitsQOS := func(qos string) bool {
		if len(g.allowedQOS) > 0 && g.allowedQOS[0] != "all" {
			return slices.Contains(g.allowedQOS, qos)
		}
		return !slices.Contains(g.deniedQOS, qos)
	}
	if !admitsQOS(a.choice.name()) && !slices.ContainsFunc(a.choice.allowed, admitsQOS) {
		return false
	}
	listed := func(list []string) bool {
		for above := a; above != nil; above = above.parent {
			if slices.Contains(list, above.name) {
				return true
			}
		}
		return false
	}
	if len(g.allowed) > 0 && g.allowed[0] != "all" {
		return listed(g.allowed)
	}
	return !listed(g.denied)
}

// poolsFor returns the pools that a user of the account reaches through a partition or, without one, through any.
func (im *importer) poolsFor(a *account, partition string) []string {
	if g, known := im.partitions[strings.ToLower(partition)]; known && g.admits(a) {
		return g.pools
	} else if known {
		return nil
	}
	if len(im.partitions) == 0 || partition != "" {
		return []string{domain.DefaultPool}
	}
	pools := map[string]bool{}
	for _, g := range im.partitions {
		for _, pool := range g.pools {
			pools[pool] = pools[pool] || g.admits(a)
		}
	}
	maps.DeleteFunc(pools, func(_ string, admitted bool) bool { return !admitted })
	return domain.SortedNames(pools)
}
