# What Allot needs in a cluster that runs YuniKorn in the namespace "yunikorn". See docs/yunikorn.md.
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
  name: allot-yunikorn
rules:
  # The inventory.
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims]
    verbs: [get, list, watch]

  # Which pods YuniKorn has preempted, and for whom.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]

  # Which namespaces exist.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]

  # A node's pool, and its cordon during maintenance.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: allot-yunikorn
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: allot-yunikorn
subjects:
  - kind: ServiceAccount
    name: allot
    namespace: allot-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: allot
  namespace: yunikorn
rules:
  # The plan.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [yunikorn-configs]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [yunikorn-defaults]
    verbs: [get]

  # The REST API: the jobs, and the check of a file. Not needed if Allot has the API's address.
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["yunikorn-service:9080"]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: allot
  namespace: yunikorn
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: allot
subjects:
  - kind: ServiceAccount
    name: allot
    namespace: allot-system
---
# RBAC cannot match part of an object, so this narrows the rules above.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-yunikorn-confinement
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps, nodes]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: by-allot
      expression: request.userInfo.username == 'system:serviceaccount:allot-system:allot'
  variables:
    - name: data
      expression: dyn(object).?data.orValue({})
    - name: oldData
      expression: "oldObject == null ? {} : dyn(oldObject).?data.orValue({})"
    - name: oldBinaryData
      expression: "oldObject == null ? {} : dyn(oldObject).?binaryData.orValue({})"
  validations:
    - expression: >-
        request.kind.kind != 'ConfigMap' ||
        variables.data.all(key, key == 'queues.yaml' || key in variables.oldData) &&
        variables.oldData.all(key, key == 'queues.yaml' ||
          key in variables.data && variables.data[key] == variables.oldData[key]) &&
        dyn(object).?binaryData.orValue({}) == variables.oldBinaryData
      message: Allot changes only queues.yaml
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
  name: allot-yunikorn-confinement
spec:
  policyName: allot-yunikorn-confinement
  validationActions: [Deny]
---
# What Allot may do to jobs. YuniKorn's queues have no namespaces of their own, so an admin binds this role in each.
# To have it stop work of a further kind, add that to the rule with delete.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: allot-yunikorn-jobs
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
  # A stop that leaves the log. The policy below allows no other change.
  - apiGroups: ["", batch]
    resources: [pods, jobs]
    verbs: [patch]
---
# The right to patch a pod would otherwise be the right to run anything in it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: allot-yunikorn-jobs-changes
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
  name: allot-yunikorn-jobs-changes
spec:
  policyName: allot-yunikorn-jobs-changes
  validationActions: [Deny]
