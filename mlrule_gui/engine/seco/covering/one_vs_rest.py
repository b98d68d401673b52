"""Covering for one binary target, which both baselines are made of."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.bits import pack
from mlrule_gui.engine.rules import LabelValue
from mlrule_gui.engine.seco.body_search.beam import searched_rule
from mlrule_gui.engine.seco.body_search.label_tests import LabelTests
from mlrule_gui.engine.seco.body_search.next_rule import FixedHeadFinder


def cover_positives(
    finder: FixedHeadFinder, positive: np.ndarray, head: list[LabelValue], max_rules: float, *, stops: bool
) -> Iterator[None]:
    """Add one rule per iteration and remove its rows, while the best rule has more TP than FP."""
    training, truth = finder.training, pack(positive[None, :])
    nothing_set, is_one = LabelTests.none(len(positive)), np.zeros(1, dtype=np.int64)
    while max_rules >= 1 and (best := finder.best(is_one, truth, nothing_set)) and not training.control.stopped:
        _, steps = best
        rule = replace(searched_rule(steps, head), stops=stops)
        covered = training.remaining & training.walk.reaches(rule.body)
        if 2 * np.count_nonzero(positive & covered) <= np.count_nonzero(covered):
            return
        training.add(rule)
        training.remaining &= ~covered
        max_rules -= 1
        yield
