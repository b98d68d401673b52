"""A run's scores on a set of rows, and the warnings that go with them. This runs in a worker."""

from typing import NamedTuple

from mlrule_gui.app.state.rows import Rows
from mlrule_gui.app.state.runs import NamedRun
from mlrule_gui.app.widgets.wording import DAGGER_NOTE, dagger, percent_text, score_text
from mlrule_gui.engine.evaluation import measures
from mlrule_gui.engine.evaluation.catalogue import ALL_MEASURES, Measure
from mlrule_gui.engine.evaluation.left_out import left_out_by
from mlrule_gui.engine.evaluation.results import LearnerSummary
from mlrule_gui.engine.evaluation.targets import Target
from mlrule_gui.engine.phrases import quoted
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.weights import whole
from mlrule_gui.plots.style import short


class Scorecard(NamedTuple):
    run: NamedRun
    rows: Rows
    target: Target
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
        prediction, target = model.predict(table), Target.of(seen, model)
        return cls(
            run,
            rows,
            target,
            measures.evaluate_prediction(examples, prediction, model.scores(table), target),
            measures.label_counts(truth, prediction, weights),
            measures.evaluate_baseline(seen, examples, target),
            tuple(model.labels[q] for q in measures.commonest_labels(seen.truth, model.exclusive, seen.weights)),
            left_out_by(run.run.settings, model.columns),
        )

    def summary(self) -> str:
        is_right = "gets every label right" if self.target.kind == "labels" else "is right"
        text = (
            f"On {self.rows.description}, it {is_right} in {percent_text(self.values['subset_accuracy'])} of the rows."
        )
        names = [quoted(short(name)) for name in self.baseline_labels]
        answer = ", ".join(names) if len(names) < 5 else f"the same {len(names)} labels"
        baseline = percent_text(self.baseline["subset_accuracy"])
        return f"{text}{self._finds()} Giving every row {answer or 'no label'} would get {baseline} right."

    def _finds(self) -> str:
        """With several classes, this would only repeat the accuracy."""
        positive = self.target.positive
        own = slice(None) if positive is None else self.run.model.labels.index(positive)
        tp, fp, fn, _ = (count[own].sum() for count in self.counts)
        if self.target.kind == "classes" or not (true := whole(tp + fn)):
            return ""
        cases = "true labels" if positive is None else f"rows with {quoted(short(positive))}"
        return f" It finds {whole(tp):,} of {true:,} {cases}, with {several(whole(fp), 'false positive')}."

    def flagged_share(self) -> float:
        """Of the rows, for a yes/no target."""
        tp, fp, fn, tn = (count[self.run.model.labels.index(self.target.positive)] for count in self.counts)
        return float((tp + fp) / (tp + fp + fn + tn))

    def beats_baseline(self, key: str) -> bool:
        return ALL_MEASURES[key].sign * (self.values[key] - self.baseline[key]) > 1e-12


def mean_text(summary: LearnerSummary, key: str) -> str:
    """Such as `68.3% ± 2.1%`."""
    if not summary.has(key):
        return summary.text(key)
    std = format(summary.stds[key], ".1%" if ALL_MEASURES[key].is_share else ".2f")
    return score_text(key, summary.means[key]) + f" ± {std}" * (summary.folds > 1)


def meaning(measure: Measure) -> str:
    return measure.help + " Lower is better." * (not measure.higher_is_better)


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
