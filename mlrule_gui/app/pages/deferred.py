"""A page whose content needs the search engine, which is too slow to import on the GUI thread."""

from importlib import import_module

from mlrule_gui.app.page import Page
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.panels import Empty


class DeferredPage(Page):
    """Its `build` may import whatever rests on the modules in `needs`."""

    needs: tuple[str, ...] = ()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._importer, self._imported = self.worker(outlives_run=True), False

    def empty(self) -> Empty | None:
        if (empty := super().empty()) or self._imported:
            return empty
        if not self._importer.busy:
            needs = self.needs
            self._importer.compute(lambda _: list(map(import_module, needs)), self._on_imported)
        return Empty("timer-sand", "Preparing…")

    def _on_imported(self, _: object) -> None:
        self._imported = True
        self._apply_pending()
