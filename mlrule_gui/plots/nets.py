"""A net: its error by epoch, and a measure against D."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from mlrule_gui.engine.evaluation.catalogue import MEASURES, RANKING
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.plots.style import legend, say, style_axes

D_TICKS = (0.25, 0.5, 1, 2, 4, 10)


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
