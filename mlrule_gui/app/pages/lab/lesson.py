"""A guided lesson. Each part loads an example and says what to look at."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from mlrule_gui.app.widgets.basics import button, column, icon_button, row, set_look
from mlrule_gui.app.widgets.tree.large_type import Prose


class LessonPart(NamedTuple):
    title: str
    text: str
    preset: str
    search: str
    tab: str = "search"


LESSON = (
    LessonPart(
        "Which labels should a rule predict?",
        "A rule's body covers the three ticked rows. Its head may be any set of the four labels, and each set gets a "
        "value, here the share of right cells (Hamming accuracy). Click a head to see those cells in the matrix.",
        "figure1",
        "exhaustive",
    ),
    LessonPart(
        "Exhaustive search",
        "Scoring every head is sure to find the best, but each further label doubles the work: 15 heads here, over a "
        "million for 20 labels, and that again for every body that the learner tries. Press play to watch it.",
        "figure1",
        "exhaustive",
    ),
    LessonPart(
        "Anti-monotonicity",
        "A setting is anti-monotone if, once a label has lowered the value, no further labels can lead to the best "
        "head. Then the search may stop at every falling edge. The shaded heads are never scored, and y1, y2 still "
        "wins.",
        "figure1",
        "prune",
    ),
    LessonPart(
        "Monotone heuristics",
        "Example-based recall never falls when a label is added. Pruning is harmless here, but has nothing to cut, "
        "and the head with every label always comes out best. So this setting is useless for learning.",
        "figure2",
        "prune",
    ),
    LessonPart(
        "Decomposability",
        "With precision, a head's value is a mean of its labels' own values, and a mean cannot beat its best part. So "
        "it is enough to score the single labels and join those that tie at the top: y1 and y2, with 2/3 each.",
        "figure3",
        "decompose",
    ),
    LessonPart(
        "Where pruning fails",
        "Subset accuracy counts a row only if all its labels are right. On the way from y1 to y1, y3, y4 the value "
        "first falls, so the search turns back just before the best head. Switch to Automatic for an exact search.",
        "figure5",
        "prune",
    ),
    LessonPart(
        "Where decomposition fails",
        "The example-based F-measure gains more from a row's first true positive than from its second. Labels that "
        "are right on different rows therefore help each other, and a head can beat each of its labels.",
        "by_row",
        "decompose",
    ),
    LessonPart(
        "What it saves",
        "With each further label the exhaustive search doubles, pruning grows more slowly, and decomposition scores "
        "just one head more. Change the setting and watch the curves.",
        "figure3",
        "decompose",
        "comparison",
    ),
    LessonPart(
        "So check the setting",
        "A pruned search is exact only if its property holds. Pick a shaded cell and ask for a counterexample.",
        "figure3",
        "decompose",
        "safety",
    ),
)


class LessonBar(QFrame):
    turned = Signal(LessonPart)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_look(self, "info")
        self.position, self.title, self.text = 0, Prose(bold=True), Prose()
        self._back = button("Back", lambda: self.turn_to(self.position - 1))
        self._next = button("Next", lambda: self.turn_to(self.position + 1))
        words, close = (
            column(self.title, self.text, spacing=1),
            icon_button("close", "End the lesson", self.closed.emit),
        )
        self.setLayout(row(words, 8, self._back, self._next, close, margins=(14, 6, 6, 6), grow=words))

    def turn_to(self, index: int) -> None:
        if index == len(LESSON):
            self.closed.emit()
            return
        self.position, part = index, LESSON[index]
        self.title.setText(f"{index + 1} of {len(LESSON)}.  {part.title}")
        self.text.setText(part.text)
        self._back.setEnabled(index > 0)
        self._next.setText("Finish" if index == len(LESSON) - 1 else "Next")
        self.turned.emit(part)
