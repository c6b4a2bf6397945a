package yunikorn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster"
	"github.com/allot-project/allot/internal/textfile"
)

// importer moves what a plan can say out of a file, and keeps what is then left of it.
type importer struct {
	file      textfile.File
	inventory domain.Inventory
	units     units
	installed domain.Amounts

	plan   domain.Plan
	kept   kept
	names  map[domain.HolderKind]cluster.Names
	losses []cluster.Loss
	// origins has the entry that each holder was made from.
	origins map[domain.Holder]placed
}

// lineage is what a queue has from its ancestors.
type lineage struct {
	bounds
	tenant, path    string
	members, groups []string
}

// Import turns parent queues into tenants and leaves into queues, all in the default pool.
func (Dialect) Import(files []textfile.File, inventory domain.Inventory) (cluster.Imported, error) {
	found, losses, err := find(files)
	if err != nil {
		return cluster.Imported{}, err
	}
	c, err := newConfig(checker{file: found.file, strict: true}, found.document)
	if err != nil {
		return cluster.Imported{}, err
	}
	if err := cluster.CheckHolders(found.file, len(slices.Collect(c.all()))-1); err != nil {
		return cluster.Imported{}, err
	}
	im := &importer{
		file: found.file, inventory: inventory, units: newUnits(inventory), installed: domain.Total(inventory.Nodes).Installed,
		plan: domain.Plan{}.Clone(), kept: kept{}, origins: map[domain.Holder]placed{},
		names: map[domain.HolderKind]cluster.Names{domain.KindTenant: {domain.RootTenant: true}, domain.KindQueue: {}},
	}
	if err := im.importConfig(c); err != nil {
		return cluster.Imported{}, err
	}
	if len(inventory.Nodes) > 0 {
		cluster.FitMinimums(im.plan, domain.DefaultPool, im.installed, func(h domain.Holder, format string, args ...any) {
			im.lose(im.origins[h].Node, subjectOf(im.origins[h]), format, args...)
		})
	}
	im.plan.Unmodelled[Kind] = domain.Unmodelled(im.kept)
	slices.SortStableFunc(im.losses, func(a, b cluster.Loss) int { return cmp.Compare(a.Line, b.Line) })
	return cluster.Imported{Plan: im.plan, Losses: append(losses, im.losses...), ClusterNames: true}, nil
}

func (im *importer) importConfig(c *config) (err error) {
	root := c.root.settings()
	if len(root.guaranteed)+len(root.max) > 0 {
		return im.file.Errorf(get(c.root.Node, "resources").Line, "YuniKorn allows no `resources` on the root queue, which has the whole cluster.")
	}
	if _, err := im.importChildren(c.root, lineage{c.bounds(), domain.RootTenant, rootName, root.members, c.root.groups(groupInACL.MatchString)}); err != nil {
		return err
	}
	set(c.document, nil, "checksum") // it is that of the file as it was
	im.noteKept("Queue "+domain.Quote(rootName), c.root.Node)
	for _, partition := range items(c.document, "partitions") {
		subject := "Partition " + domain.Quote(text(partition, "name"))
		if partition == c.partition {
			im.noteKept(subject, partition)
		} else {
			im.lose(partition, subject, "YuniKorn uses only the partition `default` on Kubernetes. %s", keptAsItIs)
		}
	}
	im.kept[restKey], err = render(c.document)
	return err
}

// importChildren takes a parent's children out of it, and returns what they are guaranteed together.
func (im *importer) importChildren(parent queue, above lineage) (quantities, error) {
	total := quantities{}
	for _, child := range parent.children() {
		guaranteed, err := im.importQueue(placed{child, parent, childPath(above.path, child.name())}, above)
		if err != nil {
			return nil, err
		}
		for name, amount := range guaranteed {
			total[name] = total[name].Plus(amount)
		}
	}
	set(parent.Node, nil, "queues")
	return total, nil
}

// importQueue returns what the queue is guaranteed.
func (im *importer) importQueue(p placed, above lineage) (quantities, error) {
	s, h := p.settings(), im.name(p, above.tenant)
	im.origins[h] = p
	if err := im.checkCeilings(p, s, above.bounds); err != nil {
		return nil, err
	}
	above.members = slices.Concat(above.members, s.members)
	groups := p.groups(groupInACL.MatchString)
	above.groups = slices.Concat(above.groups, groups)
	var left settings
	if h.IsQueue() {
		im.noteLimitNames(p)
		if p.claimGroups(groups); len(groups) > 0 {
			im.kept[groupsKey(h)] = strings.Join(groups, ",")
		}
		left = im.putQueue(h.Name, p, s, above)
	} else if err := im.putTenant(h.Name, p, &s, above); err != nil {
		return nil, err
	}
	if name := exceeding(s.guaranteed, s.max.and(above.max)); name != "" {
		return nil, im.file.Errorf(p.Line, "Queue %s is guaranteed more %s than its maximum allows.", domain.Quote(p.path), domain.Quote(name))
	}

	im.kept[pathKey(h)] = above.path + "." + p.name()
	p.write(h.Kind, left)
	p.unmark()
	for _, key := range []string{"name", "parent"} {
		set(p.Node, nil, key)
	}
	im.noteKept(subjectOf(p), p.Node)
	if len(p.Content) == 0 {
		return s.guaranteed, nil
	}
	var err error
	im.kept[entryKey(h)], err = render(p.Node)
	return s.guaranteed, err
}

// checkCeilings refuses what neither YuniKorn nor a plan allows.
func (im *importer) checkCeilings(p placed, s settings, above bounds) error {
	if name := exceeding(s.max, above.max); name != "" {
		return im.file.Errorf(get(p.Node, "resources", keyMax, name).Line, "The maximum %s of %s is above that of a queue over it.", domain.Quote(name), domain.Quote(p.path))
	}
	if above.applications > 0 && s.applications > above.applications {
		return im.file.Errorf(get(p.Node, keyApplications).Line, "`maxapplications` of %s is above that of a queue over it, %d.", domain.Quote(p.path), above.applications)
	}
	ceilings := []quantities{s.max}
	for _, own := range s.users {
		ceilings = append(ceilings, own.max)
	}
	for _, ceiling := range ceilings {
		if limits := limitsOf(im.units.amounts(ceiling)); limits[domain.CPU].Forbids() && limits[domain.Memory].Forbids() {
			return im.file.Errorf(p.Line, "A limit in %s allows neither `vcore` nor `memory`. Allot has no such limit: remove it, and hold the queue after the import.", domain.Quote(p.path))
		}
	}
	return nil
}

// exceeding returns the first resource in which q is above the bound, if any.
func exceeding(q, bound quantities) string {
	for _, name := range domain.SortedNames(bound) {
		if q[name] > bound[name] {
			return name
		}
	}
	return ""
}

// name finds a name that Allot allows and, unlike in YuniKorn, no other queue of the cluster has.
func (im *importer) name(p placed, tenant string) domain.Holder {
	h := domain.QueueHolder(p.name())
	if p.isParent() {
		h.Kind = domain.KindTenant
	}
	h.Name = im.names[h.Kind].Take(cmp.Or(p.owner().holder.Name, h.Name), tenant)
	if h.Name != strings.ToLower(p.name()) {
		im.lose(p.Node, subjectOf(p), "Named %s in Allot. It keeps its name in YuniKorn.", domain.Quote(h.Name))
	}
	return h
}

const keptAsItIs = "It is kept as it is for YuniKorn, and other schedulers do not get it."

// noteKept lists what is left of an entry.
func (im *importer) noteKept(subject string, entry *yaml.Node) {
	for key, value := range entries(entry) {
		switch {
		case slices.Contains([]string{"name", "parent", "queues"}, key.Value), value.Value == "" && len(value.Content) == 0:
		case key.Value == "properties":
			for property, setting := range entries(value) {
				if own, isOwn := leafProperties[property.Value]; !isOwn || setting.Value != own {
					im.lose(property, subject, "Allot has no field for the property %s. %s", domain.Quote(property.Value), keptAsItIs)
				}
			}
		case strings.HasSuffix(key.Value, "acl") && parseACL(value.Value).everyone:
			im.lose(key, subject, "%s lets everyone submit here and below, whatever members Allot lists. %s", domain.Quote(key.Value), keptAsItIs)
		case key.Value == keySubmitACL:
			im.lose(key, subject, "`submitacl` lets %s submit here and below, whatever members Allot lists. %s", domain.Quote(strings.TrimSpace(value.Value)), keptAsItIs)
		case key.Value == keyLimits:
			im.lose(key, subject, "Allot has no field for `limits` on groups, on service accounts or above a leaf. %s", keptAsItIs)
		default:
			im.lose(key, subject, "Allot has no field for %s. %s", domain.Quote(key.Value), keptAsItIs)
		}
	}
}

// noteLimitNames lists the descriptions of the limits that become user policies.
func (im *importer) noteLimitNames(p placed) {
	for _, entry := range items(p.Node, keyLimits) {
		isPolicy := slices.ContainsFunc(items(entry, "users"), func(user *yaml.Node) bool { return isPlain(user.Value) })
		if name := text(entry, "limit"); name != "" && isPolicy && len(items(entry, "groups")) == 0 {
			im.lose(entry, subjectOf(p), "The description %s is left out, since a user policy has none.", domain.Quote(name))
		}
	}
}

func subjectOf(p placed) string { return "Queue " + domain.Quote(p.path) }

func (im *importer) lose(at *yaml.Node, subject, format string, args ...any) {
	im.losses = append(im.losses, cluster.Loss{File: im.file.Name, Line: at.Line, Subject: subject, Reason: fmt.Sprintf(format, args...)})
}
