# Model-written and model-labelled; names, hosts and timelines are made up. Format: model/internal/podcase.
- name: api-vpc-cni
  want: "Sandbox/IPExhausted"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"542e38960d758a8901fe81308debd382043a8255ca3303c4c27d9bfc028b565d\": plugin type=\"aws-cni\" name=\"aws-cni\" failed (add): add cmd: failed to assign an IP address to container", count: 105, first: 27m, last: 2m}
- name: web-cilium
  want: "Sandbox/IPExhausted"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"5d1da39d7c23187b12f2b56e142eb8cfe87b179b9d37cd561906112091f17928\": plugin type=\"cilium-cni\" failed (add): unable to allocate IP via local cilium agent: [POST /ipam][502] postIpamFailure  range is full", count: 105, first: 27m, last: 2m}
    - {reason: DNSConfigForming, message: "Nameserver limits were exceeded, some nameservers have been omitted, the applied nameserver line is: 192.0.2.1 192.0.2.2 192.0.2.3", count: 120, first: 29m, last: 10s}
- name: aks-cns-down
  want: "Sandbox/Network"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"ae12d4003ef1a42e4273b8205ad172eb424c369dba05bbd49a6905367e6f1a1c\": plugin type=\"azure-vnet\" failed (add): IPAM Invoker Add failed with error: Failed to get IP address from CNS with error: %w: http request failed: Post \"http://localhost:10090/network/requestipconfig\": dial tcp 127.0.0.1:10090: connect: connection refused", count: 105, first: 27m, last: 2m}
- name: calico-token
  want: "Sandbox/Network"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"37653438370fb79f061efc7ec7fe1825a3ef39c9887a93da8418869f426edea8\": plugin type=\"calico\" failed (add): error getting ClusterInformation: connection is unauthorized: Unauthorized", count: 105, first: 27m, last: 2m}
- name: network-probe-gpu
  want: "Sandbox/Runtime"
  events:
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to get sandbox runtime: no runtime for \"nvidia\" is configured", count: 105, first: 27m, last: 2m}
- name: resolv-missing
  want: "Sandbox/Other"
  events:
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: open /run/systemd/resolve/resolv.conf: no such file or directory", count: 105, first: 27m, last: 2m}
- name: host-local-full
  want: "Sandbox/IPExhausted"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to create pod network sandbox k8s_host-local-full_prod_aaa94026-64f1-441f-a0eb-bc52c9993eb6_0(aaa9402664f1a41f40ebbc52c9993eb66aeb366602958fdfaa283b71e64db123): error adding pod prod_host-local-full to CNI network \"cbr0\": plugin type=\"flannel\" failed (add): failed to allocate for range 0: no IP addresses available in range set: 10.244.7.1-10.244.7.254", count: 105, first: 27m, last: 2m}
- name: aks-subnet
  want: "Sandbox/IPExhausted"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"16fe351b45d8d64fffa6496596dd6d11c1c7b290e8e137e48136b4c351dcff76\": plugin type=\"azure-vnet\" failed (add): IPAM Invoker Add failed with error: Failed to get IP address from CNS with error: %w: AllocateIPConfig failed: not enough IPs available for 594e519a-e499-412b-a943-3b7dd8a97ff0, waiting on Azure CNS to allocate more with NC Status: ", count: 105, first: 27m, last: 2m}
    - {reason: PolicyViolation, message: "policy require-limits/check-limits fail: validation error: CPU and memory limits are required. rule check-limits failed at path /spec/containers/0/resources/limits/", count: 3, first: 29m, last: 40s}
- name: whereabouts-net1
  want: "Sandbox/IPExhausted"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network for sandbox \"6c81c72b6cbea7559a600c2f58a3020266f664b7c5877acf1867f328a5ea081e\": plugin type=\"multus\" name=\"multus-cni-network\" failed (add): [prod/whereabouts-net1:storage-net]: error adding container to network \"storage-net\": error at storage engine: Could not allocate IP in range: ip: 192.0.2.130 / - 192.0.2.134 / range: 192.0.2.128/29 / excludeRanges: []", count: 105, first: 27m, last: 2m}
    - {reason: AddedInterface, message: "Add eth0 [10.128.4.61/23] from ovn-kubernetes", first: 2m5s, last: 2m5s, normal: true}
- name: runtime-monitor
  want: "Sandbox/Network"
  events:
    - {reason: FailedCreatePodSandBox, message: "(combined from similar events): Failed to create pod sandbox: rpc error: code = Unknown desc = failed to set up sandbox container \"18ac3e7343f016890c510e93f935261169d9e3f565436429830faf0934f4f8e4\" network for pod \"runtime-monitor\": networkPlugin cni failed to set up pod \"runtime-monitor_prod\" network: plugin type=\"flannel\" failed (add): loadFlannelSubnetEnv failed: open /run/flannel/subnet.env: no such file or directory", count: 105, first: 27m, last: 2m}
- name: cni-checker
  want: "Sandbox/Runtime"
  events:
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: can't get final child's PID from pipe: EOF: unknown", count: 105, first: 27m, last: 2m}
- name: pause-unreachable
  want: "Sandbox/Runtime|Other"
  events:
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to get sandbox image \"registry.k8s.io/pause:3.9\": failed to pull image \"registry.k8s.io/pause:3.9\": failed to pull and unpack image \"registry.k8s.io/pause:3.9\": failed to resolve reference \"registry.k8s.io/pause:3.9\": failed to do request: Head \"https://registry.k8s.io/v2/pause/manifests/3.9\": dial tcp 192.0.2.90:443: i/o timeout", count: 105, first: 27m, last: 2m}
- name: long-fqdn
  want: "Sandbox/Other"
  events:
    - {reason: FailedCreatePodSandBox, message: "Failed to create pod sandbox: failed to construct FQDN from pod hostname and cluster domain, FQDN long-fqdn.ingest-headless-service-for-reporting.prod.svc.cluster.local is too long (64 characters is the max, 70 characters requested)", count: 105, first: 27m, last: 2m}
- name: sandbox-keeps-dying
  want: "Sandbox/Other"
  events:
    - {reason: SandboxChanged, message: "Pod sandbox changed, it will be killed and re-created.", count: 120, first: 29m, last: 20s, normal: true}
