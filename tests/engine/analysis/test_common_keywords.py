from dataclasses import replace

import numpy as np
import pandas as pd

from mlrule_gui.data.frames import dataset_from
from mlrule_gui.engine.analysis.common_keywords import common_keywords


def test_shares_of_rows_without_short_words():
    frame = pd.DataFrame(
        {
            "text": ["my card, my CARD", "my lost card", "the card was lost", "the parcel is late"],
            "items": [["a", "b"], ["b"], ["b", "c"], ["a"]],
        }
    )
    examples = dataset_from(frame, [0, 1, 0, 1]).examples
    assert list(common_keywords(examples, "text", 5).items()) == [("card", 0.75), ("lost", 0.5)]
    assert common_keywords(examples, "items", 1) == {"b": 0.75}
    assert common_keywords(replace(examples, weights=np.array([1.0, 1, 1, 7])), "items", 1) == {"a": 0.8}
