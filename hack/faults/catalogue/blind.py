"""Faults written without sight of the rules, to measure them: pods that are not made, placed or started."""
import json

import shop
from cluster import Object, new, wait
from fault import fault
from lane import Lane
from shop import HOSTNAME, REGISTRY, ZONE
from signs import Sign, crashing, event, ready, some_pod, unready, waiting

from .admission import enforce, quota, webhook
from .images import BACKING_OFF
from .placement import NO_MATCH, near, spread
from .references import CONFIG_ERROR
from .room import allocatable
from .storage import UNBOUND

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
RECREATE = {"type": "Recreate"}


def unscheduled(app: str) -> Sign:
    return some_pod(app, lambda pod: "nodeName" not in pod["spec"]) & event("0/3 nodes are available")


def mount_claim(pod: Object, name: str) -> None:
    shop.mount(pod, name, f"/{name}", persistentVolumeClaim={"claimName": name})


def static_class(lane: Lane, name: str, **fields: object) -> None:
    lane.create(new("StorageClass", name, provisioner="kubernetes.io/no-provisioner", **fields))


def bind(lane: Lane, claim: Object) -> None:
    lane.create(claim)
    wait("the claim to bind", lambda: lane.get("PersistentVolumeClaim", claim["metadata"]["name"])["status"]["phase"] == "Bound")


def pull_secret(lane: Lane, name: str, registry: str) -> None:
    login = {"auths": {registry: {"username": "deploy", "password": "example"}}}
    lane.create(new("Secret", name, type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": json.dumps(login)}))


@fault("NodeSelector", "Deployment/ledger")
def blind_selector_pair(lane: Lane) -> Sign:
    """A new revision of ledger selects a pool and a zone that both exist, but on no one node."""
    with lane.revise("ledger") as pod:
        pod["nodeSelector"] = {"pool": "general", ZONE: "eu-1c"}
    return event(NO_MATCH)


@fault("NodeSelector", "StatefulSet/cache")
def blind_selector_retired_node(lane: Lane) -> Sign:
    """Cache is pinned to a node that is gone, so its clients fail."""
    with lane.revise("cache") as pod:
        pod["nodeSelector"] = {HOSTNAME: "node-7"}
    return unscheduled("cache") & crashing("mailer")


@fault("NodeAffinity", "Deployment/storefront")
def blind_affinity_and_for_or(lane: Lane) -> Sign:
    """A new revision of storefront lists two zones in one term, which requires both at once."""
    zones = [{"key": ZONE, "operator": "In", "values": [zone]} for zone in ("eu-1a", "eu-1b")]
    with lane.revise("storefront") as pod:
        pod["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": zones}]}}}
    return event(NO_MATCH)


@fault("Taint", "Deployment/mailer")
def blind_toleration_wrong_effect(lane: Lane) -> Sign:
    """A new revision of mailer tolerates its pool's taint with the effect NoExecute, and the taint is NoSchedule."""
    with lane.revise("mailer") as pod:
        pod["tolerations"] = [{**shop.BATCH, "effect": "NoExecute"}]
    return event("untolerated taint")


@fault("Taint", "CronJob/report")
def blind_toleration_wrong_key(lane: Lane) -> Sign:
    """The report moved to the batch pool by node affinity, and tolerates the pool's label instead of its taint."""
    lane.run_report(lambda pod: pod.update(
        affinity={"nodeAffinity": {REQUIRED: shop.requires("pool", "batch")}}, tolerations=[{**shop.BATCH, "key": "pool"}]))
    return event("untolerated taint")


@fault("PodAntiAffinity", "Deployment/catalog")
def blind_anti_affinity_surge(lane: Lane) -> Sign:
    """Catalog has one pod on each node of its pool and allows no second, so its rolling update cannot surge."""
    apart = {"nodeSelector": {"pool": "general"}, "affinity": {"podAntiAffinity": near("catalog", HOSTNAME)}}
    with lane.revise("catalog", strategy=RECREATE) as pod:
        pod.update(apart)
    lane.settle(["catalog"])
    with lane.revise("catalog") as pod:
        pod.update(apart)
        shop.set_env(pod["containers"][0], LOG_FORMAT="json")
    return event("anti-affinity rules")


@fault("PodAffinity", "Deployment/loyalty")
def blind_pod_affinity_namespace(lane: Lane) -> Sign:
    """A new revision of loyalty must run beside cache, and looks for it in another namespace."""
    beside = near("cache", HOSTNAME)
    beside[REQUIRED][0]["namespaces"] = ["data"]
    with lane.revise("loyalty") as pod:
        pod["affinity"] = {"podAffinity": beside}
    return event("didn't match pod affinity rules")


@fault("TopologySpread", "Deployment/currency")
def blind_spread_counts_tainted_zone(lane: Lane) -> Sign:
    """Currency's four replicas must spread evenly over zones, and the batch pool's zone counts as an empty one."""
    with lane.revise("currency", replicas=4, strategy=RECREATE) as pod:
        pod["topologySpreadConstraints"] = spread("currency", ZONE)
    return unscheduled("currency") & event("topology spread constraints")


@fault("HostPort", "DaemonSet/node-metrics")
def blind_host_port_second_agent(lane: Lane) -> Sign:
    """A new DaemonSet wants the host port that log-agent holds on every node."""
    ports = [{"name": "metrics", "containerPort": 8080, "hostPort": 9100}]
    with lane.revise_app("log-agent") as app:
        app["ports"] = ports
    lane.settle(["log-agent"])
    exporter = {**shop.container("proxy"), "name": "exporter", "ports": ports}
    lane.create(shop.workload(lane.namespace, "node-metrics", {"containers": [exporter], "tolerations": [shop.BATCH]}, "DaemonSet"))
    return event("didn't have free ports")


@fault("TooLarge", "Deployment/checkout", field="cpu")
def blind_too_large_together(lane: Lane) -> Sign:
    """Each container of a new revision of checkout would fit a node, and the two together do not."""
    with lane.revise("checkout") as pod:
        for each in pod["containers"]:
            each["resources"]["requests"]["cpu"] = f"{allocatable(lane)['cpu'] * 3 // 5}m"
    return event("Insufficient cpu")


@fault("TooLarge", "CronJob/report", field="memory")
def blind_too_large_limit_only(lane: Lane) -> Sign:
    """The report has a generous memory limit and no request, so the limit is its request."""
    limit = f"{allocatable(lane)['memory'] // 1024 + 8}Gi"
    lane.run_report(lambda pod: pod["containers"][0].update(resources={"limits": {"memory": limit}}))
    return event("Insufficient memory")


@fault("ClusterFull", "Deployment/shipping", field="ephemeral-storage")
def blind_full_scratch_disk(lane: Lane) -> Sign:
    """Two transcoders reserve most of the general pool's scratch disk, and leave too little for a new revision of shipping."""
    disk = lane.get("Node", "node-1")["status"]["allocatable"]["ephemeral-storage"]
    mebibytes = int(disk.removesuffix("Ki")) >> (10 if disk.endswith("Ki") else 20)
    transcoder = {**shop.container("proxy"), "name": "transcoder"}
    transcoder["resources"]["requests"]["ephemeral-storage"] = f"{mebibytes * 4 // 5}Mi"
    lane.create(shop.workload(lane.namespace, "transcoder", {"containers": [transcoder]}, replicas=2))
    wait("the transcoders", lambda: sum(map(ready, lane.items("Pod", "transcoder"))) == 2)
    with lane.revise("shipping") as pod:
        pod["nodeSelector"] = {"pool": "general"}
        pod["containers"][0]["resources"]["requests"]["ephemeral-storage"] = f"{mebibytes // 3}Mi"
    return event("Insufficient ephemeral-storage")


@fault("ClaimMissing", "PersistentVolumeClaim/receipts")
def blind_claim_second_of_two(lane: Lane) -> Sign:
    """A new revision of ledger mounts two claims; one is bound, and the other was never made."""
    static_class(lane, "books")
    lane.create(shop.volume("books-1", "books"))
    bind(lane, shop.claim("journal", "books"))
    with lane.revise("ledger") as pod:
        mount_claim(pod, "journal")
        mount_claim(pod, "receipts")
    return event('persistentvolumeclaim "receipts" not found')


@fault("StorageClassMissing", "StorageClass/premium-rwo")
def blind_class_of_ephemeral_volume(lane: Lane) -> Sign:
    """The ephemeral volume of a new revision of shipping names a class of another cloud."""
    with lane.revise("shipping") as pod:
        shop.mount(pod, "index", "/index", ephemeral={"volumeClaimTemplate": {"spec": shop.claim("index", "premium-rwo")["spec"]}})
    return event('"premium-rwo" not found')


@fault("NoMatchingVolume", "PersistentVolumeClaim/photos", field="capacity")
def blind_volume_decimal_size(lane: Lane) -> Sign:
    """The claim of reviews asks for 100Gi from a class that binds late, and its only volume has 100G."""
    static_class(lane, "local-nvme", volumeBindingMode="WaitForFirstConsumer")
    lane.create(shop.volume("nvme-1", "local-nvme", capacity={"storage": "100G"}))
    lane.create(shop.claim("photos", "local-nvme", "100Gi"))
    with lane.revise("reviews") as pod:
        mount_claim(pod, "photos")
    return event("didn't find available persistent volumes")


@fault("NoMatchingVolume", "PersistentVolumeClaim/spool", field="claimRef")
def blind_volume_reserved(lane: Lane) -> Sign:
    """The only volume for loyalty's claim is reserved for a claim of the same name in staging."""
    static_class(lane, "spools")
    lane.create(shop.volume("spool-1", "spools", claimRef={"namespace": "staging", "name": "spool"}))
    lane.create(shop.claim("spool", "spools", volumeName="spool-1"))
    with lane.revise("loyalty") as pod:
        mount_claim(pod, "spool")
    return UNBOUND


@fault("VolumeZone", "PersistentVolumeClaim/outbox")
def blind_volume_outside_pool(lane: Lane) -> Sign:
    """Mailer's new claim is bound to a volume in a zone where its pool has no node."""
    static_class(lane, "zonal-hdd")
    lane.create(shop.volume("outbox-1", "zonal-hdd", "eu-1b"))
    bind(lane, shop.claim("outbox", "zonal-hdd"))
    with lane.revise("mailer") as pod:
        mount_claim(pod, "outbox")
    return event("PersistentVolume's node affinity|volume node affinity conflict")


@fault("DriverMissing", "PersistentVolumeClaim/assets")
def blind_driver_of_bound_volume(lane: Lane) -> Sign:
    """Gateway's new claim is bound to a shared volume whose CSI driver runs on no node."""
    lane.create(new("CSIDriver", "efs.csi.aws.com", spec={"attachRequired": False}))
    static_class(lane, "efs")
    lane.create(shop.volume("assets-1", "efs", accessModes=["ReadWriteMany"], nodeAffinity=None,
                            csi={"driver": "efs.csi.aws.com", "volumeHandle": "fs-0a1b2c3d"}))
    bind(lane, shop.claim("assets", "efs", mode="ReadWriteMany"))
    with lane.revise("gateway") as pod:
        mount_claim(pod, "assets")
    return event("not found in the list of registered CSI drivers")


@fault("Quota", "ResourceQuota/compute", field="storage")
def blind_quota_storage(lane: Lane) -> Sign:
    """Postgres was scaled up, and the quota has no room for the second pod's claim."""
    quota(lane, {"requests.storage": "15Gi", "persistentvolumeclaims": "5"})
    lane.scale("postgres", 2)
    return event("exceeded quota")


@fault("LimitRange", "Deployment/storefront")
def blind_limit_range_default(lane: Lane) -> Sign:
    """A new revision of storefront requests more CPU than the limit that a LimitRange gives it by default."""
    lane.create(new("LimitRange", "defaults", spec={"limits": [{"type": "Container", "default": {"cpu": "200m"}}]}))
    with lane.revise_app("storefront") as app:
        app["resources"]["requests"]["cpu"] = "250m"
    return event("must be less than or equal to cpu limit")


@fault("ServiceAccountMissing", "ServiceAccount/report-runner")
def blind_account_of_cron_job(lane: Lane) -> Sign:
    """The report's CronJob names its ServiceAccount by a former name."""
    lane.create(new("ServiceAccount", "report"))
    lane.run_report(lambda pod: pod.update(serviceAccountName="report-runner"))
    return event('serviceaccount "report-runner" not found')


@fault("PodSecurity", "StatefulSet/cache")
def blind_security_init_container(lane: Lane) -> Sign:
    """A new revision of cache has an init container with a capability that the baseline level forbids, so its clients fail."""
    enforce(lane, "baseline")
    with lane.revise("cache") as pod:
        pod["initContainers"] = [{**shop.container("cache"), "name": "tune-kernel", "command": ["true"],
                                  "securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}]
    return event("violates PodSecurity") & crashing("mailer")


@fault("Webhook", "ValidatingWebhookConfiguration/image-policy")
def blind_webhook_wrong_port(lane: Lane) -> Sign:
    """A validating webhook names a port that its Service lacks, and blocks a rollout and the report."""
    lane.create(shop.workload(lane.namespace, "image-policy", {"containers": [shop.server("payments", "https")]}))
    lane.create(new("Service", "image-policy", spec={"selector": {"app": "image-policy"}, "ports": [{"port": 8443}]}))
    lane.await_sign(some_pod("image-policy", ready))
    webhook(lane, "ValidatingWebhookConfiguration", "image-policy",
            service={"namespace": lane.namespace, "name": "image-policy", "path": "/validate", "port": 443})
    with lane.revise_app("shipping") as app:
        shop.set_env(app, LOG_FORMAT="json")
    lane.run_report(lambda _: None)
    return event("failed calling webhook")


@fault("SecretMissing", "Secret/orders-migrator")
def blind_secret_of_init_container(lane: Lane) -> Sign:
    """The migration of a new revision of orders takes its environment from an absent Secret, after an optional one."""
    with lane.revise("orders") as pod:
        pod["initContainers"][0]["envFrom"] = [{"secretRef": {"name": "orders-overrides", "optional": True}},
                                               {"secretRef": {"name": "orders-migrator"}}]
    return waiting("orders", CONFIG_ERROR)


@fault("ConfigMapMissing", "ConfigMap/log-agent-5g8k2m9t4c")
def blind_config_pruned(lane: Lane) -> Sign:
    """Log-agent mounts a generated ConfigMap by a hash that was pruned; one with another hash exists."""
    lane.create(new("ConfigMap", "log-agent-h7d6b2f8kk", data={"agent.conf": "level=info"}))
    with lane.revise("log-agent") as pod:
        shop.mount(pod, "config", "/etc/agent", configMap={"name": "log-agent-5g8k2m9t4c"})
    return event('configmap "log-agent-5g8k2m9t4c" not found')


@fault("KeyMissing", "Secret/gateway-tls")
def blind_key_in_projected_secret(lane: Lane) -> Sign:
    """A new revision of gateway projects ca.crt from a Secret that has only a certificate and its key."""
    lane.create(new("Secret", "gateway-tls", stringData={"tls.crt": "certificate", "tls.key": "key"}))
    items = [{"key": key, "path": key} for key in ("tls.crt", "tls.key", "ca.crt")]
    with lane.revise("gateway") as pod:
        shop.mount(pod, "certs", "/etc/certs", projected={"sources": [
            {"configMap": {"name": "shop-settings"}}, {"secret": {"name": "gateway-tls", "items": items}}]})
    return event("non-existent secret key")


@fault("PullSecretMissing", "Secret/registry-creds")
def blind_pull_secret_misspelt(lane: Lane) -> Sign:
    """The report pulls from a private registry with registry-creds, and the Secret is named registry-credentials."""
    lane.create(new("Secret", "registry-credentials", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": "{}"}))

    def revise(pod: Object) -> None:
        pod["imagePullSecrets"] = [{"name": "registry-creds"}]
        pod["containers"][0]["image"] = "127.0.0.1:5001/analytics/report:3.2"
    lane.run_report(revise)
    return waiting("report", BACKING_OFF)


@fault("ImageMissing", "Deployment/payments")
def blind_image_only_in_node_cache(lane: Lane) -> Sign:
    """A new revision of payments always pulls its image, which the nodes have and the registry no longer does."""
    with lane.revise_app("payments") as app:
        app["imagePullPolicy"] = "Always"
    return waiting("payments", BACKING_OFF)


@fault("RegistryUnreachable", "Deployment/loyalty")
def blind_registry_name(lane: Lane) -> Sign:
    """A new revision of loyalty pulls from a registry whose name does not resolve."""
    with lane.revise_app("loyalty") as app:
        app["image"] = "harbor.corp.invalid/shop/loyalty:1.0.0"
    return waiting("loyalty", BACKING_OFF)


@fault("RegistryDenied", "Deployment/checkout")
def blind_registry_login_for_other_host(lane: Lane) -> Sign:
    """Checkout's sidecar moved to a private registry, and its pull secret is for the former one."""
    pull_secret(lane, "mesh-pull", REGISTRY.partition("/")[0])
    with lane.revise("checkout") as pod:
        pod["imagePullSecrets"] = [{"name": "mesh-pull"}]
        pod["containers"][1]["image"] = "127.0.0.1:5001/mesh/proxy:1.22.3"
    return waiting("checkout", BACKING_OFF)


@fault("StaleRevision", "Pod/cache-1")
def blind_stale_pending(lane: Lane) -> Sign:
    """Cache's second pod still waits for 64 cores, which a later revision has put right to 64m."""
    with lane.revise_app("cache", replicas=2) as app:
        app["resources"]["requests"]["cpu"] = "64"
    lane.await_sign(unscheduled("cache"))
    with lane.revise_app("cache", replicas=2) as app:
        app["resources"]["requests"]["cpu"] = "64m"
    return unready("cache") & event("Insufficient cpu")
