import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.engine.learners import fit
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.neural.net import Layer, Net, ScalingSearch
from mlrule_gui.engine.neural.settings import NeuralSettings
from mlrule_gui.engine.table import Table
from mlrule_gui.errors import InputError
from tests.tables import random_examples

EXAMPLES = random_examples(2, rows=60, features=6)


@pytest.fixture(scope="module", params=["tcart", "bpmll"])
def net(request):
    return fit(EXAMPLES, NeuralSettings(loss=request.param, epochs=20), Control())


def test_json_gives_back_the_same_net(net):
    again = msgspec.json.decode(msgspec.json.encode(net), type=Net)
    again.check()
    assert again == net
    assert np.array_equal(again.scores(EXAMPLES.table), net.scores(EXAMPLES.table))


def test_predictions_and_scores_follow_the_outputs(net):
    scores, thresholds = net.outputs(EXAMPLES.table)
    assert np.array_equal(net.predict(EXAMPLES.table), scores > thresholds)
    np.testing.assert_allclose(net.scores(EXAMPLES.table), (scores + 1) / 2, atol=1e-14)
    assert net.predict(EXAMPLES.table.take(np.arange(0))).shape == (0, 3)


def test_columns_are_found_by_name_and_categories_by_text(net):
    columns = [replace(column, values=column.values[::-1]) for column in reversed(net.columns)]
    assert any(column.values for column in columns)
    np.testing.assert_allclose(net.scores(EXAMPLES.table.conform(columns)), net.scores(EXAMPLES.table))
    with pytest.raises(InputError, match="lacks 'x0'"):
        net.predict(Table(net.columns[1:], EXAMPLES.table.matrix[:, 1:]))


def with_first(net, field, value):
    return replace(net, inputs=replace(net.inputs, **{field: (value, *getattr(net.inputs, field)[1:])}))


@pytest.mark.parametrize(
    "damage",
    [
        lambda net: replace(net, labels=net.labels[1:]),
        lambda net: replace(net, columns=net.columns[:2]),
        lambda net: replace(net, inputs=replace(net.inputs, fill=())),
        lambda net: with_first(net, "spread", 0.0),
        lambda net: with_first(net, "category", 7),
        lambda net: with_first(net, "column", -1),
        lambda net: replace(net, hidden=Layer(40, net.hidden.weights[:-1])),
        lambda net: replace(net, hidden=Layer(0, b"")),
        lambda net: replace(net, hidden=Layer(40, b"\xff" * len(net.hidden.weights))),
        lambda net: replace(net, threshold=None if net.threshold else net.output),
        lambda net: replace(net, search=ScalingSearch((1.0,), {})),
    ],
)
def test_damage_is_named(net, damage):
    with pytest.raises(InputError, match="The net's"):
        damage(net).check()


def test_the_best_d_follows_each_measures_direction_and_a_tie_goes_to_the_smaller():
    search = ScalingSearch((1.0, 2.0, 4.0), {"hamming_loss": (0.3, 0.1, 0.1), "f1": (0.5, 0.4, 0.6)})
    assert search.rank_sums().tolist() == [5, 4, 2]
    assert (search.best("g"), search.best("hamming_loss"), search.best("f1")) == (4, 2, 4)
