"""The query. Per label, a CASE finds the first matching rule. The cleaning of the columns follows, as its subquery.

Stops are applied last: the first matching stop decides a label, unless that label's rule comes before it. A rule that
tests a label goes into a later step than the rules that set it, and all others share a step, so the steps are few.
Where every rule decides all labels, one CASE serves them all.
"""

import re
from collections import defaultdict
from typing import NamedTuple, assert_never

from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.engine.conditions import (
    Category,
    ColumnTerm,
    Condition,
    Equals,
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
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule, head_text
from mlrule_gui.errors import require
from mlrule_gui.export.documents import caption
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.sql.answers import among, predicting, prediction, score
from mlrule_gui.export.sql.cells import compute, read_cell
from mlrule_gui.export.sql.dialects import Dialect, Query, find_dialect, joined
from mlrule_gui.export.sql.names import Namer, check_names, column_namer

TEXT_HINT = """\
-- A text is read as its words or items in lower case, with a space on either side of each. So ' card ' finds a word,
-- and ' card' a prefix. Only the letters of these rules are folded: to add a keyword, edit the model and export again.
"""
CLEAN_HINT = "-- It takes the columns to be clean: numbers, categories spelt as in the rules, and NULL for every gap.\n"

STOP = None
"""Among the labels, it stands for the first rule that ends the list for a row."""


def to_sql(
    model: DecisionList,
    dialect: str = "sqlite",
    table: str = "data",
    read_options: ReadOptions | None = None,
    clean: bool = False,
) -> str:
    target, read_options, needed = find_dialect(dialect), read_options or ReadOptions(), model.needed_columns()
    check_names(model, target, table)
    has_percentages = any(read_options.units.get(column.name) == "%" for column in needed)
    writer = _Writer(model, target, table, read_options, clean)
    added = "the deciding rule, score_<label> and pred_<label> (0 or 1)" if writer.has_room else "pred_<label> (0 or 1)"
    return (
        f"-- A decision list from mlrule-gui, for {target.title}. It adds {added}.\n"
        + CLEAN_HINT * clean
        + "-- Columns of percentages must hold fractions: 0.15 for 15%.\n" * has_percentages
        + TEXT_HINT * any(column.holds_text for column in needed)
        + f"{target.frame(writer.query())};\n"
    )


def _comment(text: str) -> str:
    """One line. Spark would go on after a final backslash, and it and sqlcmd fill in `${x}` and `$(x)`."""
    return "-- " + re.sub(r"\$(?=[{(])", "$ ", printable(text)) + "." * text.endswith("\\")


class _When(NamedTuple):
    test: str
    number: int  # of the rule


class _Writer:
    """A state is a column with the number of the first rule to set a label, or to stop; NULL while there is none."""

    def __init__(self, model: DecisionList, dialect: Dialect, table: str, options: ReadOptions, clean: bool) -> None:
        self.model, self.dialect, self.table, self.read_options, self.clean = model, dialect, table, options, clean
        self.inputs = {column.name: column for column in model.needed_columns()}
        rules = [(number, rule) for number, rule in enumerate(model.rules, 1) if rule.enabled]
        labels = model.labels
        self.has_one_case = model.first_match_decides
        self.has_room = len(model.columns) + 4 * len(labels) < dialect.max_columns

        self.namer, self.step_namer = column_namer(model, dialect), Namer(dialect, [table])
        self.predictions = [self._new(f"pred_{label}") for label in labels]
        self.scores = [self._new(f"score_{label}") for label in labels]
        deciding = ["deciding_rule"] if self.has_one_case else [f"rule_{label}" for label in labels]
        self.deciding = list(map(self._new, deciding))
        self.helpers: list[str] = []  # the columns that are no part of the answer
        self.terms: dict[Term, str] = {ColumnTerm(name): self._cleaned(name) for name in self.inputs}
        self.terms |= {t: self._helper(str(t)) for t in terms_of(model.conditions()) if t not in self.terms}

        self.tests: dict[str, list[Condition]] = defaultdict(list)  # by column
        self.steps: dict[int, dict[str | None, list[_When]]] = defaultdict(lambda: defaultdict(list))
        self.written: dict[str | None, int] = {}  # the last step that writes each state, among the rules so far
        self.read: dict[Term, int] = {}  # the last step that reads each term
        self.states: dict[tuple[str | None, int], str] = {}
        for number, rule in rules:
            self._add(number, rule)
        require(
            len(self.steps) <= dialect.max_steps,
            f"Rules that test labels build on one another {len(self.steps):,} deep: too deep for {dialect.title}.",
        )

    def _new(self, name: str) -> str:
        return self.dialect.name(self.namer(name))

    def _helper(self, name: str) -> str:
        self.helpers.append(self._new(printable(name).lstrip()))  # MySQL would trim it
        return self.helpers[-1]

    def _cleaned(self, column: str) -> str:
        dialect = self.dialect
        return self._helper(f"{column}_clean") if dialect.keeps_columns else dialect.name(dialect.clipped(column))

    def _state(self, label: str | None, step: int) -> str:
        """Its name after that step, which writes it."""
        if self.has_one_case:
            return self.deciding[0]
        key = label, step * self.dialect.keeps_columns
        if key not in self.states:
            self.states[key] = self._helper("first_stop" if label is STOP else f"first_{label}")
        return self.states[key]

    def _add(self, number: int, rule: Rule) -> None:
        states: list[str | None] = [label for label, _ in rule.head]
        states += [STOP] * rule.stops
        reads: list[str | None] = []
        test = joined([self._test(condition, number, reads) for condition in rule.body], " AND ")
        earliest = 1 + max((self.written[state] for state in reads), default=0)
        for state in [STOP] if states and self.has_one_case else states:
            step = self.written[state] = max(earliest, self.written.get(state, 1))
            self.steps[step][state].append(_When(test, number))
            self.read |= {term: max(step, self.read.get(term, 0)) for term in terms_of(rule.body)}

    def _test(self, test: Condition, number: int, reads: list[str | None]) -> str:
        """The condition for the rule with this number. It adds the states that it uses to `reads`."""

        def state(label: str) -> str:
            reads.append(label)
            return self._state(label, self.written[label])

        dialect = self.dialect
        match test:
            case LabelIs():
                earlier = predicting(self.model, LabelValue(test.label, test.value), number)
                return among(state(test.label), earlier) if earlier and test.label in self.written else dialect.false
            case NothingYet():
                ones = {q: predicting(self.model, LabelValue(q, 1), number) for q in self.written if q is not STOP}
                tests = [among(f"coalesce({state(q)}, 0)", rules, "NOT IN") for q, rules in ones.items() if rules]
                return joined(tests, " AND ") or dialect.true
        for name in test.columns:
            self.tests[name].append(test)
        term, column = self.terms[test.term], test.term.as_column(self.inputs)
        match test:
            case Threshold(kind="date") | Equals(kind="date"):
                day, _, time = test.value_text.partition(" ")
                return f"{term} {test.op} '{day} {time or '00:00:00'}'"
            case Threshold() | Equals():
                remark = f" /* {test.value_text} */" * (test.kind != "numeric")
                return f"{term} {test.op} {dialect.number(float(test.value))}{remark}"
            case Category():
                values = list(map(dialect.text, test.accepted(column.values)))
                if len(values) > 1:
                    return f"{term} IN ({', '.join(values)})"
                return f"{term} = {values[0]}" if values else dialect.false
            case Mentions() | Includes():
                return self._keyword_test(test, term)
            case Missing() if column.holds_text:
                return f"trim({term}) {'<>' if test.negated else '='} ''"
            case Missing():
                return f"{term} IS {'NOT ' * test.negated}NULL"
        assert_never(test)

    def _keyword_test(self, test: TextTest, text: str) -> str:
        found = [self.dialect.spelt("strpos({}, {}) > 0", text, self.dialect.text(k.pattern)) for k in test.keywords]
        if test.at_least > 1:
            ones = joined([f"CASE WHEN {one} THEN 1 ELSE 0 END" for one in found], "\n        + ")
            return f"{ones} {'<' if test.negated else '>='} {test.at_least}"
        any_found = joined(found, "\n        OR ")
        return "NOT " * test.negated + (f"({any_found})" if len(found) > 1 else any_found)

    def _case(self, label: str | None, step: int, earlier: str | None) -> str:
        """`earlier` is the state before this step, if it has one."""
        lines = [f"WHEN {earlier} IS NOT NULL THEN {earlier}"] if earlier else []
        whens = self.steps[step][label]
        for when in whens:
            rule = self.model.rules[when.number - 1]
            is_last = not when.test and when is whens[-1] and len(whens) > 1
            start = "ELSE" if is_last else f"WHEN {when.test or self.dialect.true} THEN"
            outcome = head_text(rule.head) + " STOP" * (rule.stops and not self.has_one_case)
            lines += [_comment(caption(rule))] * bool(caption(rule)) + [f"{start} {when.number} {_comment(outcome)}"]
        return "\n      ".join(["CASE", *lines]) + f"\n    END AS {self._state(label, step)}"

    def _cleaning(self) -> str:
        """A subquery with the terms that the rules test."""
        dialect = self.dialect
        used = {name for term in self.read for name in term.columns}
        cells = [
            f"{read_cell(column, self.tests[name], dialect, self.read_options, self.clean)}"
            f" AS {self.terms[ColumnTerm(name)]}"
            for name, column in self.inputs.items()
            if name in used
        ]
        source = dialect.source.format(table=dialect.table(self.table))
        remark = "" if self.clean else " -- Reads each tested column as the model does, whatever its type or spelling."
        cleaned = f"({remark}{dialect.step([*dialect.row, *cells] or ['0 AS unused'], source)}) AS cleaned"
        computed = [
            f"{compute(term, [self.terms[ColumnTerm(name)] for name in term.columns], self.inputs, dialect)} AS {name}"
            for term, name in self.terms.items()
            if term in self.read and not isinstance(term, ColumnTerm)
        ]
        return f"({dialect.step(['*', *computed], f'FROM {cleaned}')}) AS computed" if computed else cleaned

    def query(self) -> Query:
        dialect, steps, source = self.dialect, [], self._cleaning()
        states: dict[str | None, str] = {}

        def add_step(name: str, columns: list[str], kept: list[str]) -> str:
            kept = [*dialect.carried, *(kept * (not dialect.keeps_columns))]
            name = dialect.name(step) if (step := self.step_namer(name)) != name else name
            steps.append(f"{name} AS ({dialect.step([', '.join(kept)] * bool(kept) + columns, f'FROM {source}')})")
            return name

        for step in range(1, len(self.steps) + 1):
            cases = {label: self._case(label, step, states.get(label)) for label in self.steps[step]}
            kept = [self.terms[term] for term, last in self.read.items() if last > step]
            kept += [name for label, name in states.items() if label not in cases]
            source = add_step("rules" if step == 1 else f"rules_{step}", list(cases.values()), kept)
            states |= {label: self._state(label, step) for label in cases}
        if not (self.has_one_case and states):
            source = add_step("decided", self._deciding_rules(states), [])
        helpers = [name for name in self.helpers if any(f" AS {name}" in step for step in steps)]
        return Query(dialect.table(self.table), ", ".join(steps), source, self.deciding, helpers, self._answers())

    def _deciding_rules(self, states: dict[str | None, str]) -> list[str]:
        stop, columns = states.get(STOP), []
        for label, name in zip(self.model.labels, self.deciding, strict=False):
            rule = states.get(label) or stop or self.dialect.spelt("CAST(NULL AS BIGINT)")
            if stop and label in states:
                rule = f"CASE WHEN {stop} < {rule} THEN {stop} ELSE coalesce({rule}, {stop}) END"
            columns.append(f"{rule} AS {name}")
        return columns

    def _answers(self) -> list[str]:
        model, dialect, columns = self.model, self.dialect, []
        rules = dialect.passed(self.deciding)
        if self.has_room and not dialect.keeps_columns:
            columns += [r if r == name else f"{r} AS {name}" for r, name in zip(rules, self.deciding, strict=True)]
        by_label = list(zip(model.labels, rules * len(model.labels), self.predictions, self.scores, strict=False))
        if self.has_room:
            columns += [f"{score(model, label, rule, dialect)} AS {name}" for label, rule, _, name in by_label]
        return columns + [f"{prediction(model, label, rule)} AS {name}" for label, rule, name, _ in by_label]
