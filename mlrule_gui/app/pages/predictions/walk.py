"""One row's walk down the list: what each rule did, or why it did nothing."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from mlrule_gui.app.pages.predictions.case import Case, some
from mlrule_gui.app.pages.predictions.marks import paint_text
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Label, column, row, tooltip
from mlrule_gui.app.widgets.painting import GAP, Chip, badge_width, chip_height, paint_badge, paint_chips
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine import phrases
from mlrule_gui.engine.analysis.row import failure_text

_MARKS = {
    "fired": ("check-circle", "accent"),
    "failed": ("close", "faint"),
    "off": ("power", "faint"),
    "not reached": ("minus", "faint"),
}
_LONG_LIST = 30


class WalkView(QWidget):
    """`table.picked` and `table.opened` give a rule's index."""

    def __init__(self) -> None:
        super().__init__()
        self.case: Case | None = None
        self.summary = Label(look="muted", wrap=True)
        self.matched_only = QCheckBox("Matched only")
        self.matched_only.setToolTip(tooltip("Hide the rules that did nothing to this row."))
        self.matched_only.clicked.connect(self._fill)
        self.table = TableView()
        self.table.setAccessibleName("The walk down the list")
        self.table.horizontalHeader().hide()
        self.table.setAlternatingRowColors(False)
        self.table.verticalHeader().setDefaultSectionSize(3 * self.fontMetrics().height() + 16)
        self._icons = {status: theme.icon(*mark) for status, mark in _MARKS.items()}
        self._run: int | None = None
        head = row(self.summary, self.matched_only, grow=self.summary)
        self.setLayout(column(head, self.table, margins=(0, 8, 0, 0), spacing=6, grow=self.table))

    def show_case(self, case: Case) -> None:
        self.case, run = case, case.listing.run
        if run.key != self._run and not run.live:
            self._run = run.key
            self.matched_only.setChecked(len(run.rules) > _LONG_LIST)
        self.summary.setText(_summary(case))
        self._fill()

    def _fill(self) -> None:
        if (case := self.case) and case.walk:
            every = not self.matched_only.isChecked()
            shown = np.flatnonzero([every or visit.status == "fired" for visit in case.walk.visits])
            field = Field("Rule", lambda index: _words(case, index), paint=lambda *where: self._paint(case, *where))
            self.table.source.show([field], shown)

    def _paint(self, case: Case, painter: QPainter, area: QRectF, index: int) -> None:
        """The body, the head, and what happened, on a line each."""
        assert case.walk
        rule, status = case.listing.run.rules[index], case.walk.visits[index].status
        metrics, fired = QFontMetricsF(painter.font()), status == "fired"
        painter.setPen(theme.color("border"))
        painter.drawLine(area.bottomLeft() - QPointF(0, 1), area.bottomRight() - QPointF(0, 1))
        top, height, left = area.top() + 4, (area.height() - 9) / 3, area.left() + 30
        body, head, story = (QRectF(left, top + n * height, area.right() - left, height) for n in range(3))
        painter.setPen(theme.color("text" if fired else "muted"))
        painter.drawText(QRectF(area.left() - 6, top, 30, height), Qt.AlignmentFlag.AlignCenter, str(index + 1))
        self._icons[status].paint(painter, QRectF(area.left() + 1, head.center().y() - 8, 16, 16).toRect())
        paint_text(painter, body, f"IF {phrases.body_text(rule.body, case.context)}", "text" if fired else "muted")
        paint_text(painter, story, _story(case, index), "accent" if fired else "muted")
        paint_text(painter, head, "THEN" if rule.head else "THEN no label", "text" if fired else "muted")
        head.setLeft(left + metrics.horizontalAdvance("THEN " if rule.head else "THEN no label ") + GAP)
        painter.setFont(theme.font(0.8))
        painter.setOpacity(1 if fired else 0.7)
        labels = case.listing.labels
        chips = [Chip(label, labels.index(label), "present" if value else "absent") for label, value in rule.head]
        end = paint_chips(painter, head.adjusted(0, -2, -rule.stops * (badge_width("STOP") + GAP), 2), chips)
        if rule.stops:
            corner = QPointF(end, round(head.center().y() - chip_height(QFontMetricsF(painter.font())) / 2))
            paint_badge(painter, corner, "STOP")


def _summary(case: Case) -> str:
    assert case.walk
    visits, stop = case.walk.visits, case.walk.stopped_by
    fired = [str(index + 1) for index, visit in enumerate(visits) if visit.status == "fired"]
    if not fired:
        return "No rule matched, so the row gets no label."
    ending = "It reached the end of the list." if stop is None else f"Rule {stop + 1} stopped the walk."
    return f"Rule{'s' * (len(fired) > 1)} {some(fired, 8)} matched. {ending}"


def _story(case: Case, index: int) -> str:
    """What the rule did to the row."""
    walk = case.walk
    assert walk
    visit = walk.visits[index]
    if visit.status == "off":
        return "Switched off."
    if visit.status == "not reached":
        return "Not reached." if visit.failed else "Not reached, though it would have matched."
    if visit.status == "failed":
        text = failure_text(visit.failed[0], walk.row, case.context).removeprefix("it ")
    else:
        deeds = [
            f"{verb} {some(labels)}"
            for value, verb in ((1, "predicted"), (0, "ruled out"))
            if (labels := [literal.label for literal in visit.written if literal.value == value])
        ]
        deeds += [f"rule {walk.set_by[label] + 1} had already set {label}" for label, _ in visit.too_late[:3]]
        text = "; ".join([*deeds, *["stopped the walk"] * (walk.stopped_by == index)]) or "matched"
    return f"{text[0].upper()}{text[1:]}."


def _words(case: Case, index: int) -> str:
    rule = phrases.rule_text(case.listing.run.rules[index], case.context)
    return f"Rule {index + 1}: {rule}\n{_story(case, index)}"
