{{- if dig "create" true (.Values.serviceAccount | default dict) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "unstick.serviceAccount" . }}
  {{- include "unstick.metadata" . | nindent 2 }}
  {{- with (.Values.serviceAccount).annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}
