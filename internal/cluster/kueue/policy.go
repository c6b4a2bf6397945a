package kueue

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/allot-project/allot/domain"
	"github.com/allot-project/allot/internal/cluster/kube/owned"
)

// The admission policy lets a pod into a member's or a bound namespace in two ways only: behind
// Kueue's gate, or from the controller of a job that Kueue has admitted. The rest of its rules
// (policy_rules.go) keep anyone else from opening that gate, or from making a job look admitted.
//
// It knows Kueue and the controllers by what they may do in the whole cluster, as their names differ from site to site.

const (
	kueuePrefix   = "kueue.x-k8s.io/"
	admissionGate = kueuePrefix + "admission"
	// parentAnnotation is on the pod template of a Deployment or StatefulSet that Kueue has taken charge of.
	parentAnnotation = kueuePrefix + "pod-suspending-parent"
)

// policyObjects returns the admission policy and its binding.
func (m *mapping) policyObjects(bound map[string]access) []*owned.Object {
	bound, cut := fitAccess(bound)
	create, update, remove := admissionv1.Create, admissionv1.Update, admissionv1.Delete
	rules := []admissionv1.NamedRuleWithOperations{
		owned.MatchRule("", []string{"pods", "pods/resize", "pods/eviction"}, create, update, remove),
		owned.MatchRule(kueueAPI.Group, []string{"workloads", "workloads/status"}, create, update),
		owned.MatchRule(kueueAPI.Group, []string{"localqueues"}, create, update, remove),
	}
	for _, k := range workKinds {
		rule := owned.MatchRule(k.group, []string{k.resource()}, create, update)
		if k.isJob() {
			rule.Operations = append(rule.Operations, remove)
		}
		rules = append(rules, rule)
	}
	validations := slices.Concat(queueValidations(), jobValidations(), podValidations(), graceValidations(), kueueValidations(), runTimeValidations(), m.hamiValidations())
	for i, v := range validations {
		validations[i].Expression = "!variables.governed || (" + v.Expression + ")"
	}
	objects := owned.Policy(policyName, admissionv1.ValidatingAdmissionPolicySpec{
		MatchConstraints: &admissionv1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{metav1.NamespaceSystem}},
			}},
			ResourceRules: rules,
		},
		MatchConditions: []admissionv1.MatchCondition{{
			Name:       "members-and-teams",
			Expression: "request.namespace.startsWith('" + owned.NamespacePrefix + "') || request.namespace in " + owned.CELList(domain.SortedNames(bound)),
		}},
		Variables:   slices.Concat(accessVariables(bound), policyVariables(m.owner), runTimeVariables()),
		Validations: validations,
	})
	objects[0].Annotations = map[string]string{guardedAnnotation: strings.Join(domain.SortedNames(bound), " "), cutAnnotation: strings.Join(cut, " ")}
	return objects
}

func policyVariables(owner string) []admissionv1.Variable {
	isKnown := func(workKind) bool { return true }
	variables := []admissionv1.Variable{
		{Name: "bound", Expression: "!request.namespace.startsWith('" + owned.NamespacePrefix + "')"},
		{Name: "governed", Expression: "variables.bound || " + label("dyn(namespaceObject)", owned.OwnerLabel) + " == " + celString(owner)},
		{Name: "kind", Expression: "request.kind.kind"},
		{Name: "creating", Expression: "request.operation == 'CREATE'"},
		{Name: "updating", Expression: "request.operation == 'UPDATE'"},
		{Name: "it", Expression: "request.operation == 'DELETE' ? dyn(oldObject) : dyn(object)"},
		{Name: "old", Expression: "dyn(oldObject)"},
		{Name: "isPod", Expression: "variables.kind == 'Pod'"},
		{Name: "isWork", Expression: "request.kind.group != '" + kueueAPI.Group + "' && variables.kind != 'Eviction'"},
		// Kueue has no integration for the training operator's own MPIJob.
		{Name: "isJob", Expression: "(request.kind.group + '/' + variables.kind) in " + kindsWhere(workKind.isJob) +
			" && !(variables.kind == 'MPIJob' && request.kind.version == 'v1')"},
		{Name: "integration", Expression: byKind(func(k workKind) string { return celString(k.integration) }, "''")},
	}
	variables = append(variables, objectVariables("variables.it", "")...)
	variables = append(variables, objectVariables("variables.old", "Before")...)
	return append(variables, []admissionv1.Variable{
		{Name: "owner", Expression: "variables.controllers.map(o, (o.apiVersion.contains('/') ? o.apiVersion.split('/')[0] : '') + '/' + o.kind).join()"},
		// A part runs under the quota of the job that owns it.
		{Name: "isPart", Expression: "variables.owner in " + kindsWhere(workKind.isJob) +
			" && !variables.controllers.exists(o, o.kind == 'MPIJob' && o.apiVersion == 'kubeflow.org/v1')"},
		{Name: "byKueue", Expression: may("patch", "'"+kueueAPI.Group+"'", "'workloads'", "status")},
		{Name: "byController", Expression: may("update", "request.resource.group", "request.resource.resource", "status")},
		{Name: "byOwner", Expression: "variables.owner in " + kindsWhere(isKnown) + " && " +
			may("update", "variables.owner.split('/')[0]", "variables.owner.split('/')[1].lowerAscii() + 's'", "status")},

		// What a controller makes was checked when its owner was written.
		{Name: "written", Expression: "variables.isWork && request.operation != 'DELETE' && !variables.byOwner"},
		{Name: "unnamed", Expression: "[variables.bound ? '" + defaultLocalQueue + "' : '']"},
		{Name: "asked", Expression: "variables.updating ? variables.named.filter(name, !(name in variables.namedBefore))" +
			" : size(variables.named) > 0 ? variables.named : variables.unnamed"},
		{Name: "allowed", Expression: fmt.Sprintf("(['%s', '%s' + request.userInfo.username] + request.userInfo.?groups.orValue([]).map(group, '%s' + group))"+
			".filter(key, key in variables.access).map(key, variables.access[key])", accessAnyone, accessUser, accessGroup)},

		{Name: "gated", Expression: isGated("variables.it")},
		{Name: "queue", Expression: "variables.kind == 'Workload' ? variables.it.spec.?queueName.orValue('') : (variables.named + variables.unnamed)[0]"},
		{Name: "hamiQueues", Expression: "variables.access[?'" + accessHAMi + "'].orValue([])"},
		// The pods that are asked for anew. Whatever their kind of job, they also appear in its Workload.
		{Name: "pods", Expression: "!variables.creating ? [] : variables.kind == 'Workload' ? variables.it.spec.podSets.map(set, set.template.spec)" +
			" : variables.isPod ? (variables.gated ? [variables.it.spec] : [])" +
			" : variables.written ? variables.templates.filter(t, t.?spec.?containers.hasValue()).map(t, t.spec) : []"},
	}...)
}

// objectVariables are those that the policy needs of both an object and its former self.
func objectVariables(object, suffix string) []admissionv1.Variable {
	templates := byKind(func(k workKind) string { return "dyn(" + strings.ReplaceAll(k.templates, "$", object) + ")" }, "dyn([])")
	suspended := byKind(func(k workKind) string {
		if !k.isJob() {
			return ""
		}
		return object + "." + k.suspend + ".orValue(false) == true"
	}, "false")
	holders := "variables.holders" + suffix
	return []admissionv1.Variable{
		{Name: "templates" + suffix, Expression: templates},
		{Name: "holders" + suffix, Expression: "[" + object + "] + variables.templates" + suffix},
		{Name: "suspended" + suffix, Expression: suspended},
		{Name: "label" + suffix, Expression: label(object, QueueLabel)},
		{Name: "named" + suffix, Expression: holders + ".map(h, " + label("h", QueueLabel) + ").filter(name, name != '')"},
		{Name: "stamps" + suffix, Expression: holders + ".map(h, " + annotation("h", stampAnnotation) + ").filter(name, name != '')"},
		{Name: "marked" + suffix, Expression: holders + ".exists(h, " + owned.CELList(kueueMarks) + ".exists(key, " +
			"h.?metadata.?labels[?key].hasValue() || h.?metadata.?annotations[?key].hasValue()))"},
		{Name: "controllers" + suffix, Expression: object + ".metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false))"},
	}
}

// kueueMarks say that a pod is admitted, or let it in under a Workload that was made for others.
var kueueMarks = []string{podSetLabel, clusterQueueLabel, kueuePrefix + "pod-group-name", kueuePrefix + "prebuilt-workload-name"}

// The rest of this file writes CEL.

func label(object, key string) string {
	return fmt.Sprintf("%s.?metadata.?labels[?'%s'].orValue('')", object, key)
}

func annotation(object, key string) string {
	return fmt.Sprintf("%s.?metadata.?annotations[?'%s'].orValue('')", object, key)
}

func gatesOf(pod string) string {
	return pod + ".?spec.?schedulingGates.orValue([]).map(gate, gate.name)"
}

func isGated(pod string) string { return "('" + admissionGate + "' in " + gatesOf(pod) + ")" }

// may asks whether the requester has a right in every namespace.
func may(verb, group, resource, subresource string) string {
	return fmt.Sprintf("authorizer.group(%s).resource(%s).subresource('%s').check('%s').allowed()", group, resource, subresource, verb)
}

// same compares a field, which may be absent, before and after an update.
func same(field string) string { return "variables.it." + field + " == variables.old." + field }

func sizesOfPods(templates string) string {
	return templates + ".map(t, (t.spec.containers + t.spec.?initContainers.orValue([]) + [t.spec]).map(part, part.?resources.orValue({})))"
}
