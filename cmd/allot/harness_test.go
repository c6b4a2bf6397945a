package main

import (
	"encoding/json"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/db"
	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/domain/account"
	"github.com/allot-project/allot/internal/cluster/kueue"
	"github.com/allot-project/allot/internal/cluster/schedulers"
	"github.com/allot-project/allot/internal/dbtest"
	"github.com/allot-project/allot/internal/demo"
	"github.com/allot-project/allot/internal/secret"
	"github.com/allot-project/allot/web"
)

// asAllot makes the test binary the program, so that tests see its real output and exit codes.
const asAllot = "RUN_AS_ALLOT"

func TestMain(m *testing.M) {
	if os.Getenv(asAllot) != "" {
		main()
		return
	}
	os.Exit(dbtest.Main(m))
}

// shell runs commands in a directory of its own, with no variable of Allot's but those given.
type shell struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
}

// newShell makes the test parallel.
func newShell(t *testing.T) shell {
	t.Helper()
	t.Parallel()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ALLOT_") })
	return shell{t: t, dir: t.TempDir(), env: append(env, asAllot+"=1")}
}

func (s shell) with(variables ...string) shell {
	s.env = slices.Concat(s.env, variables)
	return s
}

func (s shell) reading(stdin string) shell {
	s.stdin = stdin
	return s
}

func (s shell) write(name, content string) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

// run expects the exit code of a command line, whose words have no spaces.
func (s shell) run(code int, line string) (stdout, stderr string) {
	s.t.Helper()
	program, err := os.Executable()
	require.NoError(s.t, err)
	var out, errOut strings.Builder
	cmd := exec.CommandContext(s.t.Context(), program, strings.Fields(line)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, s.env, strings.NewReader(s.stdin), &out, &errOut
	err = cmd.Run()
	require.Equal(s.t, code, cmd.ProcessState.ExitCode(), "allot %s: %v\n%s%s", line, err, &out, &errOut)
	return out.String(), errOut.String()
}

// ok returns the output of a command that succeeds.
func (s shell) ok(line string) string {
	s.t.Helper()
	stdout, _ := s.run(0, line)
	return stdout
}

// fails returns the message of a command that fails, and prints nothing else.
func (s shell) fails(code int, line string) string {
	s.t.Helper()
	stdout, stderr := s.run(code, line)
	if code != exitWrongFlag { // which prints the usage
		require.Empty(s.t, stdout)
	}
	return stderr
}

const exitWrongFlag = 80

func parsed[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// squeezed has single spaces between the cells of a table.
func squeezed(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " ")+"\n")
	}
	return strings.Join(lines, "")
}

// twoNodes have 8 GPUs, 80 cores and 640 GiB each.
const twoNodes = `{"apiVersion": "v1", "kind": "List", "items": [
{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "gpu-1"}, "status": ` + nodeStatus + `},
{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "gpu-2"}, "status": ` + nodeStatus + `}]}`

const nodeStatus = `{"conditions": [{"type": "Ready", "status": "True"}],
"capacity": {"cpu": "80", "memory": "640Gi", "nvidia.com/gpu": "8"}, "allocatable": {"cpu": "80", "memory": "640Gi", "nvidia.com/gpu": "8"}}`

const labPlan = `version: 1
queues:
  speech:
    quota: {shared_gpu: 0}
  vision:
    members: [ann]
    quota: {gpu: 12, shared_gpu: 0}
    allocations:
      default:
        min: {gpu: 8}
`

// site is a server, and a shell that has its address and its admin's token.
type site struct {
	shell
	store       *db.Store
	key         secret.Key
	databaseURL string
}

func newSite(t *testing.T, cluster string) site {
	t.Helper()
	s := site{shell: newShell(t), key: secret.Generate(), databaseURL: dbtest.URL(t)}
	var err error
	s.store, err = db.Open(t.Context(), db.Config{URL: s.databaseURL, Key: s.key, PasswordCost: bcrypt.MinCost, Schedulers: schedulers.All()})
	require.NoError(t, err)
	t.Cleanup(s.store.Close)
	_, err = s.store.CreateFirstAdmin(t.Context(), "correct-horse")
	require.NoError(t, err)
	server := httptest.NewServer(web.New(web.Config{Store: s.store, Key: s.key, Control: openObliging, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(server.Close)
	s.shell = s.with("ALLOT_SERVER="+server.URL+"/", "ALLOT_CLUSTER="+cluster)
	s.shell = s.as(db.FirstAdmin, false)
	return s
}

// newLab has the cluster "lab" of twoNodes, with labPlan as revision 1.
func newLab(t *testing.T) site {
	t.Helper()
	s := newSite(t, "lab")
	s.write("nodes.json", twoNodes)
	inventory, err := readNodes(filepath.Join(s.dir, "nodes.json"), kueue.Kind)
	require.NoError(t, err)
	require.NoError(t, s.store.CreateCluster(t.Context(), "lab", domain.Origin{Kind: domain.SourceFile, Inventory: inventory}))
	s.reading(labPlan).ok("apply -f - --create-users")
	return s
}

func newDemo(t *testing.T) site {
	t.Helper()
	s := newSite(t, demo.Cluster)
	_, err := demo.Load(t.Context(), s.store, s.key)
	require.NoError(t, err)
	return s
}

// as has a new token of the user's, as it comes from a file.
func (s site) as(name string, readOnly bool) shell {
	s.t.Helper()
	user, err := s.store.User(s.t.Context(), name)
	require.NoError(s.t, err)
	order := account.NewToken{Name: map[bool]string{false: "writer", true: "reader"}[readOnly], ReadOnly: readOnly, Days: 1}
	_, token, err := s.store.CreateToken(s.t.Context(), user, order, time.Now())
	require.NoError(s.t, err)
	return s.with("ALLOT_TOKEN=" + token + "\n")
}
