"""One epoch of online gradient descent, for one net or for 16 side by side.

Alone, a net fills the lanes with its units. Side by side, each lane is a net, and the last axis of every array of units
runs over the nets. Only `_gather`, `_share` and `_pool` tell the two apart.

Weight decay is lazy: within an epoch, the true weights are the stored ones times `scale`.
"""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.jit import kernel_inline, kernel_with, stopped
from mlrule_gui.engine.neural.lanes import LANES, Lanes, exp, larger, load, pick, splat, store, tanh, total

BLOCK = LANES  # dense rows pass the first layer this many at a time
TILE = 8  # `_add_product` needs a multiple of this many rows


class Rows(NamedTuple):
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


class Pace(NamedTuple):
    rate: float
    decay: float
    divisor: float  # of a row's error; 0 stands for its number of pairs of a true and a false label
    unstick: bool  # an output on the wrong side of 0 has slope 1, however flat tanh is there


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
    rows: Rows, order: np.ndarray, net: Weights, work: Scratch, pace: Pace, errors: np.ndarray, flag: np.ndarray
) -> int:
    """Take one step per row in `order`, and return how many were taken. Each lane's error is added to `errors`.

    Dense rows go through the first layer as a block. That is still online descent: the steps of the earlier rows of the
    block reach a later row through their dot products with it.
    """
    inputs, width = len(net.first), net.first_bias.size // LANES
    is_dense = len(rows.dense) > 0
    scale, shrink = 1.0, math.exp(-pace.rate * pace.decay / len(order))
    done = 0
    while done < len(order) and not stopped(flag):
        count = min(BLOCK, len(order) - done)
        _clear(work.sums, BLOCK * width)
        if is_dense:
            for i in range(count):
                row = rows.dense[order[done + i]]
                for j in range(len(row)):
                    work.block[j, i] = row[j]
            _clear(work.gram, BLOCK)
            _add_product(work.gram, BLOCK, 1, work.block, True, work.block, inputs)
            _add_product(work.sums, BLOCK, width, work.block, True, net.first, inputs)
            for v in range(count * width, BLOCK * width):
                store(work.sums, v, splat(0))
        error = splat(0)
        for i in range(count):
            r = order[done + i]
            if is_dense:
                for v in range(width):
                    sums = load(work.sums, i * width + v)
                    for earlier in range(i):
                        sums += work.gram[i, earlier] * load(work.sums, earlier * width + v)
                    store(work.sums, i * width + v, sums)
            else:
                for k in range(rows.starts[r], rows.starts[r + 1]):
                    _add_row(work.sums, i, rows.values[k], net.first, rows.places[k], width)
            error += _step(rows.truth[r], i * width, net, work, pace, scale, scale * shrink)
            scale *= shrink
            if not is_dense:
                for k in range(rows.starts[r], rows.starts[r + 1]):
                    _add_row(net.first, rows.places[k], rows.values[k], work.sums, i, width)
        if is_dense:
            _add_product(net.first, inputs, width, work.block, False, work.sums, BLOCK)
        store(work.error, 0, error)
        for lane in range(LANES):
            errors[lane] += work.error[lane]
        done += count
    for v in range(net.first.size // LANES):
        store(net.first, v, load(net.first, v) * scale)
    for v in range(net.second.size // LANES):
        store(net.second, v, load(net.second, v) * scale)
    return done


@kernel_inline
def _step(
    truth: np.ndarray, at: int, net: Weights, work: Scratch, pace: Pace, scale: float, next_scale: float
) -> Lanes:
    """Learn from one row, whose hidden sums start at `at`; they become its step for the first layer."""
    labels, half, width = len(truth), len(work.signs), net.first_bias.size // LANES
    together = net.first_bias.shape[1] > 1
    for v in range(width):
        store(work.hidden, v, tanh(load(work.sums, at + v) * scale + load(net.first_bias, v)))
    trues = 0
    for q in range(labels):
        work.signs[q] = 2 * np.int32(truth[q]) - 1
        trues += truth[q]
        score = threshold = splat(0)
        for v in range(width):
            score += load(work.hidden, v) * load(net.second, q * width + v)
            threshold += load(work.hidden, v) * load(net.second, (half + q) * width + v)
        _gather(work.outputs, q, score, together)
        _gather(work.outputs, half + q, threshold, together)

    error = _output_steps(net, work, pace, scale, 1 / (pace.divisor or max(1, trues * (labels - trues))), together)

    unscale = splat(1 / next_scale)
    for v in range(width):
        hidden = load(work.hidden, v)
        pull = hidden * unscale
        from_scores = from_thresholds = splat(0)
        for q in range(labels):
            step, weight = _share(work.outputs, q, together), load(net.second, q * width + v)
            from_scores += step * weight
            store(net.second, q * width + v, weight + step * pull)
            step, weight = _share(work.outputs, half + q, together), load(net.second, (half + q) * width + v)
            from_thresholds += step * weight
            store(net.second, (half + q) * width + v, weight + step * pull)
        step = (from_scores + from_thresholds) * ((1.0 - hidden * hidden) * scale)
        store(net.first_bias, v, load(net.first_bias, v) + step)
        store(work.sums, at + v, step * unscale)
    return error


@kernel_inline
def _output_steps(net: Weights, work: Scratch, pace: Pace, scale: float, weight: float, together: bool) -> Lanes:
    """Turn the output sums into steps, and return the error: weight · (AB + (UV + AU + BV) / D).

    A = Σ exp(−score) and U = Σ exp(threshold) run over the true labels, B = Σ exp(score) and V = Σ exp(−threshold)
    over the false ones. Their products are the paper's four sums over pairs of labels.
    """
    half = len(work.outputs) // (2 * LANES)
    A = B = U = V = splat(0)
    for v in range(half):
        sign = _share(work.signs, v, not together)
        score = tanh(load(work.outputs, v) * scale + load(net.second_bias, v))
        threshold = tanh(load(work.outputs, half + v) * scale + load(net.second_bias, half + v))
        score, threshold = sign * score, (0.0 - sign) * threshold  # now 1 is right and −1 is wrong, for both
        of_score, of_threshold = exp(0.0 - score), exp(0.0 - threshold)
        true, false = larger(sign, 0.0), larger(0.0 - sign, 0.0)
        A, B, U, V = A + true * of_score, B + false * of_score, U + true * of_threshold, V + false * of_threshold
        if pace.unstick:
            score, threshold = larger(score, 0.0), larger(threshold, 0.0)
        store(work.outputs, v, of_score * (1.0 - score * score))
        store(work.outputs, half + v, of_threshold * (1.0 - threshold * threshold))
    A, B, U, V = _pool(A, together), _pool(B, together), _pool(U, together), _pool(V, together)
    inverse_d = load(net.inverse_d, 0)
    by_A, by_B, by_U, by_V = B + U * inverse_d, A + V * inverse_d, (V + A) * inverse_d, (U + B) * inverse_d
    for v in range(half):
        sign = _share(work.signs, v, not together)
        true, false = larger(sign, 0.0) * (pace.rate * weight), larger(0.0 - sign, 0.0) * (pace.rate * weight)
        for place, descent in ((v, true * by_A - false * by_B), (half + v, false * by_V - true * by_U)):
            step = load(work.outputs, place) * descent
            store(work.outputs, place, step)
            store(net.second_bias, place, load(net.second_bias, place) + step)
    return (A * B + (U * V + A * U + B * V) * inverse_d) * weight


@kernel_inline
def _gather(array: np.ndarray, unit: int, parts: Lanes, together: bool) -> None:
    """Store a unit's sum, for each net."""
    if together:
        store(array, unit, parts)
    else:
        array[unit] = total(parts)


@kernel_inline
def _share(array: np.ndarray, index: int, per_lane: bool) -> Lanes:
    """An entry that is stored for each lane, or once for all."""
    return load(array, index) if per_lane else pick(array, index)


@kernel_inline
def _pool(parts: Lanes, together: bool) -> Lanes:
    """In each lane, the sum for that lane's net."""
    return parts if together else splat(total(parts))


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
                s0, s1 = s0 + x * pick(block, j), s1 + x * pick(block, j + down)
                s2, s3 = s2 + x * pick(block, j + 2 * down), s3 + x * pick(block, j + 3 * down)
                s4, s5 = s4 + x * pick(block, j + 4 * down), s5 + x * pick(block, j + 5 * down)
                s6, s7 = s6 + x * pick(block, j + 6 * down), s7 + x * pick(block, j + 7 * down)
            for sums in (s0, s1, s2, s3, s4, s5, s6, s7):
                store(target, at, load(target, at) + sums)
                at += width
