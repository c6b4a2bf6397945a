package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/allot-project/allot/e2e/process"
)

const (
	volcanoNamespace = "volcano-system"
	// volcanoAdmissions are the webhooks that the release installs.
	volcanoAdmissions = "/jobs/mutate,/jobs/validate,/podgroups/validate,/queues/mutate,/queues/validate,/hypernodes/validate,/cronjobs/validate"
	// volcanoPeriod is shorter than the release's second, for which each step of a test would wait.
	volcanoPeriod = 300 * time.Millisecond
)

// Volcano is Volcano's admission webhook, controllers and scheduler, each under the service account of its release.
type Volcano struct {
	cp *ControlPlane
	// dir has the programs.
	dir       string
	processes []*process.Process
	port      int
}

// StartVolcano installs Volcano and runs it with a scheduler configuration.
// The first call on a machine builds Volcano, which takes minutes.
func (cp *ControlPlane) StartVolcano(ctx context.Context, configuration string) (*Volcano, error) {
	dir, source, err := fetchVolcano(ctx)
	if err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	v := &Volcano{cp: cp, dir: dir, port: ports[0]}
	if err := errors.Join(v.install(ctx, source), v.configure(ctx, configuration)); err != nil {
		return nil, fmt.Errorf("installing Volcano: %w", err)
	}
	return v, v.Start(ctx)
}

func (v *Volcano) webhookURL() string { return "https://" + process.Loopback(v.port) }

func (v *Volcano) install(ctx context.Context, source string) error {
	release, err := os.ReadFile(filepath.Join(source, "installer", "volcano-development.yaml"))
	if err != nil {
		return err
	}
	return v.cp.installRelease(ctx, string(release), volcanoNamespace, func(webhooks *unstructured.Unstructured) {
		v.cp.redirectWebhooks(webhooks, v.webhookURL())
	})
}

// configure also stands in for the kubelet, which mounts the ConfigMap.
func (v *Volcano) configure(ctx context.Context, configuration string) error {
	configMaps := v.cp.Client.CoreV1().ConfigMaps(volcanoNamespace)
	configMap, err := configMaps.Get(ctx, "volcano-scheduler-configmap", metav1.GetOptions{})
	if err != nil {
		return err
	}
	configMap.Data["volcano-scheduler.conf"] = configuration
	_, err = configMaps.Update(ctx, configMap, metav1.UpdateOptions{})
	return errors.Join(err, writeFile(v.configurationPath(), []byte(configuration)))
}

// configurationPath is in a directory of its own, since the scheduler reads it again whenever a file beside it changes.
func (v *Volcano) configurationPath() string { return v.cp.path("volcano/scheduler.conf") }

// Start runs the three programs, also after Stop.
func (v *Volcano) Start(ctx context.Context) error {
	client, err := rest.HTTPClientFor(v.cp.anonymous())
	if err != nil {
		return err
	}
	webhooks, err := v.run(ctx, volcanoWebhooks, "volcano-admission",
		"--enabled-admission", volcanoAdmissions, "--webhook-url", v.webhookURL(), "--listen-address=127.0.0.1", fmt.Sprint("--port=", v.port),
		"--ca-cert-file", v.cp.path(authorityFile), "--tls-cert-file", v.cp.path(serverCertFile), "--tls-private-key-file", v.cp.path(serverKeyFile))
	if err != nil {
		return err
	}
	if err := webhooks.WaitReady(ctx, client, v.webhookURL()+"/queues/validate"); err != nil {
		return err
	}
	if _, err := v.run(ctx, volcanoControllers, "volcano-controllers", "--leader-elect=false"); err != nil {
		return err
	}
	scheduler, err := v.run(ctx, volcanoScheduler, "volcano-scheduler", "--leader-elect=false", "--cache-dumper=false",
		"--scheduler-conf", v.configurationPath(), fmt.Sprint("--schedule-period=", volcanoPeriod))
	if err != nil {
		return err
	}
	// The scheduler creates this Queue, through the webhook, and the controllers open it.
	for _, condition := range []string{"create", "jsonpath={.status.state}=Open"} {
		if _, err := v.cp.Kubectl(ctx, nil, "wait", "queue/default", "--for", condition, "--timeout=3m"); err != nil {
			return fmt.Errorf("%w\n%s", err, scheduler.LogTail())
		}
	}
	return nil
}

// Stop kills the three programs.
func (v *Volcano) Stop() {
	for _, p := range v.processes {
		p.Kill()
	}
	v.processes = nil
}

func (v *Volcano) run(ctx context.Context, program, account string, flags ...string) (*process.Process, error) {
	config, err := v.cp.ServiceAccount(ctx, volcanoNamespace, account)
	if err != nil {
		return nil, err
	}
	path := v.cp.path(account + ".kubeconfig")
	kubeconfig, err := Kubeconfig(config)
	if err := errors.Join(err, writeFile(path, kubeconfig)); err != nil {
		return nil, err
	}
	p, err := v.cp.Run(filepath.Join(v.dir, program), append(flags, "--kubeconfig", path, "--kube-api-qps=1000", "--kube-api-burst=2000")...)
	if err == nil {
		v.processes = append(v.processes, p)
	}
	return p, err
}
