"""The shop's Python service."""
import http.server
import importlib
import logging
import os
import urllib.request


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path in ("/healthz", "/ready") else 404)
        self.end_headers()


def fetch_orders(url: str) -> None:
    try:
        urllib.request.urlopen(url, timeout=8).close()
    except OSError as error:
        raise RuntimeError(f"cannot load recent orders from {url}") from error


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.info("reviews %s starting", os.environ["VERSION"])
    if os.environ["VERSION"] == "2.0.0":
        importlib.import_module("sentiment")
    logging.info("moderation is %s", os.environ["MODERATION"])
    fetch_orders(os.environ["ORDERS_URL"])
    server = http.server.ThreadingHTTPServer(("", int(os.environ["PORT"])), Handler)
    logging.info("serving on port %d", server.server_port)
    server.serve_forever(poll_interval=60)


main()
