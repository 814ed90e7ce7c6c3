"""How the hierarchy of roles is worded, in the window, the terminal and movies."""

from collections.abc import Callable, Iterable

from swarm_spi.common.text import counted, plain
from swarm_spi.inspector.role_rows import RoleGroup, RoleRow
from swarm_spi.inspector.words import listed
from swarm_spi.roles.conduct import RELAY, SPARE

#: Gives a robot's name for its id.
Namer = Callable[[int], str]


def state(row: RoleRow) -> str:
    """With an arrow for a request, which comes down, and for a result, which goes up."""
    if row.request_on_way:
        return "↓ request sent" if row.holders else "↓ vacant"
    if row.superior is None:
        return "" if row.holders else row.state
    if row.result_on_way:
        return f"↑ {row.state}, sent"
    return "↓ " * row.has_request + "↑ " * row.has_result + row.state


def holders(row: RoleRow, name: Namer) -> str:
    """Such as ``r3``, or ``r3 +2`` if two robots help."""
    helpers = f" +{len(row.helpers)}" * bool(row.helpers)
    return ("/".join(map(name, row.holders)) + helpers).strip()


def distance(row: RoleRow) -> str:
    return counted(row.hops, "hop") if row.hops else ""


def plan(row: RoleRow) -> str:
    """Such as ``✓green, red, blue``, once the first step is done."""
    return ", ".join("✓" * (step < row.step) + role for step, role in enumerate(row.plan))


def others(group: RoleGroup) -> str:
    """The robots that have no role, such as ``Relays: r2 and r5. Spare: r8``."""
    kinds = {"Relays": group.working_as(RELAY), "Spare": group.working_as(SPARE)}
    return ". ".join(
        f"{label}: {listed((plain(robot.name) for robot in robots), 6)}"
        for label, robots in kinds.items()
        if robots
    )


def facts(row: RoleRow, name: Namer) -> list[str]:
    """All that there is to say about a role, a line each."""

    def names(robots: Iterable[int]) -> str:
        return ", ".join(map(name, robots))

    found = {
        "Goal": row.goal,
        "Holder": names(row.holders),
        "Helpers": names(row.helpers),
        "State": state(row),
        "Plan": plan(row),
        "From its superior": distance(row),
    }
    return [row.name, *(f"{label}: {text}" for label, text in found.items() if text)]
