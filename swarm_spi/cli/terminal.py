"""A swarm as text. Names and rules are shown as they are, never read as markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.table import Table
from rich.text import Text

from swarm_spi.common.text import counted, plain
from swarm_spi.core.status import Snapshot, Status
from swarm_spi.inspector import words

_BARS = "▁▂▃▄▅▆▇█"
#: Deeper robots are not indented further, so that a line of robots still fits the screen.
DEEPEST = 12
#: Spaces between the columns of a table.
GAP = 2
#: How many of a robot's reports its line has room for.
LISTED_REPORTS = 4
#: A table's last column moves to a line of its own if the others leave it fewer characters.
NARROWEST = 24


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class FigureTable:
    """Columns of labels, and then columns of figures.

    Columns that do not fit the width continue in another table below, with the labels again.
    """

    def __init__(self, headings: Sequence[str], labels: int = 1) -> None:
        self.caption: str | None = None
        self._rows, self._labels = [headings], labels

    def add_row(self, *cells: str) -> None:
        self._rows.append(cells)

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Table | str]:
        columns = zip(*self._rows, strict=True)
        widths = [max(map(cell_len, "\n".join(column).split("\n"))) for column in columns]
        labels = widths[: self._labels]
        while sum(labels) > max(options.max_width // 2, len(labels)):
            labels[labels.index(max(labels))] -= 1
        room = max(1, options.max_width - sum(labels) - GAP * len(labels))
        parts: list[list[int]] = [[]]
        for number in range(len(labels), len(widths)):
            if parts[-1] and sum(widths[n] + GAP for n in parts[-1]) + widths[number] > room:
                parts.append([])
            parts[-1].append(number)
        for part in parts:
            shown = Table(
                box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1), pad_edge=False, show_edge=False
            )
            headings, *rows = self._rows
            for heading, width in zip(headings, labels, strict=False):
                shown.add_column(heading, overflow="fold", max_width=width)
            for n in part:
                shown.add_column(headings[n], justify="right", overflow="fold", max_width=room)
            for row in rows:
                shown.add_row(*row[: len(labels)], *(row[n] for n in part))
            if part is not parts[0]:
                yield ""
            yield shown
        if self.caption:
            yield self.caption


class TextTable:
    """Columns of words under their headings. A column with nothing in it is left out."""

    def __init__(self, *headings: str) -> None:
        self._rows = [("", [Text(heading, "underline") for heading in headings])]

    def add_row(self, *cells: str | Text, margin: str = "") -> None:
        """``margin`` begins any further lines of the row, as the branches of a tree do."""
        self._rows.append((margin, [Text.assemble(cell) for cell in cells]))

    def lines(self, width: int | None) -> list[Text]:
        """The last column wraps to fit the width. With no width, each row is one line."""
        columns = enumerate(zip(*(cells for _, cells in self._rows), strict=True))
        widths = {n: max(c.cell_len for c in column) for n, column in columns if any(column[1:])}
        if not widths:
            return []
        *leading, last = widths
        lines, measuring = [], console()
        for margin, cells in self._rows:
            start = Text(no_wrap=True)
            for n in leading:
                start += cells[n] + " " * (widths[n] + GAP - cells[n].cell_len)
            if width is None or start.cell_len + cells[last].cell_len <= width:
                lines.append(start + cells[last])
                continue
            if width - start.cell_len < NARROWEST:
                lines += start.wrap(measuring, width, no_wrap=False)
                start = Text(" " * GAP)
            for part in cells[last].wrap(measuring, max(1, width - start.cell_len)):
                lines.append(start + part)
                start = Text.assemble((margin[: start.cell_len].ljust(start.cell_len), "dim"))
        for line in lines:
            line.rstrip()
        return lines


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


def forest(snapshot: Snapshot, width: int | None = None) -> list[Text]:
    """A row for each robot in its group's tree, then the silent robots and the shared table."""
    rows = list(_walk(snapshot))
    rows += [("", "", robot) for robot in snapshot.robots if robot.id in snapshot.silent]
    has_roles = any(robot.role for robot in snapshot.robots)
    rewards = snapshot.rewards if snapshot.has_rewards else {}
    table = TextTable("robot", "reward", "role" if has_roles else "controller", "state")
    for indent, margin, robot in rows:
        name = Text.assemble((indent, "dim"), (plain(robot.name), "bold"))
        reward = f"{rewards[robot.id]:6g}" if rewards else ""
        if robot.id in snapshot.silent:
            silence = Text(f"silent for {snapshot.silent[robot.id]:.0f} s", "dim italic")
            table.add_row(name, reward, "", silence)
            continue
        if robot.leader == robot.id:
            name.append(" (leader)", "bold yellow")
        table.add_row(name, reward, Text(_role(robot), "cyan"), _state(robot), margin=margin)
    lines = table.lines(width)
    if agreement := words.agreement(snapshot):
        lines.append(Text(f"Table: {agreement}", no_wrap=True))
    return lines


def _role(robot: Status) -> str:
    return plain(robot.role) if robot.learns else words.controller(robot)


def _state(robot: Status) -> Text:
    """Its problems and reports, or else its sub-goal and the rule that it last followed."""
    trouble = [f"stopped: {robot.why_stopped}"] * bool(robot.why_stopped) + list(robot.problems)
    parts = [Text(plain("; ".join(trouble)), "magenta"), Text(words.reports(robot, LISTED_REPORTS))]
    if not (trouble or robot.reports):
        subgoal = f"seeks {robot.subgoal}" if robot.role and robot.subgoal else ""
        rule = robot.last_rule.partition("  p=")[0]
        parts = [Text(plain(subgoal)), Text(plain(rule), "dim")]
    return Text("; ").join(part for part in parts if part)


def _walk(snapshot: Snapshot) -> Iterator[tuple[str, str, Status]]:
    """Each robot, after the tree's lines that lead to it and those that go on beneath it."""
    branches = snapshot.branches()
    stack = [("", "", root) for root in reversed(branches.get(0, []))]
    while stack:
        indent, below, robot = stack.pop()
        below, children = below[: 3 * DEEPEST], branches.get(robot.id, [])
        yield indent, below + "│" * bool(children), robot
        for number, child in enumerate(reversed(children)):
            fork, stem = ("├─ ", "│  ") if number else ("└─ ", "   ")
            stack.append((below + fork, below + stem, child))
