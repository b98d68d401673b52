"""One epoch of online gradient descent, for one net or for 16 at once.

For one net, the 16 lanes of a SIMD vector are 16 of its units. For a *batch* of nets, each lane is a net, and the last
axis of every array of units runs over the nets. Only `_store_sum`, `_load_entry` and `_sum_per_net` tell the two apart.

Weight decay is lazy: within an epoch, the true weights are the stored ones times `scale`.
"""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_with, stopped
from mlrule_gui.engine.neural.simd import LANES, Lanes, exp, lane_sum, larger, load, load_splat, splat, store, tanh

BLOCK = LANES  # dense rows pass the first layer this many at a time
TILE = 8  # `_add_product` needs a multiple of this many rows


class EncodedRows(NamedTuple):
    """The inputs, as a dense matrix or, if that has no rows, as the three arrays of a CSR matrix."""

    dense: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    values: np.ndarray
    truth: np.ndarray


class Weights(NamedTuple):
    """Counts of units are padded to whole vectors. The padding's weights are 0, and stay so."""

    first: np.ndarray  # inputs × hidden × nets
    first_bias: np.ndarray  # hidden × nets
    second: np.ndarray  # (scores, thresholds) × labels × hidden × nets
    second_bias: np.ndarray  # (scores, thresholds) × labels × nets
    inverse_d: np.ndarray  # per lane; 0 for BP-MLL


class Hyperparameters(NamedTuple):
    rate: float
    decay: float
    divisor: float  # of a row's error; 0 stands for its number of pairs of a true and a false label
    unstick: bool  # flat-spot elimination: an output on the wrong side of 0 has slope 1


class Scratch(NamedTuple):
    block: np.ndarray  # inputs × BLOCK
    gram: np.ndarray  # BLOCK × BLOCK: the dot products of the block's rows
    sums: np.ndarray  # BLOCK × hidden × nets: a row's sums into the hidden units, and later its step for them
    hidden: np.ndarray  # hidden × nets
    outputs: np.ndarray  # flat, as `second_bias`: the sums, then the slopes, then the steps
    signs: np.ndarray  # per label: 1 true, −1 false, 0 padding
    error: np.ndarray  # per lane


@kernel_with(_nrt=False)
def train_epoch(
    rows: EncodedRows,
    order: np.ndarray,
    net: Weights,
    scratch: Scratch,
    hyper: Hyperparameters,
    errors: np.ndarray,
    flag: np.ndarray,
) -> int:
    """Take one step per row in `order`, and return how many were taken. Each lane's error is added to `errors`.

    Dense rows go through the first layer as a block. That is still online descent: the steps of the earlier rows of the
    block reach a later row through their dot products with it.
    """
    inputs, width = len(net.first), net.first_bias.size // LANES
    is_dense = len(rows.dense) > 0
    scale, shrink = 1.0, math.exp(-hyper.rate * hyper.decay / len(order))
    done = 0
    # Invariant: the weights, times `scale`, are those after a step for each of `order[:done]`.
    while done < len(order) and not stopped(flag):
        count = min(BLOCK, len(order) - done)
        _clear(scratch.sums, BLOCK * width)
        if is_dense:
            for i in range(count):
                row = rows.dense[order[done + i]]
                for j in range(len(row)):
                    scratch.block[j, i] = row[j]
            _clear(scratch.gram, BLOCK)
            _add_product(scratch.gram, BLOCK, 1, scratch.block, True, scratch.block, inputs)
            _add_product(scratch.sums, BLOCK, width, scratch.block, True, net.first, inputs)
            for v in range(count * width, BLOCK * width):
                store(scratch.sums, v, splat(0))
        error = splat(0)
        for i in range(count):  # if dense, `scratch.sums[:i]` holds steps that the first layer has yet to take
            r = order[done + i]
            if is_dense:
                for v in range(width):
                    sums = load(scratch.sums, i * width + v)
                    for earlier in range(i):
                        sums += scratch.gram[i, earlier] * load(scratch.sums, earlier * width + v)
                    store(scratch.sums, i * width + v, sums)
            else:
                for k in range(rows.starts[r], rows.starts[r + 1]):
                    _add_row(scratch.sums, i, rows.values[k], net.first, rows.places[k], width)
            error += _step(rows.truth[r], i * width, net, scratch, hyper, scale, scale * shrink)
            scale *= shrink
            if not is_dense:
                for k in range(rows.starts[r], rows.starts[r + 1]):
                    _add_row(net.first, rows.places[k], rows.values[k], scratch.sums, i, width)
        if is_dense:
            _add_product(net.first, inputs, width, scratch.block, False, scratch.sums, BLOCK)
        store(scratch.error, 0, error)
        for lane in range(LANES):
            errors[lane] += scratch.error[lane]
        done += count
    for v in range(net.first.size // LANES):
        store(net.first, v, load(net.first, v) * scale)
    for v in range(net.second.size // LANES):
        store(net.second, v, load(net.second, v) * scale)
    return done


@kernel_inline
def _step(
    truth: np.ndarray, at: int, net: Weights, scratch: Scratch, hyper: Hyperparameters, scale: float, next_scale: float
) -> Lanes:
    """Learn from one row, whose hidden sums start at `at`; they become its step for the first layer."""
    labels, half, width = len(truth), len(scratch.signs), net.first_bias.size // LANES
    batched = net.first_bias.shape[1] > 1
    for v in range(width):  # forward
        store(scratch.hidden, v, tanh(load(scratch.sums, at + v) * scale + load(net.first_bias, v)))
    n_true = 0
    for q in range(labels):
        scratch.signs[q] = 2 * np.int32(truth[q]) - 1
        n_true += truth[q]
        score = threshold = splat(0)
        for v in range(width):
            score += load(scratch.hidden, v) * load(net.second, q * width + v)
            threshold += load(scratch.hidden, v) * load(net.second, (half + q) * width + v)
        _store_sum(scratch.outputs, q, score, batched)
        _store_sum(scratch.outputs, half + q, threshold, batched)

    error = _output_steps(
        net, scratch, hyper, scale, 1 / (hyper.divisor or max(1, n_true * (labels - n_true))), batched
    )

    unscale = splat(1 / next_scale)
    for v in range(width):  # backward
        hidden = load(scratch.hidden, v)
        activation = hidden * unscale
        from_scores = from_thresholds = splat(0)
        for q in range(labels):
            step, weight = _load_entry(scratch.outputs, q, batched), load(net.second, q * width + v)
            from_scores += step * weight
            store(net.second, q * width + v, weight + step * activation)
            step, weight = _load_entry(scratch.outputs, half + q, batched), load(net.second, (half + q) * width + v)
            from_thresholds += step * weight
            store(net.second, (half + q) * width + v, weight + step * activation)
        step = (from_scores + from_thresholds) * ((1.0 - hidden * hidden) * scale)
        store(net.first_bias, v, load(net.first_bias, v) + step)
        store(scratch.sums, at + v, step * unscale)
    return error


@kernel_inline
def _output_steps(
    net: Weights, scratch: Scratch, hyper: Hyperparameters, scale: float, weight: float, batched: bool
) -> Lanes:
    """Turn the output sums into steps, and return the error: weight · (AB + (UV + AU + BV) / D).

    A = Σ exp(−score) and U = Σ exp(threshold) run over the true labels, B = Σ exp(score) and V = Σ exp(−threshold)
    over the false ones. Their products are the paper's four sums over pairs of labels.
    """
    half = len(scratch.outputs) // (2 * LANES)
    A = B = U = V = splat(0)
    for v in range(half):
        sign = _load_entry(scratch.signs, v, not batched)
        score = tanh(load(scratch.outputs, v) * scale + load(net.second_bias, v))
        threshold = tanh(load(scratch.outputs, half + v) * scale + load(net.second_bias, half + v))
        score, threshold = sign * score, (0.0 - sign) * threshold  # now 1 is right and −1 is wrong, for both
        of_score, of_threshold = exp(0.0 - score), exp(0.0 - threshold)
        true, false = larger(sign, 0.0), larger(0.0 - sign, 0.0)
        A, B, U, V = A + true * of_score, B + false * of_score, U + true * of_threshold, V + false * of_threshold
        if hyper.unstick:
            score, threshold = larger(score, 0.0), larger(threshold, 0.0)
        store(scratch.outputs, v, of_score * (1.0 - score * score))
        store(scratch.outputs, half + v, of_threshold * (1.0 - threshold * threshold))
    A, B, U, V = _sum_per_net(A, batched), _sum_per_net(B, batched), _sum_per_net(U, batched), _sum_per_net(V, batched)
    inverse_d = load(net.inverse_d, 0)
    by_A, by_B, by_U, by_V = B + U * inverse_d, A + V * inverse_d, (V + A) * inverse_d, (U + B) * inverse_d
    for v in range(half):
        sign = _load_entry(scratch.signs, v, not batched)
        true, false = larger(sign, 0.0) * (hyper.rate * weight), larger(0.0 - sign, 0.0) * (hyper.rate * weight)
        for place, descent in ((v, true * by_A - false * by_B), (half + v, false * by_V - true * by_U)):
            step = load(scratch.outputs, place) * descent
            store(scratch.outputs, place, step)
            store(net.second_bias, place, load(net.second_bias, place) + step)
    return (A * B + (U * V + A * U + B * V) * inverse_d) * weight


@kernel_inline
def _store_sum(array: np.ndarray, unit: int, parts: Lanes, batched: bool) -> None:
    """Store a unit's sum, for each net."""
    if batched:
        store(array, unit, parts)
    else:
        array[unit] = lane_sum(parts)


@kernel_inline
def _load_entry(array: np.ndarray, index: int, per_lane: bool) -> Lanes:
    """An entry that is stored for each lane, or once for all."""
    return load(array, index) if per_lane else load_splat(array, index)


@kernel_inline
def _sum_per_net(parts: Lanes, batched: bool) -> Lanes:
    """In each lane, the sum for that lane's net."""
    return parts if batched else splat(lane_sum(parts))


@kernel_inline
def _clear(array: np.ndarray, vectors: int) -> None:
    for v in range(vectors):
        store(array, v, splat(0))


@kernel_inline
def _add_row(target: np.ndarray, to: int, factor: float, source: np.ndarray, row: int, width: int) -> None:
    for v in range(width):
        store(target, to * width + v, load(target, to * width + v) + factor * load(source, row * width + v))


@kernel_inline
def _add_product(
    target: np.ndarray, height: int, width: int, block: np.ndarray, transposed: bool, right: np.ndarray, depth: int
) -> None:
    """target += block @ right, or block.T @ right. Eight rows at a time stay in registers."""
    down, across = (1, BLOCK) if transposed else (BLOCK, 1)
    for i in range(0, height, TILE):
        for v in range(width):
            at = i * width + v
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0)
            for k in range(depth):
                x = load(right, k * width + v)
                j = i * down + k * across
                s0, s1 = s0 + x * load_splat(block, j), s1 + x * load_splat(block, j + down)
                s2, s3 = s2 + x * load_splat(block, j + 2 * down), s3 + x * load_splat(block, j + 3 * down)
                s4, s5 = s4 + x * load_splat(block, j + 4 * down), s5 + x * load_splat(block, j + 5 * down)
                s6, s7 = s6 + x * load_splat(block, j + 6 * down), s7 + x * load_splat(block, j + 7 * down)
            for sums in (s0, s1, s2, s3, s4, s5, s6, s7):
                store(target, at, load(target, at) + sums)
                at += width
