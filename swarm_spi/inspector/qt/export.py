"""The roles and the radio tree as a file: PNG, SVG or DOT."""

from pathlib import Path

from qtpy.QtCore import QBuffer, QRect, QRectF, QSize
from qtpy.QtGui import QImage, QPaintDevice, QPainter
from qtpy.QtSvg import QSvgGenerator
from qtpy.QtWidgets import QWidget

from swarm_spi.common.files import write_atomically
from swarm_spi.common.outputs import move_aside
from swarm_spi.inspector import words
from swarm_spi.inspector.dot import to_dot
from swarm_spi.inspector.qt.drawing import Painter, width_of
from swarm_spi.inspector.qt.legend import Legend
from swarm_spi.inspector.qt.role_view import RoleOutline
from swarm_spi.inspector.qt.theme import Theme
from swarm_spi.inspector.qt.tree_view import Tree

FORMATS = ("png", "svg", "dot")
TITLE, ROLES_WIDTH = 30, 380
#: A PNG has twice the pixels of the screen, for print, unless that would make a side longer.
LONGEST_SIDE = 8000


def save_window(window: QWidget, path: Path) -> None:
    _save(path, _png(window.grab().toImage()))


def save_hierarchy(tree: Tree, roles: RoleOutline, legend: Legend, path: Path, kind: str) -> None:
    """All of it, even what is scrolled out of sight, under a line that sums it up."""
    scene = tree.scene
    assert scene
    title, bounds = words.summary(scene.frame), tree.bounds()
    cards = roles.cards_for(ROLES_WIDTH)
    indent = ROLES_WIDTH if cards else 0
    width = int(max(indent + bounds.width(), width_of(title, 13) + 24))
    height = TITLE + max([bounds.height(), *(card.bottom() + 12 for card in cards)])
    size = QSize(width, int(height) + legend.height_for(scene, width))

    def paint(device: QPaintDevice, scale: float) -> None:
        with QPainter(device) as qt:
            painter = Painter(qt, Theme(tree.palette()))
            qt.scale(scale, scale)
            qt.fillRect(QRectF(0, 0, size.width(), size.height()), painter.theme.paper)
            painter.text(title, (12, TITLE * 0.6), painter.theme.ink, pixels=13)
            qt.save()
            qt.translate(0, TITLE)
            roles.draw_in(painter, scene, cards)
            qt.translate((width + indent - bounds.width()) / 2 - bounds.left(), -bounds.top())
            tree.draw_unscaled(painter, scene)
            qt.restore()
            qt.translate(0, height)
            legend.draw(painter, scene, width)

    if kind == "dot":
        content = to_dot(scene.frame).encode()
    elif kind == "png":
        scale = min(2.0, LONGEST_SIDE / max(size.width(), size.height()))
        image = QImage(size * scale, QImage.Format.Format_RGB32)
        paint(image, scale)
        content = _png(image)
    else:
        buffer, svg = QBuffer(), QSvgGenerator()
        svg.setOutputDevice(buffer)
        svg.setSize(size)
        svg.setViewBox(QRect(0, 0, size.width(), size.height()))
        svg.setTitle("FS hierarchy")
        paint(svg, 1.0)
        content = bytes(buffer.data())
    _save(path, content)


def _save(path: Path, content: bytes) -> None:
    move_aside(path)
    write_atomically(path, content)


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data())
