"""Places a picture's boxes: the root at the left, a column per level and a line per leaf, or else as an outline."""

from collections import defaultdict
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.wording import count_text

HEIGHT, LINE, GAP, INDENT = 24.0, 31.0, 22.0, 30.0
PAD, MARK, SPACE = 8.0, 13.0, 6.0  # inside a box: at its ends, for an arrow or the scissors, and between texts
TAG_PIXELS = 10
FOLDS = (BoxKind.PRUNED, BoxKind.FOLDED)
UNSCORED = (BoxKind.SKIPPED, BoxKind.MISSED, BoxKind.PRUNED)


def font(pixels: int = 13, bold: bool = False) -> QFont:
    """Sized in pixels and unhinted, so that text keeps its width at every zoom and on every device."""
    made = theme.font(bold=bold)
    made.setPixelSize(pixels)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def tag_rect(text: str, box: QRectF) -> QRectF:
    """A tag sits on the upper edge of its box."""
    width = QFontMetricsF(font(TAG_PIXELS, bold=True)).horizontalAdvance(text.upper()) + 10
    return QRectF(box.left() + 4, box.top() - 8, width, 12)


def _around(rects: list[QRectF]) -> QRectF:
    return reduce(QRectF.united, rects)


class Shade(NamedTuple):
    """Around pruned heads that are drawn one by one. It takes no line of its own, so it moves no box."""

    rect: QRectF
    words: QRectF
    title: str
    why: str
    step: int


class Layout:
    def __init__(self, root: Box, line: float = LINE) -> None:
        self.root, self._line = root, line
        self.plain, self.bold = QFontMetricsF(font()), QFontMetricsF(font(bold=True))
        self.rects: dict[Box, QRectF] = {}
        self.parents = {child: box for box in root.walk() for child in box.children}
        self.by_key = {box.key: box for box in root.walk()}
        self.shades: list[Shade] = []
        self.aside_width = max(self.plain.horizontalAdvance(box.aside) for box in root.walk())
        self._widths: dict[int, float] = defaultdict(float)
        self._measure(root, 0)
        self._bottom = 0.0
        if root.outline:
            self._place_in_outline(root, 0.0, max(depth * INDENT + width for depth, width in self._widths.items()))
        else:
            self._place(root, 0, 0.0, False)
        self.lines = round(self._bottom / line)
        self.bounds = _around([*self.rects.values(), *(shade.rect for shade in self.shades)]).adjusted(-4, -10, 6, 6)

    def _width(self, box: Box) -> float:
        if box.kind in FOLDS:
            words = self.bold.horizontalAdvance(box.title) + self.plain.horizontalAdvance(box.value)
            return words + 2 * PAD + MARK + 4 + SPACE * bool(box.value)
        marks = MARK * (box.trend is not None) + SPACE * bool(box.value) + (SPACE + self.aside_width) * bool(box.aside)
        words = self.plain.horizontalAdvance(box.title) + self.bold.horizontalAdvance(box.value)
        return max(words + marks + 2 * PAD, tag_rect(box.tag, QRectF()).right() + 4 if box.tag else 0)

    def _measure(self, box: Box, depth: int) -> None:
        if box.kind not in FOLDS:  # a fold has its line to itself, so it may run past its column
            self._widths[depth] = max(self._widths[depth], self._width(box))
        for child in box.children:
            self._measure(child, depth + 1)

    def _next_line(self) -> float:
        self._bottom += self._line
        return self._bottom - self._line

    def _place(self, box: Box, depth: int, left: float, shaded: bool) -> None:
        width = self._width(box) if box.kind in FOLDS else self._widths[depth]
        for skipped, run in groupby(
            box.children, lambda child: not shaded and box.why is not None and child.kind in UNSCORED
        ):
            children = list(run)
            for child in children:
                self._place(child, depth + 1, left + width + GAP, shaded or skipped)
            if skipped:
                self._shade(children, box.why or "")
        tops = [self.rects[child].top() for child in box.children] or [self._next_line()]
        self.rects[box] = QRectF(left, (tops[0] + tops[-1]) / 2, width, HEIGHT)

    def _place_in_outline(self, box: Box, left: float, right: float) -> None:
        """Each box is indented under its parent and ends at `right`. A fold stands beside its parent."""
        rect = QRectF(left, self._next_line(), right - left, HEIGHT)
        self.rects[box] = rect
        for child in box.children:
            if child.kind in FOLDS:
                self.rects[child] = QRectF(rect.right() + GAP, rect.top(), self._width(child), HEIGHT)
            else:
                self._place_in_outline(child, left + INDENT, right)

    def _shade(self, children: list[Box], why: str) -> None:
        boxes = [box for child in children for box in child.walk()]
        rect = _around([self.rects[box] for box in boxes])
        title = f"{count_text(sum(box.heads for box in boxes))} pruned"
        width = max(self.bold.horizontalAdvance(title) + MARK + 4, self.plain.horizontalAdvance(why))
        words = QRectF(rect.right() + PAD, rect.top(), width, rect.height())
        self.shades.append(Shade((rect | words).adjusted(-4, -2.5, PAD, 2.5), words, title, why, children[0].step))

    def branch_rect(self, box: Box) -> QRectF:
        """Around the box, all below it, and their shades."""
        rects = [self.rects[each] for each in box.walk()]
        shades = [shade.rect for shade in self.shades if any(map(shade.rect.contains, rects))]
        return _around(rects + shades)

    def way_to(self, box: Box | None) -> set[Box]:
        """The box and all above it."""
        return {box} | self.way_to(self.parents.get(box)) if box else set()
