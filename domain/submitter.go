package domain

import (
	"slices"
	"strings"
)

const (
	// outsiderPrefix has a colon, which no name of a user of Allot has.
	outsiderPrefix       = "cluster:"
	serviceAccountPrefix = "system:serviceaccount:"
)

// Submitter returns the Job.User for a name on the cluster. Whoever cannot be a user of
// Allot keeps that name, marked as the cluster's if a user of Allot could have the same.
func (id ClusterIdentity) Submitter(onCluster string) string {
	if name, ok := id.UserOf(onCluster); ok && CheckUsername(name) == nil {
		return name
	}
	if usernamePattern.MatchString(onCluster) {
		return outsiderPrefix + onCluster
	}
	return onCluster
}

// Accepts reports whether the job may still start in the queue, for all that is known of who submitted it.
// A bound namespace vouches for its work, and only the scheduler knows who is in a group.
func (q Queue) Accepts(job Job) bool {
	return job.User == "" || q.HasMember(job.User) || slices.Contains(q.Namespaces, job.Namespace) || job.Namespace == "" && len(q.Groups) > 0
}

// isTeams reports whether the job is in one of the queue's namespaces, and no person is known to have submitted it.
func (q Queue) isTeams(job Job) bool {
	return job.Impersonal() && slices.Contains(q.Namespaces, job.Namespace)
}

// Impersonal reports whether no person is known to have submitted the job.
func (j Job) Impersonal() bool {
	return j.User == "" || strings.HasPrefix(j.User, serviceAccountPrefix)
}
