{{- if (.Values.prometheusRule).enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "unstick.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  {{- include "unstick.labelsWith" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $groups := (.Files.Get "alerts.yaml" | fromYaml).groups }}
  {{- if not .Values.actions }}
  {{- /* A read-only enforcer takes no Lease. */}}
  {{- range $groups }}
  {{- $kept := list }}
  {{- range .rules }}{{ if ne .alert "UnstickNoLeader" }}{{ $kept = append $kept . }}{{ end }}{{ end }}
  {{- $_ := set . "rules" $kept }}
  {{- end }}
  {{- end }}
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
