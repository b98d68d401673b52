import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from mlrule_gui.engine.evaluation.group_scores import scores_by_group
from mlrule_gui.engine.evaluation.grouping import MAX_GROUPS, groups_of
from mlrule_gui.engine.phrases import parse_date
from mlrule_gui.engine.splits.splitter import SplitMethod, Splitter
from mlrule_gui.engine.table import Column, Examples
from mlrule_gui.errors import InputError
from tests.texts import text_table

SEX = Column("sex", "nominal", ("f", "m", "x"))


class Fixed:
    def __init__(self, prediction, labels="abc", exclusive=False):
        self.labels, self.exclusive = labels[: prediction.shape[1]], exclusive
        self.prediction = prediction

    def predict(self, table):
        return self.prediction

    scores = predict


def grouped(column, cells):
    return {
        group.name: group.rows.tolist() for group in groups_of(text_table(column, **{column.name: cells}), column.name)
    }


def case(seed, labels=1, rows=300, **options):
    random = np.random.default_rng(seed)
    table = text_table(SEX, sex=random.choice(3, rows, p=[0.5, 0.47, 0.03]))
    truth, prediction = (random.random((2, rows, labels)) < 0.4).astype(np.uint8)
    return Fixed(prediction), Examples(table, tuple("abc"[:labels]), truth, **options)


@pytest.mark.parametrize("seed", range(5))
def test_scores_and_intervals_agree_with_scikit_learn_and_scipy(seed):
    model, examples = case(seed, labels=3)
    one, together = (scores_by_group(model, examples, examples.table, label) for label in ("b", None))
    assert [score.is_small for score in one.groups] == [False, False, True]
    for code in range(2):
        rows = examples.table.values("sex") == code
        truth, predicted = examples.truth[rows], model.prediction[rows]
        tn, fp, fn, tp = metrics.confusion_matrix(truth[:, 1], predicted[:, 1]).ravel()
        n = rows.sum()
        shares = [(tp + fn, n), (tp + fp, n), (tp, tp + fp), (tp, tp + fn), (fp, fp + tn), (tp + tn, n)]
        for estimate, (part, whole) in zip(one.groups[code].estimates.values(), shares, strict=True):
            assert estimate == pytest.approx((part / whole, *binomtest(part, whole).proportion_ci(method="wilson")))
        found = together.groups[code].estimates
        assert found["precision"].value == pytest.approx(metrics.precision_score(truth, predicted, average="micro"))
        assert found["recall"].value == pytest.approx(metrics.recall_score(truth, predicted, average="micro"))
        assert found["accuracy"].value == pytest.approx(metrics.accuracy_score(truth, predicted))


def test_whole_weights_act_as_copies_and_a_customers_copies_add_nothing():
    counts = np.random.default_rng(0).integers(1, 4, 300)
    model, plain = case(1)

    def records(rows, **options):
        examples = Examples(plain.table.take(rows), plain.labels, plain.truth[rows], **options)
        return scores_by_group(Fixed(model.prediction[rows]), examples, examples.table).records()

    every, fivefold = np.arange(300), np.arange(300).repeat(5)
    assert records(every, weights=counts.astype(float)) == records(every.repeat(counts))
    clustered = records(fivefold, find_splitter=lambda: Splitter(SplitMethod(groups=("customer",)), fivefold))
    assert clustered[1]["recall_low"] == pytest.approx(records(every)[1]["recall_low"], abs=0.005)
    assert clustered[3]["small"] and not records(fivefold)[3]["small"]


def test_a_share_of_nothing_is_none_and_two_classes_score_the_rarer():
    table, truth = text_table(SEX, sex=[0, 0, 1]), np.array([[1, 0], [0, 1], [1, 0]], np.uint8)
    examples = Examples(table, ("stays", "leaves"), truth, exclusive=True)
    scores = scores_by_group(Fixed(truth, examples.labels, True), examples, table)
    assert scores.label == "leaves" and [line["recall"] for line in scores.records()] == [1, 1, None]
    with pytest.raises(InputError, match="Did you mean 'leaves'"):
        scores_by_group(Fixed(truth), examples, table, "leave")


@pytest.mark.parametrize("seed", range(20))
def test_each_number_is_in_one_range(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(size=400).round(seed % 3) * (random.random(400) < random.uniform(0.05, 1))
    values[:3] = np.nan, np.inf, -np.inf
    groups = grouped(Column("x"), values)
    assert sorted(row for rows in groups.values() for row in rows) == list(range(400)) and len(groups) > 2
    ranges = [values[rows] for rows in groups.values()][:-1]
    assert all(a.max() < b.min() for a, b in zip(ranges, ranges[1:], strict=False))  # noqa: RUF007


def test_groups_are_named_as_people_would():
    assert list(grouped(Column("age"), np.arange(1.0, 101)))[:2] == ["up to 20", "over 20 to 40"]
    assert grouped(Column("senior"), [1, 0, np.nan]) == {"0": [1], "1": [0], "(missing)": [2]}
    days = [parse_date("2024-01-20") + day * 86_400 for day in range(15)]
    assert {name: len(rows) for name, rows in grouped(Column("day", "date"), days).items()} == {
        "2024-01": 12,
        "2024-02": 3,
    }
    items = grouped(Column("cast", "list", ("Ann", "Bo")), ["Ann, Bo", "Bo", "Cy", ""])
    assert items == {"Bo": [0, 1], "Ann": [0], "(only other items)": [2], "(missing)": [3]}
    assert grouped(Column("text", "words"), ["hi", "so long", ""]) == {
        "1 word": [0],
        "2 words": [1],
        "(missing)": [2],
    }
    many = grouped(Column("id", "nominal", tuple(map(str, range(80)))), [*range(80), 79])
    assert len(many) == MAX_GROUPS and many["79"] == [79, 80] and len(many["(31 other values)"]) == 31
