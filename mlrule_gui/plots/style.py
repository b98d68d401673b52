"""Colours for labels and figures, light and dark. Importing this loads neither matplotlib nor numpy."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# Hues after Okabe and Ito and after Paul Tol, which stay apart under the common kinds of colour blindness.
_LIGHT_LABELS = ("#0072b2", "#d55e00", "#00916a", "#b8599a", "#b88400", "#3d9bd1", "#5a4bb0", "#882255", "#77801f",
                 "#2f8f9d", "#8c5a3c", "#667085")  # fmt: skip
_DARK_LABELS = ("#4ea8e8", "#ff8f4d", "#35c79c", "#e69ac6", "#f0c03c", "#9ad8fa", "#a195f0", "#e0648f", "#bcc75a",
                "#5ecbd9", "#cf9f7e", "#a5aec0")  # fmt: skip


class PlotColours(NamedTuple):
    background: str
    text: str
    muted: str  # secondary text
    grid: str
    accent: str
    right: str
    wrong: str
    neutral: str  # bars that mean neither right nor wrong


LIGHT = PlotColours("#ffffff", "#1d2433", "#5d6678", "#e3e6ec", "#2563c9", "#00866b", "#d1501a", "#b6bdca")
DARK = PlotColours("#1e222b", "#e6e9ef", "#9ba4b5", "#343a47", "#6ea8fe", "#3cc9a3", "#ff8f5e", "#5b6476")

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Keywords for every matplotlib call that draws a user's text, so that `$` and `\\` stay as they are."""

SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
"""Keywords for tick labels that would not fit side by side."""


def theme(dark: bool = False) -> PlotColours:
    return DARK if dark else LIGHT


def label_colour(index: int, dark: bool = False) -> str:
    """The colour of the label at this index, as `#rrggbb`. Colours repeat after twelve, so name the label too."""
    colours = _DARK_LABELS if dark else _LIGHT_LABELS
    return colours[index % len(colours)]


def short(text: str, width: int = 24) -> str:
    """A name on one line, with its middle left out if it is too long."""
    if not text.isprintable():
        text = "".join(sign if sign.isprintable() else " " for sign in text)
    text, tail = " ".join(text.split()), width // 3
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"


def new_figure(width: float = 6.4, height: float = 3.6, dark: bool = False) -> "Figure":
    """A figure of this size in inches, which pyplot does not know of."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained", facecolor=theme(dark).background)


def style_axes(ax: "Axes", dark: bool = False, grid: str = "") -> PlotColours:
    """Give the axes the product's look, with grid lines along "x", "y" or "both". Returns the theme."""
    colours = theme(dark)
    ax.set_facecolor("none")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(colours.grid)
    ax.tick_params(colors=colours.muted, labelsize=9, length=0, pad=4)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=colours.muted, fontsize=9, **PLAIN)
        axis.get_offset_text().set(color=colours.muted, fontsize=8)
    ax.title.set(color=colours.text, fontsize=10, **PLAIN)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=colours.grid, linewidth=0.8)  # type: ignore[arg-type]
    return colours


def count_axis(axis: "Axis", ticks: int = 5) -> None:
    """Tick an axis that counts rows."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def legend(ax: "Axes", dark: bool = False, columns: int = 4) -> None:
    """A legend above the axes, for the artists that have a label."""
    box = ax.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize=9,
        labelcolor=theme(dark).text,
        borderpad=0,
        handlelength=1.4,
        columnspacing=1.2,
    )
    for text in box.get_texts():
        text.set(**PLAIN)


def say(ax: "Axes", message: str, dark: bool = False) -> None:
    """Show a sentence in place of a plot that has nothing to draw."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, message, ha="center", va="center", color=theme(dark).muted, transform=ax.transAxes, **PLAIN)
