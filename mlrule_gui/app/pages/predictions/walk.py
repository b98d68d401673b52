"""One row's walk down the list: what each rule did, or why it did nothing."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from mlrule_gui.app.pages.predictions.case import Case
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, Label, column, row
from mlrule_gui.app.widgets.highlighting import excerpt, line_height, paint_highlighted, wrapped
from mlrule_gui.app.widgets.painting import GAP, Chip, badge_width, chip_height, paint_badge, paint_chips
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.analysis.row import LONG_LIST

_ICONS = {
    "fired": ("check-circle", "accent"),
    "failed": ("close", "faint"),
    "off": ("power", "faint"),
    "not reached": ("minus", "faint"),
}
_MAX_LINES = 12
_INDENT, _PADDING = 30, 6
_ALL, _MATCHED, _RELEVANT = range(3)
_SCOPE_TIP = (
    "Relevant rules predicted a label, ruled out a true one, stopped the walk, were blocked by a word, "
    "or came nearest to a missed label."
)


class WalkView(QWidget):
    """`table.picked` and `table.opened` give a rule's index."""

    def __init__(self) -> None:
        super().__init__()
        self.case: Case | None = None
        self.summary = Label(look="muted", wrap=True)
        self.scope = Combo(_SCOPE_TIP, 7, name="Which rules to show")
        self.scope.addItems(["All rules", "Matched", "Relevant"])
        self.scope.activated.connect(self._fill)
        self.table = TableView(name="The walk down the list")
        self.table.horizontalHeader().hide()
        self.table.setAlternatingRowColors(False)
        self.table.verticalHeader().setDefaultSectionSize(3 * self.fontMetrics().height() + 16)
        self.table.setVerticalScrollMode(TableView.ScrollMode.ScrollPerPixel)
        self.table.verticalScrollBar().valueChanged.connect(self._fit)
        self.table.horizontalHeader().sectionResized.connect(self._fit)
        self._icons = {status: theme.icon(*mark) for status, mark in _ICONS.items()}
        self._run: int | None = None
        head = row(self.summary, self.scope, grow=self.summary)
        self.setLayout(column(head, self.table, margins=(0, 8, 0, 0), spacing=6, grow=self.table))

    def show_case(self, case: Case) -> None:
        self.case, run = case, case.listing.run
        if run.key != self._run and not run.live:
            self._run = run.key
            self.scope.setCurrentIndex(_RELEVANT if len(run.rules) > LONG_LIST else _ALL)
        self.summary.setText(_summary(case))
        self._fill()

    def _fill(self) -> None:
        if (case := self.case) and case.walk:
            scope, shown = self.scope.currentIndex(), np.arange(len(case.rules))
            if scope == _MATCHED:
                shown = np.flatnonzero([visit.status == "fired" for visit in case.walk.visits])
            elif scope == _RELEVANT:
                shown = np.array(case.relevant, dtype=np.intp)
            field = Field("Rule", lambda index: _words(case, index), paint=lambda *where: self._paint(case, *where))
            self.table.source.show([field], shown)
            self._fit()

    def _fit(self) -> None:
        """Give each rule in view the height that its words need. The others wait until they are scrolled to."""
        table, rules = self.table, self.table.source.rows
        line, width = max(table.rowAt(0), 0), table.columnWidth(0) - 16 - _INDENT
        while self.case and line < len(rules) and table.rowViewportPosition(line) < table.viewport().height():
            table.setRowHeight(line, round(sum(_heights(self.case, int(rules[line]), width))) + 2 * _PADDING)
            line += 1

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _paint(self, case: Case, painter: QPainter, area: QRectF, index: int) -> None:
        """The body, the head, and what happened, one under the other."""
        assert case.walk
        rule, visit, text = case.rules[index], case.walk.visits[index], case.rule_texts[index]
        fired, left, top = visit.status == "fired", area.left() + _INDENT, area.top() + _PADDING
        heights = _heights(case, index, area.width() - _INDENT)
        body, head, outcome = (QRectF(left, top + sum(heights[:n]), area.right() - left, heights[n]) for n in range(3))
        painter.setPen(theme.color("border"))
        painter.drawLine(area.bottomLeft() - QPointF(0, 1), area.bottomRight() - QPointF(0, 1))
        self._icons[visit.status].paint(painter, QRectF(area.left() + 1, top + head.height() - 2, 16, 16).toRect())
        painter.setPen(theme.color("accent" if fired and (rule.stops or visit.written) else "muted"))
        wrapped(text.outcome, painter.font(), outcome.width()).draw(painter, outcome.topLeft())
        painter.setPen(theme.color("text" if fired else "muted"))
        painter.drawText(QRectF(area.left() - 6, top, _INDENT, 20), Qt.AlignmentFlag.AlignHCenter, str(index + 1))
        paint_highlighted(painter, body, text.body, text.highlights, "text" if fired else "muted")
        then = "THEN " if rule.head else "THEN no label "
        painter.drawText(head, Qt.AlignmentFlag.AlignVCenter, then)
        head.setLeft(left + painter.fontMetrics().horizontalAdvance(then) + GAP)
        painter.setFont(theme.font(0.8))
        painter.setOpacity(1 if fired else 0.7)
        label_index = case.listing.label_index
        chips = [Chip(label, label_index[label], "present" if value else "absent") for label, value in rule.head]
        chips.sort(key=lambda chip: chip.state == "absent")  # the predicted ones stay in view
        end = paint_chips(painter, head.adjusted(0, -2, -rule.stops * (badge_width("STOP") + GAP), 2), chips)
        if rule.stops:
            corner = QPointF(end, round(head.center().y() - chip_height(QFontMetricsF(painter.font())) / 2))
            paint_badge(painter, corner, "STOP")


def _heights(case: Case, index: int, width: float) -> tuple[float, float, float]:
    """Of a rule's body, head and outcome, in the font that a table's cells are painted with.

    A rule that did not match gets one line, since its outcome names the condition that matters.
    """
    assert case.walk
    font, width, (body, highlights, outcome) = theme.font(0.92), max(width, 100), case.rule_texts[index]
    most = _MAX_LINES if highlights or case.walk.visits[index].status == "fired" else 1
    lines, metrics = excerpt(body, highlights, font, width, most).lineCount(), QFontMetricsF(font)
    return (
        lines * line_height(font),
        metrics.height() + 6,
        wrapped(outcome, font, width).lineCount() * line_height(font),
    )


def _summary(case: Case) -> str:
    assert case.walk
    matched, stop = sum(visit.status == "fired" for visit in case.walk.visits), case.walk.stopped_by
    if not matched:
        return "No rule matched, so the row gets no label."
    return f"{matched:,} of {len(case.rules):,} rules matched." + (
        "" if stop is None else f"\nRule {stop + 1} stopped the walk."
    )


def _words(case: Case, index: int) -> str:
    return f"Rule {index + 1}: {case.rules[index]}\n{case.rule_texts[index].outcome}"
