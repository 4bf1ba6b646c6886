"""The lab: its API server, its nodes and its programs."""
import json
import os
import re
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

Object = dict[str, Any]
HERE = Path(__file__).resolve().parent
LAB = Path(os.environ["LAB_DIR"])
PORT = int(os.environ.get("LAB_PORT", "16443"))
GROUPS = {
    "apps/v1": "Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision",
    "batch/v1": "Job CronJob",
    "storage.k8s.io/v1": "StorageClass CSIDriver",
    "admissionregistration.k8s.io/v1": "ValidatingWebhookConfiguration MutatingWebhookConfiguration "
    "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
}
CLUSTER_SCOPED = re.compile("Node|Namespace|PersistentVolume|StorageClass|CSIDriver|Validating.*|Mutating.*")


def api_version(kind: str) -> str:
    return next((group for group, kinds in GROUPS.items() if kind in kinds.split()), "v1")


def new(kind: str, name: str, **fields: Any) -> Object:
    return {"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name}, **fields}


def path(kind: str, namespace: str = "", name: str = "") -> str:
    version = api_version(kind)
    plural = re.sub("sss$", "sses", re.sub("ys$", "ies", kind.lower() + "s"))
    scope = f"/namespaces/{namespace}" if namespace and not CLUSTER_SCOPED.fullmatch(kind) else ""
    return f"/{'api' if version == 'v1' else 'apis'}/{version}{scope}/{plural}/{name}".rstrip("/")


@cache
def credentials() -> tuple[str, ssl.SSLContext]:
    return (LAB / "tokens.csv").read_text().split(",")[0], ssl.create_default_context(cafile=LAB / "tls.crt")


def call(method: str, url: str, body: object = None) -> Object:
    """Returns {} for an object that does not exist. A list is sent as a JSON patch."""
    token, context = credentials()
    patch = "json-patch+json" if isinstance(body, list) else "merge-patch+json"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/" + (patch if method == "PATCH" else "json")}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"https://127.0.0.1:{PORT}{url}", data, headers, method=method)
    try:
        with urllib.request.urlopen(request, timeout=60, context=context) as response:
            return dict(json.load(response))
    except urllib.error.HTTPError as error:
        if error.code == 404 and method != "POST":
            return {}
        raise RuntimeError(f"{method} {url}: {error.read().decode()}") from None


def run(*command: str | Path, stdin: str = "") -> str:
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def lab(*arguments: str, stdin: str = "") -> str:
    return run(HERE.parent / "lab", *arguments, stdin=stdin)


def kubectl(*arguments: str) -> str:
    tools = Path(os.environ.get("LAB_TOOLS", Path.home() / ".cache/k8s-lab"))
    return run(tools / "bin/kubectl", "--kubeconfig", LAB / "admin.kubeconfig", *arguments)


def wait(what: str, condition: Callable[[], object], seconds: int = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"timed out waiting for {what}")
        time.sleep(2)
