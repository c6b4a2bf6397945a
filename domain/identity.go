package domain

import (
	"cmp"
	"strings"
)

// ClusterIdentity says what a cluster calls Allot's users and the groups of their provider. The JSON form is stored.
type ClusterIdentity struct {
	// The prefixes are what the cluster puts before a name, such as "oidc:".
	UserPrefix  string `json:"userPrefix,omitempty"`
	GroupPrefix string `json:"groupPrefix,omitempty"`
	// Names has the whole name on the cluster of each user who goes by another there, such as an ARN.
	Names map[string]string `json:"names,omitempty"`
}

// User returns the cluster's name for one of Allot's users.
func (id ClusterIdentity) User(name string) string {
	if other, has := id.Names[name]; has {
		return other
	}
	return id.UserPrefix + name
}

// Group returns the cluster's name for a group.
func (id ClusterIdentity) Group(name string) string { return id.GroupPrefix + name }

// UserOf undoes User. It reports false for a name that cannot be one of Allot's users'.
func (id ClusterIdentity) UserOf(onCluster string) (string, bool) {
	for name, other := range id.Names {
		if other == onCluster {
			return name, true
		}
	}
	name, prefixed := strings.CutPrefix(onCluster, id.UserPrefix)
	_, goesByAnother := id.Names[name]
	return name, prefixed && !goesByAnother
}

// Clone returns an identity that can be edited without touching id.
func (id ClusterIdentity) Clone() ClusterIdentity {
	id.Names = copyMap(id.Names)
	return id
}

// Version is a fingerprint, by which a form goes stale.
func (id ClusterIdentity) Version() string { return Fingerprint(id) }

// Mark is the Version, but empty if everyone has the name that they have in Allot.
func (id ClusterIdentity) Mark() string {
	if id.UserPrefix == "" && id.GroupPrefix == "" && len(id.Names) == 0 {
		return ""
	}
	return id.Version()
}

// Since says how the identity differs from an earlier one, for the audit log.
func (id ClusterIdentity) Since(before ClusterIdentity) string {
	var changes []string
	note := func(subject, was, is string) {
		if was != is {
			changes = append(changes, subject+" from "+Quote(was)+" to "+Quote(is))
		}
	}
	note("the user prefix", cmp.Or(before.UserPrefix, "(blank)"), cmp.Or(id.UserPrefix, "(blank)"))
	note("the group prefix", cmp.Or(before.GroupPrefix, "(blank)"), cmp.Or(id.GroupPrefix, "(blank)"))
	for _, user := range NamesInEither(before.Names, id.Names) {
		if before.Names[user] != id.Names[user] {
			changes = append(changes, "the name of "+Quote(user)+" to "+Quote(id.User(user)))
		}
	}
	return "Changed " + strings.Join(changes, ", and ")
}

// Rename is a user or a group whom a cluster is to call something else.
type Rename struct {
	Kind           ItemKind
	Name, From, To string
}

// Renames lists the groups and members of the plan's queues whose names differ from those under an earlier identity.
// The members who only get another prefix come last, since they can be thousands and are all alike.
func (id ClusterIdentity) Renames(before ClusterIdentity, plan Plan) []Rename {
	groups, members := map[string]bool{}, map[string]bool{}
	for _, queue := range plan.Queues {
		for _, group := range queue.Groups {
			groups[group] = true
		}
		for _, member := range queue.Members {
			members[member] = true
		}
	}
	var first, last []Rename
	for _, name := range SortedNames(members) {
		if rename := (Rename{ItemMember, name, before.User(name), id.User(name)}); before.Names[name] != id.Names[name] {
			first = append(first, rename)
		} else {
			last = append(last, rename)
		}
	}
	for _, name := range SortedNames(groups) {
		first = append(first, Rename{ItemGroup, name, before.Group(name), id.Group(name)})
	}
	return Keep(append(first, last...), func(r Rename) bool { return r.From != r.To })
}

// IdentityEdit changes a copy of a cluster's identity. If it returns Problems,
// the rules still run on what it did change, so that all is reported at once.
type IdentityEdit func(*ClusterIdentity) error

// IdentityChange edits what a cluster calls users and groups. Names are replaced as a whole.
type IdentityChange struct {
	UserPrefix, GroupPrefix Optional[string]
	Names                   Optional[map[string]string]
}

// Over returns the identity as the change leaves it.
func (c IdentityChange) Over(id ClusterIdentity) ClusterIdentity {
	return ClusterIdentity{UserPrefix: c.UserPrefix.Or(id.UserPrefix), GroupPrefix: c.GroupPrefix.Or(id.GroupPrefix), Names: c.Names.Or(id.Names)}
}
