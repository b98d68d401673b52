"""A table of some rows, which leads on to the Predictions page."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.state.rows import Example
from mlrule_gui.app.widgets.basics import button
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.row_sets import weight_fields
from mlrule_gui.app.widgets.table import Field, TableView


def chips_field(title: str, labels: Sequence[str], flags: Callable[[int], np.ndarray], width: int = 150) -> Field:
    """The labels that a row's 0/1 vector holds."""

    def chips(row: int) -> list[Chip]:
        return [Chip(labels[q], q) for q in flags(row).nonzero()[0].tolist()]

    def text(row: int) -> str:
        return ", ".join(chip.name for chip in chips(row)) or "no label"

    def paint(painter: QPainter, area: QRectF, row: int) -> None:
        paint_chips(painter, area, chips(row), otherwise=text(row))

    return Field(title, text, paint=paint, width=width)


class RowTable(TableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: RowFilter | None = None
        self.link = button("Open in Predictions", self._open_all, icon="arrow-right", look="link")
        self.setAccessibleName("Rows")
        self.picked.connect(lambda row: document.select_example(self._example(row)))
        self.opened.connect(lambda row: document.go("predictions", self._example(row)))

    def show_rows(self, shown: RowFilter, fields: Sequence[Field], leading: Sequence[Field] = ()) -> None:
        """The row's name stands between the `leading` fields and the others."""
        if self._shown and self._shown.rows is not shown.rows:
            self.select(None)
        self._shown = shown
        first = [Field("Row", shown.rows.name, lambda: shown.rows.index), *weight_fields(shown.rows)]
        self.source.show([*leading, *first, *fields], shown.picks)
        self.link.setEnabled(len(shown.picks) > 0)

    def _example(self, row: int) -> Example:
        assert self._shown
        return Example(self._shown.rows, row)

    def _open_all(self) -> None:
        if self._shown:
            self._document.go("predictions", self._shown)
