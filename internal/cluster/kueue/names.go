package kueue

import (
	"github.com/allot-project/allot/internal/cluster/kube"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// Labels that a job's node selector can name.
const (
	// PoolLabel holds the name of a node's pool.
	PoolLabel = owned.PoolLabel
	// ModeLabel says how a node's GPUs are handed out, such as "exclusive" or "hami".
	ModeLabel = owned.KeyPrefix + "gpu-mode"
)

// QueueLabel is the label by which a job names its queue.
const QueueLabel = "kueue.x-k8s.io/queue-name"

const (
	// queueAnnotation names the queue that a ClusterQueue serves.
	queueAnnotation = owned.KeyPrefix + "queue"

	// disarmedAnnotation marks a ClusterQueue that evicts nobody while quota moves. It has its withinClusterQueue for afterwards.
	disarmedAnnotation = owned.KeyPrefix + "disarmed"

	// ownTolerationsAnnotation lists those of a flavor's tolerations that are not the site's.
	ownTolerationsAnnotation = owned.KeyPrefix + "tolerations"
	// siteTolerationsAnnotation has the site's by pool, on the probe, so that they outlast a flavor that is being replaced.
	siteTolerationsAnnotation = owned.KeyPrefix + "site-tolerations"
	// rereadAnnotation changes on a Workload that Kueue is to read again.
	rereadAnnotation = owned.KeyPrefix + "reread"
	// evictedAnnotation marks a Workload that Allot has deactivated, and is to activate again.
	evictedAnnotation = owned.KeyPrefix + "evicted"
	// evictedRunAnnotation has the start of the run that Allot last evicted and, after a space, the UID of any Workload that it made room for.
	evictedRunAnnotation = owned.KeyPrefix + "evicted-run"
	// poolAnnotation names a flavor's pool.
	poolAnnotation = owned.KeyPrefix + "pool"

	// halfLifeAnnotation is on a pool's flavors and runTimeAnnotation on a queue's ClusterQueues, for an import to read.
	halfLifeAnnotation = owned.KeyPrefix + "half-life"
	runTimeAnnotation  = owned.KeyPrefix + "max-run-time"
	// runTimesAnnotation has the runTimes, on a member's namespace and on a bound one's default LocalQueue.
	runTimesAnnotation = owned.KeyPrefix + "max-run-times"

	// stampAnnotation has the API server's name for whoever submitted some work.
	stampAnnotation = kube.SubmitterAnnotation

	// Annotations of a LocalQueue outside the members' namespaces: the one that it has replaced, where
	// members' work goes, and that it stays only for work that names it.
	formerAnnotation   = owned.KeyPrefix + "former"
	routesAnnotation   = owned.KeyPrefix + "routes"
	leftOverAnnotation = owned.KeyPrefix + "left-over"

	// Annotations of the admission policy: the bound namespaces that it covers, and those of them whose submitters it could not all list.
	guardedAnnotation = owned.BoundAnnotation
	cutAnnotation     = owned.KeyPrefix + "cut-namespaces"

	// Annotations of a member's namespace, which the admission policy reads.
	userAnnotation       = owned.UserAnnotation
	openQueuesAnnotation = owned.KeyPrefix + "open-queues"
	hamiQueuesAnnotation = owned.KeyPrefix + "hami-queues"
)

// Objects of which a cluster has one.
const (
	memberRoleName = "allot-member"
	jobsRoleName   = "allot-jobs"
	policyName     = "allot-members"
	probeName      = "allot-probe"
)

const rightsFile = "deploy/rbac.yaml"

const (
	tenantPrefix      = "allot-tenant-"
	memberQueuePrefix = "allot-member-"
)

func tenantName(tenant string) string { return owned.GenerateName(tenantPrefix, tenant) }

func queueName(queue string, rest ...string) string {
	return owned.GenerateName("allot-queue-", append([]string{queue}, rest...)...)
}

func memberQueueName(queue, user string, rest ...string) string {
	return owned.GenerateName(memberQueuePrefix, append([]string{queue, user}, rest...)...)
}

func flavorName(pool, mode string) string { return owned.GenerateName("allot-pool-", pool, mode) }
