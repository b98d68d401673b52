import io

import pytest
from msgspec.structs import replace

from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.plots.nets import plot_errors, plot_search
from mlrule_gui.plots.style import new_figure
from tests.tables import random_examples

EXAMPLES = random_examples(0, rows=40, labels=20)


@pytest.fixture(scope="module")
def net():
    return fit(EXAMPLES, NeuralSettings(epochs=6), Control())


def drawn(plot, *arguments, **options):
    ax = new_figure().subplots()
    plot(ax, *arguments, **options)
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


def test_the_curves_show_what_the_net_recorded(net):
    assert tuple(drawn(plot_errors, net).lines[0].get_ydata()) == net.errors
    curve, ring = drawn(plot_search, net, dark=True, measure="f1").lines
    assert tuple(curve.get_ydata()) == net.search.measures["f1"] and ring.get_xdata() == [net.scaling]
    assert "not searched" in drawn(plot_search, replace(net, search=None)).texts[0].get_text()
    assert "No epoch" in drawn(plot_errors, replace(net, errors=())).texts[0].get_text()
