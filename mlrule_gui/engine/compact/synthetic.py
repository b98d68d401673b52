"""Enlarges a small table with synthetic rows, which a forest labels: model compression (Buciluă et al. 2006)."""

from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.compact import constants, forest
from mlrule_gui.engine.compact.sample import Sample
from mlrule_gui.engine.compact.tiers import FULL
from mlrule_gui.engine.learning import Control

_PARENTS, _MATES = 2_000, 1_000  # neighbours are found for this many rows, among that many
_BLOCK_ROWS = 128  # whose distances stay in the cache


def suits(sample: Sample) -> bool:
    ranks = sample.ranks
    if ranks.shape[1] not in constants.TAUGHT_ROWS or not len(ranks) or sample.step > 1 or not sample.unset.all():
        return False
    return bool(np.mean(ranks[:, :500] != np.roll(ranks[:, :500], 1, axis=1)) > constants.DENSE)


class Teacher(NamedTuple):
    sample: Sample
    ranks: np.ndarray  # of the real rows and then the synthetic ones
    rates: np.ndarray  # rows × labels, by the forest
    importances: np.ndarray  # per feature
    row_errors: np.ndarray  # per real row: squared, out of bag, and as if there were many more trees
    noise_share: float  # of a constant guess's error, the share that the forest leaves
    has_signal: bool  # it beats a constant guess beyond chance, by a paired test

    @classmethod
    def of(cls, sample: Sample, constant_errors: np.ndarray, control: Control) -> "Teacher":
        ranks, real = np.hstack([sample.ranks, _crossings(sample)]), len(sample.weights)
        votes = forest.vote(sample, ranks, control)
        one, other = votes.halves[:, :real] - sample.targets / np.float32(FULL)
        errors = (one * other).sum(axis=1)  # the halves' own noise cancels
        weights, gains = sample.weights, constant_errors - errors
        noise_share = max(0.0, weights @ errors / max(weights @ constant_errors, 1e-9))
        has_signal = bool(weights @ gains > constants.SIGNAL * np.sqrt(weights @ gains**2))
        return cls(sample, ranks, votes.halves.mean(axis=0), votes.importances, errors, noise_share, has_signal)

    @property
    def out_of_bag_rates(self) -> np.ndarray:
        return self.rates[: len(self.sample.weights)]

    def enlarged(self, cuts: np.ndarray | None) -> Sample:
        """A synthetic row's targets are the forest's rates, sharpened around the `cuts` if there are any."""
        sample, count = self.sample, constants.SYNTHETIC_ROWS
        rates = self.rates[len(sample.weights) :]
        if cuts is not None:
            runner_up, top = np.sort(rates, axis=1)[:, -2:].T[:, :, None]
            usual_labels = np.count_nonzero(sample.targets) / np.count_nonzero(sample.targets.any(axis=1))
            is_top = (rates == top) & (rates.sum(axis=1, keepdims=True) > usual_labels / 2)  # of a row that has some
            margins = np.where(is_top, np.maximum(rates - cuts, top - runner_up), rates - cuts)
            rates = (0.5 + constants.SHARPNESS * margins).clip(0, 1)
        kept = np.sort(np.argsort(-self.importances, kind="stable")[: constants.TAUGHT_FEATURES])
        share = constants.SYNTHETIC_SHARE
        return sample._replace(
            features=[sample.features[f] for f in kept],
            ranks=self.ranks[kept],
            targets=np.vstack([sample.targets, np.rint(rates * FULL).astype(np.uint8)]),
            unset=np.ones((self.ranks.shape[1], rates.shape[1]), bool),
            weights=np.append(sample.weights * (1 - share), np.full(count, sample.weights.sum() * share / count)),
            real_rows=np.append(sample.real_rows, np.zeros(count)),
            synthetic_rows=count,
        )


def _crossings(sample: Sample) -> np.ndarray:
    """Features × rows. Each takes every value from a real row or from one of its nearest neighbours, at random."""
    ranks, rng, count = sample.ranks, np.random.default_rng(0), constants.SYNTHETIC_ROWS
    points = np.rint(ranks.T * (60 / ranks.max(axis=1))).astype(np.float32)  # small whole numbers give exact distances
    order = rng.permutation(len(points))
    parents, mates = order[:_PARENTS], np.sort(order[:_MATES])
    nearest = mates[_nearest(points[parents], points[mates], constants.NEIGHBOURS + 1)]
    shares = sample.weights[parents].cumsum()
    picks = np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])
    others = nearest[picks, 1 + rng.integers(constants.NEIGHBOURS, size=count)]
    one, two = ranks.take(parents[picks], axis=1), ranks.take(others, axis=1)
    return one + (two - one) * rng.integers(2, size=one.shape, dtype=bool)


def _nearest(points: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """Per point, the places of so many others, the nearest first. Of equally near ones, the first comes first."""
    squares, doubled, found = (others**2).sum(axis=1), -2 * others.T, np.empty((count, len(points)), np.intp)
    for start in range(0, len(points), _BLOCK_ROWS):
        distances = points[start : start + _BLOCK_ROWS] @ doubled  # less each point's own square
        distances += squares
        for places in found[:, start : start + _BLOCK_ROWS]:
            distances[np.arange(len(places)), distances.argmin(axis=1, out=places)] = np.inf
    return found.T
