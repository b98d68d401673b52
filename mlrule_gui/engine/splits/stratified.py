"""Seeded splits that give each part its share of every label."""

from collections.abc import Iterator

import numpy as np

from mlrule_gui.errors import InputError

SplitRows = tuple[np.ndarray, np.ndarray]
"""The sorted indices of the training rows and of the held-out rows."""

LOOKAHEAD = 40  # the labels, after the one being assigned, by which its rows are sorted


def holdout_split(truth: np.ndarray, holdout: float, seed: int) -> SplitRows:
    """Hold out this share of the rows. Of two or more rows, a share above 0 leaves neither side empty."""
    if not 0 <= holdout < 1:
        raise InputError(f"The held-out share must be at least 0 and below 1, not {holdout}.")
    rows = len(truth)
    held = min(max(1, round(rows * holdout)), rows - 1) if holdout and rows else 0
    return split_at(stratify(truth, np.array([rows - held, held]), np.random.default_rng(seed)), 1)


def fold_numbers(truth: np.ndarray, folds: int, seed: int, repeat: int = 0) -> np.ndarray:
    """Each row's fold. The folds' sizes differ by at most one, and each repeat draws new ones."""
    rows = len(truth)
    if folds < 2:
        raise InputError("Cross-validation needs at least 2 folds.")
    if folds > rows:
        raise InputError(f"{folds:,} folds need at least {folds:,} rows with known labels, and there are {rows:,}.")
    sizes = rows // folds + (np.arange(folds) < rows % folds)
    return stratify(truth, sizes, np.random.default_rng([seed, repeat]))


def k_folds(truth: np.ndarray, folds: int, seed: int, repeats: int = 1) -> Iterator[SplitRows]:
    """The `repeats` × `folds` splits, repeat by repeat."""
    for repeat in range(repeats):
        numbers = fold_numbers(truth, folds, seed, repeat)
        yield from (split_at(numbers, fold) for fold in range(folds))


def split_at(numbers: np.ndarray, fold: int) -> SplitRows:
    return np.flatnonzero(numbers != fold), np.flatnonzero(numbers == fold)


def stratify(truth: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's part, for parts of exactly these sizes.

    This is iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011), a whole label at a time: the rarest
    label's rows go to the parts that lack it most, then those left of the next label, and so on.
    """
    parts = np.full(len(truth), -1, dtype=np.int32)
    totals = truth.sum(axis=0, dtype=np.int64)
    by_rarity = np.argsort(totals, kind="stable")
    lacking = np.outer(sizes / max(1, len(truth)), totals)  # parts × labels
    room, left = sizes.copy(), np.arange(len(truth))
    for place, label in enumerate(by_rarity):
        has_label = truth[left, label] != 0
        rows, left = rng.permutation(left[has_label]), left[~has_label]
        if not len(rows):
            continue
        # Similar label sets become neighbours, so that round-robin assignment spreads the commoner labels too.
        own, following = truth[rows], by_rarity[place + 1 : place + 1 + LOOKAHEAD]
        order = np.argsort(own[:, following] @ 0.5 ** np.arange(len(following)), kind="stable")
        shares = _shares(len(rows), lacking[:, label], room, rng)
        assigned = _in_turn(shares, rng)
        parts[rows[order]] = assigned
        for part in np.flatnonzero(shares):
            lacking[part] -= own[order[assigned == part]].sum(axis=0, dtype=np.int64)
        room -= shares
    parts[left] = rng.permutation(np.repeat(np.arange(len(sizes)), room))
    return parts


def _shares(count: int, lacking: np.ndarray, room: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How many of `count` rows each part gets, if each row goes to the part with room that then lacks most."""
    most = np.minimum(room, count)
    need = lacking + 1e-3 * (room + rng.random(len(room))) / (room.max() + 1)  # ties go to the roomier part
    bidders = np.repeat(np.arange(len(room)), most)
    bids = need[bidders] - _counting(most)
    return np.bincount(bidders[np.argsort(-bids, kind="stable")[:count]], minlength=len(room))


def _in_turn(shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sequence in which each part occurs `shares` times, evenly spaced."""
    parts = np.repeat(np.arange(len(shares)), shares)
    return parts[np.argsort((_counting(shares) + rng.random(len(shares))[parts]) / shares[parts], kind="stable")]


def _counting(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2, … up to each length in turn."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
