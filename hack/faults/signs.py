"""Conditions that show a fault."""
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone

from cluster import Object

# A pod that merely waits is not stuck at once. This is longer than the --patience that the dumps are read with.
PATIENCE = 20


@dataclass(frozen=True)
class Sign:
    """A test of a namespace's pods and events, and patterns that the dump must then contain."""
    holds: Callable[[list[Object], list[Object]], bool]
    says: tuple[str, ...] = ()

    def __and__(self, other: "Sign") -> "Sign":
        return Sign(lambda pods, events: self.holds(pods, events) and other.holds(pods, events), self.says + other.says)


def statuses(pod: Object) -> list[Object]:
    return [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]


def condition(item: Object, kind: str) -> Object:
    return next((each for each in item["status"].get("conditions", []) if each["type"] == kind), {})


def ready(item: Object) -> bool:
    return condition(item, "Ready").get("status") == "True"


def age(timestamp: str) -> float:
    return (datetime.now(timezone.utc) - datetime.fromisoformat(timestamp)).total_seconds()


def some_pod(app: str, test: Callable[[Object], bool], *says: str) -> Sign:
    return Sign(lambda pods, _: any(pod["metadata"]["labels"]["app"] == app and test(pod) for pod in pods), says)


def event(pattern: str) -> Sign:
    return Sign(lambda _, events: any(re.search(pattern, each.get("message", "")) for each in events))


def waiting(app: str, reason: str, *says: str) -> Sign:
    return some_pod(app, lambda pod: any(
        each["state"].get("waiting", {}).get("reason") == reason for each in statuses(pod)), *says)


def crashing(app: str, *says: str) -> Sign:
    return some_pod(app, lambda pod: any(
        each["restartCount"] >= 2 and "running" not in each["state"] for each in statuses(pod)), *says)


def unready(app: str, *says: str, seconds: int = 2 * PATIENCE) -> Sign:
    def lasted(pod: Object) -> bool:
        since = condition(pod, "Ready").get("lastTransitionTime", pod["metadata"]["creationTimestamp"])
        return not ready(pod) and age(since) > seconds
    return some_pod(app, lasted, *says)


def all_ready() -> Sign:
    return Sign(lambda pods, _: all(ready(pod) or pod["status"]["phase"] == "Succeeded" for pod in pods))
