package yarn

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/allottest"
	"github.com/allot-project/allot/e2e/hadoop"
)

// secured is a failover pair with TLS and Kerberos.
type secured struct {
	*hadoop.Cluster
	admin *allottest.Client
}

func TestAFailoverPairWithTLSAndKerberos(t *testing.T) {
	t.Parallel()
	s := secured{hadoop.New(t, hadoop.Options{Scheduler: unused.XML(), Mutable: true, Failover: true, TLS: true, Kerberos: true}), signIn(t)}
	require.NoError(t, s.AddNodes(t.Context(), hadoop.Node{Name: "gpu-1", Offers: hadoop.Resources{hadoop.Memory: 65536, hadoop.VCores: 32, hadoop.GPU: 8}}))
	pair := s.SecondURL + "," + s.URL // the standby comes first

	t.Run("a certificate that is not trusted", func(t *testing.T) {
		s.add(t, "untrusted", pair, s.login(hadoop.Admin)).says(t, "", "unknown authority")
	})
	t.Run("no keytab", func(t *testing.T) {
		s.add(t, "simple", pair, s.trust(), []string{"--scheduler-user", hadoop.Admin}).says(t, "", "It asks for Kerberos")
	})
	t.Run("only the standby's address", func(t *testing.T) {
		s.add(t, "standby", s.SecondURL, s.trust(), s.login(hadoop.Admin)).says(t, "", "stands by", s.URL)
	})
	t.Run("a principal who is no admin of YARN's", func(t *testing.T) {
		outsider := s.add(t, "outsider", pair, s.trust(), s.login(hadoop.Outsider))
		outsider.says(t, "/nodes", "gpu-1")
		outsider.createQueue(t, "a")
		outsider.post(t, "/enforcement", "enforce=on")
		outsider.says(t, "/enforcement", "403 Forbidden", hadoop.Outsider)
		outsider.post(t, "/enforcement", "enforce=off")
	})
	t.Run("the plan holds through failovers", func(t *testing.T) {
		s.testFailovers(t, s.add(t, "lab", pair, s.trust(), s.login(hadoop.Admin)))
	})
}

func (s secured) trust() []string { return []string{"--scheduler-ca", s.CertificatePath()} }

func (s secured) login(user string) []string {
	return []string{"--scheduler-user", user + "@" + hadoop.Realm, "--keytab", s.KeytabPath(user), "--krb5-conf", s.Krb5ConfPath()}
}

func (s secured) add(t *testing.T, name, addresses string, flags ...[]string) console {
	t.Helper()
	require.NoError(t, s.admin.AddClusterByCommand(t.Context(), name, append(slices.Concat(flags...), "--resource-manager", addresses)...))
	return console{s.admin, name}
}

// testFailovers raises a quota by a GPU after each failover, and has a job that takes all it can get.
func (s secured) testFailovers(t *testing.T, lab console) {
	lab.says(t, "/nodes", "gpu-1")
	lab.createQueue(t, "a", "gpu_mode=limit", "gpu=1")
	lab.post(t, "/enforcement", "enforce=on")
	lab.applied(t, "a")
	id, err := s.Submit(t.Context(), hadoop.App{
		Name: "training", User: "ann", Queue: "a", Containers: 8, Container: hadoop.Resources{hadoop.VCores: 1, hadoop.GPU: 1},
	})
	require.NoError(t, err)
	runs := func(containers int) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) {
			running, err := s.Running(t.Context())
			require.NoError(c, err)
			assert.Len(c, running[id], containers)
			var allocation struct {
				Resources struct{ GPU struct{ Used int } }
			}
			lab.readAPI(c, "/pools/default/queues/a", &allocation)
			assert.Equal(c, containers, allocation.Resources.GPU.Used, "the GPUs that Allot sees in use")
		})
	}
	runs(1)

	require.NoError(t, s.FailOver(t.Context(), false))
	lab.post(t, "/queues/a", "gpu_mode=limit", "gpu=2")
	runs(2)
	require.NoError(t, s.FailOver(t.Context(), true))
	lab.post(t, "/queues/a", "gpu_mode=limit", "gpu=3")
	runs(3)
	lab.applied(t, "a")

	events, err := s.Events(t.Context(), 0)
	require.NoError(t, err)
	assert.True(t, slices.IsSortedFunc(events, func(a, b hadoop.Event) int { return len(a.Nodes) - len(b.Nodes) }), "no container was lost: %v", events)

	page, err := lab.admin.Page(t.Context(), "/clusters/lab/jobs")
	require.NoError(t, err)
	job := page.Find(`main a[href^="/clusters/lab/jobs/"]`).AttrOr("href", "")
	require.NoError(t, lab.admin.Post(t.Context(), job+"/stop", formOf("reason=It is a test.")))
	runs(0)
}
