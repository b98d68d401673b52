"""Previews a run in each export format, and copies or saves it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from mlrule_gui.app.state.changes import Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets import files
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, Label, button, column, panel, row, tooltip
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.panels import Banner
from mlrule_gui.app.widgets.plot import matplotlib_lock
from mlrule_gui.app.widgets.row_sets import RowSetPicker
from mlrule_gui.app.window.export_preview import ExportPreview, excerpt
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.learning import Control
from mlrule_gui.export import atomic
from mlrule_gui.export.formats import DIALECT_TITLES, FORMATS, Options

if TYPE_CHECKING:
    from mlrule_gui.app.state.exporting import Exported


class _Choice(NamedTuple):
    title: str
    suffix: str
    summary: str


_REPRODUCTIONS = {
    "command": _Choice("Command to relearn", ".txt", "Learns this run again from a terminal, with no display."),
    "script": _Choice("Script to relearn", ".py", "Learns this run again from Python or a notebook."),
}
_CHOICES = FORMATS | _REPRODUCTIONS
_CLEAN_TIP = (
    "A shorter query, for a table that holds numbers as numbers, categories spelt as in the rules, "
    "and NULL for every gap."
)
_ICONS = {
    "text": "text",
    "markdown": "language-markdown-outline",
    "csv": "table",
    "latex": "sigma",
    "html": "file-chart-outline",
    "python": "language-python",
    "sql": "database-outline",
    "command": "console",
    "script": "script-text-outline",
}


def make(run: NamedRun, key: str, control: Control, options: Options | None = None, kind: str = "") -> Exported:
    """The text of a format, a command or a script. This runs in a worker."""
    from mlrule_gui.app.state import exporting

    if key in _REPRODUCTIONS:
        return exporting.reproduction(run, key, control)
    with matplotlib_lock:
        return exporting.export(run, key, options or Options(), kind)


def _list_width(formats: QListWidget) -> int:
    """Room for the longest title, with its icon and margins."""
    font = formats.fontMetrics()
    return max(font.horizontalAdvance(choice.title) for choice in _CHOICES.values()) + 5 * font.height()


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, run: NamedRun) -> None:
        super().__init__(parent, "Export", 980, 600)
        self._document, self._run = document, run
        self._text = ""
        self._maker, self._saver = Worker(self, self._refuse), Worker(self, self._refuse)
        self._keys = list(_CHOICES if run.kind == "rules" else _REPRODUCTIONS)
        self.formats = QListWidget()
        self.formats.setAccessibleName("Format")
        for key in self._keys:
            item = QListWidgetItem(theme.icon(_ICONS.get(key, "file-outline")), _CHOICES[key].title, self.formats)
            item.setSizeHint(QSize(0, self.fontMetrics().height() + 20))
        self.formats.setFixedWidth(_list_width(self.formats))
        self.dialect, self.table = Combo(characters=10, name="Database"), QLineEdit("data")
        for key, title in DIALECT_TITLES.items():
            self.dialect.addItem(title, key)
        self.table.setAccessibleName("Table")
        self.clean = QCheckBox("The columns are clean")
        self.clean.setToolTip(tooltip(_CLEAN_TIP))
        table = Label("Table", "muted", tip="The table that the query reads.")
        self._sql = panel(row(Label("Database", "muted"), self.dialect, 8, table, self.table, 8, self.clean, None))
        self.rows = RowSetPicker()
        if run.row_sets:
            self.rows.offer(run.row_sets, run.row_sets[0])
        self._scored_on = panel(row(Label("Scored on", "muted"), self.rows, None))
        self.summary, self.check = Label(look="muted", wrap=True), Banner()
        self.preview = ExportPreview()
        self.copy_button = button("Copy", self._copy, icon="content-copy")
        self.save_button = button("Save…", self._save, icon="content-save-outline", look="primary")
        self.save_button.setDefault(True)
        self.status = ElidedLabel(look="muted")
        self._saved: Path | None = None
        self._viewer = button("Open it", self._view, icon="open-in-new", look="link")
        right = column(
            self.summary, self._sql, self._scored_on, self.preview, self.check, spacing=10, grow=self.preview
        )
        body = row(self.formats, right, spacing=16, grow=right)
        foot = row(self.status, self._viewer, None, button("Close", self.reject), self.copy_button, self.save_button)
        self.setLayout(
            column(ElidedLabel(f"Export {run.name}", "title"), body, foot, spacing=14, margins=20, grow=body)
        )
        self.formats.currentRowChanged.connect(self._make)
        self.dialect.currentIndexChanged.connect(self._make)
        self.rows.chosen.connect(self._make)
        self.clean.toggled.connect(self._make)
        self.table.textChanged.connect(self._make)
        self.formats.setCurrentRow(0)
        self.formats.setFocus()

    @property
    def key(self) -> str:
        return self._keys[max(self.formats.currentRow(), 0)]

    def _options(self) -> Options:
        return Options(self.dialect.currentData(), self.table.text().strip() or "data", clean=self.clean.isChecked())

    def _make(self) -> None:
        run, key, options, kind = self._run, self.key, self._options(), self.rows.value
        self.summary.setText(_CHOICES[key].summary)
        self._sql.setVisible(key == "sql")
        self._scored_on.setVisible(key == "html" and len(run.row_sets) > 1)
        self.preview.setPlaceholderText("Writing…")
        self.preview.show_text("")
        self._offer("")
        self.check.say("")

        def work(control: Control) -> tuple[Exported, str]:
            made = make(run, key, control, options, kind)
            return made, excerpt(made.text, is_report=key == "html")

        self._maker.compute(work, lambda result: self._show(*result))

    def _show(self, made: Exported, shown: str) -> None:
        self._offer(made.text)
        if self.key == "html":
            self.preview.show_report(shown)
            self.check.say("This is an outline. Save the report and open it in a browser to see it with its plots.")
        else:
            self.preview.show_text(shown, wrap=self.key in ("command", "text"))
            self.check.say(made.remark, made.level)
        if self.key in FORMATS and FORMATS[self.key].runs:
            self._check()

    def _check(self) -> None:
        """After the text is shown, as loading a large file takes a while."""
        from mlrule_gui.app.state import exporting

        run, key, options = self._run, self.key, self._options()
        self.check.say("Running it on your rows…")
        self._maker.compute(
            lambda control: exporting.check(run, key, options, control), lambda result: self.check.say(*result)
        )

    def _offer(self, text: str) -> None:
        self._text = text
        self.status.setText("")
        self._viewer.hide()
        for action in (self.copy_button, self.save_button):
            action.setEnabled(bool(text))

    def _refuse(self, error: Exception) -> None:
        notice = Notice.of(error)
        self.preview.setPlaceholderText("")
        self.check.say(notice.text, "error")
        if notice.details:
            self._document.fail(error)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._text)
        self.status.setText("Copied.")

    def _save(self) -> None:
        choice, text, inputs = _CHOICES[self.key], self._text, self._document.data_files()
        if self.key == "csv":
            text = "\ufeff" + text  # without a byte order mark, Excel garbles ≤ and every accented letter
        if path := files.ask_save(self, "Export", self._run.name + choice.suffix, {choice.title: (choice.suffix,)}):

            def write(_: Control) -> None:
                atomic.check_target(path, inputs)
                atomic.write_text(path, text)

            self._saver.compute(write, lambda _: self._announce(path))

    def _announce(self, path: Path) -> None:
        self._saved = path
        self.status.setText(f"Saved {path.name}.")
        self._viewer.setVisible(path.suffix.lower() == ".html")

    def _view(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved)))
