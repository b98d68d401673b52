"""A comparison's results: the table of means, the paired test and the plots."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from mlrule_gui.app.pages.evaluate.scorecard import mean_text, meaning
from mlrule_gui.app.widgets.basics import Combo, Label, column, panel, row
from mlrule_gui.app.widgets.panels import Card, Segmented
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.evaluation.catalogue import Measure
from mlrule_gui.engine.evaluation.results import SIGNIFICANCE, Comparison, LearnerSummary
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.export.comparison import MARKS, key_to_marks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TABLE, _TEST, _PLOTS = range(3)
_TOKENS = {1: "right", -1: "wrong", 0: None}
_TEST_KEY = (
    f"A paired t-test over the folds, corrected for their shared training rows. A difference counts as clear if p is "
    f"below {SIGNIFICANCE}; among many tests, one in twenty gets there by chance."
)


class _Analysis(NamedTuple):
    comparison: Comparison
    reference: str
    summaries: list[LearnerSummary]
    rank_sums: dict[str, int]


class ComparisonView(Card):
    shown = Signal(object, str)  # the comparison, and the learner that the others are tested against

    def __init__(self, worker: Worker) -> None:
        self.views = Segmented({_TABLE: "Means", _TEST: "Paired test", _PLOTS: "Plots"})
        self.every_measure = QCheckBox("All measures")
        self.measure, self.dataset = Combo("The measure to look at.", 13), Combo("The data set to draw.", 14)
        self.reference, self._against = (
            Combo("The others are tested against this learner.", 14),
            Label("Against", "muted"),
        )
        self.table, self.test, self.key = TableView(), TableView(), Label(look="small", wrap=True)
        self.means, self.sizes = PlotView("Means"), PlotView("Quality against size")
        plots = row(spacing=16)
        plots.addWidget(self.means, 4)
        plots.addWidget(self.sizes, 5)
        self._pages = QStackedWidget()
        for page in (self.table, self.test, panel(plots)):
            self._pages.addWidget(page)
        self.totals = Label(wrap=True, tip="Each learner's ranks on all measures, added over the data sets.")
        self.conclusion = Label(wrap=True)
        head = row(self.views, None, self.every_measure, self.dataset, self.measure, self._against, self.reference)
        super().__init__(
            "", column(head, self.conclusion, self._pages, self.totals, self.key, grow=self._pages), padding=10
        )
        self._worker = worker
        self._comparison: Comparison | None = None
        self.analysis: _Analysis | None = None
        names = {self.measure: "Measure", self.dataset: "Data set", self.reference: "Against", self.table: "Means"}
        for widget, name in (*names.items(), (self.test, "Paired test")):
            widget.setAccessibleName(name)
        for signal in (self.views.chosen, self.every_measure.clicked, self.measure.activated, self.dataset.activated):
            signal.connect(self._fill)
        self.reference.activated.connect(self._summarise)
        self._show_tools()

    def set(self, comparison: Comparison | None) -> None:
        self._comparison = comparison
        if comparison is None:
            self._worker.cancel()
            self.analysis = None
            return
        target = _shared_target(comparison)
        _offer(self.reference, comparison.learners)
        _offer(self.dataset, comparison.datasets)
        _offer(self.measure, tuple(measure.title for measure in target.measures.values()), target.main.title)
        if not self._worker.busy:  # else `_take` does it; restarted at each result, it might never finish
            self._summarise()

    def _summarise(self) -> None:
        if comparison := self._comparison:
            reference = self.reference.currentText()
            self._worker.compute(
                lambda _: _Analysis(comparison, reference, comparison.standings(reference), comparison.rank_sums()),
                self._take,
            )

    def _take(self, analysis: _Analysis) -> None:
        self.analysis = analysis
        self._fill()
        self.shown.emit(analysis.comparison, analysis.reference)
        if analysis.comparison is not self._comparison:
            self._summarise()

    def _show_tools(self) -> None:
        self._pages.setCurrentIndex(view := self.views.value)
        self.every_measure.setVisible(view == _TABLE)
        self.measure.setVisible(view != _TABLE)
        self.dataset.setVisible(view == _PLOTS and self.dataset.count() > 1)
        for widget in (self._against, self.reference):
            widget.setVisible(view != _PLOTS)

    def _fill(self) -> None:
        if not self.analysis:
            return
        comparison, reference, summaries, rank_sums = self.analysis
        view, target, many_datasets = self.views.value, _shared_target(comparison), len(comparison.datasets) > 1
        measures = list(target.measures.values())
        measure = next((own for own in measures if own.title == self.measure.currentText()), measures[0])
        self._show_tools()
        totals = " · ".join(f"{learner} {total}" for learner, total in rank_sums.items())
        self.totals.setText(f"Rank sums over all data sets, best first: {totals}")
        self.totals.setVisible(many_datasets and view == _TABLE and bool(totals))
        self.conclusion.setText("" if many_datasets else _conclusion(summaries, reference, target.main))
        self.conclusion.setVisible(view == _TABLE and bool(self.conclusion.text()))
        names = [Field("Data set", lambda i: summaries[i].dataset, width=130)] * many_datasets
        names.append(Field("Learner", lambda i: summaries[i].learner, width=156))
        if view == _TABLE:
            shown = measures if self.every_measure.isChecked() else target.headline
            self.table.source.show([*names, *_mean_fields(summaries, shown)], len(summaries))
            key = key_to_marks(comparison, reference)
        elif view == _TEST:
            self.test.source.show([*names, *_test_fields(summaries, measure, reference)], len(summaries))
            key = _TEST_KEY
        else:
            own = [summary for summary in summaries if summary.dataset == self.dataset.currentText()]
            self.means.plot(partial(_draw, own, measure, by_size=False), keep=True)
            self.sizes.plot(partial(_draw, own, measure, by_size=True), keep=True)
            key = "Bars show one standard deviation."
        dataset = "" if many_datasets else f"{comparison.datasets[0]}: "
        self.key.setText(f"{dataset}{comparison.protocol()} {key} {target.note * (not many_datasets)}".strip())


def _offer(combo: Combo, names: tuple[str, ...], default: str = "") -> None:
    """The choice stays while the names do."""
    if tuple(map(combo.itemText, range(combo.count()))) != names:
        combo.clear()
        combo.addItems(names)
        combo.setCurrentText(default)


def _shared_target(comparison: Comparison) -> Target:
    """Data sets of different kinds have only the multi-label measures in common."""
    first, *others = map(comparison.target, comparison.datasets)
    return first if all(other.kind == first.kind for other in others) else Target()


def _difference_text(measure: Measure, difference: float, sign: str = "") -> str:
    text = f"{100 * difference:{sign}.1f} points" if measure.is_share else f"{difference:{sign}.2f}"
    return text.replace("-", "−")


def _conclusion(summaries: list[LearnerSummary], reference: str, measure: Measure) -> str:
    """How the reference compares with the best other learner on one data set. Empty until there is a test."""
    key = measure.key
    others = [summary for summary in summaries if summary.p_values and summary.has(key)]
    if not others:
        return ""
    own = next(summary for summary in summaries if summary.learner == reference)
    best = max(others, key=lambda other: measure.sign * other.differences[key])
    difference = best.differences[key]
    side = "behind" if measure.sign * difference > 0 else "ahead of"
    lead = f"{_difference_text(measure, abs(difference))} {side}" if difference else "level with"
    clear = "The difference is clear." if best.verdict(key) else "The paired test finds no clear difference."
    return (
        f"On {measure.title}, {reference} ({own.size_text()}) is {lead} "
        f"the best of the others, {best.learner} ({best.size_text()}). {clear}"
    )


def _keys(summaries: list[LearnerSummary], value: Callable[[LearnerSummary], float | None]) -> Callable[[], np.ndarray]:
    return lambda: np.array([value(summary) for summary in summaries], dtype=float)


def _mean_field(summaries: list[LearnerSummary], measure: Measure) -> Field:
    key = measure.key
    return Field(
        measure.title,
        lambda i: mean_text(summaries[i], key) + MARKS[summaries[i].verdict(key)],
        _keys(summaries, lambda summary: summary.means.get(key)),
        meaning(measure),
        numeric=True,
        color=lambda i: _TOKENS[summaries[i].verdict(key)],
        width=max(128, 8 * len(measure.title)),
    )


def _mean_fields(summaries: list[LearnerSummary], measures: list[Measure]) -> list[Field]:
    ranks, sizes = _keys(summaries, lambda own: own.rank_sum), _keys(summaries, lambda own: own.size)
    rank_tip = "The sum of its ranks on all measures. The lowest wins."
    return [
        Field("Rank sum", lambda i: str(summaries[i].rank_sum or "–"), ranks, rank_tip, numeric=True, width=86),
        *(_mean_field(summaries, measure) for measure in measures),
        Field("Size", lambda i: summaries[i].size_text(), sizes, "The mean size of its models."),
    ]


def _test_fields(summaries: list[LearnerSummary], measure: Measure, reference: str) -> list[Field]:
    key = measure.key

    def difference(i: int) -> str:
        value = summaries[i].differences.get(key, math.nan)
        return "–" if math.isnan(value) else _difference_text(measure, value, "+")

    def p_value(i: int) -> str:
        p = summaries[i].p_values.get(key, math.nan)
        return "–" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"

    def verdict(i: int) -> str:
        if not summaries[i].p_values:
            return "The reference" if summaries[i].learner == reference else "Too few folds to tell"
        words = {1: "Better than", -1: "Worse than", 0: "No clear difference from"}
        return f"{words[summaries[i].verdict(key)]} {reference}"

    differences, ps = (
        _keys(summaries, lambda own: own.differences.get(key)),
        _keys(summaries, lambda own: own.p_values.get(key)),
    )
    p_tip = "How often chance alone would give a difference this large."
    return [
        Field(
            "Folds", lambda i: str(summaries[i].folds), tip="The folds that it has finished.", numeric=True, width=60
        ),
        _mean_field(summaries, measure),
        Field(
            "Difference",
            difference,
            differences,
            f"Its value minus that of {reference}, on the same folds.",
            True,
            width=110,
        ),
        Field("p", p_value, ps, p_tip, numeric=True, width=80),
        Field("Verdict", verdict, color=lambda i: _TOKENS[summaries[i].verdict(key)]),
    ]


def _draw(summaries: list[LearnerSummary], measure: Measure, ax: "Axes", dark: bool, *, by_size: bool) -> None:
    from mlrule_gui.plots.comparison import plot_means, plot_quality_and_size

    (plot_quality_and_size if by_size else plot_means)(ax, summaries, dark, measure=measure)
