"""The radio tree: each group as a tree of cards."""

from functools import reduce
from itertools import pairwise

from qtpy.QtCore import QPointF, QRectF, QSize, Qt
from qtpy.QtGui import QColor, QKeyEvent, QPainterPath, QResizeEvent
from qtpy.QtWidgets import QFrame, QScrollArea

from swarm_spi.common import colours
from swarm_spi.common.text import counted
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.layout import SILENT, UNATTACHED, Block, Layout
from swarm_spi.inspector.qt import cards
from swarm_spi.inspector.qt.cards import DETAILS, Detail
from swarm_spi.inspector.qt.drawing import Painter, Point, pen
from swarm_spi.inspector.qt.legend import Entry
from swarm_spi.inspector.qt.scene import Canvas, Scene
from swarm_spi.inspector.qt.theme import Theme
from swarm_spi.roles.conduct import RELAY

MARGIN, HEADING = 12, 24
#: Text is hard to read below the first scale, and cards look lost above the second.
SMALLEST_SCALE, LARGEST_SCALE = 0.8, 1.25
#: Full cards may shrink this far for the sake of a plainer tree.
PLAIN_TREE = 0.92
#: More links than this are drawn with square corners, which is far quicker.
MOST_ROUNDED = 40


class TreeView(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.canvas = Tree()
        self.setWidget(self.canvas)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumSize(280, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # The space ignores the scroll bars, or their coming and going would change the layout.
        self.canvas.fit_into(self.size())


class Tree(Canvas):
    def __init__(self) -> None:
        super().__init__()
        #: The level of detail that the user wants, or None for the most that fits.
        self._wanted: Detail | None = None
        self.detail = DETAILS[0]
        self._space = QSize(1, 1)
        self._layout: Layout | None = None
        #: The width of each kind of card. It only grows, since sub-goals come and go at each step.
        self._widths = dict.fromkeys(DETAILS, 0)
        self._scale = 1.0
        self._corner: Point = (0.0, 0.0)
        #: Each robot's card, before scaling.
        self._cards: dict[int, QRectF] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def fit_into(self, space: QSize) -> None:
        if space != self._space:
            self._space = space
            self._start_afresh()

    def want(self, detail: Detail | None) -> None:
        self._wanted = detail
        self._start_afresh()

    def display(self, scene: Scene) -> None:
        if self.scene and scene.history is not self.scene.history:
            self.scene = None
            self._start_afresh()
        frame = scene.frame
        wide_enough = self.detail.width_for(frame) <= self._card_width
        if not (self._layout and wide_enough and self._layout.patch(frame)):
            self._arrange(frame)
        assert self._layout
        (across, down), (x, y) = self._pitch, self._corner
        size = self._card_width, self.detail.height
        self._cards = {
            robot: QRectF(x + (block.left + column) * across, y + (block.top + row) * down, *size)
            for block in self._layout.blocks
            for robot, (column, row) in block.cells.items()
        }
        super().display(scene)

    def card(self, robot: int) -> QRectF:
        """Where the robot's card is in the widget."""
        return QRectF(*(size * self._scale for size in self._cards[robot].getRect()))

    def robot_at(self, point: QPointF) -> int | None:
        return next((robot for robot in self._cards if self.card(robot).contains(point)), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up to the parent, down to a child, and sideways through all the robots."""
        if not self.scene:
            return
        frame, selected = self.scene.frame, self.scene.selected
        order = sorted(self._cards, key=lambda i: (self._cards[i].y(), self._cards[i].x()))
        place = order.index(selected)
        moves = {
            Qt.Key.Key_Up: frame.parents.get(selected),
            Qt.Key.Key_Down: frame.children.get(selected, [0])[0],
            Qt.Key.Key_Left: order[place - 1],
            Qt.Key.Key_Right: order[(place + 1) % len(order)],
        }
        if robot := moves.get(event.key()):
            self.picked.emit(robot)
        else:
            super().keyPressEvent(event)

    def bounds(self) -> QRectF:
        """What is drawn on, with a margin, before scaling."""
        whole = QRectF()
        for block in self._layout.blocks if self._layout else ():
            whole = whole.united(self._outline(block))
        return whole.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)

    def draw(self, painter: Painter, scene: Scene) -> None:
        painter.qt.scale(self._scale, self._scale)
        self.draw_unscaled(painter, scene)

    def draw_unscaled(self, painter: Painter, scene: Scene) -> None:
        assert self._layout
        theme, frame, rects = painter.theme, scene.frame, self._cards
        headings = []
        for block in self._layout.blocks:
            outline = self._outline(block)
            painter.box(outline, theme.wash, pen(theme.shade(0.1)), 9)
            headings.append((outline, _headings(frame, block)))
        for link in pruned_on_show(scene):
            chosen = scene.selected in link
            painter.path(_arc(*(rects[i] for i in link)), cards.pruned_pen(theme, chosen=chosen))
        self._draw_links(painter, scene)
        for outline, choices in headings:
            room, at = outline.width() - 16, (outline.left() + 9, outline.top() + 13)
            painter.text(painter.fitting(choices, room), at, theme.muted, room=room)
        cards.draw_cards(painter, scene, rects, self.detail)

    def _draw_links(self, painter: Painter, scene: Scene) -> None:
        ways = self._ways(scene.frame)
        for line, robots in cards.link_pens(painter.theme, scene):
            if len(ways) <= MOST_ROUNDED:
                for robot in robots:
                    painter.path(_rounded(ways[robot], self.detail.down / 4), line)
            else:
                stretches = {ends for robot in robots for ends in pairwise(ways[robot])}
                painter.lines(sorted(stretches), line, smooth=False)

    def _ways(self, frame: Frame) -> dict[int, list[Point]]:
        """The corners of the link from its parent to each robot."""
        assert self._layout
        ways, rects, blocks = {}, self._cards, self._layout.blocks
        for number, block in enumerate(blocks):
            for robot in block.cells.keys() & frame.uplinks.keys():
                parent, stacked = frame.parents[robot], robot in block.stacked
                if parent in block.cells:
                    start = rects[parent]
                    ways[robot] = self._elbow(start, rects[robot], stacked)
                    continue
                # It leaves under the parent's block, and comes in at the top of its own.
                above = next(self._outline(each) for each in blocks if parent in each.cells)
                x, lane = rects[parent].center().x(), above.bottom() + 3 + 3 * (number % 2)
                side = self._outline(block).left() - 4
                entry = QRectF(side, rects[robot].top() - self.detail.down, 0, 0)
                detour = [(x, rects[parent].bottom()), (x, lane), (side, lane)]
                ways[robot] = detour + self._elbow(entry, rects[robot], stacked)[1:]
        return ways

    @property
    def _card_width(self) -> int:
        return self._widths[self.detail]

    @property
    def _pitch(self) -> Point:
        return self._card_width + self.detail.across, self.detail.height + self.detail.down

    def _start_afresh(self) -> None:
        self._widths = dict.fromkeys(DETAILS, 0)
        self._layout = None
        if self.scene:
            self.display(self.scene)

    def _arrange(self, frame: Frame) -> None:
        width = max(1, self._space.width() - 2 * MARGIN)
        height = max(1, self._space.height() - 2 * MARGIN)
        shown = self.detail if self._layout else DETAILS[0]
        for detail in [self._wanted] if self._wanted else DETAILS:
            self.detail = detail
            self._widths[detail] = max(self._widths[detail], detail.width_for(frame))
            across, down = self._pitch
            room = width * height / (across * down * SMALLEST_SCALE**2)
            if len(frame.robots) > room and not self._wanted and self.detail is not DETAILS[-1]:
                continue
            # More detail than is on show must fit with room to spare, or the two would alternate.
            least = SMALLEST_SCALE + 0.06 * (detail.height > shown.height)
            enough = PLAIN_TREE if detail is DETAILS[0] else 1.0
            # Smaller cards make a deep tree easier to follow than folding it does.
            folds = detail is not DETAILS[0] or detail is self._wanted
            cells = width / across, height / down
            layout = Layout(frame, *cells, HEADING / down, enough, least if folds else 0.0)
            if layout.fit >= least:
                break
        # A scale that still fits is kept, so that cards do not change size at every new layout.
        best = min(LARGEST_SCALE, max(SMALLEST_SCALE, layout.fit))
        if not (self._layout and self.detail is shown and 0.88 * best <= self._scale <= best):
            self._scale = best
        self._layout, scale = layout, self._scale
        wide, high = layout.columns * across, layout.rows * down
        spare = max(0.0, width / scale - wide), max(0.0, height / scale - high)
        x = MARGIN / scale + (spare[0] + self.detail.across) / 2
        drop = min(spare[1] / 2, down / 2)
        self._corner = x, MARGIN / scale + drop + 2
        layout.in_sight = width / scale / across, (height / scale - drop) / down
        self.setMinimumSize(int(wide * scale) + 2 * MARGIN - 1, int(high * scale) + 2 * MARGIN - 1)

    def _outline(self, block: Block) -> QRectF:
        whole = reduce(QRectF.united, (self._cards[robot] for robot in block.cells))
        side = self.detail.across / 2 + 2
        return whole.adjusted(-side, -HEADING - 2, side, min(10, self.detail.down - 2))

    def _elbow(self, parent: QRectF, child: QRectF, stacked: bool) -> list[Point]:
        """Down, across and down, and into a stacked card from its side."""
        level, start = parent.bottom() + self.detail.down / 2, parent.center().x()
        if stacked:
            trunk, middle = child.left() - self.detail.across / 2 + 1, child.center().y()
            start = trunk if parent.left() + 3 < trunk < parent.right() - 3 else start
            end = [(trunk, level), (trunk, middle), (child.left(), middle)]
        else:
            end = [(child.center().x(), level), (child.center().x(), child.top())]
        return [(start, parent.bottom()), (start, level), *end]


def pruned_on_show(scene: Scene) -> list[tuple[int, int]]:
    """All the pruned links or, if they are too many, those of the selected robot."""
    frame, selected = scene.frame, scene.selected
    return scene.pruned_links or [(selected, i) for i in frame.pruned(selected)]


def legend(theme: Theme, scene: Scene) -> list[Entry]:
    live = scene.frame.snapshot.live
    every = scene.pruned_links is not None
    pruned = "pruned" if every else "pruned, of the selected robot"
    entries: list[Entry] = [
        (("star", QColor(colours.ORANGE)), "leader"),
        (cards.link_pen(theme, 1.0), "link"),
        (cards.link_pen(theme, 0.0), f"under {cards.WEAK:.0%} heard"),
        (cards.pruned_pen(theme, chosen=True), pruned),
    ]
    if scene.frame.has_forecasts:
        entries.append((pen(theme.accent, 3), "forecast for → sub-goal"))
    if any(robot.stopped for robot in live):
        entries.append((("square", theme.warning), "stopped"))
    if any(robot.problems for robot in live):
        entries.append((("triangle", theme.warning), "has a problem"))
    if any(robot.role == RELAY for robot in live):
        entries.append((("diamond", theme.ink), RELAY))
    held = sorted(scene.role_colours.keys() & {robot.role_name for robot in live})
    return entries + [(("circle", scene.role_colours[role]), role) for role in held]


def _headings(frame: Frame, block: Block) -> list[str]:
    """What to call a block, the fullest wording first."""
    count = len(block.cells)
    if block.below:
        return [""]
    if block.key == SILENT:
        ages = [frame.snapshot.silent[robot] for robot in block.cells]
        least = words.age(min(ages)) + ("" if max(ages) - min(ages) < 1 else "+")
        return [f"{count} silent for {least}", f"Silent {least}", f"{least} ago", least]
    if block.key == UNATTACHED:
        return [f"{count} in no tree", "No tree"]
    count = len(frame.subtree(block.key))
    robots = counted(count, "robot")
    if frame.leads(block.key):
        return [f"{robots} led by {frame.name(block.key)}", robots, str(count)]
    return [f"{robots} looking for a leader", "No leader", str(count)]


def _arc(one: QRectF, other: QRectF) -> QPainterPath:
    start, end = one.center(), other.center()
    span = end - start
    path = QPainterPath(start)
    # A sag keeps a link between two cards of one row from running through those between them.
    sag = min(1.1 * one.height(), abs(span.x()) / 4) + one.height() / 2
    path.quadTo((start + end) / 2 + QPointF(span.y() / 8, sag), end)
    return path


def _rounded(points: list[Point], radius: float) -> QPainterPath:
    """A path of upright and level stretches, with its corners rounded."""
    corners = list(dict.fromkeys(points))
    path = QPainterPath(QPointF(*corners[0]))
    for before, (x, y), after in zip(corners, corners[1:], corners[2:], strict=False):
        ends = []
        for other_x, other_y in before, after:
            part = min(0.5, radius / (abs(other_x - x) + abs(other_y - y)))
            ends.append((x + (other_x - x) * part, y + (other_y - y) * part))
        path.lineTo(*ends[0])
        path.quadTo(x, y, *ends[1])
    path.lineTo(*corners[-1])
    return path
