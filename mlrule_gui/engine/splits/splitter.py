"""Divides rows for learning and scoring, so that the held-out rows are as new to a model as future rows will be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np

from mlrule_gui.engine.splits.by_time import latest_split, time_fold, time_fold_edges
from mlrule_gui.engine.splits.stratified import SplitRows, fold_numbers, holdout_split, split_at
from mlrule_gui.errors import InputError


class SplitMethod(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How held-out rows are chosen. By default, row by row at random."""

    groups: tuple[str, ...] = ()  # rows that share a value in one of these columns stay on one side
    copies: bool = False  # so do rows with equal features
    time: str | None = None  # the latest rows by this column are held out
    counts: bool = False  # each row's count is divided between the sides; a `Splitter` itself moves only whole rows

    def __str__(self) -> str:
        """Follows "held-out rows, "."""
        if self.counts:
            return "drawn at random from the counts"
        parts = [] if self.time is None else [f"the latest by '{self.time}'"]
        if self.groups:
            parts.append("grouped by " + " and ".join(f"'{name}'" for name in self.groups))
        return ", ".join(parts or ["chosen at random"]) + ", with duplicates kept together" * self.copies


class Holdout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All that it takes to divide the same table in the same way again."""

    share: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    method: SplitMethod = SplitMethod()

    def __str__(self) -> str:
        return f"{self.share:.0%} of the rows, {self.method}"


@dataclass(frozen=True, eq=False)
class Splitter:
    """A method, with what it needs to know of each row."""

    method: SplitMethod = SplitMethod()  # noqa: RUF009 - it is frozen
    groups: np.ndarray | None = None  # each row's group, numbered from 0 without gaps
    times: np.ndarray | None = None  # -inf where missing

    def take(self, rows: np.ndarray) -> "Splitter":
        groups = None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        return Splitter(self.method, groups, None if self.times is None else self.times[rows])

    def holdout(self, truth: np.ndarray, share: float, seed: int) -> SplitRows:
        """Hold out about this share of the rows."""
        if not 0 <= share < 1:
            raise InputError(f"The held-out share must be at least 0 and below 1, not {share}.")
        if not share or len(truth) < 2:
            return holdout_split(truth, 0, seed)
        self._require(2, "Held-out rows need")
        if self.times is not None:
            return latest_split(self.times, self.groups, share, seed)
        if self.groups is None:
            return holdout_split(truth, share, seed)
        held_out = np.isin(self.groups, holdout_split(_group_strata(truth, self.groups), share, seed)[1])
        return split_at(held_out, True)

    def folds(self, truth: np.ndarray, folds: int, seed: int, repeat: int = 0) -> Callable[[int], SplitRows]:
        """A function from a fold's number to its split. Each repeat gives other folds."""
        if folds < 2:
            raise InputError("Cross-validation needs at least 2 folds.")
        self._require(folds + (self.times is not None), f"{folds:,} folds need")
        if self.times is not None:
            return partial(time_fold, self.times, self.groups, time_fold_edges(self.times, folds, seed, repeat), seed)
        if self.groups is None:
            return partial(split_at, fold_numbers(truth, folds, seed, repeat))
        return partial(split_at, fold_numbers(_group_strata(truth, self.groups), folds, seed, repeat)[self.groups])

    def _require(self, parts: int, who_needs: str) -> None:
        groups = " and ".join(f"'{name}'" for name in self.method.groups) or "distinct rows"
        for values, what in ((self.groups, f"groups of {groups}"), (self.times, f"values of '{self.method.time}'")):
            if values is not None and (count := len(np.unique(values))) < parts:
                raise InputError(
                    f"{who_needs} at least {parts:,} {what}, and the rows with known labels have {count:,}. "
                    "Choose another split, such as a random one."
                )


def _group_strata(truth: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Per group, the labels that occur in it and its size class, so that stratifying spreads both evenly."""
    sizes = np.bincount(groups)
    labels = np.maximum.reduceat(truth[np.argsort(groups, kind="stable")], np.cumsum(sizes) - sizes)
    size_class = np.unique(np.floor(2 * np.log2(sizes)), return_inverse=True)[1]
    return np.hstack([labels, np.eye(size_class.max() + 1, dtype=labels.dtype)[size_class]])
