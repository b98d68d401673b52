"""Why the row did or did not get a label, and the smallest change that would flip it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.widgets.basics import Combo, Icon, Label, button, clear, column, divider, row, scrolled
from mlrule_gui.app.worker import Worker
from mlrule_gui.engine import phrases
from mlrule_gui.engine.analysis.row import value_text
from mlrule_gui.engine.analysis.why_not import WhyNot, why_not
from mlrule_gui.engine.conditions import FeatureTest
from mlrule_gui.plots.style import short

_MOST_CONDITIONS = 20


class WhyView(QWidget):
    tried = Signal(object)  # changed values, by column name
    rule_opened = Signal(int)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.case: Case | None = None
        self._worker, self._stale = worker, False
        self._labels: tuple[str, ...] = ()
        self.question = Label(look="strong")
        self.label = Combo("Ask about any label.", 12)
        self.label.setAccessibleName("The label to ask about")
        self.label.activated.connect(self._ask)
        self._answer = column(spacing=6, margins=(0, 2, 6, 0))
        area = scrolled(column(self._answer, None))
        head = row(self.question, self.label, grow=self.label)
        self.setLayout(column(head, area, margins=(0, 8, 0, 0), grow=area))

    def show_case(self, case: Case, label: int | None) -> None:
        """Without a label, the chosen one stays."""
        self.case = case
        if case.listing.labels != self._labels:
            self._labels = case.listing.labels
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

    def _ask(self) -> None:
        self._worker.cancel()
        clear(self._answer)
        self._stale = not self.isVisible()
        if self._stale or not (case := self.case) or (context := case.context) is None:
            return
        model, q = case.listing.run.decision_list, self.label.currentIndex()
        self.question.setText("Why" if case.prediction[q] else "Why not")
        self._answer.addWidget(Label("Searching…", "muted"))
        self._worker.compute(lambda _: why_not(model, context, 0, model.labels[q]), lambda why: self._show(case, why))

    def _show(self, case: Case, why: WhyNot) -> None:
        assert case.walk
        answer = self._answer
        clear(answer)
        answer.addWidget(Label(why.reason, wrap=True))
        if (nearest := why.nearest) is not None:
            body = case.listing.run.rules[nearest].body
            for condition in body[:_MOST_CONDITIONS]:
                fails = condition in why.failed
                text = phrases.condition_text(condition, case.context)
                if isinstance(condition, FeatureTest):
                    name, values = condition.column, case.walk.row
                    text += f"   (it is {value_text(values.column(name), values.values(name)[0])})"
                words = Label(text, "" if fails else "muted", tip="It fails." if fails else "It holds.", wrap=True)
                mark = Icon("close", "wrong", 16) if fails else Icon("check", "right", 16)
                answer.addLayout(row(mark, words, spacing=6, grow=words))
            opener = button(f"Open rule {nearest + 1}", lambda: self.rule_opened.emit(nearest), look="link")
            answer.addWidget(opener, alignment=Qt.AlignmentFlag.AlignLeft)
        answer.addWidget(divider())
        tip = "The fewest columns, each moved as little as will do. It describes the rules, not cause and effect."
        answer.addWidget(Label("Smallest change", "section", tip=tip))
        remedy = Label(why.remedy, wrap=True)
        tools = []
        if why.changes:
            tip = "See the row with this change. Your data stays as it is."
            tools.append(button("Try it", lambda: self._try(why), icon="flask-outline", tip=tip))
        answer.addLayout(row(remedy, *tools, grow=remedy))

    def _try(self, why: WhyNot) -> None:
        self.label.setFocus()  # the button is about to go
        self.tried.emit({change.column.name: change.new for change in why.changes})
