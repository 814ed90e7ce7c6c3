"""The few things that the drawn views paint: text that fits, boxes, lines and symbols."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from qtpy.QtCore import QLineF, QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QImage, QPaintEngine, QPainter, QPainterPath, QPen, QPolygonF

from swarm_spi.inspector.qt.theme import Theme, font, metrics
from swarm_spi.inspector.symbols import corners_of

Point = tuple[float, float]
SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
#: The pixel size of all text but names.
SMALL = 11
#: A figure that is drawn at least this often is painted once and then copied.
FEWEST_COPIES = 6


@lru_cache(maxsize=8192)
def width_of(text: str, pixels: int = SMALL, bold: bool = False) -> float:
    return float(metrics(pixels, bold).horizontalAdvance(text))


@lru_cache(maxsize=8192)
def _elided(text: str, pixels: int, bold: bool, room: int) -> str:
    return str(metrics(pixels, bold).elidedText(text, Qt.TextElideMode.ElideRight, room))


def pen(colour: QColor, width: float = 1.0, style: Qt.PenStyle = SOLID) -> QPen:
    cap = Qt.PenCapStyle.SquareCap if style == SOLID else Qt.PenCapStyle.FlatCap
    return QPen(colour, width, style, cap, Qt.PenJoinStyle.RoundJoin)


class Painter:
    def __init__(self, painter: QPainter, theme: Theme) -> None:
        self.qt, self.theme = painter, theme
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing
        )

    def text(
        self,
        text: str,
        at: Point,
        colour: QColor,
        *,
        pixels: int = SMALL,
        bold: bool = False,
        room: float = math.inf,
        anchor: float = 0.0,
    ) -> float:
        """One line, centred in height on ``at``. ``anchor`` is 0 for left and 1 for right.

        Returns the width that it took.
        """
        if width_of(text, pixels, bold) > room:
            text = _elided(text, pixels, bold, int(room))
        width = width_of(text, pixels, bold)
        self.qt.setFont(font(pixels, bold))
        self.qt.setPen(colour)
        self.qt.drawText(QPointF(at[0] - anchor * width, at[1] + 0.36 * pixels), text)
        return width

    def fitting(self, wordings: Sequence[str], room: float) -> str:
        """The first that fits, or else the last."""
        return next((text for text in wordings if width_of(text) <= room), wordings[-1])

    def box(
        self, rect: QRectF, fill: QColor | None, outline: QPen | None = None, radius: float = 0.0
    ) -> None:
        self._use(fill, outline)
        self.qt.drawRoundedRect(rect, radius, radius)

    def path(self, path: QPainterPath, outline: QPen | None, fill: QColor | None = None) -> None:
        self._use(fill, outline)
        self.qt.drawPath(path)

    def shape(self, corners: Iterable[Point], fill: QColor) -> None:
        self._use(fill, None)
        self.qt.drawPolygon(polygon(corners))

    def line(self, start: Point, end: Point, outline: QPen) -> None:
        self.qt.setPen(outline)
        self.qt.drawLine(QPointF(*start), QPointF(*end))

    def lines(
        self, ends: Iterable[tuple[Point, Point]], outline: QPen, smooth: bool = True
    ) -> None:
        """Qt strokes separate segments several times faster than a path that joins them."""
        if lines := [QLineF(*start, *end) for start, end in ends]:
            self.qt.setPen(outline)
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
            self.qt.drawLines(lines)
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def repeat(
        self, draw: Callable[["Painter"], None], extent: QRectF, places: Sequence[Point]
    ) -> None:
        """Draw a figure with its origin at each place. It must keep within ``extent``."""
        qt = self.qt
        if len(places) < FEWEST_COPIES or qt.paintEngine().type() != QPaintEngine.Type.Raster:
            for x, y in places:
                qt.translate(x, y)
                draw(self)
                qt.translate(-x, -y)
            return
        world, ratio = qt.worldTransform(), qt.device().devicePixelRatioF()
        scale = world.m11() * ratio
        # The origin falls on a corner of a pixel, with a rim for smoothed edges.
        left, top = (math.floor(edge * scale) - 2 for edge in (extent.left(), extent.top()))
        size = (math.ceil(side * scale) + 5 for side in (extent.width(), extent.height()))
        image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as once:
            once.translate(-left, -top)
            once.scale(scale, scale)
            draw(Painter(once, self.theme))
        image.setDevicePixelRatio(ratio)
        left, top = left + round(world.dx() * ratio), top + round(world.dy() * ratio)
        qt.resetTransform()
        for x, y in places:
            corner = (round(x * scale) + left) / ratio, (round(y * scale) + top) / ratio
            qt.drawImage(QPointF(*corner), image)
        qt.setWorldTransform(world)

    def polyline(self, points: Iterable[Point], outline: QPen) -> None:
        self.qt.setPen(outline)
        self.qt.drawPolyline(polygon(points))

    def symbol(
        self,
        shape: str,
        at: Point,
        radius: float,
        fill: QColor | None,
        outline: QPen | None = None,
        turn: float = 0.0,
    ) -> None:
        """A ``circle`` or one of ``SHAPES``, turned anticlockwise."""
        self._use(fill, outline)
        if shape == "circle":
            self.qt.drawEllipse(QPointF(*at), radius, radius)
            return
        self.qt.drawPolygon(polygon(corners_of(shape, at, radius, turn)))

    def _use(self, fill: QColor | None, outline: QPen | None) -> None:
        self.qt.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
        self.qt.setPen(Qt.PenStyle.NoPen if outline is None else outline)


def polygon(points: Iterable[Point]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])
