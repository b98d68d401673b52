"""Which column does what: checks the options that the user gave, finds the columns that they name, and the ids."""

import codecs
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import listed, quoted
from mlrule_gui.data.formats.header import MAX_HEADER_ROWS
from mlrule_gui.data.formats.source import Source
from mlrule_gui.data.ids import is_group_id, is_row_counter, is_row_id
from mlrule_gui.data.reading import Reading
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError, suggestion


def checked(fields: dict[str, Any]) -> Reading:
    """A Reading from options that a user gave. One name may stand for a list of one."""
    fields = {key: value for key, value in fields.items() if value is not None}
    for key in {"labels", "ids", "ignore", "list_columns", "whole_tags"} & fields.keys():
        if isinstance(fields[key], Iterable):
            fields[key] = (fields[key],) if isinstance(fields[key], str) else tuple(map(str, fields[key]))
    if fields.get("separator") in ("\\t", "tab"):
        fields["separator"] = "\t"
    try:
        reading = msgspec.convert(fields, Reading)
        codecs.encode("", reading.encoding or "utf-8").decode(reading.encoding or "utf-8")
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError, UnicodeError) as error:
        raise InputError(f"The options for reading are wrong: {error}.".replace("$.", "")) from None
    if reading.separator is not None and (len(reading.separator) != 1 or reading.separator in '"\r\n\0'):
        raise InputError(f"`separator` must be one character, such as ',' or ';', not {quoted(reading.separator)}.")
    if reading.header_row is not None and reading.header_row < 1:
        raise InputError("`header_row` is counted from 1.")
    if reading.header_rows is not None and not 1 <= reading.header_rows <= MAX_HEADER_ROWS:
        raise InputError(f"`header_rows` must be from 1 to {MAX_HEADER_ROWS}.")
    if bool(reading.labels) + (reading.tags is not None) + (reading.target is not None) > 1:
        raise InputError("Give only one of `labels`, `tags` and `target`.")
    return reading


def resolved(reading: Reading, source: Source) -> Reading:
    """The reading with each name as the file spells it, in the file's order."""
    names, order = Names(source.names), {name: place for place, name in enumerate(source.names)}

    def find(name: str, option: str) -> str:
        if (found := names.find(name)) is None:
            hint = suggestion(name, source.names) or f" Its columns are {listed(source.names, 20)}."
            raise InputError(f"{source.path.name} has no column {quoted(name)}, which `{option}` names.{hint}")
        return found

    roles: dict[str, Any] = {}
    taken: dict[str, str] = {}
    for option in ("labels", "tags", "target", "ids", "ignore", "weight"):
        if (given := getattr(reading, option)) is not None and (given or option != "weight"):
            found = {find(name, option) for name in ([given] if isinstance(given, str) else given)}
            if both := sorted(found & taken.keys()):
                raise InputError(f"The column {quoted(both[0])} is named by both `{taken[both[0]]}` and `{option}`.")
            taken |= dict.fromkeys(found, option)
            roles[option] = found.pop() if isinstance(given, str) else tuple(sorted(found, key=order.__getitem__))
    for option in ("group", "time"):
        if (given := getattr(reading, option)) is not None:
            roles[option] = name = find(given, option)
            if name in taken and taken[name] not in ("ids", "ignore"):
                raise InputError(f"The column {quoted(name)} is named by both `{taken[name]}` and `{option}`.")
    if reading.merge_by:
        roles["merge_by"] = find(reading.merge_by, "merge_by")
    return replace(reading, **roles, kinds={find(name, "kinds"): kind for name, kind in reading.kinds.items()})


def with_declared_labels(reading: Reading, source: Source) -> Reading:
    """Where the user names no labels, take the file's own, but for those that have been given another role."""
    if has_label_choice(reading) or (declared := source.declared_labels()) is None:
        return reading
    labels = set(declared) - {*reading.ignore, *(reading.ids or ()), reading.group, reading.time, reading.weight}
    return replace(reading, labels=tuple(name for name in source.names if name in labels))


def has_label_choice(reading: Reading) -> bool:
    return reading.labels is not None or bool(reading.label_columns)


def find_ids(source: Source, reading: Reading, control: Control | None = None) -> tuple[str, ...]:
    """The columns that are passed through and never learned from, in the file's order.

    Naming some ids turns off the guess for unique ones. A customer's number or a row counter is still found, unless
    `ids` is empty, or the column's kind is given or declared by the file.
    """
    given = {*(reading.ids or ()), reading.group, *({reading.time} & {*reading.ignore})}
    taken = {*reading.label_columns, *reading.ignore, *reading.kinds, reading.weight}

    def is_guessed(name: str) -> bool:
        poll(control)
        if name in taken or reading.ids == () or (reading.ids and source.declared_kind(name)):
            return False
        tests = (is_row_id, is_row_counter, is_group_id) if reading.ids is None else (is_row_counter, is_group_id)
        return source.may_be_id(name) and any(test(name, source.cells(name)) for test in tests)

    return tuple(name for name in source.names if name in given or is_guessed(name))
