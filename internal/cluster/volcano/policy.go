package volcano

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// policyObjects returns the admission policy, which sees every namespace: Volcano lets
// any of them use any Queue. It reads the rules of a member's own from its annotations.
func policyObjects(state *domain.State, owner string) []*owned.Object {
	// Beside Volcano's own kinds, these are all from which it or Kubernetes makes a job on someone's behalf.
	writes := []admissionv1.OperationType{admissionv1.Create, admissionv1.Update}
	rules := []admissionv1.NamedRuleWithOperations{
		owned.MatchRule(jobGroup, []string{"jobs", "cronjobs"}, writes...),
		owned.MatchRule(schedulingAPI.Group, []string{"podgroups"}, writes...),
		owned.MatchRule(flowGroup, []string{"jobtemplates", "jobflows"}, writes...),
		owned.MatchRule("", []string{"pods", "replicationcontrollers"}, writes...),
		owned.MatchRule("apps", []string{"daemonsets", "deployments", "replicasets", "statefulsets"}, writes...),
		owned.MatchRule("batch", []string{"jobs", "cronjobs"}, writes...),
	}
	const (
		isNew = "request.operation == 'CREATE'"
		isJob = "request.kind.group == '" + jobGroup + "' && request.kind.kind == 'Job'"
	)
	// What an object named before stays allowed, so that it can still be scaled or deleted.
	named := fmt.Sprintf("%s.filter(name, name.matches('^allot-(queue|tenant)-') && (oldObject == null || !(name in %s)))", queuesNamedBy("object"), queuesNamedBy("oldObject"))
	objects := owned.Policy(membersName, admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{NamespaceSelector: &metav1.LabelSelector{}, ResourceRules: rules},
		MatchConditions: []admissionv1.MatchCondition{{
			Name:       "concerns-allot",
			Expression: fmt.Sprintf("%s && (%s || request.namespace.startsWith('%s')) || size(%s) > 0", isNew, isJob, owned.NamespacePrefix, named),
		}},
		Variables: []admissionv1.Variable{
			{Name: "named", Expression: named},
			{Name: "ofMember", Expression: fmt.Sprintf("has(namespaceObject.metadata.labels) && '%s' in namespaceObject.metadata.labels && namespaceObject.metadata.labels['%[1]s'] == '%s'", owned.OwnerLabel, owner)},
			{Name: "user", Expression: owned.NamespaceAnnotation(owned.UserAnnotation)},
			{Name: "openQueues", Expression: owned.NamespaceAnnotation(OpenQueuesAnnotation) + ".split(',').filter(name, name != '')"},
			{Name: "kind", Expression: "request.kind.kind"},
			{Name: "isJob", Expression: isJob},
			{Name: "it", Expression: "dyn(object)"},
			// A Job that restarts gets a new PodGroup, also while its queue drains.
			{Name: "submitted", Expression: "variables.isJob || variables.kind == 'PodGroup' &&" +
				" !variables.it.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('" + jobGroup + "/'))"},
			// A Job's own metadata and its tasks' templates both pass into its pods.
			{Name: "parts", Expression: "!(variables.isJob || variables.kind in ['Pod', 'PodGroup']) || !variables.ofMember && size(variables.named) == 0 ? [] :" +
				" [variables.it] + variables.it.spec.?tasks.orValue([]).filter(task, has(task.template) && has(task.template.spec)).map(task, task.template)"},
			{Name: "byController", Expression: "request.userInfo.username.matches('" + controllers + "')"},
		},
		Validations: slices.Concat([]admissionv1.Validation{memberValidation}, bindingValidations(state), podValidations, runTimeValidations(state.Plan), topologyValidations(state.Plan)),
	})
	objects[0].Annotations = map[string]string{owned.BoundAnnotation: strings.Join(domain.SortedNames(state.Plan.Bindings()), " ")}
	return objects
}

// queuesNamedBy is an expression for each place in which an object of any kind can name a Queue.
func queuesNamedBy(object string) string {
	const annotation = ".?metadata.?annotations[?'" + podQueueAnnotation + "']"
	var places []string
	for _, path := range []string{
		".?spec.?queue", ".?spec.?jobTemplate.?spec.?queue",
		annotation, ".?spec.?template" + annotation, ".?spec.?jobTemplate.?spec.?template" + annotation,
	} {
		places = append(places, fmt.Sprintf("string(dyn(%s)%s.orValue(''))", object, path))
	}
	return fmt.Sprintf("([%s] + dyn(%s).?spec.?flows.orValue([]).map(flow, string(flow.?patch.?jobSpec.?queue.orValue(''))))", strings.Join(places, ", "), object)
}

var memberValidation = admissionv1.Validation{
	Expression: "!variables.ofMember || !variables.submitted || variables.it.spec.?queue.orValue('') in variables.openQueues",
	MessageExpression: "'spec.queue must name a queue that ' + variables.user + ' is a member of and that is not draining: '" +
		" + (size(variables.openQueues) > 0 ? variables.openQueues.join(', ') : 'there is none')",
}

// podValidations keep work in Allot's Queues within what those count, and can take back.
var podValidations = []admissionv1.Validation{
	{
		Expression: "variables.parts.all(part, part.spec.?schedulerName.orValue('') in ['', '" + schedulerName + "'] && part.spec.?nodeName.orValue('') == '')",
		Message:    "only Volcano may place pods here: set schedulerName to " + schedulerName + ", and no nodeName",
	},
	{
		Expression: "variables.parts.all(part, !part.spec.?priorityClassName.orValue('').startsWith('system-') &&" +
			" part.?metadata.?annotations[?'" + preemptableKey + "'].orValue('true') == 'true' &&" +
			" part.?metadata.?labels[?'" + preemptableKey + "'].orValue('true') == 'true')",
		Message: "Volcano must be able to take back what a job borrows: remove " + preemptableKey + ", and any system priority class",
	},
	{
		// Such a container would get whole cards, which the quota does not count.
		Expression: "variables.parts.all(part, (part.spec.?containers.orValue([]) + part.spec.?initContainers.orValue([])).all(container," +
			" string(container.?resources.?limits[?'" + vgpuCards + "'].orValue('0')) == '0' ||" +
			" string(container.?resources.?limits[?'" + vgpuMemory + "'].orValue('0')) != '0'))",
		Message: "a container with " + vgpuCards + " must also set the limit " + vgpuMemory,
	},
}
