"""The learners by name. Importing this is cheap: a learner's code loads when it first runs."""

from collections import deque
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from mlrule_gui.engine.compact import settings as compact
from mlrule_gui.engine.neural import settings as neural
from mlrule_gui.engine.seco import settings as seco
from mlrule_gui.engine.settings import Settings
from mlrule_gui.errors import InputError

if TYPE_CHECKING:
    from mlrule_gui.engine.learning import Control, Progress
    from mlrule_gui.engine.neural.net import Net
    from mlrule_gui.engine.rules import DecisionList, Rule
    from mlrule_gui.engine.table import Examples

AnySettings = (
    compact.CompactSettings
    | seco.SeCoSettings
    | seco.BinaryRelevanceSettings
    | seco.PowersetSettings
    | neural.NeuralSettings
)


class Learner(NamedTuple):
    title: str
    summary: str
    settings: type[Settings]
    presets: Mapping[str, Settings]
    module: str  # under `engine`; it defines `learn(examples, settings, control)`
    continues: bool = False  # its `learn` also takes `keep`, the rules to start from
    takes_weights: bool = False  # it learns from `Examples.weights`


LEARNERS = {
    "compact": Learner(
        "Compact rule list",
        "A short, accurate list, with no tuning.",
        compact.CompactSettings,
        compact.PRESETS,
        "compact.learner",
        continues=True,
        takes_weights=True,
    ),
    "seco": Learner(
        "Separate and conquer",
        "The thesis's learner: it covers the rows rule by rule, and searches the best head for each body.",
        seco.SeCoSettings,
        seco.PRESETS,
        "seco.covering.learner",
        continues=True,
    ),
    "br": Learner(
        "Binary relevance",
        "A baseline: rules for each label on its own.",
        seco.BinaryRelevanceSettings,
        {},
        "seco.covering.binary_relevance",
    ),
    "powerset": Learner(
        "Label powerset",
        "A baseline: each distinct label set is a class.",
        seco.PowersetSettings,
        {},
        "seco.covering.powerset",
    ),
    "neural": Learner(
        "Neural net",
        "Unreadable, but it shows what rules cost in accuracy.",
        neural.NeuralSettings,
        neural.PRESETS,
        "neural.learner",
    ),
}
DEFAULT_LEARNER = "compact"


def learners_with(setting: str) -> list[str]:
    """The keys of the learners that have this setting."""
    return [key for key, learner in LEARNERS.items() if setting in learner.settings.__struct_fields__]


def learn(
    examples: "Examples", settings: Settings, control: "Control", keep: "tuple[Rule, ...]" = ()
) -> "Iterator[Progress]":
    """Run the learner that the settings belong to, after the rules in `keep`. It yields at least once."""
    learner = LEARNERS[settings.learner]
    if not len(examples):
        raise InputError("There is no row with known labels to learn from.")
    if keep and not learner.continues:
        raise InputError(f"{learner.title} cannot continue a list.")
    if examples.weights is not None and not learner.takes_weights:
        raise InputError(
            f"{learner.title} cannot learn from weighted rows. Use the default learner "
            f"({LEARNERS[DEFAULT_LEARNER].title}), or leave out the weights."
        )
    run = import_module(f"{__package__}.{learner.module}").learn
    return run(examples, settings, control, keep) if keep else run(examples, settings, control)


def fit(examples: "Examples", settings: Settings, control: "Control") -> "DecisionList | Net":
    return finished(learn(examples, settings, control))


def finished(steps: "Iterator[Progress]") -> "DecisionList | Net":
    return deque(steps, maxlen=1)[0].model
