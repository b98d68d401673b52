"""Categories and names, where `EU`, `eu` and ` EU ` are one and the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from mlrule_gui.data.cells import BLANKS, fold, tidy
from mlrule_gui.engine.table import UNSEEN

_WHOLE = re.compile(r"^(-?[0-9]+)\.0$")  # pandas writes 3 as 3.0 in a column with gaps


class Names:
    """Finds a name as it is written or, failing that, the only one that is spelled like it."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._folded: dict[str, str | None] = {}

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return name
        if tidy(name) in self._exact:
            return tidy(name)
        if not self._folded:
            for known in self._exact:
                key = fold(known)
                self._folded[key] = None if key in self._folded else known
        return self._folded.get(fold(name))


def natural_order(text: str) -> str:
    """A sort key that puts `size 2` before `size 10`. One string compares quickly, and a sort holds the GIL."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()) + "\0" + text


def usual_spellings(counts: Counter[str], match_case: bool = False) -> dict[str, str]:
    """Each tidy text's most frequent spelling. Short codes whose case is used in earnest, as in AA and Aa, stay."""
    groups = defaultdict(list)
    for text, _ in counts.most_common():
        groups[text if match_case else _WHOLE.sub(r"\1", fold(text))].append(text)
    usual = {}
    for first, *others in groups.values():
        usual[first] = first
        for other in others:
            in_earnest = len(other) == len(first) <= 2 and counts[other] >= max(2, counts[first] / 5)
            usual[other] = other if in_earnest else first
    return usual


def find_categories(
    codes: np.ndarray, texts: list[str], match_case: bool = False
) -> tuple[tuple[str, ...], dict[str, str]]:
    """A column's categories in order, and the other spellings that were merged into them."""
    counts: Counter[str] = Counter()
    for text, count in zip(map(tidy, texts), np.bincount(codes, minlength=len(texts)).tolist(), strict=True):
        if text not in BLANKS:
            counts[text] += count
    usual = usual_spellings(counts, match_case)
    merged = {text: other for text, other in usual.items() if text != other}
    return tuple(sorted(set(usual.values()), key=natural_order)), merged


def category_codes(
    texts: Sequence[str], values: Sequence[str], merged: dict[str, str] | None = None, match_case: bool = False
) -> np.ndarray:
    """Each text's index in `values`: NaN if it is blank, and UNSEEN if no value is spelled like it."""
    index = {value: code for code, value in enumerate(values)}
    index |= {text: index[value] for text, value in (merged or {}).items()}
    names = Names(values)
    by_number = {number: code for code, value in enumerate(values) if (number := _number(value)) is not None}

    def code(written: str) -> float:
        text = tidy(written)
        if text in BLANKS:
            return np.nan
        if (found := index.get(written, index.get(text))) is not None:
            return found
        if not match_case and (value := names.find(text)) is not None:
            return index[value]
        return by_number.get(_number(text), UNSEEN)  # type: ignore[arg-type] # 10.0 is the category 10

    return np.array([code(text) for text in texts], dtype=np.float64)


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else None
