"""Says which of the default learner's terms the other learners do not get."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mlrule_gui.engine.evaluation.learner_specs import TF_IDF_LEARNERS, LearnerSpec
from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS
from mlrule_gui.engine.plurals import name_list
from mlrule_gui.engine.propositional import MAX_KEYWORDS
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.table import Column


def left_out(specs: Mapping[str, LearnerSpec], *tables: Sequence[Column]) -> str:
    """For tables with these columns; empty if nothing is left out. `specs` is keyed by the names to show."""
    has_numbers = any(sum(column.kind == "numeric" for column in columns) > 1 for columns in tables)
    has_text, names = any(column.holds_text for columns in tables for column in columns), defaultdict(list)
    for name, spec in specs.items():
        key = spec if isinstance(spec, str) else spec.learner
        parts = ["formulas such as a ratio of two columns"] * has_numbers
        if has_text and key not in TF_IDF_LEARNERS:
            parts += ["sets of keywords", f"all but the {MAX_KEYWORDS:,} most telling keywords"]
        if parts and key not in (DEFAULT_LEARNER, "trivial"):
            names[", ".join(parts[:-1]) + ", and " * (len(parts) > 1) + parts[-1]].append(name)
    return " ".join(f"Left out by {name_list(who, 6)}: {what}." for what, who in names.items())


def left_out_by(settings: Settings, columns: Sequence[Column]) -> str:
    return left_out({LEARNERS[settings.learner].title: settings}, columns)
