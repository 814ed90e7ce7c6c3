"""Real mouse clicks on the inspector's parts."""

from qtpy.QtCore import QPoint, Qt
from qtpy.QtTest import QTest

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def click(widget, point=None):
    QTest.mouseClick(widget, LEFT, PLAIN, point or widget.rect().center())


def click_card(inspector, robot):
    tree = inspector.views.tree
    click(tree, tree.card(robot).center().toPoint())


def click_on_map(inspector, robot):
    click(inspector.views.map, QPoint(*map(round, inspector.views.map.place(robot))))


def click_row(table, row, *, twice=False):
    point = table.visualRect(table.model().index(row, 0)).center()
    click(table.viewport(), point)
    if twice:
        QTest.mouseDClick(table.viewport(), LEFT, PLAIN, point)


def click_heading(table, column):
    header = table.horizontalHeader()
    middle = header.sectionViewportPosition(column) + header.sectionSize(column) // 2
    click(header.viewport(), QPoint(middle, header.height() // 2))


def column(table, number):
    return [row.cells[number] for row in table.rows]
