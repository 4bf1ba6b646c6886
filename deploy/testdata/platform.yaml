# Every value that only shapes the objects.
fullnameOverride: sweeper
image: {digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
actions: [fail]
existingPolicyConfigMap: our-policy
webhook: {urlSecret: slack, format: slack}
rbac: {annotateJobs: true}
serviceAccount: {name: robot, annotations: {example.com/role: ops}}
commonLabels: {team: platform, app.kubernetes.io/name: other}
podLabels: {tier: control}
podSecurityContext: {fsGroup: 1000}
securityContext: {readOnlyRootFilesystem: false}
extraVolumes: [{name: ca, configMap: {name: hub-ca}}]
extraVolumeMounts: [{name: ca, mountPath: /etc/hub-ca}]
affinity: {nodeAffinity: {}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
dnsPolicy: Default
dnsConfig: {searches: [example.com]}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
prometheusRule: {enabled: true}
podDisruptionBudget: {enabled: true, maxUnavailable: 50%}
networkPolicy: {enabled: true, from: [{podSelector: {}}], egress: [{ports: [{port: 443}]}]}
