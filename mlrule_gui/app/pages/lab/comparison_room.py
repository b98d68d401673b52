"""The searches side by side on the bench's matrix, and how their work grows with the labels."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.bench import Bench
from mlrule_gui.app.pages.lab.room import Room
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import column, icon_button, row, tooltip
from mlrule_gui.app.widgets.panels import Card
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.tree.canvas import Canvas
from mlrule_gui.app.widgets.tree.diagram import SEARCH_NAMES, SEARCH_TIPS
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size
from mlrule_gui.app.widgets.tree.panel import PREPARING
from mlrule_gui.app.widgets.tree.reasons import METHODS, Findings
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab import scaling
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.plots import style

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def growth_figure(means: Mapping[str, list[float]], scale: float, dark: bool) -> "Figure":
    figure = style.new_figure(dark=dark)
    ax = figure.add_subplot()
    colours = style.style_axes(ax, dark, grid="y")
    looks = (
        (colours.muted, "o", "-"),
        (colours.wrong, "s", "-"),
        (colours.right, "^", "-"),
        (colours.accent, "x", ":"),
    )
    for (search, name), (colour, marker, line) in zip(SEARCH_NAMES.items(), looks, strict=True):
        series = means[search]
        ax.plot(range(1, len(series) + 1), series, color=colour, marker=marker, ls=line, ms=5, label=name)
    ax.set(yscale="log", xlabel="Labels", ylabel="Heads scored")
    ax.minorticks_off()
    ax.yaxis.set_major_formatter("{x:,.0f}")
    style.count_axis(ax.xaxis, 10)
    ax.legend(loc="upper left", frameon=False, labelcolor=colours.text)
    for text in figure.findobj(lambda artist: hasattr(artist, "set_fontsize")):
        text.set(fontsize=9 * scale)  # type: ignore[call-arg]
    return figure


class SearchCard(Card):
    def __init__(self, search: str, bench: Bench) -> None:
        super().__init__(padding=10)
        self.count, self.verdict, self.canvas = Prose(bold=True, scale=1.05), Prose(), Canvas(overview=True)
        self.loss = Prose(look="wrong", bold=True)
        self.loss.setWordWrap(False)
        self._search, self._bench = search, bench
        self.count.setText(SEARCH_NAMES[search])
        self.count.setToolTip(tooltip(SEARCH_TIPS[search]))
        self.canvas.picked.connect(self._enlarge)
        self.canvas.opened.connect(self._enlarge)
        tools = row(self.count, icon_button("arrow-expand", f"Show “{SEARCH_NAMES[search]}” large", self._enlarge))
        tools.setStretch(0, 1)
        self.body.addLayout(
            column(tools, row(self.verdict, self.loss, grow=self.verdict), self.canvas, spacing=0, grow=self.canvas), 1
        )

    def show_search(self, diagram: SearchDiagram) -> None:
        findings, end = diagram.findings, diagram.steps
        trace, missed = findings.trace, findings.missed
        verdict = f"Best value {findings.value(trace.value)}: {findings.names(trace.best, 3, 14)}"
        loss = f"Missed {findings.value(missed.value)}" if missed and findings.lost_value else "Missed a tie"
        self.count.setText(f"{SEARCH_NAMES[self._search]}: {diagram.counter(end)}")
        self.verdict.setText(verdict if trace.best else "No head is allowed")
        self.verdict.setToolTip(tooltip(METHODS[trace.method]))
        self.loss.setText(loss if missed else "")
        self.canvas.show_tree(diagram.picture())
        self.canvas.set_moment(step=end, leader=diagram.leader(end), leader_tag=diagram.best_tag)

    def _enlarge(self) -> None:
        self._bench.set_settings(head_search=self._search)
        self._bench.loaded.emit()


class ComparisonRoom(Room):
    def __init__(self, document: Document, bench: Bench) -> None:
        super().__init__()
        self._bench = bench
        self._plotted: SeCoSettings | None = None
        self._means: Mapping[str, list[float]] = {}
        self._searcher, self._counter = Worker(self, document.fail), Worker(self, document.fail)
        self.cards = {search: SearchCard(search, bench) for search in SEARCH_NAMES}
        self.plot, cards = PlotView("Heads scored"), QGridLayout()
        cards.setSpacing(SPACING)
        for place, card in enumerate(self.cards.values()):
            cards.addWidget(card, *divmod(place, 2))
            cards.setColumnStretch(place % 2, 1)
            cards.setRowStretch(place // 2, 1)
        rows = scaling.COVERED + scaling.UNCOVERED
        method = f"With this setting: the mean of {scaling.MATRICES} random matrices of {rows} rows for each size."
        growth = Card("As the labels grow", column(self.plot, Prose(method, "muted"), grow=self.plot))
        growth.setFixedWidth(340)
        self.setLayout(row(cards, growth, spacing=SPACING, grow=cards))
        bench.changed.connect(self.invalidate)
        type_size.changed.connect(self._draw)

    def refresh(self) -> None:
        problem, settings = self._bench.exercise.problem, replace(self._bench.exercise.settings, head_search="auto")

        def search_all(control: Control) -> list[SearchDiagram]:
            searches = SEARCH_NAMES if kernels.wait_for("seco", control) else ()
            return [SearchDiagram(Findings(problem, replace(settings, head_search=each), True)) for each in searches]

        def count(control: Control) -> Mapping[str, list[float]]:
            return scaling.heads_scored(settings, control) if kernels.wait_for("seco", control) else {}

        for card in self.cards.values() if kernels.compiling() else ():
            card.canvas.say(PREPARING)
        self._searcher.compute(search_all, self._show)
        if settings != self._plotted:
            self._plotted = settings
            self._draw(means={})
            self._counter.compute(count, lambda means: self._draw(means=means))

    def _show(self, diagrams: list[SearchDiagram]) -> None:
        for card, diagram in zip(self.cards.values(), diagrams, strict=False):
            card.show_search(diagram)

    def _draw(self, *_: object, means: Mapping[str, list[float]] | None = None) -> None:
        self._means = self._means if means is None else means
        self.plot.plot(partial(growth_figure, self._means, type_size.scale) if self._means else None)
