"""PostgreSQL 12 and later."""

import sys
from collections.abc import Mapping

from mlrule_gui.data.locale import GROUPED
from mlrule_gui.engine.phrases import number_text
from mlrule_gui.export.sql.dialects.base import PIECE, ROW, Dialect, Query, select


class PostgreSQLDialect(Dialect):
    title, sqlglot_name = "PostgreSQL", "postgres"
    fence, max_columns = "OFFSET 0", 1_664
    source, row, carried = "", (), ()

    def number(self, value: float) -> str:
        return number_text(value)

    def clipped(self, name: str, reserve: int = 0) -> str:
        return name.encode()[: 63 - reserve].decode(errors="ignore")

    def key(self, name: str) -> str:
        return self.clipped(name)

    def text(self, value: str) -> str:
        """E'…' means the same whatever `standard_conforming_strings` says."""
        return "E" + super().text(value).replace("\\", "\\\\") if "\\" in value else super().text(value)

    def is_grouped(self, cell: str) -> str:
        return f"CAST(pg_typeof({cell}) AS TEXT) ~ 'text|char' AND trim(CAST({cell} AS TEXT)) ~ '^{GROUPED}$'"

    def has_type(self, cell: str, kind: type) -> str:
        """COALESCE turns a domain into its base type."""
        return f"CAST(pg_typeof(COALESCE({cell}, NULL)) AS TEXT) ~ '^({self.types[kind]})$'"

    def formula(self, left: str, operator: str, right: str) -> str:
        """PostgreSQL raises an error where a result overflows or underflows, so those are found first."""
        infinite = f"sign({left}){f' * sign({right})' * (operator != '-')} * 'Infinity'"
        if operator == "-":
            overflows = f"abs({left} / 2 - {right} / 2) BETWEEN {2.0**1023} AND {sys.float_info.max}"
            cases = f"WHEN least(abs({left}), abs({right})) <= 1 THEN NULL\n      WHEN {overflows} THEN {infinite}"
        else:
            size = f"ln(NULLIF(abs({left}), 0)) {'+' if operator == '*' else '-'} ln(NULLIF(abs({right}), 0))"
            cases = f"WHEN {size} BETWEEN 709.7827128934 AND 2000 THEN {infinite}\n"
            cases += f"      WHEN {size} < -745.1332191019 THEN 0"
        return f"coalesce(CASE {cases} END,\n      {super().formula(left, operator, right)})"

    def lowered(self, text: str) -> str:
        return f'lower({text} COLLATE "C")'

    def translated(self, text: str, plain: str, table: Mapping[str, str]) -> str:
        pieces = f"regexp_matches({text}, '[{plain}]+|.', 'g') WITH ORDINALITY AS piece(found, place)"
        return (
            f"coalesce((SELECT string_agg({self.replacement(plain, table)}, '' ORDER BY place)\n"
            f"      FROM (SELECT found[1] AS {PIECE}, place FROM {pieces}) AS pieces), '')"
        )

    def frame(self, query: Query) -> str:
        return (
            f"SELECT {ROW}.*, answer.* FROM {query.table} AS {ROW} CROSS JOIN LATERAL (\n"
            f"WITH {query.steps}\n{select(query.answers)}\nFROM {query.last}\n) AS answer"
        )
