"""A swarm as text. Names and rules are shown as they are, never read as markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from swarm_spi.status import Snapshot, Status
from swarm_spi.text import counted, plain

_BARS = "▁▂▃▄▅▆▇█"
#: Deeper robots are not indented further, so that a line of robots still fits the screen.
DEEPEST = 12


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def table(headings: Sequence[str]) -> Table:
    """A column of labels, and then columns of figures."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    made.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        made.add_column(heading, justify="right", no_wrap=True)
    return made


def sparkline(values: Sequence[float]) -> str:
    low = min([0.0, *values])
    span = max([0.0, *values]) - low or 1.0
    return "".join(_BARS[round((value - low) / span * (len(_BARS) - 1))] for value in values)


def groups(snapshot: Snapshot) -> str:
    """Such as ``2 groups, led by r4 and r9``."""
    leaders = [plain(robot.name) for robot in snapshot.live if robot.leader == robot.id]
    if not leaders:
        return "no leader"
    named = ", ".join(leaders[:4]) + (", …" if leaders[4:] else "")
    return f"{counted(len(leaders), 'group')}, led by {named}"


def forest(snapshot: Snapshot) -> list[Text]:
    """One line for each robot: every group's tree, and then the silent robots."""
    rows = list(_walk(snapshot))
    rows += [("", robot) for robot in snapshot.robots if robot.id in snapshot.silent]
    width = max((len(indent + robot.name) for indent, robot in rows), default=0)
    roles = max((len(robot.role) for _, robot in rows), default=0)
    rewards = snapshot.rewards
    lines = []
    for indent, robot in rows:
        line = Text.assemble((indent, "dim"), (plain(robot.name), "bold"), no_wrap=True)
        line.pad_right(width - len(indent + robot.name))
        line.append(f" {rewards[robot.id]:6g}  ")
        if robot.id in snapshot.silent:
            line.append(f"silent for {snapshot.silent[robot.id]:.0f} s", "dim italic")
        else:
            line.append(_activity(robot, roles))
        line.rstrip()
        lines.append(line)
    return lines


def _activity(robot: Status, role_width: int) -> Text:
    leads = robot.leader == robot.id
    text = Text.assemble(("leader  " if leads else " " * 8 if robot.state else "", "bold yellow"))
    if role_width:
        text.append(plain(robot.role).ljust(role_width + 2), "cyan")
    if trouble := [f"still: {robot.stopped}"] * bool(robot.stopped) + list(robot.problems):
        return text.append(plain("; ".join(trouble)), "magenta")
    if robot.role and robot.subgoal:
        text.append(f"seeks {plain(robot.subgoal)}  ")
    return text.append(plain(robot.last_rule), "dim")


def _walk(snapshot: Snapshot) -> Iterator[tuple[str, Status]]:
    branches = snapshot.branches()
    stack = [("", "", root) for root in reversed(branches.get(0, []))]
    while stack:
        indent, below, robot = stack.pop()
        yield indent, robot
        below = below[: 3 * DEEPEST]
        for number, child in enumerate(reversed(branches.get(robot.id, []))):
            fork, stem = ("├─ ", "│  ") if number else ("└─ ", "   ")
            stack.append((below + fork, below + stem, child))
