"""Places a picture's boxes: the root at the left, a column per level and a line per leaf."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QFontMetricsF

from mlrule_gui.app.theme import theme
from mlrule_gui.app.widgets.tree.diagram import Box, BoxKind
from mlrule_gui.app.widgets.wording import count_text

HEIGHT, LINE, GAP = 25.0, 30.0, 28.0
PAD, MARK = 9.0, 13.0  # inside a box: at its ends, and for a dot or an arrow
FOLDS = (BoxKind.PRUNED, BoxKind.FOLDED)
UNSCORED = (BoxKind.SKIPPED, BoxKind.MISSED, BoxKind.PRUNED)


def font(pixels: int = 13, bold: bool = False) -> QFont:
    """Sized in pixels and unhinted, so that text keeps its width at every zoom and on every device."""
    made = theme.font(bold=bold)
    made.setPixelSize(pixels)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


class Shade(NamedTuple):
    """Around pruned heads that are drawn one by one."""

    rect: QRectF
    words: QRectF
    title: str
    why: str
    step: int


class Layout:
    def __init__(self, root: Box) -> None:
        self.root = root
        self.plain, self.bold = QFontMetricsF(font()), QFontMetricsF(font(bold=True))
        self.rects: dict[Box, QRectF] = {}
        self.parents = {child: box for box in root.walk() for child in box.children}
        self.by_key = {box.key: box for box in root.walk()}
        self.shades: list[Shade] = []
        self._widths: dict[int, float] = defaultdict(float)
        self._measure(root, 0)
        self._bottom = 0.0
        self._place(root, 0, 0.0, False)
        self.bounds = QRectF()
        for rect in (*self.rects.values(), *(shade.rect for shade in self.shades)):
            self.bounds |= rect
        self.bounds.adjust(-8, -12, 10, 8)

    def _width(self, box: Box) -> float:
        if box.kind in FOLDS:
            words = self.bold.horizontalAdvance(box.title) + self.plain.horizontalAdvance(box.value)
            return words + 2 * PAD + MARK + 4 + 8 * bool(box.value)
        marks = MARK * ((box.label is not None) + (box.trend is not None)) + 10 * bool(box.value)
        words = self.plain.horizontalAdvance(box.title) + self.bold.horizontalAdvance(box.value)
        return max(words + marks + 2 * PAD, 6.5 * len(box.tag) + 20)

    def _measure(self, box: Box, depth: int) -> None:
        if box.kind not in FOLDS:  # a fold has its line to itself, so it may run past its column
            self._widths[depth] = max(self._widths[depth], self._width(box))
        for child in box.children:
            self._measure(child, depth + 1)

    def _place(self, box: Box, depth: int, left: float, shaded: bool) -> None:
        width = self._width(box) if box.kind in FOLDS else self._widths[depth]
        for skipped, run in groupby(
            box.children, lambda child: not shaded and bool(box.why) and child.kind in UNSCORED
        ):
            children = list(run)
            self._bottom += 5 * skipped
            for child in children:
                self._place(child, depth + 1, left + width + GAP, shaded or skipped)
            self._bottom += 5 * skipped
            if skipped:
                self._shade(children, box.why)
        if box.children:
            top = (self.rects[box.children[0]].top() + self.rects[box.children[-1]].top()) / 2
        else:
            top, self._bottom = self._bottom, self._bottom + LINE
        self.rects[box] = QRectF(left, top, width, HEIGHT)

    def _shade(self, children: list[Box], why: str) -> None:
        boxes, rect = [box for child in children for box in child.walk()], QRectF()
        for box in boxes:
            rect |= self.rects[box]
        title = f"{count_text(sum(box.heads for box in boxes if box.kind in UNSCORED))} pruned"
        width = max(self.bold.horizontalAdvance(title) + MARK + 4, self.plain.horizontalAdvance(why))
        words = QRectF(rect.right() + 10, rect.top(), width, rect.height())
        self.shades.append(Shade((rect | words).adjusted(-7, -5.5, PAD, 5.5), words, title, why, children[0].step))

    def way_to(self, box: Box | None) -> set[Box]:
        """The box and all above it."""
        return {box} | self.way_to(self.parents.get(box)) if box else set()
