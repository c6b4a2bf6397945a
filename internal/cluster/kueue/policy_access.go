package kueue

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// access lists a namespace's LocalQueues under the keys below. The policy has it
// for each bound namespace, since Allot writes nothing on those.
type access map[string][]string

const (
	// accessOpen has all that take new work, and accessHAMi those that reach cards which HAMi shares.
	accessOpen = "open"
	accessHAMi = "hami"
	// accessRunTimes has the runTimes.
	accessRunTimes = "times"
	// The rest say who may name them. A user's or group's name on the cluster follows its prefix.
	accessAnyone = "anyone"
	accessUser   = "user:"
	accessGroup  = "group:"
)

func (m *mapping) accessTo(b domain.Binding, doors []door) access {
	a := access{}
	if limits := m.runTimesOf(doors); len(limits) > 0 {
		a[accessRunTimes] = limits
	}
	for _, d := range doors {
		queue := m.plan.Queues[d.lane.queue]
		if m.reachesHAMi(d.lane) {
			a[accessHAMi] = append(a[accessHAMi], d.name)
		}
		if d.leftOver || queue.State == domain.QueueDraining {
			continue
		}
		keys := []string{accessOpen}
		switch {
		case d.member != "":
			keys = append(keys, accessUser+m.identity.User(d.member))
		case d.lane.queue == b.Default:
			keys = append(keys, accessAnyone)
		default:
			keys = append(keys, m.submitters(queue)...)
		}
		for _, key := range keys {
			a[key] = append(a[key], d.name)
		}
	}
	return a
}

func (m *mapping) submitters(queue domain.Queue) (keys []string) {
	for _, user := range queue.Members {
		keys = append(keys, accessUser+m.identity.User(user))
	}
	for _, group := range queue.Groups {
		keys = append(keys, accessGroup+m.identity.Group(group))
	}
	for _, account := range queue.ServiceAccounts {
		keys = append(keys, accessUser+"system:serviceaccount:"+strings.Replace(account, "/", ":", 1))
	}
	return keys
}

// A table ends with the row that takes it past tableSize, so it stays below the 100,000 characters that
// an expression may have. All rows together leave room in the 1.5 MiB of an object.
const (
	tableSize   = 30_000
	rowSize     = 65_000
	allRowsSize = 700_000
)

// fitAccess cuts the longest rows until the policy can be written, and names their namespaces. The plan's rules keep
// most rows short, but cannot foresee a change of the names on the cluster, or the LocalQueues that a team has made.
func fitAccess(bound map[string]access) (fitted map[string]access, cut []string) {
	for limit := rowSize; ; limit /= 2 {
		fitted, cut = map[string]access{}, nil
		total := 0
		for _, namespace := range domain.SortedNames(bound) {
			row, size, whole := bound[namespace].within(limit)
			fitted[namespace], total = row, total+size
			if !whole {
				cut = append(cut, namespace)
			}
		}
		if total <= allRowsSize {
			return fitted, cut
		}
	}
}

// within returns as much as can be written in limit characters. What restricts comes first, so that a cut only ever refuses more.
func (a access) within(limit int) (kept access, size int, whole bool) {
	kept = access{}
	for _, key := range slices.Concat([]string{accessHAMi, accessRunTimes, accessAnyone, accessOpen}, domain.SortedNames(a)) {
		if kept[key] != nil {
			continue
		}
		overhead := len(celString(key) + ": [], ")
		for _, name := range a[key] {
			more := overhead + len(celString(name)+", ")
			if size+more > limit {
				return kept, size, false
			}
			kept[key], size, overhead = append(kept[key], name), size+more, 0
		}
	}
	return kept, size, true
}

// listedByPolicy returns the namespaces in an annotation of the cluster's admission policy, if that is in effect.
func listedByPolicy(objects owned.Copies, annotation string) []string {
	if objects[owned.Key{Kind: owned.PolicyBindingKind, Name: policyName}] == nil {
		return nil
	}
	return strings.Fields(objects[owned.Key{Kind: owned.PolicyKind, Name: policyName}].Annotation(annotation))
}

func cutWarnings(objects owned.Copies) (warnings []string) {
	for _, namespace := range listedByPolicy(objects, cutAnnotation) {
		warnings = append(warnings, "The admission policy has no room for all who may submit in namespace "+namespace+
			", so it refuses some of them. Give its queues fewer members, groups or service accounts.")
	}
	return warnings
}

// accessVariables ends in the variable access, which is that of the request's namespace.
func accessVariables(bound map[string]access) (variables []admissionv1.Variable) {
	var lookups string
	var rows []string
	size, namespaces := 0, domain.SortedNames(bound)
	for i, namespace := range namespaces {
		row := celString(namespace) + ": " + bound[namespace].cel()
		rows, size = append(rows, row), size+len(row)
		if size > tableSize || i == len(namespaces)-1 {
			name := fmt.Sprintf("bound%d", len(variables))
			variables = append(variables, admissionv1.Variable{Name: name, Expression: "dyn({" + strings.Join(rows, ", ") + "})"})
			lookups += fmt.Sprintf("request.namespace in variables.%s ? variables.%[1]s[request.namespace] : ", name)
			rows, size = nil, 0
		}
	}
	listed := func(annotation string) string {
		return owned.NamespaceAnnotation(annotation) + ".split(',').filter(name, name != '')"
	}
	ofMember := fmt.Sprintf("dyn({'%s': %s, '%s': %[2]s, '%[4]s': %s, '%s': %s})",
		accessOpen, listed(openQueuesAnnotation), accessAnyone, accessHAMi, listed(hamiQueuesAnnotation), accessRunTimes, listed(runTimesAnnotation))
	return append(variables, admissionv1.Variable{Name: "access", Expression: lookups + ofMember})
}

func (a access) cel() string {
	var entries []string
	for _, key := range domain.SortedNames(a) {
		entries = append(entries, celString(key)+": "+owned.CELList(a[key]))
	}
	return "dyn({" + strings.Join(entries, ", ") + "})"
}

// celString quotes any text. CEL knows each escape that Go writes.
func celString(text string) string { return strconv.QuoteToASCII(text) }
