"""All the views of one scene, side by side and linked by the selected robot."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QVBoxLayout, QWidget

from swarm_spi.core.status import EPISODE
from swarm_spi.inspector import words
from swarm_spi.inspector.events import Event, Kind
from swarm_spi.inspector.qt import chart, map_view, tree_view
from swarm_spi.inspector.qt.cards import DETAILS
from swarm_spi.inspector.qt.details import Details
from swarm_spi.inspector.qt.legend import Legend
from swarm_spi.inspector.qt.panes import Pane, split
from swarm_spi.inspector.qt.robot_view import Facts, Goals, Reports
from swarm_spi.inspector.qt.role_view import RolePane
from swarm_spi.inspector.qt.scene import Scene
from swarm_spi.inspector.qt.table import Column, Row, Table

#: The log lists this many events up to the time on show; the slider reaches earlier ones.
LISTED_EVENTS = 300
#: A larger swarm is drawn in two turns, so that the window answers the user in between.
MOST_AT_ONCE = 100
TOPICS = {
    "All": set(Kind),
    "Groups": {Kind.ELECTION, Kind.SPLIT, Kind.MERGE, Kind.SILENT},
    "Roles": {Kind.ROLE},
    "Robots": {Kind.SILENT, Kind.JOINED, Kind.STOPPED},
}
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Views(QWidget):
    #: A robot's id, which may be too large for Qt's int.
    picked = Signal(object)
    #: A time that the user wants to see.
    recalled = Signal(float)

    def __init__(self, live: bool) -> None:
        super().__init__()
        self.scene: Scene | None = None
        #: Whether some views have yet to be given the scene.
        self.is_behind = False
        self._scroller = tree_view.TreeView()
        self.tree, self.chart = self._scroller.canvas, chart.Chart()
        self.map = map_view.MapView(live)
        self.legends = [Legend(view.legend) for view in (tree_view, map_view, chart)]
        self.facts, self.goals, self.reports = Facts(), Goals(), Reports()
        self.details, self.roles = Details(live), RolePane()
        clock = Column("", "000:00", numeric=True, muted=True)
        self.log = Table([clock, Column("", "election", muted=True), Column("")])
        self.log.setToolTip("Click to select the robot; double-click to see that moment.")
        self.detail = QComboBox()
        self.detail.setAccessibleName("Detail")
        self.detail.addItems(["Fit", *(detail.name for detail in DETAILS)])
        self.detail.setToolTip("How much to show of each robot. Fit shows the most that fits.")
        self.topic = QComboBox()
        self.topic.setAccessibleName("Which events")
        self.topic.addItems(list(TOPICS))

        events = Pane("Events", self.log)
        events.heading.addWidget(self.topic)
        hierarchy = Pane("Radio tree", self._scroller, self.legends[0])
        hierarchy.heading.addWidget(self.detail)
        self._goals_pane = Pane("Goals", self.goals)
        self._reward_pane = Pane(f"Reward per {EPISODE} steps", self.chart, self.legends[2])
        parts = (self.facts, 27), (self._goals_pane, 22), (self.reports, 28), (self.details, 51)
        robot = split("selected", _ACROSS, *parts)
        floor = Pane("Map", self.map, self.legends[1])
        side = split("side", _DOWN, (floor, 47), (self._reward_pane, 23), (events, 30))
        trees = split("trees", _ACROSS, (self.roles, 36), (hierarchy, 64))
        main = split("main", _DOWN, (trees, 67), (robot, 33))
        whole = split("whole", _ACROSS, (main, 71), (side, 29))
        self.splitters = whole, main, robot, side, trees
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(whole)

        self.details.jobs.chosen.connect(lambda robot: robot and self.picked.emit(robot))
        for view in self.tree, self.roles.outline, self.map:
            view.picked.connect(self.picked)
        self.details.neighbours.chosen.connect(self.picked)
        self.log.chosen.connect(self._pick_event)
        self.log.opened.connect(self._recall_event)
        self.goals.narrowed.connect(self._show_rules)
        self.topic.currentIndexChanged.connect(self._show_events)
        self.detail.currentIndexChanged.connect(self._change_detail)

    def display(self, scene: Scene) -> None:
        """Of a large swarm it shows only the trees, and leaves the other views to ``catch_up``."""
        before, self.scene, self.is_behind = self.scene, scene, True
        self.roles.setVisible(scene.history.has_roles)
        for view in self.legends[0], self.roles, self.tree:
            view.display(scene)
        if before and before.selected != scene.selected:
            centre = self.tree.card(scene.selected).center().toPoint()
            self._scroller.ensureVisible(centre.x(), centre.y())
        if len(scene.frame.robots) <= MOST_AT_ONCE:
            self.catch_up()

    def catch_up(self) -> None:
        if not (self.is_behind and (scene := self.scene)):
            return
        self.is_behind = False
        for view in *self.legends[1:], self.map, self.chart:
            view.display(scene)
        self.facts.display(scene)
        self.reports.display(scene.frame.robots[scene.selected])
        self.reports.setVisible(scene.history.has_reports)
        self._goals_pane.setVisible(scene.has_rules)
        self._reward_pane.setVisible(scene.history.has_rewards)
        self._show_rules()
        self._show_events()

    def _show_events(self) -> None:
        if not self.scene:
            return
        kinds, now = TOPICS[self.topic.currentText()], self.scene.frame.time
        events = [e for e in self.scene.history.events if e.time <= now and e.kind in kinds]
        rows = [
            Row((words.clock(event.time), event.kind.value, event.text), target=event)
            for event in reversed(events[-LISTED_EVENTS:])
        ]
        self.log.fill(rows, "Nothing has happened yet.")

    def _show_rules(self) -> None:
        assert self.scene
        frame, robot = self.scene.frame, self.scene.frame.robots[self.scene.selected]
        self.goals.display(frame.rules_of(robot.id), robot.subgoal_name or robot.subgoal)
        self.details.display(self.scene, self.goals.goal)

    def _pick_event(self, event: Event) -> None:
        if event.robot:
            self.picked.emit(event.robot)

    def _recall_event(self, event: Event) -> None:
        self.recalled.emit(event.time)

    def _change_detail(self, index: int) -> None:
        self.tree.want((None, *DETAILS)[index])
