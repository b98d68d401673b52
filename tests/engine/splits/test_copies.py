import numpy as np

from mlrule_gui.engine.splits.copies import copy_numbers
from tests.texts import text_table

MESSAGES = [f"My parcel number {n} has still not arrived at my door" for n in range(500)]
COMMON = ["Thanks!", "Thanks!", "ok", "ok", "ok", "", "", *["This is an automatic reply: I am out of the office"] * 20]


def test_long_texts_that_repeat_are_copies_but_short_ones_and_stock_phrases_are_not():
    assert copy_numbers(text_table(text=MESSAGES + COMMON)) is None
    copies = copy_numbers(text_table(text=MESSAGES + COMMON + MESSAGES[:40]))
    assert np.array_equal(copies[:40], copies[-40:]) and len(set(copies[:40])) == 40
    assert (copies[40:-40] == -1).all()
