"""The Predictions page: what each row gets, and why."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLayout, QSplitter, QStackedLayout, QWidget

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.predictions.browser import Browser
from mlrule_gui.app.pages.predictions.detail import Detail
from mlrule_gui.app.pages.predictions.file_reader import FileReader
from mlrule_gui.app.pages.predictions.listing import Listing
from mlrule_gui.app.pages.predictions.query import UNSEEN_VALUES, RowQuery, View
from mlrule_gui.app.pages.predictions.saving import ask_and_save
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import Errors, FileToCheck, LabelFilter, PredictionsPayload, RowFilter
from mlrule_gui.app.state.rows import NEW, Example, Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import button, column, panel, row
from mlrule_gui.app.widgets.panels import Empty, EmptyState
from mlrule_gui.app.widgets.row_sets import RowSetPicker
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError


class PredictionsPage(Page):
    kinds = ("rules", "net")
    follows = Change.RUN | Change.MODEL | Change.RULE | Change.EXAMPLE | Change.RESULTS

    def build(self) -> QLayout:
        self.sources = RowSetPicker()
        self.sources.chosen.connect(self._switch)
        tip = "Apply this run to other rows. The file needs no labels, and its columns may be in any order."
        self.open_button = button("Predict a new file…", self._ask_file, icon="file-plus-outline", tip=tip)
        tip = "Save the listed rows in this order, with their ids, labels, scores and deciding rules, as CSV or Excel."
        self.save_button = button("Save predictions…", self._save, icon="tray-arrow-down", tip=tip)
        tip = "New rules for errors of this kind, each with its effect."
        self.suggest = button(
            "Suggest a rule for these errors", self._suggest, icon="lightbulb-outline", look="link", tip=tip
        )
        self.reader, self.browser, self.detail = FileReader(self), Browser(), Detail(self.document, self.worker)
        self.reader.started.connect(self._show_reading)
        self.reader.finished.connect(lambda rows: self._show(rows, RowQuery()))
        self.reader.abandoned.connect(lambda: self._show(self._rows, self._query))
        self.reader.unseen_wanted.connect(lambda rows: self._show(rows, RowQuery(UNSEEN_VALUES)))
        self.browser.query_changed.connect(lambda: self._show(self._rows, self.browser.query))
        self.browser.table.picked.connect(self._pick)
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.browser)
        halves.addWidget(self.detail)
        halves.setSizes([5800, 4200])
        tools = row(self.sources, None, self.suggest, self.open_button, self.save_button)
        self._idle, self._views = EmptyState(), QStackedLayout()
        main = column(tools, self.reader.news, halves, margins=MARGIN, spacing=SPACING, grow=halves)
        self._views.addWidget(panel(main))
        self._views.addWidget(self._idle)
        self._saver, self._saving = self.worker(outlives_run=True), Control()
        self._saver.busy_changed.connect(self._enable)
        self._rows: Rows | None = None  # the rows and the query last asked for; the browser follows a moment later
        self._query: RowQuery = RowQuery()
        self._given_for: object = None  # the model for which another page picked the rows
        self._selected: int | None = None
        self.document.was_reset.connect(self._forget)
        return self._views

    @property
    def settled(self) -> bool:
        return super().settled and not (self.content and self.browser.typing)

    def main_widget(self) -> QWidget:
        return self.browser.table

    def refresh(self, change: Change) -> None:
        run, example = self._run, self.document.example
        if change & Change.RUN:
            self.detail.clear()
        if self._query.given and self._given_for != _logic(run):  # its title would no longer be true
            self._query = self._query._replace(given=None)
        offered = self._offered()
        rows = self._rows if self._rows in offered else next(iter(offered), None)
        moved = change & Change.EXAMPLE and example and (example.rows, example.row) != (self._rows, self._selected)
        if moved and example and example.rows in offered and not (change & Change.RUN and rows and rows.kind == NEW):
            self._show(example.rows, self._query if example.rows is self._rows else RowQuery(), example.row)
        elif change & Change.MODEL:
            self._show(rows, self._query if rows is self._rows else RowQuery())
        elif change & Change.RESULTS and rows and rows is not self._rows:
            self._show(rows, RowQuery())
        elif change & Change.RESULTS and rows:
            self.sources.offer(offered, rows)
        self._enable()
        if change & Change.RULE:
            self.detail.walk.table.select(self.document.rule)

    def receive(self, payload: PredictionsPayload) -> None:
        if isinstance(payload, FileToCheck):
            self.reader.read(payload.path, ReadOptions(), then_check=True)
        elif isinstance(payload, Path):
            self.reader.read(payload, ReadOptions())
        elif payload.rows in self._offered():
            if isinstance(payload, RowFilter):
                self._given_for = _logic(self._run)
                self._show(
                    payload.rows, RowQuery(given=payload._replace(picks=np.asarray(payload.picks, dtype=np.intp)))
                )
            elif isinstance(payload, LabelFilter):
                self._show(payload.rows, RowQuery(payload.outcome, payload.label))
            else:
                self._show(payload.rows, RowQuery(), payload.row)
            self.browser.table.setFocus()

    @property
    def _run(self) -> NamedRun:
        assert self.document.run
        return self.document.run

    def _offered(self) -> list[Rows]:
        """All of a new file's rows come before those of them that have labels."""
        run, file = self._run, self._run.new_file
        return [rows for rows in (run.held_out, run.training, file and file.rows, run.new_rows) if rows]

    def _forget(self) -> None:
        self._rows = None

    def _switch(self, kind: str) -> None:
        if self.document.run:
            rows = next((rows for rows in self._offered() if rows.kind == kind), self._rows)
            self._show(rows, self._query._replace(given=None))

    def _show(self, rows: Rows | None, query: RowQuery, select: int | None = None) -> None:
        """Bring the rows that match into view. A row to `select` is shown even if that takes dropping the query."""
        if not (run := self.document.run) or (rows and rows not in self._offered()):  # typed before a switch of run
            return
        self._selected = select if select is not None or rows is not self._rows else self._selected
        self._rows, self._query, shown = rows, query, self.browser.listing
        if rows is None:
            self._show_no_rows()
            return

        def work(_: Control) -> View | InputError:
            try:
                fresh = shown and shown.rows is rows and shown.run.model is run.model
                listing = shown if shown and fresh else Listing.of(run, rows)
            except InputError as error:  # an edit has brought in a column that these rows lack
                return error
            return View.of(listing, query, select)

        self.load(work, self._display)

    def _display(self, view: View | InputError) -> None:
        if isinstance(view, InputError):
            self._give_up(view)
            return
        listing, query, found, fault = view
        browser, rows, picks = self.browser, listing.rows, found.picks
        if not browser.listing or browser.listing.rows is not rows:
            self.reader.tell_of(listing.run, rows)
        self.sources.offer(self._offered(), rows)
        self.suggest.setVisible(query.outcome in ("errors", "fp", "fn") and listing.run.editable)
        browser.offer_choices(listing)
        self._query = query
        browser.set_query(
            query._replace(text=browser.query.text, where=browser.query.where) if browser.typing else query
        )
        browser.table.selected = None
        browser.show_rows(listing, found, fault)
        if self._selected is None or self._selected not in picks:
            self._selected = int(browser.table.source.rows[0]) if len(picks) else None
        browser.table.select(self._selected)
        self._explain(listing, self._selected)
        self._views.setCurrentIndex(0)

    def _pick(self, row: int) -> None:
        if (listing := self.browser.listing) and listing.rows is self._rows:
            self._selected = row
            self._explain(listing, row)
            self.document.select_example(None if listing.rows.kind == NEW else Example(listing.rows, row))

    def _suggest(self) -> None:
        """The search may use other rows than those in view, so it gets the filters and not their result."""
        run, query = self._run, self._query
        errors = Errors(query.outcome or "errors", query.label)

        def among(rows: Rows) -> np.ndarray:
            given = query.given if query.given and query.given.rows is rows else None
            return np.sort(query._replace(given=given).find(Listing.of(run, rows)).picks)

        if query != RowQuery(query.outcome, query.label):
            errors = errors._replace(among=among, scope=" that pass the filters")
        self.document.go("rules", errors)

    def _explain(self, listing: Listing, row: int | None) -> None:
        doubts = self.browser.found and self.browser.found.doubts
        self.detail.show_row(listing, row, int(doubts.label[row]) if doubts and row is not None else self._query.label)

    def _show_no_rows(self) -> None:
        actions = {"Predict a new file…": self._ask_file, "Open its data…": lambda: self.document.ask("attach")}
        text = "This model has no rows to show. Give it a file with the columns that it uses; labels are optional."
        self._show_idle(Empty("file-plus-outline", "Nothing to predict yet", text, actions))

    def _show_idle(self, empty: Empty) -> None:
        self._idle.set(empty)
        self._views.setCurrentIndex(1)

    def _give_up(self, error: InputError) -> None:
        if self._rows and self._rows.kind == NEW:
            self.document.set_new_file(self._run, None)
            self.document.fail(error)
            self._show(next(iter(self._offered()), None), RowQuery())
        else:
            actions = {"Predict a new file…": self._ask_file}
            self._show_idle(Empty("alert-circle-outline", "These rows cannot be predicted", str(error), actions))

    def _ask_file(self) -> None:
        self.document.ask("predict")

    def _show_reading(self, name: str) -> None:
        self._loader.cancel()
        self._show_idle(Empty("timer-sand", f"Reading {name}…", "", {"Cancel": self.reader.cancel}))

    def _save(self) -> None:
        """The rows as they are shown, once the last key has had its effect. During a save, it stops that."""
        if self._saver.busy:
            self._saving.stop()
            self._saver.cancel()
            self.document.notify("Stopped saving the predictions.")
        elif self.browser.typing or self._loader.busy:
            QTimer.singleShot(50, self, self._save)
        else:
            self._saving = Control()
            ask_and_save(self, self.browser, self._saver, self._saving)

    def _enable(self) -> None:
        busy, finished = self._saver.busy, bool(self.document.run and not self.document.run.live)
        self.open_button.setEnabled(finished)
        self.save_button.setEnabled(finished or busy)
        self.save_button.setText("Stop saving" if busy else "Save predictions…")


def _logic(run: NamedRun) -> object:
    """What decides the run's answers. New counts leave it as it is."""
    return run.key, [(rule.body, rule.head, rule.stops, rule.enabled) for rule in run.rules]
