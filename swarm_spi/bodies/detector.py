"""Items from a robot's own detector, in place of the arena's.

The robot keeps a private copy of the task's world, which holds just what the detector sees. So
the task's own rules still give the rewards and any further sensors.
"""

from dataclasses import dataclass, replace

from swarm_spi.arena.arena import Arena
from swarm_spi.arena.server import PerceptServer
from swarm_spi.control.stepping import Action, Percept
from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import compose, is_finite
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.floor import FloorSettings
from swarm_spi.scenario.placement import Placement, grid_task
from swarm_spi.tasks import FIRST_ITEM, GridWorld


@dataclass(frozen=True, slots=True)
class Detections:
    """See ``msg/Detections.msg``."""

    kinds: tuple[str, ...]
    x: tuple[float, ...]
    y: tuple[float, ...]


class PrivateArena:
    def __init__(self, scenario: Scenario, placement: Placement) -> None:
        self._task = grid_task(scenario)
        alone = (replace(placement.spec, start=placement.start),)
        # These sections may name robots that the private world lacks.
        arena = Arena(replace(scenario, robots=alone, faults=(), floor=FloorSettings(), jobs=()))
        assert isinstance(arena.world, GridWorld)
        self._world, self._server = arena.world, PerceptServer(arena)
        self._unanswered: Action | None = None
        #: What is wrong with the detections, if anything.
        self.problem = ""

    def send(self, action: Action) -> None:
        """The robot has come to rest. Only detections that arrive from now on count."""
        self._server.answer([action])
        self._unanswered = action

    def see(self, detections: Detections, pose: Pose) -> Percept | None:
        """The answer to the last action, if it is still due."""
        if not self._unanswered:
            return None
        task, world = self._task, self._world
        try:
            items = self._read(detections, pose)
        except ValueError as error:
            self.problem = f"the detector is broken: {error}"
            return None
        for item, stacks in world.stacks.items():
            for cell in list(stacks.elements()):
                world.take(item, cell)
        for item, cell in {(item, task.cell_at(at)) for item, at in items}:
            if task.is_floor(cell):
                world.put(item, cell)
        action, self._unanswered, self.problem = self._unanswered, None, ""
        return self._server.answer([action])[0]

    def _read(self, detections: Detections, pose: Pose) -> list[tuple[int, Pose]]:
        kinds, known = detections.kinds, self._task.items
        if not len(kinds) == len(detections.x) == len(detections.y):
            raise ValueError("kinds, x and y differ in length")
        if unknown := sorted(set(kinds) - set(known)):
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(known)}")
        places = list(map(Pose, detections.x, detections.y))
        if not all(map(is_finite, places)):
            raise ValueError("a position is not a number")
        return [
            (FIRST_ITEM + known.index(kind), compose(pose, place))
            for kind, place in zip(kinds, places, strict=True)
        ]
