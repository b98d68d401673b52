"""The rows that a rule matches, decides or gets wrong."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.row_table import RowTable, chips_field
from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import RuleTab
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import column, no_mnemonic, row
from mlrule_gui.app.widgets.highlighting import MAX_LENGTH, line_height, paint_highlighted
from mlrule_gui.app.widgets.panels import Segmented
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.engine.analysis.coverage import RuleRows, rule_rows
from mlrule_gui.engine.analysis.highlights import rule_highlights
from mlrule_gui.engine.conditions import Formula, Term, terms_of
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.phrases import value_text
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Table
from mlrule_gui.engine.texts import Texts

TEXT_WIDTH, TEXT_LINES = 280, 3


class _Group(NamedTuple):
    button: str
    title: str  # on the Predictions page
    tip: str


GROUPS = {  # by the field of `RuleRows`
    "decides": _Group("Decides", "Decided by", "The rows in which this rule sets a label."),
    "wrong": _Group("Wrong", "Decided wrongly by", "The decided rows in which a label that it sets is wrong."),
    "matches": _Group("Matches", "Matched by", "The rows that meet its conditions, whatever earlier rules did."),
}


def _has(ordered: np.ndarray, row: int) -> bool:
    index = np.searchsorted(ordered, row)
    return bool(index < len(ordered) and ordered[index] == row)


def _value_field(term: Term, table: Table) -> Field:
    """A ratio may have endless digits, so a formula's number is rounded."""
    column, values = term.as_column(table.by_name), term.values(table)
    is_number = column.kind == "numeric"

    def text(i: int) -> str:
        return value_text(column, float(f"{values[i]:.6g}") if is_number and isinstance(term, Formula) else values[i])

    return Field(column.name, text, lambda: values, numeric=is_number)


def _text_field(model: DecisionList, index: int, name: str, texts: Texts) -> Field:
    """With the words marked that the rule asks for."""

    def paint(painter: QPainter, area: QRectF, i: int) -> None:
        text = texts[i][:MAX_LENGTH]
        paint_highlighted(painter, area.adjusted(-2, 0, 6, 0), text, rule_highlights(model, index, name, text))

    return Field(name, texts.__getitem__, paint=paint, width=TEXT_WIDTH)


class RowsTab(RuleTab):
    title = "Rows"
    tip = "The rows behind the rule's counts. Double-click one to see its whole walk."

    def build(self) -> QLayout:
        self.group = Segmented({k: g.button for k, g in GROUPS.items()}, {k: g.tip for k, g in GROUPS.items()})
        self.table = RowTable(self.document)
        self._row_height = self.table.verticalHeader().defaultSectionSize()
        self.group.chosen.connect(self._fill)
        return column(row(self.group, None), self.table, row(self.table.link, None), grow=self.table)

    def refresh(self, focus: Focus) -> None:
        model, examples = focus.snapshot.model, focus.loaded.examples
        terms, table = terms_of(model.rules[focus.position].body), examples.table
        texts = {name: table.texts[name] for term in terms for name in term.columns if name in table.texts}
        text_fields = [_text_field(model, focus.position, name, cells) for name, cells in texts.items()]
        terms = [term for term in terms if term.columns[0] not in texts]

        def work(control: Control) -> tuple[RuleRows, list[Field]]:
            found = rule_rows(model, examples, focus.position, control)
            return found, [_value_field(term, table) for term in terms]

        def done(result: tuple[RuleRows, list[Field]]) -> None:
            self._shown = focus, *result, text_fields
            self._fill()

        self.load(work, done)

    def _fill(self) -> None:
        focus, found, value_fields, text_fields = self._shown
        examples, key = focus.loaded.examples, self.group.value

        def verdict(i: int) -> str:
            return "wrong" if _has(found.wrong, i) else "right" if _has(found.right, i) else "no effect"

        def order() -> np.ndarray:
            keys = np.full(len(examples), 2, dtype=np.int8)
            keys[found.wrong], keys[found.right] = 0, 1
            return keys

        tokens = {"right": "right", "wrong": "wrong", "no effect": "muted"}
        tip = "Whether the labels that this rule set are right. No effect: earlier rules had decided the row."
        result = Field("Result", verdict, order, tip, color=lambda i: tokens[verdict(i)], width=76)
        fields = [chips_field("True labels", examples.labels, lambda i: examples.truth[i], 190), *value_fields]
        leading, fields = ([result, *text_fields], fields) if text_fields else ([], [result, *fields])
        for name, made in self.group.buttons.items():
            made.setText(no_mnemonic(f"{GROUPS[name].button} {focus.loaded.count(getattr(found, name)):,}"))
        lines = TEXT_LINES if text_fields else 1
        self.table.verticalHeader().setDefaultSectionSize(
            max(lines * line_height(theme.font(0.92)) + 4, self._row_height)
        )
        title = f"{GROUPS[key].title} rule {focus.position + 1}"
        self.table.show_rows(RowFilter(focus.loaded, getattr(found, key), title), fields, leading)
