"""The columns of the table of rows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.predictions import label_chips
from mlrule_gui.app.pages.predictions.listing import Listing, label_set_keys
from mlrule_gui.app.pages.predictions.query import Matches
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.highlighting import LEGEND_TIP, line_height, paint_highlighted
from mlrule_gui.app.widgets.painting import Chip, paint_chips
from mlrule_gui.app.widgets.row_sets import weight_fields
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.engine.analysis.ranking import Doubts, doubt_text

TEXT_PADDING = 5
_SHORT_TEXT = 40  # characters


def text_lines(listing: Listing) -> int:
    """How many lines each shown text gets."""
    texts = listing.rows.examples.table.texts[listing.text_columns[0]]
    is_long = np.median([len(texts[row]) for row in range(min(len(texts), 200))]) > _SHORT_TEXT
    return 2 if is_long and len(listing.text_columns) == 1 else 1


def _text_field(listing: Listing) -> Field:
    """The texts with all labels beneath them, since columns side by side would leave neither any room."""
    texts, lines = listing.rows.examples.table.texts, text_lines(listing)
    highlights = lru_cache(maxsize=200)(listing.highlights)

    def chips(row: int) -> list[Chip]:
        return label_chips.all_chips(listing.labels, listing.prediction[row], listing.true_labels(row))

    def words(row: int) -> str:
        labels = label_chips.chips_text(chips(row)) or "no label"
        return "\n".join([*(texts[name][row] for name in listing.text_columns), labels])

    def paint(painter: QPainter, area: QRectF, row: int) -> None:
        box = QRectF(area.left(), area.top() + TEXT_PADDING, area.width(), lines * line_height(painter.font()))
        for name in listing.text_columns:
            paint_highlighted(painter, box, texts[name][row], highlights(row, name))
            box.moveTop(box.bottom())
        painter.setFont(theme.font(0.85))
        paint_chips(painter, area.adjusted(0, box.top() - area.top(), 0, -2), chips(row), "no label")

    title, tip = f"{', '.join(listing.text_columns)} and labels", LEGEND_TIP if listing.highlighter else ""
    return Field(title, words, lambda: label_set_keys(listing.prediction), tip, paint=paint)


def fields_of(listing: Listing, found: Matches) -> list[Field]:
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

        field = Field(title, text, lambda: counts, tip, numeric=True, width=76)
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
    if found.doubts:
        return [*fields, *_doubt_fields(listing, found.doubts)]
    fields.append(_score_field(listing, found))
    if listing.scored and not listing.has_one_answer:
        fields.append(count_field("Errors", listing.errors, "The row's false positives and false negatives.", "wrong"))
    elif listing.set_by is not None:

        def rules(row: int) -> str:
            return ", ".join(str(index + 1) for index in listing.deciding_rules(row))

        fields.append(Field("By rules", rules, listing.first_rule_keys, "The rules that predicted its labels."))
    if listing.rows.dataset.unseen:
        tip = "The row's values that the model never met. Every test on such a value is false."
        fields.append(count_field("Unseen", listing.unseen, tip, "warning"))
    return fields


def _score_field(listing: Listing, found: Matches) -> Field:
    about = "its likeliest label" if found.score_label is None else f"'{listing.labels[found.score_label]}'"
    tip = f"The row's score for {about}." + " Choose a label above to see that one's." * (len(listing.labels) > 1)
    return Field("Score", lambda row: f"{found.scores[row]:.1%}", lambda: found.scores, tip, numeric=True, width=70)


def _doubt_fields(listing: Listing, doubts: Doubts) -> list[Field]:
    def suggestion(row: int) -> str:
        return doubt_text(listing.rows.examples, row, doubts.label[row])

    def paint(painter: QPainter, area: QRectF, row: int) -> None:
        """On two lines, where a text leaves room for them."""
        elide, flags = painter.fontMetrics().elidedText, Qt.AlignmentFlag.AlignVCenter
        parts = suggestion(row).split(" ", 0 if listing.rows.examples.exclusive else 1)
        painter.setPen(theme.color("text"))
        painter.drawText(
            area, flags, "\n".join(elide(part, Qt.TextElideMode.ElideMiddle, int(area.width())) for part in parts)
        )

    suggested = Field("Suggestion", suggestion, lambda: doubts.label, "What the model takes to be right.", width=130)
    tip = "How much less likely the model finds this row's label than the label is in general."
    return [
        suggested._replace(paint=paint if listing.text_columns else None),
        Field("Doubt", lambda row: f"{doubts.doubt[row]:.1%}", lambda: doubts.doubt, tip, numeric=True, width=70),
    ]
