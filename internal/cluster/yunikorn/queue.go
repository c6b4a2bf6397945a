package yunikorn

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/allot-project/allot/domain"
)

// The keys of a queue's entry that settings covers.
const (
	keyGuaranteed   = "guaranteed"
	keyMax          = "max"
	keyApplications = "maxapplications"
	keySubmitACL    = "submitacl"
	keyLimits       = "limits"
	keyPriority     = "priority.offset"
)

// leafProperties are those of each leaf that Allot makes, so that it inherits nothing against the plan.
var leafProperties = map[string]string{
	// Otherwise a member could choose a class such as system-node-critical, to go
	// before every other queue and never be evicted for another's minimum.
	"priority.policy": "fence",
	// A plan's queue starts its oldest job first, whatever the site has set further up.
	"application.sort.policy": "fifo",
}

// queue is the entry of a parent or a leaf in the file.
type queue struct{ *yaml.Node }

func newQueue(name string) queue {
	q := queue{newMapping()}
	set(q.Node, newString(name), "name")
	return q
}

func (q queue) name() string { return text(q.Node, "name") }

func (q queue) isParent() bool {
	return len(items(q.Node, "queues")) > 0 || decoded[bool](q.Node, "parent")
}

func (q queue) children() []queue {
	var children []queue
	for _, node := range items(q.Node, "queues") {
		children = append(children, queue{node})
	}
	return children
}

func (q queue) adopt(child queue) {
	set(q.Node, newList(append(items(q.Node, "queues"), child.Node)...), "queues")
}

func (q queue) remove(child queue) {
	set(q.Node, newList(slices.DeleteFunc(items(q.Node, "queues"), func(n *yaml.Node) bool { return n == child.Node })...), "queues")
}

// stayParent keeps YuniKorn from taking a parent that has no children for a leaf.
func (q queue) stayParent() {
	if !q.isParent() {
		set(q.Node, newPlain("true"), "parent")
	}
}

// placed is a queue with its place in the tree.
type placed struct {
	queue
	parent queue
	// path is in lower case, as YuniKorn reports it.
	path string
}

// all yields the root and every queue below it, parents first.
func (c *config) all() iter.Seq[placed] {
	return func(yield func(placed) bool) {
		for line := []placed{{queue: c.root, path: rootName}}; len(line) > 0 && yield(line[0]); line = line[1:] {
			for _, child := range line[0].children() {
				line = append(line, placed{child, line[0].queue, childPath(line[0].path, child.name())})
			}
		}
	}
}

func childPath(parent, name string) string { return parent + "." + strings.ToLower(name) }

func (q queue) property(key string) string { return text(q.Node, "properties", key) }

func (q queue) setProperty(key, value string) { set(q.Node, newString(value), "properties", key) }

func (q queue) setLeafProperties() {
	for _, key := range domain.SortedNames(leafProperties) {
		q.setProperty(key, leafProperties[key])
	}
}

// admitsEveryone reports whether either of the queue's ACLs is the wildcard.
func (q queue) admitsEveryone() bool {
	return parseACL(text(q.Node, keySubmitACL)).everyone || parseACL(text(q.Node, "adminacl")).everyone
}

// admits reports whether either of the queue's ACLs lets the user in.
func (q queue) admits(who submitter) bool {
	return parseACL(text(q.Node, keySubmitACL)).admits(who) || parseACL(text(q.Node, "adminacl")).admits(who)
}

func (q queue) settings() settings {
	access := parseACL(text(q.Node, keySubmitACL))
	return settings{
		guaranteed: readQuantities(get(q.Node, "resources", keyGuaranteed)),
		limit:      limit{readQuantities(get(q.Node, "resources", keyMax)), decoded[domain.Amount](q.Node, keyApplications)},
		members:    access.members, everyone: access.everyone, users: readLimits(q.Node), priority: q.property(keyPriority),
		groups: q.groups(q.ownsGroup),
	}
}

// groups returns some of those on the queue's ACL, in order.
func (q queue) groups(chosen func(string) bool) []string {
	groups := slices.DeleteFunc(parseACL(text(q.Node, keySubmitACL)).groups, func(group string) bool { return !chosen(group) })
	return domain.SortedSet(groups)
}

func (q queue) ownsGroup(group string) bool { return slices.Contains(q.listed(groupsProperty), group) }

// settingsAs returns what is Allot's of the settings, if the queue stands for a holder of this kind.
func (q queue) settingsAs(kind domain.HolderKind) settings {
	if kind == domain.KindTenant {
		return q.settings().ofParent()
	}
	return q.settings()
}

// write changes only the keys that say something else, so that the others keep their spelling.
func (q queue) write(kind domain.HolderKind, s settings) {
	for _, key := range s.differences(q.settingsAs(kind)) {
		switch key {
		case keyGuaranteed:
			set(q.Node, s.guaranteed.node(), "resources", key)
		case keyMax:
			set(q.Node, s.max.node(), "resources", key)
		case keyApplications:
			set(q.Node, countNode(s.applications), key)
		case keySubmitACL:
			access := parseACL(text(q.Node, key))
			access.members, access.everyone = s.members, s.everyone
			others := slices.DeleteFunc(access.groups, func(group string) bool { return q.ownsGroup(group) || slices.Contains(s.groups, group) })
			access.groups = slices.Concat(s.groups, others)
			set(q.Node, newString(access.String()), key)
			q.setListed(groupsProperty, s.groups)
		case keyLimits:
			q.writeLimits(s.users)
		case keyPriority:
			q.setProperty(key, s.priority)
		}
	}
}

func countNode(count domain.Amount) *yaml.Node {
	if count == 0 {
		return nil
	}
	return newPlain(formatCount(count))
}

// isPlain reports whether a user in a limit is one that a plan can have a policy for under that very name.
func isPlain(user string) bool { return user == wildcard || isMemberName(user) }

// readLimits returns the limits of a queue's or a partition's users.
func readLimits(holder *yaml.Node) map[string]limit {
	limits, marked := map[string]limit{}, queue{holder}.listed(usersProperty)
	for _, entry := range items(holder, keyLimits) {
		for _, user := range items(entry, "users") {
			if isPlain(user.Value) || slices.Contains(marked, user.Value) {
				limits[user.Value] = limit{readQuantities(get(entry, "maxresources")), decoded[domain.Amount](entry, keyApplications)}
			}
		}
	}
	return limits
}

// writeLimits keeps the limits of groups, and puts the wildcard last, as YuniKorn demands.
func (q queue) writeLimits(limits map[string]limit) {
	own := slices.Concat(q.listed(usersProperty), domain.SortedNames(limits))
	isModelled := func(user *yaml.Node) bool { return isPlain(user.Value) || slices.Contains(own, user.Value) }
	list := newList()
	for _, entry := range items(q.Node, keyLimits) {
		set(entry, newList(slices.DeleteFunc(items(entry, "users"), isModelled)...), "users")
		if len(items(entry, "users"))+len(items(entry, "groups")) > 0 {
			list.Content = append(list.Content, entry)
		}
	}
	named := slices.DeleteFunc(domain.SortedNames(limits), func(user string) bool { return user == wildcard })
	for _, user := range append(named, wildcard) {
		if own, ok := limits[user]; ok {
			entry := newMapping()
			set(entry, newList(newString(user)), "users")
			set(entry, own.max.node(), "maxresources")
			set(entry, countNode(own.applications), keyApplications)
			list.Content = append(list.Content, entry)
		}
	}
	set(q.Node, list, keyLimits)
	q.setListed(usersProperty, slices.DeleteFunc(named, isPlain))
}
