"""Finds a body by coordinate ascent: each of its sets in turn is chosen anew, for the rows that the others leave.

A body is an array with a row (set, candidate) per keyword. Set 0 is its "none of", and the others are "any of".
"""

import numpy as np

from mlrule_gui.engine.compact.keywords.sets import CandidateIndex, KeywordPenalties, RowGains, SetScratch, best_set
from mlrule_gui.engine.jit import kernel, kernel_inner, kernel_inner_allocating, kernel_lean, popcount

NONE_OF, SETS = 0, 4
NO_BODY = np.zeros((0, 2), np.uint32)


@kernel
def best_body(
    index: CandidateIndex,
    gains: RowGains,
    penalties: KeywordPenalties,
    scratch: SetScratch,
    most: int,
    old: np.ndarray,
    is_new: bool,
) -> tuple[np.ndarray, float]:
    """A body of at most so many sets, and its gain less its penalties. It is empty if "always" is best.

    The ascent starts from the old body. A new one, for which that is empty, gets up to three starts.
    """
    if not is_new:
        return _ascend(index, gains, penalties, scratch, most, old, False)
    keywords, _, most_telling, evidence = best_set(index, gains, penalties, scratch, False)
    if evidence < penalties.label:  # the label may be noise
        keywords, most_telling = keywords[:0], -1
    body, value = _ascend(index, gains, penalties, scratch, most, _with_set(old, 1, keywords), True)
    if most_telling >= 0 and not (len(keywords) == 1 and keywords[0] == most_telling):
        alone = np.empty(1, np.uint32)
        alone[0] = most_telling
        other, other_value = _ascend(index, gains, penalties, scratch, most, _with_set(old, 1, alone), True)
        if other_value > value + 1e-9:
            body, value = other, other_value
    if len(keywords) and gains.total > 0:  # "always" gains, and a "none of" alone may gain more
        other, other_value = _ascend(index, gains, penalties, scratch, most, old, True)
        if other_value > value + 1e-9:
            body, value = other, other_value
    return body, value


@kernel_inner_allocating
def _ascend(
    index: CandidateIndex,
    gains: RowGains,
    penalties: KeywordPenalties,
    scratch: SetScratch,
    most: int,
    body: np.ndarray,
    is_new: bool,
) -> tuple[np.ndarray, float]:
    """A new body's only set is not chosen anew until it has a second."""
    if not len(body) and gains.total <= 0:
        return body, 0.0
    value = _sum(gains.of_row, cover(index, body, scratch.matches)) - penalty_of(body, penalties)
    number, unchanged = 1, int(is_new)
    while unchanged < SETS:
        number, unchanged = (number + 1) % SETS, unchanged + 1
        if _may_choose(_sets_of(body), number, most):
            rest = _with_set(body, number, scratch.found[:0])
            keywords, new_value = _best_with(index, gains, penalties, scratch, rest, number == NONE_OF, value)
            if new_value > value + 1e-9:
                body, value, unchanged = _with_set(rest, number, keywords), new_value, 1
    return body, value


@kernel_inner
def _may_choose(used: int, number: int, most: int) -> bool:
    """A set that the body has or, if there is room, its "none of" or its next "any of". `used` has a bit per set."""
    if (used >> number) & 1:
        return True
    is_next = number <= 1 or (used >> (number - 1)) & 1 == 1
    return is_next and popcount(np.uint64(used)) < most


@kernel_inner_allocating
def _best_with(
    index: CandidateIndex,
    gains: RowGains,
    penalties: KeywordPenalties,
    scratch: SetScratch,
    rest: np.ndarray,
    is_negated: bool,
    to_beat: float,
) -> tuple[np.ndarray, float]:
    """The set that is best beside the rest of a body, which may be none, and the value of the whole."""
    if not len(rest) and not is_negated:
        keywords, gain, _, _ = best_set(index, gains, penalties, scratch, False)
        if gain - penalties.condition > gains.total:
            return keywords, gain - penalties.rule - penalties.condition
        return keywords[:0], gains.total - penalties.rule
    rows, sign, total, highest = cover(index, rest, scratch.matches), -1.0 if is_negated else 1.0, 0.0, 0.0
    for row in rows:
        scratch.gains[row] = sign * gains.of_row[row]
        total, highest = total + gains.of_row[row], highest + max(gains.of_row[row], 0.0)
    keywords, penalty = scratch.found[:0], penalty_of(rest, penalties)
    value = total - penalty
    if highest - penalty - penalties.condition - penalties.keyword > max(value, to_beat):
        found, gain, _, _ = best_set(index, divided(scratch.gains, rows, index.weights), penalties, scratch, is_negated)
        with_set = gain + total * is_negated - penalty - penalties.condition
        if with_set > value + 1e-9 and len(found):
            keywords, value = found, with_set
    for row in rows:
        scratch.gains[row] = 0.0
    return keywords, value


@kernel
def divided(of_row: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> RowGains:
    """For gains that are 0 outside these rows."""
    positives, negatives = np.empty(len(rows) + 1, np.uint32), np.empty(len(rows) + 1, np.uint32)
    positive, negative, positive_weight, negative_weight, total, won = 0, 0, 0.0, 0.0, 0.0, 0.0
    for row in rows:
        positives[positive] = negatives[negative] = row
        gains, loses, total = of_row[row] > 0, of_row[row] < 0, total + of_row[row]
        won += max(of_row[row], 0.0)
        positive, positive_weight = positive + gains, positive_weight + weights[row] * gains
        negative, negative_weight = negative + loses, negative_weight + weights[row] * loses
    return RowGains(
        of_row,
        positives[:positive],
        negatives[:negative],
        positive_weight,
        negative_weight,
        total,
        won / max(positive_weight, 1e-9),
    )


@kernel
def cover(index: CandidateIndex, body: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """The rows that meet the body, in no order. `matches` holds a bit per set meanwhile."""
    wanted, room, count = _sets_of(body) & ~(1 << NONE_OF), 1, 0
    for number, candidate in body:
        room += index.first_row[candidate + 1] - index.first_row[candidate]
        for row in index.rows[index.first_row[candidate] : index.first_row[candidate + 1]]:
            matches[row] |= 1 << number
    rows = np.empty(room if wanted else len(matches) + 1, np.uint32)
    for row in range(0 if wanted else len(matches)):
        rows[count], count = row, count + (matches[row] == 0)
    for _, candidate in body:
        for row in index.rows[index.first_row[candidate] : index.first_row[candidate + 1]]:
            rows[count], count = row, count + (matches[row] == wanted != 0)
            matches[row] = 0
    return rows[:count]


@kernel_lean
def penalty_of(body: np.ndarray, penalties: KeywordPenalties) -> float:
    return penalties.rule + popcount(np.uint64(_sets_of(body))) * penalties.condition + len(body) * penalties.keyword


@kernel_inner_allocating
def _with_set(body: np.ndarray, number: int, keywords: np.ndarray) -> np.ndarray:
    changed, size = np.empty((len(body) + len(keywords), 2), np.uint32), 0
    for own, candidate in body:
        if own != number:
            changed[size, 0], changed[size, 1], size = own, candidate, size + 1
    for candidate in keywords:
        changed[size, 0], changed[size, 1], size = number, candidate, size + 1
    return changed[:size]


@kernel_inner
def _sets_of(body: np.ndarray) -> int:
    """A bit for each set that it has."""
    used = 0
    for place in range(len(body)):
        used |= 1 << body[place, 0]
    return used


@kernel_inner
def _sum(values: np.ndarray, rows: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += values[row]
    return total
