from itertools import combinations

import numpy as np
import pytest

from mlrule_gui.app.state.rows import HoldoutChoice, Split
from mlrule_gui.data.load import load_dataset
from mlrule_gui.engine.analysis.rival_conditions import GrowingBody
from mlrule_gui.engine.conditions import Category, Mentions, Threshold
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table

YES = LabelValue("y", 1)
COLUMNS = (Column("a"), Column("b"), Column("c", "nominal", tuple("pqrs")))
FIRST = Rule((Threshold("a", ">", 4),), (YES,), stops=True)
SECOND = Rule((Threshold("b", "<=", 3), Threshold("a", ">", 0)), (YES,), stops=True)


def random_list(seed):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.integers(6, size=(90, 2)), rng.integers(4, size=90)].astype(float)
    x[rng.random(x.shape) < 0.1] = np.nan
    weights = rng.integers(1, 4, 90).astype(float) if seed % 2 else None
    examples = Examples(Table(COLUMNS, x), ("y",), (rng.random((90, 1)) < 0.4).astype(np.uint8), weights=weights)
    return DecisionList.of([FIRST, SECOND], examples).rated(examples), examples


def every_condition(column):
    if column.kind == "nominal":
        return [Category(column.name, values) for size in (1, 2, 3) for values in combinations(column.values, size)]
    return [Threshold(column.name, op, value) for op in ("<=", ">") for value in range(5)]


@pytest.mark.parametrize("seed", range(12))
def test_each_rival_is_the_best_condition_of_its_column(seed):
    model, examples = random_list(seed)
    table, weights = examples.table, np.ones(90) if examples.weights is None else examples.weights
    residuals, covered = examples.truth[:, 0] - model.unset_rates[0], ~FIRST.body[0].holds(table)
    own = covered & SECOND.body[0].holds(table) & SECOND.body[1].holds(table)
    sign = np.sign(weights[own] @ residuals[own])

    def error_removed(rows):
        shift = np.average(residuals[rows], weights=weights[rows]) if rows.any() else 0
        return weights[rows] @ (residuals[rows] ** 2 - (residuals[rows] - shift) ** 2) * (shift * sign > 0)

    choices = GrowingBody(model, examples, 1, YES).retrace((), Control())
    assert {choice.taken.condition for choice in choices[:-1]} == set(SECOND.body) and choices[-1].taken is None
    for taken, rivals in choices:
        for rival in filter(None, (taken, *rivals)):
            rows = covered & rival.condition.holds(table)
            assert rival.value == pytest.approx(error_removed(rows))
            assert (rival.rows, rival.positives) == (weights[rows].sum(), weights[rows] @ examples.truth[rows, 0])
        for column in COLUMNS:
            known = covered & ~np.isnan(table.values(column.name))
            parts = (covered & each.holds(table) for each in every_condition(column))
            best = max(error_removed(rows) for rows in parts if (rows != known).any())
            listed = [each.value for each in (taken, *rivals) if each and each.condition.columns == (column.name,)]
            beats_all_categories = column.is_ordered or best > error_removed(known)  # else no ordering is exact
            assert max(listed, default=0) >= best - 1e-9 or not beats_all_categories
        covered = covered & taken.condition.holds(table) if taken else covered


def test_the_rivals_of_a_keyword_are_other_keywords(tmp_path):
    texts = ["please refund my order", "please refund this parcel", "please cancel my order", "where is my parcel"]
    lines = "".join(f"{texts[k % 4]} on day {k},{int(k % 4 < 2)}\n" for k in range(80))
    (tmp_path / "mail.csv").write_text("text,y\n" + lines)
    dataset = load_dataset(tmp_path / "mail.csv", labels=["y"], kinds={"text": "words"})
    examples = Split.of(dataset, HoldoutChoice(share=0)).training.examples
    model = DecisionList.of([Rule((Mentions("text", ("please",)),), (YES,), stops=True)], examples).rated(examples)
    (taken, rivals), _ = GrowingBody(model, examples, 0, YES).retrace((), Control())
    assert rivals[0].condition == Mentions("text", ("refund",)) and rivals[0].rows == rivals[0].positives == 40
    assert taken.condition not in [rival.condition for rival in rivals]


def test_a_forbidden_column_is_no_rival():
    model, examples = random_list(0)
    choices = GrowingBody(model, examples, 1, YES).retrace(("c",), Control())
    assert {rival.condition.columns for choice in choices for rival in choice.rivals} == {("a",), ("b",)}
