"""A net's training: its error by epoch, a measure against D, and the button that learns a list to imitate it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLayout

from mlrule_gui.app.page import MARGIN, SPACING, Page
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.basics import Combo, Label, button, column, even_row, row
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.neural.imitation import explain_with_rules
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.plots.style import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ABOUT = (
    "A net gives no reasons. A short rule list can learn to imitate it. "
    "The list becomes a run of its own, with how often the two agree on held-out rows."
)


class NetTab(Page):
    kinds = ("net",)
    follows = Change.RUN | Change.MODEL | Change.STATUS

    def build(self) -> QLayout:
        self.errors, self.search = PlotView("Training error"), PlotView("Measure against D")
        self.measure = Combo("The measure to draw against D.", 14, name="Measure")
        self.measure.addItem("Rank sum", "g")
        for key, measure in MEASURES.items():
            self.measure.addItem(measure.title, key)
        self.measure.activated.connect(self._plot_search)
        self.status, self.about = Label(look="muted"), Label(wrap=True)
        self.explain = button("Explain with rules", self._explain, icon="format-list-numbered")
        self._drawn: tuple[Net, bool] | None = None
        tip = "The mean error of a training row in each pass over the rows. It should fall, and then level off."
        errors = Card("Training error", self.errors, self.status, tip=tip)
        tip = "D weighs the thresholds' part of the error. Each value is tried on inner folds of the training rows."
        plots = even_row(errors, Card("Choosing D", self.search, self.measure, tip=tip))
        explaining = Card("", row(self.about, self.explain, spacing=SPACING, grow=self.about))
        return column(plots, explaining, margins=(MARGIN, SPACING, MARGIN, MARGIN), spacing=SPACING, grow=plots)

    def refresh(self, change: Change) -> None:
        run, learning = self.document.run, self.document.learning
        assert run and isinstance(run.model, Net)
        net = run.model
        stopped = "Stopped after " if run.run.stopped_early else ""
        self.status.setText(learning.message if run.live else f"{stopped}{len(net.errors):,} epochs")
        self.explain.setEnabled(bool(run.training) and not learning.active)
        self.about.setText(_ABOUT if run.training else "To explain this net with rules, open its training data.")
        self.measure.setEnabled(net.search is not None)
        if change & Change.RUN:
            self.measure.choose(scaling if (scaling := getattr(run.run.settings, "scaling", "")) in MEASURES else "g")
        drawn, self._drawn = self._drawn, (net, run.live)
        if change & Change.RUN or not drawn or drawn[0] is not net:
            self.errors.plot(partial(_draw_errors, net), keep=not change & Change.RUN)
        if change & Change.RUN or not drawn or (drawn[0].search, drawn[1]) != (net.search, run.live):
            self._plot_search()

    def _plot_search(self) -> None:
        if self._drawn and self.document.run:
            (net, live), measure = self._drawn, self.measure.currentData()
            pending = live and not net.search and isinstance(getattr(self.document.run.run.settings, "scaling", 0), str)
            self.search.plot(partial(_draw_search, net, measure, pending and net.scaling is not None))

    def _explain(self) -> None:
        run, settings = self.document.run, CompactSettings()
        if not (run and run.split and (training := run.training) and isinstance(net := run.model, Net)):
            return
        held_out = run.held_out.examples.table if run.held_out else None

        def produce(control: Control) -> Iterator[Progress]:
            return (
                step.progress for step in explain_with_rules(net, training.examples.table, control, settings, held_out)
            )

        self.document.learning.add_run(f"Rules for {run.name}", settings, run.split, produce, imitates=run.key)


def _draw_errors(net: Net, ax: "Axes", dark: bool) -> None:
    from mlrule_gui.plots.nets import plot_errors

    plot_errors(ax, net, dark)


def _draw_search(net: Net, measure: str, pending: bool, ax: "Axes", dark: bool) -> None:
    from mlrule_gui.plots.nets import plot_search

    if pending:
        say(ax, "This appears once D is chosen.", dark)
    else:
        plot_search(ax, net, dark, measure=measure)
