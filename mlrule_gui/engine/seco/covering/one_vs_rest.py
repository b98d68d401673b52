"""Ordinary covering for one target, which both baselines are made of."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.seco.body_search.beam import searched_rule
from mlrule_gui.engine.seco.body_search.next_rule import FixedHeads


def cover_target(
    finder: FixedHeads, target: np.ndarray, head: list[LabelValue], most_rules: float, *, stops: bool
) -> Iterator[None]:
    """Add one rule per iteration, while some rule for the remaining target rows is more often right than wrong."""
    training, truth = finder.training, pack(target[None, :])
    nothing_set, says_one = np.zeros((1, 2, truth.shape[1]), dtype=np.uint64), np.zeros(1, dtype=np.int64)
    while most_rules >= 1 and (best := finder.best(says_one, truth, nothing_set)) and not finder.control.stopped:
        rule = replace(searched_rule(best[1], head), stops=stops)
        covered = training.remaining & training.walk.reaches(rule.body)
        if 2 * np.count_nonzero(target & covered) <= np.count_nonzero(covered):
            return
        training.add(rule)
        training.remaining &= ~covered
        most_rules -= 1
        yield
