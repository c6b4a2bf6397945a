// Package hadoop runs a real ResourceManager and NodeManagers from Hadoop's own jars, in one JVM on loopback.
package hadoop

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/allot-project/allot/e2e/process"
)

// Admin is the user who may change the scheduler's configuration and kill any application.
const Admin = "yarn"

// callTimeout only ends a call that would otherwise hang.
const callTimeout = 3 * time.Minute

// ErrRefused is wrapped, with Hadoop's own message, if it does not take an application or a configuration.
var ErrRefused = errors.New("the ResourceManager refused")

// Options say how a cluster differs from one with ACLs, node labels and preemption on.
type Options struct {
	// Scheduler is capacity-scheduler.xml. Without it there is the queue "default".
	Scheduler []byte
	// Mutable turns the scheduler-conf API on. Scheduler is then only what the store starts with.
	// Such a cluster also keeps its applications through a restart.
	Mutable bool
	// Failover runs a pair of ResourceManagers, whose stores are in ZooKeeper.
	Failover bool
	// TLS and Kerberos secure the web services. [Cluster.Get] does not work with them.
	TLS, Kerberos bool
	// Site is added to yarn-site.xml, and Core to core-site.xml.
	Site, Core Properties
	// Resources are resource types beside memory, vCores, GPU and FPGA.
	Resources []string
}

// Cluster is a running YARN cluster.
type Cluster struct {
	// URL is the address of the ResourceManager's web services.
	URL string
	// SecondURL is that of the other one of a pair, which stands by at first.
	SecondURL string

	dir     string
	control string
	jvm     *process.Process

	mu sync.Mutex
	// hosts are the names of the nodes. Each has a loopback address of its own, by its place here.
	hosts []string
}

// New starts a cluster without nodes, and stops it when the test ends. HADOOP_LOG_LEVEL=INFO makes its log say more.
func New(t testing.TB, options Options) *Cluster {
	t.Helper()
	ports, err := process.FreePorts(1)
	require.NoError(t, err)
	c := &Cluster{dir: t.TempDir(), control: "http://" + process.Loopback(ports[0])}
	require.NoError(t, c.startJVM(t.Context(), ports[0]))
	t.Cleanup(func() {
		c.jvm.Kill() // the containers follow it
		if t.Failed() {
			t.Logf("The end of Hadoop's log:\n%s", c.jvm.LogTail())
		}
	})
	require.NoError(t, c.jvm.WaitReady(t.Context(), http.DefaultClient, c.control+"/ready"))
	require.NoError(t, c.configure(t.Context(), options))
	require.NoError(t, c.StartManager(t.Context()))
	return c
}

// configure writes the daemons' files, and starts the servers that they name.
func (c *Cluster) configure(ctx context.Context, options Options) error {
	core, site := coreSite(), yarnSite()
	core["hadoop.tmp.dir"] = c.path("tmp")
	core["hadoop.http.authentication.signature.secret.file"] = c.path("conf/secret")
	site["yarn.node-labels.fs-store.root-dir"] = "file://" + c.path("labels")
	err := errors.Join(c.placeManagers(site, options), c.setUpStores(ctx, site, options))
	if options.TLS {
		err = errors.Join(err, c.setUpTLS(ctx, site))
	}
	if options.Kerberos {
		err = errors.Join(err, c.setUpKerberos(ctx, core, site))
	}
	maps.Copy(core, options.Core)
	maps.Copy(site, options.Site)
	if options.Scheduler == nil {
		options.Scheduler = freshScheduler.XML()
	}
	return errors.Join(
		err,
		c.writeConf("secret", []byte(rand.Text())),
		c.writeConf("core-site.xml", core.XML()),
		c.writeConf("yarn-site.xml", site.XML()),
		c.writeConf("resource-types.xml", resourceTypes(options.Resources).XML()),
		c.writeConf(schedulerFile, options.Scheduler),
	)
}

func (c *Cluster) startJVM(ctx context.Context, port int) error {
	classPath, err := Build(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(c.path("conf"), 0o700), c.writeHosts(), c.writeConf("log4j.properties", []byte(logSettings))); err != nil {
		return err
	}
	cmd := exec.Command("java", slices.Concat(quickJVM, []string{
		"-Xms256m", "-Xmx2g", "--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
		"-Djava.io.tmpdir=" + c.dir, "-Djava.net.preferIPv4Stack=true", "-Dsun.net.httpserver.nodelay=true",
		"-Djdk.net.hosts.file=" + c.path("hosts"), "-Dhadoop.log.level=" + cmp.Or(os.Getenv("HADOOP_LOG_LEVEL"), "WARN"),
		"-classpath", c.path("conf") + string(os.PathListSeparator) + classPath, "Rig", strconv.Itoa(port), c.dir,
	})...)
	cmd.Dir = c.dir
	c.jvm, err = process.Start(cmd, c.dir)
	return err
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) writeConf(name string, text []byte) error {
	return os.WriteFile(filepath.Join(c.dir, "conf", name), text, 0o600)
}

// LogPath is the file that all daemons log to.
func (c *Cluster) LogPath() string { return c.path("java.log") }

// call gives the JVM an order, and reads its answer unless that is nil.
func (c *Cluster) call(ctx context.Context, path string, order, answer any) error {
	body, err := json.Marshal(order)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.control+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusConflict:
		return fmt.Errorf("%w: %s", ErrRefused, text)
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %s", path, text)
	case answer == nil:
		return nil
	}
	return json.Unmarshal(text, answer)
}
