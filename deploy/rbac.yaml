# What Allot needs in a cluster that it manages. See docs/kueue.md.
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
  name: allot
rules:
  # The inventory, and the jobs.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims, resourceclaimtemplates]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [list, watch, patch]
  # Why a job's pods were refused.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]

  # The plan.
  - apiGroups: [kueue.x-k8s.io]
    resources: [topologies, resourceflavors, cohorts, clusterqueues, localqueues, workloadpriorityclasses]
    verbs: [get, list, watch, create, patch, delete]
  # An empty Cohort, by which Allot learns that Kueue has taken in a change.
  - apiGroups: [kueue.x-k8s.io]
    resources: [cohorts/status]
    resourceNames: [allot-probe]
    verbs: [patch]

  # Whether work in a namespace that is no longer bound still names a LocalQueue.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list]
  # Who submitted a TrainJob, which neither its Workload nor its pods tell.
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [list, watch]
  # Whether submitters.yaml or older-work.yaml is applied. Allot writes neither: that right would let it change any object.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
    resourceNames: [allot-submitters, kueue-mutating-webhook-configuration]
    verbs: [get]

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
    resourceNames: [allot-member, allot-jobs]
    verbs: [get, list, watch, bind]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [allot-members]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: allot
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: allot
subjects:
  - kind: ServiceAccount
    name: allot
    namespace: allot-system
---
# What a member may do in their own namespace. Add to it as you see fit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-member
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [create, delete, deletecollection, get, list, watch, patch, update]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [create, delete, deletecollection, get, list, watch, patch, update]
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [get, patch, update]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [kubeflow.org]
    resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [ray.io]
    resources: [rayclusters, rayjobs]
    verbs: [create, delete, deletecollection, get, list, watch]
  - apiGroups: [""]
    resources: [pods/attach, pods/exec, pods/portforward]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [events, pods/log]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [localqueues, workloads]
    verbs: [get, list, watch]
---
# RBAC cannot match part of a name or of an object, so this narrows the rules above.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-confinement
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
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  validations:
    - expression: request.kind.kind != 'Namespace' || request.name.startsWith('allot-user-')
      message: Allot writes only its members' namespaces
      reason: Forbidden
    - expression: request.kind.kind != 'RoleBinding' || request.namespace.startsWith('allot-user-') || request.name == 'allot-jobs'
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
        (request.name == 'allot-jobs') == (dyn(object).roleRef.name == 'allot-jobs') &&
        (request.name != 'allot-jobs' || dyn(object).roleRef.kind == 'ClusterRole' &&
          dyn(object).?subjects.orValue([]).all(subject, subject.kind == 'User' && subject.name == request.userInfo.username))
      message: Allot binds its role for jobs only to itself, and under that role's name
      reason: Forbidden
    - expression: >-
        request.kind.kind != 'RoleBinding' || request.operation == 'DELETE' || request.name == 'allot-jobs' ||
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
  name: allot-confinement
spec:
  policyName: allot-confinement
  validationActions: [Deny]
---
# Allot learns which of Kueue's integrations are on from dry runs of objects named allot-probe.
# This policy lets none of them be made, and says in its refusal whether Kueue took charge.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-probe
spec:
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: allot-system}
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        resources: ["*"]
        resourceNames: [allot-probe]
        operations: [CREATE, UPDATE]
        scope: Namespaced
  matchConditions:
    - name: is-work
      expression: request.resource.group != 'rbac.authorization.k8s.io'
  validations:
    - expression: >-
        dyn(object).spec.?suspend.orValue(false) || dyn(object).spec.?runPolicy.?suspend.orValue(false) ||
        dyn(object).spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'kueue.x-k8s.io/admission') ||
        dyn(object).spec.?template.?metadata.?annotations[?'kueue.x-k8s.io/pod-suspending-parent'].hasValue()
      message: Kueue has not taken charge of the trial
      reason: Forbidden
    - expression: "false"
      message: Kueue has taken charge of the trial, which is never made
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allot-probe
spec:
  policyName: allot-probe
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: allot-probe
  namespace: allot-system
rules:
  - apiGroups: ["", apps, batch, jobset.x-k8s.io, trainer.kubeflow.org, ray.io, kubeflow.org]
    resources: [pods, deployments, statefulsets, jobs, jobsets, trainjobs, rayjobs, rayclusters,
      jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    resourceNames: [allot-probe]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: allot-probe
  namespace: allot-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: allot-probe
subjects:
  - kind: ServiceAccount
    name: allot
    namespace: allot-system
---
# What Allot may do to jobs. It holds this role only in the namespaces of its queues, where it binds it to itself.
# To have it stop work of a further kind, add that to the rule with delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-jobs
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: ["", apps, batch, jobset.x-k8s.io, kubeflow.org, trainer.kubeflow.org, ray.io,
      leaderworkerset.x-k8s.io, sparkoperator.k8s.io, tekton.dev, workload.codeflare.dev]
    resources: [pods, replicationcontrollers, daemonsets, deployments, replicasets, statefulsets, jobs, jobsets,
      jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs, trainjobs, rayclusters, rayjobs, rayservices,
      leaderworkersets, sparkapplications, pipelineruns, taskruns, appwrappers]
    verbs: [get, list, delete]
  - apiGroups: ["*"]
    resources: [workflows]
    verbs: [get, list, delete]
  # A priority, and a stop that leaves the log. The policy below allows no other change.
  - apiGroups: ["", batch, jobset.x-k8s.io, kubeflow.org, trainer.kubeflow.org, ray.io, workload.codeflare.dev]
    resources: [pods, jobs, jobsets, jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs, trainjobs,
      rayclusters, rayjobs, rayservices, appwrappers]
    verbs: [patch]
---
# The right to patch a pod would otherwise be the right to run anything in it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-jobs-changes
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ["", batch, jobset.x-k8s.io, kubeflow.org, trainer.kubeflow.org, ray.io, workload.codeflare.dev]
        apiVersions: ["*"]
        resources: [pods, jobs, jobsets, jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs, trainjobs,
          rayclusters, rayjobs, rayservices, appwrappers]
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
        variables.both.all(it, it.metadata.?labels.orValue({}).all(key, key == 'kueue.x-k8s.io/priority-class' ||
          dyn(object).metadata.?labels[?key] == dyn(oldObject).metadata.?labels[?key])) &&
        variables.both.all(it, it.metadata.?annotations.orValue({}).all(key, key == 'allot-project.github.io/stopped' ||
          dyn(object).metadata.?annotations[?key] == dyn(oldObject).metadata.?annotations[?key])) &&
        ['ownerReferences', 'finalizers'].all(key, dyn(object).metadata[?key] == dyn(oldObject).metadata[?key])
      message: Allot changes only the priority, the deadline and the retries of a job
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: allot-jobs-changes
spec:
  policyName: allot-jobs-changes
  validationActions: [Deny]
---
# Allot takes its role for jobs only in a member's namespace, or in one that it has bound. No system namespace is either.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-jobs-namespaces
spec:
  paramKind: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy}
  matchConstraints:
    resourceRules:
      - apiGroups: [rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [rolebindings]
        resourceNames: [allot-jobs]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  validations:
    - expression: >-
        !request.namespace.matches('^(kube-|openshift-|kueue(-system)?$)') &&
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
  name: allot-jobs-namespaces
spec:
  policyName: allot-jobs-namespaces
  paramRef: {name: allot-members, parameterNotFoundAction: Deny}
  validationActions: [Deny]
