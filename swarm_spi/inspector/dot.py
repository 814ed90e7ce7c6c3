"""The radio tree and the roles in Graphviz's DOT language."""

from collections.abc import Iterator

from swarm_spi.inspector import role_words, words
from swarm_spi.inspector.frame import Frame

# Graphviz reads backslash escapes and HTML entities even in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(frame: Frame) -> str:
    lines = ['node [shape=box, style=rounded, fontname="sans"]', 'edge [fontname="sans"]']
    for robot in frame.snapshot.robots:
        if robot.id in frame.snapshot.silent:
            label = _label(robot.name, words.silence(frame.snapshot.silent[robot.id]))
            style = ', style="rounded,dashed", color=gray50, fontcolor=gray50'
        else:
            work = words.goal(frame, robot) or words.reports(robot, 3)
            label = _label(robot.name, words.position(robot), work)
            style = ", peripheries=2" if frame.leads(robot.id) else ""
        lines.append(f"{robot.id} [label={label}{style}]")
    for robot_id, parent in frame.parents.items():
        if parent:
            quality = frame.quality(robot_id, parent)
            label = _label("" if quality is None else words.percent(quality))
            lines.append(f"{parent} -> {robot_id} [label={label}]")
    lines += [
        f"{one} -> {other} [dir=none, style=dotted, color=gray70, constraint=false]"
        for one, other in frame.pruned_links() or ()
    ]
    lines += _roles(frame)
    return "digraph swarm {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _roles(frame: Frame) -> Iterator[str]:
    for number, group in enumerate(frame.role_groups):
        yield f'subgraph cluster_roles{number} {{label="Roles"; fontname="sans"}}'
        for place, row in enumerate(group.rows):
            label = _label(row.name, role_words.holders(row, frame.name), role_words.plan(row))
            node = f"role{number}_{place}"
            yield f"subgraph cluster_roles{number} {{{node} [label={label}]}}"
            if row.superior is not None:
                label = _label(role_words.state(row))
                yield f"role{number}_{row.superior} -> {node} [label={label}]"


def _label(*lines: str) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in lines if line) + '"'
