"""One robot in the hierarchy, at three levels of detail."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from qtpy.QtCore import QPointF, QRectF
from qtpy.QtGui import QColor, QPen

from swarm_spi.core.status import Status
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame, share
from swarm_spi.inspector.qt.drawing import DASHED, SOLID, Painter, pen, width_of
from swarm_spi.inspector.qt.scene import Scene
from swarm_spi.inspector.qt.theme import Theme, faded
from swarm_spi.roles.conduct import RELAY

#: A link is drawn dashed if less than this share of its beacons arrive.
WEAK = 0.8
#: The room for a percentage.
FIGURE = 34


@dataclass(frozen=True)
class Detail:
    """A kind of card, in pixels. One is wider than ``width`` if its text needs it."""

    name: str
    width: int
    height: int
    #: The gaps between cards.
    across: int
    down: int
    #: The size of the name's letters.
    pixels: int
    margin: int
    #: How far down each line's middle is. The last is the forecast's bar.
    lines: tuple[float, ...]

    def width_for(self, frame: Frame) -> int:
        robots = frame.snapshot.robots
        name = max(width_of(robot.name, self.pixels, True) for robot in robots) + self.pixels
        text = 0.0
        if self is not NAMES:
            role = max(width_of(_role(robot)[-1]) for robot in robots)
            work = max(width_of(_work(frame, robot)[-1]) for robot in robots)
            name += 58 if self is CARDS else role + 6 * bool(role)
            text = min(180, max(role, work + FIGURE * (self is COMPACT)))
        return int(max(self.width, min(300, max(name, text) + 2 * self.margin - 2)))


CARDS = Detail("Cards", 146, 69, 20, 20, 14, 12, (14, 31, 46, 60))
COMPACT = Detail("Compact", 100, 38, 16, 16, 12, 9, (11, 26, 34.5))
NAMES = Detail("Names", 46, 19, 12, 7, 11, 6, (8.5, 15.5))
#: The most detailed first.
DETAILS = (CARDS, COMPACT, NAMES)


def is_weak(quality: float | None) -> bool:
    return quality is not None and round(quality, 2) < WEAK


def link_pen(theme: Theme, quality: float | None, *, chosen: bool = False) -> QPen:
    weak = is_weak(quality)
    colour = theme.warning if weak else theme.accent if chosen else theme.line
    return pen(colour, 2.4 if chosen else 1.4, DASHED if weak else SOLID)


def link_pens(theme: Theme, scene: Scene) -> list[tuple[QPen, list[int]]]:
    """Each pen, with the robots whose links to their parents it draws, in the order of drawing.

    Links may share a stretch, which is then dashed only if all of them are weak.
    """
    upward, kinds = scene.frame.path_up(scene.selected), defaultdict(list)
    for robot, quality in scene.frame.uplinks.items():
        kinds[robot in upward, not is_weak(quality)].append(robot)
    return [
        (link_pen(theme, float(strong), chosen=chosen), robots)
        for (chosen, strong), robots in sorted(kinds.items())
    ]


def pruned_pen(theme: Theme, *, chosen: bool = False) -> QPen:
    return pen(faded(theme.accent, 0.4) if chosen else faded(theme.ink, 0.09))


def draw_cards(painter: Painter, scene: Scene, rects: Mapping[int, QRectF], detail: Detail) -> None:
    """The cards are all of one size. Those that look alike, but for their text, share the work."""
    radius, theme = detail.margin * 0.6, painter.theme
    halo = rects[scene.selected].adjusted(-3, -3, 3, 3)
    painter.box(halo, theme.paper, pen(theme.accent, 2), radius + 3)
    looks = {robot: _look(scene.frame, robot) for robot in rects}
    corners = defaultdict(list)
    for robot, rect in rects.items():
        corners[looks[robot]].append((rect.left(), rect.top()))
    blank = QRectF(QPointF(), rects[scene.selected].size())
    for look, places in corners.items():
        stripe = scene.role_colours.get(look.role)
        painter.repeat(partial(_draw_blank, look, stripe, blank, detail), blank, places)
    for robot, rect in rects.items():
        _fill_in(painter, scene.frame, robot, looks[robot], rect, detail)


class _Look(NamedTuple):
    alive: bool
    leads: bool = False
    role: str = ""
    #: The shape in its top right corner, if any.
    mark: str = ""


def _look(frame: Frame, robot_id: int) -> _Look:
    if robot_id not in frame.parents:
        return _Look(alive=False)
    robot, leads = frame.robots[robot_id], frame.leads(robot_id)
    mark = "star" if leads else "diamond" if robot.role == RELAY else ""
    trouble = "square" if robot.stopped else "triangle" if robot.problems else ""
    return _Look(True, leads, robot.role_name, trouble or mark)


def _draw_blank(
    look: _Look, colour: QColor | None, rect: QRectF, detail: Detail, painter: Painter
) -> None:
    theme, radius = painter.theme, detail.margin * 0.6
    if not look.alive:
        painter.box(rect, theme.shade(0.07), pen(theme.shade(0.35), 1, DASHED), radius)
    elif look.leads:
        painter.box(rect, theme.leader, None, radius)
    else:
        painter.box(rect, theme.card, pen(theme.outline), radius)
    if colour:
        stripe = rect.adjusted(radius / 2 - 0.5, radius - 1, 0, 1 - radius)
        stripe.setWidth(3)
        painter.box(stripe, colour, None, 1.5)
    if look.mark:
        size = detail.pixels * 0.42
        at = rect.right() - detail.margin + 3 - size, rect.top() + detail.lines[0]
        fill = theme.star if look.leads else theme.ink if look.mark == "diamond" else theme.warning
        painter.symbol(look.mark, at, size + (look.mark == "star"), fill)


def _fill_in(
    painter: Painter, frame: Frame, robot_id: int, look: _Look, rect: QRectF, detail: Detail
) -> None:
    theme, robot, alive = painter.theme, frame.robots[robot_id], look.alive
    ink, muted, bar = theme.ink if alive else theme.muted, theme.muted, theme.accent
    if look.leads:
        ink, muted, bar = theme.on_leader, faded(theme.on_leader, 0.85), theme.star
    left, right = rect.left() + detail.margin, rect.right() - detail.margin + 3
    first, *middle, last = [rect.top() + line for line in detail.lines]
    # The first line is filled from the right, and the name takes what is left.
    end = right - (0.84 * detail.pixels + 2) * bool(look.mark)
    if detail is CARDS:
        end -= _signal(painter, frame.uplinks.get(robot_id), end, first)
    taken = painter.text(
        robot.name, (left, first), ink, pixels=detail.pixels, bold=True, room=end - left
    )

    def write(wordings: list[str], x: float, y: float, end: float, colour: QColor) -> None:
        painter.text(painter.fitting(wordings, end - x), (x, y), colour, room=end - x)

    if detail is CARDS:
        wordings = _role(robot) if _role(robot)[0] else [robot.state * alive]
        write(wordings, left, middle[0], right, muted)
    elif detail is COMPACT:
        write(_role(robot), left + taken + 6, first, end, muted)
    work_end = bar_end = right
    if alive and robot.subgoal and frame.has_forecasts:
        if detail is CARDS:
            bar_end -= FIGURE
            painter.text(words.percent(robot.forecast), (right, last), muted, anchor=1)
        elif detail is COMPACT and not robot.stopped:
            work_end -= FIGURE
            painter.text(words.percent(robot.forecast), (right, middle[0]), muted, anchor=1)
        thick = 4 if detail is CARDS else 2
        for part, fill in (1, faded(ink, 0.14)), (share(robot.forecast), bar):
            length = (bar_end - left) * part
            painter.qt.fillRect(QRectF(left, last - thick / 2, length, thick), fill)
    if middle:
        write(_work(frame, robot), left, middle[-1], work_end, ink)


def _role(robot: Status) -> list[str]:
    """Its role or, without a learner, its controller: the fullest wording and the briefest."""
    if not robot.learns:
        return [robot.controller, words.controller(robot)]
    role = words.brief_role(robot)
    return [robot.role, f"{role} +{len(robot.hosted)}" if robot.hosted else role]


def _work(frame: Frame, robot: Status) -> list[str]:
    """What the robot is doing, in its fullest wording and its briefest."""
    if robot.id in frame.snapshot.silent:
        return [words.silence(frame.snapshot.silent[robot.id])]
    if robot.stopped:
        return [robot.stopped, "failed" if robot.failure else "stopped"]
    if robot.subgoal:
        return [f"→ {robot.subgoal}", f"→ {robot.subgoal_name or robot.subgoal}"]
    if robot.reports:
        return [words.reports(robot, most) for most in (3, 2, 1)]
    return [f"reward {words.amount(frame.reward_of(robot.id))}" if frame.has_rewards else ""]


def _signal(painter: Painter, quality: float | None, right: float, middle: float) -> float:
    """Bars and a figure for the link to the parent. Returns the width that they took."""
    if quality is None:
        return 0.0
    theme = painter.theme
    lit = theme.warning if is_weak(quality) else theme.muted
    taken = painter.text(words.percent(quality), (right, middle), lit, anchor=1) + 18
    for number in range(4):
        height = 3 + 2 * number
        bar = QRectF(right - taken + 3.6 * number, middle + 4 - height, 2.4, height)
        painter.qt.fillRect(bar, lit if quality > (number + 0.5) / 4 else theme.edge)
    return taken + 5
