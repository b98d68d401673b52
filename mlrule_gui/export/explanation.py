"""One row's explanation as plain text."""

import textwrap
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from mlrule_gui.data.dataset import Dataset
from mlrule_gui.engine.analysis.row import (
    LONG_LIST,
    RowWalk,
    brief_phrase,
    computed_values,
    fired_words,
    relevant_rules,
    single_row,
    walk_row,
)
from mlrule_gui.engine.analysis.why_not import why_not
from mlrule_gui.engine.conditions.bodies import columns_of, combined
from mlrule_gui.engine.neural.net import Net
from mlrule_gui.engine.phrases import cell_text
from mlrule_gui.engine.rules import DecisionList, head_text
from mlrule_gui.export.documents import undecided
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.plain_table import table_lines
from mlrule_gui.export.rates import percent, rates_text, shown_rates
from mlrule_gui.run import Run

_MAX_TEXT = 500  # characters
_MAX_SCORES = 20


def explanation(
    run: Run, data: Dataset, row: int, why: Sequence[str] = (), fixed: Collection[str] = (), every_rule: bool = False
) -> str:
    """What the row gets, and how. For the labels in `why`, also the smallest change that keeps the `fixed` columns."""
    answers = [why_not(run.rule_list(), data.table, row, label, fixed=fixed) for label in why]
    ids = "".join(f", {name} {data.passed[name][row]}" for name in data.read_options.ids or ())
    true = [data.labels[q] for q in data.truth[row].nonzero()[0]] if data.known[row] else None
    lines = [f"Row {row + 1:,}{ids}"]
    if isinstance(run.model, Net):
        lines += _net_lines(run.model, data, row, true)
    else:
        lines += _list_lines(run.model, walk_row(run.model, data.table, row), true, why, every_rule)
    for answer in answers:
        lines += ["", answer.reason, answer.remedy]
    return "\n".join(map(printable, lines))


def _label_lines(predicted: list[str], true: list[str] | None) -> Iterator[str]:
    yield f"Predicted: {', '.join(predicted) or 'no label'}"
    if true is not None:
        yield f"True: {', '.join(true) or 'no label'}"
    yield ""


def _net_lines(net: Net, data: Dataset, row: int, true: list[str] | None) -> Iterator[str]:
    alone = single_row(data.table, row)
    yield from _label_lines([net.labels[q] for q in net.predict(alone)[0].nonzero()[0]], true)
    scores = net.scores(alone)[0]
    highest = np.argsort(-scores, kind="stable")[:_MAX_SCORES]
    yield from table_lines(["Label", "Score"], ([net.labels[q], percent(scores[q])] for q in highest))


def _list_lines(
    rules: DecisionList, walk: RowWalk, true: list[str] | None, why: Sequence[str], every_rule: bool
) -> Iterator[str]:
    fired = [rule for rule, visit in zip(rules.rules, walk.visits, strict=True) if visit.status == "fired"]
    for name in dict.fromkeys([*walk.row.texts, *columns_of(test for rule in fired for test in rule.body)]):
        yield f"{name}: {textwrap.shorten(cell_text(walk.row, name, 0), _MAX_TEXT, placeholder=' …')}"
    for term, value in computed_values(rules.conditions(), walk.row).items():
        yield f"{term}: {value}"
    yield from _label_lines([f"{label} (rule {walk.set_by[label] + 1})" for label in walk.predicted], true)
    shown = [number for number, visit in enumerate(walk.visits) if visit.status != "not reached"]
    if walk.row.texts and len(shown) > LONG_LIST and not every_rule:
        shown = relevant_rules(rules, walk, [*(true or ()), *why])
        yield f"{len(shown):,} of {len(rules.rules):,} rules matter for this row. The others are left out."
    yield from _walk_lines(rules, walk, shown)


def _walk_lines(rules: DecisionList, walk: RowWalk, shown: list[int]) -> Iterator[str]:
    lines, rates = [], shown_rates(rules)
    for index in shown:
        rule, visit = rules.rules[index], walk.visits[index]
        if visit.status == "fired":
            body = " AND ".join(str(brief_phrase(part, walk.row)[0]) for part in combined(rule.body))
            words = fired_words(rule, walk.row)
            actions = [f"MATCHES ({body or 'always'}){' on ' * bool(words)}{words}"]
            actions += [f"sets {head_text(visit.written)}"] * bool(visit.written)
            own = [rate for rate in rates[index] if rate in visit.rates]
            actions += [f"rate of {rates_text(own)}"] * bool(own)
            actions += [f"too late for {', '.join(name for name, _ in visit.too_late)}"] * bool(visit.too_late)
            outcome = "; ".join(actions + ["STOP"] * rule.stops)
        elif visit.status == "failed":
            outcome = visit.failed[0].failure(walk.row)
        else:
            outcome = "switched off" if visit.status == "off" else visit.status
        lines.append([f"{index + 1} {rule.name}".strip(), head_text(rule.head), outcome])
    if lines:
        yield from table_lines(["Rule", "Then", "For this row"], lines)
    if (answer := undecided(rules)) and not walk.set_by and walk.stopped_by is None:
        yield f"No rule decides this row. The rate of {answer.label} in such rows is {percent(rules.unset_rates[0])}."
