"""Claims that do not bind, and volumes that do not mount."""
import shop
from cluster import Object, lab, new, wait
from fault import fault
from lane import Lane
from signs import Sign, event, ready

from .placement import tell

UNBOUND = event("unbound immediate PersistentVolumeClaims")
UPLOADS = "PersistentVolumeClaim/uploads"


def use(lane: Lane, name: str, **pod_fields: object) -> None:
    with lane.revise(name) as pod:
        shop.mount(pod, "uploads", "/uploads", persistentVolumeClaim={"claimName": "uploads"})
        pod.update(pod_fields)


def offer(lane: Lane, name: str, claim: Object, zone: str = "eu-1a", **spec: object) -> None:
    """Makes a class, its only volume, and the claim."""
    lane.create(new("StorageClass", claim["spec"]["storageClassName"], provisioner="kubernetes.io/no-provisioner"))
    lane.create(shop.volume(name, claim["spec"]["storageClassName"], zone, **spec))
    lane.create(claim)


def bound(lane: Lane) -> None:
    wait("the claim to bind", lambda: lane.get("PersistentVolumeClaim", "uploads")["status"]["phase"] == "Bound")


@fault("ClaimMissing", UPLOADS)
def claim_missing(lane: Lane) -> Sign:
    """A new revision of reviews mounts a claim that nobody made."""
    use(lane, "reviews")
    return event('persistentvolumeclaim "uploads" not found')


@fault("ClaimMissing", "PersistentVolumeClaim/exports")
def claim_of_cron_job(lane: Lane) -> Sign:
    """The report's CronJob mounts a claim that nobody made."""
    lane.run_report(lambda pod: shop.mount(pod, "exports", "/exports", persistentVolumeClaim={"claimName": "exports"}))
    return event('persistentvolumeclaim "exports" not found')


@fault("StorageClassMissing", "StorageClass/fast-ssd")
def class_missing(lane: Lane) -> Sign:
    """The claim of a new revision of catalog names a class that does not exist."""
    lane.create(shop.claim("uploads", "fast-ssd"))
    use(lane, "catalog")
    return UNBOUND & event('"fast-ssd" not found')


@fault("StorageClassMissing", "StorageClass/gp3")
def class_missing_in_template(lane: Lane) -> Sign:
    """The claim template of a new StatefulSet names a class that does not exist."""
    search = shop.workload(lane.namespace, "search", {"containers": [shop.container("cache")]}, "StatefulSet")
    search["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": shop.claim("data", "gp3")["spec"]}]
    lane.undo.callback(lane.delete, "PersistentVolumeClaim", "data-search-0")
    lane.create(search)
    return UNBOUND & event('"gp3" not found')


@fault("ProvisioningFailed", UPLOADS, simulated=True)
def provisioning_failed(lane: Lane) -> Sign:
    """The cloud refuses to make the disk that a new revision of reviews claims."""
    lane.create(new("StorageClass", "io2", provisioner="ebs.csi.aws.com", parameters={"type": "io2"}))
    lane.create(shop.claim("uploads", "io2"))
    tell(lane, "PersistentVolumeClaim", "uploads", "ebs.csi.aws.com_ebs-csi-controller-0", "Warning", "ProvisioningFailed",
         'failed to provision volume with StorageClass "io2": rpc error: code = Internal desc = Could not create volume: '
         "VolumeLimitExceeded: You have exceeded your maximum io2 storage limit of 20 TiB in this region")
    use(lane, "reviews")
    return UNBOUND


@fault("ProvisioningFailed", UPLOADS)
def provisioning_in_tree(lane: Lane) -> Sign:
    """The class of loyalty's new claim names an in-tree provisioner that Kubernetes has removed."""
    lane.create(new("StorageClass", "gluster", provisioner="kubernetes.io/glusterfs"))
    lane.create(shop.claim("uploads", "gluster"))
    use(lane, "loyalty")
    return UNBOUND & event("no volume plugin matched")


@fault("DriverMissing", UPLOADS)
def provisioner_absent(lane: Lane) -> Sign:
    """The class of cart's new claim names a provisioner that is not installed."""
    lane.create(new("StorageClass", "ceph-block", provisioner="rbd.csi.ceph.com"))
    lane.create(shop.claim("uploads", "ceph-block"))
    use(lane, "cart")
    return UNBOUND & event("external provisioner")


@fault("DriverMissing", "Deployment/payments")
def driver_missing(lane: Lane) -> Sign:
    """A new revision of payments mounts an inline volume whose CSI driver runs on no node."""
    lane.create(new("CSIDriver", "secrets-store.csi.k8s.io", spec={"attachRequired": False, "volumeLifecycleModes": ["Ephemeral"]}))
    with lane.revise("payments") as pod:
        shop.mount(pod, "keys", "/keys", csi={"driver": "secrets-store.csi.k8s.io", "readOnly": True})
    return event("not found in the list of registered CSI drivers")


@fault("NoMatchingVolume", UPLOADS, field="accessModes")
def volume_access_modes(lane: Lane) -> Sign:
    """Catalog's new claim asks for ReadWriteMany, and the only volume of its class is ReadWriteOnce."""
    offer(lane, "media-1", shop.claim("uploads", "media", mode="ReadWriteMany"))
    use(lane, "catalog")
    return UNBOUND


@fault("NoMatchingVolume", UPLOADS, field="capacity")
def volume_capacity(lane: Lane) -> Sign:
    """The new claim of reviews asks for 50Gi, and the only volume of its class has 10Gi."""
    offer(lane, "bulk-1", shop.claim("uploads", "bulk", "50Gi"))
    use(lane, "reviews")
    return UNBOUND


@fault("NoMatchingVolume", UPLOADS, field="selector")
def volume_selector(lane: Lane) -> Sign:
    """Ledger's new claim selects a label that the only volume of its class lacks."""
    offer(lane, "archive-1", shop.claim("uploads", "archive", selector={"matchLabels": {"tier": "gold"}}))
    use(lane, "ledger")
    return UNBOUND


@fault("NoMatchingVolume", UPLOADS, field="claimRef")
def volume_released(lane: Lane) -> Sign:
    """Shipping's claim was made again, and its volume still refers to the deleted one."""
    former = {"namespace": lane.namespace, "name": "uploads", "uid": "6f1c2a9e-52d3-4b7a-9c41-0e8d7b3a5f26"}
    offer(lane, "retained-1", shop.claim("uploads", "retained"), claimRef=former)
    use(lane, "shipping")
    return UNBOUND


@fault("VolumeZone", UPLOADS)
def volume_zone_without_nodes(lane: Lane) -> Sign:
    """The volume of a new revision of reviews is in a zone that has no node."""
    offer(lane, "zonal-1", shop.claim("uploads", "zonal"), "eu-1d")
    bound(lane)
    use(lane, "reviews")
    return event("PersistentVolume's node affinity|volume node affinity conflict")


@fault("VolumeZone", "PersistentVolumeClaim/data-postgres-0")
def volume_zone_moved(lane: Lane) -> Sign:
    """A new revision of postgres selects another zone than its volume's, so its clients fail."""
    with lane.revise("postgres") as pod:
        pod["nodeSelector"] = {shop.ZONE: "eu-1b"}
    return event("0/3 nodes are available") & event("Back-off restarting failed container orders")


@fault("VolumeHeld", UPLOADS)
def volume_held(lane: Lane) -> Sign:
    """Currency's rolling update waits for a ReadWriteOncePod claim that its old pod holds."""
    lab("on", "node-1", "mkdir", "-p", "/var/lib/disks/single-1")
    offer(lane, "single-1", shop.claim("uploads", "single", mode="ReadWriteOncePod"), accessModes=["ReadWriteOncePod"])
    bound(lane)
    use(lane, "currency")
    wait("the claim's first pod", lambda: all(ready(pod) and "volumes" in pod["spec"] for pod in lane.items("Pod", "currency")))
    use(lane, "currency", terminationGracePeriodSeconds=2)
    return event("ReadWriteOncePod")


@fault("MountFailed", "Deployment/payments")
def mount_host_path(lane: Lane) -> Sign:
    """A new revision of payments mounts a host directory that no node has."""
    with lane.revise("payments") as pod:
        shop.mount(pod, "hsm", "/hsm", hostPath={"path": "/var/lib/hsm", "type": "Directory"})
    return event("hostPath type check failed")


@fault("MountFailed", UPLOADS)
def mount_local_disk(lane: Lane) -> Sign:
    """The local volume of a new revision of ledger has a path that does not exist."""
    offer(lane, "scratch-1", shop.claim("uploads", "scratch"))
    bound(lane)
    use(lane, "ledger")
    return event("MountVolume.*does not exist")
