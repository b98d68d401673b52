"""A trained net."""

import msgspec

from mlrule_gui.engine.table import Column


class Net(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="net"):
    columns: tuple[Column, ...]
    labels: tuple[str, ...]
    exclusive: bool = False
