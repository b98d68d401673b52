"""The run's settings, learned afresh on each of several folds: a steadier score than one split gives."""

from PySide6.QtWidgets import QLayout, QStackedLayout

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.evaluate.measure_views import Headline, MeasureTable
from mlrule_gui.app.pages.evaluate.scorecard import mean_text
from mlrule_gui.app.pages.evaluate.trial import Trial, dataset_name, failures
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.basics import Label, column, panel
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.engine.evaluation.contenders import Contender
from mlrule_gui.engine.evaluation.results import Comparison, Standing

_BASELINE = "Baseline"
_ABOUT = (
    "One split can be lucky. Press Cross-validate to deal all labelled rows into folds, learn with this run's "
    "settings on all folds but one, and score on that one, each in turn."
)


def subject_of(run: NamedRun | None) -> object:
    """The settings and the data, which is all that the results depend on."""
    return (run.run.settings, run.split.dataset) if run and run.split else None


class CrossValidationTab(Page):
    kinds = ("rules", "net")
    follows = Change.RUN | Change.MODEL

    def empty(self) -> Empty | None:
        if (run := self.document.run) and run.split and not run.training:
            text = "This model was not learned from the open rows. Use Compare to try learners on them."
            return Empty("table-search", "This needs its training data", text)
        return super().empty() or (None if run and run.training else self.no_data())

    def build(self) -> QLayout:
        self._results: dict[object, Comparison] = {}  # by subject
        self._running: object = None
        self.trial = Trial(self.document, "Cross-validation", "Cross-validate")
        self.trial.asked.connect(self._start)
        self.trial.busy_changed.connect(self._update)
        self.document.was_reset.connect(self._results.clear)
        self.caveat, self.summary, self.headline, self.measures = Banner(), Label(wrap=True), Headline(), MeasureTable()
        table = Card("", self.measures, padding=10)
        self._idle, self._views = EmptyState(), QStackedLayout()
        self._views.addWidget(self._idle)
        self._views.addWidget(panel(column(self.summary, self.headline, table, spacing=10, grow=table)))
        self._adder = self.worker()
        margins = (MARGIN, SPACING, MARGIN, MARGIN)
        return column(self.trial, self.caveat, self._views, margins=margins, spacing=10, grow=self._views)

    def refresh(self, change: Change) -> None:
        if change & Change.RUN:
            self._views.setCurrentIndex(0)
        self._update()

    @property
    def _subject(self) -> object:
        return subject_of(self.document.run)

    def _start(self) -> None:
        if (run := self.document.run) and run.split:
            subject = self._running = self._subject

            def take(comparison: Comparison) -> None:
                self._results[subject] = comparison
                self._update()

            name = f"{run.name} (run)" if run.name == _BASELINE else run.name
            contenders: dict[str, Contender] = {name: run.run.settings, _BASELINE: "trivial"}
            self.trial.start({dataset_name(run.split.dataset): run.split.dataset}, contenders, take, subject)

    def _update(self) -> None:
        run, comparison = self.document.run, self._results.get(self._subject)
        self.trial.offer(comparison)
        if comparison and (failed := failures(comparison)):
            self.caveat.say(failed, "error")
        elif run and run.imitates is not None:
            self.caveat.say("Each fold learns from the true labels, so this scores the settings, not the imitation.")
        else:
            self.caveat.say("Each fold learns afresh, so your edits play no part here." * bool(run and run.edits))
        if comparison:
            self._adder.compute(lambda _: comparison.standings(), lambda found: self._show(comparison, *found))
            return
        self._adder.cancel()
        self._views.setCurrentIndex(0)
        if not self.trial.busy:
            self._idle.set(Empty("shuffle-variant", "How steady is the score?", _ABOUT))
        elif self._running == self._subject:
            self._idle.set(Empty("timer-sand", "Cross-validating…", "Results appear here as the folds finish."))
        else:
            self._idle.set(Empty("timer-sand", "Another run is being cross-validated", "Wait for it, or press Stop."))

    def _show(self, comparison: Comparison, own: Standing, baseline: Standing) -> None:
        size = f" The mean size is {own.size_text()}." if own.folds else ""
        self.summary.setText(f"{own.dataset}: {comparison.protocol()} Shown are means ± standard deviations.{size}")
        self.headline.set(lambda key: mean_text(own, key), lambda key: f"Baseline: {mean_text(baseline, key)}")
        self.measures.set(
            "These settings", lambda key: mean_text(own, key), lambda key: mean_text(baseline, key), width=132
        )
        self._views.setCurrentIndex(1)
