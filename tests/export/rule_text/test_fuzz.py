"""Damaged and made-up rules, SQL and filters give an error at a line, or else rules that print and read back."""

import random
import re
from contextlib import suppress

import numpy as np
import pytest
from msgspec.structs import replace

from mlrule_gui.data.all_columns import AllColumns
from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.conditions.parsing import TermParser, parse_keywords
from mlrule_gui.errors import InputError
from mlrule_gui.export.documents import to_text
from mlrule_gui.export.formats import FORMATS
from mlrule_gui.export.model_file import decode_run, encode_run
from mlrule_gui.export.row_filter import filter_completions, rows_where
from mlrule_gui.export.rule_text.completion import completions
from mlrule_gui.export.rule_text.importing import parse_rules
from mlrule_gui.export.rule_text.scanner import RuleTextError
from mlrule_gui.export.rule_text.schema import Schema
from tests import lists
from tests.export.rule_text.test_round_trip import SYNTAX, read_back
from tests.export.rule_text.test_typed_rules import BODIES, CLASSES, COLUMNS, MANY, ONE
from tests.fuzzing import DEPTH, damaged

VALUES = [
    "1", "-0", "0.5", "1e999", "1e-999", "1e308", "9" * 400, "1_0", "0x1F", "٣", "²", "nan", "TRUE", "NULL", "''",
    "'*'", "'No'", "'basic'", "'%a_'", "'Japan, Peru'", "'a*b'", "'Sat'", "'0000-01-01'", "'2024-02-30'", "'24:00'",
    "'9999-12-31 23:59:59.9999999'", "'1969-12-31 23:59:59.25'", "'2024-03-31T8:30'", "'23:59:59.99999999999999'",
    "'0:00:00.1'", "'1e300 days'", "'-0.5 s'", "INTERVAL '3' DAY", "INTERVAL 2", "DATE '2024-01-31'", "-'1'", "- -1",
    "(1)", "?", "x'00'",
]  # fmt: skip
FORMS = [
    "{term} <= {value}", "{value} < {term}", "{value} < {term} <= {value}", "{term} <> {value}", "{term} = {value}",
    "{term} > {term}", "{term} IN ({value}, {value})", "{term} NOT IN ()", "{term} NOT BETWEEN {value} AND {value}",
    "{term} IS NOT NULL", "{term} IS {value}", "{term} LIKE {value}", "{value} ILIKE {term}", "{term}", "{value}",
    "{term} has {value}", "{term} has all of ({value}, {value})", "{term} has fewer than 2 of ({value}, {value})",
    "NOT {test}", "({test} OR {test})", "{test} AND {test}", "{test} AND {test}", "urgent was predicted",
]  # fmt: skip
GRAMMAR = {
    "value": VALUES,
    "test": FORMS,
    "column": [f'"{column.name}"' for column in COLUMNS],
    "term": [*["{column}"] * 9, "{column} - {column}", "{column} / {column}", "EXTRACT(hour FROM {column})"],
    "head": [*["1", "0", "'Yes'", "'urgent'"] * 4, "{value}", "{column}", "{case}", "Churn = no", "not urgent, 1"],
    "case": ["CASE WHEN {test} THEN {head} ELSE {head} END", "CASE {term} WHEN {value} THEN {head} END"],
    "text": ["IF {test} THEN {head}", "{text}\nELSE {head}", "{case}", "SELECT {case} AS urgent FROM t"],
}
PIECES = [*"()[]{}\"'`“\\,.:;*%#-−\n\r\t\0\x85\u2028\xa0ſİı😀", "/*", *VALUES]
PIECES += [f" {word} " for text in (*BODIES, *SYNTAX, *GRAMMAR["case"], "SELECT FROM AS WITH") for word in text.split()]


def made_up(form, rng):
    return re.sub(r"\{(\w+)\}", lambda part: made_up(rng.choice(GRAMMAR[part[1]]), rng), form)


def is_read(text, schema, rng):
    before = text[: rng.randrange(len(text) + 1)]
    assert all(0 <= start <= len(before) and word for start, word in completions(before, schema)), before
    try:
        model = replace(schema.model, rules=tuple(parse_rules(text, schema)))
    except RuleTextError as error:
        assert 0 <= error.start <= min(error.end, len(text)) and error.cause, text
        assert str(error).startswith(f"Line {text.count(chr(10), 0, error.start) + 1},"), text
        return False
    run = lists.run_of(read_back(model))
    assert decode_run(encode_run(run)).model.rules == model.rules
    with suppress(InputError):  # SQL cannot have every name
        assert FORMATS[rng.choice(["python", "sql", "markdown"])].render(run)
    return True


@pytest.mark.parametrize("damage", [False, True])
def test_made_up_rules_and_sql(damage):
    rng, read = random.Random(0), 0
    for _ in range(1_500 * DEPTH):
        text = made_up("{text}", rng)
        if damage:
            text = damaged(rng.choice([text, f"1. a: IF {rng.choice([*BODIES])} THEN 1 STOP (note: x)"]), PIECES, rng)
        read += is_read(text, rng.choice([ONE, ONE, CLASSES, MANY]), rng)
    assert read > 30 * DEPTH


@pytest.mark.parametrize("names", [lists.HOSTILE, SYNTAX], ids=["hostile", "syntax"])
def test_damaged_exports_filters_and_terms(names, monkeypatch):
    monkeypatch.setattr(lists, "HOSTILE", names)
    rng, read, filtered = random.Random(0), 0, 0
    for seed in range(20 * DEPTH):
        examples = lists.awkward_examples(seed, features=7, hostile=True)
        model = lists.random_list(seed, examples, rules=2, conditions=(1, 2))
        data = Dataset(examples.table, examples.labels, examples.truth, np.ones(len(examples), bool))
        columns, export = AllColumns(data, np.arange(len(data))), to_text(model)
        for _ in range(20):
            read += is_read(damaged(export, PIECES, rng), Schema(model), rng)
            typed = damaged(export.partition("IF ")[2].partition(" THEN")[0], PIECES, rng)
            assert all(0 <= start <= len(typed) for start, _ in filter_completions(typed, columns))
            with suppress(InputError):
                filtered += len(rows_where(typed, columns)) == len(data)
            with suppress(InputError):
                TermParser(columns).parse(damaged(" - ".join(rng.sample([*columns], 2)), PIECES, rng))
            assert all(parse_keywords(typed))
    assert read > 10 * DEPTH and filtered > 10 * DEPTH
