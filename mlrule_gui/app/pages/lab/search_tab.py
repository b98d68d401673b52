"""The matrix beside its search tree."""

from mlrule_gui.app import kernels
from mlrule_gui.app.page import SPACING
from mlrule_gui.app.pages.lab.exercise_text import full_setting_text
from mlrule_gui.app.pages.lab.matrix_editor import MatrixCard, MatrixEditor
from mlrule_gui.app.pages.lab.matrix_picture import matrix_picture
from mlrule_gui.app.pages.lab.remarks import remarks
from mlrule_gui.app.pages.lab.state import LabState
from mlrule_gui.app.pages.lab.tab import LabTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import row
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.tree.diagram import SEARCH_TIPS, Details
from mlrule_gui.app.widgets.tree.inspector import Inspector
from mlrule_gui.app.widgets.tree.large_type import Prose
from mlrule_gui.app.widgets.tree.narration import NarratedSearch
from mlrule_gui.app.widgets.tree.panel import TreePanel
from mlrule_gui.app.widgets.tree.search_diagram import SearchDiagram
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.trace import Head
from mlrule_gui.engine.seco.settings import SEARCHES


class SearchTab(LabTab):
    def __init__(self, document: Document, state: LabState) -> None:
        super().__init__()
        self._state, self._wanted_head = state, Head()
        self.editor, self.inspector, self.remarks = MatrixEditor(state), Inspector(), Prose(look="muted")
        self.searches = Segmented(SEARCHES, SEARCH_TIPS)
        self.panel = TreePanel(document, self.searches)
        side = MatrixCard(self.editor, self.inspector, self.remarks)
        self.setLayout(row(side, self.panel, spacing=SPACING, grow=self.panel))
        self.searches.chosen.connect(lambda search: state.set_settings(head_search=search))
        self.panel.inspected.connect(self._inspect)
        state.changed.connect(self.invalidate)

    def point_at(self, head: Head) -> None:
        """Select this head once the tree that is being made is there."""
        self._wanted_head = head

    def refresh(self) -> None:
        example, problem = self._state.example, self._state.example.problem

        def search(control: Control) -> SearchDiagram | None:
            ready = kernels.wait_for("seco", control)
            return SearchDiagram(NarratedSearch(problem, example.settings, exact=True)) if ready else None

        self._wanted_head = ()
        self.searches.set_value(example.settings.head_search)
        self.remarks.setText(remarks(example, None))
        title = f"{example.heading}\n{full_setting_text(example)}. Search: {SEARCHES[example.settings.head_search]}."
        self.panel.search(search, title, matrix_picture(example))

    def _inspect(self, details: Details | None) -> None:
        diagram, example = self.panel.diagram, self._state.example
        current = isinstance(diagram, SearchDiagram) and diagram.narrated.problem is example.problem
        if isinstance(diagram, SearchDiagram) and current and self._wanted_head:
            head, self._wanted_head = self._wanted_head, ()
            self.panel.select(diagram.current(1 + [node.head for node in diagram.nodes].index(head)))
            return
        self.inspector.set(details)
        self.editor.grid.mark(details if current else None)
        self.remarks.setText(remarks(example, details if current else None))
