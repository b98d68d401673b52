"""The choices made in reading a file. They are saved with a model, so that the next file is read alike."""

from typing import Literal

import msgspec

Kind = Literal["numeric", "nominal", "date", "time", "duration", "words", "list", "text"]
"""The kinds of feature, and `text`, which is shown and never learned from."""

Mark = Literal[".", ","]
SplitBy = Literal["random", "group", "time"]

FILE_CHOICES = ("sheet", "separator", "header_row", "header_rows", "skip_notes", "list_columns", "encoding")
"""The choices that find the table in a file. They may differ from one of a model's files to the next."""


class ReadOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """None, or a column left out of `kinds`, means "guess". A Dataset's options have the guesses filled in.

    `decimal` and `day_first` settle values that can be read both ways, and stay None if nothing in the file shows them.
    """

    labels: tuple[str, ...] | None = None  # () reads the file without labels
    tags: str | None = None
    target: str | None = None
    ids: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    group: str | None = None  # an id whose rows stay on one side of every split; other ids that repeat count too
    time: str | None = None  # a date or a number that orders the rows, so that scores come from the latest
    weight: str | None = None  # a column that says how many rows each row counts as; "" for no weights at all
    split: SplitBy | None = None  # by this alone; None keeps groups together and also heeds time, where it matters
    kinds: dict[str, Kind | None] = {}  # a column named here is never taken for an id
    coerce: tuple[str, ...] = ()  # columns in which a cell that cannot be read is missing, and no fault
    separator: str | None = None
    decimal: Mark | None = None
    header_row: int | None = None  # counted from 1
    header_rows: int | None = None  # how many rows the header has, with those of options, units or descriptions
    skip_notes: bool | None = None  # leave out notes under the table and repeats of the header; None does
    list_columns: tuple[str, ...] | None = None  # each names several columns that are read as one list
    sheet: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    tag_separator: str | None = None
    whole_tags: tuple[str, ...] | None = None  # the tags that hold the separator
    merge_by: str | None = None  # an id whose rows become one row with all their tags; "" for none
    match_case: bool = False  # keep categories apart that differ only in letter case
    units: dict[str, str] = {}  # found, never chosen: what the numbers of a column were written with, such as %
    widen_float32: bool = False  # never chosen: a 32-bit 0.2 is 0.20000000298, as a version-1 model learned it

    def without_roles(self) -> "ReadOptions":
        roles = dict.fromkeys(("labels", "tags", "target", "ids", "merge_by", "whole_tags", "group", "time", "split"))
        return msgspec.structs.replace(self, **roles, weight=None, ignore=())

    def completed_by(self, saved: "ReadOptions") -> "ReadOptions":
        """What is left open is as in a model's training file, except for the layout and notation, which are guessed."""
        guessed = (*FILE_CHOICES, "decimal", "day_first", "units", "widen_float32")
        own, defaults = msgspec.structs.asdict(self), ReadOptions()
        chosen = {name: value for name, value in own.items() if name in guessed or value != getattr(defaults, name)}
        return msgspec.structs.replace(saved.as_saved(), **chosen)

    def as_saved(self) -> "ReadOptions":
        """A Dataset's options that were saved. The choices that version 1 lacked are set to what it did."""
        options = self
        if self.header_row is not None and self.header_rows is None:
            options = msgspec.structs.replace(options, header_rows=1, skip_notes=False, list_columns=())
        if self.tag_separator is not None and self.whole_tags is None:
            options = msgspec.structs.replace(options, whole_tags=(), merge_by="")
        return options

    def from_version_1(self) -> "ReadOptions":
        """Only data without a header row, such as Parquet or a DataFrame, can have held 32-bit floats."""
        return msgspec.structs.replace(self, widen_float32=self.header_row is None)

    def for_new_runs(self) -> "ReadOptions":
        return msgspec.structs.replace(self, widen_float32=False)

    @property
    def label_columns(self) -> tuple[str, ...]:
        """The columns that the labels come from."""
        return (*(self.labels or ()), *(name for name in (self.tags, self.target) if name is not None))
