"""A list as a whole: the flow of rows down it, and quality against length. The x axis counts rules from 1."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mlrule_gui.engine.analysis.coverage import Flow
from mlrule_gui.engine.analysis.length import CURVES, LengthCurve
from mlrule_gui.plots.style import count_axis, label_colour, legend, say, style_axes

NO_RULES = "The list has no rules."
MAX_BARS = 40
_KEYS = (*CURVES, "positive_f1")
_COLOURS, _MARKERS = dict(zip(_KEYS, (0, 3, 1, 2, 0), strict=True)), dict(zip(_KEYS, "oD^so", strict=True))


def _rule_ticks(rules: int) -> MaxNLocator:
    """Longer numbers need more room."""
    return MaxNLocator(12 if rules < 100 else 7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)


def plot_flow(ax: Axes, flow: Flow, dark: bool = False, selected: int | None = None) -> None:
    """Per rule, the rows that arrive and what it does to them. `selected` is the index of a rule to point out.

    Where no row is stopped, all arrive at every rule, so only those that get a label are drawn.
    """
    rules = len(flow.arrives)
    if not rules or not flow.rows:
        say(ax, "There are no rows." if rules else NO_RULES, dark)
        return
    colours = style_axes(ax, dark, grid="y")
    stops = bool(flow.ends.any())
    layers = (
        ("No effect", flow.passes * stops, colours.neutral, None),
        ("Label set", flow.goes_on, colours.accent, None),
        ("Stopped", flow.ends, colours.text, "////"),
    )
    bottom = np.zeros(rules)
    for name, heights, colour, hatch in layers:
        look: dict[str, Any] = {"label": name, "facecolor": colour, "edgecolor": colours.background, "linewidth": 0}
        if heights.any() and rules <= MAX_BARS:
            ax.bar(np.arange(1, rules + 1), heights, 0.8, bottom, hatch=hatch, **look)
        elif heights.any():
            ax.stairs(bottom + heights, np.arange(rules + 1) + 0.5, baseline=bottom.copy(), fill=True, **look)
        bottom += heights
    if selected is not None:
        ax.bar(selected + 1, bottom[selected], 0.8, fill=False, edgecolor=colours.text, linewidth=1.5)
    count_axis(ax.yaxis)
    ax.xaxis.set_major_locator(_rule_ticks(rules))
    ax.set(xlim=(0.4, rules + 0.6), ylim=(0, max(bottom.max(), 1) * 1.02))
    if stops:
        never = f" ({flow.reach_the_end:,} of {flow.rows:,} rows are never stopped)" * bool(flow.reach_the_end)
        ax.set(xlabel=f"Rule{never}", ylabel="Rows that arrive")
        legend(ax, dark)
    else:
        ax.set(xlabel="Rule", ylabel="Rows in which it sets a label")


def plot_length(
    ax: Axes,
    curve: LengthCurve,
    dark: bool = False,
    *,
    training: LengthCurve | None = None,
    cut: int | None = None,
    titles: Mapping[str, str] | None = None,
) -> None:
    """The scores of the first k rules against k; `training` is drawn faintly behind, and `cut` as a line.

    `titles` names the measures to draw.
    """
    rules = len(curve.conditions) - 1
    if not rules:
        say(ax, NO_RULES, dark)
        return
    colours = style_axes(ax, dark, grid="y")
    titles = titles or {key: CURVES[key] for key in ("micro_f1", "subset_accuracy", "hamming_accuracy")}
    for key, title in titles.items():
        colour = label_colour(_COLOURS[key], dark)
        markers: dict[str, Any] = {"marker": _MARKERS[key], "markersize": 4, "markevery": max(1, rules // 15)}
        ax.plot(curve.scores[key], color=colour, linewidth=1.8, label=title, clip_on=False, **markers)
        if training is not None:
            ax.plot(training.scores[key], color=colour, linewidth=1, linestyle=":", alpha=0.8)
    if cut is not None:
        ax.axvline(cut, color=colours.text, linewidth=1.2, linestyle="--")
    ax.xaxis.set_major_locator(_rule_ticks(rules))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlim=(0, rules), ylim=(0, 1.03))
    ax.set_xlabel("Rules kept" + (" (dotted: on the training rows)" if training is not None else ""))
    legend(ax, dark)
