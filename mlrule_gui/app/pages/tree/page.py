"""The Search tree page: the search for a rule's head, or for its conditions."""

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.deferred import DeferredPage
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.panels import Empty


class TreePage(DeferredPage):
    follows = Change.RUN | Change.MODEL | Change.RULE
    needs = ("mlrule_gui.app.pages.tree.opening",)

    def empty(self) -> Empty | None:
        run, document = self.document.run, self.document
        if not run or run.kind != "rules":
            return super().empty()
        if not run.row_sets:
            return self.no_data()
        if run.live and (not run.rules or run.run.settings.learner == "compact"):  # which revises its rules to the end
            text = "A rule's tree appears here once the rule is final."
            return Empty("timer-sand", "Learning…", text, {"Stop": document.learning.stop})
        if not run.rules:
            text = "There is no head search to show. The Pruning lab has some to try."
            return Empty(
                "sitemap-outline", "This list has no rules", text, {"Open the lab": lambda: document.go("lab")}
            )
        return super().empty()

    def build(self) -> QWidget:
        from mlrule_gui.app.pages.tree.explorer import Explorer

        self.explorer = Explorer(self.document)
        return self.explorer

    def main_widget(self) -> QWidget:
        return self.explorer.panel.canvas

    def refresh(self, change: Change) -> None:
        self.explorer.refresh(change)
