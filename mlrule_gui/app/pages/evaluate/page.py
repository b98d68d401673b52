"""The Evaluate page. Each of its tabs is a page of its own, so it works only while it is in view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QTabWidget, QWidget

from mlrule_gui.app.page import MARGIN, Page
from mlrule_gui.app.pages.evaluate.compare import CompareTab
from mlrule_gui.app.pages.evaluate.cross_validation import CrossValidationTab
from mlrule_gui.app.pages.evaluate.groups import GroupsTab
from mlrule_gui.app.pages.evaluate.net import NetTab
from mlrule_gui.app.pages.evaluate.runs import RunsTab
from mlrule_gui.app.pages.evaluate.scores import ScoresTab
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.widgets.basics import column, panel, row, tooltip
from mlrule_gui.app.widgets.panels import Empty


class EvaluatePage(Page):
    kinds = ()  # Compare needs no run
    follows = Change.RUN | Change.DATA

    def empty(self) -> Empty | None:
        content = self.document.content
        return None if content.split or content.run or content.evaluations else self.no_data()

    def build(self) -> QLayout:
        document, self.tabs = self.document, QTabWidget()
        self.scores, self.net, self.runs = ScoresTab(document), NetTab(document), RunsTab(document)
        self.groups = GroupsTab(document)
        self.cross_validation, self.compare = CrossValidationTab(document), CompareTab(document)
        for tab, title, tip in (
            (self.scores, "Scores", "How good this run is, beside a trivial baseline."),
            (self.groups, "By group", "Is it as good for everybody? Scores in each group of any column."),
            (self.net, "Net", "How this net was trained, and rules that explain it."),
            (self.runs, "Runs side by side", "Every run's scores in one table."),
            (self.cross_validation, "Cross-validation", "This run's settings on several splits, for a steadier score."),
            (self.compare, "Compare learners", "Rules, nets and scikit-learn's learners on the same folds."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(tab, title), tooltip(tip))
        self.tabs.setCornerWidget(panel(row(MARGIN)), Qt.Corner.TopLeftCorner)
        return column(self.tabs, margins=(0, 4, 0, 0))

    @property
    def settled(self) -> bool:
        return super().settled and all(tab.settled for tab in self.findChildren(Page))

    def main_widget(self) -> QWidget:
        return self.tabs

    def refresh(self, change: Change) -> None:
        run, tabs = self.document.run, self.tabs
        is_net = bool(run and run.kind == "net")
        if tabs.currentWidget() is self.net and not is_net:
            tabs.setCurrentWidget(self.scores)
        tabs.setTabVisible(tabs.indexOf(self.net), is_net)
        if run and is_net and run.live and tabs.currentWidget() is self.scores:
            tabs.setCurrentWidget(self.net)
