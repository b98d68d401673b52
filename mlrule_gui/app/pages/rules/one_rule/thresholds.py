"""A rule's tests on the distribution of their term, where a threshold can be dragged; or its keywords' counts."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.edits import change_rule
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import RuleTab
from mlrule_gui.app.widgets.basics import Combo, Label, column
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.engine.analysis.keywords import KeywordEffect, keyword_effects
from mlrule_gui.engine.analysis.narrowing import rows_left_to
from mlrule_gui.engine.analysis.summary import Distribution, distribution, round_span
from mlrule_gui.engine.conditions import Condition, Equals, Term, TextTest, Threshold, ValueTest
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import DAY
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import head_text
from mlrule_gui.engine.table import Examples
from mlrule_gui.plots.style import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WHICH_ROWS = "The rows that reach the rule and meet its other conditions."
OUTLYING = 3  # times the interquartile range, as in a box plot


class _Shown(NamedTuple):
    focus: Focus
    values: Distribution


def snapped(test: Threshold, x: float, values: Distribution) -> float:
    """A round value that puts the threshold's line near `x`, no finer than a pointer can aim."""
    low, high = float(values.edges[0]), float(values.edges[-1])
    x = min(max(x, low), high) + values.unit * (0.5 if test.op in ("<", ">=") else -0.5)  # the line is beside its bar
    if test.kind == "numeric":
        digits = -math.floor(math.log10((high - low) / 50))
        return round(x, min(digits, 0) if values.unit else digits) + 0.0
    step = max(min(round_span((high - low) / 100), DAY), values.unit)
    x = float(round(x / step) * step)
    return min(max(x, 0.0), DAY - 1.0) if test.kind == "time" else x


def without_outliers(examples: Examples, term: Term, body: tuple[Condition, ...]) -> Examples:
    """Less the rows so far from the rest and from the thresholds that they would squash the plot."""
    values = term.values(examples.table)
    known = values[np.isfinite(values)]
    if term.as_column(examples.table.by_name).kind not in ("numeric", "duration") or not len(known):
        return examples
    q1, q3 = np.quantile(known, [0.25, 0.75])
    shown = [q1, q3, *(test.value for test in body if isinstance(test, Threshold | Equals) and test.term == term)]
    reach = OUTLYING * (max(shown) - min(shown))
    far = (values < min(shown) - reach) | (values > max(shown) + reach)
    return examples.take(np.flatnonzero(~far)) if q1 < q3 and far.any() else examples


def _tested(focus: Focus) -> list[Term | TextTest]:
    """What has a chart: each term whose value is tested, and each set of keywords."""
    body = focus.snapshot.run.rules[focus.position].body
    tests = (test for test in body if isinstance(test, ValueTest | TextTest))
    return list(dict.fromkeys(test.term if isinstance(test, ValueTest) else test for test in tests))


class ThresholdsTab(RuleTab):
    title = "Thresholds"
    tip = "Where the rule's conditions lie among the values of their columns, and how often its keywords occur."

    def empty(self, focus: Focus) -> Empty | None:
        none = Empty("chart-histogram", "No column is tested", "Add a condition under Edit to see it here.")
        return super().empty(focus) or (None if _tested(focus) else none)

    def build(self) -> QLayout:
        self.column, self.plot = Combo("The column to show"), PlotView("Thresholds")
        self.hint = Label(look="small", wrap=True)
        self._shown: _Shown | None = None
        self._held: tuple[int, Threshold] | None = None  # the one of `_bounds` that is being dragged
        self._dragged = False
        self.column.activated.connect(lambda: self.refresh(self.focus) if self.focus else None)
        self.plot.pressed.connect(self._grab)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(self._drop)
        return column(self.column, self.plot, self.hint, grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        subjects, chosen = _tested(focus), self.column.currentText()
        names = [str(subject)[:200] for subject in subjects]
        self.column.clear()
        self.column.addItems(names)
        self.column.setCurrentIndex(names.index(chosen) if chosen in names else 0)
        subject, model = subjects[self.column.currentIndex()], focus.snapshot.model
        examples, rule = focus.loaded.examples, model.rules[focus.position]
        if isinstance(subject, TextTest):
            place = focus.position, rule.body.index(subject)
            self.load(
                lambda control: keyword_effects(model, examples, *place, control),
                lambda effects: self._show_keywords(subject, effects),
            )
            return

        def count(control: Control) -> tuple[Distribution, int]:
            left = rows_left_to(model, examples, focus.position, subject, control)
            near = without_outliers(left, subject, rule.body)
            return distribution(near, subject, rule.head), left.weighted_count - near.weighted_count

        self.load(count, lambda found: self._show(focus, *found))

    def _show_keywords(self, test: TextTest, effects: list[KeywordEffect]) -> None:
        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.keywords import plot_keywords

            plot_keywords(ax, test, effects, dark)

        self._shown = self._held = None
        self.hint.setText(f"{WHICH_ROWS} A row with several keywords counts for each.")
        self.plot.unsetCursor()
        self.plot.plot(draw)

    def _show(self, focus: Focus, values: Distribution, far: int) -> None:
        old = self._shown and self._shown.focus
        same = old is not None and (old.snapshot.run.key, old.rule) == (focus.snapshot.run.key, focus.rule)
        self._shown, self._held = _Shown(focus, values), None
        movable = bool(self._bounds())
        outside = f" Off the scale: {several(far, 'row')}." * (far > 0)
        self.hint.setText(f"{WHICH_ROWS}{outside}{' Drag a dashed line to move that threshold.' * movable}")
        self.plot.setCursor(Qt.CursorShape.SizeHorCursor if movable else Qt.CursorShape.ArrowCursor)
        self._draw(focus.snapshot.rule(focus.position).body, keep=same)

    def _draw(self, body: tuple[Condition, ...], keep: bool = True) -> None:
        assert self._shown
        focus, values = self._shown
        head = focus.snapshot.run.rules[focus.position].head

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.thresholds import plot_threshold

            plot_threshold(ax, values, body, dark, head=short(head_text(head), 20) if head else "All rows")

        self.plot.plot(draw, keep=keep)

    def _bounds(self) -> list[tuple[int, Threshold]]:
        """The thresholds in the plot, each with its place in the body."""
        assert self._shown
        focus, values = self._shown
        body = focus.snapshot.rule(focus.position).body
        tests = enumerate(test.bound if isinstance(test, Equals) else test for test in body)
        return [(k, test) for k, test in tests if isinstance(test, Threshold) and test.term == values.term]

    def _moved(self, x: float) -> tuple[Condition, ...]:
        assert self._shown and self._held is not None
        (focus, values), (place, test) = self._shown, self._held
        body = focus.snapshot.rule(focus.position).body
        return (*body[:place], replace(body[place], value=snapped(test, x, values)), *body[place + 1 :])

    def _grab(self, x: float) -> None:
        if shown := self._shown:
            self._held = min(self._bounds(), key=lambda bound: abs(shown.values.line_of(bound[1]) - x), default=None)
            self._dragged = False

    def _drag(self, x: float) -> None:
        if self._held is not None:
            self._dragged = True
            self._draw(self._moved(x))

    def _drop(self, x: float) -> None:
        if self._shown and self._held is not None and self._dragged:
            change_rule(self.document, self._shown.focus, "Move a threshold of", body=self._moved(x))
        self._held = None
