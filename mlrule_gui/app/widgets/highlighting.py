"""A user's text with some words marked, painted in a cell or open for typing. It is never read as markup.

A word that fired is bold and underlined, on its label's colour. One that blocked a rule is struck out.
"""

from collections.abc import Callable, Sequence
from itertools import groupby

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QPainter,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QSizePolicy, QTextEdit, QToolTip

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.basics import tooltip
from mlrule_gui.engine.analysis.highlights import Highlight

LEGEND_TIP = "Underlined words fired a rule, and have the colour of its label. Struck-out words blocked a rule."
MAX_LENGTH = 20_000
"""Only so much of a text is shown."""

_MAX_PAINTED = 1_000
# Characters that Qt would drop or draw as boxes. Each becomes one other, so that slices stay true.
_SAFE = dict.fromkeys(range(0xD800, 0xE000), "\ufffd") | dict.fromkeys((0xFEFF, 0xFFFE), "\u2060")
_ONE_LINE = _SAFE | dict.fromkeys((*range(32), 0x7F, 0x85, 0x2028, 0x2029), " ")
_LINES = _ONE_LINE | {ord("\n"): "\n"}


def utf16_length(text: str) -> int:
    """Qt counts an emoji as two characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _index_at(text: str, position: int) -> int:
    """A position as Qt counts it, as Python does."""
    return len(text.encode("utf-16-le")[: 2 * position].decode("utf-16-le", "ignore"))


def _look(highlight: Highlight) -> QTextCharFormat:
    look = QTextCharFormat()
    color = theme.color("muted") if highlight.label is None else theme.label_color(highlight.label)
    look.setForeground(theme.color("wrong" if highlight.blocks else "text"))
    look.setFontStrikeOut(highlight.blocks)
    if not highlight.blocks:
        look.setFontWeight(QFont.Weight.DemiBold)
        look.setFontUnderline(True)
        look.setUnderlineColor(color)
        color.setAlphaF(0.36 if theme.dark else 0.22)
        look.setBackground(color)
    return look


def _formats(text: str, highlights: Sequence[Highlight], offset: int = 0) -> list[QTextLayout.FormatRange]:
    """For a part of a text that begins at `offset`. Where highlights overlap, the first of them shows."""
    owners: dict[int, Highlight] = {}
    for highlight in reversed(highlights):
        owners |= dict.fromkeys(
            range(max(highlight.start - offset, 0), min(highlight.end - offset, len(text))), highlight
        )
    formats, position = [], 0
    for owner, run in groupby(range(len(text)), owners.get):
        length = utf16_length("".join(map(text.__getitem__, run)))
        if owner:
            formats.append(part := QTextLayout.FormatRange())
            part.start, part.length, part.format = position, length, _look(owner)
        position += length
    return formats


def _laid_out(
    text: str, highlights: Sequence[Highlight], offset: int, font: QFont, width: float, lines: int
) -> tuple[QTextLayout, int]:
    """At most so many lines, and the number of characters that they hold."""
    layout, option, end = QTextLayout(text, font), QTextOption(), 0
    modes = QTextOption.WrapMode
    option.setWrapMode(modes.WrapAtWordBoundaryOrAnywhere if lines > 1 else modes.WrapAnywhere)  # one line is filled
    layout.setTextOption(option)
    layout.setFormats(_formats(text, highlights, offset))
    layout.beginLayout()
    while layout.lineCount() < lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        baseline = line.lineNumber() * line_height(font) + QFontMetricsF(font).ascent()  # an emoji must not move it
        line.setPosition(QPointF(0, baseline - line.ascent()))
        end = line.textStart() + line.textLength()
    layout.endLayout()
    return layout, _index_at(text, end)


def line_height(font: QFont) -> int:
    return round(QFontMetricsF(font).height())


def wrapped(text: str, font: QFont, width: float) -> QTextLayout:
    """The whole text. A word that is wider than a line is broken."""
    return _laid_out(text.translate(_LINES).replace("\n", "\N{LINE SEPARATOR}"), (), 0, font, width, len(text))[0]


def excerpt(text: str, highlights: Sequence[Highlight], font: QFont, width: float, lines: int) -> QTextLayout:
    """As much as fits. It starts shortly before the first word that fired, if that would else be cut off."""
    most = min(int(lines * width / 2), _MAX_PAINTED)  # no letter is narrower

    def part(start: int, end: int) -> tuple[QTextLayout, int]:
        head, tail = "…" * (start > 0), "…" * (end < len(text))
        shown = [h._replace(start=max(h.start, start), end=min(h.end, end)) for h in highlights if h.start < end]
        words = head + text[start:end].translate(_ONE_LINE) + tail
        layout, fitting = _laid_out(words, shown, start - len(head), font, width, lines)
        return layout, end + 1 if fitting == len(words) else start + fitting - len(head)

    start, (layout, reached) = 0, part(0, most)
    first = min(highlights, key=lambda highlight: (highlight.blocks, highlight.start), default=None)
    if first and reached < min(first.end + 3, len(text)):
        space = text.find(" ", max(first.start - reached // 3, 0), first.start)
        start = first.start if space < 0 else space + 1
        layout, reached = part(start, start + most)
    if reached < len(text):
        end = start + len(text[start:reached].rstrip())
        while (cut := part(start, end))[1] <= end and end > start:  # until the ellipsis fits too
            end -= 1
        layout = cut[0]
    return layout


def paint_highlighted(
    painter: QPainter, area: QRectF, text: str, highlights: Sequence[Highlight], token: str = "text"
) -> None:
    """An excerpt in the painter's font, on as many lines as fit, in the middle of the area's height."""
    pitch = line_height(painter.font())
    layout = excerpt(text, highlights, painter.font(), area.width(), max(int(area.height() // pitch), 1))
    painter.setPen(theme.color(token))
    layout.draw(painter, QPointF(area.left(), round(area.center().y() - layout.lineCount() * pitch / 2)))


class _Marker(QSyntaxHighlighter):
    def __init__(self, editor: "HighlightedEdit") -> None:
        super().__init__(editor.document())
        self.formats: list[QTextLayout.FormatRange] = []

    def highlightBlock(self, text: str) -> None:
        block = self.currentBlock()
        for part in self.formats:
            start, end = max(part.start - block.position(), 0), part.start + part.length - block.position()
            if start < min(end, block.length()):
                self.setFormat(start, end - start, part.format)


class HighlightedEdit(QTextEdit):
    """It grows with its text, up to `lines`. `edited` gives the text after each change by the user."""

    edited = Signal(str)

    def __init__(self, lines: int) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.highlights: Sequence[Highlight] = ()
        self._text, self.lines, self._marker = "", lines, _Marker(self)
        self._explain: Callable[[Highlight], str] = str
        self._shown = ""  # `_text` as the editor holds it
        self.document().setDocumentMargin(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self._changed)
        theme.changed.connect(self._mark)

    def show_text(self, text: str, highlights: Sequence[Highlight], explain: Callable[[Highlight], str]) -> None:
        """If the text is the one just typed, the cursor and the undo steps stay. Another opens at its first mark.

        `explain` gives a highlight's tooltip.
        """
        self.highlights, self._explain = highlights, explain
        if is_new := text != self._text:
            self._text, self._marker.formats = text, []
            self.blockSignals(True)
            self.setPlainText(text[:MAX_LENGTH].translate(_LINES) + "…" * (len(text) > MAX_LENGTH))
            self.blockSignals(False)
            self._shown = self.toPlainText()
            self.setReadOnly(len(text) > MAX_LENGTH)
        self._mark()
        if is_new and self._marker.formats:
            cursor = self.textCursor()
            cursor.setPosition(self._marker.formats[0].start)
            self.verticalScrollBar().setValue(self.cursorRect(cursor).top() - line_height(self.font()) - 1)

    def _mark(self) -> None:
        self._marker.formats = _formats(self._shown[:MAX_LENGTH], self.highlights)
        self._marker.rehighlight()

    def _changed(self) -> None:
        if (typed := self.toPlainText()) != self._shown:  # marking counts as a change too
            self._text = self._shown = typed
            self.edited.emit(typed)

    def sizeHint(self) -> QSize:
        margins, pitch = self.contentsMargins(), self.fontMetrics().lineSpacing() + 1
        height = min(round(self.document().size().height()), self.lines * pitch + 2)
        return QSize(110, max(height, pitch) + margins.top() + margins.bottom())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            at = _index_at(self._shown, self.cursorForPosition(event.pos()).position())
            if tips := dict.fromkeys(self._explain(h) for h in self.highlights if h.start <= at <= h.end):
                QToolTip.showText(event.globalPos(), tooltip("\n".join(tips)), self)
                return True
        return super().viewportEvent(event)
