"""The hierarchy of roles as an outline of cards. Requests run down its links, and results up."""

import math

from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QPen
from qtpy.QtWidgets import QFrame, QScrollArea

from swarm_spi.inspector import role_words
from swarm_spi.inspector.qt.drawing import DASHED, SOLID, Painter, Point, pen, width_of
from swarm_spi.inspector.qt.legend import Entry, Legend
from swarm_spi.inspector.qt.panes import Label, Pane
from swarm_spi.inspector.qt.scene import Canvas, Scene
from swarm_spi.inspector.qt.theme import Theme, faded
from swarm_spi.inspector.role_rows import RoleRow
from swarm_spi.roles.status import FAILED, IDLE

#: All in pixels. A card has a line for its name, one for its goal, and one for any plan.
MARGIN, GAP, PADDING, LINE, NAME = 10, 7, 4, 16, 13
INDENT, NARROWEST_CARD = 34, 190
#: How far from a superior's left edge its requests run down, and their results run up.
DOWN_LANE, UP_LANE, ARROW = 10, 21, 5.5
#: Deeper roles are not indented further.
DEEPEST = 8


class RolePane(Pane):
    def __init__(self) -> None:
        self.outline, self.others, self.legend = RoleOutline(), Label(), Legend(legend)
        area = QScrollArea()
        area.setWidget(self.outline)
        area.setWidgetResizable(True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setMinimumSize(NARROWEST_CARD + INDENT + 2 * MARGIN, 100)
        self.others.setContentsMargins(MARGIN, 3, MARGIN, 0)
        super().__init__("Roles", area, self.others, self.legend)

    def display(self, scene: Scene) -> None:
        group, count = scene.role_group, len(scene.frame.role_groups)
        whose = f" in the group of {group.robots[0].name} (one of {count})" if count > 1 else ""
        self.title.setText(f"Roles{whose}")
        self.others.setText(role_words.others(group))
        self.outline.display(scene)
        self.legend.display(scene)


class RoleOutline(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.rows: tuple[RoleRow, ...] = ()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def display(self, scene: Scene) -> None:
        self.rows = scene.role_group.rows
        # The least size is that of brief cards, so that they give way before a scroll bar comes.
        brief = self.cards_for(NARROWEST_CARD, brief=True)
        deepest = max((card.left() for card in brief), default=0)
        bottom = brief[-1].bottom() if brief else 0
        self.setMinimumSize(int(deepest) + NARROWEST_CARD + MARGIN, int(bottom) + GAP)
        super().display(scene)

    def cards(self) -> list[QRectF]:
        """Where each row's card is in the widget."""
        full = self.cards_for(self.width())
        fits = not full or full[-1].bottom() + GAP <= self.height()
        return full if fits else self.cards_for(self.width(), brief=True)

    def robot_at(self, point: QPointF) -> int | None:
        row = self._row_at(point)
        return row.holders[0] if row and row.holders else None

    def tip_at(self, point: QPointF, scene: Scene) -> list[str]:
        row = self._row_at(point)
        return role_words.facts(row, scene.frame.name) if row else []

    def draw(self, painter: Painter, scene: Scene) -> None:
        if not self.rows:
            middle = self.width() / 2, self.height() / 2
            painter.text("No robot holds a role.", middle, painter.theme.muted, anchor=0.5)
        self.draw_in(painter, scene, self.cards())

    def draw_in(self, painter: Painter, scene: Scene, cards: list[QRectF]) -> None:
        links = [
            (row, cards[row.superior], card)
            for row, card in zip(self.rows, cards, strict=True)
            if row.superior is not None
        ]
        # Links share their lanes, so those that carry something are drawn last.
        for row, above, card in sorted(links, key=lambda link: link[0].has_request):
            _draw_request(painter, row, above, card)
        for row, above, card in links:
            if row.has_result:
                _draw_result(painter, row, above, card)
        for row, card in zip(self.rows, cards, strict=True):
            _draw_card(painter, scene, row, card)

    def cards_for(self, width: float, *, brief: bool = False) -> list[QRectF]:
        cards, top = [], 4.0
        for row, after in zip(self.rows, [*self.rows[1:], None], strict=False):
            has_subordinates = bool(after and after.depth > row.depth)
            height = 2 * PADDING + LINE * (1 + (not brief) + has_subordinates)
            left = MARGIN + INDENT * min(row.depth, DEEPEST)
            cards.append(QRectF(left, top, width - left - MARGIN, height))
            # The arrow of a result needs room under the superior.
            top += height + GAP * (1 + has_subordinates)
        return cards

    def _row_at(self, point: QPointF) -> RoleRow | None:
        pairs = zip(self.rows, self.cards(), strict=True)
        return next((row for row, card in pairs if card.contains(point)), None)


def legend(theme: Theme, scene: Scene) -> list[Entry]:
    return [
        (("wedge", theme.accent), "request"),
        (("triangle", theme.success), "result"),
        (pen(theme.muted, 2, DASHED), "sent, not yet heard"),
    ]


def _flow_pen(theme: Theme, row: RoleRow) -> QPen:
    """For the request or the result that is between a role and its superior."""
    style = DASHED if row.request_on_way or row.result_on_way else SOLID
    return pen(_colour(theme, row), 2, style)


def _colour(theme: Theme, row: RoleRow) -> QColor:
    if row.has_request:
        return theme.accent
    if row.state == FAILED or not row.holders:
        return theme.warning
    return theme.success if row.has_result else theme.muted


def _draw_request(painter: Painter, row: RoleRow, above: QRectF, card: QRectF) -> None:
    """The link from the superior, with an arrow while there is a request."""
    x, y = above.left() + DOWN_LANE, card.top() + 8
    end = card.left() - 2 * ARROW * row.has_request
    way: list[Point] = [(x, above.bottom()), (x, y), (end, y)]
    if not row.has_request:
        painter.polyline(way, pen(painter.theme.outline, 1.4))
        return
    painter.polyline(way, pen(painter.theme.paper, 3))
    painter.polyline(way, line := _flow_pen(painter.theme, row))
    painter.symbol("triangle", (card.left() - ARROW, y), ARROW, line.color(), turn=-math.pi / 2)


def _draw_result(painter: Painter, row: RoleRow, above: QRectF, card: QRectF) -> None:
    x, y, tip = above.left() + UP_LANE, card.bottom() - 6, above.bottom() + ARROW
    line = _flow_pen(painter.theme, row)
    painter.polyline([(card.left(), y), (x, y), (x, tip + ARROW)], line)
    painter.symbol("triangle", (x, tip), ARROW, line.color())


def _draw_card(painter: Painter, scene: Scene, row: RoleRow, card: QRectF) -> None:
    theme = painter.theme
    if scene.selected in row.holders:
        painter.box(card, faded(theme.accent, 0.1), pen(theme.accent, 1.6), 6)
    elif row.holders:
        painter.box(card, theme.card, pen(theme.outline), 6)
    else:
        painter.box(card, theme.shade(0.07), pen(theme.shade(0.35), 1, DASHED), 6)
    if colour := scene.role_colours.get(row.name):
        painter.box(QRectF(card.left() + 4, card.top() + 5, 3, card.height() - 10), colour, None, 1)

    left, right, y = card.left() + 13, card.right() - 8, card.top() + PADDING + LINE / 2
    state, holders = role_words.state(row), role_words.holders(row, scene.frame.name)
    is_busy = row.has_request or row.has_result
    end = right - painter.text(
        state, (right, y), _colour(theme, row), bold=is_busy, room=(right - left) / 2, anchor=1
    )
    # The name takes what the holder leaves, but at least half.
    room = end - left - 14
    room = max(room / 2, room - width_of(holders, NAME))
    ink = theme.ink if row.holders and row.state != IDLE else theme.muted
    x = left + painter.text(row.name, (left, y), ink, pixels=NAME, bold=True, room=room) + 8
    painter.text(holders, (x, y), ink, pixels=NAME, room=end - x - 6)

    details = [(f"→ {row.goal}" if row.goal else "", role_words.distance(row))]
    if row.plan or card.height() > 2 * PADDING + 2 * LINE:
        details.append((f"plan: {role_words.plan(row) or 'none'}" * bool(row.holders), ""))
    lines = round((card.height() - 2 * PADDING) / LINE) - 1
    for text, aside in details[len(details) - lines :]:
        y += LINE
        end = right - painter.text(aside, (right, y), theme.muted, anchor=1)
        painter.text(text, (left, y), theme.muted, room=end - left - 6 * bool(aside))
