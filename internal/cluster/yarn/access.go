package yarn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
)

// splitAccessList reads "ann,bob staff,ops". Only the first space divides, so a group's name may have more.
func splitAccessList(list string) (users, groups []string) {
	ofUsers, ofGroups, _ := strings.Cut(list, " ")
	return splitList(ofUsers), splitList(ofGroups)
}

func joinAccessList(users, groups []string) string {
	return cmp.Or(strings.TrimRight(strings.Join(users, ",")+" "+strings.Join(groups, ","), " "), nobody)
}

// accessList joins a queue's members and groups with what the import kept of the list.
func accessList(q domain.Queue, id domain.ClusterIdentity, kept string) string {
	if kept == everyone {
		if len(q.Members)+len(q.Groups) == 0 {
			return everyone
		}
		kept = nobody
	}
	list := func(names []string, onCluster func(string) string, others []string) (all []string) {
		for _, name := range names {
			all = append(all, onCluster(name))
		}
		return append(all, slices.DeleteFunc(others, func(other string) bool { return slices.Contains(all, other) })...)
	}
	users, groups := splitAccessList(kept)
	return joinAccessList(list(q.Members, id.User, users), list(q.Groups, id.Group, groups))
}

// isOneName reports whether Hadoop would take the name as it is, and not as a list or a variable.
func isOneName(name string) bool {
	return !strings.Contains(name, ",") && !strings.Contains(name, "${")
}

func isOneUser(name string) bool { return isOneName(name) && !strings.Contains(name, " ") }

// limits keep out of a plan what checkListed refuses, since one such name would hold up the changes to every queue.
type limits struct{}

// Measure counts those names.
func (limits) Measure(cluster domain.Cluster, plan domain.Plan, _ *domain.Capacity) []domain.Measure {
	users, groups := domain.Measure{What: "users with a comma, a space or `${` in their name"}, domain.Measure{What: "groups with a comma or `${` in their name"}
	for _, q := range plan.Queues {
		users.Count += len(domain.Keep(q.Members, func(name string) bool { return !isOneUser(cluster.Identity.User(name)) }))
		groups.Count += len(domain.Keep(q.Groups, func(name string) bool { return !isOneName(cluster.Identity.Group(name)) }))
	}
	return []domain.Measure{users, groups}
}

// checkListed refuses a name that would let in someone else.
func checkListed(plan domain.Plan, id domain.ClusterIdentity) error {
	for _, name := range domain.SortedNames(plan.Queues) {
		refuse := func(listed, why string) error {
			return domain.Refuse(domain.ErrInUse, "Queue %s cannot have %s on its access list, since YARN takes no %s.", domain.Quote(name), domain.Quote(listed), why)
		}
		for _, member := range plan.Queues[name].Members {
			if user := id.User(member); !isOneUser(user) {
				return refuse(user, "comma, space or `${` in a user's name")
			}
		}
		for _, group := range plan.Queues[name].Groups {
			if !isOneName(id.Group(group)) {
				return refuse(id.Group(group), "comma or `${` in a group's name")
			}
		}
	}
	return nil
}

// takeSubmitters returns the users and groups of the access list, and keeps the rest of it.
func (im *importer) takeSubmitters(q *queue) (members, groups []string) {
	p, _ := q.take(submittersKey)
	if strings.TrimSpace(p.value) == everyone {
		im.kept[keptKey(q.holder, submittersKey)] = everyone
		im.lose(p, "Allot has no queue that is open to all. It stays open in YARN until it has a member or a group.")
		return nil, nil
	}
	users, groups := splitAccessList(p.value)
	members, otherUsers := divide(users, func(user string) bool { return domain.CheckUsername(user) == nil })
	groups, otherGroups := divide(groups, func(group string) bool {
		return group != everyone && isOneName(group) && len(group) <= domain.MaxSubjectLength && account.CheckGroup(group) == nil
	})
	if rest := joinAccessList(otherUsers, otherGroups); rest != nobody {
		im.kept[keptKey(q.holder, submittersKey)] = rest
		im.lose(p, "These cannot be members, and stay on the list in YARN: `%s`.", strings.TrimSpace(rest))
	}
	return members, groups
}

func divide(names []string, fits func(string) bool) (fit, others []string) {
	for _, name := range names {
		if fits(name) {
			fit = append(fit, name)
		} else {
			others = append(others, name)
		}
	}
	return fit, others
}
