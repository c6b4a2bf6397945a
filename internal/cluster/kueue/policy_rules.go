package kueue

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
)

// queueValidations say who may put work in which queue, and in whose name.
func queueValidations() []admissionv1.Validation {
	return []admissionv1.Validation{
		{
			Expression: "!variables.isJob || !variables.updating || variables.label == variables.labelBefore || variables.labelBefore == '' && variables.suspendedBefore" +
				" && variables.suspended || variables.byOwner",
			Message: "a job cannot move to another queue; delete it and submit it again",
		},
		{
			Expression: "!variables.isWork || request.operation == 'DELETE' || variables.asked.all(name, variables.allowed.exists(names, name in names))" +
				" || !variables.written || variables.updating && variables.byKueue",
			MessageExpression: "'the label " + QueueLabel + " must name a queue that '" +
				" + (variables.bound ? request.userInfo.username : " + annotation("dyn(namespaceObject)", userAnnotation) + ")" +
				" + ' is a member of and that is not draining: '" +
				" + (variables.allowed.exists(names, size(names) > 0) ? variables.allowed.map(names, names.join(', ')).join(', ') : 'there is none')",
		},
		{
			Expression:        "!variables.creating || variables.owner != 'batch/CronJob' || variables.queue in variables.access[?'" + accessOpen + "'].orValue([])",
			MessageExpression: "'the label " + QueueLabel + " of the job template names no queue that takes new jobs: ' + variables.queue",
		},
		{
			// Kueue would refuse the first case with no cause that helps. In the second, it
			// would wait for room for all replicas while the older ones keep that room.
			Expression: "!variables.updating || !(variables.kind in ['Deployment', 'StatefulSet']) || variables.labelBefore != '' || variables.label == ''" +
				" || variables.old.?status[?(variables.kind == 'Deployment' ? 'readyReplicas' : 'replicas')].orValue(0) == 0",
			MessageExpression: "'Kueue cannot take charge of a ' + variables.kind + ' that ran before it had a queue: scale it to 0 first," +
				" or have an admin apply deploy/submitters.yaml or deploy/older-work.yaml of Allot, under which its pods are charged one by one'",
		},
		{
			Expression: "!variables.creating || variables.isPod || variables.isJob || variables.label in ['', '" + defaultLocalQueue + "'] || !variables.written" +
				" || variables.templates.exists(t, " + label("t", QueueLabel) + " != '' || " + annotation("t", parentAnnotation) + " != '')",
			MessageExpression: "'Kueue does not pass the label " + QueueLabel + " on to the pods of this ' + variables.kind + ': put it on the template'" +
				" + (variables.kind in ['Deployment', 'StatefulSet'] ? ', or have its ' + variables.integration + ' integration switched on' : '')",
		},
		{
			Expression: "!variables.isWork || request.operation == 'DELETE'" +
				" || variables.stamps.all(name, name == request.userInfo.username || variables.updating && name in variables.stampsBefore)" +
				" || !variables.written",
			Message: "the annotation " + stampAnnotation + " can name only the one who submits the work",
		},
		{
			Expression: "!variables.isWork || request.operation == 'DELETE' || !variables.marked || variables.updating && variables.markedBefore" +
				" || !variables.written || variables.updating && (variables.byKueue || variables.byController)",
			Message: "only Kueue marks work as admitted, or as part of a pod group or a Workload: take out its labels, and submit a group of pods as a Job or JobSet",
		},
		{
			Expression: "variables.pods.all(pod, !pod.?priorityClassName.orValue('').startsWith('system-'))",
			Message:    "the priority classes system-node-critical and system-cluster-critical are not for work in a queue",
		},
		{
			// Kueue 0.17.8 crashes when it looks for a node for such a pod. Where pods are charged one by one, they may yet be given a request.
			Expression: "variables.kind in ['Deployment', 'ReplicaSet', 'DaemonSet', 'ReplicationController'] || variables.pods.all(pod, (" + allContainers + " + [pod])" +
				".exists(part, size(part.?resources.?requests.orValue({})) + size(part.?resources.?limits.orValue({})) > 0))",
			Message: "every pod must request some resource, or Kueue cannot place it: ask for 1m of CPU, or have an admin apply deploy/submitters.yaml of Allot, which adds that",
		},
		{
			Expression: "variables.pods.all(pod, pod.?nodeName.orValue('') == '')",
			Message:    "a pod cannot set nodeName, which would take it past its queue: select the node by the label kubernetes.io/hostname",
		},
	}
}

// jobValidations leave it to Kueue to start a job.
func jobValidations() []admissionv1.Validation {
	const isCharged = "(variables.labelBefore != '' || variables.isPart)"
	const isTrusted = "variables.byKueue || variables.byController || variables.byOwner"
	const orphans = "(variables.it.metadata.?finalizers.orValue([]).exists(name, name == 'orphan')" +
		" || variables.kind == 'Job' && !variables.it.metadata.?finalizers.orValue([]).exists(name, name == 'foregroundDeletion'))"
	return []admissionv1.Validation{
		{
			Expression: "!variables.isJob || !variables.creating || !variables.isPart || variables.byOwner",
			Message:    "only a job that has no owner among jobs can be submitted; its parts are made for it",
		},
		{
			Expression:        "!variables.isJob || !variables.creating || variables.isPart || variables.suspended && variables.label != ''",
			MessageExpression: "'Kueue has not taken charge of this ' + variables.kind + ': its ' + variables.integration + ' integration must be on for this namespace'",
		},
		{
			// A job from before its namespace was bound has no label. Its new pods are gated one by one, as are an elastic job's.
			Expression: "!variables.isJob || !variables.updating || !" + isCharged +
				" || variables.controllers == variables.controllersBefore && (" + same("?spec") + " || variables.suspended && !variables.isPart" +
				" || variables.suspended == variables.suspendedBefore && variables.templates == variables.templatesBefore" +
				" && (variables.kind == 'Job' && " + same("spec.?parallelism") + " && " + same("spec.?completions") +
				" || size(variables.templates) > 0 && variables.templates.all(t, '" + kueuePrefix + "elastic-job' in " + gatesOf("t") + ")))" +
				" || " + isTrusted,
			Message: "a submitted job cannot be changed; delete it and submit it again",
		},
		{
			// Kueue keeps charging a StatefulSet for its first template, and overlooks a change to limits that stand for requests.
			Expression: "variables.kind != 'StatefulSet' || !variables.updating || variables.labelBefore == ''" +
				" || (variables.templates + variables.templatesBefore).all(t, " + annotation("t", parentAnnotation) + " == '')" +
				" || " + sizesOfPods("variables.templates") + " == " + sizesOfPods("variables.templatesBefore"),
			Message: "Kueue has admitted this StatefulSet for other resources; delete it and create it again",
		},
		{
			// Without a word from the client, the API orphans the pods of a batch Job and deletes those of any other kind.
			Expression: "request.operation != 'DELETE' || !variables.isJob || !" + isCharged +
				" || variables.it.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')" +
				" || !dyn(request.options).?orphanDependents.orValue(false)" +
				" && dyn(request.options).?propagationPolicy.orValue(" + orphans + " ? 'Orphan' : 'Background') != 'Orphan'",
			Message: "a job's pods must not outlive it: delete it with the propagation policy Background or Foreground",
		},
	}
}

// podValidations are the backstop for every kind, known or not.
func podValidations() []admissionv1.Validation {
	const isUpdate = "variables.isPod && variables.updating"
	admitted := func(pod string) string { return "(" + label(pod, podSetLabel) + " != '')" }
	keeps := func(field, chosen string) string {
		now, before := "variables.it.metadata.?"+field+".orValue({})", "variables.old.metadata.?"+field+".orValue({})"
		return "[" + now + ", " + before + "].all(all, all.all(key, !(" + chosen + ") || " + now + "[?key] == " + before + "[?key]))"
	}
	const isKueues = "key.startsWith('" + kueuePrefix + "') && key != '" + kueuePrefix + "priority-class' || key == '" + stampAnnotation + "'"
	return []admissionv1.Validation{
		{
			Expression: "!variables.isPod || !variables.creating || variables.gated && (variables.label != '' || " + annotation("variables.it", parentAnnotation) + " != '')" +
				" || variables.isPart && " + admitted("variables.it") + " && variables.byOwner",
			MessageExpression: "'Kueue has not taken charge of this pod: its pod integration must be on for this namespace, and the pod needs a queue'" +
				" + (variables.owner == '' ? '' : '; a pod with an owner that is in a queue must be made by the controller of that owner, after Kueue has admitted it')",
		},
		{
			// Kueue would let it in under the StatefulSet's Workload, whatever it asks for.
			Expression: "!variables.isPod || request.operation == 'DELETE' || " + annotation("variables.it", parentAnnotation) + " in ['', 'pod', 'deployment']" +
				" || variables.updating && variables.controllers == variables.controllersBefore || variables.byOwner || variables.updating && variables.byKueue",
			Message: "only a StatefulSet's controller makes its pods",
		},
		{
			// While a StatefulSet is rolled out, Kueue itself opens the gate for pods that it has not admitted.
			Expression: "!(" + isUpdate + ") || " + gatesOf("variables.old") + ".all(gate, !gate.startsWith('" + kueuePrefix + "') || gate in " + gatesOf("variables.it") + ")" +
				" || (variables.gated || " + admitted("variables.it") + ") && variables.byKueue",
			Message: "only Kueue opens a pod's gate, once it has admitted the pod",
		},
		{
			Expression: "!(" + isUpdate + ") || " + keeps("labels", isKueues) + " && " + keeps("annotations", isKueues) + " || variables.byKueue",
			Message:    "a pod's queue, its submitter and Kueue's marks on it cannot be changed",
		},
		{
			// A job knows its pods by their labels, and replaces one that it has lost.
			Expression: "!(" + isUpdate + ") || !" + admitted("variables.old") + " || " + label("variables.old", managedLabel) + " != ''" +
				" || variables.controllers == variables.controllersBefore && " + keeps("labels", "key in variables.old.metadata.labels") +
				" || variables.byKueue || variables.byOwner",
			Message: "a pod cannot leave the job under whose quota it runs",
		},
		{
			Expression: "!(" + isUpdate + ") || request.?subResource.orValue('') != 'resize'",
			Message:    "a pod cannot be resized, since its queue would not be charged; replace it",
		},
	}
}

// kueueValidations keep Kueue's own objects from those who may write anything in their namespace.
func kueueValidations() []admissionv1.Validation {
	keepsQuotas := may("delete", "'"+kueueAPI.Group+"'", "'clusterqueues'", "") // as Allot does, which ties a job to one pool and changes its priority
	return []admissionv1.Validation{
		{
			Expression: "variables.kind != 'Workload' || variables.updating && request.?subResource.orValue('') == '' && " +
				"(" + same("spec.podSets") + " && " + same("spec.?priority") + " || " + keepsQuotas + ") && " + same("spec.?queueName") + " && " +
				same("metadata.?finalizers") + " && " + same("metadata.?ownerReferences") + " || variables.byKueue",
			Message: "submit a job: Workloads are made for it by Kueue, which alone admits and changes them",
		},
		{
			Expression: "variables.kind != 'LocalQueue' || " + keepsQuotas,
			Message:    "Allot keeps the LocalQueues of this namespace",
		},
	}
}
