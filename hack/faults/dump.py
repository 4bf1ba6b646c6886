"""Takes the dump that a person would send, and files it with its answer."""
import gzip
import json
import re
import threading
from datetime import datetime, timezone

from cluster import HERE, LAB, Object, credentials, kubectl
from fault import Fault
from lane import TENANT

CASES = HERE.parent.parent / "testdata/faults"
KINDS = ("pods,events,nodes,deployments,replicasets,statefulsets,daemonsets,controllerrevisions,jobs,cronjobs,services,"
         "endpointslices,pvc,pv,storageclasses,resourcequotas,limitranges,serviceaccounts,configmaps,secrets,"
         "validatingwebhookconfigurations,mutatingwebhookconfigurations,namespaces")
expected_lock = threading.Lock()


def timestamp() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def scrub(item: Object) -> Object:
    if item["kind"] in ("Secret", "ConfigMap"):
        item.pop("data", None)
    if item["kind"] == "Node":
        item["status"]["nodeInfo"].update(bootID="", machineID="", systemUUID="", kernelVersion="")
    for webhook in item.get("webhooks", []):
        webhook["clientConfig"].pop("caBundle", None)
    return item


def take(namespace: str, of_nodes: bool) -> tuple[str, str]:
    """Returns the dump and its time. `of_nodes` adds the nodes' events."""
    objects = json.loads(kubectl("get", KINDS, "-n", namespace, "-o", "json"))
    now = timestamp()
    objects["items"] += json.loads(kubectl("get", "events", "-n", "default", "-o", "json"))["items"] if of_nodes else []
    objects["items"] = [scrub(item) for item in objects["items"]
                        if item["metadata"].get("labels", {}).get(TENANT, namespace) == namespace]
    _, start, logs = kubectl("cluster-info", "dump", "--namespaces", namespace).partition("==== START logs")
    text = json.dumps(objects, separators=(",", ":")) + "\n" + start + logs
    private = [str(LAB), str(HERE), credentials()[0], "-----BEGIN", "/root/"]
    if re.search("|".join(map(re.escape, private)), text):
        raise RuntimeError("the dump has a credential or a path of this machine")
    return text, now


def recorded() -> dict[str, Object]:
    file = CASES / "expected.json"
    return {case["file"]: case for case in json.loads(file.read_text())} if file.exists() else {}


def save(fault: Fault, namespace: str, text: str, now: str) -> None:
    name = f"{fault.name}.txt.gz"
    with expected_lock:
        CASES.mkdir(exist_ok=True)
        (CASES / name).write_bytes(gzip.compress(text.encode(), mtime=0))
        cases = recorded() | {name: {"file": name, "now": now, "namespace": namespace, **fault.answer}}
        (CASES / "expected.json").write_text("[\n" + ",\n".join(json.dumps(cases[key]) for key in sorted(cases)) + "\n]\n")
