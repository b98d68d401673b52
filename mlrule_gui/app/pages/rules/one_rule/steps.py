"""How a rule was grown: its conditions in turn, and the runners-up to each."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.one_rule.runners_up import RunnersUp, replayable
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import RuleTab
from mlrule_gui.app.widgets.basics import Label, button, column, row
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.analysis.narrowing import StepCoverage, narrowing
from mlrule_gui.engine.conditions import Condition
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.weights import whole

ORIGINS = {
    "searched": "Grown one condition at a time, while that made it better.",
    "selected": "Chosen for what it adds to the whole list. Its conditions narrow the rows down like this.",
    "edited": "Edited by hand or by an update. Its conditions narrow the rows down like this.",
}


def _conditions(rule: Rule) -> list[Condition]:
    return [step.condition for step in rule.steps if step.condition] if rule.steps else list(rule.body)


class StepsTab(RuleTab):
    title = "Steps"
    tip = "The rule's conditions in turn, with its value after each and the runners-up."
    needs_rows = False

    def build(self) -> QLayout:
        self.origin, self.steps, self.runners_up = (
            Label(look="muted", wrap=True),
            TableView(stretch=0, name="Steps"),
            RunnersUp(self.document),
        )
        self.steps.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.steps.setWordWrap(True)
        self.steps.horizontalHeader().sectionResized.connect(self._fit_rows, Qt.ConnectionType.QueuedConnection)
        self.steps.picked.connect(self.runners_up.show_step)
        tree = button("Show its search tree", lambda: self.document.go("tree"), icon="arrow-right", look="link")
        made = column(self.origin, self.steps, self.runners_up, row(tree, None), spacing=6)
        made.setStretch(1, 3)
        made.setStretch(2, 4)
        return made

    def refresh(self, focus: Focus) -> None:
        snapshot, rows = focus.snapshot, None if focus.snapshot.run.live else focus.rows
        conditions = _conditions(snapshot.run.rules[focus.position])

        def work(control: Control) -> list[StepCoverage]:
            if snapshot.run.rules[focus.position].steps:
                snapshot.rounding.prepare(conditions, control)
            return narrowing(snapshot.model, rows.examples, focus.position, conditions, control) if rows else []

        self.load(work, lambda counts: self._show(focus, counts))

    def _fit_rows(self) -> None:
        """Each condition gets the lines that it needs."""
        steps, metrics = self.steps, self.steps.fontMetrics()
        area, padding = (
            QRect(0, 0, steps.columnWidth(0) - 20, 0),
            steps.verticalHeader().defaultSectionSize() - metrics.height(),
        )
        for line in range(steps.source.rowCount()):
            text = steps.source.index(line, 0).data()
            steps.setRowHeight(line, metrics.boundingRect(area, Qt.TextFlag.TextWordWrap, text).height() + padding)

    def _show(self, focus: Focus, counts: list[StepCoverage]) -> None:
        rule, rounding = focus.snapshot.run.rules[focus.position], focus.snapshot.rounding
        conditions = [rounding.condition(test) if rule.steps else test for test in _conditions(rule)]
        texts = ["No condition yet", *(str(test.phrase().brief()) for test in conditions)]
        fields = [Field("Condition", texts.__getitem__, color=lambda k: None if k else "muted")]
        if rule.steps:
            tip = "The learner's heuristic after this step, on the training rows that were left."
            fields.append(Field("Value", lambda k: f"{rule.steps[k].value:.3f}", tip=tip, numeric=True, width=58))
        if counts:
            precisions = [f"{count.agreeing / count.rows:.0%}" if count.rows else "–" for count in counts]
            tip = f"Of the {focus.rows}, those that reach the rule and meet the conditions so far."
            fields.append(Field("Rows", lambda k: f"{whole(counts[k].rows):,}", tip=tip, numeric=True, width=68))
            tip = "The share of those rows in which the whole head is true."
            fields.append(Field("Precision", precisions.__getitem__, tip=tip, numeric=True, width=82))
        synthetic = f" {rule.synthetic:,} synthetic rows took part in the choice, but only real rows are counted here."
        self.origin.setText(ORIGINS[rule.origin] + synthetic * bool(rule.synthetic))
        self.steps.source.show(fields, len(texts))
        self._fit_rows()
        self.steps.select(1 if replayable(focus) else None)
        self.runners_up.follow(focus)
