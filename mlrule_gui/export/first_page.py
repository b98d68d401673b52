"""The report's first page, for a manager: what is predicted, how well, by which rules, and on which rows."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from mlrule_gui.engine.analysis.figures import Figures
from mlrule_gui.engine.analysis.tiers import with_last_tier
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.conditions import body_phrases
from mlrule_gui.engine.evaluation.left_out import left_out_by
from mlrule_gui.engine.plurals import name_list, several
from mlrule_gui.engine.rules import DecisionList, LabelValue, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import weighted_sum, whole
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.plain_table import text_width
from mlrule_gui.export.report_scores import ReportScores
from mlrule_gui.run import Run

HEADLINES = {  # by whether each row has one class
    False: {
        "subset_accuracy": "of the rows get every label right",
        "micro_precision": "of the predicted labels are true",
        "micro_recall": "of the true labels are found",
    },
    True: {
        "subset_accuracy": "of the rows get the right class",
        "macro_precision": "of a class's predictions are right, on average",
        "macro_recall": "of a class's rows are found, on average",
    },
}

# What fits on A4 and on Letter, in a wide font. A rule's padding counts as part of a line.
PAGE_LINES, RULE_PADDING = 40, 0.45
PAGE_WIDTH, BODY_WIDTH, HEAD_WIDTH = 100, 46, 17  # characters
MOST_CONDITIONS, MOST_LABELS = 6, 3


class Headline(NamedTuple):
    value: float | None
    words: str
    comparison: str


class BriefRule(NamedTuple):
    """A rule in a few lines."""

    number: int | None  # None for the rows that no rule decides
    name: str
    note: str
    conditions: list[str]
    head: Sequence[LabelValue]
    more_labels: int
    stops: bool
    figures: Figures

    @property
    def lines(self) -> float:
        rows = [""]  # a condition starts a new line unless it fits on the last
        for condition in self.conditions:
            if rows[-1] and _lines_of(f"{rows[-1]} AND {condition}", BODY_WIDTH) > 1:
                rows.append("")
            rows[-1] += f"AND {condition}"
        body = sum(_lines_of(text, BODY_WIDTH) for text in (self.name, self.note, *rows))
        head = sum(1.15 * _lines_of(clipped(str(literal), 40), HEAD_WIDTH) for literal in self.head)
        return max(body, head + bool(self.more_labels) + self.stops, 1 + self.figures.few_rows) + RULE_PADDING


def contents(
    run: Run,
    title: str,
    examples: Examples | None,
    rows_name: str,
    scores: ReportScores | None,
    figures: Sequence[Figures],
    unfound: list[str],
) -> dict[str, Any]:
    """What its template shows. No rule predicts the `unfound` labels."""
    model = run.rule_list()
    yes, warnings = yes_label(model, examples), []
    if examples and examples.fingerprint == run.fingerprint:
        made = "rates were counted on" if run.origin == "written" else "rules were learned from"
        warnings.append(f"The {made} these same rows. Expect lower scores on new ones.")
    if unfound:
        warnings.append(f"Never predicted: {name_list([clipped(label, 30) for label in unfound], 3)}.")
    texts = {"purpose": _purpose(run, yes), "legend": _legend(run, examples), "rows": _rows(run, examples, rows_name)}
    large_title = clipped(title, 90) * 3  # as its letters are larger
    brief = _brief_rules(model, figures, [large_title, *texts.values(), *(f"{text:110}" for text in warnings)])
    return texts | {
        "warnings": warnings,
        "flagged": clipped(flagged_label(model) or "", 12),
        "headlines": _headlines(run, scores, yes) if scores else [],
        "brief": brief,
        "unshown": sum(rule.enabled for rule in model.rules) - sum(rule.number is not None for rule in brief),
    }


def clipped(text: str, most: int) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _lines_of(text: str, width: int) -> int:
    return math.ceil((text_width(text) + sum(map(str.isupper, text)) / 4) / width)


def yes_label(model: DecisionList, examples: Examples | None) -> str | None:
    """For a yes/no target, the label to find: the only one, or the rarer class."""
    if len(model.labels) != 1 + model.exclusive:
        return None
    rarer = weighted_sum(examples.truth, examples.weights).argmin() if examples else -1
    return flagged_label(model) or model.labels[rarer]


def _finding(run: Run, label: str) -> str:
    """A row with the label, as in "Churn is Yes"."""
    target = run.read_options.target
    return f"{clipped(target, 30)} is {clipped(label, 30)}" if target else f"{clipped(label, 40)} applies"


def _purpose(run: Run, yes: str | None) -> str:
    model, target = run.rule_list(), run.read_options.target
    labels = name_list([clipped(label, 30) for label in model.labels], 5)
    columns = name_list([clipped(column.name, 24) for column in model.needed_columns()], 8)
    if yes:
        what = f"Whether {_finding(run, yes)}."
    elif model.exclusive:
        what = f"{clipped(target, 30) if target else 'The class'}, as one of {len(model.labels):,} classes: {labels}."
    else:
        what = f"Which of {several(len(model.labels), 'label')} a row has: {labels}."
    return what + f" The rules look at {columns}." * bool(columns)


def _legend(run: Run, examples: Examples | None) -> str:
    model = run.rule_list()
    flagged = flagged_label(model)
    order = "The first rule that matches decides." if model.first_match_decides else "Every rule that matches counts."
    if not model.first_match_decides:
        order += (
            " Where two disagree the earlier one wins"
            + ", and STOP ends the list" * any(r.stops for r in model.rules)
            + "."
        )
    hits = f"in which {_finding(run, flagged)}" if flagged else "for which it is right"
    return (
        f"{order} Precision: the share of a rule's rows {hits}, with its 95% interval. "
        "Recall: its share of all such cases. Lift: its precision against rows picked at random."
        + " A final * stands for any ending." * model.has_keywords
        + " These figures are from the training rows." * (examples is None)
    )


def _rows(run: Run, examples: Examples | None, rows_name: str) -> str:
    model, weight = run.rule_list(), run.read_options.weight
    weighted = f" and their weights in '{clipped(weight, 30)}'" if weight else ""
    edited = sum(rule.origin == "edited" for rule in model.rules)
    made = "Not learned, only counted on" if run.origin == "written" else "Learned from"
    sentences = [
        examples and f"Scored on {whole(examples.weighted_count):,} {clipped(rows_name, 240)}.",
        run.training_rows and f"{made} {several(run.training_rows, 'row')}{weighted}.",
        edited and f"{several(edited, 'rule')} written or changed, by hand or by an update.",
        run.stopped_early and "Learning was stopped early.",
        run.origin != "written" and left_out_by(run.settings, model.columns),
    ]
    return " ".join(text for text in sentences if isinstance(text, str) and text) or "The model names no rows."


def _headlines(run: Run, scores: ReportScores, yes: str | None) -> list[Headline]:
    model = run.rule_list()
    measures, baseline, by_label = scores
    if not yes:
        shown = ((key, words) for key, words in HEADLINES[model.exclusive].items() if key in measures)
        return [Headline(measures[key], words, _without_rules(key, baseline[key])) for key, words in shown]
    tp, fp, fn, tn = (float(count[model.labels.index(yes)]) for count in by_label)
    rows = tp + fp + fn + tn
    return [
        Headline(
            tp / (tp + fp) if tp + fp else None,
            "of the flagged rows are right",
            f"Among all rows, {_finding(run, yes)} in {(tp + fn) / rows:.1%}",
        ),
        Headline(
            tp / (tp + fn) if tp + fn else None,
            "of the real cases are found",
            f"The rules flag {(tp + fp) / rows:.1%} of all rows",
        ),
        Headline(
            (tp + tn) / rows, "of all answers are right", _without_rules("subset_accuracy", baseline["subset_accuracy"])
        ),
    ]


def _without_rules(measure: str, score: float) -> str:
    return "Giving every label would find all" if measure == "micro_recall" else f"Without rules: {score:.1%}"


def _brief_rules(model: DecisionList, figures: Sequence[Figures], other_texts: Sequence[str]) -> list[BriefRule]:
    """As many of the rules that are switched on, from the top, as fit on the page beside its other texts."""
    rules = zip(with_last_tier(model).rules, figures, strict=True)
    brief = [_brief(model, index, *pair) for index, pair in enumerate(rules) if pair[0].enabled]
    room = PAGE_LINES - sum(_lines_of(text, PAGE_WIDTH) for text in other_texts)
    return [rule for rule, end in zip(brief, accumulate(rule.lines for rule in brief), strict=True) if end <= room]


def _brief(model: DecisionList, index: int, rule: Rule, figures: Figures) -> BriefRule:
    conditions = [clipped(str(phrase.brief()), 110) for phrase in body_phrases(rule.body)]
    if len(conditions) > MOST_CONDITIONS + 1:
        conditions[MOST_CONDITIONS:] = [f"{len(conditions) - MOST_CONDITIONS} more"]
    is_single = model.first_match_decides
    return BriefRule(
        number=index + 1 if index < len(model.rules) else None,
        name=clipped(rule.name, 80),
        note=clipped(rule.note, 160),
        conditions=conditions or ["otherwise" if index and is_single else "always"],
        head=rule.head[:MOST_LABELS],
        more_labels=len(rule.head[MOST_LABELS:]),
        stops=rule.stops and not is_single,
        figures=figures,
    )
