package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// importer turns Slurm's files into a plan.
type importer struct {
	cluster.Imported
	inventory domain.Inventory
	// shard is how much GPU memory a shard stands for.
	shard domain.Amount
	// partitions and qos are keyed by the name in lowercase.
	partitions map[string]*nodeGroup
	qos        map[string]*sharedQOS

	// settings has those of slurm.conf outside the lines of nodes and partitions, by the name in lowercase.
	settings map[string]option

	tenants, queues cluster.Names
	// origins has the statement behind each tenant and queue, and weights its fair share.
	origins map[domain.Holder]*statement
	weights map[domain.Holder]domain.Amount
	// lines counts those of all files so far.
	lines int
}

// Import reads any of slurm.conf, a dump of the associations, and a list of QOS, or else Allot's own export.
// Without a dump, each QOS is a queue.
func (Dialect) Import(files []textfile.File, inventory domain.Inventory) (cluster.Imported, error) {
	im := importer{
		inventory: inventory, shard: largestShard(inventory.Nodes), partitions: map[string]*nodeGroup{}, qos: map[string]*sharedQOS{},
		settings: map[string]option{},
		tenants:  cluster.Names{domain.RootTenant: true}, queues: cluster.Names{},
		origins: map[domain.Holder]*statement{}, weights: map[domain.Holder]domain.Amount{},
	}
	im.Plan, im.ClusterNames = domain.Plan{}.Clone(), true
	var statements []*statement
	count := map[string]int{}
	for i, file := range files {
		text, err := im.textOf(file)
		switch exported := isExport.Match(text); {
		case err != nil:
			return cluster.Imported{}, err
		case exported && len(files) > 1:
			return cluster.Imported{}, file.Errorf(0, "Allot exported this file, and it has a whole plan. Import it by itself.")
		case exported:
			return im.importExport(file, linesOf(text))
		}
		found, err := im.read(file, text)
		if err != nil {
			return cluster.Imported{}, err
		}
		for _, s := range found {
			s.source = i
			count[s.kind]++
		}
		statements = append(statements, found...)
	}
	if len(statements) == count[kindNodes]+count[kindNodeSet] {
		return cluster.Imported{}, textfile.File{}.Errorf(0, "The files have no partition, account or QOS. %s", whatToImport)
	}
	if err := cluster.CheckHolders(textfile.File{}, max(count[kindAccount], count[kindQOS])); err != nil {
		return cluster.Imported{}, err
	}
	if err := cmp.Or(im.addPools(statements), im.addAccounts(statements)); err != nil {
		return cluster.Imported{}, err
	}
	cluster.SetWeights(im.Plan, func(h domain.Holder) domain.Amount { return im.weights[h].Times(cluster.WholeWeight) },
		func(h domain.Holder, format string, args ...any) { im.lose(im.origins[h], format, args...) })
	for _, s := range statements {
		im.loseTheRest(s)
	}
	slices.SortStableFunc(im.Losses, func(a, b cluster.Loss) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	im.Losses = slices.Compact(im.Losses)
	return im.Imported, nil
}

func (im *importer) lose(s *statement, format string, args ...any) {
	im.Losses = append(im.Losses, s.loss(format, args...))
}

func (s *statement) loss(format string, args ...any) cluster.Loss {
	return cluster.Loss{File: s.file.Name, Line: s.line, Subject: s.subject(), Reason: textfile.Storable(fmt.Sprintf(format, args...))}
}

// unsaid has the values, in lowercase, that Slurm prints for an option that nobody has set.
var unsaid = map[string][]string{
	"":                     {"(null)", "n/a", "no", "off", "unlimited", "infinite", unlimited},
	"allowaccounts":        {"all"},
	"allowgroups":          {"all"},
	"allowqos":             {"all"},
	"allocnodes":           {"all"},
	"selecttypeparameters": {"none"},
	"defaulttime":          {"none"},
	"overtimelimit":        {"none"},
	"adminlevel":           {"none"},
	"preemptexempttime":    {"none", "00:00:00"},
	"usagefactor":          {"1", "1.000000"},
	"gracetime":            {"0", "00:00:00"},
	"preemptmode":          {"cluster", "disabled"},
	"resumetimeout":        {"global"},
	"suspendtimeout":       {"global"},
	"suspendtime":          {"global"},
	"state":                {"up"},
	"minnodes":             {"0"},
	"priority":             {"0"},
	"priorityjobfactor":    {"1"},
	"prioritytier":         {"1"},
}

// rest lists the options that someone has set, and that the plan has not taken up.
func (s *statement) rest() string {
	var rest []string
	for _, id := range domain.SortedNames(s.options) {
		o := s.options[id]
		if value := strings.ToLower(o.value); !slices.Contains(unsaid[""], value) && !slices.Contains(unsaid[id], value) {
			rest = append(rest, fmt.Sprintf("`%.60s=%.60s`", o.name, o.value))
		}
	}
	return strings.Join(rest, ", ")
}

// loseTheRest passes over nodes, which come from the inventory and not from an import.
func (im *importer) loseTheRest(s *statement) {
	switch rest := s.rest(); {
	case rest == "" || s.kind == kindNodes:
	case s.kind == kindPartition:
		im.lose(s, "A plan has no place for these, which stay in slurm.conf: %s.", rest)
	default:
		im.lose(s, "A plan has no place for these, so Allot's accounts will not have them: %s.", rest)
	}
}

// takeWeight counts "parent", which a dump may give as the largest number, as 1.
func (im *importer) takeWeight(s *statement) (domain.Amount, error) {
	if value := s.options["fairshare"].value; strings.EqualFold(value, "parent") || value == "2147483647" {
		s.take(fairshare)
		im.lose(s, "It has its parent's fair share, which a plan cannot say. Its weight is that of a share of 1.")
	}
	share, err := takeNumber(s, fairshare)
	if n, set := share.Get(); set {
		return n, nil
	}
	return 1, err
}
