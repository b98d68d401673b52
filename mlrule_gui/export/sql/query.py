"""The query. Per label it finds the first matching rule, as +n if rule n predicts it and −n if it rules it out.

Stops are applied last: a label is predicted if its first rule comes no later than the first matching stop. A rule that
tests a label goes into a later step than the rules that set it, and all others share a step, so the steps are few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import assert_never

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
    terms_of,
)
from mlrule_gui.engine.conditions.terms import MONTHS, WEEKDAYS
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError, suggestion
from mlrule_gui.export.sql.categories import read_category
from mlrule_gui.export.sql.dialects import DIALECTS, ROW, Dialect, joined, quoted, select
from mlrule_gui.export.sql.texts import read_text
from mlrule_gui.export.typed_categories import ValueOutcomes

PREAMBLE = """\
-- A decision list from mlrule-gui, for {title}. To each row it adds pred_<label>, 0 or 1, for every label.
-- step_0 reads the tested columns. Later steps keep, per label, the first rule that matches: n if rule n predicts the
-- label, -n if it rules it out, 0 if none does. "stop" is the first stopping rule to match; later rules do not count.
"""
TEXT_HINT = """\
-- A text is read as its words or items in lower case, with a space on either side of each. So ' card ' finds a word,
-- and ' card' a prefix. Only the letters of these rules are folded: to add a keyword, edit the model and export again.
"""


def to_sql(
    model: DecisionList, dialect: str = "sqlite", table: str = "data", read_options: ReadOptions | None = None
) -> str:
    target = find_dialect(dialect)
    _check_names(model, target, table)
    query = _Query(model, target, read_options or ReadOptions())
    has_percentages = any(query.read_options.units.get(column.name) == "%" for column in model.needed_columns())
    hint = "-- Columns of percentages must hold fractions: 0.15 for 15%.\n" * has_percentages
    hint += TEXT_HINT * any(column.holds_text for column in model.needed_columns())
    return PREAMBLE.format(title=target.title) + hint + query.text(target.table(table)) + ";\n"


def find_dialect(name: str) -> Dialect:
    key = {"postgres": "postgresql"}.get(name.lower(), name.lower())
    if key not in DIALECTS:
        raise InputError(f"There is no dialect '{name}'. Choose {', '.join(DIALECTS)}.{suggestion(name, DIALECTS)}")
    return DIALECTS[key]


def answer_names(model: DecisionList, dialect: Dialect) -> list[str]:
    """`pred_<label>` per label, with `_2`, `_3` … where the database could not tell it from another column."""
    taken = [*(column.name for column in model.columns), *model.labels]
    return _distinct((f"pred_{label}" for label in model.labels), taken, dialect)


def _distinct(wanted: Iterable[str], taken: Iterable[str], dialect: Dialect) -> list[str]:
    keys, names = set(map(dialect.key, taken)), []
    for full_name in wanted:
        name, copy = dialect.clipped(full_name), 1
        while dialect.key(name) in keys:
            copy += 1
            name = f"{dialect.clipped(full_name, len(str(copy)) + 1)}_{copy}"
        keys.add(dialect.key(name))
        names.append(name)
    return names


def _check_names(model: DecisionList, dialect: Dialect, table: str) -> None:
    if not table or "\0" in table:
        raise InputError("The table needs a name.")
    needed = model.needed_columns()
    if any("\0" in text for text in (*model.labels, *(text for c in needed for text in (c.name, *c.values)))):
        raise InputError("A name in the model holds a NUL character, which SQL cannot spell.")
    if any(not column.name for column in needed):
        raise InputError("The rules test a column that has no name. Name it, and learn again.")
    if any(dialect.key(column.name) == ROW for column in model.columns):
        raise InputError(f"The query keeps the name '{ROW}' for itself. Rename that column, and learn again.")
    uses = Counter(dialect.key(column.name) for column in model.columns)
    for key in (dialect.key(column.name) for column in needed):
        if uses[key] > 1:
            clashing = " and ".join(f"'{column.name}'" for column in model.columns if dialect.key(column.name) == key)
            raise InputError(f"{dialect.title} cannot tell the columns {clashing} apart. Rename one, and learn again.")


class _Query:
    """Its keys are quoted column names: the tested columns and terms, one state per label, and the stop."""

    def __init__(self, model: DecisionList, dialect: Dialect, read_options: ReadOptions) -> None:
        self.model, self.dialect, self.read_options = model, dialect, read_options
        self.tests: dict[str, list[Condition]] = defaultdict(list)  # by column
        self.inputs = {column.name: column for column in model.needed_columns()}
        terms = [term for term in terms_of(model.conditions()) if not isinstance(term, ColumnTerm)]
        wanted = ["stop", *(f"rule for {label}" for label in model.labels), *map(str, terms)]
        self.stop, *names = map(quoted, _distinct(wanted, self.inputs, dialect))
        self.state = dict(zip(model.labels, names, strict=False))
        self.term_names: dict[Term, str] = {ColumnTerm(name): self._name(name) for name in self.inputs}
        self.term_names |= zip(terms, names[len(model.labels) :], strict=True)
        self.cases: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))  # step → state → WHENs
        self.written: dict[str, int] = {}  # the last step that writes each state, among the rules so far
        self.read: dict[str, int] = {}  # the last step that reads each column
        for number, rule in enumerate(model.rules, 1):
            writes = [(self.state[label], number if value else -number) for label, value in rule.head]
            if rule.enabled:
                self._add(number, rule.body, writes + [(self.stop, number)] * rule.stops)

    def _add(self, number: int, body: tuple[Condition, ...], writes: list[tuple[str, int]]) -> None:
        reads: list[str] = []
        test = joined([self._test(condition, number, reads) for condition in body], " AND ") or "TRUE"
        earliest = 1 + max((self.written.get(name, 0) for name in reads), default=0)
        for state, code in writes:
            step = self.written[state] = max(earliest, self.written.get(state, 1))
            self.cases[step][state].append(f"WHEN {test} THEN {code}")
            self.read |= {name: max(step, self.read.get(name, 0)) for name in reads}

    def _test(self, test: Condition, number: int, reads: list[str]) -> str:
        """The condition for the rule with this number. It adds the columns that it uses to `reads`."""
        match test:
            case LabelIs():
                if (state := self.state[test.label]) not in self.written:
                    return "FALSE"
                reads.append(state)
                return f"{state} BETWEEN " + (f"1 AND {number - 1}" if test.value else f"{1 - number} AND -1")
            case NothingYet():
                states = [state for state in self.written if state != self.stop]
                reads += states
                return joined([f"{state} NOT BETWEEN 1 AND {number - 1}" for state in states], " AND ") or "TRUE"
        for name in test.columns:
            self.tests[name].append(test)
        reads.append(term := self.term_names[test.term])
        column = test.term.as_column(self.inputs)
        match test:
            case Threshold(kind="date") | Equals(kind="date"):
                day, _, time = test.value_text.partition(" ")
                return f"{term} {test.op} '{day} {time or '00:00:00'}'"
            case Threshold() | Equals():
                remark = f" /* {test.value_text} */" * (test.kind != "numeric")
                return f"{term} {test.op} {self.dialect.number(float(test.value))}{remark}"
            case Category():
                values = list(map(self.dialect.text, test.accepted(column.values)))
                if len(values) > 1:
                    return f"{term} IN ({', '.join(values)})"
                return f"{term} = {values[0]}" if values else "FALSE"
            case Mentions() | Includes():
                return self._keyword_test(test, term)
            case Missing() if column.holds_text:
                return f"trim({term}) {'<>' if test.negated else '='} ''"
            case Missing():
                return f"{term} IS {'NOT ' * test.negated}NULL"
        assert_never(test)

    def _keyword_test(self, test: TextTest, text: str) -> str:
        found = [self.dialect.contains(text, keyword.pattern) for keyword in test.keywords]
        if test.at_least > 1:
            ones = joined([f"CAST({one} AS INTEGER)" for one in found], "\n        + ")
            return f"{ones} {'<' if test.negated else '>='} {test.at_least}"
        any_found = joined(found, "\n        OR ")
        return "NOT " * test.negated + (f"({any_found})" if len(found) > 1 else any_found)

    def _term(self, term: Term) -> str:
        """An expression on the columns that step_0 has read. It is NULL where the term is missing."""
        dialect, cells = self.dialect, list(map(self._name, term.columns))
        match term:
            case ColumnTerm():
                return cells[0]
            case DatePart("hour"):
                return dialect.date_part(cells[0], "hour")
            case DatePart():
                part, names = ("dow", (WEEKDAYS[-1], *WEEKDAYS[:-1])) if term.part == "weekday" else ("month", MONTHS)
                whens = (f"WHEN {number} THEN '{name}'" for number, name in enumerate(names, part == "month"))
                return f"CASE {dialect.date_part(cells[0], part)}\n      {' '.join(whens)} END"
            case Formula() if self.inputs[term.left].kind == "date":
                return " - ".join(dialect.date_part(cell, "epoch") for cell in cells)
            case Formula():
                return dialect.formula(cells[0], term.operator, cells[1])
        assert_never(term)

    def _name(self, column: str) -> str:
        return quoted(self.dialect.clipped(column))

    def _read_cell(self, column: Column) -> str:
        dialect, cell = self.dialect, f"{ROW}.{self._name(column.name)}"
        match column.kind:
            case "nominal":
                outcomes = ValueOutcomes.of(column, self.tests[column.name])
                return read_category(cell, column, outcomes, dialect, self.read_options.match_case)
            case "date":
                return dialect.as_date(cell)
            case "time":
                return dialect.as_time_of_day(cell)
            case "words" | "list":
                tests = (test for test in self.tests[column.name] if isinstance(test, TextTest))
                return read_text(cell, column.kind, [word for test in tests for word in test.keywords], dialect)
            case "duration":  # rounded, since 1.1 × 3600 is not 3960 in floats
                return f"coalesce(round(1e6 * {dialect.as_duration(cell)}) / 1e6,\n      {self._read_number(cell)})"
            case "numeric":
                return self._read_number(cell)
        assert_never(column.kind)

    def _read_number(self, cell: str) -> str:
        dialect, number = self.dialect, self.dialect.as_number(cell)
        if self.read_options.decimal != ",":
            return number
        error = dialect.error(f"CAST({cell} AS TEXT)", "the point may part thousands", "DOUBLE PRECISION")
        return f"CASE WHEN {dialect.is_grouped(cell)}\n      THEN {error}\n      ELSE {number} END"

    def text(self, table: str) -> str:
        dialect = self.dialect
        terms = {name: term for term, name in self.term_names.items() if name in self.read}
        used = {name for term in terms.values() for name in term.columns}
        cells = [f"{self._read_cell(c)} AS {self._name(name)}" for name, c in self.inputs.items() if name in used]
        source, last = dialect.source.format(table=table), "step_0"
        steps = [self._step(last, [*dialect.carried, *cells] or ["0 AS unused"], source)]
        if computed := [f"{self._term(t)} AS {name}" for name, t in terms.items() if not isinstance(t, ColumnTerm)]:
            steps.append(self._step(last := "step_0_terms", ["*", *computed], "FROM step_0"))
        states: dict[str, None] = {}
        for step in range(1, len(self.cases) + 1):
            cases = self.cases[step]
            kept = [*dialect.carried, *(name for name in terms if self.read[name] > step)]
            kept += [state for state in states if state not in cases]
            columns = [", ".join(kept)] if kept else []
            for state, whens in cases.items():
                lines = [f"WHEN {state} <> 0 THEN {state}"] * (state in states) + whens
                columns.append("\n      ".join(["CASE", *lines, f"ELSE 0 END AS {state}"]))
            states |= dict.fromkeys(cases)
            steps.append(self._step(f"step_{step}", columns, f"FROM {last}"))
            last = f"step_{step}"
        answers = zip(answer_names(self.model, dialect), self.state.values(), strict=True)
        expressions = {quoted(name): self._answer(state) for name, state in answers}
        return dialect.frame(table, ", ".join(steps), last, expressions)

    def _step(self, name: str, columns: list[str], source: str) -> str:
        return self.dialect.step.format(name=name, body=f"{select(columns, '  ')}\n  {source}".rstrip())

    def _answer(self, state: str) -> str:
        if state not in self.written:
            return "0"
        in_time = f" AND ({self.stop} = 0 OR {state} <= {self.stop})" if self.stop in self.written else ""
        return f"CASE WHEN {state} > 0{in_time} THEN 1 ELSE 0 END"
