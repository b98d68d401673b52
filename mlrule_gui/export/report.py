"""The HTML report: one file with no scripts and no links out. Also the table that a notebook shows."""

import base64
import io
import warnings
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from mlrule_gui.engine.analysis.coverage import coverage, flow
from mlrule_gui.engine.analysis.importance import most_important
from mlrule_gui.engine.analysis.length import quality_by_length
from mlrule_gui.engine.analysis.no_rule import why_no_rule
from mlrule_gui.engine.analysis.structure import dependencies, shared_heads, statistics
from mlrule_gui.engine.analysis.summary import summarise
from mlrule_gui.engine.conditions import body_phrases
from mlrule_gui.engine.evaluation.catalogue import MEASURES
from mlrule_gui.engine.evaluation.measures import evaluate, evaluate_baseline, informative, label_counts
from mlrule_gui.engine.learners import LEARNERS
from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.weights import whole
from mlrule_gui.export.documents import how_to_read, rate_cells, records, undecided
from mlrule_gui.export.escaping import printable
from mlrule_gui.export.rates import RATES_NOTE, rate_title
from mlrule_gui.plots.style import label_colour, new_figure
from mlrule_gui.run import Run

HEADLINES = {
    "subset_accuracy": "of the rows get every label right",
    "micro_precision": "of the predicted labels are true",
    "micro_recall": "of the true labels are found",
}
HEAD_WIDTH = 15  # characters of a label that stay on one line, however long the bodies are


def to_html(run: Run, title: str, examples: Examples | None, rows_name: str) -> str:
    """Without examples, it has no scores. `rows_name` says which rows they are."""
    model = run.rule_list()
    training = examples if examples and examples.fingerprint == run.fingerprint else None
    return _template("report.html").render(
        title=title,
        run=run,
        size=statistics(model),
        learner=LEARNERS[run.settings.learner].title,
        settings=run.settings.changed_in_words(),
        edited=sum(rule.origin == "edited" for rule in model.rules),
        how_to_read=how_to_read(model),
        rows_name=rows_name,
        graph=_dependency_plot(model),
        on_training_rows=training is not None,
        no_rule=list(map(str, why_no_rule(model, run.settings, training, run.stopped_early))),
        **_rule_table(model) | {"scored": None} | (_scores_and_plots(model, examples) if examples else {}),
    )


def rules_html(model: DecisionList) -> str:
    """The rules alone, for a notebook."""
    return _template("notebook.html").render(**_rule_table(model))


def _rule_table(model: DecisionList) -> dict[str, Any]:
    return {
        "rules": _rules(model),
        "head_width": min(max(map(len, model.labels)), HEAD_WIDTH) + 3,
        "rate_title": rate_title(model),
        "rate_cells": rate_cells(model),
        "rates_note": RATES_NOTE,
        "undecided": str(undecided(model) or ""),
        "most_important": None,
    }


def _rules(model: DecisionList) -> list[dict[str, Any]]:
    """With each rule's right and wrong labels in training."""
    colours = {label: label_colour(q) for q, label in enumerate(model.labels)}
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


def _scores_and_plots(model: DecisionList, examples: Examples) -> dict[str, Any]:
    from mlrule_gui.plots.labels import plot_cooccurrence, plot_frequencies
    from mlrule_gui.plots.lists import plot_flow, plot_length

    prediction, counts, summary = model.predict(examples.table), coverage(model, examples), summarise(examples)
    scores = informative(evaluate(examples.truth, prediction, weights=examples.weights), examples.truth)
    baseline_scores = evaluate_baseline(examples, examples)
    by_label = label_counts(examples.truth, prediction, examples.weights)
    rules = [rule | {"right": c.right, "wrong": c.wrong} for rule, c in zip(_rules(model), counts, strict=True)]
    label_rows = zip(model.labels, by_label.tp, by_label.fp, by_label.fn, strict=True)
    height = 3.0 if len(model.labels) <= 8 else 4.2
    return {
        "rules": rules,
        "scored": examples.weighted_count,
        "most_important": most_important(model, examples),
        "headlines": [(scores[key], words, baseline_scores[key]) for key, words in HEADLINES.items() if key in scores],
        "measures": [(MEASURES[key], value, baseline_scores[key]) for key, value in scores.items()],
        "labels": [(label, label_colour(q), *rest) for q, (label, *rest) in enumerate(label_rows)],
        "plots": {
            "length": _svg(plot_length, quality_by_length(model, examples)),
            "flow": _svg(plot_flow, flow(counts, examples.weighted_count)),
            "frequencies": _svg(plot_frequencies, summary, height),
            "cooccurrence": _svg(plot_cooccurrence, summary, height),
        },
    }


def _dependency_plot(model: DecisionList) -> str | None:
    from mlrule_gui.plots.dependencies import plot_dependencies

    linked = dependencies(model) or shared_heads(model)
    return _svg(plot_dependencies, model, 3.0 if len(model.labels) <= 8 else 4.6, 7.0) if linked else None


def _svg(plot: Callable[..., None], values: object, height: float = 3.0, width: float = 5.0) -> str:
    """The plot as a data URL. Its text stays text, so that the browser's fonts supply every script."""
    import matplotlib

    figure, content = new_figure(width, height), io.BytesIO()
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
    return environment.get_template(name)
