"""A run's scores on a set of rows, and the warnings that go with them. This runs in a worker."""

from typing import NamedTuple

from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, percent_text, score_text
from mlrule_gui.engine.evaluation import measures
from mlrule_gui.engine.evaluation.catalogue import HEADLINE, MEASURES
from mlrule_gui.engine.evaluation.left_out import left_out_by
from mlrule_gui.engine.evaluation.results import LearnerSummary
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.weights import whole
from mlrule_gui.plots.style import short

ORDER = (*HEADLINE, *(key for key in MEASURES if key not in HEADLINE))


class Scorecard(NamedTuple):
    run: NamedRun
    rows: Rows
    values: dict[str, float]  # the informative measures, as in `baseline`
    counts: measures.Counts  # per label
    baseline: dict[str, float]
    baseline_labels: tuple[str, ...]  # the labels that the baseline gives every row for subset accuracy
    left_out: str  # the terms that its learner did not get

    @classmethod
    def of(cls, run: NamedRun, rows: Rows) -> "Scorecard":
        """The baseline is fitted on the training rows or, without them, on the scored rows."""
        model, examples, seen = run.model, rows.examples, (run.training or rows).examples
        table, truth, weights = examples.table, examples.truth, examples.weights
        prediction = model.predict(table)
        return cls(
            run,
            rows,
            measures.informative(measures.evaluate(truth, prediction, model.scores(table), weights), truth),
            measures.label_counts(truth, prediction, weights),
            measures.evaluate_baseline(seen, examples),
            tuple(model.labels[q] for q in measures.commonest_labels(seen.truth, model.exclusive, seen.weights)),
            left_out_by(run.run.settings, model.columns),
        )

    def summary(self) -> str:
        values, counts = self.values, self.counts
        exact = percent_text(values["subset_accuracy"])
        is_right = "gets every label right" if len(self.run.model.labels) > 1 else "is right"
        text = f"On {self.rows.description}, it {is_right} in {exact} of the rows."
        if true := whole(counts.support.sum()):
            tp, fp = whole(counts.tp.sum()), whole(counts.fp.sum())
            text += f" It finds {tp:,} of {true:,} true labels, with {several(fp, 'false positive')}."
        names = [quoted(short(name)) for name in self.baseline_labels]
        answer = ", ".join(names) if len(names) < 5 else f"the same {len(names)} labels"
        baseline = percent_text(self.baseline["subset_accuracy"])
        return f"{text} A baseline that gives every row {answer or 'no label'} gets {baseline} of the rows right."

    def beats_baseline(self, key: str) -> bool:
        return MEASURES[key].sign * (self.values[key] - self.baseline[key]) > 1e-12


def mean_text(summary: LearnerSummary, key: str) -> str:
    """Such as `68.3% ± 2.1%`."""
    if not summary.has(key):
        return summary.text(key)
    std = format(summary.stds[key], ".1%" if MEASURES[key].is_share else ".2f")
    return score_text(key, summary.means[key]) + f" ± {std}" * (summary.folds > 1)


def meaning(key: str) -> str:
    measure = MEASURES[key]
    return f"{measure.help} {'Higher' if measure.higher_is_better else 'Lower'} is better."


def caveat(run: NamedRun, rows: Rows) -> str:
    """Why scores on these rows may be optimistic; empty if they are not."""
    unfair_split = run.split.remark if run.split and run.split.is_outdated else ""
    if dagger(run, rows):
        return f"{DAGGER_NOTE} {unfair_split}".strip()
    if rows.kind == "training":
        advice = "" if run.held_out else " Hold some rows out in the side bar and learn again, or cross-validate."
        return f"The run learned from these rows, so their scores flatter it.{advice}"
    if rows.kind == "loaded":
        return "If the model was learned from some of these rows, their scores flatter it."
    return unfair_split
