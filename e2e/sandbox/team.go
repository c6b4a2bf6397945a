package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/allot-project/allot/e2e/controlplane"
	"github.com/allot-project/allot/e2e/kubedriver"
)

const teamNamespace = "team-nlp"

// teamManifest is a namespace that a team has set up without Allot.
const teamManifest = `
apiVersion: v1
kind: Namespace
metadata: {name: team-nlp}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: pipelines, namespace: team-nlp}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: team, namespace: team-nlp}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
- {kind: User, name: eva}
- {kind: Group, name: nlp-researchers}
- {kind: ServiceAccount, name: pipelines, namespace: team-nlp}
`

// serversManifest is a notebook and a model server. Neither names a queue.
const serversManifest = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: jupyter-notebook, namespace: team-nlp}
spec:
  selector: {matchLabels: {app: jupyter}}
  template:
    metadata: {labels: {app: jupyter}}
    spec:
      containers: [{name: main, image: jupyter, resources: {limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: model-server, namespace: team-nlp}
spec:
  replicas: 2
  selector: {matchLabels: {app: model-server}}
  template:
    metadata: {labels: {app: model-server}}
    spec:
      containers: [{name: main, image: vllm, resources: {limits: {cpu: 4, memory: 32Gi, nvidia.com/gpu: 1}}}]
`

// outsiderManifest is a team that no queue charges yet, for the visitor to bring under quota.
const outsiderManifest = `
apiVersion: v1
kind: Namespace
metadata: {name: robotics}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: simulator, namespace: robotics}
spec:
  selector: {matchLabels: {app: simulator}}
  template:
    metadata: {labels: {app: simulator}}
    spec:
      nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}
      containers: [{name: main, image: simulator, resources: {limits: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}}]
`

var pipelineSteps = []kubedriver.Step{{Name: "prepare", Seconds: "10"}, {Name: "tune", Seconds: "40", GPUs: 2}, {Name: "evaluate", Seconds: "15", GPUs: 1}}

func addTeams(ctx context.Context, cp *controlplane.ControlPlane) error {
	if _, err := cp.Kubectl(ctx, []byte(teamManifest+"---"+outsiderManifest), "create", "--validate=false", "--filename", "-"); err != nil {
		return err
	}
	return kubedriver.InstallWorkflows(ctx, cp)
}

// startServers waits for the binding, so that the servers are charged from their start.
func startServers(ctx context.Context, cp *controlplane.ControlPlane) error {
	for _, condition := range []string{"create", "condition=Active"} {
		if _, err := cp.Kubectl(ctx, nil, "wait", "localqueue/default", "--namespace", teamNamespace, "--for", condition, "--timeout", "3m"); err != nil {
			return err
		}
	}
	_, err := cp.Kubectl(ctx, []byte(serversManifest), "create", "--validate=false", "--as", "eva", "--filename", "-")
	return err
}

// runPipelines plays a workflow engine, which runs one pipeline after another until ctx ends.
func runPipelines(ctx context.Context, cp *controlplane.ControlPlane) error {
	account, err := cp.ServiceAccount(ctx, teamNamespace, "pipelines")
	if err != nil {
		return err
	}
	engine, err := dynamic.NewForConfig(account)
	if err != nil {
		return err
	}
	return every(ctx, 5*time.Second, func() error {
		// The admin is free to drain the queue, or to delete a pipeline.
		if err := runPipeline(ctx, engine); !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

func runPipeline(ctx context.Context, engine dynamic.Interface) error {
	workflow, err := kubedriver.CreateWorkflow(ctx, engine, teamNamespace, "fine-tune-")
	if err != nil {
		return err
	}
	for _, step := range pipelineSteps {
		if err = runStep(ctx, engine, workflow, step); err != nil {
			break
		}
	}
	return errors.Join(err, kubedriver.ResourceOf(engine, workflow).Delete(ctx, workflow.GetName(), metav1.DeleteOptions{}))
}

func runStep(ctx context.Context, engine dynamic.Interface, workflow *unstructured.Unstructured, step kubedriver.Step) error {
	pod, err := kubedriver.StartStep(ctx, engine, workflow, step)
	if err != nil {
		return fmt.Errorf("step %s: %w", step.Name, err)
	}
	return wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) {
		latest, err := kubedriver.ResourceOf(engine, pod).Get(ctx, pod.GetName(), metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		phase, _, err := unstructured.NestedString(latest.Object, "status", "phase")
		return phase == "Succeeded" || phase == "Failed", err
	})
}
