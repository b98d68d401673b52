"""The searches side by side on the lab's matrix, and how their work grows with the labels."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QStackedWidget

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import column, even_row, icon_button, panel, row, tooltip
from mlrule_gui.app.widgets.panels import Card, Segmented
from mlrule_gui.app.widgets.plot import PlotView
from mlrule_gui.app.widgets.tree.canvas import Canvas
from mlrule_gui.app.widgets.tree.diagram import SEARCH_TIPS
from mlrule_gui.app.widgets.tree.large_type import Prose, type_size
from mlrule_gui.app.widgets.tree.narration import METHODS, NarratedSearch
from mlrule_gui.app.widgets.tree.panel import PREPARING
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.lab import scaling
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.trace import Trace
from mlrule_gui.engine.seco.settings import SEARCHES, SeCoSettings
from mlrule_gui.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GROWTH = "growth"
HOW_COUNTED = (
    f"With this setting: the mean of {scaling.MATRICES} random matrices of {scaling.COVERED + scaling.UNCOVERED} rows "
    "for each size."
)


def draw_growth(means: Mapping[str, list[float]], scale: float, ax: "Axes", dark: bool) -> None:
    colours = style.style_axes(ax, dark, grid="y")
    looks = (
        (colours.muted, "o", "-"),
        (colours.wrong, "s", "-"),
        (colours.right, "^", "-"),
        (colours.accent, "x", ":"),
    )
    for (search, name), (colour, marker, line) in zip(SEARCHES.items(), looks, strict=True):
        series = means[search]
        ax.plot(range(1, len(series) + 1), series, color=colour, marker=marker, ls=line, ms=5, label=name)
    ax.set(yscale="log", xlabel="Labels", ylabel="Heads scored")
    ax.minorticks_off()
    ax.yaxis.set_major_formatter("{x:,.0f}")
    style.count_axis(ax.xaxis, 10)
    ax.legend(loc="upper left", frameon=False, labelcolor=colours.text)
    for text in ax.findobj(lambda artist: hasattr(artist, "set_fontsize")):
        text.set(fontsize=9 * scale)  # type: ignore[call-arg]


class SearchCard(Card):
    """One search's result."""

    def __init__(self, search: str) -> None:
        super().__init__(padding=10)
        self.count, self.verdict, self.loss = Prose(bold=True), Prose(), Prose(look="wrong", bold=True)
        self._search = search
        self.count.setText(SEARCHES[search])
        self.count.setToolTip(tooltip(SEARCH_TIPS[search]))
        self.body.addLayout(column(self.count, self.verdict, self.loss, None, spacing=2))

    def show_search(self, diagram: SearchDiagram) -> None:
        narrated = diagram.narrated
        trace, missed = narrated.trace, narrated.missed

        def value_of(result: Trace) -> str:
            value, decimal = narrated.box_value(result.best, result.value)
            return f"{value} ({decimal})" if decimal else value

        verdict = (
            f"Found {value_of(trace)}: {narrated.names(trace.best, 4, 14)}" if trace.best else "No head is allowed"
        )
        loss = f"Missed {value_of(missed)}" if missed and narrated.lost_value else "Missed a tie"
        self.count.setText(f"{SEARCHES[self._search]}: {trace.scored} of {narrated.total()} scored")
        self.verdict.setText(verdict)
        self.verdict.setToolTip(tooltip(METHODS[trace.method]))
        self.loss.setText(loss if missed else "")
        self.loss.setVisible(bool(missed))


class ComparisonPane(Card):
    """One search's tree, or the plot."""

    def __init__(self, state: LabState, view: str) -> None:
        super().__init__(padding=10)
        self._state = state
        self._diagrams: dict[str, SearchDiagram] = {}
        tips = {**SEARCH_TIPS, GROWTH: "The heads that each search scores, against the number of labels."}
        self.views = Segmented({**SEARCHES, GROWTH: "As the labels grow"}, tips)
        self.canvas, self.plot, self._stack = Canvas(overview=True), PlotView("Heads scored"), QStackedWidget()
        self.plot_note = Prose(look="muted")
        self._stack.addWidget(self.canvas)
        self._stack.addWidget(panel(column(self.plot, self.plot_note, grow=self.plot)))
        self._enlarger = icon_button("arrow-expand", "Show this search large", self._enlarge)
        self.body.addLayout(column(row(self.views, None, self._enlarger), self._stack, grow=self._stack), 1)
        self.views.chosen.connect(self._show)
        self.canvas.picked.connect(self._enlarge)
        self.canvas.opened.connect(self._enlarge)
        self.turn_to(view)

    def turn_to(self, view: str) -> None:
        self.views.set_value(view)
        self._show()

    def set(self, diagrams: dict[str, SearchDiagram]) -> None:
        self._diagrams = diagrams
        self._show()

    def _show(self) -> None:
        plotting = self.views.value == GROWTH
        self._stack.setCurrentIndex(int(plotting))
        self._enlarger.setVisible(not plotting)
        if diagram := self._diagrams.get(self.views.value):
            end = diagram.steps
            diagram.fit(self.canvas.room)
            self.canvas.show_tree(diagram.picture())
            self.canvas.set_moment(step=end, leader=diagram.leader(end), leader_tag=diagram.best_tag)

    def _enlarge(self) -> None:
        self._state.set_settings(head_search=self.views.value)
        self._state.loaded.emit()


class ComparisonTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._state = state
        self._plotted: SeCoSettings | None = None
        self._means: Mapping[str, list[float]] = {}
        self._searcher, self._counter = Worker(self, document.fail), Worker(self, document.fail)
        self.cards = {search: SearchCard(search) for search in SEARCHES}
        self.panes = ComparisonPane(state, "prune"), ComparisonPane(state, GROWTH)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(SPACING)
        grid.setRowStretch(1, 1)
        for index, card in enumerate(self.cards.values()):
            grid.addWidget(card, 0, index)
            grid.setColumnStretch(index, 1)
        grid.addLayout(even_row(*self.panes), 1, 0, 1, len(self.cards))
        state.changed.connect(self.invalidate)
        type_size.changed.connect(self._draw)
        self._draw()

    def show_growth(self) -> None:
        self.panes[-1].turn_to(GROWTH)

    def refresh(self) -> None:
        problem, settings = self._state.example.problem, replace(self._state.example.settings, head_search="auto")

        def search_all(control: Control) -> list[SearchDiagram]:
            searches = SEARCHES if kernels.wait_for("seco", control) else ()
            return [
                SearchDiagram(NarratedSearch(problem, replace(settings, head_search=each), True)) for each in searches
            ]

        def count(control: Control) -> Mapping[str, list[float]]:
            return scaling.heads_scored(settings, control) if kernels.wait_for("seco", control) else {}

        for pane in self.panes if kernels.compiling() else ():
            pane.canvas.say(PREPARING)
        self._searcher.compute(search_all, self._show)
        if settings != self._plotted:
            self._plotted = settings
            self._draw(means={})
            self._counter.compute(count, lambda means: self._draw(means=means))

    def _show(self, diagrams: list[SearchDiagram]) -> None:
        for card, diagram in zip(self.cards.values(), diagrams, strict=False):
            card.show_search(diagram)
        for pane in self.panes:
            pane.set(dict(zip(SEARCHES, diagrams, strict=False)))

    def _draw(self, *_: object, means: Mapping[str, list[float]] | None = None) -> None:
        self._means = self._means if means is None else means
        self.panes[0].setHidden(type_size.large)  # large type needs the whole width
        for pane in self.panes:
            pane.plot.plot(partial(draw_growth, self._means, type_size.scale) if self._means else None)
            pane.plot_note.setText(HOW_COUNTED if self._means else PREPARING if kernels.compiling() else "Counting…")
