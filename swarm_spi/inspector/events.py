"""Elections, splits, merges and role changes, worked out by comparing frames."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum

from swarm_spi.common.text import counted, plain
from swarm_spi.core.listener import SILENCE
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.words import amount, listed


class Kind(str, Enum):
    ELECTION = "election"
    SPLIT = "split"
    MERGE = "merge"
    ROLE = "role"
    SILENT = "silent"
    JOINED = "joined"
    STOPPED = "stopped"
    RUN = "run"


@dataclass(frozen=True, slots=True)
class Event:
    time: float
    step: int
    kind: Kind
    #: The robot to select for a closer look, or 0.
    robot: int
    text: str


#: An event without its time: its kind, its robot and its text.
Change = tuple[Kind, int, str]
#: Robots report at different moments, so a change passes through states that never existed.
#: Groups, roles and stops count as changed once they have lasted for this many seconds.
SETTLING_TIME = 1.0
#: A leader that is first heard after this step was elected before the watching began.
LATE_STEP = 10
#: A dead leader looks like a group of its own until it counts as silent, so a split takes longer.
SPLIT_TIME = SILENCE + 0.5
#: Seconds after which groups are reported even if they are still changing.
LONGEST_UNSETTLED = 5.0


class EventDetector:
    """Takes frames in order, and gives the events that each one shows."""

    def __init__(self) -> None:
        self._last: Frame | None = None
        #: Each robot's leader, as last reported and as last seen.
        self._logged: dict[int, int] = {}
        self._seen: dict[int, int] = {}
        self._seen_since = self._agreed_at = 0.0
        self._joined_late = self._roots_changed = False
        #: By robot and kind: its role or reason to stop, since when, and the one last reported.
        self._texts: dict[tuple[int, Kind], tuple[str, float, str]] = {}
        #: The subordinates of each role, held in the largest group.
        self._subordinates: dict[str, set[str]] = {}

    def add(self, frame: Frame) -> list[Event]:
        logged = []
        if self._last and restarted(self._last, frame):
            logged.append((Kind.RUN, 0, "A new run began"))
            self._last, self._logged, self._subordinates = None, {}, {}
        if not (self._last and self._last.robots):
            self._joined_late = frame.step > LATE_STEP
        changes = [*_silences_and_arrivals(self._last, frame), *self._lasting_changes(frame)]
        logged += [*_one_line_each(changes, frame), *self._regroupings(frame)]
        logged += self._growth(frame)
        if frame.finished and self._last and not self._last.finished:
            score = f" at {amount(frame.reward)} per robot" if frame.has_rewards else ""
            logged.append((Kind.RUN, 0, f"Ended{score}"))
        self._last = frame
        return [Event(frame.time, frame.step, *each) for each in logged]

    def _lasting_changes(self, frame: Frame) -> Iterator[Change]:
        before, self._texts = self._texts, {}
        for robot in frame.snapshot.live:
            for kind, text in (Kind.ROLE, robot.role), (Kind.STOPPED, robot.stopped):
                last, since, logged = before.get((robot.id, kind), (text, frame.time, ""))
                since = since if text == last else frame.time
                if text != logged and frame.time - since >= SETTLING_TIME:
                    logged = text
                    if text:
                        yield kind, robot.id, f": {text}"
                self._texts[robot.id, kind] = text, since, logged

    def _growth(self, frame: Frame) -> Iterator[Change]:
        """Roles that have been added to the hierarchy or dropped from it."""
        robots = frame.role_groups[0].robots if frame.role_groups else ()
        held = {role.name: (robot.id, role) for robot in robots for role in robot.roles}
        before = self._subordinates
        self._subordinates = {name: set(role.subordinates) for name, (_, role) in held.items()}
        for name, now in self._subordinates.items():
            was = before.get(name, now)
            for verb, roles in ("gains", now - was), ("drops", was - now):
                if roles:
                    yield Kind.ROLE, held[name][0], plain(f"{name} {verb} {listed(sorted(roles))}")

    def _regroupings(self, frame: Frame) -> list[Change]:
        leaders = {
            robot.id: robot.leader for robot in frame.snapshot.live if frame.leads(robot.leader)
        }
        if leaders != self._seen:
            self._seen, self._seen_since = leaders, frame.time
        # A robot that is between leaders still belongs to its last group.
        leaders = {i: leader for i, leader in self._logged.items() if i in frame.parents} | leaders
        roots, former_roots = set(leaders.values()), set(self._logged.values())
        # The wait for new leaders starts when they change, even if members were moving before.
        if leaders == self._logged or (roots != former_roots and not self._roots_changed):
            self._agreed_at = frame.time
        self._roots_changed = roots != former_roots
        wait = SPLIT_TIME if len(roots) > len(former_roots) > 0 else SETTLING_TIME
        if (
            frame.time >= min(self._seen_since + wait, self._agreed_at + LONGEST_UNSETTLED)
            and leaders != self._logged
        ):
            logged, self._logged, self._agreed_at = self._logged, leaders, frame.time
            found = _regrouped(logged, leaders, frame)
            late, self._joined_late = self._joined_late, False
            return [(Kind.JOINED if late else kind, robot, text) for kind, robot, text in found]
        return []


def restarted(before: Frame, after: Frame) -> bool:
    """Whether the arena has begun counting again."""
    return before.snapshot.arena is not None and after.step < before.step


def _regrouped(before: dict[int, int], after: dict[int, int], frame: Frame) -> Iterator[Change]:
    """Each maps robots to their leaders. A group comes from wherever its leader was."""
    sizes = Counter(after.values())
    successors, sources = defaultdict(list), defaultdict(list)
    for leader in sizes:
        if frame.leads(leader):
            successors[before.get(leader)].append(leader)
    for former in dict.fromkeys(before.values()):
        went = Counter(after[i] for i, leader in before.items() if leader == former and i in after)
        if went:
            sources[former if former in sizes else went.most_common(1)[0][0]].append(former)

    def groups(leaders: Iterable[int], size: Counter[int]) -> str:
        ordered = sorted(leaders, key=lambda leader: -size[leader])
        return listed(f"{size[leader]} with {frame.name(leader)}" for leader in ordered)

    for origin, leaders in successors.items():
        if origin and len(leaders) > 1:
            yield Kind.SPLIT, min(leaders, key=sizes.__getitem__), groups(leaders, sizes)
        for leader in leaders:
            if leader != origin and sizes[leader] > 1:
                text = f"{frame.name(leader)} leads {counted(sizes[leader], 'robot')}"
                if origin and not frame.leads(origin):
                    text += f", in place of {frame.name(origin)}"
                yield Kind.ELECTION, leader, text
    for leader, formers in sources.items():
        if len(formers) > 1:
            parts = groups(set(formers) - {leader}, Counter(before.values()))
            yield Kind.MERGE, leader, f"{parts} joined {frame.name(leader)}"


def _silences_and_arrivals(before: Frame | None, after: Frame) -> Iterator[Change]:
    known, live = (before.robots, before.parents) if before else ({}, {})
    for robot in after.robots:
        if robot in live and robot not in after.parents:
            yield Kind.SILENT, robot, " fell silent"
        elif robot in after.parents and robot not in live:
            yield Kind.JOINED, robot, " came back" if robot in known else " turned up"


def _one_line_each(changes: list[Change], frame: Frame) -> Iterator[Change]:
    """Each text lacks its subject, so that the same change of several robots can share a line."""
    subjects: dict[tuple[Kind, str], list[int]] = defaultdict(list)
    for kind, robot, text in changes:
        subjects[kind, text].append(robot)
    for (kind, text), robots in subjects.items():
        yield kind, robots[0], listed(map(frame.name, robots)) + text
