"""Sets a rule as IF … AND … THEN …, wrapped to a width, and paints it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.painting import GAP, Chip, badge_width, chip_height, chip_width, paint_badge, paint_chip
from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions import Condition, FeatureTest, LabelIs
from mlrule_gui.engine.rules import LabelValue, Rule

BODY_LINES = 4
HEAD_LINES = 2
SPACE = 8


class Words(NamedTuple):
    text: str
    style: str  # a key of `_STYLES`


class Badge(NamedTuple):
    text: str
    token: str


Piece = Words | Chip | Badge
Placed = tuple[float, int, Piece]
"""A piece with its x and its line."""

_STYLES = {  # scale, bold, colour
    "keyword": (0.82, True, "muted"),
    "name": (1.0, False, "text"),
    "value": (1.0, True, "text"),
    "aside": (1.0, False, "muted"),
    "chip": (0.95, False, "text"),
}


def badges(rule: Rule) -> list[Badge]:
    marks = (
        (rule.stops, Badge("STOP", "text")),
        (rule.origin == "edited", Badge("edited", "accent")),
        (not rule.proven, Badge("unproven", "warning")),
        (not rule.enabled, Badge("off", "muted")),
    )
    return [badge for applies, badge in marks if applies]


def literal_chip(literal: LabelValue, label_index: Mapping[str, int]) -> Chip:
    return Chip(literal.label, label_index[literal.label], "present" if literal.value else "absent")


def _one_line(text: str) -> str:
    return text[:400].translate(dict.fromkeys([*range(32), 0x2028, 0x2029], " "))


def _phrases(rule: Rule, label_index: Mapping[str, int]) -> Iterator[list[Piece]]:
    """The body's phrases, in which a column's name is set apart from what is asked of it."""
    groups: dict[object, list[Condition]] = defaultdict(list)
    for condition in rule.body:
        groups[condition.column if isinstance(condition, FeatureTest) else condition].append(condition)
    for key, group in groups.items():
        for text in phrases.body_parts(group):
            if isinstance(key, LabelIs):
                yield [Chip(key.label, label_index[key.label]), Words(text.removeprefix(key.label), "aside")]
            elif isinstance(key, str):
                start = 0 if text.startswith(f"{key} ") and f" < {key} ≤ " not in text else text.index(" < ") + 3
                parts = zip((text[:start], key, text[start + len(key) :]), ("value", "name", "value"), strict=True)
                yield [Words(_one_line(part), style) for part, style in parts if part]
            else:
                yield [Words(text, "aside")]


class Typesetter:
    def __init__(self) -> None:
        self._fonts: dict[str, QFont] = {style: theme.font(*look[:2]) for style, look in _STYLES.items()}
        self._metrics = {style: QFontMetricsF(font) for style, font in self._fonts.items()}
        self.line_height = int(chip_height(self._metrics["chip"])) + 2
        self._indent = self._width(Words("THEN", "keyword")) + SPACE + 2

    def set(self, rule: Rule, label_index: Mapping[str, int], width: float) -> list[Placed]:
        """What does not fit on a few lines is counted, as in "12 more"."""
        body = list(_phrases(rule, label_index)) or [[Words("always", "aside")]]
        placed = self._flow("IF", "AND", body, 0, BODY_LINES, width, 0)
        head: list[list[Piece]] = [[literal_chip(literal, label_index)] for literal in rule.head]
        marks = badges(rule)
        reserve = sum(self._width(mark) + GAP for mark in marks) + GAP
        head = head or [[Words("no label", "aside")]]
        placed += self._flow("THEN", "", head, placed[-1][1] + 1, HEAD_LINES, width, reserve)
        x, line, last = placed[-1]
        x += self._width(last) + SPACE
        if x + reserve - 2 * GAP > width:
            x, line = self._indent, line + 1
        for mark in marks:
            placed.append((x, line, mark))
            x += self._width(mark) + GAP
        return placed

    def height(self, placed: list[Placed]) -> int:
        return (placed[-1][1] + 1) * self.line_height

    def paint(self, painter: QPainter, corner: QPointF, placed: list[Placed]) -> None:
        text = self._metrics["name"]
        baseline = round((self.line_height - text.height()) / 2 + text.ascent())
        for x, line, piece in placed:
            at = corner + QPointF(round(x), line * self.line_height)
            painter.setFont(self._fonts[piece.style if isinstance(piece, Words) else "chip"])
            if isinstance(piece, Words):
                painter.setPen(theme.color(_STYLES[piece.style][2]))
                painter.drawText(at + QPointF(0, baseline), piece.text)
            elif isinstance(piece, Chip):
                paint_chip(painter, at + QPointF(0, 1), piece)
            else:
                paint_badge(painter, at + QPointF(0, 1), *piece)

    def _flow(
        self, opener: str, joint: str, items: list[list[Piece]], line: int, lines: int, width: float, reserve: float
    ) -> list[Placed]:
        """The items after a keyword. A joint that starts a line stands under that keyword."""
        placed: list[Placed] = [(0, line, Words(opener, "keyword"))]
        link = Words(joint, "keyword")
        gap = self._width(link) + 2 * SPACE if joint else GAP
        x, last_line = self._indent, line + lines - 1
        more = self._width(Words(f"{len(items)} more", "aside")) + gap
        for place, item in enumerate(items):
            after = reserve + more * (place < len(items) - 1)
            if place and x + gap + sum(map(self._width, item)) + after * (line == last_line) > width:
                if line == last_line:
                    rest = len(items) - place
                    item, items = [Words(f"{rest} more" if joint else f" +{rest}", "aside")], []
                else:
                    x, line = 0, line + 1
            if place and joint:
                placed.append((x and x + SPACE, line, link))
            x = x + gap if place and x else self._indent
            room = width - x - (after if line == last_line else 0)
            for piece in self._fitted(item, room) if items else item:
                placed.append((x, line, piece))
                x += self._width(piece)
            if not items:
                break
        return placed

    def _fitted(self, item: list[Piece], room: float) -> list[Piece]:
        """Names are shortened first, since a value cut short would say something else."""
        item = list(item)
        for style, mode in (("name", Qt.TextElideMode.ElideMiddle), ("value", Qt.TextElideMode.ElideRight)):
            for place, piece in reversed(list(enumerate(item))):
                excess = sum(map(self._width, item)) - room
                if excess > 0 and isinstance(piece, Words) and piece.style == style:
                    wanted = max(self._width(piece) - excess, room / 3)
                    item[place] = Words(self._metrics[style].elidedText(piece.text, mode, wanted), style)
        return item

    def _width(self, piece: Piece) -> float:
        if isinstance(piece, Words):
            return self._metrics[piece.style].horizontalAdvance(piece.text)
        return chip_width(self._metrics["chip"], piece) if isinstance(piece, Chip) else badge_width(piece.text)


def paint_note(painter: QPainter, area: QRectF, text: str, token: str = "muted", right: bool = False) -> None:
    painter.setPen(theme.color(token))
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)
