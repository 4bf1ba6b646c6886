"""Workloads whose pods the API server refuses."""
import shop
from cluster import PORT, Object, call, new, path, wait
from fault import fault
from lane import Lane
from signs import Sign, event


def quota(lane: Lane, hard: dict[str, str]) -> None:
    lane.create(new("ResourceQuota", "compute", spec={"hard": hard}))
    wait("the quota's usage", lambda: lane.get("ResourceQuota", "compute")["status"].get("used"))


def only(lane: Lane) -> Object:
    return {"matchLabels": {"kubernetes.io/metadata.name": lane.namespace}}


def in_force(lane: Lane) -> None:
    """Waits until the API server refuses a pod: it learns of a new rule a moment after storing it."""
    def refused() -> bool:
        try:
            call("POST", path("Pod", lane.namespace) + "?dryRun=All", new("Pod", "trial", spec={"containers": [shop.container("cart")]}))
        except RuntimeError:
            return True
        return False
    wait("the rule to apply", refused)


CREATE_PODS = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]


def webhook(lane: Lane, kind: str, name: str, **client: object) -> None:
    lane.create(new(kind, name, webhooks=[{
        "name": f"{name}.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Fail",
        "namespaceSelector": only(lane), "rules": CREATE_PODS, "clientConfig": client}]))
    in_force(lane)


@fault("Quota", "ResourceQuota/compute", field="cpu")
def quota_cpu(lane: Lane) -> Sign:
    """A new revision of checkout requests more CPU than the quota has left."""
    quota(lane, {"requests.cpu": "500m", "requests.memory": "4Gi"})
    with lane.revise_app("checkout") as app:
        app["resources"]["requests"]["cpu"] = "400m"
    return event("exceeded quota")


@fault("Quota", "ResourceQuota/compute", field="memory")
def quota_memory(lane: Lane) -> Sign:
    """The quota on memory limits was set below what is in use, and cart and currency were scaled up."""
    quota(lane, {"requests.cpu": "2", "limits.memory": "2Gi"})
    lane.scale("cart", 3)
    lane.scale("currency", 2)
    return event('"cart-.*exceeded quota') & event('"currency-.*exceeded quota')


@fault("Quota", "ResourceQuota/compute", field="pods")
def quota_pods(lane: Lane) -> Sign:
    """Cache was scaled up past the quota on pods."""
    quota(lane, {"pods": str(len(lane.items("Pod")))})
    lane.scale("cache", 3)
    return event("exceeded quota")


@fault("Quota", "ResourceQuota/compute", field="memory")
def quota_must_specify(lane: Lane) -> Sign:
    """A new revision of shipping has no memory limit, which the quota requires."""
    quota(lane, {"limits.memory": "16Gi"})
    with lane.revise_app("shipping") as app:
        del app["resources"]["limits"]
    return event("must specify limits.memory")


@fault("ServiceAccountMissing", "ServiceAccount/ledger")
def account_never_made(lane: Lane) -> Sign:
    """A new revision of ledger names a ServiceAccount that nobody made."""
    with lane.revise("ledger") as pod:
        pod["serviceAccountName"] = "ledger"
    return event('serviceaccount "ledger" not found')


@fault("ServiceAccountMissing", "ServiceAccount/payments")
def account_deleted(lane: Lane) -> Sign:
    """The ServiceAccount of payments was deleted and its pod was not replaced, so checkout fails too."""
    lane.remove("ServiceAccount", "payments")
    lane.restart("payments")
    lane.restart("checkout")
    return event('serviceaccount "payments" not found') & event("Back-off restarting failed container checkout")


def enforce(lane: Lane, level: str) -> None:
    label = "pod-security.kubernetes.io/enforce"
    lane.change("Namespace", lane.namespace, {"metadata": {"labels": {label: level}}}, {"metadata": {"labels": {label: None}}})


@fault("PodSecurity", "DaemonSet/log-agent")
def security_privileged(lane: Lane) -> Sign:
    """A new revision of log-agent adds a capability that the namespace's baseline level forbids."""
    enforce(lane, "baseline")
    with lane.revise_app("log-agent") as app:
        app["securityContext"] = {"capabilities": {"add": ["NET_ADMIN"]}}
    return event("violates PodSecurity")


@fault("PodSecurity", "Deployment/cart")
def security_level_raised(lane: Lane) -> Sign:
    """The namespace was raised to the restricted level, and cart was scaled up."""
    enforce(lane, "restricted")
    in_force(lane)
    lane.scale("cart", 4)
    return event("violates PodSecurity")


@fault("LimitRange", "Deployment/ledger")
def limit_range_maximum(lane: Lane) -> Sign:
    """A new revision of ledger has a memory limit above the namespace's maximum."""
    lane.create(new("LimitRange", "sizes", spec={"limits": [{"type": "Container", "max": {"memory": "1Gi"}}]}))
    with lane.revise_app("ledger") as app:
        app["resources"]["limits"]["memory"] = "2Gi"
    return event("maximum memory usage")


@fault("LimitRange", "Deployment/catalog")
def limit_range_minimum(lane: Lane) -> Sign:
    """A new LimitRange has a minimum above catalog's CPU request, and catalog was scaled up."""
    lane.create(new("LimitRange", "sizes", spec={"limits": [{"type": "Container", "min": {"cpu": "50m"}}]}))
    in_force(lane)
    lane.scale("catalog", 3)
    return event("minimum cpu usage")


@fault("Webhook", "MutatingWebhookConfiguration/injector")
def webhook_uninstalled(lane: Lane) -> Sign:
    """A mutating webhook outlived its Service, and cart and reviews were scaled up."""
    webhook(lane, "MutatingWebhookConfiguration", "injector", service={"namespace": lane.namespace, "name": "injector"})
    lane.scale("cart", 3)
    lane.scale("reviews", 2)
    return event("failed calling webhook")


@fault("Webhook", "ValidatingWebhookConfiguration/policy")
def webhook_certificate(lane: Lane) -> Sign:
    """A validating webhook's certificate is not trusted, and orders was scaled up."""
    # The lab's API server is a TLS server whose certificate no webhook client trusts.
    webhook(lane, "ValidatingWebhookConfiguration", "policy", url=f"https://127.0.0.1:{PORT}/validate")
    lane.scale("orders", 2)
    return event("failed calling webhook.*x509")


def require(lane: Lane, name: str, expression: str, **message: str) -> None:
    lane.create(new("ValidatingAdmissionPolicy", name, spec={
        "matchConstraints": {"resourceRules": CREATE_PODS, "namespaceSelector": only(lane)},
        "validations": [{"expression": expression, **message}]}))
    lane.create(new("ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": ["Deny"]}))
    in_force(lane)


@fault("AdmissionDenied", "Deployment/storefront")
def policy_denied(lane: Lane) -> Sign:
    """An admission policy requires a label that storefront's pods lack, and storefront was scaled up."""
    require(lane, "require-team", "has(object.metadata.labels) && 'team' in object.metadata.labels", message="every pod needs a team label")
    lane.scale("storefront", 2)
    return event("denied request")


@fault("AdmissionDenied", "StatefulSet/cache")
def policy_without_message(lane: Lane) -> Sign:
    """An admission policy that has no message requires CPU limits, and cache was scaled up."""
    require(lane, "cpu-quota", "object.spec.containers.all(c, 'cpu' in c.resources.limits)")
    lane.scale("cache", 2)
    return event("denied request")
