"""The proposed update, as a diff to accept one change at a time."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.rules.new_rows.notice import DriftNotice
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.widgets.basics import Label, button, clear, column, divider, icon_button, panel, row, scrolled
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.repair.edits import Edit
from mlrule_gui.engine.repair.update import with_edits
from mlrule_gui.export.drift import edit_effect, edit_title


class UpdatePane(Card):
    closed = Signal()

    def __init__(self, document: Document, notice: DriftNotice) -> None:
        self._document, self._notice = document, notice
        self.note, self._entries = Label(look="small", wrap=True), column(spacing=10)
        self.accept_all = button("Accept all", lambda: self._accept(self._edits()), look="primary")
        closer = icon_button("close", "Close the pane (Esc)", lambda: self.closed.emit())
        entries = scrolled(column(self._entries, None, margins=(0, 4, 6, 0)))
        super().__init__("Update", column(self.note, entries, grow=entries), self.accept_all, closer, padding=12)
        notice.changed.connect(self._refresh)

    def _edits(self) -> list[Edit]:
        return self._notice.report.review.edits if self._notice.report else []

    def _refresh(self) -> None:
        edits, snapshot = self._edits(), self._notice.snapshot
        clear(self._entries)
        self.accept_all.setVisible(len(edits) > 1)
        if snapshot and edits:
            self.note.setText(
                f"The fewest changes that repair the list, each with its effect on the {snapshot.run.new_rows}. "
                "Once you accept one, the rates come from these rows."
            )
        elif snapshot and snapshot.run.usable_new_file and not self._notice.report:
            self.note.setText("Comparing…")
        elif not self.isHidden():  # it is the current pane, though its page may be loading
            self.closed.emit()
        for edit in edits:
            self._entries.addWidget(self._entry(edit))

    def _entry(self, edit: Edit) -> QWidget:
        versions = (("−", edit.before, "wrong"), ("+", edit.after, "right"))
        lines = [Label(f"{sign} {rule.brief()}", look, wrap=True) for sign, rule, look in versions if rule]
        effect = button(edit_effect(edit), lambda: self._show_rows(edit), look="link", tip="Show these rows.")
        effect.setEnabled(bool(len(edit.rows)))
        accept = button("Accept", lambda: self._accept([edit]), icon="check")
        title = Label(edit_title(edit), "strong", wrap=True)
        return panel(column(divider(), title, *lines, row(effect, None, accept), spacing=6))

    def _accept(self, edits: list[Edit]) -> None:
        run, snapshot = self._document.run, self._notice.snapshot
        if edits and run and snapshot and snapshot.shows(run):
            one = f"{'Update' if edits[0].before else 'Add'} rule {edits[0].place + 1}"
            what = one if len(edits) == 1 else f"Update the list with {several(len(edits), 'change')}"
            self._document.update(with_edits(run.rules, edits), what)

    def _show_rows(self, edit: Edit) -> None:
        if (snapshot := self._notice.snapshot) and (rows := snapshot.run.new_rows):
            self._document.go(
                "predictions", RowFilter(rows, edit.rows, f"Changed by the update of rule {edit.place + 1}")
            )
