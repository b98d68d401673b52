"""A tab that scores the run on one of its sets of rows."""

from mlrule_gui.app.page import Page
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.app.widgets.row_sets import RowSetPicker


class RowSetTab(Page):
    kinds = ("rules", "net")
    follows = Change.RUN | Change.MODEL
    sources: RowSetPicker  # for `build` to make

    def score(self, run: NamedRun, rows: Rows) -> None:
        raise NotImplementedError

    def empty(self) -> Empty | None:
        run = self.document.run
        return super().empty() or (None if run and run.row_sets else self.no_data())

    def refresh(self, change: Change) -> None:
        """Another run starts on its default rows. An edit may take the new rows away, or bring them back."""
        run = self.document.run
        assert run
        rows = run.rows_of(None if change & Change.RUN else self.sources.value)
        assert rows
        self.sources.offer(run.row_sets, rows)
        self.score(run, rows)

    def score_again(self) -> None:
        if (run := self.document.run) and (rows := run.rows_of(self.sources.value)):
            self.score(run, rows)
