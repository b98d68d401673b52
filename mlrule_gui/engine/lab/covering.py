"""Covering, rule by rule, on a dozen made-up days."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.seco.covering.removal import Covering, CoveringStep
from mlrule_gui.engine.seco.explain.replay import head_problem
from mlrule_gui.engine.seco.explain.trace import HeadProblem
from mlrule_gui.engine.seco.settings import SeCoSettings
from mlrule_gui.engine.table import Column, Examples, Table

_COLUMNS = (
    Column("sky", "nominal", ("sun", "cloud", "rain")),
    Column("degrees"),
    Column("wind", "nominal", ("calm", "strong")),
)
_LABELS = ("coat", "umbrella", "boots", "sun hat")
_DAYS = (
    ("sun", 28, "calm", "0001"),
    ("sun", 24, "calm", "0001"),
    ("sun", 22, "strong", "0000"),
    ("sun", 6, "calm", "1000"),
    ("cloud", 20, "calm", "0000"),
    ("cloud", 12, "strong", "1000"),
    ("cloud", 8, "calm", "1000"),
    ("rain", 20, "calm", "0110"),
    ("rain", 10, "calm", "1110"),
    ("rain", 6, "calm", "1110"),
    ("rain", 18, "strong", "0010"),
    ("rain", 4, "strong", "1010"),
)


def days() -> Examples:
    """What to take along, by the weather."""
    sky, _, wind = _COLUMNS
    matrix = np.array(
        [(sky.values.index(day[0]), day[1], wind.values.index(day[2])) for day in _DAYS], float, order="F"
    )
    truth = np.array([[int(digit) for digit in day[3]] for day in _DAYS], dtype=np.uint8)
    return Examples(Table(_COLUMNS, matrix), _LABELS, truth)


class CoveringSnapshot(NamedTuple):
    """The training rows after a rule, or before the first."""

    step: CoveringStep | None
    problem: HeadProblem | None  # what the rule's head search looked at
    states: np.ndarray  # rows × labels
    written: np.ndarray  # rows × labels: the cells that this rule set in the rows in training
    remaining: np.ndarray


def covering_snapshots(examples: Examples, settings: SeCoSettings, control: Control) -> list[CoveringSnapshot]:
    """Learn a list, and take the rows through it again one rule at a time."""
    model, covering = fit(examples, settings, control), Covering(examples, settings, control)
    assert isinstance(model, DecisionList)
    stages = [
        CoveringSnapshot(None, None, covering.walk.states.T.copy(), examples.truth > 1, covering.remaining.copy())
    ]
    for rule in model.rules:
        before, problem = stages[-1], head_problem(covering, rule.body)
        done, states = covering.cover(rule), covering.walk.states.T.copy()
        written = (states != before.states) & before.remaining[:, None]
        stages.append(CoveringSnapshot(done, problem, states, written, covering.remaining.copy()))
    return stages
