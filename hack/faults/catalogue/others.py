"""Pods that outlive their fix or their deletion, and trouble that leaves no evidence."""
import shop
from fault import fault
from lane import Lane
from signs import Sign, crashing, event, unready, waiting


@fault("StaleRevision", "Pod/cache-0")
def stale_after_rollback(lane: Lane) -> Sign:
    """Cache was rolled back from a tag that does not exist, and its pod still has that tag."""
    with lane.revise_app("cache") as app:
        app["image"] = f"{shop.REGISTRY}/cache:7.4"
    lane.await_sign(waiting("cache", "ImagePullBackOff"))
    lane.set_spec(lane.workloads["cache"])
    return waiting("cache", "ImagePullBackOff")


@fault("StaleRevision", "Pod/cache-1")
def stale_after_fix(lane: Lane) -> Sign:
    """Cache's second pod has a setting that crashes it, which a later revision has put right."""
    with lane.revise_app("cache", replicas=2) as app:
        shop.set_env(app, CACHE_MB="16Mi")
    lane.await_sign(crashing("cache"))
    with lane.revise_app("cache", replicas=2) as app:
        shop.set_env(app, CACHE_MB="16")
    return crashing("cache", "invalid syntax")


def hold(lane: Lane, name: str, finalizer: str) -> Sign:
    lane.change("Pod", name, {"metadata": {"finalizers": [finalizer]}}, {"metadata": {"finalizers": None}})
    lane.delete("Pod", name)
    return unready(lane.get("Pod", name)["metadata"]["labels"]["app"], seconds=70)


@fault("Finalizer", "Pod/cache-0")
def finalizer_with_victims(lane: Lane) -> Sign:
    """A finalizer holds cache's deleted pod, which therefore is not replaced, and its clients fail."""
    return hold(lane, "cache-0", "backup.example.com/snapshot") & crashing("mailer")


@fault("Finalizer", "Pod/debug")
def finalizer_of_bare_pod(lane: Lane) -> Sign:
    """A finalizer holds a deleted pod that has no controller."""
    pod = shop.template(lane.namespace, "debug", {"containers": [shop.container("log-agent")]})
    lane.create({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "debug", **pod["metadata"]}, "spec": pod["spec"]})
    lane.await_sign(event("Started container log-agent"))
    return hold(lane, "debug", "audit.example.com/retain")


@fault("Unknown", "Deployment/mailer")
def silent_exit(lane: Lane) -> Sign:
    """A new revision of mailer exits 3 and prints nothing."""
    with lane.revise_app("mailer") as app:
        app["command"] = ["sh", "-c", "exit 3"]
    return crashing("mailer")
