"""A trained net: an immutable value that a model file holds exactly."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import numpy as np

from mlrule_gui.engine.conditions import text_test
from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.measures import most_probable
from mlrule_gui.engine.evaluation.statistics import ranks
from mlrule_gui.engine.neural.inputs import NUMBER, Inputs
from mlrule_gui.engine.table import Column, Table
from mlrule_gui.errors import InputError

ERROR_CURVE = "Training error"
BLOCK_CELLS = 1 << 18


class Layer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An affine map. `weights` holds little-endian float32: a row of `units` values per input, and then the biases."""

    units: int
    weights: bytes

    @classmethod
    def of(cls, weights: np.ndarray, biases: np.ndarray) -> "Layer":
        return cls(len(biases), np.vstack([weights, biases], dtype="<f4").tobytes())

    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.weights, dtype="<f4").reshape(-1, self.units)

    def fits(self, inputs: int, units: int) -> bool:
        return self.units == units > 0 and len(self.weights) == 4 * (inputs + 1) * units


class ScalingSearch(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How each value of D did in the inner cross-validation."""

    scalings: tuple[float, ...]
    measures: dict[str, tuple[float, ...]]  # by key, one value per D

    def rank_sums(self) -> np.ndarray:
        """Per D, the sum of its ranks over the measures."""
        return np.sum([ranks(np.array(values), MEASURES[key]) for key, values in self.measures.items()], axis=0)

    def best(self, by: str) -> float:
        """The D with the lowest rank sum ("g") or the best value of a measure. Of equals, the smallest."""
        merit = -self.rank_sums() if by == "g" else MEASURES[by].sign * np.array(self.measures[by])
        return self.scalings[merit.argmax()]


class Outputs(NamedTuple):
    """Rows × labels. A label is predicted where its score is above its threshold."""

    scores: np.ndarray  # from −1 to 1
    thresholds: np.ndarray

    def prediction(self, exclusive: bool) -> np.ndarray:
        return most_probable(self.scores, exclusive) if exclusive else (self.scores > self.thresholds).view(np.uint8)


class Net(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="net"):
    """Two tanh layers. Its methods take any table that has the columns it uses."""

    columns: tuple[Column, ...]
    labels: tuple[str, ...]
    inputs: Inputs
    hidden: Layer
    output: Layer  # a score per label and then, without `threshold`, a threshold per label
    threshold: Layer | None = None  # BP-MLL's: from a row's scores to one threshold for all its labels
    exclusive: bool = False  # the top score wins, and thresholds play no part
    scaling: float | None = None  # the D that it was trained with; BP-MLL has none
    errors: tuple[float, ...] = ()  # per epoch, the mean error of a training row
    search: ScalingSearch | None = None

    def needed_columns(self) -> tuple[Column, ...]:
        used, sources = set(self.inputs.column), set().union(*self.inputs.derived.sources())
        return tuple(column for j, column in enumerate(self.columns) if j in used or column.name in sources)

    def predict(self, table: Table) -> np.ndarray:
        return self._joined([part.prediction(self.exclusive) for part in self._outputs(table)], np.uint8)

    def scores(self, table: Table) -> np.ndarray:
        """Rows × labels: the scores moved into 0..1. They rank the labels, but are no calibrated probabilities."""
        return self._joined([((part.scores + 1) / 2).clip(1e-15, 1 - 1e-15) for part in self._outputs(table)], float)

    def outputs(self, table: Table) -> Outputs:
        parts = list(self._outputs(table))
        return Outputs(*(self._joined([part[side] for part in parts], float) for side in range(2)))

    def forward(self, matrix: Any) -> Iterator[Outputs]:
        """The outputs for encoded rows, dense or sparse, some rows at a time."""
        first, second = (layer.matrix().astype(np.float64) for layer in (self.hidden, self.output))
        step = 1 + BLOCK_CELLS // max(self.hidden.units, self.output.units)
        for start in range(0, matrix.shape[0], step):
            hidden = np.tanh(matrix[start : start + step] @ first[:-1] + first[-1])
            outputs = np.tanh(hidden @ second[:-1] + second[-1])
            if self.threshold is None:
                yield Outputs(*np.hsplit(outputs, 2))
            else:
                line = self.threshold.matrix()
                yield Outputs(outputs, np.broadcast_to(outputs @ line[:-1] + line[-1], outputs.shape))

    @property
    def weight_count(self) -> int:
        return sum(len(layer.weights) // 4 for layer in self._layers())

    def curves(self) -> dict[str, list[tuple[float, float]]]:
        """The error against the epoch and, if D was chosen, the rank sum and each measure against D."""
        curves = {ERROR_CURVE: [(float(epoch), error) for epoch, error in enumerate(self.errors, 1)]}
        if search := self.search:
            series = {"Rank sum": search.rank_sums().tolist()}
            series |= {MEASURES[key].title: values for key, values in search.measures.items()}
            curves |= {f"{name} by D": list(zip(search.scalings, ys, strict=True)) for name, ys in series.items()}
        return curves

    def check(self) -> None:
        """Raise an `InputError` if the parts do not fit together, as in a damaged file."""
        inputs, derived, labels = self.inputs, self.inputs.derived, len(self.labels)
        fields = inputs.column, inputs.category, inputs.centre, inputs.spread, inputs.fill
        by_name = {column.name: column for column in self.columns}
        _require(by_name.keys() >= set().union(*derived.sources()), "inputs name a column that it lacks")
        for own in derived.keywords:
            text_test(by_name[own.column], own.values).check(by_name, ())
        columns = derived.columns(self.columns)
        _require(len({len(field) for field in fields}) == 1, "lists of inputs differ in length")
        _require(len(set(zip(inputs.column, inputs.category, strict=True))) == len(inputs.column), "inputs repeat")
        for j, category, centre, spread, fill in zip(*fields, strict=True):
            _require(0 <= j < len(columns), "inputs name a column that it lacks")
            allowed = range(len(columns[j].values)) if columns[j].kind == "nominal" else (NUMBER,)
            _require(category in allowed and (category == NUMBER or centre == 0), "inputs do not suit their columns")
            _require(spread > 0 and math.isfinite(centre + spread + fill), "inputs have an impossible scale")
        _require(math.isfinite(self.inputs.infinity or 0), "inputs have an impossible scale")
        fit = self.hidden.fits(len(fields[0]), self.hidden.units)
        fit &= self.output.fits(self.hidden.units, labels if self.threshold else 2 * labels)
        _require(fit and (not self.threshold or self.threshold.fits(labels, 1)), "layers have the wrong size")
        _require(all(np.isfinite(layer.matrix()).all() for layer in self._layers()), "weights are not all finite")
        _require(all(map(math.isfinite, self.errors)), "errors are not all finite")
        _require(self.scaling is None or 0 < self.scaling < math.inf, "D is impossible")
        if search := self.search:
            whole = search.measures.keys() == MEASURES.keys() and min(search.scalings, default=0) > 0
            lengths = {len(values) for values in search.measures.values()}
            _require(whole and lengths == {len(search.scalings)}, "search for D is incomplete")

    def _layers(self) -> list[Layer]:
        return [layer for layer in (self.hidden, self.output, self.threshold) if layer]

    def _outputs(self, table: Table) -> Iterator[Outputs]:
        from mlrule_gui.engine.neural.encoding import encode, is_dense  # loads numba

        table = table if table.columns is self.columns else table.matching(self.needed_columns())
        derived = self.inputs.derived
        for block in encode(derived.plain(table), derived.columns(self.columns), self.inputs):
            yield from self.forward(block.toarray() if is_dense(block) else block)

    def _joined(self, parts: list[np.ndarray], dtype: type) -> np.ndarray:
        return np.concatenate([np.empty((0, len(self.labels)), dtype), *parts])


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(f"The net's {otherwise}.")
