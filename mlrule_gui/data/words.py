"""Tells texts whose words say something from names, addresses and codes, which rules could only memorise."""

import re
import string
from collections.abc import Mapping, Sequence

import numpy as np

from mlrule_gui.data.cells import evenly, fold, quoted
from mlrule_gui.data.column_names import named_like_contact, named_like_text
from mlrule_gui.data.read_options import Kind
from mlrule_gui.engine.analysis.no_rule import UNSPACED_FIX, UNSPACED_REASON

PROSE_WORDS = 5
"""Texts with this many words on average are sentences."""

_UNSPACED_RUN = re.compile(  # Thai, Lao, Burmese, Khmer, kana and Han
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U0003134f]{5}"
)
_EDGES = string.punctuation + "“”„‘’«»¿¡…–—"
_NO_WORD = re.compile(r"(?![a-z]+\d{1,4}$).*[\d@_=].*|.*[./].*[./].*|[A-Z]{1,2}|")
_ADDRESS = re.compile(
    r"(?=.*\d).*(?:\b(?i:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|square|close"
    r"|terrace|suite|apt|box|rue|via|calle|rua)\b|(?i:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|straat|laan|gatan)\W"
    r"|\b[A-Z]{2},? \d{5}\b|, \d{4,5} [A-Z]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b)",
    re.DOTALL,
)
_FIRST_NAMES = """mr mrs ms miss dr prof herr frau jr
aaron adam ahmed aisha alan alex alexander ali alice amanda amir amy ana andrea andrew angela ann anna anne anthony
antonio ashley barbara ben benjamin betty bob brandon brian carl carla carlos carmen carol catherine charles chen
chloe chris christine christopher claire clara cynthia dan daniel david deborah dennis diana diego donald donna
edward elena elizabeth ella emily emma eric erik eva fatima felix francesco francisco gary george giulia giuseppe
greg hana hannah hans heather helen henry hiroshi hugo ian ines isabel ivan jacob james jan jane jason javier jean
jeffrey jennifer jessica joão john jonas jonathan jorge jose josé joseph joshua juan julia julie justin karen karl
kate katherine kelly kenneth kevin kim kimberly lars laura lauren lena leo li liam linda lisa lucas lucia lucy luis
lukas manuel marco margaret maria maría marie marta martin mary matthew megan mei melissa mia michael michelle
miguel mike mohamed mohammed muhammad nancy nicholas nicole nina noah nora olga oliver olivia omar oscar pablo
patricia patrick paul paula pedro peter pierre priya rachel rahul raj ravi rebecca richard robert ronald ruth ryan
sam samantha samuel sandra sara sarah scott sharon simon sofia sophia sophie stefan stephanie stephen steven susan
thomas tim timothy tom tyler victor wei william yuki zoe"""
_NAME_WORDS = frozenset(_FIRST_NAMES.split())
_ADDRESS_WORDS = 8
_NOTED_SHARE = 0.05
_NAME_SHARE = 0.12  # of all words: about a third of people have one of these names


def words_per_text(texts: Sequence[str]) -> float:
    return sum(len(text.split()) for text in texts) / max(len(texts), 1)


def is_prose(texts: Sequence[str]) -> bool:
    return words_per_text(texts) >= PROSE_WORDS


def _unspaced_share(texts: Sequence[str] | np.ndarray) -> float:
    """The share of texts in a script that does not separate its words. Such a text with spaces put in is none."""
    sample = evenly(texts, 1_000)
    return sum(bool(_UNSPACED_RUN.search(text)) for text in sample) / max(len(sample), 1)


def is_unspaced(texts: Sequence[str] | np.ndarray) -> bool:
    return _unspaced_share(texts) > 0.5


def unspaced_notes(columns: Mapping[str, np.ndarray], kinds: Mapping[str, Kind | None]) -> list[str]:
    notes = []
    for name, cells in columns.items():
        if (share := _unspaced_share(cells)) > _NOTED_SHARE:
            part = quoted(name) if kinds[name] == "text" and share > 0.5 else f"about {share:.0%} of {quoted(name)}"
            notes.append(f"No words are learned from {part}, {UNSPACED_REASON}. {UNSPACED_FIX}")
    return notes


def holds_words(name: str, texts: Sequence[str], are_unique: bool) -> bool:
    """Judged by the column's name and a sample of its distinct texts. Two words will do where they are no category."""
    worded = [_words(text) for text in texts]
    words = [word for own in worded for word in own]
    if len(set(worded)) < 2 or is_unspaced(texts):  # `Order 17` and `Order 18` differ in no word
        return False
    length, are_sentences = len(words) / len(texts), 2 * sum(word[0].islower() for word in words) > len(words)
    is_text = named_like_text(name)
    if not is_text and length < _ADDRESS_WORDS and are_addresses(texts):
        return False
    if length >= PROSE_WORDS and are_sentences:
        return True
    if not is_text and (_are_names(words) or named_like_contact(name)):
        return False
    return length >= 1.5 and (words_per_text(texts) >= 2.5 or (are_unique and (are_sentences or is_text)))


def are_people(texts: Sequence[str]) -> bool:
    """Whether most are e-mail addresses or people's names."""
    words = [word for text in texts for word in _words(text)]
    return 2 * sum("@" in text for text in texts) > len(texts) or (bool(words) and _are_names(words))


def _are_names(words: Sequence[str]) -> bool:
    return sum(fold(word) in _NAME_WORDS for word in words) >= _NAME_SHARE * len(words)


def are_addresses(texts: Sequence[str]) -> bool:
    return 2 * sum(bool(_ADDRESS.match(text[:200])) for text in texts) > len(texts)


def _words(text: str) -> tuple[str, ...]:
    """Without numbers, codes, initials, links and e-mail addresses. `mp3` is a word."""
    parts = (part.strip(_EDGES) for part in text[:1000].split())
    return tuple(part for part in parts if not _NO_WORD.fullmatch(part))
