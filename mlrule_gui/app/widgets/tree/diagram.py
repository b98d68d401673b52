"""What a tree picture shows, apart from how it is painted."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

SEARCH_TIPS = {
    "exhaustive": "Score every head.",
    "prune": "Give up a branch as soon as its value falls. With some settings this misses the best head.",
    "decompose": "Score single labels only, and join the best. With some settings this misses the best head.",
    "auto": "The cheapest search that is sure to reach the best value with this setting.",
}


class BoxKind(Enum):
    ROOT = auto()
    SCORED = auto()
    BOUND = auto()  # its value is an upper bound on the heads below it
    RIVAL = auto()  # a condition that was scored, and not taken
    SKIPPED = auto()  # one head that was never scored
    PRUNED = auto()  # many heads that were never scored
    FOLDED = auto()  # scored heads that are hidden to save space
    MISSED = auto()  # never scored, and better than what the search found


@dataclass(eq=False)
class Box:
    key: Hashable  # the same in every picture of one search
    kind: BoxKind
    title: str
    value: str = ""
    trend: int | None = None  # the sign of its value less its parent's
    aside: str = ""  # in grey after the value, such as a fraction's decimal
    share: float = 0.0  # this much of its width is tinted, as a bar
    step: int = 0  # the step of the search at which it appears
    heads: int = 1  # how many it stands for
    tag: str = ""
    why: str | None = None  # if given, its skipped children share a shade that says this
    is_right: bool | None = None  # in an exercise, whether the answers for it are
    opens: bool = False  # a click shows more of what it stands for
    joins: Hashable = None  # the key of a head that it went into
    outline: bool = False  # of a root: each box stands indented under its parent, which suits long titles
    children: list["Box"] = field(default_factory=list)

    def walk(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Details(NamedTuple):
    """All about one box."""

    title: str
    text: str
    counts: tuple[int, int, int, int] | None = None  # TP, FP, FN, TN
    sums: tuple[str, ...] = ()
    labels: tuple[int, ...] = ()  # those that are scored
    cells: "np.ndarray | None" = None  # rows × scored labels: what each counts as


class Room(NamedTuple):
    """What a canvas can show at a readable size."""

    lines: int
    is_wide_enough: Callable[[Box], bool]  # for a picture


class Diagram:
    """A search that can be drawn. Step 0 is before its start, and `steps` is its end."""

    steps = 0
    legend: tuple[str, ...] = ("rises", "falls", "stays", "pruned")
    note = ""  # what the picture has to do with the rule that it explains
    best_tag, early_tag = "best", "best so far"

    def picture(self) -> Box:
        """The boxes that are open at present, at the end of the search."""
        return self.picture_at(self.steps)

    def picture_at(self, step: int) -> Box:
        """The picture of a rewound search must not tell what comes later."""
        raise NotImplementedError

    def fit(self, room: Room) -> None:
        """Fold or shorten the picture to fit."""

    def open(self, box: Box) -> None:
        """Show more of a box that `opens`."""

    def close_all(self) -> None:
        """Undo every `open`."""

    def counter(self, step: int) -> str:
        raise NotImplementedError

    def caption(self, step: int, brief: bool = False) -> str:
        raise NotImplementedError

    def current(self, step: int) -> Hashable:
        """The key of the box in the last picture at which the search stands."""
        raise NotImplementedError

    def leader(self, step: int) -> Hashable:
        """The key of the best head so far, or of the box that it is folded into."""
        raise NotImplementedError

    def details(self, key: Hashable) -> Details:
        """This may take time that grows with the rows."""
        raise NotImplementedError
