"""A fault is a function that breaks one thing and returns the sign of it. Its docstring is the case's sentence."""
from collections.abc import Callable
from dataclasses import dataclass

from cluster import Object
from lane import Lane
from signs import Sign

Stage = Callable[[Lane], Sign]


@dataclass(frozen=True)
class Fault:
    name: str
    stage: Stage
    answer: Object
    alone: bool


FAULTS: list[Fault] = []


def fault(code: str, to_fix: str = "", field: str = "", simulated: bool = False, alone: bool = False) -> Callable[[Stage], Stage]:
    """`simulated` is for a fault that needs a component that the lab lacks, and `alone` for one that every namespace would feel."""
    def register(stage: Stage) -> Stage:
        answer = {"fault": stage.__doc__, "code": code, "field": field, "object": to_fix, **({"simulated": True} if simulated else {})}
        FAULTS.append(Fault(stage.__name__.replace("_", "-"), stage, answer, alone))
        return stage
    return register
