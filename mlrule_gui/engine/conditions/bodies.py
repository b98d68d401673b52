"""Several conditions together: a rule's body."""

from collections.abc import Iterable

from mlrule_gui.engine.conditions.features import Range, Threshold, ValueTest
from mlrule_gui.engine.conditions.keywords import TextTest
from mlrule_gui.engine.conditions.labels import LabelTest
from mlrule_gui.engine.conditions.terms import Term
from mlrule_gui.engine.phrases import Phrase
from mlrule_gui.engine.table import Table

FeatureTest = TextTest | ValueTest
"""All kinds of test of a term, in the order in which the editor offers them."""

Condition = FeatureTest | LabelTest


def terms_of(body: Iterable[Condition]) -> list[Term]:
    """The tested terms, in the order of first use."""
    return list(dict.fromkeys(test.term for test in body if isinstance(test, FeatureTest)))


def columns_of(body: Iterable[Condition]) -> list[str]:
    """The names of the columns that it reads, in the order of first use."""
    return list(dict.fromkeys(name for condition in body for name in condition.columns))


def merge(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same body with only the tightest bound of each term and direction, in the order of first use."""
    kept: dict[object, Condition] = {}
    for condition in conditions:
        if isinstance(condition, Threshold):
            key = (condition.term, condition.is_upper_bound)
            other = kept.get(key)
            if not isinstance(other, Threshold) or (condition.cut < other.cut) == condition.is_upper_bound:
                kept[key] = condition
        else:
            kept[condition] = condition
    return tuple(kept.values())


def combined(body: Iterable[Condition]) -> list[Condition | Range]:
    """The body as it is read: a term's two bounds make one range, and its sets of categories one set."""
    parts: list[Condition | Range] = []
    latest: dict[tuple[type, Term], int] = {}  # per kind of test and term, the place of its latest part
    for test in body:
        if isinstance(test, FeatureTest):
            place = latest.get(key := (type(test), test.term))
            earlier = None if place is None else parts[place]
            if place is not None and isinstance(earlier, FeatureTest) and (both := earlier.combined(test)):
                parts[place] = both
                continue
            latest[key] = len(parts)
        parts.append(test)
    return parts


def body_phrases(body: Iterable[Condition], table: Table | None = None) -> list[Phrase]:
    """Thresholds are exact or, given a table, have the fewest digits that split its rows alike."""
    return [part.phrase() for part in combined(condition.rounded(table) for condition in body)]


def body_text(body: Iterable[Condition], table: Table | None = None) -> str:
    return " AND ".join(map(str, body_phrases(body, table))) or "always"
