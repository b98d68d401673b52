"""The column of rates. For one yes/no target, it turns the list into risk tiers."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.rules.typesetting import paint_note
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import badge_width, paint_badge
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.app.widgets.wording import percent_text
from mlrule_gui.engine.rules import Rate, Rule
from mlrule_gui.plots.style import short

FLAGGED = "flagged"
ESTIMATE = "It is estimated on the training rows, and drawn towards the overall rate where they are few."


def rate_field(rules: Sequence[Rule], flagged_label: str | None) -> Field:
    """With a `flagged_label`, each rule shows that label's rate, and else the rates of the labels in its head."""

    def rates(rule: Rule) -> list[Rate]:
        labels = [flagged_label] if flagged_label else [label for label, _ in rule.head]
        return [Rate(label, rule.rate_of(label)) for label in labels] if rule.rates and rule.enabled else []

    def is_flagged(rule: Rule) -> bool:
        return rule.enabled and (flagged_label, 1) in rule.head

    def text(index: int) -> str:
        parts = [f"{label} {percent_text(value)}" for label, value in rates(rules[index])]
        return ", ".join(parts + [FLAGGED] * is_flagged(rules[index]))

    def paint(painter: QPainter, area: QRectF, index: int) -> None:
        values, flagged = [value for _, value in rates(rules[index])], is_flagged(rules[index])
        if not values:
            paint_note(painter, area, "–", "faint")
        elif not flagged_label:
            low, high = percent_text(min(values)), percent_text(max(values))
            paint_note(painter, area, low if low == high else f"{low.removesuffix('%')}–{high}", "text")
        else:
            _paint_tier(painter, area, values[0], flagged)

    if flagged_label:
        tip = f"The share of the rule's rows that have {flagged_label}. {ESTIMATE}\n{FLAGGED}: the rule predicts it."
        return Field(f"Rate of {short(flagged_label, 24)}", text, tip=tip, paint=paint, width=132)
    tip = f"The share of the rule's rows that have its label. {ESTIMATE}\nPoint at a range to see each label's rate."
    return Field("Rate", text, tip=tip, paint=paint, width=96)


def _paint_tier(painter: QPainter, area: QRectF, rate: float, flagged: bool) -> None:
    middle = round(area.center().y())
    if flagged:
        paint_badge(painter, QPointF(area.right() - badge_width(FLAGGED), middle - 16), FLAGGED, "accent")
    painter.setFont(theme.font(1.05, bold=flagged))
    paint_note(painter, QRectF(area.left(), middle - 16, area.width(), 20), percent_text(rate), "text")
    track = QRectF(area.left(), middle + 8, area.width(), 4)
    painter.fillRect(track, theme.color("border"))
    track.setWidth(rate * track.width())
    painter.fillRect(track, theme.color("accent" if flagged else "faint"))
