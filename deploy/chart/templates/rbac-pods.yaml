{{- if dig "create" true (.Values.rbac | default dict) }}
{{- /* The rights over workloads: in the chosen namespaces, else in all. */}}
{{- $name := include "unstick.globalName" . }}
{{- $actions := .Values.actions }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "unstick.labels" . | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods, events, replicationcontrollers], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, services, serviceaccounts, resourcequotas, limitranges], verbs: [get, list]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [get, list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list]}
  {{- if $actions }}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- end }}
  {{- if or (has "annotate" $actions) (has "snooze" $actions) (has "fail" $actions) }}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  {{- end }}
  {{- if or (has "fail" $actions) (has "force-delete" $actions) }}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  {{- end }}
  {{- if or (has "fail-job" $actions) (and $actions (.Values.rbac).annotateJobs) }}
  - {apiGroups: [batch], resources: [jobs], verbs: [patch]}
  {{- end }}
  {{- if has "evict" $actions }}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  {{- end }}
  {{- if or (has "delete" $actions) (has "force-delete" $actions) }}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  {{- end }}
{{- range .Values.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if . }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ $name }}
  {{- if . }}
  namespace: {{ quote . }}
  {{- end }}
  {{- include "unstick.labels" $ | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
{{ include "unstick.subjects" $ }}
{{- end }}
{{- end }}
