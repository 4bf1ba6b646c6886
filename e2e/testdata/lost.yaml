# Pods that are really running on node-2 when it is cut off. Each belongs to one test.
# They tolerate everything, so that the node controller does not delete them first.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: lost}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: lost}
  spec:
    serviceName: db
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: &lost
        nodeSelector: {kubernetes.io/hostname: node-2}
        tolerations: [{operator: Exists}]
        containers: [{name: app, image: "lab.test/busybox:1", command: [sleep, "1000001"]}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: lost}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {<<: *lost, containers: [&idle {name: app, image: "lab.test/busybox:1"}]}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: batch, namespace: lost}
  spec:
    podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: unstick/NodeLost, status: "True"}]}]}
    template:
      metadata: {labels: {app: batch}}
      spec: {<<: *lost, restartPolicy: Never, containers: [*idle]}
- {apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: lost}, spec: {<<: *lost, containers: [*idle]}}
