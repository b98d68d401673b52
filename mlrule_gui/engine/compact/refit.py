"""One job of the search: fit a rule's body and then its head, against a list that stands still."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact.binning import Grid
from mlrule_gui.engine.compact.bodies import Effort, Workspace, fit_body
from mlrule_gui.engine.compact.heads import HeadOptions, arrange, fit_head
from mlrule_gui.engine.compact.objective import DEFAULT_RANK, FALLBACK, Sheet, Slate, quality, row_gains
from mlrule_gui.engine.jit import kernel, stopped

GROW_CELLS, REVISE_CELLS = 100_000, 400_000  # read in looking for one condition
LEAST_LENIENCY = 0.3
LUCK = 6  # random numbers per job


class Terms(NamedTuple):
    price: float  # of a condition, in the objective's units
    conditions: int
    exclusive: bool
    is_new: bool


@kernel
def match_gains(
    sheet: Sheet,
    drafts: np.ndarray,
    matches: np.ndarray,
    others: np.ndarray,
    slot: int,
    is_new: bool,
    on: Slate,
    off: Slate,
) -> np.ndarray:
    """Per row, what the list gains if the rule matches it."""
    order, match = np.empty(len(others) + 1, np.int64), matches[slot].copy()
    arrange(drafts, others, slot, order)
    quality(sheet, drafts, matches, others, off)
    if not is_new:
        quality(sheet, drafts, matches, order, on)
    now = (off.counts if is_new else on.counts).copy()
    for w in range(len(match)):
        matches[slot, w] = sheet.active[w]
    quality(sheet, drafts, matches, order, on)
    for w in range(len(match)):
        matches[slot, w] = match[w]
    gains = np.zeros(len(match) * 64)
    row_gains(sheet, now, on, off, gains)
    return gains


@kernel
def refit(
    grid: Grid,
    sheet: Sheet,
    drafts: np.ndarray,
    matches: np.ndarray,
    others: np.ndarray,
    slot: int,
    terms: Terms,
    luck: np.ndarray,
    scratch: tuple[Slate, Slate, Workspace],
    flag: np.ndarray,
) -> float:
    """Improve the draft in place. Returns the list's quality with it, less its price."""
    if stopped(flag):
        return -np.inf
    draft, (on, off, space) = drafts[slot], scratch
    is_default = draft.rank == DEFAULT_RANK
    if len(grid.usual) and not is_default:
        gains = match_gains(sheet, drafts, matches, others, slot, terms.is_new, on, off)
        sample = int((GROW_CELLS if terms.is_new else REVISE_CELLS) / (len(grid.entries) / len(gains) + 8)) + 64
        leniency = terms.is_new * (LEAST_LENIENCY + luck[0] * (1 - LEAST_LENIENCY))
        room = terms.conditions - (draft.mode == FALLBACK)
        fit_body(
            grid, gains, drafts, slot, Effort(terms.price, room, sample, leniency, int(luck[1] * 2**16)), space, flag
        )
        for w in range(len(sheet.weights)):
            word = np.uint64(0)
            for bit in range(64):
                word |= np.uint64(space.failed[w * 64 + bit] == 0) << np.uint64(bit)
            matches[slot, w] = word
    ranks = (draft.rank, luck[2] / 1000, 1 - luck[3] / 1000, luck[4], luck[5])  # here, first, last and anywhere
    if is_default:
        ranks = (DEFAULT_RANK, DEFAULT_RANK, DEFAULT_RANK, DEFAULT_RANK, DEFAULT_RANK)
    options = HeadOptions(terms.price, ranks, draft.tests < terms.conditions, terms.exclusive)
    return fit_head(sheet, drafts, matches, others, slot, options, on, flag)
