"""Escapes users' text for terminals, spreadsheets, Markdown and LaTeX."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")
_LATEX = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    "<": "$<$",
    ">": "$>$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "−": "$-$",
    "×": r"$\times$",
    "[": "{[}",
    "*": "{*}",
}


def printable(text: str) -> str:
    """One line, in which line breaks and terminal codes are spelt out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def spreadsheet(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    risky = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if risky and not _NUMBER.fullmatch(text) else text


def csv_text(rows: Iterable[Iterable[object]], **dialect: Any) -> str:
    """CSV that is safe to open in a spreadsheet. None and NaN are empty cells."""

    def cell(value: object) -> object:
        if isinstance(value, str):
            return spreadsheet(value)
        return None if isinstance(value, float) and math.isnan(value) else value

    text = io.StringIO()
    csv.writer(text, **dialect).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def markdown(text: str) -> str:
    """For a table's cell. An underscore within a word and a `<` before a space are no markup, and stay."""
    return re.sub(r"[\\`*\[\]|&~$]|<(?! )|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def latex(text: str) -> str:
    """Letters that pdfLaTeX lacks are wrapped in `\\unichar`, which the exported document defines."""
    escaped = "".join(_LATEX.get(sign) or _latex_letter(sign) for sign in printable(text))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # no ligatures


def _latex_letter(sign: str) -> str:
    accented = sign < "ſ" and unicodedata.normalize("NFD", sign)[0].isascii()
    return sign if accented or sign in "ßæÆøØłŁ°£§€" else rf"\unichar{{{ord(sign):04X}}}{{{sign}}}"
