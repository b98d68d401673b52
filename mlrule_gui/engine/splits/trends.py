"""Tests whether labels depend on a column that puts the rows in order, such as a date or a running number."""

import numpy as np

SAMPLE_ROWS = 200  # evenly spaced ones, on which the order of a file is judged
MOST_LABELS = 30  # the most balanced ones are tested
RESOLUTIONS = (2, 8, 32, 128, 512, 2048)  # the numbers of periods into which the rows are cut


def orders_the_rows(matrix: np.ndarray, fewest_values: int) -> np.ndarray:
    """Per column: does it take many values, which rise or fall steadily from the first row to the last?"""
    sample = matrix[:: max(1, len(matrix) // SAMPLE_ROWS)]
    half = len(sample) // 2
    with np.errstate(over="ignore", invalid="ignore"):  # from one infinity to the next is no step
        steps, leaps = np.diff(sample, axis=0), sample[half : 2 * half] - sample[:half]
    ordered = np.zeros(matrix.shape[1], bool)
    for sign in (1, -1):
        forward, backward = (sign * steps > 0).sum(axis=0), (sign * steps < 0).sum(axis=0)
        never_returns = (sign * leaps > 0).sum(axis=0) >= 0.9 * half  # unlike the hour of the day
        ordered |= (forward >= fewest_values) & (backward <= forward // 10) & never_returns
    return ordered


def dependence_p_value(
    values: np.ndarray, truth: np.ndarray, spells_only: bool = False, counts: np.ndarray | None = None
) -> float:
    """The p-value of "the labels' rates are the same at all values", corrected for the number of tests.

    With `spells_only`, a rate that rises and then falls, or the reverse, is allowed for: that is how a label depends
    on a measurement such as an age. What remains are labels that come and go in spells. A row stands for as many
    observations as its entry in `counts`.
    """
    from scipy.special import chdtrc

    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known], kind="stable")]
    _, starts, value_of_row = np.unique(values[order], return_index=True, return_inverse=True)
    counts = np.ones(len(order)) if counts is None else counts[order]
    sizes = np.bincount(value_of_row, counts)
    positives = truth.sum(axis=0, dtype=np.int64)
    p_values = []
    for label in np.argsort(np.abs(2 * positives - len(truth)), kind="stable")[:MOST_LABELS] if len(sizes) > 1 else ():
        rates = np.add.reduceat(truth[order, label] * counts, starts) / sizes  # per distinct value
        mean = np.average(rates, weights=sizes)
        expected = _one_peak_fit(rates, sizes) if spells_only else np.full(len(rates), mean)
        for periods in (count for count in RESOLUTIONS if min(mean, 1 - mean) * sizes.sum() >= 2 * count):
            period = starts * periods // len(order)
            surplus = np.bincount(period, sizes * (rates - expected))
            variance = np.bincount(period, sizes * expected * (1 - expected))
            counted = variance >= 1  # Pearson's test needs this much
            statistic = (surplus[counted] ** 2 / variance[counted]).sum()
            p_values.append(chdtrc(max(1, np.count_nonzero(counted)), statistic))
    return float(min(p_values) * len(p_values)) if p_values else 1.0


def _one_peak_fit(rates: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A least-squares fit that rises to a peak and falls from it, or falls to a trough and rises."""
    from scipy.optimize import isotonic_regression

    surplus = np.cumsum(weights * (rates - np.average(rates, weights=weights)))
    fits = []
    for sign in (1, -1):
        end = (sign * surplus - np.minimum.accumulate(np.minimum(sign * surplus, 0))).argmax()
        start = np.append(0, sign * surplus[: end + 1]).argmin()  # start..end lies furthest above or below the mean
        turn = (start + end + 1) // 2
        sides = ((slice(turn), sign > 0), (slice(turn, None), sign < 0))
        parts = [isotonic_regression(rates[s], weights=weights[s], increasing=up).x for s, up in sides if len(rates[s])]
        fits.append(np.concatenate(parts))
    return min(fits, key=lambda fit: weights @ (rates - fit) ** 2)
