"""The kernel against plain online descent, whose gradient is checked numerically against the paper's pair sums."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.learner import GRID
from mlrule_gui.engine.neural.settings import PAPER, NeuralSettings
from mlrule_gui.engine.neural.training import Trainer, error_divisor, kernel_rows


def pair_error(first, second, x, y, loss, d):
    outputs = np.tanh(np.append(np.tanh(np.append(x, 1) @ first), 1) @ second)
    a, t = outputs[: len(y)], outputs[len(y) :]
    true, false = np.flatnonzero(y), np.flatnonzero(y == 0)

    def pairs(high, low):
        return np.exp(-np.subtract.outer(high, low)).sum()

    if loss == "bpmll":
        return pairs(a[true], a[false]) / max(1, len(true) * len(false))
    rest = pairs(t[false], t[true]) + pairs(a[true], t[true]) + pairs(t[false], a[false])
    return (pairs(a[true], a[false]) + rest / d) / len(y) ** 2


def numerical_gradient(error, weights):
    gradient = np.zeros(weights.shape)
    for place in np.ndindex(weights.shape):
        weights[place] += 1e-5
        above = error()
        weights[place] -= 2e-5
        gradient[place] = (above - error()) / 2e-5
        weights[place] += 1e-5
    return gradient


def plain_epoch(layers, inputs, truth, order, settings, d):
    layers, errors = [layer.matrix().astype(float) for layer in layers], []
    for row in order:

        def error(row=row):
            return pair_error(*layers, inputs[row], truth[row], settings.loss, d)

        errors.append(error())
        for weights, gradient in [(weights, numerical_gradient(error, weights)) for weights in layers]:
            gradient[:-1] += settings.weight_decay / len(order) * weights[:-1]
            weights -= settings.learning_rate * gradient
    return layers, np.mean(errors)


def problem(rows, inputs, labels):
    rng = np.random.default_rng(rows)
    truth = (rng.random((rows, labels)) < 0.4).astype(np.uint8)
    truth[0], truth[-1] = 0, 1
    return (rng.normal(size=(rows, inputs)) * (rng.random((rows, inputs)) < 0.7)).astype(np.float32), truth


def after_an_epoch(matrix, truth, settings, scalings):
    trainer = Trainer(matrix.shape[1], truth.shape[1], settings, scalings)
    start, trainer.rng = trainer.layers(), np.random.default_rng(5)
    divisor = error_divisor(truth, settings)
    (errors,) = trainer.run(kernel_rows(matrix, truth), np.arange(len(truth)), 1, divisor, Control())
    return start, trainer, errors


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("loss", "d"), [("bpmll", 1), ("cart", 1), ("tcart", 3.5)])
@pytest.mark.parametrize(("rows", "inputs", "hidden", "labels"), [(35, 9, 3, 3), (3, 2, 17, 2), (4, 2, 2, 18)])
def test_an_epoch_is_online_descent_on_the_pair_sums(store, loss, d, rows, inputs, hidden, labels):
    matrix, truth = problem(rows, inputs, labels)
    settings = replace(PAPER, loss=loss, hidden_units=hidden, learning_rate=0.1)
    start, trainer, errors = after_an_epoch(store(matrix), truth, settings, [d])
    order = np.random.default_rng(5).permutation(rows)
    expected, error = plain_epoch(start, matrix, truth, order, settings, d)
    assert errors[0] == pytest.approx(error, rel=1e-3)
    for before, after, plain in zip(start, trainer.layers(), expected, strict=True):
        assert np.abs(after.matrix() - plain).max() < 0.01 * np.abs(plain - before.matrix()).max()


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("rows", "inputs", "hidden", "labels"), [(50, 20, 40, 19), (5, 1, 1, 1)])
def test_side_by_side_each_net_learns_as_it_would_alone(store, rows, inputs, hidden, labels):
    matrix, truth = problem(rows, inputs, labels)
    settings = NeuralSettings(hidden_units=hidden, learning_rate=0.02)
    _, together, errors = after_an_epoch(store(matrix), truth, settings, GRID)
    for lane, d in enumerate(GRID):
        _, alone, own_errors = after_an_epoch(store(matrix), truth, settings, [d])
        assert errors[lane] == pytest.approx(own_errors[0], rel=1e-4)
        for layer, own in zip(together.layers(lane), alone.layers(), strict=True):
            np.testing.assert_allclose(layer.matrix(), own.matrix(), atol=1e-4)
