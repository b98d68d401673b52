"""MySQL 8.0.17 and MariaDB 10.5, and later."""

from collections.abc import Mapping

from mlrule_gui.engine.table import Column
from mlrule_gui.export.characters import code_ranges
from mlrule_gui.export.sql.dialects.base import SPACES
from mlrule_gui.export.sql.dialects.portable import PortableDialect, refuse_final_spaces


class MySQLDialect(PortableDialect):
    title, sqlglot_name = "MySQL", "mysql"
    fence = f"LIMIT {2**63 - 1}"
    row, carried, keeps_columns = ("*",), ("*",), True
    max_columns, max_steps = 1_017, 50
    max_name, not_in_names = 64, r"\s\Z|[^\x01-\uffff]"
    booleans_are_numbers, has_nan = True, False

    def check_column(self, column: Column) -> None:
        super().check_column(column)
        refuse_final_spaces(self, column)

    def text(self, value: str) -> str:
        """Hexadecimal means the same whatever NO_BACKSLASH_ESCAPES and the connection's character set say."""
        if "\\" in value or not value.isprintable() or any(ord(c) > 0xFFFF for c in value):
            return f"_utf8mb4 X'{value.encode().hex()}'"
        return super().text(value)

    def as_text(self, cell: str) -> str:
        return f"CONVERT({cell} USING utf8mb4) COLLATE utf8mb4_bin"

    def is_text(self, cell: str) -> str:
        return f"CHARSET({cell}) <> 'binary'"

    def error(self, text: str, cause: str, result: str) -> str:
        """A SELECT cannot raise an error of its own, and a bad cast only warns. A subquery of two rows fails."""
        return self.spelt(f"CAST({{}} AS {result})", f"(SELECT {self.text(cause)} UNION ALL SELECT {text})")

    def matches(self, text: str, pattern: str) -> str:
        """MariaDB has no REGEXP_LIKE."""
        return f"({text} REGEXP {self.text(f'^({pattern})$')})"

    def trimmed(self, text: str) -> str:
        """TRIM would take off a whole string, not any of its characters."""
        spaces = f"[{''.join(map(chr, SPACES))}]+"
        return self.replaced(text, f"^{spaces}|{spaces}$", "")

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        """One replacement after another, as no function maps over characters. A text in ASCII needs few of them."""
        in_ascii = {new: "".join(filter(str.isascii, old)) for new, old in table.items()}
        return (
            f"CASE WHEN LENGTH({text}) = CHAR_LENGTH({text})\n      THEN {self._all_replaced(text, in_ascii)}\n"
            f"      ELSE {self._all_replaced(text, table)} END"
        )

    def _all_replaced(self, text: str, table: Mapping[str, str]) -> str:
        for new, old in table.items():
            if len(old) > 3 and not {"$", "\\"} & set(new):  # those two would refer to groups
                ranges = "".join(
                    rf"\x{{{low:x}}}" + rf"-\x{{{high:x}}}" * (high > low) for low, high in code_ranges(old)
                )
                text = self.replaced(f"{text}\n      ", f"[{ranges}]", new)
            else:
                for character in old:
                    text = f"REPLACE({text}\n      , {self.text(character)}, {self.text(new)})"
        return text
