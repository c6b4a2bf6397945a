package kueue

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// memberRole is what members may do in their own namespace. The admission policy keeps all of it under Kueue.
// deploy/rbac.yaml has a copy, since Allot's service account may not create it.
func memberRole() *owned.Object {
	return &owned.Object{Key: owned.Key{Kind: owned.RoleKind, Name: memberRoleName}, Body: owned.RoleBody{Rules: memberRules()}, Essential: true}
}

func memberRules() []rbacv1.PolicyRule {
	read := []string{"get", "list", "watch"}
	submit := append([]string{"create", "delete", "deletecollection"}, read...)
	rule := func(group string, verbs []string, resources ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: resources, Verbs: verbs}
	}
	change := append(slices.Clone(submit), "patch", "update")
	return []rbacv1.PolicyRule{
		rule("", submit, "pods"),
		rule("batch", submit, "jobs"),
		rule("batch", change, "cronjobs"),
		rule("apps", change, "deployments", "statefulsets"),
		rule("apps", []string{"get", "patch", "update"}, "deployments/scale"),
		rule("jobset.x-k8s.io", submit, "jobsets"),
		rule("kubeflow.org", submit, "jaxjobs", "mpijobs", "paddlejobs", "pytorchjobs", "tfjobs", "xgboostjobs"),
		rule("trainer.kubeflow.org", submit, "trainjobs"),
		rule("ray.io", submit, "rayclusters", "rayjobs"),
		rule("", []string{"create", "get"}, "pods/attach", "pods/exec", "pods/portforward"),
		rule("", read, "events", "pods/log"),
		rule("apps", read, "replicasets"),
		rule(kueueAPI.Group, read, "localqueues", "workloads"),
	}
}

// member is all that the objects in a user's namespace follow from. A former member
// has no seats: their namespace may hold their data, so it stays, open to no queue.
type member struct {
	// subject is the cluster's name for the user.
	user, subject string
	seats         []seat
}

// seat is one of a member's LocalQueues, and what their namespace tells the admission policy about it.
type seat struct {
	queue, name string
	spec        localQueueSpec
	open, hami  bool
	maxRunTime  domain.Duration
}

func (mb member) equal(other member) bool {
	return mb.user == other.user && mb.subject == other.subject && slices.Equal(mb.seats, other.seats)
}

// members returns those of the plan, by namespace.
func (m *mapping) members() map[string]member {
	members := map[string]member{}
	for _, name := range domain.SortedNames(m.plan.Queues) {
		queue := m.plan.Queues[name]
		common, hasPolicies := m.seatsOf(name, ""), queue.HasUserPolicies()
		for _, user := range queue.Members {
			namespace, seats := owned.Namespace(user), common
			if hasPolicies || queue.HoldsMember(user) {
				seats = m.seatsOf(name, user)
			}
			if earlier, has := members[namespace]; has {
				seats = slices.Concat(earlier.seats, seats)
			}
			members[namespace] = member{user, m.identity.User(user), seats}
		}
	}
	return members
}

func (m *mapping) seatsOf(name, user string) []seat {
	queue, seats := m.plan.Queues[name], make([]seat, len(m.lanes[name]))
	for i, l := range m.lanes[name] {
		seats[i] = seat{name, l.localQueue(), m.localQueueSpec(l, user), queue.State != domain.QueueDraining, m.reachesHAMi(l), queue.MaxRunTime}
	}
	return seats
}

// memberObjects returns the namespaces of some members and of those users who are none any longer, and what is in them.
func memberObjects(members map[string]member, users []string) []*owned.Object {
	all := maps.Clone(members)
	for _, user := range users {
		if _, isMember := all[owned.Namespace(user)]; !isMember {
			all[owned.Namespace(user)] = member{user: user}
		}
	}
	objects := []*owned.Object{memberRole()}
	for _, mb := range slices.SortedFunc(maps.Values(all), func(a, b member) int { return strings.Compare(a.user, b.user) }) {
		objects = append(objects, mb.objects()...)
	}
	return objects
}

func (mb member) objects() []*owned.Object {
	namespace := mb.namespace()
	objects := []*owned.Object{namespace}
	for _, s := range mb.seats {
		o := localQueueObject(namespace.Name, s.name, s.spec, s.queue, mb.user)
		o.Needs = append(o.Needs, namespace.Key)
		objects = append(objects, o)
	}
	if len(mb.seats) > 0 {
		objects = append(objects, owned.MemberBinding(namespace, mb.subject, memberRoleName, policyName))
	}
	return objects
}

func (mb member) namespace() *owned.Object {
	var queues, open, hami []string
	var limits runTimes
	for _, s := range mb.seats {
		queues, limits = append(queues, s.queue), limits.with(s.name, s.maxRunTime)
		if s.open {
			open = append(open, s.name)
		}
		if s.hami {
			hami = append(hami, s.name)
		}
	}
	annotations := map[string]string{
		openQueuesAnnotation: strings.Join(open, ","),
		hamiQueuesAnnotation: strings.Join(hami, ","),
	}
	limits.annotate(annotations)
	return owned.MemberNamespace(mb.user, slices.Compact(queues), annotations)
}

// reachesHAMi reports whether Kueue could put one of the lane's jobs on cards that HAMi shares.
func (m *mapping) reachesHAMi(l lane) bool {
	return slices.ContainsFunc(l.pools, func(p *pool) bool {
		return slices.ContainsFunc(p.meters[domain.SharedGPU], (*meter).isHAMi) &&
			m.capacity.Allotment(p.Name, domain.QueueHolder(l.queue)).Figures.Of(domain.SharedGPU).Reachable > 0
	})
}

// localQueueSpec is that of a way into a lane, for one member or, if member is empty, for several.
func (m *mapping) localQueueSpec(l lane, member string) localQueueSpec {
	queue := m.plan.Queues[l.queue]
	spec := localQueueSpec{ClusterQueue: l.clusterQueue(""), StopPolicy: stopNone}
	if queue.HasUserPolicies() {
		spec.ClusterQueue = l.clusterQueue(cmp.Or(member, domain.DefaultUser))
	}
	if m.plan.IsHeld(l.queue) || queue.HoldsMember(member) {
		spec.StopPolicy = stopHold
	}
	return spec
}

func localQueueObject(namespace, name string, spec localQueueSpec, queue, member string) *owned.Object {
	annotations := map[string]string{queueAnnotation: queue}
	if member != "" {
		annotations[userAnnotation] = member
	}
	return &owned.Object{
		Key:         owned.Key{Kind: localQueueKind, Namespace: namespace, Name: name},
		Annotations: annotations,
		Body:        owned.WithSpec[localQueueSpec]{Spec: spec},
		Needs:       []owned.Key{{Kind: clusterQueueKind, Name: spec.ClusterQueue}},
		Queues:      []string{queue},
	}
}

// namespacesOf selects the namespaces from which a ClusterQueue takes work.
func (m *mapping) namespacesOf(b *branch) metav1.LabelSelector {
	queue := m.plan.Queues[b.holder.Name]
	if len(queue.Namespaces) == 0 || b.role == roleRetired {
		selector := metav1.LabelSelector{MatchLabels: map[string]string{owned.OwnerLabel: m.owner}}
		if b.user != "" {
			selector.MatchLabels[corev1.LabelMetadataName] = owned.Namespace(b.user)
		}
		return selector
	}
	names := slices.Clone(queue.Namespaces)
	for _, member := range queue.Members {
		if b.user == "" || b.user == member {
			names = append(names, owned.Namespace(member))
		}
	}
	slices.Sort(names)
	return namespacesNamed(names...)
}
