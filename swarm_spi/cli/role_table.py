"""The hierarchy of roles as text."""

from rich.text import Text

from swarm_spi.cli import terminal
from swarm_spi.common.text import counted, plain
from swarm_spi.core.status import Snapshot
from swarm_spi.inspector import role_words
from swarm_spi.inspector.role_rows import RoleRow, role_groups
from swarm_spi.roles.status import FAILED


def role_lines(snapshot: Snapshot, width: int | None = None) -> list[Text]:
    """A row for each role of the largest group, and an empty line. With no roles, nothing."""
    if not (groups := role_groups(snapshot)):
        return []
    rows, names = groups[0].rows, {robot.id: plain(robot.name) for robot in groups[0].robots}
    table = terminal.TextTable("role", "holder", "hops", "state", "plan")
    for row, indent in zip(rows, _indents(rows), strict=True):
        style = "red" if row.state == FAILED else "green" if row.has_result else "dim"
        table.add_row(
            Text.assemble((indent, "dim"), (row.name, "cyan")),
            Text(role_words.holders(row, names.__getitem__), "bold"),
            str(row.hops or ""),
            Text(role_words.state(row), "bold blue" if row.has_request else style),
            role_words.plan(row),
        )
    lines = table.lines(width)
    if others := groups[1:]:
        lines.append(Text(f"… and the roles of {counted(len(others), 'smaller group')}", "dim"))
    return [*lines, Text()]


def _indents(rows: tuple[RoleRow, ...]) -> list[str]:
    """The lines of the tree that lead to each row."""
    last = {row.superior: place for place, row in enumerate(rows)}
    indents: list[str] = []
    stems: list[str] = []
    for place, row in enumerate(rows):
        if row.superior is None:
            above = fork = stem = ""
        else:
            above = stems[row.superior][: 3 * terminal.DEEPEST]
            fork, stem = ("└─ ", "   ") if last[row.superior] == place else ("├─ ", "│  ")
        indents.append(above + fork)
        stems.append(above + stem)
    return indents
