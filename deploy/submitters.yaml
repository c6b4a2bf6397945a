# Has the API server note who submits work in Allot's namespaces, send a member's work to their own LocalQueue,
# and give work its queue's max run time.
# See docs/teams.md. Apply it once Kueue is installed. For Kubernetes 1.34 and 1.35, change /v1 to /v1beta1.
#
# An admin applies this, not Allot: whoever may write such a policy can change any object in the cluster.
# All that Allot tells it is in annotations of members' namespaces, and of each bound namespace's LocalQueue "default".
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: allot-submitters
spec:
  # The validating policy allot-members refuses whatever must not pass.
  failurePolicy: Ignore
  # The second mutation comes after Kueue's webhook.
  reinvocationPolicy: IfNeeded
  paramKind: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]
    resourceRules:
      - apiGroups: ["", apps, batch, jobset.x-k8s.io, kubeflow.org, trainer.kubeflow.org, ray.io, workload.codeflare.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [pods, replicationcontrollers, daemonsets, replicasets, deployments, statefulsets, cronjobs, jobs, jobsets, trainjobs,
          appwrappers, rayclusters, rayjobs, rayservices, jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
  matchConditions:
    - name: allots
      expression: params == null || dyn(params).metadata.?labels[?'allot-project.github.io/cluster'].hasValue()
  variables:
    - {name: kind, expression: request.kind.kind}
    - {name: creating, expression: request.operation == 'CREATE'}
    - {name: queueKey, expression: "'kueue.x-k8s.io/queue-name'"}
    - {name: stampKey, expression: "'allot-project.github.io/submitter'"}
    - name: owners
      expression: dyn(object).metadata.?ownerReferences.orValue([]).filter(owner, owner.?controller.orValue(false))
    # What a controller makes has the stamp and the queue of its template.
    - name: byOwner
      expression: >-
        variables.owners.exists(owner, owner.kind in ['ReplicationController', 'DaemonSet', 'ReplicaSet', 'Deployment', 'StatefulSet',
            'CronJob', 'Job', 'JobSet', 'TrainJob', 'AppWrapper', 'RayCluster', 'RayJob', 'RayService',
            'JAXJob', 'MPIJob', 'PaddleJob', 'PyTorchJob', 'TFJob', 'XGBoostJob'] &&
          authorizer.group(owner.apiVersion.contains('/') ? owner.apiVersion.split('/')[0] : '')
            .resource(owner.kind.lowerAscii() + 's').subresource('status').check('update').allowed())

    # The object and its templates, each by its path, after and before the request.
    - name: places
      expression: >-
        [dyn(object), dyn(variables.creating ? object : oldObject)].map(it, [[dyn(''), it]] + (
          variables.kind == 'CronJob' ? [[dyn('/spec/jobTemplate'), it.spec.jobTemplate], [dyn('/spec/jobTemplate/spec/template'), it.spec.jobTemplate.spec.template]]
          : it.?spec.?template.hasValue() ? [[dyn('/spec/template'), it.spec.template]]
          : variables.kind == 'JobSet' ? it.spec.replicatedJobs.transformList(i, job,
            [dyn('/spec/replicatedJobs/' + string(i) + '/template/spec/template'), job.template.spec.template])
          : request.kind.group == 'ray.io' ? ([[dyn('/spec'), it.spec], [dyn('/spec/rayClusterSpec'), dyn(it.spec.?rayClusterSpec.orValue({}))]]
            .filter(cluster, has(cluster[1].headGroupSpec)).map(cluster,
              [[dyn(cluster[0] + '/headGroupSpec/template'), cluster[1].headGroupSpec.template]] +
              cluster[1].?workerGroupSpecs.orValue([]).transformList(i, group, [dyn(cluster[0] + '/workerGroupSpecs/' + string(i) + '/template'), group.template])) + [[]])[0]
          : request.kind.group == 'kubeflow.org' ? (it.spec.filter(field, field.endsWith('ReplicaSpecs')).map(field,
            it.spec[field].map(role, [dyn('/spec/' + field + '/' + role + '/template'), it.spec[field][role].template])) + [[]])[0]
          : []))
    - name: named
      expression: >-
        variables.places.map(places, (places.map(place, place[1].?metadata.?labels[?variables.queueKey].orValue('')).filter(name, name != '') + ['default'])[0])
    # The queue that each place names, after and before the request. One without a label goes by the first that has one.
    - name: names
      expression: >-
        variables.places[0].map(place, [[place], variables.places[1].filter(before, before[0] == place[0])].transformList(i, found,
          (found.map(it, string(it[1].?metadata.?labels[?variables.queueKey].orValue(''))).filter(name, name != '') + [string(variables.named[i])])[0]))
    - name: routes
      expression: >-
        params == null ? [] : dyn(params).metadata.?annotations[?'allot-project.github.io/routes'].orValue('').split('\n')
          .filter(line, variables.names.exists(name, line.startsWith(name[0] + ' '))).map(line, line.split(' ', 3))
    # A manifest that is applied again leaves the work where it was sent, whoever applies it. A new name is routed as at a creation.
    # What these kinds make would go to the default queue if their template named none.
    - name: own
      expression: >-
        variables.names.map(name, (
          variables.routes.filter(route, route[0] == name[0] && !variables.creating && route[1] == name[1]).map(route, string(route[1])) +
          variables.routes.filter(route, route[0] == name[0] && (variables.creating || name[0] != name[1]) && route[2] == request.userInfo.username)
            .map(route, string(route[1])) +
          [params != null && name[0] != 'default' && variables.kind in ['CronJob', 'Deployment', 'ReplicaSet', 'DaemonSet', 'ReplicationController']
            ? string(name[0]) : ''])[0])
    # Each edit is a path, what is there, a field of its metadata, a key and its value.
    - name: edits
      expression: >-
        (variables.places[0].map(place, place + [dyn('annotations'), dyn(variables.stampKey), dyn(variables.creating ? request.userInfo.username
          : variables.places[1].filter(before, before[0] == place[0]).map(before, before[1].?metadata.?annotations[?variables.stampKey].orValue('')).join())]) +
        variables.places[0].transformList(i, place, place + [dyn('labels'), dyn(variables.queueKey), dyn(variables.own[i])]))
        .filter(edit, edit[4] != '' && edit[4] != edit[1].?metadata[?edit[2]][?edit[3]].orValue(''))
    - {name: timeKey, expression: "'kueue.x-k8s.io/max-exec-time-seconds'"}
    - name: maxRunTime
      expression: >-
        ((params == null ? dyn(namespaceObject) : dyn(params)).?metadata.?annotations[?'allot-project.github.io/max-run-times'].orValue('').split(',')
          .filter(entry, entry.startsWith(string(variables.named[0]) + '=')).map(entry, entry.split('=')[1]) + [''])[0]
    # The places from which Kueue reads that. A template that makes jobs gets none, which would outlast the queue's limit.
    # A pod or a StatefulSet shows whether it is charged by itself only after Kueue's webhook.
    - name: timed
      expression: >-
        variables.kind == 'Pod' ? (dyn(object).spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'kueue.x-k8s.io/admission') &&
          (!variables.owners.exists(owner, owner.kind == 'StatefulSet') ||
            dyn(object).metadata.?annotations[?'kueue.x-k8s.io/pod-suspending-parent'].orValue('') in ['', 'pod', 'deployment']) ? [''] : [])
        : variables.byOwner && !variables.owners.exists(owner, owner.kind == 'CronJob') ? []
        : variables.kind == 'StatefulSet' ? (dyn(object).spec.template.?metadata.?annotations[?'kueue.x-k8s.io/pod-suspending-parent'].orValue('') == 'statefulset'
          ? ['', '/spec/template'] : [])
        : variables.kind in ['CronJob', 'Deployment', 'ReplicaSet', 'DaemonSet', 'ReplicationController'] ? []
        : ['']
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          size(variables.edits) == 0 || variables.byOwner ? [] :
          variables.places[0].filter(place, !has(place[1].metadata) && variables.edits.exists(edit, edit[0] == place[0]))
            .map(place, JSONPatch{op: 'add', path: place[0] + '/metadata', value: {}}) +
          variables.edits.map(edit, edit[1].?metadata[?edit[2]].hasValue()
            ? JSONPatch{op: 'add', path: edit[0] + '/metadata/' + edit[2] + '/' + jsonpatch.escapeKey(edit[3]), value: edit[4]}
            : JSONPatch{op: 'add', path: edit[0] + '/metadata/' + edit[2], value: {edit[3]: edit[4]}})

    # Kueue gives its default queue to a Deployment or StatefulSet from before the binding, and then refuses that as a
    # change. With this undone, the change goes through, and the new pods are charged one by one.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.creating || !(variables.kind in ['Deployment', 'StatefulSet']) ||
          dyn(oldObject).metadata.?labels[?variables.queueKey].hasValue() || dyn(object).metadata.?labels[?variables.queueKey].orValue('') != 'default' ? [] :
          [JSONPatch{op: 'remove', path: '/metadata/labels/' + jsonpatch.escapeKey(variables.queueKey)}] +
          [['annotations', 'kueue.x-k8s.io/pod-suspending-parent'], ['labels', 'kueue.x-k8s.io/managed'], ['labels', variables.queueKey]]
            .filter(mark, dyn(object).spec.template.?metadata[?mark[0]][?mark[1]].hasValue())
            .map(mark, dyn(oldObject).spec.template.?metadata[?mark[0]][?mark[1]].hasValue()
              ? JSONPatch{op: 'add', path: '/spec/template/metadata/' + mark[0] + '/' + jsonpatch.escapeKey(mark[1]), value: dyn(oldObject).spec.template.metadata[mark[0]][mark[1]]}
              : JSONPatch{op: 'remove', path: '/spec/template/metadata/' + mark[0] + '/' + jsonpatch.escapeKey(mark[1])})

    # Kueue passes over a pod that a pod in a queue owns, such as Spark's executors. These marks have it charged by itself.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !variables.creating || variables.kind != 'Pod' || params == null || !variables.owners.exists(owner, owner.kind == 'Pod') ? [] :
          (has(dyn(object).metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]) + [
            JSONPatch{op: 'add', path: '/metadata/annotations/kueue.x-k8s.io~1pod-suspending-parent', value: 'pod'},
            JSONPatch{op: 'add', path: '/metadata/labels/kueue.x-k8s.io~1managed', value: 'true'},
            JSONPatch{op: 'add', path: '/metadata/labels/kueue.x-k8s.io~1queue-name', value: dyn(object).metadata.?labels[?variables.queueKey].orValue('default')}
          ]

    # Kueue cannot place a pod that requests nothing, such as a launcher. The kinds left out are charged by their pods.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !variables.creating || variables.kind in ['Deployment', 'ReplicaSet', 'DaemonSet', 'ReplicationController'] ? [] :
          variables.places[0].filter(place, size(place[1].?spec.?containers.orValue([])) > 0 &&
              (place[1].spec.containers + place[1].spec.?initContainers.orValue([]) + [place[1].spec]).all(part,
                size(part.?resources.?requests.orValue({})) + size(part.?resources.?limits.orValue({})) == 0))
            .map(place, has(place[1].spec.containers[0].resources)
              ? JSONPatch{op: 'add', path: place[0] + '/spec/containers/0/resources/requests', value: {'cpu': '1m'}}
              : JSONPatch{op: 'add', path: place[0] + '/spec/containers/0/resources', value: {'requests': {'cpu': '1m'}}})

    # Work that states no limit gets its queue's, or keeps what it had. A template's own is lowered in what is made from it.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          variables.maxRunTime == '' ? [] :
          variables.places[0].filter(place, string(place[0]) in variables.timed).map(place, place + [
              dyn(place[1].?metadata.?labels[?variables.timeKey].orValue('')),
              dyn(variables.creating ? variables.maxRunTime
                : variables.places[1].filter(before, before[0] == place[0]).map(before, before[1].?metadata.?labels[?variables.timeKey].orValue('')).join())])
            .filter(edit, edit[3] != '' && (edit[2] == '' || variables.creating && variables.byOwner && int(edit[2]) > int(edit[3])))
            .map(edit, edit[1].?metadata.?labels.hasValue()
              ? JSONPatch{op: 'add', path: edit[0] + '/metadata/labels/' + jsonpatch.escapeKey(variables.timeKey), value: edit[3]}
              : has(edit[1].metadata) ? JSONPatch{op: 'add', path: edit[0] + '/metadata/labels', value: {variables.timeKey: edit[3]}}
              : JSONPatch{op: 'add', path: edit[0] + '/metadata', value: {'labels': {variables.timeKey: edit[3]}}})

    # A batch Job that is deleted with no propagation policy would leave its pods running. With this finalizer it takes them along.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !variables.creating || variables.kind != 'Job' || request.kind.group != 'batch' || has(dyn(object).metadata.finalizers) ? [] :
          [JSONPatch{op: 'add', path: '/metadata/finalizers', value: ['foregroundDeletion']}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: allot-submitters
spec:
  policyName: allot-submitters
  paramRef: {name: default, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: allot-submitters-members
spec:
  policyName: allot-submitters
  matchResources:
    namespaceSelector:
      matchExpressions: [{key: allot-project.github.io/cluster, operator: Exists}]
