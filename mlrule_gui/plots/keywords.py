"""The hits and false alarms of a condition's keywords."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from mlrule_gui.engine.analysis.keywords import KeywordEffect
from mlrule_gui.engine.conditions import TextTest
from mlrule_gui.plots.style import PLAIN, count_axis, legend, say, short, style_axes

MOST_BARS = 14
FEWEST_SLOTS = 6  # so that a few bars are not drawn fat


def plot_keywords(ax: Axes, test: TextTest, effects: Sequence[KeywordEffect], dark: bool = False) -> None:
    """A bar for each of the commonest keywords. In a "none of" set, it is the rows that the keyword keeps out."""
    shown = sorted(effects, key=lambda effect: -effect.hits - effect.false_alarms)[:MOST_BARS]
    hits, false_alarms = [effect.hits for effect in shown], [effect.false_alarms for effect in shown]
    if not any(hits + false_alarms):
        say(ax, "No keyword is in a row that the rule could decide.", dark)
        return
    colours, places = style_axes(ax, dark, grid="x"), range(len(shown))
    right, wrong = ("Hits lost", "False alarms saved") if test.negated else ("Hits", "False alarms")
    ax.barh(places, hits, 0.7, color=colours.right, label=right)
    ax.barh(
        places,
        false_alarms,
        0.7,
        hits,
        color=colours.wrong,
        label=wrong,
        hatch="////",
        edgecolor=colours.background,
        lw=0,
    )
    ax.set_yticks(places, [short(test.quoted(effect.keyword), 18) for effect in shown], **PLAIN)
    ax.set_ylim(max(len(shown), FEWEST_SLOTS) - 0.5, -0.5)
    ax.set_xlim(0, 1.03 * (hits[0] + false_alarms[0]))
    count_axis(ax.xaxis, 4)
    ax.set_xlabel("Rows" + f", for the {len(shown)} commonest of {len(effects):,}" * (len(effects) > len(shown)))
    legend(ax, dark)
