"""A JupyterHub whose spawner does what KubeSpawner does about a stuck pod. The tests create the pods."""
import asyncio
import functools
import json
import os
from collections.abc import AsyncIterator
from typing import Any

from jupyterhub.proxy import Proxy
from jupyterhub.spawner import Spawner

PORT = int(os.environ["HUB_PORT"])


async def kubectl(*args: str) -> asyncio.StreamReader:
    process = await asyncio.create_subprocess_exec("kubectl", "-n", os.environ["HUB_NAMESPACE"], *args, stdout=asyncio.subprocess.PIPE)
    assert process.stdout
    return process.stdout


EVENTS: dict[str, dict[str, Any]] = {}


async def reflect_events() -> None:
    async for line in await kubectl("get", "events", "--watch", "-o", 'jsonpath={@}{"\\n"}'):
        event = json.loads(line)
        EVENTS[event["metadata"]["uid"]] = event


@functools.cache
def start_reflector() -> asyncio.Task[None]:
    return asyncio.create_task(reflect_events())


class WaitingSpawner(Spawner):
    @property
    def events(self) -> list[dict[str, Any]]:
        return [event for event in EVENTS.values() if event["involvedObject"]["name"] == f"jupyter-{self.user.name}"]

    async def start(self) -> tuple[str, int]:
        start_reflector()
        if not self.user.name.startswith("running"):
            await asyncio.sleep(3600)
        # Anything that answers HTTP counts as a server that is up, so the Hub itself will do.
        return "127.0.0.1", PORT

    async def progress(self) -> AsyncIterator[dict[str, Any]]:
        """Relays the pod's Events once a second. The Hub stops asking as soon as the spawn is cancelled."""
        relayed = 0
        while True:
            for event in self.events[relayed:]:
                relayed += 1
                yield {"message": event["message"]}
            await asyncio.sleep(1)

    async def stop(self, now: bool = False) -> None:
        """Waits until the pod is gone, which on a lost node it never is."""
        own = {"hub.jupyter.org/username": self.user.name, "hub.jupyter.org/servername": self.name}
        for pod in json.loads(await (await kubectl("get", "pods", "-o", "json")).read())["items"]:
            if own.items() <= pod["metadata"].get("annotations", {}).items():
                await (await kubectl("delete", "pod", pod["metadata"]["name"], "--grace-period=1", "--wait", "--timeout=10m")).read()

    async def poll(self) -> int | None:
        return None


class NoProxy(Proxy):
    should_start = False

    async def add_route(self, routespec: str, target: str, data: dict[str, Any]) -> None:
        pass

    async def delete_route(self, routespec: str) -> None:
        pass

    async def get_all_routes(self) -> dict[str, Any]:
        return {}


c: Any = get_config()  # type: ignore[name-defined]
load_subconfig(os.environ["HUB_HOOK"])  # type: ignore[name-defined]
c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{PORT}"
# The hook is called only within a second of the cancel, which a write to a busy disk could outlast.
c.JupyterHub.db_url = "sqlite:///:memory:"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = WaitingSpawner
c.JupyterHub.proxy_class = NoProxy
c.JupyterHub.allow_named_servers = True
c.JupyterHub.tornado_settings = {"slow_spawn_timeout": 0}
c.Spawner.start_timeout = 3600
c.JupyterHub.services = [
    {"name": "test", "api_token": os.environ["HUB_ADMIN_TOKEN"]},
    {"name": "unstick", "api_token": os.environ["HUB_UNSTICK_TOKEN"]},
]
c.JupyterHub.load_roles = [
    {"name": "test", "services": ["test"], "scopes": ["admin:users", "admin:servers"]},
    {"name": "unstick", "services": ["unstick"], "scopes": ["read:servers", "delete:servers"]},
]
