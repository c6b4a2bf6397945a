package yunikorn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// wildcard is everyone in an ACL, and in a limit each user who has none of their own.
const wildcard = "*"

// acl says who may submit to a queue and to all below it.
type acl struct {
	// members are the users that a plan can name; the others are not Allot's to change.
	members, others, groups []string
	everyone                bool
}

// An ACL silently ignores a name that it does not take. A limit takes more, and fails the whole file for the rest.
var (
	startsAsUser = regexp.MustCompile(`^[_a-zA-Z]`)
	groupInACL   = regexp.MustCompile(`^[_a-zA-Z][a-zA-Z0-9_-]{0,255}$`)
	userInLimit  = regexp.MustCompile(`^[_a-zA-Z][a-zA-Z0-9:#/_.@-]*[$]?$`)
)

// isMemberName reports whether both Allot and YuniKorn take the name for a user's.
func isMemberName(name string) bool {
	return domain.CheckUsername(name) == nil && startsAsUser.MatchString(name)
}

// onCluster returns those of the cluster's names that fit an ACL, in order.
func onCluster(names []string, nameOf func(string) string, fits func(string) bool) (fit []string) {
	for _, name := range names {
		if name = nameOf(name); fits(name) {
			fit = append(fit, name)
		}
	}
	slices.Sort(fit)
	return fit
}

func isComma(r rune) bool { return r == ',' }

func parseACL(value string) acl {
	var a acl
	users, groups, _ := strings.Cut(value, " ")
	a.everyone = users == wildcard || groups == wildcard
	for _, user := range strings.FieldsFunc(users, isComma) {
		if isMemberName(user) {
			a.members = append(a.members, user)
		} else if user != wildcard {
			a.others = append(a.others, user)
		}
	}
	a.members = domain.SortedSet(a.members)
	a.groups = slices.DeleteFunc(strings.FieldsFunc(groups, isComma), func(group string) bool { return group == wildcard })
	return a
}

func (a acl) admits(who submitter) bool {
	user := cmp.Or(who.User, unknownUser)
	return a.everyone || slices.Contains(a.members, user) || slices.Contains(a.others, user) ||
		slices.ContainsFunc(who.Groups, func(group string) bool { return slices.Contains(a.groups, group) })
}

func (a acl) String() string {
	users, groups := strings.Join(slices.Concat(a.members, a.others), ","), strings.Join(a.groups, ",")
	switch {
	case a.everyone && users == "":
		return strings.TrimSpace(wildcard + " " + groups)
	case a.everyone:
		return users + " " + wildcard
	default:
		return strings.TrimRight(users+" "+groups, " ")
	}
}
