# Model-written and model-labelled; names, hosts and timelines are made up. Format: model/internal/podcase.
- name: proxy-conf
  want: "Volume/MissingConfigMap"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"tls-secret\" : configmap \"proxy-conf\" not found", count: 21, first: 29m, last: 90s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: webhook-cert
  want: "Volume/MissingSecret"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"cert\" : secret \"webhook-serving-cert\" not found", count: 21, first: 29m, last: 90s}
- name: rules-items
  want: "Volume/MissingKey"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"rules\" : configmap references non-existent config key: alerts.yaml", count: 21, first: 29m, last: 90s}
- name: wiki-rollout
  want: "Volume/MultiAttach"
  events:
    - {reason: FailedAttachVolume, message: "Multi-Attach error for volume \"pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57\" Volume is already used by pod(s) wiki-6c9d7b5f8-t2k4w", first: 30m, last: 30m}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: kafka-ebs
  want: "Volume/AttachFailed"
  events:
    - {reason: FailedAttachVolume, message: "AttachVolume.Attach failed for volume \"pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57\" : rpc error: code = Internal desc = Could not attach volume \"vol-0a1b2c3d4e5f60718\" to node \"i-0f1e2d3c4b5a69788\": operation error EC2: AttachVolume, https response error StatusCode: 403, RequestID: 454349e4-22f0-4297-a91e-ad13e21d3db5, api error UnauthorizedOperation: You are not authorized to perform this operation.", count: 21, first: 29m, last: 90s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: media-nfs
  want: "Volume/MountFailed"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"media\" : mount failed: exit status 32\nMounting command: mount\nMounting arguments: -t nfs nas.example.com:/export/media /var/lib/kubelet/pods/62c66a7a-5dd7-4c31-a661-8063c344e531/volumes/kubernetes.io~nfs/media\nOutput: mount.nfs: access denied by server while mounting nas.example.com:/export/media\n", count: 21, first: 29m, last: 90s}
- name: plots-hcloud
  want: "Volume/MountFailed"
  events:
    - {reason: FailedMount, message: "MountVolume.MountDevice failed for volume \"pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57\" : rpc error: code = Internal desc = failed to stage volume: mount failed: exit status 255\nMounting command: mount\nMounting arguments: -t ext4 -o defaults /dev/disk/by-id/scsi-0HC_Volume_5550123 /var/lib/kubelet/plugins/kubernetes.io/csi/pv/pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57/globalmount\nOutput: mount: mounting /dev/disk/by-id/scsi-0HC_Volume_5550123 on /var/lib/kubelet/plugins/kubernetes.io/csi/pv/pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57/globalmount failed: Resource busy", count: 21, first: 29m, last: 90s}
    - {reason: SuccessfulAttachVolume, message: "AttachVolume.Attach succeeded for volume \"pvc-6b86b273-ff34-4ce1-ad6b-804eff5a3f57\" ", first: 29m, last: 29m, normal: true}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: vault-inline
  want: "Volume/DriverMissing"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"creds\" : kubernetes.io/csi: mounter.SetUpAt failed to get CSI client: driver name secrets-store.csi.k8s.io not found in the list of registered CSI drivers", count: 21, first: 29m, last: 90s}
- name: ci-docker-sock
  want: "Volume/HostPath"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"sock\" : hostPath type check failed: /var/run/docker.sock is not a socket file", count: 21, first: 29m, last: 90s}
    - {reason: FailedToRetrieveImagePullSecret, message: "Unable to retrieve some image pull secrets (old-regcred); attempting to pull the image may not succeed.", count: 130, first: 29m, last: 15s}
- name: bare-timeout
  want: "Volume/Other|MountFailed"
  events:
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[], failed to process volumes=[]: timed out waiting for the condition", count: 21, first: 29m, last: 90s}
- name: init-behind-mount
  want: "Volume/MissingConfigMap"
  conditions:
    - {type: Initialized, status: "False", reason: ContainersNotInitialized, message: "containers with incomplete status: [istio-init]"}
  containers:
    - {name: istio-init, init: true, state: {stage: waiting, reason: PodInitializing}}
    - {name: app, state: {stage: waiting, reason: PodInitializing}}
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"istiod-ca-cert\" : configmap \"istio-ca-root-cert\" not found", count: 22, first: 29m, last: 70s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: projected-creds
  want: "Volume/MissingSecret"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"hostpath-config\" : secret \"multi-attach-keys\" not found", count: 21, first: 29m, last: 90s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
    - {reason: PolicyViolation, message: "policy require-limits/check-limits fail: validation error: CPU and memory limits are required. rule check-limits failed at path /spec/containers/0/resources/limits/", count: 3, first: 29m, last: 40s}
- name: ca-item
  want: "Volume/MissingKey"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"tls\" : references non-existent secret key: ca.crt", count: 21, first: 29m, last: 90s}
- name: mongo-1
  want: "Volume/MultiAttach"
  events:
    - {reason: FailedAttachVolume, message: "Multi-Attach error for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" Volume is already exclusively attached to one node and can't be attached to another", first: 30m, last: 30m}
- name: pd-in-use
  want: "Volume/MultiAttach|AttachFailed"
  events:
    - {reason: FailedAttachVolume, message: "AttachVolume.Attach failed for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" : rpc error: code = Internal desc = unknown Attach error: failed when waiting for zonal op: operation operation-1700000000000-5f1a failed (RESOURCE_IN_USE_BY_ANOTHER_RESOURCE): The disk resource 'projects/example-proj/zones/europe-west1-b/disks/pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03' is already being used by 'projects/example-proj/zones/europe-west1-b/instances/pool-a-x7q2'", count: 21, first: 29m, last: 90s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: longhorn-faulted
  want: "Volume/AttachFailed"
  events:
    - {reason: FailedAttachVolume, message: "AttachVolume.Attach failed for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" : rpc error: code = Aborted desc = volume pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03 is not ready for workloads", count: 21, first: 29m, last: 90s}
- name: rbd-after-multi
  want: "Volume/MountFailed"
  events:
    - {reason: FailedAttachVolume, message: "Multi-Attach error for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" Volume is already used by pod(s) store-5d8f-k2x", first: 30m, last: 30m}
    - {reason: SuccessfulAttachVolume, message: "AttachVolume.Attach succeeded for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" ", first: 24m, last: 24m, normal: true}
    - {reason: FailedMount, message: "MountVolume.MountDevice failed for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" : rpc error: code = Internal desc = rbd: map failed with error an error (exit status 108) occurred while running rbd args: [--id csi-rbd-node -m 192.0.2.21:6789 map pool/csi-vol-4c94485e-0c21-4e6c-a1ce-1dfe7b6bface --device-type krbd], rbd error output: rbd: sysfs write failed", count: 18, first: 23m, last: 1m}
- name: provider-absent
  want: "Volume/MountFailed|DriverMissing"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"creds\" : rpc error: code = Unknown desc = failed to mount secrets store objects for pod prod/provider-absent, err: error connecting to provider \"vault\": provider not found: provider \"vault\"", count: 21, first: 29m, last: 90s}
- name: azdisk-no-plugin
  want: "Volume/DriverMissing"
  events:
    - {reason: FailedAttachVolume, message: "AttachVolume.Attach failed for volume \"pvc-d4735e3a-265e-46ee-a03f-59718b9b5d03\" : CSINode worker-9.example.com does not contain driver disk.csi.azure.com", count: 21, first: 29m, last: 90s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data kube-api-access-q7x2m]: timed out waiting for the condition", count: 12, first: 27m, last: 30s}
- name: node-agent
  want: "Volume/HostPath"
  events:
    - {reason: FailedMount, message: "MountVolume.SetUp failed for volume \"modules\" : hostPath type check failed: /lib/modules is not a directory", count: 21, first: 29m, last: 90s}
- name: claim-deleting
  want: "Volume/Other|MountFailed"
  events:
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[], failed to process volumes=[data]: error processing PVC prod/data-claim: PVC is being deleted", count: 21, first: 29m, last: 90s}
- name: many-files
  want: "Volume/Slow"
  events:
    - {reason: VolumePermissionChangeInProgress, message: "Setting volume ownership for /var/lib/kubelet/pods/u/volumes/data, processed 90210 files.", count: 20, first: 21m, last: 30s}
    - {reason: FailedMount, message: "Unable to attach or mount volumes: unmounted volumes=[data], unattached volumes=[data]: timed out waiting for the condition", count: 9, first: 19m, last: 10s}
