"""A rule list as a Python module that needs only the standard library."""

import re
import textwrap
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import assert_never

from mlrule_gui.data.cells import BLANKS, MISSING_WORDS, UNCALCULATED
from mlrule_gui.data.locale import GROUPED
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    Condition,
    DatePart,
    Equals,
    Formula,
    Includes,
    LabelIs,
    Mentions,
    Missing,
    NothingYet,
    Term,
    TextTest,
    Threshold,
)
from mlrule_gui.engine.conditions.terms import MONTHS, WEEKDAYS
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Column
from mlrule_gui.engine.tokens import TOKENIZERS
from mlrule_gui.export import time_spellings
from mlrule_gui.export.characters import code_ranges
from mlrule_gui.export.documents import caption
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.typed_categories import NUMERAL, ValueOutcomes, is_numeral, numbered_categories, typed_categories

TOP = '''\
"""A decision list from mlrule-gui. `predict(row)` takes a dict from column names to values, and returns the labels.

The row needs a key for each column that the rules test. None, NaN and "" are missing values.
"""
'''

PREDICT = """\
def predict(row: dict) -> set[str]:
    x = {{{cells}}}
    labels: dict[str, bool] = {{}}  # no later rule changes a label that is set
{rules}
    return _present(labels)


def _present(labels):
    return {{label for label, applies in labels.items() if applies}}
"""

IMPORTS = ("collections.abc", "datetime", "functools", "math", "re", "unicodedata")
READERS = {
    "numeric": "_number",
    "date": "_date",
    "time": "_time",
    "duration": "_duration",
    "words": "_words",
    "list": "_items",
}

TIME_PATTERNS = {
    "TIME": time_spellings.TIME,
    "CLOCK": time_spellings.CLOCK,
    "WITH_UNITS": time_spellings.WITH_UNITS,
    "MONTHS_OR_MILLIONS": time_spellings.MONTHS_OR_MILLIONS,
}


def to_python(model: DecisionList, read_options: ReadOptions | None = None) -> str:
    read_options = read_options or ReadOptions()
    columns = {column.name: column for column in model.needed_columns()}
    tests = defaultdict(list)  # by column
    for test in model.conditions():
        for name in test.columns:
            tests[name].append(test)
    cells = "".join(f"\n        {name!r}: {_read_cell(column, tests[name])}," for name, column in columns.items())
    rules = "".join(_rule(number, rule, columns) for number, rule in enumerate(model.rules, 1))
    predict = PREDICT.format(cells=cells and cells + "\n    ", rules=rules)
    parts = {name.partition(".")[0]: f"import {name}" for name in IMPORTS}, _constants(read_options), _helpers()
    used = _names_used(predict, ChainMap(*parts))
    imports, constants, helpers = ([code for name, code in part.items() if name in used] for part in parts)
    if percentages := [name for name in columns if read_options.units.get(name) == "%"]:
        imports += ["", f"# Give these as fractions, 0.15 for 15%: {ascii(percentages)[1:-1]}"]
    blocks = ["\n".join([TOP, *imports]), predict, *helpers, "\n".join(constants)]
    return "\n\n\n".join(filter(None, map(str.rstrip, blocks))) + "\n"


@cache
def _helpers() -> dict[str, str]:
    """The source of the functions that a module may need, by name."""
    source = (files("mlrule_gui.resources") / "python" / "helpers.py.txt").read_text(encoding="utf-8")
    return {re.findall(r"def (\w+)", code)[0]: code for code in source.split("\n\n\n")}


def _names_used(code: str, definitions: Mapping[str, str]) -> set[str]:
    """Those of the definitions that the code needs, directly or through others."""
    used, unread = set[str](), [code]
    while unread:
        found = definitions.keys() & re.findall(r"(?<![\w.'])\w+", unread.pop())
        unread += [definitions[name] for name in found - used]
        used |= found
    return used


def _constants(read_options: ReadOptions) -> dict[str, str]:
    words, items = TOKENIZERS["words"], TOKENIZERS["list"]
    lines = [
        "# Words that mean a missing number or date.\n"
        + _constant("MISSING_WORDS", MISSING_WORDS - {UNCALCULATED.lower()}),
        f"DECIMAL_COMMA = {read_options.decimal == ','}  # in the table that the rules were learned from",
        f'GROUPED = re.compile("{GROUPED}")',
        "# Words that mean a missing category.\n" + _constant("MISSING_CATEGORIES", BLANKS - {UNCALCULATED}),
        f"MATCH_CASE = {read_options.match_case}",
        f'NUMERAL = re.compile("{NUMERAL}")',
        *(f'{name} = re.compile("{pattern}")' for name, pattern in TIME_PATTERNS.items()),
        f"IN_CLOCK = {time_spellings.IN_CLOCK}",
        f"BEFORE_UNIT = {time_spellings.BEFORE_UNIT}",
        f"WEEKDAYS = {WEEKDAYS}",
        f"MONTHS = {MONTHS}",
        _any_of("BETWEEN_WORDS", words.separators),
        _any_of("IGNORED_IN_WORDS", words.ignored),
        _any_of("BETWEEN_ITEMS", items.separators),
        _any_of("IGNORED_IN_ITEMS", items.ignored),
    ]
    return {re.findall(r"(\w+) =", line)[0]: line for line in lines}


def _any_of(name: str, characters: Iterable[str]) -> str:
    """A regular expression for one of the characters."""
    ends = (
        [rf"\u{code:04x}" if code < 1 << 16 else rf"\U{code:08x}" for code in run] for run in code_ranges(characters)
    )
    lines = textwrap.wrap(f"[{' '.join('-'.join(dict.fromkeys(pair)) for pair in ends)}]", 110, break_on_hyphens=False)
    return f"{name} = re.compile(\n" + "".join(f'    r"{line.replace(" ", "")}"\n' for line in lines) + ")"


def _constant(name: str, words: Iterable[str]) -> str:
    line = f"{name} = {{{ascii(sorted(words))[1:-1]}}}"
    return textwrap.fill(line, 100, subsequent_indent=" " * (len(name) + 4), break_on_hyphens=False)


def _typed_spellings(column: Column, tests: list[Condition]) -> dict[str, str | None]:
    """The categories by what `_typed` gives for them. It leaves out the numbers that are found as numerals."""
    spellings = {str(value): category for value, category in typed_categories(ValueOutcomes.of(column, tests)).items()}
    numbers = numbered_categories(column.values).items()
    return spellings | {str(n): name for n, name in numbers if not (is_numeral(name) and is_numeral(str(n)))}


def _read_cell(column: Column, tests: list[Condition]) -> str:
    cell = f"row[{column.name!r}]"
    if column.kind != "nominal":
        return f"{READERS[column.kind]}({cell})"
    typed = _typed_spellings(column, tests)
    return f"_category({cell}, {column.values!r}{f', {typed!r}' if typed else ''})"


def _rule(number: int, rule: Rule, columns: dict[str, Column]) -> str:
    comment = f"# Rule {number}" + f" ({printable(caption(rule))})" * bool(caption(rule))
    if not rule.enabled:
        return f"\n    {comment} is switched off.\n"
    actions = [f"labels.setdefault({label!r}, {bool(value)})" for label, value in rule.head]
    actions += ["return _present(labels)"] * rule.stops
    tests = [_test(condition, columns) for condition in rule.body] or ["True"]
    test = " and ".join(tests)
    if len(test) > 100:
        test = "(\n        " + "\n        and ".join(tests) + "\n    )"
    return f"\n    {comment}\n    if {test}:\n" + "".join(f"        {line}\n" for line in actions or ["pass"])


def _test(test: Condition, columns: dict[str, Column]) -> str:
    match test:
        case Threshold():
            return f"{_term(test.term)} {test.op} {_bound(test)}"
        case Equals(negated=False):
            return f"{_term(test.term)} == {_bound(test.bound)}"
        case Equals():  # `!=` would hold for a missing value
            return f"({_term(test.term)} < {_bound(test.bound)} or {_term(test.term)} > {_bound(test.bound)})"
        case Category():
            values = test.accepted(test.term.as_column(columns).values)
            return f"{_term(test.term)} " + (f"== {values[0]!r}" if len(values) == 1 else f"in {tuple(values)!r}")
        case Mentions() | Includes():
            return _keyword_test(test)
        case Missing() if test.term.as_column(columns).holds_text:
            return f"{'not ' * test.negated}{_term(test.term)}.isspace()"
        case Missing() if test.term.as_column(columns).kind == "nominal":
            return f"{_term(test.term)} is {'not ' * test.negated}None"
        case Missing():
            return f"{'not ' * test.negated}math.isnan({_term(test.term)})"
        case LabelIs():
            return f"labels.get({test.label!r}) is {bool(test.value)}"
        case NothingYet():
            return "not _present(labels)"
    assert_never(test)


def _bound(test: Threshold) -> str:
    """As the rule shows it, if that reads back exactly."""
    if test.kind == "date" or (test.kind != "numeric" and test.value % 1 == 0 and abs(test.value) < 2**53):
        return f"{READERS[test.kind]}({test.value_text!r})"
    return number_text(test.value)


def _keyword_test(test: TextTest) -> str:
    """A long set goes over several lines."""
    lines = [_term(test.term)]
    for value in map(repr, test.values):
        if len(lines[-1]) + len(value) > 90:
            lines.append(value)
        else:
            lines[-1] += f", {value}"
    found = f"_{test.verb}s(" + ",\n            ".join(lines) + ")"
    if test.at_least == 1:
        return "not " * test.negated + found
    return f"{found} {'<' if test.negated else '>='} {test.at_least}"


def _term(term: Term) -> str:
    """An expression on `x`, the row as it was read. A missing category is None, and a missing number or date NaN."""
    match term:
        case ColumnTerm(name):
            return f"x[{name!r}]"
        case DatePart(part, name):
            return f"_{part}(x[{name!r}])"
        case Formula(left, "/", right):
            return f"_ratio(x[{left!r}], x[{right!r}])"
        case Formula(left, operator, right):
            return f"x[{left!r}] {operator} x[{right!r}]"
    assert_never(term)
