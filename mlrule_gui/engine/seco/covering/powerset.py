"""Label powerset, and one class per row: each distinct label set against the rest, the rarest first."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.engine.seco.body_search.beam import searched_rule
from mlrule_gui.engine.seco.body_search.next_rule import FixedHeadFinder
from mlrule_gui.engine.seco.covering.one_vs_rest import cover_positives
from mlrule_gui.engine.seco.settings import GrowthSettings
from mlrule_gui.engine.seco.training import TrainingState
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.threads import ThreadPool


def learn(
    examples: Examples, settings: GrowthSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    training = TrainingState(examples, settings, control)
    for kept in keep:
        training.add(kept)
    packed = ~np.packbits(examples.truth, axis=1)  # among equally rare sets, those with earlier labels come first
    _, first_rows, class_of, sizes = np.unique(
        packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True, return_counts=True
    )
    *rarer, commonest = np.argsort(sizes, kind="stable").tolist()

    def head(of_class: int) -> list[LabelValue]:
        return [LabelValue(examples.labels[q], 1) for q in np.flatnonzero(examples.truth[first_rows[of_class]])]

    rows_left, default = int(sizes[rarer].sum()), head(commonest)
    with ThreadPool(control.threads) as pool:
        finder = FixedHeadFinder(training, pool)
        for done, each in enumerate(rarer):
            rules_left = (settings.max_rules or np.inf) - bool(default) - len(training.rules)
            quota = np.round(rules_left * sizes[each] / rows_left)  # a share by size
            for _ in cover_positives(finder, class_of == each, head(each), quota, stops=True):
                yield training.progress(done / len(rarer))
            rows_left -= int(sizes[each])
            if control.stopped:
                break
    if default:
        training.add(replace(searched_rule((), default), stops=True))
    yield training.finished()
