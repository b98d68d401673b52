"""The graph of labels: which label a rule's answer rests on, and which labels are predicted together."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from mlrule_gui.engine.analysis.structure import dependencies, shared_heads
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.plots.style import PLAIN, label_colour, legend, say, short, style_axes

KINDS = {"for": ("Speaks for", "-"), "against": ("Speaks against", (0, (4, 2))), "head": ("In one head", (0, (1, 2)))}


class Link(NamedTuple):
    source: str
    target: str
    kind: str  # a key of `KINDS`


def plot_dependencies(ax: Axes, model: DecisionList, dark: bool = False, most: int = 24) -> None:
    """Labels on a ring. An arrow leads from a tested label to one that the rule sets; more rules make it thicker."""
    links = _links(model)
    if not links:
        say(ax, "No rule tests a label,\nand no head holds two.", dark)
        return
    colours = style_axes(ax, dark)
    ring = _ring(links, most)
    angles = np.pi - 2 * np.pi * (np.arange(len(ring)) + (len(ring) > 3) / 2) / len(ring)
    heights = np.sin(angles) if len(ring) <= 8 else np.arcsin(np.sin(angles)) / (np.pi / 2)  # names keep their distance
    widths = np.sign(np.cos(angles)) * np.maximum(np.sqrt(1 - heights**2), 0.3)
    places = {label: (x, y) for label, x, y in zip(ring, widths, heights, strict=True)}
    inks = {"for": colours.accent, "against": colours.wrong, "head": colours.muted}
    shown = {link: rules for link, rules in links.items() if link.source in places and link.target in places}
    for (source, target, kind), rules in shown.items():
        look = {"color": inks[kind], "linewidth": min(0.7 + 0.5 * rules, 3), "linestyle": KINDS[kind][1]}
        path = {"connectionstyle": f"arc3,rad={dict(zip(KINDS, (0.12, 0.24, 0), strict=True))[kind]}"}
        style = "-" if kind == "head" else "-|>"
        ends = {"shrinkA": 7, "shrinkB": 8, "mutation_scale": 12}
        ax.add_patch(FancyArrowPatch(places[source], places[target], arrowstyle=style, **look, **path, **ends))
    for label, (x, y) in places.items():
        ax.plot(x, y, "o", color=label_colour(model.labels.index(label), dark), markersize=10, zorder=3)
        side = {"xytext": (9 if x > 0 else -9, 0), "ha": "left" if x > 0 else "right", "va": "center"}
        text = {"color": colours.text, "fontsize": 9 if len(ring) <= 14 else 8, **PLAIN}
        ax.annotate(short(label, 20), (x, y), textcoords="offset points", **side, **text)
    for kind, (name, dashes) in KINDS.items():
        if any(link.kind == kind for link in shown):
            ax.plot([], [], color=inks[kind], linestyle=dashes, label=name)
    ax.set(xlim=(-2.1, 2.1), ylim=(-1.12, 1.12), xticks=[], yticks=[])
    ax.spines[["left", "bottom"]].set_visible(False)
    if len(shown) < len(links):
        ax.set_xlabel(f"The {len(ring)} most linked labels, with {len(shown):,} of {len(links):,} links")
    legend(ax, dark)


def _links(model: DecisionList) -> Counter[Link]:
    """The rules per link. A label speaks for another if the rule gives both the same value."""
    links: Counter[Link] = Counter()
    for edge in dependencies(model):
        kind = "for" if edge.source_value == edge.target_value else "against"
        links[Link(edge.source, edge.target, kind)] += len(edge.rules)
    for pair in shared_heads(model):
        links[Link(pair.first, pair.second, "head")] += len(pair.rules)
    return links


def _ring(links: Counter[Link], most: int) -> list[str]:
    """The ends of the weightiest links, each next to its partner where that came first."""
    degree: Counter[str] = Counter()
    for link, rules in links.items():
        degree.update({link.source: rules, link.target: rules})
    ring: list[str] = []
    for link in sorted(links, key=lambda link: (-links[link], -degree[link.source] - degree[link.target])):
        new = [label for label in link[:2] if label not in ring]
        if len(ring) + len(new) <= most:
            place = next((ring.index(label) + 1 for label in link[:2] if label in ring), len(ring))
            ring[place:place] = new
    return ring
