"""The settings of the default learner."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from mlrule_gui.engine.settings import Limit, Settings, about
from mlrule_gui.errors import InputError, suggestion

GOALS = {
    "balanced": "A balance of all",
    "micro-f1": "Finding labels (micro-F1)",
    "macro-f1": "Rare labels too (macro-F1)",
    "subset": "Whole rows right",
    "hamming": "Fewest wrong cells",
}

_Cost = Annotated[float, msgspec.Meta(ge=0.001, le=1_000_000)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class CompactSettings(Settings, frozen=True, tag="compact"):
    optimize: Annotated[
        Literal["balanced", "micro-f1", "macro-f1", "subset", "hamming"],
        about("Aim for", "The measure that sets the cut, unless a cost or a budget does.", basic=True, words=GOALS),
    ] = "balanced"
    miss_cost: Annotated[
        _Cost | dict[str, _Cost] | None,
        about(
            "Cost of a miss",
            "What a missed label costs, if a false alarm costs 1. At 9, a rate of 10% is enough to predict it.",
            basic=True,
        ),
    ] = None
    max_flagged: Annotated[
        _Share | dict[str, _Share] | None,
        about(
            "Flag at most",
            "A budget: the share of the rows that may get any label or, by label, that label. It is nearly filled.",
            basic=True,
            percent=True,
        ),
    ] = None
    max_rules: Annotated[Limit, about("Maximum rules", "The list has at most this many rules.", basic=True)] = None
    max_conditions: Annotated[Limit, about("Maximum conditions", "A rule has at most this many.")] = None
    forbid: Annotated[tuple[str, ...], about("Forbidden columns", "No rule may test these columns.")] = ()
    formulas: Annotated[
        bool,
        about("Formulas", "A rule may test the difference, ratio or product of two numbers, where that clearly pays."),
    ] = True
    random_state: Annotated[
        int, about("Seed", "It has no effect: the same rows always give the same list.", ge=0, le=2**32 - 1)
    ] = 0
    min_coverage: Annotated[
        int, about("Minimum coverage", "A rule decides at least this many training rows.", ge=1, le=1_000_000_000)
    ] = 1

    def costs(self, labels: Sequence[str]) -> dict[str, float]:
        """For those of the labels that have one."""
        if isinstance(self.miss_cost, dict):
            return self.miss_cost
        return {} if self.miss_cost is None else dict.fromkeys(labels, self.miss_cost)

    def check_labels(self, labels: Sequence[str]) -> None:
        for name, value in (("miss_cost", self.miss_cost), ("max_flagged", self.max_flagged)):
            for label in value if isinstance(value, dict) else ():
                if label not in labels:
                    hint = suggestion(label, labels) or f" Labels: {', '.join(labels[:8])}{' …' * (len(labels) > 8)}."
                    raise InputError(f"{name} names '{label}', which is no label.{hint}")


PRESETS = {"Short list": CompactSettings()}
