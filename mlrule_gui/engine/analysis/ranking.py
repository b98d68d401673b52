"""Orders rows by their score, or by how much the model doubts their labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import weights_or_ones

MIN_DOUBT = 0.5


def main_label(model: DecisionList | Net, scores: Callable[[], np.ndarray]) -> int | None:
    """The only label, or the rarer of two classes. None if there are more. The scores are seldom needed."""
    if len(model.labels) != 1 + model.exclusive:
        return None
    flagged = flagged_label(model) if isinstance(model, DecisionList) and model.rules else None
    return model.labels.index(flagged) if flagged else int(scores().sum(axis=0).argmin())


def row_scores(scores: np.ndarray, label: int | None) -> np.ndarray:
    """Each row's score for the label or, without one, its highest."""
    return scores.max(axis=1) if label is None else scores[:, label]


class Ranking(NamedTuple):
    rows: np.ndarray
    note: str  # says so if the cut parts rows that tie


def ranked(rows: np.ndarray, keys: np.ndarray, top: int | None = None) -> Ranking:
    """The rows with the highest keys first, and at most `top` of them. Ties keep their order."""
    rows = rows[np.argsort(-keys[rows], kind="stable")]
    if top is None or top >= len(rows) or keys[rows[top]] != keys[rows[top - 1]]:
        return Ranking(rows[:top], "")
    ties = keys[rows] == (last := keys[rows[top]])
    taken = f"the first {ties[:top].sum():,} in the file {'is' if ties[:top].sum() == 1 else 'are'} taken"
    return Ranking(rows[:top], f"{several(int(ties.sum()), 'row')} tie at {last:.1%}, and {taken}.")


class Doubts(NamedTuple):
    """Per row, about the label that is doubted most."""

    doubt: np.ndarray  # 0 if none is
    label: np.ndarray


def doubts(
    examples: Examples, known: np.ndarray, prediction: np.ndarray, scores: np.ndarray, label: int | None = None
) -> Doubts:
    """Where the model is wrong, 1 − the chance that it gives the row's own answer / that answer's share of the rows.

    The share keeps a rare label, which has a low score in most rows, from being doubted wherever it is missed.
    """
    found = Doubts(np.zeros(len(known)), np.zeros(len(known), np.intp))
    weights = known * weights_or_ones(examples.weights, len(known))
    for q in range(len(examples.labels)):
        true, predicted = examples.truth[:, q] == 1, prediction[:, q] == 1
        is_wrong = predicted & ~true if examples.exclusive else predicted != true
        is_asked = label in (None, q) or (examples.exclusive and examples.truth[:, label] == 1)
        if len(rows := np.flatnonzero(is_wrong & is_asked & (weights > 0))):
            share, own, has_label = weights @ true / weights.sum(), scores[rows, q], true[rows]
            doubt = 1 - np.where(has_label, own, 1 - own) / np.where(has_label, share, 1 - share)
            is_more = (doubt >= MIN_DOUBT) & (doubt > found.doubt[rows])
            found.doubt[rows[is_more]], found.label[rows[is_more]] = doubt[is_more], q
    return found


def doubt_text(examples: Examples, row: int, label: int) -> str:
    """What the model takes to be right, such as `add urgent`."""
    name = examples.labels[label]
    return name if examples.exclusive else f"{'remove' if examples.truth[row, label] else 'add'} {name}"
