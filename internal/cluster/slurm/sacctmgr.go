package slurm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
)

// key names a QOS, an account's own association, or a user's in an account.
type key struct{ qos, account, user, partition string }

func (k key) String() string {
	switch {
	case k.qos != "":
		return "QOS " + k.qos
	case k.user == "":
		return "Account " + k.account
	default:
		return fmt.Sprintf("User %s in account %s", k.user, k.account)
	}
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.qos, other.qos), cmp.Compare(k.account, other.account),
		cmp.Compare(k.partition, other.partition), cmp.Compare(k.user, other.user))
}

// plain reports whether every name in the key is safe to hand to sacctmgr.
func (k key) plain() bool {
	return !slices.ContainsFunc([]string{k.qos, k.account, k.user, k.partition}, func(name string) bool {
		return name != "" && !plainName.MatchString(name)
	})
}

// settings has sacctmgr's options and their values. An empty value is no limit, and an absent option is left alone.
type settings map[string]string

// The options that Allot sets.
const (
	description    = "Description"
	parent         = "Parent"
	fairshare      = "Fairshare"
	priority       = "Priority"
	grpTRES        = "GrpTRES"
	grpJobs        = "GrpJobs"
	grpSubmitJobs  = "GrpSubmitJobs"
	maxWall        = "MaxWall"
	qosList        = "QOS"
	defaultQOS     = "DefaultQOS"
	minTRES        = "MinTRESPerJob"
	maxAccountTRES = "MaxTRESPerAccount"
	preempt        = "Preempt"
)

// tresOptions are those whose value is a list of TRES.
var tresOptions = []string{grpTRES, minTRES, maxAccountTRES}

// differences returns the options that have to be set for the present settings to become these.
func (s settings) differences(present settings) settings {
	changes := settings{}
	for option, value := range s {
		switch {
		case value == present[option]:
		case option == preempt: // a list is cleared by an empty one
			changes[option] = value
		case slices.Contains(tresOptions, option): // each TRES keeps its limit until that is cleared by name
			wanted, _ := parseTRES(value)
			had, _ := parseTRES(present[option])
			items := splitList(value)
			for _, name := range domain.SortedNames(had) {
				if _, stays := wanted[name]; !stays {
					items = append(items, name+"="+unlimited)
				}
			}
			changes[option] = strings.Join(items, ",")
		default:
			changes[option] = cmp.Or(value, unlimited)
		}
	}
	if changes[qosList] != "" || changes[defaultQOS] != "" { // sacctmgr refuses either if it leaves the other behind
		changes[qosList], changes[defaultQOS] = s[qosList], s[defaultQOS]
	}
	return changes
}

func (s settings) words() []string {
	var words []string
	for _, option := range domain.SortedNames(s) {
		words = append(words, option+"="+s[option])
	}
	return words
}

type verb string

const (
	add    verb = "add"
	modify verb = "modify"
	remove verb = "delete"
)

// change is one command of sacctmgr's. It has several keys if they differ only in the user.
type change struct {
	verb     verb
	keys     []key
	settings settings
}

// changes gathers the changes that one command can make.
type changes []change

func (cs *changes) append(v verb, k key, s settings) {
	const maxUsers = 100 // keeps a line within what sacctmgr reads from a file
	for i := len(*cs) - 1; i >= 0 && k.user != ""; i-- {
		c := &(*cs)[i]
		if first := c.keys[0]; first.user == "" || first.account != k.account {
			break
		} else if c.verb == v && first.partition == k.partition && len(c.keys) < maxUsers && maps.Equal(c.settings, s) {
			c.keys = append(c.keys, k)
			return
		}
	}
	*cs = append(*cs, change{v, []key{k}, s})
}

// words returns the command's arguments. A name stands only after "Option=", where it
// cannot be taken for a keyword. Without a cluster, an account is meant in all of them.
func (c change) words(cluster, owner string) []string {
	k := c.keys[0]
	var entity string
	var which, marks []string
	switch {
	case k.qos != "":
		entity, which = "qos", []string{"Name=" + k.qos} // its mark is among its settings
	case k.user == "":
		entity, which, marks = "account", []string{"Name=" + k.account}, []string{"Organization=" + owner}
	default:
		users := make([]string, len(c.keys))
		for i, k := range c.keys {
			users[i] = k.user
		}
		// Left out or blank, the partition would match all of them.
		entity, which = "user", []string{"Name=" + strings.Join(users, ","), "Account=" + k.account, "Partition=" + cmp.Or(k.partition, `""`)}
	}
	if k.qos == "" && cluster != "" {
		which = append(which, "Cluster="+cluster)
	}
	switch c.verb {
	case add:
		return slices.Concat([]string{string(add), entity}, which, marks, c.settings.words())
	case modify:
		return slices.Concat([]string{string(modify), entity, "where"}, which, []string{"set"}, c.settings.words())
	default:
		return slices.Concat([]string{string(remove), entity, "where"}, which)
	}
}

// changesFor returns what makes the present entries into the wanted ones.
func changesFor(wanted []entry, present map[key]settings) changes {
	var cs changes
	for _, e := range wanted {
		has, exists := present[e.key]
		if differences := e.settings.differences(has); !exists {
			cs.append(add, e.key, differences)
		} else if len(differences) > 0 {
			cs.append(modify, e.key, differences)
		}
	}
	return cs
}
