package kueue

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"text/template"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube"
)

// sampleKind is a kind of workload that has a sample.
type sampleKind struct {
	APIVersion, Kind string
	// template is its name in samples.tmpl.
	template string
	// operator is the component that serves it, if Kubernetes itself does not.
	operator string
	// Kubeflow's jobs differ in the field that holds their replicas, the role that can run alone, and the container's name.
	Field, Role, Container string
}

var sampleKinds = []sampleKind{
	{APIVersion: "batch/v1", Kind: "Job", template: "Job"},
	{APIVersion: "batch/v1", Kind: "CronJob", template: "CronJob"},
	{APIVersion: "v1", Kind: "Pod", template: "Pod"},
	{APIVersion: "apps/v1", Kind: "Deployment", template: "server"},
	{APIVersion: "apps/v1", Kind: "StatefulSet", template: "server"},
	{APIVersion: "jobset.x-k8s.io/v1alpha2", Kind: "JobSet", template: "JobSet", operator: kube.JobSet},
	{APIVersion: "trainer.kubeflow.org/v1alpha1", Kind: "TrainJob", template: "TrainJob", operator: kube.Trainer},
	{APIVersion: "ray.io/v1", Kind: "RayJob", template: "RayJob", operator: kube.KubeRay},
	{APIVersion: "ray.io/v1", Kind: "RayCluster", template: "RayCluster", operator: kube.KubeRay},
	{"kubeflow.org/v1", "PyTorchJob", "replicas", kube.TrainingOperator, "pytorchReplicaSpecs", "Master", "pytorch"},
	{"kubeflow.org/v1", "TFJob", "replicas", kube.TrainingOperator, "tfReplicaSpecs", "Worker", "tensorflow"},
	{"kubeflow.org/v1", "JAXJob", "replicas", kube.TrainingOperator, "jaxReplicaSpecs", "Worker", "jax"},
	{"kubeflow.org/v1", "XGBoostJob", "replicas", kube.TrainingOperator, "xgbReplicaSpecs", "Master", "xgboost"},
	{"kubeflow.org/v1", "PaddleJob", "replicas", kube.TrainingOperator, "paddleReplicaSpecs", "Worker", "paddle"},
	{"kubeflow.org/v2beta1", "MPIJob", "replicas", kube.MPIOperator, "mpiReplicaSpecs", "Launcher", "launcher"},
}

func (k sampleKind) isServed(inventory domain.Inventory) bool {
	return k.operator == "" || slices.Contains(inventory.Found(domain.TrainingOperator), k.operator)
}

// isForMembers reports whether members may create the kind in their own namespace.
func (k sampleKind) isForMembers() bool {
	return slices.ContainsFunc(memberRules(), func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Verbs, "create") && slices.Contains(rule.Resources, strings.ToLower(k.Kind)+"s")
	})
}

// memory is what a pod of the kind needs in order to start.
func (k sampleKind) memory() domain.Amount {
	if k.operator == kube.KubeRay {
		return 4 * domain.GiB
	}
	return domain.GiB
}

//go:embed samples.tmpl
var samplesText string

var sampleTemplates = parseSamples()

func parseSamples() *template.Template {
	templates := template.New("samples")
	return template.Must(templates.Funcs(template.FuncMap{
		"quote":        strconv.Quote,
		"runTimeLabel": func() string { return RunTimeLabel },
		"modeLabel":    func() string { return ModeLabel },
		// nest is the action "template" with its lines indented.
		"nest": func(spaces int, name string, data any) (string, error) {
			var text strings.Builder
			err := templates.ExecuteTemplate(&text, name, data)
			return strings.ReplaceAll(text.String(), "\n", "\n"+strings.Repeat(" ", spaces)), err
		},
	}).Parse(samplesText))
}
