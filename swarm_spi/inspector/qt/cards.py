"""One robot in the hierarchy, at three levels of detail."""

from dataclasses import dataclass

from qtpy.QtCore import QRectF
from qtpy.QtGui import QPen

from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame, role_name, share
from swarm_spi.inspector.qt.brush import DASHED, SOLID, Brush, pen, width_of
from swarm_spi.inspector.qt.scene import Scene
from swarm_spi.inspector.qt.theme import Theme, faded
from swarm_spi.status import Status

#: A link is drawn dashed if less than this share of its beacons arrive.
WEAK = 0.8


@dataclass(frozen=True)
class Detail:
    """Sizes in pixels. A card is wider if its text needs it."""

    name: str
    lines: int
    width: int
    height: int
    across: int
    down: int
    #: The size of a name, and the room that it leaves for what is beside it.
    pixels: int
    beside: int

    def width_for(self, frame: Frame) -> int:
        robots = frame.snapshot.robots
        names = max(width_of(robot.name, self.pixels, True) for robot in robots) + self.beside
        texts = max((width_of(line[-1]) for r in robots for line in self.lines_of(r)), default=0)
        return int(max(self.width, min(names, 300), min(texts + 22, 1.35 * self.width))) + 1

    def lines_of(self, robot: Status) -> list[list[str]]:
        """What stands under the name, each line in its fullest and its briefest wording."""
        if self.lines == 1:
            return []
        role, *hosted = words.position(robot).split(", ")
        lines = [[words.position(robot), f"{role} +{len(hosted)}" if hosted else role]]
        if robot.stopped:
            lines.insert(self.lines - 2, [robot.stopped, "stopped"])
        elif robot.subgoal:
            lines.insert(1 if robot.role or self.lines > 2 else 0, [f"→ {robot.subgoal}"])
        return lines[: self.lines - 1]


CARDS = Detail("Cards", 3, 150, 72, 22, 24, 14, 92)
COMPACT = Detail("Compact", 2, 104, 38, 18, 16, 12, 62)
NAMES = Detail("Names", 1, 48, 20, 14, 8, 11, 24)
DETAILS = (CARDS, COMPACT, NAMES)


def is_weak(quality: float | None) -> bool:
    return quality is not None and quality < WEAK


def link_pen(theme: Theme, quality: float | None, *, chosen: bool = False) -> QPen:
    weak = is_weak(quality)
    colour = theme.warning if weak else theme.accent if chosen else theme.line
    return pen(colour, 2.4 if chosen else 1.4, DASHED if weak else SOLID)


def pruned_pen(theme: Theme, *, chosen: bool = False) -> QPen:
    return pen(faded(theme.accent, 0.4) if chosen else faded(theme.ink, 0.11))


def draw_card(brush: Brush, scene: Scene, robot_id: int, rect: QRectF, detail: Detail) -> None:
    theme, frame = brush.theme, scene.frame
    robot, leads = frame.robots[robot_id], frame.leads(robot_id)
    age = frame.snapshot.silent.get(robot_id)
    radius, margin = (7, 12) if detail is CARDS else (5, 9) if detail is COMPACT else (4, 7)
    if robot_id == scene.selected:
        brush.box(rect.adjusted(-3, -3, 3, 3), theme.paper, pen(theme.accent, 2), radius + 3)
    ink, muted, bar, warning = theme.ink, theme.muted, theme.accent, theme.warning
    if age is not None:
        ink = muted
        brush.box(rect, theme.shade(0.07), pen(theme.shade(0.35), 1, DASHED), radius)
    elif leads:
        ink, muted = theme.on_leader, faded(theme.on_leader, 0.85)
        bar = warning = theme.star
        brush.box(rect, theme.leader, None, radius)
    else:
        brush.box(rect, theme.card, pen(theme.shade(0.28)), radius)

    left, right, top = rect.left() + margin, rect.right() - margin + 3, rect.top()
    first = top + (15 if detail is CARDS else 11 if detail is COMPACT else 9.5)
    if age is None and role_name(robot) in scene.roles:
        inset = radius - 1
        stripe = QRectF(rect.left() + inset / 2, top + inset, 3, rect.height() - 2 * inset)
        brush.box(stripe, scene.roles[role_name(robot)], None, 1.5)
    # The first line is filled from the right, and the name takes what is left.
    end = right
    if detail is CARDS and (parent := frame.parents.get(robot_id)):
        end -= _signal(brush, frame.quality(robot_id, parent), end, first)
    if age is None and robot.subgoal:
        middle, length = rect.bottom() - (10 if detail is CARDS else 3.5), right - left
        if detail is CARDS:
            brush.text(words.percent(robot.forecast), (right, middle), muted, anchor=1)
            length -= 34
        elif detail is COMPACT:
            end -= brush.text(words.percent(robot.forecast), (end, first), muted, anchor=1) + 4
        thick = 4 if detail is CARDS else 2
        for part, colour in (1, faded(ink, 0.14)), (share(robot.forecast), bar):
            brush.painter.fillRect(QRectF(left, middle - thick / 2, length * part, thick), colour)
    size = detail.pixels * 0.42
    if age is None and (robot.stopped or robot.problems):
        brush.symbol("square" if robot.stopped else "triangle", (end - size, first), size, warning)
        end -= 2 * size + 2
    elif leads:
        brush.symbol("star", (end - size, first), size + 1, theme.star)
        end -= 2 * size + 2
    brush.text(robot.name, (left, first), ink, pixels=detail.pixels, bold=True, room=end - left)

    lines = detail.lines_of(robot)
    if age is not None:
        lines = [[words.silence(age), words.age(age)]][: len(lines)]
    elif detail is CARDS and len(lines) == 1:
        lines.append([f"reward {words.amount(frame.reward_of(robot_id))}"])
    for number, wordings in enumerate(lines):
        at = left, first + (17 if detail is CARDS else 14) + 15 * number
        text = brush.fitting(wordings, right - left)
        brush.text(text, at, ink if number else muted, room=right - left)


def _signal(brush: Brush, quality: float | None, right: float, middle: float) -> float:
    """Bars and a figure for the link to the parent. Returns the width that they took."""
    if quality is None:
        return 0.0
    theme = brush.theme
    lit = theme.warning if is_weak(quality) else theme.muted
    taken = brush.text(words.percent(quality), (right, middle), lit, anchor=1) + 18
    for number in range(4):
        height = 3 + 2 * number
        bar = QRectF(right - taken + 3.6 * number, middle + 4 - height, 2.4, height)
        brush.painter.fillRect(bar, lit if quality > (number + 0.5) / 4 else theme.edge)
    return taken + 5
