"""Images that cannot be pulled or run. The registries are those of hack/lab, on each node's loopback."""
import hashlib
import json
import re

from cluster import lab, new
from fault import fault
from lane import Lane
from shop import REGISTRY
from signs import Sign, crashing, waiting

BACKING_OFF = "ImagePullBackOff"


def release(lane: Lane, name: str, image: str) -> Sign:
    with lane.revise_app(name) as app:
        app["image"] = image
    return waiting(name, BACKING_OFF)


@fault("ImageMissing", "Deployment/storefront")
def image_tag(lane: Lane) -> Sign:
    """A new revision of storefront has a tag that was never pushed."""
    return release(lane, "storefront", f"{REGISTRY}/storefront:1.0.1")


@fault("ImageMissing", "Deployment/checkout")
def image_of_sidecar(lane: Lane) -> Sign:
    """A new revision of checkout misspells its sidecar's image."""
    with lane.revise("checkout") as pod:
        pod["containers"][1]["image"] = f"{REGISTRY}/porxy:1.0.0"
    return waiting("checkout", BACKING_OFF)


@fault("ImageMissing", "CronJob/report")
def image_of_cron_job(lane: Lane) -> Sign:
    """The report's CronJob has a tag that was never pushed."""
    lane.run_report(lambda pod: pod["containers"][0].update(image=f"{REGISTRY}/report:nightly"))
    return waiting("report", BACKING_OFF)


@fault("ImageMissing", "StatefulSet/cache")
def image_with_victims(lane: Lane) -> Sign:
    """A new revision of cache has a tag that was never pushed, so cart, mailer and then storefront fail."""
    return release(lane, "cache", f"{REGISTRY}/cache:7.4") & crashing("mailer") & crashing("storefront", "ECONNREFUSED")


@fault("RegistryDenied", "Deployment/reviews")
def registry_without_login(lane: Lane) -> Sign:
    """A new revision of reviews pulls from a private registry, and names no pull secret."""
    return release(lane, "reviews", "127.0.0.1:5001/community/reviews:1.0.1")


@fault("RegistryDenied", "Deployment/cart")
def registry_wrong_login(lane: Lane) -> Sign:
    """A new revision of cart pulls with a pull secret whose password is wrong."""
    login = {"auths": {"127.0.0.1:5001": {"username": "lab", "password": "expired"}}}
    lane.create(new("Secret", "regcred", type="kubernetes.io/dockerconfigjson", stringData={".dockerconfigjson": json.dumps(login)}))
    with lane.revise("cart") as pod:
        pod["imagePullSecrets"] = [{"name": "regcred"}]
        pod["containers"][0]["image"] = "127.0.0.1:5001/shop/cart:1.0.1"
    return waiting("cart", BACKING_OFF)


@fault("RegistryUnreachable", "Deployment/currency")
def registry_closed(lane: Lane) -> Sign:
    """A new revision of currency pulls from a registry that refuses connections."""
    return release(lane, "currency", "127.0.0.1:5002/shop/currency:1.0.1")


@fault("RegistryUnreachable", "DaemonSet/log-agent")
def registry_no_route(lane: Lane) -> Sign:
    """A new revision of log-agent pulls from an address on the nodes' network where nothing is."""
    return release(lane, "log-agent", "198.18.0.40:5000/tools/log-agent:1.0.1")


@fault("RegistryRateLimit", "Deployment/catalog")
def registry_rate_limit(lane: Lane) -> Sign:
    """A new revision of catalog pulls from a registry that answers 429."""
    return release(lane, "catalog", "127.0.0.1:5003/shop/catalog:1.0.1")


@fault("RegistryRateLimit", "Deployment/orders")
def registry_rate_limit_of_init_container(lane: Lane) -> Sign:
    """The migration of a new revision of orders pulls from a registry that answers 429."""
    with lane.revise("orders") as pod:
        pod["initContainers"][0]["image"] = "127.0.0.1:5003/library/postgres:15"
    return waiting("orders", BACKING_OFF)


@fault("WrongPlatform", "Deployment/shipping")
def platform_of_binary(lane: Lane) -> Sign:
    """The image of a new revision of shipping holds a program for another processor."""
    release(lane, "shipping", f"{REGISTRY}/shipping:1.1.0")
    return crashing("shipping", "exec format error")


def push_arm_index(node: str, name: str, tag: str) -> None:
    base, oci = f"http://127.0.0.1:5000/v2/shop/{name}", "application/vnd.oci.image."

    def send(method: str, url: str, kind: str = "", body: str = "") -> str:
        return lab("on", node, "curl", "-fsSi", "--noproxy", "*", "-X", method, "-H", f"Content-Type: {kind}", "--data-binary", body, url)

    def describe(kind: str, body: str) -> dict[str, object]:
        return {"mediaType": f"{oci}{kind}.v1+json", "size": len(body), "digest": "sha256:" + hashlib.sha256(body.encode()).hexdigest()}

    platform = {"architecture": "arm64", "os": "linux"}
    config = json.dumps(platform)
    upload = re.findall(r"(?im)^location: (\S+)", send("POST", f"{base}/blobs/uploads/"))[0]
    send("PUT", f"{upload}&digest={describe('config', config)['digest']}", "application/octet-stream", config)
    manifest = json.dumps({"schemaVersion": 2, "config": describe("config", config), "layers": []})
    send("PUT", f"{base}/manifests/{tag}-arm64", f"{oci}manifest.v1+json", manifest)
    index = {"schemaVersion": 2, "manifests": [{**describe("manifest", manifest), "platform": platform}]}
    send("PUT", f"{base}/manifests/{tag}", f"{oci}index.v1+json", json.dumps(index))


@fault("WrongPlatform", "Deployment/mailer")
def platform_of_index(lane: Lane) -> Sign:
    """The image of a new revision of mailer was pushed for arm64 only."""
    push_arm_index("node-3", "mailer", "1.2.0")
    release(lane, "mailer", f"{REGISTRY}/mailer:1.2.0")
    return waiting("mailer", BACKING_OFF, "no match for platform")
