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
from mlrule_gui.data.read_options import ReadOptions
from mlrule_gui.data.watching import poll
from mlrule_gui.engine.learning import Control
from mlrule_gui.errors import InputError, suggestion


def checked(fields: dict[str, Any]) -> ReadOptions:
    """ReadOptions from the values that a user gave. One name may stand for a list of one."""
    fields = {key: value for key, value in fields.items() if value is not None}
    for key in {"labels", "ids", "ignore", "coerce", "list_columns", "whole_tags"} & fields.keys():
        if isinstance(fields[key], Iterable):
            fields[key] = (fields[key],) if isinstance(fields[key], str) else tuple(map(str, fields[key]))
    if fields.get("separator") in ("\\t", "tab"):
        fields["separator"] = "\t"
    try:
        options = msgspec.convert(fields, ReadOptions)
        codecs.encode("", options.encoding or "utf-8").decode(options.encoding or "utf-8")
    except (msgspec.ValidationError, LookupError, TypeError, AttributeError, UnicodeError) as error:
        raise InputError(f"The options for reading are wrong: {error}.".replace("$.", "")) from None
    if options.separator is not None and (len(options.separator) != 1 or options.separator in '"\r\n\0'):
        raise InputError(f"`separator` must be one character, such as ',' or ';', not {quoted(options.separator)}.")
    if options.header_row is not None and options.header_row < 1:
        raise InputError("`header_row` is counted from 1.")
    if options.header_rows is not None and not 1 <= options.header_rows <= MAX_HEADER_ROWS:
        raise InputError(f"`header_rows` must be from 1 to {MAX_HEADER_ROWS}.")
    if bool(options.labels) + (options.tags is not None) + (options.target is not None) > 1:
        raise InputError("Give only one of `labels`, `tags` and `target`.")
    return options


def resolved(options: ReadOptions, source: Source) -> ReadOptions:
    """The options with each name as the file spells it, in the file's order."""
    names, order = Names(source.names), {name: place for place, name in enumerate(source.names)}

    def find(name: str, option: str) -> str:
        if (found := names.find(name)) is None:
            hint = suggestion(name, source.names) or f" Its columns are {listed(source.names, 20)}."
            raise InputError(f"{source.path.name} has no column {quoted(name)}, which `{option}` names.{hint}")
        return found

    roles: dict[str, Any] = {}
    taken: dict[str, str] = {}
    for option in ("labels", "tags", "target", "ids", "ignore", "weight"):
        if (given := getattr(options, option)) is not None and (given or option != "weight"):
            found = {find(name, option) for name in ([given] if isinstance(given, str) else given)}
            if both := sorted(found & taken.keys()):
                raise InputError(f"The column {quoted(both[0])} is named by both `{taken[both[0]]}` and `{option}`.")
            taken |= dict.fromkeys(found, option)
            roles[option] = found.pop() if isinstance(given, str) else tuple(sorted(found, key=order.__getitem__))
    for option in ("group", "time"):
        if (given := getattr(options, option)) is not None:
            roles[option] = name = find(given, option)
            if name in taken and taken[name] not in ("ids", "ignore"):
                raise InputError(f"The column {quoted(name)} is named by both `{taken[name]}` and `{option}`.")
    if options.merge_by:
        roles["merge_by"] = find(options.merge_by, "merge_by")
    roles["coerce"] = tuple(find(name, "coerce") for name in options.coerce)
    return replace(options, **roles, kinds={find(name, "kinds"): kind for name, kind in options.kinds.items()})


def with_declared_labels(options: ReadOptions, source: Source) -> ReadOptions:
    """Where the user names no labels, take the file's own, but for those that have been given another role."""
    if has_label_choice(options) or (declared := source.declared_labels()) is None:
        return options
    labels = set(declared) - {*options.ignore, *(options.ids or ()), options.group, options.time, options.weight}
    return replace(options, labels=tuple(name for name in source.names if name in labels))


def has_label_choice(options: ReadOptions) -> bool:
    return options.labels is not None or bool(options.label_columns)


def find_ids(source: Source, options: ReadOptions, control: Control | None = None) -> tuple[str, ...]:
    """The columns that are passed through and never learned from, in the file's order.

    Naming some ids turns off the guess for unique ones. A customer's number or a row counter is still found, unless
    `ids` is empty, or the column's kind is given or declared by the file.
    """
    given = {*(options.ids or ()), options.group, *({options.time} & {*options.ignore})}
    taken = {*options.label_columns, *options.ignore, *options.kinds, options.weight}

    def is_guessed(name: str) -> bool:
        poll(control)
        if (
            name in taken
            or source.hints.get(name) in ("list", "duration")
            or options.ids == ()
            or (options.ids and source.declared_kind(name))
        ):
            return False
        tests = (is_row_id, is_row_counter, is_group_id) if options.ids is None else (is_row_counter, is_group_id)
        return source.may_be_id(name) and any(test(name, source.cells(name)) for test in tests)

    return tuple(name for name in source.names if name in given or is_guessed(name))
