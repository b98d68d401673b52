"""Which rates are shown beside a rule, and how they are written."""

from mlrule_gui.engine.compact.cuts import flagged_label
from mlrule_gui.engine.rules import DecisionList, Rate

RATES_NOTE = (
    "A rate is the estimated share of the rows that a rule decides which have the label. "
    "It is from the training rows, or from those of the last update."
)


def shown_rates(model: DecisionList) -> list[list[Rate]]:
    """Per rule: for a yes/no target that of the flagged label, and else those of its head's labels."""
    flagged = flagged_label(model)
    return [
        [Rate(label, rule.rate_of(label)) for label in ([flagged] if flagged else dict(rule.head))]
        if rule.rates and rule.rows
        else []
        for rule in model.rules
    ]


def rate_title(model: DecisionList) -> str | None:
    """The heading of a column of rates. None for a list that has none."""
    if not (model.has_rates or any(model.unset_counts)):
        return None
    flagged = flagged_label(model)
    return f"Rate of {flagged}" if flagged else "Rate"


def percent(rate: float) -> str:
    """An estimate never reads as certain."""
    return "<0.1%" if rate < 0.001 else ">99.9%" if rate > 0.999 else f"{rate:.1%}"


def rates_text(rates: list[Rate]) -> str:
    return ", ".join(f"{label} {percent(rate)}" for label, rate in rates)
