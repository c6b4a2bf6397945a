package slurm

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

var isExport = regexp.MustCompile(`(?m)^\s*add (qos|account|user) Name=|^# Run with: .*allot\.sacctmgr`)

const notExported = "Of sacctmgr's commands, Allot reads only those that it exported. Run others in Slurm, and import its dump."

// export is what the commands of Manifests would write.
type export struct {
	books
	// owner is the mark that all of it has.
	owner string

	losses []cluster.Loss
}

// importExport reads a file of Manifests as Written reads a cluster that it was run in.
func (im *importer) importExport(file textfile.File, lines []string) (cluster.Imported, error) {
	e := export{books: books{entries: map[key]settings{}, owners: map[key]string{}, partitions: map[string]map[string]string{}}}
	for i, line := range lines {
		if line == "" || line[0] == '#' || line == "exit" {
			continue
		}
		if err := e.add(file, i+1, strings.Fields(line)); err != nil {
			return cluster.Imported{}, err
		}
		if err := cmp.Or(cluster.CheckHolders(file, len(e.owners)/2), file.CheckCount(len(e.entries), maxLines, "associations")); err != nil {
			return cluster.Imported{}, err
		}
	}
	e.spellPartitions(im.inventory.Nodes)
	at := domain.Cluster{Name: strings.TrimPrefix(e.owner, names("").owner()), Scheduler: Dialect{}.Info()}
	imported := newLayout(domain.NewState(at, domain.Plan{}.Tidy(), im.inventory, nil), target{}).readBack(e.entries, &e.books)
	imported.Losses = append(imported.Losses, e.losses...)
	return imported, nil
}

// add enters a command such as "add user Name=ann,bob Account=lab.gpu.vision Partition=gpu Fairshare=1".
func (e *export) add(file textfile.File, line int, words []string) error {
	if len(words) < 3 || words[0] != string(add) {
		return file.Errorf(line, "The line must read like `add account Name=lab.gpu`. %s", notExported)
	}
	s := newStatement(file, line, "The command for", "")
	for _, word := range words[2:] {
		name, value, _ := strings.Cut(word, "=")
		s.set(name, cmp.Or(value, "?"))
	}
	s.name = s.take("Name")
	s.take("Cluster")
	keys, err := e.keysOf(words[1], s)
	if err != nil {
		return err
	}
	set, err := takeSettings(s)
	if err != nil {
		return err
	}
	if above := set[parent]; above != "" && e.entries[key{account: above}] == nil {
		return s.errorf("No line before this one makes the account `%.70s`.", above)
	}
	for _, k := range keys {
		switch {
		case !k.plain() || k.qos+k.account == "":
			return s.errorf("It has a name that Slurm does not allow.")
		case e.entries[k] != nil:
			return s.errorf("It is there twice.")
		}
		e.entries[k] = set
	}
	if rest := s.rest(); rest != "" {
		e.losses = append(e.losses, s.loss("A plan has no place for these: %s.", rest))
	}
	return nil
}

func (e *export) keysOf(entity string, s *statement) ([]key, error) {
	k, mark := key{account: s.name}, s.take("Organization")
	switch entity {
	case "user":
		k = key{account: s.take("Account"), partition: s.take("Partition")}
		if e.entries[k.holder()] == nil {
			return nil, s.errorf("No line before this one makes the account `%.70s`.", k.account)
		}
		var keys []key
		for _, k.user = range splitList(s.name) {
			keys = append(keys, k)
		}
		return keys, nil
	case "qos":
		k, mark = key{qos: s.name}, s.options["description"].value
	}
	owner, _, _ := strings.Cut(mark, "/")
	if e.owner = cmp.Or(e.owner, owner); owner != e.owner || !strings.HasPrefix(owner, names("").owner()) {
		return nil, s.errorf("%s", notExported)
	}
	e.owners[k] = owner
	return []key{k}, nil
}

// takeSettings checks the options that Allot writes, as the books would have them.
func takeSettings(s *statement) (settings, error) {
	set := settings{}
	for _, option := range []string{fairshare, priority, grpJobs, grpSubmitJobs} {
		set[option] = s.options[strings.ToLower(option)].value
		if option == fairshare && set[option] == parentShare {
			s.take(option)
		} else if _, err := takeNumber(s, option); err != nil {
			return nil, err
		}
	}
	for _, option := range []string{parent, grpTRES, minTRES, maxWall, qosList, defaultQOS, description} {
		set[option] = s.take(option)
	}
	if _, err := parseTRES(set[grpTRES]); err != nil {
		return nil, s.errorf("`%s` %v.", grpTRES, err)
	}
	return set, nil
}

// spellPartitions gives each partition its capitals back, if the nodes show them.
func (e *export) spellPartitions(nodes []domain.Node) {
	spelling := map[string]string{}
	for _, node := range nodes {
		for label := range node.Labels {
			if name, is := strings.CutPrefix(label, partitionLabel); is {
				spelling[strings.ToLower(name)] = name
			}
		}
	}
	for k := range e.entries {
		if k.partition != "" {
			e.partitions[cmp.Or(spelling[k.partition], k.partition)] = nil
		}
	}
}
