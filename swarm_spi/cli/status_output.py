"""What ``status`` prints about a running swarm, as text or JSON."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import reduce
from itertools import takewhile

import click
from rich.console import Group
from rich.live import Live
from rich.text import Text

from swarm_spi.cli import terminal
from swarm_spi.cli.role_table import role_lines
from swarm_spi.common.files import naming
from swarm_spi.common.interruption import interruption
from swarm_spi.comms.json_values import to_json
from swarm_spi.core.listings import Listings, ListingSource, TableCopy, with_latest
from swarm_spi.core.polling import ListingPoller
from swarm_spi.core.status import Snapshot
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame
from swarm_spi.jobs.entry import is_job_key
from swarm_spi.jobs.outcomes import Outcome, open_first, tally
from swarm_spi.wire.names import is_real, name_in

#: The names of the robots that there should be, by id; empty if no scenario was given.
Roster = Mapping[int, str]
#: Seconds between reports where they pile up, as in a pipe.
PRINT_PERIOD = 1.0
#: Seconds for which the shared table's entries are awaited, and how many are printed as text.
TABLE_TIMEOUT, LISTED_ENTRIES = 10.0, 10
LISTED_JOBS = 20


def frames(run: Iterator[Snapshot], source: ListingSource) -> Iterator[Frame]:
    """The snapshots, with the copies of the shared table that have been fetched by then."""
    poller = ListingPoller(source, rules=False)
    listings: Listings = {}
    for snapshot in run:
        listings = reduce(with_latest, poller.poll(snapshot), listings)
        yield Frame.of(snapshot, listings)


def with_table(run: Iterator[Frame]) -> Frame:
    """The first frame that has the shared table's entries, if it has any and they come in time."""
    frame = first = next(run)
    while frame.snapshot.table_copies() and not _table(frame):
        if frame.time - first.time > TABLE_TIMEOUT:
            break
        frame = next(run)
    return frame


def show(root: str, frame: Frame, roster: Roster, *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(_data(root, frame, roster)))
    else:
        console = terminal.console()
        console.print(*_lines(root, frame, roster, console.width), sep="\n", soft_wrap=True)


def follow(root: str, run: Iterator[Frame], roster: Roster, *, as_json: bool) -> None:
    """Until Ctrl-C: redrawn in place on a terminal, and printed again anywhere else."""
    console, due = terminal.console(), 0.0
    with interruption() as interrupted:
        run = takewhile(lambda _: not interrupted.is_set(), run)
        if console.is_terminal and not as_json:
            with Live(console=console, auto_refresh=False) as live:
                for frame in run:
                    live.update(Group(*_lines(root, frame, roster, None)), refresh=True)
            return
        for frame in run:
            if frame.time >= due:
                show(root, frame, roster, as_json=as_json)
                due = frame.time + PRINT_PERIOD


def _table(frame: Frame) -> TableCopy | None:
    """The copy that most robots hold or, while that is being fetched, the one before."""
    holders = [robots[0] for robots in frame.snapshot.table_copies() if robots[0].table_size]
    return frame.table_of(holders[0].id) if holders else None


def _lines(root: str, frame: Frame, roster: Roster, width: int | None) -> list[Text]:
    heading = Text.assemble((words.swarm_name(root), "bold"), "  ", words.summary(frame))
    lines = [heading, *role_lines(frame.snapshot, width), *terminal.forest(frame.snapshot, width)]
    if copy := _table(frame):
        others = [entry for entry in copy.entries() if not is_job_key(entry[0])]
        entries = terminal.TextTable("key", "value")
        for entry in others[:LISTED_ENTRIES]:
            entries.add_row(*words.entry(*entry))
        lines += entries.lines(width)
        lines += _and_more(len(others) + copy.known - len(copy.rows) - LISTED_ENTRIES)
    lines += _job_lines(frame.jobs(), width)
    if missing := _unheard(frame, roster):
        lines.append(Text(f"not heard: {words.listed(missing, 20)}", "magenta"))
    return lines


def _job_lines(jobs: list[Outcome], width: int | None) -> list[Text]:
    table = terminal.TextTable("job", "robot", "time left", "state")
    for job, state, robot, left in map(words.job_cells, open_first(jobs)[:LISTED_JOBS]):
        table.add_row(job, robot, left, state)
    heading = [Text(f"jobs: {tally(jobs)}", "bold")] if jobs else []
    return heading + table.lines(width) + _and_more(len(jobs) - LISTED_JOBS)


def _and_more(count: int) -> list[Text]:
    return [Text(f"  … and {count:,} more", "dim")] if count > 0 else []


def _data(root: str, frame: Frame, roster: Roster) -> dict[str, object]:
    snapshot, name, rewards = frame.snapshot, name_in(root), frame.snapshot.rewards
    robots = []
    for robot in snapshot.robots:
        alive = robot.id not in snapshot.silent
        reports = {report.name: report.value for report in robot.reports}
        fields = asdict(robot) | {"reward": rewards[robot.id], "reports": reports}
        fields |= {key: (alive and fields[key]) or None for key in ("leader", "parent", "role")}
        robots.append(fields | {"alive": alive, "silent_for": snapshot.silent.get(robot.id)})
    copy = _table(frame)
    with naming("the shared table"):
        entries = copy.entries() if copy else ()
        table = json.loads(to_json({key: value for key, value in entries if not is_job_key(key)}))
    return {
        "swarm": name,
        "real": is_real(root),
        "steps": frame.step,
        "reward": frame.reward,
        "episodes": snapshot.arena.episodes if snapshot.arena else [],
        "robots": robots,
        "unheard": _unheard(frame, roster),
        "table": table,
        "table_agrees": len(snapshot.table_copies()) <= 1,
        **({"jobs": list(map(asdict, frame.jobs()))} if snapshot.does_jobs else {}),
    }


def _unheard(frame: Frame, roster: Roster) -> list[str]:
    """The arena knows best who takes part, since ``--set`` may have changed the scenario."""
    missing = frame.unheard if frame.snapshot.arena else sorted(roster.keys() - frame.robots.keys())
    return [roster.get(robot, frame.name(robot)) for robot in missing]
