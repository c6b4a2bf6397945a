package controlplane

import (
	"context"
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/allot-project/allot/e2e/process"
)

// operatorAddresses is where one run of an operator listens, and finds its certificate.
type operatorAddresses struct {
	Health, CertDir string
	WebhookPort     int
}

func (a operatorAddresses) fill(text string) (string, error) {
	var filled strings.Builder
	err := template.Must(template.New("").Parse(text)).Execute(&filled, a)
	return filled.String(), err
}

// StartOperators installs each operator's kinds, rights and webhooks, and runs it under its own
// service account. The first call on a machine builds them, which takes minutes. Call it before StartKueue.
func (cp *ControlPlane) StartOperators(ctx context.Context, operators ...Operator) error {
	commands, readyURLs := make([]*exec.Cmd, len(operators)), make([]string, len(operators))
	var installing errgroup.Group
	for i, o := range operators {
		installing.Go(func() (err error) {
			if commands[i], readyURLs[i], err = cp.prepareOperator(ctx, o); err != nil {
				return fmt.Errorf("installing %s: %w", o.name(), err)
			}
			return nil
		})
	}
	if err := installing.Wait(); err != nil {
		return err
	}
	var starting errgroup.Group
	for i, cmd := range commands {
		p, err := cp.runCommand(cmd)
		if err != nil {
			return err
		}
		starting.Go(func() error { return p.WaitReady(ctx, http.DefaultClient, readyURLs[i]) })
	}
	return starting.Wait()
}

// InstallTorchRuntime adds Trainer's runtime "torch-distributed", once Trainer runs.
func (cp *ControlPlane) InstallTorchRuntime(ctx context.Context) error {
	_, source, err := Trainer.fetch(ctx)
	if err == nil {
		_, err = cp.Kubectl(ctx, nil, "create", "--validate=false", "--filename", filepath.Join(source, "manifests/base/runtimes/torch_distributed.yaml"))
	}
	return err
}

// prepareOperator installs one, and returns the command that runs it.
func (cp *ControlPlane) prepareOperator(ctx context.Context, o Operator) (cmd *exec.Cmd, readyURL string, err error) {
	binary, source, err := o.fetch(ctx)
	if err != nil {
		return nil, "", err
	}
	ports, err := process.FreePorts(2)
	if err != nil {
		return nil, "", err
	}
	dir := cp.path(o.name())
	// An operator looks for its certificate at this place under TMPDIR.
	at := operatorAddresses{Health: process.Loopback(ports[0]), WebhookPort: ports[1], CertDir: filepath.Join(dir, "k8s-webhook-server", "serving-certs")}
	if err := cp.provideOperatorCertificate(o, at.CertDir); err != nil {
		return nil, "", err
	}
	if err := cp.installOperator(ctx, o, source, dir, "https://"+process.Loopback(at.WebhookPort)); err != nil {
		return nil, "", err
	}
	flags, err := cp.operatorFlags(ctx, o, dir, at)
	if err != nil {
		return nil, "", err
	}
	cmd = exec.Command(binary, flags...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	return cmd, "http://" + at.Health + "/readyz", nil
}

func (cp *ControlPlane) provideOperatorCertificate(o Operator, dir string) error {
	server, err := cp.authority.issue(pkix.Name{CommonName: o.name()})
	if err != nil {
		return err
	}
	err = errors.Join(writeFile(filepath.Join(dir, "tls.crt"), server.cert), writeFile(filepath.Join(dir, "tls.key"), server.key))
	if _, missing := os.Stat(o.awaits); o.awaits != "" && missing != nil {
		err = errors.Join(err, writeFile(o.awaits, nil))
	}
	return err
}

// operatorFlags also writes the files that the flags name.
func (cp *ControlPlane) operatorFlags(ctx context.Context, o Operator, dir string, at operatorAddresses) ([]string, error) {
	account, err := cp.ServiceAccount(ctx, o.namespace, o.account)
	if err != nil {
		return nil, err
	}
	kubeconfig, kubeconfigErr := Kubeconfig(account)
	flags, flagsErr := at.fill(o.flags)
	config, configErr := at.fill(o.config)
	if err := errors.Join(kubeconfigErr, flagsErr, configErr); err != nil {
		return nil, err
	}
	args := strings.Fields(flags)
	for flag, content := range map[string][]byte{"kubeconfig": kubeconfig, "config": []byte(config)} {
		if path := filepath.Join(dir, flag); len(content) > 0 {
			args, err = append(args, "--"+flag, path), errors.Join(err, writeFile(path, content))
		}
	}
	return args, err
}

// installOperator installs the release, with every webhook pointed at url.
func (cp *ControlPlane) installOperator(ctx context.Context, o Operator, source, dir, url string) error {
	release, err := cp.renderOperator(ctx, o, source, dir)
	if err != nil {
		return err
	}
	return cp.installRelease(ctx, release, o.namespace, func(webhooks *unstructured.Unstructured) {
		webhooks.SetName(webhooks.GetName() + "-loopback") // or the operator might put its own authority into it
		cp.redirectWebhooks(webhooks, url)
	})
}

// installRelease creates the objects in a release's manifests, but for those that run or reach its programs.
func (cp *ControlPlane) installRelease(ctx context.Context, release, namespace string, editWebhooks func(*unstructured.Unstructured)) error {
	var objects []byte
	var kinds []string
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(release)); ; {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		switch object.GetKind() {
		case "", "Deployment", "Job", "Namespace", "Service":
			continue
		case "CustomResourceDefinition":
			kinds = append(kinds, object.GetName())
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			editWebhooks(&object)
		}
		encoded, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		objects = append(objects, encoded...)
	}
	if err := cp.ensureNamespace(ctx, namespace); err != nil {
		return err
	}
	if _, err := cp.Kubectl(ctx, objects, "create", "--validate=false", "--filename", "-"); err != nil {
		return err
	}
	return cp.awaitServed(ctx, kinds)
}

// awaitServed waits for kinds such as "rayjobs.ray.io". Some definitions have megabytes, so it asks discovery and does not read them.
func (cp *ControlPlane) awaitServed(ctx context.Context, kinds []string) error {
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 5*time.Minute, true, func(context.Context) (bool, error) {
		_, lists, err := cp.Client.Discovery().ServerGroupsAndResources()
		missing := sets.New(kinds...)
		for _, list := range lists {
			for _, resource := range list.APIResources {
				missing.Delete(resource.Name + "." + path.Dir(list.GroupVersion))
			}
		}
		return err == nil && missing.Len() == 0, nil
	})
}

// renderOperator returns the release's manifests, for the operator's namespace.
func (cp *ControlPlane) renderOperator(ctx context.Context, o Operator, source, dir string) (string, error) {
	relative, err := filepath.Rel(dir, source) // kustomize takes no absolute path
	if err != nil {
		return "", err
	}
	var resources []string
	for _, manifests := range o.manifests {
		resources = append(resources, filepath.Join(relative, manifests))
	}
	kustomization, err := json.Marshal(map[string]any{"namespace": o.namespace, "resources": resources})
	if err := errors.Join(err, writeFile(filepath.Join(dir, "kustomization.yaml"), kustomization)); err != nil {
		return "", err
	}
	output := filepath.Join(dir, "release.yaml") // apart from kustomize's warnings
	if _, err := cp.Kubectl(ctx, nil, "kustomize", dir, "--output", output); err != nil {
		return "", err
	}
	release, err := os.ReadFile(output)
	return string(release), err
}

func (cp *ControlPlane) redirectWebhooks(configuration *unstructured.Unstructured, url string) {
	webhooks, _ := configuration.Object["webhooks"].([]any)
	for _, item := range webhooks {
		if webhook, ok := item.(map[string]any); ok {
			path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
			webhook["clientConfig"] = cp.webhookAt(url + path)
		}
	}
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
