"""A table of plain text that keeps its order and scroll position while its rows change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from qtpy.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from qtpy.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from swarm_spi.inspector.qt.scene import tooltip
from swarm_spi.inspector.qt.theme import Theme, body_font, faded

MOST_HEIGHTS = 1000
_TOP = QModelIndex()
_DATA, _ALIGN = Qt.ItemDataRole, Qt.AlignmentFlag


@dataclass(frozen=True)
class Column:
    title: str
    #: Its widest entry, to size it by; None takes the space that is left.
    widest: str | None = None
    numeric: bool = False
    muted: bool = False

    @property
    def alignment(self) -> Any:
        return (_ALIGN.AlignRight if self.numeric else _ALIGN.AlignLeft) | _ALIGN.AlignVCenter


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    #: What each column sorts by.
    keys: tuple[Any, ...] = ()
    #: What a click on it means.
    target: object = None
    marked: bool = False


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table", columns: Sequence[Column]) -> None:
        super().__init__(table)
        self.columns = columns
        self.rows: list[Row] = []
        self.theme = Theme(table.palette())
        self._order: tuple[int, bool] | None = None

    def fill(self, rows: list[Row]) -> bool:
        """Whether anything changed."""
        if self._order:
            column, descending = self._order
            rows = sorted(rows, key=lambda row: row.keys[column], reverse=descending)
        had, has = len(self.rows), len(rows)
        if rows == self.rows:
            return False
        if has > had:
            self.beginInsertRows(_TOP, had, has - 1)
        elif has < had:
            self.beginRemoveRows(_TOP, has, had - 1)
        self.rows = rows
        if has > had:
            self.endInsertRows()
        elif has < had:
            self.endRemoveRows()
        return True

    def sort(self, column: int, order: Qt.SortOrder) -> None:
        self._order = column, order == Qt.SortOrder.DescendingOrder
        self.parent().fill(self.rows)

    def rowCount(self, parent: QModelIndex = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: QModelIndex = _TOP) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == _DATA.DisplayRole:
            return self.columns[section].title
        if orientation == Qt.Orientation.Horizontal and role == _DATA.TextAlignmentRole:
            column = self.columns[section]  # the sort indicator takes the right edge
            return _ALIGN.AlignCenter if column.numeric else column.alignment
        return None

    def data(self, index: QModelIndex, role: int = _DATA.DisplayRole) -> Any:
        row, column = self.rows[index.row()], self.columns[index.column()]
        if role == _DATA.DisplayRole:
            return row.cells[index.column()]
        if role == _DATA.ToolTipRole and not self.parent().wordWrap():
            return tooltip(row.cells[index.column()])
        if role == _DATA.TextAlignmentRole:
            return column.alignment
        if role == _DATA.ForegroundRole and column.muted:
            return self.theme.muted
        if role == _DATA.BackgroundRole and row.marked:
            return faded(self.theme.accent, 0.18)
        return None


class Table(QTableView):
    chosen = Signal(object)
    opened = Signal(object)

    def __init__(
        self, columns: Sequence[Column], sorted_by: int | None = None, *, wraps: bool = True
    ) -> None:
        """Unless it ``wraps``, each row takes one line, and a tooltip has the whole of a cell."""
        super().__init__()
        self.setWordWrap(wraps)
        #: What to say while there are no rows.
        self._absence = ""
        #: The heights that have been measured, by a row's cells and the table's width.
        self._heights: dict[tuple[tuple[str, ...], int], int] = {}
        self._model = _Model(self, columns)
        self.setFont(body_font())
        self.setModel(self._model)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(1)
        header.setVisible(sorted_by is not None)
        for number, column in enumerate(columns):
            if column.widest is None:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
            else:
                title = self.fontMetrics().horizontalAdvance(column.title) + 18 * bool(column.title)
                entry = self.fontMetrics().horizontalAdvance(column.widest)
                header.resizeSection(number, max(title, entry) + 12)
        fixed = (header.sectionSize(i) for i, column in enumerate(columns) if column.widest)
        self.setMinimumSize(sum(fixed) + 18 * self.fontMetrics().averageCharWidth(), 60)
        if sorted_by is not None:
            header.setSortIndicator(sorted_by, Qt.SortOrder.AscendingOrder)
            self.setSortingEnabled(True)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.clicked.connect(self._clicked)
        self.doubleClicked.connect(self._double_clicked)

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    @property
    def order(self) -> str:
        """The title of the column that sorts the rows, after a minus if they descend."""
        header = self.horizontalHeader()
        sign = "-" if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else ""
        return f"{sign}{self._model.columns[header.sortIndicatorSection()].title}"

    @order.setter
    def order(self, order: str) -> None:
        descending = order.startswith("-")
        way = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        for number, column in enumerate(self._model.columns):
            if column.title == order.removeprefix("-"):
                self.sortByColumn(number, way)

    def fill(self, rows: list[Row], absence: str | None = None) -> None:
        changed = self._model.fill(rows) or absence != self._absence
        self._absence = self._absence if absence is None else absence
        if changed:
            self._fit_rows()
            self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_rows()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._model.theme = Theme(self.palette())
        self._fit_rows()  # A scroll bar that has just appeared has narrowed the columns.
        super().paintEvent(event)
        if not self.rows:
            say_absence(self, self._absence)

    def _fit_rows(self) -> None:
        """Only the rows on show are measured: wrapping them all would take most of an update."""
        if len(self._heights) > MOST_HEIGHTS:
            self._heights.clear()
        row = max(0, self.rowAt(0)) if self.isVisible() else len(self.rows)
        while row < len(self.rows) and self.rowViewportPosition(row) < self.viewport().height():
            key = self.rows[row].cells, self.horizontalHeader().length()
            if key not in self._heights:
                self._heights[key] = self.sizeHintForRow(row) + 4
            self.setRowHeight(row, self._heights[key])
            row += 1

    def _clicked(self, index: QModelIndex) -> None:
        self.chosen.emit(self.rows[index.row()].target)

    def _double_clicked(self, index: QModelIndex) -> None:
        self.opened.emit(self.rows[index.row()].target)


def say_absence(view: QAbstractItemView, text: str) -> None:
    """Write across an empty view why it is empty."""
    with QPainter(view.viewport()) as painter:
        painter.setPen(Theme(view.palette()).muted)
        flags = _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(view.viewport().rect().adjusted(10, 0, -10, 0), flags, text)
