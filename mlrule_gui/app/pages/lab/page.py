"""The Pruning lab. It needs no data set."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.deferred import DeferredPage
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.navigation import LabPayload


class LabPage(DeferredPage):
    kinds = ()
    follows = Change(0)
    needs = tuple(
        f"mlrule_gui.{name}"
        for name in ("engine.lab.variants", "engine.lab.covering", "export.lab_file", "export.lab_table")
    )

    def build(self) -> QWidget:
        from mlrule_gui.app.pages.lab.tabs import LabTabs

        self.tabs = LabTabs(self.document)
        return self.tabs

    def main_widget(self) -> QWidget:
        return self.tabs.main_widget()

    def receive(self, payload: LabPayload) -> None:
        self.tabs.receive(payload)
