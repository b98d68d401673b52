"""All that can stand beside the list: one rule, the whole list, suggestions or an update."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from mlrule_gui.app.pages.rules.edits import RuleActions
from mlrule_gui.app.pages.rules.figure_fields import figures_text
from mlrule_gui.app.pages.rules.new_rows.notice import DriftNotice
from mlrule_gui.app.pages.rules.new_rows.update_pane import UpdatePane
from mlrule_gui.app.pages.rules.one_rule.editor import EditorTab
from mlrule_gui.app.pages.rules.one_rule.rows import RowsTab
from mlrule_gui.app.pages.rules.one_rule.steps import StepsTab
from mlrule_gui.app.pages.rules.one_rule.stop import StopTab
from mlrule_gui.app.pages.rules.one_rule.thresholds import ThresholdsTab
from mlrule_gui.app.pages.rules.snapshot import Focus, ListResult
from mlrule_gui.app.pages.rules.suggestions import SuggestionsPane
from mlrule_gui.app.pages.rules.tabs import SidePane, Tab
from mlrule_gui.app.pages.rules.whole_list.changes import ChangesTab
from mlrule_gui.app.pages.rules.whole_list.gains import GainsTab
from mlrule_gui.app.pages.rules.whole_list.length import LengthTab
from mlrule_gui.app.pages.rules.whole_list.shape import FlowTab, GraphTab, StatisticsTab
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.navigation import Errors
from mlrule_gui.app.widgets.basics import icon_button

WIDTH = 400


def _button_for(action: QAction) -> QToolButton:
    made = icon_button("close", action.text())
    made.setDefaultAction(action)
    return made


def _counts_text(focus: Focus, result: ListResult | None) -> str:
    if not focus.snapshot.run.rules[focus.position].enabled:
        return "Switched off, so it is skipped."
    if focus.rows is None:
        return "Opened without its data."
    if result is None:
        return "Counting…"
    found, figures = result.coverage[focus.position], figures_text(result.figures[focus.position])
    return f"Matches {found.matches:,} and decides {found.decides:,} of the {focus.rows}. {figures}".strip()


class Panes(QStackedWidget):
    """It is hidden while no pane is open."""

    switched = Signal()  # a pane opened or closed, or the whole list's shows another tab

    def __init__(self, document: Document, commands: RuleActions, drift: DriftNotice, table: QWidget) -> None:
        """`table` gets the focus that a pane gives up."""
        super().__init__()
        self._document, self._table = document, table
        self._focus: Focus | None = None
        self.editor, self.thresholds = EditorTab(document), ThresholdsTab(document)
        self.steps, self.rule_rows, self.stop = StepsTab(document), RowsTab(document), StopTab(document)
        self.flow, self.gains, self.length = FlowTab(document), GainsTab(document), LengthTab(document)
        self.graph, self.statistics, self.changes = GraphTab(document), StatisticsTab(document), ChangesTab(document)
        more = icon_button("dots-horizontal", "More")
        more.clicked.connect(lambda: commands.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        tools = [*map(_button_for, (commands.up, commands.down, commands.pin, commands.switch, commands.delete)), more]
        self.rule_pane = SidePane("Rule", (self.editor, self.thresholds, self.steps, self.rule_rows, self.stop), *tools)
        self.list_pane = SidePane(
            "Whole list", (self.flow, self.gains, self.length, self.graph, self.statistics, self.changes)
        )
        self.list_pane.note.hide()
        self.suggestions, self.update_pane = SuggestionsPane(document, self.suggest), UpdatePane(document, drift)
        self.rule_pane.body.insertLayout(1, self.suggestions.links)
        for pane in (self.rule_pane, self.list_pane, self.suggestions, self.update_pane):
            self.addWidget(pane)
            pane.closed.connect(self.close_pane)
        self.setMinimumWidth(WIDTH - 20)
        self.hide()
        self.list_pane.tabs.currentChanged.connect(self.switched)
        commands.naming.triggered.connect(self._ask_name)
        drift.update_asked.connect(lambda: self.open(self.update_pane))

    def shows(self, part: QWidget) -> bool:
        """Whether a pane or a tab is in view."""
        return not self.isHidden() and part.isVisibleTo(self)

    def open(self, part: QWidget) -> None:
        """Bring a pane or a tab into view. The rule's pane needs a selected rule."""
        for pane in (self.rule_pane, self.list_pane):
            if isinstance(part, Tab) and pane.isAncestorOf(part):
                pane.tabs.setCurrentWidget(part)
                part = pane
        if part is not self.rule_pane or self._document.rule is not None:
            self.setCurrentWidget(part)
            self.show()
            self.switched.emit()

    def close_pane(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self._table):
            self._table.setFocus()
        self.hide()
        self.switched.emit()

    def follow(self, focus: Focus, result: ListResult | None) -> None:
        """`result` has the counts on the focus's rows, once they are known."""
        about_rule = [self.rule_pane, *[self.suggestions] * (self.suggestions.tab.errors is None)]
        if focus.rule is None and self.currentWidget() in about_rule:
            self.close_pane()
        self._focus = focus._replace(before=None)
        self.rule_pane.follow(self._focus)
        self.suggestions.follow(self._focus)
        self.list_pane.follow(focus._replace(rule=None))
        if focus.rule is not None:
            self.rule_pane.title.setText(f"Rule {focus.rule + 1}")
            self.rule_pane.note.setText(_counts_text(focus, result))

    def suggest(self, errors: Errors | None) -> None:
        """New rules for some errors or, with None, changes of the selected rule."""
        assert self._focus
        self.suggestions.tab.ask(errors)
        self.suggestions.follow(self._focus)
        self.open(self.suggestions)
        self._table.setFocus()

    def _ask_name(self) -> None:
        self.open(self.editor)
        self.editor.ask_name()
