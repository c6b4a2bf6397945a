package web_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/yunikorn"
)

const yarnNodes = `{"nodes": {"node": [{"id": "h1:8041", "state": "RUNNING", "totalResource": {"memory": 65536, "vCores": 32,
	"resourceInformations": {"resourceInformation": [{"name": "yarn.io/gpu", "value": 8}]}}}]}}`

// postCluster sends the cluster form. Those fields that take a file go as files.
func (c *client) postCluster(path string, fields ...string) *response {
	c.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		if !slices.Contains([]string{"nodes", "kubeconfig", "scheduler_ca", "keytab", "krb5_conf"}, name) {
			require.NoError(c.t, form.WriteField(name, value))
			continue
		}
		part, err := form.CreateFormFile(name, "upload")
		require.NoError(c.t, err)
		_, err = part.Write([]byte(value))
		require.NoError(c.t, err)
	}
	require.NoError(c.t, form.Close())
	return c.send(http.MethodPost, path, &body, "Content-Type", form.FormDataContentType())
}

func TestAYARNClusterIsPlannedAndDownloaded(t *testing.T) {
	c := newConsole(t)
	c.admin.postCluster("/clusters", "name=lab", "scheduler=yarn", "nodes="+yarnNodes).wantSaved()
	c.admin.post(queuesPath, "name=vision", "cpu=16", "memory=32", "gpu_mode=limit", "gpu=4").wantSaved()
	c.admin.page("/clusters/lab/nodes/h1:8041")
	assert.Contains(t, c.admin.page(defaultPool+"/queues/vision").text("main"), "Reserved is approximated on YARN")

	file := c.admin.get("/clusters/lab/manifests.yaml").want(http.StatusOK)
	assert.Contains(t, file.header.Get("Content-Disposition"), "lab-capacity-scheduler.xml")
	assert.Contains(t, file.body, "<value>[memory=32768,vcores=16,yarn.io/gpu=4]</value>")
}

func TestAYARNClusterIsConnectedByItsAddress(t *testing.T) {
	c := newConsole(t)
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("allot", "LAB", "secret", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	file, err := keys.Marshal()
	require.NoError(t, err)
	const pair, conf = "scheduler_url=https://localhost:1, https://localhost:2", "krb5_conf=[realms]\nLAB = {\nkdc = localhost\n}\n"
	add := func(fields ...string) *response {
		return c.admin.postCluster("/clusters", append([]string{"name=lab", "scheduler=yarn"}, fields...)...)
	}
	add("scheduler_user=allot").wantProblem("scheduler_url", "must be like")
	add("scheduler_user=allot", "scheduler_url=localhost:8088").wantProblem("scheduler_url", "must be like")
	add(pair).wantProblem("scheduler_user", "Give the user")
	add(pair, "nodes="+yarnNodes).wantProblem("nodes", "not both")
	add(pair, "scheduler_user=allot@LAB", "keytab=text", conf).wantProblem("keytab", "is no keytab")
	add(pair, "scheduler_user=allot@LAB", "keytab="+string(file), conf).wantSaved()

	after := func(fields ...string) domain.Origin {
		c.admin.postCluster("/clusters/lab/settings", fields...).wantSaved()
		origin, err := c.store.Origin(t.Context(), "lab")
		require.NoError(t, err)
		return origin
	}
	for _, elsewhere := range []string{"scheduler_url=https://localhost:3", "scheduler_url=http://localhost:1", conf + "\n[libdefaults]\n"} {
		c.admin.postCluster("/clusters/lab/settings", elsewhere).wantProblem("keytab", "Choose the keytab again")
	}
	assert.Equal(t, file, after("scheduler_url=https://localhost:2").Login.Keytab)
	assert.Equal(t, file, after("scheduler_url=https://localhost:3", "keytab="+string(file)).Login.Keytab)
	assert.Zero(t, after("scheduler_user=other").Login, "a keytab is one user's")
	assert.Equal(t, domain.Origin{Kind: domain.SourceFile, Scheduler: "yarn"}, after("nodes="+yarnNodes))
}

func TestTheSchedulerMustSuitTheSource(t *testing.T) {
	c := newConsole(t)
	kubeconfig := "kubeconfig=" + string(kubeconfigWith(`"token": "t"`))
	add := func(fields ...string) *response {
		return c.admin.postCluster("/clusters", append([]string{"name=lab"}, fields...)...)
	}
	add("scheduler=mesos", kubeconfig).wantProblem("scheduler", "must be kueue, volcano")
	add("scheduler=yarn", kubeconfig).wantProblem("scheduler", "YARN has no kubeconfig")
	add("scheduler=slurm", kubeconfig).wantProblem("scheduler", "Slurm has no kubeconfig")
	add("scheduler=yarn", "nodes="+string(nodeList(gpuNode("n")))).wantProblem("nodes", "no nodes of YARN's")
	add("scheduler_url=http://yunikorn:9080", kubeconfig).wantProblem("scheduler_url", "Only YuniKorn")
	add("scheduler=yunikorn", "scheduler_url=http://u:secret@yunikorn", kubeconfig).wantProblem("scheduler_url", "without a password")

	add(kubeconfig).wantSaved()
	before, err := c.store.Origin(t.Context(), "lab")
	require.NoError(t, err)
	c.admin.postCluster("/clusters/lab/settings", "scheduler=yunikorn", "scheduler_namespace=batch").wantSaved()
	after, err := c.store.Origin(t.Context(), "lab")
	require.NoError(t, err)
	before.Scheduler, before.Settings.Namespace = yunikorn.Kind, "batch"
	assert.Equal(t, before, after, "the credentials are kept")
}

func TestASchedulerThatWouldRejectThePlanIsRefused(t *testing.T) {
	c := newConsole(t)
	nodes := "nodes=" + string(nodeList(gpuNode("n")))
	c.admin.postCluster("/clusters", "name=lab", "scheduler=volcano", nodes).wantSaved()
	for i := range 64 {
		c.admin.post("/clusters/lab/pools", fmt.Sprint("name=p", i), fmt.Sprint("selector=rack=", i)).wantSaved()
	}
	c.admin.postCluster("/clusters/lab/settings", "scheduler=kueue", nodes).wantProblem("scheduler", "Kueue takes at most 64 flavors")
	c.admin.postCluster("/clusters/lab/settings", "scheduler=yunikorn", nodes).wantSaved()
}
