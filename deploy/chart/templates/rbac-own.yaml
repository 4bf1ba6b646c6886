{{- if dig "create" true (.Values.rbac | default dict) }}
# The lease, and what the brakes have spent. The enforcer cannot change its own policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unstick
  {{- include "unstick.metadata" . | nindent 2 }}
rules:
  {{- $verbs := ternary "get" "get, update" (empty .Values.actions) }}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [unstick-enforcer], verbs: [{{ $verbs }}]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [unstick-state], verbs: [{{ $verbs }}]}
  {{- if .Values.actions }}
  # RBAC cannot limit create to a name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unstick
  {{- include "unstick.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: unstick}
{{ include "unstick.subjects" . }}
{{- end }}
