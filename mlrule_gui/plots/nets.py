"""A net: its error by epoch, a measure against D, and one example's scores against their thresholds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING
from mlrule_gui.engine.neural.net import Net, Outputs
from mlrule_gui.plots.style import PLAIN, label_colour, legend, say, short, style_axes

D_TICKS = (0.25, 0.5, 1, 2, 4, 10)
MOST_LABELS = 14


def plot_errors(ax: Axes, net: Net, dark: bool = False) -> None:
    """The mean error of a training row in each epoch. It suits the net of any `Progress`."""
    if not net.errors:
        say(ax, "No epoch has finished.", dark)
        return
    colours = style_axes(ax, dark, grid="y")
    ax.plot(range(1, len(net.errors) + 1), net.errors, color=colours.accent, linewidth=1.8, marker="o", markevery=[-1])
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set(xlabel="Epoch", ylabel="Error on the training rows")


def plot_search(ax: Axes, net: Net, dark: bool = False, *, measure: str = "g") -> None:
    """A measure, or for "g" the rank sum, against D on the inner folds; a ring marks the net's own D."""
    if not net.search:
        say(ax, "BP-MLL has no scaling D." if net.scaling is None else f"D = {net.scaling:g} was not searched.", dark)
        return
    if measure in RANKING and len(net.labels) == 1:
        say(ax, f"{MEASURES[measure].title} needs several labels to rank.", dark)
        return
    colours = style_axes(ax, dark, grid="y")
    scalings = net.search.scalings
    values = net.search.rank_sums() if measure == "g" else np.array(net.search.measures[measure])
    title, higher = ("Rank sum", False) if measure == "g" else (MEASURES[measure].title, MEASURES[measure].sign > 0)
    ax.plot(scalings, values, color=colours.accent, linewidth=1.8, marker="o", markersize=3.5)
    if net.scaling in scalings:
        ring: dict[str, Any] = {"markersize": 11, "markerfacecolor": "none", "color": colours.text}
        ax.plot(net.scaling, values[scalings.index(net.scaling)], "o", label=f"Chosen: D = {net.scaling:g}", **ring)
        legend(ax, dark)
    ax.set_xscale("log")
    ax.set_xticks(D_TICKS, [f"{tick:g}" for tick in D_TICKS])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.margins(y=0.1)
    ax.set(xlabel="D, tried on inner folds", ylabel=f"{title} ({'higher' if higher else 'lower'} is better)")


def plot_outputs(
    ax: Axes, net: Net, outputs: Outputs, dark: bool = False, *, row: int = 0, truth: Sequence[int] | None = None
) -> None:
    """One row of `net.outputs(table)`. Of many labels, the predicted and true ones and then the highest are shown."""
    colours = style_axes(ax, dark, grid="x")
    scores, thresholds = outputs.scores[row], outputs.thresholds[row]
    predicted = Outputs(scores[None], thresholds[None]).prediction(net.exclusive)[0] != 0
    true = np.zeros(len(scores), dtype=bool) if truth is None else np.asarray(truth) != 0
    shown = np.lexsort((-scores, ~(predicted | true)))[:MOST_LABELS]
    shown = shown[np.argsort(-scores[shown], kind="stable")]
    places = np.arange(len(shown))
    hues = np.array([label_colour(q, dark) for q in shown])
    on = predicted[shown]

    ax.hlines(places, -1 if net.exclusive else thresholds[shown], scores[shown], colors=list(hues), linewidth=1.5)
    ax.scatter(scores[shown], places, 55, list(np.where(on, hues, colours.background)), edgecolors=list(hues), zorder=3)
    for name, face in (("Predicted", colours.text), ("Not predicted", colours.background)):
        ax.scatter([], [], 45, face, edgecolors=colours.text, label=name)
    if not net.exclusive:
        ax.scatter(thresholds[shown], places, 130, colours.text, marker="|", label="Threshold", zorder=2)
    names = [short(net.labels[q]) + " (true)" * bool(true[q]) for q in shown]
    ax.set_yticks(places, names, color=colours.text, **PLAIN)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.set_xlim(min(-1, thresholds.min()) - 0.06, max(1, thresholds.max()) + 0.06)
    ax.set_xticks([-1, -0.5, 0, 0.5, 1])
    part = f" ({len(shown)} of {len(scores):,} labels)" if len(shown) < len(scores) else ""
    ax.set_xlabel(("Score: the highest wins" if net.exclusive else "Score") + part)
    legend(ax, dark)
