"""Pods for which no node has room."""
import shop
from cluster import Object, wait
from fault import fault
from lane import Lane
from signs import Sign, event, ready

from .placement import tell


def ask(lane: Lane, name: str, resource: str, amount: str, **spec: object) -> Sign:
    with lane.revise_app(name, **spec) as app:
        app["resources"]["requests"][resource] = app["resources"]["limits"][resource] = amount
    return event(f"Insufficient {resource}")


def allocatable(lane: Lane) -> Object:
    """Returns a node's millicores and mebibytes."""
    room = lane.get("Node", "node-1")["status"]["allocatable"]
    return {"cpu": int(room["cpu"]) * 1000, "memory": int(room["memory"].removesuffix("Ki")) // 1024}


def hog(lane: Lane, resource: str, amount: str) -> None:
    """Reserves the amount on both general nodes."""
    app = {**shop.container("log-agent"), "name": "notebook", "resources": {"requests": {resource: amount}}}
    lane.create(shop.workload(lane.namespace, "notebook", {"containers": [app]}, replicas=2))
    wait("the notebooks", lambda: sum(map(ready, lane.items("Pod", "notebook"))) == 2)


@fault("TooLarge", "Deployment/checkout", field="cpu")
def too_large_cpu(lane: Lane) -> Sign:
    """A new revision of checkout requests 500 cores, for 500m."""
    return ask(lane, "checkout", "cpu", "500")


@fault("TooLarge", "Deployment/ledger", field="memory")
def too_large_memory(lane: Lane) -> Sign:
    """A new revision of ledger requests 512Gi, for 512Mi."""
    return ask(lane, "ledger", "memory", "512Gi")


@fault("TooLarge", "Deployment/reviews", field="nvidia.com/gpu")
def too_large_gpu(lane: Lane) -> Sign:
    """A new revision of reviews requests a GPU, and no node has one."""
    return ask(lane, "reviews", "nvidia.com/gpu", "1")


@fault("TooLarge", "Deployment/orders", field="ephemeral-storage")
def too_large_init_container(lane: Lane) -> Sign:
    """The init container of a new revision of orders requests 20Ti of scratch disk."""
    with lane.revise("orders") as pod:
        pod["initContainers"][0]["resources"]["requests"]["ephemeral-storage"] = "20Ti"
    return event("Insufficient ephemeral-storage")


@fault("ClusterFull", "Deployment/currency", field="cpu", alone=True)
def full_cpu(lane: Lane) -> Sign:
    """Notebooks hold most of the CPU, and leave no room for a new revision of currency."""
    cpu = allocatable(lane)["cpu"]
    hog(lane, "cpu", f"{cpu * 3 // 4}m")
    return ask(lane, "currency", "cpu", f"{cpu // 4}m")


@fault("ClusterFull", "Deployment/currency", field="memory", alone=True)
def full_memory(lane: Lane) -> Sign:
    """Currency has three replicas that each need more than half a node's memory, and two nodes to use."""
    return ask(lane, "currency", "memory", f"{allocatable(lane)['memory'] * 3 // 5}Mi", replicas=3, strategy={"type": "Recreate"})


@fault("ScaleUpRefused", "Deployment/shipping", simulated=True, alone=True)
def scale_up_refused(lane: Lane) -> Sign:
    """The nodes are too full for a new revision of shipping, and the autoscaler's node group is at its largest."""
    cpu = allocatable(lane)["cpu"]
    hog(lane, "cpu", f"{cpu * 3 // 4}m")
    sign = ask(lane, "shipping", "cpu", f"{cpu // 2}m")
    wait("the new pod", lambda: len(lane.items("Pod", "shipping")) == 2)
    name = next(pod["metadata"]["name"] for pod in lane.items("Pod", "shipping") if not ready(pod))
    tell(lane, "Pod", name, "cluster-autoscaler", "Normal", "NotTriggerScaleUp",
         "pod didn't trigger scale-up: 1 max node group size reached, 1 node(s) had untolerated taint {dedicated: batch}")
    return sign
