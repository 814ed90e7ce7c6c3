"""How the inspector words things."""

import json
from collections.abc import Iterable
from functools import lru_cache

from swarm_spi.common.text import counted, plain, shortened
from swarm_spi.core.status import ReportedValue, Snapshot, Status, contacts_in_words
from swarm_spi.fleet.rehearsal import is_rehearsing
from swarm_spi.inspector.frame import Frame, share
from swarm_spi.jobs.outcomes import Outcome
from swarm_spi.learning.learner import Rule
from swarm_spi.wire.names import is_real, name_in

#: Letters of a report's value where several reports share a line.
BRIEF_VALUE = 24
#: Letters of a value in the shared table.
LONGEST_VALUE = 256


def listed(names: Iterable[str], most: int = 4) -> str:
    """``a, b and c``, or ``a, b, c and 7 more``."""
    *others, last = all_names = list(names)
    if len(all_names) > most:
        others, last = all_names[: most - 1], f"{len(all_names) - most + 1} more"
    return f"{', '.join(others)} and {last}" if others else last


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes}:{second:02}"


def age(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def silence(seconds: float) -> str:
    return f"silent for {age(seconds)}"


def swarm_name(root: str) -> str:
    """``lab (hardware)`` for the swarm whose topics start with ``/swarm/real/lab``."""
    real = "rehearsal" if is_rehearsing() else "hardware"
    return f"{name_in(root)} ({real if is_real(root) else 'simulated'})"


def position(robot: Status) -> str:
    """A learner's role or place in the hierarchy, and any other robot's controller."""
    return (robot.role or robot.state) if robot.learns else controller(robot)


def brief_role(robot: Status) -> str:
    """For where a colour already tells which role a robot helps with."""
    return "helps" if robot.helps else robot.role_name or robot.role


def controller(robot: Status) -> str:
    """``Vote`` for ``vote.py:Vote``."""
    return plain(robot.controller.rpartition(":")[2])


@lru_cache(maxsize=4096)
def reported(report: ReportedValue) -> str:
    """Text without quotes, a fraction to six figures, and lists with spaces at which to wrap."""
    match report.value:
        case str(text):
            return plain(text)
        case float(number):
            return f"{number:g}"
        case list() | dict():
            return plain(json.dumps(report.value, ensure_ascii=False))
    return plain(report.json)


def reports(robot: Status, most: int) -> str:
    """The first few that have a value, on one line, such as ``site 2, votes 4, +3``."""
    given = [report for report in robot.reports if report.json != "null"]
    parts = [
        f"{plain(each.name)} {shortened(reported(each), BRIEF_VALUE)}" for each in given[:most]
    ]
    return ", ".join(parts + [f"+{len(given) - most}"] * (len(given) > most))


def entry(key: object, value: object) -> tuple[str, str]:
    """A key and a value of the shared table, as Python writes them, which is always plain."""
    return repr(key), shortened(repr(value), LONGEST_VALUE)


def entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def agreement(snapshot: Snapshot) -> str:
    """Whether the live robots' copies of the shared table agree. It is empty if none is in use."""
    if not (copies := snapshot.table_copies()):
        return ""
    commonest, *others = copies
    size = entries(commonest[0].table_size)
    if not others:
        return f"{size}; all copies agree"
    names = [plain(robot.name) for holders in others for robot in holders]
    verb = "differs" if len(names) == 1 else "differ"
    return f"{size} on {counted(len(commonest), 'robot')}; {listed(names)} {verb}"


def percent(fraction: float) -> str:
    return f"{share(fraction):.0%}"


def amount(number: float) -> str:
    """Whole numbers without a point, and others to about three figures."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def arrowed(rule: str) -> str:
    return rule.replace(" -> ", " → ")


def rule(rule: Rule) -> str:
    """Without its probability and support."""
    return arrowed(plain(str(rule))).rpartition("  p=")[0]


def goal(frame: Frame, robot: Status) -> str:
    forecast = f" (forecast {percent(robot.forecast)})" if frame.has_forecasts else ""
    return robot.subgoal and robot.subgoal + forecast


def summary(frame: Frame) -> str:
    snapshot, arena = frame.snapshot, frame.snapshot.arena
    robots = counted(len(frame.parents), "robot")
    if groups := sum(map(frame.leads, frame.parents)):
        robots += f" in {counted(groups, 'group')}"
    parts = [
        robots,
        f"{len(snapshot.silent)} silent" if snapshot.silent else "",
        f"{len(frame.unheard)} not heard" if frame.unheard else "",
        f"step {frame.step:,}" + (f" of {arena.steps:,}" if arena else ""),
        f"reward {amount(frame.reward)} per robot" if frame.has_rewards else "",
        contacts_in_words(arena.figures) if arena else "",
        "finished" if frame.finished else "",
    ]
    return "  ·  ".join(filter(None, parts))


def facts(frame: Frame, robot_id: int) -> dict[str, str]:
    """What there is to say about a robot, under a label each, the most urgent first."""
    robot, silent = frame.robots[robot_id], frame.snapshot.silent.get(robot_id)
    place = robot.state
    if frame.leads(robot_id):
        place = f"leads {counted(len(frame.subtree(robot_id)), 'robot')}"
    elif robot.parent:
        through = f" through {frame.name(robot.parent)}" if robot.parent != robot.leader else ""
        place = f"follows {frame.name(robot.leader)}{through}"
    reward = f"{amount(frame.reward_of(robot_id))} in {counted(robot.step, 'step')}"
    found = {
        "Silent": "" if silent is None else f"for {age(silent)}; this is its last status",
        "Stopped": robot.why_stopped,
        "Problems": "; ".join(robot.problems),
        "Controller": f"{robot.controller} {robot.learner}".strip(),
        "Place": place,
        "Role": robot.role,
        "Sub-goal": goal(frame, robot),
        "Reward": reward if frame.has_rewards else "",
        "Last rule": arrowed(robot.last_rule) or "none chose its last action" * robot.learns,
        "Sharing": ("on" if robot.sharing else "off") * robot.learns,
        "Table": entries(robot.table_size) if robot.table_size else "",
        "Id": str(robot_id),
    }
    return {label: text for label, text in found.items() if text}


def job_cells(job: Outcome) -> tuple[str, str, str, str]:
    """Its id, its state, its robot and the time left."""
    state = job.progress or ": ".join(filter(None, [job.state, job.reason]))
    state += "" if job.done_at is None else f" at {job.done_at:,.0f} s"
    left = "" if job.time_left is None else f"{job.time_left:,.0f} s"
    return plain(job.id), plain(state), plain(job.robot or ""), left
