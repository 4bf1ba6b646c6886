"""A JupyterHub whose spawner does what KubeSpawner does about a stuck pod. The tests create the pods."""
import asyncio
import json
import os
from collections.abc import AsyncIterator
from typing import Any

from jupyterhub.proxy import Proxy
from jupyterhub.spawner import Spawner

PORT = int(os.environ["HUB_PORT"])


async def kubectl(*args: str) -> bytes:
    process = await asyncio.create_subprocess_exec("kubectl", "-n", os.environ["HUB_NAMESPACE"], *args, stdout=asyncio.subprocess.PIPE)
    return (await process.communicate())[0]


async def listed(*args: str) -> list[dict[str, Any]]:
    return list(json.loads(await kubectl("get", "-o", "json", *args))["items"])


class WaitingSpawner(Spawner):
    events: list[dict[str, Any]] = []

    async def pod_names(self) -> list[str]:
        own = {"hub.jupyter.org/username": self.user.name, "hub.jupyter.org/servername": self.name}
        return [pod["metadata"]["name"] for pod in await listed("pods") if own.items() <= pod["metadata"].get("annotations", {}).items()]

    async def start(self) -> tuple[str, int]:
        self.events = []
        if not self.user.name.startswith("running"):
            await asyncio.sleep(3600)
        # Anything that answers HTTP counts as a server that is up, so the Hub itself will do.
        return "127.0.0.1", PORT

    async def progress(self) -> AsyncIterator[dict[str, Any]]:
        """Relays the pod's Events once a second. The Hub stops asking as soon as the spawn is cancelled."""
        names: list[str] = []
        while True:
            names = names or await self.pod_names()
            known = {event["metadata"]["uid"] for event in self.events}
            self.events = [event for event in await listed("events") if event["involvedObject"]["name"] in names]
            for event in self.events:
                if event["metadata"]["uid"] not in known:
                    yield {"message": event["message"]}
            await asyncio.sleep(1)

    async def stop(self, now: bool = False) -> None:
        """Waits until the pod is gone, which on a lost node it never is."""
        for name in await self.pod_names():
            await kubectl("delete", "pod", name, "--grace-period=1", "--wait", "--timeout=10m")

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
