"""The choices made in reading a file. They are saved with a model, so that the next file is read alike."""

from typing import Literal

import msgspec


class Reading(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None, or a column left out of `kinds`, means "guess". A Dataset's reading has every guess filled in."""

    labels: tuple[str, ...] | None = None
    tags: str | None = None
    target: str | None = None
    ids: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    kinds: dict[str, Literal["numeric", "nominal", "date", "text"]] = {}
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None  # counted from 1
    sheet: str | None = None
    day_first: bool | None = None
