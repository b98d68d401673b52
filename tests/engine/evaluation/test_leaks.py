import numpy as np
import pytest

from mlrule_gui import load_dataset
from mlrule_gui.engine.evaluation.leaks import Leak, _errors_by_category, _errors_by_threshold, leak_warning
from tests.dependent_rows import leaky, saved


@pytest.mark.parametrize("seed", range(20))
def test_errors_agree_with_plain_counting(seed):
    rng = np.random.default_rng(seed)
    values, truth = rng.choice([np.nan, 0, 1, 2, 3, 4], 30), rng.random(30) < rng.random()
    answers = [
        np.where(np.isnan(values), for_missing, (values <= cut) == low)
        for cut in range(-1, 5)
        for low in (False, True)
        for for_missing in (False, True)
    ]
    assert _errors_by_threshold(values, truth) == min((fit_predict != truth).sum() for fit_predict in answers)
    codes, errors = np.nan_to_num(values, nan=9), 0
    for row in range(30):
        others = truth[(codes == codes[row]) & (np.arange(30) != row)]
        errors += truth[row] != (truth.mean() > 0.5 if 2 * others.sum() == len(others) else others.mean() > 0.5)
    assert _errors_by_category(values, truth) == errors


def test_columns_that_give_the_label_away_are_found_and_no_others(tmp_path):
    frame, rng = leaky(0), np.random.default_rng(0)
    frame["refund"] = frame.flag * rng.integers(5, 90, len(frame))
    frame["days to exit"] = np.where(frame.flag, rng.normal(size=len(frame)), np.nan)
    frame["town"] = [f"t{n}" for n in rng.integers(0, 2000, len(frame))]
    frame.loc[:2, "flag"] ^= 1
    data = load_dataset(saved(frame, tmp_path), ["flag"], kinds={"town": "nominal"})
    assert data.leaks == [Leak(name, ("flag",)) for name in ("reason", "refund", "days to exit")]
    assert leak_warning(data.leaks).startswith("The column 'reason' alone gives away 'flag'. So do 'refund' and 'days")
