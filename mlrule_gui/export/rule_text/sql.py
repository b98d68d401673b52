"""Reads SQL's CASE expressions. Each comparison is put into the syntax of typed rules, and read by their parser."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from glob import escape
from itertools import islice

import sqlglot
from sqlglot import exp

from mlrule_gui.engine.conditions import Category
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.errors import InputError, require
from mlrule_gui.export.rule_text.conditions import ConditionParser
from mlrule_gui.export.rule_text.logic import MAX_DEPTH, Bodies, all_of, any_of, negation
from mlrule_gui.export.rule_text.rules import MAX_RULES
from mlrule_gui.export.rule_text.scanner import RuleTextError, Scanner, in_quotes
from mlrule_gui.export.rule_text.schema import Schema, value_meaning, yes_or_no

MAX_LENGTH = 200_000
_DIALECTS = ("sqlite", "postgres")  # the first reads every style of quoted name, and the second `::` and intervals
_SIGNS: dict[type, str] = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_OPERATORS: dict[type, str] = {exp.Sub: "-", exp.Div: "/", exp.Mul: "*"}
_FLIPPED = str.maketrans("<>", "><")

Node = exp.Expr


class CaseParser:
    def __init__(self, text: str, schema: Schema) -> None:
        self._text, self._schema = text, schema

    def rules(self) -> list[Rule]:
        """A CASE gives yes or no for the label that it is named after, or else it gives names of classes or labels."""
        cases, rules, labels = list(self._cases()), list[Rule](), list[str | None]()
        for named in cases:
            with self._placing(named.args.get("alias") or named):
                case = named.unalias().unnest()
                label = self._label_of(case, named.alias)
                require(label is not None or len(cases) == 1, "Classes come from one CASE, and this query has several.")
                require(label not in labels, f"An earlier CASE is for '{label}' already.")
                labels.append(label)
                own = list(islice(self._branches(case, [()], label, 0), MAX_RULES + 1))
                require(len(rules) + len(own) <= MAX_RULES, f"A text can hold up to {MAX_RULES:,} rules.")
            while own and not any(value for _, value in own[-1].head):  # what no rule predicts is absent anyway
                own.pop()
            rules += own
        return rules

    def _cases(self) -> Iterator[Node]:
        first, *others = self._statements()
        with self._placing(others[0] if others else first):
            require(not others, "Only one statement can be imported. Put every CASE into one SELECT.")
            query = first.expression if isinstance(first, exp.Create) and first.expression else first
            selected = query.expressions if isinstance(query, exp.Select) else [query]
            require(any(node.find(exp.Case) for node in selected), "There is no CASE WHEN … THEN … END to import.")
        for key, part in query.args.items() if isinstance(query, exp.Select) else ():
            part = part[0] if isinstance(part, list) and part else part
            if isinstance(part, Node) and key not in ("expressions", "order"):
                with self._placing(part):
                    is_table = isinstance(part, exp.From) and isinstance(part.this, exp.Table)
                    require(is_table, "Only SELECT … FROM one table can be imported. Keep the CASE, and remove this.")
        for node in selected:
            if node.find(exp.Case):
                with self._placing(node):
                    require(isinstance(node.unalias().unnest(), exp.Case), "A CASE must stand alone in its column.")
                yield node

    def _statements(self) -> list[Node]:
        faults = []
        for dialect in _DIALECTS if len(self._text) <= MAX_LENGTH else ():
            try:
                nodes = sqlglot.parse(self._text, dialect, max_nodes=1_000 + 5 * len(self._text))  # it backtracks
                return [node for node in nodes if node] or [exp.Null()]
            except Exception as error:  # on broken SQL, sqlglot raises more than its own errors
                faults.append(self._syntax_error(error))
        too_long = RuleTextError(f"SQL can have up to {MAX_LENGTH:,} characters.", self._text, 0, 0)
        raise max(faults, key=lambda fault: fault.start, default=too_long)

    def _syntax_error(self, error: Exception) -> RuleTextError:
        if isinstance(error, RecursionError) or str(error).startswith("Maximum number of AST nodes"):
            return RuleTextError("This SQL is nested too deeply.", self._text, 0, 0)
        if not (details := getattr(error, "errors", None)):
            start = min(getattr(error, "end", None) or 0, len(self._text))
            return RuleTextError("This is not valid SQL. Is a quote or a comment left open?", self._text, start, start)
        fault = details[0]
        before, word = fault["start_context"] or "", fault["highlight"] or ""
        line_start = sum(len(line) + 1 for line in self._text.split("\n")[: max((fault["line"] or 1) - 1, 0)])
        start = max(self._text.find(before + word, max(line_start - len(before + word), 0)), 0) + len(before)
        cause = re.sub(r"^Required keyword.*| but got <.*", "", fault["description"] or "") or "Something is missing"
        return RuleTextError(f"This is not valid SQL. {cause}.", self._text, start, start + len(word))

    @contextmanager
    def _placing(self, node: Node) -> Iterator[None]:
        """Gives an `InputError` the node's place. Only names and literals know theirs."""
        try:
            yield
        except RuleTextError:
            raise
        except InputError as error:
            while not (known := [part.meta for part in node.walk() if "start" in part.meta]) and node.parent:
                node = node.parent
            start, end = min((m["start"] for m in known), default=0), max((m["end"] + 1 for m in known), default=0)
            raise RuleTextError(str(error), self._text, start, end) from None

    # Heads

    def _label_of(self, case: Node, alias: str) -> str | None:
        model, labels = self._schema.model, self._schema.labels
        if model.exclusive:
            return None
        if found := labels.find(alias) or labels.find(alias.removeprefix("pred_")):
            return found[0]
        if len(model.labels) == 1:
            return model.labels[0]
        gives_names = any(labels.find(literal.name) for literal in case.find_all(exp.Literal))
        require(gives_names, f"Name this CASE after its label, with AS.{labels.hint(alias)}")
        return None

    def _branches(self, case: Node, guard: Bodies, label: str | None, depth: int) -> Iterator[Rule]:
        """The first branch that is true decides, since a label is set only once and a rule for classes stops."""
        require(depth <= MAX_DEPTH, f"CASE can be nested up to {MAX_DEPTH} deep.")
        for branch in [*case.args["ifs"], None]:
            result = (branch.args["true"] if branch else case.args.get("default") or exp.Null()).unnest()
            with self._placing(branch or case):
                test = branch.this if branch else None
                if test and case.this:  # CASE plan WHEN 'basic'
                    test = exp.EQ(this=case.this.copy(), expression=test.copy())
                bodies = all_of([guard, self._bodies(test, 0)]) if test else guard
            if isinstance(result, exp.Case):
                yield from self._branches(result, bodies, label, depth + 1)
            else:
                with self._placing(result):
                    head = self._head(result, label)
                yield from (Rule(body, head, stops=label is None) for body in bodies)

    def _head(self, result: Node, label: str | None) -> tuple[LabelValue, ...]:
        if isinstance(result, exp.Null):
            return () if label is None else (LabelValue(label, 0),)
        is_constant = isinstance(result, exp.Literal | exp.Boolean) or isinstance(result.this, exp.Identifier)
        require(is_constant, "THEN and ELSE must give a constant, such as 1, 0 or a class in quotes.")
        word, labels = str(result.this) if isinstance(result, exp.Boolean) else result.name, self._schema.labels
        if label is not None:
            answer = True if label in labels.find(word) else yes_or_no(word)
            require(answer is not None, f"'{label}' is a label, so its CASE must give 1 or 0, and not '{word}'.")
            return (LabelValue(label, 1 if answer else 0),)
        if name := next(iter(labels.find(word)), None) or value_meaning(yes_or_no(word), self._schema.model.labels):
            return (LabelValue(name, 1),)
        require(not self._schema.model.exclusive and yes_or_no(word) is False, _unknown(word, self._schema))
        return ()

    # Bodies

    def _bodies(self, node: Node, depth: int) -> Bodies:
        with self._placing(node := node.unnest()):
            require(depth <= MAX_DEPTH, f"Conditions can be nested up to {MAX_DEPTH} deep.")
            if isinstance(node, exp.And | exp.Or):
                parts = [self._bodies(part, depth + 1) for part in node.flatten()]
                return all_of(parts) if isinstance(node, exp.And) else any_of(parts)
            if isinstance(node, exp.Not):
                return negation(self._bodies(node.this, depth + 1))
            if isinstance(node, exp.Boolean):
                return [()] if node.this else []
            bodies = self._like(node) if isinstance(node, exp.Like | exp.ILike) else self._read(_test_text(node))
            return negation(bodies) if node.args.get("negate") else bodies

    def _read(self, text: str) -> Bodies:
        scanner = Scanner(text)
        try:
            bodies = ConditionParser(scanner, self._schema).bodies()
        except RuleTextError as error:
            raise InputError(error.cause) from None
        require(scanner.at == len(text), "A rule compares a column, or a formula of two columns, with a constant.")
        return bodies

    def _like(self, node: Node) -> Bodies:
        """On a column of categories, it is the set of those that match."""
        (name,) = self._read(f"{_text(node.this)} is missing")[0][0].columns[:1]
        column, pattern = self._schema.columns[name], node.expression
        hint = f"Keywords are whole words. Write this rule as text: IF {name} mentions …"
        require(column.kind == "nominal", f"LIKE can be imported only for categories. {hint * column.holds_text}")
        require(pattern.is_string and "\\" not in pattern.name, "LIKE needs a constant pattern without a backslash.")
        glob = "".join({"%": "*", "_": "?"}.get(sign) or escape(sign) for sign in pattern.name)
        found = tuple(value for value in column.values if fnmatchcase(value.lower(), glob.lower()))
        is_clear = isinstance(node, exp.ILike) or all(fnmatchcase(value, glob) for value in found)
        require(is_clear, "Databases differ on whether this ignores letter case. Use ILIKE, or the exact case.")
        require(bool(found), f"No category of {name} is like '{pattern.name}'.")
        return [(Category(name, found),)]


def _unknown(word: str, schema: Schema) -> str:
    return f"There is no {schema.labels.what} '{word}'.{schema.labels.hint(word)}"


def _test_text(node: Node) -> str:
    if sign := _SIGNS.get(type(node)):
        left, right = node.this, node.expression
        if not left.find(exp.Column):
            left, right, sign = right, left, sign.translate(_FLIPPED)
        return f"{_text(left)} {sign} {_text(right)}"
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
        return f"{_text(node.this)} is missing"
    if isinstance(node, exp.In) and node.expressions:
        return f"{_text(node.this)} in ({', '.join(map(_text, node.expressions))})"
    if isinstance(node, exp.Between) and not node.args.get("symmetric"):
        return f"{_text(node.this)} between {_text(node.args['low'])} and {_text(node.args['high'])}"
    return f"{_text(node)} = true"


def _text(node: Node, depth: int = 0) -> str:
    """A term or a value."""
    node = node.unnest()
    require(not isinstance(node, exp.Null), "A comparison with NULL is never true. Use IS NULL.")
    if isinstance(node, exp.Column) or node.is_string:
        return in_quotes(node.name)
    if isinstance(node, exp.Boolean | exp.Literal) or (isinstance(node, exp.Neg) and node.is_number):
        return node.sql(comments=False)
    if isinstance(node, exp.Cast) and node.this.is_string:
        return _text(node.this)
    if isinstance(node, exp.Interval) and isinstance(node.this, exp.Literal):
        return in_quotes(f"{node.this.name} {node.text('unit')}")
    if isinstance(node, exp.Extract) and node.name.lower() == "hour" and not depth:
        return f"hour of {_text(node.expression, 1)}"
    if (operator := _OPERATORS.get(type(node))) and not depth:
        return f"{_text(node.this, 1)} {operator} {_text(node.expression, 1)}"
    name = node.name if isinstance(node, exp.Anonymous) else node.key
    raise InputError(f"{name.upper()} cannot be imported here. A rule compares a column with a constant.")
