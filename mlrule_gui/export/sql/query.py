"""The query. Per label it finds the first matching rule, as +n if rule n predicts it and −n if it rules it out.

Stops are applied last: a label is predicted if its first rule comes no later than the first matching stop. A rule that
tests a label goes into a later step than the rules that set it, and all others share a step, so the steps are few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import assert_never

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine import phrases
from mlrule_gui.engine.conditions import Category, ColumnTerm, Condition, LabelIs, Missing, NothingYet, Term, Threshold
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError, suggestion
from mlrule_gui.export.sql.categories import read_category
from mlrule_gui.export.sql.dialects import DIALECTS, ROW, Dialect, joined, quoted, select
from mlrule_gui.export.typed_categories import ValueOutcomes

PREAMBLE = """\
-- A decision list from mlrule-gui, for {title}. To each row it adds pred_<label>, 0 or 1, for every label.
-- step_0 reads the tested columns. Later steps keep, per label, the first rule that matches: n if rule n predicts the
-- label, -n if it rules it out, 0 if none does. "stop" is the first stopping rule to match; later rules do not count.
"""


def to_sql(
    model: DecisionList, dialect: str = "sqlite", table: str = "data", read_options: ReadOptions | None = None
) -> str:
    target = find_dialect(dialect)
    _check_names(model, target, table)
    query = _Query(model, target, read_options or ReadOptions())
    has_percentages = any(query.read_options.units.get(column.name) == "%" for column in model.needed_columns())
    hint = "-- Columns of percentages must hold fractions: 0.15 for 15%.\n" * has_percentages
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
    """Its keys are quoted column names: the tested columns, one state per label, and the stop."""

    def __init__(self, model: DecisionList, dialect: Dialect, read_options: ReadOptions) -> None:
        self.model, self.dialect, self.read_options = model, dialect, read_options
        self.tests: dict[str, list[Condition]] = defaultdict(list)  # by column
        self.inputs = {column.name: column for column in model.needed_columns()}
        wanted = ["stop", *(f"rule for {label}" for label in model.labels)]
        self.stop, *states = map(quoted, _distinct(wanted, self.inputs, dialect))
        self.state = dict(zip(model.labels, states, strict=True))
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
        for name in test.columns:
            self.tests[name].append(test)
            reads.append(self._name(name))
        match test:
            case Threshold(kind="date"):
                day, _, time = phrases.date_text(test.value).partition(" ")
                return f"{self._term(test.term)} {test.op} '{day} {time or '00:00:00'}'"
            case Threshold():
                return f"{self._term(test.term)} {test.op} {self.dialect.number(float(test.value))}"
            case Category():
                values = list(map(self.dialect.text, test.accepted(test.term.as_column(self.inputs).values)))
                if len(values) > 1:
                    return f"{self._term(test.term)} IN ({', '.join(values)})"
                return f"{self._term(test.term)} = {values[0]}" if values else "FALSE"
            case Missing():
                return f"{self._term(test.term)} IS {'NOT ' * test.negated}NULL"
            case LabelIs():
                if (state := self.state[test.label]) not in self.written:
                    return "FALSE"
                reads.append(state)
                return f"{state} BETWEEN " + (f"1 AND {number - 1}" if test.value else f"{1 - number} AND -1")
            case NothingYet():
                states = [state for state in self.written if state != self.stop]
                reads += states
                return joined([f"{state} NOT BETWEEN 1 AND {number - 1}" for state in states], " AND ") or "TRUE"
        assert_never(test)

    def _term(self, term: Term) -> str:
        """An expression on the columns that step_0 has read. It is NULL where the term is missing."""
        match term:
            case ColumnTerm(name):
                return self._name(name)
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
                return dialect.as_time(cell)
            case "numeric":
                number = dialect.as_number(cell)
                if self.read_options.decimal != ",":
                    return number
                error = dialect.error(f"CAST({cell} AS TEXT)", "the point may part thousands", "DOUBLE PRECISION")
                return f"CASE WHEN {dialect.is_grouped(cell)}\n      THEN {error}\n      ELSE {number} END"
        assert_never(column.kind)

    def text(self, table: str) -> str:
        dialect = self.dialect
        inputs = {self._name(name): self._read_cell(column) for name, column in self.inputs.items()}
        inputs = {name: cell for name, cell in inputs.items() if name in self.read}
        first = [*dialect.carried, *(f"{cell} AS {name}" for name, cell in inputs.items())]
        steps = [self._step(0, first or ["0 AS unused"], dialect.source.format(table=table))]
        states: dict[str, None] = {}
        for step in range(1, len(self.cases) + 1):
            cases = self.cases[step]
            kept = [*dialect.carried, *(name for name in inputs if self.read[name] > step)]
            kept += [state for state in states if state not in cases]
            columns = [", ".join(kept)] if kept else []
            for state, whens in cases.items():
                lines = [f"WHEN {state} <> 0 THEN {state}"] * (state in states) + whens
                columns.append("\n      ".join(["CASE", *lines, f"ELSE 0 END AS {state}"]))
            states |= dict.fromkeys(cases)
            steps.append(self._step(step, columns, f"FROM step_{step - 1}"))
        answers = zip(answer_names(self.model, dialect), self.state.values(), strict=True)
        expressions = {quoted(name): self._answer(state) for name, state in answers}
        return dialect.frame(table, ", ".join(steps), f"step_{len(steps) - 1}", expressions)

    def _step(self, step: int, columns: list[str], source: str) -> str:
        return self.dialect.step.format(name=f"step_{step}", body=f"{select(columns, '  ')}\n  {source}".rstrip())

    def _answer(self, state: str) -> str:
        if state not in self.written:
            return "0"
        in_time = f" AND ({self.stop} = 0 OR {state} <= {self.stop})" if self.stop in self.written else ""
        return f"CASE WHEN {state} > 0{in_time} THEN 1 ELSE 0 END"
