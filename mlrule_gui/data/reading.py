"""The choices made in reading a file. They are saved with a model, so that the next file is read alike."""

from typing import Literal

import msgspec

Kind = Literal["numeric", "nominal", "date", "text"]
Mark = Literal[".", ","]
SplitBy = Literal["random", "group", "time"]


class Reading(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None, or a column left out of `kinds`, means "guess". A Dataset's reading has the guesses filled in.

    `decimal` and `day_first` settle values that can be read both ways, and stay None if nothing in the file shows them.
    """

    labels: tuple[str, ...] | None = None  # () reads the file without labels
    tags: str | None = None
    target: str | None = None
    ids: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    group: str | None = None  # an id whose rows stay on one side of every split; other ids that repeat count too
    time: str | None = None  # a date or a number that orders the rows, so that scores come from the latest
    split: SplitBy | None = None  # by this alone; None keeps groups together and also heeds time, where it matters
    kinds: dict[str, Kind | None] = {}  # a column named here is never taken for an id
    separator: str | None = None
    decimal: Mark | None = None
    header_row: int | None = None  # counted from 1
    sheet: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    tag_separator: str | None = None
    match_case: bool = False  # keep categories apart that differ only in letter case
    units: dict[str, str] = {}  # found, never chosen: what the numbers of a column were written with, such as %

    def without_roles(self) -> "Reading":
        roles = dict.fromkeys(("labels", "tags", "target", "ids", "group", "time", "split"))
        return msgspec.structs.replace(self, **roles, ignore=())

    @property
    def label_columns(self) -> tuple[str, ...]:
        """The columns that the labels come from."""
        return (*(self.labels or ()), *(name for name in (self.tags, self.target) if name is not None))
