"""The cumulative gains chart."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mlrule_gui.engine.analysis.gains import GainsCurve
from mlrule_gui.plots.style import legend, say, short, style_axes


def plot_gains(ax: Axes, gains: GainsCurve, dark: bool = False, handle: tuple[float, float] | None = None) -> None:
    """The share of a label's rows that is caught against the share of all rows that is flagged, with a dot per tier."""
    if not gains.positives:
        say(ax, f"None of these rows has {short(gains.label)}.", dark)
        return
    colours = style_axes(ax, dark, grid="both")
    ax.plot(gains.shares, gains.recalls, color=colours.accent, marker="o", markersize=3.5, label="By rate")
    ax.plot([0, 1], [0, 1], color=colours.muted, linewidth=1, linestyle=":", label="At random")
    ax.plot(*gains.present, "D", color=colours.text, markersize=5, label="The list now", clip_on=False, zorder=4)
    if handle:
        ax.axvline(handle[0], color=colours.text, linewidth=1.2, linestyle="--")
        ax.plot(*handle, "o", color=colours.accent, markersize=14, markerfacecolor=colours.background, clip_on=False)
    # A rare label needs a closer look.
    reach = max(*gains.shares[:-1], gains.present[0], gains.positives / gains.rows)
    right = 1 if reach > 0.25 or (handle and handle[0] > 2.5 * reach) else 2.5 * reach
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
    ax.set(xlim=(0, right), ylim=(0, 1.03), xlabel="Rows flagged", ylabel="Caught (recall)")
    legend(ax, dark)
