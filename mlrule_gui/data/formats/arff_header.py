"""The header of an ARFF file: its attributes, and which of them MEKA's -C or Mulan's XML file makes labels."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from math import floor, nan
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from mlrule_gui.data.categories import Names
from mlrule_gui.data.cells import quoted
from mlrule_gui.engine.table import Column
from mlrule_gui.errors import InputError, suggestion

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"""\s*+({QUOTED}|(?!['"])[^,]*+)\s*+(,|$)""")
_UNCOMMENTED = re.compile(rf"""(?:(?<![^\s,{{])(?:{QUOTED})|[^%]|(?<=[^\s,}}'"])%(?=\s*(?:[,}}%]|$)))*+""")
_ATTRIBUTE = re.compile(rf"""@attribute\s+({QUOTED}|[^\s{{'"][^\s{{]*+)\s*(.+)""", re.IGNORECASE)
_WORD = re.compile("[a-z]*")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
_JAVA_LETTERS = dict(zip("yMdHhmsSaZXz", ("%" + code for code in "YmdHIMSfpzzZ"), strict=True))


class Fault(Exception):
    """Something is wrong with the current line."""


def uncommented(line: str) -> str:
    """The line up to a % that is outside quotes and does not end a bare value, as in 50%."""
    return (_UNCOMMENTED.match(line)[0] if "%" in line else line).strip()  # type: ignore[index]


def unquoted(token: str) -> str:
    token = token.strip()
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def split_values(text: str) -> list[str]:
    """The values between commas, with their quotes still on."""
    if "'" not in text and '"' not in text:
        return text.split(",")
    values, position = [], 0
    while match := _VALUE.match(text, position):
        values.append(match[1])
        if not match[2]:
            return values
        position = match.end()
    raise Fault(f"a quote is left open, or text follows it, in {quoted(text[position:].strip())}.")


class Codes(dict[str, float]):
    """From a token, as it stands in the file, to its code. Strings declare no values, and take any."""

    def __init__(self, declared: tuple[str, ...] | None) -> None:
        self.is_open = declared is None
        self.index = {value: code for code, value in enumerate(("",) if declared is None else declared)}
        self._names = Names(self.index)

    def __missing__(self, token: str) -> float:
        value = unquoted(token)
        if token.strip() == "?" or not token.strip():
            code = nan
        elif self.is_open:
            code = self.index.setdefault(value, len(self.index))
        elif (found := self._names.find(value)) is not None:
            code = self.index[found]
        else:
            raise ValueError(f"is not among its declared values.{suggestion(value, list(self.index)[:1000])}")
        self[token] = code
        return code


class Attribute(NamedTuple):
    column: Column
    decode: Callable[[str], float]  # raises ValueError, whose text ends a sentence about the token
    strings: Codes | None = None


def decode_number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        text = unquoted(token)
    try:
        return nan if text in ("?", "") else float(text)
    except ValueError:
        raise ValueError("is not a number.") from None


def parse_attribute(line: str, shared: dict[str, tuple[tuple[str, ...], Codes]]) -> Attribute:
    """Attributes with the same declaration share their codes, through `shared`."""
    if not (match := _ATTRIBUTE.fullmatch(line)) or (match[2][0] != "{" and not line[match.start(2) - 1].isspace()):
        raise Fault("an attribute needs a name and a type.")
    name, declaration = unquoted(match[1]), match[2]
    if declaration.startswith("{"):
        if declaration not in shared:
            if not declaration.endswith("}"):
                raise Fault(f"the values of {quoted(name)} lack their closing brace.")
            tokens = split_values(declaration[1:-1])
            values = tuple(dict.fromkeys(unquoted(token) for token in tokens if token.strip()))
            shared[declaration] = values, Codes(values)
        values, codes = shared[declaration]
        return Attribute(Column(name, "nominal", values), codes.__getitem__)
    if declaration in ("numeric", "real"):
        return Attribute(Column(name), decode_number)
    kind = _WORD.match(declaration.lower())[0]  # type: ignore[index]
    rest = declaration[len(kind) :].strip()
    if kind in ("numeric", "real", "integer") and rest[:1] in "[(":
        return Attribute(Column(name), decode_number)
    if kind == "string" and not rest:
        strings = Codes(None)
        return Attribute(Column(name, "nominal"), strings.__getitem__, strings)
    if kind == "date":
        return Attribute(Column(name, "date"), _date_decoder(unquoted(rest)))
    raise Fault(
        f"{quoted(name)} has the type {quoted(declaration)}. The types are numeric, string, date and {{a,b}}, and a "
        "name with a space needs quotes."
    )


def _date_decoder(pattern: str) -> Callable[[str], float]:
    """The pattern is Java's; without one, dates are in ISO form."""

    def field(match: re.Match[str]) -> str:
        if match[1] is not None or match[0] == "%":
            return (match[1] or match[0][0]).replace("%", "%%")
        if match[2] not in _JAVA_LETTERS and match[0] not in _JAVA_FIELDS:
            raise Fault(f"the date pattern {quoted(pattern)} has the unknown field {quoted(match[0])}.")
        return _JAVA_FIELDS.get(match[0]) or _JAVA_LETTERS[match[2]]

    form = re.sub(r"'([^']*)'|([a-zA-Z])\2*|%", field, pattern)

    def decode(token: str) -> float:
        if (text := unquoted(token)) in ("?", ""):
            return nan
        try:
            moment = datetime.strptime(text, form) if form else datetime.fromisoformat(text)
        except (ValueError, re.error):
            raise ValueError(f"is not a date of the form {pattern or 'yyyy-MM-ddTHH:mm:ss'}.") from None
        return floor(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())

    return decode


def declared_labels(path: Path, relation: str, names: list[str]) -> tuple[str, ...] | None:
    """Weka appends each filter to the relation's name, so a -C that a filter of attributes follows may be stale."""
    xml = _xml_beside(path)
    if option := re.search(r"(?:^|[\s:])-C\s+(-?\d{1,9})(.*)", relation):
        count, history = int(option[1]), option[2]
        stale = re.search(r"weka\.filters\.\w+\.attribute\." + ("" if xml else r"(Remove|Reorder)\b"), history)
        if count and not stale:
            if abs(count) > len(names):
                raise InputError(f"{path.name}: the relation says -C {count}, but there are {len(names)} attributes.")
            return tuple(names[:count] if count > 0 else names[count:])
    return _xml_labels(xml, path, names) if xml else None


def _xml_beside(path: Path) -> Path | None:
    stems = (path.stem, re.sub(r"(?i)[-_](train|test)$", "", path.stem))
    beside = (path.with_name(stem + suffix) for stem in stems for suffix in (".xml", ".XML"))
    return next((xml for xml in beside if xml.is_file()), None)


def _xml_labels(xml: Path, path: Path, names: list[str]) -> tuple[str, ...]:
    try:
        elements = ElementTree.parse(xml).iter()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{xml.name}, which names the labels, is not well-formed XML: {error}.") from None
    labels = [element.get("name", "") for element in elements if element.tag.rpartition("}")[2] == "label"]
    if not labels:
        raise InputError(f"{xml.name} names no label.")
    attributes = Names(names)
    for label in labels:
        if attributes.find(label) is None:
            lack = f"{xml.name} names the label {quoted(label)}, which {path.name} lacks."
            raise InputError(lack + suggestion(label, set(names) - set(labels)))
    return tuple(attributes.find(label) or label for label in labels)
