"""The whole inspector: it polls a feed, keeps the history and shows one frame of it."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtCore import QByteArray, QSize, Qt, QTimer
from qtpy.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from swarm_spi.common.errors import SwarmError
from swarm_spi.common.text import plain
from swarm_spi.core.listings import Request, RuleRequest, TableRequest
from swarm_spi.core.polling import ENTRY_RATE
from swarm_spi.inspector import words
from swarm_spi.inspector.feed import Feed
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.history import History
from swarm_spi.inspector.map_actions import MapAction
from swarm_spi.inspector.qt import export
from swarm_spi.inspector.qt.controls import Controls
from swarm_spi.inspector.qt.panes import Label
from swarm_spi.inspector.qt.scene import Scene
from swarm_spi.inspector.qt.theme import body_font
from swarm_spi.inspector.qt.timeline import Timeline
from swarm_spi.inspector.qt.views import Views
from swarm_spi.inspector.qt.waiting import Waiting
from swarm_spi.wire.names import is_real, is_root, name_in

#: Milliseconds between polls: short, so that a large swarm's messages are taken a few at a time.
POLL_PERIOD = 50
#: Seconds between looks for swarms, and for which a remembered swarm is awaited before another.
SEARCH_PERIOD, SWARM_WAIT = 1.0, 3.0
#: Seconds between requests for the selected robot's rules: until they come, and from then on.
ASK_AGAIN, REFRESH = 1.0, 5.0
#: A long table is refreshed less often, to keep to this many rules a second: about 1.5 kB.
RULE_RATE = 16


class Inspector(QWidget):
    def __init__(self, feed: Feed, only: str = "") -> None:
        """With ``only``, no other swarm is shown unless the user chooses it."""
        super().__init__()
        self.setObjectName("FSHierarchy")
        self.setWindowTitle("FS Hierarchy")
        self.setFont(body_font())
        self.feed = feed
        self.history = History(feed.room)
        #: The root of the chosen swarm's topics.
        self.swarm = ""
        #: The robot that the user picked. Without one, the views follow the largest group's leader.
        self._picked = 0
        self._only = only
        self._opened = time.monotonic()
        self._running: list[str] = []
        self._next_search = 0.0
        #: The latest request of each kind, and its time.
        self._asked: dict[type, tuple[Request, float]] = {}
        self._folder = ""
        self._failure = ""

        self.swarms = QComboBox()
        self.swarms.setAccessibleName("Swarm")
        self.swarms.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.summary, self.notice = Label(), Label(bold=True)
        self.controls = Controls()
        self.export = QPushButton("Export")
        self.views = Views(feed.live)
        self.timeline = Timeline(feed.live)
        self._pages = QStackedWidget()
        self._assemble()

        self.swarms.activated.connect(self._choose_listed)
        self.controls.ordered.connect(self.timeline.follow)
        self.views.map.acted.connect(self._act)
        self.views.picked.connect(self.select)
        self.views.recalled.connect(self.timeline.go_to)
        self.timeline.moved.connect(self._show)
        self.timer = QTimer(self)
        self.timer.timeout.connect(self.poll)
        self.timer.start(POLL_PERIOD)
        self.choose(only)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(1360, 840)

    def make_room(self) -> None:
        """Enlarge the window that holds the inspector, as far as the screen allows."""
        window = self.window()
        wanted = self.sizeHint().boundedTo(window.screen().availableSize() * 0.95)
        window.resize(window.size().expandedTo(wanted))

    def poll(self) -> None:
        if self.views.is_behind:
            self.views.catch_up()
        else:
            self.read()
            self._show()

    def read(self) -> None:
        """Add the feed's next frames to the history, without showing them."""
        if time.monotonic() >= self._next_search:
            self._next_search = time.monotonic() + SEARCH_PERIOD
            self.search()
        for frame in self.feed.poll() if self.swarm else ():
            self.history.add(frame)

    def search(self) -> None:
        """Look for swarms, and switch to another if the chosen one has gone or never came."""
        before, running = self._running, self.feed.swarms()
        self._running, others = running, []
        if not self.history.latest:
            overdue = not self.swarm or time.monotonic() - self._opened > SWARM_WAIT
            others = running if overdue else []
        elif not is_real(self.swarm) and self.timeline.time is None:
            # Hardware that has vanished may only have lost its network, and keeps the buttons.
            others = [swarm for swarm in running if swarm not in before]
        if others and self.swarm not in running and not self._only:
            self.choose(others[0])
        listed = sorted({*running, self.swarm} if self.history.latest else running)
        if listed != [self.swarms.itemData(i) for i in range(self.swarms.count())]:
            self.swarms.clear()
            for swarm in listed:
                self.swarms.addItem(words.swarm_name(swarm), swarm)
        if not self.swarms.view().isVisible():
            self.swarms.setCurrentIndex(self.swarms.findData(self.swarm))

    def choose(self, swarm: str) -> None:
        if swarm != self.swarm:
            self.feed.choose(swarm)
            self.swarm, self.history, self._picked = swarm, History(self.feed.room), 0
            self._next_search = 0.0
            self.timeline.follow()

    def select(self, robot: int) -> None:
        self._picked = robot
        self._show()

    def save_as(self, path: Path, kind: str) -> None:
        """``kind`` is ``window``, for a PNG of everything, or one of the hierarchy's formats."""
        if kind == "window":
            export.save_window(self, path)
        elif self._pages.currentWidget() is self.waiting:
            raise SwarmError(
                f"no robot was heard, so there is no hierarchy ({self.feed.listening})"
            )
        else:
            views = self.views
            export.save_hierarchy(views.tree, views.roles.outline, views.legends[0], path, kind)

    def shut_down(self) -> None:
        self.timer.stop()
        self.controls.attach(None)
        self.feed.close()

    def save(self, put: Callable[[str, Any], object]) -> None:
        if self.feed.live:
            put("swarm", self.swarm)
        put("folder", self._folder)
        for name, choice in self._choices().items():
            put(name, choice.currentIndex())
        for splitter in self.views.splitters:
            put(splitter.objectName(), splitter.saveState())
        put("order", self.views.details.rules.order)

    def restore(self, get: Callable[[str], Any]) -> None:
        """Whatever is missing or makes no sense is left as it is. Numbers may come back as text."""
        if self.feed.live and not self._only and is_root(swarm := str(get("swarm"))):
            self.choose(swarm)
        self._folder = str(get("folder") or "")
        for name, choice in self._choices().items():
            if (index := str(get(name))) in map(str, range(choice.count())):
                choice.setCurrentIndex(int(index))
        for splitter in self.views.splitters:
            if isinstance(state := get(splitter.objectName()), QByteArray):
                splitter.restoreState(state)
        self.views.details.rules.order = str(get("order"))

    def _choices(self) -> dict[str, Any]:
        views = self.views
        return {
            "detail": views.detail,
            "topic": views.topic,
            "tab": views.details.tabs,
            "speed": self.timeline.speed,
        }

    def _assemble(self) -> None:
        menu = QMenu(self.export)
        for kind in export.FORMATS:
            menu.addAction(f"Hierarchy as {kind.upper()}…", partial(self._ask_where, kind))
        menu.addAction("Whole window as PNG…", partial(self._ask_where, "window"))
        self.export.setMenu(menu)
        bar = QHBoxLayout()
        bar.addWidget(self.swarms)
        bar.addWidget(self.summary, 1)
        bar.addWidget(self.controls)
        bar.addSpacing(12)
        bar.addWidget(self.export)
        self.waiting = Waiting(self.feed)
        self._pages.addWidget(self.waiting)
        self._pages.addWidget(self.views)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 6, 6)
        column.addLayout(bar)
        column.addWidget(self.notice)
        column.addWidget(self._pages, 1)
        column.addWidget(self.timeline)
        self.controls.setVisible(self.feed.live)

    def _act(self, action: MapAction) -> None:
        if remote := self.feed.remote:
            remote.write(action.key, action.value)
            self.timeline.follow()

    def _choose_listed(self, index: int) -> None:
        self.choose(self.swarms.itemData(index))

    def _show(self) -> None:
        frame, shown = self.timeline.frame_of(self.history), self.views.scene
        frame = frame if frame and frame.robots else None
        self.notice.setText(plain(f"{self.feed.notice} {self._failure}".strip()))
        self.notice.setVisible(bool(self.notice.text()))
        self.swarms.setVisible(self.swarms.count() > 0)
        self._pages.setCurrentWidget(self.views if frame else self.waiting)
        self.controls.attach(self.feed.remote)
        self.export.setEnabled(frame is not None)
        self.timeline.setVisible(self.history.latest is not None)
        self.summary.setText(words.summary(frame) if frame else "")
        if frame:
            selected = self._selection(frame)
            if not (shown and shown.frame is frame and shown.selected == selected):
                self.views.display(Scene(self.history, frame, selected))
            self._ask_for_listings(frame, selected)

    def _selection(self, frame: Frame) -> int:
        if self._picked in frame.robots:
            return self._picked
        return [*frame.children[0], *frame.robots][0]

    def _ask_for_listings(self, frame: Frame, robot: int) -> None:
        """Only for what is on show, and so never from a hidden or minimised window."""
        seen = self.isVisible() and not self.window().isMinimized()
        if not (seen and frame is self.history.latest and robot in frame.parents):
            return
        rules, copy, status = frame.rules_of(robot), frame.table_of(robot), frame.robots[robot]
        self._ask(RuleRequest(robot), max(REFRESH, len(rules.rules) / RULE_RATE) if rules else 0)
        is_known = not status.table_size or (copy and copy.digest == status.table_digest)
        details = self.views.details
        if (details.table.isVisible() or details.jobs.isVisible()) and not is_known:
            self._ask(TableRequest(robot), len(copy.rows) / ENTRY_RATE if copy else 0)

    def _ask(self, request: Request, period: float) -> None:
        """Repeat a request after that many seconds. One for a robot just picked goes at once."""
        last, then = self._asked.get(type(request), (None, -math.inf))
        wait = max(ASK_AGAIN, period) if request == last else ASK_AGAIN
        if time.monotonic() - then > wait or (request != last and request.robot == self._picked):
            self._asked[type(request)] = request, time.monotonic()
            self.feed.ask(request)

    def _ask_where(self, kind: str) -> None:
        suffix = "png" if kind == "window" else kind
        dialog = QFileDialog(self, "Export", self._folder, f"{suffix.upper()} (*.{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(f"{name_in(self.swarm)}.{suffix}")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(partial(self._export, kind))
        dialog.open()

    def _export(self, kind: str, name: str) -> None:
        self._folder, self._failure = str(Path(name).parent), ""
        try:
            self.save_as(Path(name), kind)
        except SwarmError as error:
            self._failure = str(error)
        self._show()
