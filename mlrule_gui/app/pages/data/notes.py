"""What was guessed or left out in reading a file, in sentences."""

from mlrule_gui.app.pages.data.profile import DataProfile
from mlrule_gui.plots.style import short

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
MAX_NAMED = 8


def _named(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(f"'{short(name, 40)}'" for name in names[:MAX_NAMED]) + more


def remarks(profile: DataProfile) -> list[str]:
    """The notes that may affect the rules."""
    split, summary = profile.split, profile.summary
    groups = {
        "Ignored": list(split.dataset.reading.ignore),
        "With missing values, on which every test is false": [found.name for found in profile.columns if found.missing],
        "Labels that no row has": [summary.labels[q] for q in (summary.frequencies == 0).nonzero()[0]],
    }
    found = [f"{title}: {_named(names)}." for title, names in groups.items() if names]
    return [*split.dataset.notes, *filter(None, [split.remark]), *found]


def how_read(profile: DataProfile) -> list[str]:
    dataset, held_out = profile.split.dataset, profile.split.held_out
    reading = dataset.reading
    facts = {
        "File": dataset.path,
        "Held-out rows": held_out and held_out.origin,
        "Sheet": reading.sheet,
        "Text encoding": reading.encoding,
        "Cells are separated by": reading.separator and SEPARATORS.get(reading.separator, repr(reading.separator)),
        "Column names are in row": reading.header_row,
        "Rows of the header": (reading.header_rows or 1) > 1 and reading.header_rows,
        "Read as one list from several columns": _named(list(reading.list_columns or ())),
        "Rows are merged by": reading.merge_by,
        "Decimal mark": reading.decimal and ("comma" if reading.decimal == "," else "point"),
        "Dates begin with": None if reading.day_first is None else "the day" if reading.day_first else "the month",
        "Tags are separated by": reading.tag_separator and repr(reading.tag_separator),
        "Tags that hold the separator": _named(list(reading.whole_tags or ())),
    }
    return [f"{title}: {value}" for title, value in facts.items() if value]
