"""The run's settings, learned afresh on each of several folds: a steadier score than one split gives."""

from functools import partial

from PySide6.QtWidgets import QLayout, QStackedLayout

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.pages.evaluate.controls import CrossValidationControls, caveat_for, dataset_name
from mlrule_gui.app.pages.evaluate.measure_views import HeadlineTiles, MeasureTable
from mlrule_gui.app.pages.evaluate.scorecard import mean_text
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.basics import Label, column, panel
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.engine.evaluation.learner_specs import LearnerSpec
from mlrule_gui.engine.evaluation.results import Comparison, LearnerSummary

_BASELINE = "Baseline"
_ABOUT = (
    "One split can be lucky. Press Cross-validate to split all labelled rows into folds, learn with this run's "
    "settings on all folds but one, and score on that one, each in turn."
)


class CrossValidationTab(Page):
    kinds = ("rules", "net")
    follows = Change.RUN | Change.MODEL | Change.RESULTS

    def empty(self) -> Empty | None:
        if (run := self.document.run) and self.document.content.evaluations_of(run):
            return None
        if run and run.split and not run.training:
            text = "This model was not learned from the open rows. Use Compare to try learners on them."
            return Empty("table-search", "This needs its training data", text)
        return super().empty() or (None if run and run.training else self.no_data())

    def build(self) -> QLayout:
        self._running: int | None = None  # the key of the run
        self.controls = CrossValidationControls(self.document, "Cross-validate")
        self.controls.start_requested.connect(self._start)
        self.controls.busy_changed.connect(self._update)
        self.controls.results_picked.connect(self._update)
        self.caveat, self.summary, self.headline, self.measures = (
            Banner(),
            Label(wrap=True),
            HeadlineTiles(),
            MeasureTable(),
        )
        table = Card("", self.measures, padding=10)
        self._idle, self._views = EmptyState(), QStackedLayout()
        self._views.addWidget(self._idle)
        self._views.addWidget(panel(column(self.summary, self.headline, table, spacing=10, grow=table)))
        self._summariser = self.worker()
        margins = (MARGIN, SPACING, MARGIN, MARGIN)
        return column(self.controls, self.caveat, self._views, margins=margins, spacing=10, grow=self._views)

    def refresh(self, change: Change) -> None:
        if change & Change.RUN:
            self._views.setCurrentIndex(0)
        self._update()

    def _start(self) -> None:
        if (run := self.document.run) and run.split:
            self._running = run.key
            name = f"{run.name} (run)" if run.name == _BASELINE else run.name
            specs: dict[str, LearnerSpec] = {name: run.run.settings, _BASELINE: "trivial"}
            self.controls.start({dataset_name(run.split.dataset): run.split.dataset}, specs, run)

    def _update(self) -> None:
        if not (run := self.document.run):
            return
        evaluation = self.controls.evaluation(run)
        self.controls.set_exportable(evaluation.comparison if evaluation else None)
        self.controls.start_button.setEnabled(run.training is not None)
        if evaluation:
            comparison, datasets = evaluation.comparison, [run.split.dataset] if run.split else []
            self._summariser.compute(
                lambda _: (caveat_for(evaluation, datasets), comparison.standings()),
                lambda found: self._show(comparison, *found),
            )
            return
        self._warn()
        self._summariser.cancel()
        self._views.setCurrentIndex(0)
        if not self.controls.busy:
            self._idle.set(Empty("shuffle-variant", "How steady is the score?", _ABOUT))
        elif self._running == run.key:
            self._idle.set(Empty("timer-sand", "Cross-validating…", "Results appear here as the folds finish."))
        else:
            self._idle.set(Empty("timer-sand", "Another run is being cross-validated", "Wait for it, or press Stop."))

    def _warn(self, text: str = "", level: str = "") -> None:
        run = self.document.run
        if text:
            self.caveat.say(text, level)
        elif run and run.imitates is not None:
            self.caveat.say("Each fold learns from the true labels, so this scores the settings, not the imitation.")
        else:
            self.caveat.say(
                "Each fold learns afresh, so your edits play no part here." * bool(run and not run.is_as_learned)
            )

    def _show(self, comparison: Comparison, caveat: tuple[str, str], summaries: list[LearnerSummary]) -> None:
        own, baseline = summaries
        self._warn(*caveat)
        size = f" The mean size is {own.size_text()}." if own.folds else ""
        target = comparison.target(own.dataset)
        shown = f"Shown are means ± standard deviations.{size} {target.note}"
        self.summary.setText(f"{own.dataset}: {comparison.protocol()} {shown}".strip())
        self.headline.set(target, partial(mean_text, own), lambda key: f"Baseline: {mean_text(baseline, key)}")
        self.measures.set(target, "These settings", partial(mean_text, own), partial(mean_text, baseline), width=132)
        self._views.setCurrentIndex(1)
