"""The columns beside the rules: matches, decides, the figures, and a right/wrong bar per set of rows."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mlrule_gui.app.pages.rules.figure_fields import WAITING, Priority, figure_fields
from mlrule_gui.app.pages.rules.snapshot import ListResults, Snapshot
from mlrule_gui.app.pages.rules.typesetting import paint_note, shrink_to_fit
from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import paint_bar
from mlrule_gui.app.widgets.table import Field
from mlrule_gui.app.widgets.wording import DAGGER, DAGGER_NOTE, dagger

BAR_WIDTH = 146
RightAndWrong = Callable[[int], tuple[int, int] | None]
"""A rule's numbers of right and wrong, if they are known yet."""


def count_fields(snapshot: Snapshot, results: ListResults, chosen: Rows | None, are_tiers: bool) -> list[Field]:
    """Tiers divide the rows among them, so they go without the matches."""
    if chosen is None:
        return [_stored_bar(snapshot)] if any(rule.counts for rule in snapshot.run.rules) else []

    def number(name: str, tip: str, priority: Priority) -> Field:
        def text(index: int) -> str:
            return f"{getattr(results[chosen].coverage[index], name):,}" if chosen in results else WAITING

        return Field(name.capitalize(), text, tip=f"Of the {chosen}, {tip}", numeric=True, width=74, priority=priority)

    tip = "those that meet the rule's conditions (its coverage), whatever earlier rules did."
    return [
        *[number("matches", tip, Priority.MATCHES)] * (not are_tiers),
        number("decides", "those in which this rule sets a label, because no earlier rule has.", Priority.DECIDES),
        *figure_fields(snapshot, results, chosen),
        *(
            _rows_bar(snapshot, results, rows)._replace(
                priority=Priority.CHOSEN_ROWS if rows is chosen else Priority.OTHER_ROWS
            )
            for rows in sorted(snapshot.run.row_sets, key=lambda rows: rows is not chosen)
        ),
    ]


def _rows_bar(snapshot: Snapshot, results: ListResults, rows: Rows) -> Field:
    def counts_of(index: int) -> tuple[int, int] | None:
        found = results[rows].coverage[index] if rows in results else None
        return None if found is None else (found.right, found.wrong)

    tip = f"Of the {rows}, those that the rule decides. A row is right if every label that it sets there is right."
    if dagger(snapshot.run, rows):
        return _bar(f"{rows.title}{DAGGER}", f"{tip}\n{DAGGER_NOTE}", counts_of)
    return _bar(rows.title, tip, counts_of)


def _stored_bar(snapshot: Snapshot) -> Field:
    def counts_of(index: int) -> tuple[int, int] | None:
        counts = snapshot.run.rules[index].counts if index < snapshot.size else ()
        return (sum(right for right, _ in counts), sum(wrong for _, wrong in counts)) if counts else None

    tip = "The labels that the rule set in its training rows, as the model file recorded them."
    return _bar("When learned", tip, counts_of, unknown="")


def _bar(title: str, tip: str, counts_of: RightAndWrong, unknown: str = WAITING) -> Field:
    def text(index: int) -> str:
        found = counts_of(index)
        return unknown if found is None else "{:,} right, {:,} wrong".format(*found)

    def paint(painter: QPainter, area: QRectF, index: int) -> None:
        found = counts_of(index)
        painter.setFont(theme.font(0.86))
        if found is None or not any(found):
            paint_note(painter, area, unknown if found is None else "decides none", "faint")
            return
        right, wrong = found
        middle = round(area.center().y())
        words = QRectF(area.left(), middle - 1, area.width(), 18)
        paint_bar(painter, QRectF(area.left(), middle - 10, area.width(), 7), right, wrong)
        good, bad = f"{brief_count(right)} right", f"{brief_count(wrong)} wrong"
        shrink_to_fit(painter, f"{good}   {bad}", area.width())
        paint_note(painter, words, good)
        if wrong:
            paint_note(painter, words, bad, "wrong", right=True)

    return Field(title, text, tip=tip, paint=paint, width=BAR_WIDTH)


def brief_count(number: int) -> str:
    return f"{number:,}" if number < 10_000 else f"{number / 1e3:.0f}k" if number < 999_500 else f"{number / 1e6:.1f}M"
