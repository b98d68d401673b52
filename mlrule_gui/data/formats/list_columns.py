"""Several columns that hold one list: they repeat a name, are numbered, or are the options of one question."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mlrule_gui.data.answers import ABSENT, EMPTY, PRESENT, answer_state
from mlrule_gui.data.cells import UNCALCULATED, UNKNOWNS, Cells, distinct, fold, tidy
from mlrule_gui.data.formats.header import Heading, Rows, is_value
from mlrule_gui.data.lists import list_text
from mlrule_gui.data.read_options import ReadOptions

_GLUE = "\x1f"


class Member(NamedTuple):
    """One of the columns of a list."""

    place: int
    option: str = ""  # the item that a yes or a tick stands for
    any_text_ticks: bool = False


Lists = dict[str, list[Member]]


def chosen_lists(
    columns: Sequence[Heading], rows: Rows, options: ReadOptions, expected: Sequence[str], usual: ReadOptions
) -> Lists:
    """Those that the options give. Or else the tags, a model's `usual` lists, and those that the first rows show."""
    if options.list_columns is not None:
        return _named_lists(columns, options.list_columns and (*options.list_columns, *(usual.list_columns or ())))
    wanted, ignored = set(map(fold, expected)), set(map(fold, options.ignore))
    lists = {
        name: members
        for name, members in candidate_lists(columns).items()
        if fold(name) in ignored
        or (_holds_list(members, rows) and wanted.isdisjoint(fold(member.option) for member in members))
    }
    return lists | _named_lists(columns, [*(usual.list_columns or ()), *filter(None, [options.tags])])


def candidate_lists(columns: Sequence[Heading]) -> Lists:
    """The columns that share a name or a question."""
    groups = defaultdict(list)
    for place, (name, question) in enumerate(columns):
        groups[question or name].append(Member(place, name, True) if question else Member(place))
    return {name: members for name, members in groups.items() if name and len(members) > 1}


def _named_lists(columns: Sequence[Heading], names: Collection[str]) -> Lists:
    """The lists that the user has named. `Q3` also names `Q3_1` and `Q3_2`, or `Q3 [Bus]` and `Q3 [Train]`."""
    candidates = {fold(name): (name, members) for name, members in candidate_lists(columns).items()}
    found: Lists = {}
    for name in names:
        if fold(name) in candidates:
            found.update([candidates[fold(name)]])
            continue
        is_column = any(fold(column.name) == fold(name) for column in columns)
        suffix = r"(\.\d+)?()" if is_column else r"([\s_.#-]*\d+)|[\s_./:\[(-]+(.+?)[\])]?"  # pandas adds .1, .2
        pattern = re.compile(rf"{re.escape(tidy(name))}(?:{suffix})", re.IGNORECASE)
        matches = [(place, match) for place, column in enumerate(columns) if (match := pattern.fullmatch(column.name))]
        if len(matches) > 1:
            found[tidy(name)] = [Member(place, match[2] or match[0]) for place, match in matches]
    return found


def _holds_list(members: Sequence[Member], rows: Rows) -> bool:
    """An option's column repeats its name where it is ticked. Columns of one name are filled from the left."""
    cells = [[fold("".join(row[member.place : member.place + 1])) for member in members] for row in rows]
    if members[0].any_text_ticks:
        values = [{row[rank] for row in cells} - {""} for rank in range(len(members))]
        repeats = [seen == {fold(member.option)} for seen, member in zip(values, members, strict=True) if seen]
        return 2 * sum(repeats) > len(repeats)
    adjacent = members[-1].place - members[0].place == len(members) - 1
    from_left = not any(second and not first for row in cells for first, second in pairwise(row))
    first, later = [row[0] for row in cells if row[0]], [cell for row in cells for cell in row[1:] if cell]
    alike = not set(first).isdisjoint(later) or 2 * sum(bool(row[-1]) for row in cells) <= len(first)
    return (not first and not later) or (adjacent and from_left and alike and not all(map(is_value, first)))


def joined(members: Sequence[Member], columns: Sequence[Cells]) -> Cells:
    """One column that lists each row's items. If one of them is unknown, so is the list."""
    parts = [_items(member, columns[member.place]) for member in members]
    codes, texts = distinct(pc.binary_join_element_wise(*parts, _GLUE))
    cells = []
    for text in texts:
        items = list(dict.fromkeys(filter(None, text.split(_GLUE))))
        cells.append(next((item for item in items if item in UNKNOWNS | {UNCALCULATED}), list_text(items)) or None)
    return pa.chunked_array([pa.array(cells, pa.string()).take(codes)])


def _items(member: Member, cells: Cells) -> pa.Array:
    codes, texts = distinct(cells)
    states = [answer_state(fold(text)) for text in texts]
    ticks = member.any_text_ticks or (member.option and set(states) <= {ABSENT, PRESENT, EMPTY})

    def item(text: str, state: int) -> str:
        if not ticks or text.strip() in UNKNOWNS | {UNCALCULATED}:
            return text if text == UNCALCULATED else tidy(text)
        return "" if state in (ABSENT, EMPTY) and fold(text) != fold(member.option) else member.option

    return pa.array(list(map(item, texts, states)), pa.string()).take(codes)
