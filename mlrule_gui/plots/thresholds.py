"""A rule's tests of one term, laid over that term's values."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mlrule_gui.engine import phrases
from mlrule_gui.engine.analysis.summary import Distribution, round_span
from mlrule_gui.engine.conditions import Condition, Equals, Threshold, ValueTest, body_text
from mlrule_gui.engine.table import Column
from mlrule_gui.plots.style import PLAIN, SLANTED, count_axis, legend, say, short, style_axes


def plot_threshold(
    ax: Axes,
    values: Distribution,
    body: Iterable[Condition],
    dark: bool = False,
    *,
    head: str = "The head is true",
    caption: str | None = None,
) -> None:
    """The histogram, with the part that the body accepts shaded. `caption` replaces the exact tests below it."""
    column = values.column
    if not (values.agreeing + values.others).any():
        say(ax, f"{short(column.name)} has no {'finite ' * bool(values.infinite)}values in these rows.", dark)
        return
    colours = style_axes(ax, dark, grid="y")
    tests = [test for test in body if isinstance(test, ValueTest) and test.term == values.term]
    if column.kind == "nominal":
        indices, width = np.arange(len(values.categories), dtype=float), 0.7
        spans = _category_axis(ax, values, tests)
    else:
        indices, width = values.edges[:-1] + np.diff(values.edges) / 2, 0.92 * (values.edges[1] - values.edges[0])
        bounds = (test.bound if isinstance(test, Equals) else test for test in tests)
        lines = np.array([values.line_of(test) for test in bounds if isinstance(test, Threshold)])
        spans = _accepted_spans(values, tests, *_number_axis(ax, values, lines))
        for line in lines:
            ax.axvline(line, color=colours.text, linewidth=1.2, linestyle="--")
    ax.bar(
        indices, values.agreeing, width, color=colours.accent, label=f" {short(head, 32)}"
    )  # a first _ would hide it
    ax.bar(indices, values.others, width, values.agreeing, color=colours.neutral, label="Other rows")
    for start, end in spans:
        ax.axvspan(start, end, color=colours.accent, alpha=0.13, linewidth=0, zorder=0)
    count_axis(ax.yaxis, 4)
    caption = caption or (body_text(tests) if tests else column.name)
    counts = {"missing": values.missing, "infinite": values.infinite}
    left_out = "".join(f" · {rows:,} {what}" for what, rows in counts.items() if rows)
    ax.set(xlabel=f"{'Shaded: ' * bool(spans)}{short(caption, 56)}{left_out}", ylabel="Rows")
    legend(ax, dark)


def _category_axis(ax: Axes, values: Distribution, tests: list[ValueTest]) -> list[tuple[float, float]]:
    names = [short(name, 14) for name in values.categories]
    slant = SLANTED if len(names) * max(map(len, names)) > 44 else {}
    ax.set_xticks(range(len(names)), names, **slant, **PLAIN)
    ax.set_xlim(-0.5, len(names) - 0.5)
    codes = np.array([values.column.values.index(name) for name in values.categories], dtype=float)
    return [(index - 0.5, index + 0.5) for index in np.flatnonzero(_accepted(tests, codes, values.column))]


def _number_axis(ax: Axes, values: Distribution, lines: np.ndarray) -> tuple[float, float]:
    """Returns its limits."""
    ends = [values.edges[0], values.edges[-1], *lines]
    margin = (max(ends) - min(ends)) * 0.02
    left, right = min(ends) - margin, max(ends) + margin
    ax.set_xlim(left, right)
    if values.column.kind == "date":
        ticks = np.linspace(values.edges[0] + 0.5, values.edges[-1] - 0.5, 7)[1::2]
        unit = phrases.DAY if right - left > 6 * phrases.DAY else 1
        ax.set_xticks(ticks, [phrases.date_text(tick // unit * unit) for tick in ticks])
    elif values.column.kind in ("time", "duration"):
        is_time = values.column.kind == "time"
        step = round_span(max((right - left) / (6 if is_time else 4), values.unit))
        ticks = np.arange(np.ceil(left / step), right // step + 1) * step
        ticks = ticks[(ticks >= 0) & (ticks <= phrases.DAY)] if is_time else ticks
        ax.set_xticks(ticks, [phrases.value_text(values.column, tick) if tick or is_time else "0" for tick in ticks])
    else:
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=bool(values.unit)))
    return left, right


def _accepted_spans(
    values: Distribution, tests: list[ValueTest], left: float, right: float
) -> list[tuple[float, float]]:
    """The tests' boundaries divide the axis into parts, and each part is tested at its middle."""
    cuts, unit = np.array([x for test in tests for x in test.boundaries(values.column)]), values.unit
    cuts = np.r_[np.ceil(cuts / unit) - 0.5, np.floor(cuts / unit) + 0.5] * unit if unit else cuts
    ends = np.unique([left, *cuts[(left < cuts) & (cuts < right)], right])
    middles = ends[:-1] / 2 + ends[1:] / 2
    accepted = _accepted(tests, (middles / unit).round() * unit if unit else middles, values.column)
    switches = ends[np.diff(accepted, prepend=False, append=False)]
    return list(zip(switches[::2], switches[1::2], strict=True))


def _accepted(tests: list[ValueTest], values: np.ndarray, column: Column) -> np.ndarray:
    """Nothing is accepted if nothing is tested."""
    return np.all([test.accepts(values, column) for test in tests] or [np.zeros(len(values))], axis=0)
