import io
import subprocess
import sys

import numpy as np
import pytest

from mlrule_gui.engine.analysis.coverage import Flow, coverage, flow
from mlrule_gui.engine.analysis.length import quality_by_length
from mlrule_gui.engine.analysis.summary import distribution, summarise
from mlrule_gui.engine.conditions import Category, Missing, Threshold
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.plots import style
from mlrule_gui.plots.dependencies import plot_dependencies
from mlrule_gui.plots.labels import plot_cooccurrence, plot_frequencies, plot_set_sizes
from mlrule_gui.plots.lists import plot_flow, plot_length
from mlrule_gui.plots.thresholds import plot_threshold
from tests.lists import awkward_examples, random_list

BAD_MATH = "$x^$"  # mathtext would raise on it


def axes():
    return style.new_figure().subplots()


def test_the_style_loads_no_heavy_library():
    code = "import sys, mlrule_gui.plots.style; sys.exit('numpy' in sys.modules or 'matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("dark", [False, True])
def test_label_colours_stand_out_from_the_background(dark):
    def light(colour):
        parts = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
        return ((parts + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    ratios = [light(style.label_colour(index, dark)) / light(style.theme(dark).background) for index in range(13)]
    assert all(max(ratio, 1 / ratio) >= 3 for ratio in ratios)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("labels", "rules", "rows"), [(1, 0, 0), (3, 5, 30), (159, 150, 30)])
def test_every_plot_draws(labels, rules, rows):
    plain = awkward_examples(0, labels=labels)
    examples = Examples(plain.table, tuple(BAD_MATH + label for label in plain.labels), plain.truth)
    model, examples = random_list(0, examples, rules), examples.take(np.arange(rows))
    figure, summary, dark = style.new_figure(15, 8), summarise(examples), labels > 3
    ax = figure.subplots(2, 3).ravel()
    plot_frequencies(ax[0], summary, dark)
    plot_cooccurrence(ax[1], summary, dark)
    plot_set_sizes(ax[2], summary, dark)
    plot_flow(ax[3], flow(coverage(model, examples), rows), dark, selected=0)
    plot_length(ax[4], curve := quality_by_length(model, examples), dark, training=curve, cut=1)
    plot_dependencies(ax[5], model, dark)
    figure.savefig(io.BytesIO(), dpi=30)
    assert [bar.get_width() for bar in ax[0].patches] == sorted(examples.truth.sum(axis=0), reverse=True)[
        : min(15, rows)
    ]


@pytest.mark.parametrize(
    ("column", "body", "shaded"),
    [
        (Column(BAD_MATH), [Threshold(BAD_MATH, ">", 0.5), Threshold(BAD_MATH, "<=", 1.5)], [(0.5, 1.5)]),
        (Column("c", "nominal", (BAD_MATH, "b", "c")), [Category("c", ("b",), True)], [(-0.5, 0.5), (1.5, 2.5)]),
        (Column("x"), [Threshold("x", ">", 0), Missing("x")], []),
        (Column("t", "date"), [Threshold("t", ">", 0, "date"), Threshold("t", "<=", 1, "date")], [(0.5, 1.5)]),
    ],
)
def test_a_threshold_shades_what_the_body_accepts(column, body, shaded):
    examples = Examples(Table((column,), np.array([[0.0], [1], [2], [np.nan]])), ("y",), np.ones((4, 1), np.uint8))
    plot_threshold(ax := axes(), distribution(examples, column.name), body, head=BAD_MATH)
    ax.figure.savefig(io.BytesIO(), dpi=30)
    assert [(span.get_x(), span.get_x() + span.get_width()) for span in ax.patches if span.zorder == 0] == shaded
    assert "1 missing" in ax.get_xlabel()


def test_a_flow_without_a_stop_shows_only_the_rows_that_get_a_label():
    ax, arrives, set_by = style.new_figure().subplots(), np.array([100, 100]), np.array([7, 3])
    plot_flow(ax, Flow(100, arrives, np.zeros(2), set_by, arrives - set_by, 100))
    assert [bar.get_height() for bar in ax.patches] == [7, 3] and ax.get_ylim()[1] < 10
