# Jobs: end one whose image cannot be pulled. Kubernetes alone would keep its pod Pending for ever.
apiVersion: unstick/v1
kind: Policy
rules:
  # A pull that is still running has not failed.
  - name: still-pulling
    match:
      reasons: [ImagePull]
      causes: [Slow]
    action: none

  # Every retry would have the same image, and six of them take over ten minutes. So end the whole Job.
  - name: hopeless-pulls
    match:
      reasons: [ImagePull]
      causes: [NotFound, InvalidName, NeverPull, PlatformMismatch]
      ownerKinds: [Job]
    after: 45s
    action: fail-job
    enforce: false

  # A registry that is busy or down can come back, so this only spends one retry of the Job's backoffLimit.
  # The pod gets the condition unstick/ImagePull, on which workloads/job.yaml ends at once.
  - name: failed-pulls
    match:
      reasons: [ImagePull]
      ownerKinds: [Job]
    attempts: 6  # about five minutes
    after: 10m   # at the latest: the count comes from events, which can lag
    action: fail
    enforce: false
