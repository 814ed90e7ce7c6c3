"""What all the views show together, and the base of those that are drawn."""

import html
from dataclasses import dataclass
from functools import cached_property

from qtpy.QtCore import QEvent, QPointF, Qt, Signal
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from qtpy.QtWidgets import QToolTip, QWidget

from swarm_spi.common import colours
from swarm_spi.inspector import words
from swarm_spi.inspector.frame import MOST_PRUNED, Frame
from swarm_spi.inspector.history import History
from swarm_spi.inspector.qt.drawing import Painter
from swarm_spi.inspector.qt.theme import Theme
from swarm_spi.inspector.role_rows import RoleGroup


@dataclass(frozen=True)
class Scene:
    history: History
    frame: Frame
    #: The id of one of the frame's robots.
    selected: int

    @cached_property
    def has_rules(self) -> bool:
        """Whether the swarm has a learner, or the selected robot's own controller lists rules."""
        table = self.frame.rules_of(self.selected)
        return any(r.learns for r in self.frame.snapshot.robots) or bool(table and table.rules)

    @cached_property
    def role_colours(self) -> dict[str, QColor]:
        """A role's colour stays the same as others come and go."""
        roles = self.history.roles
        return dict(zip(roles, map(QColor, colours.assigned(roles)), strict=True))

    @cached_property
    def role_group(self) -> RoleGroup:
        """That of the selected robot, or else the largest."""
        groups = self.frame.role_groups
        own = (group for group in groups if self.frame.robots[self.selected] in group.robots)
        return next(own, groups[0] if groups else RoleGroup((), ()))

    @cached_property
    def pruned_links(self) -> list[tuple[int, int]] | None:
        """None if there are too many to draw."""
        return self.frame.pruned_links(MOST_PRUNED)


class Canvas(QWidget):
    """A view that paints itself, in which a click selects a robot."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def display(self, scene: Scene) -> None:
        self.scene = scene
        self.update()

    def draw(self, painter: Painter, scene: Scene) -> None:
        raise NotImplementedError

    def robot_at(self, point: QPointF) -> int | None:
        return None

    def tip_at(self, point: QPointF, scene: Scene) -> list[str]:
        """The lines of the tooltip."""
        if not (robot := self.robot_at(point)):
            return []
        facts = words.facts(scene.frame, robot)
        return [scene.frame.name(robot), *(f"{label}: {value}" for label, value in facts.items())]

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = Theme(self.palette())
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.paper)
            if self.scene:
                self.draw(Painter(painter, theme), self.scene)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if robot := self.robot_at(QPointF(event.pos())):
            self.picked.emit(robot)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not self.scene:
            return bool(super().event(event))
        lines = self.tip_at(QPointF(event.pos()), self.scene)
        QToolTip.showText(event.globalPos(), tooltip(*lines), self)
        return True


def tooltip(*lines: str) -> str:
    """Qt has no plain tooltips: it guesses. So this one is markup that shows the text as it is."""
    return f"<qt>{'<br>'.join(map(html.escape, lines))}</qt>" if lines else ""
