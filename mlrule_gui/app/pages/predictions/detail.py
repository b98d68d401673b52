"""One example: its labels, how it got them, and what it would get with other values."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QGridLayout, QStackedLayout, QTabWidget

from mlrule_gui.app.pages.predictions import label_chips
from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.pages.predictions.scores import ScoresView
from mlrule_gui.app.pages.predictions.texts import TextsView
from mlrule_gui.app.pages.predictions.values import ValuesView
from mlrule_gui.app.pages.predictions.walk import WalkView
from mlrule_gui.app.pages.predictions.why import WhyView
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import ElidedLabel, Label, column, icon_button, panel, row, set_look, tooltip
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.row import Cell, cell_of
from mlrule_gui.engine.phrases import value_text
from mlrule_gui.engine.plurals import name_list, several
from mlrule_gui.engine.table import Column
from mlrule_gui.export.explanation import explanation


class Detail(Card):
    def __init__(self, document: Document, worker: Callable[[], Worker]) -> None:
        self.name, self.verdict, self.what_if = ElidedLabel(look="heading"), Label(), Banner()
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
        self.true, self.predicted = label_chips.LabelLines(), label_chips.LabelLines()
        for line, (title, labels) in enumerate({"True": self.true, "Predicted": self.predicted}.items()):
            grid.addLayout(column(2, Label(title, "muted"), None, spacing=0), line, 0)
            grid.addWidget(labels, line, 1)
        self.walk, self.scores, self.values = WalkView(), ScoresView(), ValuesView()
        self.why = WhyView(document, worker())
        self.texts, self.tabs = TextsView(), QTabWidget()
        for view, title, tip in (
            (self.walk, "Walk", "What each rule did to this row, from the top of the list down."),
            (self.why, "Why not?", "Why it did or did not get a label, and what would flip that."),
            (self.scores, "Scores", "The net's score for each label, against its threshold."),
            (self.values, "What if", "The row's values. Change one, and see the new answer."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(view, title), tooltip(tip))
        self.copy = icon_button("content-copy", "Copy this row's explanation as text", self._copy)
        head = row(self.name, self.verdict, self.copy, grow=self.name)
        self._stack = QStackedLayout()
        self._stack.addWidget(
            EmptyState(Empty("cursor-default-click-outline", "Pick a row", "See why it got its labels."))
        )
        self._stack.addWidget(panel(column(head, self.texts, grid, self.what_if, self.tabs, spacing=6, grow=self.tabs)))
        super().__init__("", self._stack, padding=12)
        self.case: Case | None = None
        self._document, self._worker, self._copier = document, worker(), worker()
        self._wanted: tuple[Listing, int] | None = None
        self._changes: dict[str, Cell] = {}
        self._label: int | None = None
        self._question: object = None  # while it stays, so does the label that the user asks about
        self._kind = ""
        self.walk.table.picked.connect(document.select_rule)
        self.walk.table.opened.connect(self._open_rule)
        self.why.rule_opened.connect(self._open_rule)
        self.true.clicked.connect(self._ask_about)
        self.predicted.clicked.connect(self._ask_about)
        self.why.tried.connect(self._try)
        self.values.tried.connect(self._try)
        self.texts.tried.connect(self._try)
        self.values.own_text_wanted.connect(self.texts.start_afresh)

    def show_row(self, listing: Listing, row: int | None, label: int | None = None) -> None:
        """What-if changes stay while the row does, as through an edit of the rules. `label` is the one in question."""
        if row is None:
            self.clear()
        elif self._wanted != (listing, row) or label != self._label:
            if not self._is_wanted(listing, row):
                self._changes = {}
            self._wanted, self._label = (listing, row), label
            self._compute()

    def clear(self) -> None:
        self._worker.cancel()
        self.case, self._wanted = None, None
        self._stack.setCurrentIndex(0)

    def _is_wanted(self, listing: Listing, row: int) -> bool:
        wanted_listing, wanted_row = self._wanted or (None, None)
        return wanted_listing is not None and wanted_listing.rows is listing.rows and wanted_row == row

    def _try(self, changes: Mapping[str, Cell]) -> None:
        if (case := self.case) and self._is_wanted(case.listing, case.row):
            for name, value in changes.items():
                old = cell_of(case.original, name)
                self._changes[name] = value
                if value == old or (value != value and old != old):  # or both are missing
                    del self._changes[name]
            self._compute()

    def _reset(self) -> None:
        self._changes = {}
        self.tabs.setFocus()  # the button is about to go
        self._compute()

    def _compute(self) -> None:
        if wanted := self._wanted:
            changes = dict(self._changes)
            self._worker.compute(lambda _: Case.of(*wanted, changes), self._show)

    def _show(self, case: Case) -> None:
        self.case, listing = case, case.listing
        self.name.setText("Your own text" if case.is_own_text else listing.rows.name(case.row))
        self.texts.show_case(case)
        labels_of_row = (listing.labels, case.prediction, case.truth)
        self.true.set(label_chips.true_chips(*labels_of_row), "unknown" if case.truth is None else "no label")
        self.predicted.set(label_chips.predicted_chips(*labels_of_row), "no label")
        errors = None if case.truth is None or case.changes else int((case.truth != case.prediction).sum())
        self.verdict.setText("" if errors is None else _verdict(errors, listing.has_one_answer))
        set_look(self.verdict, "wrong" if errors else "right")
        self.what_if.say(_what_if(case), "info" if case.is_own_text else "warning", {"Reset": self._reset})
        self.copy.setEnabled(not case.changes)
        self._offer_tabs(listing.run.kind)
        if case.walk:
            question = (listing.rows, case.row, self._label)
            label = case.default_label() if self._label is None else self._label
            self.walk.show_case(case)
            self.why.show_case(case, None if question == self._question else label)
            self._question = question
        else:
            self.scores.show_case(case)
        self.values.show_case(case)
        self._stack.setCurrentIndex(1)

    def _copy(self) -> None:
        """With the answer of "Why not?", if that tab is open."""

        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._document.notify("Copied the explanation.")

        if case := self.case:
            run, rows, is_asked = case.listing.run.run, case.listing.rows, self.why.isVisible()
            why, fixed = [case.listing.labels[self.why.label.currentIndex()]] * is_asked, self.why.fixed.chosen
            self._copier.compute(lambda _: explanation(run, rows.dataset, int(rows.index[case.row]), why, fixed), done)

    def _offer_tabs(self, kind: str) -> None:
        if kind != self._kind:
            self._kind = kind
            for view, its_kind in ((self.walk, "rules"), (self.why, "rules"), (self.scores, "net")):
                self.tabs.setTabVisible(self.tabs.indexOf(view), kind == its_kind)
            self.tabs.setCurrentWidget(self.walk if kind == "rules" else self.scores)

    def _ask_about(self, label: int) -> None:
        if self.case and self.case.walk:
            self.tabs.setCurrentWidget(self.why)
            self.why.ask_about(label)

    def _open_rule(self, index: int) -> None:
        self._document.select_rule(index)
        self._document.go("rules")


def _verdict(errors: int, has_one_answer: bool) -> str:
    if has_one_answer:
        return "Wrong" if errors else "Right"
    return several(errors, "error") if errors else "No errors"


def _what_if(case: Case) -> str:
    if case.is_own_text:
        return f"It stands in for {case.listing.rows.name(case.row)}."
    moves = [_move(case.values.column(name), value) for name, value in case.changes.items()]
    return f"What if {name_list(moves, 2)}? That {case.effect()}." if moves else ""


def _move(column: Column, value: Cell) -> str:
    return f"{column.name} is edited" if isinstance(value, str) else f"{column.name} = {value_text(column, value)[:40]}"
