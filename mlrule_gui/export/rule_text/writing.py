"""Writes rules so that they read back exactly, one to a line."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import assert_never

import numpy as np
from msgspec.structs import replace

from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    Condition,
    DatePart,
    FeatureTest,
    Formula,
    Includes,
    LabelIs,
    Mentions,
    Term,
    Threshold,
)
from mlrule_gui.engine.rules import Rule, head_text, must_stop
from mlrule_gui.errors import InputError
from mlrule_gui.export.rule_text.rules import REMARKS, RuleParser
from mlrule_gui.export.rule_text.scanner import END_OF_VALUE, Scanner, in_quotes, readable_name
from mlrule_gui.export.rule_text.schema import Schema

Quote = Callable[[str], str]


def _as_written(rule: Rule) -> Rule:
    """Only what its text says: no counts, and nothing of how it was found."""
    kept = ("stops", "enabled", "proven", "name", "note", "pinned")
    return Rule(rule.body, rule.head, **{name: getattr(rule, name) for name in kept})


def numbered_lines(rules: Iterable[Rule], schema: Schema) -> list[str]:
    lines = [rule_line(rule, schema) for rule in rules]
    return [f"{number:>{len(str(len(lines)))}}. {line}" for number, line in enumerate(lines, 1)]


def rule_line(rule: Rule, schema: Schema) -> str:
    """With few quotes if that reads back as the same rule, and else with every name in quotes."""
    with suppress(InputError):
        line = _line(rule, schema, readable_name)
        if RuleParser(Scanner(line), schema).rules() == [_as_written(rule)]:
            return line
    return _line(rule, schema, in_quotes)


def _line(rule: Rule, schema: Schema, quote: Quote) -> str:
    head = head_text(literal._replace(label=quote(literal.label)) for literal in rule.head)
    remarks = [
        remark
        for remark, (field, value) in REMARKS.items()
        if getattr(rule, field) == value and (field != "stops" or must_stop(schema.model, rule))
    ]
    remarks += [f"note: {in_quotes(rule.note)}"] * bool(rule.note)
    name, ending = f"{in_quotes(rule.name)}: " * bool(rule.name), f" ({'; '.join(remarks)})" * bool(remarks)
    return f"{name}IF {_body(rule.body, quote)} THEN {head}{' STOP' * rule.stops}{ending}"


def _body(body: tuple[Condition, ...], quote: Quote) -> str:
    """A lower bound and an upper one make a range only if they follow one another, since the order must be kept."""
    parts, lower = list[str](), None
    for test in body:
        parts.append(_condition(test, quote))
        if lower and isinstance(test, Threshold) and test.is_upper_bound and test.term == lower.term:
            parts[-2:] = [f"{_value(lower)} {'<' if lower.op == '>' else '≤'} {parts[-1]}"]
        lower = test if isinstance(test, Threshold) and not test.is_upper_bound else None
    return " AND ".join(parts) or "always"


def _condition(test: Condition, quote: Quote) -> str:
    phrase = test.phrase()
    if isinstance(test, FeatureTest):
        phrase = phrase._replace(subject=_term(test.term, quote))
    match test:
        case LabelIs():
            phrase = phrase._replace(subject=quote(test.label))
        case Threshold():
            phrase = phrase._replace(values=(_value(test),))
        case Category():
            phrase = phrase._replace(values=tuple(map(quote, test.values)))
        case Mentions() | Includes():
            values = (in_quotes(value) if _needs_quotes(test, value) else quote(value) for value in test.values)
            phrase = phrase._replace(values=tuple(values))
    return str(phrase)


def _needs_quotes(test: Mentions | Includes, value: str) -> bool:
    """A keyword is no known name, so it ends at the first sign or word that may follow it."""
    return test.quoted(value) != value or END_OF_VALUE.split(f" {value}")[0] != f" {value}"


def _term(term: Term, quote: Quote) -> str:
    match term:
        case ColumnTerm() | DatePart():
            return str(replace(term, name=quote(term.name)))
        case Formula():
            return str(replace(term, left=quote(term.left), right=quote(term.right)))
    assert_never(term)


def _value(test: Threshold) -> str:
    """With the part of a second that `value_text` leaves out."""
    if test.kind not in ("date", "time") or not test.value % 1:
        return test.value_text
    moment = str(np.datetime64(math.floor(test.value), "s")).replace("T", " ")
    return (moment if test.kind == "date" else moment[-8:]) + np.format_float_positional(test.value % 1)[1:]
