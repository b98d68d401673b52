"""Chooses a set of keywords for some rows, by forward selection and backward elimination."""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.constants import KEYWORD_EVIDENCE, LEAST_CHANCE, SET_MARGIN
from mlrule_gui.engine.jit import kernel_inline, kernel_inner, kernel_inner_allocating

NO_COLUMN = -1
"""In place of a text column: a candidate that is a condition on other columns, and so stands alone."""

GAIN, TP, FP = range(3)
_PASSES, _MOST_KEYWORDS = 3, 100
_HOPELESS = 0.15  # a keyword that loses this much per true positive would not gain beside others either
_NO_EVIDENCE = 1.0  # in nats; with less among all rows, a keyword is not tried


class CandidateIndex(NamedTuple):
    """Which rows each candidate has, and the reverse."""

    first_row: np.ndarray  # per candidate and one past the last, where its `rows` begin
    rows: np.ndarray
    first_candidate: np.ndarray  # likewise per row
    candidates: np.ndarray
    columns: np.ndarray  # per candidate, the number of its text column
    totals: np.ndarray  # per candidate, the weight of its rows as a share of all rows'
    trust: np.ndarray  # per candidate, the part of its evidence that counts
    weights: np.ndarray  # per row


class SetScratch(NamedTuple):
    """Memory for one thread. But for `found` and `evidence`, it is all zeros between calls."""

    sums: np.ndarray  # candidates × (GAIN, TP, FP)
    found: np.ndarray  # the promising candidates
    evidence: np.ndarray  # per promising candidate
    is_chosen: np.ndarray  # likewise
    matches: np.ndarray  # per row, how many of a set's keywords it has
    gains: np.ndarray  # per row, for a part of the rows

    @classmethod
    def of(cls, index: CandidateIndex) -> "SetScratch":
        count, rows = len(index.columns), len(index.weights)
        found = np.zeros(count + 1, np.uint32), np.zeros(count), np.zeros(count, bool)
        return cls(np.zeros((count, 3)), *found, np.zeros(rows, np.uint8), np.zeros(rows))


class KeywordPenalties(NamedTuple):
    """The first four are in true positives, and the others in nats of evidence."""

    keyword: float
    spread: float  # times the root of a keyword's true positives, about which they vary by chance
    condition: float
    rule: float
    chance: float  # what the best candidate would have by chance, if there were a single row
    label: float  # what some candidate needs before a label gets its first rule


class RowGains(NamedTuple):
    """What each row gains if the set matches it, with the rows that gain and those that lose."""

    of_row: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray
    positive_weight: float
    negative_weight: float
    total: float  # of all rows
    unit: float  # the mean gain of a positive row


@kernel_inner
def _evidence(tp: float, fp: float, positives: float, negatives: float) -> float:
    """The log-likelihood ratio of a keyword's own rate to that of all the rows, if it is higher."""
    rate, total = (positives + 0.5) / (positives + negatives + 1), tp + fp
    if tp <= rate * total:
        return 0.0
    return tp * math.log(tp / total / rate) + (fp * math.log(fp / total / (1 - rate)) if fp > 0 else 0.0)


@kernel_inner_allocating
def best_set(
    index: CandidateIndex, gains: RowGains, penalties: KeywordPenalties, scratch: SetScratch, only_keywords: bool
) -> tuple[np.ndarray, float, int, float]:
    """Keywords of one column or else one other condition, and their gain less their penalties.

    Then come the most telling candidate, whatever its false positives lose, or -1; and its evidence.
    """
    weight = gains.positive_weight + gains.negative_weight  # a vocabulary grows with its root, by Heaps' law
    chance = max(penalties.chance + math.log(weight + 1) / 2, LEAST_CHANCE)
    count, most_telling, evidence = _find_promising(index, gains, penalties, scratch)
    most_telling = most_telling if evidence > chance + SET_MARGIN else -1
    best, size, best_value, last_column = np.empty(_MOST_KEYWORDS, np.uint32), 0, 0.0, NO_COLUMN
    for i in range(count):
        k = scratch.found[i]
        value, is_significant = scratch.sums[k, GAIN] - penalties.keyword, scratch.evidence[i] > chance + SET_MARGIN
        if index.columns[k] == NO_COLUMN and not only_keywords and value > best_value + 1e-9 and is_significant:
            best[0], size, best_value = k, 1, value
        scratch.sums[k, GAIN], last_column = 0.0, max(last_column, index.columns[k])
    for column in range(last_column + 1):
        value = _select(index, gains, penalties, scratch, count, column, chance)
        is_better = value > best_value + 1e-9
        size, best_value = (0, value) if is_better else (size, best_value)
        for i in range(count):
            if scratch.is_chosen[i] and is_better:
                best[size], size = scratch.found[i], size + 1
            scratch.is_chosen[i] = False
    return best[:size], best_value, most_telling, evidence


@kernel_inner
def _find_promising(
    index: CandidateIndex, gains: RowGains, penalties: KeywordPenalties, scratch: SetScratch
) -> tuple[int, int, float]:
    """Leaves the candidates that might gain in the scratch memory, by falling evidence, and with their gains.

    Returns their number, and the most telling of all candidates with its evidence.
    """
    sums, found, evidence = scratch.sums, scratch.found, scratch.evidence
    positives, negatives = gains.positive_weight, gains.negative_weight
    count = _add_positives(index, gains, scratch)
    # The negative rows are either read all at once, or per candidate until it has lost too much.
    all_at_once = len(gains.negatives) ** 2 < 2 * len(gains.positives) * len(gains.of_row)
    if all_at_once:
        _add_negatives(index, gains, sums)
    kept, most_telling, most_evidence = 0, -1, 0.0
    for i in range(count):
        k = found[i]
        gain, tp, fp = sums[k, GAIN], sums[k, TP], sums[k, FP]
        sums[k, GAIN] = sums[k, TP] = sums[k, FP] = 0.0
        if tp <= 1:
            continue
        if all_at_once:
            is_hopeful = gain > -_HOPELESS * tp
        elif gain > penalties.keyword:
            gain, fp = _with_negatives(index, gains, k, gain, -_HOPELESS * tp)
            is_hopeful = gain > -_HOPELESS * tp
        else:
            is_hopeful = False
        if not (all_at_once or is_hopeful):
            fp = index.totals[k] * negatives  # an estimate, as its rows were not all read
        own = _evidence(tp, fp, positives, negatives)
        if own > most_evidence or (own == most_evidence and k < most_telling):
            most_telling, most_evidence = int(k), own
        if is_hopeful and own * index.trust[k] > _NO_EVIDENCE:
            found[kept], evidence[kept], sums[k, GAIN] = k, own * index.trust[k], gain
            kept += 1
    _sort(found[:kept], evidence)
    return kept, most_telling, most_evidence


@kernel_inner
def _add_positives(index: CandidateIndex, gains: RowGains, scratch: SetScratch) -> int:
    """Sums up the positive rows per candidate. Those that have any are put in `found`, and counted."""
    sums, found, count = scratch.sums, scratch.found, 0
    for row in gains.positives:
        for k in index.candidates[index.first_candidate[row] : index.first_candidate[row + 1]]:
            found[count] = k  # the next overwrites it, unless it is new
            count += sums[k, TP] == 0
            sums[k, GAIN] += gains.of_row[row]
            sums[k, TP] += index.weights[row]
    return count


@kernel_inner
def _add_negatives(index: CandidateIndex, gains: RowGains, sums: np.ndarray) -> None:
    """For the candidates that have a positive row."""
    for row in gains.negatives:
        for k in index.candidates[index.first_candidate[row] : index.first_candidate[row + 1]]:
            if sums[k, TP]:
                sums[k, GAIN] += gains.of_row[row]
                sums[k, FP] += index.weights[row]


@kernel_inline
def _with_negatives(
    index: CandidateIndex, gains: RowGains, candidate: int, gain: float, lowest: float
) -> tuple[float, float]:
    """A candidate's gain less what its negative rows lose, and their weight. It gives up at the `lowest` gain."""
    fp = 0.0
    for row in index.rows[index.first_row[candidate] : index.first_row[candidate + 1]]:
        gain += min(gains.of_row[row], 0.0)
        fp += index.weights[row] * (gains.of_row[row] < 0)
        if gain <= lowest:
            break
    return gain, fp


@kernel_inner
def _sort(candidates: np.ndarray, evidence: np.ndarray) -> None:
    """Shell sort by falling evidence, and then by number."""
    gap = len(candidates)
    while gap > 1:
        gap = max(1, gap * 2 // 5)
        for i in range(gap, len(candidates)):
            k, key, j = candidates[i], evidence[i], i
            while j >= gap and (evidence[j - gap] < key or (evidence[j - gap] == key and candidates[j - gap] > k)):
                candidates[j], evidence[j], j = candidates[j - gap], evidence[j - gap], j - gap
            candidates[j], evidence[j] = k, key


@kernel_inner
def _select(
    index: CandidateIndex,
    gains: RowGains,
    penalties: KeywordPenalties,
    scratch: SetScratch,
    count: int,
    column: int,
    chance: float,
) -> float:
    """Go through the column's candidates again and again, and keep each that pays on the rows that only it matches.

    A keyword is significant among all the rows or, which lets in rare words, among those that are still unmatched.
    """
    candidates, evidence = scratch.found[:count], scratch.evidence
    is_chosen, matches = scratch.is_chosen, scratch.matches
    size, value, strongest = 0, 0.0, 0.0
    positives, negatives = gains.positive_weight, gains.negative_weight  # unmatched
    for passes_left in range(_PASSES, -1, -1):  # the last pass only removes
        has_changed = False
        for i in range(len(candidates)):
            k = candidates[i]
            if index.columns[k] != column or not (passes_left or is_chosen[i]):
                continue
            rows, was_chosen = index.rows[index.first_row[k] : index.first_row[k + 1]], is_chosen[i]
            gain = tp = fp = 0.0
            for row in rows:
                of_row = gains.of_row[row] * (matches[row] == was_chosen)  # 0 if another keyword matches it
                gain += of_row
                tp += index.weights[row] * (of_row > 0)
                fp += index.weights[row] * (of_row < 0)
            own = 0.0
            if gain > penalties.keyword + penalties.spread * gains.unit * math.sqrt(tp) + 1e-9:
                own = max(evidence[i], _evidence(tp, fp, positives + tp * was_chosen, negatives + fp * was_chosen))
            is_chosen[i] = own > KEYWORD_EVIDENCE * chance and size - was_chosen < _MOST_KEYWORDS
            strongest = max(strongest, own)
            if is_chosen[i] != was_chosen:
                step = -1 if was_chosen else 1
                has_changed, size, value = True, size + step, value + step * (gain - penalties.keyword)
                positives, negatives = positives - step * tp, negatives - step * fp
                for row in rows:
                    matches[row] += step
        if not has_changed:
            break
    for i in range(len(candidates)):
        if is_chosen[i]:
            for row in index.rows[index.first_row[candidates[i]] : index.first_row[candidates[i] + 1]]:
                matches[row] = 0
    return value if strongest > chance + SET_MARGIN else 0.0
