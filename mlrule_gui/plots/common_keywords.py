"""The commonest words or items of a column."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mlrule_gui.engine.analysis.common_keywords import SHORTEST_WORD, common_keywords
from mlrule_gui.engine.table import Examples
from mlrule_gui.plots.style import PLAIN, say, short, style_axes

BARS = 10


def plot_common_keywords(ax: Axes, examples: Examples, name: str, dark: bool = False) -> None:
    shares, is_list = common_keywords(examples, name, BARS), examples.table.column(name).kind == "list"
    noun = "item" if is_list else f"word of {SHORTEST_WORD}+ letters"
    if not shares:
        say(ax, f"No {noun} is in two rows.", dark)
        return
    ax.barh(range(len(shares)), list(shares.values()), 0.7, color=style_axes(ax, dark, grid="x").accent)
    ax.set_yticks(range(len(shares)), [short(keyword, 16) for keyword in shares], **PLAIN)
    ax.set(ylim=(max(len(shares), BARS // 2) - 0.5, -0.5), xlabel=f"Rows, per {noun}")
    ax.xaxis.set(
        major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]), major_formatter=lambda share, _: f"{100 * share:g}%"
    )
