"""The graph of labels: which labels depend on which, and which labels are predicted together."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from mlrule_gui.engine.analysis.structure import dependencies, shared_heads
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.plots.style import PLAIN, label_colour, legend, say, short, style_axes


class LinkStyle(NamedTuple):
    title: str
    dashes: Any
    bend: float


STYLES = {
    "positive": LinkStyle("Positive", "-", 0.12),
    "negative": LinkStyle("Negative", (0, (4, 2)), 0.24),
    "head": LinkStyle("Same head", (0, (1, 2)), 0),
}


class Link(NamedTuple):
    source: str
    target: str
    kind: str  # a key of `STYLES`


def plot_dependencies(ax: Axes, model: DecisionList, dark: bool = False, most: int = 24) -> None:
    """Labels on two arcs. An arrow leads from a tested label to one that the rule sets; more rules make it thicker."""
    links = _links(model)
    if not links:
        say(ax, "No rule tests a label,\nand no head holds two.", dark)
        return
    colours = style_axes(ax, dark)
    sides = _sides(links, most)
    indices = {
        label: (sign * np.sqrt(1 - 0.75 * y**2), y)
        for sign, side in zip((-1, 1), sides, strict=True)
        for label, y in zip(side, 1 - (2 * np.arange(len(side)) + 1) / len(side), strict=True)
    }
    inks = {"positive": colours.accent, "negative": colours.wrong, "head": colours.muted}
    shown = {link: rules for link, rules in links.items() if link.source in indices and link.target in indices}
    most_rules = {kind: max((n for link, n in shown.items() if link.kind == kind), default=0) for kind in STYLES}
    for (source, target, kind), rules in shown.items():
        weight = rules / max(most_rules[kind], 3)
        arrow = FancyArrowPatch(
            indices[source],
            indices[target],
            arrowstyle="-" if kind == "head" else "-|>",
            connectionstyle=f"arc3,rad={STYLES[kind].bend}",
            shrinkA=7,
            shrinkB=8,
            mutation_scale=12,
            color=inks[kind],
            linestyle=STYLES[kind].dashes,
            linewidth=0.7 + weight if kind == "head" else 1 + 1.5 * weight,
            zorder=1 if kind == "head" else 2,
        )
        ax.add_patch(arrow)
    for label, (x, y) in indices.items():
        ax.plot(x, y, "o", color=label_colour(model.labels.index(label), dark), markersize=10, zorder=3)
        name = ax.annotate(short(label, 20), (x, y), (9 if x > 0 else -9, 0), textcoords="offset points", **PLAIN)
        name.set(ha="left" if x > 0 else "right", va="center", color=colours.text, size=9 if len(indices) <= 14 else 8)
    for kind, (title, dashes, _) in STYLES.items():
        if any(link.kind == kind for link in shown):
            ax.plot([], [], color=inks[kind], linestyle=dashes, label=title)
    ax.set(xlim=(-2.1, 2.1), ylim=(-1.02, 1.02), xticks=[], yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    if len(shown) < len(links):
        ax.set_xlabel(f"The {len(indices)} most linked labels, with {len(shown):,} of {len(links):,} links")
    legend(ax, dark)


def _links(model: DecisionList) -> Counter[Link]:
    """The rules per link. A dependency is positive if the tested and the set label have the same value."""
    links: Counter[Link] = Counter()
    for edge in dependencies(model):
        kind = "positive" if edge.source_value == edge.target_value else "negative"
        links[Link(edge.source, edge.target, kind)] += len(edge.rules)
    for pair in shared_heads(model):
        links[Link(pair.first, pair.second, "head")] += len(pair.rules)
    return links


def _sides(links: Counter[Link], most: int) -> tuple[list[str], list[str]]:
    """The labels of the links with most rules. Linked labels go to opposite sides, so that their link can be seen."""
    degree: Counter[str] = Counter()
    for link, rules in links.items():
        degree.update({link.source: rules, link.target: rules})
    half = (min(len(degree), most) + 1) // 2
    left: list[str] = []
    right: list[str] = []
    for link in sorted(links, key=lambda link: (-links[link], -degree[link.source] - degree[link.target])):
        new = [label for label in (link.source, link.target) if label not in left + right]
        if len(left) + len(right) + len(new) <= most:
            for label in new:
                side = right if link.source in left or link.target in left else left
                (side if len(side) < half else right if side is left else left).append(label)
    return left, right
