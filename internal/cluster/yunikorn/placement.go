package yunikorn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// defaultPath takes the applications that no rule has placed, if that queue exists.
const defaultPath = rootName + ".default"

// submission is what placement rules see of an application.
type submission struct {
	submitter
	// queue is the one that its pod names, and parentQueue the one that its namespace does.
	queue, namespace, parentQueue string
}

// placement follows a file's placement rules as YuniKorn does. A pod does not show where they have put it.
type placement struct {
	rules  []placementRule
	queues map[string]queue
}

type placementRule struct {
	Name   string         `yaml:"name"`
	Value  string         `yaml:"value"`
	Create bool           `yaml:"create"`
	Parent *placementRule `yaml:"parent"`
	Filter ruleFilter     `yaml:"filter"`
}

type ruleFilter struct {
	Type   string   `yaml:"type"`
	Users  []string `yaml:"users"`
	Groups []string `yaml:"groups"`
}

func newPlacement(c *config) placement {
	p := placement{decoded[[]placementRule](c.partition, "placementrules"), map[string]queue{}}
	if len(p.rules) == 0 {
		p.rules = []placementRule{{Name: "provided"}}
	}
	for q := range c.all() {
		p.queues[q.path] = q.queue
	}
	return p
}

// place returns the path of the queue that takes the application, or "".
func (p placement) place(s submission) string {
	for _, rule := range p.rules {
		if path := p.follow(rule, s); p.takes(path, s.submitter) {
			return path
		}
	}
	if p.has(defaultPath) && p.takes(defaultPath, s.submitter) {
		return defaultPath
	}
	return ""
}

func (p placement) has(path string) bool { return p.queues[path].Node != nil }

// follow returns the path that one rule gives, or "".
func (p placement) follow(rule placementRule, s submission) string {
	name, isPath := rule.nameFor(s)
	if name == "" || !rule.Filter.passes(s.submitter) {
		return ""
	}
	path := strings.ToLower(name)
	if !isPath {
		parent := rootName
		if rule.Parent != nil {
			if parent = p.follow(*rule.Parent, s); parent == "" {
				return ""
			}
		}
		path = childPath(parent, name)
	}
	if !rule.Create && !p.has(path) {
		return ""
	}
	return path
}

// takes reports whether the path is or could become a leaf, and an ACL there or above admits the user.
func (p placement) takes(path string, who submitter) bool {
	if p.has(path) && p.queues[path].isParent() {
		return false
	}
	for ; path != ""; path = path[:max(0, strings.LastIndex(path, "."))] {
		if p.has(path) && p.queues[path].admits(who) {
			return true
		}
	}
	return false
}

// nameFor returns a whole path, or else what goes below the parent rule's.
func (r placementRule) nameFor(s submission) (name string, isPath bool) {
	kind, value := strings.ToLower(r.Name), strings.ToLower(r.Value)
	switch kind {
	case "fixed":
		return value, strings.HasPrefix(value, rootName)
	case "user":
		name = cmp.Or(s.User, unknownUser)
	case "provided":
		name = s.queue
	case "tag":
		name = map[string]string{"namespace": s.namespace, "namespace.parentqueue": s.parentQueue}[value]
	}
	if kind != "user" && strings.HasPrefix(name, rootName+".") {
		return name, true
	}
	return strings.ReplaceAll(name, ".", "_dot_"), false
}

func (f ruleFilter) passes(who submitter) bool {
	isListed := len(f.Users)+len(f.Groups) == 0 || lists(f.Users, cmp.Or(who.User, unknownUser)) ||
		slices.ContainsFunc(who.Groups, func(group string) bool { return lists(f.Groups, group) })
	return isListed != (f.Type == "deny")
}

// lists takes a lone entry with a special character for a regular expression.
func lists(entries []string, name string) bool {
	if len(entries) == 1 && strings.ContainsAny(entries[0], `^$*+?()[{}|`) {
		matches, _ := regexp.MatchString(entries[0], name) // an invalid one lists nobody
		return matches
	}
	return slices.Contains(entries, name)
}
