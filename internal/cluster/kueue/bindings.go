package kueue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// defaultLocalQueue is where Kueue sends work that names no queue.
const defaultLocalQueue = "default"

// door is a LocalQueue in a bound namespace.
type door struct {
	name string
	lane lane
	// member is set if it leads to one member's ClusterQueue.
	member string
	// leftOver is set if it stays only for work that already names it.
	leftOver bool
}

// doorsOf returns a namespace's LocalQueues in order of name: the plan's, and then those that are there already.
func (m *mapping) doorsOf(b domain.Binding, found map[string]foundQueue) []door {
	doors := map[string]door{}
	for _, queue := range b.Queues {
		var members []string
		if m.plan.Queues[queue].HasUserPolicies() {
			members = m.plan.Queues[queue].Members
		}
		for _, l := range m.lanes[queue] {
			doors[l.localQueue()] = door{lane: l}
			for _, member := range members {
				doors[l.ownLocalQueue(member)] = door{lane: l, member: member}
			}
		}
	}
	doors[defaultLocalQueue] = door{lane: m.lanes[b.Default][0]}
	for name, f := range found {
		if _, planned := doors[name]; planned || f.former == nil && !f.needed {
			continue
		}
		queue := b.Default
		if slices.Contains(b.Queues, f.queue()) {
			queue = f.queue()
		}
		doors[name] = door{lane: m.lanes[queue][0], leftOver: f.former == nil}
	}
	var sorted []door
	for _, name := range domain.SortedNames(doors) {
		d := doors[name]
		d.name = name
		sorted = append(sorted, d)
	}
	return sorted
}

// ownLocalQueue names a member's way into the lane from a namespace that they share with others.
func (l lane) ownLocalQueue(member string) string {
	return owned.WithHash(owned.Simplify(l.localQueue()+"-"+member), ".", []string{l.localQueue(), member})
}

// bindingObjects returns the LocalQueues of the bound namespaces, and who may name them.
func (m *mapping) bindingObjects(found foundQueues) (objects []*owned.Object, bound map[string]access) {
	bound = map[string]access{}
	for _, namespace := range domain.SortedNames(m.bindings) {
		b := m.bindings[namespace]
		doors := m.doorsOf(b, found[namespace])
		bound[namespace] = m.accessTo(b, doors)
		for _, d := range doors {
			o := localQueueObject(namespace, d.name, m.localQueueSpec(d.lane, d.member), d.lane.queue, d.member)
			o.Initial = []string{formerAnnotation}
			if d.name == defaultLocalQueue {
				o.Annotations[routesAnnotation] = m.routes(doors)
				m.runTimesOf(doors).annotate(o.Annotations)
			}
			if d.leftOver {
				o.Annotations[leftOverAnnotation] = "true"
			}
			if former := found[namespace][d.name].former; former != nil {
				o.Annotations[formerAnnotation], o.Adopts = former.String(), true
			}
			objects = append(objects, o)
		}
	}
	return objects, bound
}

// routes tells deploy/submitters.yaml where to send a member's work. Each line
// has a name that the member may give, their own LocalQueue for it, and their name on the cluster.
func (m *mapping) routes(doors []door) string {
	var routes strings.Builder
	for _, d := range doors {
		if queue := m.plan.Queues[d.lane.queue]; d.member == "" && !d.leftOver && queue.HasUserPolicies() {
			for _, member := range queue.Members {
				fmt.Fprintln(&routes, d.name, d.lane.ownLocalQueue(member), m.identity.User(member))
			}
		}
	}
	return routes.String()
}

// usersOf returns those who have a ClusterQueue in each of a queue's lanes, or "" for one that all share.
// Work in a bound namespace that is no member's comes under the default policy, all of it together.
func usersOf(queue domain.Queue) []string {
	if !queue.HasUserPolicies() {
		return []string{""}
	}
	users := slices.Sorted(slices.Values(queue.Members))
	if len(queue.Namespaces) > 0 {
		users = append(users, domain.DefaultUser)
	}
	return users
}

// chargedUser returns the one of usersOf whose ClusterQueue a job is in.
func chargedUser(queue domain.Queue, job *domain.Job, now activity) string {
	switch {
	case !queue.HasUserPolicies():
		return ""
	case slices.Contains(queue.Namespaces, job.Namespace) && (now.shared[job.ID] || !queue.HasMember(job.User)):
		return domain.DefaultUser
	default:
		return job.User
	}
}
