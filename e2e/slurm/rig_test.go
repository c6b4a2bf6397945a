//go:build linux

package slurm

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/e2e/conformance"
	"github.com/allot-project/allot/e2e/process"
)

const (
	slurmName = "site" // ClusterName, which need not be the cluster's name in Allot
	// shardsPerCard is few enough that a limit in GiB is not also the number of shards.
	shardsPerCard = 8
	firstUID      = 61000
)

// users exist only for the programs that the tests start.
var users = []string{"a.b@example.com", "a-b@example.com", "stranger", "ann", "bob", "set", "where", "all"}

// rig is a Slurm cluster in one directory, on loopback ports and sockets of its own.
type rig struct {
	t   *testing.T
	dir string
	// conf is the path of slurm.conf, and settings are lines that it ends with.
	conf     string
	settings []string
	// ports are those of slurmctld, slurmdbd and the relay to it.
	ports      []int
	nodes      []conformance.Node
	controller *process.Process
	slurmds    []*process.Process
}

func newRig(t *testing.T) *rig {
	require.Zero(t, os.Getuid(), "slurmd runs jobs as other users, so these tests need root")
	dir, err := os.MkdirTemp("", "allot-slurm-") //nolint:usetesting // t.TempDir is too long for the sockets' paths
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	r := &rig{t: t, dir: dir, conf: filepath.Join(dir, "slurm.conf")}
	r.ports, err = process.FreePorts(2)
	require.NoError(t, err)

	r.ports = append(r.ports, relay(t, r.ports[1]))

	t.Setenv("SLURM_CONF", r.conf)
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	r.fakeNames()
	r.write("munge.key", 0o600, rand.Text()+rand.Text())
	munge := r.start("munged", "--foreground", "--force", "--socket="+r.path("munge.sock"), "--key-file="+r.path("munge.key"),
		"--pid-file="+r.path("munge.pid"), "--seed-file="+r.path("munge.seed"))
	t.Cleanup(munge.Stop)
	r.await(munge, "munge", "--no-input", "--socket="+r.path("munge.sock"))
	r.startAccounting()
	t.Cleanup(r.stopCluster)
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name string, mode os.FileMode, lines ...string) {
	require.NoError(r.t, os.WriteFile(r.path(name), []byte(strings.Join(lines, "\n")+"\n"), mode))
}

// fakeNames adds the users without touching the machine's own files. It also
// names the machine localhost, since Slurm listens either there or everywhere.
func (r *rig) fakeNames() {
	libraries, _ := filepath.Glob("/usr/lib/*/libnss_wrapper.so")
	require.NotEmpty(r.t, libraries, "Debian's libnss-wrapper is missing; .ci/run installs it")
	passwd, err := os.ReadFile("/etc/passwd")
	require.NoError(r.t, err)
	lines := []string{strings.TrimSpace(string(passwd))}
	for i, name := range users {
		lines = append(lines, fmt.Sprintf("%s:x:%d:65534::/:/bin/sh", name, firstUID+i))
	}
	r.write("passwd", 0o644, lines...)
	groups, err := os.ReadFile("/etc/group")
	require.NoError(r.t, err)
	r.write("group", 0o644, strings.TrimSpace(string(groups)), fmt.Sprintf("chemists:x:%d:ann", firstUID))
	r.write("hosts", 0o644, "127.0.0.1 localhost")
	for name, value := range map[string]string{
		"LD_PRELOAD": libraries[0], "NSS_WRAPPER_PASSWD": r.path("passwd"), "NSS_WRAPPER_GROUP": r.path("group"),
		"NSS_WRAPPER_HOSTS": r.path("hosts"), "NSS_WRAPPER_HOSTNAME": "localhost",
	} {
		r.t.Setenv(name, value)
	}
}

func (r *rig) start(program string, args ...string) *process.Process {
	cmd := exec.Command(program, args...)
	require.NoError(r.t, cmd.Err, ".ci/run installs Slurm and MariaDB from Debian")
	p, err := process.Start(cmd, r.dir)
	require.NoError(r.t, err)
	return p
}

// await runs a command until the daemon lets it succeed.
func (r *rig) await(daemon *process.Process, program string, args ...string) {
	require.EventuallyWithT(r.t, func(c *assert.CollectT) {
		_, err := run(r.t.Context(), "", program, args...)
		assert.NoError(c, err, daemon.LogTail())
	}, conformance.Timeout, 2*conformance.Tick)
}

func (r *rig) startAccounting() {
	socket := r.path("mariadb/socket")
	options := []string{"--no-defaults", "--datadir=" + r.path("mariadb"), "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"}
	r.must("mariadb-install-db", append(options, "--skip-name-resolve", "--skip-test-db")...)
	database := r.start("mariadbd", append(options, "--user=root", "--skip-networking", "--socket="+socket)...)
	r.t.Cleanup(database.Kill)
	r.await(database, "mariadb-admin", "--no-defaults", "--socket="+socket, "ping")

	r.t.Setenv("MYSQL_UNIX_PORT", socket)
	r.write("slurmdbd.conf", 0o600, "SlurmUser=root", "AuthInfo=socket="+r.path("munge.sock"), "PidFile="+r.path("slurmdbd.pid"),
		"DbdHost=localhost", fmt.Sprint("DbdPort=", r.ports[1]), "CommunicationParameters=NoInAddrAny",
		"StorageType=accounting_storage/mysql", "StorageHost=localhost", "StorageUser=root")
	r.configure()
	dbd := r.start("slurmdbd", "-D")
	r.t.Cleanup(dbd.Kill)
	r.await(dbd, "sacctmgr", "--immediate", "add", "cluster", slurmName)
}

// configure writes slurm.conf, with a partition for each value of the nodes' label and `main` for the rest.
func (r *rig) configure() {
	lines := []string{
		"ClusterName=" + slurmName, "SlurmUser=root", "SlurmctldHost=localhost(127.0.0.1)", fmt.Sprint("SlurmctldPort=", r.ports[0]),
		"CommunicationParameters=NoInAddrAny,NoCtldInAddrAny", "AuthInfo=socket=" + r.path("munge.sock"),
		"StateSaveLocation=" + r.path("state"), "SlurmctldPidFile=" + r.path("slurmctld.pid"),
		"SlurmdSpoolDir=" + r.path("spool-%n"), "SlurmdPidFile=" + r.path("%n.pid"), "SlurmdParameters=config_overrides",
		"ProctrackType=proctrack/pgid", "MpiDefault=none", "MailProg=/bin/true", "ReturnToService=2",
		"SelectType=select/cons_tres", "SelectTypeParameters=CR_CPU_Memory", "GresTypes=gpu,shard",
		"SchedulerType=sched/builtin", "SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0",
		"PriorityType=priority/multifactor", "PriorityWeightFairshare=1000", "PriorityWeightQOS=10000",
		"PreemptType=preempt/qos", "PreemptMode=REQUEUE",
		"AccountingStorageType=accounting_storage/slurmdbd", "AccountingStorageHost=localhost",
		fmt.Sprint("AccountingStoragePort=", r.ports[2]), "AccountingStoragePass=" + r.path("munge.sock"),
		"AccountingStorageEnforce=limits,qos", "AccountingStorageTRES=gres/gpu,gres/shard",
	}
	ports, err := process.FreePorts(len(r.nodes))
	require.NoError(r.t, err)
	var gres []string
	partitions := map[string][]string{}
	for i, node := range r.nodes {
		partition, features := "main", []string{"16gb"}
		for key, value := range node.Labels {
			partition, features = value, append(features, key+"="+value)
		}
		partitions[partition] = append(partitions[partition], node.Name)
		shared := node.Offers[domain.SharedGPU] / conformance.SharedCardMemory
		cards := node.Offers[domain.GPU] + shared
		offers := fmt.Sprint("gpu:t4:", cards)
		gres = append(gres, fmt.Sprintf("NodeName=%s Name=gpu Type=t4 File=%s[0-%d]", node.Name, r.path("card"), cards-1))
		if shared > 0 {
			offers += fmt.Sprint(",shard:", shared*shardsPerCard)
			gres = append(gres, fmt.Sprintf("NodeName=%s Name=shard Count=%d", node.Name, shared*shardsPerCard))
		}
		if n := node.Offers[slice]; n > 0 {
			offers += fmt.Sprint(",gpu:1g.10gb:", n)
			gres = append(gres, fmt.Sprintf("NodeName=%s Name=gpu Type=1g.10gb File=%s[%d-%d]", node.Name, r.path("card"), cards, cards+n-1))
		}
		for card := range cards + node.Offers[slice] {
			r.write(fmt.Sprint("card", card), 0o644)
		}
		lines = append(lines, fmt.Sprintf("NodeName=%s NodeHostname=%[1]s NodeAddr=127.0.0.1 Port=%d CPUs=%d RealMemory=%d Gres=%s Features=%s", node.Name, ports[i],
			node.Offers[domain.CPU]/domain.Core, node.Offers[domain.Memory]/domain.MiB, offers, strings.Join(features, ",")))
	}
	for _, name := range slices.Sorted(maps.Keys(partitions)) {
		lines = append(lines, fmt.Sprintf("PartitionName=%s Nodes=%s", name, strings.Join(partitions[name], ",")))
	}
	r.write("gres.conf", 0o644, gres...)
	r.write("slurm.conf", 0o644, append(lines, r.settings...)...)
}

// addNodes restarts the cluster with more nodes, as Slurm 22.05 requires, and returns once all are idle.
func (r *rig) addNodes(nodes ...conformance.Node) {
	r.stopCluster()
	r.nodes = append(r.nodes, nodes...)
	r.configure()
	r.controller = r.start("slurmctld", "-D", "-i")
	for _, node := range r.nodes {
		r.slurmds = append(r.slurmds, r.start("slurmd", "-D", "-N", node.Name))
	}
	require.EventuallyWithT(r.t, func(c *assert.CollectT) {
		states, err := run(r.t.Context(), "", "sinfo", "--noheader", "--format=%T")
		require.NoError(c, err, r.controller.LogTail())
		assert.Equal(c, "idle", states, r.slurmds[0].LogTail())
	}, conformance.Timeout, 2*conformance.Tick)
}

// stopCluster ends the jobs first, because their slurmstepd would outlive slurmd.
func (r *rig) stopCluster() {
	if r.controller == nil {
		return
	}
	if r.t.Failed() {
		r.t.Logf("The end of slurmctld's log:\n%s", r.controller.LogTail())
	}
	assert.EventuallyWithT(r.t, func(c *assert.CollectT) {
		jobs, err := run(context.Background(), "", "squeue", "--noheader", "--format=%A")
		if assert.NoError(c, err); !assert.Empty(c, jobs) {
			_, _ = run(context.Background(), "", "scancel", strings.Fields(jobs)...) // the next look tells
		}
	}, conformance.Timeout, 2*conformance.Tick)
	for _, slurmd := range r.slurmds {
		slurmd.Kill()
	}
	r.controller.Stop()
	r.controller, r.slurmds = nil, nil
}

// must runs a command as the operator.
func (r *rig) must(program string, args ...string) string {
	r.t.Helper()
	output, err := run(r.t.Context(), "", program, args...)
	require.NoError(r.t, err)
	return output
}

// run runs a command as one of the users, or as root if that is empty.
func run(ctx context.Context, user, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	if user != "" {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(firstUID + slices.Index(users, user)), Gid: 65534}}
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output)), err
}
