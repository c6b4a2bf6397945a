# The rights below are bound to this name.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: allot
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "allot.labels" . | nindent 4 }}

{{- /* The files are links to deploy/rbac*.yaml, so the chart grants just what those do, in the release's namespace. */}}
{{- if ne .Values.rbac.scheduler "none" }}
{{- $path := printf "files/rbac-%s.yaml" .Values.rbac.scheduler }}
{{- range .Files.Get $path | required (printf "The chart lacks %s." $path) | splitList "\n---\n" }}
{{- $object := . | replace ": allot-system" (printf ": %q" $.Release.Namespace) | replace ":allot-system:" (printf ":%s:" $.Release.Namespace) | fromYaml }}
{{- if not (has $object.kind (list "Namespace" "ServiceAccount")) }}
{{- /* The plan stays in force after an uninstall, so its members must still be able to submit. */}}
{{- if or (contains "member" $object.metadata.name) (eq $object.kind "PriorityClass") }}
{{- $_ := merge $object.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}
