"""Keywords with their hits and false alarms, and with what removing or adding each would do."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from mlrule_gui.app.pages.rules.count_fields import brief_count
from mlrule_gui.app.pages.rules.typesetting import paint_note, shrink_to_fit
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.engine.analysis.keywords import KeywordEffect
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.engine.plurals import better_and_worse

MOST_LINES = 6
ICON = 16
COUNTS = {  # by whether the set is negated: per field of `KeywordEffect`, its title and what it counts
    False: {"hits": ("Hits", "is right"), "false_alarms": ("False\nalarms", "is wrong")},
    True: {"hits": ("Hits\nlost", "would be right"), "false_alarms": ("Alarms\nsaved", "would be wrong")},
}
COUNT_TIP = "The rows with it that reach the rule and meet its other conditions, and in which the rule {}."
EFFECT_TIP = """The rows that the whole list then predicts better (▲) and worse (▼).
A row does not change if another keyword or another rule does the same for it."""


def _effect_text(effect: KeywordEffect) -> str:
    return better_and_worse(effect.better, effect.worse) if effect.better or effect.worse else "no change"


def _paint_effect(painter: QPainter, area: QRectF, effect: KeywordEffect, is_stale: bool) -> None:
    """From right to left."""
    parts = (("▼", effect.worse, "wrong"), ("▲", effect.better, "right"))
    notes = {f" {sign}{brief_count(rows)}": token for sign, rows, token in parts if rows} or {"no change": "faint"}
    shrink_to_fit(painter, "".join(notes), area.width())
    for text, token in notes.items():
        paint_note(painter, area, text, "faint" if is_stale else token, right=True)
        area = area.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(text), 0)


class KeywordTable(TableView):
    """The members of a set, each with a cross; or suggestions, on which a click anywhere adds."""

    chosen = Signal(str)  # to be removed or added

    def __init__(self, suggests: bool) -> None:
        super().__init__(stretch=0, name="Suggested keywords" if suggests else "Keywords")
        self._suggests = suggests
        self._keys = (
            (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
            if suggests
            else (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        )
        self._icon = theme.icon("plus", "accent") if suggests else theme.icon("close")
        self.keywords: Sequence[str] = ()
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setMinimumSectionSize(ICON)
        self.horizontalHeader().setSortIndicatorShown(False)  # there is no room for it
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)  # it would join a title's two lines
        self.setStyleSheet("QHeaderView::section { padding: 1px 6px; }")
        if suggests:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._click)

    def show_keywords(
        self, test: TextTest, keywords: Sequence[str], effects: Mapping[str, KeywordEffect] | None, is_stale: bool
    ) -> None:
        """Without `effects`, only the keywords. Stale figures are faint until new ones come."""
        noun = "Suggested by the\ntraining rows" if self._suggests else "Item" if test.kind == "list" else "Keyword"
        fields = [Field(noun, lambda k: test.quoted(keywords[k]), lambda: np.array(keywords))]
        if effects is not None:
            fields += self._effect_fields(test, [effects.get(keyword) for keyword in keywords], is_stale)
        action = "Add" if self._suggests else "Remove"
        fields.append(Field("", lambda k: f"{action} {keywords[k]}", paint=self._paint_icon, width=ICON + 10))
        scrolled_to, self.keywords = self.verticalScrollBar().value(), keywords
        self.source.show(fields, len(keywords))
        lines = min(len(keywords), MOST_LINES) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + lines + 2 * self.frameWidth())
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled_to)

    def _effect_fields(self, test: TextTest, effects: list[KeywordEffect | None], is_stale: bool) -> list[Field]:
        def count_field(name: str, title: str, verdict: str) -> Field:
            counts = np.array([getattr(effect, name, np.nan) for effect in effects], dtype=float)
            return Field(
                title,
                lambda k: brief_count(int(counts[k])) if effects[k] else "",
                lambda: counts,
                COUNT_TIP.format(verdict),
                numeric=True,
                color=lambda k: None if counts[k] and not is_stale else "faint",
                width=58,
            )

        def paint(painter: QPainter, area: QRectF, k: int) -> None:
            if effect := effects[k]:
                _paint_effect(painter, area.adjusted(-6, 0, 0, 0), effect, is_stale)

        return [
            *(count_field(name, *words) for name, words in COUNTS[test.negated].items()),
            Field(
                "If\nadded" if self._suggests else "If\nremoved",
                lambda k: _effect_text(effect) if (effect := effects[k]) else "",
                lambda: np.array([effect.better - effect.worse if effect else 0 for effect in effects]),
                EFFECT_TIP,
                numeric=True,
                paint=paint,
                width=88,
            ),
        ]

    def _paint_icon(self, painter: QPainter, area: QRectF, _: int) -> None:
        box = QRectF(0, 0, ICON, ICON)
        box.moveCenter(area.center())
        self._icon.paint(painter, box.toRect())

    def _click(self, index: QModelIndex) -> None:
        if self._suggests or index.column() == len(self.source.fields) - 1:
            self._choose(index.row())
            self.select(None)

    def _choose(self, line: int) -> None:
        self.chosen.emit(self.keywords[self.source.rows[line]])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in self._keys and self.currentIndex().isValid():
            self._choose(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
