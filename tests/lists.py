"""Random decision lists with every kind of condition, tables to run them on, and a plain walk to judge them by."""

import math
import operator
import re
import unicodedata
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
from msgspec.structs import replace
from scipy import sparse

from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import (
    Category,
    DatePart,
    Equals,
    Formula,
    Includes,
    LabelIs,
    Mentions,
    Missing,
    NothingYet,
    Threshold,
)
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Column, Examples, Table
from mlrule_gui.engine.texts import Texts
from mlrule_gui.run import Run

HOSTILE = [
    'say "hi"', "it's", "<b>bold</b> & co", "line\nbreak", "=1+1", "$x^$", "100%_#{a}~^", "back\\slash", "a|b",
    "Case", "case", "CASE", "'''\"\"\"", "-- x", "*/ /*", "; DROP TABLE data", "[red]x[/red]", "_under", "Größe",
    "日本語", "é" * 40 + "1", "é" * 40 + "2", "select", "@sum", "?", ":name", "tab\there", "cr\rlf", "{{ 7 }}",
    "</script>", " lead", "\x1b[31m", "pred_case", "`tick`", "rowid", "%s",
]  # fmt: skip
NUMBERS = [0.1 + 0.2, 0.3, 1.1e-6, 1.2e-6, 1700000001.0, 1700000002.0, -2.5, 0.0, 1e22, 5e-324, 1 / 3, -1e300]
SECONDS = [-86_400 * 400, -1, 0, 1_700_006_400, 1_700_006_401, 1_700_050_000, 1_700_092_800]
TIMES, DURATIONS = [0, 1, 8 * 3600, 18.5 * 3600, 86_399], [0, 0.5, 90, 5400, 86_400, 20 * 86_400, -60]
WORDS = ["refund", "Refunded", "money", "back", "card", "not", "404"]
HOSTILE_WORDS = [
    "REFUND", "ｒｅｆｕｎｄ", "re\xadfund", "back", "Größe", "GRÖSSE", "Gro\u0308ße", "İptal", "ıptal", "don’t",
    "DON'T", "ΟΔΟΣ", "οδος", "Возврат", "환불", "환불을", "वापसी", "ﬁne", "100%", "a_b", "<b>x</b>", "=1+1", "null",
]  # fmt: skip
GAPS, HOSTILE_GAPS = [" ", " ", ", ", "! "], [" ", "\n", "\t\r\n", "\xa0", "—", "🙂", "'; --", '"', "\\", "…", "*"]
ITEMS = ("Japan", "Mexico", "New Zealand", "1", "13")
HOSTILE_ITEMS = ("C++", "C#", "C", "Côte d'Ivoire", "100%", "a_b*", "<b>", "back\\slash", "=1+1", "Straße", "日本")
KINDS = ("numeric", "nominal", "numeric", "date", "words", "list", "time", "duration", "words")
COMPARISONS = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}
WEEKDAYS, MONTHS = "Mon Tue Wed Thu Fri Sat Sun", "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


def pick(rng, options):
    return options[rng.integers(len(options))]


def some(rng, options):
    return tuple(options[k] for k in rng.permutation(len(options))[: rng.choice([1, 1, 1, 2, 3])])


def random_text(rng, hostile):
    words, gaps = (HOSTILE_WORDS, HOSTILE_GAPS) if hostile else (WORDS, GAPS)
    return pick(rng, ["", "", "?! "]) + "".join(pick(rng, words) + pick(rng, gaps) for _ in range(rng.integers(6)))


def random_items(rng, items):
    cell = [pick(rng, [str, str.upper])(item) for item in items if rng.random() < 0.3]
    return pick(rng, [", ".join, ";".join, " | ".join, lambda cell: '["' + '", "'.join(cell) + '"]'])(cell)


def awkward_examples(seed, rows=40, features=5, labels=4, hostile=False, is_sparse=False, all_kinds=True):
    """Without `all_kinds`, there are only numbers, categories and dates, and their lists test plain columns."""
    rng = np.random.default_rng(seed)

    def names(prefix, count):
        return (
            tuple(HOSTILE[k] for k in rng.permutation(len(HOSTILE))[:count])
            if hostile
            else tuple(f"{prefix}{k}" for k in range(count))
        )

    columns, matrix, texts = [], np.empty((rows, features), order="F"), {}
    for j, name in enumerate(names("x", features)):
        kind = pick(rng, KINDS[:4] if not all_kinds else KINDS if j else KINDS[4:])
        values = (("1", "2", "10") if rng.random() < 0.3 else names("v", 3)) if kind == "nominal" else ()
        columns.append(Column(name, kind, (HOSTILE_ITEMS if hostile else ITEMS) if kind == "list" else values))
        if kind == "words":
            texts[name] = Texts(kind, [random_text(rng, hostile) for _ in range(rows)])
        elif kind == "list":
            texts[name] = Texts(kind, [random_items(rng, columns[j].values) for _ in range(rows)])
        else:
            cells = {"nominal": [0, 1, 2], "date": SECONDS, "time": TIMES, "duration": DURATIONS}
            matrix[:, j] = rng.choice(cells.get(kind, NUMBERS if hostile else [0, 1, 2, 3, 5]), rows)
    matrix[rng.random(matrix.shape) < 0.15] = np.nan
    for j, column in enumerate(columns):
        if column.name in texts:
            matrix[:, j] = texts[column.name].checksums()
    table = Table(tuple(columns), sparse.csr_array(matrix) if is_sparse else matrix, texts)
    return Examples(table, names("y", labels), (rng.random((rows, labels)) < 0.4).astype(np.uint8))


def random_condition(rng, examples):
    draw = rng.random()
    if draw < 0.2:
        return LabelIs(examples.labels[rng.integers(len(examples.labels))], int(rng.random() < 0.7))
    if draw < 0.25:
        return NothingYet()
    table = examples.table
    all_kinds = table.columns[0].kind in KINDS[4:]
    column = pick(rng, table.columns)
    term, kind, categories = (all_kinds and random_term(rng, column, table)) or (
        column.name,
        column.kind,
        column.values,
    )
    if draw < 0.33:
        return Missing(term, bool(rng.integers(2)))
    if kind == "nominal":
        return Category(term, some(rng, categories), bool(rng.random() < 0.4))
    if kind in ("words", "list"):
        values = some(rng, categories or [random_keyword(rng, table.texts[term]) for _ in range(3)])
        test, values = Mentions if kind == "words" else Includes, tuple(dict.fromkeys(values))
        return test(term, values, bool(rng.random() < 0.3), min(len(values), pick(rng, [1, 1, 2])))
    first, second = np.nan_to_num([plain_value(term, table, row) for row in rng.choice(len(table), 2)])
    value = first if rng.random() < 0.5 else first / 2 + second / 2
    if all_kinds and draw > 0.92:
        return Equals(term, float(first // 1 if kind in ("date", "time") else first), kind, draw > 0.97)
    return Threshold(term, pick(rng, list(COMPARISONS)[: 4 if all_kinds else 2]), float(value), kind)


def random_term(rng, column, table):
    """Now and then a date part or a formula on the column, with its kind and categories."""
    if column.kind == "date" and rng.random() < 0.4:
        part, names = pick(rng, [("hour", ""), ("weekday", WEEKDAYS), ("month", MONTHS)])
        return DatePart(part, column.name), "nominal" if names else "numeric", names.split()
    others = [other.name for other in table.columns if other.kind == column.kind and other != column]
    if not others or not column.is_ordered or rng.random() < 0.5:
        return None
    sign, kind = (pick(rng, "-/*"), "numeric") if column.kind == "numeric" else ("-", "duration")
    return Formula(column.name, sign, pick(rng, others)), kind, ()


def random_keyword(rng, texts):
    """A word, a phrase or a prefix from one of the texts."""
    words = plain_words(texts[rng.integers(len(texts))]) or ["absent"]
    start = rng.integers(len(words))
    keyword = unicodedata.normalize("NFC", " ".join(words[start : start + pick(rng, [1, 1, 2])]))
    return pick(rng, [keyword, keyword, keyword.upper(), f"{keyword[: rng.integers(1, 9)].strip()}*"])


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
    return Table(tuple(renamed), table.matrix, table.texts)


def plain_fold(text):
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return re.sub("[\xad\u0307]", "", folded).replace("ı", "i")


def plain_words(text):
    """Runs of letters, marks and digits. For the texts above, that is what a word is."""
    runs = groupby(plain_fold(text), lambda character: unicodedata.category(character)[0] in "LMN")
    return ["".join(run) for is_word, run in runs if is_word]


def plain_items(text):
    return list(filter(None, re.split(r'[,;|"\[\]]', re.sub("[ ']", "", plain_fold(text)))))


def plain_count(condition, text):
    """How many of its values the text has. Spellings of one keyword count once."""
    if isinstance(condition, Includes):
        return len({item for value in condition.values for item in plain_items(value)} & set(plain_items(text)))
    words, found = plain_words(text), set()
    for value in condition.values:
        (*first, last), is_prefix = plain_words(value), value.endswith("*")
        for end, word in enumerate(words):
            if words[:end][end - len(first) :] == first and (word.startswith(last) if is_prefix else word == last):
                found.add((*first, last, is_prefix))
    return len(found)


def plain_value(term, table, row):
    """A number, a category's name, or a text's words or items; NaN if there is none."""
    if isinstance(term, Formula):
        left, right = plain_value(term.left, table, row), plain_value(term.right, table, row)
        return {"-": left - right, "*": left * right, "/": left / right if right else math.nan}[term.operator]
    if isinstance(term, DatePart):
        if math.isnan(seconds := plain_value(term.name, table, row)):
            return math.nan
        date = datetime(1970, 1, 1) + timedelta(seconds=seconds)
        parts = {
            "hour": date.hour,
            "weekday": WEEKDAYS.split()[date.weekday()],
            "month": MONTHS.split()[date.month - 1],
        }
        return parts[term.part]
    column = table.column(term)
    if column.kind in ("words", "list"):
        return (plain_words if column.kind == "words" else plain_items)(table.texts[term][row]) or math.nan
    value = float(table.values(term)[row])
    return column.values[int(value)] if column.kind == "nominal" and not math.isnan(value) else value


def plain_holds(condition, table, row, states):
    if isinstance(condition, LabelIs):
        return states.get(condition.label) == condition.value
    if isinstance(condition, NothingYet):
        return 1 not in states.values()
    if isinstance(condition, Mentions | Includes):
        count = plain_count(condition, table.texts[condition.column][row])
        return (count >= condition.at_least) != condition.negated
    value = plain_value(condition.column, table, row)
    is_missing = isinstance(value, float) and math.isnan(value)
    if isinstance(condition, Missing):
        return is_missing != condition.negated
    if isinstance(condition, Category):
        return not is_missing and (value in condition.values) != condition.negated
    if isinstance(condition, Equals):
        return not is_missing and (value == condition.value) != condition.negated
    return COMPARISONS[condition.op](value, condition.value)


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


def with_names(model):
    """Its rules have names and notes that would break out of a comment or a cell."""
    texts = [*HOSTILE, "ends in \\", "${x}", "$(x)", "\u2028", "\0"]
    named = (
        replace(rule, name=texts[k * 3 % len(texts)], note=texts[-k % len(texts)]) for k, rule in enumerate(model.rules)
    )
    return replace(model, rules=tuple(named))
