"""Processes that cannot start or that crash, in each of the shop's languages."""
import shop
from cluster import Object, new
from fault import fault
from lane import Lane
from signs import Sign, crashing, unready


def configure(lane: Lane, name: str, says: str, **env: str | Object | None) -> Sign:
    with lane.revise_app(name) as app:
        shop.set_env(app, **env)
    return crashing(name, says)


def alter(lane: Lane, name: str, says: str, **fields: object) -> Sign:
    with lane.revise_app(name) as app:
        app.update(fields)
    return crashing(name, says)


def upgrade(lane: Lane, name: str, says: str) -> Sign:
    return alter(lane, name, says, image=f"{shop.REGISTRY}/{name}:2.0.0")


def squat(lane: Lane, name: str, says: str) -> Sign:
    """Adds a native sidecar that takes the application's port first."""
    port = shop.PORTS[name]
    with lane.revise(name) as pod:
        pod["initContainers"] = [{**shop.container("proxy", PORT=str(port)), "restartPolicy": "Always",
                                  "startupProbe": {"tcpSocket": {"port": port}, "periodSeconds": 2, "failureThreshold": 30}}]
    return crashing(name, says)


@fault("MemoryLimit", "Deployment/cart")
def memory_limit_lowered(lane: Lane) -> Sign:
    """A new revision of cart lowered its memory limit below what it uses."""
    return alter(lane, "cart", "OOMKilled", resources={"limits": {"memory": "20Mi"}})


@fault("MemoryLimit", "Deployment/checkout")
def memory_of_sidecar(lane: Lane) -> Sign:
    """The sidecar of a new revision of checkout has a cache that is larger than its memory limit."""
    with lane.revise("checkout") as pod:
        shop.set_env(pod["containers"][1], CACHE_MB="64")
        pod["containers"][1]["resources"]["limits"]["memory"] = "32Mi"
    return crashing("checkout", "OOMKilled")


@fault("BadCommand", "Deployment/currency")
def command_not_found(lane: Lane) -> Sign:
    """A new revision of currency runs a program that its image lacks."""
    return alter(lane, "currency", "no such file", command=["/usr/local/bin/currency"])


@fault("BadCommand", "Deployment/storefront")
def command_in_shell(lane: Lane) -> Sign:
    """A new revision of storefront starts with a shell that runs yarn, which its image lacks."""
    return alter(lane, "storefront", "yarn: not found", command=["sh", "-c", "echo starting storefront; yarn start"])


@fault("BadCommand", "Deployment/reviews")
def command_script_missing(lane: Lane) -> Sign:
    """A new revision of reviews gives Python a script that does not exist."""
    return alter(lane, "reviews", "can't open file", command=["python3", "/app/main.py"])


@fault("BadCommand", "DaemonSet/log-agent")
def command_unknown_flag(lane: Lane) -> Sign:
    """A new revision of log-agent passes a flag that the program does not have."""
    return alter(lane, "log-agent", "not defined", args=["--verbosity=2"])


@fault("PermissionDenied", "Deployment/payments")
def permission_to_write(lane: Lane) -> Sign:
    """A new revision of payments runs as a user who may not write its journal."""
    with lane.revise_app("payments") as app:
        app["securityContext"] = {"runAsUser": 1000}
        shop.set_env(app, DATA_DIR="/var/lib/shop")
    return crashing("payments", "permission denied")


@fault("PermissionDenied", "Deployment/storefront")
def permission_to_listen(lane: Lane) -> Sign:
    """A new revision of storefront listens on port 80, and is not root."""
    with lane.revise_app("storefront") as app:
        app["securityContext"] = {"runAsUser": 1000}
        shop.set_env(app, PORT="80")
    return crashing("storefront", "EACCES")


@fault("PermissionDenied", "Deployment/gateway")
def permission_read_only(lane: Lane) -> Sign:
    """A new revision of gateway has a read-only root, where its script writes nginx's configuration."""
    return alter(lane, "gateway", "Read-only file system", securityContext={"readOnlyRootFilesystem": True})


@fault("PortInUse", "Deployment/checkout")
def port_in_use_go(lane: Lane) -> Sign:
    """The sidecar of a new revision of checkout listens on checkout's own port."""
    with lane.revise("checkout") as pod:
        shop.set_env(pod["containers"][1], PORT="5050", INDEX_SHARDS="1")
    return crashing("checkout", "address already in use")


@fault("PortInUse", "Deployment/ledger")
def port_in_use_java(lane: Lane) -> Sign:
    """A new native sidecar of ledger takes its port."""
    return squat(lane, "ledger", "BindException")


@fault("PortInUse", "Deployment/gateway")
def port_in_use_nginx(lane: Lane) -> Sign:
    """A new native sidecar of gateway takes its port."""
    return squat(lane, "gateway", "still could not bind")


@fault("BadCredentials", "Deployment/catalog")
def password_wrong(lane: Lane) -> Sign:
    """A new revision of catalog reads its database password from the wrong Secret."""
    return configure(lane, "catalog", "password authentication failed", PGPASSWORD=shop.secret_key("payments-api", "key"))


@fault("BadCredentials", "Deployment/orders")
def password_of_init_container(lane: Lane) -> Sign:
    """The migration of a new revision of orders logs in as a user whom the database does not know."""
    with lane.revise("orders") as pod:
        pod["initContainers"][0]["command"][1] = shop.DATABASE.replace("shop@", "migrator@")
    return crashing("orders", "password authentication failed")


@fault("BadCredentials", "Deployment/checkout")
def api_key_wrong(lane: Lane) -> Sign:
    """A new revision of checkout sends payments the wrong API key."""
    return configure(lane, "checkout", "401 Unauthorized", API_KEY=shop.secret_key("postgres-login", "password"))


@fault("NameNotResolved", "Deployment/orders")
def name_go_json(lane: Lane) -> Sign:
    """A new revision of orders, which logs JSON, calls the database by a name that no Service has."""
    return configure(lane, "orders", "no such host", UPSTREAMS=shop.DATABASE.replace("@postgres", "@postgresql"))


@fault("NameNotResolved", "Deployment/ledger")
def name_java(lane: Lane) -> Sign:
    """A new revision of ledger calls payments in a namespace that does not exist."""
    return configure(lane, "ledger", "UnknownHostException", PAYMENTS_HOST="payments.finance")


@fault("NameNotResolved", "Deployment/reviews")
def name_python(lane: Lane) -> Sign:
    """A new revision of reviews misspells orders."""
    return configure(lane, "reviews", "gaierror", ORDERS_URL="http://order:8080/healthz")


@fault("NameNotResolved", "Deployment/storefront")
def name_node(lane: Lane) -> Sign:
    """A new revision of storefront calls cart by a name that no Service has."""
    return configure(lane, "storefront", "getaddrinfo", CART_URL="http://cartservice:7070/healthz")


@fault("NameNotResolved", "Deployment/gateway")
def name_nginx(lane: Lane) -> Sign:
    """A new revision of gateway has an upstream that no Service is named for."""
    return configure(lane, "gateway", "host not found", UPSTREAM="frontend:3000")


@fault("NameNotResolved", "Deployment/loyalty")
def name_ruby(lane: Lane) -> Sign:
    """A new revision of loyalty calls cache by a name that no Service has."""
    return configure(lane, "loyalty", "getaddrinfo", CACHE_HOST="redis")


@fault("ConnectionFailed", "Deployment/ledger")
def connection_to_localhost(lane: Lane) -> Sign:
    """A new revision of ledger looks for payments in its own pod."""
    return configure(lane, "ledger", "ConnectException", PAYMENTS_HOST="127.0.0.1")


@fault("ConnectionFailed", "Deployment/cart")
def connection_wrong_port(lane: Lane) -> Sign:
    """A new revision of cart calls cache on a port that its Service lacks."""
    return configure(lane, "cart", "startup check failed", UPSTREAMS="tcp://cache:6380")


@fault("SidecarRunning", "CronJob/report")
def sidecar_outlives_report(lane: Lane) -> Sign:
    """The report has finished, and its proxy keeps the pod alive."""
    lane.run_report(lambda pod: pod["containers"].append(shop.container("proxy", PORT="15001")))
    return unready("report", "Completed")


def job(lane: Lane, name: str, *containers: Object, restart: str) -> None:
    pod = shop.template(lane.namespace, name, {"restartPolicy": restart, "containers": containers})
    lane.create(new("Job", name, spec={"template": pod}))


@fault("SidecarRunning", "Job/export")
def sidecar_outlives_job(lane: Lane) -> Sign:
    """A Job's work has finished, and the log shipper that comes before it keeps the pod alive."""
    work = {**shop.container("report"), "name": "export", "command": ["echo", "exported 0 orders"]}
    job(lane, "export", shop.container("log-agent"), work, restart="Never")
    return unready("export", "Completed")


@fault("AppError", "Deployment/cart")
def error_go_panic(lane: Lane) -> Sign:
    """Release 2.0.0 of cart panics, after a refused connection that it got past."""
    return upgrade(lane, "cart", "panic: assignment")


@fault("AppError", "Deployment/currency")
def error_go_json(lane: Lane) -> Sign:
    """A new revision of currency, which logs JSON, has a setting that is not a number."""
    return configure(lane, "currency", "invalid syntax", CACHE_MB="64Mi")


@fault("AppError", "Deployment/reviews")
def error_python_import(lane: Lane) -> Sign:
    """Release 2.0.0 of reviews imports a module that its image lacks."""
    return upgrade(lane, "reviews", "ModuleNotFoundError")


@fault("AppError", "Deployment/storefront")
def error_node(lane: Lane) -> Sign:
    """Release 2.0.0 of storefront reads a property of undefined."""
    return upgrade(lane, "storefront", "TypeError")


@fault("AppError", "Deployment/ledger")
def error_java(lane: Lane) -> Sign:
    """A new revision of ledger has a setting that is not a number, and falls back to its log for a termination message."""
    with lane.revise_app("ledger") as app:
        shop.set_env(app, BATCH_SIZE="5k")
        app["terminationMessagePolicy"] = "FallbackToLogsOnError"
    return crashing("ledger", "NumberFormatException")


@fault("AppError", "Deployment/loyalty")
def error_ruby(lane: Lane) -> Sign:
    """A new revision of loyalty lost a variable that it needs."""
    return configure(lane, "loyalty", "KeyError", POINTS_PER_EURO=None)


@fault("AppError", "Deployment/gateway")
def error_nginx(lane: Lane) -> Sign:
    """A new revision of gateway misspells a directive."""
    return configure(lane, "gateway", "unknown directive", DIRECTIVES="proxy_bufering off;")


@fault("AppError", "Deployment/gateway")
def error_shell(lane: Lane) -> Sign:
    """A new revision of gateway lost a variable that its script requires."""
    return configure(lane, "gateway", "UPSTREAM: is required", UPSTREAM=None)


@fault("AppError", "Deployment/checkout")
def error_of_sidecar(lane: Lane) -> Sign:
    """Release 2.0.0 of checkout's sidecar panics."""
    with lane.revise("checkout") as pod:
        pod["containers"][1]["image"] = f"{shop.REGISTRY}/proxy:2.0.0"
    return crashing("checkout", "panic: assignment")


@fault("AppError", "Deployment/orders")
def error_of_migration(lane: Lane) -> Sign:
    """The migration of a new revision of orders alters a table that does not exist."""
    with lane.revise("orders") as pod:
        pod["initContainers"][0]["command"][-1] = "alter table invoices add column currency text"
    return crashing("orders", "does not exist")


@fault("AppError", "Job/reindex")
def error_of_job(lane: Lane) -> Sign:
    """A Job runs reviews without a variable that it needs."""
    job(lane, "reindex", {**shop.container("reviews"), "command": ["python3", "/app/reviews.py"]}, restart="OnFailure")
    return crashing("reindex", "KeyError")
