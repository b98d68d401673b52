"""The columns of each rule's precision, recall, lift and cumulative share of rows."""

from enum import IntEnum, auto

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.rules.snapshot import ListResults, Snapshot
from mlrule_gui.app.pages.rules.typesetting import paint_note
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import paint_interval
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger
from mlrule_gui.engine.analysis.figures import FEW_ROWS, Figures, share_text

WAITING = "…"
FEW = "few rows"
_TARGET = "The label is the one that the rule sets or, in risk tiers, the one that is flagged."
_PRECISION = (
    "the share that have the label, among those that the rule decides. The line is the 95% interval.\n"
    f"{FEW}: it rests on fewer than {FEW_ROWS} independent rows."
)


class Priority(IntEnum):
    """The columns beside the rules, in the order in which they give way to them."""

    OTHER_ROWS = auto()
    CHOSEN_ROWS = auto()
    MATCHES = auto()
    RATE = auto()
    CUMULATIVE = auto()
    LIFT = auto()
    RECALL = auto()
    DECIDES = auto()
    PRECISION = auto()


_NUMBERS = {
    "Recall": ("with the label, the share that this rule decides.", 62, Priority.RECALL),
    "Lift": ("how many times as common the label is among the rule's rows as among all.", 54, Priority.LIFT),
    "Cumulative": ("the share that this rule and those above it decide.", 96, Priority.CUMULATIVE),
}


def figures_text(figures: Figures) -> str:
    """As a sentence. It is empty if the rule decides no row."""
    if figures.precision is None:
        return ""
    precision, interval, recall, lift, _ = figures.texts().values()
    caution = f" That rests on {FEW}." * figures.few_rows
    return f"For {figures.target}: precision {precision} ({interval}), recall {recall}, lift {lift}.{caution}"


def figure_fields(snapshot: Snapshot, results: ListResults, rows: Rows) -> list[Field]:
    found, marked = results[rows].figures if rows in results else None, dagger(snapshot.run, rows)

    def number(title: str, tip: str, width: int, priority: Priority) -> Field:
        def text(index: int) -> str:
            return WAITING if found is None else found[index].texts()[title]

        def color(index: int) -> str | None:
            return "muted" if title == "Cumulative" or (found and found[index].few_rows) else None

        return Field(
            title, text, tip=f"Of the {rows}, {tip}", numeric=True, color=color, width=width, priority=priority
        )

    def paint(painter: QPainter, area: QRectF, index: int) -> None:
        if found is None or found[index].precision is None:
            paint_note(painter, area, WAITING if found is None else "–", "faint")
        else:
            _paint_precision(painter, area, found[index])

    precision = Field(
        f"Precision{marked}",
        lambda index: WAITING if found is None else figures_text(found[index]),
        tip=f"Of the {rows}, {_PRECISION}\n{_TARGET}" + f"\n{DAGGER_NOTE}" * bool(marked),
        paint=paint,
        width=122,
        priority=Priority.PRECISION,
    )
    return [precision, *(number(title, *rest) for title, rest in _NUMBERS.items())]


def _paint_precision(painter: QPainter, area: QRectF, figures: Figures) -> None:
    """The figure over its interval, on a track from 0 to 100%. With few rows it is dotted, hollow and says so."""
    middle, few = round(area.center().y()), figures.few_rows
    words, token = QRectF(area.left(), middle - 16, area.width(), 20), "muted" if few else "text"
    painter.setFont(theme.font(1.05))
    paint_note(painter, words, share_text(figures.precision), token)
    painter.setFont(theme.font(0.86))
    paint_note(painter, words, FEW if few else figures.texts()["95% interval"], right=True)
    shares = (share or 0 for share in (figures.precision, figures.precision_low, figures.precision_high))
    paint_interval(painter, QRectF(area.left(), middle + 9, area.width(), 2), shares, few)
