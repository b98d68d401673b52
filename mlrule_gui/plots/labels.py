"""The labels of a data set: how often each occurs, alone and with others."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from mlrule_gui.engine.analysis.summary import Summary
from mlrule_gui.plots.style import PLAIN, SLANTED, count_axis, label_colour, say, short, style_axes

NO_ROWS = "No row has known labels."


def commonest(summary: Summary, most: int) -> np.ndarray:
    """The indices of the labels that the plots show, in their order."""
    return np.argsort(-summary.frequencies, kind="stable")[:most]


def plot_frequencies(ax: Axes, summary: Summary, dark: bool = False, most: int = 15) -> None:
    """A bar per label for the `most` commonest, the commonest on top."""
    if not summary.rows or not summary.labels:
        say(ax, NO_ROWS, dark)
        return
    colours = style_axes(ax, dark)
    shown = commonest(summary, most)
    counts = summary.frequencies[shown]
    bars = ax.barh(range(len(shown)), counts, height=0.68, color=[label_colour(q, dark) for q in shown])
    texts = [f"{count:,} · {_percent(share)}" for count, share in zip(counts, summary.shares[shown], strict=True)]
    ax.bar_label(bars, texts, padding=4, color=colours.muted, fontsize=8.5)
    ax.set_yticks(range(len(shown)), [short(summary.labels[q]) for q in shown], color=colours.text, **PLAIN)
    ax.set(xticks=[], xlim=(0, max(counts[0], 1) * 1.3), ylim=(max(len(shown), 5) - 0.4, -0.6))
    ax.spines[["left", "bottom"]].set_visible(False)
    rest = np.delete(summary.frequencies, shown)
    others = f"\nThe other {len(rest):,} labels have {rest.min():,} to {rest.max():,}" if len(rest) else ""
    ax.set_xlabel(f"Rows with the label{others}")


def plot_cooccurrence(ax: Axes, summary: Summary, dark: bool = False, most: int = 15) -> None:
    """Of the rows with the label at the left, the share that also has the label below."""
    if not summary.rows or len(summary.labels) < 2:
        say(ax, "It takes two labels to occur together." if summary.rows else NO_ROWS, dark)
        return
    colours = style_axes(ax, dark)
    shown = commonest(summary, most)
    both = summary.cooccurrence[shown][:, shown].toarray()
    shares = both / np.where(both.diagonal() > 0, both.diagonal(), 1)[:, None]
    np.fill_diagonal(shares, np.nan)
    top = max(np.nanmax(shares), 0.1)
    scale = LinearSegmentedColormap.from_list("share", [colours.grid, colours.accent])
    edges = np.arange(len(shown) + 1) - 0.5
    ax.pcolormesh(edges, edges, shares, cmap=scale, vmin=0, vmax=top, edgecolors=colours.background, linewidth=1)
    for (i, j), share in np.ndenumerate(shares):
        if share >= 0.005:
            ink = colours.background if share > 0.62 * top else colours.text
            size = 9 if len(shown) <= 8 else 7
            ax.text(j, i, f"{100 * share:.0f}", ha="center", va="center", color=ink, fontsize=size, in_layout=False)
    names = [short(summary.labels[q], 18) for q in shown]
    look = {"color": colours.text, "fontsize": 9 if len(shown) <= 8 else 8, **PLAIN}
    ax.set_yticks(range(len(shown)), names, **look)
    ax.set_xticks(range(len(shown)), names, **SLANTED, **look)
    ax.invert_yaxis()
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.set_xlabel("… % also have this label")
    ax.set_ylabel("Of the rows with …" + (f" (top {most})" if len(summary.labels) > most else ""))


def plot_set_sizes(ax: Axes, summary: Summary, dark: bool = False) -> None:
    """How many rows have 0, 1, 2 … labels."""
    if not summary.rows:
        say(ax, NO_ROWS, dark)
        return
    colours = style_axes(ax, dark, grid="y")
    ax.bar(range(len(summary.sizes)), summary.sizes, width=0.72, color=colours.accent)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    count_axis(ax.yaxis)
    ax.set(xlabel="Labels in a row", ylabel="Rows", xlim=(-0.6, len(summary.sizes) - 0.4))


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or not share else f"{share:.1%}"
