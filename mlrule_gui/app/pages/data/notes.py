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
    gaps, texts = [found.name for found in profile.columns if found.missing], split.dataset.table.texts
    groups = {
        "Ignored": list(split.dataset.read_options.ignore),
        "With missing values, on which every test is false": [name for name in gaps if name not in texts],
        "With empty cells, which mention and include nothing": [name for name in gaps if name in texts],
        "Labels that no row has": [summary.labels[q] for q in (summary.frequencies == 0).nonzero()[0]],
    }
    found = [f"{title}: {_named(names)}." for title, names in groups.items() if names]
    return [*split.dataset.notes, *filter(None, [split.remark]), *found]


def how_read(profile: DataProfile) -> list[str]:
    dataset, held_out = profile.split.dataset, profile.split.held_out
    options = dataset.read_options
    facts = {
        "File": dataset.path,
        "Held-out rows": held_out and held_out.origin,
        "Sheet": options.sheet,
        "Text encoding": options.encoding,
        "Cells are separated by": options.separator and SEPARATORS.get(options.separator, repr(options.separator)),
        "Column names are in row": options.header_row,
        "Rows of the header": (options.header_rows or 1) > 1 and options.header_rows,
        "Read as one list from several columns": _named(list(options.list_columns or ())),
        "Rows are merged by": options.merge_by,
        "Decimal mark": options.decimal and ("comma" if options.decimal == "," else "point"),
        "Dates begin with": None if options.day_first is None else "the day" if options.day_first else "the month",
        "Tags are separated by": options.tag_separator and repr(options.tag_separator),
        "Tags that hold the separator": _named(list(options.whole_tags or ())),
    }
    return [f"{title}: {value}" for title, value in facts.items() if value]
