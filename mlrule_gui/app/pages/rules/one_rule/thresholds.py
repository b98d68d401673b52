"""A rule's tests on the distribution of their term. A threshold can be dragged."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.edits import change_rule
from mlrule_gui.app.pages.rules.pane import RuleTab
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.widgets.basics import Combo, Label, column
from mlrule_gui.app.widgets.panels import Empty
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.engine import phrases
from mlrule_gui.engine.analysis.summary import Distribution, distribution
from mlrule_gui.engine.conditions import Condition, Term, Threshold, terms_of
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import head_text
from mlrule_gui.engine.table import Examples
from mlrule_gui.plots.style import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OUTLYING = 3  # times the interquartile range, as in a box plot


class _Shown(NamedTuple):
    focus: Focus
    values: Distribution


def snapped(x: float, values: Distribution) -> float:
    """A round value near `x`, no finer than a pointer can aim."""
    low, high = float(values.edges[0]), float(values.edges[-1])
    x = min(max(x, low), high)
    if values.column.kind == "date":
        unit = phrases.DAY if high - low > 6 * phrases.DAY else 1
        return float(round(x / unit) * unit)
    digits = -math.floor(math.log10((high - low) / 50))
    if (values.edges % 1 == 0.5).all():  # whole numbers: the line for 4 lies between the bars of 4 and 5
        x, digits = x - 0.5, min(digits, 0)
    return round(x, digits) + 0.0


def without_outliers(examples: Examples, term: Term, body: tuple[Condition, ...]) -> Examples:
    """A term's columns, less the rows so far from the rest and from the thresholds that they would squash the plot."""
    table = examples.table.conform([examples.table.column(name) for name in term.columns])
    values, alone = term.values(table), Examples(table, examples.labels, examples.truth, weights=examples.weights)
    known = values[np.isfinite(values)]
    if term.as_column(table.by_name).kind != "numeric" or not len(known):
        return alone
    q1, q3 = np.quantile(known, [0.25, 0.75])
    shown = [q1, q3, *(test.value for test in body if isinstance(test, Threshold) and test.term == term)]
    reach = OUTLYING * (max(shown) - min(shown))
    far = (values < min(shown) - reach) | (values > max(shown) + reach)
    return alone.take(np.flatnonzero(~far)) if q1 < q3 and far.any() else alone


def _tested(focus: Focus) -> list[Term]:
    return terms_of(focus.snapshot.run.rules[focus.position].body)


class ThresholdsTab(RuleTab):
    title = "Thresholds"
    tip = "Where the rule's conditions lie among the values of their columns."

    def empty(self, focus: Focus) -> Empty | None:
        none = Empty("chart-histogram", "No column is tested", "Add a condition under Edit to see it here.")
        return super().empty(focus) or (None if _tested(focus) else none)

    def build(self) -> QLayout:
        self.column, self.plot = Combo("The column to show"), PlotView("Thresholds")
        self.hint = Label(look="small", wrap=True)
        self._shown: _Shown | None = None
        self._held: int | None = None  # the position in the body of the threshold being dragged
        self._dragged = False
        self.column.activated.connect(lambda: self.refresh(self.focus) if self.focus else None)
        self.plot.pressed.connect(self._grab)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(self._drop)
        return column(self.column, self.plot, self.hint, grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        terms, chosen = _tested(focus), self.column.currentText()
        term = next((term for term in terms if str(term) == chosen), terms[0])
        self.column.clear()
        self.column.addItems(list(map(str, terms)))
        self.column.setCurrentIndex(terms.index(term))
        examples, rule = focus.loaded.examples, focus.snapshot.run.rules[focus.position]

        def count(_: object) -> tuple[Distribution, int]:
            near = without_outliers(examples, term, rule.body)
            return distribution(near, term, rule.head), examples.weighted_count - near.weighted_count

        self.load(count, lambda found: self._show(focus, *found))

    def _show(self, focus: Focus, values: Distribution, far: int) -> None:
        old = self._shown and self._shown.focus
        same = old is not None and (old.snapshot.run.key, old.rule) == (focus.snapshot.run.key, focus.rule)
        self._shown, self._held = _Shown(focus, values), None
        movable = bool(self._bounds())
        outside = f"Off the scale: {several(far, 'row')}." * (far > 0)
        self.hint.setText(f"{'Drag a dashed line to move that threshold.' * movable} {outside}".strip())
        self.hint.setVisible(bool(self.hint.text()))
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

    def _bounds(self) -> dict[int, Threshold]:
        """The thresholds in the plot, by their position in the body."""
        assert self._shown
        focus, values = self._shown
        body = enumerate(focus.snapshot.rule(focus.position).body)
        return {k: test for k, test in body if isinstance(test, Threshold) and test.term == values.term}

    def _moved(self, x: float) -> tuple[Condition, ...]:
        assert self._shown and self._held is not None
        focus, values = self._shown
        body = list(focus.snapshot.rule(focus.position).body)
        body[self._held] = replace(self._bounds()[self._held], value=snapped(x, values))
        return tuple(body)

    def _grab(self, x: float) -> None:
        bounds = self._bounds()
        self._held, self._dragged = min(bounds, key=lambda k: abs(bounds[k].value - x), default=None), False

    def _drag(self, x: float) -> None:
        if self._held is not None:
            self._dragged = True
            self._draw(self._moved(x))

    def _drop(self, x: float) -> None:
        if self._shown and self._held is not None and self._dragged:
            change_rule(self.document, self._shown.focus, "Move a threshold of", body=self._moved(x))
        self._held = None
