package volcano

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const (
	arn            = `arn:aws:iam::1:role/"bob's"`
	allotsAccount  = "system:serviceaccount:allot-system:allot"
	volcanoAccount = "system:serviceaccount:volcano-system:volcano-controllers"
	podSecurity    = "pod-security.kubernetes.io/enforce"

	// The refusals.
	notBound, notTheirs = "takes no work from this namespace", "takes work only in the namespaces that are bound to it"

	template = `metadata: {name: w, labels: {app: w}, annotations: {scheduling.volcano.sh/queue-name: QUEUE}},
 spec: {schedulerName: volcano, restartPolicy: Always, containers: [{name: main, image: busybox}]}`
)

// tasks are those of a Volcano Job.
const tasks = `tasks: [{name: main, replicas: 1, template: {spec: {containers: [{name: main, image: busybox}]}}}]`

// work has a manifest of each way to name a Queue.
var work = map[string]string{
	"Job":        `{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: w}, spec: {queue: QUEUE, ` + tasks + `}}`,
	"CronJob":    `{apiVersion: batch.volcano.sh/v1alpha1, kind: CronJob, metadata: {name: w}, spec: {schedule: "0 0 * * *", jobTemplate: {spec: {queue: QUEUE, minAvailable: 1, ` + tasks + `}}}}`,
	"PodGroup":   `{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: w}, spec: {queue: QUEUE, minMember: 1}}`,
	"Pod":        `{apiVersion: v1, kind: Pod, ` + template + `}`,
	"Deployment": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: w}, spec: {selector: {matchLabels: {app: w}}, template: {` + template + `}}}`,
	"batch CronJob": `{apiVersion: batch/v1, kind: CronJob, metadata: {name: w}, spec: {schedule: "0 0 * * *", jobTemplate: {spec: {template: {` +
		strings.Replace(template, "Always", "Never", 1) + `}}}}}`,
}

func naming(kind, queue string) string { return strings.ReplaceAll(work[kind], "QUEUE", queue) }

func TestTeams(t *testing.T) {
	r := newRig(t)
	for _, namespace := range []string{"team", "other"} {
		r.kubectl(t, "", "create", "namespace", namespace)
		r.kubectl(t, "", "create", "rolebinding", "all", "--clusterrole=cluster-admin", "--group=system:authenticated", "--namespace", namespace)
	}
	r.give(t, queueManifest("theirs", ""))
	anywhere, team := domain.Allocations{domain.DefaultPool: {}}, []string{"team"}
	r.identity = domain.ClusterIdentity{UserPrefix: "oidc:", GroupPrefix: "oidc:", Names: map[string]string{bob: arn}}
	r.enforce(t, domain.Plan{Pools: pools, Queues: queues{
		"own":   queueIn(domain.RootTenant, domain.DefaultPool, domain.Allocation{}),
		"usual": {Tenant: domain.RootTenant, Allocations: anywhere, Namespaces: team, DefaultIn: team},
		"ends":  {Tenant: domain.RootTenant, Allocations: anywhere, Namespaces: team, Members: []string{ann}, State: domain.QueueDraining},
		"few": {
			Tenant: domain.RootTenant, Allocations: anywhere, Namespaces: team,
			Members: []string{ann, bob}, Groups: []string{"ml"}, ServiceAccounts: []string{"team/argo"},
		},
	}})
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, r.try(t, "other", naming("Job", "allot-queue-own"), "eve"), notBound)
	}, conformance.Timeout, conformance.Tick)

	t.Run("no other namespace reaches a Queue", r.testOtherNamespaces)
	t.Run("a bound namespace", r.testBoundNamespace)
	t.Run("a member's namespace", r.testMembersNamespace)
}

// try submits a manifest as a user in some groups, and stores nothing.
func (r *rig) try(t *testing.T, namespace, manifest, user string, groups ...string) error {
	args := []string{"create", "--validate=false", "--dry-run=server", "--namespace", namespace, "--as", user, "--filename", "-"}
	for _, group := range groups {
		args = append(args, "--as-group", group)
	}
	_, err := r.Kubectl(t.Context(), []byte("---\n"+manifest), args...)
	return err
}

func (r *rig) testOtherNamespaces(t *testing.T) {
	for kind := range work {
		assert.ErrorContains(t, r.try(t, "other", naming(kind, "allot-queue-own"), "oidc:"+ann), notBound, kind)
		assert.NoError(t, r.try(t, "other", naming(kind, "theirs"), "eve"), kind)
	}
	assert.ErrorContains(t, r.try(t, "other", naming("Job", "allot-queue-few"), "oidc:"+ann), notTheirs)
	assert.ErrorContains(t, r.try(t, "other", naming("PodGroup", "allot-queue-usual"), volcanoAccount), notTheirs)

	r.kubectl(t, "---\n"+naming("PodGroup", "theirs"), "create", "--namespace=other", "--filename=-")
	_, err := r.Kubectl(t.Context(), nil, "patch", "podgroup", "w", "--namespace=other", "--type=merge", `--patch={"spec":{"queue":"allot-queue-own"}}`)
	assert.ErrorContains(t, err, notBound, "a change of Queue")

	r.kubectl(t, "", "run", "plain", "--image=busybox", "--namespace=other", `--overrides={"spec":{"priorityClassName":"system-node-critical"}}`)
	r.kubectl(t, "", "label", "pod", "plain", "--namespace=other", "still=theirs")
}

func (r *rig) testBoundNamespace(t *testing.T) {
	for kind := range work {
		assert.NoError(t, r.try(t, "team", naming(kind, "allot-queue-usual"), "eve"), kind)
		assert.ErrorContains(t, r.try(t, "team", naming(kind, "allot-queue-few"), ann, "ml"), notTheirs, "%s, without the prefixes", kind)
	}
	few := naming("Job", "allot-queue-few")
	for _, user := range []string{"oidc:" + ann, arn, "system:serviceaccount:team:argo"} {
		assert.NoError(t, r.try(t, "team", few, user), user)
	}
	assert.NoError(t, r.try(t, "team", few, "eve", "oidc:ml"))
	assert.ErrorContains(t, r.try(t, "team", few, "oidc:"+bob), notTheirs)
	assert.ErrorContains(t, r.try(t, "team", few, "system:serviceaccount:team:volcano-controllers"), notTheirs)
	assert.NoError(t, r.try(t, "team", naming("PodGroup", "allot-queue-few"), volcanoAccount))

	assert.ErrorContains(t, r.try(t, "team", naming("Job", "allot-queue-own"), "oidc:"+ann), notBound)
	assert.ErrorContains(t, r.try(t, "team", naming("Job", "default"), "eve"), "spec.queue must name that queue's Queue")
	assert.NoError(t, r.try(t, "team", naming("Pod", "theirs"), "eve"), "binding stops no pod of an older Deployment")
	assert.ErrorContains(t, r.try(t, "team", naming("Job", "allot-queue-ends"), "oidc:"+ann), "is draining")
	assert.NoError(t, r.try(t, "team", naming("PodGroup", "allot-queue-ends"), volcanoAccount), "a Job that restarts")
	critical := strings.Replace(naming("Pod", "allot-queue-usual"), "restartPolicy: Always", "priorityClassName: system-node-critical", 1)
	assert.ErrorContains(t, r.try(t, "team", critical, "eve"), "any system priority class")

	r.kubectl(t, "---\n"+naming("PodGroup", "allot-queue-usual"), "create", "--namespace=team", "--filename=-")
	r.await(t, func(c *assert.CollectT, _ domain.ApplyReport, state *domain.State) {
		require.Len(c, state.Jobs, 1)
		assert.Equal(c, "usual", state.Jobs[0].Queue)
	})
}

func (r *rig) testMembersNamespace(t *testing.T) {
	namespace, job := owned.Namespace(bob), naming("Job", "allot-queue-few")
	assert.NoError(t, r.try(t, namespace, job, arn))
	assert.ErrorContains(t, r.try(t, namespace, job, bob), `cannot create resource "jobs"`)

	const binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: w}, roleRef: {kind: ClusterRole, name: allot-volcano-members}, subjects: [%s]}"
	for _, subject := range []string{
		"{kind: ServiceAccount, name: allot, namespace: allot-system}", "{kind: Group, name: 'system:serviceaccounts'}", "{kind: User, name: '" + allotsAccount + "'}",
	} {
		assert.ErrorContains(t, r.try(t, namespace, fmt.Sprintf(binding, subject), allotsAccount), "never itself")
	}
	const onlyAnAdmin = "which only an admin changes"
	assert.ErrorContains(t, r.try(t, namespace, "{apiVersion: v1, kind: Namespace, metadata: {name: allot-user-new}}", allotsAccount), onlyAnAdmin)
	for _, label := range []string{podSecurity + "=privileged", podSecurity + "-"} {
		_, err := r.Kubectl(t.Context(), nil, "label", "namespace", namespace, label, "--overwrite", "--as", allotsAccount)
		assert.ErrorContains(t, err, onlyAnAdmin)
	}

	r.kubectl(t, "", "label", "namespace", namespace, podSecurity+"=privileged", "--overwrite")
	plan := r.plan.Clone()
	delete(plan.Queues, "few") // which rewrites the namespace
	r.enforce(t, plan)
	assert.Equal(t, "privileged", r.kubectl(t, "", "get", "namespace", namespace, "--output", `jsonpath={.metadata.labels.pod-security\.kubernetes\.io/enforce}`))
}
