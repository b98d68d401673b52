"""The HTML report: one file with no scripts and no links out. Also the table that a notebook shows."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from mlrule_gui.engine.analysis.coverage import coverage, flow
from mlrule_gui.engine.analysis.figures import Figures, rule_figures
from mlrule_gui.engine.analysis.gains import gains
from mlrule_gui.engine.analysis.importance import most_important
from mlrule_gui.engine.analysis.length import quality_by_length
from mlrule_gui.engine.analysis.no_rule import why_no_rule
from mlrule_gui.engine.analysis.structure import dependencies, shared_heads, statistics
from mlrule_gui.engine.analysis.summary import summarise
from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.conditions import body_phrases
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import whole
from mlrule_gui.export import first_page
from mlrule_gui.export.documents import how_to_read, rate_cells, records, undecided
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.rates import RATES_NOTE, rate_title
from mlrule_gui.export.report_scores import ReportScores
from mlrule_gui.plots.style import label_colour, new_figure
from mlrule_gui.run import Run

HEAD_WIDTH = 15  # characters of a label that stay on one line, however long the bodies are


class Plot(NamedTuple):
    source: str
    title: str
    caption: str


def to_html(run: Run, title: str, examples: Examples | None, rows_name: str) -> str:
    """Without examples, it has no scores. `rows_name` says which rows they are."""
    model = run.rule_list()
    training = examples if examples and examples.fingerprint == run.fingerprint else None
    yes = first_page.yes_label(model, examples)
    no_rule = why_no_rule(model, run.settings, training, run.stopped_early)
    unfound = [label for why in no_rule for label in why.labels]
    figures = rule_figures(model, examples)
    scores = ReportScores.of(model, examples) if examples else None
    scored = _scores(model, examples, scores, figures) if examples and scores else {"scored": None}
    return _template("report.html").render(
        title=title,
        run=run,
        yes=yes,
        size=statistics(model),
        learner=LEARNERS[run.settings.learner].title,
        settings=run.settings.changed_in_words(),
        how_to_read=how_to_read(model),
        no_rule=list(map(str, no_rule)),
        colours=_colours(model),
        plots=_plots(model, examples, training, yes),
        **first_page.contents(run, title, examples, rows_name, scores, figures, unfound),
        **_rule_table(model) | scored,
    )


def rules_html(model: DecisionList) -> str:
    """The rules alone, for a notebook."""
    return _template("notebook.html").render(**_rule_table(model))


def _rule_table(model: DecisionList) -> dict[str, Any]:
    rules_out = any(not value for rule in model.rules for _, value in rule.head)
    return {
        "rules": _rules(model),
        "head_width": min(max(map(len, model.labels)), HEAD_WIDTH) + 3 + len("not ") * rules_out,
        "rate_title": rate_title(model),
        "rate_cells": rate_cells(model),
        "rates_note": RATES_NOTE,
        "undecided": str(undecided(model) or ""),
        "most_important": None,
        "figure_titles": (),
        "shows_stops": not model.first_match_decides,
    }


def _colours(model: DecisionList) -> dict[str, str]:
    return {label: label_colour(q) for q, label in enumerate(model.labels)}


def _rules(model: DecisionList) -> list[dict[str, Any]]:
    """With each rule's right and wrong labels in training."""
    colours = _colours(model)
    return [
        {
            "record": record,
            "parts": list(map(str, body_phrases(rule.body))),
            "head": [(str(item), item.value, colours[item.label]) for item in rule.head],
            "right": record.right,
            "wrong": record.wrong,
        }
        for rule, record in zip(model.rules, records(model), strict=True)
    ]


def _scores(model: DecisionList, examples: Examples, scores: ReportScores, figures: list[Figures]) -> dict[str, Any]:
    measures, baseline, by_label = scores
    suitable = Target.of(examples, model).measures
    per_rule = zip(_rules(model), coverage(model, examples), figures, strict=False)
    rules = [rule | {"right": c.right, "wrong": c.wrong, "figures": own.texts()} for rule, c, own in per_rule]
    label_rows = zip(model.labels, by_label.tp, by_label.fp, by_label.fn, strict=True)
    return {
        "rules": rules,
        "figure_titles": ("Precision", "Recall", "Lift"),
        "scored": examples.weighted_count,
        "most_important": most_important(model, examples),
        "measures": [(own, measures[key], baseline[key]) for key, own in suitable.items() if key in measures],
        "labels": [(label, label_colour(q), *rest) for q, (label, *rest) in enumerate(label_rows)],
    }


def _plots(model: DecisionList, examples: Examples | None, training: Examples | None, yes: str | None) -> list[Plot]:
    """Only those that have something to show for this kind of target."""
    from mlrule_gui.plots.dependencies import plot_dependencies
    from mlrule_gui.plots.gains import plot_gains
    from mlrule_gui.plots.labels import plot_cooccurrence, plot_frequencies
    from mlrule_gui.plots.lists import plot_flow, plot_length

    plots, height = [], 3.0 if len(model.labels) <= 8 else 4.2

    def add(plot: Callable[..., None], values: object, title: str, caption: str, height: float = 3.0) -> None:
        plots.append(Plot(_svg(plot, values, height), title, caption))

    if examples and model.rules and yes and (training or flagged_label(model)):  # else the tiers have no fair order
        caption = "If rows were flagged from the highest rate down, rule by rule: the share of the real cases found."
        add(plot_gains, gains(model, yes, examples, examples), "What would more flags find?", caption)
    if examples and model.rules and not yes and model.exclusive:
        plot = partial(plot_length, titles={"subset_accuracy": "Accuracy", "macro_f1": "Macro-F1"})
        caption = "The scores if the list were cut after each rule. In macro-F1, rare classes count as much as others."
        add(plot, quality_by_length(model, examples), "Would fewer rules do?", caption)
    elif examples and model.rules and not yes:
        caption = (
            "The scores if the list were cut after each rule. Micro-F1 balances false alarms and misses, subset "
            "accuracy counts rows with every label right, and Hamming accuracy counts right yes/no answers."
        )
        add(plot_length, quality_by_length(model, examples), "Would fewer rules do?", caption)
    if examples and model.rules:
        caption = "What each rule does with the rows that reach it."
        add(plot_flow, flow(coverage(model, examples), examples.weighted_count), "Where are the rows decided?", caption)
    if examples and not yes:
        summary = summarise(examples)
        add(plot_frequencies, summary, "How common is each label?", "The true labels of the scored rows.", height)
        if (examples.truth.sum(axis=1) > 1).any():
            caption = "Read along a line: of the rows with that label, the share that also has each other one."
            add(plot_cooccurrence, summary, "Which labels come together?", caption, height)
    if not yes and (dependencies(model) or shared_heads(model)):
        caption = (
            "An arrow leads from a label that a rule tests to a label that it sets. "
            "A dotted line joins labels that one rule predicts together."
        )
        add(plot_dependencies, model, "Which labels rest on others?", caption, height + 0.4)
    return plots


def _svg(plot: Callable[..., None], values: object, height: float) -> str:
    """The plot as a data URL. Its text stays text, so that the browser's fonts supply every script."""
    import matplotlib

    figure, content = new_figure(5.0, height), io.BytesIO()
    plot(figure.subplots(), values)
    with matplotlib.rc_context({"svg.hashsalt": "mlrule", "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()


@cache
def _template(name: str) -> jinja2.Template:
    folder = files("mlrule_gui.resources") / "report"
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"text": printable, "count": lambda count: f"{whole(count):,}", "percent": "{:.1%}".format}
    environment.filters["clipped"] = first_page.clipped
    return environment.get_template(name)
