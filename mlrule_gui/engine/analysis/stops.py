"""What a stopping rule prevents: the labels that later rules would have given to the rows that it ends."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.analysis.coverage import unpacked, until_stopped, walk_to
from mlrule_gui.engine.conditions import UNSET
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, Walk
from mlrule_gui.engine.table import Examples, Table
from mlrule_gui.engine.weights import count_rows


class Prevented(NamedTuple):
    """A label that a later rule would have added. Without known labels, `tp` and `fp` are 0."""

    rule: int
    label: str
    rows: int
    tp: int
    fp: int


class StopEffect(NamedTuple):
    """What would change if this one rule did not stop. Later stopping rules would still do so."""

    rule: int
    ended: np.ndarray  # the rows that it ends
    changed: np.ndarray  # those of them whose prediction would change
    prevented: list[Prevented]

    @property
    def fp_avoided(self) -> int:
        return sum(item.fp for item in self.prevented)

    @property
    def tp_lost(self) -> int:
        return sum(item.tp for item in self.prevented)


def stop_effect(model: DecisionList, rows: Examples | Table, index: int, control: Control | None = None) -> StopEffect:
    table, truth, weights = unpacked(rows)
    walk = walk_to(model, table, index, control)
    ended = walk.apply(replace(model.rules[index], stops=True)).rows
    unstopped = Walk(walk.table.take(ended), model.labels)
    unstopped.states[:] = walk.states[:, ended]
    unstopped.active &= (unstopped.states == UNSET).any(axis=0)
    changed = np.zeros(len(ended), dtype=bool)
    prevented = []
    for later, rule in enumerate(until_stopped(model.rules[index + 1 :], control), index + 1):
        if not unstopped.active.any():
            break
        for (label, value), written in zip(rule.head, unstopped.apply(rule).written, strict=True):
            if value and len(written):
                changed[written] = True
                added = ended[written]
                count, tp, fp = count_rows(added, weights), 0, 0
                if truth is not None:
                    tp = count_rows(added[truth[added, walk.label_index[label]] == 1], weights)
                    fp = count - tp
                prevented.append(Prevented(later, label, count, tp, fp))
    return StopEffect(index, ended, ended[changed], prevented)
