"""The pieces that the window is put together from."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QPainter, QPaintEvent, QPalette
from qtpy.QtWidgets import QFrame, QHBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget

from swarm_spi.inspector.qt.theme import Theme, body_font, faded


class Label(QLabel):
    """Plain text, whatever it looks like. It wraps, and never forces the window wider."""

    def __init__(self, text: str = "", *, bold: bool = False, scale: float = 1.0) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        font = body_font(scale)
        font.setBold(bold)
        self.setFont(font)


class Caption(Label):
    """A few quiet words of our own, on one line."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setWordWrap(False)
        self.setMinimumWidth(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(Theme(self.palette()).muted)
            painter.drawText(self.contentsRect(), self.alignment(), self.text())


class Pane(QFrame):
    """A heading over some widgets, on the paper's colour. The first widget takes the space."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.title = Label(title, bold=True)
        self.title.setWordWrap(False)
        self.heading = QHBoxLayout()
        self.heading.setContentsMargins(9, 5, 5, 3)
        self.heading.addWidget(self.title, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(1, 1, 1, 1)
        column.setSpacing(0)
        column.addLayout(self.heading)
        for number, widget in enumerate(widgets):
            widget.setAccessibleName(title)
            column.addWidget(widget, 0 if number else 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(faded(Theme(self.palette()).ink, 0.16))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


def split(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """The parts share the space in the given proportions, until the user drags the bar."""
    splitter = QSplitter(orientation)
    splitter.setObjectName(name)
    splitter.setHandleWidth(6)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([100 * share for _, share in parts])
    return splitter
