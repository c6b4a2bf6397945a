# What Allot needs in a cluster that runs Volcano. See docs/volcano.md.
apiVersion: v1
kind: Namespace
metadata:
  name: allot-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: allot
  namespace: allot-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-volcano
rules:
  # The inventory, and the jobs.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list, watch]
  # Why a job's pods were refused.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]

  # The plan. Allot reopens a Queue of its own that someone has closed.
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [scheduling.volcano.sh]
    resources: [queues/status]
    verbs: [patch]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
    verbs: [get, list, watch, create, patch, delete]

  # Whether the scheduler has the plugins that the plan needs.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [volcano-scheduler-configmap]
    verbs: [list, watch]

  # A node's pool, and its cordon during maintenance.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]

  # The members. Allot never deletes a namespace. It hands out one role, and takes one for jobs.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [allot-volcano-members, allot-volcano-jobs]
    verbs: [get, list, watch, bind]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [allot-volcano-members]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: allot-volcano
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: allot-volcano
subjects:
  - kind: ServiceAccount
    name: allot
    namespace: allot-system
---
# What a member may do in their own namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-volcano-members
rules:
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [""]
    resources: [events, pods, pods/log]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, watch]
---
# For jobs that stay within a rack or zone. Volcano would evict others for them wherever it found any, and so in vain.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: allot-evicts-none
value: 0
preemptionPolicy: Never
---
# RBAC cannot match part of a name or of an object, so this narrows the rules above.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-volcano-confinement
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [namespaces, nodes]
        operations: [CREATE, UPDATE]
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [scheduling.volcano.sh]
        apiVersions: ["*"]
        resources: [queues, queues/status]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [topology.volcano.sh]
        apiVersions: ["*"]
        resources: [hypernodes]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  validations:
    - expression: "!(request.kind.kind in ['Queue', 'HyperNode']) || request.name.startsWith('allot-')"
      message: Allot writes only its own Queues and HyperNodes
      reason: Forbidden
    - expression: request.kind.kind != 'Namespace' || request.name.startsWith('allot-user-')
      message: Allot writes only its members' namespaces
      reason: Forbidden
    - expression: request.kind.kind != 'RoleBinding' || request.namespace.startsWith('allot-user-') || request.name == 'allot-volcano-jobs'
      message: Allot writes role bindings only in its members' namespaces
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'Namespace' || (request.operation == 'CREATE'
          ? dyn(object).metadata.?labels[?'pod-security.kubernetes.io/enforce'].orValue('') == 'baseline' &&
            !dyn(object).metadata.?labels[?'pod-security.kubernetes.io/enforce-version'].hasValue()
          : ['enforce', 'enforce-version'].all(name,
              dyn(object).metadata.?labels[?('pod-security.kubernetes.io/' + name)] ==
              dyn(oldObject).metadata.?labels[?('pod-security.kubernetes.io/' + name)]))
      message: Allot creates a namespace with the baseline Pod Security Standard, which only an admin changes
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'RoleBinding' || request.operation == 'DELETE' ||
        (request.name == 'allot-volcano-jobs') == (dyn(object).roleRef.name == 'allot-volcano-jobs') &&
        (request.name != 'allot-volcano-jobs' || dyn(object).roleRef.kind == 'ClusterRole' &&
          dyn(object).?subjects.orValue([]).all(subject, subject.kind == 'User' && subject.name == request.userInfo.username))
      message: Allot binds its role for jobs only to itself, and under that role's name
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'RoleBinding' || request.operation == 'DELETE' || request.name == 'allot-volcano-jobs' ||
        dyn(object).?subjects.orValue([]).all(subject, subject.kind == 'User' && subject.name != request.userInfo.username && !subject.name.startsWith('system:'))
      message: Allot binds only users, and never itself or another whose name starts with system
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'Node' ||
        dyn(object).spec.all(key, key == 'unschedulable' || key in dyn(oldObject).spec) &&
        dyn(oldObject).spec.all(key, key == 'unschedulable' ||
          key in dyn(object).spec && dyn(object).spec[key] == dyn(oldObject).spec[key])
      message: Allot only labels and cordons nodes
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allot-volcano-confinement
spec:
  policyName: allot-volcano-confinement
  validationActions: [Deny]
---
# What Allot may do to jobs. It holds this role only in the namespaces of its queues, where it binds it to itself.
# To have it stop work of a further kind, add that to the rule with delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-volcano-jobs
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: ["", apps, batch, batch.volcano.sh, jobset.x-k8s.io, kubeflow.org, trainer.kubeflow.org, ray.io,
      leaderworkerset.x-k8s.io, sparkoperator.k8s.io, tekton.dev, workload.codeflare.dev]
    resources: [pods, replicationcontrollers, daemonsets, deployments, replicasets, statefulsets, jobs, jobsets,
      jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs, trainjobs, rayclusters, rayjobs, rayservices,
      leaderworkersets, sparkapplications, pipelineruns, taskruns, appwrappers]
    verbs: [get, list, delete]
  - apiGroups: ["*"]
    resources: [workflows]
    verbs: [get, list, delete]
  # A stop that leaves the log. The policy below allows no other change.
  - apiGroups: ["", batch]
    resources: [pods, jobs]
    verbs: [patch]
---
# The right to patch a pod would otherwise be the right to run anything in it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-volcano-jobs-changes
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ["", batch]
        apiVersions: ["*"]
        resources: [pods, jobs]
        operations: [UPDATE]
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  variables:
    - name: both
      expression: "[dyn(object), dyn(oldObject)]"
  validations:
    - expression: >-
        variables.both.all(it, it.spec.all(key, key in ['activeDeadlineSeconds', 'backoffLimit'] ||
          dyn(object).spec[?key] == dyn(oldObject).spec[?key])) &&
        variables.both.all(it, it.metadata.?labels.orValue({}).all(key,
          dyn(object).metadata.?labels[?key] == dyn(oldObject).metadata.?labels[?key])) &&
        variables.both.all(it, it.metadata.?annotations.orValue({}).all(key, key == 'allot-project.github.io/stopped' ||
          dyn(object).metadata.?annotations[?key] == dyn(oldObject).metadata.?annotations[?key])) &&
        ['ownerReferences', 'finalizers'].all(key, dyn(object).metadata[?key] == dyn(oldObject).metadata[?key])
      message: Allot changes only the deadline and the retries of a job
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allot-volcano-jobs-changes
spec:
  policyName: allot-volcano-jobs-changes
  validationActions: [Deny]
---
# Allot takes its role for jobs only in a member's namespace, or in one that it has bound. No system namespace is either.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-volcano-jobs-namespaces
spec:
  paramKind: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy}
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings]
        resourceNames: [allot-volcano-jobs]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  validations:
    - expression: >-
        !request.namespace.matches('^(kube-|openshift-|volcano(-system)?$)') &&
        !request.userInfo.username.startsWith('system:serviceaccount:' + request.namespace + ':')
      message: Allot takes no rights in a system namespace, or in its own
      reason: Forbidden
    - expression: >-
        request.namespace.startsWith('allot-user-') ||
        request.namespace in dyn(params).metadata.?annotations[?'allot-project.github.io/namespaces'].orValue('').split(' ')
      message: Allot takes rights only in the namespaces of its queues
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allot-volcano-jobs-namespaces
spec:
  policyName: allot-volcano-jobs-namespaces
  paramRef: {name: allot-volcano-members, parameterNotFoundAction: Deny}
  validationActions: [Deny]
