"""A robot's steps on wheels.

The controller exchanges percepts and actions with the arena, as on a grid. This stands between
them: it corrects each percept by what the body senses, and holds each action back until the wheels
have carried it out. The arena never tells the body where it is.

A robot keeps to cells from its first move, and a learner from its start. One that drives freely
stands wherever it likes, and its steps only measure time.
"""

import math
from collections.abc import Callable
from dataclasses import replace

from swarm_spi.control.stepping import Action, Percept
from swarm_spi.core.robot import Robot
from swarm_spi.geometry import Cell, Pose, Velocity
from swarm_spi.geometry.frames import between, length
from swarm_spi.learning import Spaces
from swarm_spi.motion import BaseVelocity
from swarm_spi.motion.commands import Twist
from swarm_spi.motion.driving.cell_moves import CellMove, CellMoves, Outcome, StepEstimate
from swarm_spi.motion.driving.driver import Driver
from swarm_spi.motion.separation.regions import Region
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.controllers import LEARNER
from swarm_spi.scenario.placement import Placement, grid_task
from swarm_spi.tasks.grid import HEADINGS, NOTHING, ROBOT, WALL, heading_of


class Steps:
    """Call ``sense`` and ``act`` on each tick, and ``drive`` in place of the driver's."""

    def __init__(
        self, scenario: Scenario, placement: Placement, driver: Driver, estimate: StepEstimate
    ) -> None:
        task, profile = grid_task(scenario), placement.profile
        self._grid, self._driver, self._estimate = task.grid, driver, estimate
        self._fits_cells = task.cell >= profile.smallest_cell - 1e-9
        self.moves = CellMoves(task.grid, estimate, driver)
        learns = scenario.controller_of(placement.spec) == LEARNER
        self.is_on_cells = self._is_learner = learns and not task.drives_freely
        #: The actions that are moves from cell to cell.
        self._cell_moves = frozenset(() if task.drives_freely else CellMove)
        #: Whether a move may begin. With False it is blocked, and with None it waits.
        self.allows: Callable[[CellMove], bool | None] = lambda _: True
        #: Why the last percept or move was refused, or nothing.
        self.refusal = ""
        #: For how many ticks it has waited for a percept, or to begin a move.
        self.ticks_waited = 0
        #: The action that the controller has chosen and the body has yet to finish.
        self.action: Action | None = None
        # Standing still takes as long as a move, so that steps keep measuring time.
        self._ticks_to_stand = math.ceil(scenario.radio.rate * task.cell / profile.max_speed)
        # A task may have replaced the view by sensors of its own.
        first = [sensor.values for sensor in Spaces.of(task.sensors, task.actions).sensors][
            : len(task.view)
        ]
        self._view = task.view if first == [task.things] * len(task.view) else []
        self._robot: Robot | None = None
        self._percept: Percept | None = None
        self._last_done: Action | None = None
        self._wall_ahead = self._moving = False

    @property
    def home(self) -> Pose:
        """Where the arena is told that the robot is."""
        return self.moves.home if self.is_on_cells else self._estimate.pose

    @property
    def is_idle(self) -> bool:
        """No move is under way."""
        return not self.is_on_cells or self.moves.is_idle

    def receive(self, percept: Percept) -> None:
        self._percept = percept

    def place(self) -> None:
        """The estimate has been told where the robot is."""
        self.is_on_cells = (
            self._is_learner and self._grid.cell_at(self._estimate.pose) in self._grid
        )
        self.moves.centre()

    def drive(self, wanted: Velocity | Twist | None, *, paused: bool = False) -> BaseVelocity:
        """``wanted`` is the navigator's. It ends any move, which then counts as blocked."""
        if wanted and self.is_on_cells:
            self.is_on_cells = False
            self.moves.centre()
        if self.is_on_cells:
            return self.moves.drive(paused=paused)
        return self._driver.drive(self._estimate, None if paused else wanted)

    def sense(self, robot: Robot | None, *, may_step: bool = True) -> None:
        """Begin a tick. ``robot`` is None while a scripted fault has killed it."""
        if robot is not self._robot:
            self._robot = robot
            self.action = self._percept = self._last_done = None
            if not self._moving:
                self.moves.give_up()
        if robot and may_step and not self.action and not self._moving and self.is_idle:
            self._deliver_percept(robot)

    def act(self, *, may_step: bool = True) -> Action | None:
        """End a tick, and return what to tell the arena."""
        robot, is_ready = self._robot, may_step and self.is_idle
        if robot and not self.action and not self._moving:
            return self._decide(robot) if is_ready else None
        if robot and self.action:
            robot.act()  # The time that a move takes counts towards the step.
        return self._carry_on() if is_ready else None

    def _deliver_percept(self, robot: Robot) -> None:
        percept, self._percept = self._percept, None
        self.ticks_waited += robot.stepper.steps < robot.scenario.steps
        if percept and self._is_for_here(percept):
            try:
                if self.is_on_cells:
                    percept = replace(percept, observation=self._observe(percept.observation))
                robot.stepper.receive(percept)
                self.refusal, self.ticks_waited = "", 0
            except ValueError as error:
                self.refusal = f"bad percept: {error}"

    def _decide(self, robot: Robot) -> Action | None:
        action, last = robot.act(), self._last_done
        if action is None:
            return None
        if last and (last.run, last.step) == (action.run, action.step):
            return replace(last, pose=self.home)
        self.action, self.ticks_waited = action, 0
        if action.run and action.action in self._cell_moves and not self.is_on_cells:
            self.is_on_cells = self._fits_cells and self._grid.cell_at(self.home) in self._grid
            if self.is_on_cells:
                self.moves.centre()
                return None
            self.refusal = "it cannot step from here: the cell is not floor, or is too small for it"
        return self._carry_on() if action.run else self._finish(blocked=False)

    def _carry_on(self) -> Action | None:
        """The body is at rest: end the action, begin it, or go on waiting."""
        action, moves = self.action, self.moves
        if self._moving or not action:
            self._moving = False
            return self._finish(blocked=moves.outcome is Outcome.BLOCKED or not self.is_on_cells)
        if not self.is_on_cells:
            return self._finish(blocked=action.action in self._cell_moves)
        self.ticks_waited += 1
        is_over = self.ticks_waited >= self._ticks_to_stand
        if action.action not in self._cell_moves:
            return self._finish(blocked=False) if is_over else None
        move = CellMove(action.action)
        may_begin = self.allows(move)
        if may_begin and move is CellMove.FORWARD:
            may_begin = self._claim_ahead()
        if may_begin:
            moves.begin(move)
            self._moving, self.ticks_waited = True, 0
        # It asks for as long as the move would take: the other robot may be leaving.
        return self._finish(blocked=True) if may_begin is False and is_over else None

    def _claim_ahead(self) -> bool | None:
        """Whether the floor is granted, or None if the others have yet to answer."""
        claims = self._driver.claims
        if self._wall_ahead or not self.moves.can_advance:
            self.moves.give_up()
            return False
        if (region := self.moves.claim_ahead()) in claims.granted:
            return True
        return False if claims.has_given_up or claims.touching(region) else None

    def _finish(self, *, blocked: bool) -> Action | None:
        action, self.action, self.ticks_waited = self.action, None, 0
        self.moves.give_up()
        self._last_done = action and Action(
            action.robot, action.run, action.step, action.action, self.home, blocked
        )
        return self._last_done

    def _is_for_here(self, percept: Percept) -> bool:
        """The arena may not have heard yet that the robot was put elsewhere."""
        if not self.is_on_cells:
            return True
        gap = between(self._grid.snap(percept.pose), self.home)
        return length(gap) + abs(gap.yaw) < 0.01

    def _observe(self, told: tuple[int, ...]) -> tuple[int, ...]:
        """Take robots from their claims, obstacles from the lidar, and the rest from the arena."""
        (column, row), (dx, dy) = self.moves.cell, HEADINGS[heading_of(self.home)]
        seen, obstacles = list(told), self.moves.obstacles
        self._wall_ahead = False
        for sensor, ((ahead, left), thing) in enumerate(zip(self._view, told, strict=False)):
            cell = column + ahead * dx - left * dy, row + ahead * dy + left * dx
            if self._has_robot(cell):
                seen[sensor] = ROBOT
            elif cell in obstacles:
                seen[sensor] = WALL
            elif thing == ROBOT:
                seen[sensor] = NOTHING
            if (ahead, left) == (1, 0):
                self._wall_ahead = thing == WALL
        return tuple(seen)

    def _has_robot(self, cell: Cell) -> bool:
        centre = self._grid.centre(cell)
        middle = Region.disc(complex(centre.x, centre.y), self._grid.cell / 4)
        return cell in self._grid and bool(self._driver.claims.touching(middle))
