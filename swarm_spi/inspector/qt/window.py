"""The inspector in a window of its own."""

import gc
import os
import sys
import time

from qtpy.QtCore import QSettings, Qt, QTimer, QtMsgType, qInstallMessageHandler
from qtpy.QtWidgets import QApplication

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.interruption import interruption
from swarm_spi.inspector.qt import theme
from swarm_spi.inspector.qt.inspector import POLL_PERIOD, Inspector

#: Seconds for which a picture of a live swarm waits for one to appear, and then watches it.
DISCOVERY_TIME, WATCH_TIME = 10.0, 3.0


def application(colours: str | None, *, on_screen: bool) -> QApplication:
    """``colours`` is light, dark, or None for the desktop's."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if not on_screen:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        qInstallMessageHandler(_say_if_fatal)
    elif sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise SwarmError("there is no display; --screenshot FILE and 'swarm-spi status' need none")
    app = QApplication.instance() or QApplication(["swarm-spi"])
    if colours:
        app.setStyle("Fusion")
        app.setPalette(theme.palette(dark=colours == "dark"))
    # A full collection of garbage would look through all the modules, and pause the window.
    gc.freeze()
    return app


def _say_if_fatal(kind: QtMsgType, _: object, message: str) -> None:
    """Without a screen, Qt warns of everything that a window manager would have done."""
    if kind == QtMsgType.QtFatalMsg:
        print(message, file=sys.stderr)


def run(app: QApplication, inspector: Inspector, at: float | None) -> None:
    """Show it until it is closed, or Ctrl-C."""
    settings = QSettings("swarm_spi", "inspector")
    inspector.restore(settings.value)
    inspector.timeline.go_to(at)
    inspector.make_room()
    inspector.show()
    with interruption() as interrupted:
        watch = QTimer(inspector)
        watch.timeout.connect(lambda: interrupted.is_set() and app.quit())
        watch.start(POLL_PERIOD)
        app.exec()
    inspector.save(settings.setValue)


def prepare_picture(app: QApplication, inspector: Inspector, at: float | None) -> None:
    """Read the whole recording, or watch a live swarm for a moment, with no window on screen."""
    feed, deadline = inspector.feed, time.monotonic() + DISCOVERY_TIME
    inspector.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    inspector.resize(inspector.sizeHint())
    inspector.show()
    # The views remember what they have shown, so a recording's picture must not depend on how many
    # frames each poll happened to read.
    while not (feed.live or feed.exhausted):
        inspector.read()
    while feed.live and time.monotonic() < deadline:
        inspector.poll()
        app.processEvents()
        time.sleep(POLL_PERIOD / 1000)
        if inspector.history.latest:
            deadline = min(deadline, time.monotonic() + WATCH_TIME)
    inspector.search()
    inspector.timeline.go_to(at)
    inspector.views.catch_up()
    app.processEvents()
