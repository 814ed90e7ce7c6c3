"""The world's side of robots' steps: it carries out actions, and answers each with a percept.

Only the action that answers a robot's current percept is carried out. So a lost message costs a
moment, and a repeated one nothing.
"""

from collections.abc import Iterable

from swarm_spi.arena.arena import Arena
from swarm_spi.control.stepping import Action, Percept
from swarm_spi.geometry.frames import is_finite
from swarm_spi.tasks import STAY
from swarm_spi.wire.ids import new_id


class PerceptServer:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._run = new_id()
        self._known_actions = range(STAY, len(arena.scenario.task.actions))
        self._earned = [0.0] * len(arena.steps)

    def answer(self, actions: Iterable[Action]) -> list[Percept]:
        return list(map(self.percept, self.carry_out(actions)))

    def carry_out(self, actions: Iterable[Action]) -> list[int]:
        """All robots act in turn, and then all are paid. Returns the ids of those that asked."""
        arena, asking, acted = self._arena, {}, []
        for action in actions:
            if (number := arena.numbers.get(action.robot)) is None:
                continue
            asking[action.robot] = number
            if self._is_due(action, number):
                arena.act(number, action.action, blocked=action.blocked)
                acted.append(number)
            if action.pose and is_finite(action.pose):
                arena.world.place(number, action.pose)
        for number in acted:
            self._earned[number] = arena.collect(number)
        return list(asking)

    def percept(self, robot: int) -> Percept:
        arena, number = self._arena, self._arena.numbers[robot]
        values, numbers = arena.scenario.world_spaces.split(arena.observe(number))
        sensed = values, self._earned[number], arena.pose(number), *arena.endings[number]
        return Percept(robot, self._run, arena.steps[number], *sensed, numbers)

    def _is_due(self, action: Action, number: int) -> bool:
        arena = self._arena
        return (
            (action.run, action.step) == (self._run, arena.steps[number])
            and action.step < arena.scenario.steps
            and action.action in self._known_actions
            and action.robot not in arena.faults.state.down
        )
