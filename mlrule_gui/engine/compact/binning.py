"""Columns cut into a few bins each, so that a condition is a feature and a mask of the bins that it accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.bits import pack, unpack
from mlrule_gui.engine.compact.crew import SeededCrew
from mlrule_gui.engine.compact.thresholds import shortest
from mlrule_gui.engine.conditions import Category, FeatureTest, Missing, Threshold
from mlrule_gui.engine.jit import kernel_lean, stopped
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.table import Column, Examples

MAX_BINS = 62  # with the bin of missing values, a mask fits a positive int64
NUMERIC_BINS = 48
STRIKING = 8  # cases that a range must lack, against their usual rate, for its end to be a border
# Bins are narrower towards both ends, where rare labels tend to lie.
QUANTILES = (1 - np.cos(np.linspace(0, np.pi, NUMERIC_BINS + 1)[1:-1])) / 2


@dataclass(frozen=True, eq=False)
class BinnedFeature:
    """A binned column. Bin `size` holds the missing values.

    A numeric bin holds the values up to its mark. A nominal bin holds the category whose code is its mark.
    The bin after the last mark holds all other values.
    """

    column: Column
    marks: np.ndarray

    @property
    def size(self) -> int:
        return len(self.marks) + 1

    def test(self, mask: int) -> FeatureTest:
        """The condition that accepts the bins of the mask."""
        name, missing = self.column.name, 1 << self.size
        if mask in (missing, missing - 1):
            return Missing(name, negated=mask != missing)
        if self.column.kind != "nominal":
            cut = mask.bit_length() if mask & 1 else (mask & -mask).bit_length() - 1
            return Threshold(name, "<=" if mask & 1 else ">", float(self.marks[cut - 1]), self.column.kind == "date")
        negated = bool(mask >> len(self.marks))
        named = [self.column.values[code] for b, code in enumerate(self.marks) if (mask >> b & 1) != negated]
        others = [value for value in self.column.values if value not in named]
        if 0 < len(others) < len(named) + negated:
            named, negated = others, not negated
        return Category(name, tuple(named), negated)


class Borders(NamedTuple):
    """Finds the values past which a label is always true, or never. A bin across one would call for patch rules."""

    words: np.ndarray  # per row, a bit for each of the commonest labels where it is true, and one where it is false
    rates: np.ndarray  # per bit

    @classmethod
    def of(cls, truth: np.ndarray) -> "Borders":
        """`truth` is labels × rows."""
        common = truth[np.argsort(-truth.sum(axis=1, dtype=np.int64), kind="stable")[:32]] != 0
        flags = np.vstack([common, ~common])
        return cls(pack(flags.T)[:, 0], flags.mean(axis=1))

    def marks(self, values: np.ndarray, known: np.ndarray) -> list[float]:
        """The most striking first. `known` is the values in order, without the missing ones."""
        words = self.words[np.argsort(values)[: len(known)]]
        found: list[tuple[float, float]] = []
        for step in (1, -1):
            seen = np.bitwise_or.accumulate(words[::step])
            places = np.flatnonzero(seen[1:] != seen[:-1]) + 1  # where a bit first appears, from this end
            new_bits = unpack((seen[places] ^ seen[places - 1])[:, None])[:, : len(self.rates)]
            firsts = known[::step][places]
            below = np.searchsorted(known, firsts, "left" if step == 1 else "right")
            expected = (below if step == 1 else len(known) - below) * (new_bits * self.rates).max(axis=1)
            found += zip(-expected[expected > STRIKING], known[below - 1][expected > STRIKING], strict=True)
        return list(dict.fromkeys(mark for _, mark in sorted(set(found))))


def bin_columns(
    examples: Examples, columns: Sequence[Column], crew: SeededCrew
) -> tuple[list[BinnedFeature], np.ndarray]:
    """The features that can split the rows, and their bins as features × rows."""
    table, borders = examples.table, Borders.of(examples.truth_by_label)

    def cut(column: Column) -> list[tuple[BinnedFeature, np.ndarray]]:
        if crew.control.stopped:
            return []
        values = table.values(column.name)
        missing = np.isnan(values)
        parts = _nominal(values, missing) if column.kind == "nominal" else _numeric(values, missing, borders)
        for marks, bins in parts:
            bins[missing] = len(marks) + 1
        return [(BinnedFeature(column, marks), bins) for marks, bins in parts if bins.min() < bins.max()]

    cuts = crew.map(cut, columns) if len(table) > 10_000 else map(cut, columns)  # short ones would hold the GIL
    found = [part for parts in cuts for part in parts]
    codes = np.zeros((len(found), len(table)), dtype=np.uint8)
    for row, (_, bins) in zip(codes, found, strict=True):
        if not crew.control.stopped:
            row[:] = bins
    return [feature for feature, _ in found], codes


def _numeric(values: np.ndarray, missing: np.ndarray, borders: Borders) -> list[tuple[np.ndarray, np.ndarray]]:
    known = np.sort(values[~missing])
    marks = known[:-1][known[:-1] < known[1:]]
    if len(marks) >= NUMERIC_BINS:  # half the weight goes by distinct values, or one common value would take all bins
        ranks = np.searchsorted(known, marks, "right") / len(known) + np.arange(1, len(marks) + 1) / (len(marks) + 1)
        marks = marks[np.searchsorted(ranks[:-1], 2 * QUANTILES)]
        marks = np.union1d(marks, borders.marks(values, known)[: MAX_BINS - NUMERIC_BINS])
    if len(marks) and marks[0] == -np.inf:  # a threshold is finite
        marks[0] = shortest(-np.inf, float(known[known > -np.inf][0]))
    marks = marks[np.isfinite(marks)]
    return [(marks, np.searchsorted(marks, values).astype(np.uint8))]


def _nominal(values: np.ndarray, missing: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """A column of many categories makes several features. One where most rows have their own value makes none."""
    codes = np.where(missing, 0, values + 1).astype(np.intp)  # 0 is no category
    counts = np.bincount(codes)[1:]
    if np.count_nonzero(counts == 1) * 2 > counts.sum():
        return []
    shared = (counts > 1).nonzero()[0]
    parts = []
    for start in range(0, len(shared), MAX_BINS - 1):
        marks = shared[start : start + MAX_BINS - 1]
        bin_of = np.full(len(counts) + 1, len(marks), dtype=np.uint8)
        bin_of[marks + 1] = np.arange(len(marks))
        parts.append((marks, bin_of[codes]))
    return parts


class Grid(NamedTuple):
    """Binned rows for kernels. The bins of all features are numbered in one sequence."""

    codes: np.ndarray  # features × rows
    nominal: np.ndarray  # per feature
    first_bin: np.ndarray  # per feature, and one past the end
    usual: np.ndarray  # per feature, the commonest bin, which `entries` leaves out so that sparse rows stay short
    row_start: np.ndarray
    entries: np.ndarray  # row by row, the numbers of its bins

    @classmethod
    def of(cls, features: Sequence[BinnedFeature], codes: np.ndarray, control: Control) -> "Grid":
        """After a stop, the entries are all 0."""
        nominal = np.array([feature.column.kind == "nominal" for feature in features], dtype=bool)
        first_bin = np.cumsum([0] + [feature.size + 1 for feature in features], dtype=np.int64)
        usual = np.array([np.bincount(bins[:: len(bins) // 512 + 1]).argmax() for bins in codes], dtype=np.uint8)
        row_start = np.zeros(codes.shape[1] + 1, dtype=np.int64)
        for start in range(0, len(codes), 255):
            unusual = codes[start : start + 255] != usual[start : start + 255, None]
            row_start[1:] += unusual.view(np.uint8).sum(axis=0, dtype=np.uint8)
        row_start = row_start.cumsum()
        grid = cls(codes, nominal, first_bin, usual, row_start, np.zeros(row_start[-1], dtype=np.uint32))
        _list_entries(grid, row_start.copy(), control.flag)
        return grid


@kernel_lean
def _list_entries(grid: Grid, ends: np.ndarray, flag: np.ndarray) -> None:
    codes, entries = grid.codes, grid.entries
    for block in range(0, codes.shape[1], 256):
        if stopped(flag):
            return
        for f in range(len(codes)):
            usual, first = grid.usual[f], grid.first_bin[f]
            for row in range(block, min(block + 256, codes.shape[1])):
                if codes[f, row] != usual:
                    entries[ends[row]] = first + codes[f, row]
                    ends[row] += 1
