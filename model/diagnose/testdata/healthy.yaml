# Model-written and model-labelled; names, hosts and timelines are made up. Format: model/internal/podcase.
- name: registry-came-back
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 3m}
    - {type: ContainersReady, status: "True", since: 3m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 3m}}
  events:
    - {reason: Pulling, message: "Pulling image \"registry.example.com/team/app:1\"", container: app, count: 4, first: 29m, last: 27m, normal: true}
    - {reason: Failed, message: "Failed to pull image \"registry.example.com/team/app:1\": failed to pull and unpack image \"registry.example.com/team/app:1\": failed to resolve reference \"registry.example.com/team/app:1\": failed to do request: Head \"https://registry.example.com/v2/team/app/manifests/1\": dial tcp 192.0.2.8:443: connect: connection refused", container: app, count: 4, first: 29m, last: 27m}
    - {reason: Failed, message: "Error: ErrImagePull", container: app, count: 4, first: 29m, last: 27m}
    - {reason: BackOff, message: "Back-off pulling image \"registry.example.com/team/app:1\"", container: app, count: 110, first: 29m, last: 4m, normal: true}
    - {reason: Started, message: "Started container app", container: app, first: 3m, last: 3m, normal: true}
- name: crashloopbackoff-demo
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 29m}
    - {type: ContainersReady, status: "True", since: 29m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 29m}}
  events:
    - {reason: DNSConfigForming, message: "Nameserver limits were exceeded, some nameservers have been omitted, the applied nameserver line is: 192.0.2.1 192.0.2.2 192.0.2.3", count: 120, first: 29m, last: 10s}
    - {reason: FailedToRetrieveImagePullSecret, message: "Unable to retrieve some image pull secrets (old-regcred); attempting to pull the image may not succeed.", count: 130, first: 29m, last: 15s}
    - {reason: PolicyViolation, message: "policy require-limits/check-limits fail: validation error: CPU and memory limits are required. rule check-limits failed at path /spec/containers/0/resources/limits/", count: 3, first: 29m, last: 40s}
- name: old-restarts
  want: none
  age: 900h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 70h}
    - {type: ContainersReady, status: "True", since: 70h}
  containers:
    - {name: app, ready: true, started: true, restarts: 212, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 71h, finished: 70h}, state: {stage: running, started: 70h}}
- name: one-restart
  want: none
  age: 8h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 40s}
    - {type: ContainersReady, status: "True", since: 40s}
  containers:
    - {name: app, ready: true, started: true, restarts: 1, last: {stage: terminated, reason: Error, exitCode: 1, started: 7h59m, finished: 44s}, state: {stage: running, started: 42s}}
- name: loop-ended
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 14m}
    - {type: ContainersReady, status: "True", since: 14m}
  containers:
    - {name: app, ready: true, started: true, probes: [readiness], restarts: 7, last: {stage: terminated, reason: Error, exitCode: 1, started: 19m40s, finished: 19m30s}, state: {stage: running, started: 14m20s}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container app in pod loop-ended_prod(53b1d884-bb7b-43ce-a6f2-803d2937c78c)", container: app, count: 65, first: 29m, last: 14m40s}
- name: long-drain
  want: none
  age: 9h
  phase: Running
  deleted: "-40m"
  grace: 1h
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 19m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 19m}
  containers:
    - {name: app, probes: [readiness], started: true, state: {stage: running, started: 8h}}
  events:
    - {reason: Killing, message: "Stopping container app", container: app, first: 20m, last: 20m, normal: true}
    - {reason: Unhealthy, message: "Readiness probe failed: HTTP probe failed with statuscode: 503", container: app, count: 110, first: 19m50s, last: 20s}
- name: job-done
  want: none
  phase: Succeeded
  restartPolicy: Never
  conditions:
    - {type: Ready, status: "False", reason: PodCompleted, since: 5m}
    - {type: ContainersReady, status: "False", reason: PodCompleted, since: 5m}
  containers:
    - {name: app, state: {stage: terminated, reason: Completed, exitCode: 0, started: 29m, finished: 5m}}
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"kube-api-access-z9\" : object \"prod\"/\"kube-root-ca.crt\" not registered", count: 3, first: 4m58s, last: 4m55s}
- name: job-failed
  want: none
  phase: Failed
  restartPolicy: Never
  conditions:
    - {type: Ready, status: "False", reason: PodFailed, since: 20m}
    - {type: ContainersReady, status: "False", reason: PodFailed, since: 20m}
  containers:
    - {name: app, state: {stage: terminated, reason: Error, exitCode: 2, started: 29m, finished: 20m}}
- name: fetch-finished
  want: none
  phase: Running
  restartPolicy: Never
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [fetch]", since: 25m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [fetch]", since: 25m}
  containers:
    - {name: fetch, state: {stage: terminated, reason: Completed, exitCode: 0, started: 29m, finished: 25m}}
    - {name: app, ready: true, started: true, state: {stage: running, started: 29m}}
- name: just-created
  want: none
  age: 25s
  events:
    - {reason: Pulling, message: "Pulling image \"registry.example.com/team/app:1\"", container: app, first: 22s, last: 22s, normal: true}
- name: scaled-up
  want: none
  phase: Running
  conditions:
    - {type: PodScheduled, status: "True", since: 6m}
    - {type: Initialized, status: "True", since: 6m}
    - {type: Ready, status: "True", since: 4m}
    - {type: ContainersReady, status: "True", since: 4m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 4m}}
  events:
    - {reason: FailedScheduling, message: "0/4 nodes are available: 4 Insufficient memory.", count: 6, first: 30m, last: 7m}
    - {reason: TriggeredScaleUp, message: "pod triggered scale-up: [{pool-b 4->5 (max: 10)}]", first: 9m, last: 9m, normal: true}
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"542e38960d758a8901fe81308debd382043a8255ca3303c4c27d9bfc028b565d\": plugin type=\"aws-cni\" name=\"aws-cni\" failed (add): add cmd: failed to assign an IP address to container", first: 5m, last: 5m}
- name: probe-blips
  want: none
  age: 30h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 29h}
    - {type: ContainersReady, status: "True", since: 29h}
  containers:
    - {name: app, ready: true, started: true, probes: [readiness, liveness], state: {stage: running, started: 29h}}
  events:
    - {reason: Unhealthy, message: "Liveness probe failed: Get \"http://10.4.0.3:9090/healthz\": context deadline exceeded (Client.Timeout exceeded while awaiting headers)", container: app, count: 44, first: 20h, last: 30s}
- name: secret-arrived
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 90s}
    - {type: ContainersReady, status: "True", since: 90s}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 90s}}
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"cert\" : secret \"serving-cert\" not found", count: 21, first: 29m, last: 3m40s}
- name: remount-warning
  want: none
  age: 80h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 79h}
    - {type: ContainersReady, status: "True", since: 79h}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 79h}}
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"conf\" : configmap \"settings-4f7c\" not found", count: 60, first: 2h, last: 30s}
- name: init-retried
  want: none
  phase: Running
  conditions:
    - {type: Initialized, status: "True", since: 16m}
    - {type: Ready, status: "True", since: 15m}
    - {type: ContainersReady, status: "True", since: 15m}
  containers:
    - {name: migrate, init: true, ready: true, restarts: 7, state: {stage: terminated, reason: Completed, exitCode: 0, started: 16m10s, finished: 16m}}
    - {name: app, ready: true, started: true, state: {stage: running, started: 15m}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container migrate in pod init-retried_prod(e6fa0f47-bdd6-4a76-a5bf-ed66257cc1d8)", container: migrate, count: 55, first: 29m, last: 16m30s}
- name: node-rebooted
  want: none
  age: 300h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 4m}
    - {type: ContainersReady, status: "True", since: 4m}
  containers:
    - {name: app, ready: true, started: true, restarts: 1, last: {stage: terminated, reason: Unknown, exitCode: 255, started: 299h, finished: 5m}, state: {stage: running, started: 4m10s}}
  events:
    - {reason: NodeNotReady, message: "Node is not ready", first: 7m, last: 7m}
    - {reason: SandboxChanged, message: "Pod sandbox changed, it will be killed and re-created.", first: 4m30s, last: 4m30s, normal: true}
    - {reason: TaintManagerEviction, message: "Cancelling deletion of Pod prod/node-rebooted", first: 4m40s, last: 4m40s, normal: true}
- name: weekly-oom
  want: none
  age: 2000h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 25m}
    - {type: ContainersReady, status: "True", since: 25m}
  containers:
    - {name: app, ready: true, started: true, restarts: 12, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 170h, finished: 25m2s}, state: {stage: running, started: 25m}}
- name: graceful-stop
  want: none
  age: 3h
  phase: Running
  deleted: "-20s"
  grace: 30s
  finalizers: ["example.com/deregister"]
  conditions:
    - {type: Ready, status: "True", since: 2h59m}
    - {type: ContainersReady, status: "True", since: 2h59m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 2h59m}}
  events:
    - {reason: Killing, message: "Stopping container app", container: app, first: 10s, last: 10s, normal: true}
    - {reason: FailedPreStopHook, message: "PreStopHook failed", container: app, first: 9s, last: 9s}
- name: done-on-gone-node
  want: none
  age: 3h
  phase: Succeeded
  restartPolicy: Never
  node: gone
  conditions:
    - {type: Ready, status: "False", reason: PodCompleted, since: 2h}
    - {type: ContainersReady, status: "False", reason: PodCompleted, since: 2h}
  containers:
    - {name: app, state: {stage: terminated, reason: Completed, exitCode: 0, started: 2h59m, finished: 2h}}
- name: warming-up
  want: none
  age: 50s
  phase: Running
  containers:
    - {name: app, probes: [readiness], started: true, state: {stage: running, started: 40s}}
  events:
    - {reason: Started, message: "Started container app", container: app, first: 40s, last: 40s, normal: true}
- name: resize-infeasible
  want: none
  age: 20h
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 19h}
    - {type: ContainersReady, status: "True", since: 19h}
    - {type: PodResizePending, status: "True", reason: Infeasible, message: "Node didn't have enough capacity: cpu, requested: 64000, capacity: 8000", since: 25m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 19h}}
  events:
    - {reason: ResizeInfeasible, message: "Pod resize infeasible: Node didn't have enough capacity: cpu, requested: 64000, capacity: 8000", first: 25m, last: 25m}
- name: errimagepull-dashboard
  want: none
  phase: Running
  readinessGates: ["target-health.elbv2.k8s.aws/k8s-prod-errimagepull-9f8e7d"]
  conditions:
    - {type: ContainersReady, status: "True", since: 29m}
    - {type: Ready, status: "True", since: 12m}
    - {type: "target-health.elbv2.k8s.aws/k8s-prod-errimagepull-9f8e7d", status: "True", since: 12m}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 29m}}
  events:
    - {reason: PolicyViolation, message: "policy require-limits/check-limits fail: validation error: CPU and memory limits are required. rule check-limits failed at path /spec/containers/0/resources/limits/", count: 3, first: 29m, last: 40s}
    - {reason: FailedToRetrieveImagePullSecret, message: "Unable to retrieve some image pull secrets (old-regcred); attempting to pull the image may not succeed.", count: 130, first: 29m, last: 15s}
- name: slow-start-finished
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 2m}
    - {type: ContainersReady, status: "True", since: 2m}
  containers:
    - {name: app, ready: true, started: true, probes: [startup, readiness], state: {stage: running, started: 29m}}
  events:
    - {reason: Unhealthy, message: "Startup probe failed: HTTP probe failed with statuscode: 503", container: app, count: 160, first: 28m, last: 2m10s}
- name: one-of-two-workers-done
  want: none
  phase: Running
  restartPolicy: Never
  containers:
    - {name: shard-a, state: {stage: terminated, reason: Completed, exitCode: 0, started: 29m, finished: 20m}}
    - {name: shard-b, ready: true, started: true, state: {stage: running, started: 29m}}
    - {name: istio-proxy, ready: true, started: true, state: {stage: running, started: 29m}}
- name: sidecar-is-finishing
  want: none
  phase: Running
  restartPolicy: Never
  containers:
    - {name: app, state: {stage: terminated, reason: Completed, exitCode: 0, started: 29m, finished: 20s}}
    - {name: log-shipper, ready: true, started: true, state: {stage: running, started: 29m}}
- name: quick-reboots
  want: none
  phase: Running
  conditions:
    - {type: Ready, status: "True", since: 2m}
  containers:
    - {name: app, ready: true, started: true, restarts: 3, last: {stage: terminated, reason: Unknown, exitCode: 255, started: 9m, finished: 3m}, state: {stage: running, started: 2m}}
  events:
    - {reason: SandboxChanged, message: "Pod sandbox changed, it will be killed and re-created.", first: 2m30s, last: 2m30s, normal: true}
