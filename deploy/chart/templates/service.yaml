# For Prometheus to find each replica, and above all one that is not ready.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "unstick.name" . }}
  {{- include "unstick.metadata" . | nindent 2 }}
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: {{ quote .Values.port }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: unstick}
  ports:
    - {name: metrics, port: {{ .Values.port }}, targetPort: metrics}
