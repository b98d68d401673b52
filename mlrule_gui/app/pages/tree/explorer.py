"""The page's content: pick a rule, a step and a search, and see the tree."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mlrule_gui.app.page import MARGIN, SPACING
from mlrule_gui.app.pages.tree.explained_rule import (
    AS_LEARNED,
    CONDITIONS,
    ExplainedRule,
    examples_of,
    has_heads_to_search,
)
from mlrule_gui.app.pages.tree.opening import most_instructive
from mlrule_gui.app.pages.tree.origins import uncounted
from mlrule_gui.app.state.changes import Change
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, button, column, divider, icon_button, row, scrolled
from mlrule_gui.app.widgets.panels import Card, Segmented
from mlrule_gui.app.widgets.tree.diagram import SEARCH_TIPS
from mlrule_gui.app.widgets.tree.formulas import setting_text
from mlrule_gui.app.widgets.tree.inspector import Inspector
from mlrule_gui.app.widgets.tree.large_type import Prose, large_type_button, type_size
from mlrule_gui.app.widgets.tree.narration import present_first
from mlrule_gui.app.widgets.tree.panel import TreePanel
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.conditions import columns_of
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.rules import Rule, head_text
from mlrule_gui.engine.seco.settings import SEARCHES
from mlrule_gui.plots.style import short

SIDE_WIDTH = 248
TIPS = SEARCH_TIPS | {
    AS_LEARNED: "The learner's own reasons for this head.",
    CONDITIONS: "The rule's conditions, one at a time, beside their rivals.",
}


def _summary(rule: Rule, has_heads: bool) -> str:
    """Its head and, where heads do not tell the rules apart, its columns."""
    columns = [] if has_heads else columns_of(rule.body)
    return short(head_text(present_first(rule.head, 8)) + f", by {name_list(columns)}" * bool(columns), 90)


class Explorer(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.explained: ExplainedRule | None = None
        self._asked: tuple[int, int | None, tuple[Rule, ...]] | None = None  # run, rule, and the rules that matter
        self._chosen_search: str | None = None
        self._preparer, self._sender = Worker(self, document.fail), Worker(self, document.fail)
        self.rules = Combo("The rule whose search is shown.", name="Rule")
        self.steps = Combo("A body grows one condition at a time, and has a best head after each.", name="Step")
        self.searches = Segmented(SEARCHES, SEARCH_TIPS)
        self.rule_text, self.origin, self.heading = ElidedLabel(), Prose(look="muted", scale=0.92), Prose(bold=True)
        self.panel, self.inspector = TreePanel(document, self.searches), Inspector()
        tip = "Take this body's rows and labels to the Pruning lab, where you can change them."
        self.lab_button = button("Open in the lab", self._open_in_lab, icon="flask-outline", tip=tip)
        pickers = row(
            icon_button("chevron-left", "Previous rule", lambda: self._turn(-1)),
            self.rules,
            icon_button("chevron-right", "Next rule", lambda: self._turn(1)),
            8,
            self.steps,
            8,
            self.lab_button,
            6,
            large_type_button(),
            spacing=2,
        )
        for position in (1, 4):
            pickers.setStretch(position, 1)
        self._side = Card("", scrolled(column(self.inspector, None, divider(), self.heading, self.origin, spacing=6)))
        main = row(self.panel, self._side, spacing=SPACING, grow=self.panel)
        self.setLayout(column(pickers, self.rule_text, main, margins=(MARGIN, 12, MARGIN, 12), grow=main))
        self.rules.activated.connect(document.select_rule)
        self.steps.activated.connect(self._draw)
        self.searches.chosen.connect(self._choose_search)
        self.panel.inspected.connect(self.inspector.set)
        self.panel.shown.connect(lambda diagram: self.origin.setText(diagram.note))
        type_size.changed.connect(self._follow_type_size)
        theme.changed.connect(self._follow_type_size)  # a style sheet puts back the font that it first saw
        self._follow_type_size()

    def _follow_type_size(self) -> None:
        self.rule_text.setFont(theme.font(type_size.scale, bold=True))
        self._side.setFixedWidth(round(SIDE_WIDTH * type_size.scale**0.6))

    def refresh(self, change: Change) -> None:
        run = self.document.run
        assert run
        index = 0 if run.live and self.document.rule is None else self.document.rule
        if change & Change.RUN:
            self._chosen_search = None
        if change & (Change.RUN | Change.MODEL):
            self._list_rules(run)
        # A searched head depends on the rules before it alone, so a list that grows leaves its tree be.
        last = None if index is None or run.run.settings.learner == "compact" else index + 1
        asked = run.key, index, uncounted(run.rules[:last])
        if (shown := self.explained.index if index is None and self.explained else index) is not None:
            self.rules.setCurrentIndex(shown)
        if change & Change.RUN or asked != self._asked or (self.explained and self.explained.run.live != run.live):
            self._asked, self.explained = asked, None
            self.steps.clear()
            self.lab_button.setEnabled(False)
            for label in (self.rule_text, self.heading, self.origin):
                label.setText("")
            self._sender.cancel()
            self.panel.wait()
            explain = partial(most_instructive, run) if index is None else partial(ExplainedRule.of, run, index)
            self._preparer.compute(explain, self._show)

    def _list_rules(self, run: NamedRun) -> None:
        has_heads = has_heads_to_search(examples_of(run))
        names = [f"Rule {index + 1}: {_summary(rule, has_heads)}" for index, rule in enumerate(run.rules)]
        if names[: self.rules.count()] != [self.rules.itemText(i) for i in range(self.rules.count())]:
            self.rules.clear()
        self.rules.addItems(names[self.rules.count() :])

    def _turn(self, by: int) -> None:
        self.document.select_rule(self.rules.currentIndex() + by)

    def _show(self, explained: ExplainedRule | None) -> None:
        if explained is None:
            return
        self.explained, last = explained, len(explained.steps) - 1
        self.rules.setCurrentIndex(explained.index)
        self.steps.addItems([f"Step {k}: {short(text, 90)}" for k, text in enumerate(explained.steps)])
        self.steps.setCurrentIndex(last)
        self.rule_text.setText(explained.text)
        self.lab_button.setEnabled(True)
        names = explained.searches
        for widget in (self.steps, self.lab_button):
            widget.setHidden(CONDITIONS in names)
        self.searches.setHidden(len(names) == 1)
        if names.keys() != self.searches.buttons.keys():
            self.searches.set_options(names, TIPS)
        self.searches.set_value(self._chosen_search if self._chosen_search in names else explained.first_search)
        self._draw()

    def _choose_search(self, search: str) -> None:
        self._chosen_search = search
        self._draw()

    def _draw(self) -> None:
        if not (explained := self.explained):
            return
        search = self.searches.value
        self.steps.setEnabled(search != AS_LEARNED)
        if search == AS_LEARNED:
            self.steps.setCurrentIndex(len(explained.steps) - 1)
        step, heading = self.steps.currentIndex(), explained.heading(search)
        self.heading.setText(heading)
        title = (
            f"{heading}: rule {explained.index + 1}" + f", step {step}" * (search in SEARCHES) + f". {explained.text}"
        )
        title += f"\n{setting_text(explained.settings)}." * (search in SEARCHES)
        self.panel.search(lambda control: explained.search(step, search, control), title)

    def _open_in_lab(self) -> None:
        if explained := self.explained:
            step, search = self.steps.currentIndex(), self.searches.value
            self._sender.compute(
                lambda control: explained.lab_example(step, search, control),
                lambda example: self.document.go("lab", example) if example and self.isVisible() else None,
            )
