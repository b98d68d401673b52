"""Changes read options, one choice at a time."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from mlrule_gui.data.read_options import Kind, ReadOptions

ROLES = {
    "feature": ("Feature", "Rules may test it."),
    "label": ("Label", "A yes/no column that rules predict."),
    "tags": ("Tags", "One column that lists each row's labels."),
    "target": ("Class", "One column that holds each row's single class."),
    "id": ("Id", "Names the row. It is shown and passed on, never learned from."),
    "group": ("Group", "An id that rows share, such as a customer's. They are held out together. Never learned from."),
    "weight": ("Weight", "How many rows each row counts as, in learning and in scores: a count or a survey weight."),
    "ignore": ("Ignored", "Left out."),
}
"""Each role's name and meaning."""

KINDS: dict[Kind, tuple[str, str]] = {
    "numeric": ("Number", "Rules compare it with thresholds."),
    "nominal": ("Category", "Rules ask which value it has."),
    "date": ("Date", "Rules ask whether it is before or after a day, or for its month, weekday or hour."),
    "time": ("Time of day", "Rules ask whether it is before or after a time, such as 18:00."),
    "duration": ("Duration", "Rules compare it with a length of time, such as 30 hours."),
    "words": ("Words", "Rules ask which words and phrases it mentions."),
    "list": ("List", "Each cell lists items, as “Japan, Mexico” does. Rules ask which it includes."),
    "text": ("Free text", "Shown, never learned from. To learn from it, choose Words."),
}


def with_role(options: ReadOptions, names: Sequence[str], role: str) -> ReadOptions:
    """Labels come from label columns, or tags, or a class. Columns that lose that job are ignored, since as features
    they would give the answer away."""
    names = names[:1] if role in ("tags", "target", "group", "weight") else names
    moved = set(names)
    old = {"label": options.labels or (), "tags": (options.tags,), "target": (options.target,)}
    groups = {
        key: [name for name in members if name is not None and name not in moved]
        for key, members in (old | {"id": options.ids or (), "ignore": options.ignore}).items()
    }
    if role in old:
        for other in old:
            if other != role or role != "label":
                groups["ignore"] += groups[other]
                groups[other] = []
    groups.setdefault("id" if role == "group" else role, []).extend(names)
    kinds = {name: kind for name, kind in options.kinds.items() if name not in moved or role == "feature"}
    tags, target = (next(iter(groups[key]), None) for key in ("tags", "target"))
    return replace(
        options,
        labels=None if tags or target else tuple(groups["label"]),
        tags=tags,
        target=target,
        ids=tuple(groups["id"]) or None,
        ignore=tuple(groups["ignore"]),
        group=names[0] if role == "group" else None if options.group in moved else options.group,
        time=None if options.time in moved and role in (*old, "weight") else options.time,
        weight=names[0] if role == "weight" else None if options.weight in moved else options.weight,
        kinds=dict.fromkeys(names) | kinds if role == "feature" else kinds,  # or it might be taken for an id again
        **({} if tags == options.tags else dict.fromkeys(("tag_separator", "whole_tags", "merge_by"))),
    )


def limited_to(options: ReadOptions, columns: Collection[str]) -> ReadOptions:
    """Without the names that the file lacks, as it may when it was last read some time ago."""

    def kept(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and (tuple(name for name in names if name in columns) or None)

    return replace(
        options,
        labels=kept(options.labels),
        tags=options.tags if options.tags in columns else None,
        target=options.target if options.target in columns else None,
        group=options.group if options.group in columns else None,
        time=options.time if options.time in columns else None,
        weight=options.weight if options.weight in (*columns, "") else None,
        merge_by=options.merge_by if options.merge_by in (*columns, "") and options.tags in columns else None,
        ids=kept(options.ids),
        ignore=kept(options.ignore) or (),
        coerce=kept(options.coerce) or (),
        kinds={name: kind for name, kind in options.kinds.items() if name in columns},
    )


def with_kind(options: ReadOptions, names: Sequence[str], kind: Kind) -> ReadOptions:
    coerce = tuple(name for name in options.coerce if name not in names)
    return replace(options, kinds=options.kinds | dict.fromkeys(names, kind), coerce=coerce)
