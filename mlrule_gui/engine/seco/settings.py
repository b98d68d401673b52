"""The settings of the separate-and-conquer learner and of its baselines."""

from typing import Annotated, Literal

from mlrule_gui.engine.settings import Limit, Settings, about

HEURISTICS = {
    "f-measure": "F-measure",
    "precision": "Precision",
    "recall": "Recall",
    "hamming": "Hamming accuracy",
    "subset": "Subset accuracy",
    "jaccard": "Jaccard",
}
AVERAGINGS = {"micro": "Micro", "label": "Label-based", "example": "Example-based", "macro": "Macro"}
EVALUATIONS = {"dependent": "Rule-dependent", "independent": "Rule-independent"}
SEARCHES = {"exhaustive": "Exhaustive", "prune": "Prune", "decompose": "Decompose", "auto": "Automatic"}


class GrowthSettings(Settings, frozen=True):
    """What every covering learner needs to grow a body."""

    heuristic: Annotated[
        Literal["f-measure", "precision", "recall", "hamming", "subset", "jaccard"],
        about("Heuristic", "How a rule is scored while it grows.", words=HEURISTICS),
    ] = "f-measure"
    beta: Annotated[
        float,
        about("β", "The F-measure's β, to three decimals: lower favours precision, higher recall.", ge=0, le=10),
    ] = 0.5
    max_rules: Annotated[Limit, about("Maximum rules", "Learning ends at this many rules.", basic=True)] = None
    max_conditions: Annotated[
        Limit, about("Maximum conditions", "A rule grows by at most this many conditions.", basic=True)
    ] = None
    min_coverage: Annotated[
        int, about("Minimum coverage", "A rule must cover at least this many training rows.", ge=1, le=5_000_000)
    ] = 1
    beam_width: Annotated[int, about("Beam width", "The rules kept and refined at each step.", ge=1, le=100)] = 1

    def caution(self) -> str:
        if self.heuristic == "recall":
            return "Recall never penalises a false positive, so the list will give every row the same labels."
        return ""


class BinaryRelevanceSettings(GrowthSettings, frozen=True, tag="br"):
    """One list per label, joined into one."""


class PowersetSettings(GrowthSettings, frozen=True, tag="powerset"):
    """Each distinct label set is a class."""


class SeCoSettings(GrowthSettings, frozen=True, tag="seco"):
    """Rapp's learner for multi-label head rules."""

    averaging: Annotated[
        Literal["micro", "label", "example", "macro"],
        about(
            "Averaging",
            "Micro: one value from the counts of all cells. Label-based, example-based and macro: the mean over "
            "labels, rows and single cells. Subset accuracy is always example-based.",
            words=AVERAGINGS,
        ),
    ] = "micro"
    evaluation: Annotated[
        Literal["dependent", "independent"],
        about(
            "Evaluation",
            "Rule-dependent: score only the head's labels. Rule-independent: score all, with 0 for the rest.",
            words=EVALUATIONS,
        ),
    ] = "dependent"
    targets: Annotated[
        Literal["both", "present"],
        about(
            "Targets",
            "Whether a head may also predict that a label is absent.",
            words={"both": "Present or absent", "present": "Present only"},
        ),
    ] = "both"
    heads: Annotated[
        Literal["multi", "single"],
        about(
            "Heads",
            "Search a head for each body, or grow a body for each single label.",
            words={"multi": "Multi-label", "single": "Single-label"},
        ),
    ] = "multi"
    stopping_rules: Annotated[
        bool, about("Stopping rules", "A rule that leaves its rows fully covered ends their prediction.")
    ] = True
    reinsert: Annotated[
        bool, about("Re-insert rows", "Fully covered rows stay in training until a stopping rule covers them.")
    ] = True
    max_partial: Annotated[
        float,
        about(
            "Partially covered τ", "A rule stops if at most this share of its rows has labels left to set.", ge=0, le=1
        ),
    ] = 0.01
    min_remaining: Annotated[
        float, about("Remaining rows θ", "Learning ends when only this share of the rows is left.", ge=0, le=1)
    ] = 0.0
    head_search: Annotated[
        Literal["auto", "decompose", "prune", "exhaustive"],
        about("Head search", "How a body's head is found. Automatic is the cheapest exact search.", words=SEARCHES),
    ] = "auto"
    head_bias: Annotated[
        float, about("Head bias k", "Favours larger heads: each further label scales the value by k.", ge=1, le=2)
    ] = 1.0
    head_bias_cap: Annotated[
        int, about("Head bias cap", "The head bias counts at most this many labels.", ge=1, le=20)
    ] = 3
    head_tolerance: Annotated[
        float, about("Head tolerance ε", "How far below the best a literal may be, and still be joined.", ge=0, le=1)
    ] = 0.0

    def caution(self) -> str:
        if self.heads == "single" or self.heuristic == "recall":
            return super().caution()
        if self.heuristic == "subset" and self.evaluation == "independent":
            cause = "Rule-independent subset accuracy hardly ever falls as more rows are covered."
        elif self.averaging in ("example", "macro") and self.heuristic not in ("hamming", "subset"):
            cause = "With example-based or macro averaging, covering more rows never scores lower."
        else:
            return ""
        outcome = "the same labels, often none" if self.targets == "both" else "every label"
        return f"{cause} The list will have next to no conditions, and give each row {outcome}."


PRESETS = {
    "Balanced rules": SeCoSettings(),
    "Multi-label heads": SeCoSettings(heuristic="precision"),
    "Only labels that apply": SeCoSettings(targets="present"),
    "One label per rule": SeCoSettings(heads="single"),
    "As in the thesis": SeCoSettings(min_remaining=0.1),
}
