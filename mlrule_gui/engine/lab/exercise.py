"""An example as an exercise: its solution, and whether a student's answers agree with it."""

import re
from collections.abc import Iterator
from fractions import Fraction

from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import Attempt, LabExample
from mlrule_gui.engine.seco.explain.arithmetic import work_out
from mlrule_gui.engine.seco.explain.trace import Head, trace_search
from mlrule_gui.errors import InputError, require

MAX_HEADS = 31
LEAST_DECIMALS = 2
_FRACTION = re.compile(r"([0-9]{1,9}) ?/ ?0*([1-9][0-9]{0,8})")
_DECIMAL = re.compile(r"(?=[.,]?[0-9])([0-9]{0,3})(?:[.,]([0-9]{0,20}))? ?(%?)")


def as_exercise(example: LabExample) -> LabExample:
    """Every head is allowed, and the search is one that can be followed by hand."""
    if example.settings.head_search == "auto":
        example = example.with_settings(head_search="prune")
    if example.attempt:
        return replace(example, any_literal=True)
    return replace(example, title=f"Exercise: {example.heading}", any_literal=True, source=None, attempt=Attempt())


def check_size(example: LabExample) -> None:
    heads = (3 if example.settings.targets == "both" else 2) ** len(example.labels) - 1
    require(
        heads <= MAX_HEADS,
        f"“{example.title}” has {heads} heads, and an exercise holds up to {MAX_HEADS}: "
        "5 labels if heads predict present labels only, else 3.",
    )


def _number(typed: str) -> tuple[Fraction, int]:
    """A fraction, a decimal or a percentage, and its decimal places. A fraction has none."""
    if fraction := _FRACTION.fullmatch(typed.strip()):
        return Fraction(int(fraction[1]), int(fraction[2])), 0
    if not (decimal := _DECIMAL.fullmatch(typed.strip())):
        raise InputError("Type a fraction such as 5/12, or a decimal such as 0.42.")
    whole, digits, percent = decimal.groups("")
    places = len(digits) + 2 * bool(percent)
    return Fraction(int(whole + digits), 10**places), places


def rounds_to(value: Fraction, typed: str) -> bool:
    """Whether the text is the value: as any fraction, or as a decimal or percentage that is rightly rounded."""
    number, places = _number(typed)
    return abs(value - number) <= Fraction(1, 2 * 10**places) if places >= LEAST_DECIMALS else value == number


class Solution:
    """The value of every head, and what the example's search does."""

    def __init__(self, example: LabExample) -> None:
        check_size(example)
        self.example, trace = example, trace_search(example.problem, example.settings)
        self.worked = {head: work_out(example.problem, head, example.settings) for head in self.branch(())}
        self.scored = list(dict.fromkeys(node.head for node in trace.nodes))  # in the order of the search
        self.pruned = [head for head in self.worked if head not in self.scored]
        self.found = [head for head in self.scored if self.rank(head) == self.rank(trace.best)]
        top = max(map(self.rank, self.worked))
        self.best = [head for head in self.worked if self.rank(head) == top]

    def rank(self, head: Head) -> tuple[Fraction, int]:
        """A head is better if its value is higher or, among equal values, if it has more labels."""
        return self.worked[head].value, len(head)

    def has_best_value(self, head: Head) -> bool:
        return self.worked[head].value == self.worked[self.best[0]].value

    def children(self, head: Head) -> list[Head]:
        values = (1, 0) if self.example.settings.targets == "both" else (1,)
        later = range(head[-1][0] + 1 if head else 0, len(self.example.labels))
        return [(*head, (q, value)) for q in later for value in values]

    def branch(self, head: Head) -> Iterator[Head]:
        """All heads below this one, depth first."""
        for child in self.children(head):
            yield child
            yield from self.branch(child)

    def key(self) -> Attempt:
        """The right answers, with the values of the pruned heads too."""
        values = tuple((head, str(worked.value)) for head, worked in self.worked.items())
        return Attempt(values, tuple(self.pruned), self.found[0], self.best[0])

    # Answering

    def with_value(self, attempt: Attempt, head: Head, typed: str) -> Attempt:
        """An empty text takes the answer back. Raises an InputError for one that is no number."""
        values = {other: text for other, text in attempt.values if other != head}
        if typed := typed.strip():
            _number(typed)
            values[head] = typed
        return replace(attempt, values=tuple(values.items()))

    def with_pruned_flipped(self, attempt: Attempt, head: Head) -> Attempt:
        """A right mark also marks the pruned heads below it. A wrong one stands alone, so it counts as one mistake."""
        heads = {head, *(each for each in self.branch(head) if head in self.pruned and each in self.pruned)}
        marked = set(attempt.pruned) - heads if head in attempt.pruned else set(attempt.pruned) | heads
        return replace(attempt, pruned=tuple(sorted(marked)))

    # Checking

    def value_is_right(self, attempt: Attempt, head: Head) -> bool | None:
        """None while no value is given."""
        if (typed := dict(attempt.values).get(head)) is None:
            return None
        try:
            return rounds_to(self.worked[head].value, typed)
        except InputError:  # only a file that was written by hand holds such text
            return False

    def is_badly_rounded(self, attempt: Attempt, head: Head) -> bool:
        """Whether a wrong decimal is off only in its last place, as 0.66 and 0.7 are for 2/3."""
        typed = dict(attempt.values).get(head, "")
        if not _DECIMAL.fullmatch(typed) or self.value_is_right(attempt, head):
            return False
        number, places = _number(typed)
        return places > 0 and abs(self.worked[head].value - number) * 10**places < 1

    def is_done(self, attempt: Attempt, head: Head) -> bool:
        """A scored head needs its value, and a pruned one its mark."""
        needed = head in attempt.pruned if head in self.pruned else self.value_is_right(attempt, head)
        return bool(needed) and not self.is_wrong(attempt, head)

    def is_wrong(self, attempt: Attempt, head: Head) -> bool:
        return (
            self.value_is_right(attempt, head) is False
            or (head in attempt.pruned and head in self.scored)
            or (head == attempt.found and head not in self.found)
            or (head == attempt.best and head not in self.best)
        )

    @property
    def asks_for_found(self) -> bool:
        """The exhaustive search always returns the best head, so it is not asked twice."""
        return self.example.settings.head_search != "exhaustive"

    def is_solved(self, attempt: Attempt) -> bool:
        picked = attempt.best in self.best and (attempt.found in self.found or not self.asks_for_found)
        return picked and all(self.is_done(attempt, head) for head in self.worked)
