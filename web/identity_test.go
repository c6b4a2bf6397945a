package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
)

const settingsPath = "/clusters/lab/settings"

func TestNewNamesLeaveEnforcementOnAndQueuesPending(t *testing.T) {
	c := newTeams(t)
	c.goLive()
	require.NoError(t, c.store.SetEnforcing(t.Context(), "lab", true, ""))
	apply := func() {
		cluster := c.state().Cluster
		require.NoError(t, c.store.SaveReport(t.Context(), cluster, domain.ApplyReport{Revision: cluster.Revision, Identity: cluster.Identity.Mark()}))
	}
	status := func() string { return c.admin.page(queuesPath + "/ours").text("[data-status]") }
	apply()
	require.Equal(t, "applied", status())

	const arn = "arn:aws:iam::1:role/a=b"
	stale := c.admin.page(settingsPath).Find("[name=version]").AttrOr("value", "")
	c.admin.post(settingsPath, "user_prefix=oidc:", "user_names=bob = "+arn).wantSaved()
	c.admin.post(settingsPath, "group_prefix=sso:").wantSaved()
	c.admin.post(settingsPath, "group_prefix=other:", "version="+stale).want(http.StatusConflict)
	assert.Equal(t, domain.ClusterIdentity{UserPrefix: "oidc:", GroupPrefix: "sso:", Names: map[string]string{"bob": arn}}, c.state().Cluster.Identity)
	assert.Equal(t, "pending", status())
	apply()
	assert.Equal(t, "applied", status())
	assert.Contains(t, c.admin.page("/audit").text("tbody"), "Changed the user prefix from (blank) to oidc:, and the name of bob to "+arn)

	c.admin.upload(settingsPath, "", "nodes", nodeList(gpuNode("gpu-1"))).wantSaved()
	assert.Equal(t, "oidc:", c.state().Cluster.Identity.UserPrefix, "a new source keeps the names")
}

func TestTheFormShowsWhoseNamesChangeBeforeItRewritesTheirAccess(t *testing.T) {
	c := newTeams(t)
	c.admin.post(queuesPath+"/ours", "groups=nlp").wantSaved()
	c.goLive()
	c.admin.post(settingsPath, "seen=", "user_prefix=old:").wantSaved()
	require.NoError(t, c.store.SetEnforcing(t.Context(), "lab", true, ""))
	require.Equal(t, 1, c.admin.page(settingsPath).Find("[name=seen]").Length())
	c.admin.post(settingsPath, "seen=", "group_prefix=system:").wantProblem("group_prefix", "keeps for itself")

	asked := c.admin.post(settingsPath, "seen=", "user_prefix=odic:", "group_prefix=sso:", "user_names=bob = robert").want(http.StatusOK)
	assert.Equal(t, "member bob old:bob robert group nlp nlp sso:nlp member ann old:ann odic:ann", asked.text("[data-renames] tbody"))
	again := c.admin.post(settingsPath, with(asked.fields(), "user_prefix=oidc:")...).want(http.StatusOK)
	assert.Contains(t, again.text("[data-renames] tbody"), "old:ann oidc:ann", "a confirmation holds only for what was shown")
	assert.Equal(t, domain.ClusterIdentity{UserPrefix: "old:"}.Version(), c.state().Cluster.Identity.Version())

	c.admin.post(settingsPath, again.fields()...).wantSaved()
	assert.Equal(t, domain.ClusterIdentity{UserPrefix: "oidc:", GroupPrefix: "sso:", Names: map[string]string{"bob": "robert"}}, c.state().Cluster.Identity)
}

func TestTwoUsersNeverGetOneName(t *testing.T) {
	c := newTeams(t)
	for names, message := range map[string]string{
		"ann = x\nbob = x": "ann and bob would both be x",
		"ann = oidc:bob":   "bob and ann would both be oidc:bob",
		"ann = x\nann = y": "listed twice",
		"nobody = x":       "no user named nobody",
		"ann =":            "cannot be blank",
		"ann":              "as user = name on the cluster",
	} {
		c.admin.post(settingsPath, "user_prefix=oidc:", "user_names="+names).wantProblem("user_names", message)
	}
	c.admin.post(settingsPath, "group_prefix=system:").wantProblem("group_prefix", "keeps for itself")

	c.addUsers("temp")
	c.admin.post(settingsPath, "user_names=temp = cy").wantSaved()
	c.addUsers("cy")
	c.admin.post(queuesPath+"/ours", "users=cy").wantProblem("users", "Another user already has the name")

	c.admin.post("/users/temp/delete").wantSaved()
	assert.Empty(t, c.state().Cluster.Identity.Names, "whoever is called temp next inherits nothing")
	c.admin.post(queuesPath+"/ours", "users=cy").wantSaved()
}
