"""The sizes up to which the product works."""

from mlrule_gui.errors import InputError

MAX_ROWS = 5_000_000
MAX_FEATURES = 100_000
MAX_LABELS = 5_000
MAX_VALUES = 500_000_000
MAX_TOTAL_WEIGHT = 10**12  # of weights that count rows


def check_size(*, rows: int = 0, features: int = 0, labels: int = 0, stored: int = 0) -> None:
    """Refuse data past a limit. `stored` counts feature values; the rows × labels cells are added to it."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (features, MAX_FEATURES, "features"),
        (labels, MAX_LABELS, "labels"),
        (stored + rows * labels, MAX_VALUES, "stored values"),
    ):
        if count > limit:
            raise InputError(f"The data has at least {count:,} {what}, and the limit is {limit:,}.")
