"""The matrix beside its search tree."""

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.matrix_editor import MatrixEditor
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import column, row, scrolled
from mlrule_gui.app.widgets.panels import Card, Segmented
from mlrule_gui.app.widgets.tree.diagram import SEARCH_TIPS, Details
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.inspector import Inspector
from mlrule_gui.app.widgets.tree.large_type import type_size
from mlrule_gui.app.widgets.tree.narration import NarratedSearch
from mlrule_gui.app.widgets.tree.panel import TreePanel
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.settings import SEARCHES

SIDE_WIDTH = 300


class SearchTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._state = state
        self.editor, self.inspector = MatrixEditor(state), Inspector()
        self.searches = Segmented(SEARCHES, SEARCH_TIPS)
        self.panel = TreePanel(document, self.searches)
        self._side = Card("", scrolled(column(self.editor, self.inspector, spacing=4, grow=self.inspector)), padding=10)
        self.setLayout(row(self._side, self.panel, spacing=SPACING, grow=self.panel))
        self.searches.chosen.connect(lambda search: state.set_settings(head_search=search))
        self.panel.inspected.connect(self._inspect)
        state.changed.connect(self.invalidate)
        type_size.changed.connect(self._fit_side)
        self._fit_side()

    def refresh(self) -> None:
        exercise = self._state.exercise

        def search(control: Control) -> SearchDiagram | None:
            ready = kernels.wait_for("seco", control)
            return SearchDiagram(NarratedSearch(exercise.problem, exercise.settings, exact=True)) if ready else None

        self.searches.set_value(exercise.settings.head_search)
        self.panel.search(search, f"{exercise.title}. {setting_text(exercise.settings)}")

    def _inspect(self, details: Details | None) -> None:
        diagram = self.panel.diagram
        current = isinstance(diagram, SearchDiagram) and diagram.narrated.problem is self._state.exercise.problem
        self.inspector.set(details)
        self.editor.grid.mark(details if current else None)

    def _fit_side(self) -> None:
        self._side.setFixedWidth(round(SIDE_WIDTH * type_size.scale**0.6))
