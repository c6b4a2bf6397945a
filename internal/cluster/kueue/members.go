package kueue

import (
	"cmp"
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

// memberObjects returns each member's namespace and what is in it. A former
// member's namespace may hold their data, so it stays, open to no queue.
func (m *mapping) memberObjects(formerUsers []string) []*owned.Object {
	queuesOf := map[string][]string{}
	for _, user := range formerUsers {
		queuesOf[user] = nil
	}
	for _, name := range domain.SortedNames(m.plan.Queues) {
		for _, user := range m.plan.Queues[name].Members {
			queuesOf[user] = append(queuesOf[user], name)
		}
	}

	objects := []*owned.Object{memberRole()}
	for _, user := range domain.SortedNames(queuesOf) {
		namespace := m.namespace(user, queuesOf[user])
		objects = append(objects, namespace)
		for _, queue := range queuesOf[user] {
			for _, l := range m.lanes[queue] {
				localQueue := m.localQueue(namespace.Name, l.localQueue(), l, user)
				localQueue.Needs = append(localQueue.Needs, namespace.Key)
				objects = append(objects, localQueue)
			}
		}
		if len(queuesOf[user]) > 0 {
			objects = append(objects, owned.MemberBinding(namespace, m.identity.User(user), memberRoleName, policyName))
		}
	}
	return objects
}

func (m *mapping) namespace(user string, queues []string) *owned.Object {
	var open, hami []string
	var limits runTimes
	for _, queue := range queues {
		for _, l := range m.lanes[queue] {
			if m.plan.Queues[queue].State != domain.QueueDraining {
				open = append(open, l.localQueue())
			}
			limits = limits.with(l.localQueue(), m.plan.Queues[queue])
			if m.reachesHAMi(l) {
				hami = append(hami, l.localQueue())
			}
		}
	}
	annotations := map[string]string{
		openQueuesAnnotation: strings.Join(open, ","),
		hamiQueuesAnnotation: strings.Join(hami, ","),
	}
	limits.annotate(annotations)
	return owned.MemberNamespace(user, queues, annotations)
}

// reachesHAMi reports whether Kueue could put one of the lane's jobs on cards that HAMi shares.
func (m *mapping) reachesHAMi(l lane) bool {
	return slices.ContainsFunc(l.pools, func(p *pool) bool {
		reachable := m.capacity.Allotment(p.Name, domain.QueueHolder(l.queue)).Figures.Of(domain.SharedGPU).Reachable
		return reachable > 0 && slices.ContainsFunc(p.meters[domain.SharedGPU], (*meter).isHAMi)
	})
}

// localQueue returns a way into a lane, for one member or, if member is empty, for several.
func (m *mapping) localQueue(namespace, name string, l lane, member string) *owned.Object {
	queue := m.plan.Queues[l.queue]
	spec := localQueueSpec{ClusterQueue: l.clusterQueue(""), StopPolicy: stopNone}
	if queue.HasUserPolicies() {
		spec.ClusterQueue = l.clusterQueue(cmp.Or(member, domain.DefaultUser))
	}
	if m.plan.IsHeld(l.queue) || queue.HoldsMember(member) {
		spec.StopPolicy = stopHold
	}
	annotations := map[string]string{queueAnnotation: l.queue}
	if member != "" {
		annotations[userAnnotation] = member
	}
	return &owned.Object{
		Key:         owned.Key{Kind: localQueueKind, Namespace: namespace, Name: name},
		Annotations: annotations,
		Body:        owned.WithSpec[localQueueSpec]{Spec: spec},
		Needs:       []owned.Key{{Kind: clusterQueueKind, Name: spec.ClusterQueue}},
		Queues:      []string{l.queue},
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
