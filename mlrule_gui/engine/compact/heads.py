"""Finds a rule's head, its mode and its place in the list, by trying each change on the whole list."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.objective import MAX_HEAD, STOPS, Sheet, Slate, cost, quality
from mlrule_gui.engine.jit import kernel, kernel_inner, kernel_lean, popcount, stopped

CANDIDATES = 3  # labels tried for a head, those most often true on the rule's rows first


class HeadOptions(NamedTuple):
    price: float
    ranks: tuple[float, ...]  # the places to try, the present one first
    may_fall_back: bool
    exclusive: bool  # the rule has one label, and stops


@kernel_lean
def arrange(drafts: np.ndarray, others: np.ndarray, slot: int, order: np.ndarray) -> None:
    """Fill `order` with the others, and the slot at its rank."""
    place = 0
    for i in range(len(others)):
        earlier = drafts[others[i]].rank <= drafts[slot].rank
        order[i + 1 - earlier] = others[i]
        place += earlier
    order[place] = slot


@kernel_inner
def _open_hits(sheet: Sheet, match: np.ndarray, slate: Slate, stops: bool, hits: np.ndarray) -> None:
    """Per label, the true cells among the matched rows that the rule could win or, by stopping, lose."""
    for q in range(len(hits)):
        found = ~np.uint64(0) if slate.used[q] and not stops else np.uint64(0)
        truth, ones = sheet.wanted[q], slate.predicted[q]
        count = 0
        for w in range(len(match)):
            count += popcount(match[w] & truth[w] & ~(ones[w] & found))
        hits[q] = count


@kernel
def fit_head(
    sheet: Sheet,
    drafts: np.ndarray,
    matches: np.ndarray,
    others: np.ndarray,
    slot: int,
    options: HeadOptions,
    slate: Slate,
    flag: np.ndarray,
) -> float:
    """Improve the draft in place, and return the list's quality with it, less its price."""
    draft, price = drafts[slot], options.price
    order, hits = np.empty(len(others) + 1, np.int64), np.empty(len(slate.used), np.int64)
    best, best_rank, best_mode = -np.inf, draft.rank, draft.mode
    for rank in options.ranks:
        draft.rank = rank
        arrange(drafts, others, slot, order)
        for mode in range(STOPS * options.exclusive, STOPS + 1 + (options.may_fall_back and not options.exclusive)):
            draft.mode = mode
            value = quality(sheet, drafts, matches, order, slate) - price * cost(draft)
            if value > best:
                best, best_rank, best_mode = value, rank, mode
        if stopped(flag):
            break
    draft.rank, draft.mode = best_rank, best_mode
    arrange(drafts, others, slot, order)

    _open_hits(sheet, matches[slot], slate, draft.mode == STOPS, hits)
    for k in range(draft.size):
        hits[draft.head[k]] = 0
    refused = 0
    while refused < CANDIDATES and draft.size < MAX_HEAD and not stopped(flag):
        label = 0
        for q in range(len(hits)):
            if hits[q] > hits[label]:
                label = q
        if not hits[label]:
            break
        hits[label] = 0
        size, first = draft.size, draft.head[0]
        draft.size = 1 if options.exclusive else size + 1
        draft.head[draft.size - 1] = label
        value = quality(sheet, drafts, matches, order, slate) - price * cost(draft)
        if value > best:
            best = value
        else:
            draft.size, draft.head[0] = size, first
            refused += 1

    for k in range(draft.size - 1, -1, -1):
        if draft.size > 1:
            label = draft.head[k]
            draft.size -= 1
            draft.head[k] = draft.head[draft.size]
            value = quality(sheet, drafts, matches, order, slate) - price * cost(draft)
            if value >= best:
                best = value
            else:
                draft.head[k] = label
                draft.size += 1
    return best
