# Model-written and model-labelled; names, hosts and timelines are made up. Format: model/internal/podcase.
- name: indexer
  want: "CrashLoop/OOMKilled"
  phase: Running
  containers:
    - {name: app, restarts: 8, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 7m, finished: 6m20s}, state: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 70s, finished: 40s}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container app in pod indexer_prod(70fa78e5-ae55-4639-a6b3-32a6da662e98)", container: app, count: 20, first: 29m, last: 39s}
- name: oom-reporter
  want: "CrashLoop/Exit"
  phase: Running
  containers:
    - {name: app, probes: [liveness, readiness], restarts: 10, last: {stage: terminated, reason: Error, exitCode: 1, started: 2m4s, finished: 2m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=app pod=oom-reporter_prod(02687a11-fd4a-43c5-a3f7-11d9d8878bc5)"}}
  events:
    - {reason: Unhealthy, message: "Readiness probe failed: Get \"http://10.4.1.9:8080/ready\": dial tcp 10.4.1.9:8080: connect: connection refused", container: app, count: 3, first: 29m, last: 13m}
    - {reason: BackOff, message: "Back-off restarting failed container app in pod oom-reporter_prod(02687a11-fd4a-43c5-a3f7-11d9d8878bc5)", container: app, count: 110, first: 29m, last: 1m}
    - {reason: FailedToRetrieveImagePullSecret, message: "Unable to retrieve some image pull secrets (old-regcred); attempting to pull the image may not succeed.", count: 130, first: 29m, last: 15s}
- name: schema-init
  want: "CrashLoop/Exit"
  conditions:
    - {type: Initialized, status: "False", reason: ContainersNotInitialized, message: "containers with incomplete status: [schema]"}
  containers:
    - {name: schema, init: true, restarts: 10, last: {stage: terminated, reason: Error, exitCode: 127, started: 3m, finished: 3m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=schema pod=schema-init_prod(3b3a2065-3b2b-422e-a1d0-92417347a167)"}}
    - {name: app, state: {stage: waiting, reason: PodInitializing}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container schema in pod schema-init_prod(3b3a2065-3b2b-422e-a1d0-92417347a167)", container: schema, count: 110, first: 29m, last: 1m}
- name: deadlocked-api
  want: "CrashLoop/LivenessProbe"
  phase: Running
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 2m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 2m}
  containers:
    - {name: app, probes: [liveness], restarts: 9, last: {stage: terminated, reason: Error, exitCode: 137, started: 3m10s, finished: 2m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=app pod=deadlocked-api_prod(2608aec2-691e-484f-a699-1f0e5a597d2e)"}}
  events:
    - {reason: Unhealthy, message: "Liveness probe failed: HTTP probe failed with statuscode: 500", container: app, count: 30, first: 29m, last: 2m30s}
    - {reason: Killing, message: "Container app failed liveness probe, will be restarted", container: app, count: 10, first: 28m, last: 2m30s, normal: true}
    - {reason: BackOff, message: "Back-off restarting failed container app in pod deadlocked-api_prod(2608aec2-691e-484f-a699-1f0e5a597d2e)", container: app, count: 60, first: 22m, last: 1m}
- name: slow-jvm
  want: "CrashLoop/StartupProbe"
  phase: Running
  containers:
    - {name: app, probes: [startup, liveness], started: false, restarts: 9, last: {stage: terminated, reason: Error, exitCode: 143, started: 3m50s, finished: 51s}, state: {stage: running, started: 50s}}
  events:
    - {reason: Unhealthy, message: "Startup probe failed: dial tcp 10.4.2.7:8443: connect: connection refused", container: app, count: 165, first: 29m, last: 10s}
    - {reason: Killing, message: "Container app failed startup probe, will be restarted", container: app, count: 9, first: 27m, last: 53s, normal: true}
- name: mesh-sidecar
  want: "CrashLoop/OOMKilled"
  age: 6h
  phase: Running
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [proxy]", since: 2m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [proxy]", since: 2m}
  containers:
    - {name: proxy, init: true, sidecar: true, restarts: 8, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 2m20s, finished: 2m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=proxy pod=mesh-sidecar_prod(90bc7a5e-4874-4722-aff7-8057ddc11771)"}}
    - {name: app, ready: true, started: true, state: {stage: running, started: 5h59m}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container proxy in pod mesh-sidecar_prod(90bc7a5e-4874-4722-aff7-8057ddc11771)", container: proxy, count: 70, first: 22m, last: 1m}
- name: heap-growth
  want: "CrashLoop/OOMKilled"
  phase: Running
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 3m}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 3m}
  containers:
    - {name: app, probes: [liveness], restarts: 8, last: {stage: terminated, reason: OOMKilled, exitCode: 137, started: 4m, finished: 3m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=app pod=heap-growth_prod(7d9ce74f-b57c-4d89-a360-aba368131d93)"}}
  events:
    - {reason: Unhealthy, message: "Liveness probe failed: Get \"http://10.8.0.4:8080/live\": context deadline exceeded (Client.Timeout exceeded while awaiting headers)", container: app, count: 4, first: 28m, last: 3m5s}
    - {reason: BackOff, message: "Back-off restarting failed container app in pod heap-growth_prod(7d9ce74f-b57c-4d89-a360-aba368131d93)", container: app, count: 70, first: 26m, last: 1m}
- name: one-shot-deploy
  want: "CrashLoop/Exit"
  phase: Running
  containers:
    - {name: app, restarts: 10, last: {stage: terminated, reason: Completed, exitCode: 0, started: 5m50s, finished: 5m49s}, state: {stage: terminated, reason: Completed, exitCode: 0, started: 41s, finished: 40s}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container app in pod one-shot-deploy_prod(af926fb5-bfb7-4159-a1be-d77e28019874)", container: app, count: 32, first: 29m, last: 39s}
    - {reason: DNSConfigForming, message: "Nameserver limits were exceeded, some nameservers have been omitted, the applied nameserver line is: 192.0.2.1 192.0.2.2 192.0.2.3", count: 120, first: 29m, last: 10s}
- name: retrying-job
  want: "CrashLoop/Exit"
  age: 7m
  phase: Running
  restartPolicy: OnFailure
  containers:
    - {name: app, restarts: 5, last: {stage: terminated, reason: Error, exitCode: 2, message: "fatal: secret \"db\" not found; out of memory budget for retries", started: 2m, finished: 118s}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 2m40s restarting failed container=app pod=retrying-job_prod(326e8a4b-7459-448a-a9cf-9a59d4f3eac5)"}}
  events:
    - {reason: BackOff, message: "Back-off restarting failed container app in pod retrying-job_prod(326e8a4b-7459-448a-a9cf-9a59d4f3eac5)", container: app, count: 25, first: 6m40s, last: 10s}
- name: clean-exit-on-kill
  want: "CrashLoop/LivenessProbe"
  phase: Running
  conditions:
    - {type: Ready, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 90s}
    - {type: ContainersReady, status: "False", reason: ContainersNotReady, message: "containers with unready status: [app]", since: 90s}
  containers:
    - {name: app, probes: [liveness, readiness], restarts: 11, last: {stage: terminated, reason: Completed, exitCode: 0, started: 2m10s, finished: 90s}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=app pod=clean-exit-on-kill_prod(b0fd65bb-0333-4931-a85d-4513c470462a)"}}
  events:
    - {reason: Unhealthy, message: "Liveness probe failed: timeout: failed to connect service \"10.8.1.2:50051\" within 1s: context deadline exceeded", container: app, count: 36, first: 29m, last: 91s}
    - {reason: Killing, message: "Container app failed liveness probe, will be restarted", container: app, count: 3, first: 29m, last: 28m, normal: true}
    - {reason: BackOff, message: "Back-off restarting failed container app in pod clean-exit-on-kill_prod(b0fd65bb-0333-4931-a85d-4513c470462a)", container: app, count: 80, first: 26m, last: 1m}
- name: liveness-tester
  want: "CrashLoop/StartupProbe"
  phase: Running
  containers:
    - {name: app, probes: [startup, liveness, readiness], started: false, restarts: 9, last: {stage: terminated, reason: Error, exitCode: 137, started: 3m30s, finished: 2m}, state: {stage: waiting, reason: CrashLoopBackOff, message: "back-off 5m0s restarting failed container=app pod=liveness-tester_prod(12187a43-0bca-4cca-a122-599157261891)"}}
  events:
    - {reason: Unhealthy, message: "Startup probe failed: cat: /tmp/started: No such file or directory\n", container: app, count: 60, first: 29m, last: 2m30s}
    - {reason: Killing, message: "Container app failed startup probe, will be restarted", container: app, count: 10, first: 28m, last: 2m30s, normal: true}
    - {reason: BackOff, message: "Back-off restarting failed container app in pod liveness-tester_prod(12187a43-0bca-4cca-a122-599157261891)", container: app, count: 40, first: 18m, last: 1m}
- name: exits-255-by-itself
  want: "CrashLoop/Exit"
  phase: Running
  containers:
    - {name: app, started: true, restarts: 6, last: {stage: terminated, reason: Error, exitCode: 255, started: 4m, finished: 3m}, state: {stage: running, started: 10s}}
