import io

import pytest

from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.plots.comparison import NOTHING_YET, plot_means, plot_quality_and_size
from mlrule_gui.plots.style import new_figure
from tests.comparisons import comparison_of

ODD_NAME = r"_$\odd{$"
STANDINGS = comparison_of(**{ODD_NAME: [0.5, 0.6], "worse": [0.4], "best": [0.9, 0.8], "broken": [None]}).standings()


def drawn(plot, standings, measure="micro_f1", **options):
    ax = new_figure().subplots()
    plot(ax, standings, measure=MEASURES[measure], **options)
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


@pytest.mark.parametrize("measure", ["micro_f1", "hamming_loss"])
def test_the_best_is_on_top_and_names_stay_text(measure):
    ax = drawn(plot_means, STANDINGS, measure=measure)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["best", ODD_NAME, "worse"]
    ax = drawn(plot_quality_and_size, STANDINGS, measure=measure, dark=True)
    assert [text.get_text() for text in ax.get_legend().get_texts()][:-1] == [ODD_NAME, "worse", "best"]
    assert list(ax.lines[0].get_xdata()) == [0, 200]
    assert ax.yaxis_inverted() == (measure == "hamming_loss")


@pytest.mark.parametrize("plot", [plot_means, plot_quality_and_size])
def test_an_empty_plot_says_why(plot):
    assert drawn(plot, comparison_of(a=[]).standings()).texts[0].get_text() == NOTHING_YET
