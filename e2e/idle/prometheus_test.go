package idle

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/allot-project/allot/e2e/process"
)

const prometheusUser, prometheusPassword = "allot", "pr0m-pass"

// exporter is a target of Prometheus.
type exporter struct {
	// labels are those that the scrape adds, and honor is its honor_labels.
	labels string
	honor  bool
	// metrics returns "" while the exporter is down.
	metrics func() string
}

// serviceMonitor has the labels that the Prometheus operator gives an exporter's own pod.
const serviceMonitor = "namespace: gpu-operator, pod: exporter-x7k2p, container: exporter, service: exporter, endpoint: metrics"

// prometheus is a real one, behind TLS and a password.
type prometheus struct {
	*process.Process
	url, ca, dir string
	client       *http.Client
}

func startPrometheus(t *testing.T, exporters ...exporter) *prometheus {
	t.Helper()
	config := "global: {scrape_interval: 1s}\nscrape_configs:\n"
	for i, e := range exporters {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; version=0.0.4")
			metrics := e.metrics()
			if metrics == "" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			_, _ = io.WriteString(w, metrics)
		}))
		t.Cleanup(server.Close)
		config += fmt.Sprintf("- {job_name: e%d, honor_labels: %t, static_configs: [{targets: [%q], labels: {%s}}]}\n", i, e.honor, server.Listener.Addr(), e.labels)
	}

	// Prometheus borrows httptest's certificate for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte(prometheusPassword), bcrypt.MinCost)
	require.NoError(t, err)
	ports, err := process.FreePorts(1)
	require.NoError(t, err)
	p := &prometheus{
		url: "https://" + process.Loopback(ports[0]), dir: t.TempDir(), client: lender.Client(),
		ca: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
	}
	for name, content := range map[string]string{
		"prometheus.yml": config, "tls.crt": p.ca, "tls.key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		"web.yml": fmt.Sprintf("tls_server_config: {cert_file: tls.crt, key_file: tls.key}\nbasic_auth_users: {%s: %q}\n", prometheusUser, hash),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
	}
	p.start(t)
	return p
}

func (p *prometheus) start(t *testing.T) {
	t.Helper()
	address := strings.TrimPrefix(p.url, "https://")
	cmd := exec.Command("prometheus", "--config.file=prometheus.yml", "--web.config.file=web.yml", "--storage.tsdb.path=data", "--web.listen-address="+address)
	cmd.Dir = p.dir
	started, err := process.Start(cmd, p.dir)
	require.NoError(t, err, "Debian's package prometheus has it")
	t.Cleanup(started.Kill)
	p.Process = started
	require.NoError(t, p.WaitReady(t.Context(), p.client, "https://"+prometheusUser+":"+prometheusPassword+"@"+address+"/-/ready"))
}

// dcgm is a line of dcgm-exporter. more has the labels of a MIG slice, of the host and of the holder.
func dcgm(field string, gpu int, value float64, more string) string {
	return fmt.Sprintf(`DCGM_FI_%s{gpu="%d",UUID="GPU-604ac76c-d9cf-fef3-62e9-d92044ab6e5%[2]d",pci_bus_id="00000000:1%[2]d:00.0",device="nvidia%[2]d",`+
		`modelName="NVIDIA A100-SXM4-80GB",DCGM_FI_DRIVER_VERSION="550.90.07",%s} %g`+"\n", field, gpu, more, value)
}

func podLabels(namespace, pod string) string {
	return fmt.Sprintf(`container="main",namespace=%q,pod=%q`, namespace, pod)
}

// amd is a line of device-metrics-exporter, which has each of its mandatory labels even where that is empty.
func amd(name, host string, gpu int, partitions, pod, job string, value float64, more string) string {
	namespace := ""
	if pod != "" {
		namespace = "ns"
	}
	partition := map[bool]int{true: gpu}[partitions == "cpx"]
	return fmt.Sprintf(`%s{card_model="102-G30211-00",container="",deployment_mode="baremetal",gpu_compute_partition_type=%q,gpu_id="%d",`+
		`gpu_memory_partition_type="nps1",gpu_partition_id="%d",hostname=%q,job_id=%q,job_partition="",job_user="",namespace=%q,pod=%q,serial_number="692251001124"%s} %g`+"\n",
		name, partitions, gpu, partition, host, job, namespace, pod, more, value)
}
