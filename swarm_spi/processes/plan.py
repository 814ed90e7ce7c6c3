"""From a scenario to the processes that simulate it, for the command line and for launch files."""

import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace

from swarm_spi.common.cores import cores
from swarm_spi.common.errors import SettingError, SwarmError
from swarm_spi.core.host import check_folders
from swarm_spi.core.trace import check_traceable
from swarm_spi.processes.isolation import most_processes, reserve
from swarm_spi.processes.parameters import Parameters
from swarm_spi.scenario import Scenario
from swarm_spi.scenario.placement import placements
from swarm_spi.wire.names import topic_root

#: The arena's state holds one figure for every 100 steps, and a message has a bound.
MOST_STEPS = 1_000_000
MOST_ROBOTS = 300
#: With more robots that drive, a run takes minutes to start and then crawls.
MOST_BASES = 50
TOP_SPEED_FACTOR = 6.0
#: Seconds for which a watched run waits to be ended.
LINGER = 120
#: Seconds of CPU for a robot's own tick, and for each process to take in that robot's packet.
TICK_COST, PACKET_COST = 0.0006, 0.00025
#: A process that falls behind looks to the others like a dead robot, so half the CPU stays free.
CPU_SHARE = 0.5
#: Seconds of CPU, in all the processes together, for a second of one robot's driving.
DRIVING_COST = 0.08


@dataclass(frozen=True)
class Process:
    name: str
    command: tuple[str, ...]
    #: The run is over when this process ends. The swarm outlives any other that is killed.
    ends_run: bool = False
    environment: Mapping[str, str] = field(default_factory=dict)
    #: It writes what the user asked to keep as it ends.
    saves: bool = False
    #: What a ``Launcher`` sends to end it.
    end_signal: int = signal.SIGINT

    @property
    def tethered(self) -> list[str]:
        """The command, made to end when whatever started it dies, even by SIGKILL."""
        return ["setpriv", "--pdeathsig", "TERM", *self.command]

    def is_fatal(self, status: int) -> bool:
        """Whether the run cannot go on after this exit status, which is negative for a signal."""
        return self.ends_run or status > 0


def process_count(scenario: Scenario) -> int:
    return min(scenario.ros.processes or cores(), len(scenario.roster))


def speed(scenario: Scenario) -> float:
    """How many times faster than real time grid bodies run."""
    processes = process_count(scenario)
    cost = len(scenario.roster) * (TICK_COST + processes * PACKET_COST) * scenario.radio.rate
    affordable = CPU_SHARE * min(cores(), processes) / cost
    return scenario.ros.speed or max(1.0, min(TOP_SPEED_FACTOR, affordable))


def wheels_speed(scenario: Scenario) -> float:
    """The most times faster than real time that simulated wheels run. It may be less than 1."""
    used = min(cores(), process_count(scenario) + 1)
    affordable = CPU_SHARE * used / (len(scenario.roster) * DRIVING_COST)
    return scenario.ros.speed or min(TOP_SPEED_FACTOR, affordable)


def node(
    name: str, arguments: Sequence[str], parameters: Parameters, *, ends_run: bool = False
) -> Process:
    """``swarm-spi node ARGUMENTS``. A driven body in a simulation lives by simulated time."""
    simulated = parameters.body == "base" and "--real" not in arguments
    clock = ["-p", "use_sim_time:=true"] if simulated else []
    ros = ["--ros-args", *parameters.arguments(), *clock]
    command = sys.executable, "-m", "swarm_spi", "node", *arguments, *ros
    return Process(name, command, ends_run)


def plan(parameters: Parameters, *, watched: bool = False) -> list[Process]:
    """All the processes of ``run --ros``. Whatever cannot work is refused before anything starts.

    A ``watched`` run waits to be ended by whoever started it, who may be slow to hear its result.
    """
    if parameters.read_scenario().body_kind == "grid":
        return _swarm(parameters, watched)
    wheels = node("wheels", ["wheels"], parameters, ends_run=True)
    return [wheels, *on_bases(parameters, "under ROS unless body.kind is grid", watched=watched)]


def on_bases(parameters: Parameters, where: str, *, watched: bool) -> list[Process]:
    """The guard, the arena and the robots, for bases that another process simulates."""
    parameters = replace(parameters, body="base")
    scenario = parameters.read_scenario()
    if len(scenario.roster) > MOST_BASES:
        raise SettingError(("robots",), f"must be at most {MOST_BASES} {where}")
    if scenario.ros.network:
        problem = f"must be false {where}, or its commands could reach real robots"
        raise SettingError(("ros", "network"), problem)
    placements(scenario)
    swarm = _swarm(parameters, watched)
    with reserved(scenario):
        return [guard(parameters), *swarm]


def guard(parameters: Parameters) -> Process:
    """One for all the robots, since a base would keep to a killed robot's last command."""
    names = [robot.name for robot in parameters.read_scenario().roster]
    return node("guard", ["guard", *names], parameters, ends_run=True)


@contextmanager
def reserved(scenario: Scenario) -> Iterator[None]:
    """Hold the topics that do not carry the swarm's name, against others on this machine."""
    holders = {"/clock": "another run on wheels or in Gazebo"}
    holders |= {f"/{r.name}/cmd_vel": f"a real robot called {r.name}" for r in scenario.roster}
    with ExitStack() as held:
        for topic, holder in holders.items():
            refusal = f"{holder} is using {topic} here; end it, or set another ROS_DOMAIN_ID"
            held.enter_context(reserve(topic, refusal))
        yield


def _swarm(parameters: Parameters, watched: bool) -> list[Process]:
    """The arena and the robots."""
    scenario = parameters.read_scenario()
    count = process_count(scenario)
    for amount, limit, what, remedy in [
        (count, most_processes(), "processes", "lower ros.processes"),
        (len(scenario.roster), MOST_ROBOTS, "robots", "run them in one process, without --ros"),
        (scenario.steps, MOST_STEPS, "steps", "run them in one process, without --ros"),
    ]:
        if amount > limit:
            raise SwarmError(f"{amount} {what} are over the limit of {limit} under ROS; {remedy}")
    check_folders(scenario, parameters.load_folder, parameters.save_folder)
    if parameters.trace_file:
        check_traceable(parameters.trace_file)
    reserve(topic_root(scenario.name, real=False)).close()
    reach = ["--network"] if scenario.ros.network else []
    linger = ["--linger", str(LINGER)] if watched else []
    shares = [[robot.name for robot in scenario.roster[i::count]] for i in range(count)]
    processes = [
        node("arena", ["arena", *reach, *linger], parameters, ends_run=True),
        *(node(names[0], ["robots", *names, *reach], parameters) for names in shares),
    ]
    return [replace(process, saves=bool(parameters.save)) for process in processes]
