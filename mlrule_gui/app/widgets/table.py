"""Tables that stay quick with millions of rows: they sort and filter by index arrays, and measure only what shows."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.app.worker import Worker
from mlrule_gui.export.escaping import csv_text

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_SORT_AT_ONCE = 5_000
_MAX_COPIED = 5_000
_ALIGN = {
    False: Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter,
    True: Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
}


class Field(NamedTuple):
    """A table's column. Its functions take a row of the source, whatever the order on screen."""

    title: str
    text: Callable[[int], str]
    keys: Callable[[], np.ndarray] | None = None  # a sort key per source row; it may be called in a worker
    tip: str = ""
    numeric: bool = False
    paint: Callable[[QPainter, QRectF, int], object] | None = None  # shown in place of the text
    color: Callable[[int], str | None] | None = None  # a theme token for the text
    width: int = 0  # 0 fits the first and last rows
    priority: int | None = None  # in a table that hides columns for lack of room, the lowest goes first; None stays


class Fields(Sequence[Field]):
    """Very many fields, each made when it is first shown."""

    def __init__(self, count: int, make: Callable[[int], Field]) -> None:
        self._positions, self._make = range(count), cache(make)

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, position: Any) -> Any:
        return self._make(self._positions[position])


class ArrayModel(QAbstractTableModel):
    """`rows` holds the source row of each line on screen. `fields` may be any sequence, also a lazy one."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.fields: Sequence[Field] = ()
        self.rows = self._unsorted = np.empty(0, dtype=np.intp)
        self.sorting: tuple[int, Qt.SortOrder] = (-1, Qt.SortOrder.AscendingOrder)
        self._sorter = Worker(self)

    def show(self, fields: Sequence[Field], rows: np.ndarray | int) -> None:
        """Show the given source rows, or that many. The sorting stays if its column does."""
        position, order = self.sorting
        stays = 0 <= position < len(fields) and fields[position].title == self.fields[position].title
        self._unsorted = np.arange(rows) if isinstance(rows, int) else rows
        self.sorting = (position if stays else -1, order)
        self._arrange(self._unsorted, fields)
        self._sorter.cancel()
        if stays:
            self.sort(position, order)

    def filter(self, rows: np.ndarray) -> None:
        self.show(self.fields, rows)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        rows, keys = self._unsorted, self.fields[column].keys if 0 <= column < len(self.fields) else None
        self.sorting = (column if keys else -1, order)
        self._sorter.cancel()
        if keys is None:
            self._arrange(rows)
        elif len(rows) <= _SORT_AT_ONCE:
            self._arrange(_sorted(rows, keys(), order))
        else:
            self._sorter.compute(lambda _: _sorted(rows, keys(), order), self._arrange)

    def _arrange(self, rows: np.ndarray, fields: Sequence[Field] | None = None) -> None:
        self.beginResetModel()
        self.rows, self.fields = rows, self.fields if fields is None else fields
        self.endResetModel()

    def line_of(self, row: int) -> int | None:
        """Where a source row is on screen."""
        lines = np.flatnonzero(self.rows == row)
        return int(lines[0]) if len(lines) else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        field, row = self.fields[index.column()], int(self.rows[index.row()])
        if role == Role.TextAlignmentRole:
            return _ALIGN[field.numeric]
        if role == Role.ForegroundRole:
            return theme.color(token) if field.color and (token := field.color(row)) else None
        if role == Role.DisplayRole:
            return None if field.paint else field.text(row)[:300].replace("\n", " ")
        return tooltip(field.text(row)[:2000]) if role == Role.ToolTipRole else field.text(row)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.fields):
            return None
        if role == Role.DisplayRole:
            return self.fields[section].title
        if role == Role.ToolTipRole:
            return tooltip(self.fields[section].tip or self.fields[section].title)
        return _ALIGN[self.fields[section].numeric] if role == Role.TextAlignmentRole else None


_ROLES = {
    int(role)
    for role in (
        Role.DisplayRole,
        Role.TextAlignmentRole,
        Role.ForegroundRole,
        Role.ToolTipRole,
        Role.AccessibleTextRole,
    )
}


def _sorted(rows: np.ndarray, keys: np.ndarray, order: Qt.SortOrder) -> np.ndarray:
    """Ties keep their order, and missing numbers come last, either way."""
    keys = keys[rows]
    if order == Qt.SortOrder.AscendingOrder:
        return rows[np.argsort(keys, kind="stable")]
    if keys.dtype.kind == "f":
        return rows[np.argsort(-keys, kind="stable")]
    return rows[::-1][np.argsort(keys[::-1], kind="stable")][::-1]


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        if isinstance(model, ArrayModel) and (paint := model.fields[index.column()].paint):
            painter.save()
            painter.setFont(theme.font(0.92))
            paint(painter, QRectF(option.rect).adjusted(8, 0, -8, 0), int(model.rows[index.row()]))
            painter.restore()


class TableView(QTableView):
    """A view with its own `ArrayModel`, `source`. The selected row is kept through sorting and filtering."""

    picked = Signal(int)  # the user moved to this source row
    opened = Signal(int)  # by a double click or Enter

    def __init__(self, stretch: int | None = None, *, name: str = "") -> None:
        """`stretch` is the column that takes the spare width; by default, the last. `name` is for screen readers."""
        super().__init__()
        self.setAccessibleName(name)
        self.selected: int | None = None
        self._stretch, self._quiet = stretch, False
        self._titles: tuple[object, ...] = ()
        self.source = ArrayModel(self)
        self.setModel(self.source)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that shares the selection asks about each selected row whenever it paints.
            header.setSelectionModel(QItemSelectionModel(self.source, header))
        self.setItemDelegate(_Delegate(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 13)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setDefaultSectionSize(110)
        header.setStretchLastSection(stretch is None)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.source.modelReset.connect(self._restore)
        self.activated.connect(lambda index: self.opened.emit(int(self.source.rows[index.row()])))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt moves to the first row if there is no current one. That counts as a pick only if the user tabbed here."""
        self._quiet = event.reason() not in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        had_row = self.currentIndex().isValid()
        super().focusInEvent(event)
        if self._quiet and not had_row:
            self.selectionModel().clearCurrentIndex()
        self._quiet = False

    def select(self, row: int | None) -> None:
        """Select a source row and scroll to it, without emitting `picked`."""
        self.selected, self._quiet = row, True
        line = None if row is None else self.source.line_of(row)
        if line is None:
            self.selectionModel().clear()
        elif line != self.currentIndex().row():
            self.setCurrentIndex(self.source.index(line, max(self.columnAt(1), 0)))
        self._quiet = False

    def select_rows(self, rows: np.ndarray) -> None:
        """Select several source rows."""
        selection, last = QItemSelection(), self.source.columnCount() - 1
        edges = np.flatnonzero(np.diff(np.isin(self.source.rows, rows), prepend=False, append=False)).tolist()
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            selection.select(self.source.index(start, 0), self.source.index(end - 1, last))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._quiet and (row := int(self.source.rows[current.row()])) != self.selected:
            self.selected = row
            self.picked.emit(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self.selected_text())
        else:
            super().keyPressEvent(event)

    def selected_text(self) -> str:
        """The first selected lines, as cells for a spreadsheet."""
        fields = list(self.source.fields)
        rows = self.selected_rows()[: max(1, _MAX_COPIED // max(len(fields), 1))].tolist()
        lines = [[field.title for field in fields], *([field.text(row) for field in fields] for row in rows)]
        return csv_text(lines, delimiter="\t", lineterminator="\n")

    def selected_rows(self) -> np.ndarray:
        """The source rows of all selected lines, in their order on screen."""
        selection, marked = self.selectionModel().selection(), np.zeros(len(self.source.rows), dtype=bool)
        for span in map(selection.at, range(selection.count())):
            marked[span.top() : span.bottom() + 1] = True
        return self.source.rows[marked]

    def _restore(self) -> None:
        header, fields = self.horizontalHeader(), self.source.fields
        header.blockSignals(True)
        header.setSortIndicator(*self.source.sorting)
        header.blockSignals(False)
        first = [fields[position] for position in range(min(len(fields), 40))]
        titles = (len(self.source.rows) > 0, *(field.title for field in first))
        if titles != self._titles:
            self._titles = titles
            if len(fields) > len(first):
                header.setStretchLastSection(False)  # with it, each resize would walk all sections
            for position, field in enumerate(first):
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Interactive)
                header.resizeSection(position, field.width or self._fitting_width(field))
            if self._stretch is not None and self._stretch < len(fields):
                header.setSectionResizeMode(self._stretch, QHeaderView.ResizeMode.Stretch)
        self.select(self.selected)

    def _fitting_width(self, field: Field) -> int:
        rows, measure = self.source.rows, self.fontMetrics().horizontalAdvance
        cells = [measure(field.text(int(row))[:60]) + 28 for row in (*rows[:12], *rows[-4:])]
        return min(max([measure(field.title) + 42, *cells]), 260)  # a title needs room for the sort arrow
