"""The flow of rows down the list, the graph of its labels, and its statistics."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import Tab
from mlrule_gui.app.widgets.basics import Label, column, divider, row, scrolled
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.engine.analysis.coverage import Flow, coverage, flow
from mlrule_gui.engine.analysis.structure import STATISTIC_WORDS, Statistics, statistics
from mlrule_gui.engine.evaluation.targets import Target

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FlowTab(Tab):
    title = "Flow"
    tip = "How many rows arrive at each rule, and what it does to them."

    def build(self) -> QLayout:
        self.plot = PlotView("Flow of rows")
        self.flow: Flow | None = None
        self.plot.pressed.connect(lambda x: self.document.select_rule(round(x) - 1))
        hint = Label("Click a bar to find its rule.", "small", wrap=True)
        return column(self.plot, hint, grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        model, examples = focus.snapshot.model, focus.loaded.examples
        self.load(lambda control: flow(coverage(model, examples, control), examples.weighted_count), self._show)

    def outline_selected(self) -> None:
        """Outline the selected rule's bar."""
        if self.focus and self.isVisible() and not self.worker.busy and not self.empty(self.focus):
            self._draw(keep=True)

    def _show(self, found: Flow) -> None:
        self.flow = found
        self._draw(keep=False)

    def _draw(self, keep: bool) -> None:
        found, rule = self.flow, self.document.rule
        assert found
        selected = rule if rule is not None and rule < len(found.arrives) else None

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.lists import plot_flow

            plot_flow(ax, found, dark, selected)

        self.plot.plot(draw, keep=keep)


class GraphTab(Tab):
    title = "Labels"
    tip = "Which labels depend on which others, and which are predicted together."
    needs_rows = False

    def applies(self, focus: Focus) -> bool:
        return Target.kind_of(focus.snapshot.model) == "labels"

    def build(self) -> QLayout:
        self.plot = PlotView("Label dependencies")
        self._run_key: int | None = None
        hint = "An arrow leads from a label that a rule tests to one that it sets. More rules make a line thicker."
        return column(self.plot, Label(hint, "small", wrap=True), grow=self.plot)

    def refresh(self, focus: Focus) -> None:
        model = focus.snapshot.model

        def draw(ax: "Axes", dark: bool) -> None:
            from mlrule_gui.plots.dependencies import plot_dependencies

            plot_dependencies(ax, model, dark)

        self.plot.plot(draw, keep=focus.snapshot.run.key == self._run_key)
        self._run_key = focus.snapshot.run.key


class StatisticsTab(Tab):
    title = "Statistics"
    tip = "The size and make-up of the list."
    needs_rows = False

    def applies(self, focus: Focus) -> bool:
        """Of other lists, the heading says all."""
        return Target.kind_of(focus.snapshot.model) == "labels"

    def build(self) -> QLayout:
        self.values = {key: Label(look="strong", tip=tip) for key, (_, tip) in STATISTIC_WORDS.items()}
        lines = column(spacing=9, margins=(2, 4, 2, 0))
        for key, (title, tip) in STATISTIC_WORDS.items():
            lines.addLayout(row(Label(title, tip=tip), None, self.values[key]))
            lines.addWidget(divider())
        lines.addStretch(1)
        return column(scrolled(lines))

    def refresh(self, focus: Focus) -> None:
        model = focus.snapshot.model
        self.load(lambda _: statistics(model), self._show)

    def _show(self, found: Statistics) -> None:
        for key, value in found._asdict().items():
            self.values[key].setText(f"{value:,}" if isinstance(value, int) else f"{value:.2f}" if value else "–")
