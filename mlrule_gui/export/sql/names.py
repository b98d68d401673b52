"""The names in a query: those that it adds, and those that a database cannot take."""

from collections import Counter
from collections.abc import Iterable

from mlrule_gui.engine.rules import DecisionList
from mlrule_gui.errors import InputError, require
from mlrule_gui.export.sql.dialects import ROW, Dialect


class Namer:
    """Hands out names, with `_2`, `_3` … where the database could not tell one from an earlier one."""

    def __init__(self, dialect: Dialect, taken: Iterable[str]) -> None:
        self._dialect, self._keys = dialect, set(map(dialect.key, taken))

    def __call__(self, wanted: str) -> str:
        dialect = self._dialect
        name, copy = dialect.clipped(wanted), 1
        while dialect.key(name) in self._keys:
            copy += 1
            name = f"{dialect.clipped(wanted, len(str(copy)) + 1)}_{copy}"
        self._keys.add(dialect.key(name))
        return name


def column_namer(model: DecisionList, dialect: Dialect) -> Namer:
    return Namer(dialect, [*(column.name for column in model.columns), *model.labels])


def answer_names(model: DecisionList, dialect: Dialect) -> list[str]:
    """`pred_<label>` per label. The query names them before any other column."""
    name = column_namer(model, dialect)
    return [name(f"pred_{label}") for label in model.labels]


def check_names(model: DecisionList, dialect: Dialect, table: str) -> None:
    require(bool(table) and "\0" not in table, "The table needs a name.")
    needed = model.needed_columns()
    if any("\0" in text for text in (*model.labels, *(text for c in needed for text in (c.name, *c.values)))):
        raise InputError("A name in the model holds a NUL character, which SQL cannot spell.")
    require(all(c.name for c in needed), "The rules test a column that has no name. Name it, and learn again.")
    if any(dialect.key(column.name) == ROW for column in model.columns):
        raise InputError(f"The query keeps the name '{ROW}' for itself. Rename that column, and learn again.")
    uses = Counter(dialect.key(column.name) for column in model.columns)
    for column in needed:
        dialect.check_column(column)
        if uses[key := dialect.key(column.name)] > 1:
            clashing = " and ".join(f"'{other.name}'" for other in model.columns if dialect.key(other.name) == key)
            raise InputError(f"{dialect.title} cannot tell the columns {clashing} apart. Rename one, and learn again.")
