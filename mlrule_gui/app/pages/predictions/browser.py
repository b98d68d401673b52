"""The table of rows, with its filters."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStackedLayout

from mlrule_gui.app.pages.predictions import label_chips
from mlrule_gui.app.pages.predictions.listing import Listing, label_set_keys
from mlrule_gui.app.pages.predictions.query import Query, outcomes_for
from mlrule_gui.app.state.navigation import RowFilter
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import Combo, ElidedLabel, column, row, tooltip
from mlrule_gui.app.widgets.highlighting import LEGEND_TIP, line_height, paint_highlighted
from mlrule_gui.app.widgets.painting import Chip, Chips, paint_chips
from mlrule_gui.app.widgets.panels import Banner, Card, Empty, EmptyState
from mlrule_gui.app.widgets.row_sets import weight_fields
from mlrule_gui.app.widgets.table import Field, TableView
from mlrule_gui.plots.style import short

_TYPING_MS = 200
_PADDING = 5
_SHORT_TEXT = 40  # characters


class Browser(Card):
    """It shows what it is given; the page runs each `query` that it asks for."""

    query_changed = Signal()

    def __init__(self) -> None:
        self.outcome = Combo("Show only the rows with this outcome, on the label chosen beside it.", 11)
        self.label = Combo("Look at one label only.", 9)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.given = Banner()
        self.table = TableView(stretch=1)
        self.count, self.legend = ElidedLabel(look="small"), Chips(label_chips.LEGEND)
        nothing = EmptyState(Empty("filter-outline", "No row matches", "", {"Clear the filters": self.clear_filters}))
        self._stack = QStackedLayout()
        self._stack.addWidget(self.table)
        self._stack.addWidget(nothing)
        filters = row(self.outcome, self.label, self.search, grow=self.search)
        foot = row(self.count, self.legend, grow=self.count)
        super().__init__("", column(filters, self.given, self._stack, foot, grow=self._stack), padding=10)
        self.listing: Listing | None = None
        self._row_height = self.table.verticalHeader().defaultSectionSize()
        self._given: RowFilter | None = None
        self._labels: tuple[str, ...] = ()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self.legend.setFont(theme.font(0.85))
        self.legend.setToolTip(tooltip(label_chips.LEGEND_TIP))
        self.search.setToolTip(tooltip("Find rows by their id, their text or a label's name (Ctrl+F)."))
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        names = {self.outcome: "Outcome", self.label: "Label", self.search: "Search", self.table: "Rows"}
        for widget, name in names.items():
            widget.setAccessibleName(name)
        for signal in (self.outcome.activated, self.label.activated, self.search.returnPressed, self._typing.timeout):
            signal.connect(self._ask)
        self.search.textEdited.connect(lambda: self._typing.start())
        QShortcut(QKeySequence.StandardKey.Find, self, lambda: self.search.setFocus(Qt.FocusReason.ShortcutFocusReason))

    @property
    def query(self) -> Query:
        return Query(self.outcome.currentData(), self.label.currentData(), self.search.text().strip(), self._given)

    @property
    def typing(self) -> bool:
        return self._typing.isActive()

    def clear_filters(self) -> None:
        self.set_query(Query())
        self._ask()

    def set_query(self, query: Query) -> None:
        self._given = query.given
        self.outcome.choose(query.outcome)
        self.label.choose(query.label)
        if self.search.text().strip() != query.text:
            self.search.setText(query.text)
        self.given.say(query.given.title if query.given else "", "info", {"Show all rows": self.clear_filters})

    def show_rows(self, listing: Listing, picks: np.ndarray) -> None:
        if listing is self.listing:
            self.table.source.filter(picks)
        else:
            self.listing, more = listing, label_chips.line_pitch(QFontMetricsF(self.table.font())) * listing.is_crowded
            if listing.text_columns:
                more = _PADDING + len(listing.text_columns) * _text_lines(listing) * line_height(theme.font(0.92))
            self.table.verticalHeader().setDefaultSectionSize(self._row_height + more)
            self.table.source.show(_fields(listing), picks)
        header = self.table.horizontalHeader()
        for position, field in enumerate(self.table.source.fields):
            if field.paint:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self._stack.setCurrentIndex(0 if len(picks) else 1)
        rows = listing.rows
        listed = f"{len(picks):,} of " * (len(picks) < len(rows)) + rows.in_words(len(rows))
        self.count.setText(listed + f", counting as {rows.count(picks):,}" * bool(rows.weighting))
        self.legend.setVisible(listing.scored)

    def offer_choices(self, listing: Listing) -> None:
        """Fill the filters' lists. Call `set_query` next."""
        outcomes = outcomes_for(listing)
        if [self.outcome.itemData(position) for position in range(self.outcome.count())] != list(outcomes):
            self.outcome.clear()
            for key, title in outcomes.items():
                self.outcome.addItem(title, key)
        if listing.labels != self._labels:
            self._labels = listing.labels
            self.label.clear()
            self.label.addItem("Any label", None)
            for q, label in enumerate(listing.labels):
                self.label.addItem(short(label, 60), q)

    def _ask(self) -> None:
        self._typing.stop()
        self.query_changed.emit()


def _text_lines(listing: Listing) -> int:
    """How many lines each shown text gets."""
    texts = listing.rows.examples.table.texts[listing.text_columns[0]]
    is_long = np.median([len(texts[row]) for row in range(min(len(texts), 200))]) > _SHORT_TEXT
    return 2 if is_long and len(listing.text_columns) == 1 else 1


def _text_field(listing: Listing) -> Field:
    """The texts with all labels beneath them, since columns side by side would leave neither any room."""
    texts, lines = listing.rows.examples.table.texts, _text_lines(listing)
    highlights = lru_cache(maxsize=200)(listing.highlights)

    def chips(row: int) -> list[Chip]:
        return label_chips.all_chips(listing.labels, listing.prediction[row], listing.true_labels(row))

    def words(row: int) -> str:
        labels = label_chips.chips_text(chips(row)) or "no label"
        return "\n".join([*(texts[name][row] for name in listing.text_columns), labels])

    def paint(painter: QPainter, area: QRectF, row: int) -> None:
        box = QRectF(area.left(), area.top() + _PADDING, area.width(), lines * line_height(painter.font()))
        for name in listing.text_columns:
            paint_highlighted(painter, box, texts[name][row], highlights(row, name))
            box.moveTop(box.bottom())
        painter.setFont(theme.font(0.85))
        paint_chips(painter, area.adjusted(0, box.top() - area.top(), 0, -2), chips(row), "no label")

    title, tip = f"{', '.join(listing.text_columns)} and labels", LEGEND_TIP if listing.highlighter else ""
    return Field(title, words, lambda: label_set_keys(listing.prediction), tip, paint=paint)


def _fields(listing: Listing) -> list[Field]:
    def label_field(title: str, chips_of: Callable[..., list[Chip]], matrix: np.ndarray, tip: str) -> Field:
        def chips(row: int) -> list[Chip]:
            return chips_of(listing.labels, listing.prediction[row], listing.true_labels(row))

        def otherwise(row: int) -> str:
            return "no label" if listing.known[row] or matrix is listing.prediction else "unknown"

        return Field(
            title,
            lambda row: label_chips.chips_text(chips(row)) or otherwise(row),
            lambda: label_set_keys(matrix),
            tip,
            paint=lambda painter, area, row: label_chips.paint_lines(painter, area, chips(row), otherwise(row)),
        )

    def count_field(title: str, counts: np.ndarray, tip: str, token: str) -> Field:
        def text(row: int) -> str:
            return "" if np.isnan(counts[row]) else f"{counts[row]:,.0f}"

        field = Field(title, text, lambda: counts, tip, numeric=True, width=84)
        return field._replace(color=lambda row: token if counts[row] else "faint")

    fields = [Field(listing.id_column or "Row", listing.rows.name, listing.name_keys), *weight_fields(listing.rows)]
    if listing.text_columns:
        fields.append(_text_field(listing))
    else:
        true = label_field("True", label_chips.true_chips, listing.truth, "The labels that the file gives the row.")
        predicted = label_field(
            "Predicted", label_chips.predicted_chips, listing.prediction, "The labels that it gets."
        )
        fields += [true, predicted] if listing.scored else [predicted]
    if listing.scored:
        fields.append(count_field("Errors", listing.errors, "The row's false positives and false negatives.", "wrong"))
    elif listing.set_by is not None:

        def rules(row: int) -> str:
            return ", ".join(str(index + 1) for index in listing.deciding_rules(row))

        fields.append(Field("By rules", rules, listing.first_rule_keys, "The rules that predicted its labels."))
    if listing.rows.dataset.unseen:
        tip = "The row's values that the model never met. Every test on such a value is false."
        fields.append(count_field("Unseen", listing.unseen, tip, "warning"))
    return fields
