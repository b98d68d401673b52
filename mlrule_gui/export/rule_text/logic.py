"""AND, OR and NOT in disjunctive normal form: a list of bodies, of which one must hold. Each becomes a rule."""

from collections.abc import Iterable
from itertools import chain, product
from math import prod

from mlrule_gui.engine.conditions import Condition, FeatureTest
from mlrule_gui.errors import InputError, require

MAX_BODIES, MAX_CONDITIONS, MAX_DEPTH = 200, 1_000, 30

Bodies = list[tuple[Condition, ...]]


def any_of(parts: Iterable[Bodies]) -> Bodies:
    bodies = list(chain.from_iterable(parts))
    _check_count(len(bodies))
    return bodies


def all_of(parts: Iterable[Bodies]) -> Bodies:
    parts = list(parts)
    _check_count(prod(map(len, parts)))
    longest = sum(max(map(len, part), default=0) for part in parts)
    require(longest <= MAX_CONDITIONS, f"A rule can have up to {MAX_CONDITIONS:,} conditions.")
    return [tuple(chain.from_iterable(choice)) for choice in product(*parts)]


def negation(bodies: Bodies) -> Bodies:
    """By De Morgan's laws. As in SQL, a test of a missing value and its negation both fail."""
    return all_of([(_opposite(condition),) for condition in body] for body in bodies)


def _opposite(condition: Condition) -> Condition:
    if isinstance(condition, FeatureTest):
        return condition.negation()
    raise InputError("A test of earlier predictions cannot be negated. Use 'was predicted' or 'was ruled out'.")


def _check_count(bodies: int) -> None:
    require(bodies <= MAX_BODIES, f"Its ORs would make more than {MAX_BODIES} rules. Split it up, or use sets.")
