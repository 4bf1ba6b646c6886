# The viewer role of the first release, which must keep working.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: released-viewer
rules:
  - {apiGroups: [""], resources: [pods, events, nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [unstick-policy, unstick-state], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [unstick-enforcer], verbs: [get]}
