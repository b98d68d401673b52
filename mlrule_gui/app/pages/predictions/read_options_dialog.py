"""Lets the user correct how a file of new rows is read. Its columns' types and roles are the model's."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, button, column, row
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.import_options import ImportOptions, in_dialog_words
from mlrule_gui.app.widgets.panels import Banner, Card
from mlrule_gui.app.widgets.table import Field, Fields, TableView
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.formats import format_of
from mlrule_gui.data.read_options import FILE_CHOICES, ReadOptions
from mlrule_gui.engine.learning import Control

if TYPE_CHECKING:
    from mlrule_gui.data.preview import Preview


class ReadOptionsDialog(Dialog):
    def __init__(
        self, parent: QWidget, document: Document, path: Path, given: ReadOptions, read: Callable[[ReadOptions], object]
    ) -> None:
        super().__init__(parent, f"Predict {path.name}", 1140, 520)
        self._path, self._worker = path, Worker(self, document.fail)
        self.options, self.rows, self._problem = ImportOptions(format_of(path)), TableView(name="First rows"), Banner()
        self.options.chosen.connect(lambda name, value: self._choose(replace(self._given, **{name: value})))
        self.predict_button = button("Predict", self.accept, look="primary")
        self.predict_button.setDefault(True)
        self._worker.busy_changed.connect(self.predict_button.setDisabled)
        self.accepted.connect(lambda: read(self._shown))
        hint = "Change the choices until the table shows the file's columns under their names."
        head = column(ElidedLabel(path.name, "title"), Label(hint, "muted", wrap=True), spacing=2)
        table, foot = Card("", self.rows, padding=10), row(None, button("Cancel", self.reject), self.predict_button)
        self.setLayout(column(head, self.options, table, self._problem, foot, spacing=12, margins=20, grow=table))
        self._choose(given)

    def complain(self, problem: str) -> None:
        self._problem.say(in_dialog_words(problem), "error")

    def _choose(self, given: ReadOptions) -> None:
        self._given = self._shown = given
        path = self._path
        self.complain("")

        def look(_: Control) -> Preview:
            from mlrule_gui.data.preview import preview

            return preview(path, given)

        self._worker.compute(look, self._show)

    def _show(self, shown: Preview) -> None:
        """The layout in view is the one that is used. The spelling of numbers and dates is left to the whole file."""
        columns, rows = shown.columns, shown.rows
        self._shown = replace(self._given, **{name: getattr(shown.read_options, name) for name in FILE_CHOICES})
        self.options.show_choices(self._given, self._shown, shown)
        self.rows.source.show(Fields(len(columns), lambda j: Field(columns[j].name, lambda i: rows[i][j])), len(rows))
        if shown.problem and not rows:
            self.complain(shown.problem)
