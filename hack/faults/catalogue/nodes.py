"""Nodes that are lost, broken, or Ready and harmful."""
import subprocess

import shop
from cluster import HERE, LAB, call, lab, new, path, wait
from fault import fault
from lane import Lane
from signs import Sign, condition, crashing, event, ready, some_pod

REPLICATED = ("cart", "catalog", "checkout")


def reports(lane: Lane, node: str, kind: str, status: str) -> Sign:
    return Sign(lambda *_: condition(lane.get("Node", node), kind).get("status") == status)


def cut(lane: Lane, node: str) -> Sign:
    lane.undo.callback(lane.await_sign, reports(lane, node, "Ready", "True"))
    lane.undo.callback(lab, "heal", node)
    lab("cut", node)
    return reports(lane, node, "Ready", "Unknown") & some_pod("log-agent", lambda pod: not ready(pod))


def rewrite_network(lane: Lane, node: str, old: str, replacement: str) -> None:
    file = LAB / node / "cni/10-lab.conflist"
    lane.undo.callback(lane.await_sign, reports(lane, node, "Ready", "True"))
    lane.undo.callback(file.write_text, file.read_text())
    file.write_text(file.read_text().replace(old, replacement))


def restart_on(lane: Lane, node: str, *names: str) -> None:
    for name in names:
        lane.restart(name, lambda pod: bool(pod["spec"]["nodeName"] == node))


def signal(node: str, program: str, name: str) -> None:
    lab("on", node, "kill", f"-{name}", lab("on", node, "pgrep", "-xo", program).strip())


def restart_kubelet(node: str, *flags: str) -> None:
    signal(node, "kubelet", "KILL")
    subprocess.Popen([HERE.parent / "lab", "on", node, "kubelet", "--config", LAB / node / "kubelet.yaml", "--kubeconfig",
                      LAB / "admin.kubeconfig", "--node-ip", f"198.18.0.{node[-1]}", *flags],
                     stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


@fault("NodeUnreachable", "Node/node-1", alone=True)
def node_lost_with_database(lane: Lane) -> Sign:
    """The node of postgres and of half the shop lost the API server."""
    return cut(lane, "node-1")


@fault("NodeUnreachable", "Node/node-3", alone=True)
def node_lost_pool(lane: Lane) -> Sign:
    """The only batch node lost the API server, and mailer's replacement has nowhere to go."""
    lane.await_sign(cut(lane, "node-3"))
    lane.restart("mailer")
    return event("0/3 nodes are available")


@fault("NodeNotReady", "Node/node-2", alone=True)
def node_without_network(lane: Lane) -> Sign:
    """A node's CNI configuration is damaged, and its kubelet says so."""
    rewrite_network(lane, "node-2", '"plugins"', "plugins")
    lane.await_sign(reports(lane, "node-2", "Ready", "False"))
    restart_on(lane, "node-2", "log-agent")
    return event("network is not ready")


@fault("NodeNotReady", "Node/node-3", alone=True)
def node_runtime_hangs(lane: Lane) -> Sign:
    """The batch node's containerd hangs, and mailer's replacement has nowhere to go."""
    lane.undo.callback(lane.await_sign, reports(lane, "node-3", "Ready", "True"))
    lane.undo.callback(signal, "node-3", "containerd", "CONT")
    signal("node-3", "containerd", "STOP")
    lane.await_sign(reports(lane, "node-3", "Ready", "False"))
    lane.restart("mailer")
    return event("0/3 nodes are available")


@fault("SickNode", "Node/node-2", alone=True)
def node_out_of_addresses(lane: Lane) -> Sign:
    """A Ready node has no pod addresses left, and new pods of four workloads land on it."""
    rewrite_network(lane, "node-2", '.0/24"', '.0/24","rangeStart":"198.18.2.1","rangeEnd":"198.18.2.1"')
    restart_on(lane, "node-2", *REPLICATED, "log-agent")
    return event("no IP addresses available")


@fault("NodePressure", "Node/node-3", alone=True)
def node_memory_pressure(lane: Lane) -> Sign:
    """The batch node has less free memory than its kubelet's threshold, and evicts its pods."""
    lane.undo.callback(lane.await_sign, reports(lane, "node-3", "MemoryPressure", "False"))
    lane.undo.callback(restart_kubelet, "node-3")
    restart_kubelet("node-3", "--eviction-hard=memory.available<99.9%", "--experimental-allocatable-ignore-eviction")
    return event("low on resource: memory") & event("0/3 nodes are available")


@fault("NoNodes", "Deployment/cart", alone=True)
def no_nodes(lane: Lane) -> Sign:
    """All but cart is scaled to zero, and every node was deleted."""
    for name, item in lane.workloads.items():
        if name != "cart" and item["kind"] != "DaemonSet":
            lane.scale(name, 0)
    wait("the pods to go", lambda: len(lane.items("Pod")) == 2 + len(shop.NODES))
    for node in lane.items("Node"):
        name = node["metadata"]["name"]
        lane.undo.callback(call, "POST", path("Node"), {**new("Node", name, spec=node["spec"]), "metadata": {"name": name, "labels": node["metadata"]["labels"]}})
        lane.delete("Node", name)
    return event("no nodes available") & Sign(lambda pods, _: not any("nodeName" in pod["spec"] for pod in pods))
