# A Job for ../job-pulls.yaml. Its registry cannot be reached, and it ends when unstick fails its first pod.
apiVersion: batch/v1
kind: Job
metadata:
  name: no-such-image
spec:
  backoffLimit: 6
  podFailurePolicy:
    rules:
      - action: FailJob
        onPodConditions:
          - type: unstick/ImagePull  # unstick/Stuck matches every reason
            status: "True"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: registry.invalid/no-such-image:1
