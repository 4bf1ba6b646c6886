{{- if (.Values.podDisruptionBudget).enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "unstick.name" . }}
  {{- include "unstick.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ dig "maxUnavailable" 1 .Values.podDisruptionBudget }}
  selector:
    matchLabels: {app.kubernetes.io/name: unstick}
{{- end }}
