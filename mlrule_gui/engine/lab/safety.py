"""Is pruning safe? What the thesis claims for each setting, and what trying many small matrices finds.

A search is tested by its result. The best head has the highest value and, among those, the most labels. With heads that
only predict 1, `prune` can miss it only if the setting is not anti-monotone as the thesis defines it (Definition
3.1), and `decompose` only if it is not decomposable (Definition 3.3). Finding no counterexample
proves nothing.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cache
from itertools import chain, count, islice, product
from typing import Any, NamedTuple

import numpy as np

from mlrule_gui.engine.lab.matrices import random_matrix, simpler
from mlrule_gui.engine.lab.presets import PRESETS, setting
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.head_search.best_head import find_head
from mlrule_gui.engine.seco.head_search.state import HeadSearch
from mlrule_gui.engine.seco.scoring.heuristic import ROUNDING, Heuristic, heuristic_of
from mlrule_gui.engine.seco.settings import AVERAGINGS, HEURISTICS, SeCoSettings

MATRICES = 1000
LABELS, COVERED, UNCOVERED = range(2, 6), range(1, 8), range(3)


class Claim(NamedTuple):
    holds: bool | None  # None if the thesis does not examine it
    section: str = ""
    monotone: bool = False  # adding a label never lowers the value, which the thesis excludes from both properties


class Question(NamedTuple):
    """Does this search find a best head under this setting?"""

    heuristic: str
    averaging: str
    evaluation: str
    search: str  # "prune" or "decompose"

    @property
    def settings(self) -> SeCoSettings:
        return setting(*self)

    @property
    def claim(self) -> Claim:
        """What the thesis claims of the property that this search rests on, from its chapter 5 and Table 11."""
        if self.heuristic == "jaccard":
            return Claim(None)
        dependent, pruning = self.evaluation == "dependent", self.search == "prune"
        part = ("precision", "recall", "hamming", "f-measure", "subset").index(self.heuristic) + 1
        section = f"5.{2 - dependent}.{part}"
        if self.heuristic == "subset":
            return Claim(dependent and pruning, section)
        section += f".{('micro', 'label', 'example', 'macro').index(self.averaging) + 1}"
        if (self.heuristic, self.averaging) == ("recall", "example"):
            return Claim(False, section, monotone=dependent)
        return Claim(dependent or pruning, section)


QUESTIONS = tuple(
    Question(*each)
    for each in product(HEURISTICS, AVERAGINGS, ("dependent", "independent"), ("prune", "decompose"))
    if each[0] != "subset" or each[1] == "example"
)


class Loss(IntEnum):
    NONE = 0
    TIE = 1  # the search reaches the best value, but misses a larger head that has it too
    VALUE = 2


class Counterexample(NamedTuple):
    loss: Loss
    problem: HeadProblem


class BruteForceResult(NamedTuple):
    tried: int  # matrices
    misses: Mapping[Question, Counterexample]  # per question, the first with the greatest loss


@cache
def _heuristics(question: Question) -> tuple[Heuristic, Heuristic]:
    exhaustive = question._replace(search="exhaustive")
    return heuristic_of(question.settings, any_literal=True), heuristic_of(exhaustive.settings, any_literal=True)


def losses(problem: HeadProblem, questions: list[Question]) -> list[Loss]:
    """How far each search falls short of the exhaustive one. The cells are counted once for all."""
    counter, totals, counts = problem.counted(patterns=True)
    search, results = HeadSearch.of(_heuristics(questions[0])[0], counter, totals), dict[Heuristic, Any]()
    for heuristic in {each for question in questions for each in _heuristics(question)}:
        find_head(search._replace(heuristic=heuristic), counts, 0.0)
        results[heuristic] = search.result[["value", "size"]].item()
    return [shortfall(results[own], results[exhaustive]) for own, exhaustive in map(_heuristics, questions)]


def shortfall(found: tuple[float, int], best: tuple[float, int]) -> Loss:
    """Each head is given by its value and its number of labels."""
    return Loss.VALUE if found[0] < best[0] - ROUNDING else Loss(found[1] < best[1])


def survey(control: Control, questions: tuple[Question, ...] = QUESTIONS) -> Iterator[BruteForceResult]:
    """Try the presets' matrices and then seeded random ones, and yield the findings after each."""
    rng, misses = np.random.default_rng(0), dict[Question, Counterexample]()
    presets = [preset.problem for preset in PRESETS.values()]
    drawn = (random_matrix(rng, *(int(rng.choice(sizes)) for sizes in (LABELS, COVERED, UNCOVERED))) for _ in count())
    for tried, problem in enumerate(islice(chain(presets, drawn), MATRICES), 1):
        undecided = [each for each in questions if each not in misses or misses[each].loss < Loss.VALUE]
        if control.stopped or not undecided:
            return
        for question, loss in zip(undecided, losses(problem, undecided), strict=True):
            if loss > (misses[question].loss if question in misses else Loss.NONE):
                misses = misses | {question: Counterexample(loss, problem)}
        yield BruteForceResult(tried, misses)


def counterexample(question: Question, control: Control) -> Counterexample | None:
    """A matrix on which the search misses, and from which no label, row or 1 can be taken without losing the miss."""
    found = [each.misses[question] for each in survey(control, (question,)) if each.misses]
    if not found:
        return None
    loss, problem = found[-1]
    while less := next((each for each in simpler(problem) if losses(each, [question]) == [loss]), None):
        problem = less
    return Counterexample(loss, problem)
