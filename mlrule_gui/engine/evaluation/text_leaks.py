"""Finds a keyword that alone gives a label away, and tells a stamp from a word that simply means its label.

In honest text `mortgage` may mark the tag mortgage without fail. But people put a word anywhere in a sentence, make
exceptions, and have such a word for only some labels. A keyword that breaks one of these habits is reported.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from mlrule_gui.engine.table import Examples
from mlrule_gui.engine.texts import Texts
from mlrule_gui.engine.tokens import TOKENIZERS, Keyword
from mlrule_gui.engine.vocabulary import Vocabulary

SCREEN_ROWS, ROWS_PER_LABEL = 5_000, 30  # a label's best keyword is chosen on these, and then tried on all rows
SCREEN_ERROR_SHARE = 0.25
FLAWLESS_ROWS = 100  # people do not write so many texts without one exception
STAMP_TEXTS, STAMP_SHARE = 200, 0.9
MARKUP = frozenset("[]{}<>()#|=:*_@")


def leaking_keywords(examples: Examples, name: str, max_errors: Mapping[int, float]) -> dict[int, str]:
    """By label, for those in `max_errors`: the errors that a keyword may make if it is to give the label away."""
    texts, sample = examples.table.texts[name], examples.take(_screen_rows(examples, max_errors))
    vocabulary = Vocabulary.of(sample.table, name)
    found, suspect = {}, set()
    for label, allowed in max_errors.items() if len(vocabulary) else ():
        if keyword := _best_keyword(vocabulary, sample.truth[:, label] != 0):
            mentioned, truth = texts.count([keyword]) > 0, examples.truth[:, label] != 0
            if (errors := _fewer(mentioned != truth)) <= allowed:
                found[label] = keyword
                is_flawless = not errors and _fewer(truth) >= FLAWLESS_ROWS
                if texts.kind == "list" or is_flawless or _is_stamp(keyword, texts, np.flatnonzero(mentioned)):
                    suspect.add(label)
    return found if 2 * len(found) > len(max_errors) else {label: found[label] for label in sorted(suspect)}


def _fewer(flags: np.ndarray) -> int:
    """The number of true or of false entries, whichever is smaller."""
    return min(count := int(np.count_nonzero(flags)), len(flags) - count)


def _screen_rows(examples: Examples, labels: Mapping[int, float]) -> np.ndarray:
    """Random rows, and some with each label's rarer value."""
    rng = np.random.default_rng(0)
    rows = [rng.permutation(len(examples))[:SCREEN_ROWS]]
    for label in labels:
        truth = examples.truth_by_label[label] != 0
        rows.append(rng.choice(np.flatnonzero(truth != (truth.mean() > 0.5)), ROWS_PER_LABEL))
    return np.unique(np.concatenate(rows))


def _best_keyword(vocabulary: Vocabulary, truth: np.ndarray) -> str:
    """Empty if none comes near. Words that are equally good and always follow one another make one phrase."""
    errors = np.count_nonzero(truth) + vocabulary.rows @ np.where(truth, -1, 1)
    errors = np.minimum(errors, len(truth) - errors)  # its absence may mark the label
    if errors.min() > SCREEN_ERROR_SHARE * _fewer(truth):
        return ""
    equals, texts = np.flatnonzero(errors == errors.min()).tolist(), vocabulary.texts
    best, rows = vocabulary.spelled(equals[0]), vocabulary.rows_of(equals[0])
    words = set(map(vocabulary.keyword, equals))
    phrase = " ".join(word for word in TOKENIZERS["words"].split(texts[rows[0]]) if Keyword((word,)) in words)
    is_phrase = texts.kind == "words" and " " in phrase and np.count_nonzero(texts.count([phrase])) == len(rows)
    return phrase if is_phrase else best


def _is_stamp(keyword: str, texts: Texts, rows: np.ndarray) -> bool:
    """Whether it nearly always stands equally far from the start or the end, or beside the same markup."""
    split, surroundings = TOKENIZERS["words"].split, Counter[tuple[str, int | str]]()
    rows = rows[:: len(rows) // STAMP_TEXTS + 1]
    for text in map(texts.__getitem__, rows):
        own: set[tuple[str, int | str]] = set()
        for start, end in Keyword.parse(keyword).spans(text):
            for side, rest in (("before", text[:start][::-1]), ("after", text[end:])):
                own.add((side, len(split(rest))))
                own.update((side, mark) for mark in rest.lstrip()[:1] if mark in MARKUP)
        surroundings.update(own)
    return max(surroundings.values(), default=0) >= STAMP_SHARE * len(rows)
