"""Why the row did or did not get a label, and the smallest change that would flip it."""

from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.state.document import Document
from mlrule_gui.app.widgets.basics import Combo, Icon, Label, button, clear, column, row, scrolled, tooltip
from mlrule_gui.app.widgets.picker import NamePicker
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine.analysis.row import brief_phrase, rate_sentence
from mlrule_gui.engine.analysis.why_not import WhyNot
from mlrule_gui.engine.conditions import FeatureTest, TextTest
from mlrule_gui.engine.phrases import word_list
from mlrule_gui.plots.style import short

_MAX_CONDITIONS = 20
_NBSP = "\N{NO-BREAK SPACE}"


class WhyView(QWidget):
    tried = Signal(object)  # changed values, by column name
    rule_opened = Signal(int)

    def __init__(self, document: Document, worker: Worker) -> None:
        super().__init__()
        self._document = document
        self.case: Case | None = None
        self._worker, self._stale = worker, False
        self._labels: tuple[str, ...] = ()
        self.question = Label(look="strong")
        self.label = Combo("Ask about any label.", 12, name="The label to ask about")
        self.label.activated.connect(self._ask)
        self._answer = column(spacing=6, margins=(0, 2, 6, 0))
        area = scrolled(column(self._answer, None))
        head = row(self.question, self.label, grow=self.label)
        tip = "Columns that the smallest change must leave alone, such as an age. The project keeps this choice."
        self.fixed, self._fixable = NamePicker(names := list[str]()), names
        self.fixed.setAccessibleName("Columns that cannot change")
        self.fixed.setToolTip(tooltip(tip))
        self.fixed.changed.connect(self._fix)
        foot = row(Label("Cannot change", "muted", tip=tip), self.fixed, grow=self.fixed)
        self.setLayout(column(head, area, foot, margins=(0, 8, 0, 0), grow=area))

    def show_case(self, case: Case, label: int | None) -> None:
        """Without a label, the chosen one stays."""
        self.case = case
        if case.listing.labels != self._labels:
            self._labels = case.listing.labels
            self.label.setVisible(len(self._labels) > 1)
            self.label.clear()
            self.label.addItems([short(name, 60) for name in self._labels])
        if label is not None:
            self.label.setCurrentIndex(label)
        self._ask()

    def ask_about(self, label: int) -> None:
        self.label.setCurrentIndex(label)
        self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._ask()

    def _fix(self) -> None:
        """The columns of other runs stay as they are."""
        others = [name for name in self._document.content.fixed_columns if name not in self._fixable]
        self._document.set_fixed_columns([*others, *self.fixed.chosen])
        self._ask()

    def _ask(self) -> None:
        self._worker.cancel()
        clear(self._answer)
        self._stale = not self.isVisible()
        if self._stale or not ((case := self.case) and case.walk):
            return
        label, self._fixable[:] = self.label.currentIndex(), case.used
        self.fixed.choose(fixed := [name for name in self._document.content.fixed_columns if name in case.used])
        only = f" {short(self._labels[0], 32)}?" * (len(self._labels) == 1)
        self.question.setText(("Why" if case.prediction[label] else "Why not") + only)
        self._answer.addWidget(Label("Searching…", "muted"))
        self._worker.compute(lambda _: case.why(label, fixed), lambda why: self._show(case, why))

    def _show(self, case: Case, why: WhyNot) -> None:
        answer = self._answer
        clear(answer)
        answer.addWidget(Label(_short_reason(case, why), wrap=True))
        assert case.walk
        if rate := rate_sentence(case.listing.run.decision_list, case.walk, why.label):
            answer.addWidget(Label(rate, tip="It is estimated on the training rows.", wrap=True))
        tip = "The fewest columns, each changed as little as will do. It describes the rules, not cause and effect."
        answer.addLayout(column(4, Label("Smallest change", "section", tip=tip)))
        remedy, tools = Label(why.remedy, wrap=True), []
        if why.changes:
            tip = "See the row with this change. Your data stays as it is."
            tools.append(button("Try it", lambda: self._try(case, why), icon="flask-outline", tip=tip))
        answer.addLayout(row(remedy, *tools, grow=remedy))
        if (nearest := why.nearest) is not None:
            opener = button("Open it", lambda: self.rule_opened.emit(nearest), look="link", tip="On the Rules page.")
            answer.addLayout(row(Label(f"Rule {nearest + 1}", "section"), opener, None))
            self._list_conditions(case, nearest)
            tools.append(opener)
        for before, after in pairwise([self.label, *tools, self.fixed]):
            QWidget.setTabOrder(before, after)

    def _list_conditions(self, case: Case, index: int) -> None:
        """Those that fail come first."""
        assert case.walk
        failed, values = case.walk.visits[index].failed, case.walk.row
        if not case.rules[index].body:
            self._answer.addWidget(Label("It has no condition.", "muted"))
        for condition in sorted(case.rules[index].body, key=lambda test: test not in failed)[:_MAX_CONDITIONS]:
            fails, text = condition in failed, str(brief_phrase(condition, values)[0])
            if isinstance(condition, TextTest):
                text += f"  (it{_NBSP}has{_NBSP}{word_list(condition.words_in(values)) or 'none'})"
            elif isinstance(condition, FeatureTest):
                text += f"  (it{_NBSP}is{_NBSP}{condition.value_in(values)})"
            words = Label(text, "" if fails else "muted", tip="It fails." if fails else "It holds.", wrap=True)
            mark = Icon("close", "wrong", 16) if fails else Icon("check", "right", 16)
            self._answer.addLayout(row(mark, words, spacing=6, grow=words))

    def _try(self, case: Case, why: WhyNot) -> None:
        (self.fixed if self.label.isHidden() else self.label).setFocus()  # the button is about to go
        self.tried.emit(case.cells_after(why))


def _short_reason(case: Case, why: WhyNot) -> str:
    """The reason in short, since the nearest rule's conditions follow."""
    if why.nearest is None or why.predicted:
        return why.reason
    assert case.walk
    count, causes = len(why.failed), []
    if count:
        causes.append(f"{count} of its conditions fail{'s' * (count == 1)}")
    if (blocker := why.blocked_by) is not None:
        action = "ruled the label out" if case.walk.set_by.get(why.label) == blocker else "stopped the walk"
        causes.append(f"rule {blocker + 1} had already {action}")
    return f"Rule {why.nearest + 1} comes nearest, but {', and '.join(causes)}."
