"""What a scenario holds once it is read and checked."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

from swarm_spi.common.errors import SettingError
from swarm_spi.comms.radio import RadioSettings
from swarm_spi.geometry import Pose
from swarm_spi.hierarchy import HierarchySettings, Lead
from swarm_spi.jobs.job import Job, Kinds
from swarm_spi.learning import Spaces
from swarm_spi.learning.catalogue import LearnerChoice
from swarm_spi.maps import Map
from swarm_spi.roles.tree import AUTO, Role, RoleTree
from swarm_spi.scenario.body import DEFAULT_MODEL, BodySettings, GazeboSettings
from swarm_spi.scenario.classes import is_own
from swarm_spi.scenario.controllers import LEARNER, ControllerChoice
from swarm_spi.scenario.floor import FloorSettings
from swarm_spi.scenario.jobs import MOST_JOBS, checked_jobs, kinds_of
from swarm_spi.scenario.limits import check_memory, check_traffic
from swarm_spi.scenario.map import MapSettings
from swarm_spi.scenario.tasks import BUNDLED_TASKS
from swarm_spi.settings import REQUIRED, setting
from swarm_spi.settings.schema import suggest
from swarm_spi.tasks import Depots, GridTask, Task

MOST_ROBOTS = 5000
MOST_STEPS = 10**9
LONGEST_NAME = 32
#: In a fault, this stands for whichever robot leads the largest group.
LEADER = "leader"


def ros_name(name: str) -> str:
    """A name that can be part of a topic. ``/tb1`` is taken as ``tb1``."""
    bare = name.strip().strip("/")
    if not re.fullmatch("[A-Za-z](_?[A-Za-z0-9])*", bare) or len(bare) > LONGEST_NAME:
        raise SettingError(
            ("name",),
            f"ROS cannot use {name[:50]!r} as a name; start with a letter, then use up to "
            f"{LONGEST_NAME} letters, digits and single underscores",
        )
    return bare


@dataclass(frozen=True)
class RobotSpec:
    name: str = setting(REQUIRED, "The robot's ROS namespace.")
    id: int = setting(
        0, "Unique in the swarm; 0 takes its place in the list.", minimum=0, maximum=2**32 - 1
    )
    model: str = setting(
        DEFAULT_MODEL, "The kind of robot, where it drives: a TurtleBot or one of body.models."
    )
    start: Pose | None = setting(None, "Where it starts; anywhere if null.")
    lead: Lead = setting("allow", "Whether it should, may or must not become the leader.")
    controller: ControllerChoice | None = setting(
        None, "Its own controller, written as the scenario's is; null for that one."
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", ros_name(self.name))
        if self.name == LEADER:
            raise SettingError(("name",), f"{LEADER} is kept for whichever robot leads")


@dataclass(frozen=True, kw_only=True)
class Fault:
    step: int | None = setting(None, "The step at which it happens.", minimum=0)
    do: Literal["kill", "reboot", "split"] = setting(
        REQUIRED, "Silence robots, restart them with nothing learned, or cut them off the rest."
    )
    robots: str | tuple[str, ...] = setting(
        (), "Names, or leader. If empty: the leader, or for a split the western half."
    )
    duration: int | None = setting(
        None, "Steps until a killed robot reboots or a split heals; null for never.", minimum=1
    )
    at: float | None = setting(
        None, "The second at which it happens, in place of step.", minimum=0, maximum=MOST_STEPS
    )

    def __post_init__(self) -> None:
        if (self.step is None) == (self.at is None):
            raise SettingError(("step",), "give either step, or at in seconds")
        bare = tuple(name.strip("/") for name in self.names)
        object.__setattr__(self, "robots", bare[0] if isinstance(self.robots, str) else bare)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.robots,) if isinstance(self.robots, str) else self.robots

    @property
    def needs_leader(self) -> bool:
        return LEADER in self.names if self.names else self.do != "split"


@dataclass(frozen=True)
class RosSettings:
    processes: int = setting(
        0, "How many processes share the robots; 0 for one per core.", minimum=0
    )
    speed: float | None = setting(
        None,
        "How many times faster than real time a simulation runs; null for 6, or less in a crowd.",
        exclusiveMinimum=0,
        maximum=100,
    )
    network: bool = setting(False, "Let a simulation's traffic leave this machine.")


@dataclass(frozen=True)
class Scenario:
    task: Task
    learner: LearnerChoice
    name: str = setting("swarm", "Swarms with different names ignore each other.")
    seed: int = setting(0, "Runs in one process repeat exactly for the same seed.", minimum=0)
    steps: int = setting(2000, "Moves that each robot makes.", minimum=1, maximum=MOST_STEPS)
    radio: RadioSettings = setting(RadioSettings(), "How robots hear each other.")
    hierarchy: bool | HierarchySettings = setting(
        True, "False turns off the election, roles and sharing."
    )
    robots: int | tuple[RobotSpec, ...] = setting(
        10,
        "How many robots, named r1, r2 and so on, or a list of them.",
        minimum=1,
        maximum=MOST_ROBOTS,
        minItems=1,
        maxItems=MOST_ROBOTS,
    )
    roles: tuple[Role, ...] | str = setting(
        (),
        "A tree of functional systems for the robots to take up; auto to have the swarm find one; "
        "or a saved run to take one from.",
    )
    strict_roles: bool = setting(False, "Take up no roles unless each can have its own robot.")
    faults: tuple[Fault, ...] = setting((), "Failures to script into the run.", maxItems=1000)
    ros: RosSettings = setting(RosSettings(), "How a simulated swarm runs as ROS 2 nodes.")
    body: BodySettings = setting(BodySettings(), "How robots drive, on a floor or in Gazebo.")
    gazebo: GazeboSettings = setting(GazeboSettings(), "How Gazebo simulates them.")
    floor: FloorSettings = setting(FloorSettings(), "How real robots are operated.")
    controller: ControllerChoice = setting(
        LEARNER,
        "What decides for each robot: a name, file.py:Class or package.module:Class.",
    )
    controller_timeout: float = setting(
        5.0,
        "Seconds after which your own controller or learner is stopped if it has not returned.",
        exclusiveMinimum=0,
    )
    duration: float | None = setting(
        None, "Seconds for which a simulation runs, in place of steps.", exclusiveMinimum=0
    )
    map: MapSettings | None = setting(
        None, "The floor and its walls. A bare word is a file; null for the task's own rectangle."
    )
    jobs: tuple[Mapping[str, Any], ...] = setting(
        (), "What robots with the controller jobs are to do.", maxItems=MOST_JOBS
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", ros_name(self.name))
        if self.map:
            self._lay_task_over(self.map.content)
        if self.duration:
            if (steps := self.step_at(self.duration)) > MOST_STEPS:
                raise SettingError(("duration",), f"must give at most {MOST_STEPS:,} steps")
            object.__setattr__(self, "steps", max(1, steps))
        _require_unique("name", (robot.name for robot in self.roster))
        _require_unique("id", (robot.id for robot in self.roster))
        for number, robot in enumerate(self.roster):
            self.body.profile(robot.model, "robots", number, "model")
        if self.task.drives_freely and self.body_kind != "wheels":
            raise SettingError(("body", "kind"), "must be wheels, as this task's actions drive")
        self._check_starts()
        if self.learner.name == "chains" and not isinstance(self.task, Depots):
            problem = "chains chooses among stations; it needs the task depots or stations"
            raise SettingError(("learner", "name"), problem)
        for name in self.floor.namespaces:
            self.robot(name, "floor", "namespaces", name)
        self.role_tree  # noqa: B018 (making it checks the roles)
        for number, fault in enumerate(self.faults):
            if fault.needs_leader and not self.hierarchy:
                problem = "name the robots, since with no hierarchy there is no leader"
                raise SettingError(("faults", number, "robots"), problem)
            for name in fault.names:
                if name != LEADER:
                    self.robot(name, "faults", number, "robots")
        self._check_jobs()
        for choice in () if self.hierarchy else map(self.controller_of, self.roster):
            if choice.controller_class and choice.controller_class.needs_tree:
                raise SettingError(("hierarchy",), f"must be on for the controller {choice.name}")
        if self.uses_radio:
            check_traffic(len(self.roster), self.task, self.radio)
        if self.learns:
            check_memory(len(self.roster), self.task, self.learner.settings, self.steps)

    def _lay_task_over(self, floor: Map) -> None:
        if not isinstance(self.task, GridTask):
            raise SettingError(("map",), "needs a task on a grid")
        starts = tuple(robot.start for robot in self.roster if robot.start)
        try:
            task = replace(self.task, floor_map=floor, given_starts=starts)
            task.grid  # noqa: B018 (laying it checks its size)
        except SettingError as error:
            raise error.under("task") from None
        object.__setattr__(self, "task", task)

    def _check_jobs(self) -> None:
        self.job_list  # noqa: B018 (making it checks the jobs)
        if self.job_kinds and not self.hierarchy:
            raise SettingError(("hierarchy",), "must be on, as jobs are shared along the tree")
        if self.job_kinds and self.body_kind != "wheels":
            raise SettingError(("body", "kind"), "must be wheels for the controller jobs")

    def _check_starts(self) -> None:
        if self.drives_freely:
            for number, robot in enumerate(self.roster):
                radius = self.body.profile(robot.model).radius
                if robot.start and (problem := self.floor_map.obstruction(robot.start, radius)):
                    raise SettingError(("robots", number, "start"), f"{robot.name} {problem}")
            return
        try:
            self.task.check_starts([robot.start for robot in self.roster])
        except SettingError as error:
            raise error.under("robots") from None

    @cached_property
    def roster(self) -> tuple[RobotSpec, ...]:
        """Every robot, each with its id."""
        if isinstance(self.robots, int):
            return tuple(RobotSpec(f"r{i}", i) for i in range(1, self.robots + 1))
        return tuple(replace(r, id=r.id or i) for i, r in enumerate(self.robots, 1))

    @cached_property
    def floor_map(self) -> Map:
        """The scenario's map, or else the pen inside the rim of the task's grid."""
        if not isinstance(task := self.task, GridTask):
            raise SettingError(("task", "name"), "only a task on a grid has a floor to drive on")
        return task.grid.map

    @property
    def map_digest(self) -> str:
        """Tells maps apart by their content, wherever their files are. Empty with no map."""
        return self.map.content.digest if self.map else ""

    @cached_property
    def _by_name(self) -> dict[str, RobotSpec]:
        return {robot.name: robot for robot in self.roster}

    @cached_property
    def job_kinds(self) -> Kinds:
        """The kinds of job that its robots know. It is empty if none of them does jobs."""
        return kinds_of([self.controller_of(robot) for robot in self.roster])

    @cached_property
    def job_list(self) -> tuple[Job, ...]:
        try:
            return checked_jobs(self.jobs, self.job_kinds)
        except SettingError as error:
            raise error.under("jobs") from None

    @property
    def discovers_roles(self) -> bool:
        return self.roles == AUTO

    @cached_property
    def role_tree(self) -> RoleTree | None:
        """The roles, if any are given."""
        if not self.roles or self.discovers_roles:
            return None
        try:
            return RoleTree.of(self.roles, self.spaces)
        except SettingError as error:
            raise error.under("roles") from None
        except OSError as error:
            raise SettingError(("roles",), str(error.strerror)) from None

    @property
    def tree(self) -> HierarchySettings | None:
        """The hierarchy's settings, or None if it is off."""
        if isinstance(self.hierarchy, bool):
            return HierarchySettings() if self.hierarchy else None
        return self.hierarchy

    @cached_property
    def spaces(self) -> Spaces:
        return Spaces.of(self.task.sensors, self.task.actions)

    @cached_property
    def world_spaces(self) -> Spaces:
        return self.task.world_spaces

    @cached_property
    def learns(self) -> bool:
        """Whether the learner controls any robot."""
        return any(self.controller_of(robot) == LEARNER for robot in self.roster)

    @cached_property
    def uses_radio(self) -> bool:
        """With no hierarchy, learners and some controllers have nothing to say to each other."""
        classes = (self.controller_of(robot).controller_class for robot in self.roster)
        own = any(cls.uses_radio for cls in classes if cls)
        return own or bool(self.hierarchy) or (self.learns and self.learner.name == "none")

    @cached_property
    def body_kind(self) -> Literal["grid", "wheels"]:
        """Unless the scenario says, any controller but the learner gets wheels, given a floor."""
        may_drive = any(self.controller_of(robot) != LEARNER for robot in self.roster)
        may_drive |= self.task.drives_freely
        return self.body.kind or (
            "wheels" if may_drive and isinstance(self.task, GridTask) else "grid"
        )

    @property
    def drives_freely(self) -> bool:
        """Whether robots may stand anywhere, and not only in the middle of a cell."""
        return self.body_kind == "wheels" and (self.task.drives_freely or not self.learns)

    def step_at(self, seconds: float) -> int:
        """The first step that does not begin before that time."""
        return math.ceil(seconds * self.radio.rate / self.radio.ticks_per_step - 1e-9)

    def controller_of(self, robot: RobotSpec) -> ControllerChoice:
        return robot.controller or self.controller

    def decider_of(self, robot: RobotSpec) -> tuple[str, dict[str, Any]]:
        """The name and the settings of the robot's own controller, or else of the learner."""
        if (choice := self.controller_of(robot)) == LEARNER:
            return self.learner.name, asdict(self.learner.settings)
        return choice.name, asdict(choice)["given_fields"]

    def runs_own_code(self, robot: RobotSpec) -> bool:
        """Whether a user's code takes part in the robot's decisions."""
        is_own_task = type(self.task) not in BUNDLED_TASKS.values()
        if is_own_task and self.task.drives_freely:
            return True
        if (choice := self.controller_of(robot)) != LEARNER:
            return is_own(choice.name)
        return is_own(self.learner.name) or (is_own_task and self.learner.name == "scripted")

    def robot(self, name: str, *key: str | int) -> RobotSpec:
        """The robot of that name. ``key`` is the setting that named it."""
        if found := self._by_name.get(name.strip("/")):
            return found
        advice = suggest(name, (robot.name for robot in self.roster[:50]))
        raise SettingError(key, f"no robot is called {name!r}; {advice}")


def _require_unique(key: str, values: Iterable[object]) -> None:
    seen = set()
    for number, value in enumerate(values):
        if value in seen:
            raise SettingError(("robots", number, key), f"{value} is also another robot's {key}")
        seen.add(value)
