{{- if dig "create" true (.Values.rbac | default dict) }}
{{- with .Values.policyReaders }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: unstick-policy-reader
  {{- include "unstick.metadata" $ | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [unstick-policy, unstick-state], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [unstick-enforcer], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: unstick-policy-reader
  {{- include "unstick.metadata" $ | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: unstick-policy-reader}
subjects:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
