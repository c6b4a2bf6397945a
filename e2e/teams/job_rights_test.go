package teams

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/repo"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

const allotAccount = "system:serviceaccount:allot-system:allot"

func (r *rig) asAllot(t *testing.T, command string) (string, error) {
	return r.Kubectl(t.Context(), nil, append(strings.Fields(command), "--as", allotAccount)...)
}

func (r *rig) awaitRights(t *testing.T, has bool, namespaces ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		for _, in := range namespaces {
			for _, right := range []string{"get pods --subresource log", "delete deployments"} {
				_, err := r.asAllot(t, "auth can-i "+right+" --namespace "+in)
				assert.Equal(c, has, err == nil, "%s in %s", right, in)
			}
		}
	})
}

func (r *rig) testJobRights(t *testing.T) {
	own := owned.Namespace(member)
	r.awaitRights(t, true, namespace, own)
	r.awaitRights(t, false, "default", "kube-system", "allot-system")

	job := r.run(t, task{name: "guarded", seconds: "infinity"})
	r.awaitGPUs(t, 1, job)
	const bind = "create rolebinding --dry-run=server "
	const itself = bind + "allot-jobs --clusterrole allot-jobs --user " + allotAccount
	pod := "pod " + r.watch.podsOf("guarded")[0].Name + " --dry-run=server --namespace " + namespace
	for command, refusal := range map[string]string{
		itself + " --namespace kube-system":  "no rights in a system namespace",
		itself + " --namespace allot-system": "or in its own",
		itself + " --namespace default":      "only in the namespaces of its queues",
		bind + "other --clusterrole allot-jobs --user " + allotAccount + " --namespace default":             "only in its members' namespaces",
		bind + "other --clusterrole allot-jobs --user eve --namespace " + own:                               "only to itself",
		bind + "allot-jobs --clusterrole allot-jobs --user eve --namespace " + namespace:                    "only to itself",
		bind + "allot-jobs --clusterrole allot-member --user " + allotAccount + " --namespace " + namespace: "only to itself",
		"create clusterrolebinding all --clusterrole allot-jobs --user " + allotAccount:                     "cannot create",
		"set image " + pod + " main=other":                                                                  "changes only the priority",
		"label " + pod + " app=other":                                                                       "changes only the priority",
	} {
		_, err := r.asAllot(t, command)
		assert.ErrorContains(t, err, refusal, command)
	}

	t.Run("under the rights of the release before", func(t *testing.T) {
		rights, err := os.ReadFile(repo.Path("deploy/rbac.yaml"))
		require.NoError(t, err)
		r.server.Stop()
		r.kubectl(t, strings.Replace(string(rights), "[allot-member, allot-jobs]", "[allot-member]", 1), "apply", "--filename", "-")
		r.kubectl(t, "", "delete", "clusterrole", "allot-jobs")
		r.kubectl(t, "", "delete", "rolebindings", "--all-namespaces", "--field-selector", "metadata.name=allot-jobs")
		require.NoError(t, r.server.Restart(t.Context()))

		r.setMaximum(t, 2)
		second := r.run(t, task{name: "second", seconds: "infinity"})
		r.awaitGPUs(t, 1, second)
		page, err := r.admin.Page(t.Context(), clusterPath+"/enforcement")
		require.NoError(t, err)
		assert.Equal(t, 1, strings.Count(page.Find("main").Text(), "Allot may not stop, hold or reorder jobs"))
		assert.ErrorContains(t, r.tryAction(t, job, domain.HoldJob, ""), "deploy/rbac.yaml")
		_, err = r.admin.Get(t.Context(), jobsAPI+r.keyOf(t, job)+"/log")
		assert.ErrorContains(t, err, "deploy/rbac.yaml")

		r.kubectl(t, string(rights), "apply", "--filename", "-")
		r.awaitRights(t, true, namespace, own)
		r.remove(t, second)
	})
	r.remove(t, job)

	r.post(t, queuePath, "namespaces=&service_accounts=")
	r.awaitRights(t, false, namespace)
	r.awaitRights(t, true, own)
	r.post(t, clusterPath+"/withdraw", "")
	r.awaitRights(t, false, own)
}
