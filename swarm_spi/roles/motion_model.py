"""Where a task's actions take a robot, learned from its poses, and the way to a place by them.

Roles know nothing else of the actions, so relays work with turns and steps, with compass moves,
and with whatever else moves a robot by a fixed amount.
"""

import heapq
from collections.abc import Collection
from itertools import count

from swarm_spi.geometry import Pose
from swarm_spi.geometry.frames import between, compose, length
from swarm_spi.maps import Map

#: An action that moves a robot by less than this, in metres and in radians, has not moved it.
STILL = 0.1
#: A place that could not be entered is avoided for this many actions. Other robots move on.
BLOCKED_ACTIONS = 20
#: A search looks at no more poses than this, and heads for the nearest that it has found.
MOST_POSES = 200
#: An action that has not moved the robot from this many poses is taken never to.
MOST_TRIES = 4


class MotionModel:
    def __init__(self, actions: int, floor: Map | None) -> None:
        self._actions, self._floor = range(actions), floor
        #: What each action does when it is not blocked, in the robot's frame.
        self._steps: dict[int, Pose] = {}
        self._tries = [0] * actions
        #: The actions that have had no effect from the present pose.
        self._idle: set[int] = set()
        self._taken: tuple[int, Pose] | None = None
        #: The places to avoid, each with the count of actions until which that holds.
        self._blocked: dict[complex, int] = {}
        self._count = 0

    @property
    def stride(self) -> float:
        """The furthest that one action goes."""
        return max(map(length, self._steps.values()), default=0.0)

    def begin(self, action: int, pose: Pose) -> None:
        self._taken = action, pose

    def end(self, pose: Pose) -> None:
        if not self._taken:
            return
        (action, start), self._taken = self._taken, None
        self._tries[action] += 1
        self._count += 1
        self._blocked = {at: until for at, until in self._blocked.items() if until > self._count}
        step, known = between(start, pose), self._steps.get(action)
        if known and length(step) < length(known) / 2 and length(known) > STILL:
            self._block(start, action)
            self._idle.add(action)
        elif length(step) > STILL or abs(step.yaw) > STILL:
            self._steps[action], self._idle = step, set()
        else:
            self._idle.add(action)

    def outcome(self, pose: Pose, action: int) -> complex | None:
        """Where the action leads, if it is known to lead elsewhere."""
        step = self._steps.get(action)
        return _place(compose(pose, step)) if step and length(step) > STILL else None

    def toward(self, pose: Pose, target: complex, barred: Collection[int]) -> int | None:
        """The first action on the way to the target, or None if the robot can get no nearer."""
        allowed = [action for action in self._actions if action not in barred]
        # An action that has not moved the robot may have been blocked, so it gets a few tries.
        unknown = [a for a in allowed if a not in self._steps and self._tries[a] < MOST_TRIES]
        if unknown and (fresh := [a for a in (*unknown, *allowed) if a not in self._idle]):
            return fresh[0]
        if not (stride := self.stride):
            return None
        for action in barred:
            # The target itself may be allowed by the time that the robot is next there.
            if (place := self.outcome(pose, action)) is None or abs(place - target) > stride / 2:
                self._block(pose, action)
        order = count()
        seen: set[tuple[int, int, int]] = set()
        nearest, choice = abs(_place(pose) - target) - stride / 4, None
        queue: list[tuple[float, int, int, Pose, int | None]] = [(0.0, next(order), 0, pose, None)]
        while queue and len(seen) < MOST_POSES and nearest > stride / 2:
            _, _, actions, here, first = heapq.heappop(queue)
            key = round(2 * here.x / stride), round(2 * here.y / stride), round(here.yaw % 6.28)
            if key in seen:
                continue
            seen.add(key)
            if (distance := abs(_place(here) - target)) < nearest:
                nearest, choice = distance, first
            for action, step in self._steps.items():
                there = compose(here, step)
                if (actions or action in allowed) and self._is_free(here, there):
                    estimate = actions + 1 + 2 * abs(_place(there) - target) / stride
                    way = first if actions else action
                    heapq.heappush(queue, (estimate, next(order), actions + 1, there, way))
        return choice

    def _block(self, pose: Pose, action: int) -> None:
        if (place := self.outcome(pose, action)) is not None:
            self._blocked[place] = self._count + BLOCKED_ACTIONS

    def _is_free(self, start: Pose, end: Pose) -> bool:
        place = _place(end)
        if (moved := abs(place - _place(start))) <= STILL:
            return True
        if any(abs(place - blocked) < moved / 2 for blocked in self._blocked):
            return False
        return not self._floor or self._floor.clearance_at(end.x, end.y) > moved / 4


def _place(pose: Pose) -> complex:
    return complex(pose.x, pose.y)
