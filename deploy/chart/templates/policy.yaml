{{- if not .Values.existingPolicyConfigMap }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: unstick-policy
  {{- include "unstick.metadata" . | nindent 2 }}
data:
  policy.yaml: {{ include "unstick.policy" . | toJson }}
{{- end }}
