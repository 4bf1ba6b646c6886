"""Probes that fail a process that is well."""
import shop
from cluster import Object
from fault import fault
from lane import Lane
from signs import Sign, crashing, event, unready

LIVENESS, READINESS, STARTUP = "livenessProbe", "readinessProbe", "startupProbe"
BRISK = {"initialDelaySeconds": 6, "periodSeconds": 3, "timeoutSeconds": 2}


def http(port: int | str, path: str, scheme: str = "HTTP") -> Object:
    return {"httpGet": {"port": port, "path": path, "scheme": scheme}}


def reprobe(lane: Lane, name: str, which: str, handler: Object) -> Sign:
    with lane.revise_app(name) as app:
        app[which] = {**BRISK, **handler}
    return unready(name) & event("Readiness probe") if which == READINESS else crashing(name)


@fault("ProbePort", "Deployment/cart", field=READINESS)
def probe_port_readiness(lane: Lane) -> Sign:
    """The readiness probe of a new revision of cart asks port 8080, and cart serves on 7070."""
    return reprobe(lane, "cart", READINESS, http(8080, "/ready"))


@fault("ProbePort", "Deployment/currency", field=LIVENESS)
def probe_port_grpc(lane: Lane) -> Sign:
    """The gRPC liveness probe of a new revision of currency asks port 7001, and currency serves on 7000."""
    return reprobe(lane, "currency", LIVENESS, {"grpc": {"port": 7001}})


@fault("ProbePort", "Deployment/shipping", field=STARTUP)
def probe_port_renamed(lane: Lane) -> Sign:
    """A new revision of shipping renamed the port that its startup probe names."""
    with lane.revise_app("shipping") as app:
        app["ports"][0]["name"] = "web"
    return unready("shipping")


@fault("ProbePort", "Deployment/reviews", field=READINESS)
def probe_port_left_behind(lane: Lane) -> Sign:
    """A new revision of reviews moved to port 8001, all but its readiness probe."""
    with lane.revise_app("reviews") as app:
        shop.set_env(app, PORT="8001")
        app["ports"][0]["containerPort"] = app[LIVENESS]["httpGet"]["port"] = 8001
    return unready("reviews")


@fault("ProbePort", "Deployment/checkout", field=LIVENESS)
def probe_port_of_sidecar(lane: Lane) -> Sign:
    """A new revision of checkout gives its sidecar a TCP liveness probe on a port that nothing serves."""
    with lane.revise("checkout") as pod:
        pod["containers"][1][LIVENESS] = {**BRISK, "tcpSocket": {"port": 15021}}
    return crashing("checkout")


@fault("ProbeProtocol", "Deployment/payments", field=READINESS)
def probe_http_for_https(lane: Lane) -> Sign:
    """The readiness probe of a new revision of payments speaks HTTP to its TLS port."""
    return reprobe(lane, "payments", READINESS, http(8443, "/ready"))


@fault("ProbeProtocol", "Deployment/cart", field=LIVENESS)
def probe_https_for_http(lane: Lane) -> Sign:
    """The liveness probe of a new revision of cart speaks HTTPS to its plain port."""
    return reprobe(lane, "cart", LIVENESS, http(7070, "/healthz", "HTTPS"))


@fault("ProbeProtocol", "Deployment/catalog", field=READINESS)
def probe_http_for_grpc(lane: Lane) -> Sign:
    """The readiness probe of a new revision of catalog speaks HTTP to its gRPC port."""
    return reprobe(lane, "catalog", READINESS, http(3550, "/ready"))


@fault("ProbeProtocol", "Deployment/orders", field=LIVENESS)
def probe_grpc_for_http(lane: Lane) -> Sign:
    """The liveness probe of a new revision of orders speaks gRPC to its HTTP port."""
    return reprobe(lane, "orders", LIVENESS, {"grpc": {"port": 8080}})


@fault("ProbeProtocol", "StatefulSet/cache", field=READINESS)
def probe_http_for_tcp_with_victims(lane: Lane) -> Sign:
    """The readiness probe of a new revision of cache speaks HTTP to its own protocol, so its clients fail."""
    return reprobe(lane, "cache", READINESS, http(6379, "/")) & crashing("mailer")


@fault("ProbePath", "Deployment/reviews", field=READINESS)
def probe_path_readiness(lane: Lane) -> Sign:
    """The readiness probe of a new revision of reviews asks for /readyz, and reviews serves /ready."""
    return reprobe(lane, "reviews", READINESS, http("http", "/readyz"))


@fault("ProbePath", "Deployment/storefront", field=LIVENESS)
def probe_path_liveness(lane: Lane) -> Sign:
    """The liveness probe of a new revision of storefront asks for /health. Node ignores SIGTERM, and exits 137."""
    return reprobe(lane, "storefront", LIVENESS, http(3000, "/health"))


@fault("ProbePath", "Deployment/shipping", field=STARTUP)
def probe_path_startup(lane: Lane) -> Sign:
    """The startup probe of a new revision of shipping asks for a path that it does not serve."""
    return reprobe(lane, "shipping", STARTUP, http("http", "/actuator/health"))


@fault("ProbePath", "Deployment/payments", field=READINESS)
def probe_path_needs_login(lane: Lane) -> Sign:
    """The readiness probe of a new revision of payments asks for a path that wants an API key."""
    return reprobe(lane, "payments", READINESS, http(8443, "/v1/account", "HTTPS"))


@fault("ProbeTiming", "Deployment/shipping", field=STARTUP)
def probe_startup_too_short(lane: Lane) -> Sign:
    """A new revision of shipping needs a minute to start, and its startup probe allows 18 seconds."""
    with lane.revise_app("shipping") as app:
        shop.set_env(app, INDEX_SHARDS="30")
    return crashing("shipping")


@fault("ProbeTiming", "Deployment/catalog", field=LIVENESS)
def probe_liveness_too_early(lane: Lane) -> Sign:
    """A new revision of catalog needs a minute to start, and has a brisk liveness probe and no startup probe."""
    with lane.revise_app("catalog") as app:
        shop.set_env(app, INDEX_SHARDS="30")
        app[LIVENESS].update(BRISK)
    return crashing("catalog")


@fault("ProbeTiming", "Deployment/ledger", field=LIVENESS)
def probe_liveness_no_delay(lane: Lane) -> Sign:
    """A new revision of ledger waits before it starts, and its liveness probe no longer does."""
    with lane.revise_app("ledger") as app:
        app["command"] = ["sh", "-c", "echo waiting for the mesh; sleep 20; exec " + " ".join(app["command"])]
        app[LIVENESS].update(initialDelaySeconds=0, periodSeconds=3)
    return crashing("ledger")


@fault("ProbeTiming", "Deployment/mailer", field=READINESS)
def probe_timeout(lane: Lane) -> Sign:
    """The readiness command of a new revision of mailer takes three seconds, and may take one."""
    return reprobe(lane, "mailer", READINESS, {"exec": {"command": ["sleep", "3"]}, "timeoutSeconds": 1, "periodSeconds": 10})
