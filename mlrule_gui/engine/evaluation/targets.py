"""Which measures suit what is predicted, and what they are called there. Importing this does not load numpy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

import msgspec

from mlrule_gui.engine.evaluation.catalogue import ALL_MEASURES, HEADLINE, MEASURES, Measure, measure_named

if TYPE_CHECKING:
    from mlrule_gui.engine.table import Examples


class _Labelled(Protocol):
    """Examples, or a model."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def exclusive(self) -> bool: ...


def _renamed(key: str, title: str, help: str) -> Measure:
    return MEASURES[key]._replace(title=title, help=help)


_ACCURACY = _renamed("subset_accuracy", "Accuracy", "The share of rows that get the right answer.")
_BY_KIND = {  # the headline measures come first
    "labels": [MEASURES[key] for key in dict.fromkeys((*HEADLINE, *MEASURES))],
    "classes": [
        _ACCURACY,
        _renamed("macro_f1", "Macro-F1", "Each class's F1, averaged so rare classes count as much."),
        _renamed("macro_precision", "Macro precision", "Of a class's predictions, the share that is right on average."),
        _renamed("macro_recall", "Macro recall", "Of a class's rows, the share that is found on average."),
        _renamed("average_precision", "Mean reciprocal rank", "1 over the place of the true class in the ranking."),
    ],
    "yes_no": [
        *(ALL_MEASURES[key] for key in ("positive_precision", "positive_recall", "positive_f1", "lift")),
        _ACCURACY,
        ALL_MEASURES["roc_auc"],
    ],
}


class Target(msgspec.Struct, frozen=True):
    """Several labels, one of three or more classes, or yes/no: a single label, or two classes."""

    kind: Literal["labels", "classes", "yes_no"] = "labels"
    positive: str | None = None  # for yes/no: the label or class whose precision and recall count

    @classmethod
    def of(cls, examples: "Examples", model: object = None) -> "Target":
        """Of two classes, the positive one is that which the model's rules flag, or else the rarer in these rows."""
        from mlrule_gui.engine.compact.cuts import flagged_label
        from mlrule_gui.engine.rules import DecisionList
        from mlrule_gui.engine.weights import weighted_sum

        if (kind := cls.kind_of(examples)) != "yes_no":
            return cls(kind)
        flagged = flagged_label(model) if isinstance(model, DecisionList) and model.rules else None
        rows = weighted_sum(examples.truth, examples.weights)
        return cls("yes_no", flagged or examples.labels[-1 if rows[-1] <= rows[0] else 0])

    @staticmethod
    def kind_of(owner: _Labelled) -> Literal["labels", "classes", "yes_no"]:
        return "yes_no" if len(owner.labels) == 1 + owner.exclusive else "classes" if owner.exclusive else "labels"

    @property
    def measures(self) -> dict[str, Measure]:
        return {measure.key: measure for measure in _BY_KIND[self.kind]}

    @property
    def headline(self) -> list[Measure]:
        """Those to show where there is no room for all."""
        return _BY_KIND[self.kind][: len(HEADLINE)]

    @property
    def main(self) -> Measure:
        """The one to judge by. Precision or recall alone would mislead."""
        return ALL_MEASURES["positive_f1"] if self.kind == "yes_no" else self.headline[0]

    @property
    def note(self) -> str:
        """What the measures' titles leave unsaid; often nothing."""
        return "" if self.positive is None else f"Precision, recall, F1 and lift are those of '{self.positive}'."

    def chosen(self, names: Sequence[str] = ()) -> list[Measure]:
        """The measures with these titles or keys, or `all` that suit it. Without names, the headline."""
        if [name.lower() for name in names] == ["all"]:
            return _BY_KIND[self.kind]
        keys = {measure.title.lower(): key for key, measure in self.measures.items()}
        named = (measure_named(keys.get(name.strip().lower(), name)) for name in names)
        return [self.measures.get(measure.key, measure) for measure in named] or self.headline
