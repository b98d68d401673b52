"""What a list is worth: a blend of four measures, taken on bitsets of rows.

Kernels keep rules in a pool: `drafts[slot]` is a rule, `matches[slot]` the rows that pass its feature tests, and a
list is an `order` of slots.
"""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.evaluation.measures import label_counts
from mlrule_gui.engine.jit import kernel_inline, kernel_lean, lowest_bit, popcount

MAX_TESTS = 10
MAX_HEAD = 32
PLAIN, STOPS, FALLBACK = 0, 1, 2  # a fallback rule fires only where no label is predicted yet
DEFAULT_RANK = 2.0  # of the rule that ends a list of classes; all other ranks lie between 0 and 1
DRAFT = np.dtype(
    [
        ("rank", np.float64),  # a list is sorted by it
        ("cost", np.float64),  # of the feature tests, in conditions
        ("mode", np.int64),
        ("tests", np.int64),
        ("features", np.int64, MAX_TESTS),
        ("masks", np.int64, MAX_TESTS),
        ("size", np.int64),
        ("head", np.int64, MAX_HEAD),
    ],
    align=True,
)
RULE_COST, LITERAL_COST, STOP_COST = 1.0, 0.25, 0.05  # in conditions
LEAST_PRICE, ROW_PRICE = 0.0002, 0.3
AMPLE_ROWS, AMPLE_DENSITY = 1_800, 0.6  # with this many rows, wrong cells weigh at least as at this share of 1s
WEIGHTS = {  # of micro-F1, macro-F1, subset accuracy and Hamming accuracy
    "balanced": (1.0, 0.1, 0.3, 4.0),
    "micro-f1": (1.0, 0.0, 0.05, 0.5),
    "macro-f1": (0.3, 1.0, 0.05, 0.2),
    "subset": (0.3, 0.0, 1.5, 1.0),
    "hamming": (0.1, 0.0, 0.1, 4.0),
}


class Blend(NamedTuple):
    """The weight of each measure. Wrong cells are counted per true 1, so that they matter with any number of labels."""

    micro_f1: float
    macro_f1: float
    subset: float
    hamming: float

    @classmethod
    def of(cls, goal: str, truth: np.ndarray) -> "Blend":
        """Weights that sum to 1. Wrong cells weigh less where 1s are scarce and rows few, or silence would win."""
        density = max(int(np.count_nonzero(truth)), 1) / truth.size
        least = AMPLE_DENSITY * min(len(truth) / AMPLE_ROWS, 1)
        weights = np.array(WEIGHTS[goal]) * (1, 1, 1, max(density, least) ** 0.5)
        return cls(*(weights / weights.sum()).tolist())


class Sheet(NamedTuple):
    """The labels of the rows, 64 rows to a word, as the rules that are kept leave them."""

    weights: np.ndarray  # per word, the whole-number weight of each of its rows
    real: np.ndarray  # rows that are not synthetic
    active: np.ndarray  # rows that no kept rule has stopped
    blank: np.ndarray  # rows with no label predicted
    spoilt: np.ndarray  # rows with a cell that is already wrong, and the padding
    unset: np.ndarray  # labels × words
    wanted: np.ndarray  # labels × words: unset, and truly 1
    counts: np.ndarray  # 3 × labels, weighted: true 1s, hits, false alarms
    rows: float  # weighted
    blend: Blend


class Slate(NamedTuple):
    """Where a walk leaves its result."""

    predicted: np.ndarray  # labels × words, valid for the labels in `used`
    used: np.ndarray
    counts: np.ndarray  # as in `Sheet`
    rows: np.ndarray  # 4 × words: those that the rule fires on, active, blank, wrong

    @classmethod
    def of(cls, sheet: Sheet) -> "Slate":
        labels, words = sheet.wanted.shape
        rows = np.empty((4, words), dtype=np.uint64)
        return cls(np.empty_like(sheet.wanted), np.empty(labels, dtype=bool), np.empty_like(sheet.counts), rows)


@kernel_lean
def blended(blend: Blend, counts: np.ndarray, right_share: float) -> float:
    """The objective, from each label's true 1s, hits and false alarms, and the share of rows that are wholly right."""
    ones = hits = alarms = present = 0
    f1_sum = 0.0
    for q in range(counts.shape[1]):
        ones += counts[0, q]
        hits += counts[1, q]
        alarms += counts[2, q]
        present += counts[0, q] > 0
        if counts[1, q]:
            f1_sum += 2 * counts[1, q] / (counts[0, q] + counts[1, q] + counts[2, q])
    return (
        blend.micro_f1 * 2 * hits / max(ones + hits + alarms, 1)
        + blend.macro_f1 * f1_sum / max(present, 1)
        + blend.subset * right_share
        + blend.hamming * (1 + (hits - alarms) / max(ones, 1)) / 2
    )


class Tally(NamedTuple):
    """What the objective needs to know of a finished prediction."""

    counts: np.ndarray  # as in `Sheet`
    right: int
    rows: int

    @classmethod
    def of(cls, truth: np.ndarray, prediction: np.ndarray) -> "Tally":
        found = label_counts(truth, prediction)
        right = int((truth == prediction).all(axis=1).sum())
        return cls(np.array([found.support, found.tp, found.fp]), right, len(truth))

    def exchanged(self, old: "Tally", new: "Tally") -> "Tally":
        """After some of the rows get another prediction."""
        return Tally(self.counts - old.counts + new.counts, self.right - old.right + new.right, self.rows)

    def value(self, blend: Blend) -> float:
        return blended(blend, self.counts, self.right / self.rows)


def price_for(real_rows: int, synthetic_rows: int) -> float:
    """What a condition must gain: a fixed share of the objective or, in a small table, a part of one row."""
    return max(LEAST_PRICE, ROW_PRICE / (real_rows + synthetic_rows))


@kernel_lean
def quality(sheet: Sheet, drafts: np.ndarray, matches: np.ndarray, order: np.ndarray, slate: Slate) -> float:
    """Walk all rows down the list, and score the result."""
    weights, unset, wanted = sheet.weights, sheet.unset, sheet.wanted
    predicted, used, counts = slate.predicted, slate.used, slate.counts
    fired, active, blank, wrong = slate.rows[0], slate.rows[1], slate.rows[2], slate.rows[3]
    words = len(weights)
    for w in range(words):
        active[w], blank[w], wrong[w] = sheet.active[w], sheet.blank[w], sheet.spoilt[w]
    for q in range(len(used)):
        used[q] = False
    for slot in order:
        draft, match = drafts[slot], matches[slot]
        anywhere = np.uint64(0) if draft.mode == FALLBACK else ~np.uint64(0)
        ends = ~np.uint64(0) if draft.mode == STOPS else np.uint64(0)
        for w in range(words):
            fired[w] = match[w] & active[w] & (blank[w] | anywhere)
            active[w] &= ~(fired[w] & ends)
        for k in range(draft.size):
            q = draft.head[k]
            earlier = ~np.uint64(0) if used[q] else np.uint64(0)
            used[q] = True
            ones, free = predicted[q], unset[q]
            for w in range(words):
                written = fired[w] & free[w]
                ones[w] = (ones[w] & earlier) | written
                blank[w] &= ~written
    for q in range(len(used)):
        hits = said = 0
        ones, truth = predicted[q], wanted[q]
        if used[q]:
            for w in range(words):
                hits += popcount(ones[w] & truth[w]) * weights[w]
                said += popcount(ones[w]) * weights[w]
                wrong[w] |= ones[w] ^ truth[w]
        else:
            for w in range(words):
                wrong[w] |= truth[w]
        counts[0, q] = sheet.counts[0, q]
        counts[1, q] = sheet.counts[1, q] + hits
        counts[2, q] = sheet.counts[2, q] + said - hits
    right = 0
    for w in range(words):
        right += popcount(~wrong[w]) * weights[w]
    return blended(sheet.blend, counts, right / sheet.rows)


@kernel_lean
def cost(draft: np.void) -> float:
    """How much there is to read in a rule, in conditions."""
    mode = 1.0 if draft["mode"] == FALLBACK else STOP_COST * draft["mode"]
    return RULE_COST + draft["cost"] + LITERAL_COST * (draft["size"] - 1) + mode


@kernel_inline
def _spread(gains: np.ndarray, w: int, rows: np.uint64, amount: float) -> None:
    while rows:
        gains[w * 64 + lowest_bit(rows)] += amount
        rows &= rows - np.uint64(1)


@kernel_lean
def row_gains(sheet: Sheet, now: np.ndarray, on: Slate, off: Slate, gains: np.ndarray) -> None:
    """Add to `gains` what each row would bring by going from one walk's result to another's.

    F1 is no sum over rows, so this takes its slope at the counts `now`.
    """
    blend, weights = sheet.blend, sheet.weights
    ones = hits = alarms = present = 0
    for q in range(now.shape[1]):
        ones += now[0, q]
        hits += now[1, q]
        alarms += now[2, q]
        present += now[0, q] > 0
    total = max(ones + hits + alarms, 1)
    f1 = max(2 * hits / total, 0.1)  # at F1 = 0, false alarms would be free
    cell = blend.hamming / (2 * max(ones, 1))
    for q in range(now.shape[1]):
        if not (on.used[q] or off.used[q]):
            continue
        own_total = max(now[0, q] + now[1, q] + now[2, q], 1)
        own_f1 = max(2 * now[1, q] / own_total, 0.2)
        macro = blend.macro_f1 / (max(present, 1) * own_total)
        hit = blend.micro_f1 * (2 - f1) / total + macro * (2 - own_f1) + cell
        alarm = blend.micro_f1 * f1 / total + macro * own_f1 + cell
        for w in range(len(weights)):
            new = on.predicted[q, w] if on.used[q] else np.uint64(0)
            old = off.predicted[q, w] if off.used[q] else np.uint64(0)
            truth = sheet.wanted[q, w]
            _spread(gains, w, new & ~old & truth, hit * weights[w])
            _spread(gains, w, new & ~old & ~truth, -alarm * weights[w])
            _spread(gains, w, old & ~new & truth, -hit * weights[w])
            _spread(gains, w, old & ~new & ~truth, alarm * weights[w])
    for w in range(len(weights)):
        row = blend.subset * weights[w] / sheet.rows
        _spread(gains, w, off.rows[3, w] & ~on.rows[3, w], row)
        _spread(gains, w, on.rows[3, w] & ~off.rows[3, w], -row)
