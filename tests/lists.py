"""Random decision lists with every kind of condition, tables to run them on, and a plain walk to judge them by."""

import math

import numpy as np
from scipy import sparse

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import Category, LabelIs, Missing, NothingYet, Threshold
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.run import Run

HOSTILE = [
    'say "hi"', "it's", "<b>bold</b> & co", "line\nbreak", "=1+1", "$x^$", "100%_#{a}~^", "back\\slash", "a|b",
    "Case", "case", "CASE", "'''\"\"\"", "-- x", "*/ /*", "; DROP TABLE data", "[red]x[/red]", "_under", "Größe",
    "日本語", "é" * 40 + "1", "é" * 40 + "2", "select", "@sum", "?", ":name", "tab\there", "cr\rlf", "{{ 7 }}",
    "</script>", " lead", "\x1b[31m", "pred_case", "`tick`", "rowid", "%s",
]  # fmt: skip
NUMBERS = [0.1 + 0.2, 0.3, 1.1e-6, 1.2e-6, 1700000001.0, 1700000002.0, -2.5, 0.0, 1e22, 5e-324, 1 / 3, -1e300]
SECONDS = [-86_400 * 400, 0, 1_700_006_400, 1_700_006_401, 1_700_050_000, 1_700_092_800]


def awkward_examples(seed, rows=40, features=5, labels=4, hostile=False, is_sparse=False):
    rng = np.random.default_rng(seed)

    def names(prefix, count):
        return (
            tuple(HOSTILE[k] for k in rng.permutation(len(HOSTILE))[:count])
            if hostile
            else tuple(f"{prefix}{k}" for k in range(count))
        )

    columns, matrix = [], np.empty((rows, features), order="F")
    for j, name in enumerate(names("x", features)):
        kind = ("numeric", "nominal", "numeric", "date")[rng.integers(4)]
        values = (("1", "2", "10") if rng.random() < 0.3 else names("v", 3)) if kind == "nominal" else ()
        numbers = NUMBERS if hostile else [0, 1, 2, 3, 5]
        columns.append(Column(name, kind, values))
        matrix[:, j] = rng.choice({"numeric": numbers, "nominal": [0, 1, 2], "date": SECONDS}[kind], rows)
    matrix[rng.random(matrix.shape) < 0.15] = np.nan
    table = Table(tuple(columns), sparse.csr_array(matrix) if is_sparse else matrix)
    return Examples(table, names("y", labels), (rng.random((rows, labels)) < 0.4).astype(np.uint8))


def random_condition(rng, examples):
    draw = rng.random()
    if draw < 0.2:
        return LabelIs(examples.labels[rng.integers(len(examples.labels))], int(rng.random() < 0.7))
    if draw < 0.25:
        return NothingYet()
    column = examples.table.columns[rng.integers(len(examples.table.columns))]
    if draw < 0.33:
        return Missing(column.name, bool(rng.integers(2)))
    if column.kind == "nominal":
        picked = rng.permutation(len(column.values))[: rng.choice([1, 1, 1, 2, 3])]
        return Category(column.name, tuple(column.values[k] for k in picked), bool(rng.random() < 0.4))
    first, second = np.nan_to_num(rng.choice(examples.table.values(column.name), 2))
    value = first if rng.random() < 0.5 else first / 2 + second / 2
    return Threshold(column.name, ("<=", ">")[rng.integers(2)], float(value), column.kind)


def random_list(seed, examples, rules=8, stops=0.25, conditions=(0, 1, 1, 1, 2, 2, 2, 3)):
    rng = np.random.default_rng(seed)
    made = []
    for _ in range(rules):
        body = tuple(random_condition(rng, examples) for _ in range(rng.choice(conditions)))
        picked = rng.permutation(len(examples.labels))[: rng.choice([0, 1, 1, 1, 1, 1, 2, 3])]
        head = tuple(LabelValue(examples.labels[q], int(rng.random() < 0.75)) for q in picked)
        made.append(Rule(body, head, stops=bool(rng.random() < stops), enabled=bool(rng.random() < 0.9)))
    return DecisionList.of(made, examples).counted(examples)


def run_of(model):
    return Run(CompactSettings(), model)


def with_unseen(table):
    """The same rows, but each nominal column's last category has a name that no model knows."""
    renamed = [Column(c.name, c.kind, (*c.values[:-1], "never met")) if c.values else c for c in table.columns]
    return Table(tuple(renamed), table.matrix)


def plain_holds(condition, table, row, states):
    if isinstance(condition, LabelIs):
        return states.get(condition.label) == condition.value
    if isinstance(condition, NothingYet):
        return 1 not in states.values()
    value = table.values(condition.column)[row]
    if isinstance(condition, Missing):
        return math.isnan(value) != condition.negated
    if math.isnan(value):
        return False
    if isinstance(condition, Category):
        return (table.column(condition.column).values[int(value)] in condition.values) != condition.negated
    return value <= condition.value if condition.op == "<=" else value > condition.value


def plain_walk(model, table, row):
    """Per rule: whether the row arrives, whether the body holds, and the literals written."""
    states, arrives, steps = {}, True, []
    for rule in model.rules:
        matches = all(plain_holds(condition, table, row, states) for condition in rule.body)
        fires = arrives and matches and rule.enabled
        written = [(label, value) for label, value in rule.head if fires and label not in states]
        steps.append((arrives, matches, written))
        states.update(written)
        arrives = arrives and not (fires and rule.stops)
    return steps
