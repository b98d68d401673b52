"""Each setting is declared once, as a field of a `Settings` class. Estimators, options, forms and docs read it here."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec
from msgspec import inspect

from mlrule_gui.errors import InputError, suggestion

Limit = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] | None
"""A count that may be left open."""


def about(
    title: str,
    help: str,
    *,
    basic: bool = False,
    percent: bool = False,
    words: Mapping[str, str] | None = None,
    **bounds: Any,
) -> Any:
    """Annotates a field. A `basic` one stays outside "Advanced", and `words` gives choices their plain names."""
    extra = {"basic": basic, "percent": percent, "words": dict(words or {})}
    return msgspec.Meta(title=title, description=help, extra=extra, **bounds)


def from_percent(percent: float) -> float:
    """The share, as if it had been typed: 1.1% is 0.011."""
    return round(percent / 100, 12)


class Setting(NamedTuple):
    """One field, as forms, options and docs need it."""

    name: str
    title: str
    help: str
    basic: bool
    default: Any
    kind: Literal["flag", "integer", "number", "choice", "names"]
    optional: bool  # None is allowed
    minimum: float | None
    maximum: float | None
    choices: dict[str, str]  # value → plain name; a number may have choices too, allowed in its place
    by_label: bool  # a dict from labels to numbers is allowed
    percent: bool  # it is a share, which reads as a percentage

    def allowed(self) -> str:
        """The values that it takes, in words."""
        words = {"flag": "true or false", "integer": "a whole number", "number": "a number", "names": "column names"}
        span = f" from {self.minimum:,}" if self.minimum is not None else ""
        span += f" to {self.maximum:,}" if self.maximum is not None else ""
        own = [words[self.kind] + span] if self.kind != "choice" else []
        return ", ".join([*own, *self.choices, *["one per label"] * self.by_label, *["or none"] * self.optional])

    def text(self, value: Any) -> str:
        """A value of it, in words."""
        if isinstance(value, dict):
            return ", ".join(f"{label} {self.text(own)}" for label, own in value.items())
        if isinstance(value, float):
            return f"{100 * value:g}%" if self.percent else f"{value:.12g}"
        return ", ".join(value) if isinstance(value, tuple) else self.choices.get(value, str(value))


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="learner"):
    """A learner's settings, tagged with its name. Declare fields as `Annotated[type, about(..., ge=, le=)]`."""

    @classmethod
    def describe(cls) -> list[Setting]:
        info = inspect.type_info(cls)
        assert isinstance(info, inspect.StructType)
        return [_describe(field) for field in info.fields]

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Settings from a user's values, or an error that names the bad one."""
        plain = {name: _plain(value) for name, value in values.items()}
        try:
            return msgspec.convert(plain, cls)
        except msgspec.ValidationError as error:
            if isinstance(error.__cause__, InputError):  # a class's own check of a combination
                raise error.__cause__ from None
            settings = {setting.name: setting for setting in cls.describe()}
            for name, value in plain.items():
                if name not in settings:
                    raise InputError(f"This learner has no setting '{name}'.{suggestion(name, settings)}") from None
                if f"`$.{name}`" in str(error) or f"`$.{name}[" in str(error):
                    raise InputError(f"{name} cannot be {value!r}. It takes: {settings[name].allowed()}.") from None
            raise InputError(str(error)) from None

    @property
    def learner(self) -> str:
        return str(self.__struct_config__.tag)

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        defaults = type(self)()
        return {name: value for name, value in msgspec.structs.asdict(self).items() if value != getattr(defaults, name)}

    def changed_in_words(self) -> list[str]:
        """Such as "Cost of a miss: 10"."""
        changed = self.changed()
        return [f"{item.title}: {item.text(changed[item.name])}" for item in self.describe() if item.name in changed]

    def caution(self) -> str:
        """Why these settings are known to give a useless model; empty if they are not."""
        return ""


def _plain(value: Any) -> Any:
    """Without numpy's types. Values by label are sorted, as in a model file, since their order can change a model."""
    if isinstance(value, Mapping):
        return {str(label): _plain(value[label]) for label in sorted(value, key=str)} or None
    return value.tolist() if hasattr(value, "tolist") else value


_KINDS: dict[type, Any] = {
    inspect.BoolType: "flag",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.VarTupleType: "names",
}


def _describe(field: inspect.Field) -> Setting:
    meta = field.type
    assert isinstance(meta, inspect.Metadata) and meta.extra_json_schema and meta.extra
    types = meta.type.types if isinstance(meta.type, inspect.UnionType) else (meta.type,)
    main = next((member for member in types if type(member) in _KINDS), None)
    choices = [str(value) for member in types if isinstance(member, inspect.LiteralType) for value in member.values]
    words = meta.extra["words"]
    return Setting(
        name=field.name,
        title=meta.extra_json_schema["title"],
        help=meta.extra_json_schema["description"],
        basic=meta.extra["basic"],
        default=field.default,
        kind=_KINDS.get(type(main), "choice"),
        optional=any(isinstance(member, inspect.NoneType) for member in types),
        minimum=getattr(main, "ge", None),
        maximum=getattr(main, "le", None),
        choices={value: words.get(value, value) for value in dict.fromkeys([*words, *choices])},
        by_label=any(isinstance(member, inspect.DictType) for member in types),
        percent=meta.extra["percent"],
    )
