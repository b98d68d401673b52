"""Lays a rule out as IF … AND … THEN …, wrapped to a width, and paints it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import GAP, Chip, badge_width, chip_height, chip_width, paint_badge, paint_chip
from mlrule_gui.engine.analysis.rule_search import RuleSearch
from mlrule_gui.engine.conditions import body_phrases
from mlrule_gui.engine.conditions.terms import SYMBOLS
from mlrule_gui.engine.phrases import Phrase, quoted
from mlrule_gui.engine.rules import LabelValue, Rule

BODY_LINES = 6
HEAD_LINES = 2
SET_SIZES = (5, 6, 8, 10, 13, 16, 20, 25, 32, 40)
"""Sets are cut to the largest of these sizes that fits on `SET_LINES`, with a line more per further condition."""
SET_LINES = 3
NO_QUERY = RuleSearch("")
SPACE = 8


class Words(NamedTuple):
    text: str
    style: str  # a key of `_STYLES`


class Badge(NamedTuple):
    text: str
    color: str  # a name in the theme


Piece = Words | Chip | Badge


class Placed(NamedTuple):
    x: float
    line: int
    piece: Piece


class Item(NamedTuple):
    """Pieces that stay on one line."""

    pieces: list[Piece]
    continues: bool = False  # it is a further value of the phrase before it


class _Style(NamedTuple):
    scale: float = 1.0
    bold: bool = False
    color: str = "text"


_STYLES = {
    "keyword": _Style(0.82, bold=True, color="muted"),
    "name": _Style(),
    "operator": _Style(),
    "value": _Style(bold=True),
    "found": _Style(bold=True),  # by a search; it gets a background
    "title": _Style(bold=True, color="accent"),
    "note": _Style(0.9, color="muted"),
    "verb": _Style(color="muted"),
    "muted": _Style(color="muted"),
    "chip": _Style(0.95),
}


def badges(rule: Rule) -> list[Badge]:
    flags = (
        (rule.stops, Badge("STOP", "text")),
        (rule.pinned, Badge("pinned", "accent")),
        (rule.origin == "edited", Badge("edited", "accent")),
        (not rule.proven, Badge("unproven", "warning")),
        (not rule.enabled, Badge("off", "muted")),
    )
    return [badge for applies, badge in flags if applies]


def literal_chip(literal: LabelValue, label_index: Mapping[str, int]) -> Chip:
    return Chip(literal.label, label_index[literal.label], "present" if literal.value else "absent")


def predicted_first(head: Iterable[LabelValue]) -> list[LabelValue]:
    """So that the labels which a long head rules out never hide those that it predicts."""
    return sorted(head, key=lambda literal: -literal.value)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029]", " ", text[:2000])


def _term_pieces(term: str) -> list[Words]:
    """A formula's names are shortened each on its own, so that its operator stays."""
    parts = re.split(f"( [{''.join(SYMBOLS.values())}] )", _one_line(term), maxsplit=1)
    return [Words(part, style) for part, style in zip(parts, ("name", "operator", "name"), strict=False)]


def _set_items(phrase: Phrase, most: int, found: Collection[str]) -> Iterator[list[Piece]]:
    """A set's values with their punctuation. Beyond `most` they are only counted, but `found` ones stay."""
    styles = {value: "found" if value in found else "value" for value in phrase.values}
    values = phrase.brief(most, first=styles.keys() & found).values
    for number, value in enumerate(values, 1):
        yield [
            Words(_one_line(value), styles.get(value, "muted")),
            Words(", " if number < len(values) else "}", "verb"),
        ]


def _body_items(
    phrases: list[Phrase], label_index: Mapping[str, int], most: int, found: Collection[str]
) -> Iterator[Item]:
    """Each phrase has its subject in another style than its values."""
    for phrase in phrases:
        if phrase.subject is None:
            yield Item([Words(str(phrase), "muted")])
        elif phrase.is_label:
            yield Item([Chip(phrase.subject, label_index[phrase.subject]), Words(f" {phrase.verb}", "muted")])
        else:
            subject = [Words(phrase.prefix, "value"), *_term_pieces(phrase.subject)]
            if phrase.is_set:
                first, *further = _set_items(phrase, most, found)
                yield Item([*subject, Words(f" {phrase.verb} {{", "verb"), *first])
                yield from (Item(value, continues=True) for value in further)
            elif phrase.values and (phrase.infinitive or phrase.values[0] in found):
                value = Words(_one_line(phrase.values[0]), "found" if phrase.values[0] in found else "value")
                yield Item([*subject, Words(f" {phrase.verb} ", "verb" if phrase.infinitive else "value"), value])
            else:
                yield Item([*subject, Words(f" {_one_line(phrase.predicate()[0])}", "value")])


class Typesetter:
    def __init__(self) -> None:
        self._fonts: dict[str, QFont] = {style: theme.font(look.scale, look.bold) for style, look in _STYLES.items()}
        self._metrics = {style: QFontMetricsF(font) for style, font in self._fonts.items()}
        self._width = lru_cache(maxsize=4096)(self._measure)
        self.line_height = int(chip_height(self._metrics["chip"])) + 2
        self._indent = self._width(Words("THEN", "keyword")) + SPACE + 2

    def set(
        self,
        rule: Rule,
        label_index: Mapping[str, int],
        width: float,
        more: Iterable[Badge] = (),
        no_body: str = "always",
        query: RuleSearch = NO_QUERY,
    ) -> list[Placed]:
        """What does not fit on a few lines is counted, as in "and 12 more". `more` follows the rule's own badges."""
        placed = self._set_body(rule, label_index, width, no_body, query)
        flags = [*badges(rule), *more]
        reserve = sum(self._width(flag) + GAP for flag in flags) + GAP
        room = (width - self._indent) / min(len(rule.head) or 1, 1.5)  # of several labels, none takes a whole line
        head = [Item([self._chip(literal, label_index, room)]) for literal in predicted_first(rule.head)]
        head = head or [Item([Words("no label", "muted")])]
        line = placed[-1].line + 1
        placed += self._flow("THEN", "", head, range(line, line + HEAD_LINES), width, reserve)
        x, line, last = placed[-1]
        x += self._width(last) + SPACE
        if x + reserve - 2 * GAP > width:
            x, line = self._indent, line + 1
        for flag in flags:
            placed.append(Placed(x, line, flag))
            x += self._width(flag) + GAP
        heading = self._set_heading(rule, width)
        return heading + [part._replace(line=part.line + 1) for part in placed] if heading else placed

    def _set_heading(self, rule: Rule, width: float) -> list[Placed]:
        """The name and as much of the note as fits, on one line."""
        placed, x = [], 0.0
        for text, style in ((rule.name, "title"), (rule.note, "note")):
            if text and (
                shown := self._metrics[style].elidedText(_one_line(text), Qt.TextElideMode.ElideRight, width - x)
            ):
                placed.append(Placed(x, 0, words := Words(shown, style)))
                x += self._width(words) + SPACE
        return placed

    def _set_body(
        self, rule: Rule, label_index: Mapping[str, int], width: float, no_body: str, query: RuleSearch
    ) -> list[Placed]:
        phrases = body_phrases(rule.body) or [Phrase(None, no_body)]
        values = [value for test in rule.body for value in query.values_found(test)] if query else []
        found = {quoted(value, always) for value in values for always in (False, True)}
        lines, placed = min(SET_LINES + len(phrases), BODY_LINES) - 1, list[Placed]()
        for most in SET_SIZES:
            items = list(_body_items(phrases, label_index, most, found))
            longer = self._flow("IF", "AND", items, range(BODY_LINES), width, 0)
            if placed and longer[-1].line >= max(lines, placed[-1].line + 1):
                break
            placed = longer
            if placed[-1].line == BODY_LINES - 1 or all(len(phrase.values) <= most for phrase in phrases):
                break
        return placed

    def _chip(self, literal: LabelValue, label_index: Mapping[str, int], room: float) -> Chip:
        """With as much of its name as fits."""
        chip = literal_chip(literal, label_index)._replace(letters=60)
        while self._width(chip) > room and chip.letters > 12:
            chip = chip._replace(letters=chip.letters - 2)
        return chip

    def height(self, placed: list[Placed]) -> int:
        return (placed[-1].line + 1) * self.line_height

    def paint(self, painter: QPainter, corner: QPointF, placed: list[Placed]) -> None:
        text = self._metrics["name"]
        baseline = round((self.line_height - text.height()) / 2 + text.ascent())
        for x, line, piece in placed:
            at = corner + QPointF(round(x), line * self.line_height)
            painter.setFont(self._fonts[piece.style if isinstance(piece, Words) else "chip"])
            if isinstance(piece, Words):
                if piece.style == "found":
                    box = QRectF(at.x() - 2, at.y() + 2, self._width(piece) + 4, self.line_height - 4)
                    painter.fillRect(box, theme.color("warning", 0.25))
                painter.setPen(theme.color(_STYLES[piece.style].color))
                painter.drawText(at + QPointF(0, baseline), piece.text)
            elif isinstance(piece, Chip):
                paint_chip(painter, at + QPointF(0, 1), piece)
            else:
                paint_badge(painter, at + QPointF(0, 1), *piece)

    def _flow(
        self, keyword: str, conjunction: str, items: list[Item], lines: range, width: float, reserve: float
    ) -> list[Placed]:
        """The items after a keyword, with `reserve` kept free at the end. The conjunction may start a line."""
        x, line, link = self._indent, lines[0], Words(conjunction, "keyword")
        placed = [Placed(0, line, Words(keyword, "keyword"))]
        link_width = self._width(link) + 2 * SPACE if conjunction else GAP
        count_width = link_width + self._width(Words(f"{len(items)} more", "muted"))

        def room(index: int) -> float:
            return width - (reserve + count_width * (index < len(items) - 1)) * (line == lines[-1])

        for index, (pieces, continues) in enumerate(items):
            joined = index > 0 and not continues
            start = x + link_width * joined
            follows_set = joined and items[index - 1].continues and line < lines[-1]  # AND would be lost among values
            if index and (follows_set or start + sum(map(self._width, pieces)) > room(index)):
                if line == lines[-1]:
                    rest = sum(not item.continues for item in items[index:])
                    words = " …" * continues + (f"  and {rest} more" if conjunction else f"  +{rest}") * bool(rest)
                    return [*placed, Placed(x, line, Words(words, "muted"))]
                x, start, line = -SPACE, self._indent, line + 1
            if joined and conjunction:
                placed.append(Placed(x + SPACE, line, link))
            x = start
            for piece in self._fitted(pieces, room(index) - x):
                placed.append(Placed(x, line, piece))
                x += self._width(piece)
        return placed

    def _fitted(self, item: list[Piece], room: float) -> list[Piece]:
        """Names are shortened first, since a value cut short would say something else."""
        item = list(item)
        for style in ("name", "value", "found"):
            mode = Qt.TextElideMode.ElideMiddle if style == "name" else Qt.TextElideMode.ElideRight
            for index, piece in reversed(list(enumerate(item))):
                excess = sum(map(self._width, item)) - room
                if excess > 0 and isinstance(piece, Words) and piece.style == style:
                    wanted = max(self._width(piece) - excess, room / 3)
                    item[index] = Words(self._metrics[style].elidedText(piece.text, mode, wanted), style)
        return item

    def _measure(self, piece: Piece) -> float:
        if isinstance(piece, Words):
            return self._metrics[piece.style].horizontalAdvance(piece.text)
        return chip_width(self._metrics["chip"], piece) if isinstance(piece, Chip) else badge_width(piece.text)


def paint_note(painter: QPainter, area: QRectF, text: str, token: str = "muted", right: bool = False) -> None:
    painter.setPen(theme.color(token))
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)


def shrink_to_fit(painter: QPainter, text: str, width: float) -> None:
    """For figures, which would say something else if they were cut short."""
    if (needed := painter.fontMetrics().horizontalAdvance(text)) > width:
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * width / needed)
        painter.setFont(font)
