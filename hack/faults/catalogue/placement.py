"""Pods that the scheduler cannot place."""
import shop
from cluster import Object, new
from fault import fault
from lane import Lane
from shop import HOSTNAME, ZONE
from signs import Sign, event, unready

NO_MATCH = "didn't match Pod's node affinity/selector"


def near(app: str, key: str) -> Object:
    return {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}]}


def tell(lane: Lane, kind: str, name: str, source: str, level: str, reason: str, message: str) -> None:
    """Writes the event of a component that the lab lacks."""
    metadata = lane.get(kind, name)["metadata"]
    at = metadata["creationTimestamp"]
    lane.post(new("Event", f"{name}.{metadata['uid'][:8]}", type=level, reason=reason, message=message, count=1,
                  firstTimestamp=at, lastTimestamp=at, source={"component": source}, involvedObject={
                      "apiVersion": "v1", "kind": kind, "namespace": lane.namespace, "name": name, "uid": metadata["uid"]}))


@fault("NodeSelector", "Deployment/cart")
def selector_wrong_value(lane: Lane) -> Sign:
    """A new revision of cart selects pool=generel."""
    with lane.revise("cart") as pod:
        pod["nodeSelector"] = {"pool": "generel"}
    return event(NO_MATCH)


@fault("NodeSelector", "Deployment/payments")
def selector_beside_affinity(lane: Lane) -> Sign:
    """A new revision of payments selects a label that no node has, beside a node affinity that two nodes meet."""
    with lane.revise("payments") as pod:
        pod["nodeSelector"] = {"compliance": "pci", "kubernetes.io/os": "linux"}
        pod["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": shop.requires("pool", "general")}}
    return event(NO_MATCH)


@fault("NodeAffinity", "Deployment/currency")
def affinity_unknown_zone(lane: Lane) -> Sign:
    """A new revision of currency requires zones that have no node."""
    with lane.revise("currency") as pod:
        pod["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": shop.requires(ZONE, "us-1a", "us-1b")}}
    return event(NO_MATCH)


@fault("NodeAffinity", "Deployment/mailer")
def affinity_beside_selector(lane: Lane) -> Sign:
    """A new revision of mailer requires arm64 nodes, beside a selector that a node meets."""
    with lane.revise("mailer") as pod:
        pod["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": shop.requires("kubernetes.io/arch", "arm64")}}
    return event(NO_MATCH)


@fault("PodAffinity", "Deployment/cart")
def pod_affinity_absent(lane: Lane) -> Sign:
    """A new revision of cart must run beside app=redis, and no pod has that label."""
    with lane.revise("cart") as pod:
        pod["affinity"] = {"podAffinity": near("redis", HOSTNAME)}
    return event("didn't match pod affinity rules")


@fault("PodAffinity", "Deployment/mailer")
def pod_affinity_other_pool(lane: Lane) -> Sign:
    """A new revision of mailer must run in postgres's zone, where its pool has no node."""
    with lane.revise("mailer") as pod:
        pod["affinity"] = {"podAffinity": near("postgres", ZONE)}
    return event("didn't match pod affinity rules")


@fault("PodAntiAffinity", "Deployment/currency")
def anti_affinity_replicas(lane: Lane) -> Sign:
    """A new revision of currency wants three replicas on different nodes, and may use two nodes."""
    with lane.revise("currency", replicas=3) as pod:
        pod["nodeSelector"] = {"pool": "general"}
        pod["affinity"] = {"podAntiAffinity": near("currency", HOSTNAME)}
    return event("didn't match pod anti-affinity rules")


@fault("PodAntiAffinity", "Deployment/shipping")
def anti_affinity_daemon(lane: Lane) -> Sign:
    """A new revision of shipping avoids log-agent, which runs on every node."""
    with lane.revise("shipping") as pod:
        pod["affinity"] = {"podAntiAffinity": near("log-agent", HOSTNAME)}
    return event("didn't match pod anti-affinity rules")


def spread(app: str, key: str, **more: object) -> list[Object]:
    return [{"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": app}}, **more}]


@fault("TopologySpread", "Deployment/catalog")
def spread_missing_label(lane: Lane) -> Sign:
    """A new revision of catalog spreads over racks, and no node has that label."""
    with lane.revise("catalog") as pod:
        pod["topologySpreadConstraints"] = spread("catalog", "topology.example.com/rack")
    return event("topology spread constraints")


@fault("TopologySpread", "Deployment/cart")
def spread_too_few_zones(lane: Lane) -> Sign:
    """A new revision of cart spreads over at least three zones, and its pool has two."""
    with lane.revise("cart") as pod:
        pod["nodeSelector"] = {"pool": "general"}
        pod["topologySpreadConstraints"] = spread("cart", ZONE, minDomains=3)
    return event("topology spread constraints")


@fault("Taint", "Deployment/mailer")
def toleration_removed(lane: Lane) -> Sign:
    """A new revision of mailer lost its toleration of the only pool that it selects."""
    with lane.revise("mailer") as pod:
        del pod["tolerations"]
    return event("untolerated taint")


@fault("Taint", "Deployment/mailer", alone=True)
def taint_added(lane: Lane) -> Sign:
    """The only batch node was tainted for maintenance, and mailer's pod was replaced."""
    taints = [shop.BATCH, {"key": "maintenance", "value": "kernel", "effect": "NoSchedule"}]
    lane.change("Node", "node-3", {"spec": {"taints": taints}}, {"spec": {"taints": [shop.BATCH]}})
    lane.restart("mailer")
    return event("untolerated taint")


def cordon(lane: Lane, node: str) -> None:
    lane.change("Node", node, {"spec": {"unschedulable": True}}, {"spec": {"unschedulable": None}})


@fault("Cordoned", "Node/node-3", alone=True)
def cordoned_pool(lane: Lane) -> Sign:
    """The only batch node was cordoned, and mailer's pod was replaced."""
    cordon(lane, "node-3")
    lane.restart("mailer")
    return event("were unschedulable")


@fault("Cordoned", "Node/node-1", alone=True)
def cordoned_database_node(lane: Lane) -> Sign:
    """The node with postgres's local volume was cordoned and its pod deleted, so its clients fail."""
    cordon(lane, "node-1")
    lane.restart("postgres")
    return event("were unschedulable") & event("Back-off restarting failed container orders")


@fault("HostPort", "Deployment/currency")
def host_port_replicas(lane: Lane) -> Sign:
    """A new revision of currency takes a host port, with three replicas for two nodes."""
    with lane.revise("currency", replicas=3, strategy={"type": "Recreate"}) as pod:
        pod["nodeSelector"] = {"pool": "general"}
        pod["containers"][0]["ports"][0]["hostPort"] = 7000
    return event("didn't have free ports")


@fault("HostPort", "Deployment/mailer")
def host_port_rollout(lane: Lane) -> Sign:
    """Mailer's rolling update waits for a host port that its old pod holds on the only node of its pool."""
    ports = [{"containerPort": 8080, "hostPort": 2525}]
    with lane.revise_app("mailer") as app:
        app["ports"] = ports
    lane.settle(["mailer"])
    with lane.revise_app("mailer") as app:
        app.update(ports=ports, workingDir="/tmp")
    return event("didn't have free ports")


@fault("SchedulerMissing", "Deployment/reviews")
def scheduler_missing(lane: Lane) -> Sign:
    """A new revision of reviews names a scheduler that does not run."""
    with lane.revise("reviews") as pod:
        pod["schedulerName"] = "bin-packer"
    return unready("reviews", seconds=125)


@fault("SchedulerMissing", "CronJob/report")
def scheduler_of_cron_job(lane: Lane) -> Sign:
    """The report's CronJob names a batch scheduler that is not installed."""
    lane.run_report(lambda pod: pod.update(schedulerName="volcano"))
    return unready("report", seconds=125)


@fault("Queued", "CronJob/report", simulated=True)
def queued(lane: Lane) -> Sign:
    """The report's pod has Kueue's scheduling gate, and its queue does not admit it."""
    lane.run_report(lambda pod: pod.update(schedulingGates=[{"name": "kueue.x-k8s.io/admission"}]))
    return unready("report")
