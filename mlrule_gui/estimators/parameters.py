"""A constructor and a docstring made from a `Settings` class."""

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, cleandoc
from typing import Any

from mlrule_gui.engine.learners import learners_with
from mlrule_gui.engine.settings import Settings
from mlrule_gui.errors import suggestion
from mlrule_gui.export.reproduce import ESTIMATORS

BY_LABEL = "\n    One per label is a dict, whose keys are labels or classes."
JOBS = "n_jobs : int or None, default=None\n    Threads: None is one, and -1 all cores. The model is the same."


def constructor(settings: type[Settings]) -> Callable[..., None]:
    """It only stores its keywords, as scikit-learn asks; `fit` checks them."""
    defaults = {setting.name: setting.default for setting in settings.describe()} | {"n_jobs": None}

    def __init__(self: Any, **parameters: Any) -> None:
        for name in parameters.keys() - defaults.keys():
            raise TypeError(no_such_parameter(self, name, defaults))
        vars(self).update(defaults | parameters)

    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=default) for name, default in defaults.items()]
    __init__.__signature__ = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])  # type: ignore
    return __init__


def no_such_parameter(estimator: object, name: str, known: Iterable[str]) -> str:
    owners = " or ".join(ESTIMATORS[key] for key in learners_with(name))
    hint = f" It belongs to {owners}." if owners else suggestion(name, known)
    return f"{type(estimator).__name__} has no parameter '{name}'.{hint}"


def docstring(written: str | None, settings: type[Settings]) -> str:
    """The class's own text, with the parameters put in before its example."""
    summary, prompt, example = cleandoc(written or "").partition(">>>")
    entries = [
        f"{item.name} : {item.allowed()}; default={item.default!r}\n    {item.help}{BY_LABEL * item.by_label}"
        for item in settings.describe()
    ]
    return "\n".join([f"{summary}Parameters\n----------", *entries, JOBS, f"\nExamples\n--------\n{prompt}{example}\n"])
