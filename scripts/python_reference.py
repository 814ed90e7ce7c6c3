"""Lists the public Python interface, and makes its page from the docstrings.

An attribute is described by the ``#:`` comment above it. ``scripts/reference.py`` writes the page.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import takewhile
from pkgutil import resolve_name
from typing import Any

#: The names that users may import from each module. A class is followed by its public members.
PUBLIC = {
    "swarm_spi.control": [
        "Controller step uses_radio needs_tree save_state load_state list_goals list_robots",
        "RobotView id time pose position radius radio_range random map floor scan battery seen "
        "navigation goal neighbours reception send inbox latest table publish published leader "
        "is_leader parent children announce announced contribute totals sensors percept ready "
        "report withdraw scope",
        "GoTo of",
        "Velocity of",
        "Twist",
        "Move",
        "Pose",
        "Neighbour distance bearing age position",
        "Message",
        "Heard ticks",
        "LaserScan ranges angles points",
        "Percept",
        "velocity_of",
        "stay_connected",
        "repulsion",
        "is_in_sight",
        "places_near",
        "path_between",
        "Path points length at",
        "Track extend end advance",
        "Posts publish read worth joins",
    ],
    "swarm_spi.behaviours": [
        "Wander",
        "Aggregate",
        "Disperse",
        "Flock",
        "Follow",
        "Gradient level",
        "Vote choice",
        "Formation",
    ],
    "swarm_spi.behaviour_tasks": [
        "BehaviourTask behaviours robot_sensors world_sensors visible script_for",
        "BehaviourWorld ended readings position nearest",
        "RobotSensor read",
        "Behaviour time_limit start step list_items",
        "Explore stride",
        "Approach",
        "Visit",
        "Run",
        "NO_YES",
    ],
    "swarm_spi.jobs": [
        "Jobs kinds",
        "Kind forecast step committed approach places",
        "Candidate id speed pose endurance seconds_to",
        "DONE",
        "UnableError",
        "has_reached",
    ],
    "swarm_spi.scenario": ["load"],
    "swarm_spi.sim.swarm": [
        "Swarm tick step run time finished poses measures result snapshot picture"
    ],
    "swarm_spi.maps": [
        "read_map",
        "Map pen of_rows occupancy resolution origin clearance_at clearance is_clear bounds "
        "free unknown",
    ],
    "swarm_spi.tasks": [
        "Task sensors actions world script",
        "World observe act collect pose terminated truncated reset measures",
        "GridTask items",
        "GridWorld task random cells headings stacks entered put take pay move random_cell",
        "FIRST_ITEM",
        "STAY",
        "Pose",
        "Foraging",
        "Pills",
        "Nest",
        "Battery",
        "Team",
        "Depots",
        "Empty",
    ],
    "swarm_spi.tasks.grid": ["HEADINGS"],
    "swarm_spi.tasks.environments": ["TaskEnvironment", "play", "sizes"],
    "swarm_spi.settings": ["setting"],
    "swarm_spi.learning": [
        "make_learner",
        "Learner Settings spaces random step end_episode cut_episode rules last_rule state restore",
        "SharesExperience give take",
        "Range",
        "Rule forecast share",
        "Spaces",
    ],
    "swarm_spi.learning.chains": ["make_chains", "Chains choose learn network rules"],
    "swarm_spi.hierarchy": [
        "Member receive tick leader parent children uppers state lead",
        "HierarchySettings",
    ],
    "swarm_spi.hierarchy.values": [
        "Values announce announced contribute totals receive tick",
        "Total",
    ],
}
#: Classes whose objects users are handed, but which they do not import.
RETURNED = {
    "swarm_spi.comms.table.view": ["TableView revision"],
    "swarm_spi.core.status": ["Snapshot arena robots silent"],
    "swarm_spi.learning.fs.agent": ["FS vocabulary goals sense forecast act"],
}
#: Only the package makes these, so their constructors are private.
NOT_CONSTRUCTED = {"RobotView", "Candidate", "Chains", "Map", "SharesExperience", "Spaces"}

PREAMBLE = """\
# Python reference

This page lists the public Python interface. **Whatever it does not list is private,** and may
change in any release. The ROS types in `swarm_spi.msg` and `swarm_spi.action` are
[public too](ros.md#topics).

Units are metres, seconds and radians. A point is often a complex number, x + iy. The arguments of a
bundled controller or task are its [scenario keys](reference.md).
`python scripts/reference.py` writes this page from the docstrings.
"""


def listed() -> dict[str, list[str]]:
    """The names that may be imported from each module."""
    return {module: [entry.split()[0] for entry in entries] for module, entries in PUBLIC.items()}


def page() -> str:
    lines = [PREAMBLE]
    for module, entries in PUBLIC.items():
        lines += [f"## `{module}`\n", *(describe(module, entry) for entry in entries)]
    lines.append("## Objects that you are given\n")
    lines.append("Their members are public, but the modules that define them are not.\n")
    for module, entries in RETURNED.items():
        lines += [describe(module, entry, constructed=False) for entry in entries]
    return "\n".join(lines)


def describe(module: str, entry: str, *, constructed: bool = True) -> str:
    name, *members = entry.split()
    thing = resolve_name(f"{module}:{name}")
    if inspect.isfunction(thing):
        return f"**`{name}{arguments(thing)}`**. {summary(thing)}\n"
    if not inspect.isclass(thing):
        return f"**`{name}`**. {constant_comment(module, name)}\n"
    if constructed and name not in NOT_CONSTRUCTED and not issubclass(thing, Exception):
        name += "" if inspect.isabstract(thing) else arguments(thing)
    text = f"**`{name}`**. {summary(thing)}\n"
    if members:
        text += "\n| Member | Meaning |\n|---|---|\n" + "".join(rows(thing, members))
    return text


def rows(cls: type, members: list[str]) -> Iterator[str]:
    """Attributes that share a comment share a row, so ``PUBLIC`` names only the first of them."""
    commented = comments(inspect.getmodule(cls), cls.__name__)
    for name in members:
        if name in commented:
            names, meaning = commented[name]
        elif inspect.isroutine(member := getattr(cls, name)) and callable(member):
            names, meaning = [name + arguments(member)], summary(member)
        else:
            names, meaning = [name], summary(member)
        yield f"| {', '.join(f'`{each}`' for each in names)} | {meaning} |\n"


def arguments(function: Any) -> str:
    """Such as ``(x, y, yaw=None)``. Fields that the package fills in are left out."""
    fields = getattr(function, "__dataclass_fields__", {})
    supplied = {name for name, field in fields.items() if field.metadata.get("supplied")}
    parameters = [
        parameter.replace(annotation=parameter.empty, default=shown(parameter.default))
        for name, parameter in inspect.signature(function).parameters.items()
        if name != "self" and name not in supplied
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def shown(default: object) -> object:
    """A default that is a function, or an object of some class, is left out."""
    is_given = default is not inspect.Parameter.empty
    return ... if is_given and re.search(r"\w\(|^<", repr(default)) else default


def summary(thing: Any) -> str:
    """The first paragraph of its docstring, as Markdown."""
    text = inspect.cleandoc(thing.__doc__ or "")
    # A dataclass with no docstring is given its signature as one.
    if not text or (inspect.isclass(thing) and text.startswith(f"{thing.__name__}(")):
        raise ValueError(f"{getattr(thing, 'fget', thing)} is public, and needs a docstring")
    return as_markdown(text.split("\n\n")[0])


def as_markdown(text: str) -> str:
    return " ".join(text.split()).replace("``", "`")


def constant_comment(module: str, name: str) -> str:
    """Follows the constant through any imports to the module that assigns it."""
    imported = import_module(module)
    for node in ast.parse(inspect.getsource(imported)).body:
        if isinstance(node, ast.ImportFrom) and name in [alias.name for alias in node.names]:
            return constant_comment(str(node.module), name)
    return comments(imported)[name][1]


@cache
def comments(module: Any, class_name: str = "") -> dict[str, tuple[list[str], str]]:
    """For each name assigned under a ``#:`` comment, the names that it covers and its text."""
    source = inspect.getsource(module)
    lines, scope = source.splitlines(), ast.parse(source)
    if class_name:
        scope = next(node for node in scope.body if getattr(node, "name", "") == class_name)
    found = {}
    for node in ast.walk(scope):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            above = (line.strip() for line in reversed(lines[: node.lineno - 1]))
            comment = [line[2:] for line in takewhile(lambda line: line.startswith("#:"), above)]
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            names = [
                ast.unparse(t).removeprefix("self.") for t in getattr(target, "elts", [target])
            ]
            if comment:
                found |= dict.fromkeys(names, (names, as_markdown(" ".join(reversed(comment)))))
    return found
