"""Seeded exercises with a chosen property: random matrices are drawn until enough of them have it."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.lab.examples import Attempt, LabExample
from mlrule_gui.engine.lab.exercise import check_size
from mlrule_gui.engine.lab.matrices import random_matrix
from mlrule_gui.engine.lab.presets import PRESETS
from mlrule_gui.engine.lab.safety import Loss, shortfall
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.seco.explain.trace import HeadProblem, trace_search
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.errors import InputError

MAX_DRAWS = 20_000


class Property(NamedTuple):
    title: str
    meaning: str
    search: str
    loss: Loss
    usual_setting: SeCoSettings  # one under which many matrices have it


PROPERTIES = (
    Property(
        "Pruning works here",
        "Prune cuts a branch, and still finds the best head, which has several labels.",
        "prune",
        Loss.NONE,
        PRESETS["figure1"].settings,
    ),
    Property(
        "Pruning fails here",
        "Prune cuts the branch with the best head, and ends on a lower value.",
        "prune",
        Loss.VALUE,
        PRESETS["figure5"].settings,
    ),
    Property(
        "Pruning misses a tie",
        "Prune reaches the best value, but cuts off a larger head that has it too.",
        "prune",
        Loss.TIE,
        PRESETS["figure4"].settings,
    ),
    Property(
        "Decomposition works here",
        "Decompose joins several labels, and that is the best head.",
        "decompose",
        Loss.NONE,
        PRESETS["figure3"].settings,
    ),
    Property(
        "Decomposition fails here",
        "Decompose ends on a lower value than the best head's.",
        "decompose",
        Loss.VALUE,
        PRESETS["by_row"].settings,
    ),
)


class VariantRequest(NamedTuple):
    wanted: Property
    settings: SeCoSettings
    labels: int
    covered: int  # rows
    uncovered: int
    number: int
    seed: int


def variants(request: VariantRequest, control: Control) -> list[LabExample]:
    """The same request gives the same exercises, and one for more starts with them. Their titles give nothing away."""
    wanted, rng = request.wanted, np.random.default_rng(request.seed)
    settings = replace(request.settings, head_search=wanted.search)
    found: dict[tuple[str, ...], LabExample] = {}  # by the covered rows, in any order
    for _ in range(MAX_DRAWS):
        if control.stopped or len(found) == request.number:
            break
        problem = random_matrix(rng, request.labels, request.covered, request.uncovered)
        example = LabExample.of(f"Exercise {request.seed}.{len(found) + 1}", problem, settings)
        check_size(example)
        if _has(problem, settings, wanted.loss):
            rows = tuple(sorted(row.truth for row in example.rows if row.covered))
            found.setdefault(rows, replace(example, source=None, attempt=Attempt()))
    if len(found) < request.number and not control.stopped:
        raise InputError(
            f"Of {MAX_DRAWS:,} random matrices, {f'only {len(found)}' if found else 'none'} had this property. "
            + ("Ask for fewer, or for more rows." if found else "This setting or this size may rule it out.")
        )
    return list(found.values())


def _has(problem: HeadProblem, settings: SeCoSettings, loss: Loss) -> bool:
    """Matrices that teach little are passed over: those with a label that is never 1, or with nothing to prune."""
    if not problem.truth.any(axis=0).all():
        return False
    own, best = (trace_search(problem, each) for each in (settings, replace(settings, head_search="exhaustive")))
    is_telling = own.value > 0 and own.scored < own.total and (loss != Loss.NONE or len(own.best) > 1)
    return is_telling and shortfall((own.value, len(own.best)), (best.value, len(best.best))) == loss
