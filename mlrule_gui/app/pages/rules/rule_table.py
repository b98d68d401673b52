"""The decision list itself. Only the rules in view are laid out, so its length costs nothing."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QModelIndex, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mlrule_gui.app.pages.rules.count_fields import count_fields
from mlrule_gui.app.pages.rules.figure_fields import Priority
from mlrule_gui.app.pages.rules.rate_field import rate_field
from mlrule_gui.app.pages.rules.snapshot import Findings, ListResults, Snapshot
from mlrule_gui.app.pages.rules.typesetting import Badge, Placed, Typesetter, badges
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.table import Field, Index, TableView
from mlrule_gui.engine.analysis.rule_search import RuleSearch
from mlrule_gui.engine.analysis.tiers import last_tier
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.rules import Rule, must_stop

PADDING = 5
RULE_COLUMN = 1
RULE_WIDTH, KEYWORD_RULE_WIDTH = 370, 480
"""What the rules keep for themselves. The columns beside them give way, all but one."""
MATTERS_MOST = Badge("matters most", "warning")
NO_RULE_APPLIES = "no rule above applies"

RULE_TIP = """Rules are tried from the top, and the first to set a label decides it.
STOP: a row that matches goes no further.
matters most: without it, the squared error of the rates on the training rows would rise most.
pinned: Learn keeps it as it is, and fills in around it.
edited: written or changed, by hand or by an update.
unproven: the search ran out of budget, so a better head may exist.
off: switched off, and skipped."""


class _WithoutFocusLine(QStyledItemDelegate):
    """The table marks the focus on the whole rule, not on one of its cells."""

    def __init__(self, inner: QAbstractItemDelegate) -> None:
        super().__init__(inner)
        self._inner = inner

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        option.state &= ~QStyle.StateFlag.State_HasFocus
        self._inner.paint(painter, option, index)


class RuleTable(TableView):
    """With one label, a last line that cannot be selected stands for the rows that no rule decides."""

    moved = Signal(int, int)  # a rule was dragged from one position to another
    tapped = Signal()  # a click that was no drag

    def __init__(self) -> None:
        super().__init__(stretch=RULE_COLUMN)
        self.snapshot: Snapshot | None = None
        self.query = RuleSearch("")  # the values that it finds are shown, and marked
        self.drift: Field | None = None  # each rule then and now, while a new file is chosen
        self._typesetter = Typesetter()
        self._most_important: int | None = None
        self._rest: Rule | None = None
        self._rule_lines = 0
        self._has_keywords = False
        self._layouts: dict[int, list[Placed]] = {}
        self._layout_width = 0
        self._anchored = False  # the selected rule was in view before a change of size, and must stay so
        self._cut: int | None = None
        self._pressed: tuple[QPoint, int] | None = None
        self._drop: int | None = None  # the line before which a dragged rule would land
        self.setAccessibleName("Rules")
        self.setSortingEnabled(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(TableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setDefaultSectionSize(2 * self._typesetter.line_height + 2 * PADDING)
        self.verticalScrollBar().setSingleStep(self._typesetter.line_height)
        self.setItemDelegate(_WithoutFocusLine(self.itemDelegate()))

    def show_rules(
        self, snapshot: Snapshot, shown: np.ndarray, results: ListResults, findings: Findings, rows: Rows | None
    ) -> None:
        """The view stays where it is while the same run changes."""
        same_run = self.snapshot and self.snapshot.run.key == snapshot.run.key
        top = max(self.rowAt(0), 0) if same_run else 0
        offset = -self.rowViewportPosition(top) if same_run else 0
        self.snapshot, self._layouts, self._pressed, self._drop = snapshot, {}, None, None
        model, self._most_important, self._rule_lines = findings.model, findings.most_important, len(shown)
        self._rest = last_tier(model) if len(shown) == snapshot.size else None
        rules, shown = (
            ((*model.rules, self._rest), np.append(shown, snapshot.size)) if self._rest else (model.rules, shown)
        )
        flagged, self._has_keywords = flagged_label(model), model.has_keywords
        number_width = self.fontMetrics().horizontalAdvance("0" * len(str(snapshot.size))) + 26
        rates = rate_field(rules, flagged)._replace(priority=None if flagged and not self.drift else Priority.RATE)
        fields = [
            Field(
                "#",
                lambda i: str(i + 1) * (i < snapshot.size),
                numeric=True,
                color=lambda _: "muted",
                width=number_width,
            ),
            Field("Rule", self.text, tip=RULE_TIP, paint=self._paint_rule),
            *[rates] * any(rule.rates for rule in rules),
            *filter(None, [self.drift]),
            *(count_fields(snapshot, results, rows, flagged is not None) if rows or not self.drift else []),
        ]
        self.source.show(fields, shown)
        self.setColumnWidth(0, number_width)
        self._hide_columns()
        self.updateGeometries()
        self.verticalScrollBar().setValue(self.verticalHeader().sectionPosition(min(top, len(shown) - 1)))
        self._fit()
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + offset)

    def reveal(self, index: int | None) -> None:
        """Select a rule and bring all of it into view."""
        self.select(index)
        if self.currentIndex().isValid():
            for _ in range(2):  # rules get their height only once they are in view
                self.scrollTo(self.currentIndex())
                self._fit()

    def fade_from(self, cut: int | None) -> None:
        """Show faintly the rules that a cut would drop."""
        self._cut = cut
        self.viewport().update()

    def text(self, index: int) -> str:
        assert self.snapshot is not None
        if self._rest and index == self.snapshot.size:
            return f"IF {NO_RULE_APPLIES} THEN {self._rest.head[0]}"
        rule = self.snapshot.rule(index)
        flags = badges(rule)[rule.stops :] + [MATTERS_MOST] * (index == self._most_important)
        text = str(rule) + "".join(f" ({badge.text})" for badge in flags)
        return "\n".join(filter(None, [rule.name, text, rule.note]))

    def placed(self, index: int) -> list[Placed]:
        assert self.snapshot is not None
        if (width := self.columnWidth(RULE_COLUMN) - 16) != self._layout_width:
            self._layouts, self._layout_width = {}, width
        if index not in self._layouts:
            labels, more = self.snapshot.label_index, [MATTERS_MOST] * (index == self._most_important)
            if self._rest and index == self.snapshot.size:
                self._layouts[index] = self._typesetter.set(self._rest, labels, width, no_body=NO_RULE_APPLIES)
            else:
                rule = self.snapshot.rule(index)
                rule = (
                    replace(rule, stops=False) if must_stop(self.snapshot.model, rule) else rule
                )  # goes without saying
                self._layouts[index] = self._typesetter.set(rule, labels, width, more, query=self.query)
        return self._layouts[index]

    def _paint_rule(self, painter: QPainter, area: QRectF, index: int) -> None:
        assert self.snapshot is not None
        is_cut = self._cut is not None and index >= self._cut
        if index < self.snapshot.size and (is_cut or not self.snapshot.run.rules[index].enabled):
            painter.setOpacity(0.42)
        painter.setClipRect(area.adjusted(-2, 0, 8, 0), Qt.ClipOperation.IntersectClip)
        self._typesetter.paint(painter, area.topLeft() + QPointF(0, PADDING), self.placed(index))

    def _fit(self) -> None:
        """Give the rules in view the height that their lines need."""
        line = self.rowAt(0)
        while 0 <= line < len(self.source.rows) and self.rowViewportPosition(line) < self.viewport().height():
            self.setRowHeight(line, self._typesetter.height(self.placed(int(self.source.rows[line]))) + 2 * PADDING)
            line += 1

    def _hide_columns(self) -> None:
        fields, rule_width = self.source.fields, KEYWORD_RULE_WIDTH if self._has_keywords else RULE_WIDTH
        excess = rule_width + sum(field.width for field in fields) - self.width()
        spare = [column for column, field in enumerate(fields) if field.priority is not None]
        spare.sort(key=lambda column: fields[column].priority or 0)
        has_lasting = any(field.priority is None for field in fields[RULE_COLUMN + 1 :])
        hidden = set[int]()
        for column in spare if has_lasting else spare[:-1]:
            if excess > 0:
                hidden.add(column)
                excess -= fields[column].width
        for column in range(len(fields)):
            self.setColumnHidden(column, column in hidden)

    def resizeEvent(self, event: QResizeEvent) -> None:
        top = self.rowViewportPosition(line := self.currentIndex().row())
        self._anchored |= line >= 0 and -self.rowHeight(line) < top < event.oldSize().height()
        super().resizeEvent(event)
        self._hide_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._fit()
        if self._anchored:
            self._anchored = False
            self.reveal(self.selected)
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            if self.hasFocus() and (line := self.currentIndex().row()) >= 0:
                painter.fillRect(0, self.rowViewportPosition(line), 3, self.rowHeight(line), theme.color("accent"))
            if self._drop is not None:
                above = max(self._drop - 1, 0)
                y = self.rowViewportPosition(above) + self.rowHeight(above) * bool(self._drop)
                painter.fillRect(0, y - 1, self.viewport().width(), 3, theme.color("accent"))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()

    def moveCursor(self, action: TableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        index = super().moveCursor(action, modifiers)
        return index.siblingAtRow(min(index.row(), self._rule_lines - 1))

    def indexAt(self, at: QPoint) -> QModelIndex:
        """The mouse finds nothing on the last tier."""
        return super().indexAt(at) if self.rowAt(at.y()) < self._rule_lines else QModelIndex()

    # Dragging a rule to another place

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at = event.position().toPoint()
        line = self.rowAt(at.y())
        self._pressed = (
            (at, line) if 0 <= line < self._rule_lines and event.button() == Qt.MouseButton.LeftButton else None
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._pressed and self.snapshot and self.snapshot.run.editable):
            return
        at = event.position().toPoint()
        if self._drop is not None or abs(at.y() - self._pressed[0].y()) > QApplication.startDragDistance():
            y = min(max(at.y(), 0), self.viewport().height() - 1)
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + at.y() - y)
            line = self.rowAt(y)
            below = y > self.rowViewportPosition(line) + self.rowHeight(line) / 2
            self._drop = self._rule_lines if line < 0 else min(line + below, self._rule_lines)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, drop, self._pressed, self._drop = self._pressed, self._drop, None, None
        self.viewport().update()
        if pressed and drop is None:
            self.tapped.emit()
        elif pressed and drop is not None:
            line, rules = pressed[1], self.source.rows
            self.moved.emit(int(rules[line]), int(rules[drop - (drop > line)]))
