"""The learner's entry, and how keyword rules join the others. The package's docstring has the algorithm."""

import math
from collections.abc import Generator, Iterator

from mlrule_gui.engine.compact.features import smaller_sets
from mlrule_gui.engine.compact.finishing import with_equalities
from mlrule_gui.engine.compact.fit import Fit, FoundRules
from mlrule_gui.engine.compact.keywords.rules import KeywordSearch
from mlrule_gui.engine.compact.settings import CompactSettings
from mlrule_gui.engine.conditions import FeatureTest, TextTest
from mlrule_gui.engine.learning import Control, Progress
from mlrule_gui.engine.plurals import several
from mlrule_gui.engine.rates import Prior
from mlrule_gui.engine.rules import DecisionList, Rule
from mlrule_gui.engine.table import Examples
from mlrule_gui.errors import InputError, suggestion


def learn(
    examples: Examples, settings: CompactSettings, control: Control, keep: tuple[Rule, ...] = ()
) -> Iterator[Progress]:
    """Learn the rules that follow those in `keep`."""
    for name in settings.forbid:
        if name not in examples.table.index:
            raise InputError(f"There is no column '{name}' to forbid.{suggestion(name, examples.table.index)}")
    settings.check_labels(examples.labels)
    if settings.max_flagged is not None and examples.exclusive and len(examples.labels) != 2:
        raise InputError("max_flagged needs labels, or two classes. Otherwise every row gets a class.")
    fit = Fit(examples, settings, keep, control)
    has_texts = any(column.holds_text for column in fit.columns)
    model = fit.finished((yield from _with_keywords(fit) if has_texts else fit.run({}, 0.0, 0.95)))
    yield Progress(with_equalities(model, examples.table, len(keep)), 1.0, several(len(model.rules), "rule"))


def _with_keywords(fit: Fit) -> Generator[Progress, None, FoundRules]:
    """Keywords are searched beside the conditions of a list on the other columns, so they add only what those lack."""
    examples, settings, control = fit.examples, fit.settings, fit.control
    found = yield from fit.run({}, 0.0, 0.2)
    yield Progress(DecisionList.of([*fit.keep, *found.rules], examples), 0.2, "Finding keywords")
    if control.stopped:
        return found
    others = [test for rule in found.rules for test in rule.body if isinstance(test, FeatureTest)]
    others += fit.significant_conditions()
    search = KeywordSearch(examples, fit.columns, others, settings, fit.keep, control)
    rules = search.rules(fit.searched, fit.choose_cuts)
    sets = [test for rule in rules for test in rule.body if isinstance(test, TextTest)]
    if sets:
        is_final = _need_no_further_search(rules, fit, found)
        if len(fit.keep) + len(rules) <= (settings.max_rules or math.inf):  # they stay if the fit is stopped
            found = FoundRules(rules, Prior(), found.features)
        if not (is_final or control.stopped):
            joint = yield from fit.run({test: search.penalty_of(test) for test in sets}, 0.7, 0.95)
            found = found if control.stopped else joint
    return found if settings.max_flagged is None else found._replace(features=found.features + smaller_sets(sets))


def _need_no_further_search(rules: list[Rule], fit: Fit, without_keywords: FoundRules) -> bool:
    """Where little but keywords matter, it would only take time. For many classes it would also cost accuracy."""
    is_text = [isinstance(test, TextTest) for rule in rules for test in rule.body]
    if fit.task == "one label":
        fits = len(fit.keep) + len(rules) + 1 < (fit.settings.max_rules or math.inf)
        return fits and all(is_text) and not any(rule.body for rule in without_keywords.rules)
    return 2 * sum(is_text) > len(rules) if fit.task == "classes" else all(is_text)
