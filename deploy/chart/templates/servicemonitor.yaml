{{- if (.Values.serviceMonitor).enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "unstick.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "unstick.labelsWith" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: unstick}
  endpoints:
    # Without honorLabels, a stuck pod's namespace would be replaced with the enforcer's.
    - {port: metrics, honorLabels: true, interval: {{ .Values.serviceMonitor.interval | default "30s" | quote }}}
{{- end }}
