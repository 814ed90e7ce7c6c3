"""What a robot's status says about each role that it holds."""

from dataclasses import dataclass

#: The values of ``HeldRole.state``.
IDLE, READY, ASKED = "idle", "ready", "asked"
REACHED, HOLDING, FAILED = "reached", "holding", "failed"


@dataclass(frozen=True, slots=True)
class HeldRole:
    """``msg/HeldRole.msg`` describes each field."""

    name: str
    goal: str
    superior: str = ""
    subordinates: tuple[str, ...] = ()
    state: str = IDLE
    plan: tuple[str, ...] = ()
    step: int = 0
    request: int = 0
    hops: int = 0
    attempt: int = 0
