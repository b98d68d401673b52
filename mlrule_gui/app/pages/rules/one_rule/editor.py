"""A rule in full, with every part of it open to change."""

from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLayout

from mlrule_gui.app.pages.rules.edits import change_rule, must_stop, set_stop
from mlrule_gui.app.pages.rules.one_rule.condition_row import ConditionRow
from mlrule_gui.app.pages.rules.one_rule.head_editor import HeadEditor
from mlrule_gui.app.pages.rules.one_rule.name_menu import NameMenu
from mlrule_gui.app.pages.rules.pane import RuleTab
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.widgets.basics import Label, column, panel, row, scrolled, tooltip
from mlrule_gui.engine.conditions import Condition, LabelIs, NothingYet
from mlrule_gui.engine.conditions.editing import initial_tests, offered_terms
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.table import Column

ROWS_AT_ONCE = 8  # making the fields of a long body in one go would stall the window


class EditorTab(RuleTab):
    title = "Edit"
    tip = "The rule in full. Each change applies at once, and can be undone."
    needs_rows = False

    def build(self) -> QLayout:
        self.conditions: list[ConditionRow] = []
        self._body = column(spacing=4)
        self._always = Label("Always: the rule has no condition.", "muted")
        self.problem = Label(look="wrong", wrap=True)
        self.add_condition = NameMenu("Add a condition", "Test a column, or what earlier rules have predicted.")
        self.add_label = NameMenu("Add a label", "Let the rule set one more label.")
        self.head = HeadEditor()
        self.stops = QCheckBox("STOP: rows that match go no further")
        self._form = panel(
            column(
                Label("IF all of these hold", "section"),
                self._always,
                self._body,
                self.problem,
                row(self.add_condition, None),
                8,
                Label("THEN", "section"),
                self.head,
                row(self.add_label, None),
                8,
                self.stops,
                None,
                spacing=4,
            )
        )
        self._columns: dict[str, Column] = {}
        self._offered_for: object = None
        self._just_added = False
        self.add_condition.chosen.connect(self._add_condition)
        self.add_label.chosen.connect(self._add_label)
        self.head.changed.connect(lambda head: self._change("Change the labels of", head=head))
        self.stops.clicked.connect(lambda on: set_stop(self.document, self.focus, on) if self.focus else None)
        return column(scrolled(self._form))

    def refresh(self, focus: Focus) -> None:
        model, rule = focus.snapshot.model, self._rule
        if self._offered_for != (focus.snapshot.run.key, focus.snapshot.run.split):
            self._offered_for = focus.snapshot.run.key, focus.snapshot.run.split
            self._offer_subjects(focus)
        for _ in range(min(len(rule.body) - len(self.conditions), ROWS_AT_ONCE)):
            self._add_row()
        if len(self.conditions) < len(rule.body):
            QTimer.singleShot(0, self, self.refresh_again)
        for line, condition in zip(self.conditions, rule.body, strict=False):
            line.set(condition, self._columns)
        for index, line in enumerate(self.conditions):
            line.setVisible(index < len(rule.body))
        used = {literal.label for literal in rule.head}
        self.add_label.names = [label for label in model.labels if label not in used]
        self.add_label.setText("Choose the class" if model.exclusive else "Add a label")
        self.add_label.setEnabled(bool(self.add_label.names))
        self.head.set(rule.head, focus.snapshot.label_index)
        self.stops.setChecked(rule.stops)
        fixed = rule.stops and must_stop(model, rule)
        self.stops.setEnabled(not fixed)
        why = "A row has one class, so this rule always stops."
        self.stops.setToolTip(tooltip(why if fixed else "Later rules then cannot add labels to these rows."))
        self._always.setVisible(not rule.body)
        self._form.setEnabled(focus.snapshot.run.editable)
        self._show_problem("")
        if self._just_added and 0 < len(rule.body) <= len(self.conditions):
            self.conditions[len(rule.body) - 1].take_focus()
        self._just_added = False

    @property
    def _rule(self) -> Rule:
        assert self.focus
        return self.focus.snapshot.rule(self.focus.position)

    def _offer_subjects(self, focus: Focus) -> None:
        """A file that the model was not learned from may lack columns, and those cannot be tested."""
        model, rows = focus.snapshot.run.with_all_categories(), focus.rows
        self._columns = {c.name: c for c in model.columns if rows is None or c.name in rows.examples.table.index}
        self._terms = offered_terms(self._columns.values())
        self._label_tests: list[Condition] = [*(LabelIs(label, 1) for label in model.labels), NothingYet()]
        self.add_condition.names = [*map(str, self._terms), *map(str, self._label_tests)]

    def _add_row(self) -> None:
        line = ConditionRow()
        line.changed.connect(partial(self._change_condition, len(self.conditions)))
        line.refused.connect(self._show_problem)
        self._body.addWidget(line)
        self.conditions.append(line)

    def _show_problem(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _change(self, what: str, **fields: Any) -> None:
        if self.focus:
            change_rule(self.document, self.focus, what, **fields)

    def _change_condition(self, index: int, condition: Condition | None) -> None:
        if self.focus:
            before, after = self._rule.body[:index], self._rule.body[index + 1 :]
            if condition is None:
                self._change("Remove a condition from", body=(*before, *after))
            else:
                self._change("Change a condition of", body=(*before, condition, *after))

    def _add_condition(self, index: int) -> None:
        def add(condition: Condition) -> None:
            self._just_added = True
            self._change("Add a condition to", body=(*self._rule.body, condition))

        assert self.focus
        terms, columns, rows = self._terms, self._columns, self.focus.snapshot.run.training or self.focus.rows
        if index < len(terms):
            table = rows.examples.table if rows else None
            self.worker.compute(lambda _: initial_tests(terms[index], columns, table)[0], add)
        else:
            add(self._label_tests[index - len(terms)])

    def _add_label(self, index: int) -> None:
        assert self.focus
        literal = LabelValue(self.add_label.names[index], 1)
        if self.focus.snapshot.model.exclusive:
            self._change("Change the class of", head=(literal,))
        else:
            self._change("Add a label to", head=(*self._rule.head, literal))
