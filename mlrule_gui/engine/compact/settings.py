"""The settings of the default learner."""

from typing import Annotated, Literal

from mlrule_gui.engine.settings import Limit, Settings, about

GOALS = {
    "balanced": "A balance of all",
    "micro-f1": "Finding labels (micro-F1)",
    "macro-f1": "Rare labels too (macro-F1)",
    "subset": "Whole rows right",
    "hamming": "Fewest wrong cells",
}


class CompactSettings(Settings, frozen=True, tag="compact"):
    optimize: Annotated[
        Literal["balanced", "micro-f1", "macro-f1", "subset", "hamming"],
        about("Aim for", "The measure that the list is built for.", basic=True, words=GOALS),
    ] = "balanced"
    max_rules: Annotated[Limit, about("Maximum rules", "The list has at most this many rules.", basic=True)] = None
    max_conditions: Annotated[Limit, about("Maximum conditions", "A rule has at most this many.", basic=True)] = None
    forbid: Annotated[tuple[str, ...], about("Forbidden columns", "No rule may test these columns.")] = ()
    random_state: Annotated[int, about("Seed", "The same seed gives the same list.", ge=0, le=2**32 - 1)] = 0


PRESETS = {"Short list": CompactSettings()}
