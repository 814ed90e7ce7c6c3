"""Shows the arena's items in Gazebo. They are only for looking at: no sensor sees them.

A disc whose item is gone moves to where one has appeared, or else out of sight under the floor.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from swarm_spi.gazebo import models, programs, world
from swarm_spi.inspector import colours
from swarm_spi.ros.plan import Process
from swarm_spi.status import ArenaState
from swarm_spi.tasks import Cell

#: Models in one request, which must fit in one argument of a command.
BATCH = 150
HIDDEN = "position {x: 0 y: 0 z: -1000}"


class Scenery:
    def __init__(self) -> None:
        #: For each kind of item, where each of its discs lies; None for a spare.
        self._discs: defaultdict[int, list[Cell | None]] = defaultdict(list)

    def update(self, state: ArenaState) -> list[Process]:
        """The commands that bring Gazebo up to date, to be run in order."""
        created, moved = [], []
        shades = colours.assigned([items.name for items in state.items])
        for kind, items in enumerate(state.items):
            discs = self._discs[kind]
            before = list(discs)
            _assign(discs, set(zip(items.columns, items.rows, strict=True)))
            for number, cell in enumerate(discs):
                # No robot's name has a hyphen. In a shared cell the earlier kind lies on top.
                name, height = f"item-{kind}-{number}", 0.002 + 0.002 / (kind + 1)
                at = _position(cell, state.cell, height) if cell else HIDDEN
                if number >= len(before):
                    disc = models.item(name, state.cell, _rgb(shades[kind]))
                    sdf = json.dumps(f'<sdf version="1.9">{disc}</sdf>')
                    created.append(f"data {{sdf: {sdf} pose {{{at}}}}}")
                elif cell != before[number]:
                    moved.append(f'pose {{name: "{name}" {at}}}')
        return [
            *_requests("create_multiple", "EntityFactory_V", created),
            *_requests("set_pose_vector", "Pose_V", moved),
        ]


def _assign(discs: list[Cell | None], wanted: set[Cell]) -> None:
    bare = sorted(wanted.difference(discs))
    for number, cell in enumerate(discs):
        if cell not in wanted:
            discs[number] = bare.pop() if bare else None
    discs += bare


def _rgb(code: str) -> models.Colour:
    """Gazebo takes light that has not been corrected for a screen's gamma."""
    red, green, blue = (round((part / 255) ** 2.2, 3) for part in bytes.fromhex(code[1:]))
    return red, green, blue


def _position(cell: Cell, side: float, height: float) -> str:
    return f"position {{x: {(cell[0] + 0.5) * side} y: {(cell[1] + 0.5) * side} z: {height}}}"


def _requests(service: str, kind: str, entries: Sequence[str]) -> Iterator[Process]:
    """Gazebo's own command works whether or not there are Python bindings."""
    for first in range(0, len(entries), BATCH):
        yield programs.gz(
            service,
            *("service", "--service", f"/world/{world.NAME}/{service}", "--timeout", "30000"),
            *("--reqtype", f"gz.msgs.{kind}", "--reptype", "gz.msgs.Boolean"),
            *("--req", " ".join(entries[first : first + BATCH])),
        )
