import json
import math
import random
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from qtpy.QtCore import QEvent, QPoint, QRect, QRectF, QSettings, Qt
from qtpy.QtGui import QColor, QHelpEvent, QImage, QPainter, QTextDocument
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QApplication, QFileDialog, QLabel, QToolTip
from support.clicks import click, click_card, click_heading, click_on_map, click_row, column
from support.inspector import MARKUP, ROOT, Given, arena, bushy, frame, holding

from swarm_spi.comms.table.view import TableView
from swarm_spi.core.listings import RuleRequest, RuleTable, TableCopy, TableRequest
from swarm_spi.core.status import Items, ReportedValue, Snapshot, Status
from swarm_spi.geometry import Pose
from swarm_spi.inspector.frame import Frame
from swarm_spi.inspector.qt import theme
from swarm_spi.inspector.qt.drawing import Painter
from swarm_spi.inspector.qt.inspector import Inspector
from swarm_spi.learning.learner import Rule
from swarm_spi.roles.status import HeldRole

pytestmark = pytest.mark.qt

TREE = {1: 0, 2: 1, 3: 1, 4: 2}
RULES = [
    Rule((), ("food ahead",), ("forward",), "reward", 0.98, 412),
    Rule(("food left",), (), ("turn left",), "food ahead", 1.0, 9),
    Rule((), (), ("forward",), "food ahead", 0.11, 1500),
]


@pytest.fixture
def opened(qapp):
    alive = []  # or the garbage collector may take one in the middle of painting

    def open_on(*frames):
        inspector = Inspector(Given(*frames))
        alive.append(inspector)
        inspector.timer.stop()
        inspector.resize(inspector.sizeHint())
        inspector.show()
        feed(inspector)
        return inspector

    yield open_on
    for inspector in alive:
        inspector.close()
        inspector.deleteLater()


def feed(inspector, *frames):
    inspector.feed.waiting += frames
    inspector.poll()
    QApplication.processEvents()


def texts(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def test_with_no_swarm_it_says_how_to_start_one(opened):
    inspector = opened()
    assert "swarm-spi run foraging --ros" in texts(inspector)
    assert not inspector.export.isEnabled()
    feed(inspector, frame(TREE))
    assert inspector.views.isVisible() and not inspector.waiting.isVisible()


def test_a_new_swarm_takes_the_place_of_a_simulation_that_ended_but_never_of_hardware(opened):
    inspector = opened(frame(TREE))
    for running, shown in [
        ([ROOT, "/swarm/sim/b"], ROOT),
        (["/swarm/sim/b"], ROOT),
        (["/swarm/real/c", "/swarm/sim/b"], "/swarm/real/c"),
        (["/swarm/sim/d"], "/swarm/real/c"),
    ]:
        inspector.feed.swarms = running.copy
        inspector.search()
        feed(inspector, frame(TREE))
        assert inspector.swarm == shown


def test_a_click_in_any_view_selects_in_all(opened):
    inspector = opened(*(frame(TREE, time, stopped={3: "bumped"}) for time in (0, 2)))
    views = inspector.views
    assert views.scene.selected == 1
    click_card(inspector, 4)
    assert {"Robot r4", "follows r1 through r2"} <= set(texts(views.facts))
    click_on_map(inspector, 2)
    assert column(views.details.neighbours, 0) == ["r1", "r4"]
    click(views.details.tabs, views.details.tabs.tabRect(1).center())
    click_row(views.details.neighbours, 1)
    assert views.scene.selected == 4
    click_row(views.log, column(views.log, 1).index("stopped"))
    assert {"Robot r3", "bumped"} <= set(texts(views.facts))
    views.topic.setCurrentText("Groups")
    assert column(views.log, 2) == ["r1 leads 4 robots"]
    QTest.keyClick(views.tree, Qt.Key.Key_Up)
    assert inspector.feed.asked == list(map(RuleRequest, [1, 4, 2, 4, 3, 1]))


def test_robots_in_one_place_are_picked_in_turn_whatever_their_ids(opened):
    largest = 2**32 - 1
    inspector = opened(frame({1: 0, largest: 1}, pose=dict.fromkeys([1, largest], Pose(2, 2))))
    for expected in largest, 1, largest:
        click_on_map(inspector, 1)
        assert inspector.views.scene.selected == expected


@pytest.mark.parametrize(
    "fields",
    [{"subgoal": "food ahead"}, {"subgoal": "any words", "subgoal_name": "food ahead"}],
)
def test_the_goal_that_a_robot_pursues_is_marked(opened, fields):
    changes = {name: {1: text} for name, text in fields.items()}
    inspector = opened(frame(TREE, 0, listings=[RuleTable.of(1, RULES)], **changes))
    top = inspector.views.goals.topLevelItem(0)
    marks = [item.data(0, Qt.ItemDataRole.BackgroundRole) for item in (top, top.child(0))]
    assert [mark is not None for mark in marks] == [False, True]


def test_rules_sort_by_number_stay_sorted_and_narrow_to_a_goal(opened):
    def with_rules(time, rules):
        return frame(TREE, time, listings=[RuleTable.of(1, rules)], last_rule={1: str(RULES[1])})

    inspector = opened(with_rules(0, RULES))
    table, goals = inspector.views.details.rules, inspector.views.goals
    assert [row.marked for row in table.rows] == [False, True, False]
    click_heading(table, 3)
    assert column(table, 3) == ["9", "412", "1,500"]
    feed(inspector, with_rules(1, [*RULES, Rule((), (), ("wait",), "reward", 0.0, 10)]))
    assert column(table, 3) == ["9", "10", "412", "1,500"]
    subgoal = goals.visualItemRect(goals.topLevelItem(0).child(0)).center()
    click(goals.viewport(), subgoal)
    assert column(table, 1) == ["food left, turn left → food ahead", "forward → food ahead"]
    click(goals.viewport(), subgoal)
    assert len(table.rows) == 4


def test_rules_are_not_asked_for_at_each_frame_nor_while_out_of_sight(opened):
    inspector = opened(frame(TREE, listings=[RuleTable.of(1, RULES)]))
    feed(inspector, frame(TREE, 0.25, listings=[RuleTable.of(1, RULES)]))
    inspector.hide()
    inspector.select(2)
    assert inspector.feed.asked == [RuleRequest(1)]


def test_the_slider_and_the_log_go_back_in_time_and_live_returns(opened, qtbot):
    frames = [frame(TREE, t, silent={4: t - 50} if t >= 50 else {}) for t in range(100)]
    inspector = opened(*frames)
    views, timeline = inspector.views, inspector.timeline
    click_row(views.log, 0, twice=True)
    assert (views.scene.frame.time, views.scene.selected) == (50, 4)
    click(timeline.slider, QPoint(20, timeline.slider.height() // 2))
    assert views.scene.frame.time < 50 and "silent" not in column(views.log, 1)
    feed(inspector, frame(TREE, 100))
    assert views.scene.frame.time < 50
    click(timeline.latest)
    assert views.scene.frame.time == 100
    timeline.speed.setCurrentText("100×")
    click(timeline.play)
    assert views.scene.frame.time < 50
    inspector.timer.start()
    qtbot.waitUntil(
        lambda: views.scene.frame.time == 100 and not timeline.play.isChecked(), timeout=30_000
    )


@pytest.mark.parametrize("count", [1, 3, 10, 100])
def test_every_card_is_in_sight_and_none_overlap(opened, count):
    inspector = opened(
        frame(bushy(count), name={1: "a_robot_with_a_long_name"} if count < 9 else {})
    )
    tree = inspector.views.tree
    cards = [tree.card(robot) for robot in bushy(count)]
    assert all(QRectF(tree.visibleRegion().boundingRect()).contains(card) for card in cards)
    assert not any(one.intersects(other) for one, other in combinations(cards, 2))
    assert tree.detail.name == ("Names" if count == 100 else "Cards")


TEAM = {
    1: (HeldRole("chief", "reward", "", ("red", MARKUP, "blue"), "asked", ("red", MARKUP), 1),),
    3: (HeldRole("red", "red pressed", "chief", state="reached", hops=2),),
    4: (HeldRole(MARKUP, "green pressed", "chief", state="asked", hops=3),),
}


@pytest.mark.parametrize("count", [12, 30])
def test_a_chain_is_in_sight_with_its_roles_and_relays(opened, tmp_path, count):
    inspector = opened(holding(bushy(count, 1), TEAM, role={2: "relay"}, role_name={1: "chief"}))
    feed(inspector)
    tree, outline = inspector.views.tree, inspector.views.roles.outline
    for view, cards in (tree, map(tree.card, range(1, count + 1))), (outline, outline.cards()):
        cards, sight = list(cards), QRectF(view.visibleRegion().boundingRect())
        assert all(map(sight.contains, cards))
        assert not any(one.intersects(other) for one, other in combinations(cards, 2))
    assert tree.detail.name == "Compact" and "Relays: r2" in texts(inspector.views.roles)
    click(outline, outline.cards()[1].center().toPoint())
    assert inspector.views.scene.selected == 3
    inspector.save_as(tmp_path / "tree.svg", "svg")
    drawn = {text.text for text in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")}
    assert {"↑ reached", "↓ asked", "vacant", "3 hops", MARKUP, f"r{count}"} <= drawn


def test_roles_appear_when_a_swarm_has_some_and_their_changes_are_logged(opened):
    inspector = opened(frame(TREE))
    roles = inspector.views.roles
    assert not roles.isVisible()
    for time, subordinates in enumerate([(), ("red", "blue"), ("red",)], 1):
        feed(inspector, holding(TREE, {1: (HeldRole("chief", "reward", "", subordinates),)}, time))
        assert roles.isVisible()
        assert [row.name for row in roles.outline.rows] == ["chief", *subordinates]
    assert {"chief gains blue and red", "chief drops blue"} <= set(column(inspector.views.log, 2))


def test_every_view_of_a_large_swarm_has_the_frame_by_the_next_poll(opened):
    inspector = opened(shown := frame(bushy(150)))
    assert inspector.views.tree.scene.frame is shown
    feed(inspector)
    assert inspector.views.map.scene.frame is shown and "Robot r1" in texts(inspector.views.facts)


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_copies_of_a_figure_are_where_it_would_be_drawn(qapp, ratio):
    places = [(10 + 20 * n, 10) for n in range(8)]

    def picture(*batches):
        image = QImage(600, 150, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as qt:
            qt.translate(6, 4)
            qt.scale(1.2, 1.2)
            painter, box = Painter(qt, theme.Theme(qapp.palette())), QRectF(-5, -5, 10, 15)
            for batch in batches:
                painter.repeat(lambda on: on.box(box, QColor("red")), box, batch)
        return image

    assert picture(places) == picture(*([place] for place in places)) != picture()


def test_cards_that_are_patched_in_stay_in_sight(opened):
    rng, parents = random.Random(0), bushy(6)
    inspector = opened(frame(parents))
    for time in range(1, 150):
        mover = rng.randint(2, 6)
        parents[mover] = rng.randrange(1, mover)
        inspector.feed.waiting.append(frame(parents, time))
        inspector.poll()
        tree = inspector.views.tree
        whole = QRectF(tree.rect().united(QRect(QPoint(), tree.minimumSize())))
        assert all(whole.contains(tree.card(robot)) for robot in parents)


def test_the_cards_stay_put_when_one_robot_changes_parent(opened):
    inspector = opened(frame(TREE))
    before = [inspector.views.tree.card(robot) for robot in TREE]
    feed(inspector, frame(TREE | {4: 3}, 1.0, role={2: "scout"}))
    after = [inspector.views.tree.card(robot) for robot in TREE]
    assert after[:3] == before[:3] and after[3] != before[3]


def test_text_from_the_network_stays_text_in_the_window_and_the_svg(opened, tmp_path):
    hostile = {field: {1: MARKUP} for field in ("name", "stopped", "last_rule")}
    inspector = opened(frame(TREE, role={2: "bell\a\u202e"}, **hostile))
    labels = [label for label in inspector.findChildren(QLabel) if MARKUP in label.text()]
    assert len(labels) >= 3 and {label.textFormat() for label in labels} == {
        Qt.TextFormat.PlainText
    }
    tree = inspector.views.tree
    point = tree.card(1).center().toPoint()
    QApplication.sendEvent(tree, QHelpEvent(QEvent.Type.ToolTip, point, tree.mapToGlobal(point)))
    tip = QTextDocument()
    tip.setHtml(QToolTip.text())
    assert tip.toPlainText().startswith(f"{MARKUP}\nStopped: {MARKUP}")
    inspector.save_as(tmp_path / "tree.svg", "svg")
    drawn = {text.text for text in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")}
    assert {MARKUP, "bell\ufffd\ufffd", "r4"} <= drawn


@pytest.mark.parametrize(
    ("entry", "suffix", "start"),
    [(0, "png", b"\x89PNG"), (1, "svg", b"<?xml"), (2, "dot", b"digraph"), (3, "png", b"\x89PNG")],
)
def test_export_through_the_menu_and_the_dialog(opened, tmp_path, entry, suffix, start):
    inspector = opened(frame(TREE))
    inspector.restore({"folder": str(tmp_path)}.get)
    inspector.export.menu().actions()[entry].trigger()
    inspector.findChild(QFileDialog).accept()
    assert (tmp_path / f"given.{suffix}").read_bytes().startswith(start)


def test_a_failed_export_says_why(opened, tmp_path):
    inspector = opened(frame(TREE))
    (tmp_path / "file").touch()
    inspector.export.menu().actions()[0].trigger()
    inspector.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "file" / "tree.png"))
    assert "tree.png: cannot save" in inspector.notice.text() and inspector.notice.isVisible()


def test_settings_outlast_a_trip_through_a_file_and_nonsense_is_ignored(opened, tmp_path):
    first, second = opened(frame(TREE)), opened(frame(TREE))
    first.views.detail.setCurrentText("Compact")
    first.views.splitters[0].setSizes([700, 640])
    first.views.details.rules.order = "-Support"
    store = QSettings(str(tmp_path / "a.ini"), QSettings.Format.IniFormat)
    first.save(store.setValue)
    store.sync()
    copy = (tmp_path / "a.ini").rename(tmp_path / "b.ini")  # Qt caches a file's values by its name
    second.restore(QSettings(str(copy), QSettings.Format.IniFormat).value)
    second.restore(lambda _: "-7 /nonsense")
    assert second.views.tree.detail.name == "Compact"
    assert second.views.splitters[0].sizes() == first.views.splitters[0].sizes()
    assert second.views.details.rules.order == "-Support"


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF()
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(luminance(one) / luminance(other), luminance(other) / luminance(one))


@pytest.mark.parametrize("dark", [False, True])
def test_both_themes_are_followed_and_readable(opened, tmp_path, dark):
    inspector = opened(frame(TREE))
    inspector.setPalette(theme.palette(dark))
    inspector.save_as(tmp_path / "tree.png", "png")
    assert (QImage(str(tmp_path / "tree.png")).pixelColor(1, 1).lightness() < 128) == dark
    colours = theme.Theme(inspector.palette())
    for ink in colours.ink, colours.muted, colours.warning, colours.success:
        assert min(contrast(ink, colours.card), contrast(ink, colours.wash)) >= 4.5
    assert contrast(colours.on_leader, colours.leader) >= 4.5


ids, numbers = st.integers(0, 6), st.floats() | st.floats(-20, 20) | st.just(math.nan)
counts, cells = st.integers(0, 2**32 - 1) | st.integers(0, 300), st.integers(0, 2**16 - 1)


def several(each):
    return st.lists(each, max_size=4).map(tuple)


role_names = st.sampled_from(["", "a", "b", "c\n"])
held_roles = st.builds(
    HeldRole,
    **dict.fromkeys(["name", "goal", "superior"], role_names),
    **dict.fromkeys(["subordinates", "plan"], several(role_names)),
    state=st.sampled_from(["asked", "reached", "failed", "\a"]),
    step=counts,
)
statuses = st.builds(
    Status,
    ids,
    st.text(max_size=32),
    st.builds(Pose, numbers, numbers, numbers),
    **dict.fromkeys(["leader", "parent"], ids),
    **dict.fromkeys(["role", "subgoal", "stopped", "controller"], st.text(max_size=64)),
    reports=several(st.builds(ReportedValue, st.text(max_size=8), st.text('[]1e-."aN'))),
    **dict.fromkeys(["table_size", "table_digest"], counts),
    **dict.fromkeys(["forecast", "reward"], numbers),
    roles=several(held_roles),
    neighbours=several(ids),
    quality=several(numbers),
    step=counts,
)
arenas = st.builds(
    arena,
    counts,
    **dict.fromkeys(["radio_range", "cell"], numbers),
    **dict.fromkeys(["columns", "rows"], cells),
    **dict.fromkeys(["rewards", "episodes"], several(numbers)),
    items=several(st.builds(Items, st.text(max_size=32), several(cells), several(cells))),
    robots=several(ids),
)
snapshots = st.tuples(
    st.none() | arenas, several(statuses), st.dictionaries(ids, st.floats(0, 1e9))
)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(snapshots, min_size=1, max_size=3))
def test_whatever_the_messages_can_hold_is_drawn_without_an_error(opened, qtbot, heard):
    with qtbot.captureExceptions() as errors:
        inspector = opened()
        for time, parts in enumerate(heard):
            feed(inspector, Frame.of(Snapshot(time, *parts)))
            assert not inspector.grab().isNull()
        inspector.close()
    assert not errors


def voters(time, digests, listings=(), **changes):
    """Robots with a controller of the user's, 32 reports and a table of 1,000 entries."""
    reports = tuple(ReportedValue(f"{MARKUP}{n}", json.dumps(MARKUP)) for n in range(32))
    same = {"controller": "vote.py:Vote", "reports": reports, "table_size": 1000}
    fields = {name: dict.fromkeys(TREE, value) for name, value in same.items()}
    digests = dict(zip(TREE, digests, strict=True))
    return frame(TREE, time, listings=listings, table_digest=digests, **fields, **changes)


def test_a_swarm_with_no_learner_shows_its_controller_and_reports_and_no_rewards(opened):
    inspector = opened(voters(0, [7] * 4, stopped={1: "cut"}, failure={1: "vote.py:3: KeyError"}))
    views = inspector.views
    assert {"vote.py:Vote", "its controller has failed: vote.py:3: KeyError"} <= set(texts(views))
    assert column(views.reports.table, 1) == [MARKUP] * 32 and views.reports.isVisible()
    assert not any(view.isVisible() for view in (views.goals, views.chart, views.details.rules))
    assert not any("reward" in text.lower() for text in texts(inspector))


def test_the_table_is_asked_for_until_an_equal_copy_has_come_from_any_robot(opened):
    inspector = opened(voters(0, [7, 7, 7, 8]))
    view, asked = inspector.views.details.table, inspector.feed.asked
    assert TableRequest(1) in asked
    assert view.note.text() == "1,000 entries on 3 robots; r4 differs"
    (table := TableView()).update({n: f"<b>{n}" for n in range(1000)})
    copy = TableCopy.of(1, table, digest=7)
    feed(inspector, voters(1, [7, 7, 7, 8], [copy]))
    inspector.select(2)
    assert len(view.entries.rows) == 1000 and TableRequest(2) not in asked
    inspector.select(4)
    assert "an earlier copy, from r1" in view.note.text() and TableRequest(4) in asked
    feed(inspector, voters(2, [7] * 4, [copy]))
    QTest.keyClicks(view.search, "B>999")
    assert view.note.text() == "1,000 entries; all copies agree"
    assert [row.cells for row in view.entries.rows] == [("999", "'<b>999'")]
