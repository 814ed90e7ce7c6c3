"""Reward over time, for the swarm and for the selected robot."""

import math
from itertools import pairwise

from qtpy.QtCore import QRectF
from qtpy.QtGui import QPainterPath, QPen

from swarm_spi.inspector import reward, words
from swarm_spi.inspector.events import Kind
from swarm_spi.inspector.qt.drawing import DOTTED, Painter, Point, pen, polygon, width_of
from swarm_spi.inspector.qt.legend import Entry
from swarm_spi.inspector.qt.scene import Canvas, Scene
from swarm_spi.inspector.qt.theme import Theme, faded


class Chart(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(140, 70)

    def draw(self, painter: Painter, scene: Scene) -> None:
        theme, run = painter.theme, scene.history.run_of(scene.frame) or [scene.frame]
        swarm, robot = reward.swarm_curve(run), reward.robot_curve(run, scene.selected)
        if not swarm:
            middle = self.width() / 2, self.height() / 2
            text = f"Shown after {reward.FEWEST_STEPS} steps"
            painter.text(text, middle, theme.muted, anchor=0.5, room=self.width())
            return
        rates = [0.0, *(rate for _, rate in swarm + robot)]
        levels = ticks(min(rates), max(rates), max(2, self.height() // 32))
        left = 14 + max(width_of(words.amount(level)) for level in levels)
        plot = QRectF(left, 10, self.width() - left - 14, self.height() - 30)
        last = max(swarm[-1][0], scene.frame.step)

        def at(step: float, rate: float) -> Point:
            height = (rate - levels[0]) / (levels[-1] - levels[0])
            return plot.left() + plot.width() * step / last, plot.bottom() - plot.height() * height

        for level in levels:
            y, grid = at(0, level)[1], pen(theme.shade(0.1 if level else 0.35))
            painter.line((plot.left(), y), (plot.right(), y), grid)
            painter.text(words.amount(level), (left - 6, y), theme.muted, anchor=1)
        for step in ticks(0, last, max(1, int(plot.width()) // 80)):
            label = words.amount(step) if step else "step 0"
            x = at(step, 0)[0]
            if step <= last and x + width_of(label) / 2 < self.width():
                painter.text(label, (x, plot.bottom() + 11), theme.muted, anchor=0.5)

        area, outline = QPainterPath(), [(swarm[0][0], 0), *swarm, (swarm[-1][0], 0)]
        area.addPolygon(polygon(at(*point) for point in outline))
        painter.path(area, None, faded(theme.accent, 0.13))
        for curve, line in (robot, _robot_pen(theme)), (swarm, _swarm_pen(theme)):
            painter.lines(pairwise(at(*point) for point in curve), line)
        events = (e for e in scene.history.events if run[0].time <= e.time <= run[-1].time)
        for x in {round(at(e.step, 0)[0]) for e in events if e.kind is Kind.ELECTION}:
            painter.symbol("wedge", (x, plot.top() - 4), 3.5, theme.warning)
        if scene.frame is not scene.history.latest:
            x = at(scene.frame.step, 0)[0]
            painter.line((x, plot.top()), (x, plot.bottom()), pen(theme.ink, 1, DOTTED))


def legend(theme: Theme, scene: Scene) -> list[Entry]:
    return [
        (_swarm_pen(theme), "mean per robot"),
        (_robot_pen(theme), scene.frame.name(scene.selected)),
        (("wedge", theme.warning), "election"),
    ]


def ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers that enclose the span, in about ``most`` intervals."""
    rough = max(high - low, 1e-3) / most if high > low else 1.0
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    first = math.floor(low / step)
    return [i * step for i in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _swarm_pen(theme: Theme) -> QPen:
    return pen(theme.accent, 2.2)


def _robot_pen(theme: Theme) -> QPen:
    return pen(theme.line, 1)
