"""What the inspector shows while there is no swarm."""

from qtpy.QtCore import Qt
from qtpy.QtGui import QFontDatabase, QPalette
from qtpy.QtWidgets import QVBoxLayout, QWidget

from swarm_spi.inspector.feed import Feed
from swarm_spi.inspector.qt.panes import Label

COMMAND = "swarm-spi run foraging --ros"
ADVICE = (
    "If one is running already, it needs this window's ROS_DOMAIN_ID and discovery settings.\n"
    "A run without --ros or --gazebo sends nothing: add --record FILE, "
    "then open it with swarm-spi inspect FILE."
)


class Waiting(QWidget):
    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        labels = [Label("No robot has been heard yet", bold=True, scale=1.6)]
        if feed.live:
            command = Label(COMMAND, bold=True, scale=1.2)
            font = command.font()
            font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
            command.setFont(font)
            command.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            start = Label("To start a swarm, run this in a terminal:")
            labels += [Label(f"Listening in {feed.listening}"), start, command, Label(ADVICE)]
        column = QVBoxLayout(self)
        column.setSpacing(18)
        column.addStretch(2)
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addStretch(3)
