"""The default learner."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mlrule_gui.engine.compact import rows
from mlrule_gui.engine.compact.binning import Feature, Grid, bin_columns
from mlrule_gui.engine.compact.objective import BLENDS, FALLBACK, MAX_TESTS, STOPS
from mlrule_gui.engine.compact.search import Limits, Search
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Condition, NothingYet, merge
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError, suggestion

PRICE = 0.0004


def learn(
    examples: Examples, settings: CompactSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    """Learn the rules that follow those in `keep`."""
    for name in settings.forbid:
        if name not in examples.table.index:
            raise InputError(f"There is no column '{name}' to forbid.{suggestion(name, examples.table.index)}")
    rng = np.random.default_rng(settings.random_state)
    parts = rows.sample(examples.truth, rng)
    sample = examples.take(np.concatenate([part for part, _ in parts]))
    blocks = [rows.Block.of(examples.take(part), keep, weight) for part, weight in parts]
    features, codes = bin_columns(sample.table, [c for c in sample.table.columns if c.name not in settings.forbid])
    sheet = rows.sheet_of(blocks, BLENDS[settings.optimize])
    padded = np.zeros((len(features), len(sheet.weights) * 64), dtype=np.uint8)
    padded[:, rows.positions(blocks)] = codes
    room = max((settings.max_rules or 40) - len(keep), examples.exclusive)
    limits = Limits(room, min(settings.max_conditions or 6, MAX_TESTS), PRICE, examples.exclusive)
    with ThreadPoolExecutor(control.threads) as pool:
        search = Search(
            Grid.of(features, padded), sheet, limits, rng, control, pool.map if control.threads > 1 else map
        )

        def model() -> DecisionList:
            found = [_rule(search.drafts[slot], features, examples.labels) for slot in search.order]
            return DecisionList.of([*keep, *found], examples)

        for fraction in search.rounds():
            yield Progress(model(), fraction * 0.95, f"{len(search.order)} rules")
    yield Progress(model().counted(examples), 1.0, f"{len(search.order)} rules")


def _rule(draft: np.void, features: list[Feature], labels: tuple[str, ...]) -> Rule:
    body: list[Condition] = [NothingYet()] if draft["mode"] == FALLBACK else []
    body += [features[draft["features"][k]].test(int(draft["masks"][k])) for k in range(draft["tests"])]
    head = tuple(LabelValue(labels[q], 1) for q in sorted(draft["head"][: draft["size"]]))
    return Rule(merge(body), head, stops=bool(draft["mode"] == STOPS), origin="selected")
