"""Nets in training: their weights as the kernels need them, and the schedule of the epochs."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural import kernels, simd
from mlrule_gui.engine.neural.encoding import Matrix
from mlrule_gui.engine.neural.net import Layer
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.neural.simd import LANES
from mlrule_gui.errors import InputError

DEFAULT_EPOCHS = 100
MIN_STEPS, MAX_STEPS = 20_000, 2_000_000
MAX_LABEL_STEPS = 1_000_000_000  # steps × labels, since a step's cost grows with the labels
MIN_EPOCHS, MAX_EPOCHS = 5, 1000
MIN_DECAY_ROWS = 300
MANY_LABELS = 200
MAX_WEIGHTS = 200_000_000


def epochs_for(rows: int, labels: int, settings: NeuralSettings) -> int:
    steps = min(max(DEFAULT_EPOCHS * rows, MIN_STEPS), MAX_STEPS, MAX_LABEL_STEPS // labels)
    return settings.epochs or min(max(steps // rows, MIN_EPOCHS), MAX_EPOCHS)


def error_divisor(truth: np.ndarray, settings: NeuralSettings) -> float:
    """What a row's error is divided by; 0 stands for its number of pairs.

    The paper's Q² makes the gradient vanish when labels are many. With `balance`, it depends on the labels per row.
    Where those are a tiny share of all, the many false labels would then saturate the hidden units, so it has a floor.
    """
    if settings.loss == "bpmll":
        return 0.0
    labels, per_row = truth.shape[1], max(1, int(np.count_nonzero(truth)) / len(truth))
    return float(min(labels**2, max(15 * per_row**1.5, labels**1.5 / 15)) if settings.balance else labels**2)


def kernel_rows(matrix: Matrix, truth: np.ndarray) -> kernels.EncodedRows:
    """Always the same types, so that the kernel is compiled once."""
    is_dense = isinstance(matrix, np.ndarray)
    stored = ([], [], []) if isinstance(matrix, np.ndarray) else (matrix.indptr, matrix.indices, matrix.data)
    parts = matrix if is_dense else np.empty((0, 0)), *stored, truth
    types = np.float32, np.int64, np.int32, np.float32, np.uint8
    return kernels.EncodedRows(*(np.require(part, dtype, ["C", "W"]) for part, dtype in zip(parts, types, strict=True)))


class Trainer:
    """One net, or 16 that differ only in D. All start from the same weights, and see the rows in the same order."""

    def __init__(self, inputs: int, labels: int, settings: NeuralSettings, scalings: Sequence[float]) -> None:
        nets, hidden = len(scalings), settings.hidden_units
        assert nets in (1, LANES)
        if (inputs + 2 * labels) * hidden * nets > MAX_WEIGHTS:
            raise InputError(
                f"{inputs:,} inputs and {hidden} hidden units need more than {MAX_WEIGHTS:,} weights. "
                "Use fewer hidden units, or give D as a number."
            )
        self.settings, self.inputs, self.labels = settings, inputs, labels
        self.kinds = 1 if settings.loss == "bpmll" else 2  # of output: scores, thresholds
        self.rng = np.random.default_rng(settings.random_state)

        height = _padded(inputs, kernels.TILE)
        width, half = _padded(hidden, LANES // nets), _padded(labels, LANES // nets)
        shapes = (height, width, nets), (width, nets), (2, half, width, nets), (2, half, nets), (LANES,)
        self.weights = kernels.Weights(*(simd.zeros(*shape) for shape in shapes))
        self.weights.first[:inputs, :hidden, :] = self._glorot(inputs, hidden)[..., None]
        second = self._glorot(self.kinds * labels, hidden).reshape(self.kinds, labels, hidden, 1)
        self.weights.second[: self.kinds, :labels, :hidden] = second
        self.weights.first_bias[:hidden] = self.rng.uniform(-0.5, 0.5, (hidden, 1))  # with 0, XOR is a saddle
        if settings.balance and self.kinds == 2 and labels > MANY_LABELS:  # start from "no label", as nearly all are
            self.weights.second_bias[0, :labels], self.weights.second_bias[1, :labels] = -1, 1
        self.weights.inverse_d[:] = 1 / np.array(scalings) if self.kinds == 2 else 0

        block = kernels.BLOCK
        self.scratch = kernels.Scratch(
            block=simd.zeros(height, block),
            gram=simd.zeros(block, block),
            sums=simd.zeros(block, width, nets),
            hidden=simd.zeros(width, nets),
            outputs=simd.zeros(2 * half * nets),
            signs=simd.zeros(half),
            error=simd.zeros(LANES),
        )

    def run(
        self, rows: kernels.EncodedRows, chosen: np.ndarray, epochs: int, divisor: float, control: Control
    ) -> Iterator[np.ndarray]:
        """Train on the chosen rows, and yield each lane's mean error after each epoch, until the end or a stop."""
        settings = self.settings
        decay = settings.weight_decay * (min(1, len(chosen) / MIN_DECAY_ROWS) if settings.balance else 1)
        for epoch in range(epochs):
            if control.stopped:
                return
            rate = settings.learning_rate * (1 - epoch / epochs if settings.cooling else 1)
            order, errors = self.rng.permutation(chosen), np.zeros(LANES)
            hyper = kernels.Hyperparameters(float(rate), float(decay), divisor, bool(settings.unstick))
            if done := kernels.train_epoch(rows, order, self.weights, self.scratch, hyper, errors, control.flag):
                yield errors / done

    def layers(self, net: int = 0) -> tuple[Layer, Layer]:
        """The hidden and the output layer of one of the nets, as they are now."""
        first, first_bias, second, second_bias, _ = self.weights
        hidden, outputs = self.settings.hidden_units, np.s_[: self.kinds, : self.labels]
        return (
            Layer.of(first[: self.inputs, :hidden, net], first_bias[:hidden, net]),
            Layer.of(second[outputs][..., :hidden, net].reshape(-1, hidden).T, second_bias[outputs][..., net].ravel()),
        )

    def _glorot(self, height: int, width: int) -> np.ndarray:
        bound = math.sqrt(6 / (height + width))
        return self.rng.uniform(-bound, bound, (height, width)).astype(np.float32)


def _padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
