# Model-written and model-labelled; names, hosts and timelines are made up. Format: model/internal/podcase.
- name: catalog-503
  want: "NotReady/ReadinessProbe"
  phase: Running
  containers:
    - {name: app, probes: [readiness], started: true, state: {stage: running, started: 29m}}
  events:
    - {reason: FailedScheduling, message: "0/3 nodes are available: 3 Insufficient cpu.", first: 30m, last: 30m}
    - {reason: Unhealthy, message: "Readiness probe failed: HTTP probe failed with statuscode: 503", container: app, count: 190, first: 29m, last: 4m}
    - {reason: DNSConfigForming, message: "Nameserver limits were exceeded, some nameservers have been omitted, the applied nameserver line is: 192.0.2.1 192.0.2.2 192.0.2.3", count: 120, first: 29m, last: 10s}
- name: wal-replay
  want: "NotReady/StartupProbe"
  phase: Running
  containers:
    - {name: app, probes: [startup, readiness], started: false, state: {stage: running, started: 29m}}
  events:
    - {reason: Unhealthy, message: "Startup probe failed: HTTP probe failed with statuscode: 503", container: app, count: 115, first: 28m, last: 3m}
- name: alb-target
  want: "NotReady/ReadinessGate"
  phase: Running
  readinessGates: ["target-health.elbv2.k8s.aws/k8s-prod-shop-1a2b3c4d5e"]
  conditions:
    - {type: ContainersReady, status: "True", since: 29m}
    - {type: Ready, status: "False", reason: ReadinessGatesNotReady, message: "the status of pod readiness gate \"target-health.elbv2.k8s.aws/k8s-prod-shop-1a2b3c4d5e\" is not \"True\", but False"}
    - {type: "target-health.elbv2.k8s.aws/k8s-prod-shop-1a2b3c4d5e", status: "False", reason: "Target.Timeout", message: "Request timed out", since: 28m}
  containers:
    - {name: app, ready: true, started: true, probes: [readiness], state: {stage: running, started: 29m}}
- name: stale-ready-flag
  want: "NotReady/Other"
  age: 50h
  phase: Running
  conditions:
    - {type: ContainersReady, status: "True", since: 49h}
    - {type: Ready, status: "False", since: 2h}
  containers:
    - {name: app, ready: true, started: true, state: {stage: running, started: 49h}}
- name: went-unready
  want: "NotReady/ReadinessProbe"
  age: 400h
  phase: Running
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [envoy]", since: 45m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [envoy]", since: 45m}
  containers:
    - {name: app, ready: true, started: true, restarts: 14, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 130h, finished: 120h}, state: {stage: running, started: 120h}}
    - {name: envoy, probes: [startup, readiness], started: true, state: {stage: running, started: 399h}}
  events:
    - {reason: Unhealthy, message: "Readiness probe failed: Get \"http://10.8.3.3:15021/healthz/ready\": dial tcp 10.8.3.3:15021: connect: connection refused", container: envoy, count: 270, first: 45m, last: 10s}
- name: weights-loading
  want: "NotReady/StartupProbe"
  phase: Running
  containers:
    - {name: app, probes: [startup], started: false, state: {stage: running, started: 24m}}
  events:
    - {reason: Pulled, message: "Successfully pulled image \"registry.example.com/team/app:1\" in 5m31s (5m31s including waiting)", container: app, first: 24m, last: 24m, normal: true}
    - {reason: FailedToRetrieveImagePullSecret, message: "Unable to retrieve some image pull secrets (old-regcred); attempting to pull the image may not succeed.", count: 130, first: 29m, last: 15s}
- name: neg-gate
  want: "NotReady/ReadinessGate"
  phase: Running
  readinessGates: ["cloud.google.com/load-balancer-neg-ready"]
  conditions:
    - {type: ContainersReady, status: "True", since: 29m}
    - {type: Ready, status: "False", reason: ReadinessGatesNotReady, message: "corresponding condition of pod readiness gate \"cloud.google.com/load-balancer-neg-ready\" does not exist."}
  containers:
    - {name: app, ready: true, started: true, probes: [readiness], state: {stage: running, started: 29m20s}}
  events:
    - {reason: Unhealthy, message: "Readiness probe failed: HTTP probe failed with statuscode: 500", container: app, first: 29m10s, last: 29m10s}
- name: node-blip
  want: "NotReady/Other"
  age: 70h
  phase: Running
  conditions:
    - {type: ContainersReady, status: "True", since: 69h}
    - {type: Ready, status: "False", since: 35m}
  containers:
    - {name: app, ready: true, started: true, probes: [readiness], state: {stage: running, started: 69h}}
  events:
    - {reason: NodeNotReady, message: "Node is not ready", first: 35m, last: 35m}
- name: job-with-mesh
  want: "NotReady/Sidecar"
  age: 5h
  phase: Running
  restartPolicy: OnFailure
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 4h}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 4h}
  containers:
    - {name: app, state: {stage: terminated, reason: Completed, exitCode: 0, started: 4h59m, finished: 4h}}
    - {name: istio-proxy, ready: true, started: true, probes: [readiness], state: {stage: running, started: 4h59m}}
- name: job-with-sql-proxy
  want: "NotReady/Sidecar"
  phase: Running
  restartPolicy: OnFailure
  containers:
    - {name: db, image: "registry.example.com/connectors/cloud-sql-proxy:2", ready: true, started: true, state: {stage: running, started: 29m}}
    - {name: migrate, state: {stage: terminated, reason: Completed, exitCode: 0, started: 29m, finished: 20m}}
