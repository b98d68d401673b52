"""A rule in full, with every part of it open to change."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLayout

from mlrule_gui.app.pages.rules.edits import change_rule, set_stop
from mlrule_gui.app.pages.rules.one_rule.annotation import AnnotationFields
from mlrule_gui.app.pages.rules.one_rule.condition_row import ConditionRow
from mlrule_gui.app.pages.rules.one_rule.head_editor import HeadEditor
from mlrule_gui.app.pages.rules.one_rule.name_menu import NameMenu
from mlrule_gui.app.pages.rules.one_rule.subjects import Subject, Subjects
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import RuleTab
from mlrule_gui.app.widgets.basics import Label, column, panel, row, scrolled
from mlrule_gui.engine.analysis.keywords import with_first_keyword
from mlrule_gui.engine.conditions import Condition, LabelTest, TextTest
from mlrule_gui.engine.conditions.editing import Conditions, initial_test, operators_for
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import LabelValue, Rule, must_stop
from mlrule_gui.engine.table import Table

ROWS_AT_ONCE = 8  # making the fields of a long body in one go would stall the window


class EditorTab(RuleTab):
    title = "Edit"
    tip = "The rule in full. Each change applies at once, and can be undone."
    needs_rows = False

    def build(self) -> QLayout:
        self.conditions: list[ConditionRow] = []
        self._body = column(spacing=4)
        self._always = Label("Always: the rule has no condition.", "muted")
        tip = "Test a column, a formula of two, or what earlier rules have predicted."
        self.add_condition = NameMenu("Add a condition", tip, lambda typed: self.subjects.find(typed))
        self.add_label = NameMenu("Add a label", "Let the rule set one more label.", self._unused_labels)
        self.head = HeadEditor()
        self.stops = QCheckBox("STOP: rows that match go no further")
        self.stops.setToolTip("Later rules then cannot add labels to these rows.")
        self.annotation = AnnotationFields(self.document)
        self._form = panel(
            column(
                Label("IF all of these hold", "section"),
                self._always,
                self._body,
                row(self.add_condition, None),
                8,
                Label("THEN", "section"),
                self.head,
                row(self.add_label, None),
                8,
                self.stops,
                8,
                Label("NAME AND NOTE", "section"),
                self.annotation,
                None,
                spacing=4,
            )
        )
        self._offered_for: object = None
        self._scrolled_for: object = None
        self._just_added = False
        self.add_condition.chosen.connect(self._add_condition)
        self.add_label.chosen.connect(self._add_label)
        self.head.changed.connect(lambda head: self._change("Change the labels of", head=head))
        self.stops.clicked.connect(lambda on: set_stop(self.document, self.focus, on) if self.focus else None)
        self._area = scrolled(self._form)
        return column(self._area)

    def refresh(self, focus: Focus) -> None:
        model, rule, lines = focus.snapshot.model, self._rule, self._lines
        if self._offered_for != (focus.snapshot.run.key, focus.snapshot.run.split):
            self._offered_for = focus.snapshot.run.key, focus.snapshot.run.split
            self._offer_subjects(focus)
        if self._scrolled_for != (focus.snapshot.run.key, focus.rule):
            self._scrolled_for = focus.snapshot.run.key, focus.rule
            self._area.verticalScrollBar().setValue(0)
        for _ in range(min(len(lines) - len(self.conditions), ROWS_AT_ONCE)):
            self._add_row()
        if len(self.conditions) < len(lines):
            QTimer.singleShot(0, self, self.refresh_again)
        for index, fields in enumerate(self.conditions):
            if index < len(lines):
                fields.set(lines[index], self.subjects.columns, focus, index)
                fields.show()
            else:
                fields.clear()
        self.add_label.setText("Choose the class" if model.exclusive else "Add a label")
        self.add_label.setEnabled(len(rule.head) < len(model.labels))
        self.head.set(rule.head, focus.snapshot.label_index)
        self.stops.setChecked(rule.stops)
        self.stops.setVisible(not (rule.stops and must_stop(model, rule)))
        self.annotation.show_rule(focus)
        self._always.setVisible(not rule.body)
        self._form.setEnabled(focus.snapshot.run.editable)
        if self._just_added and 0 < len(lines) <= len(self.conditions):
            self.conditions[len(lines) - 1].take_focus()
            QTimer.singleShot(0, self, lambda: self._area.ensureWidgetVisible(self.focusWidget() or self._form))
        self._just_added = False

    def ask_name(self) -> None:
        self.annotation.name.setFocus()
        QTimer.singleShot(0, self, lambda: self._area.ensureWidgetVisible(self.annotation))

    @property
    def _rule(self) -> Rule:
        assert self.focus
        return self.focus.snapshot.rule(self.focus.position)

    @property
    def _lines(self) -> list[Condition]:
        return list(self._rule.body)

    def _offer_subjects(self, focus: Focus) -> None:
        """A file that the model was not learned from may lack columns, and those cannot be tested."""
        model, rows = focus.snapshot.run.with_all_categories(), focus.rows
        columns = {c.name: c for c in model.columns if rows is None or c.name in rows.examples.table.index}
        self.subjects = Subjects(columns, model.labels)
        self.add_condition.hint = self.subjects.hint

    def _unused_labels(self, typed: str) -> Iterator[str]:
        assert self.focus
        used, wanted = {literal.label for literal in self._rule.head}, typed.casefold()
        return (label for label in self.focus.snapshot.model.labels if label not in used and wanted in label.casefold())

    def _add_row(self) -> None:
        fields, index = ConditionRow(self.document), len(self.conditions)
        fields.changed.connect(lambda line: self._change_line(index, line))
        fields.keywords_changed.connect(lambda test, what: self._change_line(index, test, what))
        fields.operator_chosen.connect(lambda name: self._change_operator(index, name))
        self._body.addWidget(fields)
        self.conditions.append(fields)

    def _change(self, what: str, **fields: Any) -> None:
        if self.focus:
            change_rule(self.document, self.focus, what, **fields)

    def _change_line(self, index: int, line: Condition | None, what: str = "Change a condition of") -> None:
        if self.focus:
            lines = self._lines
            lines[index : index + 1] = [] if line is None else [line]
            self._change("Remove a condition from" if line is None else what, body=tuple(lines))

    def _change_operator(self, index: int, name: str) -> None:
        if index < len(self._lines):
            line, columns = self._lines[index], self.subjects.columns
            self._put(index, lambda table: operators_for(line, columns, table)[name])

    def _add_condition(self, subject: Subject) -> None:
        def make(table: Table | None) -> Conditions:
            return (subject if isinstance(subject, LabelTest) else initial_test(subject, columns, table),)

        columns = self.subjects.columns
        self._put(len(self._lines), make)

    def _put(self, index: int, make: Callable[[Table | None], Conditions]) -> None:
        """Replace a line, or add one at the end. Its values come from the rows, so it is made in the background."""
        assert self.focus
        focus, rule, lines = self.focus, self._rule, self._lines
        before, old, after = lines[:index], lines[index : index + 1], lines[index + 1 :]
        model, rows = focus.snapshot.run.with_all_categories(), focus.snapshot.run.training or focus.rows

        def work(control: Control) -> Conditions:
            new = make(rows.examples.table if rows else None)
            if rows and isinstance(test := new[0], TextTest) and not any(isinstance(line, TextTest) for line in old):
                draft = model.with_rule(focus.position, replace(rule, body=(*before, test, *after)))
                negations = (test.negated,) if old else (False, True)  # the user has chosen an operator, or not yet
                new = (with_first_keyword(draft, rows.examples, focus.position, len(before), negations, control),)
            return (*before, *new, *after)

        def done(body: Conditions) -> None:
            self._just_added = not old
            self._change("Change a condition of" if old else "Add a condition to", body=body)

        self.worker.compute(work, done)

    def _add_label(self, label: str) -> None:
        assert self.focus
        literal = LabelValue(label, 1)
        if self.focus.snapshot.model.exclusive:
            self._change("Change the class of", head=(literal,))
        else:
            self._change("Add a label to", head=(*self._rule.head, literal))
