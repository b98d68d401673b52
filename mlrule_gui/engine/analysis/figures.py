"""Each rule's precision with an interval, its recall, its lift and the cumulative share of rows.

They are about the rule's *target*: in risk tiers the flagged label, and else the labels that the rule predicts or, if
it predicts none, those that it rules out. A target of several labels is micro-averaged.
"""

import math
from typing import NamedTuple

import numpy as np

from mlrule_gui.engine.analysis.coverage import until_stopped
from mlrule_gui.engine.analysis.tiers import with_last_tier
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule, head_text
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import are_whole, weighted_sum, weights_or_ones

FEW_ROWS = 20
"""With fewer independent rows, the interval of a precision near one half is over 40 points wide."""
_Z = 1.959964  # for 95%


class Figures(NamedTuple):
    """None stands for a figure that is undefined or unknown."""

    target: str = ""
    precision: float | None = None
    precision_low: float | None = None  # of the 95% interval
    precision_high: float | None = None
    recall: float | None = None
    lift: float | None = None  # the precision over that of as many rows drawn at random
    cumulative_share: float | None = None  # of the rows, those that this or an earlier rule decides
    few_rows: bool = False

    def texts(self) -> dict[str, str]:
        """By title, as every table writes them."""
        interval = "–" if self.precision is None else f"{100 * (self.precision_low or 0):.0f}–{self.precision_high:.0%}"
        return {
            "Precision": share_text(self.precision),
            "95% interval": interval,
            "Recall": share_text(self.recall),
            "Lift": lift_text(self.lift),
            "Cumulative": share_text(self.cumulative_share),
        }


def share_text(share: float | None) -> str:
    """Only all and none read as 100% and 0%."""
    if share is None:
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def lift_text(lift: float | None) -> str:
    return "–" if lift is None else f"{lift:,.{int(lift < 9.95)}f}×"


def wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """The 95% score interval of a share among this many independent rows."""
    middle, scale = share + _Z**2 / (2 * rows), 1 + _Z**2 / rows
    half = _Z * math.sqrt(max(share * (1 - share), 0) / rows + (_Z / (2 * rows)) ** 2)
    return max((middle - half) / scale, 0.0), min((middle + half) / scale, 1.0)


def effective_rows(shares: np.ndarray, weights: np.ndarray, groups: np.ndarray | None) -> float:
    """How many independent rows the weighted mean of the rows' `shares` rests on.

    Whole weights count rows, and others give Kish's effective sample size. With groups, the number comes from the
    variance between them. Where all rows agree that tells nothing, so each group counts once.
    """
    total = float(weights.sum())
    rows = total if are_whole(weights) else total**2 / float(weights @ weights)
    if groups is None:
        return rows
    mean, sizes = shares @ weights / total, np.bincount(groups, weights)
    residuals, least = np.bincount(groups, weights * (shares - mean)), total**2 / (sizes @ sizes)
    if least < 2 or np.ptp(shares) == 0:
        return float(least)
    variance = residuals @ residuals / total**2 * least / (least - 1)
    return float(np.clip(mean * (1 - mean) / max(variance, 1e-300), least, rows))


def rule_figures(model: DecisionList, examples: Examples | None, control: Control | None = None) -> list[Figures]:
    """Per rule, and last for the rows that no rule decides if those are a tier.

    Without examples they come from the list's training counts. Those give all figures of risk tiers, and else only
    the precision. They know no groups.
    """
    return _from_counts(model) if examples is None else _from_rows(model, examples, control)


def _target(rule: Rule, flagged: str | None) -> list[LabelValue]:
    return [LabelValue(flagged, 1)] if flagged else [one for one in rule.head if one.value] or list(rule.head)


def _figures(
    target: list[LabelValue], tp: float, cells: float, rows: float, positives: float, expected: float
) -> Figures:
    """Of the `cells` that the rule decides, `tp` have the target's value, and by chance `expected` would."""
    recall, lift = (float(tp / whole) if whole else None for whole in (positives, expected))
    if not cells:
        return Figures(head_text(target), recall=recall)
    precision = float(tp / cells)
    return Figures(
        head_text(target), precision, *wilson_interval(precision, rows), recall, lift, few_rows=rows < FEW_ROWS
    )


def _from_rows(model: DecisionList, examples: Examples, control: Control | None) -> list[Figures]:
    walk, flagged, groups = model.start(examples.table), flagged_label(model), examples.column_groups
    label_counts = weighted_sum(examples.truth, examples.weights)
    weights = weights_or_ones(examples.weights, len(examples))
    total, found, is_decided = float(weights.sum()) or 1.0, [], np.zeros(len(examples), dtype=bool)
    for rule in until_stopped(with_last_tier(model).rules, control):
        firing, target = walk.apply(rule), _target(rule, flagged)
        written, decided = dict(zip(rule.head, firing.written, strict=True)), firing.decided(rule)
        newly_decided = decided[~is_decided[decided]]
        is_decided[decided] = True
        cells, right = np.zeros((2, len(firing.rows)))  # per row that it fires on
        positives = expected = 0.0
        for literal in target:
            q, rows = walk.label_index[literal.label], newly_decided if flagged else written[literal]
            places = np.searchsorted(firing.rows, rows)
            cells[places] += 1
            right[places] += examples.truth_by_label[q][rows] == literal.value
            own = float(label_counts[q] if literal.value else total - label_counts[q])
            positives, expected = positives + own, expected + weights[rows].sum() * own / total
        rows, right, cells = firing.rows[cells > 0], right[cells > 0], cells[cells > 0]
        size = len(rows) and effective_rows(right / cells, weights[rows], None if groups is None else groups[rows])
        figures = _figures(target, right @ weights[rows], cells @ weights[rows], size, positives, expected)
        found.append(figures._replace(cumulative_share=min(float(weights @ is_decided) / total, 1.0)))
    return found


def _from_counts(model: DecisionList) -> list[Figures]:
    flagged, rules = flagged_label(model), with_last_tier(model).rules
    targets, tallies = [_target(rule, flagged) for rule in rules], []
    for rule, target in zip(rules, targets, strict=True):
        counts = dict(zip(rule.head, rule.counts, strict=False))
        # A tier that rules the flagged label out has its positives among the cells that it sets wrong.
        own = [pair if one in target else pair[::-1] for one, pair in counts.items() if flagged or one in target]
        sizes = list(map(sum, own))
        tallies.append((sum(right for right, _ in own), sum(sizes), max(sizes, default=0)))
    tp, cells, _ = np.reshape(tallies, (-1, 3)).T
    has_every_row = flagged and cells.any() and cells.tolist() == [rule.rows for rule in rules]
    if not has_every_row:
        return [
            _figures(target, *tally, positives=0, expected=0) for target, tally in zip(targets, tallies, strict=True)
        ]
    expected, shares = cells * tp.sum() / cells.sum(), cells.cumsum() / cells.sum()
    return [
        _figures(target, *tally, tp.sum(), by_chance)._replace(cumulative_share=float(share))
        for target, tally, by_chance, share in zip(targets, tallies, expected, shares, strict=True)
    ]
