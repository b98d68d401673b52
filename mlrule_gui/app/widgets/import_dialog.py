"""Shows how a file would be read, and lets the user correct each guess."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget, QWidget

from mlrule_gui.app.state.changes import Notice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.roles import KINDS, ROLES, limited_to, with_kind, with_role
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, attach_menu, button, column, row, tooltip
from mlrule_gui.app.widgets.dialog import Dialog
from mlrule_gui.app.widgets.import_options import OPTIONS, ImportOptions, in_dialog_words
from mlrule_gui.app.widgets.panels import Banner, Card, Segmented
from mlrule_gui.app.widgets.table import Field, Fields, TableView
from mlrule_gui.app.worker import Worker
from mlrule_gui.data.formats import format_of
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.plurals import several
from mlrule_gui.plots.style import short

if TYPE_CHECKING:
    from mlrule_gui.data.preview import Preview

Load = Callable[[ReadOptions, Callable[[], object], Callable[[Exception], object]], object]
"""Reads the whole file, and then calls one of the two callbacks."""

_ROLE, _KIND = 1, 2
_NOTES_LENGTH = 400  # some three lines; the tooltip has the rest
_LABELS = ("label", "tags", "target")


def _look(path: Path, chosen: ReadOptions) -> tuple[ReadOptions, Preview]:
    """The choices, with the likeliest labels if they name none, and the file as they would read it."""
    from mlrule_gui.data.preview import preview

    shown = preview(path, chosen)
    if shown.columns and (known := limited_to(chosen, {entry.name for entry in shown.columns})) != chosen:
        chosen, shown = known, preview(path, known)
    if proposal := shown.proposal:
        chosen = replace(chosen, labels=proposal.labels, tags=proposal.tags, target=proposal.target)
        shown = preview(path, chosen)
    return chosen, shown


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document, path: Path, options: ReadOptions, load: Load) -> None:
        super().__init__(parent, f"Open {path.name}", 1140, 640)
        self._document, self._path, self._load, self.read_options = document, path, load, options
        self._shown: Preview | None = None
        self._typed: set[str] = set()  # the columns whose type the user has set here
        self._loading = False
        self._worker = Worker(self, self._refuse)
        self._worker.busy_changed.connect(self._enable)
        self.options = ImportOptions(format_of(path))
        self.options.chosen.connect(self._set_option)
        self.columns, self.rows = TableView(name="Columns"), TableView(name="First rows")
        self.columns.clicked.connect(self._click_cell)
        self.columns.selectionModel().selectionChanged.connect(self._enable)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.search.setMaximumWidth(180)
        self.search.textChanged.connect(lambda: self.columns.source.filter(self._matching()))
        self.role_button = button("Set role", tip="For the selected columns. Hold Shift or Ctrl to select several.")
        self.kind_button = button("Set type", tip="For the selected columns.")
        self.role_menu, self.kind_menu = self._menu(ROLES, self._set_role), self._menu(KINDS, self._set_kind)
        attach_menu(self.role_button, self.role_menu)
        attach_menu(self.kind_button, self.kind_menu)
        self.views, tables = Segmented({0: "Columns", 1: "First rows"}), QStackedWidget()
        tables.addWidget(self.columns)
        tables.addWidget(self.rows)
        self.views.chosen.connect(tables.setCurrentIndex)
        self.views.chosen.connect(self._enable)
        card = Card("", tables, self.search, self.role_button, self.kind_button, padding=10)
        card.header.insertWidget(0, self.views)
        self.problem, self.notes = Banner(), Label(look="small", wrap=True)
        self.summary = ElidedLabel("Looking at the file…", "strong")
        self.open_button = button("Open", self._open, look="primary")
        self.open_button.setDefault(True)
        self.open_button.setMinimumWidth(96)
        hint = "Check what rules should predict, and what they may look at. Click a role or a type to change it."
        about = Label(hint, "muted", wrap=True)
        head = column(ElidedLabel(path.name, "title"), row(about, self.options.more, grow=about), spacing=0)
        words = column(self.summary, self.notes, spacing=1)
        foot = row(words, button("Cancel", self.reject), self.open_button, grow=words)
        self.setLayout(column(head, self.options, card, self.problem, foot, spacing=12, margins=20, grow=card))
        self.columns.setFocus()
        self._choose(options)

    def done(self, result: int) -> None:
        if self._loading:
            self._document.loading.cancel()
        super().done(result)

    def _menu(self, entries: dict[Any, tuple[str, str]], pick: Callable[[Any], None]) -> QMenu:
        menu = QMenu(self)
        menu.setToolTipsVisible(True)
        for key, (title, meaning) in entries.items():
            menu.addAction(title, partial(pick, key)).setToolTip(tooltip(meaning))
        return menu

    # Choices

    def _choose(self, options: ReadOptions) -> None:
        self.read_options, path = options, self._path
        self._worker.compute(lambda _: _look(path, options), self._show)

    def _set_option(self, name: str, value: object) -> None:
        options = replace(self.read_options, **{name: value})
        shown = self._shown.read_options if self._shown else ReadOptions()
        if OPTIONS[name].regroups and value != getattr(shown, name):
            options = options.without_roles()
            self._typed.clear()
            later = list(OPTIONS)[list(OPTIONS).index(name) + 1 :]  # these rest on the changed one
            options = replace(options, **{other: None for other in ("header_rows", "list_columns") if other in later})
        elif name == "tag_separator":
            options = replace(options, whole_tags=None)
        self._choose(replace(options, kinds={n: k for n, k in options.kinds.items() if n in self._typed or not k}))

    def _selected(self) -> list[str]:
        return [self._shown.columns[position].name for position in self.columns.selected_rows()] if self._shown else []

    def _with_guessed_roles(self) -> ReadOptions:
        """The guessed ids and a file's own labels are fixed once the user touches a role."""
        assert self._shown
        options, found = self.read_options, self._shown.read_options
        labels = options.labels if options.label_columns or options.labels == () else found.labels
        return replace(options, labels=labels, ids=found.ids if options.ids is None else options.ids)

    def _set_role(self, role: str) -> None:
        """Several columns such as Q3_1 and Q3_2 become one column of tags, Q3."""
        if names := self._selected():
            options = self._with_guessed_roles()
            if role == "tags" and len(names) > 1 and (stem := _common_stem(names)):
                lists = (*(self._shown.read_options.list_columns or ()), stem) if self._shown else (stem,)
                options, names = replace(with_role(options, names, "feature"), list_columns=lists), [stem]
            self._choose(with_role(options, names, role))

    def _set_kind(self, kind: Any) -> None:
        if names := self._selected():
            self._typed.update(names)
            self._choose(with_kind(with_role(self._with_guessed_roles(), names, "feature"), names, kind))

    def _click_cell(self, index: QModelIndex) -> None:
        if index.column() in (_ROLE, _KIND) and len(self.columns.selected_rows()) == 1:
            menu = self.role_menu if index.column() == _ROLE else self.kind_menu
            menu.popup(self.columns.viewport().mapToGlobal(self.columns.visualRect(index).bottomLeft()))

    # The preview

    def _matching(self) -> np.ndarray:
        wanted, columns = self.search.text().casefold(), self._shown.columns if self._shown else ()
        return np.flatnonzero([wanted in entry.name.casefold() for entry in columns])

    def _show(self, result: tuple[ReadOptions, Preview]) -> None:
        self.read_options, shown = result
        first, self._shown = self._shown is None, shown
        columns, rows = shown.columns, shown.rows
        self.options.show_choices(self.read_options, shown.read_options, shown)

        def role(j: int) -> str:
            unused = (columns[j].role, columns[j].kind) == ("feature", "text")
            return "Shown only" if unused else ROLES[columns[j].role][0]

        def kind(j: int) -> str:
            return KINDS[columns[j].kind][0] if columns[j].role == "feature" else "–"

        def values(j: int) -> str:
            return "  ·  ".join([*dict.fromkeys(short(cells[j], 40) or "(blank)" for cells in rows)][:12])

        def token(j: int) -> str:
            return "accent" if columns[j].role in _LABELS else "text" if role(j) == "Feature" else "muted"

        fields = [
            Field("Column", lambda j: columns[j].name, width=220),
            Field("Role", role, paint=lambda p, area, j: _paint_choice(p, area, role(j), token(j)), width=130),
            Field("Type", kind, paint=lambda p, area, j: _paint_choice(p, area, kind(j), "muted"), width=130),
            Field("Values", values, color=lambda j: "muted", tip="The first distinct values, as they are written."),
        ]
        selected, top = self.columns.selected_rows(), self.columns.verticalScrollBar().value()
        self.columns.source.show(fields, self._matching())
        self.columns.select_rows(selected)
        self.columns.verticalScrollBar().setValue(top)
        self.rows.source.show(Fields(len(columns), lambda j: Field(columns[j].name, lambda i: rows[i][j])), len(rows))
        labels = [entry.name for entry in columns if entry.role in _LABELS]
        features = sum(entry.role == "feature" and entry.kind != "text" for entry in columns)
        predicted = ", ".join(labels[:8]) + f" and {len(labels) - 8:,} more" * (len(labels) > 8)
        if labels and not shown.read_options.labels:
            found = "  ·  ".join(short(name, 40) for name in shown.labels[:20])
            origin = f"{'tags' if shown.read_options.tags else 'classes'} in {predicted}"
            predicted = f"{found}  ({origin})" if found else origin
        self.summary.setText(f"Predict: {predicted or 'nothing yet'}")
        notes = [f"From {several(features, 'feature')}.", *map(in_dialog_words, shown.notes)]
        self.notes.setText(short(" ".join(notes), _NOTES_LENGTH))
        self.notes.setToolTip(tooltip("\n".join(notes)))
        if shown.problem:
            self._complain(shown.problem)
        else:
            self.problem.say("" if labels else "Pick what to predict: set the role Label, Tags or Class.", "warning")
        if first and labels:
            self.columns.scrollTo(self.columns.source.index([c.name for c in columns].index(labels[-1]), 0))
        self._enable()

    def _enable(self) -> None:
        shown = self._shown
        ready = bool(shown and shown.read_options.label_columns and not shown.problem)
        self.open_button.setEnabled(ready and not (self._worker.busy or self._loading))
        self.open_button.setText("Reading…" if self._loading else "Open")
        for widget in (self.options, self.columns):
            widget.setEnabled(not self._loading)
        for tool in (self.role_button, self.kind_button):
            tool.setEnabled(self.views.value == 0 and not self._loading and len(self.columns.selected_rows()) > 0)

    def _open(self) -> None:
        def opened() -> None:
            self._loading = False
            self.accept()

        self._loading = True
        self._enable()
        self._load(self.read_options, opened, self._refuse)

    def _complain(self, problem: str) -> None:
        """Where it is a doubt between two readings, offer both."""
        doubts = [name for name in ("day_first", "decimal") if f"`{name}`" in problem]
        answers = {
            words: partial(self._set_option, name, value)
            for name in doubts
            for value, words in OPTIONS[name].choices.items()
        }
        self.options.unfold()
        self.problem.say(in_dialog_words(problem), "warning" if answers else "error", answers)

    def _refuse(self, error: Exception) -> None:
        self._loading = False
        self._enable()
        notice = Notice.of(error)
        self._complain(notice.text)
        if notice.details:
            self._document.fail(error)


def _common_stem(names: list[str]) -> str:
    """What the names begin with, up to a number or a punctuation mark that ends it in each."""
    ends = [match.start() for match in re.finditer(r"(?<=[^\s_./:\[(#-])[\s_./:\[(#-]|(?<=[^\W\d_])\d", names[0])]
    return next(
        (names[0][:end] for end in reversed(ends) if all(name.startswith(names[0][:end]) for name in names)), ""
    )


def _paint_choice(painter: QPainter, area: QRectF, text: str, token: str) -> None:
    """A cell that looks as if it opens a list, and does."""
    box = area.adjusted(0, 3, 0, -3)
    if token == "accent":
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.color("accent", 0.4))
        painter.setBrush(theme.color("accent_soft"))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
    painter.setFont(theme.font(bold=token == "accent"))
    painter.setPen(theme.color(token))
    painter.drawText(box.adjusted(7, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    theme.icon("chevron-down", "faint").paint(painter, QRect(int(box.right()) - 20, int(box.center().y()) - 8, 16, 16))
