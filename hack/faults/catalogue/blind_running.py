"""Faults written without sight of the rules, to measure them: probes and processes."""
from textwrap import dedent

import shop
from cluster import Object, new
from fault import fault
from lane import Lane
from signs import Sign, crashing, event, unready

from .probes import BRISK, LIVENESS, READINESS, STARTUP, http, reprobe
from .processes import alter


def ship(lane: Lane, pod: Object, runtime: str, file: str, source: str) -> Object:
    """Runs the source from a ConfigMap, so that its traces have a file and lines. Returns the container."""
    name = f"{pod['containers'][0]['name']}-code"
    lane.create(new("ConfigMap", name, data={file: dedent(source).lstrip()}))
    shop.mount(pod, "code", "/srv", configMap={"name": name, "defaultMode": 0o755})
    app: Object = pod["containers"][0]
    app["command"] = [*runtime.split(), f"/srv/{file}"]
    return app


@fault("ProbePort", "Deployment/gateway", field=READINESS)
def blind_probe_port_of_chart(lane: Lane) -> Sign:
    """A new revision of gateway has a chart's default port 80 in its TCP readiness probe, and nginx listens on 8088."""
    return reprobe(lane, "gateway", READINESS, {"tcpSocket": {"port": 80}})


@fault("ProbePort", "Deployment/catalog", field=STARTUP)
def blind_probe_port_declared_only(lane: Lane) -> Sign:
    """A new revision of catalog declares an admin port for its startup probe, and listens only on its main port."""
    with lane.revise_app("catalog") as app:
        app["ports"].append({"name": "admin", "containerPort": 9464})
        app[STARTUP] = {**BRISK, **http("admin", "/healthz"), "failureThreshold": 4}
    return crashing("catalog", "listening")


@fault("ProbeProtocol", "Deployment/gateway", field=STARTUP)
def blind_probe_https_for_nginx(lane: Lane) -> Sign:
    """The startup probe of a new revision of gateway speaks HTTPS, and TLS ends at the load balancer."""
    return reprobe(lane, "gateway", STARTUP, http("http", "/healthz", "HTTPS"))


@fault("ProbeProtocol", "StatefulSet/postgres", field=READINESS)
def blind_probe_http_for_postgres(lane: Lane) -> Sign:
    """The readiness probe of a new revision of postgres speaks HTTP to the database, so its clients fail."""
    return reprobe(lane, "postgres", READINESS, http(5432, "/health")) & crashing("orders")


@fault("ProbePath", "Deployment/storefront", field=LIVENESS)
def blind_probe_path_prefix(lane: Lane) -> Sign:
    """A new revision of storefront serves under /shop, and only its readiness probe moved there."""
    with lane.revise("storefront") as pod:
        app = ship(lane, pod, "node", "server.js", """
            const base = process.env.BASE_PATH;
            const log = (level, msg, more) => console.log(JSON.stringify({ level, time: Date.now(), msg, ...more }));
            process.on("SIGTERM", () => { log(30, "SIGTERM received, closing"); process.exit(0); });
            log(40, "SESSION_SECRET is not set, using a random one");
            require("node:http").createServer((req, res) => {
              res.writeHead([`${base}/healthz`, `${base}/ready`].includes(req.url) ? 200 : 404).end();
              log(30, "request completed", { url: req.url, statusCode: res.statusCode });
            }).listen(3000, () => log(30, `Server listening at http://0.0.0.0:3000${base}`));
            """)
        shop.set_env(app, BASE_PATH="/shop")
        app[READINESS]["httpGet"]["path"] = "/shop/ready"
        app[LIVENESS].update(BRISK)
    return crashing("storefront", "statusCode")


@fault("ProbePath", "Deployment/cart", field=READINESS)
def blind_probe_path_trailing_slash(lane: Lane) -> Sign:
    """The readiness probe of a new revision of cart asks for /ready/, with a slash that cart's router does not accept."""
    return reprobe(lane, "cart", READINESS, http("http", "/ready/"))


@fault("ProbeTiming", "Deployment/reviews", field=LIVENESS)
def blind_probe_slow_handler(lane: Lane) -> Sign:
    """The health check of a new revision of reviews takes over two seconds, and its liveness probe allows one."""
    with lane.revise("reviews") as pod:
        app = ship(lane, pod, "python3 -u", "api.py", """
            import http.server, logging, time
            logging.basicConfig(level=logging.INFO, format="%(asctime)s [%(levelname)s] %(message)s")

            class Handler(http.server.BaseHTTPRequestHandler):
                def do_GET(self):
                    start = time.time()
                    time.sleep(2.4)
                    logging.info("health checks passed in %.2fs", time.time() - start)
                    self.send_response(200)
                    self.end_headers()
                    self.wfile.write(b"ok")

            server = http.server.ThreadingHTTPServer(("", 8000), Handler)
            logging.info("Listening at: http://0.0.0.0:8000")
            server.serve_forever()
            """)
        app[LIVENESS].update(BRISK, timeoutSeconds=1)
    return crashing("reviews", "health checks passed") & event("Liveness probe failed")


@fault("ProbeTiming", "Deployment/ledger", field=STARTUP)
def blind_probe_migrations_outlast(lane: Lane) -> Sign:
    """A new revision of ledger checks 48 migrations before it starts, and its startup probe ends it part of the way."""
    with lane.revise("ledger") as pod:
        app = ship(lane, pod, "sh", "entrypoint.sh", """
            echo "WARNING: option 'baselineOnMigrate' is deprecated"
            n=0
            while [ $n -lt 48 ]; do
              n=$((n + 1))
              echo "Validating migration V$n ($n/48)"
              sleep 1
            done
            exec java -Xint -XX:+UseSerialGC -cp /app Ledger
            """)
        app[STARTUP] = {"tcpSocket": {"port": "tcp"}, "periodSeconds": 5, "failureThreshold": 3}
    return crashing("ledger", "Validating migration V9")


@fault("MemoryLimit", "Deployment/ledger")
def blind_heap_above_limit(lane: Lane) -> Sign:
    """A new revision of ledger gives Java a heap of 512 MB under a limit of 256Mi."""
    with lane.revise_app("ledger") as app:
        shop.set_env(app, JAVA_TOOL_OPTIONS="-Xms512m -Xmx512m -XX:+AlwaysPreTouch")
    return crashing("ledger", "OOMKilled")


@fault("BadCommand", "Deployment/mailer")
def blind_script_with_crlf(lane: Lane) -> Sign:
    """The entry script of a new revision of mailer has Windows line ends, so its interpreter is not found."""
    with lane.revise("mailer") as pod:
        ship(lane, pod, "", "entrypoint.sh", "#!/bin/sh\r\nset -e\r\nexec /app/server\r\n")
    return crashing("mailer", "no such file or directory")


@fault("BadCommand", "Deployment/ledger")
def blind_main_class(lane: Lane) -> Sign:
    """A new revision of ledger names a main class that its image lacks."""
    return alter(lane, "ledger", "ClassNotFoundException", command=["java", "-cp", "/app", "com.example.ledger.LedgerApplication"])


@fault("PermissionDenied", "Deployment/reviews")
def blind_cache_directory(lane: Lane) -> Sign:
    """A new revision of reviews runs as a user without a home, and cannot make its model cache."""
    with lane.revise("reviews") as pod:
        pod["securityContext"] = {"runAsNonRoot": True, "runAsUser": 10001}
        ship(lane, pod, "python3 -u", "main.py", """
            import atexit, logging, os, socket
            logging.basicConfig(level=logging.INFO, format="%(levelname)s:%(name)s:%(message)s")
            atexit.register(lambda: logging.info("flushed 0 spans, bye"))

            def load_model(name):
                os.makedirs(os.path.expanduser(f"~/.cache/models/{name}"), exist_ok=True)

            logging.info("Started server process [%d]", os.getpid())
            try:
                socket.create_connection(("127.0.0.1", 8126))
            except OSError as error:
                logging.warning("trace agent not reachable, dropping traces: %s", error)
            try:
                load_model("sentiment-small")
            except OSError as error:
                raise RuntimeError("Application startup failed. Exiting.") from error
            """)
    return crashing("reviews", "PermissionError")


@fault("PortInUse", "Deployment/storefront")
def blind_metrics_on_main_port(lane: Lane) -> Sign:
    """A new revision of storefront sets its metrics port to the port that it already serves on."""
    with lane.revise("storefront") as pod:
        app = ship(lane, pod, "node", "index.js", """
            const http = require("node:http");
            process.emitWarning("The `legacyCookies` option is deprecated", "DeprecationWarning");
            process.on("exit", (code) => console.log(`storefront exited with code ${code}`));
            http.createServer((req, res) => res.end()).listen(process.env.PORT, () => {
              console.log(`ready - started server on 0.0.0.0:${process.env.PORT}`);
              console.log("info - starting metrics exporter");
              http.createServer((req, res) => res.end()).listen(process.env.METRICS_PORT);
            });
            """)
        shop.set_env(app, METRICS_PORT="3000")
    return crashing("storefront", "EADDRINUSE")


@fault("BadCredentials", "CronJob/report")
def blind_password_variable_renamed(lane: Lane) -> Sign:
    """The report's password moved to a variable that psql does not read, so it logs in with none."""
    def revise(pod: Object) -> None:
        app = ship(lane, pod, "sh", "report.sh", f"""
            echo "[report] building the monthly report"
            if ! psql -w '{shop.DATABASE}' -c 'select count(*) from orders'; then
              echo "[report] step 1 of 3 failed, removing temporary files"
              exit 1
            fi
            """)
        shop.set_env(app, PGPASSWORD=None, DB_PASSWORD=shop.secret_key("postgres-login", "password"))
    lane.run_report(revise)
    return crashing("report", "no password supplied")


@fault("NameNotResolved", "Deployment/orders")
def blind_init_waits_for_wrong_name(lane: Lane) -> Sign:
    """An init container of a new revision of orders waits for ever for a database name that no Service has."""
    address = shop.DATABASE.replace("@postgres", "@postgres-primary")
    loop = f"until psql '{address}' -c 'select 1'; do echo 'database is not up yet, sleeping'; sleep 4; done"
    with lane.revise("orders") as pod:
        pod["initContainers"].insert(0, {**pod["initContainers"][0], "name": "wait-for-db", "command": ["sh", "-c", loop]})
    return unready("orders", "could not translate host name", seconds=70)


@fault("ConnectionFailed", "Deployment/loyalty")
def blind_default_host(lane: Lane) -> Sign:
    """A new revision of loyalty reads a variable that is not set, and looks for the cache in its own pod."""
    with lane.revise("loyalty") as pod:
        ship(lane, pod, "ruby --disable-gems", "worker.rb", """
            require "socket"
            $stdout.sync = true
            class CannotConnectError < StandardError; end

            def connect(host, attempt = 1)
              TCPSocket.new(host, 6379)
            rescue SystemCallError
              raise CannotConnectError, "giving up on the job queue after #{attempt} attempts" if attempt == 3
              puts "WARN: queue not available, retrying in 1s (#{attempt}/3)"
              sleep 1
              retry if attempt += 1
            end

            puts "INFO: Booting loyalty worker on ruby #{RUBY_VERSION}"
            puts "WARN: config/local.yml not found, using defaults"
            at_exit { puts "INFO: Bye!" }
            connect(ENV.fetch("REDIS_HOST", "127.0.0.1"))
            """)
    return crashing("loyalty", "ECONNREFUSED")


@fault("AppError", "Deployment/reviews")
def blind_bad_json_after_retry(lane: Lane) -> Sign:
    """A new revision of reviews gets past a refused connection and its trace, then cannot parse its feature flags."""
    with lane.revise("reviews") as pod:
        app = ship(lane, pod, "python3 -u", "app.py", """
            import json, logging, os, socket
            logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)-7s %(message)s")

            def load_flags():
                try:
                    socket.create_connection(("127.0.0.1", 8013))
                except OSError:
                    logging.warning("flag daemon unavailable, falling back to FEATURE_FLAGS", exc_info=True)
                return json.loads(os.environ["FEATURE_FLAGS"])

            logging.info("Booting worker with pid: %d", os.getpid())
            try:
                load_flags()
            except Exception:
                logging.exception("Exception in worker process")
                logging.info("Worker exiting")
                logging.error("Reason: Worker failed to boot.")
                raise SystemExit(3)
            """)
        shop.set_env(app, FEATURE_FLAGS="{'photos': true}")
    return crashing("reviews", "JSONDecodeError")


@fault("AppError", "Deployment/gateway")
def blind_nginx_certificate(lane: Lane) -> Sign:
    """A new revision of gateway calls its upstream with a client certificate that nothing mounts."""
    with lane.revise_app("gateway") as app:
        shop.set_env(app, DIRECTIVES="} location /pay { proxy_pass https://payments:8443; "
                     "proxy_ssl_certificate /etc/nginx/tls/client.crt; proxy_ssl_certificate_key /etc/nginx/tls/client.key;")
    return crashing("gateway", "cannot load certificate")


@fault("AppError", "StatefulSet/postgres")
def blind_postgres_settings_conflict(lane: Lane) -> Sign:
    """A new revision of postgres lowers its WAL level below what its replication settings need, so its clients fail."""
    command = ["postgres", "-h", "0.0.0.0", "-k", "/tmp", "-c", "shared_buffers=8MB", "-c", "wal_level=minimal"]
    return alter(lane, "postgres", "requires .{0,2}wal_level", command=command) & crashing("orders")
