"""The rows that a stopping rule ends, and the labels that it keeps from them."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout

from mlrule_gui.app.pages.rules.snapshot import Focus
from mlrule_gui.app.pages.rules.tabs import RuleTab
from mlrule_gui.app.state.navigation import RowFilter, Rows
from mlrule_gui.app.widgets.basics import Label, button, column, panel, row
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.analysis.stops import StopEffect, stop_effect
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import must_stop


def _sentence(effect: StopEffect, rows: Rows) -> str:
    if not len(effect.ended):
        return "So its STOP changes nothing here."
    if not len(effect.changed):
        return "No later rule would have added a label to them, so its STOP changes no prediction here."
    saved, lost = several(effect.fp_avoided, "false positive"), several(effect.tp_lost, "right label")
    added = f"Without STOP, later rules would add labels to {rows.count(effect.changed):,} of them."
    return f"{added} The stop saves {saved} and costs {lost}."


class StopTab(RuleTab):
    title = "Stop"
    tip = "The rows that this rule ends, and the labels that they would get without STOP."

    def applies(self, focus: Focus) -> bool:
        rule = None if focus.rule is None else focus.snapshot.run.rules[focus.rule]
        return bool(rule and rule.stops and not must_stop(focus.snapshot.model, rule))

    def build(self) -> QLayout:
        self.ends, self.prevents = Label(look="strong", wrap=True), Label(wrap=True)
        self.table = TableView(stretch=1, name="Labels that later rules would have added")
        self.table.opened.connect(lambda line: self.document.select_rule(self._effect.prevented[line].rule))
        self.ended = button("Rows it ends", lambda: self._open("ended", "Ended by"), icon="arrow-right", look="link")
        self.changed = button(
            "Rows it changes", lambda: self._open("changed", "Changed by the STOP of"), icon="arrow-right", look="link"
        )
        self.changed.setToolTip("The rows that would get more labels without this STOP.")
        table_area = panel(column(self.table))  # stays when there is no table to show
        return column(self.ends, self.prevents, table_area, row(self.ended, self.changed, None), grow=table_area)

    def refresh(self, focus: Focus) -> None:
        model, examples = focus.snapshot.model, focus.loaded.examples
        self.load(
            lambda control: stop_effect(model, examples, focus.position, control),
            lambda effect: self._show(focus, effect),
        )

    def _show(self, focus: Focus, effect: StopEffect) -> None:
        self._rows, self._effect = focus.loaded, effect
        items, label_index = effect.prevented, focus.snapshot.label_index
        self.ends.setText(f"It ends {focus.loaded.count(effect.ended):,} of the {focus.loaded}.")
        self.prevents.setText(_sentence(effect, focus.loaded))

        def number(title: str, name: str, tip: str, shift: int = 0) -> Field:
            values = np.array([getattr(item, name) + shift for item in items])
            return Field(
                title, lambda i: f"{values[i]:,}", lambda: values, tip, numeric=True, width=54 if shift else 80
            )

        def paint(painter: QPainter, area: QRectF, i: int) -> None:
            paint_chips(painter, area, [Chip(items[i].label, label_index[items[i].label])])

        fields = [
            number("Rule", "rule", "The later rule. Double-click to go to it.", shift=1),
            Field("Would add", lambda i: items[i].label, paint=paint),
            number("Wrongly", "fp", "False positives that the stop avoids."),
            number("Rightly", "tp", "True positives that the stop loses."),
        ]
        self.table.source.show(fields, len(items))
        self.table.setVisible(bool(items))
        self.ended.setEnabled(len(effect.ended) > 0)
        self.changed.setEnabled(len(effect.changed) > 0)

    def _open(self, group: str, title: str) -> None:
        effect = self._effect
        self.document.go(
            "predictions", RowFilter(self._rows, getattr(effect, group), f"{title} rule {effect.rule + 1}")
        )
