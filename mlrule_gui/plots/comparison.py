"""Learners side by side, from the summaries of one data set."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, NullLocator

from mlrule_gui.engine.evaluation.catalogue import Measure
from mlrule_gui.engine.evaluation.results import LearnerSummary
from mlrule_gui.plots.style import PLAIN, label_colour, say, short, style_axes

NOTHING_YET = "No fold has finished."
SHAPES = "osD^vPX*<>"


def plot_means(ax: Axes, standings: Sequence[LearnerSummary], dark: bool = False, *, measure: Measure) -> None:
    """Each learner's mean and standard deviation, best first."""
    rows = sorted(
        (row for row in standings if row.has(measure.key)), key=lambda row: -measure.sign * row.means[measure.key]
    )
    if not rows:
        say(ax, _why_empty(standings, measure), dark)
        return
    colours = style_axes(ax, dark, grid="x")
    means, stds = [row.means[measure.key] for row in rows], [row.stds[measure.key] for row in rows]
    ax.errorbar(means, range(len(rows)), xerr=stds, fmt="o", color=colours.accent, linewidth=1.5)
    ax.set_yticks(range(len(rows)), [short(row.learner, 30) for row in rows], color=colours.text, **PLAIN)
    _measure_axis(ax.xaxis, measure)
    direction = "higher" if measure.higher_is_better else "lower"
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"{measure.title} ± standard deviation ({direction} is better)")


def plot_quality_and_size(
    ax: Axes, standings: Sequence[LearnerSummary], dark: bool = False, *, measure: Measure
) -> None:
    """Quality against model size. Better is always up, and a line joins the learners that no smaller one beats."""
    rows = [row for row in standings if row.has(measure.key)]
    if not rows:
        say(ax, _why_empty(standings, measure), dark)
        return
    colours, sign = style_axes(ax, dark, grid="both"), measure.sign
    front: list[LearnerSummary] = []
    for row in sorted(rows, key=lambda row: (row.size, -sign * row.means[measure.key])):
        if not front or sign * row.means[measure.key] > sign * front[-1].means[measure.key]:
            front.append(row)
    steps = [row.size for row in front], [row.means[measure.key] for row in front]
    line = ax.plot(*steps, drawstyle="steps-post", color=colours.neutral, linewidth=1, linestyle="--")

    points = []
    for index, row in enumerate(standings):  # a learner keeps its look while the others finish
        if row.has(measure.key):
            look: dict[str, Any] = {
                "fmt": SHAPES[index % len(SHAPES)],
                "color": label_colour(index, dark),
                "markersize": 7,
            }
            points.append(
                ax.errorbar(row.size, row.means[measure.key], row.stds[measure.key], linewidth=1.2, **look)[0]
            )
    names = [*(short(row.learner) for row in rows), "Best for its size"]
    box = ax.legend(points + line, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    for text in box.get_texts():
        text.set(color=colours.text, **PLAIN)

    sizes = [row.size for row in rows]
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)
    ax.set_xlim(min(sizes) / 10 if min(sizes) >= 10 else -0.5, 3 * max(*sizes, 4))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.xaxis.set_minor_locator(NullLocator())
    _measure_axis(ax.yaxis, measure)
    ax.yaxis.set_inverted(sign < 0)
    ax.set(xlabel="Size: conditions, weights or stored values", ylabel=f"{measure.title} (better is up)")


def _why_empty(standings: Sequence[LearnerSummary], measure: Measure) -> str:
    if any(row.folds for row in standings):
        return f"{measure.title} is the same\nfor every model on these rows."
    return NOTHING_YET


def _measure_axis(axis: Axis, measure: Measure) -> None:
    if measure.is_share:
        axis.set_major_formatter(lambda value, _: f"{100 * value:.6g}%")
